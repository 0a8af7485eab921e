"""A document reads as it is shown: raised text apart, hidden text out, comments and ticks labelled."""

import pytest
from ingest_files import document, pdf, read, sample, saved, skipped, texts, unzipped, zipped

from citewell.text import words


def limits_docx():
    made = pytest.importorskip("docx").Document()
    line = made.add_paragraph()
    for plain, raised in (("The limit is 10", "4"), (" cells. The fee is £250", "1"), (" a day from the 1", "st")):
        line.add_run(plain)
        line.add_run(raised).font.superscript = True
    made.add_comment(made.add_paragraph("The grant is 3,000 pounds.").runs, "Finance refused this.", author="Ann Reed")
    line = made.add_paragraph("Seen. ")
    line.add_run("Secret words.").font.hidden = True
    line.add_run("Old rate.").font.strike = True
    return saved(made)


@pytest.mark.parametrize("name", ["limits.docx", "limits.doc", "limits.odt", "limits.rtf", "limits.pdf"])
def test_raised_hidden_and_struck_text_and_comments_in_every_kind_of_document(name):
    parsed = read(name, limits_docx() if name.endswith("docx") else sample(name))
    text = parsed.documents[0].text
    assert "The limit is 10^4 cells. The fee is £250^1 a day from the 1st" in text
    assert "Seen. (struck out: Old rate.)" in text
    if not name.endswith("pdf"):
        label = "Comment" if name.endswith("doc") else "pounds.\n\nComment by Ann Reed"
        assert f"{label}: Finance refused this." in text
        assert parsed.warnings == ("left out what is hidden (some text); unhide it to have it read",)


def test_a_word_style_may_hide_or_raise_and_old_form_fields_show_their_state():
    made = pytest.importorskip("docx").Document()
    made.styles.add_style("Draft", 1).font.hidden = True
    made.styles.add_style("Aside", 1).base_style = made.styles["Draft"]
    made.styles.add_style("Up", 2).font.superscript = True
    made.add_paragraph("Not for readers.", "Aside")
    line = made.add_paragraph("About 10")
    line.add_run("-", "Up"), line.add_run("6", "Up")
    made.add_paragraph("BOXES")
    box = (
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/>{}</w:checkBox></w:ffData>'
        "</w:fldChar></w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r>"
        '<w:r><w:fldChar w:fldCharType="end"/></w:r><w:r><w:t xml:space="preserve">{}</w:t></w:r>'
    )
    parts = unzipped(saved(made))
    boxes = (box.format("", "Tea, ") + box.format("<w:checked/>", "Milk")).encode()
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"<w:r><w:t>BOXES</w:t></w:r>", boxes)
    assert texts("a.docx", zipped(parts))[0] == "About 10^-6\n\n[ ] Tea, [x] Milk"


def test_a_typed_exponent_is_not_the_number_that_its_digits_make():
    assert words("10⁴ cells, 5 m²") == ["10", "4", "cells", "5", "m2"]


def launch_pptx():
    deck = pytest.importorskip("pptx").Presentation()
    for title in ("Gone", "Kept"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, f"{title} is 10"
        run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = "4"
        run.font._element.set("baseline", "30000")
    deck.slides[0]._element.set("show", "0")
    return deck


@pytest.mark.parametrize("name", ["launch.pptx", "launch.odp"])
def test_a_hidden_slide_is_left_out_and_reported(name):
    parsed = read(name, saved(launch_pptx()) if name.endswith("pptx") else sample(name))
    assert parsed.documents[0].text == "Kept\n\n- Kept is 10^4"
    assert "slide 1" in parsed.warnings[0]


def test_a_slide_keeps_its_number_and_its_comments_and_loses_its_hidden_shapes():
    deck = launch_pptx()
    box = deck.slides[1].shapes.add_textbox(0, 0, 9, 9)
    box.text_frame.text = "Old plan"
    box._element.nvSpPr.cNvPr.set("hidden", "1")
    parts = unzipped(saved(deck))
    for name, kind in (
        ("ppt/slides/_rels/slide2.xml.rels", "comments"),
        ("ppt/_rels/presentation.xml.rels", "authors"),
    ):
        link = f'<Relationship Id="x" Type="a/{kind}" Target="/{kind}.xml"/></Relationships>'
        parts[name] = parts[name].replace(b"</Relationships>", link.encode())
    parts["comments.xml"] = '<cmLst><cm authorId="7"><txBody><p><r><t>Too high.</t></r></p></txBody></cm></cmLst>'
    parts["authors.xml"] = '<authorLst><author id="7" name="Bo"/></authorLst>'
    parsed = read("a.pptx", zipped(parts))
    assert parsed.documents[0].text == "Kept\n\n- Kept is 10^4\n\nComment by Bo: Too high."
    assert (parsed.documents[0].passages[0].page, "shapes on slide 2" in parsed.warnings[1]) == (2, True)


def test_a_page_reads_by_its_style_sheet_and_its_fields():
    parsed = read(
        "a.html",
        "<style>.c1{vertical-align:super}.old{display:none}.tab{display:none}.tab.on{display:block}"
        "@media print{.a{color:red}.web{display:none}}</style>"
        "<p>10<span class=c1>4</span> and £9<sup>a</sup><p class=old>Old price<p class=tab>A tab<p class=web>On screen"
        "<p><input type=radio>Tea <input type=radio checked>Milk <input value=Ann><input type=password value=x>"
        "<select><option>Hot<option selected>Cold</select>",
    )
    assert parsed.documents[0].text == "10^4 and £9^a\n\nA tab\n\nOn screen\n\n[ ] Tea [x] Milk Ann Cold"
    assert "1 part of the page" in parsed.warnings[0]


def test_obsidian_comments_and_block_ids_go_but_code_keeps_its_marks():
    parsed = read(
        "a.md",
        "Keep %%not this%%that. ^k3x9\n\n%%\nNor this.\n\n```\nx\n```\n%%\n\n"
        "Write `%%` for 5%% or 6%%.\n\n```mermaid\n%% one\n%% two\n```",
    )
    assert parsed.documents[0].text == "Keep that.\n\nWrite %% for 5%% or 6%%.\n\n```\n%% one\n%% two\n```"
    assert "2 comments" in parsed.warnings[0]


def test_a_pdf_form_gives_its_answers_and_comments_but_not_invisible_text():
    def draw(page):
        page.drawString(72, 700, "Name of the member:")
        page.acroForm.textfield(name="n", value="Ann Reed", x=190, y=694, height=18)
        for at, name in enumerate(["Tea", "Milk"]):
            page.acroForm.radio(name="drink", value=name, selected=at == 1, x=72 + at * 100, y=630, size=12)
            page.drawString(90 + at * 100, 632, name)
        page.drawString(72, 560, "Fees are due.")
        page.highlightAnnotation("Since when?", Rect=(70, 556, 150, 572))
        page.drawString(72, 500, "Invisible words.", mode=3)

    parsed = read("a.pdf", pdf(draw))
    assert parsed.documents[0].text.split("\n\n") == [
        "Name of the member: Ann Reed",
        "[ ] Tea [x] Milk",
        "Fees are due.",
        "Comment on “Fees are due.”: Since when?",
    ]
    assert "invisible text on page 1" in parsed.warnings[0]


def test_only_the_raised_one_of_two_like_numbers_in_a_pdf_is_marked():
    def draw(page):
        line = page.beginText(72, 700)
        for text, size, rise in (("Room 104 holds 10", 12, 0), ("4", 8, 5), (" cells in all.", 12, 0)):
            line.setFont("Helvetica", size), line.setRise(rise), line.textOut(text)
        page.drawText(line)

    assert texts("a.pdf", pdf(draw)) == ["Room 104 holds 10^4 cells in all."]


@pytest.mark.parametrize(
    "line",
    [
        "כל עובד זכאי ל 22 ימי חופשה בשנה.",
        'המחיר הוא 1,250.50 ש"ח (כולל מע"מ) עבור Microsoft Office בשנת 2024.',
        "لا يجوز للموظف العمل أكثر من 48 ساعة في الأسبوع، والإجازة السنوية 30 يوما. الله السلام",
        "The word שלום עולם means hello.",
        "שם המוצר | מחיר\nשולחן עץ | 250",
    ],
)
def test_a_right_to_left_pdf_is_in_logical_order(line):
    assert line in document("a.pdf", sample("right-to-left.pdf")).text


def test_colour_codes_leave_json_values():
    assert texts("a.json", '{"text": "\\u001b[32mpassed\\u001b[0m"}') == ["passed"]


@pytest.mark.parametrize("source", ["a.docx", "a.pdf", "a.zip", "a.xlsx"])
def test_a_damaged_file_gets_no_text_of_an_exception(source):
    assert skipped(source, b"PK\x03\x04 cut").reason == "it is damaged, or is not what its name says; save it again"
