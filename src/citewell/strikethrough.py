"""Struck-out text. It stays in a document's text under a mark, and is blanked out of whatever answers are made from."""

import re
import textwrap
from collections.abc import Iterable
from itertools import groupby

OPENING = "(struck out: "
_LONGEST = 200
_INSIDE = r"(?:[^()\n]|\([^()\n]*+\))*+"
_BALANCED = re.compile(_INSIDE)
STRUCK = re.compile(rf"{re.escape(OPENING)}{_INSIDE}\)")


def struck(text: str) -> str:
    """Return `text` marked as struck out. Each mark is short and on one line, so a passage can hold it whole."""
    return "\n".join(map(_marked, text.split("\n")))


def with_struck(runs: Iterable[tuple[str, bool]]) -> str:
    """Join runs of text, each with whether it is struck out."""
    joined = (("".join(text for text, _ in group), gone) for gone, group in groupby(runs, lambda run: run[1]))
    return "".join(struck(text) if gone else text for text, gone in joined)


def without_struck(text: str) -> str:
    """Return `text` with spaces in place of what is struck out, so that offsets into it still hold."""
    return STRUCK.sub(lambda found: " " * len(found[0]), text)


def _marked(line: str) -> str:
    words = line.strip()
    pieces = textwrap.wrap(words, _LONGEST, break_on_hyphens=False)
    closed = (piece if _BALANCED.fullmatch(piece) else piece.replace("(", "[").replace(")", "]") for piece in pieces)
    return line.replace(words, " ".join(f"{OPENING}{piece})" for piece in closed), 1)
