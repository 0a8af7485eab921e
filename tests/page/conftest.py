import os
import shutil
import threading
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest
from hashed_fixtures import opened  # noqa: F401
from ingest_files import pdf
from playwright.sync_api import expect, sync_playwright
from served import running
from starlette.responses import JSONResponse
from starlette.routing import Route

from citewell import Library
from citewell.server import create_app

EXAMPLES = Path(__file__).parents[2] / "examples"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 90_000
DESK = {"viewport": {"width": 1360, "height": 820}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


# Playwright keeps an event loop running in this thread, which must be gone before other modules start their own.
@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which(os.environ.get("CITEWELL_TEST_CHROMIUM", ""))):
        pytest.skip("needs a browser: set CITEWELL_TEST_CHROMIUM to Chromium's command or path")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as launched:
        yield launched


@pytest.fixture(scope="session")
def _company(tmp_path_factory, _no_user_settings):
    root = tmp_path_factory.mktemp("page") / "company"
    shutil.copytree(EXAMPLES / "handbook", root)
    shutil.copytree(EXAMPLES / "analyst", root / "hires")
    (root / "wiki.md").write_text("# Passwords\n\nA password must be at least 8 characters long.\n")
    (root / "setup.exe").write_bytes(b"MZ")
    parking = ["Drivers use the north gate.", "A parking permit costs 35 euros a month."]
    (root / "site.pdf").write_bytes(pdf(["The canteen opens at noon."], parking, ["Bicycles go in the shed."]))
    with Library.open(root, index=root.with_name("index")) as library:
        yield library


@pytest.fixture
def company(browser, _company):
    """The examples, with a PDF, a page that disagrees and a file that is skipped. It starts with no history."""
    _company.runs.erase()
    return _company


@pytest.fixture
def visit(browser, opened, library_of):  # noqa: F811
    """Serve a library and open the page. The test fails if the page throws, breaks its policy or calls another host.

    It asks for the fixtures that open libraries so that they are closed only after the server has stopped.
    Suggested questions cost seconds, so the page gets none unless they are asked for.
    """
    faults = []

    def open_page(library, *, phone=False, dark=False, suggestions=False, through=nullcontext, **options):
        app = create_app(library, **{"watch": False} | options)
        if not suggestions:
            app.router.routes.insert(0, Route("/api/suggestions", lambda request: JSONResponse([])))
        url = stack.enter_context(through(stack.enter_context(running(app))))
        # With no GPU, a spinner takes more of the processor than the server does.
        look = {"color_scheme": "dark" if dark else "light", "reduced_motion": "reduce"}
        context = browser.new_context(**(PHONE if phone else DESK), **look)
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        context.expose_function("reportViolation", faults.append)
        context.add_init_script(
            "addEventListener('securitypolicyviolation', (e) => reportViolation(e.violatedDirective))"
        )
        page = context.new_page()
        own = (f"{url}/", "blob:", "data:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(f"{url}/")
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


@pytest.fixture
def gates(visit):
    """Two events for `held`, which are set before the server stops."""
    yield (events := (threading.Event(), threading.Event()))
    for event in events:
        event.set()
