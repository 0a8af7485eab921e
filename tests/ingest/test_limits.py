"""Each file is read in a process of its own, with a cap on its memory and its time."""

import io
import subprocess
import sys
import zipfile

import pytest
from ingest_files import open_document, pdf, saved, unzipped, workbook, zipped

from citewell.ingest import limits, ocr_available, refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

CAPPED = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (700_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from citewell.ingest import Unreadable, read_file
path = pathlib.Path(sys.argv[1])
try:
    read_file(path, path.name, count_tokens=lambda text: len(text) // 4, max_tokens=256)
    print("read")
except Unreadable as error:
    print(error.reason)
"""


def outcome(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    done = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_a_huge_file_is_refused_unopened(tmp_path):
    with (tmp_path / "a.pdf").open("wb") as file:
        file.truncate(4 * limits.FILE_BYTES)
    assert "limit of 500 MB" in outcome(tmp_path / "a.pdf")
    assert "limit of 50 MB" in refusal("a.md", limits.TEXT_BYTES + 1)
    assert refusal("a.md", limits.TEXT_BYTES) is None


def test_json_that_would_not_fit_in_memory_is_refused_unopened():
    assert "limit of 100 MB" in refusal("a.jsonl", limits.JSON_BYTES + 1)
    assert refusal("a.jsonl", limits.JSON_BYTES) is refusal("a.csv", limits.JSON_BYTES + 1) is None


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path):
    data = io.BytesIO()
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("a.xml", "w") as part,
    ):
        for _ in range(limits.UNPACKED_BYTES // limits.MEGABYTE + 1):
            part.write(bytes(limits.MEGABYTE))
    for name in ("a.docx", "a.xlsx", "a.pptx", "a.epub"):
        assert "unpacks to more than" in outcome(tmp_path / name, data.getvalue())


def far_cell():
    book = workbook([["who", "pay"]])
    book.active["XFD1000000"] = 1
    return saved(book)


def repeated_cells():
    cell = '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    return open_document("spreadsheet", f'<table:table table:name="a">{row}</table:table>')


def entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return zipped({"META-INF/container.xml": f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e10;</a>'})


def deep_word():
    parts = unzipped(saved(pytest.importorskip("docx").Document()))
    nested = b"<w:body>" + b"<w:tbl><w:tr><w:tc>" * 5000 + b"</w:tc></w:tr></w:tbl>" * 5000
    return zipped(parts | {"word/document.xml": parts["word/document.xml"].replace(b"<w:body>", nested)})


def huge_picture():
    if not ocr_available():
        pytest.skip("needs the ocr extra")
    return saved(pytest.importorskip("PIL.Image").new("1", (13_000, 13_000)), format="PNG")


PAST_A_LIMIT = {
    "pages.pdf": (lambda: pdf(*[[]] * (limits.PAGES + 1)), "5,001 pages"),
    "far.xlsx": (far_cell, "20,000,000 cells"),
    "repeated.ods": (repeated_cells, "20,000,000 cells"),
    "wide.csv": (lambda: "a," * (limits.CELLS + 1), "20,000,000 cells"),
    "deep.json": (lambda: "[" * 100_000 + "]" * 100_000, "nested"),
    "deep.yaml": (lambda: "- " * 100_000 + "a", "nested"),
    "deep.html": (lambda: "<div>" * 300_000 + "text", "nested"),
    "deep.md": (lambda: ">" * 100_000 + " text", "nested"),
    "deep.docx": (deep_word, "limit"),
    "aliases.yaml": (
        lambda: "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
        "aliases",
    ),
    "entities.epub": (entities, "amplification"),
    "huge.png": (huge_picture, "pixels"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_skipped_with_the_reason(tmp_path, name):
    make, reason = PAST_A_LIMIT[name]
    assert reason in outcome(tmp_path / name, make())


AWKWARD = {
    "word.txt": lambda: "x" * 2_000_000,
    "spaces.md": lambda: "a" + " " * 500_000 + "b",
    "marks.md": lambda: "{{ {% [[ [^ <a " * 1_000,
    "fonts.html": lambda: "<font>line<br>" * 1_000,
    "list.txt": lambda: "- item\n" * 50_000,
    "links.html": lambda: "<p>" + "".join(f"<a href='{n}.html'>link {n}</a> " for n in range(40_000)),
    "ragged.csv": lambda: ",".join(f"c{n}" for n in range(5_000)) + "\n" + "a,b\n" * 5_000,
    "quotes.csv": lambda: "a,b\n" + 'x,"y\n' * 20_001,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_file_within_the_limits_is_read_within_the_caps(tmp_path, name):
    assert outcome(tmp_path / name, AWKWARD[name]()) == "read"
