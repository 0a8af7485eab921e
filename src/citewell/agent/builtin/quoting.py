"""Choose the words of a passage that support an answer, and write them for a person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citewell.agent.tools.base import Evidence
from citewell.agent.wording import as_quotation
from citewell.verify.focus import Unit
from citewell.verify.quantities import find_quantities

_LIMIT = re.compile(r"\b(?:up to|at least|at most|within|(?:no )?(?:more|less) than) $", re.I)
_MARKER = re.compile(r" *(?:([-*+•])|(\d{1,3})[.)]) +")
_LONGEST_AMOUNT = 8


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The words `evidence.text[start:end]`."""

    evidence: Evidence
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.evidence.text[self.start : self.end]

    def written(self) -> str:
        """Return it in quotation marks with its citation, and a list as a list."""
        source, mark = self.evidence.text, f" [{self.evidence.id}]"
        first = source.rfind("\n", 0, self.start) + 1
        lines = source[first if _MARKER.fullmatch(source, first, self.start) else self.start : self.end].split("\n")
        if sum(bool(_MARKER.match(line)) for line in lines) < 2:
            return as_quotation(self.text) + mark
        blocks: list[tuple[str, str]] = []
        for line in filter(str.strip, lines):
            if marker := _MARKER.match(line):
                blocks.append(("- " if marker[1] else f"{marker[2]}. ", line[marker.end() :]))
            elif blocks and not blocks[-1][0]:
                blocks[-1] = ("", f"{blocks[-1][1]}\n{line}")
            else:
                blocks.append(("", line))
        return "\n".join(bullet + as_quotation(text) + mark for bullet, text in blocks if any(map(str.isalnum, text)))


def around(evidence: Evidence, units: Sequence[Unit], anchor: int, *, length: int, whole: bool = False) -> Excerpt:
    """Return a unit with as much of its paragraph or list as `length` allows; with `whole`, of its passage.

    The words around an answer often hold its condition or its exception.
    """

    def gap(place: int) -> str:
        return evidence.text[units[place].end : units[place + 1].start]

    def joins(place: int) -> bool:
        """Whether the unit after `place` goes on with the same thought."""
        leads_on = units[place].text.endswith(":") or units[place + 1].opener is not None
        return whole or leads_on or "\n\n" not in gap(place)

    def fits(first: int, last: int) -> bool:
        return first >= 0 and last < len(units) and units[last].end - units[first].start <= length

    first = last = anchor
    while True:
        size = last - first
        for _ in range(2):  # What follows a sentence qualifies it more often than what precedes it.
            last += fits(first, last + 1) and joins(last)
        # Earlier items of a list are about other things, and would keep the answer waiting.
        is_sibling = first > 0 and not whole and units[first - 1].opener and "\n" in gap(first - 1)
        first -= fits(first - 1, last) and joins(first - 1) and not is_sibling
        if last - first == size:
            return Excerpt(evidence, units[first].start, units[last].end)


def as_amount(span: str, text: str) -> str:
    """Return the one amount in `span` with the limit and the unit that `text` gives it: "up to 5 days" for "5"."""
    at = re.search(rf"(?<![\w.,]){re.escape(span)}(?![\w]|[.,]\d)", text)
    if at is None:
        return span
    (start, end), length = at.span(), len(span.split())
    if not 2 < length <= _LONGEST_AMOUNT:  # Too short to have its unit, or too long to be only an amount.
        amounts = [q for q in find_quantities(text) if q.start < end and start < q.end and not q.loose]
        if len(amounts) != 1 or amounts[0].kind == "date":
            return span
        (amount,) = amounts
        start, end = (amount.start, amount.end) if length > 2 else (min(amount.start, start), max(amount.end, end))
    limit = _LIMIT.search(text, 0, start)
    return text[limit.start() if limit else start : end]


def as_spelled(span: str, text: str) -> str | None:
    """Return the reader's words as `text` spells them, or None if they are not there.

    The reader drops the letters that it has no token for, so the text may have more of those.
    """
    pieces = re.findall(r"[^\W_]|[$€£%]", span)
    odd = r"[^\x00-\x7f]{0,2}"
    found = re.search(
        rf"(?<!\w){odd}" + r"[^a-zA-Z0-9]{0,6}?".join(map(re.escape, pieces)) + rf"{odd}(?!\w)", text, re.I
    )
    if not pieces or not found:
        return None
    spelled = as_quotation(found[0].strip("“”‘’–— "))[1:-1]
    return spelled + ")" * (spelled.count("(") - spelled.count(")"))
