"""One database with its derived files. An index has one generation, and a second while it is being rebuilt."""

import json
from dataclasses import replace
from functools import lru_cache, partial
from importlib.resources import files
from pathlib import Path

from citewell.config import Config
from citewell.errors import StoreError
from citewell.store.embedded import history, tables
from citewell.store.embedded.database import Database, create, failure
from citewell.store.embedded.derived import DerivedIndexes
from citewell.store.embedded.directory import fresh_name
from citewell.store.embedded.ranges import Ranges
from citewell.store.embedded.reader import EmbeddedView
from citewell.store.embedded.scope import EmbeddedScope, ScopeBuilder, uploads_under
from citewell.store.messages import no_such_version
from citewell.store.protocol import EncoderRecord, FileState, InheritedAccess
from citewell.store.restrictions import Restrictions
from citewell.types import Caller

KIND = "citewell-data"
_DATABASE = "passages.db"
# Each page wastes about half a row at its end, and a row of token vectors has some kilobytes.
_PAGE_SIZE = 16384


class Generation:
    """Makes views, and caches their scopes until the database next changes."""

    def __init__(self, home: Path, name: str) -> None:
        self.name = name
        self.database = Database(home / name / _DATABASE, home)
        self.derived = DerivedIndexes(self.database)
        self._scopes = ScopeBuilder(self.database)
        self._stamp = 0
        self._versions = lru_cache(maxsize=8)(partial(_version, self.database))
        self._restricted = lru_cache(maxsize=64)(self._scopes.restricted)

    @classmethod
    def create(cls, home: Path, *, first_version: int) -> "Generation":
        name = fresh_name(KIND)
        schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
        try:
            (home / name).mkdir(mode=0o700)
        except OSError as error:
            raise failure(error, home) from error
        state = "INSERT INTO state VALUES (0, ?, 1, NULL, NULL)"
        create(home / name / _DATABASE, schema, state, first_version, page_size=_PAGE_SIZE)
        return cls(home, name)

    def encoder(self) -> EncoderRecord | None:
        encoded = self.database.value("SELECT encoder FROM state")
        return EncoderRecord(*json.loads(encoded)) if encoded else None

    def claim(self, encoder: EncoderRecord) -> EncoderRecord:
        """Record `encoder` unless there already is one, and return the one that is recorded."""
        if recorded := self.encoder():
            return recorded
        with self.database.transaction() as connection:
            connection.execute("UPDATE state SET encoder = ?", (json.dumps(encoder),))
        return encoder

    def files(self) -> dict[str, FileState]:
        return {
            source: FileState(source, sign, bool(settled), digest, reader, bool(ocr), content, problem, _listed(notes))
            for source, sign, settled, digest, reader, ocr, content, problem, notes in self.database.stream(
                "SELECT * FROM files"
            )
        }

    def view(
        self, caller: Caller | None, at: int | None, config: Config, holds: frozenset[InheritedAccess]
    ) -> EmbeddedView:
        sql = "SELECT stamp, encoder, (SELECT coalesce(max(number), 0) FROM versions) FROM state"
        stamp, encoder, current = self.database.rows(sql)[0]
        if stamp != self._stamp:  # The scopes of before will not be asked for again, and may be large.
            self._stamp = stamp
            self._versions.cache_clear()
            self._restricted.cache_clear()
        if not current and at is None:
            return EmbeddedView(0, False, self.database, None, self._scopes, EmbeddedScope(Ranges()), config, 0)
        number = current if at is None else at
        version = self._versions(stamp, number) if 0 < number <= current else None
        if version is None:
            raise no_such_version(number, self.database.value("SELECT min(number) FROM versions"), current)
        contents, scope = version
        if caller is not None:
            restrictions = Restrictions.of(caller, (*contents.rules, *config.rules), holds)
            if not uploads_under(self.database, restrictions.own_uploads):
                restrictions = replace(restrictions, own_uploads="")  # Callers in the same groups then share a scope.
            scope = self._restricted(scope, number, restrictions)
        indexes = self.derived.indexes() if scope.keys.size else None
        dimensions = EncoderRecord(*json.loads(encoder)).dimensions
        written = contents.keys if contents.partial else None
        return EmbeddedView(
            number,
            contents.partial,
            self.database,
            indexes,
            self._scopes,
            scope,
            config,
            dimensions,
            not caller,
            written,
        )

    def scrub(self) -> None:
        """Leave no trace of deleted rows in the derived files, in free pages or in the log."""
        self.derived.update(rebuild=True)
        in_use = tables.sweep(self.database)
        with self.database.connection("rw") as connection:
            connection.execute("VACUUM")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if busy or in_use or self.derived.leftovers():
            raise StoreError("another process is reading old text, so it is not all erased. Stop it, and prune again.")

    def close(self) -> None:
        self.derived.close()
        self.database.close()


def _version(database: Database, stamp: int, number: int) -> tuple[history.VersionContents, EmbeddedScope] | None:
    """Return a version and the owner's scope of it. `stamp` is here so that a cached result goes out of date."""
    contents = history.contents(database, number)
    return contents and (contents, EmbeddedScope(contents.keys))


def _listed(encoded: str | None) -> tuple[str, ...]:
    return tuple(json.loads(encoded)) if encoded else ()
