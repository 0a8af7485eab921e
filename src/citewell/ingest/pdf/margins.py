"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from citewell.ingest.blocks import Block, on_page

LONGEST_RUNNING_LINE = 200
FRONT_PAGES = 30
EDGE = 2
"""How many lines or blocks at the top and at the bottom of a page may be its header or footer."""

PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d{1,5}(?: ?(?:/|of) ?\d{1,5})?[-– ]*", re.IGNORECASE)


class PageLines(NamedTuple):
    body: list[Block]
    margins: list[Block]
    """Lines that layout analysis set aside. It takes too much for a header, so only true repeats are dropped."""
    comments: Sequence[Block] = ()


def without_running_lines(pages: list[PageLines]) -> list[Block]:
    """Return the blocks of all pages with no page numbers, and each header or footer only where it first appears."""
    keyed = [_keyed(page, number) for number, page in enumerate(pages, 1)]
    counts = Counter(key for page in keyed for key in {key for _, keys in page for key in keys})
    often = max(min(3, len(pages)), 2)
    # A line that counts the pages is a header however few it is on. Any other must be on many.
    running = {key for key, count in counts.items() if count >= often and ("\0" in key or count >= 0.4 * len(pages))}
    seen: set[str] = set()
    blocks: list[Block] = []
    for page in keyed:
        for block, keys in page:
            repeated = keys & running
            if not repeated or not (repeated & seen or PAGE_NUMBER.fullmatch(block.text)):
                blocks.append(block)
            seen |= repeated
    return blocks


def _keyed(page: PageLines, number: int) -> list[tuple[Block, set[str]]]:
    keyed = []
    for at, block in enumerate(on_page([*page.body, *page.margins], number)):
        at_edge = at < EDGE or at >= len(page.body) - EDGE
        is_line = block.kind != "table" and len(block.text) <= LONGEST_RUNNING_LINE
        keyed.append((block, {block.text, *_page_relative(block.text, number)} if at_edge and is_line else set()))
    return keyed + [(block, set()) for block in on_page(page.comments, number)]


def _page_relative(text: str, page: int) -> list[str]:
    """Return the text with each number in turn made relative to the page's: only a page number then stays equal."""
    words = len(text.split())
    # In a short line a number that rises with the page may be a fact, as in "Invoice 1042".
    any_start = words >= 8 or PAGE_NUMBER.fullmatch(text)
    return [
        f"{text[: found.start()]}\0{int(found[0]) - page}\0{text[found.end() :]}"
        for found in re.finditer(r"\d{1,6}", text)
        if any_start or (words >= 3 and 0 <= page - int(found[0]) <= FRONT_PAGES)
    ]
