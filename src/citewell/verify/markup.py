"""Read a sentence's Markdown, so that `**-0.15**` is checked as the number that the user will see."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])([^*_\n]{1,300}+)(?<=\S)\1(?![\w*])")


@lru_cache(maxsize=256)
def plain(text: str) -> str:
    """Return one line of Markdown as it reads. A link's address follows its text, since it has to be checked too."""
    if not any(sign in text for sign in "*_`[\\"):
        return text
    pieces, address = [], ""
    for token in _parser().parseInline(text)[0].children or ():
        if token.type == "link_open":
            address = f" ({_parser().normalizeLinkText(str(token.attrs['href']))})"
        pieces.append(address if token.type == "link_close" else token.content)
    return "".join(pieces).strip() or text


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "backticks", "link", "escape"])
