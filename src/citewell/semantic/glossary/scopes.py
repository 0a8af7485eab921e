"""Which figures the words of a rule are about."""

import re
from collections.abc import Iterable

from citewell.semantic.glossary.english import AVERAGE, BE, CUES
from citewell.semantic.glossary.formulas import FORMULA
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.plan import Field
from citewell.semantic.rules import Target

FIGURES = (
    r"(?:figure|total|number|report|calculation|metric|statistic|stat|kpi|count|measure|result|analysi|analyse|average"
    r"|sum|dashboard|indicator)s?|reporting|averaging"
)
EVERYTHING = (
    rf"(?:all|any|every) (?:(?:of|the|our|other|reported|published|official) )*(?:{FIGURES})"
    r"|(?<!^)everything|(?<!^)anything|everywhere"
    "|across the board|altogether|entirely"
)
_MONEY = (
    rf"(?:financial|cash|[$£€]|sterling|dollar|euro) (?:{FIGURES}|amounts?|columns?|values?)|financials|money|monetary"
    r"|in (?:pounds|dollars|euros|[$£€])|(?:any|all|every) amounts?"
)
_FORMULAS = "formulas?|formulae|ratios?|(?:measure|metric|term|kpi)s (?:that are )?(?:defined|listed)"
_ADDING = r"totall?(?:s|ed|ing)?|sum(?:s|med|ming)?|add(?:ed|ing)?(?: up)?"
_AVERAGING = r"averag(?:e|es|ed|ing)"
_A_CLAUSE = rf"{BE}|we|you|they|it|which|denominator|numerator|alike|however|therefore"
OF_A_COLUMN = ("sum", "avg", "median", "min", "max")
_COUNTING = (
    r"R\d+ (?:counts?|numbers|volumes?)|(?:counts?|numbers?|tally|counting) (?:of )?R\d+"
    r"|as (?:an? )?R\d+|^(?:\S+ ){0,3}(?:head)?counts(?! of)"
)


def targets_in(scope: Phrase) -> tuple[Target, ...]:
    targets: list[Target] = []
    for part in _listed(scope):
        hows = ("avg", "median") if part.find(f"{AVERAGE}|averaging") else ()
        terms = [
            each
            for term in part.found("MSX")
            for each in term.options or (term,)
            if each.kind != Kind.SEGMENT or each.terms
        ]
        terms = [term for term in terms if term.kind in "MSX"]
        targets += [Target(each.field, each.term, hows) for each in map(target_of, terms)]
        if part.find(_COUNTING):
            targets.append(Target(hows=("count", "distinct")))
        elif part.find(_MONEY) and not (terms and part.find(r"M\d+ in")):
            targets += money_in(scope.lexicon)
        elif not terms and part.find(_FORMULAS):
            targets.append(Target(term=FORMULA))
        elif not terms and (hows or (part.find(EVERYTHING) and not scope.marks("M"))):
            targets.append(Target(hows=hows))
    return tuple(dict.fromkeys(targets))


def money_in(lexicon: Lexicon) -> tuple[Target, ...]:
    return tuple(Target(each, hows=OF_A_COLUMN) for each in lexicon.of_dimension("money"))


def doubted_in(scope: Phrase, harmless: Iterable[str]) -> tuple[Target, ...]:
    """Return the figures that `scope` may be about besides, going by those of its words that name nothing known."""
    lexicon, doubted = scope.lexicon, list[Target]()
    for part in _listed(scope):
        if part.find(_MONEY):
            unitless = [each for each, facts in lexicon.facts.items() if not facts.unit and lexicon.adds_up(each)]
            doubted += [Target(each, hows=OF_A_COLUMN) for each in unitless if each.column.type == "DOUBLE"]
        elif not part.marks() and not targets_in(part) and not part.find(_A_CLAUSE):
            unknown = [word for word in part.unexplained(CUES.union(harmless)) if not re.fullmatch(FIGURES, word)]
            doubted += [Target(hows=OF_A_COLUMN)] if 0 < len(unknown) < 3 else []
    return tuple(dict.fromkeys(doubted))


def _listed(scope: Phrase) -> list[Phrase]:
    """Return each item of a list of figures. "Totalled or averaged" is said of one item, and is not two."""
    both = scope.part(scope.text)
    both.rewrite(
        rf"(?:{_ADDING}) (?:and|or|nor|,) (?:{_AVERAGING})|(?:{_AVERAGING}) (?:and|or) (?:{_ADDING})", "totals"
    )
    return [scope.part(text) for text in re.split(r" (?:and|or|nor|,) ", both.text)]


def target_of(term: Term) -> Target:
    return Target(term.value) if isinstance(term.value, Field) and not term.terms else Target(term=term.name)
