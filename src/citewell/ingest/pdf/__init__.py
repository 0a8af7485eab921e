"""A PDF's pages as blocks: layout analysis, tables, annotations and reading order."""
