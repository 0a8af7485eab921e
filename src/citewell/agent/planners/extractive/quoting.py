"""Choose the words of a passage that support an answer, and write them for a person."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell.agent.messages import as_quotation
from citewell.agent.planners.extractive.segments import (
    MARKER,
    depth,
    is_code,
    is_label,
    is_row,
    opener_of,
    opens,
)
from citewell.agent.tools.base import ToolEvidence
from citewell.ingest import formats
from citewell.quantities.extract import unwrapped
from citewell.text import FENCED
from citewell.verify.segments import EvidenceSegment

QUOTE, SHORT_QUOTE, STEPS = 400, 280, 1200
"""The most characters that are quoted for an answer, for one of two, and for a list. Code is quoted whole."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The words `evidence.text[start:end]`."""

    evidence: ToolEvidence
    start: int
    end: int
    opener: tuple[int, int] | None = None
    """The start and end of an earlier line that they need: what opens their list, or their table's header."""

    @property
    def stretches(self) -> list[tuple[int, int]]:
        return [*filter(None, [self.opener]), (self.start, self.end)]

    @property
    def text(self) -> str:
        return "\n".join(self.evidence.text[start:end] for start, end in self.stretches)

    @property
    def is_cut_off(self) -> bool:
        """Whether its passage ends in the middle of its code, or before what it introduces."""
        blocks = list(FENCED.finditer(self.text))
        unfinished = self.text.endswith((":", "?")) or bool(blocks and not blocks[-1]["closed"])
        return unfinished and not self.evidence.text[self.end :].strip()


def around(
    evidence: ToolEvidence, segments: Sequence[EvidenceSegment], anchor: int, *, length: int, whole: bool = False
) -> Excerpt:
    """Return a segment with as much of its paragraph or list as `length` allows; with `whole`, of its passage.

    The words around an answer often hold its condition or its exception. The list or the code that it leads to comes
    too, even where that is longer, unless `length` is 0.
    """

    def gap(place: int) -> str:
        return evidence.text[segments[place].end : segments[place + 1].start]

    def joins(place: int) -> bool:
        """Whether the segment after `place` goes on with the same thought."""
        if is_row(segments[place]) and not whole:
            return False
        return whole or opens(segments, place) or segments[place].text.endswith(":") or "\n\n" not in gap(place)

    def fits(first: int, last: int, room: int = length) -> bool:
        return first >= 0 and last < len(segments) and segments[last].end - segments[first].start <= room

    def with_block(first: int, last: int) -> int:
        """Return the end of what the segment at `last` leads to."""
        if not (length and opens(segments, last)):
            return last
        end = last + 1
        while (
            not is_code(segments[last + 1])
            and fits(first, end + 1, STEPS)
            and depth(segments[end + 1]) > depth(segments[last])
        ):
            end += 1
        return end

    first = anchor - bool(length and anchor and is_code(segments[anchor]) and not is_code(segments[anchor - 1]))
    last = anchor
    while length and is_label(segments[last]) and not opens(segments, last) and fits(first, last + 1, 2 * length):
        last += 1
    last = with_block(first, last)
    while True:
        size = last - first
        for _ in range(2):  # What follows a sentence qualifies it more often than what precedes it.
            if fits(first, last + 1) and joins(last):
                last += 1
        # Earlier items of a list are about other things, and would keep the answer waiting.
        is_sibling = (
            first > 0
            and not whole
            and (depth(segments[first - 1]) or is_row(segments[first]))
            and "\n" in gap(first - 1)
        )
        first -= (
            fits(first - 1, last) and joins(first - 1) and not is_sibling and not (whole and opens(segments, first))
        )
        if last - first == size:
            break
    if last > anchor and (whole or last == anchor + 1) and last + 1 < len(segments) and is_code(segments[last + 1]):
        last += 1
    elif last > anchor and segments[last].text.endswith(":") and last + 1 < len(segments):
        last -= 1
    return Excerpt(evidence, segments[first].start, segments[last].end, _opener(segments, first))


def _opener(segments: Sequence[EvidenceSegment], place: int) -> tuple[int, int] | None:
    if not is_row(segments[place]):
        above = opener_of(segments, place)
        return None if above is None else (segments[above].start, segments[above].end)
    lines = (
        (segment, segment.evidence.text[segment.start : segment.end].partition("\n")[0])
        for segment in reversed(segments[:place])
    )
    return next(
        ((segment.start, segment.start + len(line)) for segment, line in lines if "|" in line and not is_row(segment)),
        None,
    )


class _Block(NamedTuple):
    text: str
    ids: tuple[str, ...]
    bullet: str = ""
    is_code: bool = False
    goes_on: bool = False

    def written(self) -> str:
        marks = " ".join(f"[{id}]" for id in self.ids)
        return f"```\n{self.text}\n```\n{marks}" if self.is_code else f"{self.bullet}{as_quotation(self.text)} {marks}"


def written(excerpts: Sequence[Excerpt]) -> list[str]:
    """Return a paragraph for each excerpt: each line quoted and cited, a list as a list, and code between fences.

    Code that runs from one excerpt into the next is joined, so that it can be pasted.
    """
    paragraphs: list[list[_Block]] = []
    for excerpt in dict.fromkeys(excerpts):
        blocks = [block for stretch in excerpt.stretches for block in _blocks(excerpt.evidence, *stretch)]
        if paragraphs and blocks and (ours := paragraphs[-1][-1]).goes_on and blocks[0].is_code:
            joined = blocks[0]._replace(text=f"{ours.text}\n{blocks[0].text}", ids=(*ours.ids, *blocks[0].ids))
            paragraphs[-1][-1:] = [joined, *blocks[1:]]
        elif len(blocks) == 1:
            paragraphs.append([blocks[0]._replace(bullet="")])
        elif blocks:
            paragraphs.append(blocks)
    return ["\n".join(block.written() for block in blocks) for blocks in paragraphs]


def _blocks(evidence: ToolEvidence, start: int, end: int) -> Iterator[_Block]:
    text, ids = evidence.text, (evidence.id,)
    line_start = text.rfind("\n", 0, start) + 1
    if formats.is_code(evidence.source):
        yield _Block(text[line_start:end] + text[end:].partition("\n")[0], ids, is_code=True)
        return
    at = line_start if MARKER.fullmatch(text, line_start, start) else start
    for code in FENCED.finditer(text, at, end):
        yield from _lines(text[at : code.start()], ids)
        yield _Block(code["code"], ids, is_code=True, goes_on=not code["closed"])
        at = code.end()
    yield from _lines(text[at:end], ids)


def _lines(text: str, ids: tuple[str, ...]) -> Iterator[_Block]:
    for line in unwrapped(text).split("\n"):
        marker = MARKER.match(line)
        bullet = "" if not marker else f"{marker['number']}. " if marker["number"] else "- "
        if any(map(str.isalnum, words := line[marker.end() :] if marker else line)):
            yield _Block(words, ids, bullet)
