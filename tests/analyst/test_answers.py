from collections import Counter
from datetime import date
from statistics import mean, median

import pytest


def only(rows, **values):
    return [row for row in rows if all(row[name] in wanted.split("|") for name, wanted in values.items())]


def between(rows, first, stop):
    return [row for row in rows if first <= row["day"] < stop]


def revenue(rows):
    return sum(int(row["fare_p"]) for row in only(rows, outcome="1", tariff="P|M")) / 100


FIGURES = {
    "What is our total revenue?": revenue,
    "How many hires have there been?": len,
    "How many electric hires did members make?": lambda r: len(only(r, bike="Electric", tariff="M")),
    "How many hires were not pay as you go?": lambda r: len(only(r, tariff="M|S")),
    "What is the average rating?": lambda r: mean(int(x["stars"]) for x in r if x["stars"] != "0"),
    "What is the median duration?": lambda r: median(int(x["secs"]) for x in r) / 60,
    "Total duration in hours at Weir Park?": lambda r: sum(int(x["secs"]) for x in only(r, dock="D5")) / 3600,
    "How many long rides were there?": lambda r: sum(int(x["secs"]) > 1800 for x in only(r, outcome="1")),
    "How many hires had a fare over £3?": lambda r: sum(int(x["fare_p"]) > 300 for x in r),
    "What is the fault rate?": lambda r: len(only(r, outcome="2")) / len(r),
    "How much revenue came from the riverside?": lambda r: revenue(only(r, district="Northbank|Southbank")),
    "What share of revenue comes from electric bikes?": lambda r: revenue(only(r, bike="Electric")) / revenue(r),
    "What was revenue in FY2025?": lambda r: revenue(between(r, "2024-04", "2025-04")),
    "Revenue from March to May 2024?": lambda r: revenue(between(r, "2024-03", "2024-06")),
    "What was the average monthly revenue in 2024?": lambda r: revenue(between(r, "2024", "2025")) / 12,
    "What is the most hires in a single month?": lambda r: max(Counter(x["day"][:7] for x in r).values()),
    "How many more classic hires were there than electric?": lambda r: len(r) - 2 * len(only(r, bike="Electric")),
    "How many stands do the docks in Centre have?": lambda r: 70,
}


@pytest.mark.parametrize("question", FIGURES)
def test_a_figure_follows_the_documented_definitions(scheme, hires, question):
    answer = scheme.ask(question)
    assert answer.value == pytest.approx(FIGURES[question](hires)), answer.caveats
    assert answer.citations[0].kind == "query"


def test_growth_last_quarter_names_the_quarter_cites_the_meaning_and_draws_a_chart(scheme, hires):
    answer = scheme.ask("What was revenue growth last quarter, and what does revenue mean?")
    before, after = revenue(between(hires, "2025-01", "2025-04")), revenue(between(hires, "2025-04", "2025-07"))
    assert answer.value == pytest.approx(after / before - 1)
    assert "last quarter (April to June 2025)" in answer.text
    assert '"Revenue is the sum of fare_p for completed hires."' in answer.text
    assert {"reporting.md", "dictionary.md"} <= {citation.source for citation in answer.citations}
    assert [chart.title for chart in answer.charts] == ["Revenue by quarter"]


def test_a_ranking_gives_the_name_behind_a_code(scheme, hires):
    names = {row["dock_name"] for row in hires}
    best = max(names, key=lambda name: revenue(only(hires, dock_name=name)))
    assert scheme.ask("Which dock brings in the most revenue?").short == best


def test_a_ranking_of_months_names_the_month(scheme, hires):
    best = max({row["day"][:7] for row in hires}, key=lambda month: revenue(between(hires, month, f"{month}-32")))
    assert scheme.ask("Which month had the highest revenue?").short == f"{date.fromisoformat(f'{best}-01'):%B %Y}"


def test_a_change_that_is_asked_for_in_money_is_no_percentage(scheme):
    answer = scheme.ask("By how many pounds did revenue grow from Q1 2025 to Q2 2025?")
    assert answer.abstained or answer.short == "£168.25"


def test_a_question_about_a_definition_computes_nothing(scheme):
    answer = scheme.ask("How is the fault rate worked out?")
    assert answer.value is None
    assert "divided by all hires" in answer.text


def test_the_reader_knows_which_end_of_a_rate_is_the_worst(scheme, hires):
    def rate(bike):
        return len(only(hires, bike=bike, outcome="2")) / len(only(hires, bike=bike))

    assert scheme.ask("Which bike has the worst fault rate?").short == max(["Classic", "Electric"], key=rate)


@pytest.mark.parametrize(
    ("question", "why"),
    [
        ("What is the average rating among tourists?", '"tourists"'),
        ("What was our profit in 2024 from electric bikes?", '"profit"'),
        ("What was revenue in 2019?", "no rows for 2019"),
        ("How much revenue came from staff?", "Staff hires are excluded"),
        ("Which dock has the second highest revenue?", '"second"'),
    ],
)
def test_what_is_not_accounted_for_is_refused_with_the_reason(scheme, question, why):
    answer = scheme.ask(question)
    assert answer.abstained
    assert why in " ".join(answer.caveats)


def test_a_question_for_the_documents_runs_no_query(scheme):
    answer = scheme.ask("How long does a rider have to claim the fare back for a faulty bike?")
    assert "14 days" in answer.text
    assert "sql" not in [step.tool for step in answer.steps]
