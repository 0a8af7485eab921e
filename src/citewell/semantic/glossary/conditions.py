"""Turn the comparisons, negations and lists in a phrase into sets of rows. Questions and documents share this."""

import calendar
import re
from dataclasses import replace
from typing import Literal

from citewell.semantic.glossary.comparisons import ANY_AFTER, LINK, against_zero, mark_comparisons
from citewell.semantic.glossary.english import (
    BE,
    KINDS,
    MONTH,
    MONTHS,
    NUMBER,
    UNIT,
    WEEKDAYS,
    number,
    stem,
)
from citewell.semantic.glossary.lexicon import Kind, is_date, set_value, values_of
from citewell.semantic.glossary.phrase import Phrase, merged
from citewell.semantic.plan import Check, Either, Field, Not, tested

_LEAVING_OUT = (
    "neither|except(?: for)?|excluding|excludes?|other than|apart from|aside from|ignoring|omitting|leav(?:ing|e) out"
    r"|not counting|not including|but not|(?<!the )(?<!our )bar(?= (?:the )?S\d)|barring"
)
_NOT = f"{_LEAVING_OUT}|not|non|no|never|without|outside(?: of)?|!=|<>"
_EMPTY = "missing|blank|empty|null|unrecorded|not recorded"


def settle(phrase: Phrase, subject: Field | None = None, *, seasons: bool = False) -> None:
    """Leave one mark for each condition.

    A comparison that names no column is about `subject`. With `seasons`, a month stands for that month of any year.
    """
    _choose_among_meanings(phrase)
    phrase.rewrite(r"([MK]\d+) (?:\( )?([MK]\d+)(?: \))?", lambda m: _once(phrase, m[1], m[2]))
    _weekdays(phrase)
    if seasons:
        _months(phrase)
    _flags_and_codes(phrase)
    mark_comparisons(phrase, subject)
    _presence(phrase)
    _lists(phrase)
    phrase.rewrite(r"((?:any|all|every)(?: [KR]\d+)?|anything|everything) but(?= (?:the )?S\d)", r"\1 except")
    # "Any account other than HSE" names the column, even if a label has that word too.
    phrase.rewrite(rf"(?<=any )S\d+(?= (?:{_LEAVING_OUT}))", lambda m: "" if phrase[m[0]].loose else None)
    between = (
        rf"(?:(?:{BE}|the|a|an|in|on|at|by|from|for|of|to|any|those|with|have"
        rf"|has|get|end|up|marked|as|[KR]\d+) ){{0,4}}"
    )
    phrase.rewrite(
        r"(S\d+(?: [KR]\d+)?(?: \))?) (?:are |being )?"
        r"(?:excluded|(?:left|taken|stripped|filtered|kept) out|aside|removed|omitted|ignored|not counted)",
        r"excluding \1",
    )
    # In "excluding tests, for Leeds", the comma ends the list.
    goes_on = r"(?:, and|, or|and|or|nor|,(?= (?:(?:the|an?|any|[KR]\d+) )*S\d))"
    listed = rf"((?:{_LEAVING_OUT}) {between}S\d+(?: [KR]\d+)?) {goes_on} ({between}S\d+)"
    while phrase.take(listed, r"\1 excluding \2"):
        pass
    phrase.rewrite(rf"(?:{_NOT}) {between}([SP]\d+)", lambda m: _negated(phrase, m[1]))


def _once(phrase: Phrase, first: str, second: str) -> str | None:
    one, other = phrase[first], phrase[second]
    return (second if one.loose else first) if one == other else None


def _choose_among_meanings(phrase: Phrase) -> None:
    """A value that two columns have belongs to the one that is named beside it."""

    def chosen(key: str, mark: str) -> str | None:
        fitting = [option for option in phrase[mark].options if phrase[key].value in tested(option.where)]
        return phrase.mark(fitting[0]) if len(fitting) == 1 else None

    phrase.rewrite(rf"(K\d+) {LINK}{{0,2}}(X\d+)", lambda m: chosen(m[1], m[2]))
    phrase.rewrite(r"(X\d+) (?:as (?:the |their )?)?(K\d+)", lambda m: chosen(m[2], m[1]))


def _weekdays(phrase: Phrase) -> None:
    days = {day.lower(): (day,) for day in WEEKDAYS} | {"weekend": WEEKDAYS[5:], "weekday": WEEKDAYS[:5]}
    dates = phrase.lexicon.dates
    if dates and not (dates[0].column.grain or dates[0].column.numeric or phrase.find("(?:which|what) weekday")):
        day = replace(dates[0], part="weekday")
        phrase.rewrite(f"({'|'.join(days)})s?", lambda m: phrase.mark_rows(None, Check(day, "in", days[m[1]])))


def _months(phrase: Phrase) -> None:
    def season(found: re.Match[str]) -> str | None:
        months = [MONTHS[word] for word in found[0].split() if word in MONTHS]
        if re.search("to |through|until|-|between", found[0]):
            months = [(months[0] - 1 + step) % 12 + 1 for step in range((months[-1] - months[0]) % 12 + 1)]
        if len(months) == 12:
            return None
        part = replace(phrase.lexicon.dates[0], part="month of the year")
        return phrase.mark_rows(None, Check(part, "in", tuple(calendar.month_name[month] for month in months)))

    def by_the_day(found: re.Match[str]) -> str | None:
        first, last = (f"{MONTHS[found[at + 1]]:02}-{int(found[at]):02}" for at in (1, 3))
        date = phrase.lexicon.dates[0]
        if date.column.grain or date.column.numeric or (first.endswith("-01") and int(found[3]) > 27):
            return None
        day = replace(date, part="day of the year")
        ends = (Check(day, ">=", (first,)), Check(day, "<=", (last,)))
        return phrase.mark_rows(None, *(ends if first <= last else (Either(ends),)))

    if phrase.lexicon.dates:
        day = rf"(\d\d?)(?:st|nd|rd|th)? ({MONTH})"
        both = "(?: (?:, )?(?:inclusive|both (?:days |dates )?included))?"
        phrase.rewrite(rf"(?:between )?{day} (?:and|to|through|until|-) {day}(?! \d){both}", by_the_day)
        link = "(?:, and|, or|,|and|or|to|through(?: to)?|until|-)"
        phrase.rewrite(
            rf"(?:between )?(?:1 )?{MONTH}(?: {link} (?:3[01] |the end of )?{MONTH})+(?: inclusive)?", season
        )


def _flags_and_codes(phrase: Phrase) -> None:
    def flag(found: re.Match[str]) -> str | None:
        term = phrase[found[1]]
        if not isinstance(term.value, Field):
            return None
        others = tuple(value for value in values_of(term.value).values() if value != set_value(term.value))
        unset = Check(term.value, "in", others) if others else Not(term.where)
        return found[1] if found[2] in ("1", "y", "yes", "true", "set") else phrase.mark_rows(term, unset)

    def code(found: re.Match[str]) -> str | None:
        term = phrase[found[1]]
        if not isinstance(term.value, Field) or not term.value.column.numeric or is_date(term.value):
            return None
        check = Check(term.value, "in", tuple(number(each) for each in re.findall(rf"(?<!\S){NUMBER}", found[3])))
        return phrase.mark_rows(term, Not((check,)) if found[2] else check)

    def kind(found: re.Match[str]) -> str | None:
        """In "of type 2", the column is the one whose name ends in that word."""
        keys = {term for key, term, _ in phrase.lexicon.containing(stem(found[0])) if key[-1] == stem(found[0])}
        keys = {term for term in keys if term.kind == Kind.DIMENSION and isinstance(term.value, Field)}
        return phrase.mark(keys.pop()) if len(keys) == 1 else None

    phrase.rewrite(rf"(?:{'|'.join(KINDS)})(?= \d\d?(?!\S))", kind)
    phrase.rewrite(rf"(S\d+) {LINK}{{0,3}}(1|0|y|n|yes|true|false|set|(?<=[=s] )no)", flag)
    listed = rf"{NUMBER}(?: (?:,|or|and) {NUMBER})*(?! (?:{ANY_AFTER}|{UNIT}|%|to|-)(?!\S))"
    phrase.rewrite(rf"(?<!than )(?<!over )(?<!top )((?!one){NUMBER}) (M\d+)(?= R\d)", r"\2 \1")
    # "4 or 5 stars" names its column last.
    phrase.rewrite(
        rf"(got|gets?|gave|given|with|had|has|have|of) (?:exactly )?((?!one)(?:{NUMBER} (?:,"
        rf"|or) )*{NUMBER}) (M\d+)(?! or)",
        r"\1 \3 \2",
    )
    phrase.rewrite(rf"([KM]\d+) (?:{LINK}|codes? |exactly ){{0,3}}(not |!= |<> )?((?!one){listed})", code)


def _presence(phrase: Phrase) -> None:
    def rows(mark: str, test: Literal["missing", "present"]) -> str | None:
        term = phrase[mark]
        zeros = (
            isinstance(term.value, Field) and term.value.column.low in ("0", "0.0") and not term.value.column.missing
        )
        if test == "missing" and zeros and phrase.find(f"(?:no|without(?: an?)?) {mark}"):
            return against_zero(phrase, mark, "in")
        return phrase.mark_rows(term, Check(term.value, test)) if isinstance(term.value, Field) else None

    gone = (
        rf"(?:{_EMPTY}|without(?: an?)?|(?<=with )no|(?<=have )no|(?<=had )no"
        r"|(?<=has )no)(?: recorded)? ([MK]\d+)(?: recorded)?"
    )
    phrase.rewrite(rf"{gone}|([MK]\d+) {LINK}{{0,2}}(?:{_EMPTY})", lambda m: rows(m[1] or m[2], "missing"))
    phrase.rewrite(r"(M\d+)(?= R\d)", lambda m: rows(m[1], "present") if phrase.spelled[m[1]].endswith("ed") else None)
    there = r"(?:recorded|known|valid|(?<=with a )(?=M)) ?([MK]\d+)"
    filled = rf"([MK]\d+) (?:{BE} (?:recorded|known|filled in|present|not (?:blank|empty)))"
    phrase.rewrite(f"{there}|{filled}", lambda m: rows(m[1] or m[2], "present"))


def _lists(phrase: Phrase) -> None:
    """Join "A, B and C" into one set of rows, where they are values of one column or "or" stands between them."""

    def joined(found: re.Match[str]) -> str | None:
        one, other = phrase[found[1]], phrase[found[3]]
        if one.where == other.where:
            return phrase.mark(merged([other, one] if one.loose else [one, other], one.where))
        if one.choice and other.choice and one.choice.field == other.choice.field:
            first, second = one.choice.values, other.choice.values
            listed = re.search(",|and|or|/", found[2]) and "(" not in found[2]
            values = tuple(dict.fromkeys(first + second)) if listed else tuple(v for v in first if v in second)
            if not values and other.loose and not found[2].strip():
                return found[1]  # In "trade accounts", the second word is no part of "staff account".
            return phrase.mark(merged([one, other], (replace(one.choice, values=values),))) if values else None
        if re.search(r"\bor\b", found[2]) and len(one.where) == len(other.where) == 1:
            return phrase.mark(merged([one, other], (Either(one.where + other.where),)))
        return None

    pair = (
        r"(S\d+)(?= ((?:[KR]\d+ )?(?:[,(/)] ){0,2}(?:(?:and|or|nor) )?(?:(?:the|in|at"
        r"|on|by|via|through|from|a|an|K\d+) ){0,2})(S\d+))"
    )
    at = 0
    while found := re.compile(pair).search(phrase.text, at):
        if mark := joined(found):
            phrase.text = f"{phrase.text[: found.start()]}{mark}{phrase.text[found.end(3) :]}"
        at = found.start() if mark else found.end()


def _negated(phrase: Phrase, mark: str) -> str:
    term = phrase[mark]
    return phrase.mark(replace(merged([term], (Not(term.where),)), name=f"not {term.name}"))
