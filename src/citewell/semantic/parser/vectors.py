"""A cache of the encoder's vectors for names and words."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from citewell.models.bert import BertEncoder

Floats = NDArray[np.float32]


class Vectors:
    def __init__(self, encoder: "BertEncoder", *, capacity: int = 40_000) -> None:
        self._encoder, self._capacity = encoder, capacity
        self.known: dict[str, Floats] = {}
        self._lock = threading.Lock()

    def of(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            if len(self.known) > self._capacity:
                self.known.clear()
            if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
                self.known.update(zip(new, self._encoder.embed_phrases(new), strict=True))
            return np.array([self.known[text] for text in texts], np.float32).reshape(-1, self._encoder.dimensions)

    def in_context(self, words: Sequence[str]) -> Floats:
        return self._encoder.embed_in_context(words)
