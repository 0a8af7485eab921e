"""Search the web, and read the pages that a search returned."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from math import log
from typing import Any

import httpx2

from citewell.addresses import RefusedAddressError
from citewell.agent.messages import one_line
from citewell.agent.tools.base import Tool, ToolEvidence, ToolResult
from citewell.agent.tools.fetch import Download, Fetcher
from citewell.errors import UsageError
from citewell.ingest import Unreadable
from citewell.models.chat.deadline import within
from citewell.models.chat.protocol import ToolSpec
from citewell.text import STOP_WORDS, clean, terms

Engine = Callable[[str, float], Sequence[Mapping[str, Any]]]
"""From a query and the seconds allowed to results with `title`, `href` and `body`."""

RESULTS = 5
SEARCH_SECONDS = 20.0
PIECE_CHARACTERS = 900
PIECES = 3
# The HTML parser slows quadratically on unclosed tags, and cannot be stopped once it has begun.
MOST_TAGS = 30_000


def web_tools(engine: Engine | None = None, fetcher: Fetcher | None = None) -> list[Tool]:
    """Return a search, and a reader that opens only what that search returns."""
    if engine is None and find_spec("ddgs") is None:
        raise UsageError("web search needs citewell's `web` extra. Run `pip install ddgs`.")
    queries_by_url: dict[str, str] = {}
    return [WebSearch(queries_by_url, engine or _ddgs), ReadPage(queries_by_url, fetcher or Fetcher())]


class WebSearch:
    outside = True
    spec = ToolSpec(
        "web_search",
        "Search the public web. Returns titles, addresses and snippets.",
        {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    )

    def __init__(self, queries_by_url: dict[str, str], engine: Engine) -> None:
        self._queries_by_url = queries_by_url
        self._engine = engine

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        query, seconds = arguments["query"], min(seconds, SEARCH_SECONDS)
        found: dict[str, ToolEvidence] = {}
        for result in within(seconds, lambda: self._engine(query, seconds)):
            url = str(result.get("href") or "")
            if len(found) < RESULTS and url.startswith(("http://", "https://")) and url.isprintable():
                title = one_line(str(result.get("title") or ""), 200)
                snippet = next(_parts(" ".join(clean(str(result.get("body") or "")).split())), title)
                found.setdefault(url, _evidence(url, title, snippet))
        self._queries_by_url.update(dict.fromkeys(found, query))
        return ToolResult(evidence=tuple(found.values()), note="" if found else "Nothing was found. Try other words.")


class ReadPage:
    outside = True
    spec = ToolSpec(
        "read_page",
        "Read a page that web_search returned.",
        {
            "type": "object",
            "properties": {
                "url": {"type": "string", "description": "Its address, exactly as it was shown"},
                "about": {"type": "string", "description": "What to look for in it"},
            },
            "required": ["url"],
        },
    )

    def __init__(self, queries_by_url: dict[str, str], fetcher: Fetcher) -> None:
        self._queries_by_url = queries_by_url
        self._fetcher = fetcher

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        # What is opened is the search's spelling, so that nothing the model adds can ride along.
        asked = arguments["url"].strip().rstrip("/")
        url = next((known for known in self._queries_by_url if known.rstrip("/") == asked), None)
        if url is None:
            return ToolResult(note="Only an address that web_search returned can be opened.", is_error=True)
        try:
            download = self._fetcher.get(url, seconds=seconds)
            title, paragraphs, cut = _read(download)
        except RefusedAddressError as refusal:
            return ToolResult(note=str(refusal), is_error=True)
        except (OSError, Unreadable, httpx2.HTTPError, httpx2.InvalidURL) as error:
            return ToolResult(note=f"The page could not be read: {str(error) or 'it is too slow.'}", is_error=True)
        pieces = _pieces(paragraphs)
        best = _most_about(arguments.get("about") or self._queries_by_url[url], pieces)
        notes = [
            "" if pieces else "The page has no text. It may need JavaScript.",
            f"These are {len(best)} of its {len(pieces)} parts. Change `about` for others." if pieces != best else "",
            "Only the start of this long page was read." if cut else "",
        ]
        evidence = tuple(_evidence(download.url, title, piece) for piece in best)
        return ToolResult(evidence=evidence, note=" ".join(filter(None, notes)))


def _ddgs(query: str, seconds: float) -> list[dict[str, Any]]:
    from ddgs.ddgs import DDGS
    from ddgs.exceptions import DDGSException

    pages: list[str | None] = []

    def noting(request: Callable[..., str | None], *args: Any, **options: Any) -> str | None:
        pages.append(page := request(*args, **options))
        return page

    # ddgs takes any status but 200 for a page with no results, and has no public way to tell the two apart.
    client = DDGS(timeout=max(1, min(int(seconds), 5)))
    for engine in client._get_engines("text", "auto"):  # noqa: SLF001
        vars(engine)["request"] = partial(noting, engine.request)
    try:
        return list(client.text(query, max_results=RESULTS))
    except DDGSException as error:
        if None in pages:
            raise ConnectionError("the search engines are limiting or refusing requests. Try again later.") from error
        if str(error).startswith("No results"):
            return []
        raise ConnectionError("the search engines did not reply.") from error


def _evidence(url: str, title: str, text: str) -> ToolEvidence:
    return ToolEvidence(kind="web", text=text, source=url.split("/")[2].rpartition("@")[2], title=title, url=url)


def _read(download: Download) -> tuple[str, list[str], bool]:
    """Return a page's title and paragraphs, and whether its end was left out."""
    from citewell.ingest.text.encoding import decode
    from citewell.ingest.text.html_blocks import node_blocks, parse

    text = decode(download.data, download.encoding)
    if not download.is_html:
        return "", clean(text).split("\n\n"), download.cut
    tags = text.split("<", MOST_TAGS)
    page = parse("<".join(tags[:MOST_TAGS]))
    title = page.css_first("title")
    page.strip_tags(["nav", "footer"])
    blocks = node_blocks(page.css_first("main") or page.body)
    paragraphs = [clean(block.text) for block in blocks]
    return one_line(title.text(), 200) if title else "", paragraphs, download.cut or len(tags) > MOST_TAGS


def _pieces(paragraphs: list[str]) -> list[str]:
    pieces: list[str] = []
    for line in (line for paragraph in paragraphs for line in paragraph.splitlines()):
        for part in _parts(line.strip()):
            if pieces and len(pieces[-1]) + len(part) < PIECE_CHARACTERS:
                pieces[-1] += "\n" + part
            else:
                pieces.append(part)
    return pieces


def _parts(line: str) -> Iterator[str]:
    """Yield a long line in parts that end with a sentence if they can, and else with a word."""
    start = 0
    while start < len(line):
        end = start + PIECE_CHARACTERS
        if end < len(line):
            breaks = (line.rfind(mark, start + PIECE_CHARACTERS // 2, end) + 1 for mark in (". ", "。", " "))
            end = next(filter(None, breaks), end)
        yield line[start:end].strip()
        start = end


def _most_about(subject: str, pieces: list[str]) -> list[str]:
    """Return the few pieces that best match the subject's terms, weighted by IDF, in the page's order."""
    wanted = set(terms(subject)) - STOP_WORDS
    matched = [wanted.intersection(terms(piece)) for piece in pieces]
    spread = Counter(term for each in matched for term in each)
    scores = [sum(log(1 + len(pieces) / spread[term]) for term in sorted(each)) for each in matched]
    return [pieces[place] for place in sorted(sorted(range(len(pieces)), key=lambda i: -scores[i])[:PIECES])]
