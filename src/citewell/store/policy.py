"""The rules in force. They follow `citewell.toml` at once where it is stricter, and otherwise wait for the owner."""

import contextlib
import os
import stat
from collections.abc import Set
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, runtime_checkable

from citewell.config import CONFIG_NAME, LARGEST_CONFIG, AccessRule, Config, matches, parse, strictest
from citewell.errors import StoreError, UsageError
from citewell.store.location import base_of, is_at_hand, is_elsewhere, require_folder
from citewell.store.protocol import InheritedAccess, Settings, Store

_ACCEPT = "run `citewell index --accept-access`"
_NOBODY = AccessRule("**", ())


class InForce(NamedTuple):
    """What applies now, and why that is not what the file says."""

    config: Config
    notice: str | None = None
    closed: bool = False
    """Fails closed: callers see nothing, because the rules cannot be read and have no earlier copy."""

    @property
    def discreet_notice(self) -> str | None:
        """The notice for a caller, who may not learn of the names and patterns in the file."""
        effect = "callers see nothing" if self.closed else "the earlier rules stay in force"
        return self.notice and f"a {CONFIG_NAME} needs its owner's attention. Until then, {effect}."

    @property
    def applied(self) -> Config:
        return replace(self.config, rules=(_NOBODY,)) if self.closed else self.config


class _ParentRules(NamedTuple):
    """The rules of the library's parent folders, and why they are not all known."""

    rules: tuple[AccessRule, ...] = ()
    problem: str | None = None


@runtime_checkable
class SharedStore(Protocol):
    """A store that is also read by machines without the folder, which can know only what it tells them."""

    def set_parent_rules(self, rules: tuple[AccessRule, ...], *, closed: bool) -> None:
        """Apply the parent folders' rules to every view. Only the indexer's call can loosen anything."""

    def closed(self) -> bool:
        """Return whether callers were last said to see nothing."""


class Policy:
    """Compares the file with the store's rules, at each request. Without the folder, it reads no file at all."""

    def __init__(self, store: Store, path: Path | None) -> None:
        self._store = store
        self._shared = store if isinstance(store, SharedStore) else None
        self._given = path
        if path is not None:
            if is_elsewhere(store.folder):
                raise UsageError("the rules are kept with this index. Give --config where the folder is indexed.")
            with contextlib.suppress(StoreError):  # An index that cannot be written can still be read, or rebuilt.
                self._remember(path)

    @property
    def path(self) -> Path:
        """Where the file is, or would be."""
        return self._path(self._store.settings())

    def current(self, *, strict: bool = False) -> InForce:
        """Return what applies now. With `strict`, a file that cannot be read is an error rather than a notice."""
        return self._read(strict=strict)[0]

    def for_callers(self) -> InForce:
        """Return what applies now, with the parent folders' rules, so that naming a subfolder opens nothing."""
        (own, (parent_rules, problem)), folder = self._read(strict=False), self._store.folder
        if self._shared and (is_elsewhere(folder) or not is_at_hand(folder)) and self._shared.closed():
            return InForce(own.config, "the indexer cannot read the rules.", closed=True)
        if problem:
            return InForce(own.config, f"{problem} Until then, callers see nothing.", closed=True)
        return (
            own._replace(config=replace(own.config, rules=(*own.config.rules, *parent_rules))) if parent_rules else own
        )

    def add_inherited_access(self, entries: Set[InheritedAccess]) -> None:
        if not entries <= self._store.settings().inherited_access:
            self._store.change_settings(lambda now: now._replace(inherited_access=now.inherited_access.union(entries)))

    def remove_inherited_access(self, entries: Set[InheritedAccess]) -> None:
        if entries:
            self._store.change_settings(
                lambda now: now._replace(inherited_access=now.inherited_access.difference(entries))
            )

    def accept(self) -> None:
        """Put in force exactly what the file says: no rules at all, if it is gone. Moved sources follow it too."""
        if is_elsewhere(self._store.folder):
            require_folder(self._store.folder)
        kept = self._store.settings()
        written = _load(self._path(kept))
        if written is None and kept.path is not None:
            self._given = None
            self._store.change_settings(lambda now: now._replace(path=None))
            self.accept()
        else:
            self._store.change_settings(lambda now: now._replace(config=written or Config()))
            self.remove_inherited_access({each for each in kept.inherited_access if each.moved})

    def _read(self, *, strict: bool) -> tuple[InForce, _ParentRules]:
        folder = self._store.folder
        if is_elsewhere(folder):
            return InForce(self._store.settings().config), _ParentRules()
        own, parents = self._own(strict=strict), _parent_rules(base_of(folder))
        last = () if self._shared else self._store.settings().parent_rules
        if not is_at_hand(folder):  # An unmounted drive loses its parent folders' rules, which must reveal nothing.
            return own, _ParentRules((*last, *parents.rules), parents.problem)
        if self._shared:
            self._shared.set_parent_rules(parents.rules, closed=own.closed or bool(parents.problem))
        elif (rules := (_NOBODY,) if parents.problem else parents.rules) != last:
            with contextlib.suppress(StoreError):
                self._store.change_settings(lambda now: now._replace(parent_rules=rules))
        return own, parents

    def _own(self, *, strict: bool) -> InForce:
        kept = self._store.settings()
        path = self._path(kept)
        try:
            written = _load(path)
        except UsageError as error:
            if strict:
                raise
            effect = "the earlier rules stay in force" if kept.config.rules else "callers see nothing"
            return InForce(kept.config, f"{error} Until then, {effect}.", closed=not kept.config.rules)
        if written is None and not is_at_hand(self._store.folder):  # An index may be used without its folder.
            return InForce(kept.config)
        if written is None and kept.config.rules:
            return InForce(kept.config, f"{path} is gone, and its access rules stay in force. To drop them, {_ACCEPT}.")
        written = written or Config()
        config = _tightened(kept.config, written)
        if config != kept.config:
            with contextlib.suppress(StoreError):
                self._store.change_settings(lambda now: now._replace(config=_tightened(now.config, written)))
        if loosened := _dropped(config, written):
            notice = f"{path} loosens access to {loosened.pattern!r}, and the earlier rule stays in force"
            return InForce(config, f"{notice}. To loosen it, {_ACCEPT}.")
        return InForce(config)

    def _remember(self, path: Path) -> None:
        """Record the file, so that its rules still apply when a later command does not name it."""
        if path != self._store.settings().path:
            if _load(path) is None:
                raise UsageError(f"there is no file {path}. Check the path given to --config.")
            self._store.change_settings(lambda kept: kept._replace(path=path))

    def _path(self, kept: Settings) -> Path:
        return self._given or kept.path or base_of(self._store.folder) / CONFIG_NAME


def rules_over(root: Path) -> tuple[AccessRule, ...]:
    """Return what the files in and above a folder, or above one file, ask of those who read it."""
    base = base_of(root)
    (parent_rules, problem), own = _parent_rules(base), _load(base / CONFIG_NAME)
    if problem:
        raise UsageError(problem)
    rules = (*parent_rules, *(own.rules if own else ()))
    return rules if base == root else tuple(rule for rule in rules if matches(rule.pattern, root.name))


def after_move(kept: Settings, old: Path, new: Path) -> Settings:
    """Return the settings for a folder's new place. Its former parents' rules stay, until the owner drops them."""
    still = _parent_rules(base_of(new)).rules
    left = (rule for rule in kept.parent_rules if not any(other.implies(rule) for other in still))
    rules = [*kept.config.rules, *left]
    if base_of(new) != new:  # A library of one file, whose source is its name.
        rules += [
            AccessRule("**", rule.groups) for rule in rules if old.name != new.name and matches(rule.pattern, old.name)
        ]
    path = new / kept.path.relative_to(old) if kept.path and kept.path.is_relative_to(old) else kept.path
    return kept._replace(config=replace(kept.config, rules=strictest(tuple(rules))), path=path, parent_rules=still)


def _parent_rules(base: Path) -> _ParentRules:
    parent_rules: list[AccessRule] = []
    for parent in base.parents:
        try:
            written = _load(parent / CONFIG_NAME)
        except UsageError as error:
            return _ParentRules(tuple(parent_rules), str(error))
        for rule in written.rules if written else ():
            parent_rules += rule.below(base.relative_to(parent).as_posix())
    return _ParentRules(tuple(parent_rules))


@lru_cache(maxsize=16)
def _tightened(kept: Config, written: Config) -> Config:
    return replace(written, rules=strictest((*kept.rules, *written.rules)))


@lru_cache(maxsize=16)
def _dropped(config: Config, written: Config) -> AccessRule | None:
    """Return a rule in force that the file no longer asks for."""
    return next((rule for rule in config.rules if not any(other.implies(rule) for other in written.rules)), None)


_parse = lru_cache(maxsize=16)(parse)


def _load(path: Path) -> Config | None:
    """Return what the file says, or None if there is none. It is read each time: its times can be set back."""
    try:
        if not os.path.lexists(path):
            return None
        if not stat.S_ISREG(path.stat().st_mode):
            raise UsageError("it is not a file")
        with path.open("rb") as file:
            return _parse(file.read(min(os.fstat(file.fileno()).st_size, LARGEST_CONFIG) + 1))
    except (OSError, UsageError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UsageError(f"cannot use {path}: {reason}. Correct the file.") from None
