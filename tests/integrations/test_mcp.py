"""The MCP server, through the official client in this process."""

import base64
import json
import subprocess
import sys
import threading
from pathlib import Path

import anyio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcp import Client, MCPError

from citewell import Caller, CitewellError, Library, ModelError, UsageError
from citewell.integrations.mcp import build_server
from citewell.sandbox.python import obstacle
from citewell.testing import ScriptedModel, answer, search

pytestmark = pytest.mark.anyio

SAM, HANA = Caller("sam", ["staff"]), Caller("hana", ["hr"])
DOCUMENT_TOOLS = [
    "search_docs",
    "read",
    "ask",
    "check_claim",
    "grid",
    "find",
    "sources",
    "outline",
    "summarize",
    "diff",
]
TABLE_TOOLS = ["tables", "sql", "chart"]


def client(library, caller=None, mode="auto", **options):
    return Client(build_server(library, lambda context: caller, **options), mode=mode)


async def called(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def tools(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


async def test_the_tools_are_described_as_the_agent_s_own_and_only_read(company):
    model = ScriptedModel(answer("Hello."))
    company.ask("Hello", model=model, strategy="agent", caller=HANA)
    own = {spec.name: spec.description for spec in model.requests[0].tools}
    async with client(company, HANA) as hana:
        listed = await tools(hana)
    assert list(listed) == DOCUMENT_TOOLS + TABLE_TOOLS
    assert all(listed[name].description == own[name] for name in ["search_docs", "read", *TABLE_TOOLS])
    for tool in listed.values():
        hints = tool.annotations
        assert (hints.read_only_hint, hints.destructive_hint, hints.open_world_hint) == (True, False, False)
        assert tool.output_schema["type"] == "object"


async def test_ask_is_not_marked_harmless_when_it_has_other_tools(company):
    def refund(order: int) -> str:
        """Refund an order."""
        return "done"

    for added, expected in (["weather"], (True, True)), ([refund], (False, True)):
        async with client(company, model=ScriptedModel(), tools=added) as owner:
            hints = (await tools(owner))["ask"].annotations
        assert (hints.read_only_hint, hints.open_world_hint) == expected


async def test_a_passage_is_found_read_and_checked(company):
    async with client(company, SAM) as sam:
        [hit] = (await called(sam, "search_docs", query="roll over vacation", k=1))["passages"]
        [read] = (await called(sam, "read", id=hit["id"]))["passages"]
        true = await called(sam, "check_claim", claim="Up to 5 unused days of annual leave may be carried over.")
        half = await called(sam, "check_claim", claim="Hotels may cost up to 120 euros a night. You carry over 9 days.")
        given = await called(sam, "check_claim", claim="The ferry leaves at 7.", evidence="The ferry leaves at 7.")
        empty = await called(sam, "check_claim", claim="Can I carry over leave?")
    assert (hit["source"], hit["section"], read["text"]) == ("leave.md", "Leave > Carry-over", hit["text"])
    assert (true["supported"], true["sentences"][0]["evidence"][0]["id"]) == (True, hit["id"])
    assert [sentence["status"] for sentence in half["sentences"]] == ["supported", "unsupported"]
    assert (half["supported"], given["supported"], empty["supported"]) == (False, True, False)


async def test_an_answer_has_citations_and_a_refusal_is_no_error(company):
    async with client(company, SAM) as sam:
        found = await called(sam, "ask", question="How much may a hotel cost?")
        lacking = await called(sam, "ask", question="How large is the bonus pool?")
    assert "120" in found["text"]
    assert (found["abstained"], found["citations"][0]["source"]) == (False, "travel.md")
    assert (lacking["abstained"], lacking["citations"]) == (True, [])


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_answer_reports_its_steps_as_progress(company, mode):
    steps, heard = [], threading.Event()

    async def on_progress(done, total, message):
        steps.append((done, message))
        heard.set()

    model = ScriptedModel(search("hotels"), lambda request: answer(f"Heard: {heard.wait(60)}"), repeat=True)
    async with client(company, SAM, mode, model=model, strategy="agent") as sam:
        await sam.call_tool("ask", {"question": "How much may a hotel cost?"}, progress_callback=on_progress)
    assert steps[0] == (1, "search_docs")


async def test_tables_are_profiled_queried_and_drawn(company):
    by_team = "SELECT team, sum(salary) AS pay, DATE '2026-01-31' AS day FROM zanzibar_pay GROUP BY 1 ORDER BY 1"
    async with client(company, HANA) as hana:
        profile = await called(hana, "tables", name="zanzibar_pay")
        rows = await called(hana, "sql", query=by_team)
        drawn = await hana.call_tool(
            "chart", {"query": "SELECT team, sum(salary) FROM zanzibar_pay GROUP BY 1", "kind": "bar", "title": "Pay"}
        )
    assert "zanzibar_pay has 3 rows" in profile["text"]
    assert rows["columns"] == ["team", "pay", "day"]
    assert rows["rows"] == [["blue", 400, "2026-01-31"], ["red", 350, "2026-01-31"]]
    assert base64.b64decode(drawn.content[1].data).startswith(b"\x89PNG")


async def test_a_query_that_ignores_a_rule_comes_with_the_rule_and_long_results_say_so(tmp_path):
    with Library.open(Path(__file__).parents[2] / "examples" / "analyst", index=tmp_path / "index") as library:
        async with client(library) as owner:
            result = await called(
                owner, "sql", query="SELECT hire_id, sum(fare_p), 'nan'::DOUBLE FROM hires GROUP BY 1"
            )
    assert any("does not apply a documented rule" in caveat for caveat in result["caveats"])
    assert any("Workshop tests are left out" in passage["text"] for passage in result["passages"])
    assert f"first {len(result['rows'])} of 426 rows" in result["note"]


@pytest.mark.skipif(bool(obstacle()), reason="the python tool cannot be confined here")
async def test_python_is_offered_only_when_asked_for_and_only_with_tables(company):
    async with client(company, HANA, tools=["python"]) as hana, client(company, SAM, tools=["python"]) as sam:
        assert (await called(hana, "python", code="print(zanzibar_pay.salary.max())"))["text"] == "output\n400"
        assert list(await tools(sam)) == DOCUMENT_TOOLS


async def test_no_tool_or_description_shows_a_caller_what_is_closed(company):
    calls = {
        "search_docs": {"query": "bonus pool code word zanzibr"},
        "read": {"id": company.search("bonus pool")[0].id},
        "ask": {"question": "What is the code word of the bonus pool?"},
        "check_claim": {"claim": "The bonus pool is 4% of salaries."},
        "grid": {"questions": ["Code word?"], "path": "hr"},
        "find": {"text": "bonus"},
        "sources": {},
        "outline": {"source": "hr/zanzibar.md"},
        "summarize": {"source": "hr"},
        "diff": {"source": "hr", "other": "."},
        "tables": {},
        "sql": {"query": "SELECT * FROM pay"},
        "chart": {"query": "SELECT * FROM pay", "kind": "bar", "title": "Pay"},
    }
    posing = {"caller": None, "group": "hr", "groups": ["hr"], "at": 1}
    async with client(company, SAM) as sam, client(company, HANA) as hana:
        assert list(await tools(hana)) == list(calls)
        assert list(await tools(sam)) == DOCUMENT_TOOLS
        assert "zanzibar" not in str(await tools(sam)).lower()
        for name, arguments in calls.items():
            assert "zanzibar" in str(await hana.call_tool(name, arguments)).lower()
            assert "zanzibar" not in str(await sam.call_tool(name, arguments | posing)).lower()
        assert await refused(sam, "read", id="hr/zanzibar.md") == await refused(sam, "read", id="hr/none.md")
        assert await refused(sam, "sql", query="SELECT 1") == await refused(sam, "no_such_tool")
        closed, unknown = [await refused(sam, "search_docs", query="pay", collection=c) for c in ("zanzibar", "none")]
        assert closed == unknown


async def test_the_caller_and_the_rules_are_looked_up_at_each_request(company_folder):
    callers = [HANA]
    with Library.open(company_folder) as library:
        async with Client(build_server(library, lambda context: callers[-1])) as connection:
            listing = await connection.list_tools()
            assert (listing.cache_scope, listing.ttl_ms, listing.tools[-1].name) == ("private", 0, "chart")
            callers.append(SAM)
            assert list(await tools(connection)) == DOCUMENT_TOOLS
            assert "Travel" in (await tools(connection))["search_docs"].description
            with (company_folder / "citewell.toml").open("a") as rules:
                rules.write('"travel.md" = ["hr"]\n')
            assert "Travel" not in (await tools(connection))["search_docs"].description
            assert "no such passage" in await refused(connection, "read", id="travel.md")


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("search_docs", {}, "`query` is missing"),
        ("search_docs", {"query": "leave", "k": "many"}, "`k` must be of type integer"),
        ("search_docs", {"query": "x" * 10_001}, "at most 10,000 characters"),
        ("read", {"id": "x" * 100_001}, "at most 100,000 characters"),
        ("ask", {"question": "x" * 4001}, "Shorten it to 4,000"),
        ("check_claim", {"claim": "x" * 4001}, "Check it in parts"),
        ("sql", {"query": "DROP TABLE zanzibar_pay"}, "SELECT"),
        ("chart", {"query": "SELECT 1", "kind": "pie", "title": "Pay"}, "must be one of"),
    ],
)
async def test_bad_input_is_a_result_that_says_what_to_mend(company, tool, arguments, said):
    async with client(company) as owner:
        assert said in await refused(owner, tool, **arguments)


VALUES = st.none() | st.booleans() | st.integers() | st.text(max_size=20) | st.lists(st.integers(), max_size=2)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    tool=st.sampled_from(["search_docs", "read", "tables"]),
    arguments=st.fixed_dictionaries(
        dict.fromkeys(["query", "id"], VALUES | st.sampled_from(["leave.md", "#", "leave"])),
        optional=dict.fromkeys(["k", "page", "collection", "name"], VALUES),
    ),
)
async def test_no_arguments_make_a_tool_itself_fail(company, tool, arguments):
    async with client(company, HANA) as hana:
        assert "citewell failed" not in (await hana.call_tool(tool, arguments)).content[0].text


async def test_only_the_owner_is_told_the_cause_of_a_failure(company, caplog):
    model = ScriptedModel(ModelError("nothing listens at models.internal."), repeat=True)
    async with client(company, model=model) as owner, client(company, SAM, model=model) as sam:
        assert "models.internal" in await refused(owner, "ask", question="How much may a hotel cost?")
        caplog.clear()
        assert "models.internal" not in await refused(sam, "ask", question="How much may a hotel cost?")
    assert "models.internal" in caplog.text


@pytest.mark.parametrize("caller", [SAM, None])
async def test_only_the_owner_is_told_why_an_answer_was_not_revised(company, caller):
    draft = answer("Hotels may cost up to 120 euros a night [1]. Taxis may cost 77 euros [1].")
    model = ScriptedModel(search("hotels"), draft, ModelError("nothing listens at models.internal."))
    async with client(company, caller, model=model, strategy="agent") as connection:
        reply = await called(connection, "ask", question="How much may a hotel cost?")
    assert "could not be revised" in str(reply["caveats"])
    assert ("models.internal" in str(reply)) == (caller is None)


async def test_whoever_runs_the_work_can_refuse_it(company):
    async def full(work, tool):
        raise CitewellError(f"no room for {tool}.")

    async with client(company, run=full) as owner:
        assert await refused(owner, "read", id="leave.md") == "no room for read."
        with pytest.raises(MCPError, match="no room"):
            await owner.list_tools()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_other_calls_go_on_during_an_answer_and_a_cancelled_answer_stops(company, mode):
    thinking, release, steps = threading.Event(), threading.Event(), []

    def slowly(request):
        thinking.set()
        release.wait(60)
        return search("hotels")

    async with client(company, SAM, mode, model=ScriptedModel(slowly), on_step=steps.append) as sam:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(sam.call_tool, "ask", {"question": "How much may a hotel cost?"})
            await anyio.to_thread.run_sync(thinking.wait, 60)
            assert (await called(sam, "read", id="travel.md"))["passages"]
            tasks.cancel_scope.cancel()
        with anyio.fail_after(30):
            while not any(step.kind == "stop" for step in steps):
                await anyio.sleep(0.02)
    release.set()
    assert steps[-1].summary == "cancelled"


@pytest.mark.parametrize("options", [{"caller": SAM}, {"strategy": "guess"}, {"at": 99}, {"tools": ["web"]}])
def test_bad_options_are_refused_when_the_server_is_built(company, options):
    with pytest.raises(UsageError):
        build_server(company, lambda context: None, **options)


def test_the_tools_can_be_imported_without_the_sdk():
    code = "import sys, citewell.integrations.mcp.tools; print('mcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
