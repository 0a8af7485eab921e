"""Query analysis: sub-questions, phrases, codes, names and the IDF of each term."""

import math
import re
from dataclasses import dataclass

from citewell.ingest.text.names import LONGEST_NAME
from citewell.quantities.dates import iso_days, split_periods
from citewell.store.view import View
from citewell.text import STOP_WORDS, name_key, terms_of, words

_QUESTION_WORDS = "what|when|where|which|who|why|how"
_AUXILIARIES = "is|are|was|were|do|does|did|can|could|will|would|should|must|may"
_BETWEEN_QUESTIONS = re.compile(
    rf"(?<=[?？])\s+(?=\w)|[,;]\s+(?:and|also|plus)\s+(?=(?:\w+\s+)?(?:{_QUESTION_WORDS})\b|(?:{_AUXILIARIES})\b)"
    rf"|(?<!\s)\s++and\s+(?=(?:what|when|where|why|how|which\s+\w+\s+(?:{_AUXILIARIES}|for))\b)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'["“„«]([^"“”„«»]{2,200})["”“»]')
_CODE = re.compile(r"(?=.*[a-z])(?=.*\d).{4,}|.*\w_\w.*|\d+(?:[.-]\d+){2,}")
_ORDINAL_OR_MEASURE = re.compile(r"[\d.,]+-?[a-z-]+")
_VAGUE = frozenset({"about", "after", "get", "long", "many", "much", "often", "one", "ones", "soon"})
_ANAPHORS = frozenset({"each", "if", "it", "it's", "that", "them", "they", "those"})
_MOST_PARTS, _MOST_LITERALS = 3, 8
_LONGEST_BARE_NAME = 4


@dataclass(frozen=True, slots=True)
class Query:
    """One query, with term weights from the passages that the caller may see."""

    text: str
    weights: dict[str, float]
    """The IDF of each term. A term that no passage has gets the highest, so that missing it counts against them all."""
    counts: dict[str, int]

    @classmethod
    def of(cls, text: str, view: View) -> "Query":
        counts = view.frequencies(dict.fromkeys(content_terms(text)))
        total = view.count()
        return cls(text, {term: idf(count, total) for term, count in counts.items()}, counts)

    @property
    def weight(self) -> float:
        return sum(self.weights.values()) or 1.0

    @property
    def present(self) -> dict[str, float]:
        return {term: weight for term, weight in self.weights.items() if self.counts[term]}


def idf(count: int, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def content_terms(text: str) -> list[str]:
    """Return the terms of `text` but for those of stop words, unless it has no others."""
    every = words(text)
    capitals = {word.lower() for word in re.findall(r"\b[A-Z]{2,3}\b", text)} if not text.isupper() else set()
    content = [word for word in every if word in capitals or word.partition("'")[0] not in STOP_WORDS]
    found = [term for word in content or every for term in terms_of(word)]
    return found + [day for day in iso_days(text) if day not in found]


def parts_of(text: str) -> list[str]:
    """Return the separate questions in `text`, if it asks several."""
    parts = _BETWEEN_QUESTIONS.split(text)
    return list(filter(_stands_alone, parts)) if 1 < len(parts) <= _MOST_PARTS else []


def _stands_alone(part: str) -> bool:
    """Whether a part has a subject of its own, unlike "how much?" or "when would I get it?"."""
    query_words = words(part)
    content = set(query_words) - STOP_WORDS - _VAGUE
    return len(content) >= (
        3 if _ANAPHORS.intersection(query_words) or query_words[:1] == ["and"] else 1 if len(query_words) > 2 else 2
    )


def phrases_in(text: str) -> list[str]:
    """Return what must match word for word: quoted phrases, or a query that is nothing but a name."""
    phrases = _QUOTED.findall(text)
    pieces = text.split()
    if not phrases and 1 < len(pieces) <= _LONGEST_BARE_NAME and all(piece[0].isupper() for piece in pieces):
        phrases = [text]
    return [key for key in map(name_key, phrases[:_MOST_LITERALS]) if key]


def codes_in(text: str) -> list[str]:
    """Return the whole term of each identifier in `text`, such as HR-2041, max_retries, v1.2.3 or a date."""
    codes = (word for word in words(text) if _CODE.fullmatch(word) and not _ORDINAL_OR_MEASURE.fullmatch(word))
    named = (terms_of(code)[-1] for code in codes if words(split_periods(code)[1]))  # FY2024 identifies nothing.
    return list(dict.fromkeys([*named, *iso_days(text)]))[:_MOST_LITERALS]


def name_runs(normalized: str) -> list[str]:
    """Return every run of words in a `name_key` that could be a name."""
    pieces = normalized.split()
    ends = range(1, len(pieces) + 1)
    runs = (" ".join(pieces[start:end]) for end in ends for start in range(max(0, end - LONGEST_NAME), end))
    return [run for run in dict.fromkeys(runs) if run not in STOP_WORDS]


def capitalised_runs(text: str) -> set[str]:
    """Return the keys of the runs of words that begin and end with a capital or a digit."""
    pieces = text.split()
    marked = [
        at for at, piece in enumerate(pieces) if (first := piece.lstrip("\"'“‘([")[:1]).isupper() or first.isdigit()
    ]
    spans = ((start, end) for n, start in enumerate(marked) for end in marked[n : n + LONGEST_NAME])
    keys = list(map(name_key, pieces))
    return {" ".join(filter(None, keys[start : end + 1])) for start, end in spans if end - start < LONGEST_NAME}
