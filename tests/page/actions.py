"""What a person does on the page."""

from playwright.sync_api import expect

CARRY = "How much vacation can I roll over?"
RULE = "Up to 5 unused days of annual leave may be carried over and must be taken by 31 March."
GROWTH = "What was revenue growth last quarter, and what does revenue mean?"
PLANS = ["Premium monthly", "Premium annual", "Basic monthly", "Premium monthly"] * 3
ACCOUNTS = {"accounts.csv": "account,plan,fee\n" + "".join(f"A{n},{plan},{10 + n}\n" for n, plan in enumerate(PLANS))}
PREMIUM = "How many accounts are premium?"


def held(turn, gate):
    """A model's turn that waits for `gate`."""

    def wait(request):
        assert gate.wait(600)
        return turn(request)

    return wait


def poll(page):
    """Come back to the tab, which makes it ask for the server's status at once."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def send(page, question):
    box = page.get_by_role("textbox", name="Question")
    box.fill(question)
    box.press("Enter")


def ask(page, question):
    """Return the turn once it is over."""
    send(page, question)
    turn = page.locator(".turn").last
    expect(turn.locator(".question")).to_have_text(question)
    expect(turn).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("#history .spinner")).to_have_count(0)
    return turn


def go(page, place):
    if page.viewport_size["width"] < 800:
        page.get_by_role("button", name="Menu").click()
    page.get_by_role("navigation").get_by_role("link", name=place).click()
    expect(page.locator("#side [aria-current]")).to_contain_text(place)


def search(page, query):
    """Return the hits."""
    go(page, "Search")
    box = page.get_by_role("searchbox", name="Search the documents")
    box.fill(query)
    box.press("Enter")
    return page.locator(".hits li")


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")


def drop(page, name, content):
    expect(page.get_by_role("main")).to_be_visible()
    files = page.evaluate_handle(
        "([name, content]) => { const d = new DataTransfer(); d.items.add(new File([content], name)); return d }",
        [name, content],
    )
    page.dispatch_event("main:visible", "dragenter", {"dataTransfer": files})
    expect(page.get_by_text("Drop to add")).to_be_visible()
    page.dispatch_event("#drop", "drop", {"dataTransfer": files})


def picture_width(image):
    """Return 0 for an image that is broken."""
    return image.evaluate("image => image.decode().then(() => image.naturalWidth, () => 0)")


def clipboard(button):
    """Press a button that copies, and return what it copied."""
    page = button.page
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button.click()
    expect(page.locator(".toast")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")
