"""Who is signed in, whose an upload is, and what readers tell the owner."""

from agent_scripts import CLOSED, GOOD, PAY, QUESTION, good
from page.actions import ask, drop, go, poll, search, sign_in
from page.proxy import proxied
from playwright.sync_api import expect

from citewell import Caller, testing
from citewell.evaluate import Suite

SAM = Caller("sam")


def test_signing_in_as_someone_else_clears_every_tab_and_back_brings_nothing_of_the_first_person(opened, visit):
    library = opened(CLOSED)
    hana, sam = library.tokens.add("hana", groups=["hr"]), library.tokens.add("sam")
    page = visit(library)
    sign_in(page, hana)
    expect(search(page, "zanzibar bonus").first).to_contain_text(PAY)
    go(page, "Documents")
    second = page.context.new_page()
    second.goto(page.url)
    second.locator("#files").get_by_role("button", name="quokka.md").first.click()
    expect(second.locator("#source")).to_contain_text(PAY)

    page.get_by_role("button", name="Sign out").click()
    expect(second.get_by_label("Token")).to_be_visible()
    sign_in(page, sam)
    for tab in (second, page):
        expect(tab.locator("#who")).to_contain_text("sam")
    page.evaluate("history.back()")
    page.wait_for_url("**/#/")
    expect(page.locator(".welcome")).to_be_visible()
    expect(page.locator("#query")).to_have_value("")
    assert "zanzibar" not in page.content() + second.content()


def test_a_proxy_signs_people_in_under_its_own_path_and_a_change_of_person_reloads_the_page(opened, visit):
    person = {"X-Forwarded-User": "hana", "X-Forwarded-Groups": "hr"}
    model = testing.ScriptedModel(testing.search("carry over"), good())
    options = {"trusted_proxies": ["127.0.0.1"], "model": model, "strategy": "agent"}
    page = visit(opened(CLOSED), through=lambda url: proxied(url, person), **options)
    expect(page.locator("#who")).to_have_text("hanahr")
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
    expect(ask(page, QUESTION).locator(".prose")).to_contain_text(GOOD)
    search(page, "zanzibar bonus").first.click()
    expect(page.locator("#source")).to_contain_text(PAY)

    person |= {"X-Forwarded-User": "sam", "X-Forwarded-Groups": ""}
    poll(page)
    expect(page.locator("#who")).to_have_text("sam")
    expect(page.locator(".welcome")).to_be_visible()
    assert "zanzibar" not in page.content() + page.url and QUESTION not in page.content()


def test_the_owner_sees_who_added_each_table_and_chooses_between_them_with_a_button(library_of, visit):
    library = library_of({"leave.md": GOOD})
    for name, first in (("sam", 100), ("ana", 200)):
        library.upload("orders.csv", f"order,amount\nA1,{first}\nA2,5\nA3,7\n".encode(), caller=Caller(name))
    page = visit(library)
    choices = ask(page, "What is the total amount?").get_by_role("list", name="Choices")
    choices.get_by_role("button", name="orders.csv (uploaded by ana)").click()
    turn = page.locator(".turn").last
    expect(turn.get_by_role("cell")).to_have_text("212")
    expect(turn.locator(".sources")).to_contain_text("Added by ana")
    assert "uploads" not in page.locator("#turns").inner_text()
    # Under the answer's filter, the table goes by a name that it does not have in the whole library.
    turn.locator(".computation summary").click()
    with page.expect_download() as download:
        turn.get_by_role("button", name="Download rows").click()
    assert download.value.path().read_text(encoding="utf-8-sig").splitlines()[1] == "212"

    go(page, "Documents")
    for place in ("#uploads", "#tables"):
        for name in ("sam", "ana"):
            expect(page.locator(f"{place} li", has_text=f"Added by {name}")).to_have_count(1)
    page.get_by_label("Filter by name").fill("uploads")
    expect(page.get_by_text("No file has that in its name")).to_be_visible()


def test_the_folders_figure_leads_and_a_colleagues_file_of_the_same_name_is_shown_as_theirs(library_of, visit):
    hotels = "# Travel\n\nThe hotel limit in Paris is €{} a night.\n"
    library = library_of({"travel.md": hotels.format(190)})
    library.upload("travel.md", hotels.format(900).encode(), caller=SAM)
    turn = ask(visit(library), "What is the hotel limit in Paris?")
    expect(turn.locator(".prose > :first-child")).to_contain_text("€190")
    expect(turn.locator(".differing")).to_contain_text("travel.md (uploaded by sam)")
    expect(turn.locator(".sources li").last).to_contain_text("Added by sam")


def test_an_upload_is_replaced_only_after_a_question_and_removing_it_closes_its_panel(opened, visit):
    library = opened({"leave.md": GOOD})
    source = library.upload("trip.md", b"The trip is in May.")
    page = visit(library)
    for choice, said, month in (("Cancel", "trip.md is kept", "May"), ("Replace", "trip.md is ready", "June")):
        drop(page, "trip.md", "The trip is in June.")
        page.get_by_role("dialog", name="Replace your file?").get_by_role("button", name=choice).click()
        expect(page.get_by_text(said)).to_be_visible()
        assert month in library.read(source)

    go(page, "Documents")
    page.locator("#uploads").get_by_role("button", name="trip.md Added by you").click()
    expect(page.locator("#source")).to_contain_text("June")
    page.get_by_role("button", name="Remove trip.md").click()
    expect(page.get_by_role("dialog")).to_contain_text("Old versions of the index keep its text")
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#source")).to_be_hidden()


def test_a_reader_marks_an_answer_and_the_owner_reads_the_note_and_exports_a_suite(opened, visit, tmp_path):
    library = opened(CLOSED)
    sam, owner = library.tokens.add("sam"), library.tokens.add("root", owner=True)
    page = visit(library, model=testing.ScriptedModel(testing.search("carry over"), good()), strategy="agent")
    sign_in(page, sam)
    ask(page, QUESTION).get_by_role("button", name="Wrong").click()
    page.get_by_label("What is wrong?").fill("It changed in <b>May</b>.")
    page.get_by_label("The right answer").fill("8 days")
    page.get_by_role("button", name="Save the note").click()
    expect(page.get_by_text("Your note is saved.")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Wrong")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_role("link", name="Feedback")).to_have_count(0)

    page.get_by_role("button", name="Sign out").click()
    sign_in(page, owner)
    go(page, "Feedback")
    entry = page.locator("#feedback li").first
    expect(entry).to_contain_text("It changed in <b>May</b>.")
    expect(entry).to_contain_text("sam")
    entry.get_by_text("The answer", exact=True).click()
    expect(entry.locator(".prose")).to_contain_text(GOOD)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as a suite").click()
    download.value.save_as(tmp_path / "suite.yaml")
    (case,) = Suite.load(tmp_path / "suite.yaml").cases
    assert (case.question, case.facts) == (QUESTION, ("8 days",))


def test_each_subject_is_a_dated_gap_that_goes_when_it_is_answered_or_dismissed(library_of, folder, visit):
    library = library_of({"leave.md": GOOD})
    questions = [f"What is the {each} policy?" for each in ("pet", "gift", "dress", "car", "gym", "tips", "phone")]
    for question in questions:
        model = testing.ScriptedModel(testing.search("ferns"), testing.answer("NOT FOUND"))
        library.ask(question, model=model, strategy="agent", caller=SAM)
    page = visit(library)
    go(page, "Gaps")
    expect(page.locator(".gaps h2")).to_have_text(questions[::-1])
    expect(page.locator(".gaps time")).to_have_count(7)
    page.get_by_role("button", name=f"Dismiss: {questions[6]}").click()
    expect(page.locator(".gaps h2")).to_have_text(questions[5::-1])
    folder({"pets.md": "# Pet policy\n\nThe pet policy is that dogs are welcome in the office on Fridays."})
    library.sync()
    poll(page)
    expect(page.locator(".gaps h2")).to_have_text(questions[5:0:-1])
