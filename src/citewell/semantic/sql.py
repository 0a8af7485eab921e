"""Compile a plan to SQL. Names and values are quoted, and no other text of a question or a document enters it."""

from collections.abc import Iterable, Sequence
from datetime import date

from citewell.semantic.joins import path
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
    Join,
    Not,
    Output,
    Plan,
    UnclearError,
    Value,
    Where,
    measured,
    tested,
)
from citewell.tables import literal, quoted

_PARTS = {
    "year": "strftime({0}, '%Y')",
    "quarter": "strftime({0}, '%Y-Q') || quarter({0})",
    "month": "strftime({0}, '%Y-%m')",
    "week": "strftime({0}, '%G-W%V')",
    "day": "strftime({0}, '%Y-%m-%d')",
    "hour": "strftime({0}, '%H:00')",
    "fiscal year": "strftime({0}, 'FY%Y')",
    "fiscal quarter": "strftime({0}, 'FY%Y-Q') || quarter({0})",
    "month of the year": "monthname({0})",
    "day of the year": "strftime({0}, '%m-%d')",
    "weekday": "dayname({0})",
}
_MATCHES = {"contains": "contains", "starts": "starts_with", "ends": "ends_with"}


def compile_plan(plan: Plan) -> str:
    """Return a statement with a column for each of `plan.columns`, or just the one figure of a plan with `then`."""
    return _Compiler(plan).statement()


def tables_used(plan: Plan) -> list[str]:
    return _Compiler(plan).tables


def date_of(parts: Sequence[Field], names: Sequence[str]) -> str:
    """Return the date that columns for the year, the month and perhaps the day make. `names` are those in SQL."""
    year, month, day = (*names, "1")[:3]
    if not parts[1].column.numeric:
        month = f"month(try_strptime(left({month}, 3), '%b'))"
    return f"TRY_CAST(concat({year}::INT, '-', {month}::INT, '-', {day}::INT) AS DATE)"


class _Compiler:
    """A table that only a condition needs is joined if that repeats no row, and is otherwise tested with EXISTS."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._common = plan, plan.common
        self._joined: dict[str, Join | None] = {plan.table.name: None}
        shown = [field for output in plan.columns for field in measured(output.amount)]
        for field in (*shown, *plan.keys, *(field for each in plan.aggregates for field in measured(each))):
            self._joined |= self._steps(self._joined, field.table)
        for field in tested((*plan.where, *(each for aggregate in plan.aggregates for each in aggregate.where))):
            for name, join in self._steps(self._joined, field.table).items():
                if join.key.table != name:
                    break
                self._joined[name] = join
            shown.append(field)
        self.tables = list(dict.fromkeys([*self._joined, *(field.table for field in shown)]))
        self._repeats = any(join and join.key.table != name for name, join in self._joined.items())

    def statement(self) -> str:
        plan = self._plan
        if plan.aggregates:
            return self._grouped()
        select = f"SELECT {'DISTINCT ' * plan.distinct}{self._listed(plan.columns)}"
        if plan.rank is None:
            rows = self._rows(*(each.amount for each in plan.outputs if len(plan.outputs) == 1))
            return select + rows + (f"\nLIMIT {plan.top}" if plan.top else "\nORDER BY ALL" * plan.distinct)
        order = f"ORDER BY {self._amount(plan.rank.amount)}{' DESC' * plan.descending}"
        best = f"\nQUALIFY rank() OVER ({order}) <= {plan.top}" if plan.top else ""
        return f"{select}{self._rows(plan.rank.amount)}{best}\n{order}, 1"

    def _grouped(self) -> str:
        """Every group is returned, whatever `top` is, so that the result shows what the first ones beat."""
        plan = self._plan
        groups = [*(each.amount for each in plan.columns if not each.is_aggregate), *plan.keys]
        select = f"SELECT {self._listed(plan.columns)}{self._rows(*groups[:1])}"
        if not groups:
            return select
        select += f"\nGROUP BY {', '.join(dict.fromkeys(map(self._amount, groups)))}"
        select += f" HAVING {' AND '.join(map(self._condition, plan.having))}" if plan.having else ""
        if plan.then:
            name = quoted(plan.outputs[-1].name)
            return f"SELECT {plan.then}({name}) AS {name} FROM (\n{select})"
        rank = [each.amount for each in plan.columns].index(plan.rank.amount) + 1 if plan.rank else 0
        order = f"{rank}{' DESC' * plan.descending}, 1" if rank else "ALL"
        return f"{select}\nORDER BY {order}"

    def _listed(self, outputs: Iterable[Output]) -> str:
        pairs = ((self._labelled(output), quoted(output.name)) for output in outputs)
        return ", ".join(
            value if value == name or value.endswith(f".{name}") else f"{value} AS {name}" for value, name in pairs
        )

    def _labelled(self, output: Output) -> str:
        value = self._amount(output.amount)
        cases = " ".join(f"WHEN {self._value(code)} THEN {literal(label)}" for code, label in output.labels)
        return f"CASE {value} {cases} ELSE CAST({value} AS VARCHAR) END" if cases else value

    def _rows(self, *present: Amount) -> str:
        root = self._plan.table.name
        source = quoted(root)
        for name, join in self._joined.items():
            source += f" {'LEFT ' * (join.key.table == name)}JOIN {quoted(name)} ON {self._on(join)}" if join else ""
        certain = [
            each for each in present if isinstance(each, Field) and each.table == root and not each.column.missing
        ]
        filled = (f"{self._amount(each)} IS NOT NULL" for each in present if each not in certain)
        tests = " AND ".join(filter(None, [self._all(self._common), *filled]))
        return f"\nFROM {source}\nWHERE {tests}" if tests else f"\nFROM {source}"

    def _steps(self, start: Iterable[str], end: str) -> dict[str, Join]:
        """Return each table on the way to `end`, with the join that reaches it."""
        reached, steps = list(start), {}
        for join in path(reached, end, self._plan.joins, self._plan.preferred):
            reached.append(join.to.table if join.key.table in reached else join.key.table)
            steps[reached[-1]] = join
        return steps

    def _on(self, join: Join) -> str:
        sides = [self._field(join.to), self._field(join.key)]
        return " = ".join(sides if join.to.column.type == join.key.column.type else [f"{s}::VARCHAR" for s in sides])

    def _amount(self, amount: Amount) -> str:
        if isinstance(amount, Aggregate):
            return self._aggregate(amount)
        if isinstance(amount, Arithmetic):
            left, right = self._number(amount.left), self._number(amount.right)
            may_be_zero = amount.sign == "/" and not (isinstance(amount.right, float) and amount.right)
            return f"({left} / nullif({right}, 0))" if may_be_zero else f"({left} {amount.sign} {right})"
        return self._value(amount)

    def _number(self, amount: Amount) -> str:
        return self._amount(amount) + "::INT" * (isinstance(amount, Field) and amount.column.type == "BOOLEAN")

    def _aggregate(self, each: Aggregate) -> str:
        if self._repeats and each.how == "sum":
            raise UnclearError(f"Rows of {self._plan.table.name} would be added up more than once.")
        if each.of is None:
            key = next((join.key for join in self._plan.joins if join.key.table == self._plan.table.name), None)
            call = f"count(DISTINCT {self._field(key)})" if key and self._repeats else "count(*)"
        elif each.how == "distinct":
            call = f"count(DISTINCT {self._amount(each.of)})"
        else:
            call = f"{each.how}({', '.join(self._number(a) for a in (each.of, each.against) if a is not None)})"
        if own := tuple(condition for condition in each.where if condition not in self._common):
            call = f"{call} FILTER (WHERE {self._all(own)})"
            call = f"coalesce({call}, 0)" if each.how == "sum" else call
        return f"sum({call}) OVER ()" if each.overall else call

    def _all(self, where: Where) -> str:
        apart = [each for each in where if any(field.table not in self._joined for field in tested((each,)))]
        tests = [self._condition(each) for each in where if each not in apart]
        if apart:
            steps: dict[str, Join] = {}
            for field in tested(tuple(apart)):
                steps |= self._steps([*self._joined, *steps], field.table)
            inner = " AND ".join([*map(self._on, steps.values()), *map(self._condition, apart)])
            tests.append(f"EXISTS (SELECT 1 FROM {', '.join(map(quoted, steps))} WHERE {inner})")
        return " AND ".join(tests)

    def _condition(self, each: Condition) -> str:
        if isinstance(each, Not):
            return f"({' AND '.join(map(self._condition, each.conditions))}) IS NOT TRUE"
        if isinstance(each, Either):
            return f"({' OR '.join(map(self._condition, each.conditions))})"
        if isinstance(each, Among):
            names = ", ".join(quoted(output.name) for output in each.plan.outputs)
            return f"({', '.join(map(self._field, each.keys))}) IN (SELECT {names} FROM {_nested(each.plan)})"
        if isinstance(each, Compare):
            right = _nested(each.right) if isinstance(each.right, Plan) else self._amount(each.right)
            return f"{self._amount(each.left)} {each.sign} {right}"
        return self._check(each)

    def _check(self, check: Check) -> str:
        column, values = self._field(check.field), [self._value(value) for value in check.values]
        match check.test:
            case "in":
                return f"{column} = {values[0]}" if len(values) == 1 else f"{column} IN ({', '.join(values)})"
            case "within":
                day = self._day(check.field)
                return f"({day} >= {values[0]} AND {day} < {values[1]})"
            case "missing" | "present":
                return f"{column} IS {'NULL' if check.test == 'missing' else 'NOT NULL'}"
            case "contains" | "starts" | "ends":
                return f"{_MATCHES[check.test]}(lower({column}::VARCHAR), lower({values[0]}))"
        return f"{column} {check.test} {values[0]}"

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
        if field.made_of:
            return date_of(field.made_of, [self._field(part) for part in field.made_of])
        return f"{quoted(field.table)}.{quoted(field.name)}" if self.tables[1:] else quoted(field.name)

    def _day(self, field: Field) -> str:
        column = self._field(field.whole)
        return f"make_date({column}::INT, 1, 1)" if field.column.numeric else column


def _nested(plan: Plan) -> str:
    return f"({compile_plan(plan)})"
