"""Type checks on operands: a cell as a typed value, the predicates on a column, and arithmetic."""

import calendar
from collections.abc import Sequence
from dataclasses import replace

from citewell.quantities.periods import QuestionPeriod
from citewell.semantic.explain import amount_in_words
from citewell.semantic.parser.grammar import MATCHES, Node, leaves
from citewell.semantic.plan import Aggregate, Amount, Check, Condition, Either, Field, Not, UnclearError, Value, Where


def predicate(field: Field, node: Node) -> Condition:
    """Return the condition for a text match, a null test, or a yes or no."""
    if node.op in MATCHES:
        word = list(leaves(node))[-1].word
        return Check(field, node.op, (word.quoted or word.text if word else "",))  # type: ignore[arg-type]
    if node.op in ("missing", "present"):
        return Check(field, "missing" if node.op == "missing" else "present")
    if field.column.numeric:
        return Check(field, ">" if node.op == "yes" else "in", (0.0,))
    said = {"yes": ("y", "yes", "true", "t"), "no": ("n", "no", "false", "f")}
    cells = {cell: state for cell, _ in field.column.common for state in said if cell.lower() in said[state]}
    if not cells:
        raise UnclearError(f"{field.name} does not say yes or no.")
    values = tuple(typed(field, cell) for cell, state in cells.items() if state == node.op)
    return Check(field, "in", values) if values else Not((Check(field, "present"),))


def typed(field: Field, cell: str) -> Value:
    return float(cell) if field.column.numeric else cell == "true" if field.column.type == "BOOLEAN" else cell


def either(options: Sequence[Where]) -> Condition:
    """Return the disjunction of `options`, as one IN list where they all pick values of one column."""
    single = [where[0] if len(where) == 1 else Not((Not(where),)) for where in options]
    picks = [each for each in single if isinstance(each, Check) and each.test == "in"]
    if len(picks) == len(single) and len({each.field for each in picks}) == 1:
        return replace(picks[0], values=tuple(value for each in picks for value in each.values))
    return Either(tuple(single))


def cells_for_period(field: Field, period: QuestionPeriod) -> tuple[Value, ...]:
    """Return the cells for a month or some weekdays, in a column that holds only those."""
    if not period.recurs or period.day:
        return ()
    if field.column.numeric:
        return (float(period.month),) if period.month and float(field.column.high or 0) <= 12 else ()
    names = period.weekdays or ([calendar.month_name[period.month]] if period.month else [])
    return tuple(
        cell
        for cell, _ in field.column.common
        if len(cell) > 2 and any(n.lower().startswith(cell.lower()) for n in names)
    )


def is_date(amount: Amount) -> bool:
    return isinstance(amount, Field) and amount.column.type in ("DATE", "TIMESTAMP")


def type_of(amount: Amount | None) -> str:
    if isinstance(amount, Aggregate) and amount.how in ("min", "max"):
        return type_of(amount.of)
    if not isinstance(amount, Field) or (amount.column.type in ("BIGINT", "DOUBLE", "BOOLEAN") and not amount.part):
        return "NUMBER"
    return "VARCHAR" if amount.part else amount.column.type


def numeric(amount: Amount) -> Amount:
    """Return `amount`, or raise UnclearError if it is no number."""
    if type_of(amount) != "NUMBER":
        raise UnclearError(f"No arithmetic can be done on {amount_in_words(amount)}.")
    return amount
