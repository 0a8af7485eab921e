"""Text from pictures, with the `ocr` extra. Its models come inside the rapidocr package."""

import threading
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from citewell.ingest import limits
from citewell.ingest.blocks import Block, Unreadable
from citewell.ingest.text.prose import prose_blocks
from citewell.settings import cores

NEEDS_OCR = 'OCR, which comes with the `ocr` extra: pip install "citewell[ocr]"'
LONGEST_SIDE = 2000
"""In pixels. The engine shrinks anything larger."""
SECONDS = limits.SECONDS * 0.8
"""When to stop, so that the pages read so far are kept and not lost to the limit on time."""

_lock = threading.Lock()


class OcrLine(NamedTuple):
    text: str
    left: float
    top: float
    right: float
    bottom: float


def ocr_available() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def picture_blocks(pixels: Any) -> list[Block]:
    """Read an array of rows of blue, green and red values."""
    with _lock:
        found = _engine()(pixels)
    if not found.txts:
        return []
    lines = [
        OcrLine(text, *box.min(axis=0), *box.max(axis=0)) for text, box in zip(found.txts, found.boxes, strict=True)
    ]
    return line_blocks(lines)


def line_blocks(lines: list[OcrLine]) -> list[Block]:
    """Put recognised lines in reading order."""
    return prose_blocks("\n\n".join(_column_text(column) for column in _columns(lines)))


@cache
def _engine() -> Any:
    import rapidocr

    settings: dict[str, Any] = {
        "Global.log_level": "critical",
        "EngineConfig.onnxruntime.intra_op_num_threads": cores(),
    }
    # Given no paths, it would fetch whatever it finds missing from its makers' site.
    for role in ("Det", "Cls", "Rec"):
        shipped = sorted((Path(rapidocr.__file__).parent / "models").glob(f"*_{role.lower()}*.onnx"))
        if not shipped:
            raise Unreadable("the OCR models are missing from the rapidocr package; install it again")
        settings[f"{role}.model_path"] = str(shipped[0])
    return rapidocr.RapidOCR(params=settings)


def _columns(lines: list[OcrLine]) -> Iterator[list[OcrLine]]:
    """Split at a gutter with prose on both sides. Lines that cross it, such as a title, keep their place."""
    gutter = _gutter(lines)
    if gutter is None:
        yield lines
        return
    band: list[OcrLine] = []
    for line in [*sorted(lines, key=lambda line: line.top), None]:
        if line is not None and not line.left < gutter < line.right:
            band.append(line)
            continue
        yield from _columns([one for one in band if one.right <= gutter])
        yield from _columns([one for one in band if one.right > gutter])
        yield [line] if line else []
        band = []


def _gutter(lines: list[OcrLine]) -> float | None:
    for edge in sorted({line.left + (line.bottom - line.top) / 4 for line in lines}):
        left, right = [line for line in lines if line.right <= edge], [line for line in lines if line.right > edge]
        beside = [line for line in right if line.left >= edge - (line.bottom - line.top) * 2]
        if min(len(left), len(beside)) < 3 or len(right) - len(beside) > len(lines) / 4:
            continue
        # The columns of a table hold a few words a line, and are read across.
        if all(median(len(line.text) for line in side) >= 25 for side in (left, beside)):
            return min(line.left for line in beside)
    return None


def _column_text(lines: list[OcrLine]) -> str:
    rows: list[list[OcrLine]] = []
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        if rows and (line.top + line.bottom) / 2 < rows[-1][0].bottom:
            rows[-1].append(line)
        else:
            rows.append([line])
    parts: list[str] = []
    for above, row in zip([None, *rows], rows, strict=False):
        if above:
            apart = row[0].top - above[0].bottom > 0.8 * (row[0].bottom - row[0].top)
            parts.append("\n\n" if apart else "\n")
        parts.append(_row_text(sorted(row, key=lambda line: line.left)))
    return "".join(parts)


def _row_text(row: list[OcrLine]) -> str:
    gaps = (" | " if b.left - a.right > 1.5 * (a.bottom - a.top) else " " for a, b in pairwise(row))
    return "".join(gap + line.text for gap, line in zip(["", *gaps], row, strict=True))
