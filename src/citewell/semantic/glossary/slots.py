"""Which of the words that name nothing could change a figure, going by where they stand.

A verb that only says what is done with the rows changes nothing. A noun or an adjective may pick some of them out.
"""

import re
from collections.abc import Sequence, Set
from itertools import takewhile

from citewell.semantic.glossary.english import (
    CUES,
    DOINGS,
    FILLER,
    FUNCTION_WORDS,
    IRREGULAR,
    KINDS,
    OUTCOMES,
    WHOLES,
    stem,
)

MARK = re.compile(r"\b[MSKRPX]\d+\b")
_DETERMINER = re.compile(
    r"the|an?|our|my|their|its|any|all|each|every|many|much|of|in|on|at|for|from|by"
    r"|with|among|per|average|mean|median|highest|lowest"
)
_SUBJECT = re.compile(r"we|they|you|i|it|ever|[SKR]\d+")
_AUXILIARY = re.compile("do|does|did|has|have|had")
_AFTER_A_VERB = re.compile(
    r"[?.,;)]|[P^]\d*|the|an?|us|our|up|out|in|on|at|for|from|to|by|with|over|during|so|most|overall"
)


def unaccounted(
    words: Sequence[str], known: Set[str], proper: Set[str], allowed: Set[str], *, measures: bool
) -> list[str]:
    """`known` are stems that describe what is in use, and `proper` the capitalised words."""
    left = []
    for at, word in enumerate(words):
        if MARK.fullmatch(word) or word in ",;:()?.-|" or word in FILLER or word in allowed:
            continue
        plain = word.isalpha() and word not in CUES
        if not (plain and (stem(word) in known or (word not in proper and _is_idle(words, at, measures)))):
            left.append(word)
    return left


def _is_idle(words: Sequence[str], at: int, measures: bool) -> bool:
    word, before, after = words[at], words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else "."
    if word in WHOLES and before in ("the", "our", "whole", "entire"):
        return True
    if word == "back" and before in ("came", "come", "comes") and after[0] == "S":
        return True
    if word in ("people", "folks") and before not in ("many", "of", "most", "fewest") and before[:1] != "S":
        return True
    if before[:1] == "K" and words[at - 2 : at - 1] in (["which"], ["what"]) and stem(word) not in OUTCOMES:
        return True
    if before == "of" and re.fullmatch(r"(?:which|what) K\d+", " ".join(words[max(at - 3, 0) : at - 1])):
        return True
    if re.sub("(?<=ss)es$|(?<!s)s$", "", word) in KINDS and "S" in (before[:1], after[:1]):
        return True
    if stem(word) in OUTCOMES or before in ("not", "never"):
        return False
    if word.endswith(("ally", "ctly", "tely", "usly")):
        return not re.fullmatch(r"[a-z]+ed|S\d+", after) and not before.endswith("ed")
    if stem(word) in DOINGS:
        as_noun = _DETERMINER.fullmatch(before) or (at == 0 and after[0] in "MRS")
        bare = not word.endswith(("ed", "ing")) and word not in IRREGULAR
        acts = _SUBJECT.fullmatch(before) or any(each in ("do", "does", "did", "to", "we") for each in words[:at])
        as_noun = (
            as_noun
            or (bare and not acts and before[:1] != "M")
            or (bare and words[:2] == ["what", "is"] and before[:1] == "S")
        )
        return not as_noun or (measures and word.endswith("ed"))
    return _is_an_active_verb(words, at, after) and (measures or before[0] in "SK")


def _is_an_active_verb(words: Sequence[str], at: int, after: str) -> bool:
    """Whether it stands as the verb does in "did Leeds dispatch" or "which depot dispatches the most"."""
    word, earlier = words[at], [each for each in words[:at] if each not in KINDS]
    if not earlier or not _SUBJECT.fullmatch(earlier[-1]) or not _AFTER_A_VERB.fullmatch(after):
        return False
    if len(earlier) > 1 and earlier[-2] in ("which", "what"):
        return word.endswith(("s", "ed"))
    subject = [each for each in earlier if not _SUBJECT.fullmatch(each) and each not in ("the", "our")]
    if not subject or not _AUXILIARY.fullmatch(subject[-1]):
        return False
    # With a verb still to come, as in "did the Leeds spa make", this word is a noun.
    later = any(stem(each) in DOINGS or (each in FILLER and each.endswith("ed")) for each in words[at + 1 :])
    return not later and word not in FUNCTION_WORDS and (subject[-1][0] == "d" or word.endswith(("ed", "n", "t")))


def narrowing(words: Sequence[str], unknown: Sequence[str], proper: Set[str]) -> list[str]:
    """Return those of the `unknown` words of a definition that could pick out rows, or stand for an amount."""

    def narrows(at: int) -> bool:
        word, later = words[at], list(takewhile(lambda each: each not in ",;(", words[at + 1 :]))
        if not word.isalpha() or word in CUES or word in proper or stem(word) in OUTCOMES:
            return True
        earlier = [each for each in words[:at] if each not in ("the", "a", "an", "our", "any", "all", *unknown)]
        if words[at - 1 : at] == ["the"] and not word.endswith("s") and set(later) <= {"."} and words[0] != "the":
            return not any(each[0] == "S" for each in words[max(at - 3, 0) : at])  # "Over 20 people in the room".
        if later and later[0][0] in "MR" and not word.endswith(("ing", "s")):
            return True
        if later and later[0][0] == "K" and words[at - 1] in ("on", "in", "for", "from", "at"):
            return True
        if at == 0 and not word.endswith(("ing", "s")):
            return True
        if later[:1] in (["and"], ["or"]) and not (earlier and MARK.fullmatch(earlier[-1])):
            return True
        return bool(earlier) and not MARK.fullmatch(earlier[-1]) and not any(map(MARK.fullmatch, later))

    return [word for at, word in enumerate(words) if word in unknown and narrows(at)]
