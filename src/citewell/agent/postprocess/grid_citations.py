"""An answer that was computed from a saved grid also cites the passages that its cells were read from."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from citewell.agent.drafts.checking import citation_of
from citewell.agent.loop import Outcome
from citewell.agent.messages import one_line, without_marks
from citewell.agent.protocol import State
from citewell.agent.tools.documents import evidence_of
from citewell.agent.types import Claim
from citewell.ingest.tables.parquet import connect
from citewell.sandbox import QueryError, Result, query
from citewell.sandbox.statement import nodes, parse
from citewell.store.view import View
from citewell.tables import GridTable, Quotation, quoted

_MOST_CITED = 50


def with_grid_cells(outcome: Outcome, state: State) -> Outcome:
    checked = outcome.checked
    results = [state.evidence[citation.id].result for citation in checked.citations] if checked else []
    cells = sorted({cell for result in results if result for cell in _cells(result, state.view)})
    if not (checked and cells):
        return outcome
    citations, named, supports = list(checked.citations), [], []
    for row, of_row in groupby(cells[:_MOST_CITED], lambda cell: cell.row):
        first = len(citations)
        for cell in of_row:
            piece = evidence_of(state.view, state.view.in_source(cell.source, first=cell.passage, limit=1)[0])
            state.evidence.setdefault(piece.id, piece)
            citations.append(citation_of(len(citations) + 1, piece, (cell.start, cell.end), state.view))
            supports.append((piece.id, citations[-1].quote))
        named.append((without_marks(one_line(row, 200)), "".join(f" [{each.number}]" for each in citations[first:])))
    claim = Claim(f"The cells were read from {', '.join(row for row, _ in named)}.", tuple(supports))
    text = f"{checked.text}\n\nThe cells were read from {', '.join(row + marks for row, marks in named)}."
    more = (f"Only the first {_MOST_CITED} of the {len(cells):,} cells are cited.",) * (len(cells) > _MOST_CITED)
    cited = replace(checked, text=text, citations=tuple(citations), claims=(*checked.claims, claim))
    return replace(outcome, checked=cited, caveats=(*outcome.caveats, *more))


def _cells(result: Result, view: View) -> Iterator[Quotation]:
    """Yield the cells of the columns that a statement uses, in the rows that it lists, or else that it keeps."""
    for table in result.tables:
        if isinstance(table, GridTable) and (
            cells := [cell for cell in table.quotations if cell.column in {*result.used, *result.columns}]
        ):
            listed = {value for row in result.rows for value in row} & {cell.row for cell in table.quotations}
            rows = listed or _kept(result.sql, table, view)
            yield from (cell for cell in cells if rows is None or cell.row in rows)


def _kept(sql: str, table: GridTable, view: View) -> set[object] | None:
    """Return the rows that pass the WHERE of the statement's one scan of the table, or None for all."""
    tree = parse(sql)
    readings = [node for node in nodes(tree, "BASE_TABLE") if node["table_name"].lower() == table.name]
    select = next((node for node in nodes(tree, "SELECT_NODE") if [node["from_table"]] == readings), None)
    if not (select and select["where_clause"]):
        return None
    rows = parse(f"SELECT {quoted(table.columns[0].name)} FROM {quoted(table.name)}")
    statement = rows | {"from_table": select["from_table"], "where_clause": select["where_clause"]}
    with connect() as connection:
        serialized = json.dumps({"error": False, "statements": [{"node": statement}]})
        ((text,),) = connection.execute("SELECT json_deserialize_sql(?::JSON)", [serialized]).fetchall()
    try:
        return {row[0] for row in query(view, text, rows=table.rows).rows}
    except QueryError:  # The condition depends on another part of the statement.
        return None
