import threading

from agent_scripts import CLOSED, GOOD, PAY
from hashed_library import InProcess
from page.actions import ask, drop, go, poll, search, sign_in
from playwright.sync_api import expect

from citewell import Caller


def test_a_token_signs_in_as_its_holder_and_no_script_can_read_it(opened, visit):
    library = opened(CLOSED)
    hr, staff = library.tokens.add("hana", groups=["hr"]), library.tokens.add("sam")
    page = visit(library)
    sign_in(page, "cw_wrong")
    expect(page.locator("#sign-in-error")).to_contain_text("That token is not valid")
    sign_in(page, hr)
    expect(search(page, "zanzibar bonus").first).to_contain_text(PAY)
    assert hr not in page.evaluate("JSON.stringify([document.cookie, localStorage, sessionStorage, location.href])")
    page.reload()
    expect(page.locator("#who")).to_contain_text("hana")
    expect(page.get_by_role("link", name="Gaps")).to_have_count(0)

    page.get_by_role("button", name="Sign out").click()
    sign_in(page, staff)
    go(page, "Documents")
    expect(page.locator("#files li")).to_have_text(["leave.md"])
    assert "zanzibar" not in page.content() + page.url and "quokka" not in page.content().lower()


def test_revoking_a_token_takes_what_it_showed_off_the_screen(opened, visit):
    library = opened(CLOSED)
    token = library.tokens.add("hana", groups=["hr"])
    page = visit(library)
    sign_in(page, token)
    expect(search(page, "zanzibar bonus").first).to_contain_text(PAY)
    library.tokens.revoke("hana")
    poll(page)
    expect(page.get_by_text("You are no longer signed in.")).to_be_visible()
    assert PAY not in page.content()


def test_a_dropped_table_can_be_asked_about_and_removed(opened, visit):
    library = opened({"leave.md": GOOD})
    page = visit(library)
    drop(page, "sales.csv", "region,amount\nNorth,10\nSouth,32\nNorth,5\n")
    expect(page.get_by_text("sales.csv is ready")).to_be_visible()
    turn = ask(page, "What is the total amount?")
    expect(turn.get_by_role("cell")).to_have_text("47")
    expect(turn.locator(".computation")).to_contain_text("Computed from sales.csv")
    expect(turn.locator(".sources")).to_contain_text("Added by you")

    go(page, "Documents")
    page.locator("#tables summary").click()
    expect(page.get_by_role("row", name="region")).to_contain_text("North, South")
    page.get_by_role("button", name="Remove sales.csv").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#files li")).to_have_text(["leave.md"])
    assert library.sources() == ["leave.md"]


def test_a_picked_file_that_cannot_be_read_says_why(opened, visit):
    library = opened({"leave.md": GOOD})
    page = visit(library)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add a file").click()
    chooser.value.set_files({"name": "setup.exe", "mimeType": "application/octet-stream", "buffer": b"MZ"})
    expect(page.locator(".toast")).to_contain_text("setup.exe was not added.")
    assert library.sources() == ["leave.md"]


def test_the_owner_sees_indexing_and_then_the_files_that_were_skipped(opened, visit):
    gate = threading.Event()
    executor = InProcess(before_file=lambda: gate.wait(120))
    page = visit(opened({"leave.md": GOOD, "setup.exe": b"MZ"}, sync=False, executor=executor), watch=True)
    try:
        expect(page.locator("#status")).to_contain_text("Answers may miss documents")
        expect(page.get_by_role("progressbar").first).to_be_visible()
        go(page, "Documents")
    finally:
        gate.set()
    expect(page.locator("#status")).to_be_hidden()
    expect(page.get_by_text("1 file skipped")).to_be_visible()
    expect(page.locator(".troubles bdi")).to_have_text("setup.exe")
    expect(page.locator("#files li")).to_have_text(["leave.md"])


def test_a_long_list_of_files_comes_in_parts_is_kept_up_to_date_in_place_and_can_be_filtered(opened, folder, visit):
    library = opened({f"note-{number:03}.txt": f"Note {number}." for number in range(120)})
    page = visit(library, watch=True)
    go(page, "Documents")
    expect(page.locator("#files li")).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#files li")).to_have_count(120)
    focused = page.get_by_role("button", name="note-100.txt", exact=True)
    expect(focused).to_be_focused()
    folder({"setup.exe": b"MZ"})
    expect(page.get_by_text("1 file skipped")).to_be_visible()
    library.upload("theirs.md", b"Theirs.", caller=Caller("sam"))
    folder({"citewell.toml": "[access"})
    poll(page)
    expect(page.locator("#index")).to_contain_text("it is not valid TOML")
    expect(page.locator("#files li")).to_have_count(121)
    expect(focused).to_be_focused()
    expect(focused).to_be_in_viewport()
    page.get_by_label("Filter by name").fill("117")
    expect(page.locator("#files li")).to_have_text(["note-117.txt"])
    page.get_by_role("button", name="note-117.txt", exact=True).click()
    expect(page.locator(".reading")).to_have_text("Note 117.")


def test_search_can_keep_to_a_collection_and_says_when_nothing_matches(library_of, visit):
    config = '[collections.hr]\npaths = ["hr/**"]\n'
    page = visit(
        library_of(
            {
                "citewell.toml": config,
                "hr/leave.md": GOOD,
                "wiki/leave.md": "Unused leave cannot be carried over by interns.",
            }
        )
    )
    hits = search(page, "carry over unused leave")
    expect(hits).to_have_count(2)
    page.get_by_label("Collection").select_option("hr")
    expect(hits.locator(".small")).to_have_text(["hr/leave.md"])
    page.go_back()
    expect(hits).to_have_count(2)
    search(page, "tungsten spectroscopy")
    expect(page.get_by_role("heading", name="Nothing matched")).to_be_visible()


def test_a_hit_opens_its_passage_as_it_was_when_the_file_has_been_edited_since(opened, folder, visit):
    library = opened({"pay.md": f"# Bonus\n\n{PAY}\n"})
    page = visit(library)
    expect(hit := search(page, "zanzibar bonus").first).to_contain_text(PAY)
    folder({"pay.md": f"# Leave\n\n{GOOD}.\n\n# Bonus\n\nThere is none.\n"})
    library.sync()
    hit.click()
    expect(page.locator("#source mark")).to_have_text(PAY)


def test_a_long_source_opens_at_the_cited_words_and_grows_with_nothing_lost_or_repeated(opened, visit):
    # Each emoji is one character to the server and two to the browser.
    lines = [f"Entry {number} 🦆🦆 notes the weather on the pond that day." for number in range(3000)]
    lines[1500] = "🦆 Ducks sleep at noon. The zanzibar bonus is 900 euros a year. 🦆 Geese do not."
    page = visit(opened({"diary.md": "\n\n".join(lines)}))
    ask(page, "How much is the zanzibar bonus?").get_by_role("button", name="Source 1").first.click()
    mark, shown = page.locator("#source mark", has_text=PAY), page.locator(".reading p")
    expect(mark).to_be_in_viewport()
    highlighted = page.locator("#source mark").all_text_contents()
    assert " ".join(highlighted) == page.locator(".prose blockquote").evaluate("quote => quote.firstChild.data")
    assert shown.count() < 500

    for label in ("Show earlier text", "Show more"):
        count = shown.count()
        page.get_by_role("button", name=label).click()
        expect(shown).not_to_have_count(count)
    texts = shown.all_text_contents()
    assert len(texts) > 800 and texts == lines[lines.index(texts[0]) :][: len(texts)]
    assert page.locator("#source mark").all_text_contents() == highlighted
