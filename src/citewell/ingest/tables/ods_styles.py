"""What an OpenDocument spreadsheet shows besides its values: formats, fonts, comments and what is hidden."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citewell.ingest.office.marks import attribute
from citewell.ingest.office.open_document import Style, Styles, annotation
from citewell.ingest.office.package import Package
from citewell.ingest.tables.cells import CellStyle, Hidden
from citewell.ingest.text.superscripts import mark_superscript, render_superscripts
from citewell.strikethrough import with_struck

_WIDEST = 16_384
_NUMBERS = ("float", "percentage", "currency")


def ods_styles(package: Package, wanted: list[str]) -> Iterator[CellStyle | Hidden]:
    styles = Styles(package.xml("styles.xml").iter("style"))
    name, row, folds = "", 0, 0
    defaults: list[str] = []
    groups = ("table-row-group", "table-column-group")
    for element in package.elements("content.xml", "style", "table-column", "table-row", around=("table", *groups)):
        if element.tag == "style":
            styles.add(element)
        elif element.tag == "table":
            name, row, defaults = attribute(element, "name"), 0, []
        elif element.tag.lstrip("/") in groups:
            folds += -1 if element.tag.startswith("/") else 1
        is_hidden = attribute(element, "visibility") == "collapse" and not folds
        if element.tag == "table-column":
            columns = range(len(defaults), min(len(defaults) + _repeats(element, "columns"), _WIDEST))
            defaults += [attribute(element, "default-cell-style-name")] * len(columns)
            yield from [Hidden(name, columns=columns)] * is_hidden
        elif element.tag == "table-row":
            rows = range(row, row := row + _repeats(element, "rows"))
            yield from [Hidden(name, rows)] * is_hidden
            yield from _row(element, name, rows, styles, defaults) if name in wanted else ()


def _row(line: Element, name: str, rows: range, styles: Styles, defaults: list[str]) -> Iterator[CellStyle]:
    end = 0
    for cell in line:
        columns = range(end, end := end + _repeats(cell, "columns"))
        for note in cell.findall("annotation"):
            yield CellStyle(name, rows.start, columns.start, comment=annotation(note))
        if not (kind := attribute(cell, "value-type")):
            if attribute(cell, "formula") and cell.find("p") is None:
                yield CellStyle(name, rows.start, columns.start, unsaved=True)
            continue
        for column in columns:
            style = styles[attribute(cell, "style-name") or "".join(defaults[column : column + 1])]
            runs = [run for part in cell.findall("p") for run in (*_runs(part, style, styles), ("\n", False))]
            text = render_superscripts(with_struck(runs)).strip()
            if kind in _NUMBERS or (kind == "string" and text != "".join(run for run, _ in runs).strip()):
                plain = "".join(run for run, _ in runs).strip() if kind in _NUMBERS else text
                yield from (CellStyle(name, row, column, text=plain, struck=style.struck) for row in rows)
            elif style.struck:
                yield from (CellStyle(name, row, column, struck=True) for row in rows)


def _runs(element: Element, style: Style, styles: Styles) -> Iterator[tuple[str, bool]]:
    def run(text: str) -> tuple[str, bool]:
        return mark_superscript(text) if style.superscript and text else text, style.struck

    yield run(" " if element.tag in ("s", "tab", "line-break") else element.text or "")
    for child in element:
        yield from _runs(child, styles.over(style, attribute(child, "style-name")), styles)
        yield from [run(child.tail)] if child.tail else ()


def _repeats(element: Element, what: str) -> int:
    return int(attribute(element, f"number-{what}-repeated") or 1)
