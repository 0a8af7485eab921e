"""`citewell sql`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.options import caller_options, json_option, library_options, open_library
from citewell.cli.output import note, printable, say, say_json
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.sandbox import QueryResult
    from citewell.types import Caller

_WIDEST_PADDING = 60
"""A longer cell is printed whole, and pushes only its own row out of line."""


@click.command("sql")
@click.argument("query")
@library_options
@caller_options
@json_option
def command(query: str, caller: "Caller | None", at: int | None, as_json: bool, **where: Any) -> None:
    """Run one SELECT statement on the tables, in DuckDB's SQL.

    `citewell tables` shows the names of the tables and of their columns.
    """
    with open_library(catch_up=indexing.for_tables, **where) as library:
        result = library.sql(query, caller=caller, at=at)
    if as_json:
        say_json(result)
        return
    say("\n".join(_aligned(result)))
    for each in result.notes:
        note(f"note: {each}")
    if result.cut:
        note(f"note: these are only the first {counted(len(result.rows), 'row')}. Aggregate, or page with OFFSET.")


def _aligned(result: "QueryResult") -> Iterator[str]:
    """Yield the header, a rule and a line for each row, with numbers to the right."""
    from rich.cells import cell_len

    from citewell.sandbox.results import shown

    columns = []
    for at, name in enumerate(result.columns):
        values = [row[at] for row in result.rows]
        texts = [printable(" ".join(text.split())) for text in (name, *map(shown, values))]
        width = min(max(map(cell_len, texts)), _WIDEST_PADDING)
        numeric = all(value is None or type(value) in (int, float) for value in values)
        texts.insert(1, "-" * width)
        gaps = (" " * (width - cell_len(text)) for text in texts)
        columns.append([gap + text if numeric else text + gap for text, gap in zip(texts, gaps, strict=True)])
    return ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
