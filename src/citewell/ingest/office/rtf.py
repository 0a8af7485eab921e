"""Rich Text Format."""

import re
from typing import NamedTuple

from citewell.ingest.office import marks
from citewell.ingest.text import superscripts

_TOKEN = re.compile(rb"\\u-?\d+ ?(?:\\'..|[^\\{}])?|\\([a-z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_NEEDS_REWRITING = re.compile(rb"\\(?:super|v|annotation)(?![a-z])")
_COMMENT_PART = re.compile(rb"\{\\\*\\(atnauthor|annotation)(?![a-z]) ?")


class _State(NamedTuple):
    hidden: bool = False
    superscript: bool = False
    skipped: bool = False
    """Whether it is in a group that is not the document's text."""
    closing: bytes = b""


def rewritten(data: bytes) -> marks.Rewritten:
    if not _NEEDS_REWRITING.search(data):
        return marks.Rewritten(data)
    pieces: list[bytes] = []
    stack, had_hidden, has_author = [_State()], False, False
    for token in _TOKEN.finditer(_COMMENT_PART.sub(rb"{\\\1 ", data)):
        piece, word, state = token[0], token[1], stack[-1]
        if piece == b"{":
            stack.append(state._replace(closing=b""))
        elif piece == b"}":
            piece = (stack.pop().closing if len(stack) > 1 else b"") + piece
        elif word == b"atnauthor":
            piece, stack[-1], has_author = _escaped(marks.OPEN), _State(), True
        elif word == b"annotation":
            piece = _escaped(marks.BY if has_author else marks.OPEN + marks.BY)
            stack[-1], has_author = _State(closing=_escaped(marks.CLOSE)), False
        elif word in (b"par", b"pard") and any(each.closing for each in stack[-4:]):
            piece = b"{ }"
        elif word or piece == b"\\*":
            stack[-1] = _after(state, word, token[2])
        elif piece.strip(b"\r\n") and not state.skipped:
            had_hidden = had_hidden or (state.hidden and bool(piece.strip()))
            wrapped = _escaped(superscripts.OPEN) + piece + _escaped(superscripts.CLOSE)
            is_whole = not piece.startswith(b"\\'")  # It may be half of a character.
            piece = b"{}" if state.hidden else wrapped if state.superscript and is_whole else piece
        pieces.append(piece)
    return marks.Rewritten(b"".join(pieces), ("some text",) * had_hidden)


def _after(state: _State, word: bytes | None, number: bytes | None) -> _State:
    if word in (None, b"stylesheet", b"pict", b"fldinst", b"xe", b"tc"):
        return state._replace(skipped=True)
    if word == b"plain":
        return state._replace(hidden=False, superscript=False)
    if word == b"v":
        return state._replace(hidden=number != b"0")
    if word in (b"super", b"sub", b"nosupersub"):
        return state._replace(superscript=word == b"super" and number != b"0")
    return state


def _escaped(mark: str) -> bytes:
    return b"".join(rb"{\uc1\u%d?}" % (ord(character) - 0x10000) for character in mark)
