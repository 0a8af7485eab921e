"""The struck-out cells of an XLSX workbook. Its reader gives values without their fonts."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citewell.ingest.package import Package
from citewell.struck import with_struck

_REFERENCE = re.compile(r"([A-Z]{1,3})(\d+)")
_BOOK = "xl/workbook.xml"

Strikes = dict[tuple[int, int], str | None]
"""By row and column from 0: a partly struck cell's marked text, or None where all of it is struck."""


def strikes_in(package: Package) -> dict[str, Strikes]:
    """Return each sheet's, by its name. A workbook that has no such font is not parsed again."""
    styles = package.xml("xl/styles.xml")
    fonts = {str(at) for at, font in enumerate(styles.findall("fonts/font")) if _is_struck(font)}
    formats = {str(at) for at, each in enumerate(styles.findall("cellXfs/xf")) if each.get("fontId") in fonts}
    shared = "xl/sharedstrings.xml"
    has_runs = shared in package.names and any(b"strike" in piece for piece in package.pieces(shared))
    partly = {str(at): text for at, each in enumerate(package.xml(shared) if has_runs else ()) if (text := _runs(each))}
    if not formats and not partly:
        return {}
    parts = package.related(_BOOK)
    return {
        sheet.get("name", ""): dict(_cells(package.xml(parts[reference][1]), formats, partly))
        for sheet in package.xml(_BOOK).iter("sheet")
        for name, reference in sheet.attrib.items()
        if name.endswith("}id")
    }


def _cells(sheet: Element, formats: set[str], partly: dict[str, str]) -> Iterator[tuple[tuple[int, int], str | None]]:
    for cell in sheet.iter("c"):
        text = partly.get(cell.findtext("v", "")) if cell.get("t") == "s" else _runs(cell)
        if (text or cell.get("s") in formats) and (place := _REFERENCE.fullmatch(cell.get("r", ""))):
            column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(place[1])))
            yield (int(place[2]) - 1, column - 1), text or None


def _runs(string: Element) -> str:
    runs = [(run.findtext("t", ""), any(map(_is_struck, run.findall("rPr")))) for run in string.iter("r")]
    return with_struck(runs) if any(gone for _, gone in runs) else ""


def _is_struck(font: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in font.findall("strike"))
