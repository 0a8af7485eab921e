"""Which words of a change differ, and how much that matters."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from typing import NamedTuple

from citewell.agent.planners.diff.alignment import Change
from citewell.agent.planners.diff.segments import Segment, token_spans, tokens_of
from citewell.quantities.extract import find_quantities
from citewell.text import MODALS, words

_LONGEST_GAP = 1
"""Two edits with no more tokens than this between them read better as one."""


class Importance(IntEnum):
    """The order in which changes are listed."""

    FIGURE = 0
    OBLIGATION = 1
    WORDING = 2


class Edit(NamedTuple):
    old: str
    new: str
    is_figure: bool


def text_of(segments: Sequence[Segment]) -> str:
    return "\n".join(segment.text for segment in segments)


def edits_of(change: Change) -> list[Edit]:
    """Return the spans that differ. One that touches a number or a date takes in the whole of it, with its unit."""
    old, new = (_Side(text_of(side)) for side in change)
    ranges: list[list[int]] = []
    for kind, *bounds in SequenceMatcher(None, old.tokens, new.tokens, autojunk=False).get_opcodes():
        if kind != "equal":
            first, last, start, end = bounds
            left, right = map(max, zip(old.overhang(first, last), new.overhang(start, end), strict=True))
            left = min(left, first, start)
            if ranges and first - left - ranges[-1][1] <= _LONGEST_GAP:
                ranges[-1][1::2] = last + right, end + right
            else:
                ranges.append([first - left, last + right, start - left, end + right])
    return [Edit(old.said(a, b), new.said(c, d), old.figures(a, b) != new.figures(c, d)) for a, b, c, d in ranges]


def importance_of(change: Change, edits: Sequence[Edit]) -> Importance:
    if any(edit.is_figure for edit in edits):
        return Importance.FIGURE
    said = words(text_of([*change.old, *change.new]))
    binds = any(word in MODALS or word.endswith("n't") for word in said)
    reworded = any(words(edit.old) != words(edit.new) for edit in edits)
    return Importance.OBLIGATION if binds and reworded else Importance.WORDING


class _Side:
    def __init__(self, text: str) -> None:
        self.tokens, self._text, self._spans = tokens_of(text), text, token_spans(text)
        self._figures: list[range] = []
        for quantity in find_quantities(text):
            inside = [at for at, (low, high) in enumerate(self._spans) if low < quantity.end and quantity.start < high]
            if inside and not quantity.loose:
                self._figures.append(range(inside[0], inside[-1] + 1))

    def overhang(self, first: int, last: int) -> tuple[int, int]:
        """Return by how many tokens the figures that these tokens are part of reach past them, on each side."""
        touched = self._touched(first, last)
        return (max(first - touched[0].start, 0), max(touched[-1].stop - last, 0)) if touched else (0, 0)

    def figures(self, first: int, last: int) -> list[tuple[str, ...]]:
        return [self.tokens[figure.start : figure.stop] for figure in self._touched(first, last)]

    def said(self, first: int, last: int) -> str:
        spans = self._spans[first:last]
        return self._text[spans[0][0] : spans[-1][1]] if spans else ""

    def _touched(self, first: int, last: int) -> list[range]:
        return [figure for figure in self._figures if figure.start < last and first < figure.stop]
