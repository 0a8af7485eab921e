"""Parses a downloaded page or sitemap: its path in the source, its links and its robots directives."""

import codecs
import gzip
import hashlib
import io
import mimetypes
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin
from xml.etree import ElementTree

import httpx2
from selectolax.lexbor import LexborHTMLParser

from citewell.ingest import refusal
from citewell.ingest.text.encoding import decode_page
from citewell.sources.connection import AGENT, PAGE_BYTES

HTML = "text/html"

_INDEX = re.compile(r"(?<=/)index\.(?:html?|php)$")
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f\x7f-\x9f\\<>:"|?*]')
_LONGEST_NAME = 200
_TYPES = mimetypes.MimeTypes()  # Not this machine's own table, so that a page has the same path on every machine.
_NO_DOCUMENTS = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")
_PACKAGES = (".exe", ".dmg", ".iso", ".msi", ".deb", ".rpm", ".whl", ".tar", ".tgz", ".bz2", ".xz", ".zip", ".webp")


class WebPage(NamedTuple):
    links: list[str]
    keep: bool = True
    is_sitemap: bool = False


def prefix_of(start: httpx2.URL) -> str:
    """Return the path that a site's pages begin with. It ends in a slash."""
    return _INDEX.sub("", start.path).rstrip("/") + "/"


def path_of(url: httpx2.URL, prefix: str, media_type: str = HTML) -> str:
    """Return a page's path in its source, with an ending by which its format is known."""
    path = url.path.removeprefix(prefix) if url.path.startswith(prefix) else url.path.rpartition("/")[2]
    *folders, name = (_UNSAFE_CHARACTERS.sub("_", name) for name in path.split("/"))
    stem, suffix = name or "index", PurePosixPath(name).suffix
    if "html" in media_type:
        suffix = suffix if suffix.lower() in (".html", ".htm") else ".html"
    elif refusal(name, 0):
        suffix = _TYPES.guess_extension(media_type) or (".md" if media_type == "text/markdown" else suffix)
    stem = stem.removesuffix(suffix)
    short = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
    if url.query or short != stem:
        short += "-" + hashlib.sha256(url.raw_path).hexdigest()[:8]
    return "/".join([*filter(None, folders), short + suffix])


def media_type_of(url: httpx2.URL) -> str:
    """Return what an address is likely to give, by its ending."""
    return _TYPES.guess_type(url.path)[0] or HTML


def may_be_a_document(url: httpx2.URL) -> bool:
    return not (media_type_of(url).startswith(_NO_DOCUMENTS) or url.path.lower().endswith(_PACKAGES))


def in_utf8(data: bytes, charset: str | None) -> bytes:
    """A file keeps no headers, so text whose encoding only a header names is saved in one that names itself."""
    try:
        data.decode()
    except UnicodeError:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(charset or "").name
            return data.decode("cp1252" if name == "iso8859-1" else name).encode("utf-8-sig")
    return data


def parse_html(data: bytes, url: str, robots_header: str = "") -> WebPage:
    page = LexborHTMLParser(decode_page(data))
    metas = (meta.attributes for meta in page.css("meta[name]"))
    asked = [meta.get("content") or "" for meta in metas if (meta["name"] or "").lower() in ("robots", AGENT)]
    rules = robots_rules(",".join([*asked, robots_header]))
    base = page.css_first("base[href]")
    url = _joined(url, base.attributes["href"] or "") or url if base else url
    anchors = () if rules & {"nofollow", "none"} else (a.attributes for a in page.css("a[href], area[href]"))
    targets = dict.fromkeys(a["href"] or "" for a in anchors if "nofollow" not in (a.get("rel") or "").lower())
    return WebPage(list(filter(None, (_joined(url, each) for each in targets))), not rules & {"noindex", "none"})


def robots_rules(text: str) -> set[str]:
    return {rule.strip() for rule in text.lower().split(",")}


def parse_sitemap(data: bytes) -> WebPage | None:
    """Return the pages or the further sitemaps that it lists, or None if it is no sitemap."""
    if data[:2] == b"\x1f\x8b":
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(PAGE_BYTES)
    if not re.search(rb"<(?:\w{1,20}:)?(?:urlset|sitemapindex)\b", data[:2000]) or b"<!ENTITY" in data:
        return None
    places = ElementTree.fromstring(data.lstrip()).iterfind("*/{*}loc")
    return WebPage([place.text.strip() for place in places if place.text], keep=False, is_sitemap=True)


def _joined(base: str, target: str) -> str | None:
    with suppress(ValueError):
        return urldefrag(urljoin(base, target.strip())).url
    return None
