"""How large a file may be. Past a limit the file is skipped, with a reason that names the limit."""

MEGABYTE = 1_000_000

FILE_BYTES = 500 * MEGABYTE
TEXT_BYTES = 50 * MEGABYTE
"""For text and markup, where every byte is parsed and embedded. Tables go by `FILE_BYTES`."""
JSON_BYTES = 100 * MEGABYTE
"""A file of records is parsed whole, which takes over ten times its size in memory."""
UNPACKED_BYTES = 1_000 * MEGABYTE
PAGES = 5_000
CELLS = 20_000_000
LARGE_TABLE_BYTES = 4 * MEGABYTE
"""Past this, a CSV file of numbers and codes is read by DuckDB, and `CELLS` does not apply."""
COLUMNS = 1_000
"""Of a table that is computed on. A wider one is only searched."""
PIXELS = 150_000_000
NESTING = 200
CONTAINERS = 10
"""How deep archives and messages may lie within each other."""
MEMBERS = 20_000
"""Files, messages and attachments in one archive or mailbox, at any depth."""
GROWTH = 200
"""How many times its own size an archive may unpack to, once that is more than `SMALL_UNPACKED_BYTES`."""
SMALL_UNPACKED_BYTES = 20 * MEGABYTE
SECONDS = 600
TABLES = 1_000
"""Of one document, that are computed on."""
