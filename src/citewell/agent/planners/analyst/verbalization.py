"""Verbalise a query's result: a sentence for one row, and a table for more."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.agent.messages import one_line
from citewell.quantities.currencies import SIGNS
from citewell.sandbox.results import Result, Value
from citewell.semantic.calendars import holds_years
from citewell.semantic.explain import listed, where_in_words
from citewell.semantic.joins import is_key_name
from citewell.semantic.plan import Aggregate, Compare, Field, Output, Plan, measured, tested
from citewell.semantic.planning import Analysis

_LISTED_ROWS, _LONGEST_CELL = 25, 300
_UNKNOWN = ("unknown", "n/a", "na", "?")
_MONEY = frozenset(SIGNS)
Row = tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class TableAnswer:
    text: str
    short: str | None = None
    value: float | None = None
    caveats: tuple[str, ...] = ()


def verbalize(analysis: Analysis, result: Result) -> TableAnswer | None:
    """Return None if no row matched."""
    plan = analysis.plan
    columns = plan.outputs[-1:] if plan.then else plan.columns
    columns = (replace(columns[0], amount=Aggregate("count")),) if plan.then == "count" else columns
    figures = [at for at, each in enumerate(columns) if each.is_aggregate] or range(len(columns))
    needed = figures[:1] if plan.sides else figures
    rows = [row for row in result.rows if any(row[at] is not None for at in needed)]
    if not rows or (analysis.verdict == "any" and not rows[0][1]):
        return None
    if analysis.verdict == "any" and any(cell is None or str(cell).lower() in _UNKNOWN for cell in rows[0]):
        return None
    if analysis.verdict:
        return _verdict(analysis, rows[0])
    best = _best(plan, rows)
    found = (
        _sentence(plan, columns, best[0]) if len(best) == 1 else _table(columns, best, more=result.cut and best == rows)
    )
    return replace(found, caveats=(*found.caveats, *_unranked(plan, result)))


def _best(plan: Plan, rows: Sequence[Row]) -> Sequence[Row]:
    """Return the top rows of a ranking, with any that tie for the last place."""
    if not (plan.rank and plan.top):
        return rows[: plan.top]
    at = [each.amount for each in plan.columns].index(plan.rank.amount)
    return [row for place, row in enumerate(rows) if place < plan.top or row[at] == rows[plan.top - 1][at]]


def _sentence(plan: Plan, columns: Sequence[Output], row: Row) -> TableAnswer:
    cells = [(each, _cell(each, value)) for each, value in zip(columns, row, strict=True)]
    numbers = [_fraction(each, value) for each, value in zip(columns, row, strict=True) if type(value) in (int, float)]
    value = numbers[0] if numbers else None
    if plan.sides:
        *groups, (change, figure), (new, after), (old, before) = cells
        where = f" for {listed([cell for _, cell in groups])}" if groups else ""
        text = f"The {change.name}{where} is {figure}: {after} for {new.name}, against {before} for {old.name}."
        return TableAnswer(text, figure, _fraction(change, row[len(groups)]))
    first, short = cells[0]
    if plan.rank and plan.top and first.amount != plan.rank.amount:
        ranked = next(cell for each, cell in cells if each.amount == plan.rank.amount)
        others = [f"{each.name} is {cell}" for each, cell in cells[1:] if each.amount != plan.rank.amount]
        end = f"the {'highest' if plan.descending else 'lowest'} {plan.rank.name}"
        if type(row[0]) is str and not others:
            return TableAnswer(f"{short} has {end}, at {ranked}.", short, value)
        return TableAnswer(f"The {listed([f'{first.name} is {short}', *others])}, for {end} ({ranked}).", short, value)
    text = listed([f"the {each.name} is {cell}" for each, cell in cells])
    return TableAnswer(f"T{text[1:]}.", short if len(cells) == 1 else None, value)


def _verdict(analysis: Analysis, row: Row) -> TableAnswer:
    columns = analysis.plan.outputs
    cells = [_cell(each, value) for each, value in zip(columns, row, strict=True)]
    if analysis.verdict != "any":
        gap = _fraction(columns[0], row[0]) or 0
        holds = gap > 0 if analysis.verdict == "higher" else gap < 0
        detail = f"{cells[1]} for {columns[1].name}, against {cells[2]} for {columns[2].name}"
        detail = f"the {columns[0].name.removeprefix('difference in ')} is {detail}"
    elif columns[2:]:
        holds, detail = (
            bool(row[0]),
            listed([f"{each.name} is {cell}" for each, cell in zip(columns, cells, strict=True)][2:]),
        )
    else:
        asked = tuple(each for each in analysis.plan.aggregates[0].where if each not in analysis.plan.common)
        holds, detail = bool(row[0]), f"in {cells[0]} of {cells[1]} rows, {where_in_words(asked) or 'that holds'}"
    word = "Yes" if holds else "No"
    return TableAnswer(f"{word}: {detail}.", word.lower())


def _table(columns: Sequence[Output], rows: Sequence[Row], *, more: bool) -> TableAnswer:
    lines = [[_text(each.name) for each in columns], ["---"] * len(columns)]
    lines += [[_cell(each, value) for each, value in zip(columns, row, strict=True)] for row in rows[:_LISTED_ROWS]]
    count = f"{'more than ' * more}{len(rows):,}"
    caveat = f"Only the first {_LISTED_ROWS} of {count} rows are listed. `citewell sql` runs the query for the rest."
    return TableAnswer(
        "\n".join(f"| {' | '.join(line)} |" for line in lines), caveats=(caveat,) * (len(rows) > _LISTED_ROWS)
    )


def _unranked(plan: Plan, result: Result) -> list[str]:
    """Say so if a ranking by the lowest count or total misses the groups that have no matching row."""
    figure, group = plan.rank.amount if plan.rank else None, plan.outputs[0].amount
    few = [each.left for each in plan.having if isinstance(each, Compare) and "<" in each.sign]
    figure = few[0] if few else None if plan.descending else figure
    if not isinstance(figure, Aggregate) or figure.how not in ("count", "distinct", "sum"):
        return []
    if not isinstance(group, Field) or group.part or result.cut or len(result.rows) >= group.column.distinct:
        return []
    if (plan.having and not few) or group in tested(figure.where):
        return []
    if few:
        return [f"Any value of {group.name} that has no such rows at all is not listed."]
    return [f"Only {len(result.rows)} of the {group.column.distinct} values of {group.name} have such rows."]


def _fraction(output: Output, value: Value) -> float | None:
    return value / (100 if output.unit == "percent" else 1) if isinstance(value, int | float) else None


def _cell(output: Output, value: Value) -> str:
    if value is None or isinstance(value, bool):
        return "empty" if value is None else str(value).lower()
    if not isinstance(value, int | float):
        month = re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", str(value)) if output.name == "month" else None
        return f"{calendar.month_name[int(month[2])]} {month[1]}" if month else _text(str(value))
    amount, unit = output.amount, output.unit
    source = measured(amount) if not isinstance(amount, Aggregate) or amount.how in ("min", "max") else []
    if (
        len(source) == 1
        and value == int(value)
        and (holds_years(source[0].column) or is_key_name(source[0].name))
        and not unit
    ):
        return str(int(value))
    if unit in _MONEY:
        return f"{'-' * (value < 0)}{unit}{abs(value):,.{0 if value == int(value) else 2}f}"
    number = value * 100 if unit == "%" else value
    digits = (
        f"{number:,.2f}"
        if abs(number) >= 1 or unit == "%"
        else f"{number:.4f}"
        if abs(number) >= 0.001
        else f"{number:.10f}"
    )
    digits = digits.rstrip("0").rstrip(".")
    return f"{digits}%" if unit in ("%", "percent") else f"{digits} {_text(unit)}".strip()


def _text(cell: str) -> str:
    return one_line(cell, _LONGEST_CELL).replace("|", "¦")
