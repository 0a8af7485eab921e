"""Judge the yes or no that opens an answer."""

import re
from collections.abc import Sequence

from citewell.models import Models
from citewell.quantities.extract import find_quantities
from citewell.text import fold
from citewell.verify.claims import MEANING, NUMBER, Judgement
from citewell.verify.entailment import closed_answer, yes_log_odds
from citewell.verify.evidence import Evidence
from citewell.verify.language import is_foreign
from citewell.verify.lexical import NEGATION, content, flipped_negation, new_terms
from citewell.verify.misplaced_numbers import allows, bound, comparable
from citewell.verify.scoring import READ_CHARACTERS
from citewell.verify.segments import cover, excerpt, segments_of

OVERRULING_LOG_ODDS = 2.0
"""The reader is unsure of yes and no, so it overrules one only at these log-odds."""

_EXCEPTS = re.compile(r"\b(?:but|unless|except|which|however|although|if|without)\b", re.I)
_CLOSED = re.compile(
    r"(?:^|[.,?!] )(?:is|are|am|was|were|do|does|did|has|have|can|could|may|must|should|will|would)(?:n't)? (?!you\b)"
)


def is_closed(question: str) -> bool:
    """Whether it asks for a yes or a no, and is no request such as "Can you help?"."""
    return bool(_CLOSED.search(fold(question)))


def judge_yes_or_no(
    word: str, reason: str, question: str, cited: Sequence[Evidence], models: Models, *, read: bool = False
) -> Judgement:
    """`reason` is what the answer goes on to say. `read`: the reader has found that `cited` answers the question."""
    segments, yes = segments_of(cited), word.lower() == "yes"
    if not segments or is_foreign(question) or all(piece.query for piece in cited):
        return Judgement(0.5, "It cannot be judged by itself.")
    why = f'The evidence does not answer the question with "{word.lower()}".'
    wrong = Judgement(0.2, why, MEANING)
    rule = segments[cover(f"{question} {reason}", segments)[0]].text
    if yes and _exceeds_limits(question, rule):
        return Judgement(0.0, why, NUMBER)
    # The writer's reason may point away from the sentence that the question is about.
    rules = [rule] if read else [rule, segments[cover(question, segments)[0]].text]
    if (
        yes
        and not NEGATION.search(question)
        and flipped_negation(question, [r for r in rules if not _EXCEPTS.search(r)])
    ):
        return wrong
    text = excerpt(f"{question} {reason}", segments, length=READ_CHARACTERS)
    if not read and _is_unexplained(question, reason, cited):
        return Judgement(0.8, "The evidence answers so.") if closed_answer(question, text, models) == yes else wrong
    odds = yes_log_odds(question, text, models)
    return wrong if (-odds if yes else odds) > OVERRULING_LOG_ODDS else Judgement(0.8, "The evidence allows it.")


def _is_unexplained(question: str, reason: str, cited: Sequence[Evidence]) -> bool:
    """Whether only the yes or no ties the answer to the question: it gives no reason, or one about something else."""
    if any(piece.query for piece in cited) or any(is_foreign(piece.text) for piece in cited):
        return False
    known = " ".join([reason, *(f"{piece.trail} {piece.text}" for piece in cited)])
    compares = find_quantities(question) and find_quantities(reason)  # The reader cannot, and code has.
    return not reason or (len(new_terms(question, known)) >= len(content(question)) / 2 > 0 and not compares)


def _exceeds_limits(question: str, rule: str) -> bool:
    """Whether the question asks permission for an amount that every limit in the rule forbids."""
    if not re.match(r"(?:can|may|could|am i allowed)\b", fold(question)):
        return False
    for amount in find_quantities(question):
        limits = [limit for limit in find_quantities(rule) if comparable(amount, limit) and bound(limit, rule)]
        if limits and not amount.loose and not any(allows(limit, rule, amount) for limit in limits):
            return True
    return False
