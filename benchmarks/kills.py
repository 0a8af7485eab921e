"""Kill an indexer at random moments, and check the index after each kill.

Between kills the folder is edited. After a kill the last version must be whole, and a sync must then give exactly
what a clean build gives. The encoder is the tests' hashing stand-in, so that most kills land in the store's own work.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from citewell.library import service_of

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from hashed_library import InProcess, everything, hashed_library

WORDS = [f"{a}{b}{c}" for a in ("ba", "ko", "mi", "tu", "ze") for b in "dlnrst" for c in ("an", "or", "ix", "um")]
QUERIES = [" ".join(WORDS[at::37]) for at in range(6)]
KINDS = ("first index", "update", "update", "update", "rebuild", "prune")


def edit(folder: Path, chance: random.Random, files: int) -> None:
    """Add, change, rename and delete some notes, and rewrite a file of records that takes several batches."""

    def prose() -> str:
        return " ".join(chance.choices(WORDS, k=chance.randint(5, 40))) + "."

    for number in range(files):
        path, dice = folder / f"note-{number}.md", chance.random()
        if not path.exists() or dice < 0.3:
            path.write_text("".join(f"# Part {part}\n\n{prose()}\n\n" for part in range(chance.randint(1, 4))))
        elif dice < 0.35:
            path.unlink()
        elif dice < 0.4:
            path.replace(folder / f"moved-{number}.md")
    records = (json.dumps({"id": f"r{number}", "text": prose()}) for number in range(files * 4))
    (folder / "note-5-records.jsonl").write_text("\n".join(records))


def work(folder: Path, index: Path, kind: str) -> None:
    """Be the indexer that is killed."""
    import filelock  # noqa: F401 - so that no kill is spent on importing

    import citewell.store.runs  # noqa: F401

    with hashed_library(folder, index) as library:
        print("started", flush=True)
        if kind == "prune":
            library.prune()
        else:
            library.sync(rebuild=kind == "rebuild")
        print("finished", flush=True)


def run(folder: Path, index: Path, kind: str, seconds: float | None) -> float | None:
    """Run an indexer for at most `seconds`. Return how long it took, or None if it was killed before it was done."""
    command = [sys.executable, __file__, "--work", str(folder), str(index), kind]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline().strip() == b"started"
        started = time.monotonic()
        if seconds is not None:
            time.sleep(seconds)
            assert process.poll() in (None, 0), "the indexer failed by itself"
            process.kill()
        finished = process.stdout.readline()
        return time.monotonic() - started if finished else None


def contents(folder: Path, index: Path, *, sync: bool) -> tuple[bool, tuple]:
    with hashed_library(folder, index, executor=InProcess()) as library:
        if sync:
            library.sync()
            assert library.doctor().health.problems == []
        view = service_of(library).view(None)
        return view.partial or not view.version, everything(view, QUERIES)


def trial(root: Path, kind: str, seconds: float | None, chance: random.Random, files: int) -> tuple[float | None, str]:
    folder, index, clean = root / "folder", root / "index", root / "clean"
    if kind == "first index":
        shutil.rmtree(index, ignore_errors=True)
    _, before = contents(folder, index, sync=False)
    edit(folder, chance, files)
    shutil.rmtree(clean, ignore_errors=True)
    _, wanted = contents(folder, clean, sync=True)
    took = run(folder, index, kind, seconds)
    unfinished, left = contents(folder, index, sync=False)
    if unfinished:
        assert kind == "first index" and all(wanted[1][source].startswith(text) for source, text in left[1].items())
    else:
        assert left in (before, wanted), f"a killed {kind} left a version that is neither the old nor the new"
    assert contents(folder, index, sync=True)[1] == wanted, f"the sync after a killed {kind} differs from a clean build"
    if unfinished:
        return took, "part of version 1" if left[0] else "no version yet"
    return took, "the new version" if left == wanted else "the last version"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--files", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        return work(Path(options.work[0]), Path(options.work[1]), options.work[2])
    chance, durations, outcomes = random.Random(options.seed), {}, Counter()
    with tempfile.TemporaryDirectory() as root:
        (Path(root) / "folder").mkdir()
        while outcomes.total() < options.kills:
            kind = KINDS[outcomes.total() % len(KINDS)]
            seconds = chance.uniform(0, durations[kind]) if kind in durations else None
            took, left = trial(Path(root), kind, seconds, chance, options.files)
            if took is None:
                outcomes[kind, left] += 1
            elif seconds is None or chance.random() < 0.2:  # It was done before the kill, which does not count.
                durations[kind] = took
    for (kind, left), count in sorted(outcomes.items()):
        print(f"{count:3} in {kind}, leaving {left}")
    print(f"{outcomes.total()} kills: each left a whole version, and the next sync equalled a clean build")
    return None


if __name__ == "__main__":
    main()
