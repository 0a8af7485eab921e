"""Fit the weights by which the built-in reader of a grid chooses between candidates, or leaves a cell empty.

    python benchmarks/fit_grid.py --data DIR --index DIR [--write] [SET ...]

It learns from the tuning half of the contracts, and from each SET under --data (corpus/ and cases.jsonl). A question
with one fact is put to the document that holds it and to the nearest other one; an unanswerable one to the nearest.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import grid
import numpy as np

from citewell import Library
from citewell.agent.planners.grid import extractive
from citewell.agent.planners.grid.documents import documents_of
from citewell.agent.planners.grid.planner import SearchDocument
from citewell.library import service_of

Example = list[tuple[dict[str, float], bool]]
"""One cell's candidates, each with whether it is right."""
Case = tuple[str, str, Callable[[str], bool] | None]
_PENALTY, _STEPS, _RATE = 1.0, 4000, 0.2


def contract_cases() -> Iterator[Case]:
    for contract in grid.contracts("tuning"):
        for question, expected in zip(grid.QUESTIONS, contract["answers"], strict=True):
            yield contract["file"], question, partial(grid.is_right, expected=expected) if expected else None


def set_cases(library: Library, file: Path) -> Iterator[Case]:
    for case in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        if case["type"] in ("paraphrase", "exact", "unanswerable") and len(case["answers"]) <= 1:
            holders = [each["source"] for each in case["evidence"]]
            facts = [fact.lower() for options in case["answers"] for fact in options]
            says = partial(lambda facts, short: any(f in short.lower() or short.lower() in f for f in facts), facts)
            yield from ((source, case["question"], says) for source in holders)
            hits = library.search(case["question"], k=10, rerank=False, follow=False)
            others = (hit.source for hit in hits if hit.source not in holders)
            if other := next((s for s in others if not any(f in library.read(s).lower() for f in facts)), None):
                yield other, case["question"], None


def examples(library: Library, cases: Iterator[Case]) -> Iterator[tuple[Example, bool, str]]:
    """Yield each cell's candidates, whether its document has an answer, and the cell in words."""
    view, models = service_of(library).view(None), service_of(library).index_models()
    reader = extractive.ExtractiveReader(models)
    for source, question, is_right in cases:
        asked, document = reader.query(question), next(documents_of(view, source))
        found = SearchDocument(view, document, models, reader.passages).run({"query": asked}, seconds=60).evidence
        candidates = reader.candidates(asked, reader.best_sentences(asked, found))
        example = [(each.features, bool(is_right and is_right(each.short))) for each in candidates]
        yield example, is_right is not None, f"{source} {question} {[each.short for each in candidates]}"


def fit(cells: list[Example]) -> dict[str, float]:
    """Maximise the penalised likelihood of a conditional logit, in which "none" has a score of 0."""
    cells = [cell for cell in cells if cell]
    names = list(cells[0][0][0])
    x = np.array([[features[name] for name in names] for cell in cells for features, _ in cell])
    right = np.array([is_right for cell in cells for _, is_right in cell], float)
    of = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
    mean, spread = np.r_[0, x.mean(axis=0)[1:]], np.r_[1, np.maximum(x.std(axis=0)[1:], 0.3)]
    z, target, w = (x - mean) / spread, right / np.maximum(np.bincount(of, right), 1)[of], np.zeros(len(names))
    for _ in range(_STEPS):
        odds = np.exp(z @ w)
        w += _RATE * (z.T @ (target - odds / (1 + np.bincount(of, odds))[of]) - _PENALTY * w) / len(cells)
    w = w / spread
    w[0] -= w @ mean
    return {name: round(float(weight), 2) for name, weight in zip(names, w, strict=True)}


def outcome(weights: dict[str, float], cell: Example, answerable: bool) -> str:
    odds = [np.exp(sum(weight * features[name] for name, weight in weights.items())) for features, _ in cell]
    if not cell or max(odds) / (1 + sum(odds)) < extractive.ExtractiveReader.min_confidence:
        return "missed" if answerable else "rightly empty"
    return "right" if cell[int(np.argmax(odds))][1] else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--write", action="store_true")
    flags = parser.parse_args()
    if not (folder := flags.index / "contract-files").exists():
        folder.mkdir(parents=True)
        for contract in grid.contracts("tuning"):
            grid.write(contract, folder)
    with Library.open(folder, index=flags.index / "contracts") as library:
        sets = {"contracts": list(examples(library, contract_cases()))}
    for name in flags.sets:
        with Library.open(flags.data / name / "corpus", index=flags.index / name) as library:
            sets[name] = list(examples(library, set_cases(library, flags.data / name / "cases.jsonl")))
    weights = fit([cell for cells in sets.values() for cell, _, _ in cells])
    print(weights)
    for name, cells in sets.items():
        print(name, dict(Counter(outcome(weights, cell, answerable) for cell, answerable, _ in cells)))
    if flags.write:
        Path(str(extractive.WEIGHTS_FILE)).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
