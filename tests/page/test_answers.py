import io
import re
import threading

import pytest
from agent_scripts import GOOD, QUESTION, good, says
from page import actions
from page.actions import CARRY, GROWTH, RULE, ask, clipboard, go, held, picture_width, send
from PIL import Image
from playwright.sync_api import expect

from citewell.errors import ModelError
from citewell.testing import ScriptedModel, call, search


def test_a_citation_opens_its_source_beside_the_answer_with_the_sentence_highlighted(company, visit):
    page = visit(company)
    turn = ask(page, CARRY)
    expect(turn.locator("blockquote")).to_contain_text(RULE)
    expect(turn.locator("footer")).to_contain_text("2 sentences checked against the source")
    expect(turn.locator("footer")).to_contain_text("the source says this, not that it answers your question")
    turn.locator("blockquote").get_by_role("button", name="Source 1: leave.md").click()
    source = page.get_by_role("complementary", name="Source")
    expect(source.locator("mark")).to_have_text(RULE)
    expect(source.locator("mark")).to_be_in_viewport()
    expect(source.get_by_role("heading", name="Sick leave")).to_be_visible()
    answer = turn.bounding_box()
    assert answer["x"] + answer["width"] <= source.bounding_box()["x"]

    with page.expect_download() as download:
        turn.get_by_role("link", name="Report").click()
    assert RULE in download.value.path().read_text(encoding="utf-8")


def test_a_citation_of_a_pdf_shows_its_page_with_the_words_highlighted(company, visit):
    page = visit(company)
    turn = ask(page, "How much does a parking permit cost?")
    with page.expect_response("**/documents/page?*") as drawn:
        turn.get_by_role("button", name="site.pdf, page 2").first.click()
    expect(page.get_by_text("Page 2 of 3")).to_be_visible()
    assert picture_width(page.get_by_role("img", name="Page 2")) > 1000
    picture = Image.open(io.BytesIO(page.request.get(drawn.value.url).body())).convert("RGB")
    assert any(red - blue > 100 for _, (red, _, blue) in picture.getcolors(100_000))

    page.get_by_role("button", name="Next page").click()
    expect(page.get_by_role("img", name="Page 3")).to_be_visible()
    page.get_by_role("button", name="Text", exact=True).click()
    expect(page.locator("#source mark")).to_contain_text("A parking permit costs 35 euros a month.")
    expect(page.locator("#source mark")).to_be_visible()


def test_a_computed_answer_shows_its_chart_result_and_sql_and_they_come_back_with_its_history(company, visit):
    page = visit(company)
    ask(page, GROWTH)
    for _ in ("asked", "reloaded"):
        assert picture_width(page.get_by_role("img", name="Revenue by quarter")) > 0
        expect(page.get_by_role("cell", name="271.13")).to_be_visible()
        page.locator(".computation summary").click()
        expect(page.locator(".computation code")).to_contain_text('FROM "hires"', use_inner_text=True)
        page.reload()
    # Two quotations share this citation, and each mark leads to its own.
    page.locator("li", has_text="Staff hires are excluded").get_by_role("button").click()
    expect(page.locator("#source mark")).to_have_text("Staff hires are excluded from revenue, because staff ride free.")


def test_a_chat_models_table_is_a_table_and_so_is_the_result_that_it_cites(company, visit):
    sql = "SELECT district, sum(stands) AS stands FROM docks GROUP BY 1 ORDER BY 1"
    text = "| District | Stands |\n|---|---|\n| Northbank | 40 [sql#1] |\n| Southbank | 18 [sql#1] |"
    model = ScriptedModel(call("sql", query=sql), says(text))
    turn = ask(visit(company, model=model, strategy="agent"), "How many stands has each district?")
    expect(turn.locator(".prose > .table th")).to_have_text(["District", "Stands"])
    expect(turn.locator(".prose > .table").get_by_role("button", name="Source 1")).to_have_count(2)
    expect(turn.locator(".computation th")).to_have_text(["district", "stands"])
    assert (
        clipboard(turn.get_by_role("button", name="Copy the table")) == "District\tStands\nNorthbank\t40\nSouthbank\t18"
    )


def test_a_chat_models_answer_streams_and_its_list_and_code_are_set_out(opened, visit, gates):
    def slow_on_the_second(sentence, evidence):
        assert "restart" not in sentence or gates[0].wait(600)

    steps = "Close the editor first. Then restart the machine.\n\n```\nreboot --now\n```\n"
    reply = says(
        "- Close the editor first {0}.\n- Then restart the machine {0}.\n\n```\nreboot --now\n```\n{0}", "Close"
    )
    model = ScriptedModel(search("editor"), reply)
    page = visit(opened({"fix.md": steps}), model=model, strategy="agent", checks=[slow_on_the_second])
    send(page, "How do I mend the editor?")
    expect(page.locator(".turn > .prose li")).to_contain_text(["Close the editor first"])
    gates[0].set()
    expect(page.locator(".answer .prose li")).to_have_count(2)
    assert clipboard(page.get_by_role("button", name="Copy the code")) == "reboot --now"


def test_quotations_behind_a_figure_are_not_called_a_models_advice(company, visit):
    turn = ask(visit(company), "What is the average rating?")
    expect(turn.locator(".prose")).to_contain_text("so leave those out")
    expect(turn.locator(".own, .caveats")).to_have_count(0)


def test_a_refusal_and_a_conflict_do_not_look_like_answers_and_the_refusal_becomes_a_gap(company, visit):
    page = visit(company)
    refusal = ask(page, "When do my stock options vest?")
    expect(refusal.locator(".refused .verdict")).to_have_text("Not in the documents")
    expect(refusal.get_by_text("checked against")).to_have_count(0)
    conflict = ask(page, "What is the minimum password length?")
    expect(conflict.locator(".differing")).to_contain_text("The sources differ")
    expect(conflict.locator(".sources bdi")).to_have_count(2)
    grounds = page.locator(".refused, .differing, .conflict").evaluate_all(
        "all => all.map((each) => getComputedStyle(each).backgroundColor)"
    )
    assert len(set(grounds)) == 3
    go(page, "Gaps")
    expect(page.locator(".gaps h2")).to_have_text(["When do my stock options vest?"])


@pytest.mark.parametrize(("confidence", "warnings"), [(0.2, 1), (0.6, 0)])
def test_a_doubtful_answer_says_so_before_it_is_read(company, visit, confidence, warnings):
    page = visit(company, model=ScriptedModel(search("carry over"), good()), strategy="agent")

    def with_confidence(route):
        body = re.sub(r'"confidence": [\d.]+', f'"confidence": {confidence}', route.fetch().text())
        route.fulfill(body=body, content_type="text/event-stream")

    page.route("**/api/ask", with_confidence)
    turn = ask(page, QUESTION)
    expect(turn.locator("footer")).to_contain_text(f"Confidence {confidence:.0%}")
    expect(turn.locator(".answer > :first-child", has_text="Low confidence")).to_have_count(warnings)
    assert clipboard(turn.get_by_role("button", name="Copy")).count("Low confidence") == warnings


def test_a_refusal_opens_the_pages_that_came_closest(company, visit):
    page = visit(company, model=ScriptedModel(search("carry over"), says("NOT FOUND")), strategy="agent")
    refusal = ask(page, "Can I sell my leave?").locator(".refused")
    refusal.get_by_role("button", name="leave.md").click()
    expect(page.locator("#source mark")).to_have_text(RULE)
    expect(refusal.locator(".mark")).to_have_count(0)


def test_a_question_in_a_conversation_that_was_deleted_elsewhere_can_start_a_new_one(company, visit):
    model = ScriptedModel(search("carry over"), good(), search("carry over"), good())
    page = visit(company, model=model, strategy="agent")
    ask(page, QUESTION)
    company.runs.erase()
    expect(ask(page, CARRY).get_by_role("alert")).to_contain_text("This conversation has been deleted")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".turn").last.locator(".prose")).to_contain_text(GOOD)


def test_steps_appear_before_the_answer_and_what_no_source_says_is_marked(company, visit):
    gate = threading.Event()
    reply = says(GOOD + " {}. So plan your holidays early.", "Up to 5")
    page = visit(company, model=ScriptedModel(search("carry over"), held(reply, gate)), strategy="agent")
    try:
        send(page, QUESTION)
        expect(page.locator(".steps li").last).to_contain_text("Searched for carry over", use_inner_text=True)
        expect(page.locator(".answer")).to_have_count(0)
    finally:
        gate.set()
    expect(page.locator(".own")).to_have_text("So plan your holidays early. (not from a source)")
    expect(page.locator(".answer footer")).to_contain_text("1 of 2 sentences checked")
    expect(page.locator(".steps .log")).to_be_hidden()


def test_a_sentence_that_failed_its_checks_is_nowhere_on_the_page(company, visit):
    model = ScriptedModel(search("carry over"), says("You can carry over 77 days {}.", "Up to 5"), repeat=True)
    page = visit(company, model=model, strategy="agent")
    expect(ask(page, QUESTION).locator(".verdict")).to_have_text("No answer passed the checks")
    assert "77 days" not in page.content()


def test_a_failed_model_or_a_lost_server_is_not_shown_as_a_refusal_and_can_be_tried_again(company, visit):
    model = ScriptedModel(ModelError("it is down."), search("carry over"), good())
    page = visit(company, model=model, strategy="agent")
    page.route("**/api/ask", lambda route: route.abort(), times=1)
    expect(ask(page, QUESTION).get_by_role("alert")).to_contain_text("The server cannot be reached")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".answer.failed .verdict")).to_have_text("The model failed")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".prose")).to_contain_text(GOOD)
    expect(page.locator(".turn")).to_have_count(1)


def test_a_question_past_the_limit_is_kept_in_the_box_and_a_query_is_refused_in_plain_words(company, visit):
    page = visit(company)
    send(page, "why " * 1001)
    expect(page.get_by_text("A question may have 4,000 characters.")).to_be_visible()
    expect(page.get_by_role("textbox", name="Question")).to_have_value("why " * 1001)
    expect(page.locator(".turn")).to_have_count(0)
    actions.search(page, "why " * 1001)
    expect(page.locator("#hits .failure p")).to_have_text("The query is too long. It can have 4,000 characters.")


def test_a_conversation_is_listed_can_be_continued_and_can_be_deleted(company, visit):
    page = visit(company)
    ask(page, "How long is parental leave?")
    go(page, "New conversation")
    expect(page.locator(".turn")).to_have_count(0)
    go(page, "How long is parental leave?")
    expect(page.locator(".prose")).to_contain_text("16 weeks")
    expect(ask(page, "Can it be split?").locator(".prose")).to_contain_text("two blocks")
    assert [each.turns for each in company.runs.conversations()] == [2]

    history = page.get_by_role("region", name="History")
    history.get_by_role("link").hover()
    history.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(history.get_by_role("link")).to_have_count(0)
    expect(page.locator(".turn")).to_have_count(0)
    assert company.runs.list() == []
    page.goto(page.url.partition("#")[0] + "#/ask?conversation=0123456789")
    expect(page.get_by_text("There is no such conversation")).to_be_visible()
