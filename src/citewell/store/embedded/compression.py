"""Zstandard compression of texts and token vectors. Plain values, as format 1 has them, are read as they are."""

import threading

import numpy as np
import zstandard
from numpy.typing import NDArray

from citewell.store.embedded.database import DamagedError, Database

_LEVEL = 6
_WORTHWHILE = 0.8
"""A text is compressed only if that leaves less than this share of it."""

Stored = str | bytes


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_local = _PerThread()


def pack_passage(text: str, terms: str) -> tuple[Stored, str]:
    """Return the `text` and `terms` columns. The two share most of their words, so one frame holds both."""
    packed = _packed(f"{text}\n{terms}")
    return (text, terms) if isinstance(packed, str) else (packed, "")


def unpack_passage(text: Stored, terms: str = "") -> tuple[str, str]:
    """Return a passage's text and terms."""
    if isinstance(text, str):
        return text, terms
    text, _, terms = _decompressed(text).decode().rpartition("\n")
    return text, terms


def pack_document(text: str, first_passage: str) -> Stored:
    """The first passage is the compressor's dictionary, so a record that is one passage is not stored twice."""
    return _packed(text, _dictionary(first_passage))


def unpack_document(text: Stored, first_passage: Stored) -> str:
    if isinstance(text, str):
        return text
    return _decompressed(text, _dictionary(unpack_passage(first_passage)[0])).decode()


def pack_vectors(rows: NDArray[np.int8]) -> bytes:
    """The first row stays plain, for SQL to cut out. A value is compressed if its length is not that of whole rows."""
    packed = rows[0].tobytes() + zstandard.compress(rows[1:].tobytes(), _LEVEL)
    return packed if len(packed) < rows.size and len(packed) % rows.shape[1] else rows.tobytes()


def unpack_vectors(stored: bytes | None, dimensions: int) -> NDArray[np.int8]:
    """Return a passage's rows: none if it has no vector."""
    if stored and len(stored) % dimensions:
        stored = stored[:dimensions] + _decompressed(stored[dimensions:])
    return np.frombuffer(stored or b"", np.int8).reshape(-1, dimensions)


def check(database: Database, dimensions: int) -> None:
    """Decompress everything, since SQLite's own check does not look inside values."""
    for text, document in database.stream("SELECT p.text, d.text FROM passages p LEFT JOIN documents d ON first = key"):
        unpack_document(document or "", unpack_passage(text)[0])
    for (rows,) in database.stream("SELECT rows FROM vectors"):
        unpack_vectors(rows, dimensions)


def _packed(text: str, dictionary: zstandard.ZstdCompressionDict | None = None) -> Stored:
    plain = text.encode()
    packed = zstandard.ZstdCompressor(_LEVEL, dictionary, write_checksum=True).compress(plain)
    return packed if len(packed) < len(plain) * _WORTHWHILE else text


def _dictionary(text: str) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(text.encode(), zstandard.DICT_TYPE_RAWCONTENT)


def _decompressed(frame: bytes, dictionary: zstandard.ZstdCompressionDict | None = None) -> bytes:
    try:
        return (_local.decompressor if dictionary is None else zstandard.ZstdDecompressor(dictionary)).decompress(frame)
    except (zstandard.ZstdError, MemoryError) as error:
        raise DamagedError(
            "the index is damaged (a value cannot be decompressed). Run `citewell index --rebuild` on its folder."
        ) from error
