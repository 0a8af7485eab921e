import json
from email.message import EmailMessage

import pytest
from ingest_files import document, read, skipped, texts, zipped

from citewell.ingest import refusal
from citewell.ingest.formats import FORMATS

FRENCH = "Le café coûte 3,50 € à Noël."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(FRENCH, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")],
        ("It’s £5 – “cheap”.", "cp1252"),
        ("Größe und Maße: 5 m², 20 °C. Informação não disponível.", "cp1252"),
        ("従業員は毎年二十日の有給休暇を取ることができます。申請は上司に提出してください。", "shift_jis"),
        ("従業員は毎年二十日の有給休暇を取ることができます。申請は上司に提出してください。\r\n以上。", "utf-16-le"),
        ("員工每年有二十天的年假，請假之前必須先得到主管的同意，並且在系統中登記。", "big5"),
        ("员工每年有二十天的年假，请假之前必须先得到主管的同意，并且在系统中登记。", "gbk"),
        ("직원은 매년 이십일의 유급 휴가를 사용할 수 있습니다. 신청서는 관리자에게 제출하십시오.", "euc_kr"),
        ("Сотрудники получают двадцать дней отпуска в год и могут перенести пять из них.", "cp1251"),
        ("Сотрудники получают двадцать дней отпуска в год и могут перенести пять из них.", "utf-16-le"),
        ("Pracownicy mają dwadzieścia dni urlopu. Wniosek należy złożyć u przełożonego.", "cp1250"),
    ],
)
def test_the_encoding_is_detected(text, encoding):
    assert texts("a.txt", text.encode(encoding)) == [text.replace("\r", "")]


def test_an_accent_far_into_a_file_decides_its_encoding():
    assert texts("a.log", ("plain line\n" * 30_000 + FRENCH).encode("cp1252"))[0].endswith(FRENCH)


def test_control_characters_part_words_and_go_no_further():
    assert texts("a.txt", "alpha\x00beta\x08 \x1b[32mgreen\x1b[0m") == ["alpha beta green"]
    assert texts("a.json", '{"text": "alpha\\ud83dbeta"}') == ["alpha beta"]


def test_a_file_that_gives_no_text_says_why():
    assert skipped("a.md", "").empty
    assert skipped("a.md", " \n<!-- later -->\n").empty
    assert "binary" in skipped("a.txt", bytes(range(256)) * 4).reason
    for source in ("a.pdf", "a.docx", "a.xlsx", "a.pptx", "a.epub", "a.ipynb"):
        damaged = skipped(source, b"PK\x03\x04 cut short")
        assert "damaged" in damaged.reason
        assert not damaged.empty


def test_files_are_chosen_by_name_in_any_case():
    assert [refusal(source, 10) for source in ("A.PDF", "x/README", "app.log.1", "a.Md")] == [None] * 4
    assert ".exe files are not read" in refusal("setup.EXE", 10)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Some **bold** and\n[linked](https://example.com) `code`. ![logo](a.png)", "Some bold and linked code."),
        ("**Owner:** Ann\n**Review date:** May", "Owner: Ann\nReview date: May"),
        ("Steps:\n\n3. One\n   more\n4. Two\n   * Inner", "Steps:\n3. One more\n4. Two\n  - Inner"),
        ("{% if a %}Hello {{ user.name }}{% endif %} {{< note >}}there{{< /note >}} {: .big }", "Hello there"),
        ("Write `{{ name }}`.\n\n```\n{% raw %}\n```", "Write {{ name }}.\n\n```\n{% raw %}\n```"),
        ('!!! warning "Careful"\n\n    It is **hot**.\n\nAfter.', "Careful:\n\nIt is hot.\n\nAfter."),
        (":::tip\nAsk first.\n:::\n\n> [!NOTE]\n> Mind it.", "Tip:\n\nAsk first.\n\nNote: Mind it."),
        ("<details>\n<summary>More</summary>\n**Hidden** text\n</details>", "More\n\nHidden text"),
        ("Mail <your name> a <script> tag, <b>now</b>.", "Mail <your name> a <script> tag, now."),
        ('<Tabs>\n<Tab label="a">\n\nInside.\n\n</Tab>\n</Tabs>', "Inside."),
        ("It is ~~20~~ 25 days.[^1]\n\n[^1]: From May.", "It is (struck out: 20) 25 days.\n\nNote 1: From May."),
        ("---\n\nNot front matter.\n\n---\n\nMore.", "Not front matter.\n\nMore."),
    ],
)
def test_markdown_reads_as_it_is_shown(written, shown):
    assert texts("a.md", written) == [shown]
    assert texts("a.md", written.replace("\n", "\r\n")) == [shown]


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_comment_in_code_is_not_a_heading(fence):
    text = f"---\n# a comment\ntitle: Guide\nupdated: 2024-3-9\n---\n## Run\n\n{fence}sh\n# restart\nmake\n{fence}\n"
    found = document("a.md", text)
    assert [(passage.trail, passage.text) for passage in found.passages] == [
        ("Guide > Run", "```\n# restart\nmake\n```")
    ]
    assert found.date == "2024-03-09"


def test_plain_text_is_unwrapped_but_short_lines_are_kept():
    text = (
        "Leave\n=====\n\nEveryone who works here for more than a month may ask\n"
        "Human Resources for leave. They answer within a week of\nthe request.\n\n"
        "Ann Lee\n1 High Street\nLeeds\n\n* A point that runs\n  over two lines\n* Another"
    )
    assert texts("a.txt", text)[0].split("\n") == [
        *("Leave", ""),
        "Everyone who works here for more than a month may ask Human Resources for leave. "
        "They answer within a week of the request.",
        *("", "Ann Lee", "1 High Street", "Leeds", "- A point that runs over two lines", "- Another"),
    ]


def test_a_web_page_loses_its_navigation_and_keeps_its_content():
    page = """<title>Leave | Intranet</title><nav>Home</nav><div class="side-menu"><a href="/a">Pay</a></div>
    <script>track()</script><h1>Leave<a href="#leave">¶</a></h1><p hidden>Draft</p>
    <p>Up to 10<sup>3</sup> hours.<sup><a href="#n">[5]</a></sup></p><div class="menu">Soup of the day</div>
    <table><tr><th>Plan<th>Days<tr><td rowspan=2>Gold<td>25<tr><td>30</table><footer>Call 555 0100.</footer>"""
    found = document("a.html", page)
    assert found.title == "Leave"
    assert (
        found.text == "Leave\n\nUp to 10^3 hours.\n\nSoup of the day\n\n"
        "Plan | Days\nGold | 25\nGold | 30\n\nCall 555 0100."
    )


def test_a_declared_charset_is_used_unless_the_bytes_belie_it():
    assert texts("a.html", '<meta charset="koi8-r"><p>Да'.encode("koi8-r")) == ["Да"]
    assert texts("a.html", '<meta charset="iso-8859-1"><p>café'.encode()) == ["café"]


def test_restructured_text_keeps_what_is_in_sphinx_directives_and_includes_no_file(tmp_path):
    (tmp_path / "secret").write_text("swordfish")
    text = (
        "Guide\n=====\n\nSee :ref:`the rules <rules>` and ``make``.\n\n.. versionadded:: 2.0\n   :class: x\n\n"
        f"   Leave carries over.\n\n.. code-block:: sh\n   :linenos:\n\n   # restart\n\n"
        f".. include:: {tmp_path}/secret\n"
    )
    assert texts("a.rst", text) == [
        "Guide\n\nSee the rules and make.\n\nVersionadded: 2.0\n\nLeave carries over.\n\n```\n# restart\n```"
    ]


def test_a_notebook_gives_prose_code_and_printed_output():
    outputs = [{"text": ["42\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Sums\n", "Add **up**."]},
        {"cell_type": "code", "source": "# total\nprint(42)", "outputs": outputs},
    ]
    assert texts("a.ipynb", json.dumps({"cells": cells})) == ["Sums\n\nAdd up.\n\n```\n# total\nprint(42)\n```\n\n42"]


def test_a_book_is_read_in_the_order_of_its_spine():
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": """<package><metadata><title>Tales</title></metadata><item id="a" href="a%20b.xhtml"/>
            <item id="z" href="z.xhtml"/><itemref idref="z"/><itemref idref="a"/></package>""",
        "b/a b.xhtml": "<html><head><title/></head><body><p>Second.</p></body></html>",
        "b/z.xhtml": "<p>First.</p>",
    }
    assert texts("a.epub", zipped(parts)) == ["Tales\n\nFirst.\n\nSecond."]
    parts["META-INF/encryption.xml"] = '<encryption><CipherReference URI="b/z.xhtml"/></encryption>'
    assert skipped("a.epub", zipped(parts)).encrypted


def test_mail_gives_one_body_and_each_attachment_under_its_own_access():
    earlier, message = EmailMessage(), EmailMessage()
    earlier["Subject"] = "Earlier"
    earlier.set_content("Forwarded words.")
    message["Subject"], message["From"], message["Date"] = "Café", "ann@example.com", "Tue, 05 Mar 2024 10:00:00 +0000"
    message.set_content("See you there.")
    message.add_alternative("<p>See you <b>there</b>.</p>", subtype="html")
    message.add_attachment("---\naccess: hr\n---\nPay is 10.", filename="pay.md")
    message.add_attachment(b"broken", maintype="application", subtype="pdf", filename="plan.pdf")
    message.add_attachment(earlier)
    parsed = read("a.eml", message.as_bytes())
    body, pay, forwarded = parsed.documents
    assert (body.title, body.date, body.text.count("See you there."), body.access) == ("Café", "2024-03-05", 1, None)
    assert (pay.passages[0].trail, pay.passages[0].text, pay.access) == ("Café > pay.md", "Pay is 10.", ("hr",))
    assert forwarded.text.endswith("Forwarded words.")
    assert parsed.warnings[0].startswith("attachment plan.pdf: skipped")


def test_a_heading_with_no_space_is_a_heading_but_a_tag_is_not():
    (passage,) = document("a.md", "#Our Values\n\n##Trust\n#general\n\n#TeamWork\n\n#123 is fixed").passages
    assert (passage.section, passage.text) == ("Our Values > Trust", "#general\n\n#TeamWork\n\n#123 is fixed")


def test_a_log_saved_as_text_keeps_its_lines():
    log = "2024-01-01 10:00 INFO The server started. All is well\n2024-01-01 10:01 WARN The disk is nearly full"
    assert texts("a.txt", log) == [log]


@pytest.mark.parametrize("source", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (
            "<del>20 </del><ins>25</ins> days. <s>Dogs <b>too</b>.</s>",
            "(struck out: 20) 25 days. (struck out: Dogs too.)",
        ),
        ("<del><p>One.</p><p>Two.</p></del>", "(struck out: One.)\n\n(struck out: Two.)"),
        ('<span style="text-decoration: line-through">20</span> 25<s></s>', "(struck out: 20) 25"),
    ],
)
def test_struck_text_says_that_it_is(source, written, shown):
    assert texts(source, written) == [shown]


def test_a_comment_or_strike_that_is_never_closed_takes_nothing_with_it():
    text = "One <s> two.\n\n<!-- gone -->\n\n<!-- TODO\n\n## Leave\n\nIt is 25 days."
    assert texts("a.md", text) == ["One <s> two.\n\n<!-- TODO\n\nLeave\n\nIt is 25 days."]


def test_front_matter_that_is_content_is_searchable_and_settings_are_not():
    front = "---\nlayout: page\nowner: Dana Ortiz\nstatus: Draft\nlast_modified_at: 2024-01-02\nmath: true\n---\n"
    found = document("a.md", front + "# Leave\n\nIt is 25 days.")
    assert [(each.title, each.text) for each in found.passages] == [("Leave", "owner: Dana Ortiz\n\nIt is 25 days.")]
    minutes = "---\nMeeting: 3 May\naccess:\n- hr\nStatus: agreed\nDecision: take room #4\n---"
    assert texts("a.txt", minutes) == ["Meeting: 3 May\nStatus: agreed\nDecision: take room #4"]


def test_no_two_formats_claim_one_extension():
    suffixes = [suffix for each in FORMATS for suffix in each.suffixes.split()]
    assert [suffix for suffix in set(suffixes) if suffixes.count(suffix) > 1] == []
