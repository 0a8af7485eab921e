"""Grids that the built-in models read, and answers that the analyst computes from a saved one."""

import json

import pytest
from click.testing import CliRunner
from grid_model import CONTRACTS, QUESTIONS, line_reader, shorts
from ingest_files import pdf

from citewell import Caller, Library
from citewell.cli import citewell
from citewell.integrations.mcp.grid import grid_rows
from citewell.testing import ScriptedModel, answer, call

CLOSED = {"hr/zed.md": "# Zed\n\nNotice: 200 days\n\nFee: $70,000\n", "citewell.toml": '[access]\n"hr/**" = ["hr"]\n'}
SAM = Caller("sam", ["staff"])


def test_terse_questions_get_the_figure_that_was_asked_for_with_its_page(library_of):
    terms = ["A late fee of $40 applies to overdue invoices.", "The annual fee is $9,100."]
    library = library_of({"a.pdf": pdf(["This agreement covers window cleaning."], terms), "b.md": "Dogs are welcome."})
    rows = library.grid(["Annual fee?"])
    assert shorts(rows) == {"a.pdf": ["$9,100"], "b.md": [None]}
    (cell,), (empty,) = (row.answers for row in rows)
    assert [(each.source, each.page, each.quote) for each in cell.citations] == [("a.pdf", 2, terms[1])]
    assert (0.5 < cell.confidence < 1, empty.abstained, empty.citations) == (True, True, [])


def test_a_rate_stays_with_its_amount_and_a_closed_question_gets_a_verdict(library_of):
    library = library_of({"a.md": "The rent is $900 per month. Pets are not allowed in the building."})
    assert shorts(library.grid(["Rent?", "Are pets allowed?"])) == {"a.md": ["$900 per month", "no"]}


def test_a_role_is_answered_with_a_name_or_not_at_all(library_of):
    library = library_of({"a.md": "Sales rose, said Ada Marsh, Chief Executive Officer.", "b.md": "Ask the CEO."})
    assert shorts(library.grid(["Chief executive?"])) == {"a.md": ["Ada Marsh"], "b.md": [None]}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    root = tmp_path_factory.mktemp("contracts")
    (root / "hr").mkdir()
    for source, text in (CONTRACTS | CLOSED).items():
        (root / source).write_text(text)
    with Library.open(root, index=tmp_path_factory.mktemp("index")) as library:
        library.grid(QUESTIONS, model=line_reader(), name="contracts")
        yield library


def quotations(reply):
    return {each.source: each.quote for each in reply.citations if each.kind == "passage"}


def test_a_sum_cites_each_cell_that_the_caller_may_see(saved):
    reply = saved.ask("What do the fees add up to?", caller=SAM)
    assert reply.value == 5500.5
    assert quotations(reply) == {"acme.md": "Fee: $1,200", "birch.md": "Fee: $300.50", "cedar.md": "Fee: $4,000"}
    assert "In fee, 0 of 3 cells are empty." in reply.caveats
    assert saved.runs.get(reply.run_id, caller=SAM).answer.text == reply.text


def test_a_list_cites_its_own_rows_and_counts_the_empty_cells(saved):
    reply = saved.ask("Which contracts have a notice over 60 days?")
    assert quotations(reply) == {"acme.md": "Notice: ninety (90) days", "hr/zed.md": "Notice: 200 days"}
    assert reply.caveats == ["In notice, 1 of 4 cells is empty."]


def test_a_chat_models_query_cites_the_rows_that_it_kept(saved):
    counted = call("sql", query="SELECT count(*) AS contracts FROM contracts c WHERE c.fee < 2000")
    model = ScriptedModel(counted, answer("There are 2 contracts [1]."), repeat=True)
    reply = saved.ask("How many contracts cost under $2,000?", model=model, strategy="agent")
    assert list(quotations(reply)) == ["acme.md", "birch.md"]


def test_the_tool_for_other_programs_gives_a_few_rows_a_call(saved):
    asked = {"questions": ["Fee?"] * 15}
    first, rest = (grid_rows(saved, {"model": line_reader()}, asked | {"offset": offset}) for offset in (0, 2))
    assert [row.cells[0].answer for row in (*first.rows, *rest.rows)] == ["$1,200", "$300.50", "$4,000", "$70,000"]
    assert ("offset 2" in first.note, rest.note) == (True, "")


def test_the_command_saves_refreshes_exports_and_removes(folder, tmp_path):
    root = folder({"a.md": "The annual fee is $700."})

    def run(*arguments):
        return CliRunner().invoke(citewell, ["grid", *arguments, "--in", str(root)])

    assert "$700" in run("Annual fee?", "--name", "fees").stdout
    folder({"b.md": "The annual fee is $800."})
    rows = json.loads(run("--name", "fees", "--json", "--out", str(tmp_path / "fees.csv")).stdout)
    assert [row["answers"][0]["short"] for row in rows] == ["$700", "$800"]
    assert '"b.md","$800","The annual fee is $800."' in (tmp_path / "fees.csv").read_text(encoding="utf-8-sig")
    assert "never writes" in str(run("Fee?", "--out", str(root / "fees.csv")).exception)
    assert run("--name", "fees", "--remove").exit_code == 0
    assert "no saved grid" in str(run("--name", "fees").exception)
