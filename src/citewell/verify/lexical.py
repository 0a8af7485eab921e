"""Lexical checks: the terms, names and addresses of a claim that the evidence lacks, and flipped negations."""

import re
from collections.abc import Sequence

from citewell.quantities.calendar_words import MONTHS, WEEKDAYS
from citewell.quantities.extract import find_quantities
from citewell.text import STOP_WORDS, fold, terms
from citewell.verify.segments import topics

ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>()\"]+|(?<![\w.+-])[\w.+-]*@[\w-]+(?:\.[\w-]+)*"
    r"|(?<![\w.-])(?:[\w-]+\.)+(?:com|org|net|io|gov|edu|example|test|app|dev|co|info)\b[^\s<>()\"]*",
    re.I,
)
NEGATION = re.compile(r"\b(?:not|no(?!-)|never|cannot|none|nobody|nothing|neither|nor)\b|n['’]t\b", re.I)
_NAME = re.compile(r"(?<=[\w,;)] )[\"“(]?([A-Z][^\W\d_]+)")
_DENIAL = re.compile(r"(?:\bnot|\bnever|\bcannot|n['’]t) (?!only|just)(?=((?:\w+ ?){1,3}))", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|unless|when|whether|who|that|which)\b[^,;]*$", re.I)
_NEGATIVE = re.compile(
    r"\b(?:avoid|prohibit|ban|forbid|exclu|exempt|without|only|except|refrain|optional"
    r"|instead|rather|un[a-z]{4}|in(?:el|adm))",
    re.I,
)
_COMMON = """
also just still then too very really well get got gets take takes make need needs have must may might shall not no yes
all any each every some more most other such only own same up out over under off before after during while once until
within without through between per one go going use used using able allowed like both either however means mean says
say according document documents policy handbook source states stated currently please first next finally
roughly approximately around nearly
"""
COMMON = frozenset(terms(_COMMON))


def without_quantities(text: str) -> str:
    """Return `text` with its quantities blanked: they are checked by value, not by spelling."""
    characters = list(text)
    for quantity in find_quantities(text):
        characters[quantity.start : quantity.end] = " " * (quantity.end - quantity.start)
    return "".join(characters)


def content(text: str) -> list[str]:
    """Return the terms that carry the text's facts, its quantities aside."""
    return [term for term in dict.fromkeys(topics(without_quantities(text))) if term not in COMMON]


def new_terms(claim: str, known: str) -> list[str]:
    """Return the claim's content terms that `known` lacks in any form."""
    present = set(terms(known))
    stems = {term[:5] for term in present if len(term) >= 5}
    return [term for term in content(claim) if term not in present and term[:5] not in stems]


def quoted_words(wanted: Sequence[str], claim: str) -> str:
    """Return the first few of the claim's words that have these terms, each in quotation marks."""
    found = [word for word in dict.fromkeys(re.findall(r"\w+", claim)) if set(terms(word)) & set(wanted)]
    return ", ".join(f'"{word}"' for word in found[:5])


def names_in(claim: str) -> list[str]:
    """Return the capitalised words inside the claim."""
    return [name for name in dict.fromkeys(_NAME.findall(without_quantities(claim))) if fold(name) not in STOP_WORDS]


def new_names(claim: str, known: str) -> list[str]:
    """Return the claim's names that `known` lacks, even as initials."""
    present = set(terms(known))
    present |= {name for name in (*MONTHS, *WEEKDAYS) if name[:3] in present}
    initials = "".join(word[0] for word in re.findall(r"\b[A-Z]\w*", known)).lower()
    own_initials = "".join(word[0] for word in re.findall(r"\b[A-Z]\w*", claim)).lower()
    abbreviated = "".join(
        short for short in re.findall(r"\b[A-Z]{2,6}\b", known.replace(".", "")) if short.lower() in own_initials
    )
    missing = [name for name in names_in(claim) if new_terms(name, known) and not present.issuperset(terms(name))]
    return [name for name in missing if not (name.lower() in initials if name.isupper() else name[0] in abbreviated)]


def new_addresses(claim: str, known: str) -> list[str]:
    """Return the links, e-mail addresses and handles of the claim that `known` lacks."""

    def bare(address: str) -> str:
        return re.sub(r"^(?:https?://)?(?:www\.)?", "", fold(address)).rstrip(".,;:!?/'`*]")

    present = {bare(address) for address in ADDRESS.findall(known)}
    present |= {address.partition("/")[0] for address in present}
    return [address.rstrip(".,;:") for address in ADDRESS.findall(claim) if bare(address) not in present]


def flipped_negation(claim: str, nearest: Sequence[str]) -> str | None:
    """Return a word that one side denies and the other affirms: "don't work" against "do work"."""
    for sentence in nearest:
        shared = set(content(claim)) & set(content(sentence))
        for denies, affirms in ((claim, sentence), (sentence, claim)):
            if len(shared) < 2 or _NEGATIVE.search(affirms) or NEGATION.search(affirms):
                continue
            for found in _DENIAL.finditer(denies):
                denied = content(found[1])[:1]
                if denied and denied[0] in shared and not _CONDITIONAL.search(denies[: found.start()]):
                    return quoted_words(denied, claim).partition(",")[0].strip('"')
    return None
