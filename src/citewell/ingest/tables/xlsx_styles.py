"""What an XLSX workbook shows besides its values: formats, fonts, comments and what is hidden."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from citewell.ingest.office.package import Package
from citewell.ingest.tables.cells import CellStyle, Hidden
from citewell.ingest.tables.number_formats import BUILT_IN
from citewell.ingest.text.superscripts import mark_superscript, render_superscripts
from citewell.strikethrough import with_struck

_BOOK, _SHARED = "xl/workbook.xml", "xl/sharedstrings.xml"
_TRUE = ("1", "true")
_HAS_STYLING = re.compile(rb"hidden=|strike|superscript|<(?:\w+:)?f[ >/]")


def xlsx_styles(package: Package, wanted: list[str]) -> Iterator[CellStyle | Hidden]:
    styles, book, parts = _styles(package), package.xml(_BOOK), package.related(_BOOK)
    has_runs = _SHARED in package.names and any(map(_HAS_STYLING.search, package.pieces(_SHARED)))
    strings = package.elements(_SHARED, "si") if has_runs else ()
    marked = {str(at): text for at, string in enumerate(strings) if (text := _runs(string))}
    people = {
        person.get("id"): person.get("displayName", "")
        for kind, part in parts.values()
        for person in (package.xml(part) if kind == "person" else ())
    }
    # Libraries that write formulas ask for them to be worked out on opening, and may save 0 meanwhile.
    is_pending = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iter("calcPr"))
    for sheet in book.iter("sheet"):
        name = sheet.get("name", "")
        part = next((parts[value][1] for key, value in sheet.attrib.items() if key.endswith("}id")), "")
        if name in wanted and part.lower() in package.names:
            if styles or marked or any(map(_HAS_STYLING.search, package.pieces(part))):
                yield from _sheet(package, name, part, styles, marked, is_pending)
            yield from _comments(package, name, part, people)


def _styles(package: Package) -> dict[str, tuple[str, bool]]:
    """Return the number format of each style that has one or is struck out, and whether it is."""
    styles = package.xml("xl/styles.xml")
    codes = {str(key): code for key, code in BUILT_IN.items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.findall("numFmts/numFmt")}
    fonts = {str(at) for at, font in enumerate(styles.findall("fonts/font")) if _is_struck(font)}
    formats = (
        (codes.get(each.get("numFmtId", ""), ""), each.get("fontId") in fonts) for each in styles.findall("cellXfs/xf")
    )
    return {
        str(at): format for at, format in enumerate(formats) if format[1] or format[0].lower() not in ("", "general")
    }


def _sheet(
    package: Package, name: str, part: str, styles: dict[str, tuple[str, bool]], marked: dict[str, str], pending: bool
) -> Iterator[CellStyle | Hidden]:
    hidden: list[Hidden] = []
    zeros: list[CellStyle] = []
    row, filtered = -1, False
    for element in package.elements(part, "row", "col", "filterColumn"):
        is_hidden = element.get("hidden") in _TRUE and element.get("outlineLevel", "0") == "0"
        if element.tag == "col" and is_hidden:
            yield Hidden(name, columns=range(int(element.get("min", 1)) - 1, int(element.get("max", 0))))
        filtered = filtered or element.tag == "filterColumn"
        if element.tag != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        hidden += [Hidden(name, rows=range(row, row + 1))] * is_hidden
        for cell in element:
            column = _column(cell.get("r", "").rstrip("0123456789")) if "r" in cell.attrib else column + 1
            kind, value = cell.get("t"), cell.findtext("v")
            if cell.find("f") is not None:
                if not value and (kind != "str" or value is None) and cell.find("is") is None:
                    yield CellStyle(name, row, column, unsaved=True)
                    continue
                pending = pending and value in ("0", "")
                zeros += [CellStyle(name, row, column, unsaved=True)] if pending else []
            text = marked.get(value or "", "") if kind == "s" else _runs(cell) if kind == "inlineStr" else ""
            code, is_struck = styles.get(cell.get("s", "0"), ("", False))
            if len(cell) and (text or code or is_struck):
                yield CellStyle(name, row, column, code, text, is_struck)
    tables = (package.xml(table) for kind, table in package.related(part).values() if kind == "table")
    if hidden and not filtered and all(table.find(".//filterColumn") is None for table in tables):
        yield from hidden
    yield from zeros if pending else ()


def _comments(package: Package, name: str, part: str, people: dict[str | None, str]) -> Iterator[CellStyle]:
    for kind, other in package.related(part).values():
        root = package.xml(other) if kind in ("comments", "threadedComment") else Element("none")
        authors = {str(at): author.text or "" for at, author in enumerate(root.iter("author"))}
        for each in (*root.iter("comment"), *root.iter("threadedComment")):
            author = authors.get(each.get("authorId", "")) or people.get(each.get("personId"), "")
            place = re.match(r"([A-Z]{1,3})(\d+)", each.get("ref", ""))
            # Excel writes each thread again as a note by "tc=...", for older programs.
            if place and not author.startswith("tc="):
                text = "".join(piece for body in each.findall("text") for piece in body.itertext())
                yield CellStyle(name, int(place[2]) - 1, _column(place[1]), comment=(text, author))


@lru_cache(maxsize=20_000)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _runs(string: Element) -> str:
    """Return a string's text with its marks, or nothing if it needs none."""
    plain, runs = "", []
    for run in string.iter("r"):
        plain += (text := run.findtext("t", ""))
        is_superscript = run.find("rPr/vertAlign[@val='superscript']") is not None
        runs.append((mark_superscript(text) if is_superscript else text, any(map(_is_struck, run.findall("rPr")))))
    marked = render_superscripts(with_struck(runs))
    return "" if marked == plain else marked


def _is_struck(font: Element) -> bool:
    return any(mark.get("val") not in ("0", "false") for mark in font.findall("strike"))
