import pytest
from fastapi.routing import iter_route_contexts
from hypothesis import given
from hypothesis import strategies as st
from starlette.requests import HTTPConnection

from citewell import UsageError
from citewell.server import create_app
from citewell.server.errors import Problem
from citewell.server.identity import host_name


def sources(client):
    return [each["source"] for each in client.get("/api/documents").json()["documents"]]


def test_with_no_tokens_this_machine_is_the_owner(serve, office):
    client = serve(office)("any key, since OpenAI's clients must send one")
    assert (client.get("/api/me").json()["via"], sources(client)) == ("open", ["hr/pay.md", "leave.md", "sales.csv"])


def test_the_first_token_closes_a_running_server_and_revoking_it_does_not_open_it(serve, office):
    client = serve(office)
    token = office.tokens.add("sam", groups=["staff"])
    refused = client().get("/api/me")
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert sources(client(token)) == ["leave.md", "sales.csv"]
    office.tokens.revoke("sam")
    assert [each.get("/api/me").status_code for each in (client(token), client(), serve(office)())] == [401] * 3


def test_every_route_but_health_and_the_sign_in_page_needs_a_token(serve, office):
    client = serve(office, require_auth=True)()
    routes = iter_route_contexts(create_app(office).routes)
    asked = {(method, route.path) for route in routes for method in route.methods or ["GET"]}
    open_ = {(m, path) for m, path in asked if client.request(m, path.replace("{id}", "x")).status_code != 401}
    assert len(asked) > 25
    assert open_ == {("GET", "/"), ("GET", "/api/health"), ("POST", "/api/session"), ("DELETE", "/api/session")}
    assert client.get("/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("header", [{"X-Forwarded-For": "192.0.2.7"}, {"Forwarded": "for=x"}, {"Host": "192.0.2.7"}])
def test_a_request_that_was_forwarded_is_never_the_owners(serve, office, header):
    assert serve(office)().get("/api/me", headers=header).status_code == 401


def test_an_app_on_another_address_is_closed_to_other_machines(office):
    access = create_app(office).state.server.auth
    scope = {"type": "http", "headers": [(b"host", b"localhost")]}
    assert access.identify(HTTPConnection(scope | {"client": ("::ffff:127.0.0.1", 1)})).caller is None
    with pytest.raises(Problem, match="401"):
        access.identify(HTTPConnection(scope | {"client": ("192.0.2.7", 1)}))


def test_a_foreign_host_is_refused_until_it_is_allowed(serve, office):
    closed, allowing = serve(office)(), serve(office, allowed_hosts=["Docs.example"])()
    for host in ("docs.example", "localhost.example", "127.0.0.1.example", "localhost@docs.example"):
        assert closed.get("/api/health", headers={"Host": host}).status_code == 400
    assert allowing.get("/api/health", headers={"Host": "docs.example:8443"}).status_code == 200
    assert allowing.get("/api/me").status_code == 401


@given(st.text())
def test_a_host_is_read_as_a_plain_name_or_not_at_all(header):
    assert set(host_name(header) or "") <= set("abcdefghijklmnopqrstuvwxyz0123456789_.-:")


def test_another_sites_page_is_refused(serve, office):
    client = serve(office)
    search = {"url": "/api/search", "json": {"query": "leave", "mode": "keyword"}}
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", f"{client.url}.other.example"):
        assert client(Origin=origin).post(**search).status_code == 403
        assert client(Origin=origin).post("/mcp", json={}).status_code == 403
    assert client(Origin=client.url).post(**search).status_code == 200
    linked = client(Sec_Fetch_Site="cross-site")
    assert (linked.get("/api/documents").status_code, linked.get("/").status_code) == (403, 200)


def test_a_browser_stays_signed_in_until_it_signs_out_or_is_revoked(serve, office):
    token, browser = office.tokens.add("hana", groups=["hr"]), serve(office)()
    assert browser.post("/api/session", json={"token": "cw_wrong"}).status_code == 401
    cookie = browser.post("/api/session", json={"token": f" {token}\n"}).headers["Set-Cookie"]
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, "Secure" in cookie) == (True, True, False)
    assert (browser.get("/api/me").json()["via"], "hr/pay.md" in sources(browser)) == ("cookie", True)
    browser.delete("/api/session")
    assert browser.get("/api/me").status_code == 401
    browser.post("/api/session", json={"token": token})
    office.tokens.revoke("hana")
    assert browser.get("/api/me").status_code == 401


def test_a_cookie_that_was_set_over_tls_is_sent_only_over_tls(serve, office):
    browser = serve(office, allowed_hosts=["docs.example"])(Origin="https://docs.example")
    assert "Secure" in browser.post("/api/session", json={"token": office.tokens.add("sam")}).headers["Set-Cookie"]


def test_a_trusted_proxy_names_a_caller_but_never_the_owner(serve, office):
    client = serve(office, trusted_proxies=["127.0.0.0/8"])
    me = client(X_Forwarded_User="Zoë".encode(), X_Forwarded_Groups="staff, hr,").get("/api/me").json()
    assert (me["name"], me["groups"], me["via"]) == ("Zoë", ["hr", "staff"], "proxy")
    assert sources(client(X_Forwarded_User="owner")) == ["leave.md", "sales.csv"]
    assert client().get("/api/me").status_code == 401
    twice = [("X-Forwarded-User", "sam"), ("X-Forwarded-Groups", "hr"), ("X-Forwarded-Groups", "staff")]
    assert client().get("/api/me", headers=twice).status_code == 400


def test_anyone_elses_word_for_who_is_asking_counts_for_nothing(serve, office):
    claims = {"X_Forwarded_User": "hana", "X_Forwarded_Groups": "hr", "X_Forwarded_For": "192.0.2.7"}
    client = serve(office, trusted_proxies=["192.0.2.7"])
    assert client(**claims).get("/api/me").status_code == 401
    assert sources(client(office.tokens.add("sam"), **claims)) == ["leave.md", "sales.csv"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"trusted_proxies": ["0.0.0.0/0"]}, "anyone"),
        ({"trusted_proxies": ["proxy"]}, "an address or a network"),
        ({"allowed_hosts": ["https://docs.example"]}, "a name"),
        ({"caller": None}, "each request"),
        ({"answers": 0}, "1 or more"),
        ({"model": "nowhere"}, "ollama:NAME"),
    ],
)
def test_a_slip_in_the_settings_is_refused_at_the_start(office, options, said):
    with pytest.raises(UsageError, match=said):
        create_app(office, **options)
