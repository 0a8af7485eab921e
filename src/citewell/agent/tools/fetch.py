"""Download one public web page, within limits of size and time. Each hop's address is checked and pinned (SSRF)."""

import time
from dataclasses import dataclass

import httpx2

from citewell.addresses import RefusedAddressError, Resolver, look_up, public_addresses
from citewell.models.chat.deadline import certificates, within

MOST_BYTES = 2_000_000
MOST_SECONDS = 20.0
MOST_REDIRECTS = 5

_CONNECT_SECONDS = 5.0
_HEADERS = {"User-Agent": "citewell", "Accept": "text/html, text/plain", "Accept-Encoding": "gzip"}
_KINDS = ("text/html", "application/xhtml+xml", "text/plain", "text/markdown")


@dataclass(frozen=True, slots=True)
class Download:
    url: str
    data: bytes
    is_html: bool
    encoding: str | None
    cut: bool


class Fetcher:
    """Uses no proxy and keeps no cookies. `resolve` and `transport` stand in for the network in tests."""

    def __init__(self, resolve: Resolver = look_up, transport: httpx2.BaseTransport | None = None) -> None:
        self._resolve = resolve
        self._transport = transport

    def get(self, url: str, *, seconds: float) -> Download:
        seconds = min(seconds, MOST_SECONDS)
        deadline = time.monotonic() + seconds
        return within(seconds, lambda: self._follow(httpx2.URL(url), deadline))

    def _follow(self, url: httpx2.URL, deadline: float) -> Download:
        for _ in range(MOST_REDIRECTS + 1):
            addresses = public_addresses(url, self._resolve)
            # A new transport for each hop: a connection checked for one name must not be reused for another.
            with self._transport or httpx2.HTTPTransport(verify=certificates()) as transport:
                response = _open(transport, url, addresses, deadline)
                try:
                    if not response.has_redirect_location:
                        return _download(response, url, deadline)
                    url = url.join(response.headers["location"])
                finally:
                    response.close()
        raise RefusedAddressError("The page redirects too many times.")


def _open(transport: httpx2.BaseTransport, url: httpx2.URL, addresses: list[str], deadline: float) -> httpx2.Response:
    """Connect to the very addresses that were checked. The name goes only in the Host header and to TLS."""
    for address in addresses:
        seconds = _left(deadline)
        timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        extensions = {"sni_hostname": url.raw_host.decode("ascii"), "timeout": timeout.as_dict()}
        headers = {"Host": url.netloc.decode("ascii"), **_HEADERS}
        try:
            return transport.handle_request(
                httpx2.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    raise ConnectionError("the site cannot be reached securely, or at all.")


def _download(response: httpx2.Response, url: httpx2.URL, deadline: float) -> Download:
    if not response.is_success:
        raise ConnectionError(f"the site replied with status {response.status_code}.")
    kind = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    if kind not in _KINDS or response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity"):
        raise RefusedAddressError("Only web pages and plain text are read, and this is neither.")
    data = bytearray()
    for chunk in response.iter_bytes():  # Already unpacked, in pieces of bounded size.
        data += chunk
        _left(deadline)
        if len(data) > MOST_BYTES:
            break
    return Download(
        str(url), bytes(data[:MOST_BYTES]), "html" in kind, response.charset_encoding, len(data) > MOST_BYTES
    )


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError("there was no reply in time.")
    return seconds
