"""Bring a plan under the documented rules and units."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.agent.analyst.english import UNITS
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.judging import judged
from citewell.agent.analyst.lexicon import Source, is_date
from citewell.agent.analyst.periods import Calendar, span_of
from citewell.agent.analyst.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Field,
    Plan,
    UnclearError,
    Where,
    aggregates,
    fields_of,
    measured,
    narrowed,
    require_possible,
    shared,
    tested,
)
from citewell.agent.analyst.rules import Rulebook, scaled
from citewell.agent.analyst.shape import Change
from citewell.agent.tools.tables import ASSUMED

if TYPE_CHECKING:
    from citewell.models import Models

_STANDS_FOR_NOTHING = re.compile(r"(?:-?9{3,}|-99)(?:\.0)?")


class Conformer:
    """`unit` is the one that the question asks for, and `included` the rows that it asks not to leave out."""

    def __init__(
        self,
        plan: Plan,
        glossary: Glossary,
        calendar: Calendar | None,
        models: "Models",
        *,
        unit: str | None,
        included: Where,
    ) -> None:
        self._plan, self._lexicon, self._calendar, self._included = plan, glossary.lexicon, calendar, included
        self._book = Rulebook(glossary.rules, lambda rule: judged(rule, models), included)
        self._factors = self._factors_for(unit)

    def plan(self, change: Change | None) -> Plan:
        plan = self._plan
        if change is None:
            return replace(plan, figure=self._figure(()))
        if plan.per:
            raise UnclearError("Ask for the figure in each of the two periods, one at a time.")
        before, after = self._figure(change.before.where), self._figure(change.after.where)
        figure = Arithmetic("-", before, after) if change.reverse else Arithmetic("-", after, before)
        kind = "fall" if change.reverse else "growth" if change.relative else "change"
        return replace(
            plan,
            name=f"{kind} in {plan.name.removeprefix('total ')}",
            figure=Arithmetic("/", figure, before) if change.relative else figure,
            parts=((change.before.name, before), (change.after.name, after)),
            percent=change.relative,
        )

    def trend(self, change: Change | None) -> Plan | None:
        """Return the figure over time, up to the end of the change."""
        if not (change and change.after.kind == "P" and self._calendar) or self._plan.group:
            return None
        first, stop = span_of(change.after.where)
        quarterly = 88 < (stop - first).days < 93 or self._calendar.grain == 3
        grain = "quarter" if quarterly else "year" if self._calendar.grain == 12 else "month"
        key = self._calendar.key(grain, fiscal=quarterly and bool(change.after.sources))
        so_far = narrowed(self._plan.figure, self._calendar.period(min(self._calendar.first, first), stop).where)
        return replace(self._plan, group=key, figure=scaled(self._book.apply(so_far), self._factors))

    def sources(self) -> list[Source]:
        scales = (self._lexicon.facts[each].scale_source for each in self._factors)
        return [*(source for rule in self._book.applied for source in rule.sources), *filter(None, scales)]

    def caveats(self, plan: Plan) -> list[str]:
        lifted = self._book.lifted
        caveats = [f"As asked, a rule in {rule.sources[0].place} was not applied: {rule.meaning}." for rule in lifted]
        caveats += [
            f'This was read as a rule: "{rule.sources[0].quote}"' for rule in self._book.applied if not rule.sure
        ]
        documented = self._book.applied or any(each.terms for each in aggregates(plan.figure))
        documented = documented or any(f.sources or f.labels or f.scale_source for f in self._lexicon.facts.values())
        names = ", ".join(dict.fromkeys(each.name for each in (*fields_of(plan.figure), plan.group) if each))
        if names and not documented:
            caveats.append(ASSUMED.format(names))
        filtered = {each for aggregate in aggregates(plan.figure) for each in tested(aggregate.where)}
        for each in set(measured(plan.figure)) - filtered:
            for text in filter(_STANDS_FOR_NOTHING.fullmatch, (each.column.low or "", each.column.high or "")):
                caveats.append(f"{each.name} holds {text}, which often stands for no value. It was taken as real.")
        return caveats

    def _figure(self, where: Where) -> Amount:
        figure = self._book.apply(narrowed(self._plan.figure, where), then=self._plan.then)
        for aggregate in aggregates(figure):
            self._require_one_date(aggregate)
            if not self._book.lifted and set(tested(self._included)) & set(tested(aggregate.where)):
                raise UnclearError("The definition leaves out rows that the question asks to include.", certain=True)
        require_possible(shared(figure))
        return scaled(figure, self._factors)

    def _factors_for(self, unit: str | None) -> dict[Field, float]:
        facts = {each: self._lexicon.facts[each] for each in measured(self._plan.figure)}
        factors = {each: fact.scale for each, fact in facts.items()}
        if unit is None or (unit == "days" and any(map(is_date, facts))):
            return factors
        units = {each: fact.unit for each, fact in facts.items() if fact.unit}
        in_weight = unit.startswith("pound") and any(each.dimension == "mass" for each in units.values())
        asked = UNITS["lb" if in_weight else unit]
        fitting = {each: held.size / asked.size for each, held in units.items() if held.dimension == asked.dimension}
        if not fitting and (asked != UNITS["$"] or units or not facts):
            raise UnclearError(f"Nothing says that {self._plan.name} can be given in {unit}.")
        return factors | fitting

    def _require_one_date(self, aggregate: Aggregate) -> None:
        """Refuse to add a snapshot up across dates."""
        snapshots = [rule for rule in self._book.applied if rule.kind == "snapshot" and rule.covers(aggregate)]
        rules = [rule for rule in snapshots if any(target.field in measured(aggregate) for target in rule.targets)]
        if not rules or self._calendar is None:
            return
        spans = [span_of((each,)) for each in aggregate.where if isinstance(each, Check) and each.test == "within"]
        one_date = any((stop - first).days <= (31 * self._calendar.grain or 1) for first, stop in spans)
        keys = [key for key in (*self._plan.per, self._plan.group) if key and is_date(key)]
        if not one_date and not any(key.part in ("", key.column.grain or "day") for key in keys):
            source = rules[0].sources[0]
            advice = f'Name one date, or ask for an average. {source.place} says: "{source.quote}"'
            raise UnclearError(advice, certain=True)
