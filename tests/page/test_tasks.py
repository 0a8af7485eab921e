"""A run goes on through a reload or a change of view, and each conversation keeps what was typed in it."""

from agent_scripts import CLOSED, GOOD, QUESTION, good, says
from page.actions import ask, go, held, poll, send
from playwright.sync_api import expect
from served import until

from citewell.testing import ScriptedModel, answer, search


def test_a_run_goes_on_through_a_reload_and_another_view_and_so_does_a_follow_up(opened, visit, gates):
    library, (first, second) = opened(CLOSED), gates
    model = ScriptedModel(search("carry over"), held(good(), first), search("leave"), held(good(), second))
    page = visit(library, model=model, strategy="agent")
    send(page, QUESTION)
    expect(page.locator(".steps .log")).to_contain_text("carry over")
    page.reload()
    expect(page.locator(".question")).to_have_text(QUESTION)
    expect(page.locator(".steps .log")).to_contain_text("carry over")
    go(page, "New conversation")
    expect(page.locator(".turn")).to_have_count(0)
    expect(page.get_by_role("region", name="History")).to_contain_text(f"Under way{QUESTION}")
    first.set()
    until(library.runs.list)
    page.go_back()
    expect(page.locator(".answer .prose")).to_contain_text(GOOD)

    send(page, "Are you sure?")
    until(lambda: len(model.requests) == 4)
    page.reload()
    expect(page.locator(".question")).to_have_text([QUESTION, "Are you sure?"])
    second.set()
    expect(page.locator(".answer")).to_have_count(2)
    expect(page.get_by_text("Under way")).to_have_count(0)
    assert [run.answer.stop for run in library.runs.list()] == ["answered", "answered"]


def test_stop_cancels_the_run_even_after_a_reload(opened, visit, gates):
    library, model = opened(CLOSED), ScriptedModel(search("carry over"), held(good(), gates[0]))
    page = visit(library, model=model, strategy="agent")
    send(page, QUESTION)
    expect(page.locator(".steps .log")).to_contain_text("carry over")
    page.reload()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Ask again")).to_be_visible()
    assert until(library.runs.list)[0].answer.stop == "cancelled"


def test_a_draft_stays_in_its_conversation_and_a_follow_up_is_searched_for_in_full(opened, visit):
    model = ScriptedModel(search("carry over"), good(), search("leave for interns"), answer("NOT FOUND"))
    page = visit(opened(CLOSED), model=model, strategy="agent")
    box = page.get_by_role("textbox", name="Question")
    ask(page, QUESTION)
    instead = ask(page, "And for them?").get_by_role("link", name="Search for it instead")
    expect(instead).to_have_attribute("href", "#/search?q=leave+for+interns")
    box.fill("And in winter?")
    go(page, "New conversation")
    expect(page.locator(".welcome")).to_be_visible()
    expect(box).to_have_value("")
    go(page, QUESTION)
    expect(box).to_have_value("And in winter?")


def test_notices_of_an_outage_go_when_the_server_is_back(opened, visit):
    page = visit(opened(CLOSED))
    expect(page.locator(".welcome")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    ask(page, QUESTION)
    go(page, "Documents")
    poll(page)
    for place in ("#status", "#files", ".turn"):
        expect(page.locator(place)).to_contain_text("The server cannot be reached")
    page.unroute("**/api/**")
    expect(page.locator("#files li")).to_have_count(2)
    expect(page.get_by_text("cannot be reached")).to_have_count(0)


def test_research_shows_its_plan_and_how_far_it_is_and_then_its_report(opened, visit, gates):
    plan = answer(f"Request: a report\n1. {QUESTION}\n2. Where can I park?")
    report = says(f"## Leave\n\n- {GOOD} {{}}.", "Up to 5")
    model = ScriptedModel(plan, good(), held(lambda _: answer("NOT FOUND"), gates[0]), report)
    page = visit(opened(CLOSED), model=model)
    page.get_by_role("button", name="Research").click()
    send(page, "Write a report on leave and parking.")
    items = page.get_by_role("list", name="Plan").get_by_role("listitem")
    expect(items).to_have_text([f"{QUESTION}1 checked note", "Where can I park?"])
    expect(page.locator(".steps summary")).to_have_text("Question 2 of 2…")
    expect(items.last.locator(".spinner")).to_be_visible()
    gates[0].set()
    expect(page.locator(".answer h3")).to_have_text(["Leave", "What could not be found"])
    expect(page.locator(".answer li").first).to_contain_text(GOOD)
