"""Which store belongs to a folder."""

import hashlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from citewell.errors import UsageError
from citewell.settings import data_dir, expanded
from citewell.store.protocol import Store
from citewell.store.sources import NO_FOLDER

if TYPE_CHECKING:
    from citewell.store.solr import SolrStore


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


def make_without_folder(index: str | Path | None) -> None:
    """Make an index that has no folder, unless there is an index there already. One in Solr needs a folder."""
    if is_address(index):
        return
    directory = default_index() if index is None else index_directory(None, index)
    if not (directory / "citewell.db").exists():
        try:
            directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            (directory / NO_FOLDER).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make an index at {directory}: {error.strerror}.") from None
        open_store(directory, directory / NO_FOLDER).close()


def elsewhere(machine: str, folder: str) -> Path:
    """Return the name of a folder that is not at hand. It is no path here, whatever this machine has at that path."""
    return Path(f"{machine}:{folder}")


def is_elsewhere(folder: Path) -> bool:
    return not folder.is_absolute()


def is_at_hand(folder: Path) -> bool:
    return os.path.exists(folder)  # noqa: PTH110 - Path.exists raises when a folder above it is closed


def base_of(folder: Path) -> Path:
    """Return what a library's sources are relative to: its folder, or the one that holds its one file."""
    return folder.parent if os.path.isfile(folder) else folder  # noqa: PTH113 - Path.is_file can raise too


def require_folder(folder: Path) -> None:
    if is_elsewhere(folder):
        raise UsageError(f"this index was opened without its folder, {folder}. Name the folder too, where it is.")
    if not is_at_hand(folder):
        raise UsageError(f"there is no folder or file {folder}. Check the path, and that its drive is mounted.")


def open_store(directory: Path, folder: Path | None, moved_from: Path | None = None) -> Store:
    """Open the store in `directory`. With a folder that exists, make one unless it had one before it was moved."""
    from citewell.store.embedded import EmbeddedStore, relocation

    if folder and moved_from:
        relocation.point(directory, folder, moved_from)
    elif folder:
        relocation.follow(directory, folder)
    return EmbeddedStore(directory, folder)


def open_address(address: str, folder: Path | None, moved_from: Path | None = None) -> "SolrStore":
    """Open the store in Solr. With a folder that exists, make one if there is none."""
    from citewell.store.solr import SolrStore
    from citewell.store.solr.address import parse

    return SolrStore(parse(address), folder, moved_from)
