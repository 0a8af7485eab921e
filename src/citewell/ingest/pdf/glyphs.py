"""Glyph-level analysis: superscripts, invisible text, and the glyphs of right-to-left pages."""

import re
from collections.abc import Callable, Iterator
from ctypes import byref, c_int
from itertools import chain, repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from citewell.ingest.blocks import Block
from citewell.ingest.pdf.tables import Box, Word

_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_MARK = re.compile(r"[-−–]?\d+(?:,\d+)*")
_BASE = re.compile(r"\w*[^\w\s]{0,2}\Z")
_LONGEST_MARK = 8
_LINE_START = re.compile(r"^\S", re.MULTILINE)
_GRID = 100
"""PDFium maps a page to whole pixels, of which there are this many to a point."""

Superscripts = dict[tuple[str, str], list[bool]]
"""For a base and the figures after it, such as 10 and 4: whether they are raised, at each place that has them."""


def superscripts_on(characters: pdfium.PdfTextPage, text: str) -> Superscripts:
    """`text` is the page's, as PDFium gives it."""
    place, rect = _places(characters, text), raw.FS_RECTF()

    def box(at: int) -> Box:
        raw.FPDFText_GetLooseCharBox(characters, place(at), rect)
        return Box(rect.left, -rect.top, rect.right, -rect.bottom)

    ends: dict[tuple[str, str], set[int]] = {}
    for number in _NUMBER.finditer(text):
        start, mark = number.end() - 1, box(number.end() - 1)
        while start > max(number.start() - 1, number.end() - _LONGEST_MARK, 0):
            if text[start - 1].isspace() or abs(box(start - 1).bottom - mark.bottom) > 0.5:
                break
            start -= 1
        before = text[max(start - 40, 0) : start]
        if not before.strip() or before[-1] == " " or not _MARK.fullmatch(figures := text[start : number.end()]):
            continue
        base = box(start - 1 - len(before) + len(before.rstrip()))
        is_above = 0.2 * base.height < base.bottom - mark.bottom < 0.9 * base.height
        is_beside = -0.2 * base.height < box(start).left - base.right < 0.4 * base.height
        if is_above and is_beside and mark.height < 0.9 * base.height and (word := _BASE.search(before.rstrip())):
            ends.setdefault((word[0], figures), set()).add(number.end())
    return {key: [found.end() in ends[key] for found in _spelling(*key).finditer(text)] for key in ends if key[0]}


def with_superscripts(blocks: list[Block], superscripts: Superscripts) -> list[Block]:
    """Write 10^4 where the page's blocks have a 104 whose 4 is raised."""
    for (base, figures), places in superscripts.items():
        in_text, in_rows = _marker(base, figures, places), _marker(base, figures, places)
        marked = []
        for block in blocks:
            if not block.rows:
                in_rows(block.text)  # Only to keep count.
            rows = tuple(tuple(map(in_rows, row)) for row in block.rows)
            marked.append(block._replace(text=in_text(block.text), rows=rows))
        blocks = marked
    return blocks


def _marker(base: str, figures: str, places: list[bool]) -> Callable[[str], str]:
    flags, pattern = chain(places, repeat(all(places))), _spelling(base, figures)
    return lambda text: pattern.sub(lambda found: f"{base}^{figures}" if next(flags) else found[0], text)


def _spelling(base: str, figures: str) -> re.Pattern[str]:
    """Layout analysis makes dashes plain, and may put a space before raised text."""
    figures = re.sub("[-−–]", "[-−–]", figures)
    return re.compile(rf"(?<!\w){re.escape(base)}\s{{0,2}}{figures}(?!\d)")


def _places(characters: pdfium.PdfTextPage, text: str) -> Callable[[int], int]:
    if len(text) == characters.count_chars():
        return int
    return lambda at: int(
        raw.FPDFText_GetCharIndexFromTextIndex(characters, len(text[:at].encode("utf-16-le", "replace")) // 2)
    )


def invisible_text(page: pdfium.PdfPage, characters: pdfium.PdfTextPage, text: str) -> list[pdfium.PdfObject]:
    """Return the text that is set to be invisible. Over a picture or outlines it is their transcript, and stays."""
    place = _places(characters, text)
    opening = (raw.FPDFText_GetTextObject(characters, place(line.start())) for line in _LINE_START.finditer(text))
    unseen = [_is_invisible(part) for part in opening if part]
    if not any(unseen) or all(unseen) or any(page.get_objects(filter=(raw.FPDF_PAGEOBJ_IMAGE,))):
        return []
    return [part for part in page.get_objects(filter=(raw.FPDF_PAGEOBJ_TEXT,), max_depth=1) if _is_invisible(part)]


def _is_invisible(part: object) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(part) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def glyphs_on(page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> Iterator[Word]:
    """Yield each glyph, on the page as it is shown. A ligature has several letters, which share a box."""
    size = [round(side * _GRID) for side in page.get_size()]

    def shown(x: float, y: float) -> tuple[float, float]:
        across, down = c_int(), c_int()
        raw.FPDF_PageToDevice(page, 0, 0, *size, 0, x, y, byref(across), byref(down))
        return across.value / _GRID, down.value / _GRID

    glyph = None
    for at in range(characters.count_chars()):
        if (
            raw.FPDFText_IsGenerated(characters, at)
            or not 0 < (code := raw.FPDFText_GetUnicode(characters, at)) < 0x110000
        ):
            continue
        left, bottom, right, top = characters.get_charbox(at, loose=True)
        (x0, x1), (y0, y1) = map(sorted, zip(shown(left, top), shown(right, bottom), strict=True))
        box, letter = Box(x0, y0, x1, y1), "-" if code == 2 else chr(code)
        if glyph and glyph.box == box:
            glyph = glyph._replace(text=glyph.text + letter)
        else:
            yield from filter(None, [glyph])
            glyph = Word(letter, box)
    yield from filter(None, [glyph])
