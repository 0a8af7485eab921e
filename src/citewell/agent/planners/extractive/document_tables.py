"""Answer from a table inside a document, by one of its cells or by a query, where that beats the prose.

Search chooses the tables, so their number costs nothing, and a table that does not answer never stands in the way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from citewell.agent.planners.extractive import cells
from citewell.agent.planners.extractive.answers import ExtractedAnswer
from citewell.agent.planners.extractive.cells import TableCell
from citewell.agent.planners.extractive.confidence import MIN_CONFIDENCE
from citewell.agent.planners.extractive.retrieve_read import WEAK, RetrieveRead, Steps
from citewell.agent.planners.extractive.table_queries import picks_rows, plan_on, singled_out
from citewell.agent.planners.extractive.text_tables import TextRow, is_short, rows_in
from citewell.agent.protocol import Draft, Quote, State
from citewell.agent.questions import kind_of
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.documents import SEARCH, evidence_of
from citewell.agent.tools.tables import SQL
from citewell.models import Models
from citewell.quantities.cell_numbers import parse_number
from citewell.search.query import Query
from citewell.semantic.planning import Analysis
from citewell.tables import Table

_BY_KEYWORDS, _TABLES_TRIED = 30, 2
_SURE = 0.7
_UNCONFIRMED = 0.25
"""The share of its confidence that a quoted row keeps when none of its cells is what was asked for."""
_SEVERAL = "More than one cell fits the question. Name its table, row and column to get one."


@dataclass(frozen=True, slots=True)
class TableAnswers:
    """The parts of a question that tables answered, and those that they did not."""

    answers: dict[str, ExtractedAnswer | None]
    """Those that are left to the prose."""
    cells: list[list[TableCell]] = field(default_factory=list)
    analysis: Analysis | None = None

    def leading(self, prose: Draft | None) -> Draft | None:
        """Return the cells as a draft, followed by that of the other parts."""
        if not self.cells:
            return prose
        found, last = [cell for tied in self.cells for cell in tied], self.cells[-1]
        alone = last[0].text if len(last) == 1 else None
        number = parse_number(alone) if alone and len(found) == 1 else None
        unanswered = [f'I found no answer to this part: "{part}"' for part in self.answers] if not prose else []
        prose = prose or Draft("")
        return replace(
            prose,
            rendered=tuple(paragraph for tied in self.cells for paragraph in _written(tied)),
            short=alone,
            value=float(number.under(".")) if number else None,
            confidence=round(min(prose.confidence or 1, *map(_confidence, self.cells)), 3),
            caveats=(*prose.caveats, *unanswered, *[_SEVERAL] * (len(found) > len(self.cells))),
            quotes=(*prose.quotes, *(Quote(c.row.table.passage.id, c.row.start, c.row.end) for c in found)),
            reason="The question names this row and this column.",
        )


def answer_from_tables(
    answers: Mapping[str, ExtractedAnswer | None], retriever: RetrieveRead, state: State, models: Models
) -> Steps[TableAnswers]:
    """Let the tables among what the run has found answer each part, if they do so better than the prose."""
    results = (seen.result for seen in state.observations if seen.call.tool == SEARCH)
    hits = list({hit.id: hit for result in results for hit in (*result.evidence, *result.nearest)}.values())
    from_tables = TableAnswers({})
    for part, answer in answers.items():
        passages = _with_rows(part, hits, state)
        is_lookup = bool(passages) and kind_of(part, models) not in ("yes or no", "steps")
        tied = cells.look_up(part, passages, state.view, models) if is_lookup else []
        quotes_row = answer is not None and _quotes_a_row(answer)
        prose = 0.0 if answer is None or (quotes_row and (is_lookup or not answer.short)) else answer.confidence
        is_found = bool(tied) and _confidence(tied) > max(prose, WEAK)
        cell = tied[0] if is_found else None
        analysis = _computed(part, passages, cell, state, models) if len(answers) == 1 else None
        if analysis and (prose < MIN_CONFIDENCE if _finds_a_limit(analysis) else prose < analysis.confidence):
            return TableAnswers({}, analysis=analysis)
        for id in dict.fromkeys(cell.row.table.passage.id for cell in tied if is_found):
            if id not in state.evidence:
                yield from retriever.read(id, "This part of the table has the row.")
        if is_found and all(cell.row.table.passage.id in state.evidence for cell in tied):
            from_tables.cells.append(tied)
        elif answer and quotes_row and is_lookup and all(cell.text != answer.short for cell in tied):
            from_tables.answers[part] = replace(answer, short=None, confidence=answer.confidence * _UNCONFIRMED)
        else:
            from_tables.answers[part] = answer
    return from_tables


def _with_rows(question: str, hits: Sequence[ToolEvidence], state: State) -> list[ToolEvidence]:
    """Return the hits that hold a table, and more tables from their sources: to search, their parts look alike."""
    view, sources = state.view, {hit.source for hit in hits}
    keys = [key for key, _ in view.by_keywords(Query.of(question, view).weights, k=_BY_KEYWORDS)] if hits else []
    more = (evidence_of(view, each) for each in view.passages(keys) if each.source in sources and " | " in each.text)
    found = {each.id: each for each in more} | {hit.id: hit for hit in hits if " | " in hit.text}
    return sorted(found.values(), key=lambda passage: -(passage.score or 0))


def _computed(
    question: str, passages: Sequence[ToolEvidence], cell: TableCell | None, state: State, models: Models
) -> Analysis | None:
    """Return a query of the best tables. Where a `cell` fits, only one that surely does more with that cell's table."""
    if SQL not in state.tools or state.turns_left < 2 or (cell and cell.features.question >= cells.WHOLE_QUESTION):
        return None
    passages = [cell.row.table.passage] if cell and cell.confidence > _SURE else passages
    typed = [table for table in state.view.tables() if table.place] if passages else []
    tables = list(dict.fromkeys(table for passage in passages for table in typed if _is_in(table, passage)))
    earlier = [turn.question for turn in state.history]
    found = filter(
        None,
        (
            plan_on(table, question, earlier, state.view, models)
            for table in singled_out(tables, question)[:_TABLES_TRIED]
        ),
    )
    best = max(found, key=lambda analysis: analysis.confidence, default=None)
    return None if best and cell and (picks_rows(best) or best.confidence < min(cell.confidence, _SURE)) else best


def _is_in(table: Table, hit: ToolEvidence) -> bool:
    place, passage = table.place, hit.passage
    return bool(place and passage and table.source == hit.source and place.first <= passage.number <= place.last)


def _finds_a_limit(analysis: Analysis) -> bool:
    """Whether it is only a column's greatest or least value. Prose states a limit; a table may hold mere examples."""
    plan = analysis.plan
    return len(plan.columns) == 1 and {each.how for each in plan.aggregates} in ({"min"}, {"max"})


def _quotes_a_row(answer: ExtractedAnswer) -> bool:
    """Whether it rests on a row of short cells, among which the reader takes the first figure that it sees."""
    first = answer.excerpts[0]
    rows = (row for row in rows_in(first.evidence) if row.start < first.end and first.start < row.end)
    lines = first.evidence.text[first.start : first.end].split("\n")
    in_prose = (
        any(answer.short in line for line in lines if " | " not in line) if answer.short else " | " not in lines[0]
    )
    return not in_prose and any(all(map(is_short, row.cells)) for row in rows)


def _confidence(tied: Sequence[TableCell]) -> float:
    return tied[0].confidence


def _written(tied: Sequence[TableCell]) -> list[tuple[str, str]]:
    """Return a sentence that names each cell, then each table's caption, header and rows, with their passages' ids."""
    paragraphs: list[tuple[str, str]] = []
    shown: dict[tuple[str, str, tuple[str, ...]], dict[TextRow, None]] = {}
    places = [cell.row.table.passage.section or cell.row.table.passage.title for cell in tied]
    for cell, place in zip(tied, places, strict=True):
        table, where = cell.row.table, f", in {place}" if len(set(places)) > 1 else ""
        paragraphs.append((f"{_name(cell)}{where}: {cell.text.rstrip('.')}.", table.passage.id))
        shown.setdefault((place, table.caption, table.header), {})[cell.row] = None
    for (_, caption, header), rows in shown.items():
        id = next(iter(rows)).table.passage.id
        lines = (header, ["---"] * len(header), *(row.cells for row in rows))
        paragraphs += [(f'"{caption}"', id)] if caption else []
        paragraphs.append(("\n".join(f"| {' | '.join(line)} |" for line in lines), id))
    return paragraphs


def _name(cell: TableCell) -> str:
    row, header = cell.row, cell.row.table.header
    keys = cell.keys if not cell.column or not row.cells[0] else dict.fromkeys((0, *cell.keys))
    label = ", ".join(f"{header[at]} {row.cells[at]}".strip() if at else row.cells[0] for at in keys)
    return f"{header[cell.column] or 'The entry'} for {label}{f' ({row.section})' if row.section else ''}"
