"""Rules that hold whether or not a question mentions them, and how they change a figure."""

import math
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

if TYPE_CHECKING:
    from citewell.models import Models
    from citewell.semantic.glossary import Source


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
        what = self.term.strip("()") or (self.field.name if self.field else "")
        kind = f"any {HOW.get(self.hows[0], 'count')}" if 0 < len(self.hows) < 3 else ""
        return " of ".join(filter(None, [kind, what])) or "every figure"


@dataclass(frozen=True, slots=True)
class Rule:
    kind: Literal["exclusion", "sentinel", "snapshot", "unread"]
    targets: tuple[Target, ...]
    sources: tuple["Source", ...]
    keep: Where = ()
    spared: tuple[Target, ...] = ()
    about: str = ""
    """The rows or the value that it speaks of, in words."""
    sure: bool = True
    """False if its sentence only names rows and a figure, so that the reader has to say what it does with them."""
    least: float = -math.inf
    """The log-odds that it is a rule, whatever the reader says."""

    def covers(self, aggregate: Aggregate) -> bool:
        named = [target for target in self.targets if target.covers(aggregate)]
        # "Totals of signups do include them" is an exception to "every figure", not to a rule about signups.
        spared = any(target.covers(aggregate) for target in self.spared)
        return any(target.field or target.term or not spared for target in named)

    @property
    def dropped(self) -> list[Condition]:
        """The conditions of the rows that it leaves out."""
        return [inner for each in self.keep if isinstance(each, Not) for inner in each.conditions]

    @property
    def is_a_doubt(self) -> bool:
        """Whether its rows are known, and it is only unclear whether it is about these figures."""
        return self.kind == "unread" and bool(self.keep)

    @property
    def meaning(self) -> str:
        about = ", ".join(map(str, self.targets))
        if self.kind == "snapshot":
            return f"{about} is not added up across dates"
        if self.kind == "unread":
            return f"a rule about {about} that could not be turned into a query"
        if not self.sure:
            return f"for {about}, the reader is asked whether {self.about} counts"
        return f"for {about}, only rows where {where_in_words(self.keep)} count"


class Rulebook:
    """Applies rules to one figure, and remembers which it applied."""

    def __init__(self, rules: Sequence[Rule], judge: Callable[[Rule], Rule | None], included: Where = ()) -> None:
        self._rules, self._judge, self._included = sorted(rules, key=_turn), cache(judge), included
        self.applied: dict[Rule, None] = {}
        self.lifted: dict[Rule, None] = {}
        self.caveats: list[str] = []

    def apply(self, amount: Amount, *, then: str = "") -> Amount:
        """Return `amount` under the rules. `then` is an aggregate that will be taken of it afterwards."""
        return each_aggregate(amount, lambda aggregate: self._ruled(aggregate, then))

    def _ruled(self, aggregate: Aggregate, then: str) -> Aggregate:
        where = aggregate.where
        for held in self._rules:
            if not (held.covers(aggregate) or (then and held.covers(replace(aggregate, how=then)))):
                continue
            if held.is_a_doubt and (_is_moot(held, where) or _is_asked_for(held, where)):
                continue
            settled = any(each.sure and each.kind != "unread" and each.keep == held.keep for each in self._rules)
            if held.least > -math.inf:
                # A sentence that only names some rows adds nothing to a question or a rule that deals with them.
                ruled = any(
                    each.sure and each.kind == "exclusion" and _is_moot(held, each.keep) for each in self._rules
                )
                settled = settled or _is_asked_for(held, where) or (ruled and held.least < 0)
            rule = held if held.sure else None if settled or _is_moot(held, where) else self._judge(held)
            if rule is None:
                continue
            if rule.kind == "unread":
                source = rule.sources[0]
                raise UnclearError(f'{source.place} has {rule.meaning}: "{source.quote}"', certain=True)
            if rule.kind == "exclusion" and rule.keep == (Not(self._included),):
                self.lifted[rule] = None
                continue
            if rule.kind != "snapshot":
                where = self._kept(rule, where)
            self.applied[rule] = None
        return replace(aggregate, where=tuple(dict.fromkeys(where)))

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


def _turn(rule: Rule) -> tuple[bool, bool, float]:
    """A doubt comes after the rules that may leave its rows out anyway."""
    return rule.kind == "unread", not rule.sure, -rule.least


def _is_asked_for(rule: Rule, where: Where) -> bool:
    """Whether the question itself picks values of the column that the rule goes by."""
    return any(each.field in tested(rule.keep) for each in choices(where))


def _is_moot(rule: Rule, where: Where) -> bool:
    """Whether the rows that the rule would drop are out already."""
    dropped, chosen = rule.dropped, choices(where)
    gone = [each.conditions[0] for each in where if isinstance(each, Not) and len(each.conditions) == 1]
    if any(_within(each, other) for each in dropped for other in gone):
        return True
    return set(rule.keep) <= set(where) or any(
        isinstance(each, Check)
        and (each.test, each.field) == ("in", kept.field)
        and not set(each.values) & set(kept.values)
        for each in dropped
        for kept in chosen
    )


def _within(asked: Condition, dropped: Condition) -> bool:
    if isinstance(asked, Check) and isinstance(dropped, Check) and asked.test == dropped.test == "in":
        return asked.field == dropped.field and set(asked.values) <= set(dropped.values)
    return asked == dropped


_LEFT_OUT = "{}\n\nShould {} be included in {} or left out?\nOPTIONS:\n- included\n- left out"
_ONLY = '{}\n\nBased on the paragraph above can we conclude that "{} counts only {}"?\nOPTIONS:\n- yes\n- no'
_AN_ERROR = "{}\n\nIs a {} correct, or an error?\nOPTIONS:\n- correct\n- error"
UNCLEAR, A_RULE = -1.5, 0.0
_RULE, _SENTINEL = (UNCLEAR, A_RULE), (0.1, 0.9)
"""Log-odds. Below the first a sentence changes nothing, and from the second it is a rule. Between is unclear."""


def log_odds(models: "Models", prompts: Sequence[str], yes: str, no: str) -> list[float]:
    """Return how much likelier the reader finds `yes` than `no` as its answer to each prompt."""
    readings = models.reader.read(prompts, max_tokens=1, watch=[yes, no]) if prompts else []
    return [reading.first[yes] - reading.first[no] for reading in readings]


def judged(rule: Rule, models: "Models") -> Rule | None:
    """Return the rule to apply, one that refuses the figure, or None if the sentence changes nothing."""

    if rule.least >= A_RULE:
        return rule
    quote, target = rule.sources[0].quote, rule.targets[0]
    figure = target.term or "the figures"
    if rule.kind == "sentinel":
        prompt, yes, no = _AN_ERROR.format(quote, rule.about), "error", "correct"
    elif isinstance(rule.keep[0], Not):
        prompt, yes, no = _LEFT_OUT.format(quote, rule.about, figure), "left", "included"
    else:
        prompt, yes, no = _ONLY.format(quote, figure, rule.about), "yes", "no"
    verdict = max(log_odds(models, [prompt], yes, no)[0], rule.least)
    unlikely, sure = _SENTINEL if rule.kind == "sentinel" else _RULE
    return None if verdict < unlikely else rule if verdict >= sure else replace(rule, kind="unread")
