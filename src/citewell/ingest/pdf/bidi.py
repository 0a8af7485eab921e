"""Bidirectional text (Hebrew, Arabic): a PDF has glyphs in visual order, and here they are put in logical order.

A page that reads from the right is mirrored, so that its columns and tables are found as any others are.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from citewell.ingest.pdf.tables import Box, Word, around, lines_of

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdfd\ufe70-\ufefc]")

_SPACE = 0.15
"""The gap that separates two words, in heights of their text."""
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "ES": ",", "CS": ",", "ET": "%"}
_NUMBER = r"%?9++(?:,9++)*+%*+"
_LEFT_TO_RIGHT_RUN = re.compile(rf"(?:{_NUMBER})?L(?:[^RL9]*+[L9]%*+)*+|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^LR]*+R)*+")
# PDFium reverses the letters of a ligature, but for these, which a font may also have as one character.
_LIGATURES = ("لا", "لأ", "لإ", "لآ", "الله", "لله")
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def reads_from_right(glyphs: Sequence[Word]) -> bool:
    classes = "".join(map(_class, glyphs))
    return classes.count("R") > classes.count("L")


def logical_words(glyphs: Sequence[Word], vertical: Sequence[Box], *, mirrored: bool) -> Iterator[Word]:
    """Yield the page's words, placed from the left in the order that they are read. `vertical` are its rules."""
    marks = sorted((glyph for glyph in glyphs if _is_accent(glyph)), key=lambda glyph: glyph.box.y)
    heights = [mark.box.y for mark in marks]
    drawn = [glyph for glyph in glyphs if glyph.text.strip() and glyph.box.height and not _is_accent(glyph)]
    for phrase in (phrase for line in lines_of(drawn, vertical) for phrase in line.phrases):
        box = phrase.box
        own = [
            mark
            for mark in marks[bisect_left(heights, box.top) : bisect_left(heights, box.bottom)]
            if box.holds(mark.box)
        ]
        visual = list(_spaced(_accented([_unreversed(glyph) for glyph in phrase.words], own)))
        classes = "".join(map(_class, visual))
        strong = classes.strip(" ,%9")
        from_right = reads_from_right(visual) or (mirrored and "R" in (strong[:1], strong[-1:]))
        order = _reversed_runs(visual, _LEFT_TO_RIGHT_RUN)[::-1] if from_right else _within_left_to_right(visual)
        yield from _words(order, box.mirrored() if mirrored else box, amended="R" in classes)


def _class(glyph: Word) -> str:
    return _CLASSES.get(unicodedata.bidirectional(glyph.text[0]), " ")


def _is_accent(glyph: Word) -> bool:
    return all(unicodedata.category(letter) == "Mn" for letter in glyph.text)


def _unreversed(glyph: Word) -> Word:
    if not RIGHT_TO_LEFT.search(glyph.text):
        return glyph
    return glyph._replace(
        text=unicodedata.normalize("NFKC", glyph.text if glyph.text in _LIGATURES else glyph.text[::-1])
    )


def _accented(glyphs: list[Word], marks: list[Word]) -> list[Word]:
    lefts = [glyph.box.left for glyph in glyphs]
    for mark in marks:
        at = max(bisect_left(lefts, mark.box.x + 0.1) - 1, 0)
        glyphs[at] = glyphs[at]._replace(text=glyphs[at].text + mark.text)
    return glyphs


def _spaced(glyphs: list[Word]) -> Iterator[Word]:
    yield glyphs[0]
    for before, glyph in pairwise(glyphs):
        if glyph.box.left - before.box.right > _SPACE * min(glyph.box.height, before.box.height):
            yield Word(" ", glyph.box._replace(left=before.box.right, right=glyph.box.left))
        yield glyph


def _reversed_runs(glyphs: list[Word], run: re.Pattern[str]) -> list[Word]:
    reordered = list(glyphs)
    for found in run.finditer("".join(map(_class, glyphs))):
        reordered[found.start() : found.end()] = glyphs[found.start() : found.end()][::-1]
    return reordered


def _within_left_to_right(glyphs: list[Word]) -> list[Word]:
    order = list(glyphs)
    for found in _RIGHT_TO_LEFT_RUN.finditer("".join(map(_class, glyphs))):
        order[found.start() : found.end()] = _reversed_runs(glyphs[found.start() : found.end()], _LEFT_TO_RIGHT_RUN)[
            ::-1
        ]
    return order


def _words(order: list[Word], box: Box, *, amended: bool) -> Iterator[Word]:
    scale, left = box.width / (sum(glyph.box.width for glyph in order) or 1), box.left
    for is_space, group in groupby(order, lambda glyph: glyph.text == " "):
        glyphs = list(group)
        right = left + scale * sum(glyph.box.width for glyph in glyphs)
        if not is_space:
            text = "".join(glyph.text for glyph in glyphs)
            place = around(glyph.box for glyph in glyphs)._replace(left=left, right=right)
            yield Word(_bracketed(text) if amended else text, place, amended=amended)
        left = right


def _bracketed(word: str) -> str:
    """Some writers store a bracket by its shape and some by its meaning, so its place in the word decides."""
    for closing, opening in _BRACKETS.items():
        bare = word.rstrip(".,:;!?،؛؟")
        if len(bare) > 1:
            first, last = opening if bare[0] == closing else bare[0], closing if bare[-1] == opening else bare[-1]
            word = first + bare[1:-1] + last + word[len(bare) :]
    return word
