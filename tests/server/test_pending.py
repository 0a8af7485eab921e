"""A server answers, syncs and takes uploads while it embeds."""

import json
import threading
import time

import httpx2
import pytest
from hashed_library import HashingEncoder, InProcess
from served import until

from citewell.integrations.background_sync import BackgroundSync

BIG = "\n".join(json.dumps({"id": f"r{at}", "text": f"printer {at} is jammed"}) for at in range(2000)).encode()


@pytest.fixture
def encoder():
    """One that would need a minute for BIG."""
    return HashingEncoder(before_batch=lambda texts: time.sleep(0.5 * ("jammed" in texts[-1])))


def listed(client):
    return {each["name"]: each["pending"] for each in client.get("/api/documents").json()["documents"]}


def test_a_large_upload_is_pending_holds_up_nothing_and_can_be_removed(serve, opened, folder, encoder):
    library = opened({"gone.md": "A zebra.", "shut.md": "Another zebra."}, encoder=encoder)
    client = serve(library, watch=True)
    sam, ben = client(library.tokens.add("sam")), client(library.tokens.add("ben"))
    root = client(library.tokens.add("root", owner=True))
    until(lambda: not sam.get("/api/status").json()["indexing"])
    big = sam.post("/api/uploads", files={"file": ("big.jsonl", BIG)}).json()
    assert (big["pending"], sam.get("/api/status").json()["pending"] > 0) == (True, True)
    (folder({"shut.md": "---\naccess: [hr]\n---\nAnother zebra."}) / "gone.md").unlink()
    until(lambda: listed(sam) == {"big.jsonl": True})
    assert ben.post("/api/uploads", files={"file": ("b.md", b"Pears.")}).status_code == 201
    until(lambda: [ben.get("/api/status").json()[name] for name in ("indexing", "pending")] == [False, 0])
    assert sam.delete("/api/uploads", params={"source": big["source"]}).status_code == 204
    assert listed(sam) == {}
    until(lambda: not root.get("/api/status").json()["progress"], 20)
    assert len(encoder.embedded) < 2000


def test_an_upload_is_finished_behind_the_reply_even_with_no_folder_to_watch(serve, opened, monkeypatch):
    monkeypatch.setattr("citewell.server.routes.documents.FOREGROUND_SECONDS", 0)
    owner = serve(opened({"a.md": "Apples."}))()
    assert owner.post("/api/uploads", files={"file": ("b.md", b"Pears.")}).status_code == 201
    until(lambda: listed(owner) == {"a.md": False, "b.md": False})


def test_an_upload_whose_sender_hangs_up_stops_and_is_not_kept(serve, opened):
    class Endless(InProcess):
        def run(self, queue):
            for _ in queue:
                try:
                    for _ in range(6000):
                        yield time.sleep(0.01)
                finally:
                    stopped.set()

    stopped = threading.Event()
    opened({"a.md": "Apples."})
    owner = serve(opened(sync=False, executor=Endless()))()
    with pytest.raises(httpx2.ReadTimeout):
        owner.post("/api/uploads", files={"file": ("b.md", b"Pears.")}, timeout=httpx2.Timeout(60, read=3))
    assert stopped.wait(20)
    until(lambda: listed(owner) == {"a.md": False})


def test_embedding_waits_while_requests_need_the_models(opened):
    encoder, seen = HashingEncoder(), []
    library = opened({"a.md": "Apples."}, encoder=encoder)
    library.upload("b.md", b"Pears.", embed_seconds=0)

    def is_busy():
        seen.append(any("Pears" in text for text in encoder.embedded))
        return len(seen) < 3

    with BackgroundSync(library, watch=False, is_busy=is_busy).running():
        until(lambda: not library.pending())
    assert seen == [False] * 3
