"""SQLite's and DuckDB's write-ahead logs and journals. While one holds changes, the database file is incomplete."""

import os
import stat
from collections.abc import Container
from contextlib import suppress

from citewell.ingest.formats import is_database

_COMPANIONS = ("-wal", "-shm", "-journal", ".wal")
_REMEDIES = {
    "-wal": "close the program that has it open, or run PRAGMA wal_checkpoint(TRUNCATE) in it",
    ".wal": "close the program that has it open, or run CHECKPOINT in it",
    "-journal": "let the write finish, or open it once with sqlite3",
}


def is_companion(name: str, siblings: Container[str]) -> bool:
    """Whether a file is the log of a database beside it."""
    owners = (name.removesuffix(suffix) for suffix in _COMPANIONS if name.endswith(suffix))
    return any(owner in siblings and is_database(owner) for owner in owners)


def pending_changes(path: str) -> str | None:
    """Return why the file at `path` cannot be read now, if it is a database whose log holds changes."""
    for suffix, remedy in _REMEDIES.items() if is_database(path) else ():
        if _holds_changes(path + suffix, suffix):
            return f"some of its changes are still in the {suffix} file beside it; {remedy}"
    return None


def _holds_changes(log: str, suffix: str) -> bool:
    try:
        status = os.stat(log)  # noqa: PTH116 - the walk keeps paths as strings, for speed
    except OSError:
        return False
    if not (stat.S_ISREG(status.st_mode) and status.st_size):
        return False
    if suffix == "-journal":  # In the PERSIST mode, a finished one stays, with its header zeroed.
        with suppress(OSError), open(log, "rb") as file:  # noqa: PTH123
            return any(file.read(8))
    return True
