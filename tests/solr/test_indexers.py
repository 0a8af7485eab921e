"""Indexers that stall, die or compete, and what they leave behind."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hashed_library import HashingEncoder, everything, found
from internals import solr_of, store_of, view_of

from citewell import IndexMismatchError, ModelError, StoreError
from citewell.store.solr import client, lease

DIES_AT_A_WRITE = """
import os, sys
from hashed_library import InProcess, hashed_library
from citewell.store.solr.client import Docs

def update(self, commands, update=Docs.update, **params):
    update(self, commands, **params)
    if sys.argv[3] in repr(commands):
        os._exit(9)

Docs.update = update
hashed_library(sys.argv[1], sys.argv[2], executor=InProcess()).sync()
"""


def notes(word, count=3):
    return {f"{number}.md": f"Note {number} is {word}." for number in range(count)}


def shown(library, at=None):
    return everything(view_of(library, at=at), ["note old new stalled"])


@pytest.mark.parametrize("write", ["is new", "'removed'", "'changes'"], ids=["adding", "tombstoning", "publishing"])
def test_an_indexer_that_dies_changes_nothing(opened, folder, monkeypatch, write):
    library = opened(notes("old"))
    before = shown(library)
    command = [sys.executable, "-c", DIES_AT_A_WRITE, folder(notes("new", 4)), library.index, write]
    assert subprocess.run(command, cwd=Path(__file__).parent.parent).returncode == 9
    solr_of(library).docs.update({"commit": {"softCommit": True}})
    assert (shown(opened.without_folder()), len(library.versions())) == (before, 1)
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.5)
    folder({"0.md": notes("old")["0.md"]})
    library.sync()
    assert (found(library, "old"), found(library, "new")) == (["0.md"], ["1.md", "2.md", "3.md"])
    assert (shown(library, 1), view_of(library).count()) == (before, 4)


@pytest.mark.parametrize("write", ["is stalled", "'removed'"], ids=["adding", "tombstoning"])
def test_what_a_deposed_indexer_writes_afterwards_does_not_count(opened, folder, monkeypatch, write):
    library, stalled, go_on = opened(notes("old")), threading.Event(), threading.Event()
    before, update = shown(library), client.Docs.update

    def stalling(self, commands, **params):
        if write in repr(commands) and not stalled.is_set():
            stalled.set()
            go_on.wait()
        update(self, commands, **params)

    monkeypatch.setattr(client.Docs, "update", stalling)
    monkeypatch.setattr(lease.Lease, "heartbeat", lambda self, over: None)
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.5)
    with ThreadPoolExecutor(1) as pool:
        deposed = pool.submit(opened(notes("stalled"), sync=False).sync)
        try:
            assert stalled.wait(120)
            after = shown(opened(notes("new")))
        finally:
            go_on.set()
        with pytest.raises(StoreError, match="another indexer took over"):
            deposed.result()
    solr_of(library).docs.update({"commit": {"softCommit": True}})
    assert (shown(library, 1), shown(library), library.sync().version) == (before, after, 2)
    assert (len(found(library, "new")), view_of(library).count()) == (3, 3)


def test_indexers_wait_for_one_another(opened):
    inside, told = threading.Event(), threading.Event()
    slow = HashingEncoder(before_batch=lambda texts: inside.set() or told.wait(120))
    first = opened(notes("new"), sync=False, encoder=slow)
    second = opened(sync=False, on_progress=lambda progress: "Waiting" in progress.task and told.set())
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(first.sync)
        assert inside.wait(120)
        reports = second.sync(), running.result()
    assert (told.is_set(), [(report.version, report.embedded) for report in reports]) == (True, [(1, 0), (1, 3)])


def test_a_rebuild_with_another_encoder_shows_nothing_until_it_is_whole(opened):
    library = opened(notes("old", 200))
    before = everything(view_of(library).narrowed(path="1?.md"), ["note"])

    def fail_later(texts):
        if encoder.embedded:
            raise ModelError("the server went away.")

    encoder = HashingEncoder("other", dimensions=200, before_batch=fail_later)
    with pytest.raises(IndexMismatchError, match="--rebuild"):
        opened(encoder=encoder)
    with pytest.raises(ModelError):
        opened(sync=False, encoder=encoder).sync(rebuild=True)
    assert everything(view_of(library).narrowed(path="1?.md"), ["note"]) == before
    library = opened(sync=False, encoder=HashingEncoder("other", dimensions=200))
    report = library.sync(rebuild=True)
    assert (report.version, len(report.added), report.embedded) == (2, 200, 200 - len(encoder.embedded))
    library.sync()
    assert solr_of(library).docs.count(["kind:passage"]) == 200


def test_pruning_leaves_no_trace_in_solrs_files_and_stops_its_readers(opened, folder):
    library = opened({"a.md": "The code is xqzzyk.", "t.csv": "a,b\n1,2\n3,4\n", "b.md": "Stays."})
    store_of(library).runs.add("r", "c", None, 1, "It is xqzzyk.")
    old = view_of(library)
    (folder({"a.md": "No code."}) / "t.csv").unlink()
    library.sync()

    def holding():
        files = Path(os.environ["CITEWELL_TEST_SOLR_DIR"]).glob("*/data/tests-0*/data/*/*")
        return [path for path in files if b"xqzzyk" in _bytes(path)]

    assert holding()
    assert library.prune() == [1]
    assert holding() == []
    assert [solr_of(library).blobs.count([f"kind:{kind}"]) for kind in ("originals", "tables")] == [2, 0]
    with pytest.raises(StoreError, match="erased meanwhile"):
        old.by_keywords({"xqzzyk": 1}, k=1)


def _bytes(path):
    try:
        return path.read_bytes()
    except OSError:  # A merge has just deleted it.
        return b""
