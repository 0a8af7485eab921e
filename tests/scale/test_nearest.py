"""Vector search past the size at which every vector is compared."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from citewell.models.protocols import quantize
from citewell.store.embedded import bitslices, columns, vectors
from citewell.store.embedded.ranges import Ranges

COUNT, DIMENSIONS, K = 3 * columns.BLOCK + 500, 200, 3


@pytest.fixture(autouse=True)
def _shortlist_early(monkeypatch):
    monkeypatch.setattr(vectors, "EXACT", 1000)


@pytest.fixture(scope="module")
def clustered():
    """Rows around 500 topics, and a query near each of the first few."""
    chance = np.random.default_rng(0)
    topics = chance.standard_normal((500, DIMENSIONS), np.float32)
    rows = topics[chance.integers(0, len(topics), COUNT)] + chance.standard_normal((COUNT, DIMENSIONS), np.float32)
    return rows, topics[:20] + chance.standard_normal((20, DIMENSIONS), np.float32)


@pytest.fixture
def compared(monkeypatch):
    """How many rows each scan compared with the query."""
    counts, scan = [], vectors._distances
    monkeypatch.setattr(vectors, "_distances", lambda *given: counts.append(len(given[-1])) or scan(*given))
    return counts


def written(directory, rows, keys=None, *, cuts=()):
    directory.mkdir(exist_ok=True)
    keys = range(len(rows)) if keys is None else keys.tolist()
    passages = [(key, "a b", row.tobytes()) for key, row in zip(keys, quantize(rows), strict=True)]
    for start, stop in zip([0, *cuts], [*cuts, len(rows)], strict=True):
        list(columns.appended(directory, start, DIMENSIONS, passages[start:stop]))
    return columns.Columns(directory, len(rows), DIMENSIONS)


def nearest(stored, query, visible=None):
    positions = stored.positions(visible or Ranges([(0, stored.stop)]))
    return vectors.nearest(stored, quantize(query), positions, k=K, ties=0)


def truly_nearest(rows, queries):
    rows, queries = quantize(rows).astype(float), quantize(queries).astype(float)
    cosines = np.einsum("qd,rd->qr", queries, rows) / np.linalg.norm(rows, axis=1)
    return np.argsort(-cosines)[:, :K].tolist()


def test_the_nearest_are_found_by_comparing_few_rows(tmp_path, clustered, compared):
    rows, queries = clustered
    stored = written(tmp_path, rows)
    assert [[key for key, _ in nearest(stored, query)] for query in queries] == truly_nearest(rows, queries)
    assert max(compared) < COUNT / 30


def test_every_row_is_compared_when_signs_say_nothing(tmp_path, clustered):
    rows, queries = (part + 10 for part in clustered)
    stored = written(tmp_path, rows)
    assert [{key for key, _ in nearest(stored, q)} for q in queries] == list(map(set, truly_nearest(rows, queries)))


def test_hidden_rows_change_neither_the_result_nor_the_shortlist(tmp_path, clustered, compared):
    rows, queries = clustered
    visible = Ranges([(first, first + 7) for first in range(columns.BLOCK + 3, COUNT - 7, 10)])
    keys = np.flatnonzero(visible.holds(np.arange(COUNT)))
    everything, alone = written(tmp_path / "all", rows), written(tmp_path / "alone", rows[keys], keys)
    among_hidden, shortlists = [nearest(everything, query, visible) for query in queries], compared.copy()
    compared.clear()
    assert among_hidden == [nearest(alone, query) for query in queries]
    assert shortlists == compared
    assert min(shortlists) < visible.size / 4


def test_files_that_grew_in_steps_are_those_written_at_once(tmp_path, clustered):
    rows = clustered[0]
    written(tmp_path / "once", rows)
    written(tmp_path / "steps", rows[::-1][: columns.BLOCK + 5])  # What an indexer that died left behind.
    stored = written(tmp_path / "steps", rows, cuts=(1, columns.BLOCK - 1, columns.BLOCK, 2 * columns.BLOCK + 9))
    for name, size in columns.sizes(COUNT, DIMENSIONS).items():
        content = (tmp_path / "once" / name).read_bytes()
        assert (len(content), content) == (size, (tmp_path / "steps" / name).read_bytes())
    assert stored.length(stored.positions(Ranges([(0, 5), (9000, 9010)]))) == 30


def test_bit_sliced_sums_select_the_largest_and_their_ties():
    chance = np.random.default_rng(0)
    bits, powers = chance.integers(0, 2, (37, 640), np.uint8), chance.integers(0, 3, 37).tolist()
    sums = (bits << np.array(powers)[:, None]).sum(axis=0)
    digits = bitslices.total(zip(powers, np.packbits(bits, axis=1).view(np.uint64), strict=True))
    among = bitslices.from_runs(np.array([[3, 70], [100, 600]]), 640)
    rows = np.r_[3:70, 100:600]
    for count in (1, 20, len(rows)):
        expected = rows[sums[rows] >= np.sort(sums[rows])[-count]]
        assert bitslices.rows_in(bitslices.largest(digits, among, count)).tolist() == expected.tolist()


def test_signs_in_the_released_order_are_not_read_and_the_next_sync_replaces_them(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "BLOCK", 64)
    monkeypatch.setattr(vectors, "EXACT", 10)
    monkeypatch.setattr(vectors, "_LEAST_ROWS_A_HIT", 0)
    opened({"a.jsonl": "\n".join(json.dumps({"id": n, "text": f"note {n} of many"}) for n in range(200))}).close()
    [signs] = (tmp_path / "index").rglob(columns.SIGNS)
    content, former = signs.read_bytes(), signs.rename(signs.with_name(columns.FORMER_SIGNS))
    with closing(sqlite3.connect(signs.parents[1] / "passages.db", isolation_level=None)) as database:
        database.execute("UPDATE state SET seal = replace(seal, ?, ?)", (signs.name, former.name))
    library = opened(sync=False)
    assert library.search("note 77 of many", mode="semantic", rerank=False)[0].record == "77"
    assert not signs.exists()
    library.sync()
    assert (signs.read_bytes(), former.exists(), library.doctor().health.repaired) == (content, False, [])
