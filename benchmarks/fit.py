"""Fit search's weights on pooled sets, and score each set with weights that were fitted without it.

    python benchmarks/fit.py --data DIR --keep DIR --write      # fit on all the sets, and write weights.json
    python benchmarks/fit.py --data DIR --keep DIR --held-out   # the published figures

The examples are the candidates that search gathers with the weights in weights.json, so a held-out set still has a
say in which passages are seen, though not in how they are weighed. Rows marked split=train are fitted on where a set
has them, and are never scored.
"""

import argparse
import json
import pickle
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from labelled import Case, LabelledSet

import citewell.search
from citewell import Library
from citewell.library import service_of
from citewell.models import Models
from citewell.search.ranking import NO_MATCH
from citewell.search.searcher import Searcher
from citewell.search.weights import FITTED, log_odds

SETS = ("civicactions", "clef", "scifact", "hotpotqa", "2wiki", "musique")
BY_MEANING, BY_WORDING = ["meaning", "best span", "word by word", "document"], ["keywords", "title named"]
BLENDS = {
    "hybrid": BY_MEANING + BY_WORDING,
    "semantic": BY_MEANING,
    "keyword": BY_WORDING,
    "hybrid, whole vectors": ["meaning", *BY_WORDING],
    "semantic, whole vectors": ["meaning"],
}
FOREIGN = 12
"""Questions from other sets that each corpus is also asked, so that a score learns what no match looks like."""


@dataclass
class Example:
    """What one search considered: signals, and whether each passage was wanted."""

    ranked: list[tuple[dict, bool]]
    leads: list[tuple[dict, bool]]


class RememberingReranker:
    """The reranker's logits do not depend on the weights, so each is computed once."""

    def __init__(self, reranker, file: Path):
        self._reranker, self._file = reranker, file
        self._known = pickle.loads(file.read_bytes()) if file.exists() else {}

    def score_pairs(self, pairs):
        keys = [(query, zlib.crc32(text.encode())) for query, text in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in self._known}
        self._known.update(zip(new, self._reranker.score_pairs(list(new.values())), strict=True))
        return [self._known[key] for key in keys]

    def save(self):
        self._file.write_bytes(pickle.dumps(self._known))


class Bench:
    def __init__(self, data: Path, keep: Path, names, questions: int):
        self.sets = {name: LabelledSet.load(data / name) for name in names}
        self.libraries = {name: Library.open(one.corpus, index=keep / name) for name, one in self.sets.items()}
        self.models, self.questions = Models(), questions
        self.models.reranker = RememberingReranker(self.models.reranker, keep / "logits.pickle")

    def searcher(self, name, weights):
        return Searcher(service_of(self.libraries[name]).view(None), self.models, weights)

    def examples(self, name, weights, *, follow) -> list[Example]:
        labelled, searcher, examples = self.sets[name], self.searcher(name, weights), []
        cases = ([case for case in labelled.cases if case.train] or labelled.cases)[: self.questions]
        others = [one for one in self.sets.values() if one.by_quote != labelled.by_quote]
        cases += [Case(case.query, ()) for one in others for case in one.cases[: FOREIGN // len(others)]]
        for case in cases:
            search = searcher.run(case.query, k=5, mode="hybrid", rerank=True, follow=follow)
            wanted = {
                one for ranking in search.rankings for one in ranking.ranked if labelled.found_in(one.passage, case)
            }
            ranked = [(one.signals, one.candidate in wanted) for one in search.rankings[0].best()]
            examples.append(Example(ranked, [(lead.signals, lead.target.candidate in wanted) for lead in search.leads]))
        self.models.reranker.save()
        return examples

    def figure(self, name, weights, **options) -> float:
        labelled, searcher = self.sets[name], self.searcher(name, weights)
        found = [(case, searcher.find(case.query, k=labelled.k, **options)) for case in labelled.scored]
        self.models.reranker.save()
        return labelled.measure([(case, [one.passage for one in hits]) for case, hits in found])


def descend(loss_and_slopes, size: int) -> np.ndarray:
    """Minimise by Newton's method, halving a step that does not help."""
    weights = np.zeros(size)
    loss, gradient, curvature = loss_and_slopes(weights)
    for _ in range(30):
        step = np.linalg.solve(curvature, gradient)
        while (trial := loss_and_slopes(weights - step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, (loss, gradient, curvature) = weights - step, loss - trial[0], trial
        if gain < 1e-6:
            break
    return weights


def table(rows, names):
    return np.array([[signals[name] for name in names] for signals, _ in rows]), np.array([ok for _, ok in rows], float)


def listwise(lists, names, penalty=0.01) -> dict:
    """Return weights under which each list's wanted passages take most of its softmax, and score 0 on average."""
    data = [(*table(rows, names), share) for rows, share in lists if any(ok for _, ok in rows)]
    total = sum(share for *_, share in data)
    ridge = penalty * np.diag(np.concatenate([x for x, *_ in data]).var(axis=0) + 1e-3)

    def loss_and_slopes(weights):
        loss, gradient, curvature = weights @ ridge @ weights / 2, ridge @ weights, ridge.copy()
        for x, wanted, share in data:
            p = np.exp((odds := x @ weights) - np.logaddexp.reduce(odds))
            mean, hit = p @ x, p @ wanted + 1e-300
            loss -= share / total * np.log(hit)
            gradient += share / total * (mean - (p * wanted) @ x / hit)
            curvature += share / total * ((x.T * p) @ x - np.outer(mean, mean))
        return loss, gradient, curvature

    weights = descend(loss_and_slopes, len(names))
    base = -sum(share * (x @ weights)[wanted > 0].max() for x, wanted, share in data) / total
    return named(["base", *names], [base, *weights])


def pointwise(lists, names, penalty=3e-4) -> dict:
    """Return the weights of a logistic regression."""
    x, wanted = table([row for rows, _ in lists for row in rows], names)
    x, shares = np.c_[np.ones(len(x)), x], np.array([share for rows, share in lists for _ in rows])
    shares, ridge = shares / sum(share for _, share in lists), penalty * np.eye(x.shape[1])

    def loss_and_slopes(weights):
        p = 1 / (1 + np.exp(-(odds := x @ weights)))
        loss = shares @ (np.logaddexp(0, odds) - wanted * odds) + weights @ ridge @ weights / 2
        return loss, x.T @ (shares * (p - wanted)) + ridge @ weights, (x.T * (shares * p * (1 - p))) @ x + ridge

    return named(["base", *names], descend(loss_and_slopes, x.shape[1]))


def named(names, values) -> dict:
    return {name: round(float(value), 2) for name, value in zip(names, values, strict=True)}


def pooled(examples: dict[str, list[Example]], rows_of) -> list:
    """Return each example's rows with its share. A small set counts for less, but not in proportion."""
    return [(rows_of(one), len(each) ** -0.5) for each in examples.values() for one in each]


def fit_ranking(examples: dict[str, list[Example]]) -> dict:
    weights = {blend: listwise(pooled(examples, lambda one: one.ranked), names) for blend, names in BLENDS.items()}

    def reranked(one):
        return [(s | {"blend": log_odds(weights["hybrid"], s)}, ok) for s, ok in one.ranked if "reranker" in s]

    def standings(one):
        rows = [(log_odds(weights["reranked"], s) + s["exact"], ok) for s, ok in reranked(one)]
        everything = np.logaddexp.reduce([NO_MATCH, *(match for match, _ in rows)])
        return [({"match": match, "lead over others": match - everything}, ok) for match, ok in rows]

    weights["reranked"] = listwise(pooled(examples, reranked), ["blend", "reranker", "best sentence"])
    weights["chance"] = pointwise(pooled(examples, standings), ["match", "lead over others"])
    return weights


def fit_mentions(examples: dict[str, list[Example]]) -> dict:
    lists = pooled(examples, lambda one: one.leads)
    names = [name for name in next(rows for rows, _ in lists if rows)[0][0] if name not in ("lead", "reranker")]
    weights = pointwise(lists, names)

    def reranked(one):
        return [(s | {"lead": log_odds(weights, s)}, ok) for s, ok in one.leads if "reranker" in s]

    return {"mention": weights, "mention, reranked": pointwise(pooled(examples, reranked), ["lead", "reranker"])}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--keep", type=Path, required=True, help="a directory for indexes and the reranker's logits")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--questions", type=int, default=150, help="how many of each set to fit on")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--held-out", action="store_true")
    args = parser.parse_args()
    bench = Bench(args.data, args.keep, args.sets, args.questions)
    ranking = {name: bench.examples(name, FITTED, follow=False) for name in args.sets}
    weights = FITTED | fit_ranking(ranking)
    following = {name: bench.examples(name, weights, follow=True) for name in args.sets}
    weights |= fit_mentions(following)
    print(json.dumps(weights, indent=1))
    if args.write:
        (Path(citewell.search.__file__).parent / "weights.json").write_text(json.dumps(weights, indent=1) + "\n")
    for name in args.sets if args.held_out else ():
        rest = [other for other in args.sets if other != name]
        without = fit_ranking({one: ranking[one] for one in rest}) | fit_mentions({one: following[one] for one in rest})
        print(f"{name} {bench.sets[name].figure} = {bench.figure(name, without):.3f}", flush=True)


if __name__ == "__main__":
    main()
