"""Make a table searchable: a document for each row, or one for the whole table or its profile."""

from collections.abc import Iterator
from dataclasses import replace

from citewell.ingest.blocks import Block, File, ParsedDocument, ParsedTable, heading, paragraph, table
from citewell.ingest.tables.cells import cell_text
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.in_memory import add_table
from citewell.ingest.tables.profile import profile, rows_text
from citewell.ingest.text.metadata import key_of
from citewell.ingest.text.records import record

_RAGGED = "some rows have more or fewer cells than the header, so values may be under the wrong name"
_UNCERTAIN_HEADER = "The first row was taken for the names of the columns, and is not counted. It may be data."


def table_documents(file: File, found: SheetTable, sheet: str) -> Iterator[ParsedDocument]:
    """Yield the documents of one table, and give the file the table itself."""
    labels = dict.fromkeys(filter(None, [sheet, *found.titles[:1]]))
    headings = [heading(label, level) for level, label in enumerate(labels, 1)]
    header = found.column_names
    # A record shows only the names that it has values for, so those that no row reaches are said here.
    unreached = header[max(map(len, found.rows)) :] if found.rows and not found.uncertain_header else []
    remarks = paragraph("\n".join([*found.titles[1:], *found.notes, ", ".join(unreached)]))
    if found.ragged:
        file.warnings.append(f"{_RAGGED} ({found.ragged:,}); put quotation marks round a value with a separator in it")
    restricted = "access" in map(key_of, header)
    if not restricted and (described := profile(header, found.rows)):
        documents = [ParsedDocument([*headings, remarks, paragraph(described)], appendix=rows_text(found))]
    elif found.header is None or found.uncertain_header or len(header) == 1 or not found.rows:
        rows = [*filter(None, [found.header]), *([cell_text(cell) for cell in row] for row in found.rows)]
        documents = [ParsedDocument([*headings, table(rows, header=found.header is not None), remarks])]
    else:
        if remarks.text or any(block.kind != "heading" for block in headings):
            yield ParsedDocument([*headings, remarks])
        documents = list(_records(header, found, [block for block in headings if block.kind == "heading"]))
    yield from documents
    known = len(file.tables)
    add_table(file, found, sheet, documents if len(documents) == len(found.rows) else documents * len(found.rows))
    if found.uncertain_header and len(file.tables) > known:
        typed, owners = file.tables.pop()
        file.tables.append(ParsedTable(replace(typed, notes=(*typed.notes, _UNCERTAIN_HEADER)), owners))


def _records(header: list[str], found: SheetTable, headings: list[Block]) -> Iterator[ParsedDocument]:
    for row in found.rows:
        # A short row still has every field, so that a missing `access` closes it.
        document = record(dict.fromkeys(header, "") | dict(zip(header, map(cell_text, row), strict=False)))
        document.blocks[:0] = headings
        yield document
