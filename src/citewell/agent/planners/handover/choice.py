"""From a request to a job. One whose documents cannot be found mostly stays an ordinary question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal

from citewell.agent.planners.diff import Diff
from citewell.agent.planners.grid.job import GridJob
from citewell.agent.planners.handover.documents import DocumentFinder
from citewell.agent.planners.handover.requests import JobIntent, is_path, request_in
from citewell.agent.planners.jobs import Job, JobContext, RefusalPlanner, Setup
from citewell.agent.planners.source_names import EVERYTHING, shown_name
from citewell.agent.planners.summary import Summarize
from citewell.agent.questions import SOURCE_TERMS, small_talk
from citewell.agent.runs.record import Run
from citewell.agent.types import Choice
from citewell.errors import ModelError, UsageError
from citewell.models.local import is_local
from citewell.tables import data_tables
from citewell.text import STOP_WORDS, terms
from citewell.verify.segments import topics

RESEARCH: Final = "research"

_MOST_ROWS, _MOST_CHOICES = 50, 6
_QUOTES = "'‘’"
_WHICH = "I cannot tell which document you mean. Name it by its path, or ask for a summary of all the documents."
_NO_REPORT = "A report needs a chat model on a server. Name one, as in --model ollama:NAME, or ask for a summary."


@dataclass(frozen=True)
class _Declined(Job):
    name = "declined"
    why: str
    among: Sequence[str] = ()
    """The documents that a summary may have been meant of."""
    focus: str = ""

    @property
    def question(self) -> str:
        return self.why

    def set_up(self, context: JobContext) -> Setup:
        focus = f" with a focus on {self.focus}" if self.focus else ""
        choices = tuple(Choice(source, f"Summarise this document{focus}", source) for source in self.among)
        return Setup(RefusalPlanner(self.why, choices), sources=self.among)


@dataclass(frozen=True)
class _EachOf(Job):
    """A grid of one question, over some of the sources."""

    name = "each of"
    asked: str
    sources: Sequence[str]

    @property
    def question(self) -> str:
        return self.asked

    def set_up(self, context: JobContext) -> Setup:
        chosen = context.views.searched.narrowed(path=tuple(self.sources), also=frozenset(self.sources))
        setup = GridJob([self.asked]).set_up(replace(context, views=context.views._replace(searched=chosen)))
        return replace(setup, sources=self.sources)


def job_for_question(question: str, earlier: Sequence[Run], context: JobContext) -> Job | Literal["research"] | None:
    """Return the job that a question calls for, or the research strategy, or None for an ordinary question."""
    options = context.options
    if (
        options["tools"]
        or (context.model and (options["strategy"] != "auto" or options["routing"]))
        or small_talk(question)
    ):
        return None
    try:
        request = request_in(question, context.models)
    except ModelError:  # The run reports it, if it needs the encoder too.
        return None
    if request.intent == "other" or not context.views.searched.count():
        return None
    documents = DocumentFinder(context.views.searched, context.models)
    if any(map(is_path, request.words)):
        request = _with_whole_paths(question, documents, context)
    choice = _Choice(request, documents, earlier, context)
    if request.intent == "report" and request.span("focus", "name"):
        return RESEARCH if context.model and not is_local(context.model.name) else _Declined(_NO_REPORT)
    choose = {"summarize": choice.summary, "changes": choice.changes, "compare": choice.comparison, "grid": choice.grid}
    return choose[request.intent]() if request.intent in choose else None


def _with_whole_paths(question: str, documents: DocumentFinder, context: JobContext) -> JobIntent:
    """Read the question again, with each source that it spells out as one word."""
    spelled = documents.spelled_out(question)
    stand_ins = {f"source{at}.pdf": source for at, (_, _, source) in enumerate(spelled)}
    for stand_in, (start, end, _) in reversed(list(zip(stand_ins, spelled, strict=True))):
        question = f"{question[:start].rstrip(_QUOTES)} {stand_in} {question[end:].lstrip(_QUOTES)}"
    request = request_in(question, context.models)
    return request._replace(words=[stand_ins.get(word, word) for word in request.words])


class _Choice:
    def __init__(
        self, request: JobIntent, documents: DocumentFinder, earlier: Sequence[Run], context: JobContext
    ) -> None:
        self._request, self._documents, self._earlier, self._context = request, documents, earlier, context
        self._places = request.span("name", "kind", "all")
        content = [at for at in request.span("focus") if topics(request.words[at])]
        self._focus = request.said(list(range(content[0], content[-1] + 1))) if content else ""
        self._paths = [word for word in request.words if word in documents.sources or is_path(word)]

    def summary(self) -> Job | None:
        request, is_built_in = self._request, self._context.model is None
        found = self._resolved(self._places)
        if not found and not request.span("name"):
            found = self._referred_to()
        if not found and request.span("name") and request.span("kind") and not self._paths:
            found = list(filter(None, [self._documents.about(request.said(request.span("name")))]))
        if len(found) == 1:
            return Summarize.of(found[0], self._focus)
        if 1 < len(found) <= _MOST_CHOICES and request.span("kind") and not self._paths:
            return _Declined(f"Which document do you mean: {' or '.join(map(shown_name, found))}?", found, self._focus)
        if not is_built_in:
            return None
        if self._paths or not (request.span("name") or self._focus):
            return _Declined(_WHICH)
        if request.words[-1] == "?":  # A question about a subject that is no document has an answer of its own.
            return None
        return Summarize.of(EVERYTHING, request.said(request.span("name", "kind", "focus")))

    def changes(self) -> Job | None:
        if len(self._paths) == 2:
            return self.comparison()
        request = self._request
        found = self._resolved(self._places)
        if not (found or request.span("name")):
            found = self._referred_to() if self._earlier or request.span("kind") else [EVERYTHING]
        # "Since 2019" and "to the fees" are for the documents' own words to answer.
        numbers = re.findall(r"\d{1,9}", request.said(request.span("since")))
        if len(found) != 1 or self._focus or numbers[1:]:
            return None
        try:
            job = Diff.of(found[0], since_version=int(numbers[0]) if numbers else None)
            return job if job.sides(self._context)[0] or self._paths else None
        except UsageError:
            return None

    def comparison(self) -> Job | None:
        """Two documents that are not editions of one are compared line by line only if their paths are given."""
        if self._focus:
            return None
        if len(self._paths) == 2 and all(map(self._documents.at_path, self._paths)):
            return Diff.of(self._paths[0], self._paths[1])
        places, roles = self._places, self._request.roles
        for cut in (at for at in range(1, len(places) - 1) if roles[places[at]] == "none"):
            before, after = places[:cut], places[cut + 1 :]
            # In "the 2030 and 2031 leave policies", the last words name both.
            for one in (self._resolved(before), self._resolved([*before, *after[1:]])):
                other = self._resolved(after)
                if len(one) == len(other) == 1 and one != other and self._documents.are_editions(*one, *other):
                    return Diff.of(one[0], other[0])
        return None

    def grid(self) -> Job | None:
        """A question about each row of a table is the analyst's."""
        request, documents = self._request, self._documents
        first = [at for at in self._places if at not in request.span("focus")]
        kind = request.said([at for at in first if request.roles[at] != "none"])
        sources = documents.sources if kind and SOURCE_TERMS.issuperset(terms(kind)) else documents.having(kind)
        tables = {table.source for table in data_tables(self._context.views.searched.tables())}
        if self._focus and 1 < len(sources) <= _MOST_ROWS and tables.isdisjoint(sources):
            asked = request.said(request.span("focus")).rstrip("?.")
            return _EachOf(f"{asked[0].upper()}{asked[1:]}?", sources)
        return None

    def _resolved(self, places: list[int]) -> list[str]:
        """Return what these words may name: sources, or one folder."""
        request = self._request
        if paths := [request.words[at] for at in places if request.words[at] in self._paths]:
            return list(filter(None, map(self._documents.at_path, paths)))
        name = [at for at in places if request.roles[at] == "name" and request.words[at].lower() not in STOP_WORDS]
        is_all = any(request.roles[at] == "all" for at in places)
        if not name:
            # The tagger may have missed a name that it has never seen.
            before = (
                [places[0] - 1, *places] if places and places[0] > 1 and topics(request.words[places[0] - 1]) else []
            )
            return self._documents.named(request.said(before)) or [EVERYTHING] * is_all
        whole = [at for at in places if request.roles[at] != "none"]
        return self._documents.named(request.said(whole)) or self._documents.named(request.said(name))

    def _referred_to(self) -> list[str]:
        """Return what "this paper" may mean: the only source, those of the last answer, or one of that kind."""
        sources, request = self._documents.sources, self._request
        cited = {each.source for run in self._earlier[-1:] for each in run.answer.citations if each.kind == "passage"}
        if len(sources) == 1:
            return sources
        return sorted(cited.intersection(sources)) or self._documents.named(request.said(request.span("kind")))
