"""Turn a comparison of two things into a question about each, and compare the answers in code."""

import re
from dataclasses import dataclass
from typing import Literal

from citewell.agent.planners.extractive.multihop import names_in
from citewell.quantities.extract import find_quantities
from citewell.text import STOP_WORDS, terms, words
from citewell.verify.misplaced_numbers import comparable

_EARLIER = r"earlier|earliest|first|older|oldest|sooner|before"
_LATER = r"later|latest|last|younger|youngest|newer|newest|(?:more|most) recent(?:ly)?|after"
_SIZES = {"longer": "long", "taller": "tall", "higher": "high", "larger": "large", "bigger": "big", "wider": "wide"}
_SIZES |= {"heavier": "heavy", "deeper": "deep", "faster": "fast", "more expensive": "much", "dearer": "much"}
_SMALLER = {"shorter": "long", "lower": "high", "smaller": "large", "lighter": "heavy", "cheaper": "much"}
_DEGREE = re.compile(rf"\b(?:({_EARLIER})|({_LATER})|({'|'.join(_SIZES | _SMALLER)})|(more|fewer|less) (.+))\b")
_EVENT = re.compile(r"\b(born|died?|came out|[a-z]{3,}ed|built|made|held|fought|written)\b")
_ROLE = re.compile(
    r"\b(?:whose|has (?:the|an?)|have(?: the)?) (?:older |younger )?(?!same)([a-z]+[eo]r)s?\b|\b([a-z]+[eo]r)s? of\b"
)
_SAME = re.compile(r"\bsame ((?:type of |kind of )?[a-z]+)")
_OPTIONS = re.compile(r"(?:which|who|what)\b[^,:?]*[,:?] +(.+?),? or (.+)", re.I)
_YEAR = re.compile(r"(?<![\d,.])(?:1\d|20)\d\d(?!\d|,\d)")
_BRACKETS = re.compile(r"\([^()]{0,250}")

Day = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class ComparisonQuestion:
    options: tuple[str, str]
    asks: str
    """The question to ask of each, with {} for its name."""
    measure: Literal["date", "birth", "death", "life", "amount", "sameness"]
    greater: bool = False
    """Whether the greater or later one is wanted."""
    role: str | None = None
    """Set when it is not the options that are compared, but their authors, say."""
    yes_or_no: bool = False


def options_in(question: str) -> tuple[str, str] | None:
    """Return the two things that the question chooses between or compares."""
    text = question.rstrip("?. ")
    if (found := _OPTIONS.fullmatch(text)) and ", and " not in found[2]:
        return found[1].strip('"'), found[2].strip('"')
    names = names_in(text)
    return (names[0], names[1]) if len(names) == 2 and re.search(r" (?:or|and|than) ", text) else None


def comparison_in(question: str) -> ComparisonQuestion | None:
    if not (options := options_in(question)):
        return None
    frame = question.rstrip("?. ").replace(options[0], "").replace(options[1], "").lower()
    role = next((name for m in _ROLE.finditer(frame) if (name := m[1] or m[2]) and not _DEGREE.match(name)), None)
    closed = not re.search(r"\b(?:which|who|what|when|where|how|or)\b", frame)
    if closed and (same := _SAME.search(frame)):
        return ComparisonQuestion(options, f"What is the {same[1]} of {{}}?", "sameness", role=role, yes_or_no=True)
    degree = _DEGREE.search(frame)
    if (
        not degree
        or not re.search(r"\b(?:or|than|between|which of)\b", frame)
        or re.search(r"\b(?:when|where|how|both)\b", frame)
    ):
        return None
    event = _EVENT.search(frame)
    if degree[3] and "live" in frame:
        return ComparisonQuestion(options, "When did {} live?", "life", degree[3] in _SIZES, role, closed)
    if degree[3]:
        asks = f"How {(_SIZES | _SMALLER)[degree[3]]} is {{}}?"
        return ComparisonQuestion(options, asks, "amount", degree[3] in _SIZES, role, closed)
    if degree[4]:
        noun = " ".join(word for word in words(degree[5]) if word not in ("or", "than", "and", "between"))
        return ComparisonQuestion(
            options, f"How many {noun} does {{}} have?", "amount", degree[4] == "more", role, closed
        )
    if event and event[1].startswith("die"):
        return ComparisonQuestion(options, "When did {} die?", "death", bool(degree[2]), role, closed)
    if "born" in frame or (re.search("old|young", degree[0]) and (role or closed or "who" in frame)):
        return ComparisonQuestion(options, "When was {} born?", "birth", bool(degree[2]), role, closed)
    verb = event[1].replace("came out", "released") if event else "made or founded"
    return ComparisonQuestion(options, f"When was {{}} {verb}?", "date", bool(degree[2]), role, closed)


def life_span(text: str) -> tuple[str | None, str | None]:
    """Return the dates of birth and death that follow a person's name in brackets, as `text` spells them."""
    for brackets in _BRACKETS.findall(text[:400]):
        if dates := [brackets[start:end] for start, end, _ in _dates(brackets)]:
            if len(dates) == 1:
                return (None, dates[0]) if re.search(r"\b(?:died|d\.)", brackets) else (dates[0], None)
            return dates[0], None if _day(dates[0]) == _day(dates[-1]) else dates[-1]
    return None, None


def verdict(comparison: ComparisonQuestion, one: str, other: str) -> str | None:
    """Return the option that wins, or yes or no, given the answer for each. None if they cannot be compared."""
    if comparison.measure == "sameness":
        roots = [{term[:4] for term in terms(text) if term not in STOP_WORDS} for text in (one, other)]
        return "yes" if roots[0] & roots[1] else "no"
    order = _order(comparison.measure, one, other)
    if not order:
        return None
    first_wins = (order > 0) == comparison.greater
    return ("yes" if first_wins else "no") if comparison.yes_or_no else comparison.options[not first_wins]


def _order(measure: str, one: str, other: str) -> float | None:
    """Return a number with the sign of `one` less `other`."""
    if measure == "amount":
        ours, theirs = ([q for q in find_quantities(text) if q.kind not in ("date", "code")] for text in (one, other))
        pairs = ((a, b) for a in ours[:1] for b in theirs if comparable(a, b) or a.kind == b.kind == "number")
        return next((a.value - b.value for a, b in pairs), None)
    days = [[_in_days(day) for *_, day in _dates(text)] for text in (one, other)]
    if measure == "life":
        return days[0][-1] - days[0][0] - (days[1][-1] - days[1][0]) if min(map(len, days)) > 1 else None
    return days[0][0] - days[1][0] if all(days) else None


def _dates(text: str) -> list[tuple[int, int, Day]]:
    """Return the offsets and the value of each date in `text`, bare years included."""
    full = [
        (q.start, q.end, (q.parts[0], q.parts[1] or 0, q.parts[2] or 0))
        for q in find_quantities(text)
        if q.kind == "date" and q.parts[0]
    ]
    bare = (year for year in _YEAR.finditer(text) if not any(start <= year.start() < end for start, end, _ in full))
    return sorted([*full, *((*year.span(), (int(year[0]), 0, 0)) for year in bare)])


def _day(date: str) -> Day:
    return _dates(date)[0][2]


def _in_days(day: Day) -> int:
    return day[0] * 372 + day[1] * 31 + day[2]
