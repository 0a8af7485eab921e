"""Questions about the tables inside documents."""

import pytest
from ingest_files import typeset

from citewell import Caller, CitewellError, Library

PLOTS = [
    ["Plot", "Area", "Rent"],
    *([f"Plot {n}", str(100 + n), str(2 * n)] for n in range(1, 61)),
    ["Total", "7,830", "3,660"],
]
FILES = {
    "citewell.toml": '[access]\n"board/**" = ["board"]\n',
    "allotments.pdf": lambda: typeset("Rents are in pounds a year.", PLOTS),
    "ferry.md": """# Ferry

Dogs travel free on every route. Tickets can be refunded until 2 hours before departure.

Fares in euros:

| Route | Single | | Return | |
|-|-|-|-|-|
| | Adult | Child | Adult | Child |
| Harbour | 2.40 | 1.20 | 4.00 | 2.10 |
| Lighthouse | 9.00 | 4.50 | 16.00 | ~~7.00~~ 8.25 |
""",
    "board/fees.html": "<table><tr><th>Member<th>Fee<tr><td>Ann<td>900<tr><td>Bob<td>up to 400</table>",
    "stock.csv": "item,count\nrope,4\nbuoy,9\n",
    "notes/stock.md": "| Shelf | Boxes |\n|-|-|\n| Top | 3 |\n| Low | 5 |",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("documents")
    for source, content in FILES.items():
        (root / source).parent.mkdir(exist_ok=True)
        (root / source).write_bytes(content() if callable(content) else content.encode())
    with Library.open(root, index=tmp_path_factory.mktemp("index") / "index") as opened:
        yield opened


def test_an_answer_names_the_cell_and_shows_its_header_and_row(library):
    answer = library.ask("What is the return fare for a child to the Lighthouse?")
    assert (answer.short, answer.value) == ("8.25", 8.25)
    assert answer.text.startswith("Return Child for Lighthouse: 8.25 [1].")
    assert "Fares in euros" in answer.text
    assert answer.text.endswith(
        "Return Child |\n| --- | --- | --- | --- | --- |\n| Lighthouse | 9.00 | 4.50 | 16.00 | 8.25 |"
    )
    (citation,) = answer.citations
    assert library.read("ferry.md")[slice(*citation.span)] == citation.quote
    assert citation.quote.startswith("Lighthouse")


def test_a_row_on_a_later_page_is_read_under_the_first_pages_header(library):
    answer = library.ask("What is the rent for Plot 57?")
    assert (answer.short, answer.citations[0].page) == ("114", 2)


def test_cells_that_fit_alike_are_all_given(library):
    answer = library.ask("What is the child fare to the Harbour?")
    assert answer.short is None
    assert "Single Child for Harbour: 1.20" in answer.text
    assert "Return Child for Harbour: 2.10" in answer.text


def test_another_rows_cell_is_not_given_for_a_row_that_is_missing(library):
    assert library.ask("What is the single adult fare to the Castle?").abstained


def test_the_prose_beside_a_table_still_answers(library):
    assert "2 hours" in library.ask("Until when can tickets be refunded?").text


def test_a_table_over_pages_is_one_typed_table_without_its_total(library):
    (table,) = [table for table in library.tables() if table.source == "allotments.pdf"]
    assert (table.name, table.rows, table.pages) == ("allotments", 60, (1, 2))
    assert library.sql("SELECT sum(rent), max(area) FROM allotments").rows == [(3660, 160)]


def test_it_is_computed_on_and_its_pages_are_cited(library):
    answer = library.ask("What is the average rent of the plots?")
    (citation,) = answer.citations
    assert (answer.value, citation.source, citation.page) == (61, "allotments.pdf", 1)
    assert citation.title.endswith("pages 1 to 2")


def test_a_documents_table_is_closed_with_it(library):
    assert library.sql("SELECT sum(fee) FROM fees", caller=Caller("bea", ["board"])).rows == [(1300,)]
    assert "fees" not in [table.name for table in library.tables(caller=Caller("sam"))]
    with pytest.raises(CitewellError):
        library.sql("SELECT sum(fee) FROM fees", caller=Caller("sam"))


def test_among_like_tables_only_the_one_that_is_named_is_used(library_of):
    pages = {
        f"{town}.md": f"# {town} depot\n\n| Month | Repairs |\n|-|-|\n| March | {n} |\n| April | {10 * n} |"
        for n, town in enumerate(["Ashford", "Elmton", "Oakwick", "Firby"], 1)
    }
    library = library_of(pages)
    assert library.ask("What is the total number of repairs at Oakwick?").value == 33
    assert library.ask("How many repairs did Elmton have in April?").value == 20
    for question in ("What is the total number of repairs?", "How many repairs were there in March?"):
        assert library.ask(question).short is None


def test_no_document_takes_a_data_files_name(library):
    names = {table.source: table.name for table in library.tables()}
    assert (names["stock.csv"], names["notes/stock.md"]) == ("stock", "stock_2")
