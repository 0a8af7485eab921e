"""Cut a source into what is compared: its sentences, headings, items, rows and short records, as tokens."""

import re
import unicodedata
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from citewell.agent.tools.documents import passages_from
from citewell.quantities.extract import unwrapped
from citewell.store.view import View
from citewell.strikethrough import without_struck
from citewell.text import UNSPACED, fold, sentences
from citewell.types import Passage

# A star is emphasis unless it stands apart or between digits, where it multiplies.
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+|[^\w\s*`|]|(?<=[\d ])\*(?=[\d ])")
_MARKER = re.compile(r" *(?:[-*+•>]|#{1,6}|\d{1,3}[.)]|\((?:[a-z]|[ivx]{1,4}|\d{1,2})\)) +(?=\S)")
_CLAUSE_NUMBER = re.compile(r"^((?:\d{1,3}\.)+)(\d{1,3})\.? +(?=[^\W\d])", re.M)
_USUAL_TOKENS, _MOST_TOKENS = 100, 300


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """A span of a source, without its bullet or its number in a list."""

    text: str
    tokens: tuple[str, ...]
    """Its words, numbers and punctuation. Spacing, emphasis and the style of dashes and quotation marks are gone."""
    number: int
    """Its place among its source's segments."""
    passage: Passage
    """The one that it begins in. For a heading, the first one under it."""
    start: int
    """Where it begins in `passage.text`. Negative for a heading."""
    section: tuple[str, ...]
    """The words of the headings above it, without the title."""


def segments_of(view: View, source: str) -> list[Segment]:
    text = without_struck(view.read(source))
    passages = list(passages_from(view, source))
    offsets = {number: view.offset(passage) for number, passage in {p.document: p for p in passages}.items()}
    starts = [offsets[passage.document] + passage.start for passage in passages]
    ends = [start + len(passage.text) - passage.lead for start, passage in zip(starts, passages, strict=True)]
    sizes = Counter(passage.document for passage in passages)
    numbering = _clause_numbers(text)
    segments: list[Segment] = []
    for (first, last), document in zip(pairwise([*offsets.values(), len(text)]), offsets, strict=True):
        # The fields of a record mean nothing apart.
        is_record = len(sizes) > 1 and sizes[document] == 1
        for start, end in [(first, last)] if is_record else _sentences(text, first, last, numbering):
            for low, high in _bounded(text, start, end):
                at = min(bisect_right(ends, first if is_record else low), len(passages) - 1)
                passage, said = passages[at], text[low:high]
                within = low - starts[at] + (passage.lead if low >= starts[at] else 0)
                if any(map(str.isalnum, said)):
                    section = _section(passage, with_record=not is_record)
                    segments.append(Segment(said, tokens_of(said), len(segments), passage, within, section))
    return segments


def tokens_of(text: str) -> tuple[str, ...]:
    return tuple(token if token.isascii() else _plain(token) for token in _TOKEN.findall(text))


def token_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _TOKEN.finditer(text)]


def _plain(token: str) -> str:
    return unicodedata.normalize("NFC", token) if token.isalnum() else _plain_sign(token)


@cache
def _plain_sign(sign: str) -> str:
    return fold(sign)


def _sentences(text: str, first: int, last: int, numbering: set[int]) -> Iterator[tuple[int, int]]:
    for line in re.finditer(r"[^\n]+", unwrapped(text[first:last])):
        start = first + line.start()
        marker = _CLAUSE_NUMBER.match(line[0]) if start in numbering else _MARKER.match(line[0])
        skip = marker.end() if marker else 0
        yield from ((start + skip + low, start + skip + high) for low, high in sentences(line[0][skip:]))


def _clause_numbers(text: str) -> set[int]:
    """Return where lines begin with a number such as 4.2 that has a neighbour, 4.1 or 4.3. One alone is a figure."""
    found = {each.start(): (each[1], int(each[2])) for each in _CLAUSE_NUMBER.finditer(text)}
    there = set(found.values())
    return {at for at, (above, own) in found.items() if own == 1 or {(above, own - 1), (above, own + 1)} & there}


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut an endless sentence by content-defined chunking, so that an edit moves no later cut."""
    count = 0
    for token in _TOKEN.finditer(text, start, end) if end - start > 5 * _MOST_TOKENS else ():
        count += 1
        around = text[max(token.start() - 8, 0) : token.end()].encode(errors="replace")
        if count == _MOST_TOKENS or zlib.crc32(around) % _USUAL_TOKENS == 0:
            yield start, token.end()
            start, count = token.end(), 0
    yield start, end


def _section(passage: Passage, *, with_record: bool) -> tuple[str, ...]:
    headings = passage.section.removeprefix(passage.title)
    return (*filter(None, [passage.record if with_record else None]), *re.findall(r"[^\W\d_]+", fold(headings)))
