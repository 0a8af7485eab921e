"""reStructuredText, with Sphinx's roles and directives reduced to their text."""

import re

from docutils.core import publish_parts

from citewell.ingest.blocks import File, ParsedDocument
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.front_matter import split_front_matter, without_access_lines
from citewell.ingest.text.html_blocks import node_blocks, parse

_SETTINGS = {
    # A document must not pull in other files, and a docutils.conf beside it must not say otherwise.
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,
    "warning_stream": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "embed_stylesheet": False,
    "stylesheet_path": [],
    "line_length_limit": 1_000_000,
}
_ROLE = re.compile(r"(?<![\w:]):[\w:+-]{1,40}:`[~!]?([^`<]{1,300})(?:<[^`<>]{1,300}>)?`")
_DIRECTIVE = re.compile(r"^( *)\.\. ([\w:-]+?)::(?: (.*))?\n((?:\1 +:[\w-]+:(?: .*)?\n)*)", re.MULTILINE)
_AS_WRITTEN = ("list-table", "csv-table", "table", "image", "figure", "include", "raw", "meta", "role")
_CODE = ("code", "code-block", "sourcecode", "math", "doctest", "testcode")
_SILENT = ("toctree", "contents", "index", "highlight", "literalinclude", "sectnum", "currentmodule")
_UNLABELLED = ("container", "only", "rubric", "topic", "sidebar", "admonition", "epigraph", "glossary")


def read(file: File) -> list[ParsedDocument]:
    document, body = split_front_matter(decode(file.data), file)
    body = without_access_lines(body, document, file)
    plain = _DIRECTIVE.sub(_directive, _ROLE.sub(lambda role: role[1].strip(), body.expandtabs() + "\n"))
    page = parse(publish_parts(plain, writer="html5", settings_overrides=_SETTINGS)["body"])
    for node in reversed(page.css(".system-message, .system-messages, .footnote > .label, .footnote-reference")):
        node.decompose()
    document.blocks = node_blocks(page.body)
    return [document]


def _directive(found: re.Match[str]) -> str:
    """Docutils drops a directive that it does not know, with all the text in it."""
    indent, name, argument = found[1], found[2], found[3] or ""
    if name in _AS_WRITTEN:
        return found[0]
    if name in _CODE:
        return f"{indent}::\n\n"
    if name in _SILENT:
        return f"{indent}.. {name}\n"
    label = "" if name in _UNLABELLED else f"{name.rpartition(':')[2].capitalize()}: "
    # What is indented below becomes a block quotation, whatever its depth.
    return f"{indent}{label}{argument}\n\n"
