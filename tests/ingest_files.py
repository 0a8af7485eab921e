"""Make small files of each format, and read them."""

import io
import re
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
