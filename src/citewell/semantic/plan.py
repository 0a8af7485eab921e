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
        """Whether the question was understood, and the data or a rule prevents an answer."""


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
    made_of: tuple["Field", ...] = ()
    """For a date that the table splits up, its columns for the year, the month and perhaps the day."""

    @property
    def whole(self) -> "Field":
        return replace(self, part="", shift=0)


Value = str | float | bool | date | Field


@dataclass(frozen=True, slots=True)
class Check:
    """A predicate on one column."""

    field: Field
    test: Literal["in", ">", ">=", "<", "<=", "within", "missing", "present", "contains", "starts", "ends"]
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
    """A disjunction."""

    conditions: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Compare:
    """A limit on something worked out: on each row, or with an aggregate on each group. A plan gives one value."""

    left: "Amount"
    sign: str
    right: "Amount | Plan"
    conditions: tuple[()] = ()


@dataclass(frozen=True, slots=True)
class Among:
    """The values of `keys` are a row of the plan's result."""

    keys: tuple[Field, ...]
    plan: "Plan"
    conditions: tuple[()] = ()


Condition = Check | Not | Either | Compare | Among
Where = tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Arithmetic:
    sign: str
    left: "Amount"
    right: "Amount"


@dataclass(frozen=True, slots=True)
class Aggregate:
    how: str
    """`sum`, `avg`, `median`, `min`, `max`, `count`, `distinct` or `corr`."""
    of: "Amount | None" = None
    where: Where = ()
    terms: frozenset[str] = frozenset()
    """The defined terms that it is part of. Rules about them apply to it."""
    against: "Amount | None" = None
    """For `corr`, the second amount."""
    overall: bool = False
    """Whether it is taken over all groups together, as the whole of a share is."""


Amount = Field | float | Arithmetic | Aggregate


@dataclass(frozen=True, slots=True)
class Join:
    """A table with at most one row for each value of `key`, so that joining it repeats no row."""

    table: Table
    key: Field
    to: Field


@dataclass(frozen=True, slots=True)
class Output:
    """A column of the result."""

    name: str
    amount: Amount
    unit: str = ""
    """A currency sign or a unit's name; `%` for a fraction, and `percent` for a number that is one already."""
    labels: tuple[tuple[Value, str], ...] = ()
    """What its codes stand for."""

    @property
    def is_aggregate(self) -> bool:
        return bool(aggregates(self.amount))


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """With an aggregate anywhere in it, a plan is grouped by its other outputs."""

    table: Table
    """The one whose rows are counted, added up or listed."""
    joins: tuple[Join, ...]
    """Those that it may use."""
    outputs: tuple[Output, ...]
    where: Where = ()
    """For a plan with no aggregate. An aggregate carries its own conditions."""
    keys: tuple[Field, ...] = ()
    """What it is grouped by besides its outputs, so that two things of one name stay apart."""
    having: Where = ()
    rank: Output | None = None
    descending: bool = False
    top: int | None = None
    distinct: bool = False
    then: str = ""
    """An aggregate that is then taken of the groups' figures."""
    sides: int = 0
    """How many of the last outputs are only the figures that the first is worked out from."""
    preferred: frozenset[Field] = frozenset()
    """The keys to join by, where there is more than one way."""

    @property
    def columns(self) -> tuple[Output, ...]:
        ranked = self.rank and self.rank.amount not in [output.amount for output in self.outputs]
        return (*self.outputs, self.rank) if self.rank and ranked else self.outputs

    @property
    def aggregates(self) -> list[Aggregate]:
        amounts = (*(output.amount for output in self.columns), *compared(self.having))
        return [each for amount in amounts for each in aggregates(amount)]

    @property
    def common(self) -> Where:
        """The conditions that every row of it meets."""
        first, *others = self.aggregates or [Aggregate("count", None, self.where)]
        return tuple(condition for condition in first.where if all(condition in other.where for other in others))

    def mapped(self, change: Callable[[Amount], Amount]) -> "Plan":
        """Return the plan with `change` made to each amount that it shows, ranks by or sets a limit on."""

        def limited(each: Condition) -> Condition:
            if isinstance(each, Not | Either):
                return replace(each, conditions=tuple(map(limited, each.conditions)))
            return replace(each, left=change(each.left)) if isinstance(each, Compare) else each

        outputs = tuple(replace(each, amount=change(each.amount)) for each in self.outputs)
        rank = self.rank and replace(self.rank, amount=change(self.rank.amount))
        return replace(self, outputs=outputs, rank=rank, having=tuple(map(limited, self.having)))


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


def compared(where: Where) -> Iterator[Amount]:
    """Yield what the conditions test, outside any plan of their own."""
    for each in where:
        if isinstance(each, Check):
            yield from (side for side in (each.field, *each.values) if isinstance(side, Field))
        elif isinstance(each, Compare):
            yield from (side for side in (each.left, each.right) if not isinstance(side, Plan | float))
        else:
            yield from each.keys if isinstance(each, Among) else compared(each.conditions)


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
    inner = [field for each in aggregates(amount) for field in (*measured(each.of), *measured(each.against))]
    return [*(leaf.whole for leaf in leaves(amount) if isinstance(leaf, Field)), *inner]


def tested(where: Where) -> list[Field]:
    """Return the columns that the conditions test."""
    return [field for amount in compared(where) for field in fields_of(amount)]


def fields_of(amount: Amount | None) -> list[Field]:
    """Return the columns that `amount` measures or tests."""
    return [*measured(amount), *(field for each in aggregates(amount) for field in tested(each.where))]


def each_aggregate(amount: Amount, change: Callable[[Aggregate], Amount]) -> Amount:
    """Return `amount` with `change` made to each aggregate in it."""
    if isinstance(amount, Arithmetic):
        return Arithmetic(amount.sign, each_aggregate(amount.left, change), each_aggregate(amount.right, change))
    return change(amount) if isinstance(amount, Aggregate) else amount


def narrowed(amount: Amount, where: Where) -> Amount:
    """Return `amount` with `where` added to each aggregate's conditions."""
    return each_aggregate(amount, lambda each: replace(each, where=tuple(dict.fromkeys((*each.where, *where)))))
