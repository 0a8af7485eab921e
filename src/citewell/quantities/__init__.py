"""Numbers, units, currencies and dates: the words for them, and their parsers.

Each closed class is listed once, in `numbers`, `units`, `currencies` or `calendar_words`. The parsers differ in input:

- `extract`: every `Quantity` in prose.
- `dates`: the dates in prose, and the periods that search matches to a source's name.
- `periods`: the period that a table question asks about, which may be fiscal or relative.
- `cell_numbers`, `cell_dates`: one whole table cell, in any locale.

`dates` and the cell parsers decide what is stored, so a change to them needs `ingest.READER_VERSION` raised.
"""
