"""Measure the embedded store at 10,000, 100,000 and 1,000,000 passages, and race LanceDB on the same vectors.

    python benchmarks/million.py --data DIR --work DIR [--peers PYTHON] [--sizes N...] [--steps build measure race]

million_corpus.py says what the passages are. The folders and indexes stay in --work, which needs 10 GB, so the steps
can be run apart. PYTHON is the interpreter of an environment that has LanceDB. Memory is measured on Linux only.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from million_corpus import real_vectors, write_folder

HERE = Path(__file__).parent


def unmapped(process: psutil.Process) -> int:
    """Return the bytes that a process and its workers hold, other than mapped files."""
    held = [one.memory_info() for one in (process, *process.children(recursive=True))]
    return sum(one.rss - one.shared for one in held)


def run(python: str, script: str, step: str, job: dict) -> dict:
    """Run a step in a process of its own. Return its figures, with its peak memory."""
    result, peak = Path(job["place"], f"{step}.json"), 0
    with subprocess.Popen([python, HERE / script, step, json.dumps(job), result]) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, unmapped(psutil.Process(process.pid)))
            time.sleep(0.25)
    if process.returncode:
        sys.exit(f"the step {step} failed")
    figures = json.loads(result.read_text()) | {f"{step}: peak unmapped MB": peak / 1e6}
    result.write_text(json.dumps(figures))
    return figures


def warm(directory: Path) -> None:
    """Read the files once, so that what is timed is not the disk."""
    for path in filter(Path.is_file, directory.rglob("*")):
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 22):
                pass


def build(args, size: int, job: dict) -> dict:
    place = Path(job["place"])
    if not (place / "build.json").exists():
        if not (place / "folder" / "citewell.toml").exists():
            write_folder(place / "folder", args.data, args.sample, size)
        real_vectors(place / "folder", Path(job["vectors"]))
        run(sys.executable, "million_steps.py", "build", job)
    if args.peers and not (place / "load.json").exists():
        run(args.peers, "million_lancedb.py", "load", job)
    return json.loads((place / "build.json").read_text())


def measure(args, size: int, job: dict) -> dict:
    warm(Path(job["place"], "index"))
    return run(sys.executable, "million_steps.py", "measure", job)


def race(args, size: int, job: dict) -> dict:
    if not args.peers:
        return {}
    warm(Path(job["place"], "index"))
    ours = run(sys.executable, "million_steps.py", "race", job)
    warm(Path(job["place"], "lancedb"))
    return ours | run(args.peers, "million_lancedb.py", "search", job)


def main() -> None:
    steps = {"build": build, "measure": measure, "race": race}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--sample", default="hotpotqa", help="the set that is embedded, and whose questions are asked")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--steps", nargs="+", choices=steps, default=list(steps))
    parser.add_argument("--queries", type=int, default=100)
    args = parser.parse_args()
    for size in args.sizes:
        print(f"\n{size:,} records", flush=True)
        job = {
            "place": str(args.work / str(size)),
            "vectors": str(args.work / f"{args.sample}.pickle"),
            "sample": str(args.data / args.sample),
            "queries": args.queries,
        }
        for step in args.steps:
            for name, figure in steps[step](args, size, job).items():
                print(f"  {name:64}{figure:12,.{3 if figure <= 1 else 1}f}", flush=True)


if __name__ == "__main__":
    main()
