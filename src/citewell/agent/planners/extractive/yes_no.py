"""Yes/no questions as natural language inference (NLI): a verdict only when the quotation entails it."""

import math
import re
from collections.abc import Sequence, Set
from statistics import mean
from typing import NamedTuple

from citewell.agent.planners.extractive.confidence import VERDICTS, logit
from citewell.models import Models
from citewell.quantities.extract import find_quantities
from citewell.text import terms, words
from citewell.verify.lexical import NEGATION
from citewell.verify.misplaced_numbers import allows, bound, comparable
from citewell.verify.segments import topics

ENTAILED = 0.6
"""The least probability at which a verdict is said."""
_CLOSED = "{statement}\n\nBased on the paragraph above, {question}\n\nOPTIONS:\n- Yes\n- It's impossible to say\n- No"
_LEAN = "{statement}\n\nBased on the text above, answer yes or no. {question}"
_MODALS = frozenset({"can", "could", "may"})
_TOKEN = re.compile(r"\w(?:[\w/.+#-]*[\w+#])?")
_NAME = re.compile(r"(?:(?<=[\w,;] )[A-Z]|\b\w(?=\w*[A-Z]))\w*(?: [A-Z]\w*)*")
"""A run of words with capitals, where the capital does not merely open a sentence."""
_COMPARED_WORDS = 120


class YesNo(NamedTuple):
    word: str
    probability: float


def verdict_on(question: str, statements: Sequence[str], models: Models, *, known: Set[str]) -> YesNo | None:
    """Return what a rule entails, if anything. It is taken to be about the `known` terms without saying so.

    `statements` are the rule with more and less of what surrounds it, the widest first. Their scores are averaged.
    """
    if missing_name(question, statements[0], known):
        return None
    question, within = _at_the_limit(question, statements[-1])
    each = [_probabilities(features_of(question, statement, models)) for statement in dict.fromkeys(statements)]
    verdicts = (YesNo(word, mean(probabilities[word] for probabilities in each)) for word in VERDICTS)
    verdict = max(verdicts, key=lambda verdict: verdict.probability)
    if verdict.probability < ENTAILED:
        return None
    if within is None:
        return verdict
    # What is allowed at its limit is allowed within it, and not beyond. Nothing else follows.
    if verdict.word == "no" or NEGATION.search(statements[-1]) or (within and _MODALS.isdisjoint(words(question))):
        return None
    return verdict if within else verdict._replace(word="no")


def _probabilities(features: dict[str, float]) -> dict[str, float]:
    odds = {word: math.exp(logit(weights, features)) for word, weights in VERDICTS.items()}
    return {word: odds[word] / (1 + sum(odds.values())) for word in odds}


def features_of(question: str, statement: str, models: Models) -> dict[str, float]:
    prompt = _CLOSED.format(statement=statement, question=question[:1].lower() + question[1:])
    (closed,) = models.reader.read([prompt], max_tokens=1, watch=["Yes", "It's", "No"])
    prompt = _LEAN.format(statement=statement, question=question)
    (lean,) = models.reader.read([prompt], max_tokens=1, watch=["yes", "no"])
    return {
        "base": 1.0,
        "yes, against unsettled": closed.first["Yes"] - closed.first["It's"],
        "no, against unsettled": closed.first["No"] - closed.first["It's"],
        "yes, against no": lean.first["yes"] - lean.first["no"],
        "selector": models.selector.score(question, [statement])[0],
        "negation": float(bool(NEGATION.search(statement))),
        "unsaid": 4 * _largest_word_distance(question, statement, models),  # The reader takes silence for a no.
    }


def missing_name(question: str, statement: str, known: Set[str]) -> str | None:
    """Return an identifier of the question that the statement lacks, or a name of which it lacks half or more.

    No model is asked, since HTTP/3 reads much like HTTP/2. Amounts are left to arithmetic.
    """
    said = terms(statement)
    amounts = [q for q in find_quantities(question) if q.kind != "code" and (q.kind != "number" or q.unit)]
    for token in _TOKEN.finditer(question):
        is_amount = token[0][0].isdigit() and any(each.start <= token.start() < each.end for each in amounts)
        is_identifier = any(map(str.isdigit, token[0])) and not is_amount
        if is_identifier and f" {' '.join(terms(token[0]))} " not in f" {' '.join(said)} ":
            return token[0]
    for name in _NAME.findall(question) if not question.isupper() else ():
        found = [term in known or term in said for term in topics(name)]
        if found and 2 * sum(found) <= len(found):
            return str(name)
    return None


def _largest_word_distance(question: str, statement: str, models: Models) -> float:
    """Return how far the question's least matched word is from every word of the statement, as a cosine distance."""
    import numpy as np

    asked, said = ([word for word in dict.fromkeys(words(text)) if topics(word)] for text in (question, statement))
    asked = [word for word in asked[-_COMPARED_WORDS:] if word not in said]
    if not asked or not said:
        return float(bool(asked))
    vectors = models.default_encoder.embed_phrases([*asked, *said[:_COMPARED_WORDS]])
    return 1 - float(np.einsum("ij,kj->ik", vectors[: len(asked)], vectors[len(asked) :]).max(axis=1).min())


def _at_the_limit(question: str, rule: str) -> tuple[str, bool | None]:
    """Return the question with the rule's limit in place of its own amount, and whether that amount is within it.

    The reader cannot compare numbers, so it is asked about 5 days where the question has 3 and the rule "up to 5".
    """
    for amount in (each for each in find_quantities(question) if not each.loose and each.kind not in ("date", "code")):
        limits = [limit for limit in find_quantities(rule) if comparable(amount, limit) and bound(limit, rule)]
        if limits and all(limit.value != amount.value for limit in limits):
            asked = question[: amount.start] + rule[limits[0].start : limits[0].end] + question[amount.end :]
            return asked, all(allows(limit, rule, amount) for limit in limits)
    return question, None
