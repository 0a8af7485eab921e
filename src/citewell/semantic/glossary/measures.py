"""From a phrase whose conditions are settled to the thing that it measures. Questions and documents share this."""

import re
from dataclasses import replace

from citewell.semantic.glossary.english import AVERAGE, BE, DOINGS, KINDS, SHARE, TOTAL, UNIT, key_of, stem
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term, is_identifier
from citewell.semantic.glossary.phrase import Phrase, merged
from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Field,
    UnclearError,
    Where,
    aggregates,
    checks,
    each_aggregate,
    measured,
    narrowed,
    tested,
)

_HOW = {"median": "median", "avg": AVERAGE, "sum": TOTAL}
_SHARE_VERB = rf"{BE}|that|which|who|where|with|had|has|have|did|do|does|comes?|came|goes|go|went|ends?|ended|gets?|got"


def take_how(phrase: Phrase) -> str:
    """Use up the words that name an aggregate. In "average total cost", the average is what is asked."""
    said = [how for how, words in _HOW.items() if phrase.find(words)]
    if said[:2] == ["median", "avg"]:
        raise UnclearError("The question asks for both a median and an average. Ask for one at a time.")
    phrase.rewrite("|".join(_HOW.values()), "")
    return said[0] if said else ""


def the_measure(phrase: Phrase) -> Term | None:
    """Return the one thing that the phrase measures, if it names one."""
    marks = phrase.marks("M")
    # "Refunds to customers" counts no customers, even where a column does.
    bystanders = [mark for mark in marks if phrase.spelled[mark].endswith("s") and _is_a_count(phrase[mark])]
    place = r"(?:to|from|among|our|did|do|have|S\d+|M\d+ (?:for|by|of|on|per)) (?:the )?"
    bystanders = [mark for mark in bystanders if phrase.find(rf"{place}{mark}")]
    if len(bystanders) == len(marks) and phrase.find(r"how many (?:different )?[KR]\d+"):
        return None
    verbs = [mark for mark in marks if phrase[mark].loose and stem(phrase.spelled[mark]) in DOINGS]
    nouns = [mark for mark in marks if mark not in bystanders]
    terms = [phrase[mark] for mark in [mark for mark in nouns if mark not in verbs] or nouns or marks]
    firm = [term for term in terms if not term.loose]
    terms = firm + [term for term in terms if term.loose and not any(term.value in measured(f.value) for f in firm)]
    if len(set(terms)) > 1:
        raise UnclearError(f"It is not clear how {' and '.join(dict.fromkeys(t.name for t in terms))} go together.")
    return terms[0] if terms else None


def operand(phrase: Phrase) -> Term:
    """Return what a phrase such as "total cost of late orders" stands for: a measure, or a set of rows."""
    how, sets = take_how(phrase), phrase.found("SP")
    if measure := the_measure(phrase):
        whole = merged([measure, *sets], (*measure.where, *phrase.where()))
        return replace(whole, kind=Kind.MEASURE, value=measure.value, how=how or measure.how)
    if key := _counted_key(phrase):
        return replace(merged([key, *sets], phrase.where()), kind=Kind.MEASURE, value=Aggregate("distinct", key.value))
    if not (things := sets or phrase.found("R")):
        raise UnclearError("It names no column and no rows.")
    if how in ("avg", "median"):
        flags = [term for term in sets if term.value is not None]
        if how == "median" or len(flags) != 1:
            raise UnclearError("It does not say which column to average.")
        return rate(flags[0], [term for term in sets if term is not flags[0]])
    return merged(things, phrase.where())


def figure_of(term: Term, lexicon: Lexicon) -> Amount:
    """Return the term as one number over many rows."""
    if term.kind != Kind.MEASURE or term.value is None:
        return Aggregate("count", None, term.where, term.terms)
    if aggregates(term.value):
        return each_aggregate(
            narrowed(term.value, term.where), lambda each: replace(each, terms=each.terms | term.terms)
        )
    return Aggregate(term.how or ("sum" if adds_up(term, lexicon) else "avg"), term.value, term.where, term.terms)


def adds_up(term: Term, lexicon: Lexicon) -> bool:
    return term.how == "sum" or any(lexicon.adds_up(each) for each in measured(term.value))


def share(phrase: Phrase) -> Term | None:
    """Return the ratio that "the share of A that is B", "B's share of A" or "the B rate" stands for."""
    if found := phrase.find(r"(S\d+) (?:[RK]\d+ )?rate|rate of (S\d+)"):
        if the_measure(phrase):
            return None  # The column is the rate, and the rows are those that it is wanted for.
        phrase.take(found[0])
        return rate(phrase[found[1] or found[2]], phrase.found("SP"))
    found = phrase.find(rf"(?:(S\d+) (?:K\d+ |[RM]\d+ )?(?:as a )?)?(?:{SHARE}) of|how much of")
    if not found:
        return None
    if found[0] == "how much of" and phrase.find(rf"in {UNIT}"):
        return None
    before, after = phrase.text[: found.start()], phrase.text[found.end() :]
    phrase.text = f"{before} {after}".strip()
    if found[1]:
        parts = [found[1]]
    else:
        split = re.search(rf"[MSKR]\d+ .*?\b(?:{_SHARE_VERB})\b|[MSKR]\d+(?= S\d)", after)
        tail = after[split.end() :] if split else after
        parts = phrase.part(tail).marks("S")
        if len(parts) > 1 and not re.search(r"(?: (?:and |both )?)".join(parts), tail):
            raise UnclearError("It is not clear which conditions belong to the whole, and which to the share of it.")
    if not parts:
        raise UnclearError("It does not say what the share is of.")
    phrase.rewrite("|".join(parts), "")
    part = merged([phrase[mark] for mark in parts])
    whole = operand(phrase) if phrase.marks() else Term(Kind.ENTITY, "rows")
    if whole.kind == Kind.MEASURE and (not adds_up(whole, phrase.lexicon) and not aggregates(whole.value)):
        raise UnclearError(f"{whole.name} does not add up, so it has no shares.")
    return _ratio(part, whole, figure_of(whole, phrase.lexicon))


def rate(part: Term, among: list[Term]) -> Term:
    whole = merged(among or [Term(Kind.ENTITY, "rows")])
    return replace(_ratio(part, whole, Aggregate("count", None, whole.where, whole.terms)), name=f"{part.name} rate")


def _ratio(part: Term, whole: Term, total: Amount) -> Term:
    # A row with no value is neither above a limit nor below it, so it is no part of the whole.
    known: Where = tuple(Check(c.field, "present") for c in checks(part.where) if c.is_a_limit)
    total = narrowed(total, known)
    value = Arithmetic("/", narrowed(total, part.where), total)
    return replace(merged([part, whole], ()), kind=Kind.MEASURE, name=f"share of {part.name}", value=value, how="share")


def _counted_key(phrase: Phrase) -> Term | None:
    dates = phrase.lexicon.dates
    if (
        dates
        and not phrase.marks("M")
        and (grain := phrase.take(r"(how many|number of) (?:different |separate )?(month|day|week|year)s", r"\1"))
    ):
        return Term(Kind.DIMENSION, f"{grain[2]}s", replace(dates[0], part=grain[2]))
    counting = (
        r"(?:how many|number of|count of|count|different|distinct|unique)(?: (?:of|the|our|all|different|distinct"
        r"|unique|separate|individual|S\d+))*"
    )
    found = phrase.find(rf"{counting} (K\d+)(?! R\d)") or phrase.find(r"^(?:(?:the|all|our|S\d+) )*(K\d+)(?! [RS]\d)")
    if not found:
        return None
    key = phrase[found[1]]
    sort = re.split("[ _]", key.name)[-1].removesuffix("s")
    if key.loose and sort in KINDS and stem(sort) not in key_of(phrase.spelled[found[1]]):
        raise UnclearError(f"A count of each {key.name} is no count of {phrase.spelled[found[1]]}.")
    named = isinstance(key.value, Field) and (
        is_identifier(key.value) or re.search("how|number|count|di|uniq", found[0])
    )
    return key if named and (key.value not in tested(phrase.where()) or "many" in found[0]) else None


def _is_a_count(term: Term) -> bool:
    return isinstance(term.value, Field) and term.value.column.type == "BIGINT"
