"""A passage has the source's own characters, and marks what the source strikes out."""

import pytest
from hashed_fixtures import opened  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import document, pdf, saved, set_lines, workbook

from citewell import Caller
from citewell.strikethrough import without_struck


def current(source, content):
    return " ".join(" ".join(without_struck(each.text) for each in document(source, content).passages).split())


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Set the\n`bind_to` option.", "Set the bind_to option."),
        ("Call `open`\n`close` next.", "Call open close next."),
        ("It failed (_io.c:88) twice (_io.c:90).", None),
        ("Edit __init__.py, or pkg.__doc__ in __main__ alone.", None),
        ("It has 2*3*4 cells.", None),
        ("It is __very__ _good_, *truly* **so**.", "It is very good, truly so."),
        ("Write:\n\n    name: {{ user }}\n      age: 3", "Write:\n\n```\nname: {{ user }}\n  age: 3\n```"),
    ],
)
def test_markdown_keeps_the_characters_that_are_not_markup(written, shown):
    assert document("a.md", written).text == (shown or written)


CODE = "def area(r):\n    if r < 0:\n        raise ValueError(r)\n    return PI * pow(r, 2)"


@pytest.mark.parametrize(
    ("source", "content"),
    [
        ("a.md", f"Use this:\n\n```python\n{CODE}\n```"),
        ("a.txt", f"Use this:\n\n```\n{CODE}\n```"),
        ("a.txt", f"Use this:\n\n{CODE}\n"),
        ("a.html", "<pre>{}</pre>".format(CODE.replace("<", "&lt;").replace("\n", "<br>"))),
        ("a.html", "<pre><div>{}</div></pre>".format(CODE.replace("<", "&lt;").replace("\n", "</div><div>"))),
    ],
)
def test_code_keeps_its_lines(source, content):
    assert CODE in document(source, content).passages[0].text


def test_code_that_is_cut_keeps_the_indentation_of_every_line():
    lines = ["class Shapes:", *(f"        side_{n} = measure({n})" for n in range(150))]
    passages = document("a.md", "```\n{}\n```".format("\n".join(lines))).passages
    assert len(passages) > 2
    assert [line for passage in passages for line in passage.text.split("\n") if line != "```"] == lines


def word():
    file = pytest.importorskip("docx").Document()
    line = file.add_paragraph("The fee is ")
    for text, gone in (("twenty", True), (" (net)", True), (" 25 pounds.", False)):
        line.add_run(text).font.strike = gone
    return saved(file)


def slides():
    file = pytest.importorskip("pptx").Presentation()
    line = file.slides.add_slide(file.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, strike in (("The fee is ", "noStrike"), ("twenty", "sngStrike"), (" 25 pounds.", "noStrike")):
        run = line.add_run()
        run.text = text
        run.font._element.set("strike", strike)
    return saved(file)


def printed():
    def page(canvas):
        set_lines(canvas, ["The fee was twenty pounds.", "", "The fee is 25 pounds."])
        canvas.line(72, 703, 72 + canvas.stringWidth("The fee was twenty pounds."), 703)

    return pdf(page)


@pytest.mark.parametrize(
    ("source", "make"),
    [
        ("a.md", lambda: "The fee is ~~twenty :) (or so~~ 25 pounds."),
        (
            "a.html",
            lambda: "<style>.c1{text-decoration:line-through}</style>The fee is <b class=c1>twenty</b> 25 pounds.",
        ),
        ("a.html", lambda: '<p style="text-decoration:line-through">twenty</p><p>The fee is 25 pounds.</p>'),
        ("a.html", lambda: "<del><h2>twenty</h2></del><p>The fee is <s>twenty <s>two</s></s> 25 pounds.</p>"),
        ("a.rtf", lambda: r"{\rtf1 The fee is {\strike twenty} 25 pounds.\par}"),
        ("a.docx", word),
        ("a.pptx", slides),
        ("a.pdf", printed),
    ],
)
def test_struck_text_is_shown_but_is_not_current(source, make):
    assert "twenty" in document(source, make()).text
    assert current(source, make()) == "The fee is 25 pounds."


@given(
    st.lists(
        st.tuples(st.booleans(), st.integers(1, 250), st.sampled_from(["", ".", ")", "("])), min_size=1, max_size=6
    )
)
def test_no_cut_brings_struck_text_back(runs):
    html = " ".join(f"<s>{f'old{end} ' * count}</s>" if gone else f"new{end} " * count for gone, count, end in runs)
    left = current("a.html", html)
    assert "old" not in left
    assert left.count("new") == sum(count for gone, count, _ in runs if not gone)


def test_a_workbooks_struck_cells_are_shown_but_not_counted(opened):  # noqa: F811
    from openpyxl.styles import Font

    book = workbook([["Job", "Cost"], ["Roof", 900], ["Gate", 70], ["Path", 200]])
    for cell in book.active[3]:
        cell.font = Font(strike=True)
    library = opened({"jobs.xlsx": saved(book)})
    assert "Cost: (struck out: 70)" in library.read("jobs.xlsx")
    assert library.sql("SELECT count(*), sum(cost) FROM jobs").rows == [(2, 1100)]


def test_a_pdfs_strike_out_annotation_marks_its_words():
    from reportlab.pdfbase import pdfdoc

    def page(canvas):
        set_lines(canvas, ["The fee is twenty 25 pounds."])
        left, right = (72 + canvas.stringWidth(text) for text in ("The fee is ", "The fee is twenty"))
        mark = {"Subtype": pdfdoc.PDFName("StrikeOut"), "Rect": pdfdoc.PDFArray([left, 697, right, 709])}
        canvas._addAnnotation(pdfdoc.PDFDictionary(mark))

    assert document("a.pdf", pdf(page)).text == "The fee is (struck out: twenty) 25 pounds."


def test_struck_text_is_not_the_answer(library_of):
    library = library_of({"lease.md": "# Lease\n\nThe rent is due within ~~14~~ 21 days of the invoice."})
    tenant = Caller("tess")
    answer = library.ask("Within how many days is the rent due?", caller=tenant)
    assert [run.id for run in library.runs.list(caller=tenant)] == [answer.run_id]
    assert "21 days" in answer.text
    assert "14" not in answer.text
    (citation,) = answer.citations
    assert library.read("lease.md")[slice(*citation.span)] == citation.quote
