"""Apply the documented rules and units to a plan, and refuse aggregates that would mislead."""

from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.semantic.catalog import Catalog, CatalogTable
from citewell.semantic.plan import (
    Aggregate,
    Among,
    Amount,
    Check,
    Compare,
    Condition,
    Field,
    Output,
    Plan,
    UnclearError,
    Where,
    aggregates,
    checks,
    choices,
    each_aggregate,
    fields_of,
    measured,
    tested,
)
from citewell.semantic.provenance import Provenance
from citewell.semantic.rules import Rulebook, classify_rule
from citewell.semantic.sql import compile_plan
from citewell.semantic.unit_conversion import UnitConverter

if TYPE_CHECKING:
    from citewell.models import Models

ASSUMED = "No document says what these columns mean, so that was assumed from their names: {}."
_LIKELY_SENTINELS = frozenset({-99.0, *(sign * (10.0**digits - 1) for digits in range(3, 9) for sign in (1, -1))})


class RuleApplier:
    """Applies each table's `Rulebook` to a plan. `included` are the rows that the question asks to keep."""

    def __init__(
        self, catalog: Catalog, root: CatalogTable, converter: UnitConverter, models: "Models", included: Where
    ) -> None:
        self._catalog, self._root, self._converter, self._included = catalog, root, converter, included
        self._rulebooks = {
            name: Rulebook(
                entry.glossary.rules if entry.glossary else (), lambda rule: classify_rule(rule, models), included
            )
            for name, entry in catalog.entries.items()
        }

    @property
    def sources(self) -> list[Provenance]:
        return [source for rulebook in self._rulebooks.values() for rule in rulebook.applied for source in rule.sources]

    @property
    def lifted(self) -> bool:
        return any(rulebook.lifted for rulebook in self._rulebooks.values())

    def apply(self, plan: Plan) -> Plan:
        plan = self._with_rules(plan)
        self._require_comparable(plan)
        for each in plan.aggregates:
            self._require_additive(plan, each)
            if not self.lifted and set(tested(self._included)) & set(tested(each.where)):
                raise UnclearError("The definition leaves out rows that the question asks to include.", certain=True)
        names: dict[str, Amount] = {}

        def reported(output: Output) -> Output:
            amount, unit = self._converter.reported(output.amount)
            name = output.name
            while names.setdefault(name.lower(), amount) != amount:
                name = f"{amount.table}.{name}" if isinstance(amount, Field) and "." not in name else f"{name}_"
            return replace(output, name=name, amount=amount, unit=output.unit or unit)

        plan = replace(plan, outputs=tuple(map(reported, plan.outputs)), rank=plan.rank and reported(plan.rank))
        if self._converter.wants_money and plan.sides and plan.outputs[-1 - plan.sides].unit == "%":
            raise UnclearError("A growth is a percentage. For a sum of money, ask for the change.")
        compile_plan(plan)  # Only this finds that two tables cannot be joined.
        return plan

    def caveats(self, plan: Plan) -> list[str]:
        """Return the notes on rules that were waived or uncertain, on undocumented columns and on likely sentinels."""
        rulebooks = self._rulebooks.values()
        lifted = [rule for rulebook in rulebooks for rule in rulebook.lifted]
        caveats = [f"As asked, a rule in {rule.sources[0].place} was not applied: {rule.meaning}." for rule in lifted]
        unsure = [rule for rulebook in rulebooks for rule in rulebook.applied if not rule.sure]
        caveats += [f'This was read as a rule: "{rule.sources[0].quote}"' for rule in unsure]
        caveats += [caveat for rulebook in rulebooks for caveat in rulebook.caveats]
        facts = map(self._catalog.facts, self._root.fields.values())
        documented = (
            self.sources or any(each.terms for each in plan.aggregates) or any(f.sources or f.labels for f in facts)
        )
        names = dict.fromkeys(
            field.name for each in plan.columns if plan.aggregates for field in fields_of(each.amount)
        )
        if names and not documented:
            caveats.append(ASSUMED.format(", ".join(names)))
        for each in plan.aggregates:
            for field in (f for f in measured(each) if f.column.numeric and f not in tested(each.where)):
                for end in (
                    end for end in (field.column.low, field.column.high) if float(end or 0) in _LIKELY_SENTINELS
                ):
                    caveats.append(f"{field.name} holds {end}, which often stands for no value. It was taken as real.")
        return caveats

    def _with_rules(self, plan: Plan) -> Plan:
        rulebook = self._rulebooks[plan.table.name]
        if plan.aggregates:
            return plan.mapped(lambda amount: rulebook.apply(self._with_rules_in_subqueries(amount), then=plan.then))
        # Rows are listed as they are, but a ranking or a limit goes by a figure, and that is under the rules.
        figure = plan.rank.amount if plan.rank else plan.outputs[0].amount if len(plan.outputs) == 1 else None
        limits = [
            each for each in plan.where if isinstance(each, Compare) or (isinstance(each, Check) and each.is_a_limit)
        ]
        as_figure = self._with_rules_in_subqueries(Aggregate("max", figure, plan.where))
        numeric = any(field.column.numeric for field in measured(figure))
        return replace(plan, where=aggregates(rulebook.apply(as_figure) if numeric or limits else as_figure)[0].where)

    def _with_rules_in_subqueries(self, amount: Amount) -> Amount:
        def with_rules(each: Condition) -> Condition:
            if isinstance(each, Compare) and isinstance(each.right, Plan):
                return replace(each, right=self._with_rules(each.right))
            return (
                replace(each, plan=self._with_rules(each.plan)) if isinstance(each, Among) and each.plan.rank else each
            )

        return each_aggregate(amount, lambda each: replace(each, where=tuple(map(with_rules, each.where))))

    def _require_comparable(self, plan: Plan) -> None:
        """Refuse to work across the rows of a column that mixes currencies, or lacks its formulas' results."""
        across = [each for each in plan.aggregates if not self._is_one_row(each.where)]
        limited = (each.field for each in checks(plan.common) if each.is_a_limit)
        ranked = measured(plan.rank.amount) if plan.rank else []
        for field in (*(field for each in across for field in measured(each)), *limited, *ranked):
            if field.column.obstacle:
                raise UnclearError(field.column.obstacle, certain=True)

    def _is_one_row(self, where: Where) -> bool:
        single = (each for each in choices(where) if len(each.values) == 1)
        return self._catalog.picks_one_row(where) or any((c.values[0], 1) in c.field.column.common for c in single)

    def _require_additive(self, plan: Plan, each: Aggregate) -> None:
        """Refuse to add up averages, a looked-up value once for each row that uses it, or a snapshot's dates."""
        if each.how != "sum" or not isinstance(field := each.of, Field):
            return
        groups = [output.amount for output in plan.columns if isinstance(output.amount, Field)]
        one_row = self._catalog.picks_one_row(each.where) or any(g.column.distinct == plan.table.rows for g in groups)
        if not each.terms and not one_row and self._catalog.lexicon(field).is_statistic(field):
            advice = "Ask for its average, or for one row's."
            raise UnclearError(
                f"{field.name} is already an average or a rate, so it is not added up. {advice}", certain=True
            )
        if not each.terms and field.table != plan.table.name:
            raise UnclearError(f"Rows of {field.table} would be added up more than once.")
        snapshots = [
            rule for rule in self._rulebooks[plan.table.name].applied if rule.kind == "snapshot" and rule.covers(each)
        ]
        rules = [rule for rule in snapshots if any(target.field == field for target in rule.targets)]
        if rules and not _at_one_date(each.where, groups):
            source = rules[0].sources[0]
            raise UnclearError(
                f'Name one date, or ask for an average. {source.place} says: "{source.quote}"', certain=True
            )


def _at_one_date(where: Where, groups: list[Field]) -> bool:
    for check in (each for each in where if isinstance(each, Check) and each.test == "within"):
        first, stop = check.values
        if (stop - first).days <= {"month": 31, "quarter": 92}.get(check.field.column.grain, 1):  # type: ignore[operator, union-attr]
            return True
    return any(
        each.column.type in ("DATE", "TIMESTAMP") and each.part in ("", each.column.grain or "day") for each in groups
    )
