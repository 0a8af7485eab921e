"""A PDF's page as a picture. PDFium is not thread-safe and the file is not trusted, so each gets its own process."""

import io
import json
import subprocess
import sys
import unicodedata
from difflib import SequenceMatcher
from typing import Any

from citewell.errors import UsageError
from citewell.sandbox import child

_SECONDS = 15.0
_WIDTH, _TALLEST = 1200, 4000
_LONGEST_QUOTE, _MOST_CHARACTERS = 2000, 30_000
_SHORTEST_RUN = 12
"""So many letters in a row are no chance likeness between the quotation and the page."""
_HIGHLIGHT = (255, 229, 120)


def draw(pdf: bytes, page: int, quote: str) -> tuple[bytes, int]:
    """Return page `page` as a PNG with `quote` highlighted, and the number of pages."""
    request = json.dumps([page, quote[:_LONGEST_QUOTE]]).encode() + b"\n" + pdf
    try:
        done = subprocess.run(
            child.command(__name__),
            input=request,
            capture_output=True,
            env=child.environment(),
            timeout=_SECONDS + child.GRACE_SECONDS,
            check=True,
        )
        count, _, png = done.stdout.partition(b"\n")
        pages = int(count)
    except (subprocess.SubprocessError, ValueError):
        raise UsageError("this page cannot be drawn. Ask for the source's text.") from None
    if not png:
        raise UsageError(f"there is no page {page}: the file has {pages}.")
    return png, pages


def serve() -> None:
    child.limit(_SECONDS)
    import pypdfium2

    number, quote = json.loads(sys.stdin.buffer.readline())
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    png = _picture(document[number - 1], quote) if number <= len(document) else b""
    sys.stdout.buffer.write(b"%d\n%b" % (len(document), png))


def _picture(page: Any, quote: str) -> bytes:
    from PIL import Image, ImageChops

    bitmap = page.render(scale=min(_WIDTH / page.get_width(), _TALLEST / page.get_height()))
    picture, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
    marker = Image.new("RGB", picture.size, "white")
    for left, bottom, right, top in _boxes(page.get_textpage(), quote) if quote else ():
        xs, ys = zip(to_pixels(left - 1, bottom - 1), to_pixels(right + 1, top + 1), strict=True)
        marker.paste(_HIGHLIGHT, (min(xs), min(ys), max(xs), max(ys)))
    file = io.BytesIO()
    ImageChops.multiply(picture, marker).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _boxes(characters: Any, quote: str) -> list[tuple[float, float, float, float]]:
    """Only letters and digits are compared, since the text has lost its hyphens and gained Markdown's signs."""
    from pypdfium2.raw import FPDFText_GetUnicode

    count = min(characters.count_chars(), _MOST_CHARACTERS)
    drawn = [(at, letter) for at in range(count) for letter in _letters(chr(FPDFText_GetUnicode(characters, at)))]
    boxes = []
    for start, size in _runs("".join(letter for _, letter in drawn), _letters(quote)):
        first, last = drawn[start][0], drawn[start + size - 1][0]
        boxes += [characters.get_rect(index) for index in range(characters.count_rects(first, last - first + 1))]
    return boxes


def _runs(page: str, quote: str) -> list[tuple[int, int]]:
    if not quote:
        return []
    if quote in page:
        return [(page.index(quote), len(quote))]
    blocks = SequenceMatcher(None, page, quote, autojunk=False).get_matching_blocks()
    return [(block.a, block.size) for block in blocks if block.size >= _SHORTEST_RUN]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
