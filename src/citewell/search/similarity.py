"""Dense similarity of a query and a passage: cosine, late interaction (ColBERT's MaxSim) and best span of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from citewell.models.protocols import Encoder, TokenEncoder
from citewell.search.background import Encoded
from citewell.search.query import Query
from citewell.text import STOP_WORDS, sentences, terms, words
from citewell.types import Passage

_SPAN = 8
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Whisk the eggs with sugar until pale.",
    "Bond yields fell after the announcement.",
    "The compiler rejects an unused variable.",
    "She played the cello in a quartet.",
    "Volcanic ash makes the soil fertile.",
)
_cached_baselines: WeakKeyDictionary[Encoder, tuple[float, float]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Similarity:
    """Each is about 0 for an unrelated passage, whichever the encoder."""

    whole: float
    span: float
    tokens: NDArray[np.float32] | None
    """The MaxSim of each of the query's content tokens. None when the encoder gives no token vectors."""
    by_word: float = 0.0
    """The mean of `tokens`, weighted by IDF."""
    place: float = 0.0
    """How far through the passage the best span is, from 0 to 1."""


class QueryEmbedding:
    """A query's vector, and those of its tokens."""

    def __init__(self, query: Query, encoder: Encoder, encoded: Encoded) -> None:
        self._encoder = encoder
        self._tokens = np.empty((0, 0), np.int8)
        self.shares = np.empty(0, np.float32)
        """Each content token's share of the query's IDF. They add up to 1."""
        self.vector, by_piece = encoded
        if by_piece is None:
            return
        pieces = query.text.split()
        weights = [max((query.weights.get(term, 0.0) for term in terms(piece)), default=0.0) for piece in pieces]
        shares = [weight / len(rows) for weight, rows in zip(weights, by_piece, strict=True) for _ in rows]
        if sum(shares):
            self._tokens, self.shares = np.concatenate(by_piece), np.array(shares, np.float32) / sum(shares)

    def similarity(self, passages: Sequence[NDArray[np.int8]]) -> list[Similarity]:
        """Compare the query with each passage, given as its rows from the encoder."""
        if not passages:
            return []
        whole_baseline, token_baseline = _baselines(self._encoder)
        wholes = _rescaled(_cosines(np.array([rows[0] for rows in passages]), self.vector[None])[:, 0], whole_baseline)
        if not isinstance(self._encoder, TokenEncoder) or not len(self._tokens):
            return [Similarity(float(whole), float(whole), None) for whole in wholes]
        signs, counts = self._encoder.tokens_in(passages)
        matches = _rescaled(_sign_cosines(signs, np.vstack([self.vector, self._tokens])), token_baseline)
        if not counts.all():  # A passage with no tokens gets one that matches nothing.
            matches, counts = np.insert(matches, np.cumsum(counts)[counts == 0], 0, axis=0), np.maximum(counts, 1)
        starts = np.cumsum(counts) - counts
        maxima = np.maximum.reduceat(matches, starts)[:, 1:]
        by_word = (maxima * self.shares).sum(axis=1)
        spans = np.convolve(matches[:, 0], np.ones(_SPAN), "valid") / _SPAN
        found = []
        for at, (start, count) in enumerate(zip(starts.tolist(), counts.tolist(), strict=True)):
            width = min(_SPAN, count)
            if count >= _SPAN:
                own = spans[start : start + count - _SPAN + 1]
            else:
                own = np.convolve(matches[start : start + count, 0], np.ones(width), "valid") / width
            best = int(own.argmax())
            place = (best + width / 2) / count
            found.append(Similarity(wholes.item(at), own.item(best), maxima[at], by_word.item(at), place))
        return found

    def sentence_gains(self, passages: Sequence[Passage], similarity: Sequence[Similarity]) -> list[float]:
        """Return how much closer than the whole passage its best sentence comes, when that is embedded alone."""
        if not passages:
            return []
        vectors = self._encoder.embed_queries([_sentence_at(*pair) for pair in zip(passages, similarity, strict=True)])
        alone = _rescaled(_cosines(vectors, self.vector[None])[:, 0], _baselines(self._encoder)[0])
        return [float(cosine) - one.whole for cosine, one in zip(alone, similarity, strict=True)]


def _sentence_at(passage: Passage, similarity: Similarity) -> str:
    """Return the sentence that the best span is in. Content words stand in for tokens, which were not kept."""
    texts = [passage.text[start:end] for start, end in sentences(passage.text)] or [passage.text]
    ends = np.cumsum([sum(word not in STOP_WORDS for word in words(text)) for text in (passage.trail, *texts)])
    return texts[min(int(np.searchsorted(ends[1:], similarity.place * ends[-1])), len(texts) - 1)]


def _baselines(encoder: Encoder) -> tuple[float, float]:
    """Return the cosines of unrelated texts and of their tokens. They are near 0 for some encoders, 0.7 for others."""
    if encoder not in _cached_baselines:
        queries, passages = encoder.embed_queries(_UNRELATED[:3]), encoder.embed_passages(_UNRELATED[3:])
        whole = float(_cosines(np.stack([rows[0] for rows in passages]), queries).mean())
        token = 0.0
        if isinstance(encoder, TokenEncoder):
            token = float(_sign_cosines(encoder.tokens_in(passages)[0], queries).mean())
        _cached_baselines[encoder] = min(whole, 0.95), min(token, 0.95)
    return _cached_baselines[encoder]


def _rescaled(cosines: NDArray[np.float32], baseline: float) -> NDArray[np.float32]:
    return (cosines - baseline) / (1 - baseline)


def _cosines(rows: NDArray[np.int8], others: NDArray[np.int8]) -> NDArray[np.float32]:
    return _dots(rows, others) / _lengths(rows)[:, None] / _lengths(others)


def _sign_cosines(bits: NDArray[np.int8], others: NDArray[np.int8]) -> NDArray[np.float32]:
    """Return cosines with the vectors of -1 and 1 that `bits` stand for."""
    dots = 2 * _dots(bits, others) - others.sum(axis=1, dtype=np.float32)
    cosines: NDArray[np.float32] = dots / (_lengths(others) * np.float32(others.shape[1] ** 0.5))
    return cosines


def _dots(rows: NDArray[np.int8], others: NDArray[np.int8]) -> NDArray[np.float32]:
    import numkong

    if not len(rows):
        return np.empty((0, len(others)), np.float32)
    return np.asarray(numkong.dots_packed(rows, numkong.dots_pack(others)), dtype=np.float32)


def _lengths(rows: NDArray[np.int8]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.maximum(np.linalg.norm(rows.astype(np.float32), axis=1), 1e-6)
    return lengths
