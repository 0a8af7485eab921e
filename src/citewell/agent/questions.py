"""Question analysis: the expected answer type, small talk, and rewriting a follow-up as a standalone question."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from citewell.agent.protocol import Turn
from citewell.text import STOP_WORDS, terms, words

if TYPE_CHECKING:
    from citewell.models import Models

Kind = Literal["yes or no", "steps", "definition", "amount", "fact"]

LONGEST_CONTEXT = 40
"""Words of earlier questions that a follow-up carries."""
TAGGED_WORD = re.compile(r"""[^\s"“”`?!,;]*[^\s"“”`?!,;.:]|[?!,;.:]""")
"""A token of the intent classifiers and slot taggers, which were fitted on these."""
SOURCE_TERMS = frozenset(terms("document doc file source"))
"""The nouns that mean a source of any kind."""
_CLOSED = 0.3
"""How likely the reader must be to reply with a yes or a no, given the question alone, for it to ask for one."""
_COSINE_MARGIN = 0.16
"""By how much one word's cosine with a fragment must beat the others' for the fragment to take its place."""

_HELLO = r"(?:hi|hello|hey|howdy|greetings|good (?:morning|afternoon|evening|day))(?: there| all| everyone| citewell)?"
_THANKS = r"(?:many )?(?:thanks|thank you|thx|cheers)(?: a lot| so much| very much)?(?: for (?:the|your) help)?"
_FILLER = rf"(?:{_HELLO}|{_THANKS}|ok|okay|great|perfect|got it|bye|goodbye|how are you(?: doing| today)?)"
_SMALL_TALK = re.compile(rf"{_FILLER}(?: {_FILLER}){{0,4}}")

_WH_WORD = r"(?:what|which|who|when|where|why|how)"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|can|could|may|must|should|will|would|has|have)"
_CONTINUES = re.compile(r"(?:(?:and|but|also|or|then|what about|how about|same for|what(?= if))\b[ ,]*)+", re.I)
_PRONOUNS = frozenset({"it", "its", "it's", "that", "they", "them", "their", "those", "he", "she", "his", "her"})
_SAYS_NOTHING = frozenset({"much", "many", "long", "each", "after"})
_IT = re.compile(r"(?<!if )\bit(s)?\b(?!['’])", re.I)
_SECOND_QUESTION = re.compile(
    rf",? and (?=(?:(?:on|by|in|after|for) )?{_WH_WORD}\b)"
    rf"|, and (?={_AUXILIARY} (?:i|we|you|it|they|there|the|my) )|(?<=\?) +",
    re.I,
)
_AGAINST = re.compile(r",? (?:compared (?:with|to)|versus|vs\.?|as opposed to) (?=(?:\S+ ){0,5}\S+$)", re.I)
_ASKS_ALONE = re.compile(rf"(?:^|[,.:] )(?:\w+ )?(?:{_WH_WORD}|{_AUXILIARY})\b|\bhow \w+ {_AUXILIARY} ", re.I)
_ELLIPSIS = re.compile(
    rf"{_WH_WORD}(?: (?:much|many|long|soon|often|ones?))? (?=(?:for|in|on|at|if|my|our|the)\b)", re.I
)
_STEPS = re.compile(
    r"\bhow (?:(?:do|can|should|would) (?:i|we|you|one)|to)\b|\b(?:steps|stages|ways|procedure|checklist)\b|^list\b"
    r"|\bwhat (?:\w+ things )?(?:should|must|do|am) \w+ (?:\w+ to )?(?:do|say|\w+ before|include|bring|check)\b"
    r"|\b(?:which|what) (?:[\w-]+ ){0,2}?(?!does|ones)[a-z]{3,}s (?:are|do|should|must|can)\b",
    re.I,
)
_AMOUNT = re.compile(
    r"\bhow (?:much|many|long|soon|big|far|old|early|quickly|large)\b"
    r"|\b(?:what|which) (?:year|date|percent\w*|share|amount)\b"
    r"|\bwhat(?:'s|s| is) the (?:\S+ ){0,3}?(?:limit|maximum|minimum|cost|price|budget|amount|number|most|longest)\b",
    re.I,
)
_DEFINITION = re.compile(
    r"(?:what(?:'s| is| are)|define) (?:an? )?(?!the |my |our )((?:\S+ ){0,2}\S+?)\W*"
    r"|what does (.{1,40}) (?:mean|stand for).*",
    re.I,
)


def small_talk(question: str) -> str | None:
    """Return the reply to a greeting or to thanks, or None if something was asked."""
    said = " ".join(words(question))
    if not _SMALL_TALK.fullmatch(said):
        return None
    return "You're welcome." if re.search(_THANKS, said) else "Hello. Ask me a question about your documents."


def kind_of(question: str, models: "Models") -> Kind:
    last = last_sentence(question)
    (reply,) = models.reader.read([f"Q: {last}\nA:"], max_tokens=1, watch=["yes", "no", "Yes", "No"])
    if sum(map(math.exp, reply.first.values())) >= _CLOSED:
        return "yes or no"
    if _AMOUNT.search(last):
        return "amount"
    if _STEPS.search(last):
        return "steps"
    return "definition" if term_to_define(last) else "fact"


def term_to_define(question: str) -> str | None:
    found = _DEFINITION.fullmatch(question)
    return found[1] or found[2] if found else None


def last_sentence(question: str) -> str:
    """Return what is asked, without the context that leads up to it."""
    return re.split(r"(?<=[a-z]{3})[.?!:] +(?=\w)", question)[-1]


def standalone(question: str, history: Sequence[Turn], models: "Models | None" = None) -> str:
    """Return `question` with what it leaves out taken from the question before it."""
    earlier = earlier_question(history)
    if earlier is None or not _is_follow_up(question):
        return question
    opening = _CONTINUES.match(question)
    rest = question[opening.end() :] if opening else question
    if not _topics(rest) and len(words(rest)) < 2:
        return earlier
    if re.match(r"its\b", rest, re.I):
        return _about(subject_of(earlier), f"What is {rest}")
    if not re.search(rf"\b{_WH_WORD}\b|^{_AUXILIARY}\b", rest, re.I) and (opening or len(_topics(rest)) < 2):
        return _filled_in(earlier, rest, models)
    return _about(subject_of(earlier), rest)


def earlier_question(history: Sequence[Turn]) -> str | None:
    asked = (turn.standalone for turn in reversed(history) if small_talk(turn.question) is None)
    return next((" ".join(question.split()[-LONGEST_CONTEXT:]) for question in asked), None)


def parts(question: str, models: "Models | None" = None) -> list[str]:
    """Return the two questions in "Who approves it, and when is it paid?", each whole; or else the one."""
    first, *rest = _AGAINST.split(question, maxsplit=1)
    if rest and _ASKS_ALONE.search(first) and not term_to_define(first):
        return [f"{first}?", _filled_in(first, rest[0], models)]
    first, *rest = _SECOND_QUESTION.split(question, maxsplit=1)
    if not rest or not _ASKS_ALONE.search(first) or set(_topics(rest[0])) <= _SAYS_NOTHING:
        return [question]
    if first.endswith("?") and "?" not in rest[0] and not _ASKS_ALONE.search(rest[0]):
        return [question]
    first, second = first.rstrip("?"), rest[0]
    if ellipsis := _ELLIPSIS.match(second):
        second = _filled_in(first, second[ellipsis.end() :], models)
    elif _is_follow_up(second) or "ones" in words(second) or len(_topics(second)) <= 2:
        second = _about(subject_of(last_sentence(first)), second)
    return [f"{first}?", second]


def subject_of(question: str) -> str:
    """Return the question's longest run of content words: "Gold plan" in "What does the Gold plan cost?"."""
    said = re.findall(r"[\w'-]+", re.sub(r"\bhow \w+|\bwhat's", "how", question, flags=re.I))
    runs = [list(run) for content, run in groupby(said, lambda word: word.lower() not in STOP_WORDS) if content]
    if runs and len(runs[-1]) > 1 and re.search(r"\b(?:does|do|did|can|must|will) (?!i |we |you )", question, re.I):
        runs[-1].pop()  # The verb.
    return " ".join(max(runs, key=lambda run: (len(run), len("".join(run))))) if runs else ""


def _about(subject: str, question: str) -> str:
    if subject and _IT.search(question):
        return _IT.sub(lambda found: f"{subject}'s" if found[1] else subject, question, count=1)
    return f"{subject}: {question}" if subject else question


def _filled_in(question: str, fragment: str, models: "Models | None") -> str:
    """Return "How do I print on Windows?" for "How do I print on a Mac?" and "on Windows"."""
    said, new = question.rstrip("?. ").split(), re.sub(r" ones?$", "", fragment.rstrip("?. ")).split()
    content = [place for place, word in enumerate(said) if _topics(word)]
    core = [word for word in new if _topics(word)]
    start = end = len(said)
    if new[0] in ("for", "on", "at", "in", "with") and new[0] in said and (fragment.islower() or new[0] != "in"):
        start = end = max(place for place, word in enumerate(said) if word == new[0])
        while end < len(said) and (end in content or not any(start < place < end for place in content)):
            end += 1
    elif models and core and (like := _most_similar(" ".join(core), [said[at] for at in content], models)) is not None:
        start, end = content[like], content[like] + 1
        while new[0] in ("a", "an") and start - 1 in content:
            start -= 1
        new = core
    return " ".join([*said[:start], *new, *said[end:]]) + "?"


def _most_similar(phrase: str, options: Sequence[str], models: "Models") -> int | None:
    """Return the index of the option whose embedding is clearly the nearest to that of `phrase`, if one is."""
    import numpy as np

    if len(options) < 3:
        return None
    vectors = models.encoder.embed_queries([phrase, *options]).astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    cosines = vectors[1:] @ vectors[0]
    cosines[[not set(words(option)).isdisjoint(words(phrase)) for option in options]] = np.median(cosines)
    return int(cosines.argmax()) if cosines.max() - np.median(cosines) > _COSINE_MARGIN else None


def _topics(text: str) -> list[str]:
    return [word for word in words(text) if word.partition("'")[0] not in STOP_WORDS]


def _is_follow_up(question: str) -> bool:
    said, topics = words(question), _topics(question)
    has_pronoun = not _PRONOUNS.isdisjoint(said) and len(topics) <= 4
    bare = len(topics) <= 1 and not term_to_define(question)
    return bool(_CONTINUES.match(question)) or has_pronoun or bare
