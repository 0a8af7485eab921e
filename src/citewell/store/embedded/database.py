"""A SQLite file that threads and processes share, and whose failures say what to do."""

import errno
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from citewell.errors import IndexMismatchError, StoreError

FORMAT = 2
BUSY_SECONDS = 60


class DamagedError(StoreError):
    """The database itself is unreadable, so only the folder can restore it."""


def failure(error: BaseException, where: Path) -> StoreError:
    """Return the error to show for one from SQLite, tantivy or the file system."""
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_FULL" or getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error):
        return StoreError(f"the disk that holds {where} is full. Make room; --no-sync reads the last version.")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "no such table" in str(error):
        return damaged(where, str(error))
    if name.startswith("SQLITE_READONLY") or (isinstance(error, OSError) and is_read_only(where / "citewell.db")):
        return StoreError(f"the index at {where} is read-only. It can be searched, but not changed by this user.")
    reason = " ".join(str(getattr(error, "strerror", None) or error).split())
    return StoreError(f"cannot use the index at {where} ({reason}). Check its permissions and the room on its disk.")


def is_read_only(path: Path) -> bool:
    """Whether a database can be read but not written, by its permissions or its drive's."""
    return os.access(path, os.R_OK) and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))


def damaged(where: Path, reason: str) -> DamagedError:
    return DamagedError(f"the index at {where} is damaged ({reason}). Run `citewell index --rebuild` on its folder.")


def create(path: Path, schema: str, insert: str, *values: object, page_size: int = 8192) -> None:
    """Make a database, with its first row, that appears whole or not at all. The caller holds a lock."""
    draft = path.with_suffix(".new")
    for stale in (draft, *(Path(f"{path}-{part}") for part in ("wal", "shm"))):
        stale.unlink(missing_ok=True)
    os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.executescript(f"PRAGMA page_size = {page_size}; PRAGMA journal_mode = MEMORY; BEGIN; {schema}")
            connection.execute(insert, values)
            connection.commit()
            connection.executescript(f"PRAGMA user_version = {FORMAT}; PRAGMA journal_mode = WAL")
        draft.replace(path)
    except (sqlite3.Error, OSError) as error:
        raise failure(error, path.parent) from error


class _Snapshot(sqlite3.Connection):
    """An immutable connection. It would miss a writer's changes, such as a stricter rule, so it is used once."""


class Database:
    """A connection pool. A reader's cannot write."""

    def __init__(self, path: Path, home: Path) -> None:
        self.path = path
        self._home = home
        self._idle: dict[str, list[sqlite3.Connection]] = {"ro": [], "rw": []}
        self._lock = threading.Lock()
        self._closed = False
        weakref.finalize(self, _close_all, self._idle)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.connection() as connection:
            return connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def stream(self, sql: str, *values: object) -> Iterator[Any]:
        """Yield rows one at a time, for a result that may be large or that is not read to its end."""
        with self.connection() as connection, closing(connection.execute(sql, values)) as cursor:
            yield from cursor

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection("rw") as connection:
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    @contextmanager
    def connection(self, mode: str = "ro") -> Iterator[sqlite3.Connection]:
        with self._lock:
            connection = self._idle[mode].pop() if self._idle[mode] else None
        try:
            connection = connection or self._connect(mode)
            yield connection
        except sqlite3.Error as error:
            raise failure(error, self._home) from error
        finally:
            with self._lock:
                if connection and (self._closed or isinstance(connection, _Snapshot)):
                    connection.close()
                elif connection:
                    self._idle[mode].append(connection)

    def close(self) -> None:
        """Close the idle connections now, and each of the others when it comes back."""
        with self._lock:
            self._closed = True
            _close_all(self._idle)

    def checkpoint_wal(self) -> None:
        """Checkpoint the write-ahead log, as far as that needs no waiting for readers."""
        if self._idle["rw"]:
            with suppress(StoreError), self.connection("rw") as connection:
                connection.execute("PRAGMA busy_timeout = 0")
                try:
                    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
                finally:
                    connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def require_file(self) -> None:
        if not self.path.exists():
            raise DamagedError(
                f"the index at {self._home} was replaced while in use, or has lost {self.path.name}. "
                "Try again, and failing that run `citewell index --rebuild` on its folder."
            )

    def _connect(self, mode: str) -> sqlite3.Connection:
        self.require_file()
        # SQLite takes no host in a URI, so the server of a Windows share has to be part of the path.
        uri = "file://" + quote(os.fsencode(("/" if self.path.drive.endswith(":") else "") + self.path.as_posix()))
        # A reader of a write-ahead log needs its two files. Where they cannot be made, the database alone is whole.
        wal, shm = (Path(f"{self.path}-{part}") for part in ("wal", "shm"))
        alone = is_read_only(self.path) and not (wal.exists() and (shm.exists() or wal.stat().st_size))
        connection = sqlite3.connect(
            f"{uri}?mode={mode}{'&immutable=1' * alone}",
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=_Snapshot if alone else sqlite3.Connection,
        )
        try:
            found = connection.execute("PRAGMA user_version").fetchone()[0]
            if found > FORMAT:
                raise IndexMismatchError(
                    f"the index at {self._home} has format {found}, and this citewell reads format {FORMAT}. "
                    "Upgrade citewell, or name another directory with --index."
                )
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = FULL; PRAGMA cache_size = -16000")
        except BaseException:
            connection.close()
            raise
        return connection


def _close_all(idle: dict[str, list[sqlite3.Connection]]) -> None:
    # A reader goes last because it leaves the log's files in place, and a full disk has no room to make them again.
    for mode in ("rw", "ro"):
        while idle[mode]:
            idle[mode].pop().close()
