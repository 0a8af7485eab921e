"""Builds Solr filter queries. No text of a user's or a document's is ever query syntax.

A filter's size depends on the rules and on the caller, never on the corpus.
"""

import fnmatch
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from citewell.config import folded_path, pattern_segments
from citewell.store.restrictions import Restrictions

ACCESS_FIELDS = ("access_0", "access_1", "access_2")
"""Each holds `RESTRICTED` and a set of groups, of which a caller needs one."""
RESTRICTED = "_"
NOTHING = "-*:*"
NO_UPLOAD = "+*:* -owner:*"
NO_DATE_MARK = "+*:* -marks:[day0 TO day99999999]"

_PLAIN = re.compile("[a-z0-9]{1,40}")
_GLOB = re.compile(r"(?P<unclosed>\[!?+\]?+[^\]]*+\Z)|\*+|\[!?+\]?+[^\]]*\]|.", re.DOTALL)
_SURROGATES, _CHARACTERS = range(0xD800, 0xE000), 0x110000


@lru_cache(maxsize=50_000)
def token(text: str) -> str:
    """Return `text` if it is plain letters and digits, or else its hash, so that it needs no escaping."""
    if _PLAIN.fullmatch(text):
        return text
    return "_" + hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def among(field: str, values: Iterable[str | int]) -> str:
    """Return an uncached terms query. Text is replaced by its token."""
    listed = ",".join(token(value) if isinstance(value, str) else str(int(value)) for value in values)
    return f"{{!terms f={field} cache=false v='{listed}'}}" if listed else NOTHING


def written(generation: int, stamp: int, void: Sequence[int]) -> str:
    """Match the confirmed writes up to `stamp`."""
    return f"+generation:{generation} +added:[* TO {stamp}]{_without('added', void, stamp)}"


def removed(stamp: int, void: Sequence[int]) -> str:
    return f"+removed:[* TO {stamp}]{_without('removed', void, stamp)}"


def live(generation: int, stamp: int, void: Sequence[int]) -> str:
    """Match what the library held at `stamp`."""
    return f"{written(generation, stamp, void)} -({removed(stamp, void)})"


def allowed(restrictions: Restrictions) -> Iterator[str]:
    """Yield a filter for each restriction. Solr caches each, for all the callers that share it."""
    for pattern in sorted(restrictions.denied_patterns):
        yield f"+*:* -paths:/{_expression(pattern)}/"
    if denied := sorted(map(token, restrictions.denied_sources)):
        yield f"+*:* -{_any('path_tokens', denied)}"
    mine = sorted(map(token, restrictions.groups))
    lacking = (f"-(+{field}:{RESTRICTED}{f' -{_any(field, mine)}' * bool(mine)})" for field in ACCESS_FIELDS)
    yield f"+*:* {' '.join(lacking)}"
    yield f"+*:* -(+owner:* -owner:{token(restrictions.own_uploads)})"


def under(patterns: Sequence[str]) -> str:
    """Match the sources that one of `patterns` names."""
    return " ".join(f"place:/{_expression(pattern)}/" for pattern in patterns) or NOTHING


def date_mark(date: str | None) -> str:
    """Return a term that sorts as the date does. That of no date sorts first."""
    return "day" + (date or "0").replace("-", "")


def dated(since: str, until: str, keys: Sequence[int]) -> str:
    """Match what is dated from `since` to `until`, or has one of `keys`. A table goes by its rows' documents."""
    marked = f"kind:table kind:revision marks:[{date_mark(since)} TO {date_mark(until)}]"
    return f"{marked} {_any('key', keys)}" if keys else marked


def all_or_among(chosen: Sequence[str], sources: Iterable[str]) -> str:
    """Match what all of `chosen` match, and `sources`."""
    return f"({' '.join(f'+({each})' for each in chosen)}) {_any('source_token', sorted(map(token, sources)))}"


def with_terms(terms: Sequence[Sequence[str]]) -> str:
    """Return an uncached filter for the passages that have all the terms of any one list."""
    lists = (" ".join(f"+terms:{token(term)}" for term in each) for each in terms)
    return "{!cache=false}" + " ".join(f"({each})" for each in lists) if terms else NOTHING


def place(source: str) -> str:
    """Return a source as patterns are matched against it."""
    return f"{folded_path(source)}/"


def _any(field: str, values: Iterable[object]) -> str:
    return f"{{!terms f={field} v='{','.join(map(str, values))}'}}"


def _without(field: str, void: Sequence[int], stamp: int) -> str:
    earlier = [each for each in void if each <= stamp]
    return f" -{_any(field, earlier)}" if earlier else ""


@lru_cache(maxsize=4096)
def _expression(pattern: str) -> str:
    """Return a Lucene regular expression that matches `place(source)` exactly if `config.matches(pattern, source)`."""
    steps = []
    for name in pattern_segments(pattern):
        readings = dict.fromkeys(map(_name, (name, name.replace("[", "[[]"))))
        steps.append(r"(.*\/)?" if name == "**" else rf"({'|'.join(readings)})\/")
    return "".join(steps) + ".*"


def _name(glob: str) -> str:
    parts = _GLOB.finditer(glob)
    return "".join(_name(part[0].replace("[", "[[]")) if part["unclosed"] else _part(part[0]) for part in parts)


def _part(glob: str) -> str:
    if glob[0] in "*?":
        return r"[^\/]*" if glob[0] == "*" else r"[^\/]"
    if len(glob) == 1:
        return "#" if ord(glob) in _SURROGATES else _character(ord(glob))
    # What a bracket matches can change only beside a character in it, so fnmatch itself can say what it means.
    named = {ord(character) + after for character in f"{glob}/" for after in (0, 1)}
    edges = sorted({1, _SURROGATES.start, _SURROGATES.stop, _CHARACTERS} | named - {0})
    runs = [
        f"{_character(first)}-{_character(stop - 1)}"
        for first, stop in pairwise(edges)
        if first not in _SURROGATES and chr(first) != "/" and fnmatch.fnmatchcase(chr(first), glob)
    ]
    return f"[{''.join(runs)}]" if runs else "#"


def _character(code: int) -> str:
    return chr(code) if code > 127 or chr(code).isalnum() else f"\\{chr(code)}"
