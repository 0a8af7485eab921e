import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from ingest_files import document, pdf, read, saved, set_lines, skipped, texts

from citewell.ingest import ocr, ocr_available

needs_ocr = pytest.mark.skipif(not ocr_available(), reason="needs the ocr extra")

LEFT = "Everyone who has worked here for a year may take a month of unpaid leave, once their manager agrees. " * 3
RIGHT = "Travel is booked through the desk, which pays for trains and hotels but never for a private car. " * 3


def scan(*lines):
    image = pytest.importorskip("PIL.Image").new("RGB", (800, 60 + 40 * len(lines)), "white")
    pen = pytest.importorskip("PIL.ImageDraw").Draw(image)
    for number, line in enumerate(lines):
        pen.text((30, 30 + 36 * number), line, fill="black", font_size=28)
    return image


def scanned_page(canvas):
    canvas.setPageSize((800, 100))
    canvas.drawInlineImage(scan("The boiler was serviced in March."), 0, 0)


def test_columns_are_read_whole_even_when_drawn_line_by_line():
    def page(canvas):
        for number, (left, right) in enumerate(zip(textwrap.wrap(LEFT, 45), textwrap.wrap(RIGHT, 45), strict=True)):
            set_lines(canvas, [left], 60, 700 - 12 * number)
            set_lines(canvas, [right], 320, 700 - 12 * number)

    text = document("a.pdf", pdf(page)).text
    assert 0 == text.index(LEFT.strip()) < text.index(RIGHT.strip())


def test_words_broken_at_a_line_end_are_rejoined():
    lines = [
        "All full-time staff may claim back what they spent on accom-",
        "modation, and those who are not yet full-",
    ]
    assert texts("a.pdf", pdf([*lines, "time may ask."])) == [
        "All full-time staff may claim back what they spent on accommodation, "
        "and those who are not yet full-time may ask."
    ]


def test_ligatures_are_spelled_out():
    from reportlab.pdfbase import pdfmetrics, ttfonts

    def page(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
        canvas.setFont("Vera", 10)
        canvas.drawString(72, 700, "The \ufb01rst \ufb02oor is where we all work.")

    assert texts("a.pdf", pdf(page)) == ["The first floor is where we all work."]


def test_running_lines_are_kept_once_and_passages_know_their_page():
    def page(number, name):
        def draw(canvas):
            set_lines(canvas, ["Staff handbook"], top=810)
            set_lines(canvas, [f"Invoice number {1040 + number}"], top=790)
            set_lines(canvas, [f"This is all about {name}."], top=500)
            set_lines(canvas, [f"Page {number} of 4"], top=30)

        return draw

    names = ["leave", "travel", "pay", "safety"]
    found = document("a.pdf", pdf(*(page(number, name) for number, name in enumerate(names, 1))))
    assert (found.text.count("Staff handbook"), found.text.count("of 4")) == (1, 0)
    for number, name in enumerate(names, 1):
        on_page = "\n".join(passage.text for passage in found.passages if passage.page == number)
        assert f"about {name}." in on_page
        assert f"number {1040 + number}" in on_page


@pytest.mark.parametrize("sideways", [False, True])
def test_a_table_is_read_row_by_row_on_every_page(sideways):
    def page(first):
        def draw(canvas):
            if sideways:
                canvas.translate(800, 0)
                canvas.rotate(90)
                canvas.translate(0, 50)
            for left, header, cell in ((72, "Part", "P{}"), (200, "Stock", "{}0"), (330, "Price", "{}.50")):
                set_lines(canvas, [header, *map(cell.format, range(first, first + 20))], left)

        return draw

    lines = document("a.pdf", pdf(page(1), page(21))).text.split("\n")
    assert [line for line in lines if line[1:2].isdigit()] == [f"P{n} | {n}0 | {n}.50" for n in range(1, 41)]


def test_a_password_is_asked_for_only_when_one_is_needed_to_read():
    from reportlab.lib.pdfencrypt import StandardEncryption

    error = skipped("a.pdf", pdf(["Secret."], encrypt="key"))
    assert error.encrypted
    assert "password" in error.reason
    assert texts("a.pdf", pdf(["Open."], encrypt=StandardEncryption("", "owner", canModify=0))) == ["Open."]


def test_threads_can_read_at_once():
    files = [pdf([f"This is file {number}."]) for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda data: texts("a.pdf", data), files)) == [[f"This is file {n}."] for n in range(20)]


def test_without_ocr_scans_name_the_extra(monkeypatch):
    monkeypatch.setattr(ocr, "ocr_available", lambda: False)
    for source, data in (("a.pdf", pdf(scanned_page)), ("a.png", saved(scan("Hello"), format="PNG"))):
        error = skipped(source, data)
        assert "OCR" in error.reason
        assert "citewell[ocr]" in error.reason
        assert not error.empty
    mixed = read("a.pdf", pdf(["This page was typed, not scanned."], scanned_page))
    assert [passage.page for passage in mixed.documents[0].passages] == [1]
    assert "page 2 needs OCR" in mixed.warnings[0]


@needs_ocr
def test_only_the_scanned_pages_go_through_ocr():
    found = document("a.pdf", pdf(["This page was typed, not scanned."], scanned_page))
    assert [(passage.page, passage.text) for passage in found.passages] == [
        (1, "This page was typed, not scanned."),
        (2, "The boiler was serviced in March."),
    ]


@needs_ocr
def test_a_picture_is_read_and_its_lines_are_joined():
    image = scan("Visitors must sign in at the front desk and", "wear a badge.")
    assert texts("a.JPG", saved(image, format="JPEG")) == ["Visitors must sign in at the front desk and wear a badge."]


@needs_ocr
def test_pages_that_ocr_has_no_time_for_are_named(monkeypatch):
    monkeypatch.setattr(ocr, "SECONDS", -1)
    assert (
        "out of time at page 2" in read("a.pdf", pdf(["This page was typed, not scanned."], scanned_page)).warnings[0]
    )


def test_scanned_columns_are_read_one_after_the_other():
    lines = [ocr.OcrLine("Title", 100, 0, 700, 20)]
    for left, text in ((0, LEFT), (420, RIGHT)):
        wrapped = enumerate(textwrap.wrap(text, 45))
        lines += [ocr.OcrLine(line, left, 50 + 22 * at, left + 8 * len(line), 70 + 22 * at) for at, line in wrapped]
    assert [block.text for block in ocr.line_blocks(lines) if block.text] == ["Title", LEFT.strip(), RIGHT.strip()]
