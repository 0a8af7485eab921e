"""Arithmetic and dates, worked out from a parsed expression. Nothing is ever run as code."""

import ast
import calendar
import decimal
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.models.chat.arguments import parse_python
from citewell.models.chat.protocol import ToolSpec
from citewell.quantities import currencies

LONGEST_EXPRESSION = 500

_HOW = "Use numbers, + - * / ^, brackets, dates as YYYY-MM-DD, and round, abs, min, max, sum, mean or sqrt."
_SIGNS = str.maketrans(dict.fromkeys(currencies.SIGNS) | {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**"})
_NUMBER = r"(?<![\w.])(\d+(?:\.\d*)?|\.\d+)"
_UNIT = r"(day|week|month|year)s?\b"
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_REWRITES = (
    (r"(?<![\w.])(\d{4})-(\d\d?)-(\d\d?)(?![\d.])", r"date(\1, \2, \3)"),
    (r"\btoday\b(?:\(\))?", "today()"),
    (_NUMBER + r"\s*" + _UNIT, r"\2s(\1)"),
    (_NUMBER + r"\s*%\s*of\b", r"percent(\1) *"),
    (_NUMBER + r"\s*%(?!\s*[\d(])", r"percent(\1)"),
    (r"(?<=[\d)])\s*x\s*(?=[\d(])", " * "),
    (r"(?<![\w.])0+(?=\d)", ""),
)


@dataclass(frozen=True, slots=True)
class _Span:
    """A length of time. Months have no fixed number of days, so the two are never added."""

    amount: Decimal
    unit: str


_Value = Decimal | date | _Span


class Calculate:
    outside = False
    spec = ToolSpec(
        "calculate",
        "Work out a sum or a date exactly, from numbers in the question or in results.",
        {
            "type": "object",
            "properties": {
                "expression": {
                    "type": "string",
                    "description": "Such as (25 - 5) * 1.5, 15% of 80, 2026-03-31 - 2026-01-15 or 2026-01-15 + 6 weeks",
                }
            },
            "required": ["expression"],
        },
    )

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        expression = " ".join(arguments["expression"].split()).rstrip("=? ")
        try:
            result = calculate(expression)
        except ValueError as error:
            return ToolResult(note=str(error), is_error=True)
        today = f"Today is {date.today()}. " if "today" in expression.lower() else ""
        figure = result.partition(" ")[0]
        value = None if "-" in figure[1:] else float(figure)
        text = f"{today}{expression} = {result}"
        return ToolResult(evidence=(ToolEvidence(kind="tool", text=text, operands=expression, value=value),))


def calculate(expression: str) -> str:
    """Return the value as text, or raise ValueError with what to fix."""
    if len(expression) > LONGEST_EXPRESSION:
        raise ValueError(f"The expression may have {LONGEST_EXPRESSION} characters.")
    try:
        with decimal.localcontext(decimal.Context(prec=60, Emax=50, rounding=decimal.ROUND_HALF_UP)):
            return _shown(_value(parse_python(_as_python(expression))))
    except ZeroDivisionError:
        raise ValueError("That divides by zero.") from None
    except (ArithmeticError, RecursionError):
        raise ValueError("The result is too large, or is not a number.") from None
    except TypeError:
        raise ValueError(f"That cannot be worked out. {_HOW}") from None


def _as_python(expression: str) -> str:
    text = expression.lower().translate(_SIGNS)
    # Each of these would otherwise give a wrong result rather than an error.
    if re.search(r"\d\d?[/-]\d\d?[/-]\d{4}\b|\b\d{4}/\d\d/\d\d\b", text):
        raise ValueError("Write dates as YYYY-MM-DD, or put spaces round the signs if this is not a date.")
    if "#" in text:
        raise ValueError(f"Leave out ids and comments. {_HOW}")
    if _THOUSANDS.search(text) and re.search(r"[a-z]\s*\(", text.replace(" of (", "")):
        raise ValueError("Leave commas out of numbers, and put a space after each comma between them.")
    text = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), text)
    if not re.search(r"\d{4}-\d|today", text) and len(set(re.findall(_UNIT, text))) == 1:
        text = re.sub(rf"(?<=\d)\s*{_UNIT}", "", text)  # In 2 weeks * 500, weeks must not turn into days.
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _value(node: ast.expr | None) -> _Value:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return +Decimal(repr(number))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _combine(ast.Mult, _value(operand), Decimal(-1 if isinstance(sign, ast.USub) else 1))
        case ast.BinOp(op=ast.Add() | ast.Sub(), left=left, right=right) if _is_percent(right) and _is_amount(left):
            raise ValueError("Say what the percentage is of, as in 80 + 15% of 80.")
        case ast.BinOp(op=op, left=left, right=right):
            return _combine(type(op), _value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in _FUNCTIONS:
            listed = args[0].elts if len(args) == 1 and isinstance(args[0], ast.List) else args
            values = [_value(argument) for argument in listed]
            if all(isinstance(value, Decimal) for value in values):
                return _FUNCTIONS[name](*values)
    raise TypeError


def _is_percent(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "percent"


def _is_amount(node: ast.expr) -> bool:
    """In `1 + 5%` and `20% - 5%` a percentage is a plain fraction. In `80 + 15%` it is probably of the 80."""
    return not any(_is_percent(part) for part in ast.walk(node) if isinstance(part, ast.expr)) and _value(node) != 1


def _combine(op: type[ast.operator], left: _Value, right: _Value) -> _Value:
    match left, right:
        case Decimal(), Decimal() if op in _OPERATORS:
            return _OPERATORS[op](left, right)
        case date(), date() if op is ast.Sub:
            return _Span(Decimal((left - right).days), "day")
        case date(), Decimal():
            return _combine(op, left, _Span(right, "day"))
        case date(), _Span() if op in (ast.Add, ast.Sub):
            return _later(left, _whole(right.amount) * (1 if op is ast.Add else -1), right.unit)
        case _Span(), _Span() if left.unit == right.unit and op in (ast.Add, ast.Sub, ast.Div):
            amount = _OPERATORS[op](left.amount, right.amount)
            return amount if op is ast.Div else _Span(amount, left.unit)
        case _Span(unit="day"), Decimal() if op not in (ast.Add, ast.Sub):
            # Days over 7 are weeks, and days times a rate are money: the unit is not ours to name.
            return _combine(op, left.amount, right)
        case _Span(), Decimal() if left.unit == "day" or op in (ast.Mult, ast.Div):
            return _Span(_OPERATORS[op](left.amount, right), left.unit)
        case Decimal() | _Span(), _Span() | date() if op in (ast.Add, ast.Mult) and type(left) is not type(right):
            return _combine(op, right, left)
    raise TypeError


def _later(start: date, amount: int, unit: str) -> date:
    if unit == "day":
        return start + timedelta(days=amount)
    year, month = divmod(start.year * 12 + start.month - 1 + amount, 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def _whole(number: Decimal) -> int:
    if number != number.to_integral_value():
        raise ValueError(f"{_shown(number)} must be a whole number here.")
    return int(number)


def _floor(number: Decimal) -> Decimal:
    return number.to_integral_value(decimal.ROUND_FLOOR)


def _shown(value: _Value) -> str:
    if isinstance(value, date):
        return f"{value} ({value:%A})"
    if isinstance(value, _Span):
        return f"{_shown(value.amount)} {value.unit}{'' if abs(value.amount) == 1 else 's'}"
    if not value.is_finite():
        raise OverflowError
    places = min(max(10, 9 - value.adjusted()), 50)
    return f"{value.quantize(Decimal(1).scaleb(-places)).normalize() + 0:f}"


_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.FloorDiv: lambda left, right: _floor(left / right),
    ast.Mod: lambda left, right: left - right * _floor(left / right),
}
_FUNCTIONS: dict[str, Callable[..., _Value]] = {
    "abs": abs,
    "min": lambda first, *rest: min((first, *rest)),
    "max": lambda first, *rest: max((first, *rest)),
    "sum": lambda first, *rest: sum(rest, first),
    "mean": lambda first, *rest: sum(rest, first) / (len(rest) + 1),
    "sqrt": lambda number: number.sqrt(),
    "round": lambda number, places=Decimal(0): number.quantize(Decimal(1).scaleb(-_whole(places))),
    "floor": _floor,
    "ceil": lambda number: -_floor(-number),
    "percent": lambda number: number / 100,
    "today": date.today,
    "date": lambda year, month, day: date(_whole(year), _whole(month), _whole(day)),
    "days": lambda amount: _Span(amount, "day"),
    "weeks": lambda amount: _Span(amount * 7, "day"),
    "months": lambda amount: _Span(amount, "month"),
    "years": lambda amount: _Span(amount * 12, "month"),
}
