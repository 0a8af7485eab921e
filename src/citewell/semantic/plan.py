"""The typed plan. Questions, documents and `citewell.toml` all become these, and only these become SQL."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from citewell.tables import Column, Table


class UnclearError(Exception):
    """Some words could not be turned into a plan. The message is for the user."""

    def __init__(self, message: str, *, words: tuple[str, ...] = (), certain: bool = False) -> None:
        super().__init__(message)
        self.words = words
        self.certain = certain
        """Whether the question was understood, and it is the data or a rule that stands in the way."""


class LookUpError(UnclearError):
    """The question asks for one record, or for no figure at all, so search answers it better."""


@dataclass(frozen=True, slots=True)
class Field:
    """A column, or one part of a date column."""

    table: str
    name: str
    column: Column = field(compare=False, repr=False)
    part: str = ""
    """Such as `month`, `fiscal quarter` or `day of the year`."""
    shift: int = 0
    """For a fiscal part, the months to add to a date to get the year that names it."""

    @property
    def whole(self) -> "Field":
        return replace(self, part="", shift=0)


Value = str | float | bool | date | Field


@dataclass(frozen=True, slots=True)
class Check:
    field: Field
    test: Literal["in", ">", ">=", "<", "<=", "within", "missing", "present"]
    values: tuple[Value, ...] = ()
    """For `within`, the first day and the day after the last."""

    @property
    def is_a_limit(self) -> bool:
        return self.test in (">", ">=", "<", "<=")

    def widened(self, other: "Check") -> "Check":
        """Return it with the values that `other` picks too."""
        return replace(self, values=tuple(dict.fromkeys(self.values + other.values)))


@dataclass(frozen=True, slots=True)
class Not:
    """Not all of these are true. An empty cell is not an excluded value, so its row stays."""

    conditions: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Either:
    conditions: tuple["Condition", ...]


Condition = Check | Not | Either
Where = tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Arithmetic:
    sign: str
    left: "Amount"
    right: "Amount"


@dataclass(frozen=True, slots=True)
class Aggregate:
    how: str
    """`sum`, `avg`, `median`, `min`, `max`, `count` or `distinct`."""
    of: "Amount | None" = None
    where: Where = ()
    terms: frozenset[str] = frozenset()
    """The defined terms that it is part of. Rules about them apply to it."""


Amount = Field | float | Arithmetic | Aggregate


@dataclass(frozen=True, slots=True)
class Join:
    """A table with at most one row for each value of `key`, so that joining it repeats no row."""

    table: Table
    key: Field
    to: Field


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    table: Table
    joins: tuple[Join, ...]
    name: str
    """What the figure is called."""
    figure: Amount
    parts: tuple[tuple[str, Amount], ...] = ()
    """For a change, the two figures that it compares."""
    group: Field | None = None
    labels: tuple[tuple[Value, str], ...] = ()
    """What the group's codes stand for."""
    order: str = ""
    """`highest` or `lowest` first, for a ranking."""
    top: int = 1
    per: tuple[Field, ...] = ()
    then: str = ""
    """With `per`: the figure is worked out for each of those, and then this aggregate is taken of the results."""
    percent: bool = False


def leaves(amount: Amount | None) -> Iterator[Amount]:
    if isinstance(amount, Arithmetic):
        yield from leaves(amount.left)
        yield from leaves(amount.right)
    elif amount is not None:
        yield amount


def aggregates(amount: Amount | None) -> list[Aggregate]:
    return [leaf for leaf in leaves(amount) if isinstance(leaf, Aggregate)]


def checks(where: Where) -> Iterator[Check]:
    for condition in where:
        if isinstance(condition, Check):
            yield condition
        else:
            yield from checks(condition.conditions)


def choices(where: Where) -> list[Check]:
    """Return the conditions that pick values of a column."""
    return [each for each in where if isinstance(each, Check) and each.test == "in"]


def require_possible(where: Where) -> None:
    """Refuse two conditions on one column that no row could meet: the words were misread."""
    chosen = choices(where)
    for first in chosen:
        if any(other.field == first.field and not set(other.values) & set(first.values) for other in chosen):
            raise UnclearError(f"The question asks for two values of {first.field.name} at once.")


def measured(amount: Amount | None) -> list[Field]:
    """Return the columns whose values go into `amount`."""
    inner = [field for each in aggregates(amount) for field in measured(each.of)]
    return [*(leaf.whole for leaf in leaves(amount) if isinstance(leaf, Field)), *inner]


def tested(where: Where) -> list[Field]:
    return [each.whole for check in checks(where) for each in (check.field, *check.values) if isinstance(each, Field)]


def fields_of(amount: Amount | None) -> list[Field]:
    return [*measured(amount), *(field for each in aggregates(amount) for field in tested(each.where))]


def each_aggregate(amount: Amount, change: Callable[[Aggregate], Amount]) -> Amount:
    if isinstance(amount, Arithmetic):
        return Arithmetic(amount.sign, each_aggregate(amount.left, change), each_aggregate(amount.right, change))
    return change(amount) if isinstance(amount, Aggregate) else amount


def narrowed(amount: Amount, where: Where) -> Amount:
    return each_aggregate(amount, lambda each: replace(each, where=tuple(dict.fromkeys((*each.where, *where)))))


def shared(amount: Amount) -> Where:
    """Return the conditions that hold for every aggregate in `amount`."""
    first, *others = aggregates(amount)
    return tuple(condition for condition in first.where if all(condition in other.where for other in others))
