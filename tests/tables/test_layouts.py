"""A sheet is computed on as it is shown, or the answer says why it cannot be."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import count_tokens, sample, saved, workbook

from citewell import Library
from citewell.ingest import read_file
from citewell.ingest.tables.number_formats import formatted
from citewell.ingest.tables.parquet import connect, rows_of
from citewell.quantities.cell_numbers import parse_number


@pytest.fixture
def read(tmp_path):
    """Return what a file gives, its one table, and that table's rows."""

    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        parsed = read_file(tmp_path / name, name, count_tokens=count_tokens, max_tokens=256, tables_in=tmp_path)
        ((table, _),) = parsed.tables
        with connect() as connection:
            return parsed, table, connection.execute(rows_of(table)).fetchall()

    return read


def prices_xlsx():
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont
    from openpyxl.comments import Comment
    from openpyxl.styles import Font

    book = workbook([["Item", "Rate", "Price", "Code", "Calc", "Note"]], "Data")
    sheet = book.active
    for at, code in enumerate(['"£"#,##0.00', "[$¥-411]#,##0", "#,##0.00\\ [$€-407]", '"£"#,##0.00'], 2):
        sheet.append(["abcd"[at - 2], 0.045 * (at - 1), 1234.5, 42, f"=C{at}*2", "x"])
        for column, each in zip("BCD", ("0.0%", code, "00000"), strict=True):
            sheet[f"{column}{at}"].number_format = each
    sheet.row_dimensions[5].hidden = True
    sheet["F2"].font, sheet["C2"].comment = Font(strike=True), Comment("Ask first.", "Ann Reed")
    up, gone = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    sheet["F3"] = CellRichText("10", TextBlock(up, "4"), TextBlock(gone, " old"))
    old = book.create_sheet("Old")
    old.append(["a", "b"]), old.append([1, 2])
    old.sheet_state = "hidden"
    return saved(book)


@pytest.mark.parametrize("name", ["prices.xlsx", "prices.xls", "prices.ods"])
def test_a_workbook_reads_as_it_is_shown(read, name):
    parsed, table, rows = read(name, prices_xlsx() if name.endswith("xlsx") else sample(name))
    text = "\n".join(found.text for found in parsed.documents)
    for shown in ("Rate: 4.5%\nPrice: £1,234.50\nCode: 00042", "¥1,235", "1,234.50 €", "Note: (struck out: x)"):
        assert shown in text
    assert "10^4 (struck out: old)" in text
    assert "on “a, £1,234.50”: Ask first." in text
    assert [row[1:4] for row in rows] == [(rate, 1234.5, "00042") for rate in (0.045, 0.09, 0.135)]
    assert "mixes currencies" in table.columns[2].obstacle
    assert "the sheet “Old”" in parsed.warnings[0]
    assert "1 row of the sheet “Data”" in parsed.warnings[-1]


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(1,234.50)"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$0.00"),
        (-5.5, "0.00;[Red]0.00", "-5.50"),
        (2.675, "0.00", "2.68"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (12, 'General" kg"', "12 kg"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.5, "# ?/?", "0.5"),
        (7, ";;;", "7"),
    ],
)
def test_a_number_under_its_format(number, code, text):
    assert str(formatted(number, code)) == text


@given(st.integers(-(10**12), 10**12), st.sampled_from(["#,##0.00", '"£"#,##0.00;("£"#,##0.00)', "0.00;[Red]0.00"]))
def test_a_formatted_amount_reads_back(pence, code):
    assert float(parse_number(str(formatted(pence / 100, code))).under(".")) == pence / 100


def test_filtered_rows_count_and_a_hidden_access_column_still_closes_its_rows(read):
    book = workbook([["who", "pay", "access"], ["Ann", 1, "hr"], ["Bo", 2, "hr"]])
    book.active.column_dimensions["C"].hidden = book.active.row_dimensions[3].hidden = True
    book.active.auto_filter.ref = "A1:C3"
    book.active.auto_filter.add_filter_column(0, ["Ann"])
    book.active["B2"].comment = pytest.importorskip("openpyxl.comments").Comment("Too low.", "Cy")
    parsed, _, rows = read("a.xlsx", saved(book))
    assert (rows, [found.access for found in parsed.documents]) == ([("Ann", 1), ("Bo", 2)], [("hr",), ("hr",), ()])


GROUPED = {("North", "Ayr", 10), ("North", "Wick", 25), ("South", "Deal", 4), ("South", "Rye", 7)}


@pytest.mark.parametrize(
    "content",
    [
        "Region,Shop,Sales\nNorth,Ayr,10\n,Wick,25\nSouth,Deal,4\n,Rye,7",
        "Region,Shop,Sales\nNorth,Ayr,10\n,Wick,25\nNorth Total,,35\nSouth,Deal,4\n,Rye,7\nSouth Total,,11\nTotal,,46",
        "Region,Shop,Sales\nNorth,,\n,Ayr,10\n,Wick,25\nSouth,,\n,Deal,4\n,Rye,7",
        "Region,Shop,Sales\nNorth,,35\n,Ayr,10\n,Wick,25\nSouth,,11\n,Deal,4\n,Rye,7\nGrand Total,,46",
        "Shop,Sales\nNorth,\nAyr,10\nWick,25\nTotal North,35\n\nSouth,\nDeal,4\nRye,7\nTotal South,11",
        "Row Labels,Sum of Sales\nNorth,35\nAyr,10\nWick,25\nSouth,11\nDeal,4\nRye,7\nGrand Total,46",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.md"])
def test_each_row_has_its_group_however_the_groups_are_laid_out(read, name, content):
    if name.endswith("md"):
        header, *lines = (f"|{line.replace(',', '|')}|" for line in content.split("\n") if line)
        content = "\n".join([header, "|-" * (header.count("|") - 1) + "|", *lines])
    _, table, rows = read(name, content)
    assert {frozenset(row) for row in rows} == set(map(frozenset, GROUPED))
    assert len(rows) == 4
    assert any("label" in note for note in table.notes)


@pytest.mark.parametrize(
    "content",
    [
        "Name,Town,Pay\nAnn,Ayr,1\n,Rye,2\nBo,Ayr,4\nCy,Rye,8",
        "Team,Town,Pay\nRed,Ayr,1\n,Rye,2\nRed,Ayr,4\n,Rye,8\nBlue,Ayr,9",
        "Item,Cost\nTea,3\nMilk,\nJam,2\nOil,\nRice,7",
        "Item,Cost\nTea,3\nMilk,1\nJam,2\nOil,5\nRice,7",
    ],
)
def test_gaps_and_chance_sums_are_not_groups(read, content):
    _, table, rows = read("a.csv", content)
    written = [tuple(line.split(",")) for line in content.split("\n")[1:]]
    assert ([tuple(str(cell or "") for cell in row) for row in rows], table.notes) == (written, ())


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["£250.00", "£40.00 CR", "£5.00Cr"], [250, -40, -5], "marked CR count as negative"),
        (["250", "40 DR", "5"], [250, -40, 5], "marked DR count as negative"),
        (["250 Dr", "40 Cr", "0"], [250, -40, 0], "marked CR count as negative"),
        (["250 DR", "40 CR", "5"], [250, 40, 5], "not added up"),
        (["$5", "USD 6", "7"], [5, 6, 7], ""),
        (["5 kg", "6 lb", "7 kg"], [5, 6, 7], "not added up"),
        (["£250^1", "£9²", "£30"], [250, 9, 30], ""),
        (["10^4", "2×10³", "5"], [10_000, 2000, 5], ""),
        (["1.5", "Infinity", "-inf"], [1.5, None, None], "(2, such as “Infinity”)"),
    ],
)
def test_marks_beside_amounts(read, cells, values, note):
    _, table, rows = read("a.csv", "entry,amount\n" + "".join(f"e{at},{cell}\n" for at, cell in enumerate(cells)))
    notes = "".join(table.columns[1].notes)
    assert ([row[1] for row in rows], note in notes, bool(notes)) == (values, True, bool(note))


def test_infinity_in_json_gets_a_note(read):
    _, table, _ = read("a.json", '[{"a": "x", "b": 1.5}, {"a": "y", "b": Infinity}]')
    assert "count as missing" in table.columns[1].notes[0]


def test_the_zeros_that_stand_in_for_formulas_are_not_results(read):
    data = io.BytesIO()
    with pytest.importorskip("xlsxwriter").Workbook(data) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(
            [["item", "cost", "due"], ["Tea", 2, "=B2*2"], ["Jam", 3, "=B3*2"], ["Total", "=B2+B3"]]
        ):
            sheet.write_row(at, 0, row)
    _, table, rows = read("a.xlsx", data.getvalue())
    assert rows == [("Tea", 2, None), ("Jam", 3, None)]
    assert [bool(column.obstacle) for column in table.columns] == [False, False, True]


def test_a_cover_sheet_is_text(read):
    book = workbook([["Report", "Sales"], ["Prepared by", "Ann"], ["Date", "2025-03-04"], ["Version", 2]], "Cover")
    data = book.create_sheet("Data")
    for row in (["shop", "sales"], ["Ayr", 1], ["Rye", 2]):
        data.append(row)
    parsed, table, _ = read("a.xlsx", saved(book))
    assert (table.sheet, "Report: Sales\nPrepared by: Ann" in parsed.documents[0].text) == ("Data", True)


PAGE = "<html><h1>Costs</h1><table><tr><td>Item<td>Cost<tr><td>Tea<td>10<tr><td>Jam<td>20</table>"
XML = (
    '<?xml version="1.0" encoding="UTF-8"?><Workbook xmlns="{0}" xmlns:ss="{0}"><Worksheet ss:Name="A"><Table>'.format(
        "urn:schemas-microsoft-com:office:spreadsheet"
    )
    + "".join(
        f'<Row><Cell><Data>{item}</Data></Cell><Cell ss:Index="3"><Data ss:Type="Number">{cost}</Data></Cell></Row>'
        for item, cost in (("Item", "Cost"), ("Tea", 10), ("Jam", 20))
    )
    + "</Table></Worksheet></Workbook>"
)
MIME = (
    f'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n\n{PAGE}\n--b--'
)


@pytest.mark.parametrize("content", [PAGE, PAGE.encode("utf-16"), XML, MIME], ids=["html", "utf-16", "xml", "mhtml"])
def test_markup_under_the_name_xls_is_a_table_of_data(read, content):
    _, table, rows = read("a.xls", content)
    assert (rows, table.place) == ([("Tea", 10), ("Jam", 20)], None)


def test_the_analyst_refuses_a_sum_that_would_be_wrong_and_names_the_cause(tmp_path):
    rows = [
        ["Item", "Units", "Price", "Weight"],
        ["Rope", 2, "£30", 4],
        ["Sail", 1, "¥900", "=B3*2"],
        ["Oar", 4, "£8", 1],
    ]
    (tmp_path / "stock.xlsx").write_bytes(saved(workbook(rows)))
    with Library.open(tmp_path) as library:
        assert library.ask("What is the total units?").value == 7
        for column, cause in (("price", "mixes currencies"), ("weight", "saved without their results")):
            answer = library.ask(f"What is the total {column}?")
            assert (answer.abstained, cause in " ".join([answer.text, *answer.caveats])) == (True, True)
