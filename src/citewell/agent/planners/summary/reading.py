"""The first step of a summary: go through the sources, and keep what is to be quoted or shown to a chat model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from math import ceil
from typing import Any

from citewell.agent.messages import one_line
from citewell.agent.planners.extractive.quoting import Excerpt
from citewell.agent.planners.jobs import JobContext
from citewell.agent.planners.source_names import EVERYTHING
from citewell.agent.planners.summary.extraction import key_sentences, length_for
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.browsing import BoundedTool
from citewell.agent.tools.documents import evidence_of, passages_from
from citewell.agent.tools.timeouts import raise_if_cancelled
from citewell.models.chat.protocol import ToolSpec
from citewell.tables import Table, data_tables
from citewell.text import counted

READ_SOURCES = "read_sources"

_MOST_SOURCES, _MOST_PASSAGES = 2000, 20_000
_MOST_TABLES, _MOST_COLUMNS, _HITS, _LEAST_SHARE = 20, 15, 16, 0.02
_PROSE = 200
"""Records whose longest line has this many characters are documents. Others are a table's rows."""


class ReadSources(BoundedTool):
    spec = ToolSpec(
        READ_SOURCES,
        "Go through whole documents, and pick their key sentences.",
        {"type": "object", "properties": {"source": {"type": "string"}, "focus": {"type": "string"}}},
    )

    def __init__(self, context: JobContext, name: str, sources: Sequence[str], focus: str) -> None:
        super().__init__(context.views.searched)
        self._context, self._name, self._focus = context, name, focus
        self.sources = sources
        self.passages: list[ToolEvidence] = []
        """All that a summary may be made from."""
        self.tables: list[ToolEvidence] = []
        self.excerpts: list[Excerpt] = []
        self.length = 0
        """How many sentences the summary should have."""
        self.is_sample = False

    def key_sentences(self, count: int) -> list[Excerpt]:
        return key_sentences(self.passages, count, self._context.models, focus=self._focus, checkpoint=self._checkpoint)

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        self.passages = self._on_focus() if self._focus else list(self._read())
        self.length = length_for(self.passages)
        self.excerpts = self.key_sentences(self.length)
        quoted = {excerpt.evidence.id: excerpt.evidence for excerpt in self.excerpts}
        return ToolResult(evidence=(*quoted.values(), *self.tables))

    def _read(self) -> Iterator[ToolEvidence]:
        view, sampled = self._view, self.sources[:: ceil(len(self.sources) / _MOST_SOURCES)]
        tables: dict[str, list[Table]] = {}
        for table in data_tables(view.tables()):
            tables.setdefault(table.source, []).append(table)
        self.is_sample = len(sampled) < len(self.sources)
        for source in sampled:
            self._checkpoint()
            if source in tables:
                self.tables += map(_described, tables[source][: _MOST_TABLES - len(self.tables)])
                lines = (line for passage in view.in_source(source, limit=20) for line in passage.text.splitlines())
                if max(map(len, lines), default=0) < _PROSE:
                    continue
            records = (list(run) for _, run in groupby(passages_from(view, source), lambda passage: passage.document))
            for record in islice(records, _MOST_PASSAGES // len(sampled)):
                yield from (evidence_of(view, passage) for passage in record)
            self.is_sample |= next(records, None) is not None

    def _on_focus(self) -> list[ToolEvidence]:
        """Return the passages that search finds for the focus, in the order of their sources."""
        from citewell.search import Searcher

        view = (
            self._view
            if self._name == EVERYTHING
            else self._view.narrowed(path=self._name, also=frozenset(self.sources))
        )
        wanted = set(self.sources)
        hits = Searcher(view, self._context.models).find(self._focus, k=_HITS, follow=False)
        hits = [hit for hit in hits if hit.passage.source in wanted]
        best = max((hit.score for hit in hits), default=0)
        kept = sorted(
            (h for h in hits if h.score >= _LEAST_SHARE * best), key=lambda h: (h.passage.source, h.passage.number)
        )
        return [replace(evidence_of(view, hit.passage), score=hit.score / (best or 1)) for hit in kept]

    def _checkpoint(self) -> None:
        raise_if_cancelled(self._context.trace.cancel)


def _described(table: Table) -> ToolEvidence:
    names = [one_line(column.name, 60) for column in table.columns]
    more = f" and {len(names) - _MOST_COLUMNS} more" if names[_MOST_COLUMNS:] else ""
    title = one_line(f"{table.source} ({table.sheet})" if table.sheet else table.source, 200)
    columns = ", ".join(names[:_MOST_COLUMNS]) + more
    text = f"{title} is a table of {counted(table.rows, 'row')}, with the columns {columns}."
    return ToolEvidence(
        kind="tool", id=f"{table.name}#0", source=table.source, title=title, text=text, basis=(table.fingerprint,)
    )
