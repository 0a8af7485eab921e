"""Cut a passage into what can be quoted: sentences, items, rows and blocks of code."""

import re
from collections.abc import Sequence

from citewell.agent.tools.base import ToolEvidence
from citewell.text import FENCED
from citewell.verify import Evidence as Text
from citewell.verify.segments import EvidenceSegment, segments_of, topics

MARKER = re.compile(r"(?P<indent> *)(?:[-*+•]|(?P<number>\d{1,3})[.)]) +")
_LONGEST_LABEL = 12


def segments_in(passage: ToolEvidence) -> list[EvidenceSegment]:
    """Return the passage's segments in order. A block of code is one segment, fences and all."""
    text = Text(passage.id, passage.text)
    blocks = [block for block in FENCED.finditer(passage.text) if block["code"].strip()]
    code = [EvidenceSegment(text, *block.span(), block["code"], frozenset(topics(block["code"]))) for block in blocks]
    prose = [
        segment for segment in segments_of([text]) if not any(each.start <= segment.start < each.end for each in code)
    ]
    return sorted([*prose, *code], key=lambda segment: segment.start)


def is_record(passage: ToolEvidence) -> bool:
    return passage.passage is not None and passage.passage.record is not None


def is_code(segment: EvidenceSegment) -> bool:
    return segment.evidence.text.startswith("```", segment.start)


def is_row(segment: EvidenceSegment) -> bool:
    return bool(segment.cells)


def is_label(segment: EvidenceSegment) -> bool:
    """Whether it only announces what follows it: a question, as in a FAQ, or a heading that stands in the text."""
    text = segment.evidence.text
    is_a_line = text[segment.start - 1 : segment.start] in "\n" and text[segment.end : segment.end + 1] in "\n"
    is_bare = segment.text[-1].isalpha() and ": " not in segment.text and len(segment.text.split()) <= _LONGEST_LABEL
    return not is_code(segment) and not is_row(segment) and (segment.text.endswith("?") or (is_a_line and is_bare))


def depth(segment: EvidenceSegment) -> int:
    """Return how deep in a list the segment is, from 1; or 0 if it is in none."""
    text = segment.evidence.text
    marker = MARKER.match(text, text.rfind("\n", 0, segment.start) + 1)
    return len(marker["indent"]) + 1 if marker else 0


def opener_of(segments: Sequence[EvidenceSegment], place: int) -> int | None:
    """Return the index of the sentence that an item completes, as in "Never bring:"."""
    own = depth(segments[place])
    above = next((at for at in reversed(range(place)) if depth(segments[at]) < own), None)
    return above if above is not None and segments[above].text.endswith(":") else None


def opens(segments: Sequence[EvidenceSegment], place: int) -> bool:
    """Whether a list or a block of code comes straight after the segment."""
    return place + 1 < len(segments) and (
        is_code(segments[place + 1]) or depth(segments[place + 1]) > depth(segments[place])
    )
