"""A phrase whose names are linked to terms, for parsing by rewrite rules. Words left over were not understood.

Each linked name is replaced by a placeholder, or mark, of its `TermKind` and a number: "M0 divided by M1 for S2".
"""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from citewell.semantic.glossary.english import FUNCTION_WORDS, OPERATORS, content_words, stem, tokens, word_set
from citewell.semantic.glossary.lexicon import LONGEST_NAME, Lexicon, Term, TermKind
from citewell.semantic.plan import Condition, UnclearError, Where, fields_of, tested
from citewell.text import fold

_MARK = re.compile(r"\b[MSKRPX]\d+\b")
_GENERIC_WORDS = frozenset(
    map(
        stem,
        word_set("row record entry column field value file data take took make made get got use whole same anything"),
    )
)
_IGNORED = (FUNCTION_WORDS | word_set(", ; : ( ) =")) - OPERATORS


def links(words: Sequence[str], lexicon: Lexicon) -> Iterator[tuple[str, Term | None]]:
    """Yield each name with its meaning, the longest first, and each other word with None."""
    stems, at = tuple(map(stem, words)), 0
    while at < len(words):
        lengths = range(min(LONGEST_NAME, len(words) - at), 1, -1)
        length = next((length for length in lengths if lexicon.get(stems[at : at + length])), 1)
        term = lexicon.get(stems[at : at + length])
        if length == 1 and not (term and _is_spelled(words[at], term, opens=not at)):
            term = lexicon.hints.get(stems[at]) if words[at].lower() not in OPERATORS else None
        elif length == 1 and term and term.choice and term.name.istitle() and words[at].islower():
            term = replace(term, loose=not term.sources)  # It may be only the ordinary word.
        yield " ".join(words[at : at + length]), term
        at += length


def _is_spelled(word: str, term: Term, *, opens: bool) -> bool:
    """Whether a word with the stem of a one-word name is that name. "Stored" is not the value Store."""
    name, low = term.name, word.lower()
    if (name.isupper() and len(name) < 4) or low in FUNCTION_WORDS or low in OPERATORS:
        return word == name and (low not in FUNCTION_WORDS or (word.isupper() and not opens))
    if term.kind == TermKind.SEGMENT and name.endswith("ed"):
        return not low.endswith("ing")
    return all(low.endswith(ending) == name.lower().endswith(ending) for ending in ("ed", "ing"))


class LinkedPhrase:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.terms: list[Term] = []
        self.text = " ".join(self.mark(term) if term else fold(said) for said, term in links(tokens(text), lexicon))

    def __getitem__(self, mark: str) -> Term:
        return self.terms[int(mark[1:])]

    def part(self, text: str) -> "LinkedPhrase":
        """Return some of its text as a phrase with the same marks."""
        other = copy.copy(self)
        other.text = " ".join(text.split())
        return other

    def split(self, pattern: str, most: int = 0) -> list["LinkedPhrase"]:
        return [self.part(text) for text in re.split(_whole_words(pattern), self.text, maxsplit=most)]

    def mark(self, term: Term) -> str:
        self.terms.append(term)
        return f"{term.kind}{len(self.terms) - 1}"

    def mark_rows(self, about: Term, *where: Condition) -> str:
        """Return a mark for the rows that meet conditions on the column or measure `about`."""
        return self.mark(merged([about], (*(about.where if about.kind == TermKind.MEASURE else ()), *where)))

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(_whole_words(pattern), self.text)

    def take(self, pattern: str, leave: str = "") -> re.Match[str] | None:
        """Use up the first words that match."""
        if found := self.find(pattern):
            self.text = self.part(f"{self.text[: found.start()]} {found.expand(leave)} {self.text[found.end() :]}").text
        return found

    def rewrite(self, pattern: str, change: Callable[[re.Match[str]], str | None] | str) -> None:
        """Replace each match with what `change` makes of it. None leaves it."""

        def changed(found: re.Match[str]) -> str:
            new = found.expand(change) if isinstance(change, str) else change(found)
            return found[0] if new is None else new

        self.text = " ".join(re.sub(_whole_words(pattern), changed, self.text).split())

    def marks(self, kinds: str = "MSKRX") -> list[str]:
        return [mark for mark in _MARK.findall(self.text) if mark[0] in kinds]

    def found(self, kinds: str = "MSKRX") -> list[Term]:
        return [self[mark] for mark in self.marks(kinds)]

    def unexplained(self, allowed: str = "") -> list[str]:
        """Return the words that may change the figure, and that nothing has used. `allowed` is a pattern for others."""
        fields = {each for term in self.terms for each in (*fields_of(term.value), *tested(term.where))}
        said = " ".join(f"{each.name} {self.lexicon.facts[each].gist}" for each in fields)
        described = set(map(stem, content_words(said)))
        known = _GENERIC_WORDS | self.lexicon.nouns | self.lexicon.shared | described
        words = " ".join(part.text for part in self.split(allowed or "$^")).split()
        remaining = (word for word in words if word not in _IGNORED and not _MARK.fullmatch(word))
        return [word for word in remaining if word in OPERATORS or stem(word) not in known]

    def require_understood(self) -> None:
        if words := tuple(dict.fromkeys(self.unexplained())):
            listed = ", ".join(f'"{word}"' for word in words[:6])
            raise UnclearError(f"Nothing in {self.lexicon.table.source} or its definitions accounts for {listed}.")
        if faulty := self.found("X"):
            raise UnclearError(faulty[0].fault)


def merged(terms: Sequence[Term], where: Where | None = None) -> Term:
    """Return a set of rows that is made from `terms`: with no `where`, the rows that are in them all."""
    where = tuple(dict.fromkeys(each for term in terms for each in term.where)) if where is None else where
    sources = tuple(dict.fromkeys(source for term in terms for source in term.sources))
    names = frozenset[str]().union(*(term.terms for term in terms))
    loose = all(term.loose for term in terms)
    return Term(TermKind.SEGMENT, terms[0].name, where=where, terms=names, sources=sources, loose=loose)


def _whole_words(pattern: str) -> str:
    return rf"(?<!\S)(?:{pattern})(?!\S)"
