"""Find the tables of a PDF from where its words and rules are drawn."""

from citewell.ingest.pdf_tables.geometry import Box, Line, Sheet, Word, around, lines_of, sheet_of
from citewell.ingest.pdf_tables.grid import unwrapped
from citewell.ingest.pdf_tables.pages import Found, tables_by_page

__all__ = ["Box", "Found", "Line", "Sheet", "Word", "around", "lines_of", "sheet_of", "tables_by_page", "unwrapped"]
