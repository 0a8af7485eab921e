"""A web page, the pages under it, or those of a sitemap: a breadth-first crawl with conditional requests.

A page that is known is asked for again whether or not anything still links to it, and goes only when the site says
that it has gone. So a broken menu or a short sitemap deletes nothing.
"""

import hashlib
from collections import deque
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import httpx2
from protego import Protego

from citewell.ingest import Unreadable
from citewell.sources import pages
from citewell.sources.connection import AGENT, LONGEST_PAUSE_SECONDS, SiteConnection
from citewell.sources.mirror import Mirror, RemoteFile, SkippedFileError, SourceError

_REDIRECTS, _REQUESTS_A_PAGE, _SPARE_REQUESTS = 5, 3, 100
_LONGEST_ADDRESS, _ROBOTS_BYTES = 2000, 500_000
_GONE, _MOVED = (404, 410), (301, 308)


class _CacheEntry(NamedTuple):
    """An address's last response. `conditions` has the headers for a conditional request."""

    conditions: dict[str, str]
    path: str
    digest: str
    kept: bool
    """False for a sitemap, a page that asks not to be indexed, and a copy of another."""
    links: list[str] | None
    """None if they can be read from the mirror."""
    is_sitemap: bool = False
    is_copy: bool = False


class _NoPageError(Exception):
    """The site has no such page for this source."""


def fetch(mirror: Mirror) -> None:
    start = httpx2.URL(mirror.mount.address).copy_with(fragment=None)
    with closing(SiteConnection(start, private=mirror.mount.private, tick=mirror.tick)) as connection:
        _Crawl(mirror, connection, start).run()


class _Crawl:
    def __init__(self, mirror: Mirror, connection: SiteConnection, start: httpx2.URL) -> None:
        self._mirror, self._connection, self._start = mirror, connection, start
        self._prefix = pages.prefix_of(start)
        self._at_start, self._from_sitemap = True, False
        self._new_duplicates = 0
        self._known = {url: path for path, url in mirror.links.items()}
        self._frontier: deque[httpx2.URL] = deque()
        self._enqueued: set[str] = set()
        self._requested: set[str] = set()
        self._paths: set[str] = set()
        self._digests: set[str] = set()
        self._most_requests = _REQUESTS_A_PAGE * mirror.mount.max_files + _SPARE_REQUESTS
        self._robots = self._read_robots()
        delay = min(self._robots.crawl_delay(AGENT) or 0, LONGEST_PAUSE_SECONDS)
        connection.pause = max(connection.pause, delay)

    def run(self) -> None:
        try:
            links = self._visit(self._start)
        except _NoPageError as error:
            raise SourceError(str(error)) from None
        self._at_start = False
        if self._mirror.mount.max_files == 1 and not self._from_sitemap:
            return
        self._enqueue(self._known)
        self._enqueue(links)
        while self._frontier:
            self._try(self._frontier.popleft())
            self._mirror.tick()
        self._mirror.notes = {url: seen for url, seen in self._mirror.notes.items() if url in self._requested}

    def _try(self, url: httpx2.URL) -> None:
        known = self._known.get(str(url))
        path = known or pages.path_of(url, self._prefix, pages.media_type_of(url))
        if str(url) in self._requested or path in self._paths:
            return
        if not known and str(url) not in self._mirror.notes and not self._may_take(url, path):
            return
        try:
            self._enqueue(self._visit(url))
        except _NoPageError:
            pass
        except SkippedFileError as error:
            self._mirror.skipped[path] = str(error)
        except PermissionError as error:
            if known:
                self._mirror.fail(path, error)
            else:
                self._mirror.skipped[path] = str(error)
            return
        except (OSError, EOFError, ParseError, httpx2.HTTPError, httpx2.InvalidURL) as error:
            self._mirror.fail(path, error)
            return
        self._mirror.succeed()

    def _may_take(self, url: httpx2.URL, path: str) -> bool:
        if self._from_sitemap and url.path.endswith((".xml", ".xml.gz")):
            return True
        return not self._mirror.is_full() and self._mirror.accepts(path)

    def _enqueue(self, links: Iterable[str]) -> None:
        for link in links:
            if link in self._enqueued or len(link) > _LONGEST_ADDRESS:
                continue
            with suppress(httpx2.InvalidURL, ValueError):
                url = httpx2.URL(link).copy_with(fragment=None)
                if self._is_inside(url) and pages.may_be_a_document(url):
                    if len(self._enqueued) >= self._most_requests:
                        self._mirror.limit = f"{self._mirror.mount.max_files:,} files (--max-files)"
                        return
                    self._enqueued.add(link)
                    self._frontier.append(url)

    def _is_inside(self, url: httpx2.URL) -> bool:
        # `path` has its escapes undone, so this also stops %2e%2e.
        below = f"{url.path}/".startswith(self._prefix) and ".." not in url.path.split("/")
        return self._connection.reaches(url) and below

    def _visit(self, url: httpx2.URL) -> list[str]:
        """Bring one page up to date, and return the addresses to go on to."""
        for _ in range(_REDIRECTS + 1):
            if not self._robots.can_fetch(str(url), AGENT):
                self._mirror.left_out["robots.txt"] += 1
                raise _NoPageError("the site's robots.txt forbids it")
            self._requested.add(str(url))
            seen = self._cached(url)
            with self._connection.get(url, seen.conditions if seen else {}) as response:
                if seen and response.status_code == 304:
                    return self._unchanged(url, seen)
                if response.status_code == 200:
                    return self._receive(url, response)
                url = self._redirected(url, response)
            if str(url) in self._requested:
                raise _NoPageError("it redirects in a circle")
        raise ConnectionError("it redirects too many times")

    def _redirected(self, url: httpx2.URL, response: httpx2.Response) -> httpx2.URL:
        status = response.status_code
        if not response.has_redirect_location:
            failure = _NoPageError if status in _GONE else PermissionError if 400 <= status < 500 else ConnectionError
            raise failure(f"the site replied with status {status}")
        target = url.join(response.headers["location"]).copy_with(fragment=None)
        # A page that has moved for a while only, as to a form for signing in, is still there.
        temporary = status not in _MOVED and str(url) in self._known
        if self._is_inside(target) and not temporary:
            return target
        shown = target.copy_with(userinfo=b"", query=None)
        if self._at_start:
            raise SourceError(f"it redirects to {shown}, which is not under it. If that is the site, add that address")
        raise (PermissionError if temporary else _NoPageError)(f"it redirects to {shown}")

    def _cached(self, url: httpx2.URL) -> _CacheEntry | None:
        """Return the cache entry, if the mirror still has all that a 304 reply would need."""
        if note := self._mirror.notes.get(str(url)):
            seen = _CacheEntry(*note)
            if self._mirror.holds(seen.path, seen.digest) if seen.kept else not seen.is_copy or self._is_copy(seen):
                return seen
        return None

    def _is_copy(self, seen: _CacheEntry) -> bool:
        return seen.digest in self._digests or seen.path in self._paths

    def _unchanged(self, url: httpx2.URL, seen: _CacheEntry) -> list[str]:
        if seen.kept:
            self._keep(url, seen, None)
        links = seen.links
        if links is None:
            links = self._parse_html(self._mirror.read(seen.path), url).links
        return self._links_to_follow(links, is_sitemap=seen.is_sitemap)

    def _receive(self, url: httpx2.URL, response: httpx2.Response) -> list[str]:
        headers = response.headers
        media_type = headers.get("content-type", "").partition(";")[0].strip().lower() or pages.media_type_of(url)
        is_html, path = "html" in media_type, pages.path_of(url, self._prefix, media_type)
        may_be_sitemap = self._at_start or self._from_sitemap
        if not (is_html or may_be_sitemap or self._mirror.accepts(path)):
            return []
        data = self._connection.body(response)
        robots = headers.get("x-robots-tag", "")
        if not (may_be_sitemap and (parsed := pages.parse_sitemap(data))):
            if media_type.startswith("text/") or is_html:
                data = pages.in_utf8(data, response.charset_encoding)
            plain = pages.WebPage([], "noindex" not in pages.robots_rules(robots))
            parsed = self._parse_html(data, url, robots) if is_html else plain
        named = {"If-None-Match": headers.get("etag"), "If-Modified-Since": headers.get("last-modified")}
        conditions = {name: value for name, value in named.items() if value and value.isascii()}
        seen = _CacheEntry(
            conditions, path, hashlib.sha256(data).hexdigest()[:32], False, parsed.links, parsed.is_sitemap
        )
        if parsed.keep and self._is_copy(seen):
            seen = seen._replace(is_copy=True)
            self._new_duplicates += str(url) in self._known and path not in self._paths
            if self._new_duplicates * 2 >= max(len(self._known), 3):  # As when a site is down for maintenance.
                self._mirror.needs_confirmation = "most of its pages now have the same content"
        elif parsed.keep:
            self._keep(url, seen, data)
            seen = seen._replace(kept=True, links=None if is_html and not robots else parsed.links)
        elif not parsed.is_sitemap:
            self._mirror.left_out["noindex"] += 1
        self._mirror.notes[str(url)] = seen
        return self._links_to_follow(parsed.links, is_sitemap=parsed.is_sitemap)

    def _links_to_follow(self, links: list[str], *, is_sitemap: bool) -> list[str]:
        if is_sitemap:
            self._from_sitemap, self._prefix = True, "/"
        return links if is_sitemap or not self._from_sitemap else []

    def _keep(self, url: httpx2.URL, seen: _CacheEntry, data: bytes | None) -> None:
        self._paths.add(seen.path)
        self._digests.add(seen.digest)
        self._mirror.links[seen.path] = str(url)
        wanted = self._mirror.wanted([RemoteFile(seen.path, seen.digest, None if data is None else len(data))])
        self._mirror.download(wanted, lambda _, into: into.write_bytes(data or b""))

    def _parse_html(self, data: bytes, url: httpx2.URL, robots: str = "") -> pages.WebPage:
        try:
            return pages.parse_html(data, str(url), robots)
        except Unreadable:  # The sync will say why.
            return pages.WebPage([])

    def _read_robots(self) -> Protego:
        """As RFC 9309 says: a file that is not there allows all, and a server that fails allows nothing."""
        url = self._start.copy_with(raw_path=b"/robots.txt")
        for _ in range(_REDIRECTS + 1):
            with self._connection.get(url, {}) as response:
                if response.is_success:
                    return Protego.parse(self._connection.body(response)[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
                if response.is_server_error:
                    raise SourceError(f"the site replied with status {response.status_code}")
                if not response.has_redirect_location:
                    break
                url = url.join(response.headers["location"])
            if not self._connection.reaches(url):
                break
        return Protego.parse("")
