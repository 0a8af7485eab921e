"""The loop's own messages, and the escaping of untrusted text and of its citation marks."""

import re
from collections.abc import Callable, Iterable

from citewell.text import CODE_BLOCK, clean

NOT_FOUND = "The answer is not in these documents."
UNSUPPORTED = "I found no answer that these documents support."
CUT_SHORT = "I stopped before I found an answer in these documents."
EMPTY = "There is nothing to answer from: the folder is empty, or holds no documents that you can read."
CANCELLED = "Cancelled before there was an answer."
FAILED = "There is no answer, because the run failed."
PARTIAL = "The folder is still being indexed, so not all of its documents were searched."
REPLY_CUT_SHORT = "The model's reply ran into its length limit, so the answer may be incomplete."
SOURCES_DIFFER = "The sources differ:"
PENDING = "Indexing is not finished, so some documents were searched by keywords only."

_NEAREST = 3
_CODE_OR_MARK = re.compile(
    rf"(?m:{CODE_BLOCK.pattern})|"
    r"`[^`\n]{1,500}`|[\[【](\^?\d{1,4}(?: ?[-–,;] ?\d{1,4}){0,20}|[^\s\[\]]{1,80}#\d+)[\]】]"
)


def without_marks(text: str) -> str:
    """Return `text` with a document's own `[5]` as `(5)`, so that it cannot pass for a citation. Code is left alone."""
    return _CODE_OR_MARK.sub(lambda found: f"({found[1]})" if found[1] else found[0], text)


def with_marks_as(text: str, mark: Callable[[int], str]) -> str:
    """Return an answer's text with each `[5]` as `mark(5)`. Code is left alone."""
    return _CODE_OR_MARK.sub(lambda found: mark(int(found[1])) if (found[1] or "").isdecimal() else found[0], text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(clean(text[: limit * 8]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def below_threshold(confidence: float, line: float) -> str:
    return f"The best answer had a confidence of {confidence:.2f}, and the least that is shown is {line:.2f}."


def as_quotation(text: str) -> str:
    """Return the characters of `text` on one line, in quotation marks of a kind that it does not have itself."""
    line = " ".join(text.split())
    for opening, closing in ('""', "“”", "«»", "「」"):
        if opening not in line and closing not in line:
            return opening + line + closing
    return '"' + line.replace('"', "'") + '"'


def with_nearest(refusal: str, sources: Iterable[str]) -> str:
    """Add the pages that came closest. They are named, never cited: nothing rests on them."""
    nearest = list(dict.fromkeys(sources))[:_NEAREST]
    if not nearest:
        return refusal
    lead = "The nearest page is" if len(nearest) == 1 else "The nearest pages are"
    return f"{refusal} {lead} {without_marks(one_line(', '.join(nearest), 3000))}."
