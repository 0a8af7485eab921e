"""Fit the table question parser, and write its weights into the package.

    pip install torch sqlglot
    python benchmarks/parser/fit.py SPIDER_TRAIN --cache DIR

SPIDER_TRAIN has questions.jsonl (database, question, sql) and tables.jsonl (database, table, csv). About one schema in
eleven is left out of training, and the confidence is fitted and reported on those. Each stage is kept in DIR, so delete
from there what a change outdates. It takes about an hour on two cores.
"""

import argparse
import gc
import multiprocessing
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import calibration
import numpy as np
import spider
import synthetic

from citewell.models import Models
from citewell.semantic import parser
from citewell.semantic.parser.confidence import FEATURES
from citewell.semantic.parser.parser import Parser
from citewell.semantic.parser.vectors import Vectors
from examples import Linked, linked

T = TypeVar("T")
QUESTIONS = Path(__file__).parents[1] / "questions"
NETWORKS, EPOCHS = 2, 10


def cached(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def examples_from(folder: Path, cache: Path) -> list[Linked]:
    faults: list[str] = []
    sets = {path.stem: list(synthetic.read(path, faults)) for path in sorted(QUESTIONS.glob("*.txt"))}
    others = [example for examples in sets.values() for example in examples]
    tables = cached(cache / "tables.pkl", lambda: spider.tables_of(folder, cache / "parquet"))
    sets["spider"] = list(spider.read(folder, tables, faults))
    print(f"{len(others)} written questions and {len(sets['spider'])} of Spider's; {len(faults)} have no plan")
    vectors, found = Vectors(Models().default_encoder, capacity=10**7), []
    for name, examples in sets.items():
        making = linked(examples, name.partition("-")[0], others, vectors)
        found += cached(cache / f"L-{name}.pkl", lambda making=making: list(making))
    return found


def train_one(examples: Sequence[Linked], seed: int, path: Path) -> None:
    import training

    usable = [each for each in examples if each.targets]
    shown, held_out = ([each for each in usable if each.held_out == wanted] for wanted in (False, True))
    cached(path, lambda: training.train(shown, held_out, epochs=EPOCHS, seed=seed))


def networks_from(examples: Sequence[Linked], cache: Path) -> dict[str, np.ndarray]:
    """Train each on a core of its own."""
    paths = [cache / f"network-{seed}.pkl" for seed in range(NETWORKS)]
    gc.freeze()
    fork = multiprocessing.get_context("fork").Process
    workers = [
        fork(target=train_one, args=(examples, seed, path)) for seed, path in enumerate(paths) if not path.exists()
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return {
        f"{n}/{name}": each for n, path in enumerate(paths) for name, each in pickle.loads(path.read_bytes()).items()
    }


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("spider", type=Path)
    options.add_argument("--cache", type=Path, required=True)
    args = options.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    examples = examples_from(args.spider, args.cache)
    held_out = [each for each in examples if each.held_out]
    weights = networks_from(examples, args.cache)
    weights["content"] = calibration.content_weights([each for each in examples if not each.held_out])
    uncalibrated = Parser(weights | {"confidence": np.zeros(FEATURES, np.float32)})
    beams = cached(args.cache / "beams.pkl", lambda: [uncalibrated.search(each.graph) for each in held_out])

    def ranked(by: Parser) -> list:
        return [by.rank(each.graph, found) for each, found in zip(held_out, beams, strict=True)]

    weights["confidence"] = calibration.confidence_weights(held_out, ranked(uncalibrated))
    calibration.report(held_out, ranked(Parser(weights)))
    np.savez_compressed(Path(parser.__file__).with_name("weights.npz"), **weights)


if __name__ == "__main__":
    main()
