"""Cells that a chat model reads: what is believed of it, and how its server is treated."""

import json
import threading
import time

import httpx2
import pytest
from chat_server import ChatServer, error
from grid_model import CONTRACTS, QUESTIONS, line_reader, read_the_line, shorts
from hashed_fixtures import opened
from served import events, served

from citewell import ModelError, UsageError
from citewell.models.chat.failures import TransientError
from citewell.testing import ScriptedModel, answer

__all__ = ["opened"]

TEXT = "# Lease\n\nRent is due within 30 days. Either side may leave on thirty (30) days' notice. Pets are welcome.\n"
QUOTE = "Either side may leave on thirty (30) days' notice."
MANY = {f"{number:02}.md": f"# Deal\n\nFee: ${number + 10}\n" for number in range(12)}


@pytest.mark.parametrize(
    ("reply", "short"),
    [
        (f"QUOTE: [1] {QUOTE}\nSHORT: thirty (30) days", "thirty (30) days"),
        (f'**Quote:** "{QUOTE}" [1]\n**Short:** 30 days.', "thirty (30) days"),
        ("Either side may leave with a notice of 30 days [1].", "thirty (30) days"),
        (f"QUOTE: [1] {QUOTE}\nSHORT: 45 days", None),
    ],
)
def test_a_cell_holds_only_the_documents_own_words(opened, reply, short):
    library = opened({"lease.md": TEXT})
    ((cell,),) = (row.answers for row in library.grid(["Notice?"], model=ScriptedModel(answer(reply))))
    (citation,) = cell.citations
    assert (cell.short, citation.quote) == (short, QUOTE)
    assert library.read("lease.md")[slice(*citation.span)] == QUOTE


def test_a_quotation_from_another_document_fails_and_is_read_again(opened):
    library = opened(CONTRACTS)
    borrower = ScriptedModel(answer("QUOTE: [1] Notice: 2 weeks\nSHORT: 2 weeks"), repeat=True)
    rows = library.grid(["Notice?"], model=borrower)
    assert [row.answers[0].stop for row in rows] == ["model_error", "answered", "model_error"]
    assert all(sum(name in request.text for name in CONTRACTS) == 1 for request in borrower.requests)
    library.grid(["Notice?"], model=(model := line_reader()))
    assert len(model.requests) == 2


def test_each_record_of_a_file_is_a_row_of_its_own(opened):
    records = [json.dumps({"id": id, "text": text}) for id, text in (("a", "Terms\nFee: $5"), ("b", "Hello."))]
    library = opened(CONTRACTS | {"deals.jsonl": "\n".join(records)})
    rows = library.grid(["Fee?"], model=line_reader(), path="deals.jsonl")
    assert [(row.label, row.answers[0].short) for row in rows] == [("deals.jsonl#a", "$5"), ("deals.jsonl#b", None)]


def test_a_users_check_holds_for_a_cached_cell_too(opened):
    library = opened(CONTRACTS)
    library.grid(["Fee?"], model=line_reader())
    rows = library.grid(["Fee?"], model=line_reader(), checks=[lambda text, _: "4,000" not in text])
    assert shorts(rows) == {"acme.md": ["$1,200"], "birch.md": ["$300.50"], "cedar.md": [None]}


def test_cells_are_read_at_once_but_no_more_than_were_allowed(opened):
    together, lock, running, most = threading.Barrier(3, timeout=60), threading.Lock(), [], []

    def reply(request):
        with lock:
            running.append(request)
            most.append(len(running))
        together.wait()
        with lock:
            running.remove(request)
        return read_the_line(request)

    rows = opened(MANY).grid(["Fee?"], model=ScriptedModel(reply, repeat=True), parallel=3)
    assert [row.answers[0].short for row in rows] == [f"${number}" for number in range(10, 22)]
    assert max(most) == 3


def test_a_rate_limit_holds_back_every_thread(opened):
    together, times = threading.Barrier(2, timeout=60), []

    def reply(request):
        times.append(time.monotonic())
        if len(times) <= 2:
            if together.wait():
                raise TransientError("limited", 1.0)
            time.sleep(0.5)
        return read_the_line(request)

    rows = opened(MANY).grid(["Fee?"], model=ScriptedModel(reply, repeat=True), parallel=2)
    assert all(row.answers[0].short for row in rows)
    assert times[2] - times[1] >= 1.0


def test_a_server_that_turns_requests_away_for_a_while_loses_no_cell(opened):
    library, limited = opened({"lease.md": TEXT}), error(429, retry_after=0)
    with ChatServer(*[limited] * 4, answer(f"QUOTE: [1] {QUOTE}\nSHORT: thirty (30) days")) as server:
        assert shorts(library.grid(["Notice?"], **server.options())) == {"lease.md": ["thirty (30) days"]}


def test_a_model_that_keeps_failing_is_left_alone_and_spoils_no_saved_grid(opened):
    library, broken = opened(MANY), ScriptedModel(ModelError("no key"), repeat=True)
    library.grid(["Fee?"], model=line_reader(), name="fees")
    rows = library.grid(["Price?"], model=broken, parallel=1, name="fees")
    assert {(row.answers[0].stop, *row.answers[0].caveats) for row in rows} == {("model_error", "no key")}
    assert len(broken.requests) == 8
    assert library.sql("SELECT sum(fee) FROM fees").rows == [(186,)]


@pytest.mark.parametrize("questions", ["Fee?", [], [" "], [3], ["Fee?"] * 51])
def test_questions_that_make_no_grid_are_refused(opened, questions):
    with pytest.raises(UsageError, match="question"):
        opened(CONTRACTS).grid(questions)


def test_the_server_streams_rows_and_exports_them(opened):
    library, body = opened(CONTRACTS), {"questions": QUESTIONS}
    with served(library, model=line_reader()) as url, httpx2.Client(base_url=url, trust_env=False, timeout=60) as http:
        sent = events(http.post("/api/grid", json=body | {"stream": True, "name": "terms"}).text)
        file = http.post("/api/grid", json=body | {"format": "csv"})
        whole = json.loads(http.post("/api/grid", json=body | {"path": "acme.md"}).text)
        assert http.delete("/api/grid", params={"name": "terms"}).status_code == 204
    assert [data["source"] for name, data in sent if name == "row"] == list(CONTRACTS)
    assert (sent[-1][0], len(library.runs.list())) == ("done", 2)
    assert '"birch.md","2 weeks","$300.50"' in file.text
    assert [each["short"] for each in whole[0]["answers"]] == ["ninety (90) days", "$1,200"]
