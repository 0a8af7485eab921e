"""Scans and photographs of text."""

import time
import warnings
from io import BytesIO
from typing import Any

from citewell.ingest import limits, ocr
from citewell.ingest.blocks import Block, File, ParsedDocument, Unreadable, check_pages, on_page


def read(file: File) -> list[ParsedDocument]:
    if not ocr.ocr_available():
        raise Unreadable(f"it is a picture, and needs {ocr.NEEDS_OCR}")
    deadline = time.monotonic() + ocr.SECONDS
    blocks: list[Block] = []
    with _opened(file.data) as picture:
        pages = picture.n_frames if picture.format == "TIFF" else 1
        check_pages(pages)
        for page in range(pages):
            if time.monotonic() > deadline:
                file.warnings.append(f"OCR ran out of time at page {page + 1}; split the file to read the rest")
                break
            picture.seek(page)
            found = ocr.picture_blocks(_pixels(picture))
            blocks += on_page(found, page + 1) if pages > 1 else found
    if not blocks:
        raise Unreadable("OCR found no text in it", empty=True)
    return [ParsedDocument(blocks)]


def _opened(data: bytes) -> Any:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return Image.open(BytesIO(data), formats=("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"))
    except Image.DecompressionBombError:
        raise _too_large() from None


def _too_large() -> Unreadable:
    return Unreadable(f"it has more than the limit of {limits.PIXELS:,} pixels; save it smaller")


def _pixels(picture: Any) -> Any:
    import numpy as np
    from PIL import Image, ImageOps

    if picture.width * picture.height > limits.PIXELS:
        raise _too_large()
    upright = ImageOps.exif_transpose(picture)
    if upright.mode in ("1", "P"):  # These modes are shrunk by dropping pixels, which breaks thin strokes.
        upright = upright.convert("L" if upright.mode == "1" else "RGBA")
    upright.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
    paper = Image.new("RGBA", upright.size, "white")
    return np.ascontiguousarray(np.asarray(Image.alpha_composite(paper, upright.convert("RGBA")))[:, :, 2::-1])
