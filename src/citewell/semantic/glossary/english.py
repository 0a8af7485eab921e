"""Tokens, stems and the closed classes of English that definitions are written with."""

import re
from functools import lru_cache

from citewell.quantities.currencies import MAJOR_SIGNS
from citewell.quantities.numbers import CARDINALS
from citewell.text import STOP_WORDS, fold, terms_of

Key = tuple[str, ...]

_TOKEN = re.compile(
    r"(?:(?<![\w)%])-)?\d++(?:,\d{3})*+(?:\.\d++)?+(?![^\W_])|[^\W_]+|[<>!]=|<>|(?<= )-(?= )"
    rf"|[,;:()=<>/*+%{MAJOR_SIGNS}]"
)
_SIGNS = {"×": " * ", "÷": " / ", "≥": ">=", "≤": "<=", "−": "-", "—": " - ", "–": " - ", "→": " = ", "&": " and "}
_SPELLINGS = {"’": "'", "n't": " not", "'s ": " ", "==": "=", "per cent ": "% ", **_SIGNS}
_SMALL_NUMBERS = {word: n for word, n in CARDINALS.items() if n <= 10}

ARTICLES = ("the", "a", "an", "our")
NUMBER = rf"(?:-?\d[\d,]*(?:\.\d+)?|{'|'.join(word for word in _SMALL_NUMBERS if word != 'one')})"
BE = "(?:is|are|was|were|be|been|being)"
AVERAGE = "average|averages|averaged|averaging|avg|mean"
TOTAL = "total|totals|totalled|totaled|totalling|sum|sums|summed|summing|add up|added up|adding up"
SHARE = "share|proportion|percentage|fraction|%"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.replace("|", " ").split())


FUNCTION_WORDS = STOP_WORDS | word_set(
    """us all every each both across among within through via here just only also still such one ones either together
    must shall always"""
)
OPERATORS = word_set(
    f"""{AVERAGE} {TOTAL} {SHARE} median rate ratio number count per plus minus less times divided more than over under
    above below between or not no non never without except excluding including other before after since until unless
    first last"""
)
"""Words that change a figure, so that none is ever passed over or taken for a part of a column's name."""


@lru_cache(maxsize=20_000)
def tokens(text: str) -> tuple[str, ...]:
    """Return the words, numbers and signs of `text`, in their own case."""
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    return tuple(_TOKEN.findall(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = fold(word)
    return "".join(terms_of(word)[:1]).replace("cancell", "cancel") if word.isalpha() else word


@lru_cache(maxsize=50_000)
def key_of(name: str) -> Key:
    """Return what is the same for all spellings of a name."""
    said = tokens(name)
    return tuple(map(stem, said[1:] if len(said) > 1 and said[0].lower() in ARTICLES else said))


def number(text: str) -> float:
    return float(_SMALL_NUMBERS[text] if text in _SMALL_NUMBERS else text.replace(",", ""))


def content_words(text: str) -> list[str]:
    said = (word.lower() for word in tokens(text) if len(word) > 2 and word.isalpha())
    return [word for word in said if word not in FUNCTION_WORDS and word not in OPERATORS]
