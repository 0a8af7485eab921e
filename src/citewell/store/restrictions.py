"""What a caller may see and what a request selects, as plain data. A store only translates these into its filters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self, TypeVar

from citewell.config import AccessRule, CollectionRule, Config
from citewell.ingest import ACCESS_UNKNOWN
from citewell.ingest.formats import is_container
from citewell.store.filters import Filters
from citewell.store.messages import no_such_collection
from citewell.store.protocol import InheritedAccess
from citewell.store.uploads import is_upload, prefix_of
from citewell.store.view import View
from citewell.types import Caller

V = TypeVar("V", bound=View)
_FIRST_DAY, _LAST_DAY = "0001-01-01", "9999-12-31"


@dataclass(frozen=True, slots=True)
class Restrictions:
    """What hides a passage from one caller. Any one field is enough to hide it, and the owner has none.

    An old revision is also hidden by the paths of a later one with its text, and by the `access` lines of a later one
    with its text or its source. So `at` shows nothing that has since been restricted.
    """

    denied_patterns: frozenset[str]
    """It is hidden if one of its `guarded_paths` matches one of these."""
    denied_sources: frozenset[str]
    """It is hidden if one of its `guarded_paths` is one of these."""
    groups: frozenset[str]
    """It is hidden if its document has an `access` line that names none of these."""
    own_uploads: str
    """It is hidden if it is an upload whose source does not have this prefix. An empty one hides every upload."""

    @classmethod
    def of(cls, caller: Caller, rules: Iterable[AccessRule], inherited: frozenset[InheritedAccess]) -> Self:
        """A caller needs a group of every rule that matches, so a further rule can only hide more."""
        groups = frozenset(caller.groups)
        patterns = frozenset(rule.pattern for rule in rules if groups.isdisjoint(rule.groups))
        return cls(patterns, _denied_sources(groups, inherited), groups, prefix_of(caller))


@dataclass(frozen=True, slots=True)
class Selection:
    """The part of a view that a request asks for. It never adds to the view."""

    patterns: tuple[tuple[str, ...], ...] = ()
    """A source must match a pattern of each of these lists."""
    uploads: bool = True
    dates: tuple[str, str] | None = None
    """The first and last day on which a document may be dated. One with no date is then left out."""
    exempt: frozenset[str] = frozenset()
    """Sources to which the other fields do not apply."""

    @classmethod
    def of_collection(cls, rule: CollectionRule) -> Self:
        """An upload is in no collection, or its name could reveal a hidden one."""
        return cls((rule.paths,), uploads=False)

    def __bool__(self) -> bool:
        return bool(self.patterns or self.dates) or not self.uploads


def narrow(view: V, select: Callable[[Selection], V], config: Config, filters: Filters, exempt: frozenset[str]) -> V:
    """Carry out `View.narrowed` for a store whose `select` returns a part of `view`."""
    selection = Selection()
    if filters.collection is not None:
        rule = _collection_named(config, filters.collection)
        # One in which the caller sees nothing must look unknown.
        if rule is None or not select(selection := Selection.of_collection(rule)).count():
            raise no_such_collection(view, filters.collection)
    if filters.path:
        # Unlike a pattern such as *.pdf, a plain name is taken from the top of the folder.
        anchored = tuple(path if "*" in path else f"/{path}" for path in filters.paths)
        selection = replace(selection, patterns=(*selection.patterns, anchored))
    if filters.dated:
        selection = replace(selection, dates=(filters.since or _FIRST_DAY, filters.until or _LAST_DAY))
    return select(replace(selection, exempt=exempt))


def guarded_paths(source: str, target: str | None) -> tuple[str, ...]:
    """Return the paths whose access applies to a source: its own, and a link's target. An upload has none."""
    if is_upload(source):
        return ()
    return (source, target) if target else (source,)


def hides_a_part(source: str, warnings: Iterable[str]) -> bool:
    """Whether a file may have been read without a part that is not for callers. Its original still has that part."""
    return (is_container(source) and not is_upload(source)) or any(ACCESS_UNKNOWN in warning for warning in warnings)


@lru_cache(maxsize=64)
def _denied_sources(groups: frozenset[str], inherited: frozenset[InheritedAccess]) -> frozenset[str]:
    return frozenset(each.source for each in inherited if groups.isdisjoint(each.groups))


def _collection_named(config: Config, name: str) -> CollectionRule | None:
    alike = [rule for rule in config.collections if rule.name.casefold() == name.casefold()]
    return min(alike, key=lambda rule: rule.name != name, default=None)
