"""Parse `citewell.toml`: collections, access rules and definitions. It sets nothing else, as it may be untrusted."""

import fnmatch
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from citewell.errors import UsageError
from citewell.text import clean

CONFIG_NAME = "citewell.toml"
LARGEST_CONFIG = 1_000_000


@dataclass(frozen=True, slots=True, order=True)
class AccessRule:
    """To see a source that matches `pattern`, a caller needs one of `groups`."""

    pattern: str
    groups: tuple[str, ...]

    def implies(self, other: "AccessRule") -> bool:
        """Whether this rule keeps out everyone whom `other` keeps out."""
        return _matchers(self.pattern) in (_matchers(other.pattern), _matchers("**")) and set(self.groups) <= set(
            other.groups
        )

    def below(self, folder: str) -> list["AccessRule"]:
        """Return rules that say the same of the sources in `folder`, to a library that has that folder as its top."""
        names, steps = pattern_segments(self.pattern), _matchers(self.pattern)
        reached = {0}
        for name in folded_path(folder).split("/"):
            if len(steps) in reached:
                break
            reached = {after for at in reached for after in _advanced(steps, at, name)}
        return [AccessRule("/" + "/".join(names[at:] or ["**"]), self.groups) for at in sorted(reached)]

    def under(self, folder: str) -> "AccessRule":
        """Return the rule that says the same to a library that has these sources in `folder`."""
        names = (
            name for name, same in groupby(pattern_segments(self.pattern)) for _ in ([name] if name == "**" else same)
        )
        return AccessRule(f"{folder}/{'/'.join(names) or '**'}", self.groups)


@dataclass(frozen=True, slots=True)
class CollectionRule:
    """The sources that make up a collection."""

    name: str
    paths: tuple[str, ...]
    about: str = ""
    authoritative: bool = False


@dataclass(frozen=True, slots=True)
class Config:
    """What a `citewell.toml` says."""

    collections: tuple[CollectionRule, ...] = ()
    rules: tuple[AccessRule, ...] = ()
    definitions: tuple[tuple[str, str], ...] = ()
    """Each term with its entry as JSON. Only the tables can tell whether an entry makes sense."""

    def as_table(self) -> dict[str, Any]:
        """Return it in a form that JSON can hold, for `from_table`."""
        return {
            "collections": [[each.name, each.paths, each.about, each.authoritative] for each in self.collections],
            "rules": [[rule.pattern, rule.groups] for rule in self.rules],
            "definitions": self.definitions,
        }

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Config":
        return cls(
            tuple(CollectionRule(name, tuple(paths), *rest) for name, paths, *rest in table["collections"]),
            tuple(AccessRule(pattern, tuple(groups)) for pattern, groups in table["rules"]),
            tuple((term, entry) for term, entry in table.get("definitions", ())),
        )


def strictest(rules: Iterable[AccessRule]) -> tuple[AccessRule, ...]:
    """Return rules that keep out whoever any of `rules` keeps out, in a fixed order and with none redundant."""
    kept: list[AccessRule] = []
    for rule in sorted(set(rules)):
        if not any(other.implies(rule) for other in kept):
            kept = [*(other for other in kept if not rule.implies(other)), rule]
    return tuple(kept)


def parse(content: bytes) -> Config:
    """Read a `citewell.toml`. Anything unknown is an error, since a misspelt rule would protect nothing."""
    if len(content) > LARGEST_CONFIG:
        raise UsageError(f"it is larger than {LARGEST_CONFIG:,} bytes")
    try:
        table = tomllib.loads(decode(content))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid TOML: {error}") from None
    _reject_unknown_keys(table, "the file", "access", "collections", "definitions")
    access, collections = _table(table.get("access", {}), "access"), _table(table.get("collections", {}), "collections")
    rules = (
        AccessRule(_pattern(pattern), tuple(sorted(set(_strings(groups, f"the access rule {pattern!r}")))))
        for pattern, groups in access.items()
    )
    definitions = tuple(
        (clean(term), json.dumps(_table(entry, f"the definition of {term!r}"), default=str))
        for term, entry in _table(table.get("definitions", {}), "definitions").items()
    )
    return Config(tuple(_collection(name, entry) for name, entry in collections.items()), strictest(rules), definitions)


def decode(content: bytes) -> str:
    """Return the text of a settings file, as Notepad or PowerShell may have saved it."""
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")


def matches(pattern: str, source: str) -> bool:
    """Whether `pattern` names `source` or a folder above it. A pattern with no `/` inside it applies at any depth."""
    names = folded_path(source).split("/")
    reached = {0}
    for step in _matchers(pattern):
        if step is None:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and step.match(names[at])}
        if not reached:
            return False
    return True


def _advanced(steps: tuple[re.Pattern[str] | None, ...], at: int, name: str) -> Iterator[int]:
    """Yield the states of the glob's automaton that follow state `at` on the path segment `name`."""
    while (step := steps[at]) is None:  # No pattern ends with `**`.
        yield at
        at += 1
    if step.match(name):
        yield at + 1


def pattern_segments(pattern: str) -> list[str]:
    """Return a pattern's folded path segments, with `**` where it may skip folders."""
    path = folded_path(pattern).replace("\\", "/").rstrip("/")
    names = [name for name in path.split("/") if name not in ("", ".")]
    if "/" not in path:
        names.insert(0, "**")
    # `**.pdf` is meant as `**/*.pdf`.
    names = [part for name in names for part in (("**", name) if name.startswith("**") else (name,))]
    while names and names[-1] == "**":
        names.pop()
    return names


@lru_cache(maxsize=4096)
def _matchers(pattern: str) -> tuple[re.Pattern[str] | None, ...]:
    """Return a matcher for each name in `pattern`, and None for `**`."""
    # Brackets are common in file names, so `[draft]` stands for itself as well as for one of its letters.
    return tuple(
        None if name == "**" else re.compile(f"{fnmatch.translate(name)}|{fnmatch.translate(name.replace('[', '[[]'))}")
        for name in pattern_segments(pattern)
    )


def folded_path(path: str) -> str:
    """Return a path without case, in NFC."""
    return (
        path.lower() if path.isascii() else unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())
    )


def _collection(name: str, entry: object) -> CollectionRule:
    where = f"the collection {name!r}"
    table = _table(entry, where)
    _reject_unknown_keys(table, where, "paths", "about", "authoritative")
    about = table.get("about", "")
    if "paths" not in table or not isinstance(about, str):
        raise UsageError(f'{where} needs `paths = ["folder/**"]`, and may have `about = "some words"`')
    if not isinstance(authoritative := table.get("authoritative", False), bool):
        raise UsageError(f"{where} needs `authoritative = true` or `false`, with no quotes")
    return CollectionRule(name, tuple(map(_pattern, _strings(table["paths"], where))), clean(about), authoritative)


def _pattern(pattern: str) -> str:
    pattern = pattern.strip()
    if not pattern or pattern.startswith("!") or ".." in re.split(r"[/\\]", pattern):
        raise UsageError(f"{pattern!r} is not a pattern: give a path inside the folder, with no `!` or `..`")
    return pattern


def _strings(value: object, where: str) -> list[str]:
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list) or not all(isinstance(item, str) and item.strip() for item in listed):
        raise UsageError(f'{where} needs a list of strings, and quotes round a pattern, as in `"pay.md" = ["hr"]`')
    return [item.strip() for item in listed]


def _table(value: object, where: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise UsageError(f"{where} must be a table, under a heading in square brackets")
    return value


def _reject_unknown_keys(table: Mapping[str, object], where: str, *known: str) -> None:
    if unknown := [key for key in table if key not in known]:
        raise UsageError(f"{where} has the unknown key {unknown[0]!r}, and can have only {', '.join(known)}")
