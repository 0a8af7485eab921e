"""Measure what a library costs in Solr: disk, CPU, memory, search and sync times, and what the vector graph misses.

    .ci/solr python benchmarks/cluster.py SET
    SOLR_HEAP=1g GC_TUNE=-XX:+UseSerialGC .ci/solr python benchmarks/cluster.py SET --passages 200000 --work DIR

SET holds corpus/ and queries.jsonl. Its corpus is indexed with the real encoder, and only disk and recall are measured.
With --passages, SET is the sample of a synthetic corpus (see million_corpus.py), which two Dask workers parse and give
stand-in vectors. DIR keeps that corpus. Memory is measured on Linux only.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
from million_corpus import StandIn, real_vectors, write_folder
from million_steps import CALLERS, PLAIN, edit

from citewell import Caller, Library
from citewell.library import service_of
from citewell.models import Models
from citewell.store.solr import candidates
from citewell.store.solr.address import parse
from citewell.store.solr.client import Client, Docs
from citewell.sync import remote

WORKERS, SYNCS, NEIGHBOURS = 2, 3, 20
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# By the endings of Lucene's files. A search reads all over these; of the rest, only its hits.
SEARCHED = {
    "vectors": ".vec .vemf",
    "graph": ".vex .vem",
    "keywords and filters": ".tim .tip .tmd .doc .psm .kdd .kdi .kdm .dvd .dvm",
}
Figures = dict[str, float]


def load(args: argparse.Namespace) -> Figures:
    """Index the synthetic corpus through Dask."""
    if not (args.folder / "citewell.toml").exists():
        write_folder(args.folder, args.set.parent, args.set.name, args.passages)
    vectors = args.work / "vectors.pickle"
    real_vectors(args.folder, vectors)
    with dask_cluster(args.folder, vectors) as (address, scheduler, workers), opened(args, address) as library:
        roles = {
            "indexer": lambda: [psutil.Process()],
            "Dask scheduler": lambda: [scheduler],
            "Dask workers": lambda: [*workers, *(child for each in workers for child in each.children())],
            "Solr nodes": lambda: args.nodes,
        }
        before, start = {role: cpu_seconds(members()) for role, members in roles.items()}, time.perf_counter()
        with peak_memory(roles) as peaks:
            report = library.sync()
        figures = {"files": report.sources, "skipped": len(report.skipped), "seconds": time.perf_counter() - start}
        figures |= {f"CPU seconds: {role}": cpu_seconds(members()) - before[role] for role, members in roles.items()}
    return figures | {f"peak unmapped MB: {role}": peak / 1e6 for role, peak in peaks.items()}


def disk(args: argparse.Namespace) -> Figures:
    """Add up the files of one replica."""
    address = parse(args.index)
    for name in (address.name, address.blobs):
        Docs(Client(address), name).update({"commit": {}})  # Until then, small segments are only in memory.
    with opened(args) as library:
        sizes, passages = bytes_by_ending(args.solr, address.name), library.versions()[-1].passages
    # A small segment is one compound file, which is taken to divide as the others do.
    scale = sizes.total() / (sizes.total() - sizes[".cfs"])
    parts = {part: scale * sum(sizes[ending] for ending in endings.split()) for part, endings in SEARCHED.items()}
    searched, blobs = sum(parts.values()), bytes_by_ending(args.solr, address.blobs).total()
    parts |= {"all that is searched": searched, "text and token vectors": sizes.total() - searched}
    parts |= {"originals and tables": blobs, "all on disk": sizes.total() + blobs}
    return {"passages": passages} | {f"bytes a passage: {part}": size / passages for part, size in parts.items()}


def recall(args: argparse.Namespace) -> Figures:
    """Find the share of an exact scan's nearest passages that the HNSW graph finds too."""
    vectors, figures = Models().encoder.embed_queries(args.questions), {}
    with opened(args) as library:
        for name, caller in args.callers.items():
            view, found = service_of(library).view(caller), []
            for exact_passages in (0, view.count()):
                with patch.object(candidates, "EXACT_PASSAGES", exact_passages):
                    nearest = [view.by_vector(vector, k=NEIGHBOURS) for vector in vectors]
                found.append({(at, key) for at, keys in enumerate(nearest) for key, _ in keys})
            figures[f"{name}: visible passages"] = view.count()
            figures[f"{name}: graph recall at {NEIGHBOURS}"] = len(found[0] & found[1]) / len(found[1])
    return figures


def search(args: argparse.Namespace) -> Figures:
    """Time searches, each with a question that is new to Solr's caches. As many others first warm up its JVM."""
    figures, questions = {}, iter(args.all_questions)
    with opened(args) as library:

        def searching(caller: Caller | None, **options: bool) -> Callable[[], object]:
            return lambda: library.search(next(questions), caller=caller, **options)

        cost(args, "", searching(None, rerank=False), args.queries)
        for name, caller in args.callers.items():
            figures |= cost(args, f"{name}: search", searching(caller, **PLAIN), args.queries)
        return figures | cost(args, "owner: following mentions", searching(None, rerank=False), args.queries // 2)


def sync(args: argparse.Namespace) -> Figures:
    """Time a sync with nothing new, one after an edit, and the next search, for which Solr's caches are cold."""
    files, questions = iter(sorted(args.folder.glob("team-*/*/*"))), reversed(args.all_questions)
    with opened(args) as library:

        def after_edit() -> None:
            edit(next(files))
            report = library.sync()  # The real encoder embeds the one record.
            assert len(report.changed) == report.embedded == 1

        def restricted_search() -> None:
            library.search(next(questions), caller=CALLERS["one team"], **PLAIN)

        library.sync()
        restricted_search()
        figures = cost(args, "sync of one edited file", after_edit, SYNCS)
        figures |= cost(args, "one team: first search after an edit", restricted_search, 1)
        return figures | cost(args, "sync with nothing new", library.sync, SYNCS)


def heap(args: argparse.Namespace) -> Figures:
    """Ask each node's JVM what its heap holds after a full garbage collection."""
    held = []
    for node in args.nodes:
        jcmd = [Path(node.exe()).with_name("jcmd"), str(node.pid), "GC.class_histogram"]
        held.append(int(subprocess.run(jcmd, capture_output=True, check=True).stdout.split()[-1]))
    return {"live heap MB, of the fullest node": max(held) / 1e6}


def opened(args: argparse.Namespace, scheduler: str | None = None) -> Library:
    return Library.open(args.folder, index=args.index, scheduler=scheduler, sync=False)


@contextmanager
def dask_cluster(folder: Path, vectors: Path) -> Iterator[tuple[str, psutil.Process, list[psutil.Process]]]:
    """Yield the address, scheduler and workers of a cluster on loopback that embeds with the stand-in."""
    import distributed

    def use_stand_in() -> None:
        encoder = StandIn(real_vectors(folder, vectors))
        remote._encoder = lambda wanted: encoder

    with ExitStack() as stack:
        file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "scheduler.json")
        paths = filter(None, [str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH")])
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "TMPDIR": str(file.parent)}
        environment["DASK_LOGGING__DISTRIBUTED"] = "error"

        def start(part: str, *arguments: str) -> psutil.Process:
            command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *LOOPBACK, "--scheduler-file", file]
            process = stack.enter_context(psutil.Popen([*command, *arguments], env=environment))
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(WORKERS)]
        with distributed.Client(scheduler_file=str(file), set_as_default=False, timeout=300) as client:
            client.wait_for_workers(WORKERS, timeout=300)
            client.run(use_stand_in)
            address = client.scheduler.address
        yield address, scheduler, workers


@contextmanager
def peak_memory(roles: dict[str, Callable[[], list[psutil.Process]]]) -> Iterator[Counter[str]]:
    """Sample what the processes of each role hold together, other than mapped files."""
    peaks, done = Counter[str](), threading.Event()

    def sample() -> None:
        while not done.wait(1):
            for role, members in roles.items():
                with suppress(psutil.Error):
                    held = sum(each.rss - each.shared for each in map(psutil.Process.memory_info, members()))
                    peaks[role] = max(peaks[role], held)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield peaks
    finally:
        done.set()


def cost(args: argparse.Namespace, name: str, work: Callable[[], object], times: int) -> Figures:
    """Return the median time of `work`, and its mean CPU time here and in Solr."""
    own, solr, seconds = time.process_time(), cpu_seconds(args.nodes), []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return {
        f"{name}, ms": 1000 * statistics.median(seconds),
        f"{name}, CPU ms in citewell": 1000 * (time.process_time() - own) / times,
        f"{name}, CPU ms in Solr": 1000 * (cpu_seconds(args.nodes) - solr) / times,
    }


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))


def bytes_by_ending(nodes: Path, collection: str) -> Counter[str]:
    """Add up the files of one replica of each shard."""
    shards = {core.name.partition("_replica")[0]: core for core in sorted(nodes.glob(f"*/data/{collection}_shard*"))}
    sizes: Counter[str] = Counter()
    for file in (file for core in shards.values() for file in core.glob("data/index*/*")):
        sizes[file.suffix] += file.stat().st_size
    return sizes


def main() -> None:
    steps = {step.__name__: step for step in (load, disk, recall, search, sync, heap)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--name", default="benchmark", help="of the library in Solr")
    parser.add_argument("--replicas", type=int, default=2)
    parser.add_argument("--passages", type=int)
    parser.add_argument("--work", type=Path, metavar="DIR")
    parser.add_argument("--steps", nargs="+", choices=steps, default=list(steps), help="with --passages")
    parser.add_argument("--queries", type=int, default=100)
    args = parser.parse_args()
    if "CITEWELL_TEST_SOLR" not in os.environ:
        parser.error("run it through .ci/solr")
    if bool(args.passages) != bool(args.work):
        parser.error("--passages and --work go together")
    args.index = f"solr://{os.environ['CITEWELL_TEST_SOLR']}/{args.name}?replicas={args.replicas}"
    args.solr = Path(os.environ["CITEWELL_TEST_SOLR_DIR"])
    args.nodes = [psutil.Process(int((args.solr / name / "pid").read_text())) for name in ("first", "second")]
    args.all_questions = [json.loads(line)["text"] for line in (args.set / "queries.jsonl").read_bytes().splitlines()]
    args.questions = args.all_questions[: args.queries]
    if args.passages:
        args.folder, args.callers = args.work / "folder", CALLERS
    else:
        args.folder, args.callers, args.steps = args.set / "corpus", {"owner": None}, ["disk", "recall"]
        Library.open(args.folder, index=args.index).close()
    for step in args.steps:
        for name, figure in steps[step](args).items():
            print(f"{name:64}{figure:12,.{3 if figure <= 1 else 1}f}", flush=True)


if __name__ == "__main__":
    main()
