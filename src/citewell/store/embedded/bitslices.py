"""Bit-sliced arithmetic: a number for each row, held as bitmaps, so that one pass handles 64 rows a word."""

from collections.abc import Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.uint64]


def total(addends: Iterable[tuple[int, Bitmap]]) -> list[Bitmap]:
    """Add bitmaps, each worth 2 to the given power, with carry-save adders. They are overwritten.

    Return the bits of the sums, the least significant first.
    """
    waiting: dict[int, list[Bitmap]] = {}

    def add(power: int, bitmap: Bitmap) -> None:
        same = waiting.setdefault(power, [])
        same.append(bitmap)
        if len(same) == 3:
            carry, other, digit = same
            other ^= carry
            carry ^= digit
            digit ^= other
            carry |= other
            carry ^= digit
            del same[:2], other
            add(power + 1, carry)

    for power, bitmap in addends:
        add(power, bitmap)
    digits = []
    for power in count():
        if power > max(waiting):
            break
        while len(waiting.get(power, ())) != 1:
            add(power, np.zeros_like(bitmap))
        digits += waiting[power]
    return digits


def largest(digits: list[Bitmap], among: Bitmap, count: int) -> Bitmap:
    """Return the `count` rows of `among` with the largest numbers, and any that tie with the last, by radix select."""
    chosen, tied = np.zeros_like(among), among
    for digit in reversed(digits):
        higher = tied & digit
        if (size := int(np.bitwise_count(higher).sum(dtype=np.uint32))) >= count:
            tied = higher
        else:
            chosen |= higher
            tied, count = tied ^ higher, count - size
    return chosen | tied


def from_runs(runs: NDArray[np.int64], size: int) -> Bitmap:
    """Return the bitmap of the (first, stop) pairs among `size` rows, a multiple of 64."""
    lengths = np.diff(runs.ravel(), prepend=0, append=size)
    return np.packbits(np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)).view(np.uint64)


def rows_in(bitmap: Bitmap) -> NDArray[np.int64]:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8)).view(np.bool_))


def has(bitmap: Bitmap, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = (bitmap.view(np.uint8)[rows >> 3] & (128 >> (rows & 7))) != 0
    return found
