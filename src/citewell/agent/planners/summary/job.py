"""The job: find the sources, and choose the planner."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from citewell.agent.llm.cited_sentences import SentenceWriter
from citewell.agent.planners.jobs import Job, JobContext, Setup
from citewell.agent.planners.source_names import checked_name, not_found, shown_name, sources_named
from citewell.agent.planners.summary.extractive import ExtractivePlanner
from citewell.agent.planners.summary.map_reduce import MapReducePlanner, ReadPart, tokens_for_material
from citewell.agent.planners.summary.reading import READ_SOURCES, ReadSources
from citewell.agent.protocol import Call
from citewell.errors import UsageError
from citewell.text import clean

LONGEST_FOCUS = 500


@dataclass(frozen=True)
class Summarize(Job):
    """Of a source, a folder or a pattern."""

    name = "summarize"
    source: str
    focus: str = ""

    @classmethod
    def of(cls, source: str | Path, focus: str | None = None) -> Self:
        if not isinstance(focus, str | None) or len(focus or "") > LONGEST_FOCUS:
            raise UsageError(f"a focus is a few words, such as 'pricing', of at most {LONGEST_FOCUS} characters.")
        return cls(checked_name(source), " ".join(clean(focus or "").split()))

    @property
    def question(self) -> str:
        return f"Summarise {shown_name(self.source)}" + (f", with a focus on {self.focus}" if self.focus else "")

    def set_up(self, context: JobContext) -> Setup:
        if not (sources := sources_named(self.source, context.views.searched)):
            raise not_found(self.source)
        reader = ReadSources(context, self.source, sources, self.focus)
        arguments = {"source": self.source} | ({"focus": self.focus} if self.focus else {})
        extractive = ExtractivePlanner(reader, Call(READ_SOURCES, arguments))
        if context.model is None:
            return Setup(extractive, [reader], sources=sources)
        writer = SentenceWriter(context.model, context.trace)
        notes = ReadPart(context, writer, self.focus)
        planner = MapReducePlanner(reader, notes, extractive, tokens=tokens_for_material(context, writer))
        return Setup(planner, [reader, notes], sources=sources)
