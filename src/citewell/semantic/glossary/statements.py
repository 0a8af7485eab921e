"""Split glossary entries into sentences, each with its provenance and the columns that it is about."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.layout import GlossaryLine
from citewell.semantic.plan import Field
from citewell.semantic.provenance import Provenance
from citewell.text import sentences

_LONGEST = 600
"""No pattern sees more characters than this at once, which keeps reading linear in the text."""
_ENDS_IN_A_CODE = re.compile(r"(?<= )[A-Z](?=\. [A-Z][a-z]* [a-z])")
_DESCRIBES = re.compile(
    r"(?:^|[,;] (?:and )?| and )(?:[Tt]he )?(?:column |field )?[\"“']?([\w.-]+)[\"”']?(?: column| field)?"
    r" (?:is|holds|gives|records|shows|contains|stores|measures|counts|indicates|represents) "
    r"(?=the |an? |how |wh|its |their )"
)
_ASKS_ABOUT = re.compile(r"What (?:is|are|does|counts as) (?:the |an? |our )?(.{1,40}?)(?: mean)?\?")
_YES_OR_NO = re.compile(r"(?=.*\?\Z)(?:Do|Does|Is|Are|Should) (.+?) ((?:be )?(?:count|includ).*)\?")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    source: Provenance
    paragraph: tuple[str, int]
    fields: tuple[Field, ...] = ()
    """The columns whose entry it is in, or is under."""
    label: str = ""
    """The label of its line, if it is that line's first sentence."""
    context: str = ""
    in_entry: bool = False
    describes: bool = False
    """Whether it is the first thing that the entry of `fields` says."""
    in_prose: bool = False
    """Whether it is only the part of a sentence that describes a column, as in "km is the distance, and ..."."""


def statements_in(lines: Iterable[GlossaryLine], columns: ColumnNames) -> list[Statement]:
    found: list[Statement] = []
    for line in lines:
        for statement in _sentences(line):
            if found and found[-1].text.endswith("?") and not found[-1].in_entry and not statement.in_entry:
                statement = _answer(found.pop(), statement)
            elif statement.label.endswith("?"):
                statement = _answer(replace(statement, text=statement.label), statement)
            found += [statement] if statement.in_entry else [*_descriptions(statement, columns), statement]
    return found


def _sentences(line: GlossaryLine) -> Iterator[Statement]:
    offset = line.end - len(line.body)
    # A code at a sentence's end would be taken for an initial.
    for at, (first, last) in enumerate(sentences(_ENDS_IN_A_CODE.sub("0", line.body))):
        span = (line.start, line.end) if line.is_row else (offset + first if at else line.start, offset + last)
        if last - first <= _LONGEST or line.is_entry:
            yield Statement(
                line.body[first:last][:_LONGEST],
                Provenance(line.passage, *span),
                (line.passage.id, line.start if line.is_row or line.is_entry else -line.paragraph - 1),
                line.fields,
                label="" if at else line.label,
                context=line.context,
                in_entry=line.is_entry,
                describes=line.is_entry and not at,
            )


def _answer(question: Statement, answer: Statement) -> Statement:
    """Make one statement of a question and its answer."""
    if question.source.passage == answer.source.passage:
        answer = replace(answer, source=replace(answer.source, start=question.source.start))
    if (asked := _YES_OR_NO.fullmatch(question.text)) and answer.text[:3] in ("No", "No.", "No,"):
        return replace(answer, text=f"{asked[1]} do not {asked[2]}.", label="")
    about = _ASKS_ABOUT.fullmatch(question.text)
    return replace(answer, label=about[1].strip("\"“”'") if about else "")


def _descriptions(statement: Statement, columns: ColumnNames) -> Iterator[Statement]:
    found = [(said, each) for said in _DESCRIBES.finditer(statement.text) if (each := columns.get(said[1]))]
    stops = [*(said.start() for said, _ in found[1:]), None]
    for (said, each), stop in zip(found, stops, strict=False):
        text = statement.text[said.end() : stop]
        yield replace(statement, text=text, fields=(each,), label="", in_entry=True, describes=True, in_prose=True)
