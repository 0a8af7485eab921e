"""The index directory: whose it is, its locks, and the small catalog that outlives a rebuild."""

import json
import re
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citewell.config import AccessRule, Config
from citewell.errors import IndexMismatchError, StoreError, UsageError
from citewell.progress import OnProgress, Progress, silent
from citewell.store.embedded.database import DamagedError, Database, create, failure
from citewell.store.embedded.identity import FolderIdentity
from citewell.store.location import require_folder, same_folder
from citewell.store.messages import WAITING
from citewell.store.mounts import NO_FOLDER
from citewell.store.protocol import Settings
from citewell.store.serialization import decoded_settings, encoded_settings
from citewell.store.sidecar import SETUP_LOCK

CATALOG = "citewell.db"
_SCHEMA = "CREATE TABLE catalog (folder TEXT NOT NULL, settings TEXT NOT NULL, current TEXT, building TEXT)"
# It is made when first needed, so that a catalog of the first release needs no migration.
_IDENTITY = "CREATE TABLE IF NOT EXISTS identity (one INTEGER PRIMARY KEY, folder TEXT NOT NULL)"


def fresh_name(kind: str) -> str:
    return f"{kind}-{secrets.token_hex(8)}"


def remove_others(parent: Path, kind: str, *kept: str | None) -> list[Path]:
    """Delete directories that `fresh_name` named. Return those that stay, as one in use does on Windows."""
    stale = [
        path
        for path in parent.iterdir()
        if re.fullmatch(rf"{kind}-[0-9a-f]{{16}}", path.name) and path.name not in kept
    ]
    for path in stale:
        shutil.rmtree(path, ignore_errors=True)
    return [path for path in stale if path.exists()]


@contextmanager
def locked(path: Path, on_progress: OnProgress = silent) -> Iterator[None]:
    """Hold a lock against other threads and processes. The system frees it if this process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=0o600)
    try:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            on_progress(Progress(WAITING, 0, 1, "steps"))
            lock.acquire()
            on_progress(Progress(WAITING, 1, 1, "steps"))
    except OSError as error:
        raise failure(error, path.parent) from error
    try:
        yield
    finally:
        lock.release()


def _record(connection: sqlite3.Connection, identity: FolderIdentity) -> None:
    connection.execute(_IDENTITY)
    connection.execute("INSERT OR REPLACE INTO identity VALUES (1, ?)", (json.dumps(identity),))


class IndexCatalog:
    """Says which folder the index is for, which rules are in force, and which directory holds the data."""

    def __init__(self, home: Path, folder: Path | None) -> None:
        self.home = home
        self._database = Database(home / CATALOG, home)
        try:
            self.folder = self._open(folder)
            if folder is not None:
                self.confirm_folder()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise failure(error, home) from error
            raise

    def settings(self) -> Settings:
        return decoded_settings(self._database.value("SELECT settings FROM catalog"))

    def change_settings(self, change: Callable[[Settings], Settings]) -> None:
        with self._database.transaction() as connection:
            kept = decoded_settings(connection.execute("SELECT settings FROM catalog").fetchone()[0])
            connection.execute("UPDATE catalog SET settings = ?", (encoded_settings(change(kept)),))
        self._database.checkpoint_wal()

    def identity(self) -> FolderIdentity | None:
        """Return what the folder was like when it was last seen."""
        if not self._database.rows("SELECT 1 FROM sqlite_master WHERE name = 'identity'"):
            return None
        return FolderIdentity.decoded(self._database.value("SELECT folder FROM identity"))

    def confirm_folder(self) -> None:
        """Record the folder as it is now, or raise if this index is no longer that of the folder at its path."""
        with suppress(StoreError):  # A damaged or read-only index says so when it is used.
            if (own := self._recorded_folder()) != self.folder:
                raise IndexMismatchError(f"{self.folder} has moved to {own}, and its index with it. Open it there.")
            known, now = self.identity(), FolderIdentity.of(self.folder)
            # An index that is only a copy of the folder's text may serve another folder, if the user names it.
            if known and known.is_replaced_at(self.folder) and self._has_users():
                raise IndexMismatchError(
                    f"{self.folder} is not the folder that the index at {self.home} was made for. Use another --index, "
                    f"or give it this one's tokens and uploads: `citewell index --moved-from {self.folder}` on it."
                )
            if now != known and now.inode and (now.files or not known or not known.files):
                with self._database.transaction() as connection:
                    _record(connection, now)
                self._database.checkpoint_wal()

    def move_to(self, folder: Path, change: Callable[[Settings], Settings]) -> None:
        with self._database.transaction() as connection:
            kept = decoded_settings(connection.execute("SELECT settings FROM catalog").fetchone()[0])
            row = json.dumps(str(folder)), encoded_settings(change(kept))
            connection.execute("UPDATE catalog SET folder = ?, settings = ?", row)
            _record(connection, FolderIdentity.of(folder))
        self._database.checkpoint_wal()

    def generations(self) -> tuple[str | None, str | None]:
        """Return the names of the directory that readers use, and of the one that a rebuild is filling."""
        current, building = self._database.rows("SELECT current, building FROM catalog")[0]
        return current, building

    def set_generations(self, current: str | None, building: str | None) -> None:
        with self._database.transaction() as connection:
            connection.execute("UPDATE catalog SET current = ?, building = ?", (current, building))
        self._database.checkpoint_wal()

    def replace_if_damaged(self) -> None:
        """Start a new catalog. The rules that were in force are lost, so it lets no caller in until the owner says."""
        try:
            self._recorded_folder()
        except DamagedError:
            self._database.close()
            self._database = Database(self.home / CATALOG, self.home)
            self._write(self.folder, Settings(Config(rules=(AccessRule("**", ()),))))

    def close(self) -> None:
        self._database.close()

    def _open(self, folder: Path | None) -> Path:
        if not self._database.path.exists():
            if folder is None:
                raise UsageError(f"there is no index at {self.home}. Name its folder too, to make one.")
            self._create(folder)
        try:
            own = self._recorded_folder()
        except DamagedError:
            if folder is None:
                raise
            return folder  # Every use but a rebuild will fail in the same way.
        if folder is not None and not same_folder(own, folder):
            raise IndexMismatchError(
                f"the index at {self.home} belongs to {own}, not {folder}. Name another directory with --index, "
                f"or if the folder has moved, run `citewell index --moved-from {own}` on it."
            )
        return own

    def _has_users(self) -> bool:
        return any((self.home / name).exists() for name in ("tokens.db", "uploads.db"))

    def _create(self, folder: Path) -> None:
        require_folder(folder)
        if self.home.exists() and not self.home.is_dir():
            raise UsageError(f"{self.home} is a file. Give --index a directory.")
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        # A directory that holds other things is not ours to close; all that goes into it is private by itself.
        if not any(self.home.iterdir()):
            with suppress(PermissionError):
                self.home.chmod(0o700)
        with locked(self.home / SETUP_LOCK):
            if not self._database.path.exists():
                self._write(folder, Settings())

    def _write(self, folder: Path, settings: Settings) -> None:
        recorded = NO_FOLDER if folder == self.home / NO_FOLDER else str(folder)  # So that it moves with the index.
        row = "INSERT INTO catalog (folder, settings) VALUES (?, ?)"
        create(self._database.path, _SCHEMA, row, json.dumps(recorded), encoded_settings(settings))

    def _recorded_folder(self) -> Path:
        return self.home / str(json.loads(self._database.value("SELECT folder FROM catalog")))
