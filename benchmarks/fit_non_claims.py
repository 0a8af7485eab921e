"""Fit the classifier that tells courtesy, gaps, advice and headings from claims.

    python benchmarks/fit_non_claims.py --data DIR [--write]

It learns from clauses.yaml, and takes more claims from the training rows of DIR/wice, and claims and headings from the
CivicActions part of DIR/handbook-claims.
It reports five-fold cross-validation, and how many of the other claims it takes for non-claims.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import yaml

from citewell.models import Models
from citewell.verify import non_claims
from citewell.verify.non_claims import CLAIM_THRESHOLD, KINDS, clauses, cues, features, probabilities

PENALTY, ROUNDS, FOLDS = 0.15, 600, 5


def written():
    kinds = yaml.safe_load(Path(__file__).with_name("clauses.yaml").read_text(encoding="utf-8"))
    lines = [(kind, line) for kind, block in kinds.items() for line in block.splitlines()]
    return [(text, KINDS.index(kind)) for kind, line in lines for text in line.split(" / ")]


def claims(data):
    """Return the claims to learn from, and those that are left out."""
    rows = [
        json.loads(line)
        for name in ("wice", "handbook-claims")
        for line in (data / name / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    learned = [row.get("split") == "train" or row.get("source", "").startswith("civicactions") for row in rows]
    return [[row["claim"] for row, used in zip(rows, learned, strict=True) if used == side] for side in (True, False)]


def headings(data):
    rows = map(json.loads, (data / "handbook-claims" / "claims.jsonl").read_text(encoding="utf-8").splitlines())
    trails = (row["evidence"].partition("\n")[0] for row in rows if row["source"].startswith("civicactions"))
    short = {heading for trail in trails for heading in trail.split(" > ") if len(heading.split()) <= 5}
    return [(heading.capitalize(), KINDS.index("topic")) for heading in sorted(short)]


def fit(rows, labels):
    """Softmax regression with an L2 penalty, by gradient descent with momentum."""
    wanted = np.eye(len(KINDS), dtype=np.float32)[labels]
    weights = velocity = np.zeros((rows.shape[1], len(KINDS)), np.float32)
    for _ in range(ROUNDS):
        gradient = rows.T @ (probabilities(rows, weights) - wanted) + PENALTY * weights
        velocity = 0.95 * velocity - 0.5 * gradient / len(rows)
        weights = weights + velocity
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--write", action="store_true", help="put the weights in the package")
    args = parser.parse_args()
    models, (learned, left_out), own = Models(), claims(args.data), written()
    texts, labels = zip(
        *own, *headings(args.data), *((max(clauses(claim), key=len), 0) for claim in learned), strict=True
    )
    labels = np.array(labels)
    vocabulary = sorted(cue for cue, count in Counter(c for text, _ in own for c in cues(text)).items() if count > 1)
    rows = features(texts, vocabulary, models)
    passed = np.zeros(len(rows), bool)
    for fold in range(FOLDS):
        held = np.arange(len(rows)) % FOLDS == fold
        passed[held] = probabilities(rows[held], fit(rows[~held], labels[~held]))[:, 0] < CLAIM_THRESHOLD
    for label, kind in enumerate(KINDS):
        of_kind = passed[: len(own)][labels[: len(own)] == label]
        print(f"{kind}: {of_kind.sum()} of {len(of_kind)} written clauses were taken for non-claims")
    weights = fit(rows, labels)
    slips = [
        claim
        for claim in left_out
        if (probabilities(features(clauses(claim), vocabulary, models), weights)[:, 0] < CLAIM_THRESHOLD).all()
    ]
    print(f"{len(slips)} of {len(left_out)} claims that were left out were taken for non-claims", *slips, sep="\n  ")
    if args.write:
        target = Path(non_claims.__file__).with_suffix(".npz")
        np.savez_compressed(target, vocabulary=np.array(vocabulary), weights=weights.astype(np.float16))


if __name__ == "__main__":
    main()
