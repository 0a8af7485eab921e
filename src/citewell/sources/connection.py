"""Rate-limited requests to one site. No request goes to any other."""

import base64
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from ipaddress import ip_address

import httpx2

from citewell.addresses import RefusedAddressError, is_public, look_up, public_addresses
from citewell.ingest.limits import MEGABYTE
from citewell.models.chat.deadline import certificates
from citewell.sources.credentials import login
from citewell.sources.mirror import SkippedFileError, SourceError

AGENT = "citewell"
PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 60.0
PAGE_BYTES, PAGE_SECONDS = 50 * MEGABYTE, 120.0

_TIMEOUT = httpx2.Timeout(30.0, connect=10.0).as_dict()
_BUSY = (429, 503)


def is_private(address: str) -> bool:
    """Whether the owner's address is off the public internet now. Only then may it ever lead to a private one."""
    try:
        found = look_up(httpx2.URL(address).raw_host.decode("ascii"))
        return not all(is_public(ip_address(each)) for each in found)
    except (OSError, ValueError, httpx2.InvalidURL):
        return False


class SiteConnection:
    """The site's name is resolved once, to prevent DNS rebinding. No proxy, and no cookies."""

    def __init__(self, start: httpx2.URL, *, private: bool, tick: Callable[[], None]) -> None:
        self._start, self._private, self._tick = start, private, tick
        self._host = start.raw_host.decode("ascii")
        try:
            self._addresses = list(dict.fromkeys(look_up(self._host))) if private else public_addresses(start, look_up)
        except (OSError, RefusedAddressError):
            moved = "" if private else ", or it now leads to a private address"
            raise SourceError(f"the name {self._host} cannot be found{moved}") from None
        self._login = login(self._host)
        self._transport = httpx2.HTTPTransport(verify=certificates())
        self.pause = 0.0 if ip_address(self._addresses[0]).is_loopback else PAUSE_SECONDS
        self._next = 0.0

    def reaches(self, url: httpx2.URL) -> bool:
        """Whether `url` is on this site. The only step that is allowed is from http to https on their usual ports."""
        start = self._start
        upgraded = (url.scheme, url.port, start.port) == ("https", None, None)
        same = upgraded or (url.scheme, url.port) == (start.scheme, start.port)
        return same and url.raw_host == start.raw_host and not url.userinfo

    @contextmanager
    def get(self, url: httpx2.URL, headers: Mapping[str, str]) -> Iterator[httpx2.Response]:
        """Yield the reply before its body is read. A site that says it is busy is asked once more, when it says."""
        if not self.reaches(url):
            raise SourceError("a request for another site was stopped")
        response = self._send(url, headers)
        wait = response.headers.get("retry-after", "")
        if response.status_code in _BUSY and wait.isdecimal() and int(wait[:9]) <= LONGEST_PAUSE_SECONDS:
            response.close()
            self._next = time.monotonic() + int(wait[:9])
            response = self._send(url, headers)
        try:
            with closing(response):
                if response.status_code == _BUSY[0]:
                    raise SourceError("the site asks for fewer requests (429)")
                yield response
        finally:
            self._next = time.monotonic() + self.pause

    def body(self, response: httpx2.Response) -> bytes:
        too_large = SkippedFileError(
            f"it is larger than the limit of {PAGE_BYTES // MEGABYTE} MB for a download from a site"
        )
        length = response.headers.get("content-length", "")
        if length.isdecimal() and int(length[:15]) > PAGE_BYTES:
            raise too_large
        if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity"):
            raise SkippedFileError("it is sent in an encoding that was not asked for")
        data, deadline = bytearray(), time.monotonic() + PAGE_SECONDS
        for chunk in response.iter_bytes():  # Already unpacked, in pieces of bounded size.
            data += chunk
            if len(data) > PAGE_BYTES:
                raise too_large
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {PAGE_SECONDS:.0f} seconds")
        return bytes(data)

    def close(self) -> None:
        self._transport.close()

    def _send(self, url: httpx2.URL, more: Mapping[str, str]) -> httpx2.Response:
        while (left := self._next - time.monotonic()) > 0:
            time.sleep(min(left, 1))
            self._tick()
        headers = {"Host": url.netloc.decode("ascii"), "User-Agent": AGENT, "Accept-Encoding": "gzip", **more}
        if self._login and (url.scheme == "https" or self._private):
            headers["Authorization"] = "Basic " + base64.b64encode(":".join(self._login).encode()).decode()
        extensions = {"sni_hostname": self._host, "timeout": _TIMEOUT}
        while True:
            request = httpx2.Request(
                "GET", url.copy_with(host=self._addresses[0]), headers=headers, extensions=extensions
            )
            try:
                return self._transport.handle_request(request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if len(self._addresses) == 1:
                    raise
                del self._addresses[0]
