"""Whether a question is one for the tables, and for which of them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.agent.analyst.doubts import Doubt, doubt_about, is_stated, may_want_a_figure
from citewell.agent.analyst.english import AVERAGE, DOINGS, GRAIN, UNITS, key_of, stem, tokens
from citewell.agent.analyst.fillers import filler_explained
from citewell.agent.analyst.glossary import Glossary, glossary_of
from citewell.agent.analyst.lexicon import Source, telling
from citewell.agent.analyst.phrase import Phrase
from citewell.agent.analyst.plan import Field, LookUpError, UnclearError
from citewell.agent.analyst.question import Understanding, understand
from citewell.agent.analyst.sql import compile_plan, joins_used
from citewell.store.view import View
from citewell.tables import Table
from citewell.text import terms

if TYPE_CHECKING:
    from citewell.models import Models

Choice = Understanding | Source | Doubt | None
"""A plan, the one sentence that answers, a reason why there is no plan, or nothing to do with the tables."""

_LONGEST_QUESTION, _MOST_TABLES = 500, 6
_MEANING = re.compile(
    r"[,.?;]? (?:and )?(?:what (?:exactly )?(?:does|do) (.{1,40}?) (?:actually |really |exactly )?(?:mean"
    r"|stand for|measure)"
    r"|how (?:is|do we define) (.{1,40}?)(?: defined| calculated)?)\W*$",
    re.I,
)


def choose(question: str, view: View, models: "Models") -> Choice:
    if len(question) > _LONGEST_QUESTION:
        return None
    meaning = _MEANING.search(question)
    asked = question[: meaning.start()] if meaning else question
    glossaries = [glossary_of(view, table) for table in _nearest(asked, view.tables())]
    glossaries = [glossary for glossary in glossaries if _names_something(asked, glossary)]
    if len(explained := {source for each in glossaries if (source := filler_explained(question, each))}) == 1:
        return explained.pop()
    found, faults = _attempt(asked, glossaries, models, guessing=False)
    if not found and (sure := [f for _, f in faults if f.certain]) and all(isinstance(f, LookUpError) for f in sure):
        return None
    # The models run only for a question that could still turn out to be one for a table.
    hopeful = [
        glossary
        for glossary, fault in faults
        if (fault.words or not fault.certain) and may_want_a_figure(asked, glossary)
    ]
    if not found and hopeful:
        found, again = _attempt(asked, hopeful, models, guessing=True)
        faults = [*again, *(each for each in faults if each[0] not in hopeful)]
    if not found:
        return doubt_about(asked, faults, models) if faults else None
    best = _best(asked, found)
    if isinstance(best, Doubt):
        return best
    glossary = next(glossary for glossary in glossaries if glossary.lexicon.table == best.plan.table)
    if not meaning:
        return None if is_stated(asked, glossary, models) else best
    return _with_meaning(best, meaning[1] or meaning[2], glossary)


def _nearest(question: str, tables: Sequence[Table]) -> list[Table]:
    if len(tables) <= _MOST_TABLES:
        return list(tables)
    asked = set(terms(question))

    def shared(table: Table) -> int:
        texts = (text for c in table.columns for text in (c.name, *(value for value, _ in c.common if not c.numeric)))
        return len(asked.intersection(terms(" ".join(texts)))) + 2 * len(asked.intersection(terms(table.name)))

    return sorted(tables, key=shared, reverse=True)[:_MOST_TABLES]


def _names_something(question: str, glossary: Glossary) -> bool:
    lexicon, said = glossary.lexicon, set(map(stem, telling(tokens(question)))) - DOINGS
    known = lexicon.nouns.union(lexicon.described(lexicon.facts), *map(key_of, glossary.entries))
    summarised = re.search(rf"\b(?:{AVERAGE}|most|fewest|total)\b", question)
    units = {UNITS[word].dimension for word in tokens(question) if word in UNITS} if summarised else set()
    measured_so = any(facts.unit and facts.unit.dimension in units for facts in lexicon.facts.values())
    spans = lexicon.dates and re.search(rf"how many {GRAIN}s .*\b(?:file|data|table|export|log)\b", question, re.I)
    earned = re.match(
        r"how much (?:have|did) we (?:turn|\w+(?: \w+){0,2}\W*$)", question, re.I
    ) and lexicon.of_dimension("money")
    return bool(said & known or measured_so or spans or earned or Phrase(question, lexicon).marks())


def _attempt(
    question: str, glossaries: Sequence[Glossary], models: "Models", *, guessing: bool
) -> tuple[list[Understanding], list[tuple[Glossary, UnclearError]]]:
    found, faults = [], []
    for glossary in glossaries:
        try:
            found.append(understand(question, glossary, models, guessing=guessing))
        except UnclearError as fault:
            faults.append((glossary, fault))
    return found, faults


def _best(question: str, found: Sequence[Understanding]) -> Understanding | Doubt:
    def cost(each: Understanding) -> tuple[int, int, bool]:
        return each.guesses, len(joins_used(each.plan)), not set(key_of(each.plan.table.name)) <= set(key_of(question))

    best = [each for each in found if cost(each) == min(map(cost, found))]
    if len({compile_plan(each.plan) for each in best}) > 1:
        names = " or ".join(each.plan.table.name for each in best)
        return Doubt((f"The question fits more than one table. Name one: {names}.",), final=True)
    return best[0]


def _with_meaning(found: Understanding, name: str, glossary: Glossary) -> Understanding:
    """Put first what the documents say of `name`."""
    sources: list[Source] = []
    for term in Phrase(name, glossary.lexicon).found():
        entry = glossary.lexicon.facts[term.value].sources if isinstance(term.value, Field) else []
        sources += [*term.sources[:1], *entry]
        sources += [s for other in glossary.lexicon.named() if other == term and entry for s in other.sources]
    unknown = () if sources or not telling(name.split()) else (f'No document says what "{name}" means.',)
    return replace(found, sources=tuple(dict.fromkeys((*sources, *found.sources))), caveats=(*found.caveats, *unknown))
