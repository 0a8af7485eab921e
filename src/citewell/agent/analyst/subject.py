"""What a question measures, and by which aggregate."""

import re
from dataclasses import replace

from citewell.agent.analyst.english import (
    CUES,
    DIMENSIONS,
    FILLER,
    FUNCTION_WORDS,
    GOOD,
    GRAIN,
    HIGH,
    LOW,
    SHARE,
    SUPERLATIVE,
    TOTAL,
    UNIT,
    UNITS,
    dimensions_in,
    stem,
)
from citewell.agent.analyst.glossary import Glossary
from citewell.agent.analyst.lexicon import Term
from citewell.agent.analyst.linking import Linker
from citewell.agent.analyst.measures import adds_up, figure_of, operand, share, take_how, the_measure
from citewell.agent.analyst.phrase import Phrase, merged
from citewell.agent.analyst.plan import (
    Aggregate,
    Arithmetic,
    Check,
    Field,
    LookUpError,
    UnclearError,
    aggregates,
    checks,
    measured,
    tested,
)
from citewell.agent.analyst.wording import HOW

_COUNTS = "how many|number of|count|how often|tally"
_RANKS_BY_COUNT = "busiest|quietest|common|commonest|popular|often|frequent|uses?|used|fewest|most of"
_COUNTED = r"(?:how many|number of|^count) (?:S\d+ |of |our |the |different )*"
_ASKS_FOR_A_FIGURE = rf"how \S+|{SUPERLATIVE}|number|our|we|overall|all|P\d+"
_TRADES = "sell|sold|buy|bought|ship|shipped|ordered|shift|shifted"
_AN_ATTRIBUTE = re.compile("[ _](?:size|age|length|weight)$")
_QUANTITY = re.compile("(?:^|_)(?:qty|quantity|units)(?:_|$)")
_SUMS_OF_MONEY = re.compile(r"(?:sale|payment|expense|purchase|donation|refund|cost|claim|gift)s?")


class Subject:
    """`said` is the question before any of `phrase` was used up."""

    def __init__(self, phrase: Phrase, said: Phrase, glossary: Glossary, linker: Linker | None) -> None:
        self._phrase, self._said, self._linker = phrase, said, linker
        self._lexicon, self._terms = glossary.lexicon, glossary.terms

    def imply_column(self, question: str, *, summarised: bool) -> Field | None:
        """Where no column is named, add the one that "how long", "oldest" or "in hours" points to, and return it."""
        phrase, lexicon, words = self._phrase, self._lexicon, set(self._said.text.split())
        if not phrase.marks("M") and (quantity := self._quantity_of_goods()):
            phrase.text += f" {phrase.mark(lexicon.column(quantity))}"
            return quantity
        if phrase.marks("M") or self._said.find(rf"how many (?!{UNIT} )(?:\S+ ){{0,2}}R\d+"):
            return None
        if self._said.find(rf"(?:how many|number of) (?:{'|'.join(DIMENSIONS['time'] | DIMENSIONS['mass'])})"):
            return None  # In "the number of slow orders", the word picks rows out.
        # A unit that has been used up belongs to a condition, and not to the figure.
        kinds = dimensions_in(words - (UNITS.keys() - phrase.text.split()))
        if not phrase.find(_COUNTS) and phrase.find("(?:values?|amount|size|worth)(?! added)"):
            kinds = kinds or {"money"}
        if self._said.find(r"(?:biggest|largest|smallest) (?:single |S\d+ )*R\d+") and not self._said.marks("K"):
            kinds = kinds or {"money"}
        tallied = phrase.find(_COUNTS) or (
            self._said.find(r"(?:most|fewest) (?:S\d+ )*R\d+") and "sales" not in question
        )
        tallied = tallied or self._said.find(rf"(?:{SHARE}) of (?:\S+ ){{0,2}}[RS]\d+ (?:are|were)")
        sums = [term for term in phrase.found("RS") if term.kind == "R" or (term.terms and summarised)]
        if not tallied and any(_SUMS_OF_MONEY.fullmatch(term.name) for term in sums):
            kinds = kinds or {"money"}
        if not kinds:
            compared = [check.field for check in checks(phrase.where("S")) if check.test == "present"]
            if summarised and compared:
                phrase.text += f" {phrase.mark(lexicon.column(compared[0]))}"
            return None
        fields = [each for kind in kinds for each in lexicon.of_dimension(kind)]
        fields = lexicon.principal(fields) if kinds == {"money"} else fields
        exact = [each for word in phrase.text.split() for each in lexicon.measured_in(word) if each in fields]
        fields = exact if exact and phrase.find(f"how many {UNIT}|^total {UNIT}") else fields
        # "Minutes lost to breakdowns" are in the column that is described as the breakdowns' own column is.
        hints = (
            lexicon.described(tested(phrase.where("S"))) - set(map(stem, FILLER)) - lexicon.nouns - lexicon.background
        )
        hints |= set(map(stem, words - FUNCTION_WORDS - CUES))
        hinted = [each for each in fields if lexicon.described([each]) & hints]
        fields = hinted if len(hinted) == 1 else fields
        chosen = self._linker.choose(question, fields) if len(fields) > 1 and self._linker else None
        chosen = fields[0] if len(fields) == 1 else chosen
        # "How much money" could be the column, or any term that is defined on it.
        rivals = [term for term in self._terms if term.terms and chosen in measured(term.value) and "money" in kinds]
        rivals = [] if phrase.find("values?|size|worth") or (summarised and not phrase.find("money")) else rivals
        if chosen is None or rivals:
            options = " or ".join(term.name for term in rivals or map(lexicon.column, fields)) or "a column"
            raise UnclearError(f"The question does not say what to measure. Name {options}.", words=tuple(kinds))
        phrase.text += f" {phrase.mark(lexicon.column(chosen))}"
        return chosen

    def _quantity_of_goods(self) -> Field | None:
        """Where a row holds a quantity, "how many spades did we sell" asks for that and not for the rows."""
        lexicon, found = self._lexicon, self._said.find(rf"how many (?:S\d+ )*(S\d+) (?![RK]\d)(?:\S+ )*(?:{_TRADES})")
        held = [each for each in lexicon.measures() if _QUANTITY.search(each.name)]
        return held[0] if found and len(held) == 1 and not self._said[found[1]].terms else None

    def take(self, *, averaged: bool, split: bool, per: bool) -> tuple[Term, str]:
        """Return the thing measured, and the aggregate asked for. `split`: it is wanted for each of a key."""
        ratio = share(self._phrase) or self._per_unit()
        how = take_how(self._phrase) or ("avg" if averaged else "")
        if ratio:
            return ratio, how
        if measure := the_measure(self._phrase):
            self._require_a_quantity(measure, asked=bool(how) or split)
            return replace(operand(self._phrase), name=measure.name), how
        if how in ("avg", "median") and not per:
            return self._mean_of_a_flag(how), ""
        return self._count(asked=bool(how) or split), how

    def order(self, superlative: str, term: Term) -> str:
        if superlative in ("strongest", "weakest") and not self._said.find("which|who|where|when") and not term.terms:
            return "highest" if superlative == "strongest" else "lowest"  # The strongest wind is not the best one.
        if superlative in ("fastest", "quickest", "slowest") and not self._is_a_time(term):
            raise UnclearError(f'It is not clear what "{superlative}" is measured by.')
        if re.fullmatch(f"{HIGH}|{LOW}|", superlative):
            return superlative and ("highest" if re.fullmatch(HIGH, superlative) else "lowest")
        if self._linker is None:
            raise UnclearError(f'It is not clear what is "{superlative}".', words=(superlative,))
        spelled = [self._phrase.spelled[mark] for mark in self._said.marks("M") if not term.terms]
        better = self._linker.more_is_better(max([term.name, *spelled], key=lambda name: ("_" not in name, len(name))))
        if superlative in ("strongest", "weakest") and not better:
            raise UnclearError(f'It is not clear which {term.name} is "{superlative}". Ask for the highest or lowest.')
        return "highest" if better == bool(re.fullmatch(GOOD, superlative)) else "lowest"

    def needs_two_steps(self, term: Term, per: tuple[Field, ...], outer: str) -> bool:
        """A month's total has to be made before the months are averaged. A rate that each row has does not."""
        if not per or term.kind != "M" or aggregates(term.value):
            return bool(per)
        totalled = not self._is_a_time(term) or self._said.find(rf"total|{UNIT}|M\d+ (?:per|a) {GRAIN}")
        by_row = all(key.part in ("", key.column.grain) for key in per)
        return bool(adds_up(term, self._lexicon) and totalled) or (outer in ("max", "min") and not by_row)

    def aggregated(self, term: Term, how: str) -> Term:
        if term.kind != "M" or aggregates(term.value):
            if how in ("median", "min", "max") or (how == "avg" and not isinstance(term.value, Arithmetic)):
                raise UnclearError(f"{term.name} is one figure for many rows. Say what to take the {HOW[how]} over.")
            return term
        lasting = self._is_a_time(term) and not self._said.find("how many|how much|most|least|fewest")
        return replace(term, how=how or term.how or ("avg" if lasting else ""))

    def _is_a_time(self, term: Term) -> bool:
        return not set(measured(term.value)).isdisjoint(self._lexicon.of_dimension("time"))

    def _per_unit(self) -> Term | None:
        """Read "cost per tonne" as one total divided by another, and "cost per order" as an average."""
        phrase, lexicon = self._phrase, self._lexicon
        phrase.rewrite(r"per ([RS]\d+)", r"\1" if phrase.find("median") else r"average \1")
        found = phrase.find(rf"per (M\d+|K\d+|{UNIT})(?! (?:per )?{GRAIN})")
        if not found or not phrase.marks("MRS"):
            return None
        units = lexicon.measured_in(found[1])
        if found[1] in UNITS and len(units) != 1:
            return None
        below = lexicon.column(units[0]) if units else phrase[found[1]]
        below = replace(below, kind="M", value=Aggregate("distinct", below.value)) if below.kind == "K" else below
        phrase.take(re.escape(found[0]))
        if take_how(phrase) == "median":
            raise UnclearError(f"A figure per {below.name} is one total divided by another, and has no median.")
        above = operand(phrase)
        if above.kind == "M" and not adds_up(above, lexicon):
            raise UnclearError(f"{above.name} does not add up, so it cannot be shared out.")
        # Both totals are of the same rows: a row that a rule takes out of one is out of the other too.
        columns = [*measured(above.value), *measured(below.value)]
        where = (*above.where, *below.where, *(Check(each, "present") for each in columns))
        sides = [replace(term, where=where, terms=above.terms | below.terms) for term in (above, below)]
        value = Arithmetic("/", *(figure_of(side, lexicon) for side in sides))
        return replace(merged(sides, ()), kind="M", name=f"{above.name} per {below.name}", value=value)

    def _require_a_quantity(self, measure: Term, *, asked: bool) -> None:
        phrase, said, additive = self._phrase, self._said, adds_up(measure, self._lexicon)
        implied = (additive and phrase.marks("S")) or (measure.terms and said.find(r"the|S\d+"))
        if not (asked or implied or said.find(_ASKS_FOR_A_FIGURE)):
            raise LookUpError("It asks for no figure.")
        priced = any(map(self._lexicon.is_money, measured(measure.value))) and not measure.terms
        if priced and measure.loose and said.find("how many") and not said.find(UNIT):
            raise UnclearError(f"{measure.name} is money, and the question asks how many.")
        has_a_unit = any(self._lexicon.facts[each].unit for each in measured(measure.value))
        may_be_a_length = not priced and (has_a_unit or not measure.loose or re.search("time|wait", measure.name))
        if said.find("how long") and not may_be_a_length:
            raise UnclearError(f"{measure.name} is no length of time, and the question asks how long.")
        # "How many" can be asked of a count or of a unit, but not of a price, nor of rows and a column at once.
        if (found := said.find(rf"{_COUNTED}([RKM]\d+)")) and _has_no_unit(phrase.spelled[found[1]]):
            plain = isinstance(measure.value, Field) and self._lexicon.facts[measure.value].unit is None
            if measure.loose and _AN_ATTRIBUTE.search(measure.name) and phrase.spelled[found[1]].endswith("s"):
                raise UnclearError(f"{measure.name} is no count of {phrase.spelled[found[1]]}.")
            if said[found[1]].kind == "M" and not priced and said.find("on average"):
                return
            if said[found[1]].kind == "R" or not (additive and (plain or measure.terms or said.find(SUPERLATIVE))):
                raise UnclearError(f"It is not clear whether to count rows or to add up {measure.name}.")

    def _mean_of_a_flag(self, how: str) -> Term:
        self._phrase.text = f"{'average' if how == 'avg' else how} {self._phrase.text}"
        if (term := operand(self._phrase)).how != "share":
            raise UnclearError("It does not say which column to average.")
        return term

    def _count(self, *, asked: bool) -> Term:
        phrase, said = self._phrase, self._said
        noun = said.find(rf"{_COUNTED}([a-z]+)(?! [RS]\d)")
        # "How many cars came back damaged" counts rows if that is how the damage is described.
        quotes = (source.quote for term in phrase.found("S") for source in term.sources[:1])
        told = set() if said.find("different") else {stem(w) for q in quotes for w in re.findall(r"\bthe (\w+)", q)}
        if noun and noun[1] not in FILLER | {"per", "months"} and stem(noun[1]) not in told:
            raise UnclearError(f"It is not clear which column counts {noun[1]}.")
        term = operand(phrase) if phrase.marks() or phrase.find(rf"{_COUNTED}{GRAIN}s") else Term("R", "rows")
        things = phrase.marks("R") or any(each.sources for each in phrase.found("S"))
        fragment = not said.find("what|how|which|who") and said.find(r"overall|P\d+")
        if not (said.find(f"{_COUNTS}|{_RANKS_BY_COUNT}") or ((asked or fragment) and things)):
            raise (UnclearError if asked else LookUpError)("It does not say what to measure.")
        if term.kind == "M" and said.find(TOTAL) and any(check.is_a_limit for check in checks(term.where)):
            raise UnclearError("A limit can be set on each row, but not on a total of rows.")
        own = [each for each in tested(term.where) if each.table == self._lexicon.table.name]
        if term.kind != "M" and not (phrase.marks("R") or own or asked):
            raise UnclearError("It does not say what to count.")
        nouns = phrase.marks("K") if term.kind == "M" else phrase.marks("R") or phrase.marks("S")[:1]
        named = [phrase.spelled[mark].lower() for mark in nouns if mark[0] != "S" or phrase[mark].terms]
        return replace(term, name=named[0] if named else term.name if term.kind == "M" else "rows")


def _has_no_unit(name: str) -> bool:
    return UNITS.keys().isdisjoint(name.lower().split())
