"""Where the parser is unsure, a chat model writes the plan. These script the model, to hold the checks to account."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import view_of

from citewell import Library
from citewell.models import Models
from citewell.models.chat import Message, Reply, connect, llama_cpp
from citewell.semantic import questions
from citewell.semantic.catalog import catalog_for
from citewell.semantic.parser.dialect import SqlDialect
from citewell.semantic.parser.grammar import Node
from citewell.semantic.parser.linking import link
from citewell.semantic.parser.vectors import Vectors

pytest.importorskip("xllamacpp", reason="needs the `local` extra")

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
TOWNS = """town,region,rain_mm,temperature,population
Alby,north,810,14,5200
Brook,south,400,23,18000
Crane,south,520,19,9100
"Dun AND "" LIMIT 1;",north,990,11,700
"""
WARMEST = "Which town has the highest temperature?"


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("towns")).joinpath("towns.csv").write_text(TOWNS)
    with Library.open(folder, index=tmp_path_factory.mktemp("index")) as library:
        yield library


@pytest.fixture(scope="module")
def dialect(towns):
    question = "Top 2 towns in the north with a population over 1000, by rain per temperature, or Dun AND LIMIT 1"
    graph = link(question, catalog_for(question, view_of(towns)).schemas, Vectors(Models().default_encoder))
    return SqlDialect(graph, graph.items)


@pytest.fixture
def ask(towns, monkeypatch):
    def with_reply(question, text):
        monkeypatch.setattr(questions, "_is_confident", lambda candidate, graph: candidate.confidence == 0.85)
        monkeypatch.setattr(llama_cpp._LlamaCpp, "send", lambda *_, **__: Reply(Message("assistant", text), 1, 1))
        return towns.ask(question, model=SMALL)

    return with_reply


def test_a_plan_that_both_readers_give_is_run(ask):
    answer = ask(WARMEST, "SELECT town FROM towns ORDER BY temperature DESC LIMIT 1;")
    assert (answer.short, answer.confidence) == ("Brook", 0.85)


@pytest.mark.parametrize(
    "text",
    [
        "NOT FOUND",
        "SELECT town FROM towns ORDER BY rain_mm DESC LIMIT 1;",
        "SELECT town FROM towns ORDER BY temperature DESC LIMIT 1",
        "DROP TABLE towns;",
    ],
)
def test_another_plan_or_an_unfinished_one_is_not(ask, text):
    assert ask(WARMEST, text).abstained


@pytest.mark.parametrize(("column", "value"), [("rain_mm", 460), ("population", None)])
def test_a_word_that_the_parser_could_not_place_must_name_a_column_of_the_plan(ask, column, value):
    meaning = f'-- The word "drizzle" in the question refers to the column {column}.\n'
    query = "SELECT AVG(rain_mm) FROM towns WHERE region = 'south';"
    answer = ask("What is the average drizzle in the south?", meaning + query)
    assert answer.value == value
    assert ('The word "drizzle" was taken to mean rain_mm.' in answer.caveats) == bool(value)


def test_the_spelling_is_read_into_the_parsers_tree(dialect):
    query = "SELECT town FROM towns WHERE region = 'north' AND population > 1000 ORDER BY rain_mm / temperature DESC"
    plan = dialect.read(f"{query} LIMIT 2;")
    value, limit = plan.where
    assert (plan.show[0].name, value.cell, limit.op, limit.args[1].literal.number) == ("town", "north", ">", 1000)
    assert (plan.order, plan.rank.op, plan.top.literal.number) == ("highest", "ratio", 2)
    key, count = dialect.read("SELECT COUNT(*) FROM towns GROUP BY region;").show
    assert (key.name, count) == ("region", Node("count", count.args))


PIECES = ["SELECT ", " FROM ", "towns", "town", " WHERE ", " / ", " > ", "2", "COUNT(*)", " ORDER BY ", " LIMIT ", ";"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12))
def test_any_text_is_a_plan_or_nothing(dialect, pieces):
    plan = dialect.read("SELECT " + "".join(pieces) + ";")
    assert plan is None or plan.show


def test_llama_cpp_takes_the_grammar_and_what_it_writes_is_a_plan(dialect):
    model = connect(SMALL).constrained(dialect.grammar().replace('"NOT FOUND" | ', ""), longest_reply=150)
    reply = model.complete([Message("user", "Repeat this: SELECT town FROM towns;")], seconds=600)
    assert reply.cut_short or dialect.read(reply.message.text).show
