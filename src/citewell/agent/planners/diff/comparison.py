"""Compare two sets of sources: pair them, align each pair, and put the changes in order."""

import posixpath
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell.agent.planners.diff.alignment import Change, align
from citewell.agent.planners.diff.edits import Edit, Importance, edits_of, importance_of
from citewell.agent.planners.diff.segments import Segment, segments_of
from citewell.agent.tools.timeouts import raise_if_cancelled
from citewell.store.view import View

_SHARED_BY_A_RENAME = 0.5
_SHORTEST_MOVE = 5
"""In tokens. Shorter segments are alike in two documents by chance."""


class Side(NamedTuple):
    view: View
    sources: Sequence[str]


class SourceDiff(NamedTuple):
    change: Change
    edits: Sequence[Edit]
    importance: Importance


@dataclass(slots=True)
class DiffResult:
    differences: list[SourceDiff] = field(default_factory=list)
    """The most important first."""
    documents: list[Change] = field(default_factory=list)
    """The first segment of each source that was added or removed, or of both sides of one that was renamed."""
    transfers: list[Change] = field(default_factory=list)
    """Unchanged text that is now in another source."""
    moves: list[tuple[Segment, Segment]] = field(default_factory=list)
    """Unchanged text that is now under other headings of its source."""


def compare(old: Side, new: Side, cancel: threading.Event) -> DiffResult:
    def read(side: Side, source: str) -> list[Segment]:
        raise_if_cancelled(cancel)
        return segments_of(side.view, source)

    found, edited = DiffResult(), []
    removed: list[Segment] = []
    added: list[Segment] = []

    def take(was: Sequence[Segment], now: Sequence[Segment]) -> None:
        alignment = align(was, now)
        edited.extend(alignment.edited)
        removed.extend(alignment.removed)
        added.extend(alignment.added)
        found.moves += alignment.moved

    before, after = _by_name(old, new)
    for name in filter(after.__contains__, before):
        if old.view.read(before[name]) != new.view.read(after[name]):
            take(read(old, before[name]), read(new, after[name]))
    gone = [read(old, source) for name, source in before.items() if name not in after]
    come = [read(new, source) for name, source in after.items() if name not in before]
    for was, now in _renames(gone, come):
        found.documents.append(Change(tuple(was[:1]), tuple(now[:1])))
        if was and now:
            take(was, now)
    transferred = _transferred(removed, added)
    arrived = set(transferred.values())
    found.transfers = [Change(run, (transferred[run[0]],)) for run in _runs(list(transferred))]
    edited += [Change(run, ()) for run in _runs([each for each in removed if each not in transferred])]
    edited += [Change((), run) for run in _runs([each for each in added if each not in arrived])]
    found.differences = sorted(map(_with_importance, edited), key=_order)
    return found


def _by_name(old: Side, new: Side) -> Iterator[dict[str, str]]:
    """Name the sources so that counterparts have one name: two versions' by path, two folders' by the path inside."""
    for side in (old, new):
        if old.view.version != new.view.version:
            yield {source: source for source in side.sources}
        elif len(old.sources) == len(new.sources) == 1:
            yield {"": side.sources[0]}
        else:
            folder = posixpath.commonpath([posixpath.dirname(source) for source in side.sources])
            yield {source.removeprefix(folder).lstrip("/"): source for source in side.sources}


def _renames(
    gone: Sequence[list[Segment]], come: Sequence[list[Segment]]
) -> Iterator[tuple[list[Segment], list[Segment]]]:
    """Yield each source with the one that has most of its segments, or else with nothing."""
    left = {place: segments for place, segments in enumerate(gone) if segments}
    holder = {segment.tokens: place for place, segments in left.items() for segment in segments}
    for now in filter(None, come):
        shared = Counter(holder[each.tokens] for each in now if holder.get(each.tokens) in left)
        place, count = max(shared.items(), key=lambda each: each[1], default=(0, 0))
        is_rename = count and count >= _SHARED_BY_A_RENAME * max(len(now), len(left[place]))
        yield left.pop(place) if is_rename else [], now
    yield from ((was, []) for was in left.values())


def _transferred(removed: Sequence[Segment], added: Sequence[Segment]) -> dict[Segment, Segment]:
    waiting: dict[tuple[str, ...], deque[Segment]] = defaultdict(deque)
    for segment in added:
        if len(segment.tokens) >= _SHORTEST_MOVE:
            waiting[segment.tokens].append(segment)
    return {was: twins.popleft() for was in removed if (twins := waiting.get(was.tokens))}


def _runs(segments: Sequence[Segment]) -> Iterator[tuple[Segment, ...]]:
    """Yield the segments that follow one another in a passage."""
    run: list[Segment] = []
    for segment in segments:
        if run and (segment.passage is not run[-1].passage or segment.number != run[-1].number + 1):
            yield tuple(run)
            run = []
        run.append(segment)
    if run:
        yield tuple(run)


def _with_importance(change: Change) -> SourceDiff:
    edits = edits_of(change)
    return SourceDiff(change, edits, importance_of(change, edits))


def _order(difference: SourceDiff) -> tuple[Importance, bool, str, int, int]:
    old, new = difference.change
    first = (new or old)[0]
    return difference.importance, not (old and new), first.passage.source, first.passage.number, first.number
