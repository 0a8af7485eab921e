"""PDF. Each page is read in the best way that keeps all of its text: by its layout, as plain lines, or by OCR."""

import math
import re
import threading
import time
from collections import Counter
from contextlib import closing
from io import BytesIO

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from citewell.ingest import ocr
from citewell.ingest.blocks import (
    Block,
    File,
    ParsedDocument,
    Unreadable,
    check_pages,
    hidden_warning,
    listed,
    needs_password,
)
from citewell.ingest.pdf.bidi import RIGHT_TO_LEFT
from citewell.ingest.pdf.glyphs import glyphs_on, invisible_text, superscripts_on
from citewell.ingest.pdf.layout import RawPage, analyse_layout
from citewell.ingest.pdf.margins import PageLines, without_running_lines
from citewell.ingest.text.metadata import title_if_confirmed

FEWEST_CHARACTERS = 20
LONGEST_STAMP = 200
"""A scan may carry this much real text, such as a page number or a scanner's name."""
FEWEST_OUTLINES = 100

_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# PDFium has global state.
_lock = threading.Lock()


def read(file: File) -> list[ParsedDocument]:
    with _lock, closing(_opened(file.data)) as document:
        check_pages(len(document))
        raw_pages, scans, changed = _preprocess(document, file)
        pages = analyse_layout(_saved(document) if changed else file.data, raw_pages)
        if scans:
            _read_scans(document, scans, pages, file)
        title = document.get_metadata_value("Title")
    blocks = without_running_lines(pages)
    return [ParsedDocument(blocks, title_if_confirmed(title, blocks))]


def _opened(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise needs_password() from None
        raise


def _preprocess(document: pdfium.PdfDocument, file: File) -> tuple[list[RawPage], list[int], bool]:
    """Turn pages upright and drop hidden text. Return each page, those that need OCR, and whether any changed."""
    raw_pages, scans, hiding, turned = [], [], [], False
    for index in range(len(document)):
        with closing(document[index]) as page:
            characters = page.get_textpage()
            text = characters.get_text_range()
            if undrawn := invisible_text(page, characters, text):
                characters.close()
                for part in undrawn:
                    page.remove_obj(part)
                    part.close()
                page.gen_content()
                hiding.append(index + 1)
                characters = page.get_textpage()
                text = characters.get_text_range()
            garbled = len(_NO_LETTER.findall(text)) > max(FEWEST_CHARACTERS, len(text) / 3)
            if garbled or _is_picture(page, len("".join(text.split()))):
                scans.append(index)
            elif text.strip() and (rotation := _upright_rotation(characters)) != page.get_rotation():
                page.set_rotation(rotation)
                turned = True
            text = "" if garbled else text
            glyphs = list(glyphs_on(page, characters)) if RIGHT_TO_LEFT.search(text) else []
            raw_pages.append(RawPage(text, superscripts_on(characters, text), glyphs))
    file.warnings.extend([hidden_warning(f"invisible text on page {listed(hiding)}")] * bool(hiding))
    return raw_pages, scans, turned or bool(hiding)


def _upright_rotation(characters: pdfium.PdfTextPage) -> int:
    count = characters.count_chars()
    drawn = (at for at in range(0, count, count // 50 + 1) if not raw.FPDFText_IsGenerated(characters, at))
    turns = Counter(round(-raw.FPDFText_GetCharAngle(characters, at) / (math.pi / 2)) % 4 for at in drawn)
    return 90 * max(range(4), key=turns.__getitem__)


def _is_picture(page: pdfium.PdfPage, characters: int) -> bool:
    if characters > LONGEST_STAMP:
        return False
    drawn = list(page.get_objects(filter=(raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH)))
    pictures = [part.get_bounds() for part in drawn if part.type == raw.FPDF_PAGEOBJ_IMAGE]
    if characters < FEWEST_CHARACTERS:
        return bool(pictures) or len(drawn) > FEWEST_OUTLINES
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(covered > 0.5 * page.get_width() * page.get_height())


def _saved(document: pdfium.PdfDocument) -> bytes:
    copy = BytesIO()
    document.save(copy)
    return copy.getvalue()


def _read_scans(document: pdfium.PdfDocument, scans: list[int], pages: list[PageLines], file: File) -> None:
    if not ocr.ocr_available():
        if len(scans) == len(pages) and all(_size(page.body) < FEWEST_CHARACTERS for page in pages):
            raise Unreadable(f"it is a scan, and needs {ocr.NEEDS_OCR}")
        file.warnings.append(f"text in pictures on page {listed([at + 1 for at in scans])} needs {ocr.NEEDS_OCR}")
        return
    deadline = time.monotonic() + ocr.SECONDS
    for index in scans:
        if time.monotonic() > deadline:
            file.warnings.append(f"OCR ran out of time at page {index + 1}; split the file to read the rest")
            return
        found = _scan(document, index)
        # Real text is exact, so OCR takes its place only where it finds clearly more.
        if _size(found) > 1.2 * _size(pages[index].body):
            pages[index] = PageLines(found, [], pages[index].comments)


def _scan(document: pdfium.PdfDocument, index: int) -> list[Block]:
    with closing(document[index]) as page, closing(page.render(ocr.LONGEST_SIDE / max(page.get_size()))) as picture:
        return ocr.picture_blocks(picture.to_numpy()[:, :, :3].copy())


def _size(blocks: list[Block]) -> int:
    return sum(len(block.text) for block in blocks)
