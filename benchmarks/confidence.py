"""Fit the built-in planner's regressions, and check its confidence on sets that they were not fitted on.

    python benchmarks/confidence.py --data DIR --index DIR SET [SET ...] [--write]

Each SET under --data holds corpus/, and cases.jsonl (facts or sources that the answer must have; none for a question
that must be refused) or queries.jsonl (short answers; rows marked split=train if there are any, else the last ones).
Each set in turn is left out, and its questions are counted by their confidence. Yes and no are fitted on
closed_questions.yaml. --write puts the weights fitted on all sets in agent/planners/extractive/weights.json.
"""

import argparse
import json
import pickle
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import yaml

from citewell import Library
from citewell.agent.planners.extractive import confidence, yes_no
from citewell.agent.planners.extractive.answers import excerpt_of
from citewell.agent.planners.extractive.comparisons import comparison_in
from citewell.agent.planners.extractive.multihop import bridge_in
from citewell.agent.planners.extractive.pasted_messages import without_courtesies
from citewell.agent.planners.extractive.reading import PassageReader
from citewell.agent.planners.extractive.retrieve_read import READ_FIRST, linked, worth_reading
from citewell.agent.protocol import Turn
from citewell.agent.questions import parts, standalone
from citewell.agent.tools.documents import SearchDocs
from citewell.library import service_of
from citewell.models import Models
from citewell.text import name_key

PENALTY = 1.0
PRIOR = {"another sort": -2.0, "a stranger": -2.0}
PRIOR |= {
    "together": -0.5,
    "answerable, if together": 0.38,
    "in its words, if together": 1.25,
}
"""Set by hand: what the penalty draws a weight towards, where that is not 0. The sets show these signals too seldom."""
MODELS = Models()


@dataclass
class Example:
    """One candidate for one question."""

    features: dict[str, float]
    right: bool


def cases_of(folder, limit):
    """Return the questions that need no bridge or comparison."""
    name = "cases.jsonl" if (folder / "cases.jsonl").exists() else "queries.jsonl"
    rows = [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
    if name == "cases.jsonl":
        return rows
    rows = [row for row in rows if row.get("split") == "train"] or rows[::-1]
    direct = [row for row in rows if not bridge_in(row["text"]) and not comparison_in(row["text"])]
    return [{"question": row["text"], "type": "short", "answers": [row["answers"]]} for row in direct[:limit]]


def questions_in(case):
    """Return each part of the case's question, as the planner would search for it."""
    turns = []
    for said in (*case.get("history", ()), case["question"]):
        turns.append(Turn(said, standalone(" ".join(without_courtesies(said, MODELS).split()), turns, MODELS), ""))
    return parts(turns[-1].standalone, MODELS)


def has(text, phrase):
    return f" {name_key(phrase)} " in f" {name_key(text)} "


def facts_in(text, case):
    return [any(has(text, spelling) for spelling in fact) for fact in case["answers"]]


def example_of(case, candidate, reader, *, whole):
    """Label a candidate. For the `whole` question it needs every fact, and for a part of one, any."""
    excerpt, passage, kind = excerpt_of(candidate, reader.kind, brief=False), candidate.evidence, case.get("type")
    if kind in (None, "yes_no"):
        marked = (each for each in case["evidence"] if each["source"] == passage.source)
        return Example(candidate.features, any(has(passage.text, e["quote"]) if "quote" in e else True for e in marked))
    found = facts_in(candidate.span if kind == "short" else excerpt.text, case)
    return Example(candidate.features, any(found) and (all(found) or not whole))


def questions_of(folder, index, limit):
    """Yield the examples of each question."""
    with Library.open(folder / "corpus", index=index) as library:
        view = service_of(library).view(None)
        for case in cases_of(folder, limit):
            for question in (asked := questions_in(case)):
                hits = SearchDocs(view, MODELS).run({"query": question}, seconds=60).evidence
                reader, chain = PassageReader(question, view, MODELS), linked(hits)
                found = [reader.together(chain)] if chain else []
                if not chain or "evidence" in case:
                    found += reader.each(worth_reading(hits, READ_FIRST))
                if found:
                    yield [example_of(case, candidate, reader, whole=len(asked) == 1) for candidate in found]


def fit(rows, classes=2):
    """Fit a softmax regression to (signals, class) by Newton's method. Return each later class's weights."""
    names = list(dict.fromkeys(name for features, _ in rows for name in features))
    x = np.array([[features.get(name, 0.0) for name in names] for features, _ in rows])
    y = np.eye(classes)[[int(label) for _, label in rows]][:, 1:]
    prior = np.tile([PRIOR.get(name, 0.0) for name in names], classes - 1)
    weights = np.zeros_like(prior)
    for _ in range(15):
        odds = np.exp(x @ weights.reshape(classes - 1, -1).T)
        p = odds / (1 + odds.sum(axis=1, keepdims=True))
        spread = p[:, :, None] * (np.eye(classes - 1) - p[:, None, :])
        curvature = np.block([[x.T @ (x * column[:, None]) for column in row] for row in spread.transpose(1, 2, 0)])
        slope = ((y - p).T @ x).ravel() - PENALTY * (weights - prior)
        weights += np.linalg.solve(curvature + PENALTY * np.eye(len(weights)), slope)
    return [dict(zip(names, each.round(2).tolist(), strict=True)) for each in weights.reshape(classes - 1, -1)]


def fit_quotation(questions):
    return fit([(each.features, each.right) for question in questions for each in question])[0]


def check_confidence(sets):
    """Print how often the best candidate is right at each confidence, by weights that never saw its set."""
    results = []
    for name, questions in sets.items():
        weights = fit_quotation([question for other in sets if other != name for question in sets[other]])
        ours = [max((confidence.probability(weights, each.features), each.right) for each in q) for q in questions]
        print(f"{name:14}", _bands(ours))
        results += ours
    print(f"{'all':14}", _bands(results))


def _bands(results):
    bands = ([right for chance, right in results if int(chance * 5) == fifth] for fifth in range(5))
    return "  ".join(f"{fifth / 5:.1f}+: {sum(band):3}/{len(band):<3}" for fifth, band in enumerate(bands))


def fit_verdicts(folds=5):
    """Return the weights of yes and no, and print what cross-validation by statement makes of them."""
    statements = yaml.safe_load(Path(__file__).with_name("closed_questions.yaml").read_text(encoding="utf-8"))
    kinds = ("open", "entailed", "denied")
    groups = [
        [(yes_no.features_of(q, each["text"], MODELS), kinds.index(k)) for k in kinds for q in each.get(k, ())]
        for each in statements
    ]
    tally = Counter()
    for fold in range(folds):
        weights = fit([row for at, group in enumerate(groups) if at % folds != fold for row in group], 3)
        for features, label in (row for group in groups[fold::folds] for row in group):
            odds = np.exp([0, *(confidence.logit(each, features) for each in weights)])
            said = int(odds.argmax()) if odds.max() / odds.sum() >= yes_no.ENTAILED else 0
            tally[f"{kinds[label]}: {('no verdict', 'yes', 'no')[said]}"] += 1
    print(*(f"{name} {count}" for name, count in sorted(tally.items())), sep=", ")
    return dict(zip(("yes", "no"), fit([row for group in groups for row in group], 3), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", metavar="SET")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--index", type=Path, required=True, metavar="DIR", help="each set's index is kept under it")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each set's signals here, and use them again")
    parser.add_argument("--limit", type=int, default=50, help="questions from each set of short answers")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    sets = {}
    for name in args.sets:
        kept = args.keep and args.keep / f"{name}.pickle"
        if kept and kept.exists():
            sets[name] = pickle.loads(kept.read_bytes())
        else:
            sets[name] = list(questions_of(args.data / name, args.index / name, args.limit))
            if kept:
                kept.write_bytes(pickle.dumps(sets[name]))
    if len(sets) > 1:
        check_confidence(sets)
    questions = [question for each in sets.values() for question in each]
    weights = {"quotation": fit_quotation(questions), **fit_verdicts()}
    print(text := json.dumps(weights, indent=2))
    if args.write:
        Path(confidence.__file__).with_name("weights.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
