"""What a model with a large window gets: lists, exact matches, outlines, long reads, pictures, and a larger budget."""

import asyncio
import re
from datetime import date

import pytest
from chat_server import ChatServer
from click.testing import CliRunner
from hashed_library import InProcess, hashed_library
from ingest_files import pdf
from mcp import Client

from citewell import Budget, Caller, NotFoundError
from citewell.cli import citewell
from citewell.integrations.mcp import build_server
from citewell.testing import ScriptedModel, answer, call, search

FILLER = "The road went on past fields and farms, and nobody on it spoke of anything but the weather. " * 7
FILES = {
    "book.md": "".join(f"## Chapter {n}\n\nMarker m{n}x stands here. {FILLER}\n\n" for n in range(60)),
    "old/ferry.md": "---\ndate: 2023-05-01\n---\n# Ferry\n\nThe ferry leaves at 7. Ledgerly sells the tickets.\n",
    "new/ferry.md": "---\ndate: 2024-05-01\n---\n# Ferry\n\nThe ferry leaves at 9. Pay Ledgerly, or ask Ledgerly.\n",
    "report.pdf": pdf(*([f"The {word} grew in this part of the garden."] for word in ("apples", "beans", "cress"))),
} | {f"notes/{n:03}.txt": f"Note number {n}." for n in range(160)}
REFUSE = answer("NOT FOUND")


def opened(root, files):
    for source, content in files.items():
        (root / "folder" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "folder" / source).write_bytes(content if isinstance(content, bytes) else content.encode())
    library = hashed_library(root / "folder", root / "index", executor=InProcess())
    library.sync()
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("browsing"), FILES) as library:
        yield library


def requests(library, *turns, window=32_768, **options):
    model = ScriptedModel(*turns, REFUSE, repeat=True, window=window)
    library.ask("What is there?", model=model, **{"strategy": "agent"} | options)
    return model.requests


def result(library, turn, **options):
    return requests(library, turn, **options)[1].messages[-1].text


def markers(text):
    return [int(number) for number in re.findall(r"Marker m(\d+)x", text)]


def test_a_small_model_gets_three_plain_tools(library):
    [request] = requests(library, window=16_384)[:1]
    offered = {tool.name: list(tool.parameters["properties"]) for tool in request.tools}
    assert offered == {"search_docs": ["query"], "read": ["id", "page"], "calculate": ["expression"]}


def test_a_long_list_of_sources_comes_in_parts_with_its_folders(library):
    first, rest = result(library, call("sources")), result(library, call("sources", offset=150))
    assert ("164 sources" in first, "The folder notes has 160." in first, "give offset 150" in first) == (True,) * 3
    assert {source for source in FILES if source in first + rest} == set(FILES)
    assert "1 source:\nnew/ferry.md\n" in result(library, call("sources", since="2024"))


def test_find_counts_every_match_and_shows_passages_to_cite(library):
    text = result(library, call("find", text="ledgerly"))
    assert "3 times, in 2 sources:\nnew/ferry.md: 2 times\nold/ferry.md: 1 time" in text
    assert "Ledgerly sells the tickets." in text
    assert "report.pdf: 1 time, on page 2" in result(library, call("find", text="beans"))


def test_words_that_are_nowhere_do_not_become_evidence_by_being_looked_for(library):
    assert "<data>" not in result(library, call("find", text="The ferry leaves at 11"))


def test_a_search_takes_a_path_and_dates_and_a_bad_one_is_explained(library):
    assert re.findall(r"leaves at (\d)", result(library, search("ferry leaves", path="old"))) == ["7"]
    assert re.findall(r"leaves at (\d)", result(library, search("ferry leaves", since="2024", path=""))) == ["9"]
    for tool, arguments in [("search_docs", {"query": "ferry"}), ("find", {"text": "ferry"}), ("sources", {})]:
        assert "takes an ISO date" in result(library, call(tool, since="last year", **arguments))


def test_an_outline_gives_the_ids_by_which_a_range_is_read(library):
    ids = dict(re.findall(r"^Chapter (\d+) \(.*\): (\S+)", result(library, call("outline", source="book.md")), re.M))
    assert list(ids) == [str(n) for n in range(60)]
    assert markers(result(library, call("read", id=ids["10"], through=ids["21"]))) == list(range(10, 22))
    assert "(page 3, " in result(library, call("outline", source="report.pdf"))


@pytest.mark.parametrize(("window", "reads"), [(32_768, 4), (200_000, 2)])
def test_a_source_is_read_whole_in_parts_that_fit_the_window(library, window, reads):
    texts = [result(library, call("read", id="book.md"), window=window)]
    while more := re.search(r"To go on, read (\S+) through (\S+)\.", texts[-1]):
        texts.append(result(library, call("read", id=more[1], through=more[2]), window=window))
    assert (markers("".join(texts)), len(texts)) == (list(range(60)), reads)


def test_a_range_of_pages_is_read(library):
    text = result(library, call("read", id="report.pdf", page=2, last_page=3))
    assert re.findall(r"The (\w+) grew", text) == ["beans", "cress"]


def test_a_model_that_takes_images_is_shown_a_page_with_its_text(library):
    turns = call("view_page", source="report.pdf", page=2), call("view_page", source="report.pdf", page=9), REFUSE
    with ChatServer(*turns) as server:
        library.ask("What is there?", strategy="agent", **server.options("openai"))
    *_, text, picture = server.requests[1].body["messages"]
    assert "The beans grew" in text["content"]
    assert picture["content"][1]["image_url"]["url"].startswith("data:image/png;base64,iVBOR")
    assert "there is no page 9: the file has 3" in server.requests[2].text


def test_no_page_is_offered_to_a_model_without_eyes_or_past_a_filter(library):
    for provider, filters in [("ollama", {}), ("openai", {"path": "new"})]:
        with ChatServer(REFUSE, repeat=True) as server:
            library.ask("What is there?", strategy="agent", **server.options(provider), **filters)
        assert "view_page" not in server.requests[0].text


def test_the_same_tools_are_there_over_mcp(library):
    async def calls():
        async with Client(build_server(library, lambda context: None)) as client:
            return [
                await client.call_tool("sources", {"path": "old"}),
                await client.call_tool("outline", {"source": "book.md"}),
                await client.call_tool("read", {"id": "book.md"}),
                await client.call_tool("view_page", {"source": "report.pdf", "page": 1}),
            ]

    sources, outline, read, page = asyncio.run(calls())
    assert sources.structured_content["text"] == "1 source:\nold/ferry.md"
    assert outline.structured_content["text"].count("Chapter") == 60
    assert len(read.structured_content["passages"]) > 25
    assert (page.content[1].mime_type, page.structured_content["passages"][0]["page"]) == ("image/png", 1)


def test_a_function_of_the_users_may_be_named_find(library):
    def find(code: str) -> str:
        """Find an order."""
        raise LookupError("no such order")

    assert "no such order" in result(library, call("find", code="A1"), tools=[find])


@pytest.mark.parametrize("turn", [call("sources"), call("outline", source="hr/plan.md")], ids=["sources", "outline"])
def test_a_past_run_that_listed_a_source_is_lost_with_it(tmp_path, turn):
    sam = Caller("sam", ["staff"])
    with opened(tmp_path, {"hr/plan.md": "# Layoffs\n\nSoon.", "a.md": "Hello."}) as library:
        run = library.ask("What is there?", model=ScriptedModel(turn, REFUSE), strategy="agent", caller=sam).run_id
        assert library.runs.get(run, caller=sam).evidence[0].source in ("sources", "hr/plan.md")
        (tmp_path / "folder" / "citewell.toml").write_text('[access]\n"hr/**" = ["hr"]\n')
        with pytest.raises(NotFoundError):
            library.runs.get(run, caller=sam)


@pytest.mark.parametrize("window", [8192, 200_000])
def test_a_wide_tables_profile_is_whole_or_says_how_to_go_on(tmp_path, window):
    rows = [[f"column_{n}" for n in range(60)], *([f"kind {n} of {row}" for n in range(60)] for row in range(15))]
    with opened(tmp_path, {"wide.csv": "\n".join(map(",".join, rows))}) as library:
        texts = [result(library, call("tables", name="wide"), window=window)]
        while more := re.search(r"give offset (\d+)", texts[-1]):
            texts.append(result(library, call("tables", name="wide", offset=more[1]), window=window))
    text = "".join(texts)
    assert re.findall(r"^column_(\d+) VARCHAR", text, re.M) == [str(n) for n in range(60)]
    assert all(f"kind 59 of {row}" in text for row in range(15)) == (len(texts) == 1) == (window > 8192)


def test_the_date_and_the_budget_left_are_told_without_changing_what_was_sent(library):
    first, second, third = requests(library, search("ferry"), call("sources", path="old"))
    assert str(date.today()) in first.messages[0].text
    assert second.messages[-1].text.endswith("(Left: 5 turns, the answer included, and 4 searches.)")
    assert "Left: 4 turns" in third.messages[-1].text
    assert (third.messages[: len(second.messages)], third.tools) == (second.messages, first.tools)


@pytest.mark.parametrize(
    ("window", "options", "turns"), [(32_768, {}, 6), (128_000, {}, 16), (128_000, {"budget": Budget(seconds=99)}, 6)]
)
def test_the_default_budget_fits_the_model_and_ones_own_is_kept(library, window, options, turns):
    reads = [call("read", id=f"notes/{n:03}.txt") for n in range(30)]
    assert len(requests(library, *reads, window=window, **options)) == turns


def test_one_limit_on_the_command_line_leaves_the_others_fitted(handbook):
    with ChatServer(REFUSE, repeat=True, window=128_000) as server:
        flags = ["--index", handbook.index, "--model", "openai:m", "--base-url", f"{server.url}/v1"]
        CliRunner().invoke(citewell, ["ask", "How much leave?", *flags, "--max-searches", "5"])
    assert "gets 16 turns, the answer included, and 5 searches" in server.requests[0].text


def test_the_opening_search_costs_no_step(library):
    model = ScriptedModel(call("read", id="old/ferry.md"), REFUSE)
    found = library.ask("When does the ferry leave?", model=model, budget=Budget(steps=2))
    assert ([step.tool for step in found.steps[:2]], found.usage.steps) == (["search_docs", "read"], 2)
