import pytest

from citewell import Budget, Library
from citewell.errors import UsageError

FILES = {
    "atlas.md": "# Atlas\n\nAtlas does billing. The owner of Atlas is Ada Park. It was launched on 3 May 2019.",
    "borealis.md": "# Borealis\n\nBorealis is the mail system. It was launched on 9 March 2017.",
    "ada.md": "# Ada Park\n\nAda Park is an engineer. She was born in Tartu and works on payments.",
    "words.md": "# Glossary\n\nWe pay many allowances.\n\nA per diem is a fixed daily sum for meals on a trip.",
    "fr.md": "# Télétravail\n\nLes salariés peuvent faire du télétravail trois jours par semaine, avec un accord.",
    "pets.md": "# Animals\n\nDogs may come to the office on Fridays if they are kept on a lead.",
}


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    root = tmp_path_factory.mktemp("company")
    for name, text in FILES.items():
        (root / name).write_text(text, encoding="utf-8")
    with Library.open(root, index=tmp_path_factory.mktemp("company-index") / "index") as library:
        yield library


def queries(answer):
    return [step.arguments["query"] for step in answer.steps if step.tool == "search_docs"]


def test_an_answer_leads_with_the_fact_and_quotes_its_source(handbook):
    answer = handbook.ask("How long must a password be?")
    (citation,) = answer.citations
    assert "14 characters" in answer.short and answer.text.lower().startswith(answer.short.lower())
    assert '"A password must be at least 14 characters long.' in answer.text and answer.text.endswith("[1]")
    assert (citation.source, handbook.read("security.md")[slice(*citation.span)]) == ("security.md", citation.quote)


def test_a_record_answers_by_name(handbook):
    assert handbook.ask("Which office is Tomás Sample in?").short == "Dublin"


def test_a_yes_or_no_question_begins_with_one(handbook):
    assert handbook.ask("Does the company reimburse alcohol?").text.startswith('No. "The company does not reimburse')


@pytest.mark.parametrize(
    "question",
    [
        "When do my stock options vest?",
        "What is the capital of Peru?",
        "How many days of bereavement leave do I get?",
        "Can I sell my unused leave for cash?",
    ],
)
def test_what_the_documents_lack_is_refused(handbook, question):
    answer = handbook.ask(question)
    assert (answer.abstained, answer.stop, answer.citations) == (True, "not_found", [])


@pytest.mark.parametrize("greeting", ["Hello!", "hi there, how are you?", "Thanks a lot"])
def test_a_greeting_triggers_no_search(handbook, greeting):
    answer = handbook.ask(greeting)
    assert (answer.abstained, answer.usage.searches, answer.citations) == (False, 0, [])


def test_a_follow_up_is_searched_with_what_it_leans_on(handbook):
    chat = handbook.chat()
    chat.ask("How long is parental leave?")
    answer = chat.ask("Can it be split?")
    assert "parental leave" in answer.steps[0].arguments["query"]
    assert "two blocks" in answer.text


@pytest.mark.parametrize("question", ["What is the salary?", "What is the notice period?", "Who is the founder?"])
def test_a_new_subject_is_not_answered_from_the_last_one(library_of, question):
    chat = library_of({"leave.md": "# Annual leave\n\nStaff get 25 days of annual leave a year."}).chat()
    assert chat.ask("How many days of annual leave do staff get?").short == "25 days"
    assert chat.ask(question).abstained


def test_each_half_of_a_question_gets_its_own_citation(handbook):
    answer = handbook.ask("How long must a password be, and how many weeks of parental leave do new parents get?")
    assert [citation.source for citation in answer.citations] == ["security.md", "leave.md"]
    assert "14 characters" in answer.text and "16 weeks" in answer.text


def test_the_part_that_has_no_answer_is_named(handbook):
    answer = handbook.ask("How long must a password be, and when do my stock options vest?")
    assert "14 characters" in answer.text and len(answer.citations) == 1
    assert answer.caveats == ['I found no answer to this part: "when do my stock options vest?"']


def test_a_number_leads_with_its_limit_and_unit(handbook):
    assert handbook.ask("How much vacation can I roll over?").text.startswith("Up to 5 unused days. ")


def test_a_how_to_question_gets_every_step(handbook):
    lines = handbook.ask("How do I book leave?").text.splitlines()
    assert [line[:8] for line in lines[:3]] == ['1. "Agre', '2. "Ente', '3. "Wait']


def test_a_summary_quotes_each_section_of_the_page(handbook):
    answer = handbook.ask("Summarise leave.md")
    assert all(fact in answer.text for fact in ("25 days", "31 March", "16 weeks"))
    assert {citation.source for citation in answer.citations} == {"leave.md"}


def test_a_weak_result_is_searched_again_in_other_words(handbook):
    first, second = queries(handbook.ask("My manager mentioned shares. When do my stock options vest?"))
    assert second == "When do my stock options vest?" != first


def test_one_setting_moves_the_line_between_answering_and_refusing(handbook):
    question = "How long is parental leave?"
    confidence = handbook.ask(question, min_confidence=0).confidence
    assert not handbook.ask(question, min_confidence=confidence).abstained
    refusal = handbook.ask(question, min_confidence=confidence + 0.001)
    assert refusal.abstained and "leave.md" in refusal.text
    with pytest.raises(UsageError, match="from 0 to 1"):
        handbook.ask(question, min_confidence=50)


def test_a_bridge_is_crossed_and_both_ends_are_cited(company):
    answer = company.ask("Where was the owner of Atlas born?")
    assert queries(answer)[:2] == ["Who is the owner of Atlas?", "Where was Ada Park born?"]
    assert (answer.short, [citation.source for citation in answer.citations]) == ("Tartu", ["ada.md", "atlas.md"])


def test_two_dates_are_compared(company):
    answer = company.ask("Which was launched first, Atlas or Borealis?")
    assert answer.short == "Borealis" and "9 March 2017" in answer.text and "3 May 2019" in answer.text


@pytest.mark.parametrize("budget", [Budget(searches=1), Budget(steps=3)])
def test_a_small_budget_is_kept_without_being_cut_short(company, budget):
    answer = company.ask("Where was the owner of Atlas born?", budget=budget, min_confidence=0)
    assert (answer.usage.searches, answer.stop) == (1, "answered")


def test_what_is_gets_the_definition(company):
    assert '"A per diem is a fixed daily sum for meals on a trip."' in company.ask("What is a per diem?").text


def test_a_verdict_on_two_things_quotes_the_page_of_each(company):
    answer = company.ask("Were Atlas and Borealis both launched?", min_confidence=0)
    assert answer.short == "yes" and {citation.source for citation in answer.citations} == {"atlas.md", "borealis.md"}


def test_a_yes_quotes_the_rule(company):
    assert company.ask("Can I bring my dog to the office?").text.startswith('Yes. "Dogs may come')


def test_another_language_is_only_quoted_and_says_so(company):
    answer = company.ask("Combien de jours de télétravail par semaine ?")
    assert (answer.short, "trois jours par semaine" in answer.text) == (None, True)
    assert "only English" in answer.caveats[0]


@pytest.mark.parametrize(("days", "verdict"), [(3, "Yes"), (10, "No")])
def test_an_amount_is_held_against_the_rules_limit(handbook, days, verdict):
    answer = handbook.ask(f"Can I carry over {days} days of annual leave?", min_confidence=0)
    assert answer.text.startswith(f'{verdict}. "Up to 5')
