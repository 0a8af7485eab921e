"""The tools that compute on tables. Each is bound to a view, like those that read documents."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any, get_args

from citewell.agent.messages import one_line
from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.agent.tools.documents import evidence_of
from citewell.models.chat.protocol import ToolSpec
from citewell.sandbox import QueryError, Result, charts, query
from citewell.sandbox.results import ChartKind, shown
from citewell.sandbox.sql import ROWS, SECONDS
from citewell.sandbox.statement import parse, selected_constants
from citewell.semantic.apply_rules import ASSUMED
from citewell.store.view import View
from citewell.tables import Column, Table, data_tables, page_range

TABLES, SQL, CHART, PYTHON = TABLE_TOOLS = ("tables", "sql", "chart", "python")

_SHOWN_ROWS, _SHOWN_CHARACTERS, _SCHEMA_CHARACTERS = 60, 4000, 1200
_DEFINING_PASSAGES, _SHOWN_VALUES, _PROFILE_CHARACTERS = 6, 12, 6000
_SELECT = {"type": "string", "description": "One SELECT statement, in DuckDB's SQL."}


def schemas(tables: Sequence[Table]) -> str:
    """Return the tables with their columns, or only their names where that would be long."""
    full = "; ".join(table.schema for table in tables)
    if len(full) > _SCHEMA_CHARACTERS and len(data := data_tables(tables)) < len(tables) > 1:
        # Documents may hold hundreds, which must not crowd out the data files.
        return f"{schemas(data)}; and ".removeprefix("; and ") + f"those inside documents, which `{TABLES}` lists"
    return one_line(full if len(full) <= _SCHEMA_CHARACTERS or len(tables) == 1 else _names(tables), _SCHEMA_CHARACTERS)


def computed(text: str, tables: Sequence[Table], **more: Any) -> ToolEvidence:
    """Return evidence that was computed from `tables`."""
    title = f"Query of {', '.join(dict.fromkeys(table.origin for table in tables))}"
    basis = tuple(table.fingerprint for table in tables)
    page = tables[0].place.first_page if tables[0].place else None
    piece = ToolEvidence(kind="query", text=text, source=tables[0].source, title=title, page=page, basis=basis)
    return replace(piece, **more)


class Tables:
    """Lists the tables, or profiles one and finds the passages that define its columns."""

    outside = False
    spec = ToolSpec(
        TABLES,
        "Describe a table: each column's type, range and values, and what the documents say that it means.",
        {
            "type": "object",
            "properties": {
                "name": {"type": "string", "description": "Leave out to list the tables."},
                "offset": {"type": "integer", "description": "How many to skip, to go on with a long list."},
            },
        },
    )

    def __init__(self, view: View, room: int | None = None) -> None:
        """With `room` for so many characters, a column that has few values lists them all."""
        self._view, self._every_value = view, room is not None
        self.room = room or _PROFILE_CHARACTERS

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from citewell.semantic.audit import definitions

        tables, name = self._view.tables(), arguments.get("name", "").strip().lower()
        chosen = [table for table in tables if not name or name in (table.name, table.source.lower())]
        if not chosen:
            return ToolResult(note=f"There is no such table. The tables are: {schemas(tables)}", is_error=True)
        if len(chosen) > 1:
            lines = [f"{table.schema}: {table.rows} rows, from {table.origin}" for table in chosen]
            text, more = self._part("", lines, arguments)
            return ToolResult(evidence=(computed(text, chosen, kind="tool", title="The tables"),), note=more)
        table, defined = chosen[0], definitions(self._view, chosen[0].name)
        passages = list({each.passage.id: each.passage for each in defined if each.passage}.values())
        head = f"{table.name} has {table.rows} rows. {table.title} {' '.join(table.notes)}".strip()
        text, more = self._part(head, list(map(self._described, table.columns)), arguments)
        profile = computed(text, [table], kind="tool", title=f"Profile of {table.source}")
        found = [evidence_of(self._view, passage) for passage in passages[:_DEFINING_PASSAGES]]
        notes = [more] + [f"The owner defines {each.term}: {each.meaning}." for each in defined if not each.passage]
        if rest := passages[_DEFINING_PASSAGES:]:
            notes.append(f"There is more to read in: {', '.join(passage.id for passage in rest)}.")
        return ToolResult(evidence=(profile, *found), note=" ".join(notes).strip())

    def _described(self, column: Column) -> str:
        header = "" if column.header == column.name else f" (headed {column.header})"
        line = f"{column.name} {column.type}{header}: {column.summary}. {' '.join(column.notes)}".strip()
        unlisted = column.type == "VARCHAR" and _SHOWN_VALUES < column.distinct == len(column.common)
        values = "; ".join(one_line(value, 60) for value, _ in column.common) if unlisted and self._every_value else ""
        return f"{line} All its values: {values}." if values else line

    def _part(self, head: str, lines: Sequence[str], arguments: Mapping[str, Any]) -> tuple[str, str]:
        """Return as many whole lines as there is room for, and how to ask for the rest."""
        first = max(arguments.get("offset", 0), 0)
        ends = accumulate(len(line) + 1 for line in lines[first:])
        stop = first + max(sum(len(head) + end <= self.room for end in ends), 1)
        more = f"There are {len(lines) - stop} more. To go on, give offset {stop}." if lines[stop:] else ""
        return "\n".join([head, *lines[first:stop]]).strip(), more


class Sql:
    """One read-only statement. `trusted` is for the built-in planner, which compiles them from checked plans."""

    outside = False

    def __init__(self, view: View, *, trusted: bool) -> None:
        self._view, self._trusted = view, trusted
        self._sent_back: set[str] = set()
        self.unlisted = {"about": {"type": "string"}} if trusted else {}

    @cached_property
    def spec(self) -> ToolSpec:
        about = (
            "Compute over whole tables. Use it for every count, sum, average or ranking, and select each figure that "
            f"you will state. First look up what unclear columns and terms mean. Tables: {schemas(self._view.tables())}"
        )
        return ToolSpec(SQL, about, {"type": "object", "properties": {"query": _SELECT}, "required": ["query"]})

    def run(self, arguments: Mapping[str, Any], *, seconds: float, rows: int = ROWS) -> ToolResult:
        sql = arguments["query"].strip().removeprefix("```sql").strip("`\n ")
        try:
            result = query(self._view, sql, seconds=min(seconds, SECONDS), rows=rows, trusted=self._trusted)
        except QueryError as error:
            return ToolResult(note=f"{error} The tables are: {self._schemas(sql)}", is_error=True)
        if not result.tables:
            return ToolResult(note=f"It reads no table. The tables are: {self._schemas(sql)}", is_error=True)
        piece = _evidence(result)
        if self._trusted:
            about, pages = arguments.get("about"), page_range(result.tables[0].pages)
            title = ", ".join(filter(None, [about, pages])) if about else piece.title
            return ToolResult(evidence=(replace(piece, title=title),))
        return self._checked(piece, result)

    def _checked(self, piece: ToolEvidence, result: Result) -> ToolResult:
        """Send back a statement that ignores a rule. One that ignores it knowingly runs, with a caveat."""
        from citewell.semantic.audit import definitions, ignored_rules, uncertain_rule_caveats

        ignored = ignored_rules(self._view, result.sql)
        if unseen := [rule for rule in ignored if rule.meaning not in self._sent_back]:
            self._sent_back.update(rule.meaning for rule in unseen)
            passages = {rule.passage.id: evidence_of(self._view, rule.passage) for rule in unseen if rule.passage}
            note = (
                f"The query ignores a documented rule: {'; '.join(rule.meaning for rule in unseen)}. "
                "Apply it, or send the query again if the question asks otherwise."
            )
            return ToolResult(evidence=tuple(passages.values()), note=note, is_error=True)
        caveats = [f"The query does not apply a documented rule: {rule.meaning}." for rule in ignored]
        caveats += uncertain_rule_caveats(self._view, result.sql)
        if result.used and not any(definitions(self._view, table.name) for table in result.tables):
            caveats.append(ASSUMED.format(", ".join(sorted(result.used))))
        typed = "; ".join(selected_constants(parse(result.sql)))
        piece = replace(piece, caveats=(*piece.caveats, *caveats), operands=typed)
        return ToolResult(evidence=(piece,), note=_hint(result, piece))

    def _schemas(self, sql: str) -> str:
        tables = self._view.tables()
        return schemas([table for table in tables if table.name in sql.lower()] or tables)


class DrawChart:
    """A chart of a statement's result, which goes through `sql` and its checks."""

    outside = False
    spec = ToolSpec(
        CHART,
        "Draw a chart for the user. Select the x values first and then the numbers, or x, a series name and a number. "
        "To correct a chart, draw it again with the same title.",
        {
            "type": "object",
            "properties": {
                "query": _SELECT,
                "kind": {"type": "string", "enum": list(get_args(ChartKind))},
                "title": {"type": "string"},
                "x_label": {"type": "string"},
                "y_label": {"type": "string", "description": "What is measured, with its unit."},
            },
            "required": ["query", "kind", "title"],
        },
    )

    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self.unlisted = sql.unlisted

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        found = self._sql.run(arguments, seconds=seconds, rows=charts.MOST_POINTS)
        result = None if found.is_error else found.evidence[0].result
        if result is None:
            return found
        labels = {name: arguments.get(name, "") for name in ("x_label", "y_label")}
        try:
            chart = charts.draw(result, arguments["kind"], arguments["title"], **labels)
        except QueryError as error:
            return ToolResult(note=str(error), is_error=True)
        evidence = replace(found.evidence[0], value=None)
        return ToolResult(evidence=(evidence,), note=f"Drawn. {chart.description}", charts=(chart,))


def _evidence(result: Result) -> ToolEvidence:
    lines = [" | ".join(one_line(name, 60) for name in result.columns)]
    for row in result.rows[:_SHOWN_ROWS]:
        line = " | ".join(one_line(shown(cell), 200).replace("|", "¦") for cell in row)
        if len(lines) > 1 and sum(map(len, lines)) + len(line) > _SHOWN_CHARACTERS:
            break
        lines.append(line)
    value = result.value if len(result.rows) == 1 else None
    piece = computed(
        "\n".join(lines), result.tables, result=result, query=result.sql, value=value, caveats=result.notes
    )
    # Its source does not say which of a workbook's sheets was read, nor what it was joined with.
    names = "; ".join(dict.fromkeys(", ".join(filter(None, [table.source, table.sheet])) for table in result.tables))
    return piece if names == piece.source else replace(piece, section=names)


def _hint(result: Result, piece: ToolEvidence) -> str:
    if (shown_rows := piece.text.count("\n")) < len(result.rows):
        count = f"{'more than ' if result.cut else ''}{len(result.rows)}"
        return f"These are only the first {shown_rows} of {count} rows. Do not add them up: aggregate in the query."
    if not any(cell for row in result.rows for cell in row):
        used = (c for table in result.tables for c in table.columns if c.name in result.used and not c.numeric)
        return f"No row may have matched. {' '.join(f'{column.name}: {column.summary}.' for column in used)}"
    return ""


def _names(tables: Sequence[Table]) -> str:
    return ", ".join(table.name for table in tables)
