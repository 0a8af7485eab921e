"""A report as one HTML page that has no script and needs no other file."""

import base64
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it.token import Token
from markupsafe import Markup

from citewell.agent.render import markup
from citewell.agent.render.entries import ReportEntry
from citewell.text import clean

_MARK = re.compile(r"(\[\d+\])")


def report(entries: Sequence[ReportEntry]) -> str:
    return _template().render(entries=entries)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__ or "", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_cleaned,
    )
    environment.filters |= {"markdown": _markdown, "base64": lambda text: base64.b64encode(text.encode()).decode()}
    return environment.get_template("report.html")


def _cleaned(value: Any) -> Any:
    return clean(value) if type(value) is str else value


def _markdown(text: str, anchor: str = "") -> Markup:
    """With an `anchor`, each `[n]` links to the id that is `anchor` and then n."""
    parser = markup.parser()
    tokens = parser.parse(text)
    for token in tokens if anchor else ():
        token.children = [piece for child in token.children or () for piece in _linked(child, anchor)]
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _linked(token: Token, anchor: str) -> list[Token]:
    if token.type != "text":
        return [token]
    tokens = []
    for place, piece in enumerate(_MARK.split(token.content)):
        text = Token("text", "", 0, content=piece)
        opening = Token("link_open", "a", 1, attrs={"href": f"#{anchor}{piece[1:-1]}"})
        tokens += [opening, text, Token("link_close", "a", -1)] if place % 2 else [text]
    return tokens
