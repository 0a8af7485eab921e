"""How every store compares versions, and how many it keeps."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from citewell.store.protocol import Move

KEPT_VERSIONS = 100
# Old versions may hold as many passages as the current one, or this many if that is more.
KEPT_PASSAGES = 100_000


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def oldest_worth_keeping(versions: Sequence[tuple[int, int, int]]) -> int:
    """Return where history must start to stay in bounds. The version before the current one may still have readers.

    `versions` has each one's number, its passages and how many it took out, newest first.
    """
    recent = versions[:KEPT_VERSIONS]
    room = max(KEPT_PASSAGES, recent[0][1])
    for age, (number, _, dropped) in enumerate(recent):
        room -= dropped
        if room < 0 and age > 0:
            return number
    return recent[-1][0]


def changes_between(old: set[str], new: set[str]) -> dict[str, list[str]]:
    """Return a version's changes by kind, given the sources whose revisions went and came."""
    return {"added": sorted(new - old), "changed": sorted(new & old), "removed": sorted(old - new)}


def moves_among(revisions: Iterable[tuple[str, str, int, int | None]], number: int) -> list[Move]:
    """Return the moves in version `number`. A revision is its digest, its source, and when it came and went."""
    left: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    present: dict[str, dict[str, int]] = defaultdict(dict)
    for digest, source, added, removed in revisions:
        if removed is None:
            present[digest][source] = added
        else:
            left[digest][removed].add(source)
    found = []
    for digest, departures in left.items():
        last, now = departures[max(departures)], present[digest]
        found.append(Move(last - now.keys(), {source for source in now if now[source] == number} - last))
    return [move for move in found if move.old and move.new]
