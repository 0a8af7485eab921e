import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest_files import count_tokens, document, read

from citewell.ingest import Unreadable

SENTENCE = "The office opens at nine and closes when the last person leaves. "


def check(found, max_tokens=256):
    for passage in found.passages:
        own = passage.text[passage.lead :]
        assert own.strip()
        assert found.text[passage.start : passage.start + len(own)] == own
        assert len(passage.text) <= 1200
        assert count_tokens(passage.embedded_text) <= max_tokens


def test_headings_are_in_the_text_and_the_section_but_not_the_passage():
    found = document("a.md", "# Leave\n\nIntro.\n\n## Annual\n\n### Carry-over\n\nFive days.\n\n## Sick\n\nTen days.")
    assert found.title == "Leave"
    assert found.text == "Leave\n\nIntro.\n\nAnnual\n\nCarry-over\n\nFive days.\n\nSick\n\nTen days."
    assert [(passage.section, passage.text) for passage in found.passages] == [
        ("Leave", "Intro."),
        ("Leave > Annual > Carry-over", "Five days."),
        ("Leave > Sick", "Ten days."),
    ]


def test_a_heading_with_no_body_can_be_found():
    found = document("a.md", "# Plans\n\n## Closed on Fridays\n\n## Gold\n\nDear.\n\n## The end")
    assert [passage.text for passage in found.passages] == ["Closed on Fridays", "Dear.", "The end"]


def test_a_long_section_is_cut_evenly_at_sentence_ends():
    passages = document("a.md", SENTENCE * 45).passages
    sizes = [len(passage.text) for passage in passages]
    assert len(passages) > 2
    assert all(passage.text.startswith("The office") and passage.text.endswith("leaves.") for passage in passages)
    assert max(sizes) - min(sizes) <= len(SENTENCE)


def test_each_piece_of_long_code_opens_with_a_fence_and_keeps_its_indentation():
    lines = ["def main():", *(f"    step_{number}(client, retries={number})" for number in range(90))]
    found = document("a.md", "Run this:\n\n```python\n" + "\n".join(lines) + "\n```\n")
    check(found)
    first, *rest = (passage.text for passage in found.passages)
    assert rest and all(text.startswith("```\n    step_") for text in rest)
    assert [line for text in (first, *rest) for line in text.split("\n") if "(" in line] == lines


def test_a_list_stays_with_the_line_that_introduces_it():
    items = "".join(f"- Thing number {number}, which everyone needs\n" for number in range(12))
    passages = document("a.md", f"{SENTENCE * 10}\n\nBring these:\n\n{items}\n{SENTENCE * 10}").passages
    (introduced,) = [passage for passage in passages if "Bring these:" in passage.text]
    assert "number 11" in introduced.text


@pytest.mark.parametrize("line", ["x" * 30_000, "员工每年有二十天年假" * 3_000, "a-b." * 7_500])
def test_a_line_with_no_spaces_is_cut_to_fit_and_nothing_is_lost(line):
    found = document("a.txt", line)
    check(found)
    assert "".join(passage.text for passage in found.passages) == line


def test_every_piece_of_a_table_has_its_heading_and_header():
    def plan(name):
        return f"## {name}\n\n| Seats | Price |\n|-|-|\n" + "".join(f"| {n} | {name}{n} |\n" for n in range(100))

    found = document("a.md", plan("Gold") + "\n" + plan("Silver"))
    check(found)
    assert len(found.passages) > 2
    for passage in found.passages:
        header, *rows = passage.text.split("\n")
        assert header == "Seats | Price"
        assert all(re.fullmatch(rf"(\d+) \| {passage.trail}\1", row) for row in rows)
    assert sum(passage.text.count("\n") for passage in found.passages) == 200


def test_a_long_trail_keeps_the_nearest_heading_and_leaves_room_for_text():
    headings = "".join(f"{'#' * level} Level {level} {'word ' * 35}\n\n" for level in range(1, 7))
    (found,) = read("a.md", headings + SENTENCE * 3, max_tokens=128).documents
    check(found, 128)
    assert found.passages[0].section.startswith("Level 6")


def test_ids_are_short_and_tell_similar_names_apart():
    sources = ["a b.md", "a_b.md", "a-b.md", "🙂.md", "x/a.md", "y/a.md", "Ünïcode " * 9 + ".md"]
    ids = [document(source, "Text.").passages[0].id for source in sources]
    assert len(set(ids)) == len(sources)
    assert all(re.fullmatch(r"[a-z0-9-]{1,20}-[a-z2-7]{4}#1", found) for found in ids)


def test_links_are_resolved_against_the_folder():
    text = "[a](../pay/Pay%20days.md#when) [b](#top) [c](/index.md) [d](https://example.com) [e](../../out.md) [[Desk]]"
    assert document("hr/a.md", text).passages[0].links == (
        "pay/Pay days.md#when",
        "hr/a.md#top",
        "index.md",
        "hr/Desk.md",
    )


PIECES = ["# ", "## ", "- ", "1. ", "\n", "\n\n", "```\n", "| a | b |\n", "|-|-|\n", "    ", "年假" * 90, SENTENCE * 6]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=40).map("".join),
    st.sampled_from(["a.md", "a.txt", "a.py", "a.csv", "a.html"]),
    st.sampled_from([32, 256]),
)
def test_passages_fit_and_leave_out_nothing_but_headings(text, source, max_tokens):
    try:
        documents = read(source, "Start\n\n" + text, max_tokens).documents
    except Unreadable as error:
        assert "binary" in error.reason
        return
    for found in documents:
        check(found, max_tokens)
        if source == "a.py":
            covered = "".join(passage.text for passage in found.passages)
            assert "".join(covered.split()) == "".join(found.text.split())
