"""Align the segments of two texts, wherever they have moved to. The time is linear in their length.

Equal segments cancel out, and similar ones pair up: first after the same anchor, then in the same section, then
anywhere. So two plans that swap their fees are two changes, and not two moves.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell.agent.planners.diff.segments import Segment
from citewell.quantities.numbers import CARDINALS
from citewell.text import MODALS

_IN_PLACE, _IN_SECTION, _ANYWHERE, _LAST_RESORT = 0.5, 0.75, 0.55, 0.3
"""The least similarity of two segments that are taken as one that was edited."""
_RARE_WORDS, _CANDIDATES = 5, 12
_MOST_JOINED = 8

Key = Callable[[Segment], Hashable]


class Change(NamedTuple):
    """Adjacent segments, and what they became. One side is empty for an addition or a removal."""

    old: tuple[Segment, ...]
    new: tuple[Segment, ...]


@dataclass(slots=True)
class Alignment:
    edited: list[Change] = field(default_factory=list)
    removed: list[Segment] = field(default_factory=list)
    added: list[Segment] = field(default_factory=list)
    moved: list[tuple[Segment, Segment]] = field(default_factory=list)
    """Those that are unchanged, but under other headings."""


def align(old: Sequence[Segment], new: Sequence[Segment]) -> Alignment:
    shapes = {segment: _shape(segment) for segment in (*old, *new)}
    anchors = _anchors(old, new, shapes)
    rest = _Unmatched(old, new)
    rest.cancel(lambda each: (anchors[each], each.section))
    rest.cancel(anchors.__getitem__)
    pairs = rest.pair(lambda each: (anchors[each], each.section, shapes[each]), _IN_PLACE)
    rest.cancel(lambda each: each.section)
    pairs += rest.pair(lambda each: each.section, _IN_SECTION)
    moved = rest.cancel(lambda each: None)
    pairs += rest.pair(lambda each: each.section, _IN_PLACE)
    pairs += rest.pair(lambda each: None, _ANYWHERE)
    pairs += rest.pair(lambda each: (anchors[each], each.section), _LAST_RESORT)
    edited = (rest.widened(Change((was,), (now,))) for was, now in pairs)
    changes = [change for change in edited if joined(change.old) != joined(change.new)]
    return Alignment(changes, list(rest.old.values()), list(rest.new.values()), moved)


def joined(segments: Iterable[Segment]) -> list[str]:
    return [token for segment in segments for token in segment.tokens]


def _shape(segment: Segment) -> tuple[str, ...]:
    """Return its words without the numbers and the modal verbs, in which alone parallel rules tend to differ."""
    said = (token.lower() for token in segment.tokens if token.isalpha())
    return tuple(word for word in said if word not in MODALS and word not in CARDINALS)


def _anchors(
    old: Sequence[Segment], new: Sequence[Segment], shapes: dict[Segment, tuple[str, ...]]
) -> dict[Segment, Hashable]:
    """Return the last anchor before each segment: as in patience diff, one that each text has exactly once."""
    before, after = (Counter(map(shapes.get, side)) for side in (old, new))
    anchors: dict[Segment, Hashable] = {}
    for side in (old, new):
        last = None
        for segment in side:
            anchors[segment] = last
            last = shapes[segment] if before[shapes[segment]] == after[shapes[segment]] == 1 else last
    return anchors


class _Unmatched:
    """The segments of each side that have no counterpart yet, by number."""

    def __init__(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        self.old, self.new = ({segment.number: segment for segment in side} for side in (old, new))

    def cancel(self, key: Key) -> list[tuple[Segment, Segment]]:
        """Take out the equal segments that share a key."""
        waiting: dict[Hashable, deque[Segment]] = defaultdict(deque)
        for segment in self.old.values():
            waiting[key(segment), segment.tokens].append(segment)
        equal = [(twins.popleft(), now) for now in self.new.values() if (twins := waiting.get((key(now), now.tokens)))]
        return self._taken(equal)

    def pair(self, key: Key, least: float) -> list[tuple[Segment, Segment]]:
        """Take out the most similar segments that share a key."""
        groups: dict[Hashable, tuple[list[Segment], list[Segment]]] = defaultdict(lambda: ([], []))
        for side, segments in enumerate((self.old, self.new)):
            for segment in segments.values():
                groups[key(segment)][side].append(segment)
        scored = [each for old, new in groups.values() if old and new for each in _scored(old, new) if each[0] >= least]
        scored.sort(key=lambda each: (-each[0], abs(each[1].number - each[2].number)))
        return self._taken((was, now) for _, was, now in scored)

    def widened(self, change: Change) -> Change:
        """Take in the neighbours that make the sides more alike, as when a page's end or an editor cut a sentence."""
        while len(change.old) + len(change.new) < _MOST_JOINED:
            wider = [Change(old, change.new) for old in _grown(change.old, self.old)]
            wider += [Change(change.old, new) for new in _grown(change.new, self.new)]
            best = max([change, *wider], key=lambda each: _similarity(_bag(each.old), _bag(each.new)))
            if best is change:
                break
            change = best
            for side, segments in zip((self.old, self.new), change, strict=True):
                for segment in segments:
                    side.pop(segment.number, None)
        return change

    def _taken(self, pairs: Iterable[tuple[Segment, Segment]]) -> list[tuple[Segment, Segment]]:
        taken = []
        for was, now in pairs:
            if was.number in self.old and now.number in self.new:
                taken.append((self.old.pop(was.number), self.new.pop(now.number)))
        return taken


def _grown(run: tuple[Segment, ...], free: dict[int, Segment]) -> Iterator[tuple[Segment, ...]]:
    if before := free.get(run[0].number - 1):
        yield (before, *run)
    if after := free.get(run[-1].number + 1):
        yield (*run, after)


def _scored(old: Sequence[Segment], new: Sequence[Segment]) -> Iterator[tuple[float, Segment, Segment]]:
    """Score each new segment against the few old ones that share its rarest words and stand about as far along."""
    bags = {segment: _bag([segment]) for segment in (*old, *new)}
    having: dict[str, list[Segment]] = defaultdict(list)
    for segment in old:
        for word in bags[segment]:
            having[word].append(segment)
    for place, now in enumerate(new):
        candidates: list[Segment] = []
        for holders in sorted((having[word] for word in bags[now] if word in having), key=len)[:_RARE_WORDS]:
            first = max(min(place * len(holders) // len(new) - _CANDIDATES // 2, len(holders) - _CANDIDATES), 0)
            candidates += holders[first : first + _CANDIDATES]
        yield from ((_similarity(bags[was], bags[now]), was, now) for was in dict.fromkeys(candidates))


def _bag(segments: Iterable[Segment]) -> Counter[str]:
    return Counter(token.lower() for token in joined(segments) if token[0].isalnum())


def _similarity(one: Counter[str], other: Counter[str]) -> float:
    """Dice's coefficient."""
    return 2 * sum(min(one[word], other[word]) for word in one.keys() & other.keys()) / (one.total() + other.total())
