import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.quantities.extract import find_quantities
from citewell.verify import numbers_are_in
from citewell.verify.figures import ground_quantities


def origins(claim, evidence, question=""):
    return [figure.origin for figure in ground_quantities(claim, evidence, question=question)]


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("twenty-five days", "25 working days"),
        ("half an hour", "30 minutes"),
        ("an hour and a half", "90 min"),
        ("21 days", "three (3) weeks"),
        ("12 months", "within a\nyear"),
        ("2,000 dollars", "$2k"),
        ("€1,500.50", "1.500,50 €"),
        ("1.2 million euros", "EUR 1,200,000"),
        ("a €300 claim", "300 euros"),
        ("five percent", "5%"),
        ("half of the cost", "50% of the cost"),
        ("1.5 kg", "1500 g"),
        ("March 31st", "31 March 2025"),
        ("14 March 2025", "2025-03-14"),
        ("3 April 2025", "03/04/2025"),
        ("December 2024", "2024-12"),
        ("Q3 2025", "2025-Q3"),
        ("the third quarter of 2025", "Q3, 2025"),
        ("Q3 2025", "Report for 2025. Sales in Q3"),
        ("a 403(b) plan", "403b plans"),
        ("a 457k", "the 457(k)"),
        ("-0.15", "**-0.15**"),
        ("in 2012", "the 2011-12 season"),
        ("5 p.m.", "17:00"),
        ("10 am", "before 10:00"),
        ("noon", "12 pm"),
        ("form FIN-204", "form fin204"),
        ("$200 a month", "a monthly sum of $200"),
        ("30 days", "notice_days: 30"),
        ("٢٥ days", "25 days"),
    ],
)
def test_a_quantity_is_known_in_any_spelling(claim, evidence):
    assert origins(claim, evidence) == ["stated"]


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("5 weeks", "5 days"),
        ("5 days", "15 days"),
        ("5 days", "1.5 days"),
        ("5 days", "5 laptops"),
        ("$190", "€190"),
        ("a $190 limit", "a €190 limit"),
        ("$2000 per month", "$2000 per quarter"),
        ("5 working days", "5 calendar days"),
        ("31 May", "31 March"),
        ("31 March 2026", "31 March 2025"),
        ("2024-11", "2024-12 had 11 orders"),
        ("Q3 2024", "2025-Q3 and 2024-Q1"),
        ("5 am", "5 pm"),
        ("FIN-240", "FIN-204"),
        ("v1.2.3", "v1.2.30"),
        ("it is 5 °C", "it is -5 °C"),
        ("within a week", "within a month"),
        ("in 2020", "in 2019"),
        ("about 30 days", "25 days"),
    ],
)
def test_another_quantity_does_not_stand_in(claim, evidence):
    assert origins(claim, evidence) == ["nowhere"]


def test_both_ends_of_a_range_have_its_unit():
    assert origins("between 2 hours and 4 hours", "2-4 hours") == ["stated", "stated"]
    assert origins("2 to 4 days", "2-4 hours") == ["nowhere", "nowhere"]


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [("about 42,000 options", "41,963 options"), ("€1,285", "€1,284.60"), ("$2.3 million", "$2,314,000")],
)
def test_rounding_is_recognised(claim, evidence):
    assert origins(claim, evidence) == ["rounded"]


@pytest.mark.parametrize(
    ("claim", "question"),
    [
        ("That is €660.", "What about 3 nights?"),
        ("Together they come to €410.", ""),
        ("London is €30 dearer than Paris.", ""),
        ("The tax is €44.", "What is 20% of it?"),
    ],
)
def test_a_sum_that_code_can_redo_is_recognised(claim, question):
    assert origins(claim, "London: €220 a night. Paris: €190 a night.", question) == ["computed"]


def test_a_changed_number_is_not_excused_by_a_sum_that_happens_to_fit():
    assert origins("You get 30 days.", "You get 25 days, and may carry over 5 days.") == ["nowhere"]
    assert origins("You get more than 30 days.", "You get 25 days, and may carry over 5 days.") == ["nowhere"]


def test_a_calculation_uses_only_numbers_that_were_found():
    assert numbers_are_in("(25-5)*0.2", ["25 days, five of them at 20%"])
    assert not numbers_are_in("25-6", ["25 days, five of them at 20%"])


@given(st.integers(2, 10**9))
def test_grouped_and_plain_digits_are_one_number(number):
    assert origins(f"${number:,}", f"{number} dollars") == ["stated"]
    assert origins(f"${number + 1:,}", f"{number} dollars") == ["nowhere"]


WORDS = "20 300 half an of and to one hundred May days per pm st"
PIECES = [*WORDS.split(), *"10.,-/:$%kaİ½²\n"]


@given(st.lists(st.sampled_from([*PIECES, " ", " ", " "]), max_size=30).map("".join) | st.text())
def test_quantities_never_overlap_and_a_text_bears_out_its_own(text):
    ends = [offset for quantity in find_quantities(text) for offset in (quantity.start, quantity.end)]
    assert ends == sorted(ends) and all(0 <= offset <= len(text) for offset in ends)
    assert set(origins(text, text)) <= {"stated"}


@pytest.mark.parametrize("piece", ["1", "1,", "1.", "a-", "one ", "1-", " ", "a1", "-", "-a", ".111", ",111", "a."])
def test_a_long_run_of_one_thing_is_read_quickly(piece):
    start = time.process_time()
    find_quantities(f"order 41 {piece * 20_000}")
    assert time.process_time() - start < 3
