"""Cut a passage into what can be quoted: sentences, items, rows and blocks of code."""

import re
from collections.abc import Sequence

from citewell.agent.tools.base import ToolEvidence
from citewell.text import FENCED
from citewell.verify import Evidence as Text
from citewell.verify.segments import EvidenceSegment, segments_of, topics

MARKER = re.compile(r"(?P<indent> *)(?:[-*+•]|(?P<number>\d{1,3})[.)]) +")
_LONGEST_LABEL = 12


def units_in(passage: ToolEvidence) -> list[EvidenceSegment]:
    """Return the passage's segments in order. A block of code is one segment, fences and all."""
    text = Text(passage.id, passage.text)
    blocks = [block for block in FENCED.finditer(passage.text) if block["code"].strip()]
    code = [EvidenceSegment(text, *block.span(), block["code"], frozenset(topics(block["code"]))) for block in blocks]
    prose = [unit for unit in segments_of([text]) if not any(each.start <= unit.start < each.end for each in code)]
    return sorted([*prose, *code], key=lambda unit: unit.start)


def is_record(passage: ToolEvidence) -> bool:
    return passage.passage is not None and passage.passage.record is not None


def is_code(unit: EvidenceSegment) -> bool:
    return unit.evidence.text.startswith("```", unit.start)


def is_row(unit: EvidenceSegment) -> bool:
    return bool(unit.cells)


def is_label(unit: EvidenceSegment) -> bool:
    """Whether it only announces what follows it: a question, as in a FAQ, or a heading that stands in the text."""
    text = unit.evidence.text
    is_a_line = text[unit.start - 1 : unit.start] in "\n" and text[unit.end : unit.end + 1] in "\n"
    is_bare = unit.text[-1].isalpha() and ": " not in unit.text and len(unit.text.split()) <= _LONGEST_LABEL
    return not is_code(unit) and not is_row(unit) and (unit.text.endswith("?") or (is_a_line and is_bare))


def depth(unit: EvidenceSegment) -> int:
    """Return how deep in a list the segment is, from 1; or 0 if it is in none."""
    text = unit.evidence.text
    marker = MARKER.match(text, text.rfind("\n", 0, unit.start) + 1)
    return len(marker["indent"]) + 1 if marker else 0


def opener_of(units: Sequence[EvidenceSegment], place: int) -> int | None:
    """Return the index of the sentence that an item completes, as in "Never bring:"."""
    own = depth(units[place])
    above = next((at for at in reversed(range(place)) if depth(units[at]) < own), None)
    return above if above is not None and units[above].text.endswith(":") else None


def opens(units: Sequence[EvidenceSegment], place: int) -> bool:
    """Whether a list or a block of code comes straight after the segment."""
    return place + 1 < len(units) and (is_code(units[place + 1]) or depth(units[place + 1]) > depth(units[place]))
