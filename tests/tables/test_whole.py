"""A table is computed on whole, or not at all."""

import asyncio

import mcp
import pytest
from hashed_fixtures import interrupted_after, on_both_stores

from citewell import Caller, UsageError
from citewell.ingest import limits
from citewell.integrations.mcp import build_server
from citewell.testing import ScriptedModel, answer

__all__ = ["on_both_stores"]

SAM = Caller("sam", ["staff"])
CAUSE = "Only part of tickets.csv is indexed so far"
FILES = {
    "pay.csv": "amount,access\n1,staff\n20,hr\n",
    "tickets.csv": "note,hours\n" + "".join(f"printer {number} is jammed,2\n" for number in range(700)),
}


def interrupted(opened, files):
    library = opened(files, sync=False)
    with interrupted_after(200):
        library.sync()
    return library


@pytest.mark.parametrize("caller", [None, SAM])
def test_a_half_indexed_table_is_refused_until_it_is_whole(opened, caller):
    library, total = interrupted(opened, FILES), "SELECT count(*), sum(hours) FROM tickets"
    assert "printer 7 is jammed" in library.read("tickets.csv", caller=caller)
    assert [table.name for table in library.tables(caller=caller)] == ["pay"]
    with pytest.raises(UsageError, match=CAUSE):
        library.sql(total, caller=caller)
    assert library.sql("SELECT sum(amount) FROM pay", caller=caller).rows == [(1 if caller else 21,)]
    opened()
    assert library.sql(total, caller=caller).rows == [(700, 1400)]


def test_answers_and_mcp_name_the_cause(opened):
    library = interrupted(opened, {"tickets.csv": FILES["tickets.csv"]})
    model = ScriptedModel(answer("NOT FOUND"), repeat=True)
    assert CAUSE in library.ask("How many hours in all?", model=model, strategy="agent").caveats[-1]

    async def query():
        async with mcp.Client(build_server(library, lambda context: None)) as client:
            return await client.call_tool("sql", {"query": "FROM tickets"})

    assert CAUSE in asyncio.run(query()).content[0].text


def test_the_cause_names_no_closed_file(opened):
    library = interrupted(opened, FILES | {"citewell.toml": '[access]\n"tickets.csv" = ["it"]\n'})
    with pytest.raises(UsageError, match=r"^There is no table tickets\. The tables are: pay\.$"):
        library.sql("FROM tickets", caller=SAM)


@pytest.mark.parametrize("name", ["tickets.csv", "tickets.jsonl"])
def test_a_file_past_a_limit_gives_no_table_and_says_why(opened, monkeypatch, name):
    monkeypatch.setattr(limits, "CELLS", 100)
    text = FILES.get(name) or '{"note": "jammed", "hours": 2}\n' * 70
    library = opened({name: text}, sync=False)
    report = library.sync()
    assert "100 cells" in str(report.skipped + report.warnings)
    assert library.tables() == []
