"""The rows of a large table that hold only names, codes and numbers. A vector says little of them, so they get none."""

import re

from citewell.ingest.tables.profile import FEWEST_PROSE_WORDS, MOST_ROWS
from citewell.store.protocol import KEYWORDS_ONLY, Piece
from citewell.text import UNSPACED
from citewell.types import Passage

_UNSPACED_PROSE = re.compile(f"[{UNSPACED}]{{{FEWEST_PROSE_WORDS}}}")
_PUNCTUATION = ".,;:!?()\"'"


class KeywordsOnly:
    """Marks such rows in a source's pieces, which it is given in order."""

    def __init__(self) -> None:
        self._rows: set[int] = set()

    def marked(self, piece: Piece) -> Piece:
        if not piece.position:
            self._rows = {at for _, owners in piece.tables if len(owners) > MOST_ROWS for _, _, at in owners}
        if not self._rows:
            return piece
        whole = self._rows.intersection(each.position for each in piece.documents if each.passages == 1)
        entries = [
            entry._replace(digest=KEYWORDS_ONLY) if at in whole and not _has_prose(entry.passage) else entry
            for at, entry in enumerate(piece.passages, piece.position)
        ]
        return piece._replace(passages=entries)


def _has_prose(passage: Passage) -> bool:
    return any(_is_prose(line.partition(": ")[2] or line) for line in (passage.title, *passage.text.splitlines()))


def _is_prose(cell: str) -> bool:
    """Whether it is long, or has two words that are neither capitalised nor codes, as even a short remark has."""
    words = [word for word in (word.strip(_PUNCTUATION) for word in cell.split()) if word.isalpha()]
    plain = sum(not word[0].isupper() for word in words)
    return plain >= 2 or len(words) >= FEWEST_PROSE_WORDS or bool(_UNSPACED_PROSE.search(cell))
