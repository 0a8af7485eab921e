import asyncio
import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from hashed_library import InProcess
from served import until

from citewell.integrations import background_sync
from citewell.server import guard
from citewell.server.queues import WorkQueue
from citewell.testing import ScriptedModel, search

QUESTION = {"question": "Can I carry over leave?", "stream": True}
MCP_ASK = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"} | {
    "params": {"name": "ask", "arguments": {"question": "Can I carry over leave?"}}
}
MCP_ACCEPTS = "application/json, text/event-stream"


@pytest.fixture
def stuck():
    """A model that thinks until the test is over."""
    over = threading.Event()
    yield ScriptedModel(lambda request: over.wait(120) and search("leave"), repeat=True)
    over.set()


def found(client, query):
    return [hit["source"] for hit in client.post("/api/search", json={"query": query, "mode": "keyword"}).json()]


def test_overload_is_refused_with_a_time_and_searches_still_pass(serve, office, stuck):
    client = serve(office, model=stuck, strategy="agent", answers=1)
    callers = [client(office.tokens.add(f"caller {number}"), Accept=MCP_ACCEPTS) for number in range(5)]
    with ExitStack() as waiting:

        def ask(caller):
            return waiting.enter_context(caller.stream("POST", "/api/ask", json=QUESTION))

        assert [ask(caller).status_code for caller in callers[:4] for _ in range(8)] == [200] * 32
        refused = ask(callers[0]), ask(callers[4])
        assert [(r.status_code, int(r.headers["Retry-After"]) > 0) for r in refused] == [(429, True), (503, True)]
        assert "too many answers" in callers[4].post("/mcp", json=MCP_ASK).text
        assert found(callers[0], "carry") == ["leave.md"]
    until(lambda: 'citewell_queued{lane="answers"} 0.0' in callers[0].get("/metrics").text)
    assert {run.answer.stop for run in office.runs.list(limit=50)} == {"cancelled"}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/ask", QUESTION),
        ("/api/ask", QUESTION | {"stream": False}),
        ("/v1/chat/completions", {"messages": [{"role": "user", "content": "Can I?"}]}),
        ("/mcp", MCP_ASK),
    ],
)
def test_a_client_that_leaves_cancels_its_run(serve, office, stuck, path, body):
    address = serve(office, model=stuck, strategy="agent").url.removeprefix("http://")
    with closing(http.client.HTTPConnection(address)) as connection:
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json", "Accept": MCP_ACCEPTS})
        until(lambda: stuck.requests)
    assert until(office.runs.list)[0].answer.stop == "cancelled"


def test_callers_take_turns_and_work_that_was_given_up_never_runs():
    async def scenario():
        queue, order = WorkQueue("searches", workers=1, room=9, share=9), []
        async with queue.turn("first"):
            jobs = {
                name: queue.submit(name[0], lambda name=name: order.append(name))
                for name in ("a1", "a2", "a3", "a4", "b1")
            }
            jobs.pop("a2").cancel()
            await asyncio.sleep(0)
            assert queue.depth == 5
        await asyncio.gather(*jobs.values())
        queue.close()
        return order, queue.depth

    assert asyncio.run(scenario()) == (["a1", "b1", "a3", "a4"], 0)


@pytest.mark.parametrize(("path", "size"), [("/api/ask", 10**6 + 1), ("/mcp", 10**6 + 1), ("/api/uploads", 10**8)])
def test_a_body_that_is_too_large_is_refused_before_it_is_sent(serve, office, path, size):
    with closing(http.client.HTTPConnection(serve(office).url.removeprefix("http://"), timeout=20)) as connection:
        connection.request("POST", path, headers={"Content-Length": str(size)})
        assert connection.getresponse().status == 413


def test_the_limits_hold_for_a_body_of_unstated_size(serve, office, monkeypatch):
    monkeypatch.setattr(guard, "LARGEST_UPLOAD", 1000)
    client = serve(office)()
    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    for path in ("/api/search", "/api/uploads"):
        chunks = iter([start, *[b"a" * 100_000] * 11])
        reply = client.post(path, content=chunks, headers={"Content-Type": "multipart/form-data; boundary=x"})
        assert reply.status_code == 413
    assert client.post("/api/ask", json={"question": "x" * 4001}).status_code == 422


def test_a_body_that_stalls_is_given_up(serve, office, monkeypatch):
    monkeypatch.setattr(guard, "_READ_TIMEOUT_SECONDS", 0.05)
    with closing(http.client.HTTPConnection(serve(office).url.removeprefix("http://"), timeout=20)) as connection:
        connection.request("POST", "/api/ask", b"{", {"Content-Length": "99"})
        assert connection.getresponse().status == 408


def test_the_server_follows_the_folder(serve, opened, folder):
    client = serve(opened({"a.md": "Apples are red."}, sync=False), watch=True)()
    assert found(client, "apples") == ["a.md"]
    (folder({"b.md": "Apples are green."}) / "a.md").unlink()
    until(lambda: found(client, "apples") == ["b.md"])


def test_it_serves_during_a_long_first_index_and_says_so(serve, opened, monkeypatch):
    monkeypatch.setattr(background_sync, "FIRST_SYNC_SECONDS", 0)
    go = threading.Event()
    library = opened({"a.md": "Apples are red."}, sync=False, executor=InProcess(before_file=lambda: go.wait(60)))
    client = serve(library, watch=True)
    sam, owner = client(library.tokens.add("sam")), client(library.tokens.add("root", owner=True))
    try:
        assert until(lambda: owner.get("/api/status").json()["progress"])[0]["unit"] == "files"
        status = sam.get("/api/status").json()
        assert (status["indexing"], status["progress"], status["version"]) == (True, [], 0)
        assert sam.post("/api/search", json={"query": "apples"}).status_code == 503
        assert sam.post("/api/uploads", files={"file": ("b.md", b"Pears.")}).status_code == 503
    finally:
        go.set()
    until(lambda: not sam.get("/api/status").json()["indexing"])
    assert found(sam, "apples") == ["a.md"]


def test_a_sync_that_fails_is_shown_to_the_owner_and_tried_again(serve, opened, folder):
    library = opened({"a.md": "Apples are red.", "citewell.toml": "[access"}, sync=False)
    client = serve(library, watch=True)
    sam, owner = client(library.tokens.add("sam")), client(library.tokens.add("root", owner=True))
    assert "citewell.toml" in until(lambda: owner.get("/api/status").json()["problem"])
    assert sam.get("/api/status").json()["problem"] is None
    folder({"citewell.toml": ""})
    until(lambda: not owner.get("/api/status").json()["problem"])
    assert found(sam, "apples") == ["a.md"]


def test_a_folder_that_cannot_be_indexed_does_not_pass_for_one_without_the_answer(serve, opened):
    library = opened({"a.md": "Apples are red.", "citewell.toml": "[access"}, sync=False)
    client = serve(library, watch=True)
    sam, owner = client(library.tokens.add("sam")), client(library.tokens.add("root", owner=True))
    until(lambda: owner.get("/api/status").json()["problem"])
    replies = [each.post("/api/search", json={"query": "apples"}) for each in (sam, owner)]
    assert [(reply.status_code, "citewell.toml" in reply.text) for reply in replies] == [(503, False), (503, True)]
    assert sam.post("/api/ask", json={"question": "Are apples red?"}).status_code == 503
    search = {"name": "search_docs", "arguments": {"query": "apples"}}
    over_mcp = sam.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search})
    assert "cannot be indexed" in over_mcp.text


def test_callers_who_ask_at_once_each_get_their_own_view(serve, office):
    client = serve(office)
    callers = [client(office.tokens.add(f"caller {n}", groups=["hr"] * (n % 2))) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(lambda caller: {tuple(found(caller, "bonus pool")) for _ in range(5)}, callers))
    assert seen == [{()}, {("hr/pay.md",)}] * 4


def test_searches_that_queue_up_skip_the_reranker_and_say_so_unless_they_insist(serve, office, monkeypatch):
    def waiting(*arguments, rerank, **options):
        go.wait(60)
        used.append(rerank)
        return []

    def reranked(**more):
        return owner.post("/api/search", json={"query": "leave", **more}).headers["X-Reranked"]

    monkeypatch.setenv("CITEWELL_THREADS", "1")
    monkeypatch.setattr("citewell.server.queues.LONG_WAIT_SECONDS", 0)
    monkeypatch.setattr(office, "search", waiting)
    go, used, owner = threading.Event(), [], serve(office)()
    with ThreadPoolExecutor(16) as pool:
        replies = [pool.submit(reranked, **{"rerank": True} if at % 2 else {}) for at in range(16)]
        until(lambda: 'lane="searches"} 16' in owner.get("/metrics").text)
        go.set()
    said = [reply.result() for reply in replies]
    assert (set(said[1::2]), said.count("false")) == ({"true"}, used.count(False))
    assert "false" in said
    assert reranked() == "true"
