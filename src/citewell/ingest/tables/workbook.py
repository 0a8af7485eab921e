"""XLSX, XLS and ODS workbooks."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.parsers import expat

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from citewell.ingest.blocks import hidden_warning, needs_password
from citewell.ingest.office.package import ZIP, Package, refuse_encrypted_office
from citewell.ingest.tables.cells import CellStyle, Hidden, Sheet, check_cells
from citewell.ingest.tables.displayed_values import SheetBuilder
from citewell.ingest.tables.ods_styles import ods_styles
from citewell.ingest.tables.xlsx_styles import xlsx_styles

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Z]{1,3})(\d{1,10})[\"'][^<>]*(?<!/)>(?!</)")


def workbook_sheets(data: bytes, warnings: list[str]) -> list[Sheet]:
    refuse_encrypted_office(data)
    package = Package(data) if data.startswith(ZIP) else None
    if package:
        if "content.xml" in package.names:
            check_cells(_repeated_extent(package))
        check_cells(sum(_extent(package, name) for name in package.names if name.endswith(".xml")))
    sheets: dict[str, SheetBuilder] = {}
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            for each in (each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
                if each.visible == SheetVisibleEnum.Visible:
                    sheets[each.name] = SheetBuilder(book.get_sheet_by_name(each.name))
                else:
                    warnings.append(hidden_warning(f"the sheet “{each.name}”"))
    except PasswordError:
        raise needs_password() from None
    for style in _styles(data, package, list(sheets), warnings):
        if style.sheet in sheets:
            sheets[style.sheet].apply(style)
    return [sheet.finished(warnings) for sheet in sheets.values()]


def _styles(
    data: bytes, package: Package | None, names: list[str], warnings: list[str]
) -> Iterator[CellStyle | Hidden]:
    if package:
        yield from (ods_styles if "content.xml" in package.names else xlsx_styles)(package, names)
        return
    from citewell.ingest.tables.xls_styles import xls_styles

    try:
        yield from xls_styles(data, names)
    except Exception:  # This reader is stricter than the one that has given the values.
        warnings.append("its number formats, fonts and comments cannot be read; save it as XLSX")


def _extent(package: Package, part: str) -> int:
    """Return the area that a sheet's values span, all of which the reader would allocate. Its stated size may lie."""
    columns: set[bytes] = set()
    first, last, tail = 10**10, 0, b""
    for piece in package.pieces(part):
        if found := _FILLED_CELL.findall(tail + piece):
            letters, digits = zip(*found, strict=True)
            columns.update(letters)
            rows = list(map(int, set(digits)))
            first, last = min(first, *rows), max(last, *rows)
        tail = piece[-200:]
    numbers = [sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name in columns]
    return (last - first + 1) * (max(numbers) - min(numbers) + 1) if numbers else 0


def _repeated_extent(package: Package) -> int:
    """The same for OpenDocument, which writes a run of equal rows or cells once, with a count."""
    total = row = column = height = width = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal total, row, column, height, width
        if tag == "table:table":
            total, row, height, width = total + height * width, 0, 0, 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                height, width = row, max(width, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    for piece in package.pieces("content.xml"):
        parser.Parse(piece)
    return total + height * width
