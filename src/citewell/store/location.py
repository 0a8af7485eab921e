"""Where a library's index and folder are."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from citewell.errors import UsageError
from citewell.settings import data_dir, expanded


def is_address(index: str | Path | None) -> bool:
    """Whether `index` is meant as an address. A `Path` made of one has lost a slash."""
    return bool(re.match(r"[a-zA-Z][a-zA-Z0-9+]+://|(?i:solr(\+\w+)?):[/\\]", str(index)))


def index_directory(folder: Path | None, index: str | Path | None) -> Path:
    """Return the directory that `index` names, or else the folder's own one in the user's data directory."""
    if index is not None:
        if is_address(index) or index == "":
            raise UsageError("an index is a directory, or a solr:// address. Give --index one of those.")
        return Path(os.path.realpath(expanded(index)))
    if folder is None:
        if default_index().exists():
            return default_index()
        raise UsageError("name the folder to read with --in, or an existing index with --index.")
    label = re.sub(r"[^A-Za-z0-9]+", "-", folder.name).strip("-")[:40] or "folder"
    digest = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:12]
    return Path(os.path.realpath(data_dir() / "indexes" / f"{label}-{digest}"))


def default_index() -> Path:
    """Return the index of the user's own library of sources, which has no folder."""
    return Path(os.path.realpath(data_dir() / "indexes" / "default"))


def elsewhere(machine: str, folder: str) -> Path:
    """Return the name of a folder that is not at hand. It is no path here, whatever this machine has at that path."""
    return Path(f"{machine}:{folder}")


def is_elsewhere(folder: Path) -> bool:
    return not folder.is_absolute()


def is_at_hand(folder: Path) -> bool:
    return os.path.exists(folder)  # noqa: PTH110 - Path.exists raises when a folder above it is closed


def same_folder(one: Path, other: Path) -> bool:
    """Whether two paths are one folder, also on a file system that ignores case."""
    with suppress(OSError):
        return one == other or one.samefile(other)
    return False


def base_of(folder: Path) -> Path:
    """Return what a library's sources are relative to: its folder, or the one that holds its one file."""
    return folder.parent if os.path.isfile(folder) else folder  # noqa: PTH113 - Path.is_file can raise too


def require_folder(folder: Path) -> None:
    if is_elsewhere(folder):
        raise UsageError(f"this index was opened without its folder, {folder}. Name the folder too, where it is.")
    if not is_at_hand(folder):
        raise UsageError(f"there is no folder or file {folder}. Check the path, and that its drive is mounted.")
