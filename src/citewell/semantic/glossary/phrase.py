"""Words whose names have been linked, and that are used up piece by piece. What is left over was not understood.

A linked name stands in the text as its kind and a number: "how many M0 did S1 have in P2".
"""

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from citewell.semantic.glossary.english import key_of, stem, tokens
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term
from citewell.semantic.glossary.mentions import mentions
from citewell.semantic.glossary.slots import MARK, unaccounted
from citewell.semantic.plan import Condition, Field, UnclearError, Where, fields_of, measured, tested
from citewell.text import fold

_CALLED = {"mass": ("weight", "tonnage"), "distance": ("distance", "mileage")}


class Phrase:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.terms: list[Term] = []
        self.spelled: dict[str, str] = {}
        """The words that each mark replaced."""
        self.idle: set[str] = set()
        pieces = mentions(tokens(text), lexicon)
        self.text = " ".join(self.mark(each.term, each.text) if each.term else fold(each.text) for each in pieces)
        self.proper = {fold(word) for word in re.findall(r"(?<=[\w,] )[A-Z]\w+", text)}
        """The words that were written as names are."""

    def __getitem__(self, mark: str) -> Term:
        return self.terms[int(mark[1:])]

    def part(self, text: str) -> "Phrase":
        """Return some of its text as a phrase with the same marks."""
        other = copy.copy(self)
        other.text = text.strip()
        return other

    def mark(self, term: Term, spelled: str = "") -> str:
        self.terms.append(term)
        mark = f"{term.kind}{len(self.terms) - 1}"
        self.spelled[mark] = spelled or term.name
        return mark

    def mark_rows(self, about: Term | None, *where: Condition) -> str:
        """Return a mark for the rows that meet conditions on the column or measure `about`."""
        own = about.where if about and about.kind == Kind.MEASURE else ()
        return self.mark(merged([about or Term(Kind.SEGMENT, "rows")], (*own, *where)))

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(_whole_words(pattern), self.text)

    def take(self, pattern: str, leave: str = "") -> re.Match[str] | None:
        """Use up the first words that match."""
        if found := self.find(pattern):
            self.text = " ".join(
                f"{self.text[: found.start()]} {found.expand(leave)} {self.text[found.end() :]}".split()
            )
        return found

    def rewrite(self, pattern: str, change: Callable[[re.Match[str]], str | None] | str) -> None:
        """Replace each match with what `change` makes of it. None leaves it."""

        def changed(found: re.Match[str]) -> str:
            new = found.expand(change) if isinstance(change, str) else change(found)
            return found[0] if new is None else new

        self.text = " ".join(re.sub(_whole_words(pattern), changed, self.text).split())

    def marks(self, kinds: str = "MSKRPX") -> list[str]:
        return [mark for mark in MARK.findall(self.text) if mark[0] in kinds]

    def found(self, kinds: str = "MSKRPX") -> list[Term]:
        return [self[mark] for mark in self.marks(kinds)]

    def where(self, kinds: str = "SP") -> Where:
        return tuple(dict.fromkeys(condition for term in self.found(kinds) for condition in term.where))

    def fields(self) -> list[Field]:
        """Return the columns behind all that was ever linked in it."""
        return [each for term in self.terms for each in (*fields_of(term.value), *tested(term.where))]

    def unexplained(self, allowed: Iterable[str] = ()) -> list[str]:
        """Return the words that may change the figure, and that nothing has used."""
        known = self.lexicon.nouns | self.lexicon.background | self.lexicon.described(self.fields())
        known |= {word for term in self.terms if term.kind == Kind.MEASURE for word in key_of(term.name)}
        units = (self.lexicon.facts[each].unit for term in self.terms for each in measured(term.value))
        known |= {stem(word) for unit in units if unit for word in _CALLED.get(unit.dimension, (unit.dimension,))}
        measures = any(term.kind == Kind.MEASURE for term in self.terms)
        return unaccounted(self.text.split(), known, self.proper, self.idle.union(allowed), measures=measures)

    def note_idle_words(self) -> None:
        """Note the words that are harmless for where they stand, before their neighbours are used up."""
        self.idle = set(self.text.split()) - set(self.unexplained())

    def require_understood(self, allowed: Iterable[str] = ()) -> None:
        if words := tuple(dict.fromkeys(self.unexplained(allowed))):
            listed = ", ".join(f'"{word}"' for word in words[:6])
            raise UnclearError(
                f"Nothing in {self.lexicon.table.source} or its definitions accounts for {listed}.", words=words
            )
        if faulty := self.found("X"):
            raise UnclearError(faulty[0].fault, certain=not faulty[0].options)


def merged(terms: Sequence[Term], where: Where | None = None) -> Term:
    """Return a set of rows that is made from `terms`: with no `where`, the rows that are in them all."""
    where = tuple(each for term in terms for each in term.where) if where is None else where
    sources = tuple(source for term in terms for source in term.sources)
    names = frozenset().union(*(term.terms for term in terms))
    loose = all(term.loose for term in terms)
    return replace(
        terms[0], kind=Kind.SEGMENT, value=None, how="", where=where, sources=sources, terms=names, loose=loose
    )


def _whole_words(pattern: str) -> str:
    return rf"(?<!\S)(?:{pattern})(?!\S)"
