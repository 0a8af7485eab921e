"""Extract the labels of a column's codes. A code is a value that occurs, and its label is the words beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.semantic.glossary.columns import ColumnNames
from citewell.semantic.glossary.english import content_words
from citewell.semantic.glossary.exclusion_words import leaves_out
from citewell.semantic.glossary.lexicon import Lexicon, values_of
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Field, Value
from citewell.semantic.provenance import Provenance

_MOST_NUMBERED, _LONGEST_LABEL = 20, 7
_WORD = re.compile(r"(?<![\w.-])-?\w+(?:[-.]\w+)*")
_IS = re.compile(r"[\"”']?(?: ?[=:→] ?| [-–—] | (?:is|are|means|stands for|for|indicates|denotes|covers) )")
_IS_CODED = re.compile(r" (?:is|are) (?:coded|recorded|marked)(?: as)? $")
_LABEL_ENDS = re.compile(r"[;:.](?!\w)| [-–—] |, (?!or |also )| (?:which|where|because|and (?:is|are|must|should))\b")
_LEADS_ON = re.compile(r" (?:and|or) (?:\w+ )?[\"“']?$|[ ,/(\"“']{1,4}$")
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
_OR = re.compile(r",? (?:or|(?:also |often )?(?:called|known as)) |^or | / ")
_OPENS = re.compile(r"[,:;)]|\b(?:[Tt]he|an?|our|is|are|and|or)\b")


class Code(NamedTuple):
    field: Field
    value: Value
    names: list[str]
    source: Provenance


def codes_in(statements: Sequence[Statement], lexicon: Lexicon, columns: ColumnNames) -> Iterator[Code]:
    owners: defaultdict[str, dict[Field, Value]] = defaultdict(dict)
    for each in lexicon.facts:
        if not each.column.numeric or (each.column.type == "BIGINT" and each.column.distinct <= _MOST_NUMBERED):
            for code, value in values_of(each).items():
                # A plain word needs no label, and "Leeds is our oldest shop" gives none.
                if len(code) < 3 or not code.isalpha() or code.isupper():
                    owners[code][each] = value
    listed: defaultdict[object, set[str]] = defaultdict(set)
    for statement in statements:
        listed[statement.source.passage, statement.context].add(statement.label)
    for statement in statements:
        text = f"{statement.label} = {statement.text}" if statement.label and not statement.in_entry else statement.text
        about = statement.fields or columns.mentioned(f"{text} {statement.context}")
        found = [word for word in _WORD.finditer(text) if word[0] in owners]
        for code, label in _labels(text, found):
            labels, fields = listed[statement.source.passage, statement.context], owners[code]
            # A bare 1 or A could be any column's, so it needs its column named nearby, or all of its values listed.
            meant = [each for each in fields if each in about]
            meant = meant or [each for each in fields if len(code) > 1 and not each.column.numeric]
            meant = meant or [each for each in fields if not about and labels.issuperset(values_of(each))]
            if names := spellings(label):
                yield from (Code(each, fields[each], names, statement.source) for each in meant)


def _labels(text: str, found: Sequence[re.Match[str]]) -> Iterator[tuple[str, str]]:
    """Yield the code and the label of "V1 = new", "V1 (new)", "new (V1)" and "new is coded V1"."""
    edges = [0, *(edge for each in found for edge in each.span()), len(text)]
    gaps = [text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    labelled = False
    for each, before, after in zip(found, gaps, gaps[1:], strict=False):
        verb, label = _IS.match(after), ""
        is_listed = each is not found[0] and not labelled and before.strip() in (",", "and", "or", "to", "-")
        if before.endswith("(") and after.startswith(")"):
            label = _OPENS.split(before[:-1])[-1]
        elif after.startswith(" (") and ")" in after:
            label = after[2:].partition(")")[0]
        elif verb and not is_listed and not (verb[0].strip() in "-–—" and before.strip()[-1:].isalpha()):
            label = after[verb.end() :]
            label = label if each is found[-1] else _LEADS_ON.sub("", label)
        elif coded := _IS_CODED.search(before):
            label = _OPENS.split(before[: coded.start()])[-1]
        labelled = bool(label)
        end = _LABEL_ENDS.search(_BRACKETS.sub(lambda aside: "_" * len(aside[0]), label))
        label = label[: end.start() if end else None]
        if not leaves_out(label):
            yield each[0], label


def spellings(name: str) -> list[str]:
    """Return the names in "void, also called VD (voided)". A list in brackets names parts, not the whole."""
    asides = [each for each in _BRACKETS.findall(name) if "," not in each and " and " not in each]
    names = []
    for said in (each for part in (_BRACKETS.sub("", name), *asides) for each in _OR.split(part)):
        words = said.strip(" \"“”'.,").split()
        words = words[1:] if words[1:] and words[0].lower() in ("the", "a", "an", "our") else words
        spelled = " ".join(words).strip("\"“”'")
        is_a_name = content_words(spelled) or (spelled.isupper() and len(spelled) > 1)
        if is_a_name and len(words) <= _LONGEST_LABEL and spelled.lower() not in ("yes", "true", "false"):
            names.append(spelled)
    return names
