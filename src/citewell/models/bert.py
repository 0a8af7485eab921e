"""The built-in encoder, reranker and selector: three uses of one architecture."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from citewell.errors import UsageError
from citewell.models.convert import HEAD
from citewell.models.prepare import Card
from citewell.models.protocols import quantize
from citewell.models.runtime import ctranslate2
from citewell.models.tokens import Tokenizer
from citewell.settings import cores
from citewell.text import STOP_WORDS

S = TypeVar("S")
T = TypeVar("T")
_LONGEST_QUERY, _LONGEST_PHRASE, _LONGEST_WORD = 96, 32, 5
_BATCH = 32


class _Bert:
    """Runs one unpadded text at a time on each core: nothing is wasted, and no result depends on its batch."""

    def __init__(self, name: str, directory: Path, card: Card) -> None:
        self.name = name
        self.tokenizer_file = directory / "tokenizer.json"
        self._directory, self._card = directory, card
        self._loading = threading.Lock()
        self._network: Any = None
        self._pool = ThreadPoolExecutor(cores(), thread_name_prefix="citewell-model")

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokenizer_file)

    def load(self) -> None:
        """Load now what its first use would."""
        self._tokenizer.encode("")
        self._loaded_network()

    def _loaded_network(self) -> Any:
        with self._loading:
            if self._network is None:
                self._network = ctranslate2().Encoder(
                    str(self._directory), compute_type="int8", inter_threads=cores(), intra_threads=1
                )
            return self._network

    def _states(self, ids: list[int], segments: list[int] | None = None) -> NDArray[np.float32]:
        output = self._loaded_network().forward_batch([ids], token_type_ids=[segments or [0] * len(ids)])
        states: NDArray[np.float32] = np.array(output.last_hidden_state)[0]
        return states

    def _each(self, work: Callable[[S], T], texts: Sequence[S]) -> list[T]:
        return [work(texts[0])] if len(texts) == 1 else list(self._pool.map(work, texts))


class BertEncoder(_Bert):
    """A sentence-transformers model, pooled and prompted as its own files say."""

    @property
    def fingerprint(self) -> str:
        return self._card.fingerprint

    @property
    def dimensions(self) -> int:
        return self._card.dimensions

    @property
    def max_tokens(self) -> int:
        prefix = len(self._tokenizer.encode(self._card.passage_prefix)) if self._card.passage_prefix else 0
        return self._card.max_tokens - 2 - prefix

    def embed_passages(self, texts: Sequence[str]) -> list[NDArray[np.int8]]:
        return self._each(self._passage_rows, texts)

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.int8]:
        return np.stack(self._each(lambda text: self.embed_words([text])[0], texts))

    def embed_words(self, words: Sequence[str]) -> tuple[NDArray[np.int8], list[NDArray[np.int8]]]:
        vector, states = self._embed(self._card.query_prefix, words)
        return vector, [quantize(rows) for rows in states]

    def embed_phrases(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each short text. Those of one length share a batch, so none is padded."""
        tokenizer = self._tokenizer
        ids = [tokenizer.opening + tokenizer.encode(text)[:_LONGEST_PHRASE] + tokenizer.closing for text in texts]
        by_length = groupby(sorted(range(len(ids)), key=lambda at: len(ids[at])), key=lambda at: len(ids[at]))
        runs = [list(run) for _, run in by_length]
        batches = [run[first : first + _BATCH] for run in runs for first in range(0, len(run), _BATCH)]

        def pooled(batch: list[int]) -> NDArray[np.float32]:
            segments = [[0] * len(ids[at]) for at in batch]
            output = self._loaded_network().forward_batch([ids[at] for at in batch], token_type_ids=segments)
            means: NDArray[np.float32] = np.array(output.last_hidden_state).mean(axis=1)
            return means

        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for batch, means in zip(batches, self._each(pooled, batches), strict=True):
            vectors[batch] = means / np.linalg.norm(means, axis=1, keepdims=True)
        return vectors

    def embed_in_context(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each word, as it is meant among the others. All must fit in `max_tokens`."""
        tokenizer = self._tokenizer
        pieces = [tokenizer.encode(word)[:_LONGEST_WORD] or tokenizer.closing for word in words]
        states = self._states([*tokenizer.opening, *(id for piece in pieces for id in piece), *tokenizer.closing])
        starts = np.cumsum([len(tokenizer.opening), *map(len, pieces[:-1])])
        sums: NDArray[np.float32] = np.add.reduceat(states[: -len(tokenizer.closing)], starts)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def tokens_in(self, passages: Sequence[NDArray[np.int8]]) -> tuple[NDArray[np.int8], NDArray[np.int64]]:
        packed = np.concatenate([rows[1:] for rows in passages]).view(np.uint8).reshape(-1, self.dimensions // 8)
        used = packed[:, 0] != 0  # Padding is all zeros, and one byte nearly always tells.
        used[~used] = packed[~used].any(axis=1)
        owners = np.repeat(np.arange(len(passages)), [(len(rows) - 1) * 8 for rows in passages])
        return np.unpackbits(packed[used], axis=1).view(np.int8), np.bincount(owners[used], minlength=len(passages))

    def knows(self, word: str) -> bool:
        return len(self._tokenizer.encode(word)) == 1

    def _passage_rows(self, text: str) -> NDArray[np.int8]:
        """The pass that embeds a passage has already placed each token. A bit a dimension keeps eight in a row."""
        vector, [states] = self._embed(self._card.passage_prefix, [text])
        packed = np.zeros((-(-len(states) // 8) * 8, self.dimensions // 8), np.uint8)
        packed[: len(states)] = np.packbits(states > 0, axis=1)
        return np.vstack([vector, packed.view(np.int8).reshape(-1, self.dimensions)])

    def _embed(self, prefix: str, pieces: Sequence[str]) -> tuple[NDArray[np.int8], list[NDArray[np.float32]]]:
        tokenizer = self._tokenizer
        ids = tokenizer.opening + (tokenizer.encode(prefix.strip()) if prefix else [])
        content = []
        for piece in pieces:
            added = tokenizer.encode(piece)[: self._card.max_tokens - 1 - len(ids)]
            content.append([at for at, id in enumerate(added, len(ids)) if self._is_content(id)])
            ids += added
        states = self._states(ids + tokenizer.closing)
        vector = quantize(states[0] if self._card.pooling == "first" else states.mean(axis=0))
        return vector, [states[places] for places in content]

    @cached_property
    def _is_content(self) -> Callable[[int], bool]:
        @cache
        def is_content(id: int) -> bool:
            token = self._tokenizer.decode([id]).strip().lower()
            return token not in STOP_WORDS and any(map(str.isalnum, token))

        return is_content


class Reranker(_Bert):
    """A cross-encoder, which reads a query and a passage together."""

    _role = "reranker"

    def __init__(self, name: str, directory: Path, card: Card) -> None:
        super().__init__(name, directory, card)
        if not (directory / HEAD).is_file():
            raise UsageError(f"the {self._role} must be a cross-encoder, and {name} has no classifier.")
        with np.load(directory / HEAD) as head:
            self._head = [head[part] for part in head.files]

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return the log-odds that each text answers `query`."""
        return self.score_pairs([(query, text) for text in texts])

    def score_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._each(self._score, pairs)

    def _score(self, pair: tuple[str, str]) -> float:
        tokenizer, (pool, pool_bias, classify, classify_bias) = self._tokenizer, self._head
        first = tokenizer.opening + tokenizer.encode(pair[0])[:_LONGEST_QUERY] + tokenizer.closing
        second = tokenizer.encode(pair[1])[: self._card.max_tokens - len(first) - 1] + tokenizer.closing
        state = self._states(first + second, [0] * len(first) + [1] * len(second))[0]
        # einsum, because a BLAS call would wake threads that then spin on the cores that the model needs.
        logits = (
            np.einsum("ij,j", classify, self._activation(np.einsum("ij,j", pool, state) + pool_bias)) + classify_bias
        )
        return float(logits[0] if len(logits) == 1 else logits[-1] - logits[0])

    def _activation(self, pooled: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.tanh(pooled)


class Selector(Reranker):
    """A cross-encoder for answer sentence selection (QNLI): whether a sentence has the answer, not only the topic."""

    _role = "selector"

    def _activation(self, pooled: NDArray[np.float32]) -> NDArray[np.float32]:
        gelu: NDArray[np.float32] = pooled / 2 * (1 + np.tanh(0.7978846 * (pooled + 0.044715 * pooled**3)))
        return gelu
