"""Choosing what to ask, summaries, changes, the grid, SQL and suggested questions."""

import csv
import io
import zipfile

from agent_scripts import GOOD, QUESTION
from page.actions import ACCOUNTS, PREMIUM, ask, go
from playwright.sync_api import expect

from citewell.testing import ScriptedModel, answer

FEES = {"acme": "1,200", "bolt": "900", "core": "15,000"}
CONTRACTS = {f"contracts/{name}.md": f"# {name.title()}\n\nThe annual fee is €{fee}." for name, fee in FEES.items()}


def choose(page):
    page.get_by_role("button", name="choose what to ask").click()
    return page.get_by_role("dialog", name="Choose what to ask")


def test_chips_choose_what_a_question_may_read_and_come_back_with_its_conversation(opened, visit):
    dated = "---\ndate: {}-06-01\n---\nA page about {}."
    files = {"a/old.md": dated.format(2020, "okapis"), "a/new.md": dated.format(2024, "newts")}
    files |= {"b/one.md": dated.format(2024, "otters"), "b/two.md": dated.format(2024, "tapirs")}
    model = ScriptedModel(answer("NOT FOUND"), repeat=True)
    library = opened(files | {"citewell.toml": '[collections.bees]\npaths = ["b/**"]\n'})
    page = visit(library, model=model, strategy="whole")
    chips = page.get_by_role("list", name="Only").get_by_role("listitem")

    def read():
        ask(page, f"Which animals are there, for the {len(model.requests) + 1}th time?")
        return [each for each in ("okapis", "newts", "otters", "tapirs") if each in model.requests[-1].text]

    dialog = choose(page)
    dialog.get_by_role("checkbox", name="a Folder").check()
    dialog.get_by_label("Documents and folders").fill("one")
    expect(dialog.get_by_role("checkbox")).to_have_count(1)
    dialog.get_by_role("checkbox", name="one.md").check()
    dialog.get_by_label("Dated from").fill("2024-01-01")
    dialog.get_by_role("button", name="Done").click()
    assert read() == ["newts", "otters"]
    page.reload()
    expect(chips).to_have_text(["a", "b/one.md", "dated from 2024-01-01"])
    for name in ("a", "b/one.md"):
        page.get_by_role("button", name=f"Remove the filter {name}", exact=True).click()
    choose(page).get_by_label("Collection").select_option("bees")
    page.keyboard.press("Escape")
    assert read() == ["otters", "tapirs"]

    go(page, "Documents")
    page.get_by_role("button", name="Ask about this: old.md").click()
    expect(chips).to_have_text(["a/old.md"])
    assert read() == ["okapis"]


def test_a_document_can_be_summarised_and_what_changed_opens_each_side_as_it_was(library_of, folder, visit):
    library = library_of({"leave.md": f"# Leave\n\n{GOOD}.\n"})
    folder({"leave.md": f"# Leave\n\n{GOOD.replace('5', '8')}.\n"})
    library.sync()
    page = visit(library)
    go(page, "Documents")
    page.get_by_role("button", name="Summarise: leave.md").click()
    expect(page.locator(".question")).to_have_text("Summarise leave.md")
    expect(page.locator(".answer .prose")).to_contain_text("Up to 8 unused days")
    page.locator(".sources").get_by_role("button").first.click()
    page.locator("#source").get_by_role("button", name="What changed").click()
    expect(page.locator(".question")).to_have_text("What changed in leave.md?")
    for side, days in (("Before", 5), ("After", 8)):
        page.locator(".prose li", has_text=f"{side}:").get_by_role("button").click()
        expect(page.locator("#source mark")).to_contain_text(f"Up to {days} unused days")


def test_a_grid_fills_in_live_through_a_reload_and_can_be_sorted_filtered_opened_and_exported(library_of, visit, gates):
    def slow_on_the_last(sentence, evidence):
        assert "15,000" not in sentence or gates[0].wait(600)

    library = library_of(CONTRACTS | {"contracts/empty.md": "This page is left blank.", "other.md": "The fee is €1."})
    page = visit(library, checks=[slow_on_the_last])
    go(page, "Grid")
    page.get_by_label("Questions, one on each line").fill("What is the annual fee?\n")
    choose(page).get_by_role("checkbox", name="contracts Folder").check()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Fill the grid").click()
    cells = page.locator("#cells td > button, #cells td.blank")
    for _ in ("started", "reloaded"):
        expect(cells).to_have_text(["€1,200", "€900"])
        expect(page.get_by_role("button", name="CSV")).to_be_disabled()
        page.reload()
    gates[0].set()
    expect(page.locator("#grid-progress")).to_have_text("4 documents.")
    for order in (["€900", "€1,200", "€15,000"], ["€15,000", "€1,200", "€900"]):
        page.get_by_role("button", name="What is the annual fee?", exact=True).click()
        expect(cells).to_have_text([*order, "Not found"])
    page.get_by_label("Filter the rows").fill("BOLT")
    expect(cells).to_have_text(["€900"])
    cells.click()
    expect(page.locator("#source mark")).to_have_text("The annual fee is €900.")

    saved = {}
    for name in ("CSV", "Excel"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        saved[name] = download.value.path()
    rows = list(csv.reader(io.StringIO(saved["CSV"].read_text(encoding="utf-8-sig"))))
    assert [row[1] for row in rows[1:]] == ["€1,200", "€900", "€15,000", ""]
    assert zipfile.is_zipfile(saved["Excel"])


def test_an_answers_sql_can_be_edited_and_run_and_its_rows_downloaded(opened, visit):
    page = visit(opened({"sales.csv": 'region,amount\n=North,10\n"South, far",32\n=North,5\n'}))
    turn = ask(page, "What is the total amount?")
    turn.locator(".computation summary").click()
    turn.get_by_role("button", name="Edit and run").click()
    box = turn.get_by_role("textbox", name="SQL")
    box.fill("SELECT nothing FROM sales")
    turn.get_by_role("button", name="Run", exact=True).click()
    expect(turn.get_by_role("alert")).to_contain_text("nothing")
    box.fill("SELECT region, -sum(amount) AS owed FROM sales GROUP BY 1 ORDER BY 1")
    box.press("Control+Enter")
    result = turn.get_by_role("group", name="Result of your query")
    expect(result.get_by_role("cell")).to_have_text(["=North", "-15", "South, far", "-32"])
    expect(turn.get_by_role("group", name="Result of the query").get_by_role("cell")).to_have_text("47")
    with page.expect_download() as download:
        turn.get_by_role("button", name="Download rows").click()
    rows = list(csv.reader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))
    assert rows == [["region", "owed"], ["'=North", "-15"], ["South, far", "-32"]]


def test_the_empty_page_suggests_a_question_that_is_then_answered(library_of, visit):
    library = library_of({"orders.csv": "order,region\n" + "".join(f"A{n},{'NS'[n % 2]}orth\n" for n in range(9))})
    page = visit(library, suggestions=True)
    suggested = page.get_by_role("list", name="Suggested questions").get_by_role("button")
    expect(suggested).to_have_text(["How many orders are there for each region?"])
    assert library.runs.list() == []
    suggested.click()
    expect(page.locator(".computation")).to_contain_text("North")
    expect(suggested).to_have_count(0)


def test_a_suggested_question_is_short_and_in_the_documents_own_words(library_of, visit):
    files = {
        "meals.md": "The daily meal allowance is €45 for each full day away.",
        "claims.md": "Your manager approves claims of up to €500.",
        "laptops.md": "Report a lost or stolen laptop or phone to the security lead within one hour.",
        "index.md": "| Folder | Holds |\n|---|---|\n| contracts/ | Four short contracts, for a grid. |",
    }
    page = visit(library_of(files), suggestions=True)
    assert page.request.get(f"{page.url}api/suggestions").json() == ["How much is the meal allowance?"]


def test_a_value_that_could_be_either_of_two_is_chosen_with_a_button(library_of, visit):
    page = visit(library_of(ACCOUNTS))
    choices = ask(page, PREMIUM).get_by_role("list", name="Choices").get_by_role("button")
    expect(choices).to_have_text(["Premium annual", "Premium monthly"])
    for place, count in enumerate(("3", "6")):
        page.get_by_role("list", name="Choices").first.get_by_role("button").nth(place).click()
        expect(page.locator(".turn").nth(place + 1).get_by_role("cell")).to_have_text(count)
        expect(page.locator("#history .spinner")).to_have_count(0)


def test_the_owner_sees_how_each_source_is_doing_and_refreshes_one(opened, visit, tmp_path):
    (wiki := tmp_path / "wiki").mkdir()
    (wiki / "one.md").write_text("One.")
    library = opened({"leave.md": QUESTION})
    library.add_source("wiki", wiki)
    library.sync()
    page = visit(library)
    go(page, "Documents")
    row = page.locator("#added li")
    expect(row).to_contain_text("1 file")
    expect(row.locator(".tag")).to_have_text("Up to date")
    (wiki / "two.md").write_text("Two.")
    page.get_by_role("button", name="Refresh wiki").click()
    expect(row).to_contain_text("2 files")
    expect(page.locator("#files")).to_contain_text("two.md")
    wiki.rename(tmp_path / "gone")
    page.get_by_role("button", name="Refresh wiki").click()
    expect(row.locator(".tag")).to_have_text("Cannot be reached")
