"""JSON and JSON Lines. Either may be found under the other's name."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from citewell.ingest import limits
from citewell.ingest.blocks import ACCESS_UNKNOWN, File, ParsedDocument, ParsedTable, Unreadable, code, listed
from citewell.ingest.formats import slack
from citewell.ingest.tables.cells import Cell
from citewell.ingest.tables.detection import SheetTable
from citewell.ingest.tables.documents import table_documents
from citewell.ingest.tables.in_memory import add_table
from citewell.ingest.tables.profile import profile
from citewell.ingest.text.encoding import decode_data
from citewell.ingest.text.metadata import key_of, mentions_access, unique_fields
from citewell.ingest.text.records import TEXT_FIELDS, documents_of, record


class _Number(str):
    """A number with a decimal point, which must never be read as a thousands separator."""


# Numbers stay as they are written: 1.10 is not 1.1, and an id may have any number of digits.
_DECODER = json.JSONDecoder(object_pairs_hook=unique_fields, parse_float=_Number, parse_int=str, strict=False)
_BETWEEN = re.compile(r"[\s,\x1e\x1a\ufeff\x00]*")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.DOTALL)


def read(file: File) -> list[ParsedDocument]:
    documents = _read(file)
    if slack.is_private_list(file):
        file.warnings.append("only the owner may read it, as it lists a Slack export's private conversations")
        for document in documents:
            document.access = ()
    return documents


def _read(file: File) -> list[ParsedDocument]:
    text = decode_data(file.data)
    try:
        values = list(_values(text))
    except ValueError as error:
        if file.name.lower().endswith((".jsonl", ".ndjson")) or _opens_with_record(text):
            return _by_line(text, file)
        return _read_leniently(text, file, error)
    if len(values) == 1 and not isinstance(values[0], list):
        return documents_of(values[0])
    members = values[0] if len(values) == 1 else values
    if members and all(isinstance(member, dict) for member in members):
        return _records(members, file)
    return [document for value in values for document in _line_documents(value)]


def _records(members: list[dict[str, Any]], file: File) -> list[ParsedDocument]:
    """Flat records are a table too, unless they are only documents, with an id, a title and a text."""
    if slack.is_day(members):
        return slack.read_day(members, file)
    fields = list(dict.fromkeys(name for member in members for name in member))
    header = [name for name in fields if key_of(name) != "access"]
    if all(key_of(name) in TEXT_FIELDS for name in header) or any(
        isinstance(member.get(name), dict | list) for member in members for name in header
    ):
        return list(map(record, members))
    if len(header) > limits.COLUMNS or len(header) * len(members) > limits.CELLS:
        most = f"{limits.COLUMNS:,} columns or {limits.CELLS:,} cells"
        file.warnings.append(f"its records are searched but not computed on, since they pass the limit of {most}")
        return list(map(record, members))
    grid = SheetTable([], header, [[_cell(member.get(name)) for name in header] for member in members], [])
    if header == fields and profile(header, grid.rows):
        return list(table_documents(file, grid, ""))
    documents = list(map(record, members))
    add_table(file, grid, "", documents)
    return documents


def _cell(value: Any) -> Cell:
    if isinstance(value, _Number):
        return float(value)
    return "" if value is None else value.strip() if isinstance(value, str) else value


def _values(text: str) -> Iterator[Any]:
    at = 0
    while (at := _skip(text, at)) < len(text):
        value, at = _DECODER.raw_decode(text, at)
        yield value


def _lenient_values(text: str) -> list[Any]:
    """People leave comments and trailing commas in JSON."""
    try:
        return list(_values(text))
    except ValueError:
        return list(_values(_STRING_OR_EXTRA.sub(lambda found: found[1] or "", text)))


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN.match(text, at)
    return gap.end() if gap else at


def _line_documents(value: Any) -> list[ParsedDocument]:
    return documents_of(value) if isinstance(value, list) else [record(value)]


def _opens_with_record(text: str) -> bool:
    return re.match(r"\s*\{[^\r\n]*\}[ \t]*[\r\n]+\{", text) is not None


def _by_line(text: str, file: File) -> list[ParsedDocument]:
    members: list[dict[str, Any]] = []
    bad: list[int] = []
    restricted = False
    for number, line in enumerate(_LINE.finditer(text), 1):
        try:
            values = [] if line[0].startswith("#") else _lenient_values(line[0])
        except (ValueError, RecursionError):
            values = [None]
        # A scrap of a broken record may parse, but has lost the `access` of the whole.
        if all(isinstance(value, dict) for value in values):
            members += values
        elif mentions_access(line[0]) and not line[0].startswith("{"):
            raise Unreadable(f"line {number} is not a JSON record, so {ACCESS_UNKNOWN}; mend it")
        else:
            bad.append(number)
            restricted = restricted or mentions_access(line[0])
    if not members:
        raise Unreadable("no line of it is a JSON record; put one object on each line")
    if bad:
        file.warnings.append(f"left out what is not a valid JSON record: line {listed(bad)}")
    if restricted:
        file.warnings.append(f"a line is broken and {ACCESS_UNKNOWN}, so only the owner gets the original file")
    documents = _records(members, file)
    if bad and file.tables:
        table, owners = file.tables.pop()
        note = f"Lines that are not valid JSON are not counted ({len(bad):,})."
        file.tables.append(ParsedTable(replace(table, notes=(*table.notes, note)), owners))
    return documents


def _read_leniently(text: str, file: File, error: ValueError) -> list[ParsedDocument]:
    try:
        values = _lenient_values(text)
    except ValueError:
        if mentions_access(text):
            raise Unreadable(f"it is not valid JSON ({error}), so {ACCESS_UNKNOWN}; mend it") from None
        file.warnings.append(f"it is not valid JSON ({error}), and was read as text")
        return [ParsedDocument([code(text)])]
    members = [each for value in values if isinstance(value, list) for each in value if isinstance(each, dict)]
    if slack.is_day(members):
        return slack.read_day(members, file)
    return [document for value in values for document in documents_of(value)]
