"""Fit the two linear models: which words need a part in a plan, and how likely a plan is to be right."""

from collections.abc import Sequence

import numpy as np

from citewell.semantic.parser.canonical import canonical
from citewell.semantic.parser.confidence import coverage, sigmoid, word_inputs
from citewell.semantic.parser.grammar import parse
from citewell.semantic.parser.literals import is_content_word
from citewell.semantic.parser.parser import DECLINES, Parses, PlanCandidate
from examples import Linked


def logistic(inputs: np.ndarray, labels: np.ndarray, penalty: float) -> np.ndarray:
    """Ridge logistic regression, by Newton's method."""
    weights = np.zeros(inputs.shape[1], np.float32)
    for _ in range(8):
        likely = sigmoid(inputs @ weights)
        curvature = (inputs.T * (likely * (1 - likely))) @ inputs + penalty * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (likely - labels) + penalty * weights).astype(np.float32)
    return weights


def content_weights(examples: Sequence[Linked]) -> np.ndarray:
    """A word counts as needed where it matches an item that the right plan uses."""
    inputs, labels = [], []
    for each in (each for each in examples[::2] if each.targets and each.tokens[0] not in DECLINES):
        telling = [is_content_word(word.text) for word in each.graph.words]
        inputs.append(word_inputs(each.graph)[telling])
        labels.append(coverage(parse(each.tokens), each.graph).used[telling] >= 0.6)
    words = np.vstack(inputs)
    return logistic(np.hstack([words, np.ones((len(words), 1), np.float32)]), np.concatenate(labels), 50.0)


def is_right(candidate: PlanCandidate, example: Linked) -> bool:
    return canonical(candidate.parse, example.graph) == canonical(parse(example.tokens), example.graph)


def confidence_weights(examples: Sequence[Linked], parsed: Sequence[Parses]) -> np.ndarray:
    pairs = [(c, each) for each, parses in zip(examples, parsed, strict=True) for c in parses.candidates]
    return logistic(np.array([c.features for c, _ in pairs]), np.array([is_right(*pair) for pair in pairs]), 1.0)


def report(examples: Sequence[Linked], parsed: Sequence[Parses]) -> None:
    """Print, for each least confidence, the shares of plans right and wrong, and of other questions declined."""
    kinds = [
        each.tokens[0] if each.tokens[0] in DECLINES else "spider" if each.origin == "spider" else "written"
        for each in examples
    ]
    best = [
        parses.candidates[0] if parses.candidates and parses.declined["search"] < 0.5 else None for parses in parsed
    ]
    right = np.array([bool(c and is_right(c, each)) for c, each in zip(best, examples, strict=True)])
    confidence = np.array([c.confidence if c else -1 for c in best])
    print({kind: kinds.count(kind) for kind in dict.fromkeys(kinds)})
    for line in (0, 0.3, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8):
        run, of = confidence >= line, np.array(kinds)
        plans = (
            f"{kind} right {(run & right)[of == kind].mean():.3f} wrong {(run & ~right)[of == kind].mean():.3f}"
            for kind in ("spider", "written")
        )
        print(
            f"{line:.2f}",
            *plans,
            *(f"{kind} declined {1 - run[of == kind].mean():.3f}" for kind in DECLINES),
            sep=" | ",
        )
