"""Authentication by token, cookie or trusted proxy, and the checks of Host and Origin."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from starlette.requests import HTTPConnection

from citewell.errors import UsageError
from citewell.server.errors import Problem
from citewell.types import Caller

if TYPE_CHECKING:
    from citewell.library import Library

Via = Literal["open", "token", "cookie", "proxy"]

_AUTHORITY = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::[0-9]{1,5})?")
_FORWARDING = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_LONGEST_NAME = 256


@dataclass(frozen=True, slots=True)
class Identity:
    name: str
    caller: Caller | None
    """None is the owner."""
    via: Via

    @property
    def fingerprint(self) -> str:
        """It changes with the name or the groups, so that a page can tell that someone else has signed in."""
        return hashlib.sha256(ascii((self.name, self.caller)).encode()).hexdigest()[:16]


class Authenticator:
    """Identifies requests. Tokens are looked up each time, so any server can take any request."""

    def __init__(
        self,
        library: "Library",
        *,
        require_auth: bool,
        allowed_hosts: Iterable[str],
        trusted_proxies: Iterable[str],
        user_header: str,
        groups_header: str,
    ) -> None:
        self._library = library
        self._hosts = {host.lower(): _allowed_name(host) for host in _listed(allowed_hosts)}
        self._proxies = [_network(proxy) for proxy in _listed(trusted_proxies)]
        self._user_header, self._groups_header = user_header, groups_header
        self._requires_auth = require_auth or bool(self._hosts or self._proxies)
        # Browsers share cookies between the ports of a host, so each library's has its own name.
        self.cookie = "citewell-" + hashlib.sha256(ascii(str(library.folder)).encode()).hexdigest()[:8]

    def check_host(self, request: HTTPConnection) -> None:
        """Guard against DNS rebinding: a site can point its own name at this machine, so unknown names are refused."""
        name = host_name(request.headers.get("host", ""))
        if not (name and (name == "localhost" or name in self._hosts.values() or _ip(name))):
            raise Problem(400, "the Host header names another server. If it is this one, start it with --allow-host.")

    def check_origin(self, request: HTTPConnection, *, public: bool) -> None:
        """Guard against cross-site requests (CSRF). Another site's page may only link to ours."""
        headers = request.headers
        scheme, _, authority = headers.get("origin", "").lower().partition("://")
        ours = scheme in ("http", "https") and (authority == headers["host"].lower() or authority in self._hosts)
        # Images and scripts are fetched with no Origin.
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not public
        if embedded or ("origin" in headers and not ours):
            raise Problem(403, "the request came from another site's page. If that is this server, use --allow-host.")

    def identify(self, request: HTTPConnection) -> Identity:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (identity := self.of_token(bearer, "token")):
            return identity
        # A proxy may pass on a bearer token of its own.
        if identity := self._of_proxy(request):
            return identity
        cookie = None if scheme.lower() == "bearer" else request.cookies.get(self.cookie)
        if cookie and (identity := self.of_token(cookie, "cookie")):
            return identity
        if self._is_open_to(request):
            return Identity("owner", None, "open")
        raise unauthorized("this token is unknown, or was revoked." if bearer or cookie else "a token is needed.")

    def of_token(self, secret: str, via: Via) -> Identity | None:
        token = self._library.tokens.identify(secret.strip())
        if token is None:
            return None
        self._requires_auth = True
        return Identity(token.name, token.caller, via)

    def _of_proxy(self, request: HTTPConnection) -> Identity | None:
        peer = _ip(request.client.host) if request.client else None
        if peer is None or not any(peer in network for network in self._proxies):
            return None
        users, groups = (request.headers.getlist(name) for name in (self._user_header, self._groups_header))
        if len(users) > 1 or len(groups) > 1:  # The proxy added its own to one that the client sent.
            raise Problem(400, "the proxy must replace the user and groups headers, and it sent one of them twice.")
        if not users or not (name := _utf8(users[0]).strip()):
            return None
        if len(name) > _LONGEST_NAME:
            raise Problem(400, f"the user's name has more than {_LONGEST_NAME} characters.")
        listed = {group.strip() for group in _utf8("".join(groups)).split(",")} - {""}
        return Identity(name, Caller(name, sorted(listed)), "proxy")

    def _is_open_to(self, request: HTTPConnection) -> bool:
        """Whether no token was ever made, and the request shows no sign of having come from another machine."""
        if not self._requires_auth and self._library.tokens.ever_made():
            self._requires_auth = True  # For good, even if the tokens' file is lost.
        ends = (request.client.host if request.client else "", host_name(request.headers["host"]) or "")
        return (
            not self._requires_auth and all(map(is_local, ends)) and not any(h in request.headers for h in _FORWARDING)
        )


def unauthorized(why: str) -> Problem:
    advice = "The library's owner makes one with `citewell token add`; send it as Authorization: Bearer."
    return Problem(401, f"{why} {advice}", {"WWW-Authenticate": "Bearer"})


def is_local(host: str) -> bool:
    address = _ip(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _ip(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def host_name(authority: str) -> str | None:
    """Return the name or address in a Host header, without its port; None if it is malformed."""
    found = _AUTHORITY.fullmatch(authority.lower())
    return found["six"] or found["name"] if found else None


def _allowed_name(host: str) -> str:
    if name := host if _ip(host) else host_name(host):
        return name
    raise UsageError(f"an allowed host is a name, perhaps with a port, such as docs.example.com, not {host!r}.")


def _network(proxy: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    try:
        network = ipaddress.ip_network(proxy, strict=False)
    except ValueError:
        raise UsageError(f"a trusted proxy is an address or a network, such as 10.0.0.0/24, not {proxy!r}.") from None
    if not network.prefixlen:
        raise UsageError(f"trusting {proxy} would let anyone say who they are. Name the proxy's own address.")
    return network


def _listed(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _utf8(header: str) -> str:
    """Headers are read as Latin-1, and proxies send UTF-8. No two spellings may become one name."""
    try:
        return header.encode("latin-1").decode()
    except UnicodeError:
        raise Problem(400, "the proxy must send the user and groups in UTF-8.") from None
