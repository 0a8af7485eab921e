"""CSV, TSV, XLSX, XLS and ODS. A row under a header is a record."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.ingest import limits
from citewell.ingest.blocks import Block, File, ParsedDocument, heading, paragraph
from citewell.ingest.office.package import OLE, ZIP
from citewell.ingest.tables.cells import Cell, cell_text, shape_of
from citewell.ingest.tables.detection import SheetTable, find_tables
from citewell.ingest.tables.documents import table_documents
from citewell.ingest.tables.groups import regrouped
from citewell.ingest.tables.large import read_delimited
from citewell.ingest.tables.sheets import is_markup, read_sheets
from citewell.ingest.text.metadata import key_of

_LONGEST_COVER = 20
_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuille?|hoja|foglio|blad|planilha|лист) ?\d*", re.IGNORECASE)


def read(file: File) -> Iterator[ParsedDocument]:
    large = file.tables_in and len(file.data) > limits.LARGE_TABLE_BYTES
    large = large and not file.data.startswith((ZIP, OLE)) and not is_markup(file.data)
    if large and (documents := read_delimited(file)):
        yield from documents
        return
    sheets = [(sheet, tables) for sheet in read_sheets(file) if (tables := find_tables(sheet)) or sheet.comments]
    has_data = not all(_is_cover(found) for _, tables in sheets for found in tables)
    for sheet, tables in sheets:
        name = "" if len(sheets) == 1 and _DEFAULT_NAME.fullmatch(sheet.name) else sheet.name
        is_cover = has_data and all(map(_is_cover, tables))
        for found in tables:
            if is_cover:
                yield ParsedDocument([heading(name, 1), *_cover_lines(found)])
            else:
                yield from table_documents(file, regrouped(replace(found, caveats=sheet.caveats)), name)
        if sheet.comments:
            # A comment quotes its row, which may be closed.
            restricted = any("access" in map(key_of, found.column_names) for found in tables)
            yield ParsedDocument([heading(name, 1), *sheet.comments], access=() if restricted else None)


def _all_rows(found: SheetTable) -> list[list[Cell]]:
    return [[*found.header], *found.rows] if found.header else found.rows


def _is_cover(found: SheetTable) -> bool:
    """Whether it is a few remarks, or labels with values of all sorts ("Prepared by", "Date"), rather than data."""
    rows = _all_rows(found)
    if len(rows) > _LONGEST_COVER or any(len(row) > 2 or "access" in map(key_of, row) for row in rows):
        return False
    shapes = [shape_of(row[1]) for row in found.rows if len(row) > 1 and row[1] != ""]
    if not shapes:
        return all(shape_of(row[0]) == "text" for row in rows) and any(cell_text(row[0]).count(" ") > 1 for row in rows)
    labelled = all(cell_text(row[0]).endswith(":") for row in rows if len(row) > 1 and row[1] != "")
    is_mixed = 3 * max(map(shapes.count, shapes)) <= 2 * len(shapes) and 2 * shapes.count("number") <= len(shapes)
    return labelled or (is_mixed and all(shape_of(row[0]) == "text" for row in rows))


def _cover_lines(found: SheetTable) -> list[Block]:
    """Return a cover sheet as `label: value` lines."""
    rows = ([cell_text(cell) for cell in row if cell != ""] for row in _all_rows(found))
    lines = (f"{row[0].rstrip(':')}: {row[1]}" if len(row) > 1 else "".join(row) for row in rows)
    return [paragraph("\n".join([*found.titles, *lines, *found.notes]))]
