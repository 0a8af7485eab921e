"""A table's vocabulary of terms, and the facts about each column."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum

from citewell.quantities.units import ColumnUnit
from citewell.semantic.glossary.english import Key, key_of
from citewell.semantic.glossary.units import MONEY_WORD, PERCENT
from citewell.semantic.plan import Amount, Check, Field, Join, Value, Where
from citewell.semantic.provenance import Provenance
from citewell.tables import Table

LONGEST_NAME = 8
_FEW_ROWS = 10
_STATISTIC = re.compile(r"\b(?:median|mean|average|avg|rates?|ratio|share|proportion|fraction|pct)\b|percent")
_LEVEL = re.compile(r"\b(?:score|rating|age|temperature|speed|price|index|rank|latitude|longitude)\b")
_A_COUNT = ("number of", "the number of", "count of", "total ", "sum of")
_HEAD_ENDS = re.compile(
    r"[,;:.(]| - | (?:of|on|in|at|from|for|to|by|with|during|before|after|that|which|who|when|the) "
)


class TermKind(StrEnum):
    """What a term is. Its value is the letter of its placeholder in a `LinkedPhrase`."""

    MEASURE = "M"
    SEGMENT = "S"
    """A set of rows."""
    DIMENSION = "K"
    """A column to group by."""
    ENTITY = "R"
    """The thing that each row is, such as an order."""
    PERIOD = "P"
    UNUSABLE = "X"


@dataclass(frozen=True, slots=True)
class Term:
    """What a name stands for."""

    kind: TermKind
    name: str = field(compare=False)
    value: Amount | None = None
    where: Where = ()
    how: str = ""
    """The aggregate that its definition gives it."""
    terms: frozenset[str] = frozenset()
    """The defined terms that it is made of, itself included."""
    sources: tuple[Provenance, ...] = field(default=(), compare=False)
    loose: bool = field(default=False, compare=False)
    """Whether the name is only a part of the real one."""
    fault: str = ""
    """Why an unusable term cannot be used."""
    options: tuple["Term", ...] = ()
    """For a name that several things have, those things."""
    canonical: str = field(default="", compare=False)
    """The name that it was defined under, of which `name` may be another spelling."""

    @property
    def choice(self) -> Check | None:
        """Its one condition, if that picks values of a column."""
        first = self.where[0] if len(self.where) == 1 and self.kind == TermKind.SEGMENT else None
        return first if isinstance(first, Check) and first.test == "in" else None


class Priority(IntEnum):
    """Which of two terms with one name wins: the higher."""

    ENTITY = 0
    DESCRIBED = 1
    NAMED = 2
    DEFINED = 3
    CONFIGURED = 4


@dataclass(slots=True)
class ColumnFacts:
    """What the table and the documents say about one column."""

    description: str = ""
    sources: list[Provenance] = field(default_factory=list)
    labels: dict[Value, tuple[str, Provenance]] = field(default_factory=dict)
    unit: ColumnUnit | None = None
    currencies: set[str] = field(default_factory=set)
    """Those that are named with it. A unit of money says only whether it is whole or in hundredths."""
    scale: float = 1.0
    """What a stored value is multiplied by before it is reported."""
    scale_source: Provenance | None = None

    @property
    def gist(self) -> str:
        """The description's first sentence, in lower case."""
        return self.description.partition(". ")[0].lower()

    @property
    def head(self) -> str:
        """The noun phrase that the description opens with: "order value", of "The order value before tax"."""
        text = self.gist
        for opening in ("the ", "a ", "an ", "total ", "number of ", "count of "):
            text = text.removeprefix(opening)
        head = _HEAD_ENDS.split(text)[0].strip()
        # "Gross minus refunds" is how the column is made, not what it is called.
        return "" if {"minus", "plus", "less", "times", "divided", "/"}.intersection(head.split()) else head


class Lexicon:
    """The vocabulary of one table, and of the tables that it can look things up in."""

    def __init__(self, table: Table, joins: Sequence[Join]) -> None:
        self.table, self.joins = table, tuple(joins)
        keys = {join.key for join in joins}
        every = [Field(t.name, c.name, c) for t in (table, *(join.table for join in joins)) for c in t.columns]
        self.facts = {each: ColumnFacts() for each in every if each not in keys}
        dates = (each for each in self.facts if each.table == table.name and is_date(each))
        self.dates = sorted(dates, key=lambda each: each.column.numeric)
        """The table's own dates, with the one that periods go by first."""
        self.nouns: set[str] = set()
        """Stems of the things that the rows are about. Naming one narrows nothing."""
        self.shared: set[str] = set()
        """Stems that several columns are described with, and that narrow nothing either."""
        self.hints: dict[str, Term] = {}
        """What a single stem stands for, where it is only a part of a name."""
        self._terms: dict[Key, tuple[Priority, Term]] = {}

    def add(self, name: str, term: Term, rank: Priority) -> None:
        key, term = key_of(name), replace(term, name=name, canonical=term.name)
        if not 0 < len(key) <= LONGEST_NAME:
            return
        held = self._terms.get(key)
        if held is None or rank > held[0]:
            self._terms[key] = rank, term
        elif rank == held[0]:
            self._terms[key] = rank, merge_meanings(held[1], term)

    def get(self, key: Key) -> Term | None:
        return self._terms[key][1] if key in self._terms else None

    def named(self) -> list[Term]:
        """Return each thing that has a name of its own, once for each spelling."""
        terms = (each for _, term in self._terms.values() for each in term.options or (term,))
        return [term for term in terms if term.kind != TermKind.UNUSABLE]

    def column(self, each: Field) -> Term:
        """Return what the column's name stands for: its numbers, the rows where it is set, or its values."""
        facts = self.facts[each]
        sources = tuple(facts.sources[:1])
        if (yes := true_value(each)) is not None:
            return Term(TermKind.SEGMENT, each.name, each, (Check(each, "in", (yes,)),), sources=sources)
        coded = len(facts.labels) >= max(each.column.distinct * 0.7, 2) and self.adds_up(each)
        counts = each.column.numeric and not (is_date(each) or self.is_key(each) or coded)
        return Term(TermKind.MEASURE if counts else TermKind.DIMENSION, each.name, each, sources=sources)

    def measures(self, among: Iterable[Field] | None = None) -> list[Field]:
        """Return the columns that hold amounts, and not codes, dates or keys."""
        return [each for each in (self.facts if among is None else among) if self.column(each).kind == TermKind.MEASURE]

    def is_key(self, each: Field) -> bool:
        """Whether the column tells things apart: by its name, by a join, or because it numbers the rows."""
        column, rows = each.column, self.table.rows
        serial = column == self.table.columns[0] and column.type == "BIGINT" and column.distinct == rows > _FEW_ROWS
        serial = serial and float(column.high or 0) - float(column.low or 0) < 2 * rows
        return serial or is_identifier(each) or any(join.to == each for join in self.joins)

    def adds_up(self, each: Field) -> bool:
        """Whether a plain mention of the column means its total, which that of a score or an age does not."""
        facts, name = self.facts.get(each) or ColumnFacts(), each.name.replace("_", " ")
        level = _LEVEL.search(name if facts.gist.startswith(_A_COUNT) else f"{name} {facts.head}")
        return not (level or self.is_statistic(each))

    def is_statistic(self, each: Field) -> bool:
        """Whether the column is already a median, a mean, a rate or a percentage, and so is never summed."""
        facts, name = self.facts.get(each) or ColumnFacts(), each.name.replace("_", " ")
        said = name if facts.gist.startswith(_A_COUNT) else f"{name} {facts.gist}"
        return bool(_STATISTIC.search(said)) or facts.unit == PERCENT or each.column.unit in ("%", "percent")

    def is_money(self, each: Field) -> bool:
        facts = self.facts[each]
        said = f"{each.name.replace('_', ' ')} {facts.gist}"
        priced = facts.unit.dimension == "money" if facts.unit else bool(MONEY_WORD.search(said))
        return priced and self.column(each).kind == TermKind.MEASURE


def is_date(each: Field) -> bool:
    column = each.column
    if column.type == "BIGINT" and {"year", "yr"}.intersection(column.name.split("_")) and column.low and column.high:
        return 1800 < float(column.low) <= float(column.high) < 2200
    return column.type in ("DATE", "TIMESTAMP") and column.low is not None


def is_identifier(each: Field) -> bool:
    return each.name.rpartition("_")[2] in ("id", "no", "ref", "key", "code", "cd", "number", "zip", "postcode")


def values_of(each: Field) -> dict[str, Value]:
    """Return the column's values by their spelling, if its profile has them all."""
    column = each.column
    if len(column.common) < column.distinct or is_date(each):
        return {}
    if column.type == "BOOLEAN":
        return {text: text.lower() == "true" for text, _ in column.common}
    return {text: float(text) if column.numeric else text for text, _ in column.common}


def true_value(each: Field) -> Value | None:
    """Return the value that says yes, if the column only ever says yes or no."""
    spelled = {text.lower(): value for text, value in values_of(each).items()} if each.column.distinct < 3 else {}
    pairs = (("1", "0"), ("y", "n"), ("yes", "no"), ("true", "false"))
    whole = len(spelled) == 2 or not each.column.numeric
    return next((spelled[yes] for yes, no in pairs if whole and yes in spelled and set(spelled) <= {yes, no}), None)


def merge_meanings(held: Term, new: Term) -> Term:
    """Return what a name means that has been given twice."""
    if held == new or new in held.options:
        return held if held.sources else replace(held, sources=new.sources)
    if held.choice and new.choice and held.choice.field == new.choice.field:
        both = held.choice.widened(new.choice)
        return replace(held, where=(both,), sources=held.sources + new.sources, terms=frozenset())
    fault = f'"{new.name}" has more than one meaning here.'
    return Term(TermKind.UNUSABLE, new.name, fault=fault, options=(*(held.options or (held,)), new)[:LONGEST_NAME])
