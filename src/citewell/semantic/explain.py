"""Explain a plan in plain English."""

import calendar
from collections.abc import Sequence
from datetime import date, timedelta

from citewell.semantic.plan import (
    Aggregate,
    Among,
    Amount,
    Arithmetic,
    Check,
    Compare,
    Condition,
    Either,
    Field,
    Not,
    Plan,
    Value,
    Where,
    aggregates,
)
from citewell.semantic.sql import tables_used

HOW = {"sum": "total", "avg": "average", "median": "median", "min": "lowest", "max": "highest"}
_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_TESTS = {"in": "", ">": "above ", ">=": "at least ", "<": "below ", "<=": "at most ", "=": ""}
_TESTS |= {"contains": "text with ", "starts": "text that starts with ", "ends": "text that ends with "}
_COUNTS = {"count": "number of", "distinct": "number of different values of", "corr": "correlation of"}


def plan_in_words(plan: Plan) -> str:
    common, shown = plan.common, plan.outputs[: len(plan.outputs) - plan.sides]
    figures = [amount_in_words(each.amount, common) for each in shown if each.is_aggregate]
    plain = listed([amount_in_words(each.amount) for each in shown if not each.is_aggregate])
    text = f"{listed(figures)} for each {plain}" if figures and plain else listed(figures) or plain
    if plan.then:
        text = f"the {HOW.get(plan.then, 'number')} of {text}"
    if plan.having:
        text += f", with {' and '.join(_condition(each, understood=common) for each in plan.having)}"
    if plan.rank:
        end = "highest" if plan.descending else "lowest"
        text += f", ranked by {amount_in_words(plan.rank.amount, common)}, {end} first"
    elif plan.top:
        text += f", in the first {plan.top} rows"
    text += f", from {' joined to '.join(tables_used(plan))}"
    return f"{text}, where {where_in_words(common)}" if common else text


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def amount_in_words(amount: Amount, understood: Where = ()) -> str:
    """Return `amount` in words, without the conditions that are `understood`."""
    if isinstance(amount, Aggregate):
        operands = [_operand(each, understood) for each in (amount.of, amount.against) if each is not None]
        how = "overall " * amount.overall + (HOW | _COUNTS)[amount.how]
        said = f"the {how} {listed(operands) or 'rows'}"
        own = tuple(condition for condition in amount.where if condition not in understood)
        return f"{said} where {where_in_words(own)}" if own else said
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


def _operand(amount: Amount, understood: Where) -> str:
    text = amount_in_words(amount, understood)
    return f"({text})" if isinstance(amount, Arithmetic) else text


def _condition(condition: Condition, verb: str = "is", understood: Where = ()) -> str:
    if isinstance(condition, Among):
        return f"{listed(list(map(value_in_words, condition.keys)))} {verb} among ({plan_in_words(condition.plan)})"
    if isinstance(condition, Compare):
        right = condition.right
        bound = f"({plan_in_words(right)})" if isinstance(right, Plan) else amount_in_words(right, understood)
        return f"{amount_in_words(condition.left, understood)} {verb} {_TESTS[condition.sign]}{bound}"
    if isinstance(condition, Either):
        return f"({' or '.join(map(_condition, condition.conditions))})"
    if isinstance(condition, Not):
        first, *others = condition.conditions
        plain = isinstance(first, Check | Among | Compare) and not others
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
