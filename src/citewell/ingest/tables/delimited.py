"""CSV and its kin, with whatever separator they were saved."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from citewell.ingest import limits
from citewell.ingest.blocks import listed
from citewell.ingest.tables.cells import Cell, Sheet, check_cells

SAMPLE_CHARACTERS = 20_000
SAMPLE_LINES = 100

_NO_SEPARATOR = "\x1f"
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class CsvDialect(NamedTuple):
    separator: str
    escape: str = ""


def delimited_sheet(text: str, warnings: list[str]) -> Sheet:
    csv.field_size_limit(limits.FILE_BYTES)
    text = text.replace("\0", " ").rstrip("\x1a").replace("\r\r\n", "\n")
    hint = _HINT.match(text)
    text = text[hint.end() :] if hint else text
    dialect = CsvDialect(hint[1]) if hint else dialect_of(text)
    if '"' not in text:
        check_cells(text.count(dialect.separator))
    return Sheet("", _cells(_rows(text, dialect, warnings)))


def dialect_of(text: str) -> CsvDialect:
    from clevercsv import Detector

    lines = [line[0] for line in islice(_LINE.finditer(text, 0, SAMPLE_CHARACTERS), SAMPLE_LINES)]
    found = Detector().detect("".join(lines).replace("\0", " "), delimiters=list("\t;|,"))
    # A list of names has a comma in a few of its values.
    if not found or not found.delimiter or sum(found.delimiter in line for line in lines) * 3 < len(lines):
        return CsvDialect(_NO_SEPARATOR)
    return CsvDialect(found.delimiter, "\\" if found.escapechar == "\\" else "")


def _rows(text: str, dialect: CsvDialect, warnings: list[str]) -> Iterator[list[str]]:
    """Cut the text into records by their quoting, so that a quotation mark left open costs only its own line."""
    separator = re.escape(dialect.separator)
    inside = r'(?:[^"\\]++|\\.|"")*+' if dialect.escape else '(?:[^"]++|"")*+'
    field = rf' *+(?:"{inside}" *+|(?!")[^{separator}\r\n]*+)'
    record = re.compile(rf"((?:{field}{separator})*+{field})(?:\r\n?|\n|\Z)|[^\r\n]++(?:\r\n?|\n)?", re.DOTALL)
    faulty: list[int] = []
    number = 1
    for found in record.finditer(text):
        if found[1] is None:
            faulty.append(number)
            yield [cell.strip('"\r\n') for cell in found[0].split(dialect.separator)]
        elif found[0]:
            options = {"delimiter": dialect.separator, "escapechar": dialect.escape or None}
            yield next(csv.reader([found[1]], skipinitialspace=dialect.separator != " ", **options))  # type: ignore[arg-type]
        number += found[0].count("\n") or 1
    if faulty:
        warnings.append(f"quotation marks do not pair up in line {listed(faulty)}, which was cut at every separator")


def _cells(rows: Iterable[list[str]]) -> list[list[Cell]]:
    kept: list[list[Cell]] = []
    # Most values in a large table repeat, and one copy of each saves most of its memory.
    known: dict[str, Cell] = {}
    count = 0
    for row in rows:
        check_cells(count := count + max(1, len(row)))
        if len(known) > 100_000:
            known.clear()
        kept.append([known.get(cell) or known.setdefault(cell, _bare(cell)) for cell in row])
    return kept


def _bare(cell: str) -> str:
    """Exports write ="0123" to make Excel keep the zero."""
    cell = cell.strip()
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2 else cell
