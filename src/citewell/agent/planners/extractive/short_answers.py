"""The short answer that leads a quotation. It is the source's own words, and is left out unless it can stand alone."""

import re

from citewell.agent.planners.extractive.quoting import Excerpt
from citewell.agent.planners.extractive.reading import AnswerCandidate, PassageReader
from citewell.agent.planners.extractive.segments import is_label
from citewell.quantities.currencies import MAJOR_SIGNS, SIGNS
from citewell.quantities.extract import find_quantities
from citewell.text import FENCED
from citewell.verify.lexical import NEGATION
from citewell.verify.segments import topics

_LIMIT = re.compile(r"\b(?:up to|at least|at most|within|(?:not? )?(?:more|less|fewer|later|earlier) than) $", re.I)
_CLAUSE_END = re.compile(r"[.!?;:]\s|\n|,\s(?:and|but|so)\s|\sbut\s|\s\|\s")
_LONGEST_AMOUNT = 8


def short_answer(best: AnswerCandidate, excerpt: Excerpt, reader: PassageReader) -> str | None:
    """Return the reader's answer in the quotation's characters.

    None if it would mean something else by itself, only repeats the question, or gives no amount where one was asked.
    """
    anchor = best.segments[best.anchor]
    if is_label(anchor) and len(best.segments) > 1 and locate(best.span, anchor.text) and not best.read_with:
        return None
    for text in (best.evidence.text[anchor.start : anchor.end], FENCED.sub("", excerpt.text)):
        if place := locate(best.span, text):
            start, end = with_its_measure(*place, text) if reader.kind == "amount" else place
            short = " ".join(text[start:end].split())
            if _is_denied(start, text) and not NEGATION.search(reader.question):
                return None
            if reader.kind == "amount" and not find_quantities(short):
                return None
            return short if set(topics(short)) - set(topics(reader.question)) or best.read_with else None
    return None


def _is_denied(start: int, text: str) -> bool:
    """Whether a negation stands before `start` in its clause, so that the words there mean the opposite alone."""
    return bool(NEGATION.search(_CLAUSE_END.split(text[:start])[-1]))


def with_its_measure(start: int, end: int, text: str) -> tuple[int, int]:
    """Return the place of the one amount in `text[start:end]`, with its limit and unit: "up to 5 days" for "5"."""
    length = len(text[start:end].split())
    if not 2 < length <= _LONGEST_AMOUNT:  # Too short to have its unit, or too long to be only an amount.
        amounts = [q for q in find_quantities(text) if q.start < end and start < q.end and not q.loose]
        if len(amounts) != 1 or amounts[0].kind == "date":
            return start, end
        (amount,) = amounts
        start, end = (amount.start, amount.end) if length > 2 else (min(amount.start, start), max(amount.end, end))
    limit = _LIMIT.search(text, 0, start)
    return limit.start() if limit else start, end


def locate(span: str, text: str) -> tuple[int, int] | None:
    """Return where `text` has the reader's words, with the signs that belong to them, as in `--force` or `_ssl.c`.

    The reader drops the characters that it has no token for, so the text may have more of those.
    """
    pieces = re.findall(rf"[^\W_]|[{MAJOR_SIGNS}%]", span)
    odd = r"[^\x00-\x7f\W]{0,2}"
    opening = rf"(?:(?<!\S)[-_.~/#@{SIGNS}−]{{1,2}}|(?<!\w)(?<!\d[.,])){odd}"
    closing = rf"{odd}_{{0,2}}(?:\(\)|\+{{1,2}}|%)?(?!\w|[.,]\d)"
    found = pieces and re.search(opening + r"[^a-zA-Z0-9]{0,6}?".join(map(re.escape, pieces)) + closing, text, re.I)
    if not found:
        return None
    start, end = found.span()
    unclosed = found[0].count("(") > found[0].count(")")
    return start, text.find(")", end) + 1 if unclosed and ")" in text[end:] else end
