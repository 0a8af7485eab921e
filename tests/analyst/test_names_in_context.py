"""Names and rules that mean one thing or another by the words around them, on a table of boat bookings."""

import pytest

from citewell import Caller, Library

BOOKINGS = """booking_no,start_date,pier,guest_id,st,payer,kind,gust_knots,late,fee,extras,inc,exv,mark
B1,2024-01-10,Alder,G1,OK,P1,1,10,0,100,10,120,100,40
B2,2024-06-20,Alder,G2,MV,P2,2,20,30,200,20,240,200,70
B3,2024-09-10,Birch,G1,OK,P2,6,30,5,400,40,480,400,888
B4,2024-09-20,Birch,G3,CX,P1,1,40,-99,800,80,960,800,90
B5,2024-12-01,Cedar,G4,OK,P2,2,5,60,1600,160,1920,1600,65
"""
DICTIONARY = """bookings.csv has one row for each booking.

- st: OK = booked, MV = moved, CX = trip called off by us.
- payer: P1 = the guest or their family, P2 = an employer.
- late: minutes behind time on arrival, with 0 for a boat that was on time. It is -99 with no arrival time.
- fee: the list price in pounds.
- extras: food sold, in pounds.
- inc: what we billed in pounds, including tax.
- exv: the same amount in pounds with the tax taken off.
- mark: the mark in the safety exam. 888 is a placeholder for a guest who never sat the exam.

Hire types (kind):

- 1 is a day trip
- 2 is a charter
- 6 is a lesson
"""
CASES = [
    ("", "How many bookings were there at Alder?", 2),
    ("", "How many bookings were booked?", 3),
    ("", "How many guests started from Birch?", 2),
    ("", "How many bookings were called off?", 1),
    ("", "What is the strongest gust speed?", 40),
    ("", "What is the average late?", 95 / 4),
    ("", "How much tax have we billed?", 620),
    ("", "What is the total fee, excluding moved bookings, for Alder?", 100),
    ("", "How many months does the file cover?", 4),
    ("", "Alder makes up what share of the extras?", 30 / 310),
    ("Everything except CX is a live trip.", "How many live trips were there?", 4),
    ("Paid hires are those of type 1 or 2.", "How many paid hires were there?", 4),
    ("Peak season runs from 15 June to 15 September.", "How many bookings were there in peak season?", 2),
    ("The near piers are Alder and Cedar. The rest are called the far piers.", "Total fee at the far piers?", 1200),
    ("When people talk about the North, they mean Alder plus Cedar.", "What is the total fee in the North?", 1900),
    ("Sales, in any report, means exv.", "What are our sales?", 3100),
    ("Balance is fee less extras, the part that we keep.", "What is our balance?", 2790),
    (
        "Income is fee plus extras, for st OK only. Food income is the extras part of income.",
        "What is our food income?",
        210,
    ),
    (
        "Hire income is the total of fee on charters, and it is what we mean by revenue.",
        "What is our revenue?",
        1800,
    ),
    (
        "A pass is a mark of 60 or more. The pass rate is passes divided by exams sat.",
        "What is the pass rate?",
        3 / 4,
    ),
    (
        "A slow trip is one with late over 15. The slow rate is slow trips over bookings with a known arrival time.",
        "What is the slow rate?",
        2 / 4,
    ),
    ("Food share is takings divided by extras, with lessons left out of both.", "What are the total extras?", 310),
    ("Food sold is shown on its own line and is not added to the fee.", "What is the total fee?", 3100),
    ("Guests may ask about a moved trip. Give them our number and do not discuss amounts.", "How many bookings?", 5),
    ("## Dates\n\nGo by the start date. The year runs from 1 April to 31 March.", "How many bookings?", 5),
    ("Levies have no column. They are the gap between inc and exv.", "What are the total levies?", 620),
    (
        "Leave lessons out of exv and the forecast. Keep them in when you total extras.",
        "What are the total extras?",
        310,
    ),
    (
        "Net is exv over charters. FPU, the food uplift, is net divided by the extras of those same bookings.",
        "What is our FPU?",
        10,
    ),
    ("", "What is the highest total of extras that any pier had in a month?", 160),
    ("For the grant, the funded side is OK plus MV.", "How many bookings were on the funded side?", 4),
    ("The repeat rate is the number of repeats divided by the number of moved bookings.", "How many bookings?", 5),
    ("Uptake is what we sold to walk-ins, so moved bookings are not part of it.", "How many bookings?", 5),
    (
        "Net is the sum of exv, other than moved trips (MV). AOV is net divided by bookings that count towards net.",
        "What is our AOV?",
        2900 / 4,
    ),
    ("A made trip is a booking that took place, so st OK or MV.", "How many made trips were there?", 4),
    ("We sell extras up to £50 without asking.", "What are the total extras?", 310),
    ("- CX: dropped by us for lack of a boat", "How many bookings?", 5),
    ("We only call it a voyage if st is OK.", "How many voyages were there?", 3),
    ("A fee below 15% of extras can only be agreed by the manager.", "What are the total extras?", 310),
    ("A booking is tardy when late is over 15.", "On average, how many minutes tardy are we?", 95 / 4),
    ("Intake is exv added up over all bookings, with lessons (kind 6) taken out.", "What is our intake?", 2700),
    ("Yield is the sum of exv where st is OK, including lessons.", "What is our yield?", 2100),
    ("A snag is a booking, at any pier but Cedar, where late exceeds 15.", "How many snags were there?", 1),
    ("Counts include all rows, duplicates too.", "How many bookings were there?", 5),
]
UNREAD = [
    "The yield is fee divided by extras, counting open piers only.",
    "The yield is fee divided by extras at sheltered piers.",
]


@pytest.fixture(scope="module")
def ask(tmp_path_factory, _no_user_settings):
    folder = tmp_path_factory.mktemp("boats")
    texts = [*(text for text, _, _ in CASES if text), *UNREAD]
    pages = {f"page{texts.index(text)}.md": text for text in texts}
    access = "[access]\n" + "".join(f'"{name}" = ["{name[:-3]}"]\n' for name in pages)
    for name, text in (
        {"bookings.csv": BOOKINGS, "dictionary.md": DICTIONARY, "citewell.toml": access} | pages
    ).items():
        (folder / name).write_text(text)
    with Library.open(folder, index=tmp_path_factory.mktemp("index") / "index") as library:
        yield lambda question, text: library.ask(
            question, caller=Caller("ann", [f"page{texts.index(text)}"] if text else [])
        )


@pytest.mark.parametrize(("text", "question", "figure"), CASES, ids=[(case[0] or case[1])[:40] for case in CASES])
def test_the_figure_is_the_one_that_was_asked_for(ask, text, question, figure):
    answer = ask(question, text)
    assert answer.value == pytest.approx(figure), (answer.text, answer.caveats)


@pytest.mark.parametrize("text", UNREAD)
def test_a_definition_over_rows_that_nothing_names_is_refused(ask, text):
    assert ask("What is our yield?", text).abstained


def test_the_meaning_of_a_value_that_stands_for_none_is_quoted(ask):
    answer = ask("Why is there an 888 in the mark column?", "")
    assert answer.value is None and "888 is a placeholder" in answer.citations[0].quote
    assert "placeholder" not in ask("Why is there a 70 in the mark column?", "").text[:60]
