"""Matches many sources against many patterns, deciding once for a whole folder where that is possible."""

from collections.abc import Iterable

from citewell.config import AccessRule, matches


class Paths:
    """The paths that any of some patterns names, as `config.matches` sees it."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._folders: dict[str, tuple[bool, list[str]]] = {"": (False, list(patterns))}

    def __contains__(self, path: str) -> bool:
        named, undecided = self._in_folder(path.rpartition("/")[0])
        return named or (bool(undecided) and any(matches(pattern, path) for pattern in undecided))

    def _in_folder(self, folder: str) -> tuple[bool, list[str]]:
        """Return whether all that is in `folder` is named, and if not, the patterns that may name some of it."""
        unknown, above = [], folder
        while above not in self._folders:
            unknown.append(above)
            above = above.rpartition("/")[0]
        for each in reversed(unknown):
            undecided = self._in_folder(each.rpartition("/")[0])[1]
            named = each in self
            self._folders[each] = named, [] if named else [one for one in undecided if AccessRule(one, ()).below(each)]
        return self._folders[folder]
