"""Logistic regressions on the scores that search and the models give a passage. benchmarks/confidence.py fits them."""

import json
import math
from collections.abc import Mapping
from importlib import resources

MIN_CONFIDENCE = 0.3
"""Below this the built-in planner refuses, unless `min_confidence` says otherwise."""

Weights = Mapping[str, float]
"""Log-odds for each unit of a feature."""

_FITTED = json.loads((resources.files(__package__) / "weights.json").read_text(encoding="utf-8"))
QUOTATION: Weights = _FITTED["quotation"]
"""Whether the quotation answers the question."""
VERDICTS: Mapping[str, Weights] = {verdict: _FITTED[verdict] for verdict in ("yes", "no")}
"""Whether the quotation entails a yes or a no, each against its entailing neither."""


def logit(weights: Weights, features: Mapping[str, float]) -> float:
    return sum(weight * features.get(name, 0.0) for name, weight in weights.items())


def probability(weights: Weights, features: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-logit(weights, features)))


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(bounded / (1 - bounded))
