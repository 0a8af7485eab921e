"""Reading order: put a page's tables among its blocks, and rebuild the paragraphs that were merged with them."""

from collections.abc import Iterator
from itertools import groupby

from citewell.ingest.blocks import Block, heading, paragraph
from citewell.ingest.pdf.tables import Box, Line, PageGeometry, PageTables, Word, around, lines_of, unwrapped
from citewell.ingest.text.prose import LIST_MARKER, line_block

Placed = tuple[Box, list[Block]]

_TITLE_SIZE = 1.5
"""How many times the usual height of the page's text a title has."""


def with_tables(analysed: list[Placed], geometry: PageGeometry, tables: list[PageTables]) -> list[Block]:
    """Return the page's blocks in reading order. Those in `analysed` stay unless some of their words are redone."""
    tabled = frozenset().union(*(found.words for found in tables))
    redone = [word.box for word in geometry.words if word.struck or word.amended or word in tabled]
    kept = [(box, blocks) for box, blocks in analysed if blocks and not any(map(box.holds, redone))]
    kept = [(box, blocks) for box, blocks in kept if _matches_geometry(blocks, box, geometry)]
    loose = [word for word in geometry.words if word not in tabled and not any(box.holds(word.box) for box, _ in kept)]
    usual = sorted(word.box.height for word in geometry.words)[len(geometry.words) // 2]
    # Tables go in last, so that no column of prose is split around one.
    paragraphs = sorted(_paragraphs(loose, usual), key=lambda placed: placed[0].top)
    for box, blocks in [*paragraphs, *((found.box, found.blocks) for found in tables)]:
        at = max((at + 1 for at, (other, _) in enumerate(kept) if other.y < box.y and other.shares_x(box)), default=0)
        while at < len(kept) and _precedes(kept[at][0], box, after=kept[at - 1][0] if at else None):
            at += 1
        kept.insert(at, (box, blocks))
    stamp = " ".join(word.text for word in geometry.rotated if not any(box.holds(word.box) for box, _ in kept))
    return [*(block for _, blocks in kept for block in blocks), paragraph(stamp)]


def _precedes(other: Box, box: Box, *, after: Box | None) -> bool:
    """Whether `other`, which is read `after` another block, is above the box or in the column to its left."""
    if after and other.top < after.top:  # It opens the next column.
        return False
    is_beside = other.shares_y(box) or bool(after and after.shares_y(box) and after.right < box.left)
    return other.right < box.left if is_beside and not other.shares_x(box) else other.y < box.y


def _matches_geometry(blocks: list[Block], box: Box, geometry: PageGeometry) -> bool:
    """Analysis may take a line from outside its box, or see a table in prose whose words happen to line up."""
    inside = [word for word in (*geometry.words, *geometry.rotated) if box.holds(word.box)]
    if blocks[-1].kind == "table":
        parted = sum(len(line.phrases) > 1 for line in lines_of(inside, geometry.vertical))
        return parted > max(len(blocks[-1].rows) / 2, 1)
    letters = sum(sum(map(str.isalnum, word.text)) for word in inside)
    return abs(letters - sum(sum(map(str.isalnum, block.text)) for block in blocks)) < 3


def _paragraphs(words: list[Word], usual: float) -> Iterator[Placed]:
    stacks: list[list[Line]] = []
    for line in (part for whole in lines_of(words) for part in _by_column(whole)):
        stack = next((each for each in stacks[-4:] if _continues(each, line)), None)
        stacks.append([line]) if stack is None else stack.append(line)
    for stack in stacks:
        text = unwrapped([line.text for line in stack])
        is_title = min(word.box.height for line in stack for word in line.words) > _TITLE_SIZE * usual
        yield around(line.box for line in stack), [heading(text, 1) if is_title else line_block(text)]


def _by_column(line: Line) -> Iterator[Line]:
    """Split a line between two long phrases: on a page set in columns they belong to different paragraphs."""
    ends = [at for at in range(1, len(line.phrases)) if min(len(p.words) for p in line.phrases[at - 1 : at + 1]) > 2]
    for _, group in groupby(enumerate(line.phrases), lambda pair: sum(pair[0] >= end for end in ends)):
        yield Line(tuple(phrase for _, phrase in group))


def _continues(stack: list[Line], line: Line) -> bool:
    above = stack[-1].box
    is_next = above.shares_x(line.box) and -0.5 < (line.box.top - above.bottom) / line.box.height < 0.5
    was_full = above.right + line.words[0].box.width + line.box.height > max(line.box.right, stack[0].box.right)
    return is_next and (was_full or line.text[0].islower()) and not LIST_MARKER.match(line.text)
