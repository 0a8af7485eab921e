from page.actions import ask
from playwright.sync_api import expect
from source_servers import Site

from citewell.testing import ScriptedModel, answer


def test_a_citation_of_a_web_page_links_to_it(opened, visit, tmp_path):
    library = opened()
    with Site(tmp_path / "site") as site:
        site.write({"leave.html": "<p>Staff get 25 days of leave."})
        library.add_source("wiki", f"{site.url}/leave.html")
    (hit,) = library.search("leave", mode="keyword", rerank=False)
    page = visit(library, model=ScriptedModel(answer(f"Staff get 25 days of leave [{hit.id}].")), strategy="whole")
    ask(page, "How much leave?").get_by_role("button", name="Source 1").first.click()
    link = page.get_by_role("complementary", name="Source").get_by_role("link", name=f"{site.url}/leave.html")
    expect(link).to_have_attribute("href", f"{site.url}/leave.html")
