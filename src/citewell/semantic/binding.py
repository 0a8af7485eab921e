"""Bind a parse's amounts and conditions to columns, values, date ranges and glossary terms."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from citewell.quantities.periods import QuestionPeriod
from citewell.semantic import glossary as definitions
from citewell.semantic.calendars import Calendar, DateRange
from citewell.semantic.catalog import Catalog
from citewell.semantic.explain import HOW, amount_in_words, span_in_words, where_in_words
from citewell.semantic.glossary import Term, figure_of
from citewell.semantic.glossary.lexicon import true_value
from citewell.semantic.joins import path
from citewell.semantic.operands import cells_for_period, either, is_date, numeric, predicate, type_of, typed
from citewell.semantic.parser.grammar import AGGREGATES, CONTRASTS, MATCHES, PARTS, Node, Tree, leaves
from citewell.semantic.parser.literals import Literal
from citewell.semantic.parser.schema import Item, ItemKind
from citewell.semantic.plan import (
    Aggregate,
    Among,
    Amount,
    Arithmetic,
    Check,
    Compare,
    Condition,
    Field,
    Not,
    Output,
    Plan,
    UnclearError,
    Where,
    aggregates,
    compared,
    measured,
    narrowed,
    tested,
)
from citewell.semantic.provenance import Provenance
from citewell.semantic.unit_conversion import UnitConverter

_SIGNS = {"plus": "+", "minus": "-", "product": "*", "ratio": "/"}
_REPEATED = 0.7
"""A column with fewer distinct values per row than this holds categories, not names."""


class Binder:
    """`root` is the table whose rows the plan is about, and `subject` the plain columns that it shows."""

    def __init__(
        self, catalog: Catalog, root: str, subject: Sequence[Field], converter: UnitConverter, *, fiscal: bool
    ) -> None:
        self._catalog, self._root, self._subject, self._converter, self._fiscal = (
            catalog,
            root,
            subject,
            converter,
            fiscal,
        )
        self.sources: dict[Provenance, None] = {}
        self.caveats: list[str] = []
        self.spans: list[tuple[Calendar, DateRange]] = []

    def plan(self, table: str, *amounts: Amount, where: Where = ()) -> Plan:
        outputs = tuple(Output(f"value_{at}", narrowed(amount, where)) for at, amount in enumerate(amounts, 1))
        own, joins = self._catalog.entries[table].table, tuple(self._catalog.joins)
        return Plan(table=own, joins=joins, outputs=outputs, where=() if aggregates(amounts[0]) else where)

    def output(self, tree: Tree) -> Output:
        """Return an amount with its name."""
        if isinstance(tree, Item):
            return self._named(tree)
        if tree.op in PARTS:
            return Output(tree.op, self.calendar(self._field(tree.args[0])).key(tree.op, fiscal=self._fiscal or None))
        if tree.op == "count":
            return self._count(next(leaves(tree)))
        if tree.op in CONTRASTS:
            return self.contrast(tree)[0]
        if not tree.args or tree.op == "each":
            raise UnclearError("It does not say what to work out.")
        first = self.output(tree.args[0])
        if tree.op == "different":
            return Output(f"number of different values of {first.name}", Aggregate("distinct", first.amount))
        if tree.op in AGGREGATES:
            return self._aggregate(tree.op, tree.args[0], first)
        if tree.op == "share":
            return self._share(self.figure(tree.args[0]), self.where(tree.args[1:]))
        second = self.output(tree.args[1])
        if tree.op == "correlation":
            if first.is_aggregate or second.is_aggregate:
                raise UnclearError("A correlation is between two columns.")
            amount = Aggregate("corr", numeric(first.amount), against=numeric(second.amount))
            return Output(f"correlation of {first.name} and {second.name}", amount)
        if first.is_aggregate != second.is_aggregate:
            first, second = self.figure(tree.args[0]), self.figure(tree.args[1])
        word = {"product": "times", "ratio": "divided by"}.get(tree.op, tree.op)
        days = tree.op == "minus" and type_of(first.amount) == type_of(second.amount) == "DATE"
        sides = (each.amount if days else numeric(each.amount) for each in (first, second))
        return Output(f"{first.name} {word} {second.name}", Arithmetic(_SIGNS[tree.op], *sides), "days" * days)

    def figure(self, tree: Tree) -> Output:
        """Return an amount as one number over many rows."""
        output = self.output(tree)
        if output.is_aggregate:
            return replace(output, amount=numeric(output.amount))
        adds = all(self._catalog.lexicon(field).adds_up(field) for field in measured(output.amount))
        return self._aggregate("sum" if adds else "avg", tree, output)

    def contrast(self, node: Node) -> tuple[Output, Output, Output]:
        """Return a difference, a growth or a multiple, and then the two figures that it compares, the base last."""
        first, (own, name) = self._side(node.args[1])
        if isinstance(implied := node.args[2], Node) and implied.op in ("previous", "year_before"):
            if not self.spans:
                raise UnclearError("A change needs one period or two, such as last quarter, or from 2023 to 2024.")
            days, span = self.spans[-1]
            earlier = days.earlier(span, a_year=implied.op == "year_before")
            sides = [((self._within(days, earlier),), earlier.name), (own, name)]
        else:
            sides = [(own, name), self._side(implied)[1]]
        inner = node.args[0]
        one_row = first and isinstance(inner, Item) and inner.kind == ItemKind.NUMBER
        base = (
            replace(self.output(inner), amount=Aggregate("avg", self._field(inner))) if one_row else self.figure(inner)
        )
        new, old = (
            Output(name, narrowed(base.amount, where))
            for where, name in sides[:: 1 if node.op in ("more", "times") else -1]
        )
        change = Arithmetic("-", new.amount, old.amount)
        amount = {"growth": Arithmetic("/", change, old.amount), "times": Arithmetic("/", new.amount, old.amount)}
        kind = {"growth": "growth", "change": "change", "times": "ratio"}.get(node.op, "difference")
        unit = {"growth": "%", "times": "times"}.get(node.op, "")
        return Output(f"{kind} in {base.name.removeprefix('total ')}", amount.get(node.op, change), unit), new, old

    def conditions(self, trees: Sequence[Tree]) -> tuple[Where, Where]:
        """Return the conditions on rows, and those on groups."""
        found = [condition for tree in trees for condition in self._conditions(tree)]
        kinds = [{bool(aggregates(amount)) for amount in compared((each,))} for each in found]
        if {True, False} in kinds:
            raise UnclearError("One condition cannot be about both rows and groups.")
        having = tuple(each for each, kind in zip(found, kinds, strict=True) if True in kind)
        return tuple(each for each in found if each not in having), having

    def where(self, trees: Sequence[Tree]) -> Where:
        where, having = self.conditions(trees)
        if having:
            raise UnclearError(f"Each row cannot be tested for whether {where_in_words(having)}.")
        return where

    def calendar(self, field: Field) -> Calendar:
        entry = self._catalog.entries[field.table]
        return Calendar(field, entry.glossary.fiscal if entry.glossary else None)

    def _named(self, item: Item) -> Output:
        if item.kind == ItemKind.MEASURE:
            term, glossary = self._term(item), self._catalog.entries[item.table].glossary
            if term.kind == definitions.TermKind.MEASURE and glossary:
                return Output(term.name, figure_of(term, glossary.lexicon))
            if term.value is None:
                raise UnclearError(f'"{term.name}" is no figure.')
            return Output(term.name, term.value)
        if item.kind == ItemKind.TABLE:
            item = self._catalog.entries[item.table].schema.label or self._catalog.entries[item.table].schema.items[0]
        field = self._field(item)
        return Output(field.name, field)

    def _count(self, item: Item) -> Output:
        if item.kind == ItemKind.SEGMENT:
            term = self._term(item)
            return Output(f"number of rows for {term.name}", Aggregate("count", None, term.where, term.terms))
        if item.table == self._root:
            return Output(f"number of rows in {item.table}", Aggregate("count"))
        key = next((join.key for join in self._catalog.joins if join.key.table == item.table), None)
        if key is None:
            raise UnclearError(f"Rows of {item.table} cannot be counted beside a figure from {self._root}.")
        return Output(f"number of rows in {item.table}", Aggregate("distinct", key))

    def _aggregate(self, how: str, tree: Tree, inner: Output) -> Output:
        amount, name = inner.amount, f"{HOW[how]} {inner.name}"
        if isinstance(amount, Aggregate) and amount.of is not None and amount.how in HOW:
            return inner if how == "sum" else Output(name, replace(amount, how=how, of=numeric(amount.of)))
        if inner.is_aggregate:
            if how in ("sum", "avg") and isinstance(tree, Item):
                return inner
            raise UnclearError(f"It does not say over what the {name} is taken.")
        if isinstance(amount, Field) and how == "sum" and (yes := true_value(amount)) is not None:
            return Output(name, Aggregate("count", None, (Check(amount, "in", (yes,)),)))
        return Output(name, Aggregate(how, amount if how in ("min", "max") else numeric(amount)))

    def _share(self, whole: Output, part: Where) -> Output:
        amount = whole.amount
        if not isinstance(amount, Aggregate) or amount.how not in ("sum", "count", "distinct"):
            raise UnclearError(f"The {whole.name} has no shares, since it is not a total.")
        if not part and (not self._subject or amount.how == "distinct"):
            raise UnclearError("It does not say which rows the share is of.")
        name = f"share of {whole.name.removeprefix('total ').removeprefix('number of ')}"
        return Output(name, Arithmetic("/", narrowed(amount, part), replace(amount, overall=not part)), "%")

    def _side(self, tree: Tree) -> tuple[bool, tuple[Where, str]]:
        """Return whether one side of a comparison is a single row, its conditions and its name."""
        known, where = len(self.spans), self.where([tree])
        if isinstance(tree, Item):
            return self._catalog.picks_one_row(where), (where, tree.names[0])
        return False, (where, self.spans[-1][1].name if self.spans[known:] else where_in_words(where))

    def _conditions(self, tree: Tree) -> Where:
        if isinstance(tree, Item):
            return self._term(tree).where if tree.kind == ItemKind.SEGMENT else (self._value(tree),)
        if tree.op == "also":
            return tuple(each for arg in tree.args for each in self._conditions(arg))
        if tree.op == "or":
            return (either([self._conditions(arg) for arg in tree.args]),)
        if tree.op == "not":
            return (Not(self._conditions(tree.args[0])),)
        if tree.op in ("with", "without"):
            related = self._exists_in(next(leaves(tree)).table)
            return (related if tree.op == "with" else Not((related,)),)
        if tree.op in ("never", "both"):
            found = tuple(self._exists_where(self.where([arg])) for arg in tree.args)
            return found if tree.op == "both" else (Not(found),)
        return self._test(tree)

    def _test(self, node: Node) -> Where:
        left, others = self.output(node.args[0]).amount, node.args[1:]
        if isinstance(left, Field) and (not others or node.op in MATCHES):
            return (predicate(left, node),)
        if not others or node.op in MATCHES:
            raise UnclearError(f"{amount_in_words(left)} is not a column.")
        literals = [each.literal for each in others if isinstance(each, Item) and each.literal]
        periods = [each.period for each in literals if each.period]
        as_number = all(each.number is not None for each in literals) and not is_date(left)
        if periods and isinstance(left, Field) and not as_number:
            return (self._during(left.whole, node.op, periods),)
        signs = (">=", "<=") if node.op == "between" else (node.op,)
        ends = sorted(others, key=lambda end: (end.literal.number or 0) if isinstance(end, Item) and end.literal else 0)
        return tuple(self._limit(left, sign, other) for sign, other in zip(signs, ends, strict=True))

    def _limit(self, left: Amount, sign: str, other: Tree) -> Condition:
        if isinstance(other, Node) and other.op in AGGREGATES:
            if aggregates(left):
                raise UnclearError("A group's figure cannot be set against an average of the groups.")
            table = measured(left)[0].table
            return Compare(
                left,
                sign,
                self.plan(
                    table,
                    Aggregate(other.op, numeric(left) if other.op == "avg" else left),
                    where=self.where(other.args),
                ),
            )
        if isinstance(other, Item) and other.kind == ItemKind.VALUE:
            if self._catalog.field(other) == left and sign == "=":
                return self._value(other)
            if aggregates(left):
                raise UnclearError("A group's figure cannot be set against another group's.")
            theirs = Aggregate("min" if "<" in sign else "max", left)
            return Compare(left, sign, self.plan(measured(left)[0].table, theirs, where=(self._value(other),)))
        if isinstance(other, Item) and not other.literal:
            right = self._field(other)
            if type_of(left) != type_of(right):
                raise UnclearError(f"{amount_in_words(left)} and {right.name} cannot be compared.")
            return Compare(left, sign, right)
        literal = other.literal if isinstance(other, Item) and other.literal else Literal(0, 0, float(other.op))  # type: ignore[union-attr]
        if literal.number is None or is_date(left):
            raise UnclearError(f"{amount_in_words(left)} cannot be compared with that.")
        if isinstance(left, Field) and not left.column.numeric and sign == "=":
            return Check(left, "in", (f"{literal.number:.15g}",))
        number = self._converter.stored(literal, numeric(left))
        if isinstance(left, Field):
            return Check(left, "in" if sign == "=" else sign, (number,))  # type: ignore[arg-type]
        return Compare(left, sign, number)

    def _during(self, field: Field, sign: str, periods: Sequence[QuestionPeriod]) -> Condition:
        whole = next((each for each in self._catalog.entries[field.table].fields.values() if each.made_of), None)
        if not is_date(field) and not whole and (listed_values := cells_for_period(field, periods[0])) and sign == "=":
            return Check(field, "in", listed_values)
        days = self.calendar(field if is_date(field) or not whole else whole)
        if days.first.year == (days.stop - timedelta(days=1)).year:
            periods = [replace(each, year=days.first.year) if each.recurs and each.month else each for each in periods]
        if any(period.recurs for period in periods):
            return days.recurring(sign, periods)
        spans = [days.span(period) for period in periods]
        self.sources |= dict.fromkeys(source for span in spans for source in span.sources)
        first, stop = spans[0].first, spans[-1].stop
        start, end = min(days.first, first), max(days.stop, stop)
        first, stop = {">=": (first, end), ">": (stop, end), "<": (start, first), "<=": (start, stop)}.get(
            sign, (first, stop)
        )
        return self._within(days, spans[0] if sign == "=" else DateRange(first, stop, span_in_words(first, stop)))

    def _within(self, days: Calendar, span: DateRange) -> Check:
        self.caveats += days.check(span)
        self.spans.append((days, span))
        return Check(days.field, "within", (span.first, span.stop))

    def _exists_in(self, table: str) -> Among:
        """Return the condition that the subject has some row of `table`."""
        own = self._subject[0].table if self._subject and self._subject[0].table != table else self._root
        if not (steps := path([own], table, self._catalog.joins)):
            raise UnclearError(f"It does not say what has or lacks rows of {table}.")
        near, far = (steps[0].key, steps[0].to) if steps[0].key.table == own else (steps[0].to, steps[0].key)
        last = steps[-1].key if steps[-1].key.table == table else steps[-1].to
        return Among((near,), self.plan(far.table, far, where=(Check(last, "present"),) if steps[1:] else ()))

    def _exists_where(self, where: Where) -> Among:
        """Return the condition that the subject has some row that meets `where`."""
        own = self._subject[0].table if self._subject else self._root
        keys = [field for field in self._subject if field.table == own]
        table = self._catalog.entries[own].table
        others = [field.table for field in tested(where) if field.table != own]
        if others and not (keys and all(key.column.distinct < _REPEATED * table.rows for key in keys)):
            first = path([own], others[0], self._catalog.joins)[0]
            keys = [first.key] if first.key.table == own else keys or [first.to]
        if not keys:
            raise UnclearError(f"It does not say what has or lacks rows where {where_in_words(where)}.")
        return Among(tuple(keys), self.plan(own, *keys, where=where))

    def _term(self, item: Item) -> Term:
        term = self._catalog.entries[item.table].terms[item.name]
        if term.kind == definitions.TermKind.UNUSABLE:
            raise UnclearError(term.fault, certain=True)
        self.sources |= dict.fromkeys(term.sources)
        return term

    def _field(self, item: Tree) -> Field:
        if not isinstance(item, Item) or item.name not in self._catalog.entries[item.table].fields:
            raise UnclearError("It does not say which column is meant.")
        field = self._catalog.field(item)
        self.sources |= dict.fromkeys(self._catalog.facts(field).sources[:1])
        return field

    def _value(self, item: Item) -> Check:
        field = self._catalog.field(item)
        value = typed(field, item.cell)
        if label := self._catalog.facts(field).labels.get(value):
            self.sources[label[1]] = None
        return Check(field, "in", (value,))
