"""The names of things in a table, and what is known about each column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum

from citewell.semantic.glossary.english import CUES, FILLER, MONEY, NOT_ADDED, QUANTITIES, UNITS, Unit, key_of, stem
from citewell.semantic.plan import Amount, Check, Field, Join, Value, Where
from citewell.tables import Table
from citewell.types import Passage

LONGEST_NAME = 8
_FEW_ROWS = 10
Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Source:
    """Where something is written: the words `passage.text[start:end]`, or else `citewell.toml`."""

    passage: Passage | None = None
    start: int = 0
    end: int = 0

    @property
    def quote(self) -> str:
        return self.passage.text[self.start : self.end] if self.passage else ""

    @property
    def place(self) -> str:
        return self.passage.source if self.passage else "citewell.toml"


class Kind(StrEnum):
    """What a term is. Its value is the letter that marks such a term in a `Phrase`."""

    MEASURE = "M"
    SEGMENT = "S"
    """A set of rows."""
    DIMENSION = "K"
    """A column to group by."""
    ENTITY = "R"
    """What any row is."""
    PERIOD = "P"
    UNUSABLE = "X"


@dataclass(frozen=True, slots=True)
class Term:
    """What a name stands for."""

    kind: Kind
    name: str = field(compare=False)
    value: Amount | None = None
    where: Where = ()
    how: str = ""
    """The aggregate that its definition gives it."""
    terms: frozenset[str] = frozenset()
    """The defined terms that it is made of, itself included."""
    sources: tuple[Source, ...] = field(default=(), compare=False)
    loose: bool = field(default=False, compare=False)
    """Whether the name is only a part of the real one, or a model's guess."""
    fault: str = ""
    options: tuple["Term", ...] = ()
    """For a name that several things have, those things."""

    @property
    def choice(self) -> Check | None:
        """Its one condition, if that picks values of a column."""
        first = self.where[0] if len(self.where) == 1 and self.kind == Kind.SEGMENT else None
        return first if isinstance(first, Check) and first.test == "in" else None


class Rank(IntEnum):
    """Which of two things with one name is meant."""

    GUESSED = 0
    ROW = 1
    DESCRIPTION = 2
    NAME = 3
    DEFINED = 4
    STATED = 5


@dataclass(slots=True)
class Facts:
    """What the table and the documents say about one column."""

    description: str = ""
    sources: list[Source] = field(default_factory=list)
    labels: dict[Value, tuple[str, Source]] = field(default_factory=dict)
    unit: Unit | None = None
    currencies: set[str] = field(default_factory=set)
    """Those that are named with it. A unit of money says only whether it is whole or in hundredths."""
    scale: float = 1.0
    """What a stored value is multiplied by before it is reported."""
    scale_source: Source | None = None

    @property
    def gist(self) -> str:
        """The description as far as it says what the column is. What it goes on to list are only parts of that."""
        ends = (
            r", (?:\w+ ){1,2}included|;|:(?! how)|(?<!i\.e)\. |, (?=\w+(?:,| and))|\b(?:includ|exclud|such as"
            r"|before|after|net of|minus|not |when|if|even|without|with (?:\w+ ){1,3}(?:taken off|removed|deducted))"
        )
        return re.split(ends, self.description)[0]


class Lexicon:
    """The vocabulary of one table, and of the tables that it can look things up in."""

    def __init__(self, table: Table, joins: Sequence[Join], tables: Sequence[Table]) -> None:
        self.table, self.joins = table, tuple(joins)
        self.others = [other for other in tables if other != table]
        keys = {join.key for join in joins}
        every = [Field(t.name, c.name, c) for t in (table, *(join.table for join in joins)) for c in t.columns]
        self.facts = {each: Facts() for each in every if each not in keys}
        self.dates = [each for each in self.facts if each.table == table.name and is_date(each)]
        self.nouns: set[str] = set()
        """Stems of the things that the rows are about. Naming one narrows nothing."""
        self.background: set[str] = set()
        """Stems from what the documents say of the table as a whole, and so of every row."""
        self._terms: dict[Key, tuple[Rank, Term]] = {}
        self._reserved: dict[Key, Term] = {}
        self._things: dict[Key, Term] = {}
        self._containing: dict[str, dict[Key, None]] = {}
        self._handles: dict[Key, set[str]] = {}

    def add(self, name: str, term: Term, rank: Rank, handles: Iterable[str] | None = None) -> None:
        """`handles` are the words of `name` that can stand for it alone. With None, no part of it can."""
        key = key_of(name)
        if not 0 < len(key) <= LONGEST_NAME:
            return
        if term.kind == Kind.ENTITY or (
            term.kind == Kind.DIMENSION and isinstance(term.value, Field) and is_identifier(term.value)
        ):
            self._things.setdefault(key, replace(term, name=name))
        held_rank, held = self._terms.get(key, (None, term))
        if held_rank is None or rank > held_rank:
            self._terms[key] = rank, term
        elif rank == held_rank:
            self._terms[key] = rank, together(name, held, term)
        if handles is not None:
            self._index(key, handles)

    def _index(self, key: Key, handles: Iterable[str]) -> None:
        self._handles.setdefault(key, set()).update(map(stem, handles))
        for word in key:
            self._containing.setdefault(word, {})[key] = None

    def get(self, key: Key) -> Term | None:
        rank, term = self._terms.get(key, (Rank.GUESSED, None))
        return self._reserved.get(key, term) if rank < Rank.DEFINED else term

    def thing(self, word: str) -> Term | None:
        """Return the rows, or the column of ids, that `word` is the noun for, even if a value has taken that name."""
        term = self._things.get((stem(word),))
        return term if term and word.lower().removesuffix("s") == term.name.lower().removesuffix("s") else None

    def containing(self, word: str) -> Iterator[tuple[Key, Term, bool]]:
        """Yield each name that has the stem `word` in it, its meaning, and whether `word` can stand for it alone."""
        for key in self._containing.get(word, ()):
            if term := self.get(key):
                yield key, term, word in self._handles[key]

    def kin(self, word: str) -> list[str]:
        """Return the stems of names that look like another form of `word`, as "geolog" does of "geologist"."""

        def alike(other: str) -> bool:
            short, long = sorted((word, other), key=len)
            return len(short) > 5 and long.startswith(short[: max(len(short) - 1, 6)]) and len(long) - len(short) < 5

        return list(filter(alike, self._containing)) if len(word) > 5 and word.isalpha() else []

    def clear(self) -> None:
        for held in (self._terms, self._things, self._containing, self._handles):
            held.clear()

    def reserve(self, name: str, unusable: Term) -> None:
        """Let `name` stand for `unusable` until it is defined."""
        self._reserved.setdefault(key_of(name), unusable)
        self._index(key_of(name), ())

    @contextmanager
    def without_reservation(self, names: Iterable[str]) -> Iterator[None]:
        """A definition may use the plain meaning of the word that it defines."""
        lifted = {key: self._reserved.pop(key) for key in set(map(key_of, names)) if key in self._reserved}
        try:
            yield
        finally:
            self._reserved |= lifted

    def named(self) -> list[Term]:
        """Return each thing that has a name of its own, once for each spelling."""
        terms = (term for _, term in self._terms.values() if term.kind != Kind.UNUSABLE)
        return list({(term.name, term): term for term in terms}.values())

    def column(self, each: Field) -> Term:
        """Return what the column's name stands for: its numbers, the rows where it is set, or its values."""
        facts = self.facts[each]
        sources = tuple(facts.sources[:1])
        if (yes := set_value(each)) is not None:
            return Term(Kind.SEGMENT, each.name, each, (Check(each, "in", (yes,)),), sources=sources)
        coded = len(facts.labels) >= max(each.column.distinct * 0.7, 2) and self.adds_up(each)
        counts = each.column.numeric and not (is_date(each) or self.is_key(each) or coded)
        return Term(Kind.MEASURE if counts else Kind.DIMENSION, each.name, each, sources=sources)

    def measures(self, among: Iterable[Field] | None = None) -> list[Field]:
        """Return the columns that hold amounts, and not codes, dates or keys."""
        return [each for each in (self.facts if among is None else among) if self.column(each).kind == Kind.MEASURE]

    def is_key(self, each: Field) -> bool:
        """Whether the column tells things apart: by its name, by a join, or because it numbers the rows."""
        column, rows = each.column, self.table.rows
        serial = column == self.table.columns[0] and column.type == "BIGINT" and column.distinct == rows > _FEW_ROWS
        serial = serial and float(column.high or 0) - float(column.low or 0) < 2 * rows
        return serial or is_identifier(each) or any(join.to == each for join in self.joins)

    def adds_up(self, each: Field) -> bool:
        said = re.split(r" (?:at|before|after) ", self.facts[each].description.lower()[:60])[0]
        # Of "the freight charge, our price for the move", it is the first name that tells.
        said = said.partition(",")[0] if MONEY.search(said.partition(",")[0]) else said
        head = f"{each.name.replace('_', ' ')} {said}"
        return not NOT_ADDED.search(head) and each.column.unit != "%"

    def is_money(self, each: Field) -> bool:
        facts = self.facts[each]
        said = f"{each.name.replace('_', ' ')} {facts.description.lower()}"
        priced = facts.unit.dimension == "money" if facts.unit else bool(MONEY.search(said))
        return priced and self.column(each).kind == Kind.MEASURE

    def of_dimension(self, dimension: str) -> list[Field]:
        if dimension == "money":
            return list(filter(self.is_money, self.facts))
        if dimension == "age":
            return [each for each in self.facts if each.column.numeric and "age" in each.name.split("_")]
        return [each for each, facts in self.facts.items() if facts.unit and facts.unit.dimension == dimension]

    def principal(self, amounts: list[Field]) -> list[Field]:
        """Return the column that a row's own size is in, if just one is called no more than its amount or its value."""
        called = r"(?:\w+ )?(?:amount|amt|value|total)"
        heads = {each: [each.name.replace("_", " "), self.facts[each].gist.lower().rstrip(".")] for each in amounts}
        own = [each for each, names in heads.items() if any(re.fullmatch(called, name) for name in names)]
        return own if len(own) == 1 else amounts

    def measured_in(self, unit: str) -> list[Field]:
        return [each for each, facts in self.facts.items() if facts.unit and facts.unit == UNITS.get(unit)]

    def measure_described_as(self, stems: set[str]) -> Field | None:
        """Return the column of numbers whose name and description have all of `stems`, if just one does."""
        fitting = self.measures(each for each in self.facts if stems <= self.described([each]))
        return fitting[0] if len(fitting) == 1 else None

    def described(self, fields: Iterable[Field]) -> set[str]:
        """Return the stems that say what `fields` are."""
        said = (f"{each.name} {self.facts[each].gist}" for each in fields if each in self.facts)
        return {word for text in said for word in key_of(text)}


def telling(words: Iterable[str]) -> list[str]:
    return [word for word in map(str.lower, words) if len(word) > 2 and word.isalpha() and not is_general(word)]


def is_general(word: str) -> bool:
    return word in FILLER or word in ("off", "back", "away") or (word in CUES and word not in QUANTITIES)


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


def set_value(each: Field) -> Value | None:
    """Return the value that says yes, if the column only ever says yes or no."""
    spelled = {text.lower(): value for text, value in values_of(each).items()} if each.column.distinct < 3 else {}
    pairs = (("1", "0"), ("y", "n"), ("yes", "no"), ("true", "false"))
    whole = len(spelled) == 2 or not each.column.numeric
    return next((spelled[yes] for yes, no in pairs if whole and yes in spelled and set(spelled) <= {yes, no}), None)


def together(name: str, held: Term, new: Term) -> Term:
    """Return what a name means that has been given twice."""
    if held == new or new in held.options:
        return held if held.sources else replace(held, sources=new.sources)
    if held.choice and new.choice and held.choice.field == new.choice.field:
        both = held.choice.widened(new.choice)
        return replace(held, name=name, where=(both,), sources=held.sources + new.sources, terms=frozenset())
    codes = [term for term in (held, new) if isinstance(term.value, Field) and is_identifier(term.value)]
    if held.kind == new.kind == Kind.DIMENSION and len(codes) == 1 and not held.loose:
        return codes[0]  # "Product" is both product_id and product_name.
    options = (*(held.options or (held,)), new)
    meanings = " or ".join(dict.fromkeys(o.choice.field.name if o.choice else o.name for o in options))
    fault = held.fault if held.fault and not held.options else new.fault
    fault = fault or f'"{name}" has more than one meaning here: {meanings}.'
    return Term(Kind.UNUSABLE, name, fault=fault, options=options, loose=held.loose and new.loose)
