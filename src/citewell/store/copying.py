"""Copies an embedded index into Solr. Readers there see nothing until all of it has arrived."""

import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from citewell.errors import UsageError
from citewell.progress import OnProgress, Progress
from citewell.store.blobs import BlobStore
from citewell.store.embedded import EmbeddedStore
from citewell.store.embedded.export import Embed
from citewell.store.grids import CELLS, GRIDS
from citewell.store.location import base_of, is_address, require_folder
from citewell.store.mounts import MIRRORS
from citewell.store.opening import open_address
from citewell.store.policy import Policy
from citewell.store.protocol import FileState, Piece, Store
from citewell.store.solr import SolrStore
from citewell.store.solr.client import chunks
from citewell.store.solr.entries import Rows
from citewell.store.solr.writer import SolrWriter
from citewell.store.sources import SOURCE_BLOBS, located
from citewell.store.uploads import is_upload
from citewell.types import Caller

AboutRun = Callable[[str], tuple[str, str, Caller | None, int]]
"""Returns a stored run's id, conversation, caller and version."""
_PASSAGES = 1000


@dataclass(frozen=True, slots=True)
class Copied:
    """What a copy holds."""

    index: str
    version: int
    sources: int
    passages: int
    runs: int
    without_original: list[str]
    """Sources whose files have changed or gone since they were indexed. The next sync sees to them."""


def copy(source: Store, policy: Policy, address: str, about: AboutRun, embed: Embed, on_progress: OnProgress) -> Copied:
    if not isinstance(source, EmbeddedStore):
        raise UsageError("only an index on this machine can be copied. For one in Solr, use Solr's own backup.")
    if not is_address(address):
        raise UsageError("an index is copied into Solr. Give an address such as solr://HOST:8983/NAME.")
    require_folder(source.folder)  # The original files come from there, and so do its parent folders' rules.
    unfinished = UsageError("this index has an unfinished sync, or none yet. Run `citewell index` on its folder first.")
    if (encoder := source.encoder()) is None:
        raise unfinished
    with source.writing(encoder, rebuild=False, on_progress=on_progress) as locked:
        config = policy.current().config
        view = source.view(None, None, config)
        if view.partial or view.pending() or not view.version or locked.unpublished():
            raise unfinished
        with (
            closing(open_address(address, source.folder)) as target,
            target.writing(encoder, rebuild=False, on_progress=on_progress) as writer,
        ):
            if not writer.begin_at(view.version):
                raise UsageError(f"{target.location} already holds a library. End the address in a new name.")
            runs = _copy_metadata(source, target, about)
            files = locked.files()
            lacking = _copy_sources(source, writer, files, view.count(), embed, on_progress)
            writer.publish(config.rules)
            sources = sum(file.content is not None for file in files.values())
            return Copied(target.location, view.version, sources, view.count(), runs, lacking)


def _copy_metadata(source: Store, target: SolrStore, about: AboutRun) -> int:
    """Copy all that is not searched, and return the number of runs."""
    target.change_settings(lambda _: source.settings())
    Policy(target, None).current()
    for name in ("tokens", "uploads", "uploaders", "feedback", "dismissed", GRIDS, CELLS, SOURCE_BLOBS):
        _copy_blobs(source.blobs(name), target.blobs(name))
    if (source.home / MIRRORS).exists():
        target.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copytree(source.home / MIRRORS, target.home / MIRRORS, dirs_exist_ok=True)
    bodies = list(source.runs.newest(None))
    target.runs.erase(None, None)
    target.runs.extend((*about(body), body) for body in reversed(bodies))
    return len(bodies)


def _copy_blobs(source: BlobStore, target: BlobStore) -> None:
    wanted, there = source.listing(), target.listing()
    for key in there.keys() - wanted.keys():
        target.delete(key)
    for key, stored in wanted.items():
        if stored != there.get(key) and (value := source.get(key)) is not None:
            target.put(key, value)


def _copy_sources(
    source: EmbeddedStore,
    writer: SolrWriter,
    files: dict[str, FileState],
    total: int,
    embed: Embed,
    on_progress: OnProgress,
) -> list[str]:
    """Write what an interrupted copy has not. Return the sources whose originals are unavailable."""
    there = writer.files()
    writer.forget(there.keys() - files.keys())
    pieces: list[Piece] = []
    vectors: dict[bytes, Rows] = {}
    finished: list[FileState] = []
    lacking, done, sent = [], 0, 0
    for piece, rows in source.export(embed):
        file, done = files[piece.revision.source], done + len(piece.passages)
        if there.get(file.source) == file:
            continue
        for table, _ in piece.tables:
            shutil.copyfile(table.file, writer.table_directory() / table.file.name)
        pieces.append(piece)
        vectors |= rows
        if piece.last and not (file.problem or is_upload(file.source) or _copy_original(source, file, writer)):
            lacking.append(file.source)
            file = file._replace(digest="", settled=False)
        finished += [file] if piece.last else []
        if done - sent >= _PASSAGES:
            writer.write(pieces, vectors, finished)
            pieces, vectors, finished, sent = [], {}, [], done
            on_progress(Progress("Copying", min(done, total - 1), total, "passages"))
    writer.write(pieces, vectors, finished)
    for page in chunks(file for file in files.values() if file.content is None):
        writer.write([], {}, page)
    on_progress(Progress("Copying", total, total, "passages"))
    return sorted(lacking)


def _copy_original(store: Store, file: FileState, writer: SolrWriter) -> bool:
    root, prefix = located(store, file.source)
    path = base_of(root) / file.source.removeprefix(prefix)
    with suppress(OSError):
        return path.is_file() and writer.copy_original(file.digest, path)
    return False
