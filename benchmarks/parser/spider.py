"""Turn Spider's training questions and their SQL into plans. Its tables are read as a user's would be."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import sqlglot
from sqlglot import exp
from synthetic import Example, UnfitError, literals_in, word_at

from citewell.ingest.blocks import Unreadable
from citewell.ingest.parse import read_file
from citewell.semantic.catalog import entry_of
from citewell.semantic.joins import foreign_keys
from citewell.semantic.parser.grammar import END, Token, UnfinishedError, parse
from citewell.semantic.parser.literals import key_of
from citewell.semantic.parser.schema import Item, ItemKind, TableSchema
from citewell.tables import Table, simple_names

_AGGREGATES = {exp.Sum: "sum", exp.Avg: "avg", exp.Min: "min", exp.Max: "max"}
_ARITHMETIC = {exp.Add: "plus", exp.Sub: "minus", exp.Mul: "product", exp.Div: "ratio"}
_SIGNS = {exp.EQ: "=", exp.NEQ: "!=", exp.GT: ">", exp.GTE: ">=", exp.LT: "<", exp.LTE: "<="}


def tables_of(folder: Path, scratch: Path) -> dict[str, tuple[Table, ...]]:
    found: dict[str, tuple[Table, ...]] = {}
    scratch.mkdir(parents=True, exist_ok=True)
    for row in map(json.loads, (folder / "tables.jsonl").read_text(encoding="utf-8").splitlines()):
        (scratch / "table.csv").write_text(row["csv"], encoding="utf-8", newline="")
        try:
            parsed = read_file(scratch / "table.csv", "t.csv", count_tokens=len, max_tokens=2000, tables_in=scratch)
        except Unreadable:
            continue
        name = simple_names([row["table"]], "table")[0]
        tables = [replace(table, name=name, source=f"{name}.csv") for table, _ in parsed.tables[:1]]
        found[row["database"]] = (*found.get(row["database"], ()), *tables)
    return found


def read(folder: Path, databases: dict[str, tuple[Table, ...]], faults: list[str]) -> Iterator[Example]:
    rows = map(json.loads, (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines())
    for name, questions in groupby(rows, key=lambda row: row["database"]):
        tables = databases.get(name, ())
        schemas = tuple(entry_of(table, None, foreign_keys(tables)).schema for table in tables)
        for row in questions if schemas else ():
            question, converter = " ".join(row["question"].split()), _Converter(row["question"], schemas)
            try:
                tokens = (*converter.plan(sqlglot.parse_one(row["sql"], read="mysql")), END)
                parse(tokens)
            except (UnfitError, UnfinishedError, sqlglot.errors.SqlglotError) as fault:
                faults.append(f"{fault}: {question} => {row['sql']}")
                tokens = ()
            yield Example(name, converter.schemas(), question, tokens)


class _Converter:
    def __init__(self, question: str, schemas: tuple[TableSchema, ...]) -> None:
        self._question, self._schemas = " ".join(question.split()), {_bare(s.table.name): s for s in schemas}
        self._added: list[Item] = []

    def schemas(self) -> tuple[TableSchema, ...]:
        """Return them with the values that the question asks for and the sample rows lack."""
        added = {s: tuple(v for v in self._added if v.table == s.table.name) for s in self._schemas.values()}
        return tuple(replace(s, values=(*s.values, *values)) if values else s for s, values in added.items())

    def plan(self, tree: exp.Expression) -> list[Token]:
        if not isinstance(tree, exp.SetOperation):
            shown, where, rest = self._select(tree)
            return ["show", *shown, *_listed(where, "where", "and"), *rest]
        (shown, left, rest), (others, right, more) = self._select(tree.left), self._select(tree.right)
        if rest or more or tree.args.get("order") or len(shown) != len(others):
            raise UnfitError("sets")
        common = [each for each in left if each in right]
        left, right = ([each for each in side if each not in common] for side in (left, right))
        if isinstance(tree, exp.Except):
            where = [*left, self._absent(tree.right, right)]
        elif isinstance(tree, exp.Union):
            if len(left) != 1 or len(right) != 1:
                raise UnfitError("union")
            where = [[*left[0], "or", *right[0]]]
        elif left and right and _subject(left[0]) == _subject(right[0]):
            where = [["both", *_listed(left, "also")[1:], *_listed(right, "also")[1:]]]
        else:
            where = [*left, *right] if right else [*left, ["with", self._tables(tree.right)[-1].table]]
        return ["show", *shown, *_listed([*common, *where], "where", "and")]

    def _absent(self, select: exp.Expression, where: list[list[Token]]) -> list[Token]:
        where = [each for each in where if each[0] != "with"] or where
        if not where or where[0][0] == "with":
            return ["without", where[0][1] if where else self._counted(select)]
        return ["never", *_listed(where, "also")[1:]]

    def _select(self, select: exp.Expression) -> tuple[list[Token], list[list[Token]], list[Token]]:
        if not isinstance(select, exp.Select):
            raise UnfitError("sets")
        shown = [self._amount(each.unalias(), select) for each in select.expressions]
        clauses = [clause.this for name in ("where", "having") if (clause := select.args.get(name))]
        where, rest = [], []
        for test in (test for clause in clauses for test in _terms(clause, exp.And)):
            if extreme := self._extreme(test, select):
                rest = extreme
            else:
                where.append(self._condition(test, select))
        limit = select.args.get("limit")
        count = int(limit.expression.name) if limit else 0
        if order := select.args.get("order"):
            rank, falling = self._amount(order.expressions[0].this, select), order.expressions[0].args.get("desc")
            rest = [("highest" if falling else "lowest") if count else "descending" if falling else "ascending", *rank]
            shown = [each for each in shown if each != rank or not count] or shown
        if count > 1 or (count and not order):
            rest += ["top", self._literal(count)]
        if (group := select.args.get("group")) and all(isinstance(each[0], str) for each in shown):
            shown.insert(0, [self._column(group.expressions[0], select)])
        tokens = [token for part in (*shown, *where, rest) for token in part]
        used = {token.table for token in tokens if isinstance(token, Item)}
        joined = [schema for schema in self._tables(select) if schema.table.name not in used]
        for schema in joined if len(used - {""}) == 1 else ():
            if len(joined) == 1 and any(item.refers_to in used for item in schema.items):
                where.append(["with", schema.table])
        return [token for each in shown for token in each], where, rest

    def _extreme(self, test: exp.Expression, select: exp.Expression) -> list[Token]:
        """Read `x = (SELECT max(x) ...)` as a ranking."""
        inner = test.expression.unnest() if isinstance(test, exp.EQ | exp.In) and test.expression else None
        if not isinstance(inner, exp.Select) or inner.args.get("where") or inner.args.get("group"):
            return []
        if isinstance(first := inner.expressions[0], exp.Max | exp.Min):
            return ["highest" if isinstance(first, exp.Max) else "lowest", self._column(test.this, select)]
        return self._select(inner)[2]

    def _amount(self, node: exp.Expression, select: exp.Expression) -> list[Token]:
        node = node.unnest()
        if isinstance(node, exp.Star) or (isinstance(node.this, exp.Star) and isinstance(node, exp.Column)):
            return [self._tables(select, node.args.get("table"))[0].table]
        if isinstance(node, exp.Count):
            if isinstance(node.this, exp.Distinct):
                return ["different", self._column(node.this.expressions[0], select)]
            return ["count", self._counted(select)]
        if type(node) in _AGGREGATES:
            return [_AGGREGATES[type(node)], *self._amount(node.this, select)]
        if type(node) in _ARITHMETIC:
            return [_ARITHMETIC[type(node)], *self._amount(node.this, select), *self._amount(node.expression, select)]
        return [self._column(node, select)]

    def _condition(self, node: exp.Expression, select: exp.Expression) -> list[Token]:
        node = node.unnest()
        if isinstance(node, exp.Or):
            return _listed([self._condition(each, select) for each in _terms(node, exp.Or)], "or")[1:]
        negated = isinstance(node, exp.Not) or bool(node.args.get("negate"))
        node = node.this.unnest() if isinstance(node, exp.Not) else node
        if isinstance(node, exp.In) and (query := node.args.get("query")):
            _, where, rest = self._select(query.unnest())
            if rest:
                raise UnfitError("nested ranking")
            present = _listed(where, "and")[1:] or ["with", self._counted(query.unnest())]
            return self._absent(query.unnest(), where) if negated else present
        if isinstance(node, exp.Is):
            return [self._column(node.this, select), "present" if negated else "missing"]
        if not isinstance(node, (exp.Like, exp.Between, *_SIGNS)):
            raise UnfitError("condition")
        left, sign = self._amount(node.this, select), _SIGNS.get(type(node))
        if isinstance(node, exp.Like):
            text = node.expression.name
            op = "contains" if text[:1] == text[-1:] == "%" else "ends" if text[:1] == "%" else "starts"
            found = [*left, op, word_at(self._question, text.strip("% "))]
        elif isinstance(node, exp.Between):
            found = [*left, "between", *(self._literal(node.args[end].name) for end in ("low", "high"))]
        else:
            found = self._compared(left, "=" if sign == "!=" else str(sign), node.expression.unnest(), select)
        return ["not", *found] if negated or sign == "!=" else found

    def _compared(self, left: list[Token], sign: str, right: exp.Expression, select: exp.Expression) -> list[Token]:
        column = left[0]
        if isinstance(right, exp.Select):
            shown, where, rest = self._select(right)
            if shown[0] in ("avg", "min", "max") and not rest and len(shown) == 2:
                return [*left, sign, shown[0], *_listed(where, "that", "also")]
            if len(where) == 1 == len(where[0]) and not rest:
                return [*left, sign, *where[0]]
            raise UnfitError("subquery")
        if isinstance(right, exp.Column):
            return [*left, sign, self._column(right, select)]
        text = f"-{right.this.name}" if isinstance(right, exp.Neg) else right.name
        if text.lower() == "null":
            return [*left, "missing"]
        if isinstance(column, Item) and column.kind == ItemKind.FLAG and sign == "=":
            return [column, "yes" if text.lower() in ("1", "y", "yes", "true", "t") else "no"]
        try:
            return [*left, sign, self._literal(text)]
        except UnfitError:
            if sign == "=" and isinstance(column, Item) and right.is_string:
                return [self._value(column, text)]
            if (sign, text) in ((">=", "2"), (">", "1"), (">", "0"), (">=", "1"), ("=", "0"), ("=", "1")):
                return [*left, *{(">=", "2"): (">", "1"), (">=", "1"): (">", "0")}.get((sign, text), (sign, text))]
            raise

    def _value(self, column: Item, text: str) -> Item:
        held = self._schemas[_bare(column.table)].by_column.get(column.name, [])
        value = next((each for each in held if key_of(each.cell) == key_of(text)), None)
        if value is None:
            value = Item(ItemKind.VALUE, column.table, column.name, text, names=(text,))
            self._added.append(value)
        return value

    def _literal(self, written: object) -> Item:
        for item in literals_in(self._question):
            number, period = item.literal.number, item.literal.period
            if number is not None and str(written).removesuffix(".0") == f"{number:.15g}":
                return item
            if period and period.day and str(written).startswith(f"{period.year}-{period.month:02}-{period.day:02}"):
                return item
        raise UnfitError("literal")

    def _tables(self, select: exp.Expression, alias: object = None) -> list[TableSchema]:
        sources = [select.args["from_"].this, *(join.this for join in select.args.get("joins", ()))]
        wanted = _bare(getattr(alias, "name", "") or "")
        found = [self._schemas.get(_bare(each.name)) if isinstance(each, exp.Table) else None for each in sources]
        if None in found or len(set(found)) < len(found):
            raise UnfitError("tables")
        named = [s for s, each in zip(found, sources, strict=True) if wanted in (_bare(each.alias), _bare(each.name))]
        return named if wanted and named else found

    def _counted(self, select: exp.Expression) -> Item:
        """Return the table that has a row for each row of the join: the one that no other refers to."""
        tables = self._tables(select)
        referred = {item.refers_to for schema in tables for item in schema.items}
        return next((schema for schema in reversed(tables) if schema.table.name not in referred), tables[-1]).table

    def _column(self, node: exp.Expression, select: exp.Expression) -> Item:
        if isinstance(node, exp.Column):
            for schema in self._tables(select, node.args.get("table")):
                for item in schema.items:
                    if _bare(node.name) in map(_bare, item.names):
                        return item
        raise UnfitError("column")


def _terms(node: exp.Expression, kind: type) -> list[exp.Expression]:
    node = node.unnest()
    return [*_terms(node.this, kind), *_terms(node.expression, kind)] if isinstance(node, kind) else [node]


def _listed(parts: list[list[Token]], first: str, then: str = "") -> list[Token]:
    return [token for at, part in enumerate(parts) for token in ((then or first) if at else first, *part)]


def _subject(condition: list[Token]) -> tuple[str, str] | None:
    return next(((token.table, token.name) for token in condition if isinstance(token, Item)), None)


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
