"""Opens a store of either kind. Each is imported only when it is used, which keeps start-up quick."""

from pathlib import Path
from typing import TYPE_CHECKING

from citewell.errors import UsageError
from citewell.store.location import default_index, index_directory, is_address
from citewell.store.mounts import NO_FOLDER
from citewell.store.protocol import Store

if TYPE_CHECKING:
    from citewell.store.solr import SolrStore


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
