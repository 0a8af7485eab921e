"""The last checks on a question's plan, before the documented rules are applied to it."""

import re

from citewell.agent.analyst.english import (
    DIMENSIONS,
    DOINGS,
    FILLER,
    GRAIN,
    NUMBER,
    key_of,
    stem,
)
from citewell.agent.analyst.lexicon import Lexicon
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import (
    Amount,
    Field,
    LookUpError,
    Plan,
    UnclearError,
    aggregates,
    choices,
    fields_of,
    measured,
    require_possible,
    tested,
)
from citewell.agent.analyst.sql import joins_used

_PRESENTATION = {"often", "common", "popular", "frequent", "breakdown", "split", "chart", "plot", "graph", "draw"}


def require_sound(plan: Plan, phrase: Phrase, question: str) -> None:
    """Refuse a plan that would run, but whose figure would not be the one asked for."""
    lexicon, columns = phrase.lexicon, measured(plan.figure)
    repeated = columns and all(each.table != plan.table.name for each in columns)
    if repeated and any(each.how != "distinct" for each in aggregates(plan.figure)):
        raise UnclearError(f"{columns[0].name} would be counted once for each row of {plan.table.name}.")
    if plan.group and not columns and plan.group.table == plan.table.name and _identifies(plan.group, plan):
        raise UnclearError(f"{plan.table.name} has only one row for each {plan.group.name}.")
    singled_out = [
        term.choice.field for term in phrase.found("S") if term.choice and _identifies(term.choice.field, plan)
    ]
    if singled_out and not columns and not plan.group and re.search("how many", question, re.I):
        raise UnclearError(f"{plan.table.name} has only one row for each {singled_out[0].name}.")
    require_possible(phrase.where())
    if len(phrase.marks("P")) > 1:
        raise UnclearError("The question names several periods. Ask for one at a time, or for the change.")
    documented = any(lexicon.facts[each].sources or lexicon.facts[each].unit for each in columns)
    for each in () if documented else choices(phrase.where()):
        if len(each.values) == 1 and each.field.table == plan.table.name and _identifies(each.field.whole, plan):
            raise LookUpError("It asks about one record.", certain=True)
    several = [term for term in phrase.found("S") if term.loose and term.choice and len(term.choice.values) > 1]
    if several and phrase.find(r"(?:we|K\d+) S\d+|S\d+ by"):
        raise UnclearError(f'It is not clear which kind of "{several[0].name}" is meant.')


def require_currency(plan: Plan, asked: set[str], lexicon: Lexicon) -> None:
    """Refuse a question that is put in another currency than the columns are kept in."""
    for each in filter(lexicon.is_money, fields_of(plan.figure)):
        if asked and (held := lexicon.facts[each].currencies) and held.isdisjoint(asked):
            raise UnclearError(f"{each.name} is in {min(held)}, and is not converted to {min(asked)}.", certain=True)


def require_all_used(plan: Plan, phrase: Phrase) -> None:
    """Refuse a plan that leaves over a word which could change its figure."""
    lexicon = phrase.lexicon
    phrase.rewrite(rf"(?:all|every|any|both|across|our|the|{NUMBER}) (?:(?:of|our|the|{NUMBER}) )*K\d+", "")
    phrase.rewrite(r"(?:whatever|regardless) (?:\S+ ){0,2}K\d+", "")
    used = {*fields_of(plan.figure), *(each for term in phrase.terms for each in tested(term.where))}
    for mark in phrase.marks("K"):
        key, spelled = phrase[mark].value, phrase.spelled[mark]
        idle = _identifies(key, plan) or set(key_of(spelled)) <= lexicon.nouns or stem(spelled) in DOINGS
        idle = (
            idle
            or spelled in FILLER
            or (spelled.endswith("s") and set(key_of(spelled)) <= lexicon.background and not phrase.find(f"of {mark}"))
            or (spelled.endswith("ed") and any(key == each and not each.column.missing for each in lexicon.dates))
            or any(join.to == key and join.table.name in joins_used(plan) for join in plan.joins)
            or key_of(spelled) in map(key_of, joins_used(plan))
        )
        # "Went back to the sender" is another way to say the label "returned to sender".
        labels = (term for word in key_of(spelled) for _, term, _ in lexicon.containing(word) if term.choice)
        idle = idle and not (phrase.find(rf"(?:back|over|on) to (?:the |an? )?{mark}") and any(labels))
        idle = idle and not _tells_apart(spelled, phrase)
        if key not in used and (not idle or phrase.find(f"(?:what|which|many) {mark}")):
            raise UnclearError(f'The plan has no use for "{spelled}".')
    phrase.rewrite(rf"over the (?:years|months)|over(?= the| all| time| our| P\d)|(?:all|every) {GRAIN}s?", "")
    phrase.rewrite(r"weigh(?:s|ed|ing)?(?= S\d)", "")
    phrase.rewrite(r"how (?:high|low|good|bad)", "")
    columns = measured(plan.figure)
    if not any(lexicon.facts[each].unit for each in columns):
        phrase.rewrite("years old|in years", "")
    described = " ".join([plan.name, *(f"{each.name} {lexicon.facts[each].description}" for each in columns)])
    harmless = {word for word in ("rate", "monthly", "daily", "weekly", "annual") if word in described.lower()}
    phrase.require_understood(_PRESENTATION.union(harmless, *(DIMENSIONS.values() if columns else ())))


def _tells_apart(word: str, phrase: Phrase) -> bool:
    """Whether only some of the values that were picked have the word in their label: "cancelled by the guest"."""
    for chosen in (term.choice for term in phrase.found("S") if term.choice and not term.terms):
        labels = phrase.lexicon.facts[chosen.field.whole].labels
        has_it = {set(key_of(word)) <= set(key_of(labels[value][0])) for value in chosen.values if value in labels}
        if len(has_it) > 1:
            return True
    return False


def _identifies(key: Amount | None, plan: Plan) -> bool:
    return isinstance(key, Field) and not key.part and key.column.distinct == plan.table.rows
