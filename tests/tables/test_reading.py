"""A table reads the same however it was saved."""

import csv
import datetime
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import count_tokens, open_document, saved, workbook

from citewell.ingest import limits, read_file
from citewell.ingest.tables.parquet import connect, rows_of
from citewell.quantities.cell_dates import parse_date
from citewell.quantities.cell_numbers import parse_number
from citewell.tables import simple_names

HEADER = ["Order date", "Region", "Postcode", "Unit Price (€)", "Discount"]
ROWS = [
    (datetime.date(2024, 1, 15), "Süd", "01234", 1250.5, 0.072),
    (datetime.date(2024, 2, 3), "Nord", "90210", -98.25, 0.05),
    (datetime.date(2024, 3, 27), "Süd", "04109", 15400.0, 0.125),
]


@pytest.fixture
def tables(tmp_path):
    """Return each table of a file, with its rows."""

    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        parsed = read_file(tmp_path / name, name, count_tokens=count_tokens, max_tokens=256, tables_in=tmp_path)
        with connect() as connection:
            return [(table, connection.execute(rows_of(table)).fetchall()) for table, _ in parsed.tables]

    return read


def delimited(rows=ROWS, separator=",", date="%Y-%m-%d", price=str, rate=str, above=(), below=()):
    text = io.StringIO()
    cells = [[day.strftime(date), region, code, price(cost), rate(off)] for day, region, code, cost, off in rows]
    csv.writer(text, delimiter=separator).writerows([*above, HEADER, *cells, *below])
    return text.getvalue()


def european(number):
    return f"{number:,.3f}".translate(str.maketrans(",.", ".,"))


def parquet(tmp_path, select):
    with connect() as connection:
        connection.execute(f"COPY ({select}) TO '{tmp_path / 'made'}' (FORMAT parquet)")
    return (tmp_path / "made").read_bytes()


def ods():
    def cell(value):
        kind = f'float" office:value="{value}' if isinstance(value, float) else "string"
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in [HEADER, *ROWS])
    return open_document("spreadsheet", f'<table:table table:name="Sheet1">{rows}</table:table>')


TOTAL = ["Total", "", "", 16552.25, ""]
WAYS = {
    "plain.csv": delimited,
    "tabs.tsv": lambda: delimited(separator="\t").encode("utf-16"),
    "german.csv": lambda: delimited(separator=";", date="%d.%m.%Y", price=european, rate=european).encode("cp1252"),
    "american.csv": lambda: delimited(
        date="%m/%d/%y", price=lambda n: f"${n:,.2f}" if n > 0 else f"(${-n:,.2f})", rate="{:.1%}".format
    ),
    "french.csv": lambda: delimited(
        separator=";", date="%d/%m/%Y", price=lambda n: european(n).replace(".", "\xa0") + " €"
    ),
    "report.csv": lambda: delimited(date="%d %b %Y", above=[["Orders"], []], below=[[], TOTAL, ["Source: accounts"]]),
    "unlabelled-total.csv": lambda: delimited(below=[["", *TOTAL[1:]]]),
    "book.xlsx": lambda: saved(workbook([["Orders"], [], HEADER, *ROWS, TOTAL])),
    "book.ods": ods,
    "lines.jsonl": lambda: "\n".join(json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in ROWS),
}


@pytest.mark.parametrize("name", WAYS)
def test_every_way_of_saving_gives_the_same_rows(tables, name):
    ((table, rows),) = tables(name, WAYS[name]())
    assert rows == ROWS
    assert [column.name for column in table.columns] == ["order_date", "region", "postcode", "unit_price", "discount"]
    assert not any(column.notes for column in table.columns)


def test_parquet_gives_the_same_rows(tables, tmp_path):
    values = ", ".join(f"(DATE '{day}', '{region}', '{code}', {cost}, {off})" for day, region, code, cost, off in ROWS)
    assert tables("a[1].parquet", parquet(tmp_path, f"VALUES {values}"))[0][1] == ROWS


@pytest.mark.parametrize(
    "name", ["plain.csv", "tabs.tsv", "german.csv", "american.csv", "report.csv", "unlabelled-total.csv"]
)
def test_a_large_file_reads_as_a_small_one_does(tables, monkeypatch, name):
    monkeypatch.setattr(delimited, "__defaults__", (ROWS * 2000, *delimited.__defaults__[1:]))
    monkeypatch.setattr(limits, "LARGE_TABLE_BYTES", 1000)
    monkeypatch.setattr(limits, "CELLS", 100)  # Only DuckDB's way can read it now.
    ((table, rows),) = tables(name, WAYS[name]())
    assert sorted(rows) == sorted(ROWS * 2000)
    assert table.columns[1].common == (("Süd", 4000), ("Nord", 2000))


def test_cells_that_the_sample_of_a_large_file_missed_are_not_misread(tables, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_TABLE_BYTES", 1000)
    monkeypatch.setattr(limits, "CELLS", 100)
    lines = ["10,20,R1"] * 100_000
    lines[52_000] = "1.5,pending,R1"
    ((table, rows),) = tables("big.csv", "\n".join(["a,b,c", *lines]))
    assert (len(rows), sum(row[0] for row in rows), table.columns[1].missing) == (100_000, 999_991.5, 1)
    assert "“pending”" in table.columns[1].notes[0]


def test_a_large_parquet_file_keeps_its_rows_and_types(tables, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 100)
    select = "SELECT i AS id, i / 4 AS amount, '2024-0' || (1 + i % 3) AS month FROM range(400000) t(i)"
    ((table, rows),) = tables("big.parquet", parquet(tmp_path, select))
    assert [column.type for column in table.columns] == ["BIGINT", "DOUBLE", "DATE"]
    assert sum(row[1] for row in rows) == sum(range(400_000)) / 4


def test_dates_that_read_two_ways_say_which_was_used_and_a_header_changes_it(tables):
    ((table, rows),) = tables("a.csv", "paid,n\n03/04/2024,1\n05/06/2024,2\n")
    assert rows[0][0] == datetime.date(2024, 3, 4)
    assert "month first" in table.columns[0].notes[0]
    assert "add (DD/MM/YYYY) to its header" in table.columns[0].notes[0]
    ((table, rows),) = tables("b.csv", "paid (DD/MM/YYYY),n\n03/04/2024,1\n05/06/2024,2\n")
    assert (rows[0][0], table.columns[0].notes) == (datetime.date(2024, 4, 3), ())


def test_a_mark_that_reads_two_ways_follows_the_other_columns_or_is_pointed_out(tables):
    assert tables("a.csv", "n;price\n1.234;1,5\n2.000;2,25\n")[0][1] == [(1234, 1.5), (2000, 2.25)]
    ((table, rows),) = tables("b.csv", "site;n\nA;1.234\nB;2.500\n")
    assert rows == [("A", 1.234), ("B", 2.5)]
    assert "add (decimal comma)" in table.columns[1].notes[0]


def test_subtotals_are_set_aside_and_named_but_a_customer_called_total_is_kept(tables):
    ((table, rows),) = tables("a.csv", "site,n\nA,1\nB,2\nNorth total,3\nC,5\nD,6\nSouth total,11\nGrand Total,14\n")
    assert sum(row[1] for row in rows) == 14
    assert table.notes == ("Rows of totals or remarks are not counted (3: “North total; South total; Grand Total”).",)
    ((table, rows),) = tables(
        "b.csv", "customer,city,n\nAcme,Oslo,1\nTotal,Paris,7\nTotal Wine,Rome,4\nShell,Hague,2\n"
    )
    assert (len(rows), table.notes) == (4, ())
    assert "may count twice" in table.columns[0].notes[0]


def test_codes_stay_text_and_words_for_nothing_count_only_among_numbers(tables):
    rows = [f"{536360 + n},NA,{n or 'n/a'},north" for n in range(20)] + ["C536379,EU,5,North"]
    ((table, _),) = tables("a.csv", "\n".join(["invoice,market,n,region", *rows]))
    assert [(c.type, c.missing) for c in table.columns] == [
        ("VARCHAR", 0),
        ("VARCHAR", 0),
        ("BIGINT", 1),
        ("VARCHAR", 0),
    ]
    assert table.columns[3].common == (("north", 21),)


def test_each_sheet_is_a_table_and_a_false_size_adds_no_rows(tables):
    import openpyxl

    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Costs")):
        for row in (["item", "n"], ["a", 1], ["b", 2], ["c", 3]):
            sheet.append(row)
    book.active["A1000000"].number_format = "0.00"
    assert [(table.sheet, table.rows) for table, _ in tables("a.xlsx", saved(book))] == [("Sheet", 3), ("Costs", 3)]


def test_records_that_are_only_documents_make_no_table(tables):
    assert (
        tables("a.jsonl", '{"_id": "1", "title": "A", "text": "One."}\n{"_id": "2", "title": "B", "text": "Two."}')
        == []
    )


def test_any_header_gives_a_name_that_needs_no_quotes():
    with connect() as connection:
        words = [word for (word,) in connection.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall()]
        names = simple_names([*words, "2024", "", "%", "a b", "A-B", "売上", '"; DROP', "netRev"], "column")
        made = ", ".join(f'{number} AS "{name}"' for number, name in enumerate(names))
        row = connection.execute(
            f"SELECT {', '.join(f'sum({name})' for name in names)} FROM (SELECT {made})"
        ).fetchone()
    assert row == tuple(range(len(names)))


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "€{}", "{} kr"]),
)
def test_a_number_survives_any_marks(number, marks, form):
    written = form.format(f"{number:,.2f}".translate(str.maketrans(",.", marks)))
    assert float(parse_number(written).under(marks[1])) == float(number)


@given(st.text("0123456789.,-/:() eE%$Tjanq", max_size=20))
def test_no_cell_breaks_the_readers(text):
    number, date = parse_number(text), parse_date(text)
    assert number is None or isinstance(float(number.under(",")), float)
    assert date is None or date.under(True).year > 0
