"""Sources that stay closed although no rule names them: moved ones, and those whose `access` cannot be read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import filterfalse

from citewell.config import AccessRule, matches
from citewell.ingest import ACCESS_UNKNOWN
from citewell.store.protocol import FileState, InheritedAccess, Move
from citewell.store.uploads import is_upload
from citewell.sync.report import Warned

_MOVED = "it was moved from a closed path, and stays closed. To open it, run `citewell index --accept-access`."
_SKIPPED = ": skipped, as "
_UNREADABLE = "callers see no version of it until it can be read again"


def for_moves(
    moves: Iterable[Move], rules: Sequence[AccessRule], holds: Iterable[InheritedAccess]
) -> set[InheritedAccess]:
    """Return the groups that the old paths required and the new ones do not."""
    held = defaultdict(set)
    for hold in holds:
        if hold.moved:
            held[hold.source].add(hold.groups)

    def needs(source: str) -> set[tuple[str, ...]]:
        return held[source] | {rule.groups for rule in rules if matches(rule.pattern, source)}

    lost = set()
    for move in moves:
        before = {groups for source in move.old if not is_upload(source) for groups in needs(source)}
        for source in filterfalse(is_upload, move.new):
            now = [set(groups) for groups in needs(source)]
            lost |= {
                InheritedAccess(source, groups, True)
                for groups in before
                if not any(each <= set(groups) for each in now)
            }
    return lost


def for_unreadable(files: Mapping[str, FileState]) -> set[InheritedAccess]:
    unreadable = (file.source for file in files.values() if file.problem and ACCESS_UNKNOWN in file.problem)
    return {InheritedAccess(source, (), False) for source in filterfalse(is_upload, unreadable)}


def newly_unreadable_member(before: Iterable[str], now: Iterable[str]) -> str | None:
    """Return the warning about a member of a container whose `access` has become unreadable since the last parse."""

    def by_member(warnings: Iterable[str]) -> dict[str, str]:
        return {each.partition(_SKIPPED)[0]: each for each in warnings if _SKIPPED in each and ACCESS_UNKNOWN in each}

    known = by_member(before)
    return next((warning for member, warning in by_member(now).items() if member not in known), None)


def mended(holds: Iterable[InheritedAccess], files: Mapping[str, FileState]) -> set[InheritedAccess]:
    """Return the entries of files that can be read again. One that was deleted keeps its old versions closed."""
    return {hold for hold in holds if not hold.moved and hold.source in files and not files[hold.source].problem}


def warnings(holds: Iterable[InheritedAccess], files: Mapping[str, FileState]) -> set[Warned]:
    present = (hold for hold in holds if hold.source in files and files[hold.source].content)
    return {Warned(hold.source, _MOVED if hold.moved else _UNREADABLE) for hold in present}
