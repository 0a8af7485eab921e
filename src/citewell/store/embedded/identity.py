"""Tells a folder from a copy of it and from its successor, without writing in it."""

import ctypes
import json
import os
import struct
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

SAMPLE = 64
_MOST_FOLDERS, _MOST_ENTRIES, _FILES_A_FOLDER = 32, 200, 16
_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_OFFSET = -100, 0x800, 256, 80


class FolderIdentity(NamedTuple):
    """What a rename keeps and no copy has."""

    inode: int
    """0 if it is not known."""
    born: int
    """In nanoseconds, or 0 if the file system does not say. An inode alone is soon given to another folder."""
    files: dict[str, str]
    """The signatures of a sample of its files."""

    @classmethod
    def of(cls, folder: Path) -> Self:
        return cls(*_node(folder), dict(islice(_sample(folder), SAMPLE)))

    @classmethod
    def decoded(cls, encoded: str) -> Self:
        return cls(*json.loads(encoded))

    def is_at(self, folder: Path) -> bool:
        """Whether `folder` is this very folder, whatever it is called now."""
        inode, born = _node(folder)
        if not inode or self.inode not in (0, inode):
            return False
        if self.born and born:
            return self.born == born
        untouched = sum(_signature(folder / source) == known for source, known in self.files.items())
        return untouched > (0 if self.inode else len(self.files) // 2)

    def resembles(self, folder: Path) -> bool:
        """Whether `folder` has at least half of the files, by name, as a new checkout or a restored backup would."""
        return sum(os.path.lexists(folder / source) for source in self.files) * 2 >= len(self.files)

    def is_replaced_at(self, folder: Path) -> bool:
        """Whether an unrelated folder is there. An empty one may be the mount point of a drive that is away."""
        same = self.inode and (self.inode, self.born) == _node(folder)
        return not (same or self.resembles(folder)) and any(_sample(folder))


def _sample(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield a few files from each folder, breadth first."""
    waiting = deque([""])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        prefix = waiting.popleft()
        try:
            with os.scandir(folder / prefix) as listing:
                entries = [entry for entry in islice(listing, _MOST_ENTRIES) if not entry.name.startswith(".")]
                waiting += sorted(f"{prefix}{entry.name}/" for entry in entries if entry.is_dir(follow_symlinks=False))
                sources = sorted(prefix + entry.name for entry in entries if entry.is_file(follow_symlinks=False))
        except OSError:
            continue
        yield from ((source, _signature(folder / source)) for source in sources[:_FILES_A_FOLDER])


def _signature(path: Path) -> str:
    """Return it as `FileState.signature` has it. No copy can be given the same change time."""
    with suppress(OSError):
        status = path.lstat()
        return f"{status.st_size} {status.st_ino if os.name != 'nt' else 0} {status.st_mtime_ns} {status.st_ctime_ns}"
    return "gone"


def _node(path: Path) -> tuple[int, int]:
    """Return a file's inode and time of birth. Its device is left out, since a drive's number changes."""
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    if sys.platform == "linux":
        return status.st_ino, _birth_by_statx(path)
    return status.st_ino, int(getattr(status, "st_birthtime", status.st_ctime if os.name == "nt" else 0) * 1e9)


def _birth_by_statx(path: Path) -> int:
    """Python's own `stat` has no time of birth on Linux."""
    statx, found = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_SIZE)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found):
        return 0
    seconds, nanoseconds = struct.unpack_from("=qI", found, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if struct.unpack_from("=I", found)[0] & _STATX_BTIME else 0
