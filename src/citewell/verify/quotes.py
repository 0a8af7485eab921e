"""Find a draft's words, verbatim, in the evidence."""

import re
from collections.abc import Sequence
from functools import lru_cache

from citewell.quantities.currencies import SIGNS
from citewell.text import fold
from citewell.verify.evidence import Evidence, Support
from citewell.verify.lexical import NEGATION

# Case, spacing, markup and punctuation may differ. Signs and the marks inside a number may not.
_TOKEN = re.compile(
    rf"(?:(?<=[a-z] )-(?=\d)|(?<![^\s])−)?\d+(?:[.,:]\d+)*|[\u3040-\u9fff]|[^\W\d_]+|[{SIGNS}%≤≥]|[<>](?= ?\d)"
)
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_SENTENCE_SO_FAR = re.compile(r"(?:[^.!?\n|]|[.!?](?! |\n)|\n(?=[a-z]))*\Z")
_CONDITION = re.compile(r"\b(?:if|unless|whether|without|false|myth|wrong|untrue|formerly|previously)\b", re.I)


def locate(quoted: str, evidence: Sequence[Evidence]) -> Support | None:
    """Return where `quoted` stands in the first piece of evidence that has it. An ellipsis may skip some words."""
    pieces = [joined for part in _ELLIPSIS.split(quoted) if (joined := _tokenized(part)[0]).strip()]
    return next((found for piece in evidence if pieces and (found := _locate(pieces, piece))), None)


def appears(quoted: str, text: str) -> bool:
    return locate(quoted, [Evidence("", text)]) is not None


def is_self_contained(quoted: str, found: Support) -> bool:
    """Whether the words mean alone what they meant in place: no "not" or "if" was cut from the front, or the middle."""
    before = found.evidence.text[max(found.start - 300, 0) : found.start]
    cut = _SENTENCE_SO_FAR.search(before)
    lost = cut[0] if cut else before
    return (
        not (NEGATION.search(lost) or _CONDITION.search(lost)) and _tokenized(quoted)[0] == _tokenized(found.quote)[0]
    )


def is_whole(found: Support) -> bool:
    """Whether the words are whole sentences or lines of their evidence."""
    before, after = found.evidence.text[: found.start].rstrip(' *-#>"“('), found.evidence.text[found.end :]
    return before[-1:] in ".!?。\n" and (found.quote[-1] in ".!?。" or not after.partition("\n\n")[0].strip())


def _locate(pieces: Sequence[str], evidence: Evidence) -> Support | None:
    joined, spans = _tokenized(evidence.text)
    first, position = -1, 0
    for piece in pieces:
        if (at := joined.find(piece, position)) < 0:
            return None
        first, position = at if first < 0 else first, at + len(piece) - 1
    start, end = spans[joined.count(" ", 0, first)][0], spans[joined.count(" ", 0, position) - 1][1]
    closing = re.compile(r"[\])\"”'’*`]{0,3}[.!?。]|[\])”]").match(evidence.text, end)
    return Support(evidence, start, closing.end() if closing else end)


@lru_cache(maxsize=128)
def _tokenized(text: str) -> tuple[str, list[tuple[int, int]]]:
    """Return the text's tokens, folded and each between spaces, and their offsets."""
    found = list(_TOKEN.finditer(text))
    return f" {' '.join(fold(token[0]).replace(' ', '') for token in found)} ", [token.span() for token in found]
