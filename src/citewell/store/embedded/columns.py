"""Memory-mapped column files with an entry for each passage, in the order of keys.

They only grow, but for one thing: a passage that was written with a vector of zeros gets its own later.
"""

import os
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewell.store.embedded.ranges import Ranges

KEYS, LENGTHS, ROWS, SIGNS = FILES = "keys.i64", "lengths.i64", "vectors.i8", "sign-planes.u64"
FORMER_SIGNS = "signs.u64"
BLOCK = 8192
"""Signs are kept for whole blocks of this many passages, as a bitmap for each dimension: a search reads only some."""
_NUMBER, _NO_BITS = np.dtype("<i8"), np.uint64(0)


class Columns:
    """The first `count` entries of the files. A passage's position is its row number in them."""

    def __init__(self, directory: Path, count: int, dimensions: int, *, has_signs: bool = True) -> None:
        self.keys: NDArray[np.int64] = _mapped(directory / KEYS, _NUMBER, count)
        self.rows: NDArray[np.int8] = _mapped(directory / ROWS, np.int8, count, dimensions)
        """Each passage's first vector."""
        self._lengths = _mapped(directory / LENGTHS, _NUMBER, count + 1)
        self.has_signs = has_signs
        """False for files of format 1 that no writer has upgraded yet."""
        self._signs = _mapped(directory / SIGNS, np.uint64, count // BLOCK * has_signs, dimensions, BLOCK // 64)
        self.stop = int(self.keys[-1]) + 1

    def positions(self, visible: Ranges) -> NDArray[np.int64]:
        """Return the runs of `visible` as runs of positions."""
        return np.searchsorted(self.keys, visible.runs)

    def length(self, positions: NDArray[np.int64]) -> int:
        """Return how many terms the passages in these runs have in all."""
        return int(np.diff(self._lengths[positions]).sum())

    def with_sign(self, dimension: int, *, positive: bool) -> NDArray[np.uint64]:
        """Return a new bitmap of the rows that are positive in `dimension`, or of the rest, padded to a whole block."""
        bitmap, flip = np.empty((len(self._signs) + 1, BLOCK // 64), np.uint64), _NO_BITS if positive else ~_NO_BITS
        np.bitwise_xor(self._signs[:, dimension], flip, out=bitmap[:-1])
        np.bitwise_xor(self._last_signs[dimension], flip, out=bitmap[-1])
        return bitmap.ravel()

    @cached_property
    def _last_signs(self) -> NDArray[np.uint64]:
        return _signs_of(self.rows[len(self._signs) * BLOCK :])


def _signs_of(rows: NDArray[np.int8]) -> NDArray[np.uint64]:
    """Return a bitmap for each dimension, of the rows of one block that are positive in it."""
    positive = np.zeros((BLOCK, rows.shape[1]), np.uint8)
    positive[: len(rows)] = rows > 0
    # Packing eight rows at a time is many times as fast as `packbits` along that axis.
    packed = np.bitwise_or.reduce([positive[bit::8] * np.uint8(128 >> bit) for bit in range(8)])
    return np.ascontiguousarray(packed.T).view(np.uint64)


def sizes(count: int, dimensions: int) -> dict[str, int]:
    """Return the bytes that `count` passages take in each file."""
    return {
        KEYS: count * _NUMBER.itemsize,
        LENGTHS: (count + 1) * _NUMBER.itemsize,
        ROWS: count * dimensions,
        SIGNS: count // BLOCK * BLOCK // 8 * dimensions,
    }


def appended(
    directory: Path, count: int, dimensions: int, passages: Iterable[tuple[int, str, bytes]]
) -> Generator[tuple[int, str], None, None]:
    """Write passages after the first `count`, and yield the key and terms of each. All are on disk when it ends."""
    with ExitStack() as stack:
        files = {}
        for name, size in sizes(count, dimensions).items():
            (directory / name).touch()
            files[name] = stack.enter_context((directory / name).open("r+b"))
            files[name].seek(size)
        files[LENGTHS].seek(-_NUMBER.itemsize, os.SEEK_CUR)
        length = int.from_bytes(files[LENGTHS].read(_NUMBER.itemsize), "little") if count else 0
        if not count:
            files[LENGTHS].write(_encoded(0))
        for written, (key, terms, row) in enumerate(passages, count + 1):
            length += terms.count(" ") + bool(terms)
            files[KEYS].write(_encoded(key))
            files[LENGTHS].write(_encoded(length))
            files[ROWS].write(row)
            if written % BLOCK == 0:
                files[ROWS].seek(-BLOCK * dimensions, os.SEEK_CUR)
                files[SIGNS].write(_block_signs(files[ROWS].read(BLOCK * dimensions)))
            yield key, terms
        for file in files.values():
            file.flush()
            os.fsync(file.fileno())


def fill(directory: Path, count: int, dimensions: int, vectors: Iterable[tuple[int, bytes]]) -> None:
    """Write each key's vector at its position among the first `count`. All are on disk when it returns."""
    keys, blocks = _mapped(directory / KEYS, _NUMBER, count), set()
    with (directory / ROWS).open("r+b") as rows, (directory / SIGNS).open("r+b") as signs:
        for key, row in vectors:
            position = int(keys.searchsorted(key))
            rows.seek(position * dimensions)
            rows.write(row)
            blocks.add(position // BLOCK)
        for block in blocks - {count // BLOCK}:
            rows.seek(block * BLOCK * dimensions)
            signs.seek(sizes(block * BLOCK, dimensions)[SIGNS])
            signs.write(_block_signs(rows.read(BLOCK * dimensions)))
        for file in (rows, signs):
            file.flush()
            os.fsync(file.fileno())


def write_signs(directory: Path, count: int, dimensions: int) -> None:
    """Write the signs of the first `count` rows, for files of format 1, which has them in another order."""
    with (directory / ROWS).open("rb") as rows, (directory / SIGNS).open("wb") as signs:
        for _ in range(count // BLOCK):
            signs.write(_block_signs(rows.read(BLOCK * dimensions)))
        signs.flush()
        os.fsync(signs.fileno())


def _block_signs(rows: bytes) -> bytes:
    return _signs_of(np.frombuffer(rows, np.int8).reshape(BLOCK, -1)).tobytes()


def _encoded(number: int) -> bytes:
    return number.to_bytes(_NUMBER.itemsize, "little")


def _mapped(path: Path, kind: Any, *shape: int) -> NDArray[Any]:
    return np.asarray(np.memmap(path, kind, "r", shape=shape)) if shape[0] else np.empty(shape, kind)
