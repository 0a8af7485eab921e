"""What every store must decide in the same way, whatever it keeps its data in."""

import hashlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from citewell.config import AccessRule, CollectionRule, Config
from citewell.errors import NotFoundError
from citewell.ingest import ACCESS_UNKNOWN
from citewell.ingest.formats import is_container
from citewell.store.protocol import InheritedAccess, Move, Settings
from citewell.store.sources import Mount
from citewell.store.uploads import is_upload
from citewell.store.view import View
from citewell.tables import Column, Place, Table, named
from citewell.types import Passage

KEPT_VERSIONS = 100
# Old versions may hold as many passages as the current one, or this many if that is more.
KEPT_PASSAGES = 100_000
K1, B = 1.2, 0.75
"""The constants of BM25."""
WAITING = "Waiting for another indexer (--no-sync does not wait)"

_QUOTED_CELLS = re.compile(r"^(?>([^“]*?) \()[^“]*+“.*”[^“”]*?\)(?=\.(?: To change|$))")


def timestamp() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def same_folder(one: Path, other: Path) -> bool:
    """Whether two paths are one folder, also on a file system that ignores case."""
    with suppress(OSError):
        return one == other or one.samefile(other)
    return False


def digest_of(file: io.BufferedIOBase, target: str | None) -> str:
    """Return what `FileState.digest` holds."""
    file.seek(0)
    return hashlib.file_digest(file, lambda: hashlib.sha256(repr(target).encode())).hexdigest()[:32]


def text_digest(passage: Passage) -> bytes:
    """Return what `PassageEntry.digest` holds.

    Uploads share vectors only with their own caller's: one that needed no embedding would show that its text is known.
    """
    uploader = passage.source.rpartition("/")[0] + "\0" if is_upload(passage.source) else ""
    return hashlib.sha256((uploader + passage.embedded_text).encode()).digest()[:16]


def encoded_settings(settings: Settings) -> str:
    path = settings.path and str(settings.path)
    above = [[rule.pattern, rule.groups] for rule in settings.above]
    more = {"path": path, "holds": sorted(settings.holds), "above": above, "mounts": settings.mounts}
    return json.dumps(settings.config.as_table() | more)


@lru_cache(maxsize=16)
def decoded_settings(settings: str) -> Settings:
    table = json.loads(settings)
    holds = frozenset(InheritedAccess(source, tuple(groups), moved) for source, groups, moved in table.get("holds", ()))
    above = tuple(AccessRule(pattern, tuple(groups)) for pattern, groups in table.get("above", ()))
    mounts = (Mount(*mount) for mount in table.get("mounts", ()))
    mounts = (mount._replace(include=tuple(mount.include), exclude=tuple(mount.exclude)) for mount in mounts)
    return Settings(Config.from_table(table), table["path"] and Path(table["path"]), holds, above, tuple(mounts))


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


def hides_a_part(source: str, warnings: Iterable[str]) -> bool:
    """Whether a file may have been read without a part that is not for callers. Its original still has that part."""
    return (is_container(source) and not is_upload(source)) or any(ACCESS_UNKNOWN in warning for warning in warnings)


def patterns_for(path: str | tuple[str, ...]) -> tuple[str, ...]:
    """Unlike a pattern such as *.pdf, a plain name is taken from the top of the folder."""
    return tuple(each if "*" in each else f"/{each}" for each in ([path] if isinstance(path, str) else path))


def collection_named(config: Config, name: str) -> CollectionRule | None:
    alike = [rule for rule in config.collections if rule.name.casefold() == name.casefold()]
    return min(alike, key=lambda rule: rule.name != name, default=None)


def no_such_collection(view: View, name: str) -> NotFoundError:
    known = ", ".join(collection.name for collection in view.collections())
    way_out = f"Choose from: {known}." if known else "Collections are named in citewell.toml."
    return NotFoundError(f"there is no collection {name!r} with documents in it. {way_out}")


def no_such_version(number: int, oldest: int, current: int) -> NotFoundError:
    kept = f"versions {oldest} to {current}" if oldest != current else f"only version {current}"
    return NotFoundError(f"there is no version {number}. The index has {kept if current else 'none yet'}.")


def no_such_source(source: str) -> NotFoundError:
    return NotFoundError(f"there is no source {source!r}. Give its path inside the folder, as a hit shows it.")


def no_such_passage(version: int) -> NotFoundError:
    return NotFoundError(f"there is no such passage in version {version}. Search again.")


def spread_titles(sample: Iterable[tuple[str, str]], limit: int) -> list[str]:
    """Return up to `limit` titles from across a sample of sources and titles."""
    titles = list(dict.fromkeys(title or PurePosixPath(source).stem for source, title in sorted(sample)))
    return titles if len(titles) <= limit else [titles[at * len(titles) // limit] for at in range(limit)]


def definitions_in(view: View, config: Config, *, owner: bool) -> dict[str, dict[str, Any]]:
    """See `View.definitions`."""
    entries = {term: json.loads(entry) for term, entry in config.definitions}
    if owner or not entries:
        return entries
    visible = view.tables()
    # A caller chooses an upload's name and columns, so they must open no entry about a closed table.
    seen = [table for table in visible if not is_upload(table.source)]
    names = {name for table in seen for name in (table.name, table.source)}
    columns = {name for table in seen for column in table.columns for name in (column.name, column.header)}
    return {
        term: entry
        for term, entry in entries.items()
        if (str(entry["table"]) in names if "table" in entry else str(entry.get("column", term)) in columns)
        or (visible and term == "fiscal year")  # It is about every table.
    }


def encoded_table(table: Table) -> str:
    fields = asdict(table) | {"file": None}
    for newer in ("foreign_keys", "place"):  # Servers that share an index are upgraded one by one.
        if not fields[newer]:
            del fields[newer]
    return json.dumps(fields)


def decoded_table(profile: str, file: Path) -> Table:
    fields = json.loads(profile)
    columns = (
        Column(**column | {"common": tuple(map(tuple, column["common"])), "notes": tuple(column["notes"])})
        for column in fields["columns"]
    )
    keys = tuple(map(tuple, fields.get("foreign_keys", ())))
    tuples = {"columns": tuple(columns), "notes": tuple(fields["notes"]), "foreign_keys": keys}
    return Table(**fields | tuples | {"file": file, "place": Place(*fields["place"]) if "place" in fields else None})


def offered(visible: Iterable[Table]) -> list[Table]:
    """Name the tables of one view, and keep only the foreign keys of which it shows both ends."""
    tables = named(list(visible))
    shown = {(table.source, table.sheet, column.name) for table in tables for column in table.columns}

    def keys_of(t: Table) -> tuple[tuple[str, str, str], ...]:
        return tuple(key for key in t.foreign_keys if {(t.source, t.sheet, key[0]), (t.source, *key[1:])} <= shown)

    return [replace(table, foreign_keys=keys_of(table)) for table in tables]


def narrowed_table(table: Table, readable: tuple[tuple[int, int], ...]) -> Table:
    """Profile the readable rows afresh. Notes lose the cells that they quote, and columns that only others fill go."""
    from citewell.ingest.tables.parquet import connect, profiled

    columns = tuple(replace(column, notes=_without_cells(column.notes)) for column in table.columns)
    with connect() as connection:
        part = profiled(connection, replace(table, columns=columns, readable=readable))
    filled = tuple(column for column in part.columns if column.missing < part.rows)
    return replace(part, columns=filled or part.columns[:1], notes=_without_cells(table.notes))


def _without_cells(notes: Sequence[str]) -> tuple[str, ...]:
    bare = (_QUOTED_CELLS.sub(r"\1", note) for note in notes)
    return tuple(note for note in bare if "“" not in note)
