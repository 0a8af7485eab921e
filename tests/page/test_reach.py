"""Keyboards, screen readers, phones and the dark."""

import re

from page.actions import CARRY, GROWTH, RULE, ask, go, search
from playwright.sync_api import expect

SPILLING = """() => [document.documentElement, ...document.querySelectorAll(".scrolls, #main, #source")]
    .filter((each) => each.scrollWidth > each.clientWidth || each.getBoundingClientRect().right > 360)
    .map((each) => each.id || each.className || each.tagName)"""
UNNAMED = re.compile(r"^ *- (?:button|link|textbox|searchbox|combobox|img|heading)(?! \")", re.M)


def tab_to(page, target, key="Tab"):
    for _ in range(25):
        page.keyboard.press(key)
        if target.evaluate("target => target === document.activeElement"):
            return
    raise AssertionError(f"{key} never reached {target}")


def test_asking_reading_the_source_and_searching_need_no_mouse(company, visit):
    page = visit(company)
    box = page.get_by_role("textbox", name="Question")
    expect(box).to_be_focused()
    page.keyboard.type(CARRY)
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text(RULE)

    mark = page.locator("blockquote").get_by_role("button")
    tab_to(page, mark, "Shift+Tab")
    assert mark.evaluate("mark => getComputedStyle(mark).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(page.locator("#source mark")).to_have_text(RULE)
    expect(page.get_by_role("document", name="Text of the source")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#source")).to_be_hidden()
    expect(mark).to_be_focused()
    page.keyboard.press("/")
    expect(box).to_be_focused()
    expect(box).to_have_value("")

    tab_to(page, page.get_by_role("link", name="Search"), "Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("hotel in Paris\n")
    expect(page.locator(".hits")).to_be_visible()
    tab_to(page, page.locator(".hits button").first)
    page.keyboard.press("Enter")
    expect(page.locator("#source").get_by_role("row", name="Paris").locator("mark")).to_have_text(["Paris", "€190"])


def test_on_a_phone_no_view_scrolls_sideways_and_every_control_has_a_name(company, visit):
    page = visit(company, phone=True)

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate(SPILLING) == []
        assert UNNAMED.findall(page.locator("body").aria_snapshot()) == []

    check(".subjects a")
    ask(page, "Who is " + "Pneumonoultramicroscopic" * 6 + "?")
    check(".refused")
    go(page, "New conversation")
    ask(page, GROWTH).locator(".computation summary").click()
    check(".computation code")
    # A chart is drawn 768 pixels wide, with labels of 13.
    assert page.locator(".chart img").bounding_box()["width"] / 768 * 13 >= 11
    page.get_by_role("button", name="Fit to the screen").click()
    assert page.locator(".chart .scroller").evaluate("box => box.scrollWidth == box.clientWidth")
    assert page.locator("button.mark").first.bounding_box()["height"] >= 24
    search(page, "parking permit").first.click()
    check(".sheet img")
    page.go_back()
    expect(page.locator("#source")).to_be_hidden()
    check(".hits")
    page.locator(".hits li").first.click()
    page.get_by_role("button", name="Close the source").click()
    expect(page.locator("#source")).to_be_hidden()
    page.go_back()
    expect(page.locator("#query")).to_have_value("")
    go(page, "Gaps")
    check(".gaps")
    go(page, "Documents")
    check(".troubles")
    page.locator("#files").get_by_role("button", name="hires.csv").click()
    check(".reading table")
    assert page.locator("#source").bounding_box()["width"] == 360
    assert page.locator("#main").evaluate("covered => covered.inert")


def test_the_page_follows_the_systems_theme_until_another_is_chosen(company, visit):
    page = visit(company, dark=True)

    def is_dark():
        expect(page.get_by_role("main")).to_be_visible()
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 60

    assert is_dark()
    page.get_by_role("button", name="Switch between light and dark").click()
    assert not is_dark()
    page.reload()
    assert not is_dark()
