"""CSV, TSV, XLSX, XLS and ODS. A row under a header is a record."""

import re
from collections.abc import Iterator
from dataclasses import replace

from citewell.ingest import limits
from citewell.ingest.blocks import Block, File, ParsedDocument, Tabled, heading, paragraph, table
from citewell.ingest.office.package import OLE, ZIP
from citewell.ingest.tables.cells import shape_of
from citewell.ingest.tables.groups import regrouped
from citewell.ingest.tables.large import read_delimited
from citewell.ingest.tables.profile import profile, rows_text
from citewell.ingest.tables.sheets import Cell, SheetTable, find_tables, is_markup, read_sheets, shown
from citewell.ingest.tables.small import add_table, header_of
from citewell.ingest.text.metadata import key_of
from citewell.ingest.text.records import record

_LONGEST_COVER = 20
_DEFAULT_NAME = re.compile(r"(?:sheet|tabelle|feuille?|hoja|foglio|blad|planilha|лист) ?\d*", re.IGNORECASE)
_RAGGED = "some rows have more or fewer cells than the header, so values may be under the wrong name"
_DOUBTFUL = "The first row was taken for the names of the columns, and is not counted. It may be data."


def read(file: File) -> Iterator[ParsedDocument]:
    large = file.tables_in and len(file.data) > limits.LARGE_TABLE_BYTES
    large = large and not file.data.startswith((ZIP, OLE)) and not is_markup(file.data)
    if large and (drafts := read_delimited(file)):
        yield from drafts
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
                yield from grid_drafts(file, regrouped(replace(found, caveats=sheet.caveats)), name)
        if sheet.comments:
            # A comment quotes its row, which may be closed.
            restricted = any("access" in map(key_of, header_of(found)) for found in tables)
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
        return all(shape_of(row[0]) == "text" for row in rows) and any(shown(row[0]).count(" ") > 1 for row in rows)
    labelled = all(shown(row[0]).endswith(":") for row in rows if len(row) > 1 and row[1] != "")
    is_mixed = 3 * max(map(shapes.count, shapes)) <= 2 * len(shapes) and 2 * shapes.count("number") <= len(shapes)
    return labelled or (is_mixed and all(shape_of(row[0]) == "text" for row in rows))


def _cover_lines(found: SheetTable) -> list[Block]:
    rows = ([shown(cell) for cell in row if cell != ""] for row in _all_rows(found))
    lines = (f"{row[0].rstrip(':')}: {row[1]}" if len(row) > 1 else "".join(row) for row in rows)
    return [paragraph("\n".join([*found.titles, *lines, *found.notes]))]


def grid_drafts(file: File, found: SheetTable, sheet: str) -> Iterator[ParsedDocument]:
    """Yield the documents of one table, and give the file the table itself."""
    labels = dict.fromkeys(filter(None, [sheet, *found.titles[:1]]))
    headings = [heading(label, level) for level, label in enumerate(labels, 1)]
    header = header_of(found)
    # A record shows only the names that it has values for, so those that no row reaches are said here.
    unreached = header[max(map(len, found.rows)) :] if found.rows and not found.doubtful else []
    remarks = paragraph("\n".join([*found.titles[1:], *found.notes, ", ".join(unreached)]))
    if found.ragged:
        file.warnings.append(f"{_RAGGED} ({found.ragged:,}); put quotation marks round a value with a separator in it")
    restricted = "access" in map(key_of, header)
    if not restricted and (described := profile(header, found.rows)):
        drafts = [ParsedDocument([*headings, remarks, paragraph(described)], appendix=rows_text(found))]
    elif found.header is None or found.doubtful or len(header) == 1 or not found.rows:
        rows = [*filter(None, [found.header]), *([shown(cell) for cell in row] for row in found.rows)]
        drafts = [ParsedDocument([*headings, table(rows, header=found.header is not None), remarks])]
    else:
        if remarks.text or any(block.kind != "heading" for block in headings):
            yield ParsedDocument([*headings, remarks])
        drafts = list(_records(header, found, [block for block in headings if block.kind == "heading"]))
    yield from drafts
    known = len(file.tables)
    add_table(file, found, sheet, drafts if len(drafts) == len(found.rows) else drafts * len(found.rows))
    if found.doubtful and len(file.tables) > known:
        typed, owners = file.tables.pop()
        file.tables.append(Tabled(replace(typed, notes=(*typed.notes, _DOUBTFUL)), owners))


def _records(header: list[str], found: SheetTable, headings: list[Block]) -> Iterator[ParsedDocument]:
    for row in found.rows:
        # A short row still has every field, so that a missing `access` closes it.
        draft = record(dict.fromkeys(header, "") | dict(zip(header, map(shown, row), strict=False)))
        draft.blocks[:0] = headings
        yield draft
