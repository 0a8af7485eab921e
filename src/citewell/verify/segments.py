"""Split evidence into segments, select those that a claim is about, and lay them out for the reader."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewell.quantities.extract import unwrapped
from citewell.text import STOP_WORDS, sentences, terms_of, words
from citewell.verify.evidence import Evidence, Support

LONGEST_SEGMENT = 700
_SHORT_QUOTE = 30
"""A verbatim quotation of fewer characters is shown with the rest of its sentence."""
_ROW_OR_LINE = re.compile(r"<tr\b(?s:.){0,2000}?</tr>|\S[^\n]*")
_TAG = re.compile(r"</?(?:table|thead|tbody|tr|td|th|br|b|i|p|strong|em)\b[^<>]{0,200}>")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_JSON_FIELD = re.compile(r'"(\w+)":')
_EMPHASIS = re.compile(r"\*+(?! \d)|`|^#{1,6} |^> ")


@dataclass(frozen=True, slots=True, eq=False)
class EvidenceSegment:
    """A sentence, a list's item or a table's row."""

    evidence: Evidence
    start: int
    end: int
    text: str
    """As the reader sees it: without markup, and a row with its columns' names."""
    topics: frozenset[str]
    opener: "EvidenceSegment | None" = None
    """The segment that opens its list or table."""
    cells: tuple[tuple[str, str], ...] = ()
    """For a table's row, each column's name and value."""


def topics(text: str) -> list[str]:
    """Return the search terms of `text`, without stop words."""
    kept = (word for word in words(text) if word.partition("'")[0] not in STOP_WORDS and not word.endswith("n't"))
    return [term for word in kept for term in terms_of(word) if term not in STOP_WORDS]


def segments_of(evidence: Sequence[Evidence]) -> list[EvidenceSegment]:
    segments: list[EvidenceSegment] = []
    for piece in evidence:
        opener = None
        for start, end, text, listed, cells in _split(piece.text):
            segments.append(
                EvidenceSegment(piece, start, end, text, frozenset(topics(text)), opener if listed else None, cells)
            )
            if not listed:
                opener = segments[-1]
    return segments


def cover(claim: str, segments: Sequence[EvidenceSegment], *, most: int = 3) -> list[int]:
    """Greedy set cover of the claim's terms, weighted by IDF. Return the indexes of the segments, best first."""
    frequency = Counter(topic for segment in segments for topic in segment.topics)
    wanted = {topic: math.log(1 + len(segments) / frequency[topic]) for topic in topics(claim) if topic in frequency}
    chosen: list[int] = []
    while segments and len(chosen) < most and (wanted or not chosen):
        gains = [sum(wanted[topic] for topic in sorted(segment.topics & wanted.keys())) for segment in segments]
        chosen.append(max(range(len(segments)), key=lambda place: (gains[place], -len(segments[place].text))))
        wanted = {topic: weight for topic, weight in wanted.items() if topic not in segments[chosen[-1]].topics}
    return chosen


def excerpt(claim: str, segments: Sequence[EvidenceSegment], *, length: int) -> str:
    """Return about `length` characters of evidence on the claim, as running text."""
    return lay_out(nearest_segments(claim, segments, length=length))


def nearest_segments(claim: str, segments: Sequence[EvidenceSegment], *, length: int) -> list[EvidenceSegment]:
    """Return about `length` characters: the segments that cover the claim, their openers, then their neighbours."""
    best = cover(claim, segments, most=6)
    openers = [segments[place].opener for place in best]
    parents = [place for place, segment in enumerate(segments) if segment in openers]
    near = sorted(range(len(segments)), key=lambda place: min(abs(place - other) for other in best))
    kept: set[int] = set()
    for place in dict.fromkeys([*best, *parents, *near]):
        if len(segments[place].text) > length and kept:
            break
        kept.add(place)
        length -= len(segments[place].text) + 1
    return [segments[place] for place in sorted(kept)]


def lay_out(segments: Sequence[EvidenceSegment]) -> str:
    """Return the segments as running text, each piece of evidence under its headings."""
    parts, last = [], None
    for segment in segments:
        if segment.evidence is not last and segment.evidence.trail:
            parts.append(f"{segment.evidence.trail.replace(' > ', ', ')}:")
        parts.append(segment.text if segment.text.rstrip("\"')”")[-1:] in tuple(".!?:;,。") else f"{segment.text}.")
        last = segment.evidence
    return " ".join(parts)


def supports_for(
    claim: str, cited: Sequence[Evidence], quoted: Sequence[Support], question: str = ""
) -> tuple[Support, ...]:
    """Return a quotation from each cited piece that has to do with the claim. A needless citation is dropped."""
    about = claim if len(topics(claim)) > 1 else f"{claim} {question}"
    supports = {piece: best_support(about, piece) for piece in cited}
    long_quotes = [found for found in quoted if len(found.quote) > _SHORT_QUOTE]
    for piece in {found.evidence for found in long_quotes}:
        own = [found for found in long_quotes if found.evidence == piece]
        supports[piece] = Support(piece, min(each.start for each in own), max(each.end for each in own))
    wanted, sure = set(topics(about)), [*quoted, *(supports[found.evidence] for found in long_quotes)]
    relevant = [s for s in supports.values() if s in sure or wanted & set(topics(f"{s.evidence.trail} {s.quote}"))]
    return tuple(relevant or supports.values())


def best_support(claim: str, evidence: Evidence) -> Support:
    """Return the sentence of `evidence` that best covers the claim, with a close second if it needs one."""
    segments = segments_of([evidence])
    if not segments:
        return Support(evidence, 0, len(evidence.text))
    first, *others = cover(claim, segments)
    missing = set(topics(claim)) - segments[first].topics
    near = [place for place in others if abs(place - first) <= 3 and len(missing & segments[place].topics) >= 2]
    return Support(evidence, segments[min([first, *near])].start, segments[max([first, *near])].end)


def _split(text: str) -> Iterator[tuple[int, int, str, bool, tuple[tuple[str, str], ...]]]:
    """Yield each segment's offsets and text, whether it is part of a list or table, and its cells."""
    header: list[str] = []
    for block in _ROW_OR_LINE.finditer(unwrapped(text)):
        line = block[0].replace("\n", " ")
        if not any(map(str.isalnum, _TAG.sub("", line))):
            continue
        if cells := _cells(line):
            named = tuple(zip(header, cells, strict=False)) if len(header) >= len(cells) else ()
            row = ", ".join(f"{name}: {cell}".lstrip(": ") for name, cell in named if cell)
            yield *block.span(), row or ", ".join(cells), True, named
            header = header or cells
            continue
        header = []
        bullet = _BULLET.match(line)
        skip = bullet.end() if bullet else 0
        for start, end in sentences(line[skip:]):
            for cut in re.finditer(
                rf"\S.{{0,{LONGEST_SEGMENT}}}(?!\S)|\S{{1,{LONGEST_SEGMENT}}}", line[skip + start : skip + end]
            ):
                first = block.start() + skip + start + cut.start()
                if plain := _plain(cut[0]):
                    yield first, first + len(cut[0]), plain, bool(bullet), ()


def _cells(line: str) -> list[str]:
    if line.startswith("<tr"):
        return [_plain(cell) for cell in re.split(r"<t[dh]\b[^<>]*>", line)[1:]]
    if len(line) > LONGEST_SEGMENT or not (line.startswith("|") or " | " in line):
        return []
    fenced = line.startswith("|") and line.rstrip().endswith("|")
    return [_plain(cell) for cell in (line.strip()[1:-1] if fenced else line).split("|")]


def _plain(text: str) -> str:
    if _JSON_FIELD.search(text):
        text = re.sub(r'[{}"]', "", _JSON_FIELD.sub(lambda field: f"{field[1].replace('_', ' ')}:", text))
    return _EMPHASIS.sub("", _TAG.sub(" ", text)).strip()
