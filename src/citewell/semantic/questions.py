"""Decide whether a question is for the tables, and return its plan or the reason that it has none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from citewell.semantic.ambiguity import (
    ambiguous_tables,
    ambiguous_values,
    guessed_values,
    partial_mention,
    preferred_keys,
    with_polarity,
)
from citewell.semantic.catalog import Catalog, catalog_for, is_prose
from citewell.semantic.explain import plan_in_words
from citewell.semantic.follow_ups import edited
from citewell.semantic.parser.canonical import is_senseless
from citewell.semantic.parser.confidence import coverage
from citewell.semantic.parser.dialect import SqlDialect
from citewell.semantic.parser.grammar import Parse
from citewell.semantic.parser.linking import MOST_WORDS, Graph, SchemaLink, link
from citewell.semantic.parser.literals import words_of
from citewell.semantic.parser.parser import Parses, PlanCandidate, shipped
from citewell.semantic.parser.schema import COLUMNS, ItemKind
from citewell.semantic.parser.vectors import Vectors
from citewell.semantic.plan import UnclearError
from citewell.semantic.planning import Analysis, plan_for
from citewell.semantic.pooling import Outcome, agree, by_query, by_result
from citewell.store.view import View
from citewell.tables import Table, data_tables, unfinished_note

if TYPE_CHECKING:
    from citewell.models import Models

LEAST_CONFIDENCE = 0.55
"""The least confidence at which a plan is run. benchmarks/parser prints what each threshold would give."""
_LEAST_WITH_UNUSED_WORD = 0.85
"""The same for a plan that passes over a word which names no table or column. Below it, two in five are wrong."""
_LONGEST_QUESTION, _MOST_OFFERED = 600, 3
_SEARCH_THRESHOLD, _LIKELY, _POSSIBLE = 0.5, 0.25, 0.15
_VOTE = 0.45
"""What a chat model's plan adds to the confidence. It is too little alone, so the parser must have thought of it."""
_vectors = lru_cache(maxsize=1)(Vectors)

PlanWriter = Callable[[str, str], str]
"""A chat model. It is given the tables in words and a GBNF grammar, and writes the question's plan in that."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a question about the tables has no plan."""

    reason: str
    nearest: tuple[str, ...] = ()
    """The plans that came closest, in words."""
    understood: bool = False
    """Whether the question was understood, and the data or a rule prevents an answer."""
    choices: Mapping[str, str | None] = field(default_factory=dict, hash=False)
    """What the reason asks the user to choose between, each with its source if that tells it from the others."""
    vague: str = ""
    """The question's words that a choice takes the place of."""
    word: str = ""
    """The word that was not understood."""
    plainly: bool = True
    """Whether the question names parts of a table. If not, the user is only told that no document answers it."""
    unfit: frozenset[str] = frozenset()
    """The sources that it must not be answered from, since a quoted row or definition would pass for the figure."""


def analyse(
    question: str, earlier: Sequence[str], view: View, models: "Models", writer: PlanWriter | None = None
) -> Analysis | Refusal | None:
    """Return None for a question that is for the documents. `earlier` are the questions before it, in order."""
    found = None
    if _is_short(question) and any(table.rows for table in data_tables(view.tables())):
        catalog = catalog_for(" ".join([*earlier[-2:], question]), view)
        found = _QuestionAnalyser(catalog, models, writer).read(question, earlier)
    if isinstance(found, Analysis) or not (unfinished := view.unfinished_tables()):
        return found
    return Refusal(
        unfinished_note(unfinished), unfit=frozenset(unfinished).union(found.unfit if found else ()), plainly=False
    )


def analyse_table(question: str, earlier: Sequence[str], table: Table, view: View, models: "Models") -> Analysis | None:
    """Return the plan, if the question is one to compute from this table of a document. Prose may answer any other."""
    found = _is_short(question) and _QuestionAnalyser(catalog_for(question, view, [table]), models).read(
        question, earlier
    )
    return found if isinstance(found, Analysis) else None


def _is_short(question: str) -> bool:
    return len(question) <= _LONGEST_QUESTION and 0 < len(words_of(question)) <= MOST_WORDS


class _QuestionAnalyser:
    def __init__(self, catalog: Catalog, models: "Models", writer: PlanWriter | None = None) -> None:
        self._catalog, self._models, self._writer = catalog, models, writer

    def read(self, question: str, earlier: Sequence[str]) -> Analysis | Refusal | None:
        graph, parses = self._parsed(question)
        parses = _with_meaning(parses)
        if parses.declined["search"] >= _SEARCH_THRESHOLD:
            return None
        outcomes = by_query(self._outcomes(graph, parses, earlier))
        if outcomes[1:] and not _is_confident(outcomes[0][0], graph):
            outcomes = by_result(outcomes, self._catalog)
        if (
            outcomes
            and not _is_confident(outcomes[0][0], graph)
            and (written := self._confirmed_by_model(graph, parses, outcomes))
        ):
            outcomes = [written]
        if not outcomes:
            is_follow_up = parses.candidates and parses.candidates[0].parse.mode == "edit"
            return None if is_follow_up else self._refusal(graph, parses, None, ())
        best, outcome = outcomes[0]
        confident = _is_confident(best, graph)
        if confident and isinstance(outcome, UnclearError):
            return Refusal(str(outcome), understood=True)
        if self._reads_prose(best.parse):
            return None
        if ambiguous := ambiguous_tables(best.parse, graph, self._catalog):
            sources = {name: self._catalog.entries[name].table.source for name in ambiguous}
            return _ask_which(
                "table", sources if len(set(sources.values())) == len(ambiguous) else dict.fromkeys(ambiguous)
            )
        if confident and isinstance(outcome, Analysis):
            if rivals := ambiguous_values(best.parse, graph, self._catalog, self._models):
                which = _ask_which(rivals[0].name, dict.fromkeys(each.names[0] for each in rivals))
                return replace(which, vague=partial_mention(rivals[0], graph))
            caveats = (*outcome.caveats, *_guess_caveats(best, graph))
            return replace(outcome, confidence=round(min(best.confidence, 0.99), 3), caveats=caveats)
        nearest = dict.fromkeys(plan_in_words(each.plan) for _, each in outcomes if isinstance(each, Analysis))
        return self._refusal(graph, parses, best, tuple(nearest)[:_MOST_OFFERED])

    def _confirmed_by_model(self, graph: Graph, parses: Parses, outcomes: Sequence[Outcome]) -> Outcome | None:
        """Have a chat model write the plan. Return the parser's that gives the same answer, if it uses every word."""
        is_follow_up = any(each.parse.mode == "edit" for each in parses.candidates[:1])
        if not self._writer or is_follow_up or max(parses.declined.values()) >= _LIKELY:
            return None
        likely = [*parses.candidates[:1], *(each for each in parses.candidates if each.confidence >= _POSSIBLE)]
        word = outcomes[0][0].unused
        dialect = SqlDialect(graph, [item for each in likely for item in each.parse.items], word)
        text = self._writer(dialect.schema(), dialect.grammar())
        parse, meant = dialect.read(text), dialect.meant(text)
        if parse is None or is_senseless(parse):
            return None
        own = replace(parses, candidates=(PlanCandidate(parse, _VOTE, "", np.empty(0, np.float32)),))
        written = next(self._outcomes(graph, own, ()), None)
        candidate, found = next((o for o in outcomes if written and agree(o, written, self._catalog)), (None, None))
        if not (candidate and isinstance(found, Analysis)):
            return None
        used = [(item.table, item.name) for item in candidate.parse.items]
        if meant and candidate.unused == word and (meant.table, meant.name) in used:
            found = replace(found, caveats=(*found.caveats, f'The word "{word}" was taken to mean {meant.name}.'))
        elif candidate.unused:
            return None
        confidence = min(candidate.confidence + _VOTE, _LEAST_WITH_UNUSED_WORD)
        return (replace(candidate, confidence=confidence, unused=""), found) if confidence >= LEAST_CONFIDENCE else None

    def _parsed(self, question: str) -> tuple[Graph, Parses]:
        graph = link(question, self._catalog.schemas, _vectors(self._models.default_encoder))
        return graph, shipped().parse(graph)

    def _outcomes(self, graph: Graph, parses: Parses, earlier: Sequence[str]) -> Iterator[Outcome]:
        """Yield the candidates that make a plan, or that only the data or a rule prevents."""
        last = self._last(earlier) if any(each.parse.mode == "edit" for each in parses.candidates) else None
        keys = preferred_keys(graph, self._catalog)
        for candidate in parses.candidates:
            parse = candidate.parse
            if parse.mode == "edit" and last is None:
                continue
            if candidate.confidence >= _POSSIBLE:
                parse = with_polarity(parse, graph, self._models)
            try:
                whole = edited(last, parse) if last and parse.mode == "edit" else parse
                analysis = plan_for(whole, self._catalog, self._models, _unused_words(parse, graph), keys)
                is_the_unit = any(each.unit == candidate.unused.lower() for each in analysis.plan.outputs)
                yield replace(candidate, unused="") if is_the_unit else candidate, analysis
            except UnclearError as error:
                if error.certain or candidate.confidence >= LEAST_CONFIDENCE:
                    yield candidate, error

    def _last(self, earlier: Sequence[str]) -> Parse | None:
        """Return the parse of the last question, with the follow-ups that led to it worked in."""
        if not earlier or not _is_short(earlier[-1]):
            return None
        best = next(
            (each.parse for each in self._parsed(earlier[-1])[1].candidates if each.confidence >= LEAST_CONFIDENCE),
            None,
        )
        if best is None or best.mode != "edit":
            return best
        before = self._last(earlier[:-1])
        return before and edited(before, best)

    def _refusal(self, graph: Graph, parses: Parses, best: PlanCandidate | None, nearest: tuple[str, ...]) -> Refusal:
        word = parses.unknown if parses.declined["unknown"] >= _LIKELY or not best else best.unused
        if word:
            reason = f'Nothing in the tables or their definitions accounts for "{word}".'
        elif parses.declined["unsupported"] >= _LIKELY or not best:
            reason = "It asks for something that no plan can work out."
        else:
            reason = "No reading of it stands out."
        entries = self._catalog.entries.values()
        tables = [entry for entry in entries if not any(map(is_prose, entry.table.columns))]
        named = [item.table in {entry.table.name for entry in tables} for item in graph.items]
        plainly = bool(graph.links[:, named][..., [SchemaLink.WHOLE, SchemaLink.RARE]].any())
        pages = [page for entry in tables if entry.glossary for page in entry.glossary.pages]
        unfit = (*(entry.table.source for entry in tables), *(pages if parses.declined["search"] < _POSSIBLE else ()))
        return Refusal(reason, nearest, word=word, plainly=plainly, unfit=frozenset(unfit))

    def _reads_prose(self, parse: Parse) -> bool:
        """Whether it would show a column of passages, which the reader answers from far better."""
        shown = [tree for tree in parse.show if getattr(tree, "kind", None) in COLUMNS]
        return any(is_prose(self._catalog.field(item).column) for item in parse.items if item in shown)


def _ask_which(kind: str, choices: Mapping[str, str | None]) -> Refusal:
    names = " or ".join(f'"{name}"' for name in choices)
    return Refusal(f"Which {kind} do you mean: {names}?", understood=True, choices=choices)


def _is_confident(candidate: PlanCandidate, graph: Graph) -> bool:
    links = graph.links[[word.text == candidate.unused for word in graph.words]]
    known = links[:, [item.kind in (ItemKind.TABLE, *COLUMNS) for item in graph.items]][
        ..., [SchemaLink.WHOLE, SchemaLink.PART]
    ].any()
    return candidate.confidence >= (_LEAST_WITH_UNUSED_WORD if candidate.unused and not known else LEAST_CONFIDENCE)


def _with_meaning(parses: Parses) -> Parses:
    """Answer "What is the fault rate?" with both the figure and its definition, where it could ask for either."""
    best, search = next(iter(parses.candidates), None), parses.declined["search"]
    term = next(iter(best.parse.items), None) if best else None
    if not (best and term and term.kind == ItemKind.MEASURE and best.parse == Parse("show", (term,))):
        return parses
    if min(best.confidence, search) < _LIKELY or best.unused:
        return parses
    both = replace(best, parse=replace(best.parse, meaning=term), confidence=best.confidence + search)
    return replace(parses, candidates=(both,), declined={**parses.declined, "search": 0.0})


def _unused_words(parse: Parse, graph: Graph) -> list[str]:
    """Return the words that are no part of a name or a number. One may be the unit that the answer is wanted in."""
    literals = (item.literal for item in graph.items if item.literal)
    taken = {at for each in literals for at in range(each.first - 1, each.stop + (each.period is None))}
    named = coverage(parse, graph).spelled * graph.links[..., SchemaLink.WHOLE].max(axis=1)
    return [word.text.lower() for at, word in enumerate(graph.words) if not named[at] and at not in taken]


def _guess_caveats(candidate: PlanCandidate, graph: Graph) -> Iterator[str]:
    """Yield a caveat for each value that the question did not spell, and for a word that the plan passes over."""
    for item in guessed_values(candidate.parse, graph):
        yield f'The question was taken to mean the {item.name} "{item.names[0]}".'
    if candidate.unused:
        yield f'The word "{candidate.unused}" has no part in the plan.'
