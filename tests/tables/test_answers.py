"""A chat model's tools for tables, the gate for its numbers, and reports."""

import json
from xml.etree import ElementTree

import pytest
from chat_server import PROVIDERS, ChatServer, error
from click.testing import CliRunner

from citewell import Caller, Library, NotFoundError, UsageError, verify
from citewell.agent.render import export
from citewell.cli.ask import command as ask_command
from citewell.cli.tables import command as tables_command
from citewell.models import Models
from citewell.sandbox import python
from citewell.testing import ScriptedModel, answer, call

ODD = "<script>$5 ![x](y) $9"
FILES = {
    "sales.csv": f"plan,status,net_rev\nFree,Shipped,100\nPro,Shipped,1200.5\nPro,Open,300\n{ODD},Open,50\n",
    "dictionary.md": "# Data dictionary\n\n## net_rev\n\n`net_rev` is revenue after refunds. "
    "Rows where `plan` is Free are excluded from `net_rev` totals.\n",
    "misc/visits.csv": "day,guests\n03/04/2024,5\n05/06/2024,7\n",
}
PAID = "SELECT sum(net_rev) FROM sales WHERE plan <> 'Free'"
BY_PLAN = "SELECT plan, sum(net_rev) AS net_rev FROM sales WHERE plan <> 'Free' GROUP BY 1 ORDER BY 2 DESC"
DRAW = call("chart", query=BY_PLAN, kind="bar", title=f"Revenue {ODD}")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    for source, text in FILES.items():
        (root / "folder" / source).parent.mkdir(exist_ok=True)
        (root / "folder" / source).write_text(text)
    with Library.open(root / "folder", index=root / "index") as library:
        yield library


def ask(library, *turns, **options):
    model = ScriptedModel(*turns, repeat=True)
    return library.ask("What was the revenue?", model=model, strategy="agent", **options), model


def test_a_figure_is_cited_to_its_query_and_kept_with_the_run(shop):
    found, _ = ask(shop, call("sql", query=PAID), answer("Revenue was 1,550.50 [sql#1]."))
    assert (found.text, found.value) == ("Revenue was 1,550.50 [1].", 1550.5)
    assert [(each.kind, each.source, each.query) for each in found.citations] == [("query", "sales.csv", PAID)]
    assert shop.runs.get(found.run_id).answer == found


@pytest.mark.parametrize(("month", "passes"), [("2024-04", True), ("2024-11", False)])
def test_a_month_may_be_named_as_the_result_labels_it(library_of, month, passes):
    library = library_of({"visits.csv": "day,guests\n2024-04-03,5\n2024-06-05,7\n"})
    sql = "SELECT strftime(day, '%Y-%m') AS month, sum(guests) AS guests FROM visits GROUP BY 1"
    found, _ = ask(library, call("sql", query=sql), answer(f"In {month} there were 5 guests [sql#1]."))
    assert found.abstained != passes


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 4321",
        "SELECT 4321 FROM sales",
        "WITH sales AS (SELECT 4321 AS n) SELECT n FROM sales",
        "SELECT max(n) FROM (VALUES (4321)) t(n), sales",
        "SELECT count(*) AS total_4321 FROM sales WHERE 4321 > 0",
    ],
)
def test_a_number_that_was_only_typed_into_a_query_is_no_evidence(shop, sql):
    found, _ = ask(shop, call("sql", query=sql, about="Revenue was 4321"), answer("Revenue was 4321 [sql#1]."))
    assert found.abstained


def test_errors_come_back_with_the_schema_and_an_empty_result_with_the_values(shop):
    wrong, empty = "SELECT sum(revenue) FROM sales", "SELECT count(*) FROM sales WHERE status = 'shipped'"
    _, model = ask(shop, call("sql", query=wrong), call("sql", query=empty), answer("NOT FOUND"))
    assert "sales(plan VARCHAR, status VARCHAR, net_rev DOUBLE)" in model.requests[1].messages[-1].text
    assert "status: Open, Shipped" in model.requests[2].messages[-1].text


def test_a_query_that_ignores_a_rule_is_sent_back_and_if_repeated_is_flagged(shop):
    everything = call("sql", query="SELECT sum(net_rev) FROM sales")
    found, model = ask(shop, everything, everything, answer("Revenue was 1,650.50 [sql#1]."))
    sent_back = model.requests[1].messages[-1]
    assert sent_back.is_error
    assert "Free are excluded" in sent_back.text
    assert "1650" not in sent_back.text
    assert any("does not apply a documented rule" in caveat for caveat in found.caveats)


def test_a_profile_comes_with_the_passage_that_defines_its_columns(shop):
    _, model = ask(shop, call("tables", name="sales"), answer("NOT FOUND"))
    shown = model.requests[1].messages[-1].text
    assert "sales has 4 rows" in shown
    assert "revenue after refunds" in shown


def test_undocumented_and_ambiguous_columns_get_caveats(shop):
    sql = "SELECT sum(guests) FROM visits WHERE day > '2024-01-01'"
    found, _ = ask(shop, call("sql", query=sql), answer("There were 12 guests [sql#1]."))
    assert [caveat[:31] for caveat in found.caveats] == [
        "The dates in day were read mont",
        "No document says what these col",
    ]


RESULT = verify.Evidence(
    "sql#1",
    "region | net_rev | growth\nNorth | 9292775.96 | 0.0523\nSouth | 412.5 | -0.12",
    query="SELECT ... WHERE month >= '2025-04-01' AND orders > 500",
    columns=("net_rev", "region"),
)


@pytest.mark.parametrize(
    ("sentence", "passes"),
    [
        ("North had net_rev of $9,292,776 in Q2 2025", True),
        ("North had the highest revenue, 9.3 million, up 5.2%", True),
        ("Revenue in South fell 12%", True),
        ("Growth in South was -12.0% for orders above 500", True),
        ("North had net_rev of 9,392,776", False),
        ("Growth in North was 0.05%", False),
        ("Growth in North was 5.2% in Q3 2025", False),
        ("Revenue in South grew 12%", False),
        ("Revenue in North fell 5.2%", False),
        ("South had net_rev of 9,292,776", False),
        ("South had the highest revenue", False),
        ("Revenue was 500", False),
        ("Revenue was 7 million", False),
        ("Growth in North was 5.2% because of a campaign", False),
        ("Growth in Brazil was 5.2%", False),
        ("net_rev means revenue", False),
        ("net_rev, which is revenue after refunds, was 412.5 in South", False),
    ],
)
def test_the_gate_holds_a_sentence_to_the_result(sentence, passes):
    review = verify.review(f"{sentence} [sql#1].", [RESULT], question="Was revenue 7 million?", models=Models())
    assert (not review.failed) == passes, review.sentences


@pytest.mark.parametrize(("meaning", "passes"), [("revenue after refunds", True), ("profit before wages", False)])
def test_a_meaning_beside_a_figure_is_held_to_the_passage(meaning, passes):
    cited = [RESULT, verify.Evidence("d#1", "net_rev is revenue after refunds.")]
    draft = f"net_rev is {meaning}, and its growth in North was 5.2% [d#1][sql#1]."
    assert (not verify.review(draft, cited, question="What is net_rev?", models=Models()).failed) == passes


@pytest.mark.skipif(bool(python.obstacle()), reason="no Python tool here")
def test_what_python_prints_can_be_cited(shop):
    code = call("python", code="print('median', sales.net_rev.median())")
    found, _ = ask(shop, code, answer("The median net_rev is 200 [python#1]."), tools=["python"])
    assert found.text == "The median net_rev is 200 [1]."


def test_a_stored_figure_is_hidden_once_its_table_is(library_of):
    library, guest = library_of({"pay.csv": "name,wage\nAl,900\nBo,100\n"}), Caller("guest")
    model = ScriptedModel(
        call("sql", query="SELECT sum(wage) FROM pay"), answer("It is 1000 [sql#1]."), answer("NOT FOUND"), repeat=True
    )
    chat = library.chat(model=model, caller=guest, strategy="agent")
    first = chat.ask("What is the total wage?")
    assert library.runs.get(first.run_id, caller=guest).answer.value == 1000
    (library.folder / "citewell.toml").write_text('[access]\n"pay.csv" = ["hr"]\n')
    chat.ask("And what was that again?")
    assert "1000" not in model.requests[-1].text
    with pytest.raises(NotFoundError):
        library.runs.get(first.run_id, caller=guest)


def test_a_corrected_chart_replaces_the_first_and_cells_stay_text_in_reports(shop, tmp_path):
    first = call("chart", query=BY_PLAN, kind="line", title=f"Revenue {ODD}")
    found, _ = ask(shop, first, DRAW, answer("Pro had the highest revenue, 1,500.50 [chart#1]."))
    (chart,) = found.charts
    assert chart.description.startswith("A bar chart of net_rev by plan. The highest is 1,500 (Pro)")
    assert ODD in ElementTree.fromstring(chart.svg).itertext()
    for name in ("r.html", "r.md"):
        export.write(tmp_path / name, f"What about {ODD}?", found)
    page, markdown = (tmp_path / "r.html").read_text(), (tmp_path / "r.md").read_text()
    assert "<script" not in page
    assert all(part in page for part in ("data:image/svg+xml", '<a href="#source-1">[1]</a>', "GROUP BY 1"))
    assert markdown.startswith("# What about \\<script>$5 ![x]\\(y) $9?")
    assert "](r-chart-1.png)" in markdown
    assert (tmp_path / "r-chart-1.png").read_bytes() == chart.png


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_model_sees_its_chart_unless_its_server_refuses_images(shop, provider):
    turns = DRAW, error(400, "image input is not supported"), answer("Pro had 1,500.50 [chart#1].")
    with ChatServer(*turns, pages={"/api/show": {"capabilities": ["tools", "vision"]}}) as server:
        found = shop.ask("Chart the revenue.", strategy="agent", **server.options(provider))
    assert ["iVBORw0KGgo" in request.text for request in server.requests] == [False, True, False]
    assert len(found.charts) == 1


def test_the_command_line_lists_tables_and_writes_reports_outside_the_folder(shop, tmp_path):
    where = ["--in", str(shop.folder), "--index", str(shop.folder.with_name("index"))]
    listed = CliRunner().invoke(tables_command, ["sales", *where]).output
    assert listed.startswith("sales: 4 rows, from sales.csv")
    assert "(dictionary.md)" in listed
    with ChatServer(DRAW, answer("Pro had 1,500.50 [chart#1].")) as server:
        model = ["--model", "openai:m", "--base-url", f"{server.url}/v1", "--strategy", "agent", "--json"]
        done = CliRunner().invoke(ask_command, ["Revenue?", *where, *model, "--report", str(tmp_path / "r.md")])
    assert json.loads(done.stdout)["charts"][0]["png"].startswith("iVBOR")
    assert "## Queries" in (tmp_path / "r.md").read_text()
    with pytest.raises(UsageError, match="never writes"):
        export.check_path(shop.folder / "r.md", shop.folder)
