"""The view model of a report: what it says of one answer, whatever its format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple, Protocol

from citewell.agent.messages import without_marks
from citewell.agent.render import markup
from citewell.agent.tools.tables import CHART, PYTHON
from citewell.agent.types import Citation, Step
from citewell.sandbox.results import Chart
from citewell.text import CODE_BLOCK

_DOUBTFUL = 1 / 3
_LOW_CONFIDENCE = "Low confidence. Check that the source answers your question."
_SECTION = re.compile(rf"{CODE_BLOCK.pattern}|^(?P<heading>)(?=## )", re.M)


class Renderable(Protocol):
    """The fields of an `Answer` that are rendered. `Answer.to_markdown` imports this package, so it cannot be named."""

    @property
    def text(self) -> str: ...
    @property
    def abstained(self) -> bool: ...
    @property
    def confidence(self) -> float: ...
    @property
    def citations(self) -> Sequence[Citation]: ...
    @property
    def caveats(self) -> Sequence[str]: ...
    @property
    def charts(self) -> Sequence[Chart]: ...
    @property
    def steps(self) -> Sequence[Step]: ...
    @property
    def version(self) -> int: ...
    @property
    def run_id(self) -> str: ...


class Section(NamedTuple):
    markdown: str
    charts: list[Chart]


class ReportSource(NamedTuple):
    number: int
    place: str
    markdown: str
    """Its quotation, or its result."""
    query: str | None


@dataclass(frozen=True, slots=True)
class ReportEntry:
    question: str
    """As it reads without the conversation."""
    answer: Renderable
    time: str = ""

    @property
    def title(self) -> str:
        return without_marks(markup.on_one_line(self.question))

    @property
    def warning(self) -> str:
        return _LOW_CONFIDENCE if self.answer.citations and self.answer.confidence < _DOUBTFUL else ""

    @property
    def markdown(self) -> str:
        """A refusal is the program's own words and the names of files, so nothing in it is markup."""
        return markup.literal(self.answer.text) if self.answer.abstained else markup.prose(self.answer.text)

    @property
    def sections(self) -> list[Section]:
        """The text under headings. Each chart follows the section that cites its query most, or else the last one."""
        text = self.markdown if self.markdown.startswith("## ") else f"## Findings\n\n{self.markdown}"
        starts = [found.start() for found in _SECTION.finditer(text) if found["heading"] is not None]
        sections = [Section(text[start:end].strip(), []) for start, end in zip_longest(starts, starts[1:])]
        for chart in self.answer.charts:
            marks = self._marks_of(chart)
            max(sections[::-1], key=lambda section: sum(map(section.markdown.count, marks))).charts.append(chart)
        return sections

    @property
    def caveats(self) -> list[str]:
        return [markup.on_one_line(caveat) for caveat in self.answer.caveats]

    @property
    def sources(self) -> list[ReportSource]:
        return [ReportSource(each.number, _place(each), _words(each), each.query) for each in self.answer.citations]

    @property
    def origin(self) -> str:
        day = f", on {self.time[:10]}" if self.time else ""
        return f"From version {self.answer.version} of the library{day}, run {self.answer.run_id}."

    def caption(self, chart: Chart) -> str:
        """Return what a chart shows, and where its figures are from."""
        queries = (str(step.arguments.get("query")) for step in self._drawing(chart))
        source = "".join(self._marks_of(chart)) or without_marks(next(queries, ""))
        return markup.on_one_line(without_marks(chart.description) + f" Source: {source}" * bool(source))

    def _marks_of(self, chart: Chart) -> list[str]:
        ids = [id for step in self._drawing(chart) for id in step.found]
        return [f"[{citation.number}]" for citation in self.answer.citations if citation.id in ids]

    def _drawing(self, chart: Chart) -> list[Step]:
        """Return the step that drew it, if that can be told. A later chart replaces one of the same title."""
        drew = (step for step in self.answer.steps if step.tool == CHART and not step.failed)
        return [step for step in drew if step.arguments.get("title") == chart.title][-1:]


def _place(citation: Citation) -> str:
    """The analyst titles a result by what it computed, which leaves out what from."""
    tables = citation.section or citation.source
    unnamed = citation.kind == "query" and tables not in citation.place
    return without_marks(markup.on_one_line(f"{citation.place} (from {tables})" if unnamed else citation.place))


def _words(citation: Citation) -> str:
    if not citation.query:
        return markup.quotation(citation.quote)
    return markup.code(citation.quote) if citation.id.startswith(f"{PYTHON}#") else markup.result(citation.quote)
