"""Keeps an index with its folder when the folder moves, and from any other folder that takes its place."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from citewell.errors import IndexMismatchError, StoreError, UsageError
from citewell.store.embedded.database import failure
from citewell.store.embedded.directory import CATALOG, IndexCatalog, locked
from citewell.store.embedded.generation import Generation
from citewell.store.embedded.identity import SAMPLE, FolderIdentity
from citewell.store.location import index_directory, is_at_hand, require_folder, same_folder
from citewell.store.policy import after_move

_log = logging.getLogger("citewell")


class _Index(NamedTuple):
    home: Path
    folder: Path
    identity: FolderIdentity

    def has_moved_to(self, folder: Path) -> bool:
        """A folder that is mounted in two places has not moved."""
        return self.identity.is_at(folder) and (self.folder == folder or not self.identity.is_at(self.folder))


def follow(home: Path, folder: Path) -> None:
    """If the folder has moved or been replaced, give it the right index at `home`."""
    own = _read(home)
    if not is_at_hand(folder) or (own is None and _has_catalog(home)):  # Opening it will say what is wrong.
        return
    if home != index_directory(folder, None):
        if own and not same_folder(own.folder, folder) and own.has_moved_to(folder):
            _move(own, home, folder)
    elif own is None or own.folder != folder or own.identity.is_replaced_at(folder):
        _find_default(home, folder)


def point(home: Path, folder: Path, old: Path) -> None:
    """Give `folder` the index that `old` had, for `--moved-from`."""
    require_folder(folder)
    if home != index_directory(folder, None):
        with closing(IndexCatalog(home, None)) as catalog:
            if catalog.folder not in (old, folder):
                raise IndexMismatchError(f"the index at {home} belongs to {catalog.folder}, not {old}.")
            catalog.move_to(folder, lambda kept: after_move(kept, old, folder))
        return
    theirs = [index for index in _defaults(home) if index.folder == old and index.home != home]
    if not theirs:
        raise UsageError(f"no other index belongs to {old}. Check the path, or name the index too with --index.")
    with locked(home.parent / "moves.lock"):
        _move(max(theirs, key=lambda index: index.identity.resembles(folder)), home, folder)


def _find_default(home: Path, folder: Path) -> None:
    if not home.parent.exists():
        return
    with locked(home.parent / "moves.lock"):
        own = _read(home)
        if own and own.folder == folder and not own.identity.is_replaced_at(folder):  # Another process saw to it.
            return
        indexes = list(_defaults(home))
        if moved := next((index for index in indexes if index.has_moved_to(folder)), None):
            _move(moved, home, folder)
        elif own and own.folder == folder:
            _start_new_index(own)
        elif not own and (like := next((index for index in indexes if _may_have_become(index, folder)), None)):
            _log.warning(
                "warning: %s has the files of %s, which is gone, but may be a copy. It gets a new index, with no "
                "tokens. To give it the old one, run `citewell index %s --moved-from %s`.",
                *(folder, like.folder) * 2,
            )


def _may_have_become(index: _Index, folder: Path) -> bool:
    """A move to another drive is a copy and a deletion."""
    return bool(index.identity.files) and index.identity.resembles(folder) and not is_at_hand(index.folder)


def _start_new_index(own: _Index) -> None:
    with closing(IndexCatalog(own.home, None)) as catalog:
        rules_file = catalog.settings().path
    _archive(own.home)
    with closing(IndexCatalog(own.home, own.folder)) as catalog:  # Forgetting a --config would open what it closes.
        catalog.change_settings(lambda new: new._replace(path=rules_file))
    _log.warning(
        "warning: %s is not the folder that was indexed there, so it gets a new index, with no tokens. The old one "
        "waits for its own folder. To use it here, run `citewell index %s --moved-from %s`.",
        *(own.folder,) * 3,
    )


def _move(index: _Index, home: Path, folder: Path) -> None:
    """The rename comes first: if the process dies after it, the folder's identity still finds the index."""
    if index.home != home:
        if home.exists():
            _log.warning("note: the index that %s had until now is kept at %s.", folder, _archive(home))
        _rename(index.home, home)
    with closing(IndexCatalog(home, None)) as catalog:
        catalog.move_to(folder, lambda kept: after_move(kept, index.folder, folder))
    _log.warning("note: %s has the index that was made for %s, with its tokens and runs.", folder, index.folder)


def _archive(home: Path) -> Path:
    return _rename(home, home.with_name(f"{home.name}-former-{secrets.token_hex(4)}"))


def _rename(home: Path, target: Path) -> Path:
    try:
        return home.rename(target)
    except OSError as error:
        raise failure(error, home) from error


def _defaults(home: Path) -> Iterator[_Index]:
    """Yield the indexes beside `home`: those in use first, and then those set aside, latest first."""
    ranked = []
    for catalog in home.parent.glob(f"*/{CATALOG}"):
        with suppress(OSError):
            ranked.append(("-former-" in catalog.parent.name, -catalog.stat().st_mtime_ns, catalog.parent))
    for *_, each in sorted(ranked):
        with suppress(UsageError):
            if index := _read(each):
                yield index


def _has_catalog(home: Path) -> bool:
    return is_at_hand(home / CATALOG)


def _read(home: Path) -> _Index | None:
    if _has_catalog(home):
        with suppress(StoreError), closing(IndexCatalog(home, None)) as catalog:
            return _Index(home, catalog.folder, catalog.identity() or _identity_from_files(catalog))
    return None


def _identity_from_files(catalog: IndexCatalog) -> FolderIdentity:
    """The first release recorded no identity, but its signatures of files serve."""
    rows = []
    if name := catalog.generations()[0]:
        with suppress(StoreError), closing(Generation(catalog.home, name)) as current:
            sql = "SELECT source, signature FROM files WHERE source NOT LIKE '.%' ORDER BY digest LIMIT ?"
            rows = current.database.rows(sql, SAMPLE)
    return FolderIdentity(0, 0, dict(rows))
