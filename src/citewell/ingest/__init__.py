"""Parse a file into documents, passages and typed tables.

`read_file` picks a reader from `formats`, which returns `blocks`. `text` lays those out and chunks them, and `tables`
types and saves any table.
"""

from citewell.ingest.blocks import ACCESS_UNKNOWN, Unreadable
from citewell.ingest.formats import refusal
from citewell.ingest.ocr import ocr_available
from citewell.ingest.parse import READER_VERSION, ParseResult, read_file

__all__ = ["ACCESS_UNKNOWN", "READER_VERSION", "ParseResult", "Unreadable", "ocr_available", "read_file", "refusal"]
