import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import document, open_document, read, saved, skipped, texts, workbook

from citewell.ingest.blocks import File
from citewell.ingest.tables.detection import find_tables
from citewell.ingest.tables.sheets import read_sheets

ROWS = ["who: Zoë\nrole: Chef, senior\npay: 1,5", "who: Bo\nrole: Cook\npay: 2,25"]


def tables(content, name="a.csv"):
    data = content if isinstance(content, bytes) else content.encode()
    return [table for sheet in read_sheets(File(name, data)) for table in find_tables(sheet)]


@pytest.mark.parametrize(
    "content",
    [
        'who,role,pay\nZoë,"Chef, senior","1,5"\nBo,Cook,"2,25"',
        'who, role, pay\r\rZoë, "Chef, senior" , "1,5"\rBo, Cook, "2,25"\r,,\r',
        "who;role;pay;\r\nZoë;Chef, senior;1,5;\r\nBo;Cook;2,25;\r\n".encode("cp1252"),
        "who\trole\tpay\nZoë\tChef, senior\t1,5\nwho\trole\tpay\nBo\tCook\t2,25".encode("utf-16"),
        "\ufeffsep=|\n|who||role|pay\n|Zoë||Chef, senior|1,5\n\n|Bo||Cook|2,25",
    ],
)
@pytest.mark.parametrize("source", ["a.csv", "a.xls"])
def test_rows_are_the_same_records_however_they_were_saved(source, content):
    assert texts(source, content) == ROWS


def test_titles_and_notes_around_a_table_are_kept():
    content = "Staff, May\nExported by;Ann\n\nwho;role;pay\nZoë;Chef, senior;1,5\nBo;Cook;2,25\n\nPay is in thousands"
    remarks, *rows = read("a.csv", content).documents
    assert remarks.passages[0].text == "Exported by Ann\nPay is in thousands"
    assert [(row.passages[0].trail, row.passages[0].text) for row in rows] == [("Staff, May", row) for row in ROWS]


@pytest.mark.parametrize(
    ("content", "headers"),
    [
        ("Region,2023,2024\nNorth,5,6\nSouth,7,8", [["Region", "2023", "2024"]]),
        (",a,a\n0,5,6\n1,7,8", [["column 1", "a", "a (2)"]]),
        (",Q1,,Q2,\nRegion,In,Out,In,Out\nNorth,1,2,3,4", [["Region", "Q1 In", "Q1 Out", "Q2 In", "Q2 Out"]]),
        ("Who,Team,Site,Pay,\n,,,Base,Bonus\nAnn,A,X,1,2", [["Who", "Team", "Site", "Pay Base", "Pay Bonus"]]),
        ("part,mass\n,kg\nbolt,2\nnut,1", [["part", "mass (kg)"]]),
        ("who,pay\nAnn,1\n\nCosts\n\nitem,cost\nTea,3", [["who", "pay"], ["item", "cost"]]),
        ("who,town\nAnn,York\n\nBo,Hull\nCy,Bath", [["who", "town"]]),
        ("2024-01-01,15\n2024-01-02,16", [None]),
        ("Ann,ann@example.com\nBo,bo@example.com", [None]),
    ],
)
def test_the_header_is_found(content, headers):
    assert [table.header for table in tables(content)] == headers


def test_an_open_quotation_mark_does_not_swallow_later_rows():
    parsed = read("a.csv", 'who,note\nAnn,"left open\nBo,fine\n')
    assert [found.text for found in parsed.documents] == ["who: Ann\nnote: left open", "who: Bo\nnote: fine"]
    assert "line 2" in parsed.warnings[0]


def test_a_large_table_of_figures_is_searched_by_its_profile_and_read_whole():
    rows = "".join(f"A{n},2024-01-{n % 28 + 1:02},{('Gold', 'Free plan')[n % 2]},{n}\n" for n in range(1, 501))
    found = document("a.csv", "order,day,plan,amount\n" + rows)
    (profile,) = found.passages
    assert profile.text.split("\n") == [
        "A table of 500 rows with the columns order, day, plan, amount.",
        "order: 500 different values, such as A1, A2, A3",
        "day: dates from 2024-01-01 to 2024-01-28",
        "plan: Free plan, Gold",
        "amount: numbers from 1 to 500",
    ]
    assert found.text.endswith("order | day | plan | amount\n" + rows.replace(",", " | ").strip())


def test_a_large_table_of_names_stays_records():
    assert len(texts("a.csv", "guest,seat\n" + "".join(f"Guest Number{n},{n}\n" for n in range(500)))) == 500


def test_a_workbook_gives_sheet_names_dates_and_merged_labels():
    day = datetime.datetime(2024, 3, 5)
    book = workbook([["team", "day", "sum"], ["Red", day, 0.1 + 0.2], [None, day.replace(hour=9), 12.0]], "Scores")
    book.active.merge_cells("A2:A3")
    book.create_sheet("Empty")
    assert texts("a.xlsx", saved(book)) == [
        "Scores\n\nteam: Red\nday: 2024-03-05\nsum: 0.3",
        "Scores\n\nteam: Red\nday: 2024-03-05 09:00:00\nsum: 12",
    ]


def test_a_formatted_blank_cell_far_below_adds_no_rows():
    book = workbook([["who", "pay"], ["Ann", 1], ["Bo", 2], ["Cy", 3]])
    book.active["ZZ1000000"].number_format = "0.00"
    assert [len(table.rows) for table in tables(saved(book), "a.xlsx")] == [3]


def test_an_open_document_sheet_is_read_without_its_padding():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(a)}{cell.format(b)}</table:table-row>" for a, b in ("ab", "cd"))
    padding = '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>'
    sheet = f'<table:table table:name="Sheet1">{rows}{padding}</table:table>'
    assert texts("a.ods", open_document("spreadsheet", sheet)) == ["a: c\nb: d"]


@pytest.mark.parametrize("source", ["a.xlsx", "a.docx", "a.pptx"])
def test_an_encrypted_office_file_asks_for_its_password(source):
    error = skipped(source, b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"))
    assert error.encrypted
    assert "password" in error.reason


CELLS = st.text('ab1 ,;"\né', min_size=1, max_size=6).map(lambda cell: f"x{cell}x")


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(rows, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows([["one", "two", "three"], *rows])
    (table,) = tables(written.getvalue())
    assert (table.header, table.rows) == (["one", "two", "three"], rows)


def test_a_row_with_stray_separators_keeps_its_header_and_its_cells():
    parsed = read(
        "a.csv", "question,answer\nHow many days?,You get 25, plus holidays, per year\nWho approves?,Your boss"
    )
    assert [found.text for found in parsed.documents] == [
        "question: How many days?\nanswer: You get 25\ncolumn 3: plus holidays\ncolumn 4: per year",
        "question: Who approves?\nanswer: Your boss",
    ]
    assert "more or fewer cells than the header" in parsed.warnings[0]


def test_a_first_row_that_may_be_data_is_not_made_into_labels():
    assert texts("a.csv", "Ann,Sales,Leeds\nBob,IT,York") == ["Ann | Sales | Leeds\nBob | IT | York"]
    assert texts("a.csv", "Name,Unit,Base\nBob,IT,York") == ["Bob\n\nName: Bob\nUnit: IT\nBase: York"]


@given(st.lists(st.integers(1, 5), min_size=1, max_size=7), st.sampled_from(["w{}x", "W{}x", "9{}9"]))
def test_no_cell_of_a_ragged_file_vanishes(widths, form):
    rows = [[form.format(f"{row}{at}") for at in range(width)] for row, width in enumerate(widths)]
    text = " ".join(texts("a.csv", "\n".join(map(",".join, rows))))
    assert [cell for row in rows for cell in row if cell not in text] == []
