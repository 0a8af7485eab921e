"""What a question does with its figure: compares it, ranks by it, or takes it for each of something."""

import re
from dataclasses import dataclass, replace

from citewell.agent.analyst.english import BAD, FALL, GOOD, GRAIN, HIGH, LOW, NUMBER, RISE, SUPERLATIVE, number
from citewell.agent.analyst.lexicon import Term, is_date, is_identifier
from citewell.agent.analyst.periods import Calendar, add_months, span_of
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import Field, UnclearError, tested
from citewell.agent.analyst.wording import value_in_words

_ADVERBS = {
    "daily": "day",
    "weekly": "week",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annual": "year",
}
_KEY = rf"(K\d+|(?:fiscal |calendar )?{GRAIN}s?|fy|weekday)"
_MORE, _FEWER = "more|higher|greater|bigger|larger|longer", "fewer|less|lower|smaller|shorter"


@dataclass(frozen=True, slots=True)
class Change:
    """`after` minus `before`, or that as a part of `before`."""

    before: Term
    after: Term
    relative: bool
    reverse: bool = False
    """Whether the question asks how much less, so that a fall is a positive number."""


def take_change(phrase: Phrase, calendar: Calendar | None) -> Change | None:
    """Use up a comparison of two periods or two sets of rows, and join "from A to B" into one period otherwise."""
    if phrase.find(f"times (?:{_MORE}|{_FEWER})"):
        raise UnclearError("Ask for the difference, or for the change as a percentage.")
    side = r"(?:\S+ ){0,4}?"
    if minus := phrase.find(rf"([SP]\d+) (?:[MRK]\d+ )?(?:minus|less) {side}([SP]\d+)"):
        before, after = _compared(phrase, minus[2])
        phrase.rewrite(rf"{RISE}|minus|less|difference|gap", "")
        return Change(before, after, relative=False)
    than = phrase.find(rf"({_MORE}|{_FEWER}) (?:\S+ )*?(?:than|compared (?:with|to)|versus|vs) {side}([SP]\d+)")
    moved = phrase.find(rf"{RISE}|{FALL}|difference|gap")
    if not (than or moved):
        if calendar:
            phrase.rewrite(
                r"(?:between (P\d+) and|(P\d+) to) (P\d+)", lambda m: _joined(phrase, calendar, m[1] or m[2], m[3])
            )
        return None
    points = phrase.take("(?:percentage|%) points?")
    percent = phrase.take(r"%|percentage|growth rate|rate of (?=growth|change)\S+|relative")
    relative = not points and bool(percent or (phrase.find("growth") and not phrase.find("how many|absolute")))
    reverse = bool(re.fullmatch(_FEWER, than[1]) if than else phrase.find(FALL))
    pair = phrase.find(r"between (S\d+)") if len(phrase.marks("P")) < 2 else None
    if than:
        before, after = _compared(phrase, than[2])
    else:
        before, after = _split(phrase, pair[1]) if pair else _periods(phrase, calendar)
    phrase.rewrite(rf"{RISE}|{FALL}|{_MORE}|{_FEWER}|difference|gap|than|between|compared|versus|vs|absolute|over", "")
    return Change(before, after, relative, reverse)


def _joined(phrase: Phrase, calendar: Calendar, first: str, last: str) -> str:
    period = calendar.period(span_of(phrase[first].where)[0], span_of(phrase[last].where)[1])
    return phrase.mark(replace(period, sources=phrase[first].sources))


def _compared(phrase: Phrase, second: str) -> tuple[Term, Term]:
    alike = [mark for mark in phrase.marks(second[0]) if tested(phrase[mark].where) == tested(phrase[second].where)]
    if len(alike) != 2 or alike[1] != second:
        raise UnclearError("It is not clear which two things to compare.")
    phrase.rewrite("|".join(alike), "")
    return phrase[second], phrase[alike[0]]


def _split(phrase: Phrase, mark: str) -> tuple[Term, Term]:
    """Take "the difference between A and B" apart again. It is A minus B."""
    term, both = phrase[mark], phrase[mark].choice
    if both is None or len(both.values) != 2 or term.terms:
        raise UnclearError("It is not clear which two things to compare.")
    phrase.take(mark)
    first, second = (replace(term, name=value_in_words(v), where=(replace(both, values=(v,)),)) for v in both.values)
    return second, first


def _periods(phrase: Phrase, calendar: Calendar | None) -> tuple[Term, Term]:
    periods = sorted(phrase.found("P"), key=lambda period: span_of(period.where))
    yearly = phrase.take(
        r"year (?:on|over) year|yoy|(?:same \S+ )?(?:a|the) (?:year (?:earlier|before)|(?:previous|prior) year)"
    )
    phrase.take(rf"(?:previous|prior|preceding) {GRAIN}|(?:{GRAIN}|one) before|(quarter|month) (?:on|over) \1")
    if not calendar or len(periods) not in (1, 2):
        raise UnclearError("A change needs one period or two, such as last quarter, or from 2023 to 2024.")
    phrase.rewrite(r"P\d+", "")
    if len(periods) == 2:
        return periods[0], periods[1]
    first, stop = span_of(periods[0].where)
    months = 12 if yearly else (stop.year - first.year) * 12 + stop.month - first.month
    if first.day != 1 or stop.day != 1 or months not in (1, 3, 6, 12):
        raise UnclearError(f"It is not clear what to compare {periods[0].name} with.")
    return calendar.period(add_months(first, -months), add_months(stop, -months)), periods[0]


def take_superlative(phrase: Phrase) -> str:
    """Use up the word that ranks, and return it."""
    phrase.rewrite(r"(?:comes?|came|ranks?|ranked|is) last", "lowest")
    phrase.rewrite(r"(?:comes?|came|ranks?|ranked) first", "highest")
    if phrase.find("ever|get|got|go|gone|went"):
        phrase.rewrite("how (high|low)", r"\1est")
    said = re.findall(rf"\b(?:{SUPERLATIVE})\b", phrase.text)
    sides = {next(words for words in (HIGH, LOW, GOOD, BAD) if re.fullmatch(words, word)) for word in said}
    if len(sides) > 1:
        raise UnclearError(f"The question asks for both the {said[0]} and the {said[-1]}. Ask for one at a time.")
    phrase.rewrite(r"(most|fewest) ((?:different |S\d+ )*K\d+)(?! [RM]\d)", r"\1 number of \2")
    phrase.rewrite(SUPERLATIVE, "^")
    return str(said[-1]) if said else ""


def take_top(phrase: Phrase) -> int:
    found = phrase.take(rf"\^ (?!one)({NUMBER})(?= {_KEY})", "^") or phrase.take(
        rf"which (?!one)({NUMBER})(?= {_KEY})", "which"
    )
    return max(int(number(found[1])), 1) if found else 1


def take_group(phrase: Phrase, calendar: Calendar | None, *, ranked: bool, averaged: bool) -> Field | None:
    """Use up the words that say what the figure is wanted for each of."""
    lead = rf"(?:(?:of|the|our|all|kind|type|sort|{NUMBER}|single|S\d+) )*"
    patterns = [rf"(?:which|what) {lead}{_KEY}", rf"(?:by|for each|in each|at each|of each) {_KEY}"]
    if ranked and phrase.find("which|who|where|name|list") and not phrase.find("^(?:how|what)"):
        patterns += [rf"{lead}(K\d+)"]
    elif ranked and not phrase.find(r"how \S+"):
        patterns += [r"\^ (?:\S+ )?(?<!M\d )(K\d+)(?! M\d)", rf"\^ ({GRAIN})", rf"the {_KEY} (?:with|that)"]
    elif not ranked:
        patterns += (
            [rf"(?:per|each) (K\d+)(?! , {_KEY})"]
            if averaged
            else [rf"(?<!counting )(?:per|each) {_KEY}", f"({'|'.join(_ADVERBS)})(?= .*(?:trend|chart|plot|graph))"]
        )
    for pattern in patterns[not ranked :]:
        for found in re.finditer(rf"(?<!\S){pattern}(?!\S)", phrase.text):
            key = _key(phrase, found[1], calendar)
            if phrase.spelled.get(found[1], "").endswith("ed"):
                continue  # A verb may point to a column, but asks for no figure by it.
            if averaged and not ranked and found[0].startswith(("per", "each")) and is_identifier(key):
                continue
            if key not in tested(phrase.where()) or not pattern.startswith(lead):
                kept = " ".join(word for word in found[0].split() if word[0] == "S")
                phrase.text = f"{phrase.text[: found.start()]} {kept} {phrase.text[found.end() :]}"
                phrase.rewrite(r"K\d+", lambda m, key=key: "" if phrase[m[0]].value == key else None)  # type: ignore[misc]
                return key
    several = [
        term.choice for term in phrase.found("S") if term.choice and len(term.choice.values) > 1 and not term.terms
    ]
    if several and phrase.find("which|who|where" if ranked else "each"):
        return several[0].field
    if calendar and not ranked and phrase.take("over time|trend"):
        return calendar.key("month" if calendar.grain <= 1 else "year", fiscal=False)
    return None


def take_per(phrase: Phrase, calendar: Calendar | None) -> tuple[Field, ...]:
    """Use up the "a month" of "average sales a month", and the "one shop" of "the most in one shop"."""
    keys = []
    pattern = (
        rf"(?:per|each|every|in an?|one|single|typical|average|an?(?= {GRAIN})) {_KEY}((?: (?:, |and |per )?{_KEY})*)"
    )
    while found := phrase.take(pattern):
        keys += [found[1], *re.findall(_KEY, found[2])]
    if found := phrase.take("|".join(_ADVERBS)):
        keys.append(found[0])
    if keys and (found := phrase.take(r"any (K\d+)")):
        keys.insert(0, found[1])
    return tuple(dict.fromkeys(_key(phrase, key, calendar) for key in keys))


def _key(phrase: Phrase, said: str, calendar: Calendar | None) -> Field:
    if said[0] == "K" and isinstance(field := phrase[said].value, Field):
        return replace(field, part="day") if is_date(field) and field.column.type == "TIMESTAMP" else field
    if calendar is None:
        raise UnclearError(f"{phrase.lexicon.table.source} has no dates to tell one {said} from another.")
    grain = "year" if said == "fy" else _ADVERBS.get(said) or said.split()[-1].removesuffix("s")
    return calendar.key(grain, fiscal=said.startswith(("fy", "fiscal")))
