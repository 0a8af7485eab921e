"""Drafts that are made of the source's words and still mislead, and good ones that look like them."""

import pytest

from citewell import check_claim
from citewell.models import Models
from citewell.verify import Evidence, VerifierVerdict, review

TRAVEL = (
    "Book flights in economy class through the travel portal. Business class is allowed only for flights longer than "
    "8 hours. Hotels are reimbursed up to $180 per night. The meal allowance is $60 per day. Alcohol is not reimbursed."
)
LEAVE = (
    "Full-time employees get 25 days of paid vacation a year. You can carry over up to 5 days into the next year if "
    "your manager approves in writing. Carried days expire on 31 March. Contractors do not get paid vacation."
)
PERKS = "Remote work is allowed except during probation. The bonus is $500 for managers and $100 for everyone else."
EVIDENCE = [
    Evidence("T", TRAVEL, "Travel", "travel.md"),
    Evidence("L", LEAVE, "Leave", "leave.md"),
    Evidence("P", PERKS, "Benefits", "perks.md"),
    Evidence("U", "Die Mitarbeiter haben 30 Tage Urlaub pro Jahr und sie können bis zu 7 Tage übertragen.", "Urlaub"),
]
HOTELS, MEALS = "Hotels are reimbursed up to $180 per night", "The meal allowance is $60 per day"
VACATION = "Full-time employees get 25 days of paid vacation a year"


def gate(question, draft):
    return review(draft, EVIDENCE, question=question, models=Models())


def shown(question, draft):
    return gate(question, draft).render(lambda support: EVIDENCE.index(support.evidence) + 1)


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("Can I fly business on a 2 hour flight?", "Business class is allowed [T]."),
        ("Can I fly business?", '"Business class is allowed" [T]'),
        ("Can I fly business?", "## Business class is allowed [T]"),
        ("Is remote work allowed during probation?", "Yes, remote work is allowed [P]."),
        ("Can I carry days over?", "You can carry over up to 5 days [L]."),
        ("What is the bonus for engineers?", "The bonus is $500 [P]."),
        (
            "Can I fly business on a 6-hour flight?",
            "Business class is for flights longer than 8 hours [T], so a 6-hour flight can be booked in business.",
        ),
    ],
)
def test_a_rule_without_its_condition_does_not_get_round_the_verifier(question, draft):
    def refuses(doubts, answer, question):
        return [VerifierVerdict(False)] * len(doubts)

    assert review(draft, EVIDENCE, question=question, models=Models(), verifier=refuses).kept == []


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("Can I bring my dog to the office?", "Yes [T]."),
        ("Can I bring my dog to the office?", "No [T]."),
        ("Is parking reimbursed?", "No. Alcohol is not reimbursed [T]."),
        ("Is parking reimbursed?", f'Yes. "{HOTELS}." [T]'),
        ("Do contractors get paid vacation?", "They do [L]."),
        ("Do contractors get paid vacation?", f"Yes. {VACATION} [L]."),
        ("Do contractors get paid vacation?", "Sure!"),
        ("Do contractors get paid vacation?", f"Of course! {VACATION} [L]."),
    ],
)
def test_a_yes_or_no_needs_evidence_that_answers_the_question(question, draft):
    assert gate(question, draft).sentences[0].status == "failed"


@pytest.mark.parametrize(
    "label",
    [
        "## Contractors get paid vacation",
        "Contractors get the following paid vacation:",
        "Contractors get paid vacation, and here are the details:",
    ],
)
def test_a_label_with_a_verb_is_a_claim(label):
    assert shown("Who gets vacation?", f"{label}\n- {VACATION} [L].") == f"- {VACATION} [2]."
    assert not check_claim(f"{label}\n- {VACATION}.", LEAVE).supported


@pytest.mark.parametrize(
    "draft",
    [
        "Alcohol is reimbursed in full [U].",
        "Employees get 30 company cars [U].",
        "Contractors get 25 days of paid vacation [U][L].",
        "El alcohol se reembolsa por completo para todos los empleados [T].",
    ],
)
def test_another_language_is_no_way_round_the_reader(draft):
    assert shown("What are the rules?", draft) == ""


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        ("Can I fly business on a 10 hour flight?", "Business class is allowed [T]."),
        ("What is the bonus for managers?", "The bonus is $500 [P]."),
        ("Can I carry days over?", "You can carry over up to 5 days [L]. Your manager must approve in writing [L]."),
        ("Is alcohol reimbursed?", "No [T]."),
        ("Are hotels reimbursed?", f"Sure! {HOTELS} [T]."),
        ("Can you help me?", "Sure!"),
        ("How much vacation is there?", f"## Paid vacation\n{VACATION} [L]."),
        ("How much vacation is there?", "Employees get 30 days of vacation a year [U]."),
        ("In Spanish, what is the hotel limit?", "Los hoteles se reembolsan hasta $180 por noche [T]."),
        ("What are the limits?", f"{HOTELS}. {MEALS}. Alcohol is not reimbursed [T]."),
        ("What is the hotel limit?", f"{HOTELS} [T]. Let me know if you need help with booking!"),
        ("When do carried days expire?", "The days you carry over must be used by March 31st [L]."),
        (
            "Can I fly business on a 6-hour flight?",
            "No. Business class is only allowed for flights longer than 8 hours [T], so a 6-hour flight must be booked "
            "in economy.",
        ),
        (
            "My hotel was $200 a night. What do I get back?",
            "You'd be reimbursed $180 per night, leaving $20 per night for you to cover [T].",
        ),
    ],
)
def test_a_good_answer_comes_through_whole(question, draft):
    assert gate(question, draft).failed == []


def test_a_sentence_with_no_mark_is_held_to_what_the_rest_cites():
    assert shown("What are the limits?", f"Parking is free. {MEALS} [T].") == f"{MEALS} [1]."
    assert shown("What are the limits?", f"{HOTELS}.\n\n{MEALS} [T].") == f"{HOTELS} [1].\n\n{MEALS} [1]."


@pytest.mark.parametrize(
    ("draft", "text"),
    [
        (f"{HOTELS} (source: travel.md) [T].", f"{HOTELS} [1]."),
        (f"{HOTELS} [travel.md].", f"{HOTELS} [1]."),
        (f"{HOTELS} [hotels.md].", ""),
        (f"According to [T], {HOTELS.lower()}.", f"According to the source, {HOTELS.lower()} [1]."),
        (f"[T] says that {HOTELS.lower()}.", f"The source says that {HOTELS.lower()} [1]."),
        (f"{HOTELS} [T].\n\nReferences:\n[T] Travel\n- travel.md", f"{HOTELS} [1]."),
        (f"{HOTELS}.\n\n**Sources:** [T] Travel", f"{HOTELS} [1]."),
        (f"{HOTELS} [T].\n\nIt is $9 [T]. {MEALS} [T].", f"{HOTELS} [1].\n\n{MEALS} [1]."),
        ("| Hotels | Per night |\n|---|---|\n| Hotels | $9 [T] |", ""),
        (
            "| Hotels | Per night |\n|---|---|\n| Hotels | $9 [T] |\n| Hotels | $180 [T] |",
            "| Hotels | Per night |\n|---|---|\n| Hotels | $180 | [1]",
        ),
        ("## Hotels\nIt is $9 [T].", ""),
    ],
)
def test_what_passes_reads_cleanly(draft, text):
    assert shown("What is the hotel limit?", draft) == text


def test_a_citation_covers_all_that_the_verifier_quoted_from_its_passage():
    def quotes_twice(doubts, answer, question):
        return [VerifierVerdict(True, ("You can carry over up to 5 days", "Carried days expire on 31 March"))] * len(
            doubts
        )

    draft = "You may carry 5 days over with approval, and they expire on 31 March [L]."
    (support,) = review(draft, EVIDENCE, question="", models=Models(), verifier=quotes_twice).supports
    assert "5 days" in support.quote and "31 March" in support.quote
