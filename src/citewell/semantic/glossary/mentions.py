"""Find the names that some words mention: whole, in another order, or by a telling part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from citewell.semantic.glossary.english import (
    ARTICLES,
    AVERAGE,
    CUES,
    FALL,
    FILLER,
    FUNCTION_WORDS,
    MONTHS,
    QUANTITIES,
    ROWS,
    TOTAL,
    UNITS,
    key_of,
    stem,
)
from citewell.semantic.glossary.lexicon import LONGEST_NAME, Key, Kind, Lexicon, Term, is_general, telling, together
from citewell.semantic.plan import Field, measured, tested
from citewell.text import fold

_NEGATIONS = {"no", "not", "non", "never", "without"}
_A_RHYTHM = re.compile("week(?:end|day)s?|daily|weekly|monthly|quarterly|annual|yearly|high|low|short|long|top|good")
_REACH = 5
"""How many words apart the parts of one name may stand."""


@dataclass(slots=True)
class Piece:
    """One word that names nothing, or the words of one name."""

    text: str
    stems: Key
    term: Term | None = None


class _Match(NamedTuple):
    strength: tuple[int, bool, bool]
    term: Term
    at: int
    used: tuple[int, ...]


def mentions(words: Sequence[str], lexicon: Lexicon) -> list[Piece]:
    pieces = list(_described(list(_whole_names(words, lexicon)), lexicon))
    while matches := [match for at in range(len(pieces)) for match in _partial_names(pieces, at, lexicon)]:
        best = max(matches, key=lambda match: match.strength)
        rivals = [match.term for match in matches if (match.strength, match.at) == (best.strength, best.at)]
        text = " ".join(pieces[at].text for at in best.used)
        whole = best.strength[1]
        term = _one_of(text, [each if whole else replace(each, loose=True) for each in rivals], pieces)
        pieces[best.at] = Piece(text, tuple(word for at in best.used for word in pieces[at].stems), term)
        pieces = [piece for at, piece in enumerate(pieces) if at == best.at or at not in best.used]
    return pieces


def _described(pieces: Sequence[Piece], lexicon: Lexicon) -> Iterator[Piece]:
    """Join two unlinked words that only one column's description has: "list value" is "the value at list price"."""
    at = 0
    while at < len(pieces):
        pair = pieces[at : at + 2]
        words, stems = [fold(each.text) for each in pair], tuple(word for each in pair for word in each.stems)
        plain = len(pair) == 2 and not any(each.term for each in pair) and all(map(str.isalpha, words))
        plain = plain and bool(telling(words[:1])) and words[1] not in FUNCTION_WORDS | CUES
        named = plain and any(set(stems) <= set(key) for key, _, _ in lexicon.containing(stems[0]))
        column = lexicon.measure_described_as(set(stems)) if plain and not named else None
        if plain and not named and not column and re.fullmatch("costs?|spend|spending", words[1]):
            column = lexicon.measure_described_as({stems[0]})
            column = (
                column if column and re.search(r"\b(?:we paid|spen[dt])", lexicon.facts[column].gist, re.I) else None
            )
        if column and not lexicon.nouns.issuperset(stems[:1]):
            yield Piece(" ".join(words), stems, lexicon.column(column))
            at += 2
        else:
            yield pieces[at]
            at += 1


def _one_of(text: str, terms: Sequence[Term], pieces: Sequence[Piece]) -> Term:
    """Of the things that a word could be part of, prefer one that is named elsewhere, then a term to its own column."""
    terms = [term for term in terms if term.kind == Kind.SEGMENT and text.endswith("ed")] or terms
    named = [term for term in terms if any(piece.term == term for piece in pieces)]
    if any(piece.text == "or" for piece in pieces):
        named = [term for term in named if term.kind != Kind.SEGMENT]  # It may be only one of the alternatives.
    keys = [
        each for piece in pieces if piece.term and piece.term.kind == Kind.SEGMENT for each in tested(piece.term.where)
    ]
    named = named or [term for term in terms if term.kind == Kind.DIMENSION and term.value in keys]
    built_on = {each for term in terms if term.terms and term.kind == Kind.MEASURE for each in measured(term.value)}
    terms = named[:1] or [term for term in terms if term.terms or term.value not in built_on]
    return reduce(lambda one, other: together(text, one, other), terms)


def _whole_names(words: Sequence[str], lexicon: Lexicon) -> Iterator[Piece]:
    at = 0
    while at < len(words):
        length, term = _longest(words, at, lexicon)
        if term and length == 1 and not _stands_alone(words, at, term, lexicon):
            term = Term(Kind.ENTITY, "rows") if fold(words[at]) in ROWS else None
        if term and length == 1:
            term = _noun_or_value(words, at, term, lexicon)
        said = words[at : at + length]
        yield Piece(" ".join(said), tuple(map(stem, said)), term)
        at += length


def _noun_or_value(words: Sequence[str], at: int, term: Term, lexicon: Lexicon) -> Term | None:
    """Tell the rows from a value that has their stem: "bookings" are all of them, and "booked" only some."""
    word = fold(words[at])
    if term.kind == Kind.ENTITY and word.endswith("ed"):
        labels = (
            key for key, other, _ in lexicon.containing(stem(word)) if other.kind == Kind.SEGMENT and not other.terms
        )
        return None if any(key[0] == stem(word) for key in labels) else term
    if term.kind == Kind.MEASURE and term.name.endswith("ed") and word != term.name:
        return lexicon.thing(word) or term
    if not (term.choice and not term.terms and (thing := lexicon.thing(word))):
        return term
    beside = (lexicon.get((stem(each),)) for each in words[max(at - 2, 0) : at + 2])
    named = any(other and other.kind == Kind.DIMENSION and other.value == term.choice.field for other in beside)
    done_by = thing.kind == Kind.DIMENSION and re.search(r"(?<!divided )\bby(?: the| an?)?$", " ".join(words[:at]))
    return term if named or done_by else thing


def _longest(words: Sequence[str], at: int, lexicon: Lexicon) -> tuple[int, Term | None]:
    best: tuple[int, Term | None] = (1, None)
    key: Key = ()
    for length, word in enumerate(words[at : at + LONGEST_NAME + 2], 1):
        if word in ARTICLES or (key and word in "-/"):
            if key:
                continue
            break
        if not word[-1].isalnum():
            break
        key += (stem(word),)
        if term := lexicon.get(key) or (lexicon.get((stem("".join(key)),)) if length == 2 else None):
            best = (length, term) if "/" not in words[at : at + length] or "/" in term.name else best
    if best[1] is None and fold(words[at]) in ROWS:
        return 1, Term(Kind.ENTITY, "rows")
    return best


def _stands_alone(words: Sequence[str], at: int, term: Term, lexicon: Lexicon) -> bool:
    """Whether one word is the name that it looks like: a grade "A" is not an article, nor "High" a cue."""
    word = fold(words[at])
    if word in MONTHS and lexicon.dates:
        return False
    if word not in FUNCTION_WORDS and word not in CUES and len(word) > 1:
        # "Takings" is a name, but "take" is not.
        return word not in FILLER or (not term.loose and word.rstrip("s") in fold(term.name))
    if term.kind == Kind.MEASURE and (word in QUANTITIES or (word in UNITS and word == term.name)):
        return at == 0 or not (words[at - 1][-1].isdigit() or words[at - 1] == "in")
    if term.kind == Kind.MEASURE and word == term.name and word.endswith("s") and word not in UNITS:
        # A column may be called "leads", but in "which shop leads" the word is a verb.
        return at < 2 or fold(words[at - 2]) not in ("which", "what")
    if term.kind not in "SX" or term.loose:
        return False
    if term.sources and (word.endswith("ed") or word == "breakdown") and word == fold(term.name):
        return True  # Where a code is labelled "declined", the word is no fall.
    following = lexicon.get((stem(words[at + 1]),)) if at + 1 < len(words) else None
    if _A_RHYTHM.fullmatch(word) and (word.startswith("weeke") or (following and following.kind in "RK")):
        return True
    beside = [lexicon.get((stem(words[n]),)) for n in (at - 2, at - 1, at + 1) if 0 <= n < len(words)]
    named = any(other and other.kind == Kind.DIMENSION and other.value in tested(term.where) for other in beside)
    exact = words[at] == term.name != word and word != "i"
    return (named and (exact or word not in FUNCTION_WORDS)) or (exact and (at > 0 or word not in FUNCTION_WORDS))


def _partial_names(pieces: Sequence[Piece], at: int, lexicon: Lexicon) -> Iterator[_Match]:
    """Yield each name that the unlinked word at `at` may be a part of."""
    piece, word = pieces[at], fold(pieces[at].text)
    if piece.term or word in FUNCTION_WORDS or not word[0].isalpha() or (word in MONTHS and lexicon.dates):
        return
    own = piece.stems[0]
    particle = pieces[at + 1].text if at + 1 < len(pieces) else ""
    if particle in ("up", "in", "out", "off") and any(lexicon.containing(stem(own + particle))):
        own = stem(own + particle)  # "Signed up" is the verb of "signup".
    exact = list(lexicon.containing(own))
    for form in [own] if exact or is_general(word) else lexicon.kin(own):
        for key, term, is_handle in lexicon.containing(form):
            if (
                term.kind == Kind.SEGMENT
                and term.name.istitle()
                and piece.text.islower()
                and key[0] != form
                and not term.sources
            ):
                continue  # "Transport" in passing is not Pennant Transport.
            if (
                form in key[:-1]
                and key[key.index(form) + 1] in ("off", "away")
                and particle != key[key.index(form) + 1]
            ):
                continue  # To call is not to call off.
            needed = {each for each in key if each not in FUNCTION_WORDS}
            near = _near(pieces, at, needed - {form})
            said = {form}.union(*(pieces[n].stems for n in near)) & needed
            whole = said == needed and form == own
            if (needed - said) & _NEGATIONS and not is_handle:
                continue
            weighty = [n for n in (at, *near) if not is_general(fold(pieces[n].text))]
            if word in CUES and term.choice and key[0] == form and _befalls_rows(pieces, at):
                fits = True  # Where a code is labelled "declined by us", to decline a row is no fall.
            elif is_general(word):
                fits = whole and len(needed) > 1 and term.kind in "MX" and word not in UNITS and bool(weighty)
                fits = fits and (word in FILLER or key[-1] == form) and not re.fullmatch(f"{TOTAL}|{AVERAGE}", word)
            else:
                fits = (len(weighty) > 1 and _adds_to(term, [pieces[n] for n in near], whole)) or (
                    is_handle and not _already_said(own, term, pieces, lexicon)
                )
            if fits:
                used = sorted([at, *(n for n in near if _is_absorbed(pieces[n], term, abs(n - at), whole))])
                place = next((n for n in used if pieces[n].term), at)
                yield _Match((len(said), whole, key[-1] == form), term, place, tuple(used))


def _befalls_rows(pieces: Sequence[Piece], at: int) -> bool:
    """Whether the verb at `at` is done to rows, and not by a figure."""
    said = " ".join(fold(piece.text) for piece in pieces)
    moved = re.search(r"\b(?:by how|how much|from \S+(?: \S+)? to|between|than|compared)\b", said)
    measures = any(piece.term and piece.term.kind == Kind.MEASURE for piece in pieces)
    return bool(re.fullmatch(FALL, fold(pieces[at].text))) and not (moved or measures)


def _near(pieces: Sequence[Piece], at: int, wanted: set[str]) -> list[int]:
    """Return the nearest piece for each of the `wanted` stems, within one clause."""
    found: dict[Key, int] = {}
    for step in (1, -1):
        for n in range(at + step, at + step * (_REACH + 1), step):
            if not 0 <= n < len(pieces) or pieces[n].text in (",", ";", ".", "/", "(", "and", "or", "plus", "minus"):
                break
            stems = pieces[n].stems
            if set(stems) <= wanted and (stems not in found or abs(n - at) < abs(found[stems] - at)):
                found[stems] = n
    return list(found.values())


def _adds_to(term: Term, others: Sequence[Piece], whole: bool) -> bool:
    """Two words of a longer name stand for it, unless one is a name already and the name is a figure made from it."""
    return whole or not (term.kind in "MX" and any(piece.term and piece.term.kind == Kind.SEGMENT for piece in others))


def _is_absorbed(piece: Piece, term: Term, distance: int, whole: bool) -> bool:
    if piece.term is None:
        return fold(piece.text) not in CUES or whole or distance == 1
    if term.kind == Kind.DIMENSION:
        return distance == 1
    return (
        (distance == 1 and piece.term.kind != Kind.SEGMENT)
        or piece.term.kind == term.kind
        or (whole and piece.term.kind in "MS")
    )


def _already_said(word: str, term: Term, pieces: Sequence[Piece], lexicon: Lexicon) -> bool:
    """Whether the word only describes a measure that is named already."""
    others = [piece.term for piece in pieces if piece.term and piece.term.kind == Kind.MEASURE and piece.term != term]
    fields = [other.value for other in others if isinstance(other.value, Field) and not other.terms]
    return word in lexicon.described(fields) or any(word in key_of(other.name) for other in others)
