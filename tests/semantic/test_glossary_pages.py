"""Which pages count for a table, what `citewell.toml` settles, and what reading costs."""

import random
import time
from pathlib import Path

import pytest
from internals import view_of

from citewell.semantic.audit import ignored_rules, uncertain_rule_caveats
from citewell.semantic.explain import amount_in_words
from citewell.semantic.glossary import figure_of, glossary_of
from citewell.semantic.plan import Aggregate
from citewell.semantic.rules import Rulebook
from citewell.tables import data_tables

EXAMPLES = Path(__file__).parents[2] / "examples"
SALES = "region,tier,net_rev,lag\nEU,Free,0,3\nEU,Pro,1340,-1\nNA,Pro,900,9\nNA,Team,200,6\n"
BLOCK = "In sales.csv, take care. Sales to wholesalers are excluded from net_rev."


def glossary_in(library):
    view = view_of(library)
    return glossary_of(view, data_tables(view.tables())[-1])


def test_the_example_is_understood(example):
    hires = next(table for table in example.tables() if table.name == "hires")
    assert all(each.understood for each in hires.definitions)
    assert {(each.term, each.meaning) for each in hires.definitions} >= {
        ("member", "rows where tariff is M"),
        ("faulty bike", "rows where outcome is 2"),
        ("secs", "reported as secs divided by 60"),
        ("fare_p", "reported as fare_p divided by 100"),
        ("revenue", "the total fare_p where outcome is 1"),
        ("long ride", "rows where outcome is 1 and secs is above 1800"),
        ("fault rate", "the number of rows where outcome is 2, divided by the number of rows"),
        ("riverside", "rows where district is Northbank or Southbank"),
        ("stars", "for stars, only rows where stars is not 0 count"),
        ("revenue", "for revenue, only rows where tariff is not S count"),
        ("every figure", "for every figure, only rows where outcome is not 9 count"),
        ("financial year", "starts in April"),
    }


def test_a_handbook_beside_the_example_changes_nothing(example, library_of):
    files = {path.name: path.read_bytes() for path in (EXAMPLES / "analyst").glob("*.*") if path.is_file()}
    files |= {f"hr/{path.name}": path.read_bytes() for path in (EXAMPLES / "handbook").glob("*.md")}
    files["hr/absence.md"] = "After the death of a family member, days off are not counted in the absence report."
    library = library_of(files)
    assert library.tables()[0].definitions == example.tables()[0].definitions != []
    assert glossary_in(library).pages == {"dictionary.md", "reporting.md"}


def test_a_rule_at_the_end_of_a_long_document_is_found(library_of):
    chapters = "".join(f"## Chapter {number}\n\nBe kind to visitors.\n\n" for number in range(60))
    library = library_of({"sales.csv": SALES, "manual.md": f"{chapters}## End\n\nFree rows are excluded from net_rev."})
    assert [rule.meaning for rule in glossary_in(library).rules] == [
        "for net_rev, only rows where tier is not Free count"
    ]


@pytest.mark.parametrize(
    "entry", ['[definitions.net_rev]\naggregate = "sum"', '[definitions.income]\ncolumn = "net_rev"']
)
def test_a_definition_in_citewell_toml_lifts_a_block(library_of, entry):
    glossary = glossary_in(library_of({"sales.csv": SALES, "notes.md": BLOCK, "citewell.toml": entry}))
    book, [term] = Rulebook(glossary.rules, lambda rule: rule), glossary.terms
    for figure in (figure_of(term, glossary.lexicon), Aggregate("sum", term.value)):
        assert (amount_in_words(book.apply(figure)), book.caveats) == ("the total net_rev", [])


def test_citewell_toml_states_and_corrects_definitions_as_data(library_of):
    config = """
        [definitions.takings]
        column = "net_rev"
        aggregate = "sum"
        where = { region = "EU" }
        exclude = { tier = ["Free"] }
        [definitions.lag]
        missing = [-1]
        [definitions.haul]
        column = "net_rev); DROP TABLE sales; --"
    """
    notes = "In sales.csv, takings are the sum of lag."
    [table] = library_of({"sales.csv": SALES, "notes.md": notes, "citewell.toml": config}).tables()
    said = {(each.term, each.meaning[:60], each.understood) for each in table.definitions}
    assert {each.source for each in table.definitions} == {"citewell.toml"}
    assert ("takings", "the total net_rev where region is EU and tier is not Free", True) in said
    assert ("lag", "for lag, only rows where lag is not -1 count", True) in said
    assert ("haul", 'citewell.toml, definition "haul": sales has no column \'net_r', False) in said


@pytest.mark.parametrize(
    ("sql", "ignored"),
    [
        ("SELECT avg(stars) FROM hires WHERE outcome <> 9", ["stars"]),
        ("SELECT avg(nullif(stars, 0)) FROM hires WHERE outcome <> 9", []),
        ("SELECT sum(fare_p) FROM hires WHERE outcome = 1", ["revenue"]),
        ("SELECT count(*) FROM hires", ["every figure"]),
        ("SELECT sum(stands) FROM docks", []),
    ],
)
def test_sql_that_ignores_a_rule_is_told_which(example, sql, ignored):
    assert [rule.term for rule in ignored_rules(view_of(example), sql)] == ignored


def test_sql_is_not_sent_back_for_a_sentence_that_was_not_understood(library_of):
    said = "Always 0 for the Free tier, so exclude Free rows when ranking segments."
    view = view_of(library_of({"sales.csv": SALES, "notes.md": f"- net_rev: income. {said}"}))
    assert ignored_rules(view, "SELECT sum(net_rev) FROM sales") == []
    [caveat] = uncertain_rule_caveats(view, "SELECT sum(net_rev) FROM sales")
    assert said in caveat
    assert uncertain_rule_caveats(view, "SELECT sum(net_rev) FROM sales WHERE tier <> 'Free'") == []


@pytest.mark.parametrize("seed", range(3))
def test_reading_is_linear_in_the_text(library_of, seed):
    choose = random.Random(seed).choice
    words = [
        "blorp",
        "blorp",
        "zib",
        "net_rev",
        "Free",
        "(",
        ")",
        ",",
        "and",
        "is",
        "minus",
        "not",
        "of",
        "exclude",
        "0",
    ]

    def seconds(lines):
        said = (" ".join(choose(words[: choose([3, len(words)])]) for _ in range(100)) for _ in range(lines))
        page = "# sales.csv\n\n" + "".join(f"Yield{choose('abc')} is net_rev {each}.\n\n" for each in said)
        library = library_of({"sales.csv": SALES, "notes.md": page})
        started = time.process_time()
        glossary_in(library)
        return time.process_time() - started

    short, long = seconds(4), seconds(32)
    assert long < 16 * short + 0.5
