"""What the embedded store compresses comes back whole, is erased, and is checked."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import StoreError
from citewell.store.embedded import compression

POLICY = " ".join(f"Staff of grade {grade} may carry over {grade + 3} days of vacation." for grade in range(8))
TEXTS = st.tuples(st.text(), st.integers(0, 9)).map(lambda pair: pair[0] * pair[1])


def query(index, sql, *values):
    with closing(sqlite3.connect(next(index.rglob("passages.db")), isolation_level=None)) as database:
        return database.execute(sql, values).fetchall()


@given(TEXTS, TEXTS, TEXTS)
def test_any_text_comes_back(text, terms, around):
    terms = " ".join(terms.split())
    stored = compression.pack_passage(text, terms)
    assert compression.unpack_passage(*stored) == (text, terms)
    assert compression.unpack_document(compression.pack_document(around + text, text), stored[0]) == around + text


@given(st.integers(1, 40), st.integers(0, 30), st.integers(0, 30))
def test_any_rows_come_back_packed_or_plain(dimensions, varied, zeros):
    rows = np.zeros((1 + varied + zeros, dimensions), np.int8)
    rows[: 1 + varied] = np.random.default_rng(varied).integers(-128, 128, (1 + varied, dimensions))
    for stored in (compression.pack_vectors(rows), rows.tobytes()):
        assert stored[:dimensions] == rows[0].tobytes()
        assert np.array_equal(compression.unpack_vectors(stored, dimensions), rows)


def test_a_record_is_stored_once(opened, tmp_path):
    text = " ".join(f"{word:x}" for word in np.random.default_rng(0).integers(1 << 24, size=30))
    library = opened({"a.jsonl": json.dumps({"id": 1, "text": text})})
    assert text in library.read("a.jsonl")
    assert query(tmp_path / "index", "SELECT length(text) FROM documents")[0][0] < len(text) / 4


def test_pruning_erases_compressed_text(opened, folder, tmp_path):
    library, index = opened({"a.md": POLICY, "b.md": "Stays."}), tmp_path / "index"
    frames = [text for (text,) in query(index, "SELECT text FROM passages WHERE typeof(text) = 'blob'")]
    folder({"a.md": "No policy."})
    library.sync()

    def held():
        return [any(frame in path.read_bytes() for path in index.rglob("*") if path.is_file()) for frame in frames]

    assert set(held()) == {True}
    library.prune()
    assert set(held()) == {False}


@pytest.mark.parametrize("table", ["passages", "documents"])
def test_damage_inside_a_value_is_found_and_never_read(opened, tmp_path, table):
    library = opened({"a.md": POLICY})
    rowid, frame = query(tmp_path / "index", f"SELECT rowid, text FROM {table}")[0]
    harmed = frame[:-6] + bytes([frame[-6] ^ 1]) + frame[-5:]
    query(tmp_path / "index", f"UPDATE {table} SET text = ? WHERE rowid = ?", harmed, rowid)
    with pytest.raises(StoreError, match="--rebuild"):
        library.read("a.md")
    assert "--rebuild" in library.doctor().health.problems[0]
