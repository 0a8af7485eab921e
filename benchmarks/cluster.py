"""Measure what a passage costs in Solr, and what the vector graph misses.

    .ci/solr python benchmarks/cluster.py SET [--name NAME]

SET holds corpus/ and queries.jsonl. The corpus is indexed into the library NAME, unless it is there already.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from citewell import Library
from citewell.models import Models
from citewell.store.solr import candidates

QUERIES = 100
# By the endings of Lucene's files. A search reads all over these; of the rest, only its hits.
SEARCHED = {
    "vectors": ".vec .vemf",
    "graph": ".vex .vem",
    "keywords and filters": ".tim .tip .tmd .doc .psm .kdd .kdi .kdm .dvd .dvm",
}


def bytes_by_ending(nodes: Path, collection: str) -> Counter[str]:
    """Add up the files of one replica of each shard."""
    shards = {core.name.partition("_replica")[0]: core for core in sorted(nodes.glob(f"*/data/{collection}_shard*"))}
    sizes: Counter[str] = Counter()
    for file in (file for core in shards.values() for file in core.glob("data/index*/*")):
        sizes[file.suffix] += file.stat().st_size
    return sizes


def costs(library: Library, nodes: Path, name: str) -> dict[str, float]:
    for docs in (library._store._docs, library._store._blobs):
        docs.update({"commit": {}})  # Until then, small segments are only in memory.
    sizes, passages = bytes_by_ending(nodes, name), library.versions()[-1].passages
    parts = {part: sum(sizes[ending] for ending in endings.split()) for part, endings in SEARCHED.items()}
    searched, blobs = sum(parts.values()), bytes_by_ending(nodes, f"{name}.shelf").total()
    parts |= {"all that is searched": searched, "text and sentence vectors": sizes.total() - searched}
    parts |= {"originals and tables": blobs, "all on disk": sizes.total() + blobs}
    return {"passages": passages} | {f"bytes a passage: {part}": round(size / passages) for part, size in parts.items()}


def graph_recall(library: Library, queries: list[str], k: int = 20) -> float:
    """Return the share of an exact scan's nearest passages that the graph finds too."""
    view, vectors, found = library._view(None, None), Models().encoder.embed_queries(queries), []
    for exact_passages in (0, view.count()):
        with patch.object(candidates, "EXACT_PASSAGES", exact_passages):
            found.append({(at, key) for at, row in enumerate(vectors) for key, _ in view.by_vector(row, k=k)})
    return round(len(found[0] & found[1]) / len(found[1]), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--name", default="benchmark")
    args = parser.parse_args()
    if "CITEWELL_TEST_SOLR" not in os.environ:
        parser.error("run it through .ci/solr")
    lines = (args.set / "queries.jsonl").read_bytes().splitlines()
    queries = [json.loads(line)["text"] for line in lines[:QUERIES]]
    with Library.open(args.set / "corpus", index=f"solr://{os.environ['CITEWELL_TEST_SOLR']}/{args.name}") as library:
        figures = costs(library, Path(os.environ["CITEWELL_TEST_SOLR_DIR"]), args.name)
        figures["graph recall at 20"] = graph_recall(library, queries)
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
