"""Fill a grid's rows in order, with a bounded pool of threads. Each cell is a run of the loop."""

import contextvars
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import NamedTuple

from citewell.agent.answer import Answer
from citewell.agent.loop import Loop
from citewell.agent.planners.grid.cells import Cell, CellCache, CellReader
from citewell.agent.planners.grid.documents import GridDocument, label
from citewell.agent.planners.grid.planner import EMPTY, CellPlanner, ReadPassage, SearchDocument
from citewell.agent.planners.jobs import JobContext
from citewell.agent.postprocess.build_answer import to_answer
from citewell.agent.protocol import State
from citewell.agent.runs.trace import Trace
from citewell.agent.tools.base import Tool
from citewell.agent.tools.timeouts import CancelledError
from citewell.agent.types import Usage

_POLL_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class Row:
    """One document's answers, in the order of the questions. An empty cell is an answer that abstains."""

    source: str
    answers: list[Answer]
    record: str | None = None
    """Which of the source's documents it is, in a file of several."""

    @property
    def label(self) -> str:
        return label(self.source, self.record)


class FilledCell(NamedTuple):
    answer: Answer
    cell: Cell | None
    """As much of it as passed the gate."""
    cached: bool


def is_settled(answer: Answer) -> bool:
    """Whether its document was read to the end, so that an empty cell means that the document does not say."""
    return not answer.abstained or answer.stop in ("not_found", "unsupported")


class GridFiller:
    def __init__(self, context: JobContext, reader: CellReader, cache: CellCache | None, threads: int) -> None:
        self._context, self._reader, self._cache, self._threads = context, reader, cache, threads
        self._stop = threading.Event()

    def rows(
        self, documents: Iterable[GridDocument], questions: Sequence[str]
    ) -> Generator[tuple[GridDocument, list[FilledCell]], None, None]:
        """Yield each document with its cells, holding only a few in memory. Raises CancelledError."""
        waiting: deque[tuple[GridDocument, list[Future[FilledCell]]]] = deque()
        pool = ThreadPoolExecutor(self._threads, thread_name_prefix="citewell-grid")
        try:
            for document in documents:
                cells = [pool.submit(contextvars.copy_context().run, self._fill, document, each) for each in questions]
                waiting.append((document, cells))
                if len(waiting) >= 2 * self._threads:
                    yield self._finished(*waiting.popleft())
            while waiting:
                yield self._finished(*waiting.popleft())
        finally:
            self._stop.set()
            pool.shutdown(cancel_futures=True)

    def _finished(
        self, document: GridDocument, cells: list[Future[FilledCell]]
    ) -> tuple[GridDocument, list[FilledCell]]:
        while not self._context.trace.cancel.is_set():
            if not wait(cells, _POLL_SECONDS).not_done:
                return document, [cell.result() for cell in cells]
        raise CancelledError

    def _fill(self, document: GridDocument, question: str) -> FilledCell:
        context, reader, started = self._context, self._reader, time.monotonic()
        options, view, trace = context.options, context.views.searched, Trace(cancel=self._stop)
        tools: list[Tool] = [
            SearchDocument(view, document, context.models, reader.passages),
            ReadPassage(view, document),
        ]
        state = State(question=question, view=view, tools={t.spec.name: t for t in tools}, budget=options["budget"])
        state.min_confidence = reader.min_confidence if options["min_confidence"] is None else options["min_confidence"]
        planner = CellPlanner(document, reader, self._cache, trace)
        loop = Loop(planner, state, trace, context.models, checks=options["checks"])
        outcome = loop.run()
        usage = Usage(
            steps=loop.turns,
            searches=loop.tools.searches,
            input_tokens=trace.input_tokens,
            output_tokens=trace.output_tokens,
            seconds=round(time.monotonic() - started, 3),
        )
        answer = to_answer(outcome, state, steps=trace.steps, usage=usage, run_id="")
        if answer.abstained or planner.cell is None:
            return FilledCell(replace(answer, text=EMPTY) if is_settled(answer) else answer, None, planner.cached)
        return FilledCell(answer, planner.cell if answer.short else planner.cell._replace(short=None), planner.cached)
