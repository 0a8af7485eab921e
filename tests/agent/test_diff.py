"""`diff` finds every change and nothing else, and shows a caller no version of what is closed now."""

import random
import textwrap
import threading

import pytest
from hashed_library import InProcess, hashed_library
from ingest_files import pdf

from citewell import Caller
from citewell.errors import ModelError, NotFoundError, UsageError
from citewell.testing import ScriptedModel, answer

LEAVE = """# Leave

## Carry-over

You can carry over 5 days. They expire on 31 March. Ask your manager first.

## Sickness

Staff may tell their manager by phone. A note is welcome.

## Parking

The garage has bicycle racks near the lift.
"""
EDITED = """# Leave

## Parking

The garage has bicycle racks near the stairs.

## Carry-over

You can carry over 10 days. They expire
on 31 March.   Ask your **manager** first.

## Sickness

Staff must tell their manager by phone.

Flu shots are free every autumn.
"""
SAM = Caller("sam", ["staff"])


@pytest.fixture
def library(tmp_path):
    (tmp_path / "docs").mkdir()
    with hashed_library(tmp_path / "docs", tmp_path / "index", executor=InProcess()) as opened:
        yield opened


def save(library, files):
    for source, content in files.items():
        path = library.folder / source
        path.parent.mkdir(exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    library.sync()


def between(library, old, new, suffix="md", **options):
    save(library, {f"a.{suffix}": old, f"b.{suffix}": new})
    return library.diff(f"a.{suffix}", f"b.{suffix}", **options)


def test_figures_come_first_then_obligations_and_both_sides_are_cited(library):
    found = between(library, LEAVE, EDITED)
    assert found.text.startswith("There are 5 changes from a.md to b.md: 3 edited, 1 added, 1 removed [1].")
    assert (
        '- Carry-over: "5 days" became "10 days".\n'
        '  - Before: "You can carry over 5 days." [2]\n'
        '  - After: "You can carry over 10 days." [3]'
    ) in found.text
    order = ['"10 days"', '"may" became "must"', '"lift" became "stairs"', 'removed "A note', 'added "Flu shots']
    assert [found.text.index(each) for each in order] == sorted(found.text.index(each) for each in order)
    assert [(each.source, each.quote) for each in found.citations[1:3]] == [
        ("a.md", "You can carry over 5 days."),
        ("b.md", "You can carry over 10 days."),
    ]


def test_a_version_is_compared_with_the_last_one_that_differs(library):
    save(library, {"leave.md": LEAVE})
    save(library, {"leave.md": EDITED})
    save(library, {"other.md": "Lunch is at noon."})
    found = library.diff("leave.md", record=True)
    assert (found.value, found.citations[1].place) == (5, "leave.md (version 1) > Leave > Carry-over")
    for citation in found.citations[1:]:
        assert library.read("leave.md", at=citation.version)[slice(*citation.span)] == citation.quote
    assert library.diff("leave.md", since_version=2).short == "no change"
    assert library.diff("other.md", since_version=1).text.endswith("- Added: other.md [2]")
    assert not library.runs.rerun(found.run_id).changed


@pytest.mark.parametrize("seed", range(6))
def test_moving_and_rewrapping_is_no_change_and_hides_none(library, seed):
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices("abcdefghij", k=6)) for _ in range(60)]
    said = [f"Rule {' '.join(chance.choices(vocabulary, k=12))} ends." for _ in range(60)]

    def page():
        paragraphs = [" ".join(said[at : at + 3]) for at in range(0, 60, 3)]
        chance.shuffle(paragraphs)
        return "\n\n".join(textwrap.fill(each, chance.randint(50, 90)) for each in paragraphs)

    old, edited = page(), chance.sample(range(60), seed)
    for at in edited:
        said[at] = said[at].replace("ends", "begins")
    found = between(library, old, page(), "txt" if seed % 2 else "md")
    assert found.value == seed == found.text.count('"ends" became "begins"')


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (
            "Gold plan\n\nIt costs $30.\n\nSilver plan\n\nIt costs $20.",
            "Gold plan\n\nIt costs $20.\n\nSilver plan\n\nIt costs $30.",
            "2 edited",
        ),
        (
            "## Gold\n\nSupport is by phone at night.\n\n## Silver\n\nSupport is by mail at night.",
            "## Gold\n\nSupport is by mail at night.\n\n## Silver\n\nSupport is by phone at night.",
            "2 edited",
        ),
        ("The margin was 3.5% then.", "The margin was -3.5% then.", '"-3.5%"'),
        ("The fee is $1,000 a year.", "The fee is €1,000 a year.", '"$1,000" became "€1,000"'),
        ("It opens on 3 May 2031.", "It opens on 3 June 2031.", '"3 May 2031" became "3 June 2031"'),
        ("Pets are allowed inside.", "Pets are not allowed inside.", '"not" is new'),
        ("2.5 GB is the limit.", "3.5 GB is the limit.", '"2.5 GB" became "3.5 GB"'),
        ("Pay in cash. Keep a copy.", "Pay in cash. ~~Keep a copy.~~", 'removed "Keep a copy."'),
        ("| Plan | Fee |\n|-|-|\n| A | 5 |\n| B | 7 |", "| Plan | Fee |\n|-|-|\n| B | 7 |\n| A | 6 |", "1 edited ["),
        ("4.1 Pay on time.\n\n4.2 Be kind.", "4.1 Sign it.\n\n4.2 Pay on time.\n\n4.3 Be kind.", ": 1 added ["),
        ("1. Wash it\n2. Dry it", "- Dry it\n- Wash it", "no change"),
        ('It is "ours" - really.', "It is “ours” – really.", "no change"),
        ("年假为十天。病假为五天。", "年假为十二天。病假为五天。", "1 edited"),
    ],
)
def test_what_counts_as_a_change(library, old, new, says):
    assert says in between(library, old, new).text


def test_a_sentence_that_a_page_end_cuts_is_no_change(library):
    whole = pdf(["Notice must be given in writing to the office manager."])
    cut = pdf(["Notice must be given in writing"], ["to the office manager."])
    assert between(library, whole, cut, "pdf").short == "no change"


def test_records_are_compared_whole(library):
    found = between(library, "who,state\nann,open\nbo,shut\n", "who,state\nbo,open\ncy,new\nann,shut\n", "csv")
    assert "2 edited, 1 added" in found.text


def test_an_item_under_another_heading_is_pointed_out(library):
    page = "## Allowed\n\n- Cats\n{}\n\n## Forbidden\n\n- Snakes\n{}"
    found = between(library, page.format("- Dogs", ""), page.format("", "- Dogs"))
    assert (found.value, 'from "Allowed" to "Forbidden"' in found.caveats[0]) == (0, True)


def test_a_folder_lists_new_removed_and_renamed_documents_and_text_that_went_to_another(library):
    moving = "Visitors sign the book at the desk."
    save(library, {"hr/leave.md": LEAVE, "hr/old.md": "Fax us.", "hr/a.md": f"Hi.\n\n{moving}", "hr/b.md": "Bye."})
    renamed = {"hr/leave.md": None, "hr/time-off.md": LEAVE.replace("5 days", "6 days")}
    save(library, renamed | {"hr/old.md": None, "hr/new.md": "Mail in.", "hr/a.md": "Hi.", "hr/b.md": f"Bye. {moving}"})
    found = library.diff("hr")
    assert "1 edited, 1 document added, 1 document removed, 1 document renamed" in found.text
    assert f'- From hr/a.md: "{moving}"' in found.text


def test_two_folders_are_paired_by_the_paths_inside_them(library):
    save(library, {"v1/a.md": "Fees are $5.", "v1/b.md": "Be kind.", "v2/a.md": "Fees are $6.", "v2/b.md": "Be kind."})
    assert library.diff("v1", "v2").value == 1


@pytest.mark.parametrize(
    "closing", [{"citewell.toml": '[access]\n"leave.md" = ["hr"]\n'}, {"leave.md": f"---\naccess: hr\n---\n{EDITED}"}]
)
def test_what_is_closed_now_is_closed_in_every_version_and_run(library, closing):
    save(library, {"leave.md": LEAVE, "open.md": "Lunch is at noon."})
    save(library, {"leave.md": EDITED})
    run = library.diff(".", caller=SAM, record=True).run_id
    assert "5 days" in library.runs.get(run, caller=SAM).answer.text
    save(library, closing)
    assert library.runs.list(caller=SAM) == []
    assert library.diff(".", since_version=1, caller=SAM).short == "no change"
    with pytest.raises(NotFoundError):
        library.diff("leave.md", since_version=1, caller=SAM)


def test_a_run_is_hidden_once_a_document_that_it_shows_as_removed_is_closed(library):
    save(library, {"hr/plan.md": "Ten posts will go.", "open.md": "Lunch is at noon."})
    save(library, {"hr/plan.md": None})
    library.diff(".", caller=SAM, record=True)
    assert len(library.runs.list(caller=SAM)) == 1
    save(library, {"citewell.toml": '[access]\n"hr/**" = ["hr"]\n'})
    assert library.runs.list(caller=SAM) == []


def test_pruning_a_version_erases_the_runs_that_quote_it(library):
    save(library, {"leave.md": LEAVE})
    save(library, {"leave.md": EDITED})
    library.diff("leave.md", record=True)
    library.prune()
    assert library.runs.list() == []
    assert library.diff("leave.md").text == "No earlier version of leave.md that is kept differs from this one."


def test_a_chat_model_explains_but_adds_no_change(library):
    reply = """- You can now carry over 10 days [1].
    - You can now carry over 45 days [1].
    - Staff tell their manager by phone [2].
    - The canteen has closed.
    - The canteen is open for 10 days [9]."""
    found = between(library, LEAVE, EDITED, model=ScriptedModel(answer(reply)))
    listed, explained = found.text.split("\n\n### In the model's words\n\n")
    assert (listed, found.value) == (library.diff("a.md", "b.md").text, 5)
    assert explained == "- You can now carry over 10 days [8]."


def test_the_changes_are_listed_when_the_model_fails(library):
    found = between(library, LEAVE, EDITED, model=ScriptedModel(ModelError("down")))
    assert (found.value, found.caveats) == (5, ["The model did not reply, so the changes are not explained."])


def test_it_can_be_cancelled(library):
    cancel = threading.Event()
    assert between(library, LEAVE, EDITED, cancel=cancel, on_step=lambda step: cancel.set()).stop == "cancelled"


@pytest.mark.parametrize(
    ("arguments", "options", "says"),
    [
        (("a.md", "none.md"), {}, "no document or folder 'none.md'"),
        (("",), {}, "name a document"),
        (("../a.md",), {}, "inside the folder"),
        (("a.md", "a.md"), {"since_version": 1}, "not with both"),
        (("a.md",), {"since_version": "1"}, "number of a version"),
        (("a.md",), {"since_version": 7}, "earlier than 1"),
    ],
)
def test_a_slip_is_named(library, arguments, options, says):
    save(library, {"a.md": LEAVE})
    with pytest.raises(UsageError, match=says):
        library.diff(*arguments, **options)
