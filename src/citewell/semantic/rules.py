"""Business rules, such as exclusions and sentinel values, which apply to a figure whatever the question says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Literal

from citewell.semantic.explain import HOW, where_in_words
from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Condition,
    Either,
    Field,
    Not,
    UnclearError,
    Where,
    choices,
    each_aggregate,
    fields_of,
    measured,
    tested,
)
from citewell.semantic.provenance import Provenance

if TYPE_CHECKING:
    from citewell.models import Models

_LEFT_OUT = "{}\n\nShould {} be included in {} or left out?\nOPTIONS:\n- included\n- left out"
_REMARK_BELOW, _RULE_FROM = -1.5, 0.0
"""The reader's log-odds. Below the first a sentence changes nothing, and from the second it is a rule."""


@dataclass(frozen=True, slots=True)
class Target:
    """Figures that a rule is about. One that names nothing is about them all."""

    field: Field | None = None
    term: str = ""
    hows: tuple[str, ...] = ()

    def covers(self, aggregate: Aggregate) -> bool:
        return (
            (self.field is None or self.field in fields_of(aggregate))
            and (not self.term or self.term in aggregate.terms)
            and (not self.hows or aggregate.how in self.hows)
        )

    def __str__(self) -> str:
        what = self.term or (self.field.name if self.field else "")
        kind = f"any {HOW.get(self.hows[0], 'count')}" if 0 < len(self.hows) < 3 else ""
        return " of ".join(filter(None, [kind, what])) or "every figure"


@dataclass(frozen=True, slots=True)
class Rule:
    kind: Literal["exclusion", "sentinel", "snapshot", "uncertain", "unparsed"]
    """The last two were not understood. An uncertain rule is quoted as a caveat, and an unparsed one blocks."""
    targets: tuple[Target, ...]
    sources: tuple[Provenance, ...]
    keep: Where = ()
    """The rows that still count."""
    spared: tuple[Target, ...] = ()
    """The figures that are exempt from it."""
    about: str = ""
    """The rows or the value that it speaks of, in words."""
    sure: bool = True
    """False if its sentence only names rows and a figure, so that the reader has to say what it does with them."""
    settled: tuple[Target, ...] = ()
    """The figures that `citewell.toml` defines, and that it therefore does not bear on."""

    def covers(self, aggregate: Aggregate) -> bool:
        if any(target.covers(aggregate) for target in self.settled):
            return False
        named = [target for target in self.targets if target.covers(aggregate)]
        # "Totals of signups do include them" is an exception to "every figure", not to a rule about signups.
        spared = any(target.covers(aggregate) for target in self.spared)
        return any(target.field or target.term or not spared for target in named)

    @property
    def is_understood(self) -> bool:
        return self.sure and self.kind not in ("uncertain", "unparsed")

    @property
    def dropped(self) -> list[Condition]:
        """The conditions of the rows that it leaves out."""
        return [inner for each in self.keep if isinstance(each, Not) for inner in each.conditions]

    @property
    def meaning(self) -> str:
        about = ", ".join(dict.fromkeys(map(str, self.targets)))
        if self.kind == "snapshot":
            return f"{about} is not added up across dates"
        if self.kind == "unparsed":
            return f"a rule about {about} that could not be turned into a query"
        if self.kind == "uncertain":
            return f"a sentence that may leave rows out of {about}, and is quoted as a caveat"
        if not self.sure:
            return f"for {about}, the reader is asked whether {self.about} counts"
        return f"for {about}, only rows where {where_in_words(self.keep)} count"

    @property
    def caveat(self) -> str:
        """What to say of a figure that it was not applied to."""
        return f'{self.sources[0].place} may leave rows out, and this was not applied: "{self.sources[0].quote}"'


class Rulebook:
    """Applies rules to one figure, and remembers which it applied. `included` are rows that the question asks for."""

    def __init__(self, rules: Sequence[Rule], judge: Callable[[Rule], Rule | None], included: Where = ()) -> None:
        # An uncertain rule comes after the rules that may leave its rows out anyway.
        self._rules = sorted(rules, key=lambda rule: (not rule.is_understood, rule.sure))
        self._judge, self._included = cache(judge), included
        self.applied: dict[Rule, None] = {}
        self.lifted: dict[Rule, None] = {}
        self.caveats: list[str] = []
        """Each sentence that was not understood, and each that only the reader took for a rule."""

    def apply(self, amount: Amount, *, then: str = "") -> Amount:
        """Return `amount` under the rules. `then` is an aggregate that will be taken of it afterwards."""
        return each_aggregate(amount, lambda aggregate: self._with_rules(aggregate, then))

    def _with_rules(self, aggregate: Aggregate, then: str) -> Aggregate:
        where = aggregate.where
        for held in self._rules:
            if not (held.covers(aggregate) or (then and held.covers(replace(aggregate, how=then)))):
                continue
            if not held.is_understood and held.keep and self._is_covered(held, where):
                continue
            if (rule := held if held.sure else self._judge(held)) is None:
                continue
            source = rule.sources[0]
            if rule.kind == "unparsed":
                advice = "A definition in citewell.toml settles it."
                raise UnclearError(f'{source.place} has {rule.meaning}: "{source.quote}" {advice}', certain=True)
            if rule.kind == "uncertain":
                self._note(rule.caveat)
            elif rule.kind == "exclusion" and rule.keep == (Not(self._included),):
                self.lifted[rule] = None
            else:
                where = where if rule.kind == "snapshot" else self._kept(rule, where)
                self.applied[rule] = None
                if not rule.sure:
                    self._note(f'This was read as a rule: "{source.quote}"')
        return replace(aggregate, where=tuple(dict.fromkeys(where)))

    def _is_covered(self, uncertain: Rule, where: Where) -> bool:
        """Whether the question, or a rule that was understood, already says what becomes of its rows."""
        asked = any(each.field in tested(uncertain.keep) for each in choices((*where, *self._included)))
        ruled = not uncertain.sure and any(each.is_understood and each.keep == uncertain.keep for each in self._rules)
        return asked or ruled or _is_redundant(uncertain, where)

    def _note(self, caveat: str) -> None:
        if caveat not in self.caveats:
            self.caveats.append(caveat)

    def _kept(self, rule: Rule, where: Where) -> Where:
        dropped = rule.dropped
        if rule.kind == "sentinel":
            empty = Check(rule.targets[0].field or fields_of(Aggregate("", None, rule.keep))[0], "missing")
            if empty in where:
                return tuple(Either((empty, *dropped)) if each == empty else each for each in where)
            if any(_within(asked, each) for asked in where for each in dropped):
                return where
        elif dropped and all(any(_within(asked, each) for asked in where) for each in dropped):
            source = rule.sources[0]
            raise UnclearError(f'{source.place} leaves those rows out of this figure: "{source.quote}"', certain=True)
        return (*where, *rule.keep)


def scaled(amount: Amount, factors: dict[Field, float]) -> Amount:
    """Return `amount` with each column in the unit that it is reported in."""
    if isinstance(amount, Aggregate):
        return replace(amount, of=scaled(amount.of, factors)) if amount.of and amount.how != "distinct" else amount
    if isinstance(amount, Arithmetic):
        if isinstance(amount.right, float) and amount.right and amount.sign in "*/":
            # A formula may do the conversion itself.
            by = amount.right if amount.sign == "*" else 1 / amount.right
            done = [each for each in measured(amount.left) if abs(factors.get(each, 1) / by - 1) < 1e-9]
            factors = {each: factor for each, factor in factors.items() if each not in done}
        return Arithmetic(amount.sign, scaled(amount.left, factors), scaled(amount.right, factors))
    if not isinstance(amount, Field) or (factor := factors.get(amount, 1.0)) == 1:
        return amount
    return Arithmetic("*", amount, factor) if factor > 1 else Arithmetic("/", amount, round(1 / factor, 9))


def _is_redundant(rule: Rule, where: Where) -> bool:
    """Whether the rows that the rule would drop are out already."""
    gone = [each.conditions[0] for each in where if isinstance(each, Not) and len(each.conditions) == 1]
    return set(rule.keep) <= set(where) or any(_within(each, other) for each in rule.dropped for other in gone)


def _within(asked: Condition, dropped: Condition) -> bool:
    if isinstance(asked, Check) and isinstance(dropped, Check) and asked.test == dropped.test == "in":
        return asked.field == dropped.field and set(asked.values) <= set(dropped.values)
    return asked == dropped


def classify_rule(rule: Rule, models: "Models") -> Rule | None:
    """Ask the reader whether a sentence leaves rows out. Return the rule, an uncertain one, or None for a remark."""
    figure = rule.targets[0].term or "the figures"
    [odds] = log_odds(models, [_LEFT_OUT.format(rule.sources[0].quote, rule.about, figure)], "left", "included")
    return None if odds < _REMARK_BELOW else rule if odds >= _RULE_FROM else replace(rule, kind="uncertain")


def log_odds(models: "Models", prompts: Sequence[str], yes: str, no: str) -> list[float]:
    """Return how much likelier the reader finds `yes` than `no` as its answer to each prompt."""
    readings = models.reader.read(prompts, max_tokens=1, watch=[yes, no])
    return [reading.first[yes] - reading.first[no] for reading in readings]
