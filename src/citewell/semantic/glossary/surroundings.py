"""A statement among those before it: what "they" and "it" point back to, and what its paragraph is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citewell.semantic.glossary.conditions import settle
from citewell.semantic.glossary.english import BE
from citewell.semantic.glossary.fiscal import Calendar
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.readings import readings_of
from citewell.semantic.glossary.scopes import target_of
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Field, Where
from citewell.semantic.rules import Target

POINTS_BACK = "it|its|they|their|them|these|those|such|this|that|which|both|either"


@dataclass(frozen=True, slots=True)
class Surroundings:
    statement: Statement
    earlier: Sequence[Statement]
    """Those before it in its paragraph."""
    lexicon: Lexicon
    calendar: Calendar | None
    defined: Mapping[Statement, Term]

    def phrase(self, text: str) -> Phrase:
        """Return `text` with a mark for each name, period and condition."""
        phrase = Phrase(text, self.lexicon)
        if self.calendar:
            self.calendar.mark_periods(phrase)
        # "They are not sales" denies a name, and picks out no rows.
        phrase.rewrite(rf"(?<!that )(?<!which )(?<!who )({BE}) (?:not|never)", r"\1 hardly")
        settle(phrase, next(iter(self.own_measures()), None))
        return phrase

    def own_measures(self) -> list[Field]:
        """Return the columns of numbers whose entry the statement is in."""
        return self.lexicon.measures(self.statement.fields)

    def measures(self) -> list[Field]:
        """Return those, or else the ones that it or the sentence before it names."""
        texts = [f"{self.statement.entry} {self.statement.text}", *(each.text for each in self.earlier[-1:])]
        named = (
            [t.value for t in Phrase(text, self.lexicon).found("M") if isinstance(t.value, Field)] for text in texts
        )
        found = dict.fromkeys(next(filter(None, named), []))
        return self.own_measures() or [each for each in found if each.column.numeric]

    def rows(self) -> list[Term]:
        """Return the rows that were last spoken of: one set, unless that is not clear."""
        clause = [each for each in self.earlier[-1:] if each.source == self.statement.source]
        if clause and (named := self.phrase(clause[0].text).found("S")[:2]) and len(named) == 1:
            return named
        for statement in [self.statement, *reversed(self.earlier[-3:])]:
            if (defined := self.defined.get(statement)) and defined.kind == Kind.SEGMENT:
                return [defined]
            terms = self.phrase(statement.entry).found("S") or self.phrase(statement.text).found("SP")
            if statement is self.statement and self.earlier and all(term.loose for term in terms):
                terms = []  # A word that is only part of some name is not what "they" points back to.
            flags = [term for term in map(self.lexicon.column, statement.fields) if term.kind == Kind.SEGMENT]
            meanings: dict[Where, Term] = {term.where: term for term in [t for t in terms if not t.loose] or terms}
            if flags and len(meanings) != 1:
                return flags[:1]
            if meanings:
                return list(meanings.values())
        return []

    def figures_or_all(self) -> tuple[Target, ...]:
        """Return the figures that a rule which names none is about.

        In a sentence that introduces a name, it is about that name, even if what the name means could not be read.
        """
        sentence = [each for each in (*self.earlier, self.statement) if each.source == self.statement.source]
        names = [reading.names[0] for each in sentence for reading in readings_of(each) if not reading.backwards]
        new = [name for name in names if not Phrase(name, self.lexicon).marks()]
        return self.figures() or (Target(term=new[0]) if new else Target(),)

    def figures(self) -> tuple[Target, ...]:
        """Return the figure that its entry or paragraph defines."""
        entry = [each for each in (*self.earlier, self.statement) if each.entry == self.statement.entry]
        defined = [term for each in entry if (term := self.defined.get(each)) and term.kind in "MX"]
        sets = [term for each in entry if each.entry and (term := self.defined.get(each)) and term.kind == Kind.SEGMENT]
        if sets and not defined and (rows := self.rows()) and rows[0].where != sets[0].where:
            return (target_of(sets[0]),)  # Other rows are kept out of the set that the entry defines.
        defined = [term for term in defined if term.kind == Kind.MEASURE] or defined
        named = defined[-1:] or Phrase(self.statement.entry, self.lexicon).found("MX")
        return tuple(map(target_of, named)) or tuple(map(Target, self.own_measures()))
