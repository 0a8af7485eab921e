"""The logistic regression weights that turn signals into log-odds. benchmarks/fit.py writes weights.json."""

import json
import math
from collections.abc import Mapping
from importlib import resources

Signals = dict[str, float]
Weights = Mapping[str, Mapping[str, float]]

FITTED: Weights = json.loads((resources.files("citewell.search") / "weights.json").read_text(encoding="utf-8"))


def contributions(weights: Mapping[str, float], signals: Signals) -> Signals:
    """Return what each signal adds to the log-odds."""
    return {name: weight * signals[name] for name, weight in weights.items() if name != "base"}


def log_odds(weights: Mapping[str, float], signals: Signals) -> float:
    return weights["base"] + sum(contributions(weights, signals).values())


def probability(odds: float) -> float:
    return 1 / (1 + math.exp(-max(odds, -50)))
