"""Structure-aware chunking: split a document into passages that follow its sections and fit the encoder."""

import base64
import hashlib
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import PurePosixPath

from citewell.ingest.blocks import Block, ParsedDocument, table
from citewell.ingest.text.layout import BlockSpan, lay_out
from citewell.ingest.text.links import located, resolve
from citewell.ingest.text.names import names_of
from citewell.strikethrough import STRUCK
from citewell.text import fold, sentences
from citewell.types import Document, Passage

TARGET = 900
"""The characters that a passage aims at. A section of up to one and a half times this stays whole, if it fits."""
LONGEST = 1200
LONGEST_TRAIL = 400
LONGEST_HEADER = 700

# What it costs to break at each kind of place. Missing the even size costs less than 1.
_BLOCK, _ITEM, _LINE, _SUBITEM, _SENTENCE, _INTRODUCTION = 0.0, 1.0, 1.0, 1.5, 2.0, 3.0
_HEADED = ("table", "code")
_DEEPEST_INDENT = 80
_WORD_GAP = re.compile(r"[\s。、，；]+")


@dataclass(frozen=True)
class TokenBudget:
    """How many tokens the encoder reads."""

    count_tokens: Callable[[str], int]
    max_tokens: int

    def load(self, text: str, share: float = 1.0) -> float:
        """Return the tokens of `text` as a multiple of `share` of the budget, or 0 if it is too short to count."""
        tokens = self.max_tokens * share
        if text.isascii() and len(text) + 4 <= tokens:
            return 0.0
        return self.count_tokens(text) / tokens

    def truncated(self, text: str, share: float, longest: int) -> str:
        text = text[:longest]
        while text and self.load(text, share) > 1:
            text = text[: len(text) * 3 // 4]
        return text.rstrip()


class Chunker:
    """Chunks the documents of one source, and numbers their passages."""

    def __init__(self, source: str, budget: TokenBudget) -> None:
        self._source, self._budget = source, budget
        self._prefix = id_prefix(source)
        self._documents = self._passages = 0

    def chunk(self, parsed: ParsedDocument) -> Document | None:
        """Return the document with its passages, or None if it has no text."""
        text, title, blocks = lay_out(parsed)
        if not blocks:
            return None
        template = Passage("", self._source, self._documents, 0, parsed.record, "", "", None, "", 0)
        template = replace(template, title=self._budget.truncated(title, 0.4, LONGEST_TRAIL))
        passages: list[Passage] = []
        for headings, body in _sections(blocks):
            opening = len(passages)
            headed = self._with_section(headings, template)
            for page, run in groupby(body, lambda placed: placed.block.page):
                chunker = _SectionChunker(text, list(run), replace(headed, page=page), self._budget)
                for passage in chunker.passages():
                    passages.append(self._finished(passage, not passages, len(passages) == opening))
        self._documents += 1
        return Document(text, tuple(passages), title, parsed.record, parsed.access, parsed.date)

    def _with_section(self, headings: list[str], template: Passage) -> Passage:
        """Set the section, leaving out the farthest headings until the trail takes at most half the budget."""
        for first in range(len(headings)):
            headed = replace(template, section=" > ".join(headings[first:]))
            if len(headed.section) <= LONGEST_TRAIL and self._budget.load(headed.trail, 0.5) <= 1:
                return headed
        return (
            replace(template, section=self._budget.truncated(headings[-1], 0.15, LONGEST_TRAIL))
            if headings
            else template
        )

    def _finished(self, passage: Passage, opens_document: bool, opens_section: bool) -> Passage:
        self._passages += 1
        names = names_of(
            passage.title, passage.section, passage.text, opens_document=opens_document, opens_section=opens_section
        )
        return replace(passage, id=f"{self._prefix}#{self._passages}", number=self._passages, names=names)


def id_prefix(source: str) -> str:
    """Return the part of a passage's id that stands for its source."""
    slug = "-".join(re.findall("[a-z0-9]+", fold(PurePosixPath(source).stem)))[:20].rstrip("-")
    digest = hashlib.sha256(source.encode(errors="surrogatepass")).digest()
    return f"{slug or 'doc'}-{base64.b32encode(digest).decode()[:4].lower()}"


def _sections(blocks: list[BlockSpan]) -> Iterator[tuple[list[str], list[BlockSpan]]]:
    """Yield each heading path with the blocks under it. A heading with nothing under it is its own body."""
    path: list[Block] = []
    body: list[BlockSpan] = []
    for placed, following in zip(blocks, [*blocks[1:], None], strict=True):
        block = placed.block
        if block.kind == "heading":
            path = [*(above for above in path if above.level < block.level), block]
        closes = following is None or following.block.kind == "heading"
        if block.kind != "heading" or following is None or (closes and following.block.level <= block.level):
            body.append(placed)
        if closes and body:
            yield [above.text for above in path if above.level and above.text], body
            body = []


class _SectionChunker:
    """Splits blocks that share a section and a page, at the cheapest break near an even size."""

    def __init__(self, text: str, blocks: list[BlockSpan], template: Passage, budget: TokenBudget) -> None:
        self._text, self._blocks, self._template, self._budget = text, blocks, template, budget
        self._starts = [placed.start for placed in blocks]
        self._links = [(placed.start + at, target) for placed in blocks for at, target in located(placed.block)]
        self._headers: dict[int, str] = {}
        self._struck = [found.span() for found in STRUCK.finditer(text, blocks[0].start, blocks[-1].end)]

    def passages(self) -> Iterator[Passage]:
        return self._split(self._blocks[0].start, self._blocks[-1].end, TARGET)

    def _split(self, start: int, end: int, target: float) -> Iterator[Passage]:
        for first, last in self._spans(start, end, target):
            lead = self._lead(first)
            passage = replace(self._template, text=lead + self._text[first:last], start=first, lead=len(lead))
            excess = len(passage.text) / LONGEST
            if excess <= 1:
                excess = self._budget.load(passage.embedded_text)
            if excess > 1 and last - first > 1:
                yield from self._split(first, last, (last - first) / math.ceil(excess))
            else:
                links = self._links_within(first, last)
                yield replace(passage, links=links) if links else passage

    def _spans(self, start: int, end: int, target: float) -> Iterator[tuple[int, int]]:
        """Yield spans of about equal size, with no space at either end but the indentation of code."""
        while start < end:
            pieces = round((end - start) / target)
            stop = self._best_break(start, end, (end - start) / pieces) if pieces > 1 else end
            stop = self._outside_struck(start, stop, end)
            piece = self._text[start:stop]
            if kept := piece.strip():
                first = start + len(piece) - len(piece.lstrip())
                yield self._with_indent(first, start) if len(kept) > 1 else first, first + len(kept)
            start = stop

    def _with_indent(self, at: int, earliest: int) -> int:
        line = self._text.rfind("\n", max(at - _DEEPEST_INDENT, 0), at) + 1
        return line if line >= max(earliest, at - _DEEPEST_INDENT) and self._block_at(at).block.kind == "code" else at

    def _outside_struck(self, start: int, stop: int, end: int) -> int:
        """Move a break out of struck-out text, whose second half would otherwise read as current."""
        first, last = self._struck[at - 1] if (at := bisect_left(self._struck, (stop, 0))) else (0, 0)
        return stop if last <= stop else first if first > start else last if last < end else stop

    def _block_at(self, at: int) -> BlockSpan:
        return self._blocks[bisect_right(self._starts, at) - 1]

    def _best_break(self, start: int, end: int, size: float) -> int:
        ideal = start + max(1, round(size))
        low, high = start + math.ceil(size * 0.3), min(start + min(int(size * 1.6), LONGEST), end - int(size * 0.3) - 1)
        breaks = list(self._structural_breaks(low, high))
        if all(cost > _SENTENCE for cost, _ in breaks):
            # Some text past the window shows whether a full stop at its edge ends a sentence.
            found = (start + first for first, _ in sentences(self._text[start : min(high + 40, end)]))
            inner = (at for at in found if low <= at <= high and not self._starts_line(at))
            breaks += [(_SENTENCE, at) for at in inner]
        if not breaks:
            breaks = [(0.0, gap.end()) for gap in _WORD_GAP.finditer(self._text, low, high)]
        return min(breaks, key=lambda found: found[0] + abs(found[1] - ideal) / size, default=(0.0, ideal))[1]

    def _structural_breaks(self, low: int, high: int) -> Iterator[tuple[float, int]]:
        near = self._blocks[max(0, bisect_left(self._starts, low) - 1) : bisect_right(self._starts, high)]
        for before, after in pairwise(near):
            yield _cost_between(before.block, after.block), after.start
        for block, start, end in near:
            below_header = self._text.find("\n", start, end) + 1 if block.kind in _HEADED and block.level else 0
            at = max(start, low, below_header)
            while at := self._text.find("\n", at, min(end, high)) + 1:
                inside_code = block.kind == "code" and self._text[at - 2] != "\n" and self._text[at] in " \t"
                yield _SUBITEM if block.kind == "item" or inside_code else _LINE, at

    def _starts_line(self, at: int) -> bool:
        return self._text[max(0, at - 20) : at].rstrip(" ").endswith("\n")

    def _lead(self, at: int) -> str:
        """Return what a piece of a table needs to be read alone: the caption, the header and, in mid-row, the label.

        A piece of code gets its fence.
        """
        block, start, end = self._block_at(at)
        below_header = block.continues if not block.level else at > self._text.find("\n", start, end)
        if block.kind == "code" and below_header:
            return block.text[: block.text.index("\n") + 1]
        if block.kind != "table" or not below_header:
            return ""
        if start not in self._headers:
            header = self._budget.truncated(table(block.rows[:1]).text, 0.6, LONGEST_HEADER)
            caption = "" if self._budget.load(header, 0.3) > 1 else self._caption(block)
            self._headers[start] = f"{caption}\n{header}\n".lstrip("\n")
        *passed, _ = self._text[max(self._text.rfind("\n", start, at) + 1, start) : at].split(" | ")
        label = self._budget.truncated(passed[0], 0.05, LONGEST_TRAIL) if passed else ""
        lead = self._headers[start] + label + " | " * len(passed)
        too_long = len(lead) > TARGET or self._budget.load(f"{self._template.trail}\n{lead}", 0.85) > 1
        return "" if too_long else lead

    def _caption(self, block: Block) -> str:
        return self._budget.truncated(block.caption, 0.2, LONGEST_TRAIL)

    def _links_within(self, start: int, end: int) -> tuple[str, ...]:
        near = self._links[bisect_left(self._links, (start, "")) : bisect_left(self._links, (end, ""))]
        return tuple(dict.fromkeys(filter(None, (resolve(target, self._template.source) for _, target in near))))


def _cost_between(before: Block, after: Block) -> float:
    opens_list = before.kind == "paragraph" and after.kind == "item"
    if opens_list or (after.kind == "table" and after.caption) or before.text.endswith((":", "：")):
        return _INTRODUCTION
    if before.kind == after.kind == "item":
        return _SUBITEM if after.level else _ITEM
    return _BLOCK
