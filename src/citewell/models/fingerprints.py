"""Fingerprint a remote encoder by its embeddings of fixed probe texts, since its weights cannot be hashed."""

import base64

import numpy as np
from numpy.typing import NDArray

from citewell.models.protocols import quantize

# Indexes keep fingerprints made of these, so none of them can change.
PROBES = ("The ferry leaves at dawn.", "def area(r): return 3.14 * r * r", "Wann endet die Frist für Anträge?")
_KEPT_DIMENSIONS = 96
_PROBED = "probe:"

_SAME_COSINE = 0.997


def fingerprint_of(probed: NDArray[np.float32]) -> str:
    """Return a sample of the vectors of `PROBES`. It is not hashed, because a hash would magnify rounding noise."""
    sample = quantize(probed[:, :_KEPT_DIMENSIONS])
    return f"{_PROBED}{probed.shape[1]}:{base64.b64encode(sample.tobytes()).decode()}"


def same_weights(first: str, second: str) -> bool:
    """Return whether two fingerprints, of encoders of any sort, are of the same weights."""
    if first == second or not (first.startswith(_PROBED) and second.startswith(_PROBED)):
        return first == second
    (size, one), (other_size, other) = _unpacked(first), _unpacked(second)
    return size == other_size and bool((np.square(one - other).sum(axis=1) <= 2 * (1 - _SAME_COSINE)).all())


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    scaled: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return scaled


def _unpacked(fingerprint: str) -> tuple[str, NDArray[np.float32]]:
    _, size, sample = fingerprint.split(":")
    return size, unit(np.frombuffer(base64.b64decode(sample), np.int8).reshape(len(PROBES), -1).astype(np.float32))
