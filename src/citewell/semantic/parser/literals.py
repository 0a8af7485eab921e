"""Tokenize a question, and find its literals: numbers and periods."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.numbers import CARDINALS, MULTIPLES, SCALES, SHORT_SCALES
from citewell.quantities.periods import QuestionPeriod, find_periods
from citewell.text import STOP_WORDS, fold, terms_of

_WORD = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?|(?<![\w.])\.\d+|[^\W\d_]+|[^\w\s]")
_QUOTED = re.compile(r"(?<!\w)[\"'‘“`]([^\"“”`]{1,80}?)[\"'’”`](?!\w)")
_TIMES = {**MULTIPLES, "half": 0.5}


@dataclass(frozen=True, slots=True)
class QuestionWord:
    text: str
    stem: str
    start: int
    end: int
    quoted: str = ""
    """The whole quotation that it is part of."""


@dataclass(frozen=True, slots=True)
class Literal:
    """A number, a period, or a year, which is both. It is the words from `first` to before `stop`."""

    first: int
    stop: int
    number: float | None = None
    unit: str = ""
    """The sign before the number or else the word after it, which may be no unit at all."""
    period: QuestionPeriod | None = None
    is_share: bool = False
    """Whether it is a part of a whole, as "half" is."""


def words_of(text: str) -> list[QuestionWord]:
    quotes = [(found.start(1), found.end(1), found[1]) for found in _QUOTED.finditer(text)]
    return [
        QuestionWord(m[0], stem(m[0]), m.start(), m.end(), next((q for a, b, q in quotes if a <= m.start() < b), ""))
        for m in _WORD.finditer(text)
    ]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    folded = fold(word)
    return terms_of(folded)[0] if folded.isalpha() else folded.replace(",", "")


def is_content_word(word: str) -> bool:
    return word[-1].isalnum() and word.lower() not in STOP_WORDS


def spellings(text: str) -> list[str]:
    """Return the words of a name or a cell, without its punctuation."""
    return [word for word in _WORD.findall(text) if word[-1].isalnum()]


def key_of(text: str) -> tuple[str, ...]:
    """Return what is the same for all spellings of a name."""
    return tuple(map(stem, spellings(text)))


def find_literals(text: str, words: Sequence[QuestionWord]) -> list[Literal]:
    numbers = {(each.first, each.stop): each for each in _numbers(words)}
    periods = []
    for start, end, period in find_periods(text):
        places = [at for at, word in enumerate(words) if word.start < end and start < word.end]
        span = places[0], places[-1] + 1
        inside = [numbers.pop(key) for key in list(numbers) if span[0] <= key[0] < span[1]]
        is_year = len(inside) == 1 and inside[0].number == period.year and period.months == 12
        periods.append(Literal(*span, inside[0].number if is_year else None, period=period))
    return sorted([*numbers.values(), *periods], key=lambda each: each.first)


def _numbers(words: Sequence[QuestionWord]) -> Iterator[Literal]:
    said = [word.text.lower() for word in words] + ["", ""]
    stop = 0
    for at, word in enumerate(words):
        touches = at > 0 and words[at - 1].end == word.start
        value = _value(said[at])
        if value is None or at < stop or (touches and said[at - 1].isalpha()):
            continue
        stop = at + 1
        units = stop + (said[stop] == "-")
        if said[at].isalpha() and value >= 20 and 0 < CARDINALS.get(said[units], 0) < 10:
            value, stop = value + CARDINALS[said[units]], units + 1
        sign = said[at - 1] if at and said[at - 1] in f"{MAJOR_SIGNS}¥" else ""
        glued = stop < len(words) and words[stop].start == words[stop - 1].end
        if glued and said[stop] in SHORT_SCALES and (sign or said[stop] != "m"):
            value, stop = value * SHORT_SCALES[said[stop]], stop + 1
        while said[stop] in SCALES:
            value, stop = value * SCALES[said[stop]], stop + 1
        minus = touches and said[at - 1] in "-−" and (at < 2 or words[at - 2].end < words[at - 1].start)
        unit = sign or said[stop + (said[stop] == "-")]
        yield Literal(at, stop, float(-value if minus else value), unit, is_share=said[at].isalpha() and 0 < value < 1)


def _value(word: str) -> float | None:
    if word[-1].isdecimal() and len(word) < 20:
        return float(word.replace(",", ""))
    return CARDINALS.get(word, _TIMES.get(word, SCALES.get(word)))
