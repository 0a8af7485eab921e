"""Turn a parse into a typed plan: choose the rows that it is about, its groups and its ranking, and apply the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from citewell.semantic.apply_rules import RuleApplier
from citewell.semantic.binding import Binder
from citewell.semantic.catalog import Catalog
from citewell.semantic.explain import HOW
from citewell.semantic.joins import is_key_name
from citewell.semantic.parser.grammar import AGGREGATES, CONTRASTS, Node, Parse, Tree, leaves, nodes
from citewell.semantic.parser.schema import COLUMNS, Item, ItemKind
from citewell.semantic.plan import (
    Aggregate,
    Among,
    Check,
    Field,
    Output,
    Plan,
    UnclearError,
    Where,
    narrowed,
    tested,
)
from citewell.semantic.provenance import Provenance
from citewell.semantic.unit_conversion import UnitConverter

if TYPE_CHECKING:
    from citewell.models import Models

_MOST_ROWS = 1000
_NAME_COLUMN = 0.7
"""A column with at least this many distinct values per row holds the rows' names."""


@dataclass(frozen=True, slots=True)
class Analysis:
    """A plan, and all that an answer from it has to say."""

    plan: Plan
    sources: tuple[Provenance, ...]
    caveats: tuple[str, ...]
    verdict: str = ""
    """For a yes or no: `any` if the first output counts the rows that say yes, or `higher` or `lower` for a change."""
    trend: Plan | None = None
    """For a change over time, the figure in each period up to its end."""
    chart: bool = False
    confidence: float = 1.0


def plan_for(
    parse: Parse, catalog: Catalog, models: "Models", said: Sequence[str], keys: frozenset[Field] = frozenset()
) -> Analysis:
    """`said` are the question's words that no item uses, and `keys` the foreign keys that it mentions."""
    return _Planner(parse, catalog, models, said, keys).analysis()


class _Planner:
    def __init__(
        self, parse: Parse, catalog: Catalog, models: "Models", said: Sequence[str], keys: frozenset[Field]
    ) -> None:
        self._parse, self._catalog, self._converter = parse, catalog, UnitConverter(catalog, said)
        self._root, self._said = catalog.entries[_root_of(parse, catalog)], said
        counted = [node.args[0] for tree in parse.show for node in nodes(tree) if node.op == "different"]
        subject = [catalog.field(t) for t in (*parse.show, *counted) if isinstance(t, Item) and t.kind in COLUMNS]
        subject = subject or [
            self._identity(t.table) for t in parse.show if isinstance(t, Item) and t.kind == ItemKind.TABLE
        ]
        fiscal = not {"fiscal", "financial", "fy"}.isdisjoint(said)
        self._binder = Binder(catalog, self._root.table.name, subject, self._converter, fiscal=fiscal)
        included = self._binder.where([parse.including] if parse.including else [])
        self._rules = RuleApplier(catalog, self._root, self._converter, models, included)
        self._empty = Plan(
            table=self._root.table,
            joins=tuple(catalog.joins),
            outputs=(),
            preferred=keys,
        )

    def analysis(self) -> Analysis:
        parse, binder = self._parse, self._binder
        where, having = binder.conditions(parse.where)
        if parse.test and (having or parse.rank):
            raise UnclearError("Ask for the figure itself.")
        plan, verdict = self._yes_or_no(parse.test, where) if parse.test else (self._select(where, having), "")
        trend = self._trend(plan, where)
        plan, trend = self._rules.apply(plan), trend and self._rules.apply(trend)
        if parse.including and not self._rules.lifted and "including" not in self._said:
            # The rows that it names would have no part in the figure, and may have been meant as a filter.
            raise UnclearError("No rule leaves those rows out. Ask for them alone, or for all rows.")
        asked = self._catalog.meaning(parse.meaning) if parse.meaning else ()
        unknown = [f'No document says what "{parse.meaning.name}" means.'] if parse.meaning and not asked else []
        sources = (*asked, *binder.sources, *self._rules.sources, *self._converter.sources)
        caveats = (*binder.caveats, *self._rules.caveats(plan), *unknown)
        return Analysis(plan, tuple(dict.fromkeys(sources)), tuple(dict.fromkeys(caveats)), verdict, trend, parse.chart)

    def _select(self, where: Where, having: Where) -> Plan:
        parse, binder = self._parse, self._binder
        top = parse.top.literal.number if parse.top and parse.top.literal else 1 if "est" in parse.order else None
        if top is not None and not (top == int(top) and 0 < top <= _MOST_ROWS):
            raise UnclearError(f"A ranking or a list has from 1 to {_MOST_ROWS:,} rows.")
        rank = binder.output(parse.rank) if parse.rank else None
        plan = replace(self._empty, having=having, rank=rank, top=int(top) if top else None)
        plan = replace(plan, descending=parse.order in ("highest", "descending"))
        last = parse.show[-1]
        if (
            isinstance(last, Node)
            and last.op in AGGREGATES
            and isinstance(each := next(iter(last.args), None), Node)
            and each.op == "each"
        ):
            if parse.show[1:] or rank:
                raise UnclearError("A figure over each period or group cannot be grouped or ranked again.")
            key, figure = binder.output(each.args[0]), binder.figure(each.args[1])
            name = f"{HOW[last.op]} {figure.name.removeprefix('total ')} for each {key.name}"
            return self._narrowed(replace(plan, outputs=(key, replace(figure, name=name)), then=last.op), where)
        if isinstance(last, Node) and last.op in CONTRASTS:
            plan = replace(plan, outputs=(*map(binder.output, parse.show[:-1]), *binder.contrast(last)), sides=2)
        else:
            plan = replace(plan, outputs=tuple(each for tree in parse.show for each in self._outputs(tree)))
        return self._aggregate_query(plan, where) if plan.aggregates else self._row_query(plan, where)

    def _outputs(self, tree: Tree) -> list[Output]:
        """A table stands for all its columns, or among aggregates for the one that names its rows."""
        parse = self._parse
        grouped = any(
            node.op == "count" or node.op in AGGREGATES for t in (*parse.show, parse.rank) for node in nodes(t)
        )
        if isinstance(tree, Item) and tree.kind == ItemKind.TABLE and not grouped:
            entry = self._catalog.entries[tree.table]
            return [Output(name, field) for name, field in entry.fields.items() if not field.made_of]
        return [self._binder.output(tree)]

    def _row_query(self, plan: Plan, where: Where) -> Plan:
        fields = [each.amount for each in plan.outputs if isinstance(each.amount, Field)]
        amounts = len(fields) < len(plan.outputs) or any(f.column.numeric and not is_key_name(f.name) for f in fields)
        repeated = (
            len(fields) == len(plan.outputs) == 1 and 4 * fields[0].column.distinct < plan.table.rows and not where
        )
        labels = [
            item
            for item in self._root.schema.items
            if item.kind in (ItemKind.NAME, ItemKind.DATE)
            and self._catalog.field(item).column.distinct == plan.table.rows
        ]
        if self._parse.chart and len(plan.columns) == 1 and labels and amounts:
            plan = replace(plan, outputs=(self._binder.output(labels[0]), *plan.outputs))
        return replace(
            plan, where=where, distinct=(repeated or not amounts) and not (plan.rank or plan.top or self._parse.chart)
        )

    def _aggregate_query(self, plan: Plan, where: Where) -> Plan:
        groups = [each.amount for each in plan.outputs if isinstance(each.amount, Field)]
        if not groups and plan.having:
            return self._count_of_groups(plan, where)
        if not groups and plan.rank:
            if not isinstance(by := plan.rank.amount, Field):
                raise UnclearError("It does not say what is to be ranked.")
            own = tuple(each for each in where if all(field.table == by.table for field in tested((each,))))
            best = replace(self._binder.plan(by.table, by, where=own), rank=Output("value_1", by))
            among = Among((by,), replace(best, descending=plan.descending, top=plan.top))
            return self._narrowed(replace(plan, rank=None, top=None), (*where, among) if plan.top else where)
        root, rows = self._root.table.name, self._root.table.rows
        one_each = any(each.table == root and not each.part and each.column.distinct == rows > 1 for each in groups)
        if one_each and plan.rank and plan.rank.amount == Aggregate("count"):
            raise UnclearError(f"Each of them has one row in {root}.")
        named = [
            each
            for each in groups
            if each.column.distinct >= _NAME_COLUMN * self._catalog.entries[each.table].table.rows
        ]
        keys = [join.key for join in self._catalog.joins for each in named if join.key.table == each.table != root]
        keys = (
            keys if len(groups) > 1 or any(not each.column.numeric and self._is_a_name(each) for each in named) else []
        )
        outputs = tuple(self._labelled(each) for each in plan.outputs)
        return self._narrowed(replace(plan, outputs=outputs, keys=tuple(keys[:1])), where)

    def _is_a_name(self, field: Field) -> bool:
        label = self._catalog.entries[field.table].schema.label
        return "name" in field.name or bool(label and label.kind == ItemKind.NAME and label.name == field.name)

    def _count_of_groups(self, plan: Plan, where: Where) -> Plan:
        """Read "how many cities have more than one hotel"."""
        counted, *others = self._parse.show
        if others or not isinstance(counted, Node) or counted.op not in ("count", "different"):
            raise UnclearError("It does not say which groups the limit is on.")
        thing = counted.args[0]
        is_table = isinstance(thing, Item) and thing.kind == ItemKind.TABLE
        key = self._identity(thing.table) if isinstance(thing, Item) and is_table else self._binder.output(thing).amount
        return self._narrowed(replace(plan, outputs=(Output(plan.outputs[0].name, key),), then="count"), where)

    def _identity(self, table: str) -> Field:
        keys = (join.key for join in self._catalog.joins if join.key.table == table)
        return next(keys, next(iter(self._catalog.entries[table].fields.values())))

    def _labelled(self, output: Output) -> Output:
        """Show a group by the name that a document or another table gives its code."""
        if not isinstance(field := output.amount, Field) or field.part:
            return output
        if labels := self._catalog.facts(field).labels:
            return replace(output, labels=tuple((code, _with_code(name, code)) for code, (name, _) in labels.items()))
        parent = next((self._catalog.entries[j.key.table] for j in self._catalog.joins if field in (j.to, j.key)), None)
        if parent and not is_key_name(field.name) and (label := parent.schema.label) and label.kind == ItemKind.NAME:
            names = [item for item in parent.schema.items if item.kind == ItemKind.NAME and item.name != field.name]
            return Output(output.name, self._catalog.field(names[0])) if names and "name" in names[0].name else output
        return output

    def _yes_or_no(self, test: Tree, where: Where) -> tuple[Plan, str]:
        if isinstance(test, Node) and test.op in ("higher", "lower"):
            plan = replace(self._empty, outputs=self._binder.contrast(Node("more", test.args)), sides=2)
            return self._narrowed(plan, where), test.op
        conditions = self._binder.where([test])
        fields = dict.fromkeys(each.field for each in conditions if isinstance(each, Check) and not each.field.part)
        shown = (Output(field.name, Aggregate("max", field)) for field in fields if self._catalog.picks_one_row(where))
        counts = Output("matching rows", Aggregate("count", None, conditions)), Output("rows", Aggregate("count"))
        return self._narrowed(replace(self._empty, outputs=(*counts, *shown)), where), "any"

    def _trend(self, plan: Plan, where: Where) -> Plan | None:
        last = self._parse.show[-1] if self._parse.show else None
        if not (plan.sides and isinstance(last, Node) and len(plan.columns) == 3 and self._binder.spans[1:]):
            return None
        days, span = max(self._binder.spans, key=lambda each: each[1].stop)
        quarterly = 88 < (span.stop - span.first).days < 93 or days.grain == 3
        grain = "quarter" if quarterly else "year" if days.grain == 12 else "month"
        key, figure = days.key(grain, fiscal=quarterly and bool(span.sources)), self._binder.figure(last.args[0])
        so_far = Check(days.field, "within", (min(days.first, span.first), span.stop))
        return self._narrowed(replace(self._empty, outputs=(Output(key.part, key), figure)), (*where, so_far))

    def _narrowed(self, plan: Plan, where: Where) -> Plan:
        return plan.mapped(lambda amount: narrowed(amount, where))


def _root_of(parse: Parse, catalog: Catalog) -> str:
    """Return the table of what is aggregated (of several, the one that refers to the rest), or else shown."""
    trees = (*parse.show, parse.test, parse.rank, *parse.where)
    figures = [
        n for t in trees for n in nodes(t) if n.op in ("count", "different", "correlation", *AGGREGATES) and n.args
    ]
    owners = [item.table for node in figures for item in leaves(node) if item.table and item.kind != ItemKind.VALUE]
    owners += [item.table for item in parse.items if item.kind == ItemKind.MEASURE and item != parse.meaning]
    referred = {join.key.table for join in catalog.joins if join.to.table in owners}
    tables = [*(each for each in owners if each not in referred), *owners, *(item.table for item in parse.items)]
    return next(filter(None, tables))


def _with_code(label: str, code: object) -> str:
    return f"{label} ({f'{code:.15g}' if isinstance(code, float) else code})"
