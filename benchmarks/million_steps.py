"""citewell's steps of million.py, each run in a process of its own: python million_steps.py STEP JOB RESULT.json"""

import json
import os
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numkong
import numpy as np
from contenders import timed
from labelled import Case, LabelledSet
from million_corpus import TEAMS, StandIn, real_vectors

from citewell import Caller, Library
from citewell.library import service_of

CALLERS = {
    "owner": None,
    "one team": Caller("one", ["team-0"]),
    "half the teams": Caller("half", [f"team-{team}" for team in range(0, TEAMS, 2)]),
}
PLAIN = {"rerank": False, "follow": False}
REPEATS, NEIGHBOURS = 5, 50


def build(job: dict, place: Path) -> dict:
    with Library.open(place / "folder", index=place / "index", sync=False) as library:
        service_of(library).models.encoder = StandIn(real_vectors(place / "folder", Path(job["vectors"])))
        service_of(library).models.encoder_chosen = True
        report = library.sync()
    assert not report.skipped
    return {
        "passages": report.passages,
        "files": report.sources,
        "folder MB": megabytes(place / "folder", "*"),
        "index MB": megabytes(place / "index", "*"),
        "of which the database": megabytes(place / "index", "*.db*"),
        "of which vectors and signs": megabytes(place / "index", "*.i8") + megabytes(place / "index", "*.u64"),
        "processor seconds to index, without embedding": sum(os.times()[:4]),
    }


def measure(job: dict, place: Path) -> dict:
    """The edits come first, so that every search is of an index with a history."""
    queries = [case.query for case in cases_of(job)]
    with opened(place) as library:
        library.search("A first query, to load what is loaded late")
        figures = edits(library, queries) | {"open, ms": median_ms(lambda _: opened(place).close(), range(15))}
        edited = sorted(library.folder.glob("team-*/*/*"))[-REPEATS:]
        figures["`citewell index` of one edited file, ms"] = median_ms(partial(command_after_edit, place), edited)
        for name, caller in CALLERS.items():
            figures |= {f"{name}: {what}": figure for what, figure in searches(place, caller, queries).items()}
        scattered = partial(library.search, path="*[02468]??.jsonl", **PLAIN)
        figures["owner: search in every other file, ms"] = median_ms(scattered, queries[:30])
        figures["owner: with reranking too, ms"] = median_ms(library.search, queries[:20])
        vectors = service_of(library).models.encoder.embed_queries(queries[:20])
        figures["bare int8 scan, ms"] = median_ms(scanner(library), vectors)
        figures["bare int8 scan, dot products only, ms"] = median_ms(scanner(library, numkong.dot), vectors)
    return figures


def edits(library: Library, queries: list[str]) -> dict:
    """Change one record of a file, sync with the real encoder, and search as each caller, who has searched before."""
    seconds = {name: [] for name in ("sync of one edited file, ms", *(f"{who}: after an edit, ms" for who in CALLERS))}
    for caller in CALLERS.values():
        library.search(queries[-1], caller=caller, **PLAIN)
    for path, query in zip(sorted(library.folder.glob("team-*/*/*"))[:REPEATS], queries, strict=False):
        edit(path)
        report, took = timed(library.sync)
        assert len(report.changed) == 1 and report.embedded
        seconds["sync of one edited file, ms"].append(took)
        for name, caller in CALLERS.items():
            start = time.perf_counter()
            library.search(query, caller=caller, **PLAIN)
            seconds[f"{name}: after an edit, ms"].append(time.perf_counter() - start)
    figures = {name: 1000 * statistics.median(each) for name, each in seconds.items()}
    return figures | {"sync with nothing new, ms": median_ms(lambda _: library.sync(), range(REPEATS))}


def edit(path: Path) -> None:
    first, *others = path.read_text().splitlines()
    path.write_text("\n".join([json.dumps(json.loads(first) | {"text": secrets.token_hex()}), *others]))


def command_after_edit(place: Path, path: Path) -> None:
    edit(path)
    command = [sys.executable, "-m", "citewell", "index", place / "folder", "--index", place / "index", "--json"]
    assert len(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["changed"]) == 1


def searches(place: Path, caller: Caller | None, queries: list[str]) -> dict:
    def first_use(query: str) -> None:
        with Library.open(index=place / "index") as fresh:
            fresh.search(query, caller=caller, **PLAIN)

    def describe(_: int) -> None:
        view = service_of(library).view(caller)
        view.collections(), view.titles(limit=12), view.tables(), view.stale()

    with opened(place) as library:
        return {
            "open and first search, ms": median_ms(first_use, queries[:REPEATS]),
            "search, ms": median_ms(lambda query: library.search(query, caller=caller, **PLAIN), queries),
            "following mentions, ms": median_ms(
                lambda query: library.search(query, caller=caller, rerank=False), queries[:30]
            ),
            "describing the library to `ask`, first, ms": median_ms(describe, [0]),
            "describing the library to `ask`, later, ms": median_ms(describe, range(REPEATS)),
        }


def race(job: dict, place: Path) -> dict:
    """Time the search, and leave LanceDB the queries, their vectors, and their true nearest neighbours."""
    cases, asked, found = cases_of(job), [], []
    with opened(place) as library:
        library.search("A first query, to load what is loaded late", **PLAIN)
        view, scan, scans = service_of(library).view(None), scanner(library), []
        keys, _, removed = stored_vectors(library)
        for case in cases:
            [vector], seconds = timed(lambda case=case: service_of(library).models.encoder.embed_queries([case.query]))
            distances, took = timed(lambda vector=vector: scan(vector))
            distances[removed] = np.inf
            nearest = keys[np.argpartition(distances, NEIGHBOURS)[:NEIGHBOURS]].tolist()
            found.append(len({key for key, _ in view.by_vector(vector, k=NEIGHBOURS)} & set(nearest)) / NEIGHBOURS)
            scans.append(took)
            about = {"vector": vector.tolist(), "nearest": [one.record for one in view.passages(nearest)]}
            asked.append({"query": case.query, "wanted": case.wanted, "seconds to embed": seconds} | about)
        # As for LanceDB, the timed pass follows the one for neighbours.
        runs = [timed(lambda case=case: library.search(case.query, **PLAIN)) for case in cases]
    (place / "asked.json").write_text(json.dumps(asked))
    results = [(case, hits) for case, (hits, _) in zip(cases, runs, strict=True)]
    return {
        "disk a passage, KB": 1000 * megabytes(place / "index", "*") / len(keys),
        "bare int8 scan, ms": 1000 * statistics.median(scans),
        "embedding the query, ms": 1000 * statistics.median(case["seconds to embed"] for case in asked),
        "citewell: ms": 1000 * statistics.median(took for _, took in runs),
        "citewell: recall@5": LabelledSet.load(Path(job["sample"])).measure(results),
        "citewell: share of the 50 nearest vectors found": statistics.mean(found),
    }


def opened(place: Path) -> Library:
    """Open a library, and the files that a search reads, which is otherwise put off until the first."""
    library = Library.open(place / "folder", index=place / "index", sync=False)
    service_of(library).view(None)
    return library


def stored_vectors(library: Library) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the embedded store's keys, its vectors, and a mask of those that the latest version lacks."""
    view = service_of(library).view(None)
    columns = view._indexes.columns
    return columns.keys, columns.rows, ~view._scope.keys.holds(columns.keys)


def scanner(library: Library, compare: Callable = numkong.angular) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that compares a vector with every stored one, and does not even pick the nearest."""
    _, rows, _ = stored_vectors(library)
    distances = np.empty(len(rows), np.float32)

    def scan(vector: np.ndarray) -> np.ndarray:
        compare(rows, vector[None], out=distances)
        return distances

    return scan


def cases_of(job: dict) -> list[Case]:
    return LabelledSet.load(Path(job["sample"])).scored[: job["queries"]]


def median_ms(work: Callable, inputs: Iterable) -> float:
    return 1000 * statistics.median(timed(lambda each=each: work(each))[1] for each in inputs)


def megabytes(directory: Path, pattern: str) -> float:
    return sum(path.stat().st_size for path in directory.rglob(pattern) if path.is_file()) / 1e6


if __name__ == "__main__":
    step, job, result = sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3])
    result.write_text(json.dumps(globals()[step](job, Path(job["place"]))))
