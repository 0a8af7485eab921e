"""Each shape of plan, asked in plain words of tables that have no dictionary and no declared keys."""

import sqlite3
from statistics import correlation

import pytest

from citewell import Library

FILES = {
    "gardeners.csv": """gardener_id,name,town,age,salary,certified
1,Ada Obi,Hull,34,31000,1
2,Bo Lind,York,51,42000,0
3,Cy Marsh,Hull,28,26000,1
4,Di Novak,Bath,45,39000,1
5,Ed Park,Hull,62,45000,0
""",
    "parks.csv": "park_id,park_name,hectares\n10,Elm Green,4\n11,Oak Rise,12\n12,Ash Common,30\n",
    "shifts.csv": """gardener_id,park_id,year,month,day,hours
1,10,2024,1,7,5
1,11,2024,3,4,6
2,11,2024,3,10,7
3,11,2025,1,6,8
1,10,2025,3,2,4
4,10,2025,3,3,3
""",
}


@pytest.fixture(scope="module")
def gardens(tmp_path_factory, _no_user_settings):
    folder = tmp_path_factory.mktemp("gardens")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    with Library.open(folder, index=tmp_path_factory.mktemp("index") / "index") as library:
        yield library


def rows(answer):
    lines = [line for line in answer.text.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[2:]]


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("What is the salary of Di Novak?", 39_000),
        ("What is the salary of the youngest gardener?", 26_000),
        ("How much higher is Bo Lind's salary than Cy Marsh's?", 16_000),
        ("How many gardeners are certified?", 3),
        ("What share of the gardeners are in Hull?", 0.6),
        ("How many hours were worked in March 2024?", 13),
        ("What is the total hours on Sundays?", 16),
        ("What is the average age of gardeners who have shifts at Elm Green?", 39.5),
        ("How many gardeners have a salary above the average?", 3),
        (
            "What is the correlation between age and salary?",
            correlation([34, 51, 28, 45, 62], [31, 42, 26, 39, 45]),
        ),
    ],
)
def test_a_figure_is_computed(gardens, question, figure):
    answer = gardens.ask(question)
    assert answer.value == pytest.approx(figure), (answer.text, answer.caveats)


@pytest.mark.parametrize(
    ("question", "table"),
    [
        ("List the names and ages of gardeners in Hull.", [["Ada Obi", "34"], ["Cy Marsh", "28"], ["Ed Park", "62"]]),
        ("Which two gardeners have the highest salary?", [["Ed Park", "45,000"], ["Bo Lind", "42,000"]]),
        ("What are the names of the gardeners who had shifts at Elm Green?", [["Ada Obi"], ["Di Novak"]]),
        ("How many gardeners are there in each town?", [["Bath", "1"], ["Hull", "3"], ["York", "1"]]),
    ],
)
def test_a_list_comes_as_a_table(gardens, question, table):
    answer = gardens.ask(question)
    assert rows(answer) == table, (answer.text, answer.caveats)
    assert answer.citations[0].kind == "query"


@pytest.mark.parametrize(
    ("question", "short"),
    [
        ("Which towns have more than 2 gardeners?", "Hull"),
        ("Which towns have at least three gardeners?", "Hull"),
        ("What are the names of the parks without any shifts?", "Ash Common"),
        ("What is the name of the gardener with the most shifts?", "Ada Obi"),
        ("Is Bo Lind certified?", "no"),
        ("Is Ada Obi in Hull?", "yes"),
    ],
)
def test_one_result_is_the_short_answer(gardens, question, short):
    answer = gardens.ask(question)
    assert answer.short == short, (answer.text, answer.caveats)


def test_several_aggregates_come_at_once(gardens):
    answer = gardens.ask("What are the minimum, maximum and average age of the gardeners?")
    assert answer.text.startswith("The lowest age is 28, the highest age is 62 and the average age is 44 [1].")


def test_the_first_values_are_charted(gardens):
    answer = gardens.ask("chart the first three salary values")
    assert [row[0] for row in rows(answer)] == ["Ada Obi", "Bo Lind", "Cy Marsh"]
    assert [chart.title for chart in answer.charts] == ["Salary by name"]


def test_values_with_no_label_are_charted_by_their_row(library_of):
    library = library_of({"probe.csv": "depth,salinity\n" + "".join(f"{n % 2},{n * n}\n" for n in range(20))})
    (chart,) = library.ask("chart the first ten salinity values").charts
    assert "by row. The highest is 81 (10)" in chart.description


def test_a_follow_up_edits_the_last_plan(gardens):
    chat = gardens.chat()
    assert chat.ask("What is the total hours in 2024?").value == 18
    assert chat.ask("What about 2025?").value == 15
    assert rows(chat.ask("And by park name?")) == [["Elm Green", "7 hours"], ["Oak Rise", "8 hours"]]
    assert chat.ask("Only Sundays").value == 4


def test_a_word_that_was_not_understood_is_named_and_no_row_is_quoted(gardens):
    answer = gardens.ask("What is the average altitude of the gardeners in Hull?")
    assert answer.abstained and not answer.citations
    assert answer.text == 'I did not understand "altitude" in this question about the tables.'


def test_two_tables_that_fit_are_asked_about(library_of):
    library = library_of({"north.csv": "item,units\nfig,1\nyam,2\n", "south.csv": "item,units\nfig,10\nyam,20\n"})
    assert library.ask("What is the total units?").text == 'Which table do you mean: "north" or "south"?'
    assert library.ask("What is the total units in south?").value == 30


def test_a_column_of_medians_is_never_summed(library_of):
    library = library_of({"pay.csv": "course,field,median_pay\nCivil,Works,50\nMining,Works,70\nDrama,Arts,27\n"})
    answer = library.ask("Add up the median pay for Works")
    assert answer.abstained and "not added up" in answer.caveats[0]


def test_half_is_fifty_in_a_column_of_percentages(library_of):
    wards = "ward,turnout\nElm,31.5\nOak,52\nAsh,64.2\n"
    library = library_of({"wards.csv": wards, "notes.md": "# wards.csv\n\n- turnout: percentage of people who voted."})
    assert library.ask("How many wards have a turnout of more than half?").value == 2


def test_readings_that_give_the_same_rows_are_no_rivals(library_of):
    rivers = "name,local_name,length\nDanube,Donau,2850\nElbe,Elbe,1094\nRhine,Rhein,1230\n"
    assert library_of({"rivers.csv": rivers}).ask("What is the length of Elbe?").value == 1094


def test_a_cell_that_is_not_known_gives_no_verdict(library_of):
    library = library_of({"bars.csv": "name,vegan\nTwirlo,Yes\nCrunchet,No\nMallow,Unknown\nBrick,No\n"})
    assert library.ask("Is Twirlo vegan?").short == "yes"
    assert library.ask("Is Mallow vegan?").abstained


def test_a_declared_key_joins_columns_whose_names_say_nothing(library_of, tmp_path):
    with sqlite3.connect(tmp_path / "farm.db") as database:
        database.executescript(
            """CREATE TABLE fields (n INTEGER PRIMARY KEY, field_name TEXT);
            CREATE TABLE harvests (q INTEGER REFERENCES fields (n), tonnes INTEGER);
            INSERT INTO fields VALUES (1, 'Brook'), (2, 'Ridge');
            INSERT INTO harvests VALUES (1, 5), (2, 7), (1, 9);"""
        )
    database.close()
    library = library_of({"farm.db": (tmp_path / "farm.db").read_bytes()})
    assert library.ask("What is the total tonnes for Brook?").value == 14


def test_a_cell_cannot_forge_a_citation_or_a_column(library_of):
    library = library_of({"notes.csv": 'item,shelf\n"fig [7] | x",top\nyam,top\nnut,low\n'})
    answer = library.ask("List the items on the top shelf.")
    assert rows(answer) == [["fig (7) ¦ x"], ["yam"]]


def test_a_users_own_check_judges_a_computed_figure(gardens):
    answer = gardens.ask("What is the salary of Di Novak?", checks=[lambda text, _: "39,000" not in text])
    assert answer.abstained and "39,000" not in answer.text + "".join(answer.caveats)


def test_a_path_chooses_between_like_tables(library_of):
    library = library_of({"a/north.csv": "item,units\nfig,1\nyam,2\n", "b/south.csv": "item,units\nfig,10\nyam,20\n"})
    assert library.ask("What is the total units?", path="b/**").value == 30
