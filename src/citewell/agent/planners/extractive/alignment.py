"""Align a question's words with a table's headers and cells: by stem, or else by the cosine of their embeddings."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from citewell.models import Models
from citewell.semantic.parser.vectors import Vectors
from citewell.store.view import View
from citewell.text import STOP_WORDS, terms_of, words

SYNONYM = 0.8
"""The score of a match by embedding, at most. A match by stem scores 1."""
_UNRELATED, _SAME = 0.45, 0.75
"""The cosines at which that score starts, and at which it is full."""
_RAREST = 3.0
_vectors = lru_cache(maxsize=1)(Vectors)

WordScores = dict[str, float]
"""How well some text accounts for each of the question's words, from 0 to 1."""


class WordMatch(NamedTuple):
    found: WordScores
    share: float
    """How much of the text's own wording the question has."""


class Aligner:
    def __init__(self, question: str, texts: Iterable[str], view: View, models: Models) -> None:
        """Only the words of `texts` can be matched by their meaning."""
        asked = content_words(question)
        counts, total = view.frequencies(map(stem, asked)), view.count()
        self._weights = {word: min(math.log(2 + total / (1 + counts[stem(word)])), _RAREST) for word in asked}
        self.names = names_in(question)
        known = list(dict.fromkeys(word for text in texts for word in content_words(text)))
        stems = set(map(stem, known))
        # A name or a number is itself or nothing, and a word that the table has means that word.
        loose = [word for word in asked if word.isalpha() and word not in self.names and stem(word) not in stems]
        known, vectors = [word for word in known if word.isalpha() and loose], _vectors(models.default_encoder)
        score = ((vectors.of(loose) @ vectors.of(known).T - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1) * SYNONYM
        self._near = {(loose[i], known[j]): float(score[i, j]) for i, j in zip(*score.nonzero(), strict=True)}
        self.match = lru_cache(maxsize=None)(self._match)

    def share(self, found: WordScores) -> float:
        """Return the share of the question's words that were found, weighted by IDF."""
        return sum(weight * found.get(word, 0) for word, weight in self._weights.items()) / sum(self._weights.values())

    def _match(self, text: str, taken: frozenset[str] = frozenset()) -> WordMatch:
        own = content_words(text)
        pairs = [(a, b, score) for a in self._weights.keys() - taken for b in own if (score := self._alike(a, b))]
        found, used = best_of({a: score} for a, _, score in pairs), best_of({b: score} for _, b, score in pairs)
        # One word of the question accounts for one of the text's.
        return WordMatch(found, min(sum(found.values()), sum(used.values())) / max(len(own), 1))

    def _alike(self, asked: str, found: str) -> float:
        is_short_form = found.isalpha() and len(found) > 2 and asked in self.names and asked.startswith(found)
        return 1.0 if stem(asked) == stem(found) or is_short_form else self._near.get((asked, found), 0.0)


@lru_cache(maxsize=4096)
def content_words(text: str) -> tuple[str, ...]:
    """Return the words that say what a text is about. Of a code or a compound, its parts."""
    parts = (part for word in words(text) for part in word.removesuffix("'s").replace("_", "-").split("-"))
    kept = tuple(filter(None, parts))
    return tuple(part for part in kept if part not in STOP_WORDS and part not in ("many", "much")) or kept


def names_in(question: str) -> frozenset[str]:
    """Return the words that it capitalises, and its numbers."""
    typed = [word for word in question.split()[1:] if word[0].isdigit() or (word[0].isupper() and word != "I")]
    return frozenset(() if question.istitle() or question.isupper() else content_words(" ".join(typed))) - STOP_WORDS


def stem(word: str) -> str:
    return terms_of(word)[-1]


def best_of(found: Iterable[WordScores]) -> WordScores:
    best: WordScores = {}
    for each in found:
        best |= {word: score for word, score in each.items() if score > best.get(word, 0)}
    return best
