"""Numbers that stand for no measurement. One is an end of its column's range, and a document singles it out."""

import re
from collections.abc import Iterator, Sequence

from citewell.semantic.glossary.english import number
from citewell.semantic.glossary.lexicon import Lexicon
from citewell.semantic.glossary.polarity import leaves_out
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Check, Field, Not
from citewell.semantic.rules import Rule, Target

_RANGE = re.compile(
    r"(?<![\w.])(-?\d+)(?: \([^()]*\))?(?: ?(?:to|–|\.\.) ?|-| - )(\d+)\b"
    r"|between (\d+) and (\d+)|(?:than|over|above|below|under"
    r"|least|out of|by|per) -?[\d,.]*\d"
)
_NUMBER = re.compile(r"(?<![\w.,-])(?<!\d:)(-?\d+(?:,\d{3})*(?:\.\d+)?)s?(?![\w%]|[.,:]\d)")
_UNREAL = re.compile(r"-\d+|(\d)\1+[789]?|9+\.9+")
_NOTHING = re.compile(
    r"(?:\b|(?=n't))(?:n[o']t (?:been |yet )?(?:record|repl|respond|measur|captur|weigh|rat|answer|scor"
    r"|logg|assess|test|report|enter|suppli|collect)\w*"
    r"|not (?:known|taken|given|available|applicable|an? |real)|un(?:known|recorded|rated|answered|available|measured)"
    r"|missing|no (?:\w+ ){0,2}(?:answer|response|reading|data|value|rating|score|reply|result|measurement|review)s?"
    r"|none (?:was |is )?(?:given|left|recorded)|placeholder|sentinel|filler"
    r"|dummy|stand-in|offline|invalid|n/a|as blank)\b",
    re.I,
)
_AT_ONCE = re.compile(
    r"\b(?:same|(?:on|up to) (?:time|date)|punctual|early|instant|immediate|at once|straight|no (?:delay|wait))", re.I
)
_REAL = re.compile(
    r"(?<!not a )(?<!not )(?<!n't a )(?<!n't )\b(?:real|genuine(?:ly)?|valid|true|legitimate|really)\b", re.I
)


def sentinels(statement: Statement, columns: Sequence[Field], lexicon: Lexicon, *, following: str) -> Iterator[Rule]:
    """`columns` are those that the statement is about, if any, and `following` is the sentence after it."""
    text = statement.text if statement.describes else f"{statement.label} {statement.text}"
    text = re.sub(r"\bminus one\b", "-1", re.sub(r"\b(?:zero(?:e?s)?|noughts?)\b", "0", text, flags=re.I))
    text = _RANGE.sub("", re.sub(r"(?:−|\bminus )(?=\d)", "-", text))
    measures = lexicon.measures()
    for clause in re.split(
        r";|, (?:but|whereas|while) |, (?:and )?(?=-?\d)|,? (?:and )?(?<=[,d] )(?=empty|blank)", text
    ):
        for said in dict.fromkeys(_NUMBER.findall(clause)):
            value, odd = number(said), bool(_UNREAL.fullmatch(said.replace(",", "")))
            explained = bool(_NOTHING.search(clause)) or leaves_out(clause)
            onward = (
                (odd or value == 0)
                and not _NUMBER.search(following)
                and (bool(_NOTHING.search(following)) or leaves_out(following))
            )
            # A page may say once that -999 stands for nothing, whichever column has it.
            for each in columns or (measures if odd and (explained or value < 0 or value > 98) else ()):
                if not _stands_apart(value, each, odd) or (_REAL.search(clause) and not explained):
                    continue
                sure = (
                    explained
                    or onward
                    or _is_off_the_scale(value, each, lexicon)
                    or (odd and _is_an_outlier(value, each))
                )
                # In a column that has a filler such as 9999, a 0 is a measurement.
                may_fill = value == 0 and not lexicon.is_money(each) and not _has_odd_filler(each)
                may_fill = may_fill and not (lexicon.facts[each].unit and _AT_ONCE.search(clause))
                if sure or (columns and (odd or may_fill)):
                    keep = (Not((Check(each, "in", (value,)),)),)
                    about = f"{each.name.replace('_', ' ')} of {said}"
                    yield Rule("sentinel", (Target(each),), (), keep, about=about, sure=sure)


def _has_odd_filler(each: Field) -> bool:
    ends = [float(end) for end in (each.column.low, each.column.high) if end]
    return any(_UNREAL.fullmatch(f"{end:g}") and abs(end) >= 777 for end in ends)


def _stands_apart(value: float, each: Field, odd: bool) -> bool:
    low, high = float(each.column.low or 0), float(each.column.high or 0)
    beside_an_end = (low < value < 0 and low % 1 == 0) or (0 < high - value < 3 and value > 90)
    return value in (low, high) or (odd and beside_an_end)


def _is_an_outlier(value: float, each: Field) -> bool:
    """Whether the value lies far from the column's others, as far as its profile shows them."""
    others = [float(text) for text, _ in each.column.common if not _UNREAL.fullmatch(text.removesuffix(".0"))]
    return value < 0 <= min(others, default=0) or value >= 999 or (value > 90 and value > 1.5 * max(others, default=0))


def _is_off_the_scale(value: float, each: Field, lexicon: Lexicon) -> bool:
    ranges = [[float(end) for end in found if end] for found in _RANGE.findall(lexicon.facts[each].description)]
    return any(len(ends) == 2 and not ends[0] <= value <= ends[1] for ends in ranges[:1])
