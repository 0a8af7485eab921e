import base64
import io
import json

import docx
import numpy as np
import pytest
from agent_scripts import says
from ingest_files import pdf
from PIL import Image
from served import events

from citewell import Caller, ModelError, StoreError
from citewell.cli.output import say_json
from citewell.testing import ScriptedModel, answer, call, search

CARRY = search("carry over"), answer("You can carry over 5 days of leave [1].")


def scripted(*turns):
    return {"model": ScriptedModel(*turns), "strategy": "agent"}


def ask(client, question="Can I carry over leave?", **more):
    return client.post("/api/ask", json={"question": question, **more})


def test_search_ask_and_tables_return_what_json_prints(serve, handbook, office, capsys):
    def printed(value):
        say_json(value)
        return json.loads(capsys.readouterr().out)

    client = serve(handbook)()
    hits = client.post("/api/search", json={"query": "password length", "k": 2}).json()
    assert hits == printed(handbook.search("password length", k=2))
    assert hits[0]["source"] == "security.md"
    reply = ask(client, "How much vacation can I roll over?").json()
    assert reply == printed(handbook.runs.get(reply["run_id"]).answer)
    assert "5" in reply["short"]
    assert serve(office)().get("/api/tables").json() == printed(office.tables())


def test_steps_stream_before_the_answer_and_a_rejected_draft_is_in_none_of_them(serve, office):
    client = serve(office, **scripted(CARRY[0], answer("You can carry over 77 days of leave [1]."), CARRY[1]))()
    reply = ask(client, stream=True)
    sent = events(reply.text)
    assert reply.headers["Content-Type"].startswith("text/event-stream")
    assert [name for name, _ in sent] == ["step"] * 4 + ["answer", "done"]
    assert "77 days" not in json.dumps(sent[:4])
    assert sent[4][1]["text"] == "You can carry over 5 days of leave [1]."
    assert sent[5][1]["claims"][0]["supports"][0][1] == "You can carry over 5 days of leave."


def test_checked_sentences_stream_on_request_and_a_rejected_one_never_does(serve, office):
    client = serve(office, **scripted(CARRY[0], answer("You can carry over 77 days of leave [1]."), CARRY[1]))()
    sent = events(ask(client, stream=True, sentences=True).text)
    assert [data["text"] for name, data in sent if name == "text"] == ["You can carry over 5 days of leave [1]."]


def test_a_conversation_goes_on_at_another_server_and_only_for_its_own_caller(serve, opened, office):
    sam, owner = office.tokens.add("sam"), office.tokens.add("root", owner=True)
    first = ask(serve(office, **scripted(*CARRY))(sam)).json()
    model = ScriptedModel(CARRY[1])
    other = serve(opened(sync=False), model=model, strategy="agent")
    for stranger in (owner, office.tokens.add("hana")):
        assert ask(other(stranger), "Really?", conversation=first["run_id"], stream=True).status_code == 404
        assert other(stranger).get("/api/conversations").json() == []
    assert not ask(other(sam), "Really?", conversation=first["run_id"]).json()["abstained"]
    assert "Can I carry over leave?" in model.requests[0].text
    [listed] = other(sam).get("/api/conversations").json()
    assert (listed["title"], listed["turns"]) == ("Can I carry over leave?", 2)
    turns = other(sam).get(f"/api/conversations/{listed['id']}").json()["turns"]
    assert [turn["question"] for turn in turns] == ["Can I carry over leave?", "Really?"]
    assert [run["caller"] for run in other(owner).get("/api/runs").json()] == ["sam", "sam"]
    assert other(sam).delete(f"/api/conversations/{listed['id']}").status_code == 204
    assert office.runs.list() == []


def test_with_no_record_nothing_is_kept(serve, office):
    client = serve(office, record=False, **scripted(*CARRY))()
    assert events(ask(client, stream=True).text)[-1][1]["conversation"] is None
    assert (client.get("/api/me").json()["history"], office.runs.list()) == (False, [])


@pytest.mark.parametrize("field", ["model", "base_url", "tools", "caller", "routing"])
def test_a_client_cannot_choose_a_model_a_tool_or_an_identity(serve, office, field):
    refused = ask(serve(office)(), **{field: "x"})
    assert (refused.status_code, refused.json()["error"]["message"].split(":")[0]) == (422, field)


def test_only_the_owner_is_told_why_something_failed(serve, office, monkeypatch):
    client = serve(office, model=ScriptedModel(ModelError("no reply from models.internal"), repeat=True))
    sam, owner = client(office.tokens.add("sam")), client(office.tokens.add("root", owner=True))
    replies = ask(sam), ask(sam, stream=True), sam.get("/api/runs"), sam.get("/api/runs/last/report")
    assert [reply.status_code == 200 and "models.internal" not in reply.text for reply in replies] == [True] * 4
    assert (replies[0].json()["stop"], "models.internal" in ask(owner).text) == ("model_error", True)

    def fail(**_):
        raise StoreError("cannot use /srv/index")

    monkeypatch.setattr(office, "sources", fail)
    told = [each.get("/api/documents") for each in (sam, owner)]
    assert [(r.status_code, "Retry-After" in r.headers, "/srv" in r.text) for r in told] == [
        (503, True, False),
        (503, True, True),
    ]


def test_a_run_that_outlives_a_failure_tells_a_caller_no_cause(serve, office, monkeypatch):
    def book(room: str) -> str:
        """Book a room."""
        raise OSError("no reply from rooms.internal")

    monkeypatch.setattr("citewell.agent.tools.web.web_tools", list)
    down = ModelError("no reply from models.internal")
    turns = call("book", room="a"), call("research", question="Is leave paid?"), down, *CARRY
    client = serve(office, tools=[book, "web"], **scripted(*turns))
    sam, owner = client(office.tokens.add("sam")), client(office.tokens.add("root", owner=True))
    streamed = ask(sam, stream=True).text
    assert events(streamed)[-2][1]["stop"] == "answered"
    assert ".internal" not in streamed + sam.get("/api/runs").text
    assert all(cause in owner.get("/api/runs").text for cause in ("rooms.internal", "models.internal"))


def test_sources_that_disagree_are_marked_as_a_conflict(serve, opened):
    library = opened({f"{n}.md": f"# Leave\n\nEmployees get {n} days of annual leave each year.\n" for n in (20, 25)})
    model = scripted(search("annual leave"), answer("Employees get 20 days of annual leave each year [1] [2]."))
    done = events(ask(serve(library, **model)(), "How many days of annual leave?", stream=True).text)[-1][1]
    assert ("20 days" in done["conflicts"][0], "25 days" in done["conflicts"][0]) == (True, True)


def test_a_past_turn_and_its_reports_keep_the_query_and_the_chart(serve, office):
    sql = "SELECT region, sum(amount) AS amount FROM sales GROUP BY 1 ORDER BY 1"
    turns = call("chart", query=sql, kind="bar", title="Sales"), answer("The amount for south is 32 [1].")
    client = serve(office, **scripted(*turns))()
    run = ask(client, "Chart <b>sales</b> by region").json()["run_id"]
    kept = client.get(f"/api/runs/{run}").json()["answer"]
    assert (kept["citations"][0]["query"], kept["citations"][0]["quote"][-10:]) == (sql, "south | 32")
    assert base64.b64decode(kept["charts"][0]["png"]).startswith(b"\x89PNG")
    html, markdown = (client.get(f"/api/runs/{run}/report", params={"format": kind}) for kind in ("html", "md"))
    assert html.headers["Content-Disposition"].startswith("attachment")
    assert ("&lt;b&gt;sales" in html.text, "data:image/svg+xml" in html.text) == (True, True)
    assert f"![Sales](data:image/png;base64,{kept['charts'][0]['png']})" in markdown.text


def test_a_citation_opens_at_its_words_even_after_the_file_has_changed(serve, opened, folder):
    library = opened({"a b#?.md": "🙂 Welcome.\n\n# Leave\n\nYou can carry over 5 days of leave. Ask first.\n"})
    client = serve(library, **scripted(*CARRY))()
    reply = ask(client).json()
    [hit, *_] = client.post("/api/search", json={"query": "carry over", "mode": "keyword"}).json()
    by_hit = client.get("/api/documents/text", params={"source": hit["source"], "passage": hit["id"]})
    assert by_hit.json()["marked"] == hit["text"]
    folder({"a b#?.md": "All new."})
    library.sync()
    [cited] = reply["citations"]
    place = {"source": cited["source"], "start": cited["span"][0], "end": cited["span"][1], "context": 4}
    shown = client.get("/api/documents/text", params=place | {"at": reply["version"]}).json()
    assert (shown["marked"], shown["after"]) == (cited["quote"], " Ask")


def test_an_original_is_a_download_and_never_a_page(serve, opened):
    page = "<h1>Hello</h1><p>Some text.</p><script>alert(1)</script>"
    client = serve(opened({'é"x.html': page}))()
    reply = client.get("/api/documents/original", params={"source": 'é"x.html'})
    assert (reply.text, reply.headers["Content-Type"]) == (page, "application/octet-stream")
    assert reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9%22x.html"
    assert (reply.headers["X-Content-Type-Options"], reply.headers["Cache-Control"]) == ("nosniff", "no-store")
    for source in ("../index/tokens.db", "citewell.toml", "\x00"):
        assert client.get("/api/documents/original", params={"source": source}).status_code == 404


def test_a_pdfs_page_is_drawn_with_the_span_highlighted(serve, opened):
    lines = ["The first line is about holidays.", "Receipts are due within thirty days.", "The last line is a note."]
    library = opened({"rules.pdf": pdf(["This is only the cover of the rules."], lines), "a.md": "Plain text."})
    client, start = serve(library)(), library.read("rules.pdf").index("Receipts")

    def drawn(**place):
        return client.get("/api/documents/page", params={"source": "rules.pdf"} | place)

    reply = drawn(page=2, start=start, end=start + len(lines[1]))
    pixels = np.array(Image.open(io.BytesIO(reply.content))).astype(int)
    marked, inked = (
        np.flatnonzero(rows.any(axis=1)) for rows in (pixels[..., 0] - pixels[..., 2] > 99, pixels[..., 0] < 99)
    )
    assert reply.headers["X-Pages"] == "2"
    assert inked[0] + 15 < marked[0] < marked[-1] < inked[-1] - 15
    assert "the file has 2" in drawn(page=3).json()["error"]["message"]
    assert drawn(source="a.md").status_code == 400


def test_an_upload_is_its_callers_alone_until_they_remove_it(serve, office):
    client = serve(office)
    sam, hana = (client(office.tokens.add(name, groups=["hr"])) for name in ("sam", "hana"))
    added = sam.post("/api/uploads", files={"file": ("../../trips.csv", b"city,nights\nOslo,3\nRome,4\n")})
    source = added.json()["source"]
    assert (added.status_code, added.json()["name"]) == (201, "trips.csv")
    assert sam.get("/api/documents", params={"uploads": True}).json()["documents"] == [added.json()]
    assert ["trips" in each.get("/api/tables").text for each in (sam, hana)] == [True, False]
    assert [each.delete("/api/uploads", params={"source": source}).status_code for each in (hana, sam)] == [404, 204]
    assert source not in office.sources(caller=Caller("sam"))
    assert "cannot be read" in sam.post("/api/uploads", files={"file": ("a.pdf", b"not one")}).text
    assert sam.post("/api/uploads", json={}).status_code == 400


def test_the_owner_can_tell_a_callers_upload_from_their_own(serve, office):
    office.upload("mine.md", b"Mine.")
    office.upload("theirs.md", b"Theirs.", caller=Caller("sam"))
    listed = serve(office)().get("/api/documents", params={"uploads": True}).json()["documents"]
    assert {each["name"]: each["own"] for each in listed} == {"mine.md": True, "theirs.md": False}


def test_a_caller_has_the_same_fiscal_year_as_the_owner(serve, opened):
    sales = "day,amount\n2024-02-01,1\n2024-05-01,10\n2025-02-01,100\n2025-05-01,1000\n"
    library = opened({"sales.csv": sales, "citewell.toml": '[definitions."fiscal year"]\nstarts = 4\n'})
    client = serve(library)
    tokens = library.tokens.add("root", owner=True), library.tokens.add("sam")
    question = "What was the total amount in fiscal year 2025?"
    assert [ask(client(token), question).json()["value"] for token in tokens] == [110, 110]


def test_skipped_files_and_gaps_are_for_the_owner(serve, opened):
    library = opened({"broken.pdf": "not one", "a.md": "Plain text."})
    client = serve(library, **scripted(search("zxqv plorb"), answer("NOT FOUND")))
    sam, owner = client(library.tokens.add("sam")), client(library.tokens.add("root", owner=True))
    assert ask(sam, "Who zxqv plorb?").json()["abstained"]
    assert [sam.get(path).status_code for path in ("/api/index", "/api/gaps")] == [403, 403]
    assert owner.get("/api/index").json()["skipped"][0]["source"] == "broken.pdf"
    assert owner.get("/api/gaps").json()[0]["questions"] == ["Who zxqv plorb?"]


def test_metrics_count_latency_refusals_and_empty_searches_and_hold_no_words_of_a_client(serve, office):
    client = serve(office, **scripted(search("zxqv"), answer("NOT FOUND")))()
    client.post("/api/search", json={"query": "zxqv", "mode": "keyword"})
    over_mcp = {"name": "search_docs", "arguments": {"query": "carry over leave"}}
    client.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": over_mcp})
    ask(client, "Who zxqv?"), client.get("/api/runs/zxqv"), client.get("/zxqv")
    lines = client.get("/metrics").text.splitlines()
    counts = "citewell_searches_total 2.0", "citewell_empty_searches_total 1.0", "citewell_refusals_total 1.0"
    assert {*counts, 'citewell_request_seconds_count{route="/api/runs/{id}",status="404"} 1.0'} <= set(lines)
    assert not [line for line in lines if "zxqv" in line]


def test_the_pages_load_nothing_from_elsewhere(serve, office):
    client = serve(office)()
    for path in ("/", "/docs"):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert ("unsafe" in policy, "http" in policy) == (False, False)
    assert "<h3>POST /api/ask</h3>" in client.get("/docs").text


def test_research_streams_its_plan_and_its_conversation_downloads_as_word(serve, office):
    note = says("You can carry over 5 days of leave {}.", "You can carry")
    client = serve(office, **scripted(answer("1. Can leave be carried over?"), note, note))()
    sent = events(ask(client, "Write a report on leave.", strategy="research", stream=True).text)
    plans = [data["arguments"] for name, data in sent if name == "step" and data["tool"] == "plan"]
    assert plans == [{"questions": ["Can leave be carried over?"]}]
    file = client.get(f"/api/conversations/{sent[-1][1]['conversation']}/report", params={"format": "docx"})
    paragraphs = [each.text for each in docx.Document(io.BytesIO(file.content)).paragraphs]
    assert paragraphs[:3] == ["Write a report on leave.", "Findings", "You can carry over 5 days of leave [1]."]
    refused = ask(serve(office)(), strategy="research")
    assert (refused.status_code, "needs a chat model" in refused.text) == (400, True)
