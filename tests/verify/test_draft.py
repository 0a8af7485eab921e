import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.verify.draft import parse

IDS = ["leave-7k#2", "travel-3f#1", "weather#1"]
A, B, _ = IDS


def cited(draft):
    return [(statement.text, statement.cited) for statement in parse(draft, IDS)]


@pytest.mark.parametrize(
    "draft",
    [
        f"Leave is paid [{A}]. Trains are best [{B}].",
        f"Leave is paid. [{A}] Trains are best. [{B}]",
        f"Leave is paid.[{A}] Trains are best.[{B}]",
        f"[{A}] Leave is paid. [{B}] Trains are best.",
        f"Leave is paid【{A}】. Trains are best ({B}).",
        f"Leave is paid [source: {A}]. Trains are best [[{B}]].",
        f"Leave is paid.\n[{A}]\n\nTrains are best.\nSource: [{B}]",
        f"Leave is paid. Source: [{A}]\nTrains are best. Source: {B}.",
        f"Leave is paid. Passage id: {A}\nTrains are best.\nSource: {B}",
        "Leave is paid [1]. Trains are best [^2].",
    ],
)
def test_a_mark_belongs_to_its_sentence_however_it_is_written(draft):
    assert cited(draft) == [("Leave is paid.", [A]), ("Trains are best.", [B])]


@pytest.mark.parametrize("marks", [f"[{A}, {B}]", f"[{A}][{B}]", f"[{A}], [{B}]", f"[{A} {B}]", "[1, 2]", "[1-2]"])
def test_a_sentence_can_cite_several(marks):
    assert cited(f"Both hold {marks}.") == [("Both hold.", [A, B])]


@pytest.mark.parametrize(
    "mark", ["[99]", "[0]", "[1-9]", "[leave-7k#3]", "[leave-7k]", "(Doe 2020)", "[Doe et al., 2020]"]
)
def test_an_unknown_id_is_never_guessed(mark):
    (statement,) = parse(f"Leave is paid {mark}.", IDS)
    assert statement.unknown


@pytest.mark.parametrize(
    "text",
    ['"It rains.[5] It pours."', "Use `items[2]` there.", "Take two (2) days (March 2020).", "Write [your name] here."],
)
def test_other_brackets_are_text(text):
    (statement,) = parse(f"{text} [{A}]", IDS)
    assert (statement.text, statement.cited, statement.unknown) == (text, [A], [])


def test_one_mark_stands_for_a_list_and_is_only_near_the_rest_of_its_paragraph():
    assert cited("Take:\n- a hat\n- a coat [1]") == [("Take:", [A]), ("a hat", [A]), ("a coat", [A])]
    assert cited("Hats are free. Coats are not [1].") == [("Hats are free.", []), ("Coats are not.", [A])]
    assert parse("Hats are free. Coats are not [1].", IDS)[0].nearby == [A]


def test_a_short_answer_stands_under_the_quotation_after_it():
    assert cited('5 days. "You get 5 days. No more." [2]') == [("5 days.", [B]), ('"You get 5 days. No more."', [B])]


@pytest.mark.parametrize(
    "parts",
    [
        ["**Yes.**", "Pets are fine."],
        ["**Meet your lead. Then start.**", "It takes a day."],
        ["The Avg. Wait was *long*.", "It fell."],
        ["It is approx. five days.", "Ask."],
        ["La ley de EE. UU. es otra."],
        ["| Site | Avg. wait. Max. wait |"],
    ],
)
def test_no_sentence_ends_inside_emphasis_a_row_or_an_abbreviation(parts):
    assert [statement.text for statement in parse(" ".join(parts), IDS)] == parts


def test_a_code_block_inside_a_list_is_one_statement():
    _, block = parse("1. Run this [1]:\n   ```sh\n   make all\n   ```", IDS)
    assert block.is_code and "make all" in block.text


def test_a_claim_is_read_without_its_markdown_and_with_its_links():
    (statement,) = parse("Pay **-$5** for `a_b` at [the _shop_](https://shop.example).", IDS)
    assert statement.in_full == "Pay -$5 for a_b at the shop (https://shop.example)."


@given(st.lists(st.sampled_from([*'"“”`.:-*#| \n(', "[1]", "[", "]", "Word", " so ", "1. "]), max_size=30).map("".join))
def test_no_word_of_a_draft_escapes_being_judged(draft):
    statements = parse(draft, IDS)
    assert sum(statement.text.count("Word") for statement in statements) == draft.count("Word")
    assert not any("Word" in statement.before for statement in statements)
