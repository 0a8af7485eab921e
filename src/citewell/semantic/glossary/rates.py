"""Rates whose definitions say only loosely what they are out of."""

import re

from citewell.semantic.glossary.conditions import settle
from citewell.semantic.glossary.english import (
    CUES,
    OUTCOMES,
    SHARE,
    key_of,
    stem,
)
from citewell.semantic.glossary.lexicon import Lexicon, Term, telling
from citewell.semantic.glossary.measures import rate
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.signs import ASIDE, PART_OF
from citewell.semantic.plan import (
    Check,
    UnclearError,
    checks,
)


def read_rate(text: str, lexicon: Lexicon) -> Term:
    """Read a rate that names just one set of rows, and all the rows, however it puts them together."""
    phrase = Phrase(ASIDE.sub("", text), lexicon)
    settle(phrase)
    if among_the_measured := _rate_among_the_measured(phrase):
        return among_the_measured
    whole = phrase.find(r"(?:all|every|total)(?: the)? R\d+|everything|every hundred|of (?:the |our )?R\d+")
    unknown = phrase.unexplained({*SHARE.split("|"), "total", "over", "per", "rate", "ratio"})
    doubtful = any(word in CUES or not word.isalpha() or stem(word) in OUTCOMES for word in unknown)
    if not whole or doubtful or len(unknown) > 2 or len(phrase.marks("SMKX")) != 1 or not phrase.marks("S"):
        raise UnclearError("It is no share of all the rows.")
    if unknown and phrase.find(rf"(?:{'|'.join(unknown)}) R\d+|R\d+ (?:\S+ ){{0,2}}(?:{'|'.join(unknown)})"):
        raise UnclearError("It is a share of only some of the rows.")
    return rate(phrase.found("S")[0], [])


def _rate_among_the_measured(phrase: Phrase) -> Term | None:
    """Read "passes divided by tests taken", where a pass is a score past a limit and those words describe the score."""
    found = phrase.find(rf"^(?:the )?(?:number of )?(S\d+) (?:divided by|{PART_OF}|over|/) ([a-z ]+?)(?: \.)?$")
    limits = list(checks(phrase[found[1]].where)) if found else []
    if not found or len(limits) != 1 or not limits[0].is_a_limit:
        return None
    said = set(map(stem, telling(found[2].split())))
    described = key_of(phrase.lexicon.facts[limits[0].field.whole].description)
    return rate(phrase[found[1]], []) if said and said <= set(described) else None


def mark_the_measured(phrase: Phrase) -> None:
    """Read "with a known time", beside rows that pass a limit on that time, as the rows that have one."""
    limited = {check.field for check in checks(phrase.where("S")) if check.is_a_limit and not check.field.part}

    def marked(found: re.Match[str]) -> str | None:
        said = key_of(" ".join(phrase.spelled.get(word, word) for word in found[1].split()))
        fields = [each for each in limited if set(said) <= set(key_of(phrase.lexicon.facts[each].description))]
        return f"with {phrase.mark_rows(None, Check(fields[0], 'present'))}" if len(fields) == 1 else None

    known = "known|recorded|valid|measured|logged|captured|clocked"
    having = rf"(?:with|(?:that|which) ha(?:ve|d)) an?(?: (?:{known})|(?= [a-z]+ [a-z]))"
    phrase.rewrite(rf"{having} (\S+(?: \S+)?)(?= that| which| who| [.,]|$)", marked)
