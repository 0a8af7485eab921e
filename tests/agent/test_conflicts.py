import pytest

from citewell.testing import ScriptedModel, answer, search

QUESTION = "How many days of annual leave do employees get?"


def policy(days, date=None, title="Annual leave"):
    front = f"---\ndate: {date}\n---\n" if date else ""
    return f"{front}# {title}\n\nEmployees get {days} days of paid annual leave a year.\n"


@pytest.mark.parametrize(("old", "new"), [("a.md", "b.md"), ("b.md", "a.md")])
def test_the_newer_source_comes_first_and_both_are_shown(library_of, old, new):
    result = library_of({old: policy(20, "2021-01-04"), new: policy(25, "2024-02-01")}).ask(QUESTION)
    assert [citation.source for citation in result.citations] == [new, old]
    assert "25" in result.short and result.text.index("25 days") < result.text.index("20 days")
    (caveat,) = result.caveats
    assert caveat.index("(2024-02-01) says 25 days") < caveat.index("(2021-01-04) says 20 days")
    assert caveat.endswith("The first is newer.")


def test_an_authoritative_collection_beats_a_newer_page(library_of):
    files = {"hr/leave.md": policy(20, "2021-01-04"), "wiki/leave.md": policy(25, "2024-02-01")}
    files["citewell.toml"] = '[collections.hr]\npaths = ["hr/**"]\nauthoritative = true\n'
    result = library_of(files).ask(QUESTION)
    assert [citation.source for citation in result.citations] == ["hr/leave.md", "wiki/leave.md"]
    assert "authoritative" in result.caveats[0]


def test_a_rule_that_depends_on_who_asks_is_shown_both_ways_unless_the_question_says(library_of):
    library = library_of({"fr.md": policy(25, title="Leave in France"), "ca.md": policy(15, title="Leave in Canada")})
    either = library.ask(QUESTION)
    assert "25 days" in either.text and "15 days" in either.text and "who is asking" in either.caveats[0]
    one = library.ask("How many days of annual leave do employees in Canada get?")
    assert ([citation.source for citation in one.citations], one.caveats) == (["ca.md"], [])


def test_a_chat_model_that_cites_the_old_figure_gets_the_new_one_put_first(library_of):
    library = library_of({"old.md": policy(20, "2021-01-04"), "new.md": policy(25, "2024-02-01")})
    old = next(hit.id for hit in library.search(QUESTION) if hit.source == "old.md")
    model = ScriptedModel(search(QUESTION), answer(f"Employees get 20 days of paid annual leave a year [{old}]."))
    result = library.ask(QUESTION, model=model, strategy="agent")
    assert result.text.startswith("25 days.") and "20 days" in result.text
    assert [citation.source for citation in result.citations] == ["new.md", "old.md"]
    assert result.caveats[0].startswith("The sources differ")


def test_min_confidence_holds_for_a_chat_model_too(handbook):
    model = ScriptedModel(search("carry over"), answer("You can carry over 5 unused days of leave [1]."))
    result = handbook.ask("Can I roll over vacation?", model=model, strategy="agent", min_confidence=1)
    assert (result.abstained, result.stop) == (True, "not_found") and "confidence" in result.caveats[0]
