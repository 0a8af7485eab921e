"""Questions about the sources themselves get exact answers, and no other question is taken for one."""

import pytest

from citewell import Caller, Library
from citewell.agent.planners.extractive.inventory_questions import inventory_question
from citewell.models import Models

FILES = {
    **{f"memos/m{n}.md": f"# Memo {n}\n\nThe roof leaks." + " We rang Quillon." * (n % 3) for n in range(12)},
    "legal/lease.md": "# Lease\n\nQuillon holds the deposit. It is a force majeure clause.",
    "legal/secret.md": "---\naccess: [legal]\n---\n# Dispute\n\nWe will sue Quillon.",
}
MEMOS = sorted(f"memos/m{n}.md" for n in range(12) if n % 3)
STAFF = Caller("sam", ["staff"])


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("inventory")
    for source, text in FILES.items():
        (root / "folder" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "folder" / source).write_text(text)
    with Library.open(root / "folder", index=root / "index") as opened:
        yield opened


def test_every_source_with_the_text_is_listed_and_cited(library):
    said = library.ask("Which documents mention Quillon?")
    assert (said.short, said.value) == ("10 documents", 10)
    assert "- memos/m2.md: 2 times" in said.text
    cited = [citation for citation in said.citations if citation.kind == "passage"]
    assert [citation.source for citation in cited] == ["legal/lease.md", "legal/secret.md", *MEMOS]
    assert all(library.read(each.source)[slice(*each.span)] == each.quote and "Quillon" in each.quote for each in cited)


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many documents are there?", 14),
        ("List all the files", 14),
        ("How many files are in the legal folder?", 2),
        ("List the files in the memos folder", 12),
        ("How many memos mention Quillon?", 8),
        ('Which files contain "force majeure"?', 1),
        ("How many documents mention Zanzibar?", 0),
    ],
)
def test_sources_are_counted(library, question, count):
    assert library.ask(question).value == count


def test_a_text_that_no_source_has_is_a_refusal_that_says_so(library):
    said = library.ask("Which documents mention Zanzibar?")
    assert (said.abstained, said.text) == (True, 'No document mentions "Zanzibar".')


def test_only_what_the_caller_may_see_and_the_filters_pass_is_counted(library):
    said = library.ask("Which documents mention Quillon?", caller=STAFF)
    assert said.value == 9
    assert "secret" not in repr(said)
    assert library.ask("How many documents are there?", caller=STAFF, path="legal").value == 1


def test_rows_of_a_table_are_not_counted_as_files(library_of):
    library = library_of({"invoices/a.md": "Paid.", "invoices/invoices.csv": "id,sum\n1,5\n2,6\n3,7\n"})
    assert all(step.tool != "source_inventory" for step in library.ask("How many invoices are there?").steps)


@pytest.mark.parametrize(
    "question",
    [
        "How many documents must I bring for the I-9?",
        "Which documents do I need for a visa?",
        "How many files can I attach to a ticket?",
        "What does the lease say about Quillon?",
        "Which plans include dental cover?",
        "Where is the first aid kit?",
        "How many people work here?",
        "Which files does the installer change?",
    ],
)
def test_an_ordinary_question_is_not_taken(question):
    assert inventory_question(question, Models()) is None
