"""A page as words and ruled lines, and the words as lines of phrases. Points, with y growing downwards."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from liteparse.types import ParsedPage, TextItem, VectorLine, WordBox

from citewell.ingest.text.prose import LIST_MARKER
from citewell.ingest.text.table_headers import CLOSING_SIGNS, OPENING_SIGNS, is_figure
from citewell.strikethrough import with_struck

SNAP = 2.0
"""The snap tolerance: rules that come this close are one rule, or meet."""
_GUTTER, _BETWEEN_FIGURES = 0.7, 0.4
"""The gaps that separate two cells, in heights of their text."""
_THICKEST, _PALEST = 3.0, 0.89
"""Of a filled shape that is a rule: its points, and its brightness from 0 to 1."""
_UNDOTTED = re.compile(r"(?:(?![.·…]{3})\S)+|[.·…]+")
_EMPTY_CELLS = frozenset(("-", "--", "–", "—", "-%", "$-", "n/a", "N/A"))


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def mirrored(self) -> "Box":
        return self._replace(left=-self.right, right=-self.left)

    def holds(self, other: "Box") -> bool:
        """Whether the middle of `other` is inside."""
        left, top, right, bottom = other
        return self.top <= (top + bottom) / 2 <= self.bottom and self.left <= (left + right) / 2 <= self.right

    def shares_x(self, other: "Box") -> bool:
        return self.left < other.right and other.left < self.right

    def shares_y(self, other: "Box") -> bool:
        return self.top < other.bottom and other.top < self.bottom


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Word(NamedTuple):
    text: str
    box: Box
    bold: bool = False
    struck: bool = False
    amended: bool = False
    """Whether layout analysis lacks it, or has it out of order."""


@dataclass(frozen=True)
class TextRun:
    """Words with no more than a space between them: a cell, or one line of a cell or a paragraph."""

    words: tuple[Word, ...]

    @cached_property
    def box(self) -> Box:
        return around(word.box for word in self.words)

    @cached_property
    def text(self) -> str:
        runs = [
            (" " * bool(at and _is_spaced(self.words[at - 1], word)) + word.text, word.struck)
            for at, word in enumerate(self.words)
        ]
        return with_struck(runs)

    @cached_property
    def is_figure(self) -> bool:
        """Whether it is an amount, perhaps with a note's mark after it, or the dash that stands for none."""
        return len(self.words) < 5 and (self.text in _EMPTY_CELLS or is_figure(self.text.partition(" (")[0]))


@dataclass(frozen=True)
class Line:
    phrases: tuple[TextRun, ...]

    @cached_property
    def box(self) -> Box:
        return around(phrase.box for phrase in self.phrases)

    @cached_property
    def has_figures(self) -> bool:
        """Whether it looks like a row of data. A figure that opens a line is as likely to number it."""
        return any(phrase.is_figure for phrase in self.phrases[1:])

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]


class PageGeometry(NamedTuple):
    words: list[Word]
    horizontal: list[Box]
    """Ruling lines, from the top."""
    vertical: list[Box]
    """Ruling lines, from the left."""
    rotated: Sequence[Word] = ()
    """Words such as a stamp up the margin. They are in no line."""


def geometry_of(
    page: ParsedPage, amend: Callable[[list[Word], list[Box]], list[Word]], *, mirrored: bool = False
) -> PageGeometry:
    """`amend` takes the unrotated words and the vertical rules, and returns the words to use, mirrored if need be."""
    drawn = page.vector_graphics.lines if page.vector_graphics else []
    boxes = list(_strokes(drawn))
    horizontal = _merged(box for box in boxes if box.height < 1 < box.width)
    vertical = [_flipped(box) for box in _merged(_flipped(box) for box in boxes if box.width < 1 < box.height)]
    pieces = [
        (piece, round(item.rotation / 10) % 36 == 0)
        for item in page.text_items
        for word in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
        for piece in _without_leaders(word.text, Box(word.x, word.y, word.x + word.width, word.y + word.height), item)
    ]
    notes = (note for note in page.annotations or () if note.subtype.lower() == "strikeout")
    marked = [
        Box(r.x, r.y, r.x + r.width, r.y + r.height)
        for note in notes
        for r in note.quadpoint_rects or filter(None, [note.rect])
        if r
    ]
    words, rotated = ([word for word, is_level in pieces if is_level == wanted] for wanted in (True, False))
    words = amend(words, vertical)
    if mirrored:
        horizontal, vertical, marked = (
            [box.mirrored() for box in boxes] for boxes in (horizontal, vertical[::-1], marked)
        )
    return PageGeometry(_with_strikes(words, horizontal, marked), horizontal, vertical, rotated)


def lines_of(words: Iterable[Word], vertical: Sequence[Box] = ()) -> list[Line]:
    """Return the words as lines from the top, each cut into phrases at wide gaps and at the rules in `vertical`."""
    rows: list[list[Word]] = []
    row_y = row_height = 0.0  # Those of the row's tallest word.
    for y, height, word in sorted(((word.box.y, word.box.height, word) for word in words), key=itemgetter(0)):
        if not rows or abs(y - row_y) > 0.4 * max(height, row_height):
            rows.append([])
            row_y, row_height = y, height
        elif height > row_height:
            row_y, row_height = y, height
        rows[-1].append(word)
    for marks, row in pairwise(rows):  # A note's mark may be raised above the middle of its line.
        if all(mark.box.height < 0.8 * row[0].box.height and mark.box.shares_y(row[0].box) for mark in marks):
            row += marks
            marks.clear()
    return [Line(tuple(_phrases(sorted(row, key=lambda word: word.box.left), vertical))) for row in rows if row]


def rules_at(vertical: Sequence[Box], y: float) -> list[float]:
    return [rule.x for rule in vertical if rule.top <= y <= rule.bottom]


def _phrases(words: list[Word], vertical: Sequence[Box]) -> Iterator[TextRun]:
    rules, start = rules_at(vertical, words[0].box.y), 0
    for at in range(1, len(words)):
        before, word = words[at - 1], words[at]
        gap = (word.box.left - before.box.right) / max(word.box.height, before.box.height)
        ruled = bool(rules) and bisect_left(rules, before.box.x) < bisect_left(rules, word.box.x)
        is_bullet = at == 1 and not before.text[0].isdigit() and LIST_MARKER.match(f"{before.text} x") and gap < 3
        if gap > _BETWEEN_FIGURES and not ruled and not is_bullet:
            signed = (before.text in OPENING_SIGNS and at == start + 1) or (word.text in CLOSING_SIGNS and gap < 2)
            raised = word.box.height < 0.8 * before.box.height and word.box.y < before.box.y and gap < 1.5
            figures = is_figure(before.text) and (word.text in OPENING_SIGNS or is_figure(word.text))
            ruled = (gap > _GUTTER or figures) and not (raised or (signed and not word.text.isalpha()))
        if ruled:
            yield TextRun(tuple(words[start:at]))
            start = at
    yield TextRun(tuple(words[start:]))


def _is_spaced(before: Word, word: Word) -> bool:
    signed = (before.text in OPENING_SIGNS and not word.text[0].isalpha()) or (
        word.text in CLOSING_SIGNS and not before.text[-1].isalpha()
    )
    noted = word.box.height < 0.8 * before.box.height
    return not signed and (noted or word.box.left - before.box.right > 0.08 * word.box.height)


def _without_leaders(text: str, box: Box, item: TextItem) -> Iterator[Word]:
    """Yield the word, or its parts on either side of a dot leader."""
    bold, step = "bold" in (item.font_name or "").lower(), box.width / max(len(text), 1)
    for part in _UNDOTTED.finditer(text) if box.height > 0 else ():
        if part[0].strip(".·…") or len(part[0]) < 2:
            left, right = box.left + step * part.start(), box.left + step * part.end()
            yield Word(part[0], Box(left, box.top, right, box.bottom), bold)


def _with_strikes(words: list[Word], horizontal: list[Box], marked: list[Box]) -> list[Word]:
    """A word is struck out by an annotation, or by a rule through its middle that ends where the text does."""
    if not (horizontal or marked):
        return words
    heights = [rule.y for rule in horizontal]
    crossed: dict[Box, list[Word]] = {}
    for word in words:
        low, high = (word.box.top + share * word.box.height for share in (0.4, 0.68))
        for rule in horizontal[bisect_left(heights, low) : bisect_right(heights, high)]:
            if rule.left <= word.box.x <= rule.right:
                crossed.setdefault(rule, []).append(word)
    gone = {
        word
        for rule, hit in crossed.items()
        if abs(rule.width - around(word.box for word in hit).width) < 2 * hit[0].box.height
        for word in hit
    }
    return [
        word._replace(struck=True) if word in gone or any(box.holds(word.box) for box in marked) else word
        for word in words
    ]


def _strokes(drawn: list[VectorLine]) -> Iterator[Box]:
    """Yield the lines that are stroked, and the edges of thin filled bars. A cell's shading has edges too."""
    edges: dict[tuple[str, bool, int, int], list[tuple[float, Box]]] = {}
    for line in drawn:
        box = Box(min(line.x1, line.x2), min(line.y1, line.y2), max(line.x1, line.x2), max(line.y1, line.y2))
        colour, flat = line.fill_color or "ff000000", box if box.width > box.height else _flipped(box)
        if line.stroke:
            yield box
        elif sum(bytes.fromhex(colour[2:])) < _PALEST * 3 * 255:
            edges.setdefault((colour, flat is box, round(flat.left), round(flat.right)), []).append((flat.y, box))
    for parallel in edges.values():
        yield from (box for (y, box), (other, _) in pairwise(sorted(parallel)) if 0 < other - y <= _THICKEST)


def _merged(pieces: Iterable[Box]) -> list[Box]:
    """Join horizontal strokes into whole rules: a table's borders are mostly drawn cell by cell."""
    level = float("-inf")

    def level_of(piece: Box) -> float:
        nonlocal level
        level = piece.y if piece.y - level > SNAP else level
        return level

    rules: list[Box] = []
    for y, group in groupby(sorted(pieces, key=lambda piece: piece.y), level_of):
        for piece in sorted(group):
            if rules and rules[-1].y == y and piece.left <= rules[-1].right + SNAP:
                rules[-1] = rules[-1]._replace(right=max(rules[-1].right, piece.right))
            else:
                rules.append(Box(piece.left, y, piece.right, y))
    return rules


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)
