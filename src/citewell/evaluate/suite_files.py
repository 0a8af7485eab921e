"""Parse a suite's YAML or JSON into plain values with line numbers, for error messages."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from citewell.errors import UsageError
from citewell.ingest import Unreadable
from citewell.ingest.text.encoding import decode_data
from citewell.text import clean

MOST_BYTES = 2_000_000
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_DEEPEST = 6
_BETWEEN_RECORDS = re.compile(r"(?:[\s,]++|(?:#|//)[^\n]*+)*+")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|(?://|#)[^\n]*|,(?=\s*+[\]}])')


class SuiteError(Exception):
    """A mistake in a suite, and its line if that is known."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


class SuiteNode(dict[str, Any]):
    """A mapping with normalised keys, and the line of each."""

    def __init__(self, pairs: Iterable[tuple[str, Any]], line: int = 0) -> None:
        self.line = line
        self.lines: dict[str, int] = {}
        for name, value in pairs:
            self.put(name, value, line)

    def put(self, name: str, value: Any, line: int) -> None:
        key = re.sub(r"[\s-]+", "_", name.strip().lower())
        if key in self:
            raise SuiteError(f"`{key}` is given twice. If a new case begins here, mark it as one.", line)
        self[key], self.lines[key] = value, line


def read_values(path: Path) -> list[Any]:
    """Return the file's YAML documents or JSON values. Numbers stay as they are written."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the suite {path}: {error.strerror}. `--draft` writes a new one.") from None
    if len(data) > MOST_BYTES:
        raise SuiteError(f"it is larger than {MOST_BYTES:,} bytes. Split it.")
    try:
        text = clean(decode_data(data))
        is_json = path.suffix.lower() in JSON_SUFFIXES or re.match(r'\s*\{\s*"', text)
        return list(_json_values(text) if is_json else _Yaml(text).values())
    except Unreadable:
        raise SuiteError("it is not text. Save it as YAML or JSON Lines.") from None
    except RecursionError:
        raise SuiteError("it is nested too deeply to be a suite.") from None


def _json_values(text: str) -> Iterator[Any]:
    text = _STRING_OR_EXTRA.sub(lambda found: found[1] or "", text)
    at, line = 0, 1
    # An array has no line for each of its cases, which are then named by their number.
    decoder = json.JSONDecoder(object_pairs_hook=SuiteNode, parse_float=str, parse_int=str, strict=False)
    while (gap := _BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        line += gap[0].count("\n")
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            # What a line of JSON Lines lacks is noticed only on the next line.
            raise SuiteError(f"this is not JSON: {error.msg}.", error.lineno if error.colno > 1 else line) from None
        except SuiteError as error:
            raise SuiteError(str(error), line) from None
        if isinstance(value, SuiteNode):
            value.line = line
        line += text.count("\n", gap.end(), at)
        yield value


class _Yaml:
    """Reads YAML, and refuses the two ways in which it silently changes what a person wrote."""

    def __init__(self, text: str) -> None:
        self._text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(2), text)
        self._made: dict[yaml.Node, Any] = {}

    def values(self) -> list[Any]:
        try:
            return [self._value(node, 0) for node in yaml.compose_all(self._text, Loader=yaml.BaseLoader)]
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            advice = "Check the indentation and brackets, and put quotes round text that has `: ` or `?` in it."
            raise SuiteError(f"this is not YAML ({error.problem}). {advice}", mark.line + 1 if mark else 0) from None

    def _value(self, node: yaml.Node, depth: int) -> Any:
        if depth > _DEEPEST:
            raise RecursionError
        if node not in self._made:  # An alias is built once, however often it is used.
            read = {"scalar": self._scalar, "sequence": self._sequence, "mapping": self._mapping}[node.id]  # type: ignore[attr-defined]
            self._made[node] = read(node, depth + 1)
        return self._made[node]

    def _scalar(self, node: Any, depth: int) -> str | None:
        if node.style:
            return str(node.value)
        if node.value and re.match(r" #\d", self._text[node.end_mark.index : node.end_mark.index + 3]):
            raise SuiteError("YAML drops what follows ` #`. Put quotes round the text.", node.end_mark.line + 1)
        return None if node.value in ("", "~", "null") else node.value

    def _sequence(self, node: Any, depth: int) -> list[Any]:
        for first, second in pairwise(node.value):
            end = first.end_mark.index
            if second.start_mark.index == end + 1 and re.match(r"\d,\d", self._text[end - 1 : end + 2]):
                message = f"YAML splits {first.value},{second.value} at its comma. Put quotes round it."
                raise SuiteError(message, first.end_mark.line + 1)
        return [self._value(member, depth) for member in node.value]

    def _mapping(self, node: Any, depth: int) -> SuiteNode:
        entry = SuiteNode((), node.start_mark.line + 1)
        for key, value in node.value:
            name = key.value if isinstance(key.value, str) else "?"
            entry.put(name, self._value(value, depth), key.start_mark.line + 1)
        inherited = entry.pop("<<", None)
        for name in inherited.keys() - entry.keys() if isinstance(inherited, SuiteNode) else ():
            entry[name] = inherited[name]
        return entry
