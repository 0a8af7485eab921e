"""Estimates with 95% intervals, and the paired test behind "within noise"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIGNIFICANCE = 0.05
_Z = 1.96
_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure from `n` cases, and its 95% confidence interval."""

    value: float
    low: float
    high: float
    n: int


def share(values: Sequence[float]) -> Estimate:
    """Return the mean of values from 0 to 1, with Wilson's interval, which stays wide for 5 out of 5."""
    n, mean = len(values), sum(values) / len(values)
    centre = mean + _Z**2 / (2 * n)
    half = _Z * math.sqrt(mean * (1 - mean) / n + _Z**2 / (4 * n**2))
    return _estimate(mean, (centre - half) / (1 + _Z**2 / n), (centre + half) / (1 + _Z**2 / n), n)


def amount(values: Sequence[float], percentile: float | None = None) -> Estimate:
    """Return the mean, or a percentile, with a bootstrap interval that is the same each time."""

    def summary(sample: np.ndarray) -> np.ndarray:
        return np.asarray(sample.mean(axis=-1) if percentile is None else np.percentile(sample, percentile, axis=-1))

    data = np.array(values, dtype=float)
    low, high = np.percentile(summary(np.random.default_rng(0).choice(data, (_RESAMPLES, len(data)))), [2.5, 97.5])
    return _estimate(float(summary(data)), float(low), float(high), len(data))


def mcnemar_test(wins: int, losses: int) -> float:
    """Return the two-sided p of McNemar's exact test. Only discordant cases count."""
    tail = sum(math.comb(wins + losses, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << (wins + losses)))


def paired_difference(wins: int, losses: int, n: int) -> Estimate:
    """Return the difference of two shares of the same `n` cases, with Bonett and Price's interval."""
    up, down = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
    half = _Z * math.sqrt((up + down - (up - down) ** 2) / (n + 2))
    return _estimate((wins - losses) / n, max(up - down - half, -1), min(up - down + half, 1), n)


def _estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(round(value, 4), round(min(low, value), 4) + 0.0, round(max(high, value), 4), n)
