"""What a store keeps beside its passages: tables, runs and blobs."""

import hashlib
import random

import duckdb
import pytest
from hashed_fixtures import on_both_stores
from internals import store_of, view_of

from citewell import Caller
from citewell.store import runs

__all__ = ["on_both_stores"]

ANA, OWNER_BY_NAME = Caller("ana", ["staff"]), Caller("owner")


def test_a_table_is_profiled_over_the_rows_that_its_caller_may_read(opened, folder):
    library = opened({"pay.csv": "name,wage,access\nAnn Lee,10,staff\nBob Roy,900,hr\nCy Fox,20,staff\n"})
    folder({"pay.csv": "name,wage\nAnn Lee,30\n"})
    library.sync()
    [whole], [part] = (view_of(opened.without_folder(), caller, 1).tables() for caller in (None, ANA))
    assert (whole.rows, whole.readable, whole.columns[1].high) == (3, None, "900")
    assert (part.rows, part.readable, part.columns[1].high) == (2, ((0, 1), (2, 3)), "20")
    assert duckdb.sql("SELECT sum(wage) FROM read_parquet(?)", params=[str(whole.file)]).fetchall() == [(930,)]
    library.prune()
    assert (whole.file.exists(), [table.rows for table in library.tables()]) == (False, [1])


def test_runs_belong_to_their_caller_and_their_conversation(opened):
    log = store_of(opened(sync=False)).runs
    for id, conversation, caller in [("a", "x", ANA), ("b", "y", None), ("c", "x", ANA), ("d", "z", OWNER_BY_NAME)]:
        log.add(id, conversation, caller, 1 if id < "c" else 2, id.upper())
    assert ["".join(log.newest(who)) for who in (None, ANA, OWNER_BY_NAME)] == ["DCBA", "CA", "D"]
    assert ["".join(log.newest(ANA, id=id)) for id in ("a", "b", "*", "\ud800")] == ["A", "", "", ""]
    assert ["".join(log.conversation(id, ANA)) for id in ("a", "x", "last", "y", "* OR *")] == ["AC"] * 3 + [""] * 2
    assert (log.conversation("c", ANA, before=True), log.conversation("x", None)) == (["A"], [])
    assert (log.erase("y", ANA), log.erase("a", ANA), log.keep_versions([2]), log.erase("z", None)) == (0, 1, 1, 1)
    assert list(log.newest(None)) == ["C"]


@pytest.mark.parametrize(("limit", "value"), [("MOST_RUNS", 2), ("MOST_BYTES", 290_000)])
def test_the_oldest_runs_make_room(opened, monkeypatch, limit, value):
    monkeypatch.setattr(runs, limit, value)
    log = store_of(opened(sync=False)).runs
    for id in "abcd":
        log.add(id, id, None, 1, id * 100_000)
    assert [body[0] for body in log.newest(None)] == ["d", "c"]


def test_a_blob_store_gives_back_what_it_was_given(opened, monkeypatch):
    monkeypatch.setattr("citewell.store.solr.blobs.PART", 1000)
    store, dice = store_of(opened(sync=False)), random.Random(0)
    blobs, values = store.blobs("uploads"), {"a,b": b"", 'é "${x}" *': dice.randbytes(2500), "c": b"short"}
    blobs.put("c", dice.randbytes(3000))
    for key, value in values.items():
        blobs.put(key, value)
    assert {key: blobs.get(key) for key in values} == values
    blobs.delete("a,b")
    del values["a,b"]
    assert blobs.listing() == {key: (len(value), hashlib.sha256(value).hexdigest()) for key, value in values.items()}
    assert (blobs.get("a,b"), store.blobs("tokens").get("c")) == (None, None)
