import json
from dataclasses import replace

import docx
import pytest
from agent_scripts import CLOSED, GOOD, QUESTION, good, says
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from citewell import Answer, Caller, Citation, NotFoundError, UsageError
from citewell.agent.render import export
from citewell.agent.render.entries import ReportEntry
from citewell.agent.render.markup import prose
from citewell.cli import citewell
from citewell.testing import ScriptedModel, answer, call, search
from citewell.text import clean

FORMATS = ["md", "html", "docx"]
SALES = {"figures/sales.csv": "region,amount\nnorth,10\nsouth,32\nsouth,8\n"}
HOSTILE = "\x1b[2J\x00\x07\u202e\udcff\n# <img src=x> ![a](http://x.example) [b](c) *d* __e__ &amp; `f`"


def cited(text, quote="Words.", source="a.md", **more):
    citation = Citation(
        number=1,
        kind="passage",
        id="a#1",
        source=source,
        title="",
        url=None,
        section="",
        page=None,
        quote=quote,
        span=None,
    )
    fields = {"abstained": False, "confidence": 0.9, "citations": [citation], "stop": "answered", "version": 1}
    return Answer(text=text, run_id="r", **fields | more)


def page_of(path):
    """A Markdown or HTML report as a reader sees it. The Markdown renderer allows all that Markdown can do."""
    text = path.read_text()
    return LexborHTMLParser(MarkdownIt().enable("table").render(text) if path.suffix == ".md" else text).body


def contents(path):
    """The titles, text, list items and tables of a report in any format."""
    if path.suffix == ".docx":
        document = docx.Document(path)
        styled = [(each.style.name, each.text) for each in document.paragraphs]
        return {
            "titles": [text for style, text in styled if style == "Heading 1"],
            "text": "\n".join(text for _, text in styled),
            "items": [text.rpartition("\t")[2] for style, text in styled if style in ("List Bullet", "Step")],
            "tables": [[[cell.text for cell in row.cells] for row in table.rows] for table in document.tables],
        }
    page = page_of(path)
    tables = ([[cell.text() for cell in row.css("th, td")] for row in table.css("tr")] for table in page.css("table"))
    return {
        "titles": [each.text() for each in page.css("h1")],
        "text": page.text(),
        "items": [each.text().strip() for each in page.css("li")],
        "tables": [[row for row in table if any(row)] for table in tables],
    }


@pytest.fixture(params=FORMATS)
def path(request, tmp_path):
    return tmp_path / f"report.{request.param}"


def written(path, result, question="Why?"):
    export.write(path, question, result)
    return contents(path)


def test_lists_and_tables_are_shown_as_such_with_their_marks(path):
    text = "Rates:\n| City | Rate |\n|---|---|\n| Oslo | **5** | [1]\nThen:\n3. Sign [1].\n4. Post [1]."
    found = written(path, cited(text, quote="Oslo | 5\nRome | 7\n\n- first\n- second"))
    assert found["tables"] == [[["City", "Rate"], ["Oslo", "5 [1]"]], [["Oslo", "5"], ["Rome", "7"]]]
    assert found["items"] == ["Sign [1].", "Post [1].", "first", "second"]


def test_rows_that_the_built_in_planner_quotes_are_a_table(path):
    found = written(path, cited('"City | Rate" [1]\n"Oslo | 5*2*3" [1]'))
    assert found["tables"] == [[["City", "Rate [1]"], ["Oslo", "5*2*3 [1]"]]]


def test_caveats_and_the_low_confidence_warning_are_kept(path):
    doubtful = cited("Maybe [1].", confidence=0.3, caveats=["The sources differ: 5 and 6."])
    found = written(path, doubtful)
    assert ("Low confidence" in found["text"], found["items"]) == (True, doubtful.caveats)
    assert "Low confidence" in doubtful.to_markdown()
    assert "Low confidence" not in written(path, replace(doubtful, confidence=0.4))["text"]


@pytest.mark.parametrize("abstained", [False, True])
def test_a_documents_text_and_a_files_name_stay_text(path, abstained):
    line = " ".join(clean(HOSTILE).split())
    text = f"The nearest page is {HOSTILE}." if abstained else f'"{line}" [1]'
    result = cited(text, quote=HOSTILE, source=HOSTILE, caveats=[HOSTILE], abstained=abstained)
    found = written(path, result, question=HOSTILE)
    assert (found["titles"], found["items"]) == ([line], [line])
    assert " ".join(found["text"].split()).count(line.removesuffix(" `f`")) == 5
    assert not set(found["text"] + result.to_markdown()) & set("\x1b\x00\x07\u202e\udcff")
    assert path.suffix == ".docx" or not page_of(path).css("img, em > *, strong, a:not([href^='#source-'])")


PIECES = [
    "`",
    "```",
    "\n",
    "\n\n",
    "| ",
    " |",
    " | ",
    "---",
    '"',
    "\\",
    "<b>",
    "[x](y)",
    "![x](y)",
    "[x]: y",
    "[1]",
    "- ",
    "a",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)


@given(text=TEXTS, quote=TEXTS, name=TEXTS)
def test_no_text_becomes_a_link_an_image_or_html(text, quote, name):
    markdown = export.rendered([ReportEntry(name or "Why?", cited(text, quote, name, caveats=[name]))], "md").decode()
    tokens = [
        each for block in MarkdownIt().enable("table").parse(markdown) for each in (block, *(block.children or ()))
    ]
    assert not {token.type for token in tokens} & {"link_open", "image", "html_inline", "html_block"}


LINES = [
    "Up 5 [1].",
    "## Costs",
    "- One [1].",
    "3. Two [1].",
    "",
    "| A | B |\n|---|---|\n| a_ | *b* | [1]",
    "```\nx\n```\n[1]",
]


@given(st.lists(st.sampled_from(LINES), min_size=2, max_size=8))
def test_the_markdown_of_an_answers_opening_opens_the_markdown_of_the_whole(lines):
    assert prose("\n".join(lines)).startswith(prose("\n".join(lines[:-1]).rstrip()))


def test_a_figure_from_a_join_names_both_tables(library_of, tmp_path):
    library = library_of(SALES | {"heads.csv": "region,head\nnorth,Ana\nsouth,Bo\n"})
    found = library.ask("What is the total amount for the region whose head is Bo?")
    [place] = [line for line in written(tmp_path / "r.md", found)["text"].splitlines() if "(from " in line]
    assert (found.value, "figures/sales.csv" in place, "heads.csv" in place) == (40, True, True)


def test_a_figure_comes_with_its_table_and_a_chart_follows_its_section(library_of, path):
    library = library_of(SALES)
    library.runs.report(library.ask("What is the total amount by region?").run_id, path)
    found = contents(path)
    assert ("figures/sales.csv" in found["text"], ["south", "40"] in found["tables"][0]) == (True, True)
    draw = call("chart", query="SELECT region, sum(amount) FROM sales GROUP BY 1", kind="bar", title="Sales")
    drawn = library.ask("Chart it", model=ScriptedModel(draw, answer("South has 40 [1].")), strategy="agent")
    text = written(path, replace(drawn, text="## One\n\nSouth has 40 [1].\n\n## Two\n\nMore."))["text"]
    assert text.index("South has") < text.index("A bar chart") < text.index("Source: [1]") < text.index("More.")
    assert len(docx.Document(path).inline_shapes if path.suffix == ".docx" else page_of(path).css("img")) == 1


def test_a_conversation_is_whole_and_a_follow_up_is_titled_by_its_full_question(handbook, tmp_path):
    leave = says("Every new parent gets 16 weeks of parental leave on full pay {}.", "16 weeks")
    split = says("It can be split into two blocks {}.", "two blocks")
    model = ScriptedModel(leave, search("parental leave split blocks"), split, answer("Hello!"), repeat=True)
    chat = handbook.chat(model=model)
    runs = [chat.ask(question).run_id for question in ("How long is parental leave?", "Can it be split?")]
    handbook.runs.report(runs[1], tmp_path / "one.md")
    assert contents(tmp_path / "one.md")["titles"] == ["Can parental leave be split?"]
    for _ in range(51):  # More than a store returns at a time.
        chat.ask("Hello")
    for path in (tmp_path / f"all.{format}" for format in FORMATS):
        handbook.runs.report(chat.id, path, conversation=True)
        assert contents(path)["titles"] == [
            "How long is parental leave?",
            "Can parental leave be split?",
            *["Hello"] * 51,
        ]
    page = page_of(tmp_path / "all.html")
    assert [page.css_first(link.attributes["href"]).parent.id for link in page.css("article a")] == ["turn-1", "turn-2"]


def test_a_report_leaves_out_what_its_caller_may_no_longer_see(library_of, tmp_path):
    library, path = library_of(CLOSED), tmp_path / "r.md"
    model = ScriptedModel(says("The zanzibar bonus is 900 euros a year {}.", "900"), search("carry over"), good())
    chat = library.chat(model=model, caller=Caller("hana", ["hr"]), strategy="pipeline")
    secret = chat.ask("What is the zanzibar bonus?").run_id
    library.chat(model=model, caller=Caller("hana"), strategy="pipeline", resume=chat.id).ask(QUESTION)
    library.runs.report(chat.id, path, conversation=True, caller=Caller("hana"))
    assert (GOOD in path.read_text(), "zanzibar" in path.read_text()) == (True, False)
    for id, caller, whole in ((secret, "hana", False), (chat.id, "sam", True), (secret, "sam", True)):
        with pytest.raises(NotFoundError):
            library.runs.report(id, path, conversation=whole, caller=Caller(caller))
    for wrong, cause in ((library.folder / "r.md", "never writes"), (tmp_path / "r.pdf", "docx")):
        with pytest.raises(UsageError, match=cause):
            library.runs.report("last", wrong)


def test_the_command_line_writes_a_conversation_as_it_ends_or_later(handbook, tmp_path):
    def run(*arguments, **more):
        return CliRunner().invoke(citewell, [*map(str, arguments), "--index", handbook.index], **more)

    run("chat", "--report", tmp_path / "now.docx", input="Hello\nThanks\n")
    later = run("report", "last", tmp_path / "later.html", "--conversation", "--json")
    assert json.loads(later.stdout) == {"file": str(tmp_path / "later.html")}
    assert (
        contents(tmp_path / "now.docx")["titles"] == contents(tmp_path / "later.html")["titles"] == ["Hello", "Thanks"]
    )
    assert "stored runs" in str(run("chat", "--report", tmp_path / "r.md", "--no-record").exception)
