"""An answer from a page that no longer holds says so, whoever wrote it."""

import pytest

from citewell import Caller
from citewell.testing import ScriptedModel, answer, search

FILES = {
    "cars_v1.md": "# Cars\n\nThe mileage rate is 20 pence.\n\n## Parking\n\nThe garage closes at midnight.",
    "cars_v2.md": "---\naccess: [fleet]\n---\n# Cars\n\nThe mileage rate is 45 pence.",
    "fax.md": "---\ndeprecated: true\n---\n# Fax\n\nThe fax machine is in room 12.",
}


@pytest.fixture
def library(library_of):
    return library_of(FILES)


def test_the_successor_answers_where_it_can(library):
    said = library.ask("What is the mileage rate?")
    assert "45 pence" in said.text[:60]
    assert said.citations[0].source == "cars_v2.md"


def test_a_successor_in_other_words_answers_before_the_page_that_it_replaces(library_of):
    old = "---\nsuperseded_by: driving.md\n---\n# Mileage rate\n\nThe mileage rate is 20 pence."
    library = library_of({"rate.md": old, "driving.md": "# Driving\n\nDrivers may claim 45 pence for each mile."})
    said = library.ask("What is the mileage rate?")
    assert said.citations[0].source == "driving.md"


def test_an_answer_from_a_deprecated_page_says_so(library):
    said = library.ask("Where is the fax machine?")
    assert "room 12" in said.text
    assert "fax.md is marked as deprecated, so it may be out of date." in said.caveats


@pytest.mark.parametrize(("groups", "told"), [(["fleet"], True), (["staff"], False)])
def test_a_chat_models_answer_names_the_successor_only_to_those_who_may_see_it(library, groups, told):
    id = library.search("When does the garage close?")[0].id
    model = ScriptedModel(search("When does the garage close?"), answer(f"The garage closes at midnight [{id}]."))
    said = library.ask("When does the garage close?", model=model, caller=Caller("sam", groups))
    assert "midnight" in said.text
    assert ("cars_v1.md has been replaced by cars_v2.md, so it may be out of date." in said.caveats) == told
    assert ("cars_v2" in repr(said)) == told
