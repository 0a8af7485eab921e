"""What counts as an occurrence of a text, and which terms the index is sure to have for one.

The two must agree: whatever the boundaries let stand beside a word, `_spellings` allows for in its term.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from string import ascii_lowercase

from citewell.text import LETTER, UNSPACED, fold, terms_of, words

_MOST_WORDS = 50
_ELISIONS = (*ascii_lowercase, "qu")
"""What may stand before a word with an apostrophe, as in l'hôtel or O'Brien."""
_TRADEMARK = "™"
_WORDLIKE = f"(?:{LETTER}|{_TRADEMARK})"

_AFTER_ELISION = "|".join(f"(?<={each}')(?<!{_WORDLIKE}{each}')(?<!{_WORDLIKE}'{each}')" for each in ("[a-z]", "qu"))
_CLITIC = rf"(?:s|ll|re|ve|d|m)(?![-_.']?{_WORDLIKE}|\+\+|#)"
_STARTS_WORD = (
    rf"(?<!{_WORDLIKE})(?:(?<!{_WORDLIKE}')|(?:{_AFTER_ELISION})(?!{_CLITIC}))"
    r"(?!(?<=\d,)\d{3}(?!\d))"  # A thousands separator is inside its number.
)
_ENDS_WORD = (
    rf"(?=(?:{_TRADEMARK}(?![+#]))?+(?!{_WORDLIKE})(?:(?!'{_WORDLIKE})|'{_CLITIC}))"
    r"(?!(?<=\d),\d{3}(?!\d))"
)
# Markdown's emphasis and code signs stay in a document's text.
_GAP = r"[*`]*\s[\s*`]*"
_WRAP = r"(?:[ \t]*\n\s*)?"

_IS_WORDLIKE, _IS_UNSPACED = re.compile(_WORDLIKE), re.compile(f"[{UNSPACED}]")
_FOLDED_RUN = re.compile(f"[^\x00-\x7f{_TRADEMARK}]+")


class Phrase:
    """A text, matched without regard to case, accents or line wraps, and never from or to the middle of a word."""

    def __init__(self, text: str) -> None:
        self._text = text
        folded = " ".join(_Folded(text).text.split())
        following = [*folded[1:], ""]
        body = "".join(map(_step, folded, following))
        starts = _STARTS_WORD if _IS_WORDLIKE.match(folded[0]) else ""
        ends = _ENDS_WORD if _IS_WORDLIKE.match(folded[-1]) else ""
        # The look-ahead fails at once nearly everywhere, which saves trying the boundary.
        self._pattern = re.compile(f"(?={re.escape(folded[0])}){starts}{body}{ends}")

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the start and end in `text` of each occurrence. They do not overlap."""
        folded = _Folded(text)
        for found in self._pattern.finditer(folded.text):
            yield folded.original(found.start()), folded.original(found.end())

    def indexed_words(self) -> list[list[str]]:
        """Return, for some of its words, the terms of which a text with the phrase has one. The usual one is first."""
        parts: list[str] = []
        for word in words(self._text):
            parts += list(word) if _IS_UNSPACED.match(word) else re.split("[-_.]", word)
        # An apostrophe or a comma at either end can join the word beside it to one in the document.
        edges = fold(self._text).strip()
        parts = parts[edges.startswith(("'", ",")) : len(parts) - edges.endswith(("'", ","))]
        return [_spellings(part) for part in sorted(dict.fromkeys(parts), key=len, reverse=True)[:_MOST_WORDS]]


def _step(character: str, following: str) -> str:
    if character == " ":
        return _GAP
    wraps = character == "-" or (_IS_UNSPACED.match(character) and _IS_UNSPACED.match(following))
    return re.escape(character) + (_WRAP if wraps and following.strip() else "")


def _spellings(part: str) -> list[str]:
    """Return the terms that `text.terms` can make of a part of a word, whatever may stand beside it."""
    if _IS_UNSPACED.match(part):
        return [part]
    bare = part.rstrip("+#")
    forms = [part, *(form + end for form in (bare, bare.replace("'", "")) for end in ("", "++", "#", "tm"))]
    elided = (f"{elision}{form}" for elision in _ELISIONS for form in dict.fromkeys(forms))
    return list(dict.fromkeys(terms_of(form)[-1] for form in (*forms, *elided)))


class _Folded:
    """A text as `fold` gives it, with the way back to its own offsets. ™ is kept, or it would lengthen its word."""

    def __init__(self, text: str) -> None:
        self._shifts = [(0, 0)]
        """From this offset of the folded text on, the original's is greater by this much."""
        self.text = _FOLDED_RUN.sub(self._folded, text).lower()

    def original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._shifts, offset, key=lambda each: each[0]) - 1][1]

    def _folded(self, run: re.Match[str]) -> str:
        folded = fold(run[0])
        if len(folded) != len(run[0]):
            shift = self._shifts[-1][1] + len(run[0]) - len(folded)
            self._shifts.append((run.end() - shift, shift))
        return folded
