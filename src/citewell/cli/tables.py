"""`citewell tables`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from citewell.cli import indexing
from citewell.cli.options import caller_options, json_option, library_options, open_library
from citewell.cli.output import note, place, say, say_json
from citewell.errors import NotFoundError
from citewell.tables import page_range, unfinished_note
from citewell.text import counted

if TYPE_CHECKING:
    from citewell.described_tables import DescribedTable
    from citewell.types import Caller


@click.command("tables")
@click.argument("name", required=False)
@library_options
@caller_options
@json_option
def command(name: str | None, caller: "Caller | None", at: int | None, as_json: bool, **where: Any) -> None:
    """Show each table's profile, and the definitions that were understood for it."""
    from citewell.library import service_of

    with open_library(catch_up=indexing.for_tables, **where) as library:
        tables = library.tables(caller=caller, at=at)
        if cause := unfinished_note(service_of(library).view(caller, at).unfinished_tables()):
            note(f"note: {cause}")
    chosen = [table for table in tables if name in (None, table.name, table.source)]
    if name and not chosen:
        raise NotFoundError(f"there is no table {name!r}. Leave the name out to see those that there are.")
    if as_json:
        say_json(chosen)
    else:
        none = "There are no tables. They are made from data files, such as CSV, and from the tables in documents."
        say("\n\n".join("\n".join(_lines(table)) for table in chosen) or none)


def _lines(table: "DescribedTable") -> Iterator[str]:
    origin = ", ".join(filter(None, [table.source, page_range(table.pages)]))
    yield f"{table.name}: {counted(table.rows, 'row')}, from {place(origin, table.sheet)}"
    width = max(len(column.name) for column in table.columns)
    for column in table.columns:
        header = "" if column.header.lower() == column.name else f' (headed "{column.header}")'
        yield f"  {column.name:{width}}  {column.type.lower():9}  {column.summary}{header}"
    notes = (*table.notes, *(each for column in table.columns for each in column.notes))
    yield from (f"  Note: {each}" for each in notes)
    yield "  Definitions:" if table.definitions else "  No document defines its columns, so their meanings are assumed."
    for each in table.definitions:
        doubt = "" if each.understood else "not understood: "
        yield f"    {each.term}: {doubt}{each.meaning} ({each.source})"
