"""`summarize` covers the whole of a document or a folder, and every sentence cites a passage."""

import re
import threading

import pytest
from hashed_library import InProcess, hashed_library

from citewell import Budget, Caller
from citewell.errors import NotFoundError, UsageError
from citewell.testing import ScriptedModel, answer

PAPER = """# Hedgerows and orchard yields

Institute of Field Ecology, Westmoor College. Correspondence: first.author@example.org

## Abstract

We measured whether hedgerows raise apple yields in forty orchards. Orchards with hedgerows yielded 18% more apples.

## Method

{filler}

## Cost

Planting a hedgerow costs a grower $900 a hectare, which the extra apples repay in four years.

## Conclusion

We conclude that hedgerows raise orchard yields because they shelter wild bees.

## References

Doe, J. (2011). Hedgerows, bees and apple yields in orchards. Journal of Orchard Examples, 4(2), 11-19.
"""
FILLER = "\n\n".join(f"Plot {n} was walked at dawn, and its gate was noted in the field book." for n in range(150))
FILES = {
    "paper.md": PAPER.format(filler=FILLER),
    "hr/leave.md": "# Leave\n\nEveryone gets 25 days of paid leave a year.\n",
    "hr/pay.md": "---\naccess: hr\n---\n# Pay\n\nDirectors get a bonus of 30% of their salary.\n",
    "hr/staff.csv": "name,grade\nann,3\nbo,4\n",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("summaries")
    (root / "docs/hr").mkdir(parents=True)
    for source, text in FILES.items():
        (root / "docs" / source).write_text(text)
    with hashed_library(root / "docs", root / "index", executor=InProcess()) as opened:
        opened.sync()
        yield opened


def copying(request):
    """Reply with the findings that the prompt holds, each under the number that it came with."""
    prompt = request.messages[-1].text
    notes = re.findall(r"^- .*\]$", prompt, re.M)
    passages = re.findall(r"^\[(\d+)\] .*\n(.*)", prompt, re.M)
    found = [
        f"- {text.split('. ')[-1]} [{number}]" for number, text in passages if "yield" in text and "Doe" not in text
    ]
    return answer("\n".join(notes or found))


def test_it_reaches_the_end_of_a_long_document_and_leaves_out_front_matter_and_references(library):
    summary = library.summarize("paper.md", record=True)
    assert all(fact in summary.text for fact in ("hedgerows raise apple yields", "$900", "shelter wild bees"))
    assert not any(apparatus in summary.text for apparatus in ("example.org", "Westmoor", "Doe"))
    assert summary.text.count("Plot") <= 1
    for citation in summary.citations:
        assert library.read("paper.md")[slice(*citation.span)] == citation.quote
    assert library.runs.get(summary.run_id).question == "Summarise paper.md"
    assert not library.runs.rerun(summary.run_id).changed


def test_a_focus_keeps_to_its_subject(library):
    summary = library.summarize("paper.md", focus="what planting costs")
    assert ("$900" in summary.text, "Plot" in summary.text) == (True, False)
    assert library.summarize("hr/leave.md", focus="volcanic eruptions").abstained


def test_a_folder_has_a_line_for_each_document_that_the_caller_may_see(library):
    assert "bonus" in library.summarize("hr").text
    summary = library.summarize("hr", caller=Caller("sam"))
    assert summary.text == (
        '**hr/leave.md**: "Everyone gets 25 days of paid leave a year." [1]\n\n'
        "hr/staff.csv is a table of 2 rows, with the columns name, grade [2]."
    )
    with pytest.raises(NotFoundError):
        library.summarize("hr/pay.md", caller=Caller("sam"))


def test_a_users_check_applies_to_each_quotation(library):
    assert "$900" not in library.summarize("paper.md", checks=[lambda sentence, cited: "$" not in sentence]).text


def test_a_chat_model_takes_notes_on_each_part_and_the_summary_cites_the_passages(library):
    model = ScriptedModel(copying, repeat=True, window=2000)
    summary = library.summarize("paper.md", model=model)
    parts = [step.arguments["part"] for step in summary.steps if step.tool == "read_part"]
    assert parts == list(range(1, len(model.requests))) and len(parts) > 2
    assert all(f"Plot {n} " in "".join(request.text for request in model.requests) for n in range(150))
    assert "Plot" not in model.requests[-1].text
    assert summary.text == (
        "- Orchards with hedgerows yielded 18% more apples [1].\n"
        "- We conclude that hedgerows raise orchard yields because they shelter wild bees [2]."
    )
    assert [citation.section.split()[-1] for citation in summary.citations] == ["Abstract", "Conclusion"]


def test_a_sentence_that_fails_is_written_again_from_its_passage(library):
    first = answer("- Orchards with hedgerows yielded 18% more apples [2].\n- Orchards numbered 75 [2].\n- Bees hum.")
    model = ScriptedModel(first, answer("- Yields were measured in forty orchards [2]."))
    assert library.summarize("paper.md", model=model).text == (
        "- Orchards with hedgerows yielded 18% more apples [1].\n- Yields were measured in forty orchards [1]."
    )


@pytest.mark.parametrize("reply", ["- Everyone gets 90 days of leave [1].", "- Leave is paid [7].", "No idea."])
def test_the_key_sentences_stand_in_for_a_summary_that_fails(library, reply):
    summary = library.summarize("hr/leave.md", model=ScriptedModel(answer(reply)))
    assert summary.text == '"Everyone gets 25 days of paid leave a year." [1]'
    assert summary.caveats[0] == "The model gave no summary that passed the checks."


def test_a_document_beyond_the_budget_is_shortened_first(library):
    model = ScriptedModel(copying, repeat=True)
    summary = library.summarize("paper.md", model=model, budget=Budget(tokens=1200))
    assert "shelter wild bees" in summary.text and summary.usage.input_tokens < 1200
    assert "shown its key sentences" in summary.caveats[0]


def test_cancelling_stops_it_between_parts(library):
    cancel, model = threading.Event(), ScriptedModel(copying, repeat=True, window=2000)
    summary = library.summarize(
        "paper.md", model=model, cancel=cancel, on_step=lambda step: step.tool == "read_part" and cancel.set()
    )
    assert (summary.stop, len(model.requests)) == ("cancelled", 1)


@pytest.mark.parametrize(("source", "focus"), [("none.md", None), (" ", None), (None, None), ("paper.md", 3)])
def test_a_slip_is_named(library, source, focus):
    with pytest.raises(UsageError, match=r"document|focus"):
        library.summarize(source, focus=focus)
