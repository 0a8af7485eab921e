"""Word's binary format ([MS-DOC]). Its text cannot grow, so hidden text and superscripts are overwritten in place."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

import olefile

from citewell.ingest.office.marks import Rewritten
from citewell.ingest.text.superscripts import mark_superscript

_WORD_97, _PAGE = 193, 512
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_TEXT_LENGTHS, _RUN_PAGES, _PIECES = 0x4C, 0xFA, 0x1A2
_HIDDEN, _POSITION = 0x083C, 0x2A48
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_SUPERSCRIPT_CHARACTERS = "0123456789-,"
_SPARE = "¤¦¨¬¯´¸ƒˆ˜‹›ÐÞðþÝýŸšŠžŽ÷ªº¿¡µ¶¢"
"""Characters that fit in one byte. Those that a document lacks stand in for its superscript and hidden ones."""


class _Piece(NamedTuple):
    start: int
    stop: int
    width: int
    """Bytes to a character."""

    def text(self, stream: bytes | bytearray) -> str:
        return stream[self.start : self.stop].decode("utf-16-le" if self.width == 2 else "cp1252", "replace")


def rewritten(data: bytes) -> Rewritten:
    copy = BytesIO(data)
    with olefile.OleFileIO(copy, write_mode=True) as store:
        stream = bytearray(store.openstream("WordDocument").read() if store.exists("WordDocument") else bytes(12))
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if version < _WORD_97 or flags & _ENCRYPTED:
            return Rewritten(data)
        table = store.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
        pieces = list(_pieces(stream, table))
        text = "".join(piece.text(stream) for piece in pieces)
        # "" is for hidden text.
        spare = dict(
            zip(("", *_SUPERSCRIPT_CHARACTERS), (letter for letter in _SPARE if letter not in text), strict=False)
        )
        had_hidden = _overwrite(stream, table, sorted(pieces), spare)
        store.write_stream("WordDocument", bytes(stream))
        return Rewritten(
            copy.getvalue(),
            ("some text",) * had_hidden,
            {ord(stand_in): own and mark_superscript(own) for own, stand_in in spare.items()},
            _comments(stream, text),
        )


def _part(stream: bytearray, table: bytes, field: int) -> bytes:
    start, size = struct.unpack_from("<II", stream, field)
    return table[start : start + size]


def _pieces(stream: bytearray, table: bytes) -> Iterator[_Piece]:
    """Yield where the text lies in the stream, in reading order."""
    listing, at = _part(stream, table, _PIECES), 0
    while listing[at] == 1:
        at += 3 + struct.unpack_from("<H", listing, at + 1)[0]
    count = (struct.unpack_from("<I", listing, at + 1)[0] - 4) // 12
    left = len(stream)
    for number, (first, stop) in enumerate(pairwise(struct.unpack_from(f"<{count + 1}I", listing, at + 5))):
        (place,) = struct.unpack_from("<I", listing, at + 5 + 4 * (count + 1) + 8 * number + 2)
        start, width = ((place & 0x3FFFFFFF) // 2, 1) if place & 0x40000000 else (place, 2)
        size = max(min((stop - first) * width, left), 0)  # Pieces that overlap must not multiply the text.
        left -= size
        yield _Piece(start, start + size, width)


def _runs(stream: bytearray, table: bytes) -> Iterator[tuple[int, int, dict[int, bytes]]]:
    """Yield each run's bytes and the formatting that it has of its own."""
    listing = _part(stream, table, _RUN_PAGES)
    count = (len(listing) - 4) // 8
    for number in set(struct.unpack_from(f"<{count}I", listing, 4 * (count + 1))):
        page = bytes(stream[number * _PAGE : (number + 1) * _PAGE])
        for at, (start, stop) in enumerate(pairwise(struct.unpack_from(f"<{page[-1] + 1}I", page))):
            if offset := 2 * page[4 * (page[-1] + 1) + at]:
                yield start, stop, dict(_settings(page[offset + 1 : offset + 1 + page[offset]]))


def _settings(packed: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 2 < len(packed):
        name = int.from_bytes(packed[at : at + 2], "little")
        size = _OPERAND_SIZES[name >> 13] or 1 + packed[at + 2]
        yield name, packed[at + 2 : at + 2 + size]
        at += 2 + size


def _overwrite(stream: bytearray, table: bytes, pieces: list[_Piece], spare: dict[str, str]) -> bool:
    """Return whether any text was hidden."""
    had_hidden = False
    for start, stop, settings in list(_runs(stream, table)):
        is_hidden = settings.get(_HIDDEN) in (b"\x01", b"\x81")
        if not is_hidden and settings.get(_POSITION) != b"\x01":
            continue
        for piece in pieces[max(bisect_right(pieces, (start, stop)) - 2, 0) : bisect_right(pieces, (stop,))]:
            run = _Piece(max(start, piece.start), min(stop, piece.stop), piece.width)
            text = run.text(stream)
            if "\x13" in text:  # The code of a field, such as an index entry, is hidden text too.
                continue
            had_hidden = had_hidden or (is_hidden and any(map(str.isalnum, text)))
            letters = (letter if letter < " " else spare.get("" if is_hidden else letter, letter) for letter in text)
            written = "".join(letters).encode("utf-16-le" if run.width == 2 else "cp1252", "replace")
            stream[run.start : run.start + len(written)] = written
    return had_hidden


def _comments(stream: bytearray, text: str) -> tuple[str, ...]:
    """They follow the main text, the footnotes and the headers, and each opens with the character 5."""
    *before, length = struct.unpack_from("<5I", stream, _TEXT_LENGTHS)
    return tuple(text[sum(before) : sum(before) + length].split("\x05"))
