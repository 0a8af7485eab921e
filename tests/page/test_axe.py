"""axe-core finds no serious fault in any view. With CITEWELL_TEST_PICTURES, a picture of each is saved there."""

import os
from pathlib import Path

import pytest
from page.actions import CARRY, GROWTH, ask, go, search, sign_in
from playwright.sync_api import expect

AXE, PICTURES = map(os.environ.get, ("CITEWELL_TEST_AXE", "CITEWELL_TEST_PICTURES"))
FAULTS = """async () => {
    const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
}"""
# Each colour scheme and each width is seen once. For the pictures, so is every pair of them.
SCREENS = [(False, True), (True, False), *([(False, False), (True, True)] if PICTURES else [])]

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


@pytest.mark.parametrize(("phone", "dark"), SCREENS)
def test_no_view_has_a_serious_fault(company, visit, phone, dark):
    page = visit(company, phone=phone, dark=dark)
    check, faults = checker(page, f"{'phone' if phone else 'wide'}-{'dark' if dark else 'light'}")
    check("empty", ".subjects a")
    ask(page, "When do my stock options vest?")
    check("refusal", ".refused")
    go(page, "New conversation")
    turn = ask(page, GROWTH)
    check("chart", ".chart img")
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
