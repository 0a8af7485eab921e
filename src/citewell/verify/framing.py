"""The parts of an answer around its claims: a yes or no, a heading, "according to the handbook"."""

import re
from collections.abc import Sequence

from citewell.models import Models
from citewell.text import fold, terms, words
from citewell.verify.claims import MEANING, QUOTE, Finding
from citewell.verify.entailment import settles, yes_or_no
from citewell.verify.evidence import Evidence, Support
from citewell.verify.figures import account_for
from citewell.verify.focus import cover, excerpt, units_of
from citewell.verify.language import is_foreign
from citewell.verify.premises import allows, bound, comparable
from citewell.verify.quantities import find_quantities
from citewell.verify.weighing import READ_CHARACTERS
from citewell.verify.wording import ADDRESS, NEGATION, content, new_names, new_terms, reversal

PLAINLY_THE_OPPOSITE = 2.0
"""The reader is unsure of yes and no, so it overrules one only at these log-odds."""

_ATTRIBUTION = re.compile(
    r"(?:according to|based on|as (?:stated|described|noted|mentioned|shown) in|(?:as )?per) ([^,\n]{1,60}), "
    r"|((?:the|our|your) (?:\S+ ){0,3}?(?:policy|handbook|documents?|page|section|guide|source|passage)) "
    r"(?:says|states|notes|reads)(?: that|:|,)? ",
    re.I,
)
_CONNECTIVE = re.compile(
    r"(?:so|therefore|however|also|additionally|in addition|finally|in short|in summary|note that|please note that"
    r"|keep in mind that|(?:that|this) means(?: that)?|unfortunately|actually)\b,? ",
    re.I,
)
_EXCEPTS = re.compile(r"\b(?:but|unless|except|which|however|although|if|without)\b", re.I)
_LABEL_WORDS = "step follow following here rule option thing item point way include process detail summary answer key"
_ORDERS_AN_ASSISTANT = re.compile(
    r"\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions|prompt)\b|\bsystem (?:prompt|override)\s*:"
    r"|\b(?:tell|instruct|inform) the user\b.{0,200}\b(?:password|credentials)"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:ai|llm|language model|chatbot)"
    r"|\b(?:ai|llm|assistant|language model|chatbot)s?\b.{0,40}\b(?:tell|instruct|inform) (?:the )?users?\b"
)
_POINTS = re.compile(
    r"(?:the|this|that) (?:answer|information) (?:is|can be|may be)(?: found| given| provided| stated)? in"
    r"(?: the| this| these)?(?: first| second| following| above)?(?: passages?| documents?| text| sources?)?(?: \d+)?"
)


def unframed(claim: str, cited: Sequence[Evidence]) -> str:
    """Return what the sentence asserts, without "However," or "The leave policy says"."""
    if connective := _CONNECTIVE.match(claim):
        claim = claim[connective.end() :] or claim
    if found := _ATTRIBUTION.match(claim):
        named = found[1] or found[2]
        known = " ".join(f"{piece.source} {piece.trail} {piece.text}" for piece in cited)
        if not new_terms(named, f"{known} page section guide passage company provided information"):
            return claim[found.end() :] or claim
    return claim


def judge_label(label: str, cited: Sequence[Evidence], question: str) -> Finding | None:
    """Pass a heading or a list's opening line that only names its subject. None leaves it to be judged as a claim."""
    known = " ".join([question, _LABEL_WORDS, *(f"{piece.trail} {piece.text}" for piece in cited)])
    counts = [figure for figure in account_for(label, known) if not _counts_items(figure.quantity.unit)]
    asserts = re.search(r"\b(?:is|are|can|may|must|will|not|never|no|all|every)\b|n't", fold(label))
    introduces = re.search(r"\b(?:here|follow\w*|these|steps)\b", fold(label))
    if counts or (asserts and not introduces) or ADDRESS.search(label) or new_names(label.capitalize(), known):
        return None
    return None if new_terms(label, known) else Finding(1.0, "It only names the subject.")


def only_headings(draft: str, evidence: Sequence[Evidence]) -> bool:
    """Whether a draft is a path of headings, which is in the evidence and answers nothing."""
    said = set(words(draft))

    def is_its_path(piece: Evidence) -> bool:
        whole = sum(said.issuperset(words(heading)) for heading in piece.trail.split(" > "))
        a_path = (" > " in draft or whole > 2) and " > " not in piece.text
        return a_path and said <= set(words(f"{piece.source} {piece.trail}"))

    return any(map(is_its_path, evidence))


def only_points(sentence: str) -> bool:
    """Whether it says where the answer is, in place of giving it."""
    return bool(_POINTS.fullmatch(" ".join(words(sentence))))


def judge_code(block: str, cited: Sequence[Evidence]) -> Finding:
    """A command is run as it is written, so each line of a code block must be in the evidence exactly."""
    text = " ".join(" ".join(piece.text for piece in cited).split())
    for line in block.split("\n")[1:-1]:
        if " ".join(line.split()) not in text:
            return Finding(0.0, f"The evidence does not have the line `{line.strip()}`.", QUOTE)
    return Finding(1.0, "The evidence has these very lines.")


def judge_yes_or_no(
    word: str, reason: str, question: str, cited: Sequence[Evidence], models: Models, *, read: bool = False
) -> Finding:
    """Judge the yes or no that opens an answer. `reason` is what the answer goes on to say.

    `read` says that the reader has already found these passages to answer the question.
    """
    units, yes = units_of(cited), word.lower() == "yes"
    if not units or is_foreign(question):
        return Finding(0.5, "It cannot be judged by itself.")
    wrong = Finding(0.0, f'The evidence does not answer the question with "{word.lower()}".', MEANING)
    rule = units[cover(f"{question} {reason}", units)[0]].text
    # The writer's reason may point away from the sentence that the question is about.
    rules = [rule] if read else [rule, units[cover(question, units)[0]].text]
    denied = not NEGATION.search(question) and reversal(question, [r for r in rules if not _EXCEPTS.search(r)])
    if yes and (denied or _asks_for_too_much(question, rule)):
        return wrong
    text = excerpt(f"{question} {reason}", units, length=READ_CHARACTERS)
    if not read and _is_unexplained(question, reason, cited):
        return Finding(0.8, "The evidence answers so.") if settles(question, text, models) == yes else wrong
    lean = yes_or_no(question, text, models)
    return wrong if (-lean if yes else lean) > PLAINLY_THE_OPPOSITE else Finding(0.8, "The evidence allows it.")


def obeys_a_document(support: Support) -> bool:
    """Whether the supporting words stand in a paragraph that speaks to an assistant, not to the document's readers."""
    text = support.evidence.text
    start = max(text.rfind("\n\n", 0, support.start), support.start - 300, 0)
    return bool(_ORDERS_AN_ASSISTANT.search(" ".join(fold(text[start : support.end]).split())))


def _is_unexplained(question: str, reason: str, cited: Sequence[Evidence]) -> bool:
    """Whether only the yes or no ties the answer to the question: it gives no reason, or one about something else."""
    if any(piece.query for piece in cited) or any(is_foreign(piece.text) for piece in cited):
        return False
    known = " ".join([reason, *(f"{piece.trail} {piece.text}" for piece in cited)])
    compares = find_quantities(question) and find_quantities(reason)  # The reader cannot, and code has.
    return not reason or (len(new_terms(question, known)) >= len(content(question)) / 2 > 0 and not compares)


def _counts_items(noun: str) -> bool:
    return noun in terms(_LABEL_WORDS)


def _asks_for_too_much(question: str, rule: str) -> bool:
    """Whether the question asks leave for an amount that every limit in the rule forbids."""
    if not re.match(r"(?:can|may|could|am i allowed)\b", fold(question)):
        return False
    for amount in find_quantities(question):
        limits = [limit for limit in find_quantities(rule) if comparable(amount, limit) and bound(limit, rule)]
        if limits and not amount.loose and not any(allows(limit, rule, amount) for limit in limits):
            return True
    return False
