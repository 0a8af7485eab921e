"""Fixtures shared by the tests of the stores and of sync."""

import os
from contextlib import closing, contextmanager, suppress

import pytest
from hashed_library import InProcess, hashed_library

from citewell.sync import batches

NODES = os.environ.get("CITEWELL_TEST_SOLR")
needs_solr = pytest.mark.skipif(not NODES, reason="needs a Solr cluster: run it through .ci/solr")
embedded_only = pytest.mark.parametrize("opened", ["embedded"], indirect=True)


def empty_solr(name):
    """Return the address of a library that does not exist. Emptying collections is much faster than making them."""
    from citewell.store.solr.address import parse
    from citewell.store.solr.client import Client, Docs, MissingError

    address = parse(f"solr://{NODES}/{name}")
    with closing(Client(address)) as client, suppress(MissingError):
        for collection in (address.blobs, address.name):
            Docs(client, collection).delete("*:*", softCommit="true")
    return str(address)


@contextmanager
def interrupted_after(passages):
    """Expect a sync that Ctrl-C stops once it has written so many passages. Yield a list of those written."""
    written, write = [], batches.Batches._write

    def until_enough(self, batch):
        if len(written) >= passages:
            raise KeyboardInterrupt
        write(self, batch)
        written.extend(entry for piece in batch.pieces for entry in piece.passages)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batches, "_TIMES_WITHOUT_VECTORS", 1)
        patch.setattr(batches.Batches, "_write", until_enough)
        yield written


class Opener:
    """Writes the files, and returns a synced library with a hashing encoder."""

    def __init__(self, folder, directory, *, solr):
        self.solr, self.libraries = solr, []
        self._folder, self._directory, self._addresses = folder, directory, {}

    def __call__(self, files=None, *, sync=True, root=None, index="index", **options):
        library = self._open(root or self._folder(files or {}), index, **options)
        if sync:
            library.sync()
        return library

    def without_folder(self, **options):
        return self._open(None, "index", **options)

    def location(self, index="index"):
        if not self.solr:
            return self._directory / index
        if index not in self._addresses:
            self._addresses[index] = empty_solr(f"tests-{len(self._addresses)}")
        return self._addresses[index]

    def _open(self, root, index, **options):
        self.libraries.append(hashed_library(root, self.location(index), **{"executor": InProcess(), **options}))
        return self.libraries[-1]


def _opener(request, folder, tmp_path, monkeypatch):
    opener = Opener(folder, tmp_path, solr=getattr(request, "param", None) == "solr")
    if opener.solr:
        monkeypatch.setattr("citewell.store.solr.gc.GRACE_SECONDS", 0.1)
    yield opener
    for library in opener.libraries:
        library.close()


opened = pytest.fixture(_opener, name="opened")
# A module that imports one of these has it as `opened`.
on_solr = pytest.fixture(_opener, name="opened", params=[pytest.param("solr", marks=needs_solr)])
on_both_stores = pytest.fixture(_opener, name="opened", params=["embedded", pytest.param("solr", marks=needs_solr)])
