"""Gaps, and readers' feedback."""

from pathlib import Path

import pytest
from agent_scripts import CLOSED, GOOD, QUESTION, good
from click.testing import CliRunner
from hashed_fixtures import opened  # noqa: F401

from citewell import Caller, NotFoundError, UsageError
from citewell.cli import citewell
from citewell.evaluate import Suite, feedback_suite, run_suite
from citewell.testing import ScriptedModel, answer, search

SAM = Caller("sam", ["staff"])
GYM = "How much is the gym allowance?"


def refuse(library, question, **options):
    model = ScriptedModel(search("nothing at all"), answer("NOT FOUND"), repeat=True)
    return library.ask(question, model=model, strategy="agent", **options).run_id


def topics(library):
    return [gap.topic for gap in library.runs.gaps()]


def test_questions_that_differ_in_one_word_are_different_gaps_and_each_is_dated(opened):  # noqa: F811
    library = opened({"leave.md": GOOD})
    questions = [f"What is the {each} policy?" for each in ("pet", "gift", "dress", "car", "gym", "tips", "phone")]
    for question in [*questions, "what's the policy on pets"]:
        refuse(library, question)
    gaps = library.runs.gaps()
    assert [len(gap.runs) for gap in gaps] == [2, 1, 1, 1, 1, 1, 1]
    assert {question for gap in gaps for question in gap.questions} >= set(questions)
    assert [gap.time for gap in gaps] == [library.runs.get(gap.runs[0]).time for gap in gaps]


def test_a_gap_goes_when_a_page_answers_it_but_not_for_any_page_or_an_upload(library_of, folder):
    library = library_of({"leave.md": GOOD})
    assert library.ask(GYM).abstained
    library.upload("gym.md", b"The gym allowance is 99 euros a month.", caller=SAM)
    folder({"bikes.md": "Bicycles go in the shed."})
    library.sync()
    assert topics(library) == [GYM]
    folder({"gym.md": "# Gym\n\nThe gym allowance is 40 euros a month."})
    library.sync()
    assert topics(library) == []
    (library.folder / "gym.md").unlink()
    library.sync()
    assert topics(library) == [GYM] and len(library.runs.list()) == 1


def test_what_a_closed_file_or_another_folder_answers_is_no_gap_but_stays_one_for_its_asker(library_of):
    library = library_of(CLOSED)
    bonus = "How much is the zanzibar bonus?"
    refuse(library, bonus, caller=SAM)
    refuse(library, QUESTION, path="hr")
    assert topics(library) == []
    assert [gap.topic for gap in library.runs.gaps(caller=SAM)] == [bonus]


def test_a_dismissed_gap_comes_back_only_when_it_is_asked_again(opened):  # noqa: F811
    library = opened({"leave.md": GOOD})
    first, _ = refuse(library, GYM), refuse(library, GYM.lower())
    where = ["--index", library.index]
    assert CliRunner().invoke(citewell, ["runs", "--dismiss", first, *where]).stdout == "Dismissed the gap.\n"
    assert topics(library) == []
    again = refuse(library, GYM)
    assert [gap.runs for gap in library.runs.gaps()] == [[again]]
    answered = library.ask(QUESTION, model=ScriptedModel(search("carry over"), good()), strategy="agent")
    with pytest.raises(NotFoundError, match="is in no gap"):
        library.runs.dismiss(answered.run_id)


def test_feedback_is_the_askers_to_give_and_the_owners_to_read_and_goes_with_its_run(opened):  # noqa: F811
    library = opened({"leave.md": GOOD})
    id = refuse(library, GYM, caller=SAM)
    library.runs.rate(id, right=True, caller=SAM)
    library.runs.rate(id, right=False, note="Ask the xylophonist.", caller=SAM)
    ((run, rating),) = ((each.run, each.rating) for each in library.runs.feedback())
    assert (run.caller, rating.right, rating.note) == (SAM, False, "Ask the xylophonist.")
    assert library.runs.feedback(caller=Caller("ana")) == []
    with pytest.raises(NotFoundError):
        library.runs.rate(id, right=True, caller=Caller("ana"))
    with pytest.raises(UsageError, match="only whoever asked"):
        library.runs.rate(id, right=True)
    with pytest.raises(UsageError, match="2,000 characters"):
        library.runs.rate(id, right=True, note="x" * 2001, caller=SAM)
    library.runs.erase(id, caller=SAM)
    assert library.runs.feedback() == []
    assert not any(b"xylophonist" in file.read_bytes() for file in Path(library.index).glob("*.db"))


def test_exported_feedback_is_a_suite_that_fails_until_what_was_marked_wrong_is_mended(library_of, folder, tmp_path):
    library = library_of({"leave.md": f"{GOOD}.", "gym.md": "The gym allowance is 40 euros a month."})

    def feedback(*words):
        return CliRunner().invoke(citewell, ["feedback", *words, "--index", library.index])

    for question, verdict in (
        (QUESTION, ["--right"]),
        (GYM, ["--wrong", "--note", "It went up."]),
        ("Who founded Atlantis?", ["--right"]),
        ("When does the canteen open?", ["--wrong", "--expected", "noon"]),
    ):
        assert feedback(library.ask(question).run_id, *verdict).stdout.startswith("Marked")
    assert f"wrong  {GYM}\n  note: It went up." in feedback().stdout
    out = tmp_path / "suite.yaml"
    assert feedback("--out", str(out)).stdout.startswith("Wrote 4 cases")
    assert Suite.load(out).cases == feedback_suite(library).cases
    assert "exists" in str(feedback("--out", str(out)).exception)

    def failing():
        return {each.case.question for each in run_suite(library, out).results if not each.passed}

    assert failing() == {GYM, "When does the canteen open?"}
    folder({"gym.md": "The gym allowance is 55 euros a month.", "canteen.md": "The canteen opens at noon."})
    library.sync()
    assert failing() == set()
