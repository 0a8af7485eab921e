"""Short answers as typed columns, and as cells of a spreadsheet."""

import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import Answer, Citation
from citewell.agent.planners.grid.columns import typed
from citewell.agent.planners.grid.export import encoded
from citewell.agent.planners.grid.rows import Row


@pytest.mark.parametrize(
    ("question", "texts", "kind", "unit", "values"),
    [
        (
            "Notice?",
            ["sixty (60) days'", "two weeks", "3 months", "one year", None],
            "BIGINT",
            "days",
            [60, 14, 90, 365, None],
        ),
        ("Term?", ["18 months", "two years", "a year"], "BIGINT", "months", [18, 24, 12]),
        ("Response?", ["4 hours", "30 minutes", "1 day"], "DOUBLE", "hours", [4, 0.5, 24]),
        (
            "Notice?",
            ["30 days", "30 to 60 days", "7 days", "1 day", "at will"],
            "BIGINT",
            "days",
            [30, None, 7, 1, None],
        ),
        ("Fee?", ["Five Hundred Dollars ($500)", "$1.2 million", "€40"], "BIGINT", "$", [500, 1_200_000, None]),
        ("Fee?", ["US$5", "$6", "CAD 7"], "BIGINT", "$", [5, 6, None]),
        ("Fee?", ["$5", "$6", "A$7", "NZ$8"], "BIGINT", "$", [5, 6, None, None]),
        ("Annual fee?", ["£10 a month", "£20 per month", "£300 per annum", "£5"], "BIGINT", "£", [None, None, 300, 5]),
        ("Rate?", ["4%", "2.5 per cent"], "DOUBLE", "%", [0.04, 0.025]),
        ("Staff?", ["1,541,000 employees", "twelve"], "BIGINT", "", [1_541_000, 12]),
        ("Renews?", ["yes", "no", None], "BOOLEAN", "", [True, False, None]),
        ("Office?", ["12 Mill Lane, Leeds, England", "Rome"], "VARCHAR", "", ["12 Mill Lane, Leeds, England", "Rome"]),
        (
            "Start?",
            ["1st day of July, 2021", "03/04/2024", "May 2020"],
            "DATE",
            "",
            [datetime.date(2021, 7, 1), None, None],
        ),
    ],
)
def test_a_column_is_of_one_sort_and_one_unit(question, texts, kind, unit, values):
    column = typed(question, texts)
    assert (column.type, column.unit, column.values) == (kind, unit, values)


PIECES = [
    "$",
    "€",
    "30",
    "1,5",
    "9" * 23,
    "days",
    "months",
    "per",
    "%",
    "kg",
    "May",
    "31",
    "2024",
    "yes",
    "to",
    "-",
    "a",
]


@given(st.lists(st.none() | st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join), max_size=5))
def test_any_texts_give_a_value_each_of_the_columns_type(texts):
    column = typed("Annual fee?", texts)
    kinds = {"BIGINT": int, "DOUBLE": float, "DATE": datetime.date, "BOOLEAN": bool, "VARCHAR": str}
    for text, value in zip(texts, column.values, strict=True):
        assert value is None or (text and isinstance(value, kinds[column.type]))


def row_saying(text):
    place = {"id": "a#1", "source": text, "title": "", "url": None, "section": "", "page": 2, "span": None}
    cited = [Citation(number=1, kind="passage", quote=text, **place)]
    cell = Answer(text=text, short=text, abstained=False, citations=cited, stop="answered", version=1, run_id="")
    return Row(text, [cell])


@given(st.text(' \t\r\n=+-@;,"{}A1(', max_size=6).map(lambda text: f"{text}SUM(1)}}"))
def test_no_text_becomes_a_formula(text):
    rows = [row_saying(text)]
    header, line = csv.reader(io.StringIO(encoded("csv", [text], rows).decode("utf-8-sig"), newline=""))
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in header + line)
    assert line[1].removeprefix("'") == text
    sheet = openpyxl.load_workbook(io.BytesIO(encoded("xlsx", [text], rows))).active
    assert [cell.data_type for cell in sheet[2]] == ["s", "s", "s", "n", "n"]
    assert {cell.data_type for cell in sheet[1]} == {"s"}
