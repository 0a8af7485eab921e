"""Source code, settings and logs, line for line."""

import re

from citewell.ingest.blocks import Block, File, ParsedDocument, code
from citewell.ingest.text.encoding import decode
from citewell.text import clean

_BEFORE_UNINDENTED = re.compile(r"\n\n(?=\S)")


def read(file: File) -> list[ParsedDocument]:
    return [ParsedDocument(source_blocks(decode(file.data)))]


def source_blocks(text: str) -> list[Block]:
    """A blank line before an unindented one is where a definition begins, and so the best place to cut."""
    return [code(part) for part in _BEFORE_UNINDENTED.split(clean(text))]
