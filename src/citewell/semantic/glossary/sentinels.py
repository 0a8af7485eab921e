"""Extract sentinel values, such as -999 for no data: an end of a column's range that a document singles out."""

import re
from collections.abc import Iterator, Sequence

from citewell.semantic.glossary.english import number
from citewell.semantic.glossary.exclusion_words import leaves_out
from citewell.semantic.glossary.lexicon import Lexicon
from citewell.semantic.plan import Check, Field, Not
from citewell.semantic.rules import Rule, Target

_RANGE = re.compile(r"(?<![\w.])(-?\d+)(?: \([^()]*\))?(?: ?(?:to|–|-) ?| and )(\d+)\b")
_LIMIT = re.compile(r"(?:than|over|above|below|under|least|out of|by|per|[<>]=?) ?-?[\d,.]*\d")
_NUMBER = re.compile(r"(?<![\w.,-])-?\d+(?:\.\d+)?(?![\w%]|[.,:]\d)")
_CLAUSE = re.compile(r";|, (?:but|whereas|while) |, (?:and )?(?=-?\d)")
_TYPICAL_SENTINEL = re.compile(r"-\d+|9{2,}[78]?|(\d)\1{2,}")
_NOTHING = re.compile(
    r"n[o']t (?:been )?(?:record|respond|measur|rat|answer|known|given|available|applicable)"
    r"|\b(?:unknown|unrated|missing|placeholder|n/a|no (?:answer|response|reading|data|value|rating|score|review))\b",
    re.I,
)


def sentinels(text: str, columns: Sequence[Field], lexicon: Lexicon, *, names_rows: bool) -> Iterator[Rule]:
    """`columns` are those that `text` is about. If it `names_rows`, what it leaves out is those, and no value."""
    whole, text = text, _LIMIT.sub("", _RANGE.sub("", text.replace("−", "-").replace("Zero", "0").replace("zero", "0")))
    for clause in _CLAUSE.split(text):
        for said in dict.fromkeys(_NUMBER.findall(clause)):
            value, is_odd = number(said), bool(_TYPICAL_SENTINEL.fullmatch(said))
            explained = bool(_NOTHING.search(clause) or leaves_out(clause)) and (is_odd or not names_rows)
            # A page may say once that -999 stands for nothing, whichever column has it.
            for each in columns or (lexicon.measures() if is_odd and explained else ()):
                at_an_end = value in (float(each.column.low or "nan"), float(each.column.high or "nan"))
                if at_an_end and (
                    explained
                    or _is_off_the_scale(value, each, f"{lexicon.facts[each].gist} {whole}")
                    or _is_outlier(said, each)
                ):
                    keep = (Not((Check(each, "in", (value,)),)),)
                    yield Rule("sentinel", (Target(each),), (), keep, about=f"{each.name} of {said}")


def _is_outlier(said: str, each: Field) -> bool:
    """Whether it looks like a sentinel, and lies far from the column's other values in its profile."""
    value = float(said)
    others = [float(text) for text, _ in each.column.common if float(text) != value]
    is_far = value < 0 <= min(others, default=0) or value > 1.5 * max(others, default=0) > 0
    return is_far and bool(_TYPICAL_SENTINEL.fullmatch(said))


def _is_off_the_scale(value: float, each: Field, said: str) -> bool:
    scale = _RANGE.search(said)
    if not scale or (
        float(each.column.high or 0) != float(scale[2]) and float(each.column.low or 0) != float(scale[1])
    ):
        return False
    return not float(scale[1]) <= value <= float(scale[2])
