"""A plan in plain words."""

import calendar
import re
from datetime import date, timedelta

from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Condition,
    Either,
    Field,
    Not,
    Plan,
    Value,
    Where,
    aggregates,
    shared,
)
from citewell.semantic.sql import joins_used

HOW = {"sum": "total", "avg": "average", "median": "median", "min": "lowest", "max": "highest"}
_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_TESTS = {"in": "", ">": "above ", ">=": "at least ", "<": "below ", "<=": "at most "}


def plan_in_words(plan: Plan) -> str:
    common = shared(plan.figure)
    text = amount_in_words(plan.figure, common)
    if plan.parts:
        kind = "relative change" if plan.percent else "difference"
        (first, before), (second, _) = plan.parts
        own = tuple(condition for condition in shared(before) if condition not in common)
        text = f"the {kind} between {first} and {second} in {amount_in_words(before, (*common, *own))}"
    if plan.per:
        text = f"the {HOW[plan.then]}, over each {' and '.join(map(value_in_words, plan.per))}, of {text}"
    if plan.group:
        text += f" for each {value_in_words(plan.group)}" + (f", {plan.order} first" if plan.order else "")
    text += f", from {' joined to '.join([plan.table.name, *joins_used(plan)])}"
    return f"{text}, where {where_in_words(common)}" if common else text


def amount_in_words(amount: Amount, understood: Where = ()) -> str:
    """Return `amount` in words, without the conditions that are `understood`."""
    if isinstance(amount, Aggregate):
        of = "rows" if amount.of is None else _operand(amount.of, understood)
        lead = {"count": "number of", "distinct": "number of different values of"}.get(amount.how) or HOW[amount.how]
        own = tuple(condition for condition in amount.where if condition not in understood)
        return f"the {lead} {of} where {where_in_words(own)}" if own else f"the {lead} {of}"
    if isinstance(amount, Arithmetic):
        sign = f"{',' if aggregates(amount.left) else ''} {_SIGNS[amount.sign]} "
        return sign.join(_operand(side, understood) for side in (amount.left, amount.right))
    return value_in_words(amount)


def where_in_words(where: Where) -> str:
    return " and ".join(map(_condition, where))


def span_in_words(first: date, stop: date) -> str:
    last = stop - timedelta(days=1)
    if first.day != 1 or stop.day != 1:
        return str(first) if first == last else f"{first} to {last}"
    if (first.month, last.month, first.year) == (1, 12, last.year):
        return str(first.year)
    if first.year == last.year and first.month != last.month:
        return f"{calendar.month_name[first.month]} to {calendar.month_name[last.month]} {last.year}"
    return " to ".join(dict.fromkeys(f"{calendar.month_name[day.month]} {day.year}" for day in (first, last)))


def group_in_words(group: object) -> str:
    month = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", str(group))
    return f"{calendar.month_name[int(month[2])]} {month[1]}" if month else str(group)


def number_in_words(number: float, *, percent: bool = False) -> str:
    if percent:
        return f"{number * 100:,.2f}%"
    if number == round(number):
        return f"{round(number):,}"
    return f"{number:,.2f}" if abs(number) >= 1 else f"{number:.6f}".rstrip("0")


def _operand(amount: Amount, understood: Where) -> str:
    text = amount_in_words(amount, understood)
    return f"({text})" if isinstance(amount, Arithmetic) else text


def _condition(condition: Condition, verb: str = "is") -> str:
    if isinstance(condition, Either):
        return f"({' or '.join(map(_condition, condition.conditions))})"
    if isinstance(condition, Not):
        first, *others = condition.conditions
        plain = isinstance(first, Check) and not others
        return _condition(first, "is not") if plain else f"not ({where_in_words(condition.conditions)})"
    name, values = value_in_words(condition.field), condition.values
    if condition.test in ("missing", "present"):
        return f"{name} {verb} {'empty' if condition.test == 'missing' else 'recorded'}"
    if condition.test == "within":
        return f"{name} {verb} in {span_in_words(*(value for value in values if isinstance(value, date)))}"
    return f"{name} {verb} {_TESTS[condition.test]}{' or '.join(map(value_in_words, values))}"


def value_in_words(value: Value) -> str:
    if isinstance(value, Field):
        return value.part or value.name
    return f"{value:.15g}" if isinstance(value, float) else str(value)
