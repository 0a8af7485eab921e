"""Tell the passage that is clause 4.2 from those that only refer to it."""

import re

from citewell.types import Passage

_LABEL = r"(?:\b(?:annex|appendix|article|art\.|chapter|clause|item|para|paragraph|rule|schedule|section|sec\.)s?|§§?)"
_NUMBER = r"\d{1,4}[a-z]?(?:\.\d{1,3}){0,5}"
_ASKED = re.compile(rf"(?:{_LABEL} ?|^(?=\d+\.\d[\d.]*\W*$))({_NUMBER})(?!\w)", re.IGNORECASE)
_INDENT = r"[ *#>-]{0,12}"
_NUMBERED = re.compile(rf"^{_INDENT}(?:{_LABEL} ?|(?=\d+[a-z]?\.))({_NUMBER})(?!\w)", re.IGNORECASE | re.MULTILINE)
_MOST = 4


def clauses_in(text: str) -> list[str]:
    """Return the numbers of the clauses that a query asks for."""
    return list(dict.fromkeys(number.lower() for number in _ASKED.findall(text)))[:_MOST]


def without_clauses(text: str) -> str:
    return _ASKED.sub(" ", text)


def clause_span(passage: Passage, number: str) -> tuple[int, int] | None:
    """Return the part of its text that is the clause, with its subclauses, if `number` opens a heading or a line.

    On a line, a plain number needs a label or a subclause: any list has an item 3.
    """
    plain, text = re.escape(number), passage.text
    own = rf"{plain}(?!\w|\.\d)"
    if re.search(rf"(?:^| > )(?:{_LABEL} ?)?{own}", passage.section, re.IGNORECASE):
        return passage.lead, len(text)
    bare = own if "." in number else rf"{own}(?=.*?(?<!\s)\s++{plain}\.1(?!\d))"
    opening = re.search(rf"^{_INDENT}({_LABEL} ?{own}|{bare})", text, re.IGNORECASE | re.MULTILINE)
    if opening is None:
        return None
    following = (found for found in _NUMBERED.finditer(text, opening.end()) if not found[1].startswith(f"{number}."))
    return opening.start(1), len(text[: next((found.start() for found in following), len(text))].rstrip())
