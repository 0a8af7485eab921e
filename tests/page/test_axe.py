"""axe-core finds no serious fault in any view. With CITEWELL_TEST_PICTURES, a picture of each is saved there."""

import os
from pathlib import Path

import pytest
from agent_scripts import CLOSED, GOOD, QUESTION, good, says
from page.actions import ACCOUNTS, CARRY, GROWTH, PREMIUM, ask, go, held, search, send, sign_in
from playwright.sync_api import expect

from citewell.testing import ScriptedModel, answer

AXE, PICTURES = map(os.environ.get, ("CITEWELL_TEST_AXE", "CITEWELL_TEST_PICTURES"))
FAULTS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}"""
SCREENS = {
    "wide-light": {},
    "wide-dark": {"dark": True},
    "phone-light": {"phone": True},
    "phone-dark": {"phone": True, "dark": True},
}

pytestmark = pytest.mark.skipif(not AXE, reason="CITEWELL_TEST_AXE does not name axe-core's axe.min.js")


def checker(page, screen):
    faults = {}

    def check(name, ready):
        expect(page.locator(ready).first).to_be_visible()
        if not page.evaluate("'axe' in window"):
            page.evaluate(Path(AXE).read_text(encoding="utf-8"))
        if found := page.evaluate(FAULTS):
            faults[name] = found
        if PICTURES:
            page.screenshot(path=Path(PICTURES, f"{name}-{screen}.png"))

    return check, faults


@pytest.mark.parametrize("screen", SCREENS)
def test_no_view_has_a_serious_fault(company, visit, screen):
    page = visit(company, **SCREENS[screen])
    check, faults = checker(page, screen)
    check("empty", ".subjects a")
    ask(page, "When do my stock options vest?")
    check("refusal", ".refused")
    go(page, "New conversation")
    turn = ask(page, GROWTH)
    check("chart", ".chart img")
    if SCREENS[screen].get("phone"):
        page.get_by_role("button", name="Fit to the screen").click()
        check("fitted", ".chart.fitted")
    turn.locator(".computation summary").click()
    turn.get_by_role("button", name="Edit and run").click()
    check("sql", ".query textarea")

    go(page, "New conversation")
    page.get_by_role("button", name="choose what to ask").click()
    page.get_by_role("checkbox", name="leave.md").check()
    check("choosing", "dialog")
    page.keyboard.press("Escape")
    ask(page, CARRY).locator("blockquote").get_by_role("button").click()
    check("source", "#source mark")
    page.get_by_role("button", name="Close the source").click()
    page.get_by_role("button", name="Wrong").click()
    check("answer", ".note form")

    go(page, "Grid")
    page.get_by_label("Questions, one on each line").fill("How long must a password be?")
    page.get_by_role("button", name="choose what to ask").click()
    for name in ("security.md", "travel.md", "wiki.md"):
        page.get_by_role("checkbox", name=name).check()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Fill the grid").click()
    check("grid", "#csv:enabled")
    search(page, "hotel in Paris")
    check("search", ".hits")
    for view, ready in (("Documents", "#tables li"), ("Gaps", ".gaps"), ("Feedback", "#feedback li")):
        go(page, view)
        check(view.lower(), ready)
    assert not faults, str(faults)


@pytest.mark.parametrize("screen", SCREENS)
def test_suggestions_choices_and_added_sources_have_no_serious_fault(library_of, visit, tmp_path, screen):
    library = library_of(ACCOUNTS | {"meals.md": "# Meals\n\nThe daily meal allowance is €45 for each full day away."})
    for name in ("wiki", "archive"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "one.md").write_text("One.")
        library.add_source(name, tmp_path / name)
    library.sync()
    (tmp_path / "archive").rename(tmp_path / "gone")
    page = visit(library, suggestions=True, **SCREENS[screen])
    check, faults = checker(page, screen)
    check("suggestions", "#suggestions li + li")
    ask(page, PREMIUM)
    check("choices", ".choices")
    go(page, "Documents")
    page.get_by_role("button", name="Refresh archive").click()
    check("sources", "#added .warning")
    assert not faults, str(faults)


@pytest.mark.parametrize("screen", SCREENS)
def test_research_has_no_serious_fault_under_way_or_finished(opened, visit, gates, screen):
    plan = answer(f"Request: a report\n1. {QUESTION}\n2. Where can I park?\n3. Who pays for parking?")
    report = says(f"## Leave\n\n- {GOOD} {{}}.", "Up to 5")
    model = ScriptedModel(plan, good(), held(lambda _: answer("NOT FOUND"), gates[0]), answer("NOT FOUND"), report)
    page = visit(opened(CLOSED), model=model, **SCREENS[screen])
    check, faults = checker(page, screen)
    page.get_by_role("button", name="Research").click()
    send(page, "Write a report on leave and parking.")
    check("plan", ".plan .outcome")
    gates[0].set()
    check("report", ".answer h3")
    assert not faults, str(faults)


def test_the_check_finds_a_fault_that_is_planted_and_none_in_signing_in(opened, visit):
    library = opened({"a.md": "Text."})
    library.tokens.add("sam")
    page = visit(library)
    check, faults = checker(page, "wide-light")
    sign_in(page, "cw_wrong")
    check("sign-in", "#token[aria-invalid]")
    page.locator(".card .primary").evaluate("button => button.replaceChildren()")
    check("planted", ".card")
    assert list(faults) == ["planted"]
