"""A small SQLite database beside the index, which survives a rebuild."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from citewell.errors import StoreError

SETUP_LOCK = "citewell-setup.lock"
_BUSY_SECONDS = 10
_HEADER = ("user_version", "page_count", "page_size")


@dataclass(frozen=True, slots=True)
class Sidecar:
    path: Path
    schema: str
    _: KW_ONLY
    format: int
    if_damaged: str
    """What the user should do then."""

    @contextmanager
    def open(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """Yield a connection in one transaction. Where nothing is stored yet, only `create` makes the file."""
        try:
            if create and not self.path.exists():
                self._create()
            stored = self.path.exists()
            with closing(sqlite3.connect(self.path if stored else ":memory:", _BUSY_SECONDS)) as db:
                # With these two, erased text is overwritten, and no write-ahead log keeps a copy of it.
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA journal_mode = DELETE")
                if stored:
                    self._require_whole(db)
                else:
                    db.executescript(self.schema)
                with db:
                    yield db
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError) and "no such table" not in str(error):
                raise StoreError(f"{self.path} cannot be used: {error}. Check its permissions and the disk.") from error
            raise self.damaged(str(error)) from error
        except OSError as error:
            raise StoreError(f"{self.path} cannot be made: {error.strerror}. Check its directory.") from error

    def check(self) -> None:
        """Read every page, and raise if any is damaged."""
        with self.open() as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise self.damaged(verdict.splitlines()[-1])

    def damaged(self, reason: str) -> StoreError:
        return StoreError(f"{self.path} is damaged: {reason}. {self.if_damaged}")

    def _create(self) -> None:
        """Create the file atomically, so that an empty one can only have been truncated."""
        from filelock import FileLock

        with FileLock(self.path.with_name(SETUP_LOCK), mode=0o600):
            if not self.path.exists():
                draft = self.path.with_suffix(".new")
                for stale in (draft, Path(f"{self.path}-journal")):
                    stale.unlink(missing_ok=True)
                os.close(os.open(draft, os.O_CREAT | os.O_WRONLY, 0o600))
                with closing(sqlite3.connect(draft)) as db:
                    db.execute("PRAGMA journal_mode = MEMORY")
                    db.executescript(f"BEGIN; {self.schema} PRAGMA user_version = {self.format}; COMMIT;")
                draft.replace(self.path)

    def _require_whole(self, db: sqlite3.Connection) -> None:
        """SQLite takes an empty file for a new database, and a page that is cut short for one that ends in zeros."""
        with db:
            db.execute("BEGIN")  # No writer changes the size meanwhile.
            stored, pages, size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in _HEADER)
            if not stored or self.path.stat().st_size < pages * size:
                raise self.damaged("it has been cut short")
        if stored > self.format:
            raise StoreError(f"{self.path} was written by a newer citewell. Upgrade to use it.")
