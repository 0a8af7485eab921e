"""Find the tables of a PDF from where its words and rules are drawn."""

from citewell.ingest.pdf.tables.geometry import Box, Line, PageGeometry, Word, around, geometry_of, lines_of
from citewell.ingest.pdf.tables.grid import unwrapped
from citewell.ingest.pdf.tables.pages import PageTables, tables_by_page

__all__ = [
    "Box",
    "Line",
    "PageGeometry",
    "PageTables",
    "Word",
    "around",
    "geometry_of",
    "lines_of",
    "tables_by_page",
    "unwrapped",
]
