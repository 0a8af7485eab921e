"""Tables inside documents are read row by row, under one name for each column."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest_files import document, pdf, saved, set_lines, typeset

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
SHADED = [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", "white"])]
RIGHT = [("ALIGN", (1, 0), (-1, -1), "RIGHT")]
FARES = [
    ["Route", "Single", "", "Return", ""],
    ["", "Adult", "Child", "Adult", "Child"],
    ["Harbour", "2.40", "1.20", "4.00", "2.10"],
    ["Airport", "9.00", "4.50", "16.00", "8.25"],
]
READ = [
    "Route | Single Adult | Single Child | Return Adult | Return Child",
    "Harbour | 2.40 | 1.20 | 4.00 | 2.10",
    "Airport | 9.00 | 4.50 | 16.00 | 8.25",
]
SPANS = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]


def rows(source, content):
    return [line for line in document(source, content).text.split("\n") if " | " in line]


def office(table):
    for row, cells in enumerate(FARES):
        for column, cell in enumerate(cells):
            table.cell(row, column).text = cell
    for first, last in (((0, 0), (1, 0)), ((0, 1), (0, 2)), ((0, 3), (0, 4))):
        table.cell(*first).merge(table.cell(*last))


def word():
    file = pytest.importorskip("docx").Document()
    office(file.add_table(4, 5))
    return saved(file)


def slides():
    file = pytest.importorskip("pptx").Presentation()
    office(file.slides.add_slide(file.slide_layouts[6]).shapes.add_table(4, 5, 0, 0, 900, 900).table)
    return saved(file)


def html():
    top = "<tr><th rowspan=2>Route<th colspan=2>Single<th colspan=2>Return<tr><th>Adult<th>Child<th>Adult<th>Child"
    return f"<table>{top}{''.join('<tr><td>' + '<td>'.join(row) for row in FARES[2:])}</table>"


def markdown():
    return "\n".join(f"| {' | '.join(row)} |" for row in [FARES[0], ["-"] * 5, *FARES[1:]])


@pytest.mark.parametrize(
    ("source", "make"),
    [
        ("a.docx", word),
        ("a.pptx", slides),
        ("a.html", html),
        ("a.md", markdown),
        ("a.pdf", lambda: typeset({"data": FARES, "style": GRID + SPANS})),
        ("a.pdf", lambda: typeset({"data": FARES, "style": SPANS})),
        ("a.pdf", lambda: typeset({"data": FARES, "style": [*SPANS, ("ALIGN", (1, 0), (-1, -1), "CENTER")]})),
    ],
)
def test_a_spanning_header_names_each_column_under_it(source, make):
    assert rows(source, make()) == READ


def test_a_row_of_units_joins_the_names():
    assert rows("a.md", "|Part|Mass|Length|\n|-|-|-|\n||kg|mm|\n|Axle|4|900|\n|Hub|1|80|")[:2] == [
        "Part | Mass kg | Length mm",
        "Axle | 4 | 900",
    ]


def test_signs_in_cells_of_their_own_join_their_figures():
    top = "<tr><td><td colspan=3>2030<td colspan=3>2031"
    body = "<tr><td>Sales<td>$<td>910<td><td>$<td>1,020<td><tr><td>Tax<td><td>(40<td>)<td><td>(55<td>)"
    assert rows("a.html", f"<table>{top}{body}</table>") == [
        "| 2030 | 2031",
        "Sales | $910 | $1,020",
        "Tax | (40) | (55)",
    ]


def test_a_bar_in_a_cell_moves_no_column():
    assert rows("a.md", "|Name|Type|Default|\n|-|-|-|\n|size|int \\| None|3|")[1].split(" | ")[2] == "3"


def test_every_piece_of_a_table_has_its_caption():
    body = "".join(f"| Depot {n} | {n}00 |\n" for n in range(150))
    passages = document("a.md", f"Freight, in tonnes:\n\n| Depot | Load |\n|-|-|\n{body}").passages
    assert len(passages) > 2
    assert all(each.text.replace("\n\n", "\n").startswith("Freight, in tonnes:\nDepot | Load\n") for each in passages)


def test_a_piece_that_begins_inside_a_long_row_keeps_its_label_and_column():
    notes = "The valve must be closed before the cover comes off. " * 60
    *_, last = document("a.md", f"|Part|Size|Notes|Price|\n|-|-|-|-|\n|Pump|4|{notes}|90|").passages
    header, row = (line.split(" | ") for line in last.text.split("\n"))
    assert dict(zip(header, row, strict=True)).items() >= {"Part": "Pump", "Price": "90"}.items()


@pytest.mark.parametrize("style", [GRID, SHADED + RIGHT])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_over_pages_has_its_header_in_every_passage(style, repeated):
    data = [["Plot", "Area", "Rent"], *([f"Plot {n}", f"{n}5", f"{n}.50"] for n in range(1, 91))]
    passages = document("a.pdf", typeset({"data": data, "style": style, "repeatRows": repeated})).passages
    assert {each.page for each in passages} == {1, 2, 3}
    assert {each.text.partition("\n")[0] for each in passages} == {"Plot | Area | Rent"}
    assert [line.split(" | ") for each in passages for line in each.text.split("\n")[1:]] == data[1:]


def test_a_wide_table_ruled_only_every_few_rows_keeps_its_last_column():
    data = [
        ["Site", *(f"W{n}" for n in range(1, 21))],
        *([f"Site {r}", *(str(r * 100 + n) for n in range(20))] for r in range(1, 13)),
    ]
    style = [
        ("LINEBEFORE", (0, 0), (-1, -1), 0.5, "black"),
        *(("LINEBELOW", (0, r), (-1, r), 0.5, "black") for r in (0, 4, 8, 12)),
    ]
    found = document("a.pdf", typeset({"data": data, "style": style}, size=(1100, 600)))
    assert [line.split(" | ") for line in found.text.split("\n")] == data
    assert all(each.text.partition("\n")[0].endswith("W20") for each in found.passages)


def test_wrapped_and_spanning_cells_stay_with_their_rows():
    data = [
        ["Team", "Duty", "Hours"],
        ["Night", "Lock the gates and\ncheck the alarms", "2"],
        ["", "Log faults", "1"],
        ["Day", "Open up", "3"],
    ]
    assert rows("a.pdf", typeset({"data": data, "style": [*GRID, ("SPAN", (0, 1), (0, 2))]}))[1:] == [
        "Night | Lock the gates and check the alarms | 2",
        "Night | Log faults | 1",
        "Day | Open up | 3",
    ]


def test_a_table_beside_a_column_of_prose_takes_none_of_it():
    prose = "The ferry runs all year and the fares were last raised in spring, when fuel became dearer. " * 4

    def page(canvas):
        set_lines(canvas, textwrap.wrap(prose, 45), 50)
        for left, cells in (
            (320, ["Ticket", "Foot", "Bike", "Car"]),
            (400, ["Fare ....", "3", "5", "20"]),
            (460, ["Sold", "900", "120", "45"]),
        ):
            set_lines(canvas, cells, left, 676)

    assert rows("a.pdf", pdf(page)) == ["Ticket | Fare | Sold", "Foot | 3 | 900", "Bike | 5 | 120", "Car | 20 | 45"]
    assert prose.strip() in " ".join(document("a.pdf", pdf(page)).text.split())


FIGURES = st.integers(0, 10**6).map("{:,}".format) | st.sampled_from(["$4.50", "(12)", "7.5%", "-3"])
LABELS = st.sampled_from(["North", "South West", "Isle of Man", "Cost of sales", "Unit B2"])


@settings(max_examples=25)
@given(st.integers(1, 5), st.sampled_from([[], GRID, RIGHT, GRID + RIGHT, SHADED]), st.data())
def test_a_printed_table_is_read_back_cell_for_cell(width, style, draw):
    row = st.tuples(LABELS, *[FIGURES] * width).map(list)
    data = [["Area", *["Jan", "Feb", "Mar", "Apr", "May"][:width]], *draw.draw(st.lists(row, min_size=2, max_size=8))]
    text = document("a.pdf", typeset("The figures follow.", {"data": data, "style": style}, "That is all.")).text
    assert text == "The figures follow.\n\n{}\n\nThat is all.".format("\n".join(map(" | ".join, data)))
