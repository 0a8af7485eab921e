"""Lay a document's blocks out as the text that people read and that quotations point into."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from citewell.ingest.blocks import Block, ParsedDocument, one_line, paragraph
from citewell.text import sentences

LONGEST_CAPTION = 160


class BlockSpan(NamedTuple):
    """A block, and its offsets in the document's text."""

    block: Block
    start: int
    end: int


class Layout(NamedTuple):
    text: str
    title: str
    blocks: list[BlockSpan]


def lay_out(document: ParsedDocument) -> Layout:
    blocks = list(dropwhile(lambda block: not block.text, document.blocks))
    # A heading with no text is kept, because it ends the section before it.
    blocks = [block for block in blocks if block.text or block.kind == "heading"]
    title = one_line(document.title) or _leading_heading(blocks)
    if blocks and blocks[0].kind == "heading" and blocks[0].text.casefold() == title.casefold():
        title = blocks[0].text
    elif title:
        blocks.insert(0, Block("heading", title, 0, blocks[0].page if blocks else None))
    if (fields := paragraph(document.fields)).text:
        blocks.insert(1 if title else 0, fields)
    parts: list[str] = []
    placed: list[BlockSpan] = []
    end = 0
    for block in _captioned(blocks):
        gap = _gap(placed[-1].block, block) if placed and block.text else ""
        parts += [gap, block.text]
        start = end + len(gap)
        end = start + len(block.text)
        placed.append(BlockSpan(block, start, end))
    if document.appendix:
        parts += ["\n\n", document.appendix]
    return Layout("".join(parts), title, placed)


def _captioned(blocks: list[Block]) -> Iterator[Block]:
    """Give each table the short paragraph above it, or the last sentence of a longer one that leads up to it."""
    caption = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.kind == "table" and not block.continues:
            above = before.text if before and before.kind == "paragraph" else ""
            if len(above) > LONGEST_CAPTION and above.endswith(":"):
                above = above[sentences(above)[-1][0] :]
            caption = one_line(above) if len(above) <= LONGEST_CAPTION and " | " not in above else ""
        yield block._replace(caption=caption) if block.kind == "table" else block


def _gap(before: Block, after: Block) -> str:
    return "\n" if after.kind == "item" and before.kind in ("item", "paragraph") else "\n\n"


def _leading_heading(blocks: list[Block]) -> str:
    """The first heading is the title only if it has no equal: "Gold" is not the title of the section "Silver"."""
    if not blocks or blocks[0].kind != "heading":
        return ""
    rivals = (block for block in blocks[1:] if block.kind == "heading" and block.level <= blocks[0].level)
    return "" if any(rivals) else blocks[0].text
