import base64
import gzip
import threading
import time
from contextlib import closing

import httpx2
import pytest
from hashed_library import found
from hypothesis import given
from hypothesis import strategies as st
from served import served, until
from source_servers import KEY, SECRET, Site, stored

from citewell import Caller, UsageError
from citewell.sources import connection, pages
from citewell.sources.mirror import is_safe
from citewell.testing import ScriptedModel, answer


def page(text, *links, head=""):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<html><head>{head}</head><body><main><p>{text}</p></main><nav>{anchors}</nav></body></html>"


def manual(count):
    names = [f"p{number}.html" for number in range(count)]
    return {"index.html": page("Contents.", *names)} | {name: page(f"This is {name}.", "./") for name in names}


def sitemap(kind, *urls):
    entry = "url" if kind == "urlset" else "sitemap"
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


def pages_of(library):
    return [source.removeprefix("w/") for source in library.sources() if source.startswith("w/")]


def test_a_site_is_read_under_its_prefix_as_far_as_it_allows_robots(library, site, tmp_path):
    with Site(tmp_path / "other") as other:
        links = [
            "guide",
            "leave.html#top",
            "index.html",
            "fees.csv",
            "logo.png",
            "drafts/a.html",
            "hidden.html",
            "copy.html",
        ]
        outside = [
            "/blog/post.html",
            "../docs-old/a.html",
            "%2e%2e/blog/post.html",
            f"{other.url}/docs/a.html",
            "mailto:a@b",
        ]
        site.write(
            {
                "robots.txt": "User-agent: *\nDisallow: /*/drafts/\n",
                "docs/index.html": page("Welcome.", *links, *outside, "away.html", "missing.html", "http://[bad"),
                "docs/guide/index.html": page("The guide.", "café"),
                "docs/guide/café": page("Open at eight."),
                "docs/leave.html": page("Ten days."),
                "docs/copy.html": page("Ten days."),
                "docs/fees.csv": "item,fee\ndesk,10\n",
                "docs/drafts/a.html": page("A draft."),
                "docs/hidden.html": page("Unlisted.", "behind.html", head='<meta name="robots" content="noindex">'),
                "docs/behind.html": page("Behind it.", "never.html", head='<meta name="ROBOTS" content="nofollow">'),
                "docs/never.html": page("Never."),
            }
        )
        site.reply("/docs/away.html", 302, Location=f"{other.url}/docs/a.html")
        report = library.add_source("w", f"{site.url}/docs")
        assert other.requests() == []
    assert pages_of(library) == [
        "behind.html",
        "fees.csv",
        "guide/café.html",
        "guide/index.html",
        "index.html",
        "leave.html",
    ]
    assert (report.left_out, report.warnings) == ({"noindex": 1, "robots.txt": 1}, [])
    asked = [path for path, *_ in site.requests()]
    assert len(asked) == len(set(asked))
    assert not [path for path in asked[1:] if not path.startswith("/docs") or "drafts" in path or "logo" in path]

    again = library.refresh()
    assert (again.version, site.downloads()) == (report.version, [])


def test_only_what_changed_is_fetched_and_only_what_the_site_says_is_gone_is_removed(library, site):
    site.write(manual(4))
    library.add_source("w", site.url)
    site.write({"index.html": page("No menu today.", "new.html"), "new.html": page("New."), "p0.html": page("Edited.")})
    (site.root / "p1.html").unlink()
    site.reply("/p2.html", 503)
    site.requests()
    report = library.refresh("w")
    assert (report.added, report.changed, report.removed) == (
        ["w/new.html"],
        ["w/index.html", "w/p0.html"],
        ["w/p1.html"],
    )
    assert sorted(site.downloads()) == ["/", "/new.html", "/p0.html"]
    assert pages_of(library) == ["index.html", "new.html", "p0.html", "p2.html", "p3.html"]
    (source,) = library.added_sources()
    assert source.state == "partial"
    assert "p2.html cannot be fetched (the site replied with status 503)" in source.warning


def test_a_page_alone_is_read_without_its_neighbours(library, site):
    site.write(manual(3))
    assert library.add_source("w", f"{site.url}/p1.html").added == ["w/p1.html"]
    report = library.add_source("top", site.url, max_files=1)
    assert (report.added, report.warnings) == (["top/index.html"], [])


def test_a_sitemap_gives_its_own_hosts_pages_and_no_others(library, site):
    inner = sitemap("urlset", f"{site.url}/a/one.html", f"{site.url}/b/two", "http://127.0.0.1:1/three.html")
    site.write(
        {
            "maps/sitemap.xml": sitemap("sitemapindex", f"{site.url}/maps/1.xml.gz"),
            "maps/1.xml.gz": gzip.compress(inner.encode()),
            "a/one.html": page("One.", "unlisted.html"),
            "a/unlisted.html": page("Unlisted."),
            "b/two": page("Two."),
        }
    )
    report = library.add_source("w", f"{site.url}/maps/sitemap.xml")
    assert (report.added, report.warnings, report.skipped) == (["w/a/one.html", "w/b/two.html"], [], [])
    site.requests()
    assert (library.refresh().version, site.downloads()) == (report.version, [])


@pytest.mark.parametrize(
    "fault",
    [
        lambda site: site.kill(),
        lambda site: site.reply("*", 503),
        lambda site: site.reply("*", 404),
        lambda site: site.reply("*", 429),
        lambda site: site.reply("*", 200, "<p>We will be back soon."),
        lambda site: (site.reply("*", 302, Location="/login"), site.reply("/login", 200, "<p>Sign in.")),
        lambda site: site.reply("*", 200, "<p>This is", Content_Length=900),
        lambda site: site.write({"robots.txt": "User-agent: citewell\nDisallow: /\n"}),
    ],
    ids=["killed", "503", "404", "429", "maintenance", "login", "cut-short", "robots"],
)
def test_a_site_that_is_down_in_any_way_keeps_its_content(library, site, fault):
    site.write(manual(2))
    version = library.add_source("w", site.url).version
    fault(site)
    report = library.refresh()
    assert report.version == version
    assert [(each.source, each.message[-25:]) for each in report.warnings] == [("w", "Its last content is kept.")]
    assert library.added_sources()[0].state == "down"


def test_a_site_that_has_lost_nearly_all_its_pages_waits_for_the_owner(library, site):
    site.write(manual(20))
    library.add_source("w", site.url)
    for number in range(20):
        (site.root / f"p{number}.html").unlink()
    report = library.refresh()
    assert (report.removed, "--accept-deletions" in report.warnings[0].message) == ([], True)
    assert len(library.refresh("w", accept_deletions=True).removed) == 20


def test_a_crawl_whose_server_is_killed_midway_goes_on_where_it_stopped(opened, site):
    site.write(manual(30))

    def kill_midway(progress):
        if progress.task == "Fetching w" and progress.done == 12 and not killed:
            killed.append(site.kill())

    killed = []
    library = opened(on_progress=kill_midway)
    assert library.add_source("w", site.url).sources == 12
    site.start().requests()
    report = library.refresh()
    assert (report.sources, report.warnings, len(site.downloads())) == (31, [], 19)


def test_limits_are_kept_and_said(library, site, monkeypatch):
    monkeypatch.setattr(connection, "PAGE_BYTES", 2000)
    site.write(manual(9) | {"p0.html": page("long " * 1000)})
    report = library.add_source("w", site.url, max_files=4, exclude="p1.html")
    assert pages_of(library) == ["index.html", "p2.html", "p3.html", "p4.html"]
    assert "limit of 4 files (--max-files)" in report.warnings[0].message
    assert [(each.source, each.reason[:27]) for each in report.skipped] == [
        ("w/p0.html", "it is larger than the limit")
    ]
    (site.root / "p2.html").unlink()
    assert library.refresh().removed == ["w/p2.html"]


def test_it_waits_as_long_as_the_site_asks(library, site):
    site.write(manual(2) | {"robots.txt": "User-agent: *\nCrawl-delay: 0.2\n"})
    site.reply("/p1.html", 429, Retry_After=0)
    started = time.monotonic()
    report = library.add_source("w", site.url)
    assert time.monotonic() - started >= 0.4
    assert [path for path, *_ in site.requests()] == ["/robots.txt", "/", "/p0.html", "/p1.html", "/p1.html"]
    assert "fewer requests" in report.warnings[0].message


@pytest.mark.parametrize("private", ["127.0.0.1", "10.0.0.7", "::1"])
def test_a_public_name_that_comes_to_lead_to_a_private_address_is_not_opened(library, monkeypatch, private):
    answers, sent = iter([["93.184.216.34"], [private]]), []
    monkeypatch.setattr(connection, "look_up", lambda host: next(answers))
    monkeypatch.setattr(httpx2, "HTTPTransport", lambda **options: httpx2.MockTransport(sent.append))
    with pytest.raises(UsageError, match="now leads to a private address"):
        library.add_source("w", "https://docs.example.org/")
    assert sent == []


def test_no_link_or_redirect_leaves_the_address_that_was_checked(library, monkeypatch):
    def reply(request):
        sent.append((request.url.host, request.url.port, request.headers["host"]))
        if request.url.path == "/away":
            return httpx2.Response(302, headers={"Location": "http://10.0.0.7/admin"})
        links = "/away", "http://10.0.0.7/", "https://docs.example.org:8443/", "http://docs.example.org/plain"
        return httpx2.Response(200, html=page("Hello.", *links)) if request.url.path == "/" else httpx2.Response(404)

    answers, sent = iter([["93.184.216.34"]] * 2), []
    monkeypatch.setattr(connection, "look_up", lambda host: next(answers, ["10.0.0.7"]))
    monkeypatch.setattr(httpx2, "HTTPTransport", lambda **options: httpx2.MockTransport(reply))
    assert library.add_source("w", "https://docs.example.org/").added == ["w/index.html"]
    assert sent == [("93.184.216.34", None, "docs.example.org")] * 3


def test_a_login_comes_from_netrc_and_is_not_kept(library, site, home, tmp_path):
    (home / ".netrc").write_text(f"machine 127.0.0.1 login {KEY} password {SECRET}\n")
    site.write(manual(1))
    library.add_source("w", site.url)
    (home / ".netrc").unlink()
    (sent,) = {headers["Authorization"] for *_, headers in site.requests()}
    assert sent == "Basic " + base64.b64encode(f"{KEY}:{SECRET}".encode()).decode()
    kept = stored(tmp_path / "index")
    assert SECRET.encode() not in kept and sent.split()[1].encode() not in kept


def test_an_encoding_that_only_the_header_names_is_honoured(library, site):
    text = "<p>Отпуск".encode("koi8-r").decode("latin-1")
    site.reply("/", 200, text, Content_Type="text/html; charset=koi8-r")
    library.add_source("w", site.url)
    assert library.read("w/index.html") == "Отпуск"


def test_a_citation_links_to_the_page_and_an_answer_says_when_its_source_is_down(library, site):
    site.write({"index.html": page("Welcome.", "leave?lang=en"), "leave": page("Staff get 25 days of leave.")})
    library.add_source("w", site.url)

    def ask():
        hit = library.search("days", mode="keyword", rerank=False)[0]
        model = ScriptedModel(answer(f"Staff get 25 days of leave [{hit.id}]."))
        return library.ask("How much leave?", model=model, strategy="whole", caller=Caller("sam"))

    (citation,) = ask().citations
    assert (citation.url, citation.source[:8]) == (f"{site.url}/leave?lang=en", "w/leave-")
    assert f"[1] {site.url}/leave?lang=en" in ask().to_markdown()
    assert not [caveat for caveat in ask().caveats if "refreshed" in caveat]
    site.kill()
    library.refresh()
    assert [caveat for caveat in ask().caveats if caveat.startswith("w could not be refreshed since 20")]


def test_a_watcher_refreshes_on_schedule_and_a_plain_sync_does_not(library, site):
    site.write(manual(1))
    library.add_source("w", site.url, every="1s")
    library.add_source("slow", f"{site.url}/p0.html")
    site.write({"p0.html": page("Zebras.")})
    time.sleep(1)
    assert library.sync().changed == []
    stop = threading.Event()
    timer = threading.Timer(60, stop.set)
    timer.start()
    with closing(library.watch(stop=stop)) as reports:
        assert next((report.changed for report in reports if report.changed), None) == ["w/p0.html"]
    timer.cancel()
    assert not [thread for thread in threading.enumerate() if thread.name == "citewell-refresh"]


def test_only_the_owner_lists_and_refreshes_over_http(library, site, monkeypatch):
    site.write(manual(1))
    library.add_source("w", site.url)
    site.write({"p0.html": page("Zebras.")})
    owner, sam = ({"Authorization": f"Bearer {library.tokens.add(name, owner=name == 'o')}"} for name in ("o", "sam"))
    with served(library) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as http:
        assert http.get("/api/sources", headers=sam).status_code == 403
        assert http.post("/api/sources/w/refresh", headers=sam).status_code == 403
        assert http.post("/api/sources/x/refresh", headers=owner).status_code == 404
        assert found(library, "zebras") == []
        reply = http.post("/api/sources/w/refresh", headers=owner)
        assert (reply.status_code, reply.json()["downloaded"], found(library, "zebras")) == (200, 1, ["w/p0.html"])
        assert http.get("/api/sources", headers=owner).json() == [reply.json()]

        monkeypatch.setattr("citewell.server.routes.sources.WAIT_SECONDS", 0.2)
        site.write({"robots.txt": "User-agent: *\nCrawl-delay: 1\n", "p0.html": page("Okapis.")})
        assert http.post("/api/sources/w/refresh", headers=owner).status_code == 202
        until(lambda: library.added_sources()[0].state == "refreshing")
        until(lambda: "Okapis" in library.read("w/p0.html"))


@given(st.text("ab./%2eE5c?:\\ \x00é", max_size=30), st.sampled_from(["text/html", "application/pdf", "x/y"]))
def test_no_address_gives_a_path_outside_the_mirror(path, media_type):
    url = httpx2.URL("https://example.org/" + path.replace("\x00", "%00"))
    kept = pages.path_of(url, "/", media_type)
    assert not is_safe(kept) or not ({"..", ".", ""} & {*kept.split("/")} or "\\" in kept or "\x00" in kept)
