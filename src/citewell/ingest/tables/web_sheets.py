"""The web pages and the XML that applications export under the name .xls."""

import re
from xml.etree import ElementTree

from citewell.ingest.blocks import Block, hidden_warning
from citewell.ingest.tables.cells import UNCACHED_FORMULA, Cell, Sheet, check_cells
from citewell.ingest.tables.number_formats import formatted
from citewell.ingest.text.encoding import decode_page
from citewell.ingest.text.html_blocks import html_blocks
from citewell.ingest.text.mime import is_mime, pages_in

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00"}


def web_sheets(data: bytes, warnings: list[str]) -> list[Sheet]:
    pages = pages_in(data) if is_mime(data) else [decode_page(data)]
    if re.search(r"<(?:ss:)?Workbook\s", pages[0][:2000]):
        return _spreadsheet_ml(ElementTree.fromstring(pages[0].lstrip()), warnings)
    return [Sheet("", [row for block in html_blocks(page) for row in _rows(block)]) for page in pages]


def _rows(block: Block) -> list[list[Cell]]:
    return [[*row] for row in (*(block.rows or [(block.text,)]), ())]


def _spreadsheet_ml(book: ElementTree.Element, warnings: list[str]) -> list[Sheet]:
    """Excel 2003's XML. A row or a cell gives its place only where it follows a gap."""
    codes = {
        style.get(f"{_SS}ID"): _NAMED_FORMATS.get(code := number.get(f"{_SS}Format", ""), code)
        for style in book.iter(f"{_SS}Style")
        for number in style.iter(f"{_SS}NumberFormat")
    }
    sheets, count = [], 0
    for sheet in book.iter(f"{_SS}Worksheet"):
        if any(each.tag.endswith("}Visible") and "Hidden" in (each.text or "") for each in sheet.iter()):
            warnings.append(hidden_warning(f"the sheet “{sheet.get(f'{_SS}Name')}”"))
            continue
        rows: list[list[Cell]] = []
        for line in sheet.iter(f"{_SS}Row"):
            rows += [[], []] if int(line.get(f"{_SS}Index", 0)) > len(rows) + 1 else [[]]
            for cell in line.iter(f"{_SS}Cell"):
                gap, span = int(cell.get(f"{_SS}Index", 0)) - len(rows[-1]) - 1, int(cell.get(f"{_SS}MergeAcross", 0))
                check_cells(count := count + max(gap, 0) + 1 + max(span, 0))
                rows[-1] += [*[""] * gap, _value(cell, codes.get(cell.get(f"{_SS}StyleID"), "")), *[""] * span]
        sheets.append(Sheet(sheet.get(f"{_SS}Name", ""), rows))
    return sheets


def _value(cell: ElementTree.Element, code: str) -> Cell:
    data = cell.find(f"{_SS}Data")
    text = "" if data is None else "".join(data.itertext()).strip()
    if data is None or not text:
        return UNCACHED_FORMULA if data is None and cell.get(f"{_SS}Formula") else ""
    if data.get(f"{_SS}Type") == "DateTime":
        return text[:19].replace("T", " ").removesuffix(" 00:00:00")
    is_number = data.get(f"{_SS}Type") == "Number" and re.fullmatch(r"-?\d++(?:\.\d++)?(?:[eE][-+]?\d+)?", text)
    return formatted(float(text), code) if is_number else text
