"""Sheets, delimited files, databases and documents' tables as typed tables.

`sheets` reads a file into `cells`. `detection` finds each table, `groups` and `totals` tidy its rows, and `columns`
infers its types. `in_memory`, `large` and `in_documents` then save it through `parquet`, and `documents` makes it
searchable.
"""
