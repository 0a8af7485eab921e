"""Markdown, with the additions of GitHub, MkDocs, Jekyll, Hugo and MDX."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from citewell.ingest import limits
from citewell.ingest.blocks import Block, File, ParsedDocument, hidden_warning
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.front_matter import split_front_matter
from citewell.ingest.text.html_blocks import BLOCKS, STRUCK, html_blocks
from citewell.ingest.text.prose import LABEL, joined
from citewell.ingest.text.templates import without_comments, without_templates
from citewell.text import counted

_OTHER_TAGS = """a abbr audio b big br cite code col colgroup del em font h1 h2 h3 h4 h5 h6 html i iframe img input ins
kbd li mark ol picture pre q s samp small source span strike strong sub sup svg table tt u ul var video wbr"""
_HTML_TAGS = BLOCKS | frozenset(_OTHER_TAGS.split())
# These swallow all that follows them, unless they are closed.
_ENCLOSING = frozenset(("script", "style", "iframe", "svg", "video", "audio", "head", "noscript", "object"))
_TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]*)(?:\s[^<>]*)?/?>")
_OPERANDS = re.compile(r"[A-Za-z0-9()]{4}")
_NAME_GOES_ON, _NAME_SO_FAR = re.compile(r"\.[a-z]|[(/]"), re.compile(r"\w[./]")
_DUNDERS = frozenset((*dir(type), "__main__", "__file__", "__all__", "__version__", "__future__", "__pycache__"))


def read(file: File) -> list[ParsedDocument]:
    document, body = split_front_matter(decode(file.data), file)
    body, comments = without_comments(body)
    if comments:
        file.warnings.append(hidden_warning(counted(comments, "comment") + " between %% marks"))
    document.blocks = markdown_blocks(body, mdx=file.name.lower().endswith(".mdx"))
    return [document]


def markdown_blocks(text: str, *, mdx: bool = False) -> list[Block]:
    closed = {name.lower() for name in re.findall(r"</([\w.:-]+)>", text)}
    return html_blocks(_parser().render(without_templates(text, mdx=mdx), {"closed": closed}))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING + 10}).enable(["table", "strikethrough"])
    parser.add_render_rule("softbreak", _soft_break)
    for rule in ("em_open", "em_close", "strong_open", "strong_close"):
        parser.add_render_rule(rule, _emphasis)
    parser.add_render_rule("html_inline", _inline_html)
    parser.add_render_rule("html_block", _block_html)
    return parser


def _soft_break(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """A wrapped line goes on, but a line that opens with a label ("Owner: ...") is a line of its own."""
    following = "".join(token.content for token in tokens[at + 1 : at + 6] if token.type in ("text", "code_inline"))
    before = tokens[at - 1].content[-2:] if at else ""
    label = LABEL.match(following)
    if label and following[0].isupper() and label[0].count(" ") <= 3:
        return "<br>"
    return "" if before.strip() and following[:1].strip() and " " not in joined([before, following[0]]) else " "


def _emphasis(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Emphasis is dropped, but not the marks in `__init__.py` or `2*3*4`, which only look like it."""
    first = at if tokens[at].nesting > 0 else at - 2
    if first < 0 or first + 2 >= len(tokens) or [token.nesting for token in tokens[first : first + 3]] != [1, 0, -1]:
        return ""
    mark, inner = tokens[first].markup, tokens[first + 1].content
    before, after = (tokens[near].content if 0 <= near < len(tokens) else "" for near in (first - 1, first + 3))
    if mark[0] == "*":
        return mark if mark == "*" and _OPERANDS.fullmatch(before[-1:] + inner[:1] + inner[-1:] + after[:1]) else ""
    in_name = _NAME_GOES_ON.match(after) or _NAME_SO_FAR.search(before[-2:]) or f"{mark}{inner}{mark}" in _DUNDERS
    return mark if in_name and inner.isidentifier() else ""


def _inline_html(_: Any, tokens: Sequence[Token], at: int, __: Any, env: dict[str, Any]) -> str:
    return _TAG.sub(lambda tag: _tag_or_text(tag, env["closed"]), tokens[at].content)


def _block_html(_: Any, tokens: Sequence[Token], at: int, __: Any, env: dict[str, Any]) -> str:
    """Writers put Markdown straight under a tag such as <details>, and mean it as Markdown."""
    html = tokens[at].content
    if html.rfind("<!--") > html.rfind("-->"):  # A comment that is never closed would take the rest of the file.
        return str(_inner_parser().render(html, env))
    if re.match(r"\s*<(?:!--|pre|script|style|table|svg)", html, re.IGNORECASE):
        return _TAG.sub(lambda tag: _tag_or_text(tag, env["closed"]), html)
    lines = [line.strip() for line in html.split("\n")]
    # With no blocks of HTML to find, the parser reads what is between the tags.
    spaced = "\n".join(f"\n{line}\n" if _TAG.fullmatch(line) else line for line in lines)
    return str(_inner_parser().render(spaced, env))


@cache
def _inner_parser() -> MarkdownIt:
    return _parser.__wrapped__().disable("html_block")


def _tag_or_text(tag: re.Match[str], closed: set[str]) -> str:
    """Keep HTML, drop components, and show a placeholder such as <your name> as the text that it is."""
    name = tag[2].lower()
    if (name in _ENCLOSING or name in STRUCK) and name not in closed:
        return "" if "=" in tag[0] else escape(tag[0])
    if name in STRUCK:
        return f"<{tag[1]}s>"  # Unlike <del>, this one carries on into the paragraphs within it.
    if name in _HTML_TAGS or name in _ENCLOSING:
        return tag[0]
    return " " if name in closed or "=" in tag[0] or tag[0].endswith("/>") else escape(tag[0])
