"""EPUB books, chapter by chapter in reading order."""

import re

from citewell.ingest.blocks import Block, File, ParsedDocument, Unreadable, needs_password
from citewell.ingest.office.package import Package, resolve_part
from citewell.ingest.text.encoding import decode_page
from citewell.ingest.text.html_blocks import html_blocks

# To an HTML parser XHTML's <title/> is left open, and takes the whole chapter with it.
_SELF_CLOSED = re.compile(r"<((?!br\b)[a-z][a-z0-9]*+)([^<>]*)/>")


def read(file: File) -> list[ParsedDocument]:
    package = Package(file.data)
    root = package.xml("META-INF/container.xml").find(".//rootfile")
    if root is None:
        raise Unreadable("it is not an EPUB book, though its name says so")
    name = root.get("full-path", "")
    book = package.xml(name)
    parts = {
        part.get("id"): resolve_part(name, part.get("href", ""))
        for part in book.iter("item")
        if "nav" not in part.get("properties", "").split()
    }
    spine = dict.fromkeys(entry.get("idref") for entry in book.iter("itemref"))
    chapters = [parts[entry] for entry in spine if entry in parts]
    # Fonts are often listed as encrypted in a book that is otherwise open.
    locked = {
        resolve_part("", part.get("URI", "")) for part in package.xml("META-INF/encryption.xml").iter("CipherReference")
    }
    if locked.intersection(chapters):
        raise needs_password()
    blocks = [block for chapter in chapters for block in _chapter(package.read(chapter))]
    return [ParsedDocument(blocks, book.findtext("metadata//title", ""))]


def _chapter(data: bytes) -> list[Block]:
    blocks = html_blocks(_SELF_CLOSED.sub(r"<\1\2></\1>", decode_page(data)))
    # Its links lead to other chapters, not to other sources.
    return [block._replace(links=()) for block in blocks]
