"""What the other parts need from a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray


class Encoder(Protocol):
    """Turns text into vectors."""

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """A hash of the weights: vectors can be compared only when `fingerprints.same_weights` says so."""

    @property
    def dimensions(self) -> int: ...

    @property
    def max_tokens(self) -> int:
        """The most that `Passage.embedded_text` may count, by `token_counter(tokenizer_file)`."""

    @property
    def tokenizer_file(self) -> Path | None: ...

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.int8]]:
        """Return rows for each text: one for the whole, then perhaps some for its parts. Compare them by cosine."""

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """Return one row for each text."""


@runtime_checkable
class TokenEncoder(Protocol):
    """An encoder whose further rows for a passage hold a vector for each token that carries meaning."""

    def embed_words(self, words: Sequence[str]) -> tuple[NDArray[np.int8], list[NDArray[np.int8]]]:
        """Return the vector of the query made of `words`, and for each word the vectors of its content tokens."""

    def tokens_in(self, passages: Sequence[NDArray[np.int8]]) -> tuple[NDArray[np.int8], NDArray[np.int64]]:
        """Return the signs of all the token vectors in some passages' rows, as 1 and 0, and how many each has."""

    def knows(self, word: str) -> bool:
        """Whether `word` is common enough to be a single token."""


@dataclass(frozen=True, slots=True)
class ReaderOutput:
    """The reader's reply to one prompt."""

    text: str
    log_probability: float
    """The mean over the tokens of `text`."""
    first: Mapping[str, float]
    """For each watched or forbidden word, the log-probability that the reply would have begun with its first token."""


def quantize(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Return rows as int8, each scaled to fill the range: a cosine does not depend on length."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    rounded: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return rounded
