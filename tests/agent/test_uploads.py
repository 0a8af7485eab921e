"""An upload is named as one, and never passes for one of the folder's files."""

import io
import json
from pathlib import Path

from openpyxl import Workbook

from citewell import Caller
from citewell.agent.runs.stored_format import to_json

SAM, ANA = Caller("sam"), Caller("ana")
HOTELS = "# Travel\n\n## Hotels\n\nThe hotel limit in Paris is €{} a night.\n"
ORDERS = "order,amount\nA1,{}\nA2,5\nA3,7\n"


def test_the_folders_figure_leads_and_the_upload_is_named_with_whose_it_is(library_of):
    library = library_of({"travel.md": HOTELS.format(190)})
    # It is newer, and has more of the question's words.
    theirs = "---\ndate: 2031-01-01\n---\n" + HOTELS.format(900) + "That is the hotel limit in Paris."
    source = library.upload("travel.md", theirs.encode(), caller=SAM)
    question = "What is the hotel limit in Paris?"
    assert [hit.source for hit in library.search(question)] == ["travel.md", source]
    for caller, who in ((None, "sam"), (SAM, "you")):
        answer = library.ask(question, caller=caller)
        assert "190" in answer.short and answer.citations[0].source == "travel.md"
        (caveat,) = answer.caveats
        assert f"travel.md (uploaded by {who})" in caveat and "ranks above uploads" in caveat


def test_an_upload_that_alone_answers_comes_first_and_the_owner_is_told_what_it_is(library_of):
    library = library_of({"travel.md": HOTELS.format(190)})
    library.upload("trip.md", b"The Oslo trip is in May.", caller=SAM)
    answer = library.ask("When is the Oslo trip?")
    assert (answer.short, answer.caveats) == ("May", ["trip.md (uploaded by sam) is not one of the folder's files."])
    assert library.ask("When is the Oslo trip?", caller=SAM).caveats == []


def test_two_uploads_of_one_name_are_choices_by_whose_they_are_and_each_choice_gives_its_own_figure(library_of):
    library = library_of({"leave.md": "Leave is 25 days."})
    library.upload("orders.csv", ORDERS.format(100).encode(), caller=SAM)
    library.upload("orders.csv", ORDERS.format(200).encode(), caller=ANA)
    refusal = library.ask("What is the total amount?")
    assert "uploads" not in refusal.to_markdown() and library.runs.gaps() == []
    assert library.runs.get("last").answer.choices == refusal.choices
    figures = {each.label: library.ask(each.question, path=each.path).value for each in refusal.choices}
    assert figures == {"orders.csv (uploaded by sam)": 112, "orders.csv (uploaded by ana)": 212}
    # A server of the last release shares the index, and refuses a field that it does not know.
    assert "choices" not in json.loads(to_json(library.runs.get("last")))["answer"]


def test_sheets_of_one_workbook_are_choices_that_a_path_cannot_tell_apart(library_of):
    book = Workbook()
    for sheet, first in ((book.active, 100), (book.create_sheet(), 200)):
        sheet.title = "north" if first == 100 else "south"
        for row in (["order", "amount"], ["A1", first], ["A2", 5], ["A3", 7]):
            sheet.append(row)
    book.save(content := io.BytesIO())
    library = library_of({"orders.xlsx": content.getvalue()})
    choices = library.ask("What is the total amount?").choices
    assert [(each.path, library.ask(each.question).value) for each in choices] == [(None, 112), (None, 212)]


def test_an_upload_from_before_names_were_kept_goes_by_its_token_or_as_a_colleagues(library_of):
    library = library_of({"leave.md": "Leave is 25 days."})
    library.upload("trip.md", b"The Oslo trip is in May.", caller=SAM)
    (Path(library.index) / "uploaders.db").unlink()
    assert "(uploaded by a colleague)" in library.ask("When is the Oslo trip?").caveats[0]
    library.tokens.add("sam")
    assert "(uploaded by sam)" in library.ask("When is the Oslo trip?").caveats[0]
