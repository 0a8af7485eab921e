"""XLSX, XLS and ODS workbooks."""

import re
from io import BytesIO
from xml.parsers import expat

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from citewell.ingest.blocks import needs_password
from citewell.ingest.grids.cells import Cell, Sheet, check_cells, shown
from citewell.ingest.grids.strikes import Strikes, strikes_in
from citewell.ingest.package import ZIP, Package, refuse_encrypted_office
from citewell.struck import struck

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*?\br=[\"']([A-Z]{1,3})(\d{1,10})[\"'][^<>]*(?<!/)>(?!</)")


def workbook_sheets(data: bytes) -> list[Sheet]:
    refuse_encrypted_office(data)
    strikes: dict[str, Strikes] = {}
    if data.startswith(ZIP):
        package = Package(data)
        if "content.xml" in package.names:
            check_cells(_repeated_extent(package))
        check_cells(sum(_extent(package, name) for name in package.names if name.endswith(".xml")))
        strikes = strikes_in(package)
    try:
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            names = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible != SheetVisibleEnum.VeryHidden
            ]
            return [Sheet(name, _rows(book.get_sheet_by_name(name), strikes.get(name, {}))) for name in names]
    except PasswordError:
        raise needs_password() from None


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


def _rows(sheet: CalamineSheet, strikes: Strikes) -> list[list[Cell]]:
    if sheet.start is None:
        return []
    check_cells(sheet.height * sheet.width)
    rows: list[list[Cell]] = sheet.to_python()
    for row in rows:
        row[:] = [cell.strip() if isinstance(cell, str) else cell for cell in row]
    top, left = sheet.start
    for (down, across), marked in strikes.items():
        if 0 <= down - top < len(rows) and 0 <= across - left < len(rows[0]):
            rows[down - top][across - left] = marked or struck(shown(rows[down - top][across - left]))
    # A value merged down a column belongs to each of its rows.
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                if any(cell != "" for cell in row):
                    row[column - left] = rows[first - top][column - left]
    return rows
