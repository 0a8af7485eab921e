"""LanceDB's steps of million.py, run with the peers' Python: python million_lancedb.py STEP JOB RESULT.json

It gets the texts and vectors that citewell holds, an IVF index of 8-bit vectors with the square root of their number
as partitions, and its own full-text index, and fuses the two by reciprocal rank, which is its default.
"""

import json
import math
import os
import sqlite3
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import zstandard

os.environ["LANCEDB_LOG"] = "error"  # It warns at each hybrid query that selects columns.
import lancedb
from lancedb.index import FTS, IvfSq

# Partitions probed, and how many times the wanted number of vectors are compared again in float32.
SETTINGS = ((20, 0), (150, 0), (400, 3), (1000, 3))
HITS, NEIGHBOURS = 5, 50
_CURRENT = """
    SELECT record, title, text, substr(rows, 1, ?) FROM passages
    CROSS JOIN revisions ON first = revision CROSS JOIN vectors ON vectors.id = vector WHERE removed IS NULL
"""


def unit(rows: np.ndarray) -> np.ndarray:
    return (rows / np.linalg.norm(rows.astype(np.float32), axis=-1, keepdims=True)).astype(np.float32)


def plain(text: str | bytes) -> str:
    """Undo `citewell.store.embedded.compression.pack_passage`."""
    return text if isinstance(text, str) else zstandard.decompress(text).decode().rpartition("\n")[0]


def load(job: dict, place: Path) -> dict:
    with closing(sqlite3.connect(next(place.glob("index/*/passages.db")), check_same_thread=False)) as database:
        dimensions = json.loads(database.execute("SELECT encoder FROM state").fetchone()[0])[2]
        schema = pa.schema({"record": pa.string(), "text": pa.string(), "vector": pa.list_(pa.float32(), dimensions)})
        cursor = database.execute(_CURRENT, (dimensions,))

        def batches():
            while rows := cursor.fetchmany(20_000):
                records, titles, stored, vectors = zip(*rows, strict=True)
                texts = [f"{title}\n{plain(text)}" for title, text in zip(titles, stored, strict=True)]
                flat = unit(np.frombuffer(b"".join(vectors), np.int8).reshape(-1, dimensions)).ravel()
                yield pa.record_batch([records, texts, pa.FixedSizeListArray.from_arrays(flat, dimensions)], schema)

        table = lancedb.connect(place / "lancedb").create_table("passages", batches(), schema, mode="overwrite")
    table.create_index("vector", config=IvfSq("cosine", num_partitions=math.isqrt(len(table)), sample_rate=64))
    table.create_index("text", config=FTS())
    return {}


def tuned(query, probes: int, refined: int):
    return query.nprobes(probes).refine_factor(refined) if refined else query.nprobes(probes)


def search(job: dict, place: Path) -> dict:
    """It is handed each query's vector, and charged the time that citewell took to embed it."""
    asked = json.loads((place / "asked.json").read_text())
    table = lancedb.connect(place / "lancedb").open_table("passages")
    for index in table.list_indices():
        table.prewarm_index(index.name)
    figures = {}
    for probes, refined in SETTINGS:
        seconds, recalls, neighbours = [], [], []
        for case in asked:
            vector = unit(np.array(case["vector"]))
            query = tuned(table.search(vector), probes, refined)
            near = query.select(["record", "_distance"]).limit(NEIGHBOURS).to_list()
            neighbours.append(len({row["record"] for row in near} & set(case["nearest"])) / len(set(case["nearest"])))
        for case in asked:
            vector, text, start = unit(np.array(case["vector"])), case["query"].replace('"', " "), time.perf_counter()
            query = tuned(table.search(query_type="hybrid").vector(vector).text(text), probes, refined)
            rows = query.select(["record", "text"]).limit(HITS).to_list()
            seconds.append(time.perf_counter() - start + case["seconds to embed"])
            recalls.append(len({row["record"] for row in rows} & set(case["wanted"])) / len(case["wanted"]))
        name = f"LanceDB, {probes} probes{', refined' if refined else ''}"
        figures[f"{name}: ms"] = 1000 * statistics.median(seconds)
        figures[f"{name}: recall@5"] = statistics.mean(recalls)
        figures[f"{name}: share of the 50 nearest vectors found"] = statistics.mean(neighbours)
    return figures


if __name__ == "__main__":
    step, job, result = sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3])
    result.write_text(json.dumps(globals()[step](job, Path(job["place"]))))
