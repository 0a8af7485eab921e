"""A grid as one run. Its one tool fills the rows, and its answer is the count of cells and the first rows."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from math import inf
from typing import Any, ClassVar

from citewell.agent.answer import Answer
from citewell.agent.budgets import Budget
from citewell.agent.messages import one_line, without_marks
from citewell.agent.options import checked_question
from citewell.agent.planners.grid.cells import CellCache, CellReader
from citewell.agent.planners.grid.documents import GridDocument, documents_in, row_sources
from citewell.agent.planners.grid.extractive import ExtractiveReader
from citewell.agent.planners.grid.prompted import PromptedReader
from citewell.agent.planners.grid.rows import FilledCell, GridFiller, Row, is_settled
from citewell.agent.planners.grid.tables import UNREAD
from citewell.agent.planners.jobs import Job, JobContext, Setup
from citewell.agent.protocol import Action, Call, Draft, State, UseTools
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.basis import of_passage, of_source
from citewell.agent.tools.browsing import BoundedTool
from citewell.errors import CitewellError, UsageError
from citewell.models.chat.protocol import ToolSpec
from citewell.models.local import is_local
from citewell.progress import Progress
from citewell.store.blobs import BlobStore
from citewell.store.grids import CELLS, GRIDS, GridStore, Rows, SavedGrid, table_name
from citewell.text import counted

GRID, ROW = "grid", "row"
MOST_QUESTIONS, MOST_PARALLEL, PARALLEL = 50, 32, 4

_TASK = "Filling the grid"
_ROWS_IN_THE_RUN, _CELL_CHARACTERS, _TITLE_CHARACTERS = 50, 120, 1000


@dataclass(frozen=True)
class GridJob(Job):
    name: ClassVar[str] = GRID

    questions: Sequence[str]
    blobs: Callable[[str], BlobStore] | None = None
    """Where cells are cached. A replay has none, and so reads every cell again."""
    saved_as: str | None = None
    parallel: int = PARALLEL
    on_row: Callable[[Row], object] | None = None
    part: tuple[int, int | None] = (0, None)
    """The start and stop of the rows to fill."""
    rows: list[Row] = field(default_factory=list, init=False)
    """Those that are finished. A step is traced after each one is added."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "questions", checked_questions(self.questions))
        if self.saved_as is not None:
            object.__setattr__(self, "saved_as", table_name(self.saved_as))
        if type(self.parallel) is not int or not 1 <= self.parallel <= MOST_PARALLEL:
            raise UsageError(f"parallel is a number of requests from 1 to {MOST_PARALLEL}, not {self.parallel!r}.")

    @property
    def question(self) -> str:
        return one_line(f"Grid: {' | '.join(self.questions)}", _TITLE_CHARACTERS)

    def stored(self) -> dict[str, Any]:
        return {"name": self.name, "arguments": {"questions": self.questions, "part": self.part}}

    def set_up(self, context: JobContext) -> Setup:
        if self.blobs and self.saved_as:
            GridStore(self.blobs(GRIDS)).require_room(self.saved_as, context.options["caller"])
        tool = _FillGrid(self, context)
        # The user's budget is that of each cell.
        return Setup(_GridPlanner(tool), [tool], Budget(seconds=inf, tokens=sys.maxsize))

    def rows_of(self, run: Answer) -> list[Row]:
        """Return the rows as part of the run that has ended, or raise if that failed as a whole."""
        if run.stop == "model_error":
            raise CitewellError(run.caveats[0])
        return [replace(row, answers=[replace(each, run_id=run.run_id) for each in row.answers]) for row in self.rows]


def checked_questions(questions: Sequence[str]) -> list[str]:
    if not isinstance(questions, list | tuple) or not questions:
        raise UsageError('a grid takes a list of questions, as in ["Notice period?", "Annual fee?"].')
    if len(questions) > MOST_QUESTIONS:
        raise UsageError(f"a grid takes at most {MOST_QUESTIONS} questions, not {len(questions)}. Make two.")
    return [" ".join(checked_question(question).split()) for question in questions]


def shown(answer: Answer) -> str:
    """Return a cell in few words: its short answer or else its quotation, or nothing if the document does not say."""
    if answer.abstained:
        return "" if is_settled(answer) else "(failed)"
    return answer.short or " ".join(answer.citations[0].quote.split())


class _FillGrid(BoundedTool):
    spec = ToolSpec(GRID, "Put the questions to every document.", {"type": "object", "properties": {}})

    def __init__(self, grid: GridJob, context: JobContext) -> None:
        super().__init__(context.views.searched)
        self._grid, self._context = grid, context
        self.summary = self.table = ""

    def _result(self, arguments: Mapping[str, Any], offset: int) -> ToolResult:
        grid, report, total = self._grid, self._context.models.on_progress, len(row_sources(self._view))
        done: set[str] = set()
        basis: list[str] = []
        stored: Rows = {}
        report(Progress(_TASK, 0, total, "files"))
        try:
            with closing(self._filler().rows(self._documents(), grid.questions)) as rows:
                for document, cells in rows:
                    done.add(document.source)
                    basis += [of_source(document.source), of_passage(document.passages[0])]
                    stored[document.key] = [each.cell if is_settled(each.answer) else UNREAD for each in cells]
                    self._add(document, cells, f"{len(done):,} of {counted(total, 'file')}")
                    report(Progress(_TASK, min(len(done), total - 1), total, "files"))
        finally:
            report(Progress(_TASK, total, total, "files"))
        self._save(stored)
        self.summary, self.table = _summary(grid), _table(grid)
        text = f"{self.summary}\n{self.table}"
        return ToolResult(evidence=(ToolEvidence(kind="tool", text=text, title="The grid", basis=tuple(basis)),))

    def _save(self, rows: Rows) -> None:
        """A run in which nothing could be read leaves the grid that was saved before."""
        grid, options = self._grid, self._context.options
        if grid.blobs and grid.saved_as and any(cell != UNREAD for cells in rows.values() for cell in cells):
            about = SavedGrid(grid.saved_as, list(grid.questions), **asdict(options["filters"]))
            GridStore(grid.blobs(GRIDS)).save(about, rows, options["caller"])

    def _filler(self) -> GridFiller:
        context, model = self._context, self._context.model
        threads = self._grid.parallel if model and not is_local(model.name) else 1
        reader: CellReader = (
            PromptedReader(model, context.options["base_url"], threads) if model else ExtractiveReader(context.models)
        )
        blobs, pending = self._grid.blobs, frozenset(self._view.pending_sources())
        cache = CellCache(blobs(CELLS), context.options["caller"], reader.name, pending) if blobs else None
        return GridFiller(context, reader, cache, threads)

    def _documents(self) -> Iterator[GridDocument]:
        return islice(documents_in(self._view), *self._grid.part)

    def _add(self, document: GridDocument, cells: Sequence[FilledCell], progress: str) -> None:
        trace, answers = self._context.trace, [cell.answer for cell in cells]
        trace.input_tokens += sum(answer.usage.input_tokens for answer in answers)
        trace.output_tokens += sum(answer.usage.output_tokens for answer in answers)
        self._grid.rows.append(row := Row(document.source, answers, document.record))
        # A step names no source: a cancelled run has no evidence by which to hide it from who later loses access.
        filled, read = sum(not answer.abstained for answer in answers), sum(not cell.cached for cell in cells)
        trace.add(kind="tool", tool=ROW, summary=f"{progress}: {counted(filled, 'answer')}, {read} newly read")
        if self._grid.on_row:
            self._grid.on_row(row)


class _GridPlanner:
    def __init__(self, tool: _FillGrid) -> None:
        self._tool = tool

    def next(self, state: State) -> Action:
        if not state.observations:
            return UseTools((Call(GRID, {}),), opening=True)
        result = state.observations[0].result
        if result.is_error:
            raise UsageError(result.note)
        id = result.evidence[0].id
        return Draft("", rendered=((self._tool.summary, id), (self._tool.table, id)), confidence=1.0)


def _summary(grid: GridJob) -> str:
    answers = [answer for row in grid.rows for answer in row.answers]
    filled, failed = sum(not each.abstained for each in answers), sum(not is_settled(each) for each in answers)
    return (
        f"{filled:,} of {counted(len(answers), 'cell')} have an answer, in {counted(len(grid.rows), 'document')}."
        + f" {failed:,} could not be read." * bool(failed)
        + f" These are the first {_ROWS_IN_THE_RUN} rows." * (len(grid.rows) > _ROWS_IN_THE_RUN)
    )


def _table(grid: GridJob) -> str:
    lines = [["Document", *grid.questions], ["---"] * (len(grid.questions) + 1)]
    lines += [[row.label, *map(shown, row.answers)] for row in grid.rows[:_ROWS_IN_THE_RUN]]
    cells = ([without_marks(one_line(cell, _CELL_CHARACTERS)).replace("|", "¦") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
