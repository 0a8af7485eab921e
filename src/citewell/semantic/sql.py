"""A plan as SQL. Names and values are quoted; nothing else from a question or a document reaches the statement."""

from collections.abc import Mapping
from datetime import date

from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Condition,
    Either,
    Field,
    Not,
    Plan,
    Value,
    Where,
    fields_of,
    shared,
)
from citewell.tables import literal, quoted

_FUNCTIONS = {"sum": "sum(", "avg": "avg(", "median": "median(", "min": "min(", "max": "max("}
_FUNCTIONS |= {"count": "count(", "distinct": "count(DISTINCT "}
_PARTS = {
    "year": "strftime({0}, '%Y')",
    "quarter": "strftime({0}, '%Y-Q') || quarter({0})",
    "month": "strftime({0}, '%Y-%m')",
    "week": "strftime({0}, '%G-W%V')",
    "day": "strftime({0}, '%Y-%m-%d')",
    "fiscal year": "strftime({0}, 'FY%Y')",
    "fiscal quarter": "strftime({0}, 'FY%Y-Q') || quarter({0})",
    "month of the year": "monthname({0})",
    "day of the year": "strftime({0}, '%m-%d')",
    "weekday": "dayname({0})",
}


def compile_plan(plan: Plan) -> str:
    """Return a statement whose last column is the figure, and whose first is the group if there is one."""
    return _Compiler(plan).statement()


def joins_used(plan: Plan) -> list[str]:
    used = {field.table for field in (*fields_of(plan.figure), *plan.per, plan.group) if field}
    return [join.table.name for join in plan.joins if join.table.name in used]


class _Compiler:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._shared = shared(plan.figure)
        self._joins = [join for join in plan.joins if join.table.name in joins_used(plan)]

    def statement(self) -> str:
        plan = self._plan
        name, figure = quoted(plan.name), self._amount(plan.figure)
        if plan.per:
            keys = ", ".join(map(self._field, plan.per))
            inner = f"SELECT {figure} AS figure{self._rows(*plan.per)}\nGROUP BY {keys}"
            return f"SELECT {_FUNCTIONS[plan.then]}figure) AS {name} FROM (\n{inner})"
        shown = [*(f"{self._amount(part)} AS {quoted(label)}" for label, part in plan.parts), f"{figure} AS {name}"]
        if plan.parts and plan.group is None:
            names = {part: quoted(label) for label, part in plan.parts}
            inner = "SELECT " + ",\n  ".join(shown[:-1]) + self._rows()
            return f"SELECT *, {self._amount(plan.figure, names)} AS {name} FROM (\n{inner})"
        if plan.group is None:
            return f"SELECT {shown[-1]}{self._rows()}"
        key = f"{self._labelled(plan.group)} AS {quoted(plan.group.part or plan.group.name)}"
        order = {"": "1", "highest": f"{len(shown) + 1} DESC, 1", "lowest": f"{len(shown) + 1}, 1"}[plan.order]
        grouping = f"GROUP BY {self._field(plan.group)} HAVING {figure} IS NOT NULL ORDER BY {order}"
        return f"SELECT {key}, {', '.join(shown)}{self._rows(plan.group)}\n{grouping}"

    def _rows(self, *keys: Field) -> str:
        source = quoted(self._plan.table.name)
        for join in self._joins:
            sides = [self._field(join.to), self._field(join.key)]
            if join.to.column.type != join.key.column.type:
                sides = [f"CAST({side} AS VARCHAR)" for side in sides]
            source += f" LEFT JOIN {quoted(join.table.name)} ON {' = '.join(sides)}"
        doubtful = [key for key in keys if key.column.missing or key.table != self._plan.table.name]
        tests = [*map(self._condition, self._shared), *(f"{self._field(key)} IS NOT NULL" for key in doubtful)]
        return f"\nFROM {source}\nWHERE {' AND '.join(tests)}" if tests else f"\nFROM {source}"

    def _labelled(self, field: Field) -> str:
        key = self._field(field)
        cases = " ".join(f"WHEN {self._value(code)} THEN {literal(label)}" for code, label in self._plan.labels)
        text = key if field.part or field.column.type == "VARCHAR" else f"CAST({key} AS VARCHAR)"
        return f"CASE {key} {cases} ELSE {text} END" if cases else text

    def _amount(self, amount: Amount, names: Mapping[Amount, str] | None = None) -> str:
        if names and amount in names:
            return names[amount]
        if isinstance(amount, Aggregate):
            call = f"{_FUNCTIONS[amount.how]}{'*' if amount.of is None else self._amount(amount.of)})"
            own = tuple(condition for condition in amount.where if condition not in self._shared)
            if not own:
                return call
            call = f"{call} FILTER (WHERE {self._all(own)})"
            return f"coalesce({call}, 0)" if amount.how == "sum" else call
        if isinstance(amount, Arithmetic):
            left, right = self._amount(amount.left, names), self._amount(amount.right, names)
            may_be_zero = amount.sign == "/" and not (isinstance(amount.right, float) and amount.right)
            return f"({left} / nullif({right}, 0))" if may_be_zero else f"({left} {amount.sign} {right})"
        return self._value(amount)

    def _all(self, where: Where) -> str:
        return " AND ".join(map(self._condition, where))

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Not):
            return f"({self._all(condition.conditions)}) IS NOT TRUE"
        if isinstance(condition, Either):
            return f"({' OR '.join(map(self._condition, condition.conditions))})"
        column, values = self._field(condition.field), [self._value(value) for value in condition.values]
        match condition.test:
            case "in":
                return f"{column} = {values[0]}" if len(values) == 1 else f"{column} IN ({', '.join(values)})"
            case "within":
                day = self._day(condition.field)
                return f"({day} >= {values[0]} AND {day} < {values[1]})"
            case "missing" | "present":
                return f"{column} IS {'NULL' if condition.test == 'missing' else 'NOT NULL'}"
        return f"{column} {condition.test} {values[0]}"

    def _value(self, value: Value) -> str:
        if isinstance(value, Field):
            return self._field(value)
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, date):
            return f"DATE {literal(value.isoformat())}"
        return literal(value) if isinstance(value, str) else f"{value:.15g}"

    def _field(self, field: Field) -> str:
        if field.part:
            day = self._day(field)
            return _PARTS[field.part].format(f"({day} + to_months({field.shift}))" if field.shift else day)
        return f"{quoted(field.table)}.{quoted(field.name)}" if self._joins else quoted(field.name)

    def _day(self, field: Field) -> str:
        column = self._field(field.whole)
        return f"make_date({column}, 1, 1)" if field.column.numeric else column
