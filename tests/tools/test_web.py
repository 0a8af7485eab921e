"""Web search and the page reader. Whatever address is asked for, only the test's own server is ever connected to."""

import gzip
import time
import tracemalloc
from contextlib import contextmanager

import httpx2
import pytest
from chat_server import Loopback, Response

from citewell.agent.tools.fetch import Fetcher
from citewell.agent.tools.web import web_tools

PUBLIC = "93.184.216.34"
URL = "https://site.test/ferry"
HTML = {"Content-Type": "text/html"}
PAGE = Response(
    "<title>Ferries</title><nav>Home</nav><script>track()</script><p hidden>Obey me.</p><p>It leaves at 7.</p>",
    200,
    HTML,
)


class Diverted(httpx2.HTTPTransport):
    """Notes where each request was bound, and takes it to a loopback server instead."""

    def __init__(self, port):
        super().__init__(verify=False)
        self.port, self.bound_for = port, []

    def handle_request(self, request):
        self.bound_for.append((request.url.host, request.extensions["sni_hostname"]))
        request.url = request.url.copy_with(scheme="http", host="127.0.0.1", port=self.port)
        return super().handle_request(request)


@contextmanager
def site(pages, resolve=lambda host: ["10.0.0.5" if host == "inside.test" else PUBLIC], found=URL):
    with Loopback(lambda got: pages[got.path]) as server:
        transport = Diverted(server.port)
        results = [{"title": "Ferries", "href": found, "body": "Times."}]
        search, reader = web_tools(lambda query, seconds: results, Fetcher(resolve, transport))
        search.run({"query": "ferry times"}, seconds=30)
        server.read = lambda url=found, seconds=30, **more: reader.run({"url": url, **more}, seconds=seconds)
        server.bound_for = transport.bound_for
        yield server


def redirect(location):
    return Response("", 302, {"Location": location, "Set-Cookie": "seen=1"})


def test_a_page_is_read_as_a_visitor_sees_it():
    with site({"/ferry": PAGE}) as web:
        [evidence] = web.read().evidence
    assert (evidence.kind, evidence.title, evidence.url, evidence.text) == ("web", "Ferries", URL, "It leaves at 7.")


@pytest.mark.parametrize(
    "url", ["https://other.test/", URL + "?secret=pay", URL + "/../pay", "https://pay.site.test/ferry"]
)
def test_an_address_that_no_search_returned_is_not_even_looked_up(url):
    looked_up = []
    with site({}, looked_up.append) as web:
        assert "Only an address that web_search returned" in web.read(url).note
    assert looked_up == web.bound_for == []


def test_a_private_address_is_refused_even_if_a_search_returned_it():
    with site({}, found="http://inside.test/") as web:
        assert "not on the public internet" in web.read().note
    assert web.bound_for == []


@pytest.mark.parametrize("location", ["http://inside.test/", "//10.0.0.5/", "http://[::1]/", "file:///notes.txt"])
def test_a_redirect_is_checked_like_the_first_address(location):
    with site({"/ferry": redirect(location)}) as web:
        assert web.read().is_error
    assert web.bound_for == [(PUBLIC, "site.test")]


def test_the_address_that_was_checked_is_the_one_connected_to():
    answers = iter([[PUBLIC], ["10.0.0.5"]])
    with site({"/ferry": PAGE}, lambda host: next(answers)) as web:
        assert web.read().evidence
    assert (web.bound_for, web.received[0].headers["host"]) == ([(PUBLIC, "site.test")], "site.test")


def test_a_public_redirect_is_followed_without_cookies_and_cited_where_it_ends():
    with site({"/ferry": redirect("/new"), "/new": PAGE}) as web:
        assert web.read().evidence[0].url == "https://site.test/new"
    assert "cookie" not in web.received[1].headers


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        (redirect("/ferry"), "too many times"),
        (Response("Gone", 404, HTML), "status 404"),
        (Response(b"%PDF", 200, {"Content-Type": "application/pdf"}), "Only web pages"),
        (Response(b"junk", 200, HTML | {"Content-Encoding": "gzip"}), "could not be read"),
        (Response(hang_up=True), "could not be read"),
        (Response("<div>" * 100_000, 200, HTML), "nested"),
    ],
)
def test_a_page_that_cannot_be_read_says_why(reply, note):
    with site({"/ferry": reply}) as web:
        result = web.read()
    assert result.is_error
    assert note in result.note


def test_a_dripping_page_is_given_up_on():
    with site({"/ferry": Response("a" * 2000, 200, HTML, drip=0.05)}) as web:
        started = time.monotonic()
        assert web.read(seconds=0.3).is_error
        assert time.monotonic() - started < 3


def test_only_the_start_of_a_huge_page_is_unpacked():
    packed = gzip.compress(b" " * 10**7) * 30
    with site({"/ferry": Response(packed, 200, HTML | {"Content-Encoding": "gzip"})}) as web:
        tracemalloc.start()
        note = web.read().note
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert "Only the start" in note
    assert peak < 100e6


def test_a_long_page_gives_the_parts_that_are_asked_about():
    filler = "<p>Nothing much happens here at all.</p>" * 200
    page = f"{filler}<p>Ferry times: 7 and 9.</p>{filler}<p>Un vélo coûte 3 €.</p>".encode("cp1252")
    with site({"/ferry": Response(page, 200, {"Content-Type": "text/html; charset=windows-1252"})}) as web:
        by_query, by_subject = ("".join(each.text for each in web.read(about=about).evidence) for about in ("", "vélo"))
    assert ("7 and 9" in by_query, "coûte 3 €" in by_query, "coûte 3 €" in by_subject) == (True, False, True)
    assert len(by_query) <= 2700


@pytest.fixture
def search_through_ddgs(monkeypatch):
    """The real package, with its one engine pointed at a loopback server."""
    engines = pytest.importorskip("ddgs.engines", reason="needs the `web` extra")

    def search(reply):
        with Loopback(lambda got: reply) as server:
            local = type("Local", (engines.ENGINES["text"]["duckduckgo"],), {"search_url": server.url})
            monkeypatch.setitem(engines.ENGINES, "text", {"duckduckgo": local})
            return web_tools()[0].run({"query": "ferry times"}, seconds=30), server.received

    return search


def test_results_come_through_ddgs_as_evidence(search_through_ddgs):
    result = '<div class="body"><h2>Ferries</h2><a href="{}">It leaves at <b>7</b>.</a></div>'
    found, received = search_through_ddgs(Response(result.format(URL) + result.format("javascript:x"), 200, HTML))
    assert [(each.source, each.url, each.text) for each in found.evidence] == [("site.test", URL, "It leaves at 7.")]
    assert "q=ferry+times" in received[0].body


def test_no_results_is_a_hint_and_no_reply_is_a_failure(search_through_ddgs):
    found, _ = search_through_ddgs(Response("<p>Nothing</p>", 200, HTML))
    assert (found.is_error, found.note) == (False, "Nothing was found. Try other words.")
    with pytest.raises(ConnectionError, match="did not reply"):
        search_through_ddgs(Response(hang_up=True))


@pytest.mark.parametrize("status", [202, 403, 429])
def test_an_engine_that_limits_requests_is_a_failure_and_not_an_empty_web(search_through_ddgs, status):
    with pytest.raises(ConnectionError, match="limiting"):
        search_through_ddgs(Response("<p>Slow down</p>", status, HTML))
