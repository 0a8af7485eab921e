"""Linear classifiers on the default encoder's vectors. benchmarks/heads.py fits them."""

from functools import cached_property
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray


class LinearHead:
    """A softmax regression, read from a package's file when it is first used."""

    def __init__(self, package: str, file: str) -> None:
        self._file = resources.files(package) / file

    @cached_property
    def _stored(self) -> dict[str, Any]:
        with self._file.open("rb") as file, np.load(file) as stored:
            return dict(stored)

    def chances(self, vectors: NDArray[np.float32]) -> dict[str, NDArray[np.float32]]:
        """Return, for each class, its probability for each vector."""
        logits = np.einsum("ij,jk->ki", vectors, self._stored["weights"]) + self._stored["bias"][:, None]
        chances = np.exp(logits - np.logaddexp.reduce(logits, axis=0))
        return dict(zip(self._stored["classes"].tolist(), chances, strict=True))
