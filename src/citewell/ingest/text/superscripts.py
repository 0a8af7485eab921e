"""Superscripts. Run together with its base, 10⁴ would read 104, and £250 with a footnote's mark £2501.

A reader wraps each run with `mark_superscript`, and gives the whole line to `render_superscripts`, which writes 10^4
and £250^1.
"""

import re

OPEN, CLOSE = "\ufdd0", "\ufdd1"
"""Unicode keeps these for a program's own use, so no document has them."""

_MARKED = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]*){CLOSE}(?=(\\d?))")
# Other letters end an ordinal, as in 1st and 2e, and signs such as * and ™ cannot be taken for part of a number.
_MARK = re.compile(r"[-−–+]?\d|[a-df-np-z]$")


def mark_superscript(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def render_superscripts(text: str) -> str:
    if OPEN not in text and CLOSE not in text:
        return text
    return _MARKED.sub(_rendered, text.replace(CLOSE + OPEN, "")).replace(OPEN, "").replace(CLOSE, "")


def _rendered(found: re.Match[str]) -> str:
    return f"^{found[1]}{' ' * bool(found[2])}" if _MARK.match(found[1]) else found[1]
