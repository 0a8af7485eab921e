"""A sentence that knows what it is about, and the clauses that it falls into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from citewell.semantic.glossary.lexicon import Source
from citewell.semantic.plan import Field

_FINITE = (
    r"(?:is|are|be|means?|=|do|does|don't|doesn't|aren't|isn't|counts?|stays?|remains?|covers?|shall|should|has to)\b"
)
_CLAUSE = re.compile(
    r"(?:; |,? so (?:that )?|, (?:but|whereas|while|though|although|and(?! (?:is"
    r"|are|so)\b))(?: that)? | but (?=they|it|we)"
    rf"| and that )(?=(?:[^\s,;]+ ){{1,5}}{_FINITE})|, (?:and|but) (?=(?:we|you|they|it) )"
)
_SECOND_DEFINITION = re.compile(r"^(.*\b(?:is|means) .+?) and (?=(?:an?|the) (?:[^\s,;]+ ){1,3}(?:is|means) )", re.I)
_UNSTORED = re.compile(r"([\w -]{3,30}?) (?:ha(?:s|ve) no (?:column|field)|(?:is|are) not (?:stored|a column|in the))")
_REPORTED = re.compile(
    r"^(?:[^\s,;]+ ){0,5}?(?:agreed|confirmed|resolved|decided|noted|reminded \w+"
    r"|explained|said|says|ruled|stressed|note"
    r"|remember|clarified|asked|proposed|insists|added|pointed out|bear in mind) that ",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    source: Source
    paragraph: tuple[str, int]
    fields: tuple[Field, ...] = ()
    """The columns that it is about."""
    describes: bool = False
    """Whether it is the first thing that their entry says."""
    label: str = ""
    """What its line opens with, as a glossary's does, or else the heading or the question right above it."""
    context: str = ""
    """Its heading, and the line that opens its list or table."""
    entry: str = ""
    """The label of its line, whichever of the line's sentences it is."""
    part: bool = False
    """Whether it is only the part of a sentence that describes a column."""

    @property
    def heading(self) -> str:
        return self.context.rpartition("\n")[2]

    @property
    def opener(self) -> str:
        """The line that opens its list or table."""
        return self.context.partition("\n")[0]


def clauses(statements: Sequence[Statement]) -> list[Statement]:
    """Return each clause that has a subject and a verb of its own, as a statement."""
    whole = [each for each in statements if not each.part]
    return [
        replace(each, text=text, label="" if at else each.label, describes=each.describes and not at)
        for each, before in zip(whole, [None, *whole], strict=False)
        for at, text in enumerate(_clauses_of(_with_its_subject(each, before)))
    ]


def _with_its_subject(statement: Statement, before: Statement | None) -> str:
    """After "Discounts have no column", write "They are ..." as "Discounts are ..."."""
    unstored = _UNSTORED.match(before.text) if before and before.paragraph == statement.paragraph else None
    return re.sub(r"^(?:They|It)(?= is| are)", unstored[1], statement.text) if unstored else statement.text


def _clauses_of(text: str) -> list[str]:
    parts = [_REPORTED.sub("", part) for part in _CLAUSE.split(text)]
    return [clause for part in parts for clause in _SECOND_DEFINITION.split(part) if clause] or [text]
