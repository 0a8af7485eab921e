"""`ask` hands a question to the job that it calls for, and leaves the others alone."""

import pytest
from hashed_library import InProcess, hashed_library

from citewell import Caller
from citewell.testing import ScriptedModel, answer

TERMS = (
    "# {} supply contract\n\nThe supplier delivers bread to the canteen each morning. The notice period is {} days.\n"
)
FILES = {
    "hr/Remote Work.md": "# Working from home\n\nEveryone may work from home on two days a week.\n",
    "hr/leave.md": "# Leave policy\n\nEveryone gets 25 days of paid leave a year.\n",
    "hr/bonus.md": "---\naccess: hr\n---\n# Bonus policy\n\nDirectors get a bonus of 30% of their salary.\n",
    "contracts/acme.md": TERMS.format("Acme", 30),
    "contracts/zenith.md": TERMS.format("Zenith", 90),
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("handover")
    for source, text in FILES.items():
        (root / "docs" / source).parent.mkdir(parents=True, exist_ok=True)
        (root / "docs" / source).write_text(text)
    with hashed_library(root / "docs", root / "index", executor=InProcess()) as opened:
        opened.sync()
        (root / "docs/hr/leave.md").write_text(FILES["hr/leave.md"].replace("25", "28"))
        opened.sync()
        yield opened


def job_of(library, question, **options):
    job = library.runs.get(library.ask(question, record=True, **options).run_id).job
    return job and (job["name"], *filter(None, job["arguments"].values()))


@pytest.mark.parametrize(
    ("question", "job"),
    [
        ("Summarise Remote Work.md", ("summarize", "hr/Remote Work.md")),
        ("Could you sum up the leave policy?", ("summarize", "hr/leave.md")),
        ("Summarize acme.md with a focus on termination", ("summarize", "contracts/acme.md", "termination")),
        ("Give me an overview of all the documents", ("summarize", ".")),
        ("What changed in the leave policy?", ("diff", "hr/leave.md")),
        ("What has changed since version 1?", ("diff", ".", 1)),
        ("How do acme.md and zenith.md differ?", ("diff", "contracts/acme.md", "contracts/zenith.md")),
        ("Compare the Acme contract with the Zenith contract", ("diff", "contracts/acme.md", "contracts/zenith.md")),
    ],
)
def test_a_request_goes_to_its_job(library, question, job):
    assert job_of(library, question) == job


@pytest.mark.parametrize(
    "question",
    [
        "What does the leave policy say about paid days?",
        "How do I write an incident report?",
        "What is the difference between leave and remote work?",
        "What changed in the Acme contract?",
    ],
)
def test_a_question_that_no_job_fits_stays_a_question(library, question):
    model = ScriptedModel(answer("NOT FOUND"), repeat=True)
    assert job_of(library, question, model=model) is None


def test_a_question_about_each_contract_is_a_grid_of_the_contracts(library):
    rows = [
        line for line in library.ask("For each contract, what is the notice period?").text.splitlines() if ".md" in line
    ]
    assert [("acme" in row and "30" in row) or ("zenith" in row and "90" in row) for row in rows] == [True, True]


def test_this_document_is_the_only_one_or_the_last_one_cited(library):
    assert "which document" in library.ask("Summarise this paper").text
    assert "28 days" in library.ask("Summarise this paper", path="hr/leave.md").text
    chat = library.chat()
    chat.ask("What changed in leave.md?")
    assert chat.ask("Summarise this document").text == '"Everyone gets 28 days of paid leave a year." [1]'


def test_it_asks_which_of_several_documents_is_meant(library):
    (acme, _) = library.ask("Summarise the supply contract").choices
    assert "30 days" in library.ask(acme.question, path=acme.path).text


@pytest.mark.parametrize("question", ["Summarise the bonus policy", "Summarise bonus.md", "What changed in bonus.md?"])
def test_a_closed_document_is_not_found(library, question):
    reply = library.ask(question, caller=Caller("sam"), min_confidence=0)
    assert not any(secret in str(reply) for secret in ("Directors", "hr/bonus.md"))


def test_a_report_needs_a_chat_model_and_is_then_researched(library):
    question = "Write a report on our supply contracts"
    assert library.ask(question).text.startswith("A report needs a chat model")
    handed, chosen = (ScriptedModel(answer("NOT FOUND"), repeat=True) for _ in range(2))
    library.ask(question, model=handed)
    library.ask(question, model=chosen, strategy="research")
    assert handed.requests[0] == chosen.requests[0]
