"""The built-in planner claims no more than its quotation."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import Library
from citewell.agent.planners.extractive.short_answers import locate, with_its_measure
from citewell.agent.planners.extractive.yes_no import missing_name

FILES = {
    "tls.md": "# Skiff\n\nSkiff is a mail server that supports TLS 1.2.\n\n## Storage\n\nSkiff supports NFS.",
    "overtime.md": "# Overtime\n\nDrivers get overtime, but may not work more than 9 hours of overtime a week.",
    "lab.md": "# Laboratory\n\nDo not bring any of these into the laboratory:\n\n- Cameras\n- Food\n- Magnets\n",
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    root = tmp_path_factory.mktemp("claims")
    for name, text in FILES.items():
        (root / name).write_text(text, encoding="utf-8")
    with Library.open(root, index=tmp_path_factory.mktemp("claims-index") / "index") as library:
        yield library


@pytest.mark.parametrize(
    "question", ["Does Skiff support TLS 1.3?", "Does Skiff support WebDAV storage?", "does skiff support calendars?"]
)
def test_a_neighbouring_fact_gives_no_verdict(library, question):
    answer = library.ask(question, min_confidence=0)
    assert answer.short is None and answer.text.startswith('"Skiff') and answer.confidence < 0.5
    assert "could not tell a yes or a no" in answer.caveats[0]


def test_the_very_thing_that_was_asked_gives_one(library):
    assert library.ask("Does Skiff support TLS 1.2?").text.startswith('Yes. "Skiff is a mail server')


def test_an_item_is_quoted_with_the_line_that_it_completes(library):
    lines = library.ask("Can I bring food into the laboratory?", min_confidence=0).text.splitlines()
    assert '"Do not bring any of these into the laboratory:" [1]' in lines and '- "Food" [1]' in lines
    assert not lines[0].startswith("Yes")


def test_words_that_a_negation_governs_are_no_headline(library):
    answer = library.ask("How many hours of overtime can a driver work?")
    assert answer.short is None and answer.text.startswith('"Drivers get overtime, but may not')


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("Is IPv6 supported?", "IPv6"),
        ("Does it run on Python 3.13?", "3.13"),
        ("Does it run on Windows?", "Windows"),
        ("Does Skiff run on Python 3.12 over IPv4?", None),
        ("Can I keep it for 10 days?", None),
    ],
)
def test_names_and_identifiers_are_matched_exactly(question, missing):
    assert missing_name(question, "It runs on Python 3.12, over IPv4.", {"skiff"}) == missing


@pytest.mark.parametrize(
    ("read", "text", "spelled"),
    [
        ("Tom Dvok", "It is led by Tomáš Dvořák.", "Tomáš Dvořák"),
        ("ssl.c", "It is raised in _ssl.c, at line 4.", "_ssl.c"),
        ("force", "Pass --force to overwrite.", "--force"),
        ("init", "Define __init__ first.", "__init__"),
        ("5 degrees", "Keep it at -5 degrees.", "-5 degrees"),
        ("3.9", "It needs Python 3.9+.", "3.9+"),
        ("500", "From 1,500 it fell to 500.", "500"),
        ("SSD (also gp2", "Use SSD (also gp2 volumes) here.", "SSD (also gp2 volumes)"),
    ],
)
def test_a_headline_has_the_sources_own_characters(read, text, spelled):
    start, end = locate(read, text)
    assert (start, text[start:end]) == (text.rindex(spelled), spelled)


def test_a_bare_number_gets_its_limit_and_unit():
    text = "Of 25, up to 5 days may be carried over."
    assert text[slice(*with_its_measure(*locate("5", text), text))] == "up to 5 days"


@given(st.text("aZ 5.,(-_)é$\n", max_size=12), st.text("aZ 5.,(-_)é$\n", max_size=40))
def test_what_is_located_has_the_readers_letters(span, text):
    if place := locate(span, text):
        letters = iter(text[slice(*place)].lower())
        assert all(letter in letters for letter in span.lower() if letter.isalnum())
