"""Make small files of each format, and read them."""

import io
import re
import struct
import tempfile
import zipfile
from pathlib import Path

import pytest

from citewell.ingest import Unreadable, read_file


def count_tokens(text):
    """Like a real tokenizer in what matters here: long words, marks and Chinese cost more than their share."""
    return 2 + len(re.findall(r"[A-Za-z]{1,6}|\S", text))


def read(source, content, max_tokens=256):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "file"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(path, source, count_tokens=count_tokens, max_tokens=max_tokens)


def document(source, content):
    (only,) = read(source, content).documents
    return only


def texts(source, content):
    return [found.text for found in read(source, content).documents]


def skipped(source, content):
    with pytest.raises(Unreadable) as caught:
        read(source, content)
    return caught.value


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return data.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def saved(thing, **options):
    data = io.BytesIO()
    thing.save(data, **options)
    return data.getvalue()


def workbook(rows, name="Sheet1"):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    return book


def open_document(kind, body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"/>',  # noqa: E501
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
        }
    )


def pdf(*pages, **options):
    """Each page is a function that draws it, or lines to set from the top."""
    data = io.BytesIO()
    canvas = pytest.importorskip("reportlab.pdfgen.canvas").Canvas(data, **options)
    for page in pages:
        page(canvas) if callable(page) else set_lines(canvas, page)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def set_lines(canvas, lines, left=72, top=700):
    canvas.setFont("Helvetica", 10)
    for number, line in enumerate(lines):
        canvas.drawString(left, top - 12 * number, line)


def typeset(*parts, size=(595, 842)):
    """A PDF of paragraphs and tables. A table is its rows, or a dict of reportlab's arguments with `data`."""
    platypus = pytest.importorskip("reportlab.platypus")
    data = io.BytesIO()
    story = [
        platypus.Paragraph(part)
        if isinstance(part, str)
        else platypus.Table(**(part if isinstance(part, dict) else {"data": part}), spaceBefore=14, spaceAfter=14)
        for part in parts
    ]
    platypus.SimpleDocTemplate(data, pagesize=size).build(story)
    return data.getvalue()


def sample(name):
    """A file that LibreOffice 7.4 saved from what the tests that use it make with a library."""
    return (Path(__file__).parent / "ingest" / "samples" / name).read_bytes()


def compound_file(tree):
    """An OLE container of nested dicts of bytes. Each stream is padded to 4,096 bytes, past the small-stream area."""
    none, end = 0xFFFFFFFF, 0xFFFFFFFE
    sectors, chains, entries = bytearray(), [], []

    def stored(data):
        first, count = len(chains), -(-len(data) // 512)
        sectors.extend(data.ljust(count * 512, b"\0"))
        chains.extend([*range(first + 1, first + count), end])
        return first

    def entered(name, content, kind, following=none):
        entries.append(None)
        at, child, data = len(entries) - 1, none, b"" if isinstance(content, dict) else content.ljust(4096, b"\0")
        for inner, value in content.items() if isinstance(content, dict) else ():
            child = entered(inner, value, 1 if isinstance(value, dict) else 2, child)
        label = name.encode("utf-16-le")
        fields = (label, len(label) + 2, kind, 1, none, following, child, stored(data) if data else end, len(data))
        entries[at] = struct.pack("<64sHBBIII36xIQ", *fields)
        return at

    entered("Root Entry", tree, 5)
    directory = stored(b"".join(entries))
    places = [*range(len(chains), len(chains) + len(chains) // 127 + 1)]
    table = struct.pack(f"<{len(chains) + len(places)}I", *chains, *[0xFFFFFFFD] * len(places))
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I", 0x3E, 3, 0xFFFE, 9, 6, len(places), directory, 0, 4096, end, 0, end, 0
    )
    head += struct.pack(f"<{len(places)}I", *places)
    return head.ljust(512, b"\xff") + sectors + table.ljust(512 * len(places), b"\xff")
