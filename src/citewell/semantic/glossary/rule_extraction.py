"""Extract rules from statements, by the rows and the figures that each one names.

A sentence is a rule if all of its words are accounted for. Otherwise it is uncertain, and is quoted as a caveat with
the figures that it may affect. It blocks a figure only if it names that figure, and leaves unknown rows out of it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from citewell.semantic.glossary.conditions import parse_conditions
from citewell.semantic.glossary.english import AVERAGE, TOTAL, stem, word_set
from citewell.semantic.glossary.exclusion_words import KEPT, OUT, leaves_out, normalize_exclusions
from citewell.semantic.glossary.formulas import REASON
from citewell.semantic.glossary.lexicon import Lexicon, Term, TermKind, values_of
from citewell.semantic.glossary.phrase import LinkedPhrase, merged
from citewell.semantic.glossary.sentinels import sentinels
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Check, Field, Not, UnclearError, tested
from citewell.semantic.provenance import Provenance
from citewell.semantic.rules import Rule, Target

_FIGURES = (
    r"(?:figure|number|report|calculation|metric|statistic|count|measure|result|analysi|analyse|formula)s?"
    rf"|reporting|computing|calculating|{TOTAL}|{AVERAGE}"
)
_EVERYTHING = "everything|everywhere|altogether|entirely|all|any|every"
_COUNTS = r"counts?|counted|includes?|included|covers?"
_KEEPS = rf"(?:do|does|still|also) (?:{_COUNTS})|{KEPT}"
_SCOPE = "from|of|in|towards?|when|whenever|before|for"
_HARMLESS = rf"{_FIGURES}|{_EVERYTHING}|{_COUNTS}|{_SCOPE}|money|doing|please|following|first|or"
_DENIALS = "no|not|never|nothing|nobody|none|neither|without"
_ANAPHOR = r"^(?:it|its|they|them|these|those|such)(?: \S+)?(?: is| are| must be| should be)?$"
_SOME_ROWS = rf"^(?:(?!(?:{_SCOPE}|on|with) )\S+ ){{0,3}}(?:R\d+|rows?|records?)"
_IRREGULAR = frozenset(map(stem, word_set("test dummy demo duplicate void training sample spam internal")))
_SNAPSHOT = re.compile(
    r"\bsnapshot|point[- ]in[- ]time|running total"
    r"|(?:\bnot|never|n't) (?:be )?(?:add|sum)\w*(?: \w+){0,2} (?:across|over)",
    re.I,
)


def read_rules(
    lexicon: Lexicon, statements: Sequence[Statement], defined: Mapping[Statement, Term], understood: Set[Provenance]
) -> list[Rule]:
    """`understood` is where a unit or a code's label has been found already."""
    extractor = _RuleExtractor(lexicon)
    for statement in (each for each in statements if not each.in_prose):
        extractor.read(statement, defined.get(statement), understood=statement.source in understood)
    return list(dict.fromkeys(extractor.rules))


class _RuleExtractor:
    """Keeps what the paragraph has named so far, for a sentence that points back to it."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.rules: list[Rule] = []
        self._paragraph: object = None
        self._rows: list[Term] = []
        self._figures: tuple[Target, ...] = ()
        self._first = 0
        """Where the paragraph's rules begin."""

    def read(self, statement: Statement, defined: Term | None, *, understood: bool) -> None:
        own = self._lexicon.measures(statement.fields)
        if statement.paragraph != self._paragraph:
            self._paragraph, self._first, self._figures = statement.paragraph, len(self.rules), tuple(map(Target, own))
            self._rows = [term for term in map(self._lexicon.column, statement.fields) if term.kind == TermKind.SEGMENT]
        label = statement.label if not statement.in_entry and statement.label != statement.context else ""
        label = label if leaves_out(label) or LinkedPhrase(label, self._lexicon).marks() else ""
        text = f"{label} : {statement.text}" if label else statement.text
        if statement.context.endswith(":") and leaves_out(statement.context):
            text = f"{statement.context.rstrip(':')} : {text}"
        elif text.endswith(":"):
            return
        phrase = LinkedPhrase(normalize_exclusions(text), self._lexicon)
        named = [term.value for term in phrase.found("M") if isinstance(term.value, Field)]
        columns = own or list(dict.fromkeys(named))
        names_rows = any(not set(tested(term.where)) & set(columns) for term in phrase.found("S") if not term.loose)
        is_of_codes = statement.fields and not own
        found = [] if is_of_codes else list(sentinels(text, columns, self._lexicon, names_rows=names_rows))
        if _SNAPSHOT.search(text) and columns:
            found.append(Rule("snapshot", tuple(Target(each, hows=("sum",)) for each in columns), ()))
        if defined:
            self._figures = (_target(defined),) if defined.kind != TermKind.ENTITY else ()
            self._rows = [defined] if defined.kind == TermKind.SEGMENT else []
        if not found and (not defined or (defined.kind == TermKind.UNUSABLE and phrase.find(OUT))):
            found = self._about_rows(phrase, statement, understood=understood)
        self.rules += [replace(rule, sources=(statement.source, *rule.sources)) for rule in found if rule.targets]

    def _about_rows(self, phrase: LinkedPhrase, statement: Statement, *, understood: bool) -> list[Rule]:
        try:
            parse_conditions(phrase)
        except UnclearError:
            return [Rule("uncertain", _targets(phrase) or (Target(),), ())] if phrase.find(OUT) else []
        found: list[Rule] = []
        for at, clause in enumerate(phrase.split(";|, so")):
            said = clause.split(rf"{REASON}|, which(?! .{{0,300}}{OUT})")[0]
            # The first thing that a column's entry says explains that column.
            instructs = not self._figures and said.find(rf"{OUT} .{{0,300}}(?:{_FIGURES})")
            explains = statement.describes and not at and not instructs
            if said.find(OUT) and not explains:
                found += self._exclusion(said)
            elif not explains:
                self._amend(said, statement.source)
                found += self._restriction(said)
            self._rows = said.found("S") or self._rows
            if said.marks("S") and not said.find(OUT):
                self._figures = self._figures or _targets(said)
        if found or understood or statement.describes or phrase.find(f"{OUT}|{_KEEPS}"):
            return found
        return list(_possible_rules(phrase))

    def _exclusion(self, phrase: LinkedPhrase) -> list[Rule]:
        before, after = phrase.split(OUT, 1)
        after, *exceptions = after.split("except|but|unless", 1)
        rows, scope, is_passive = _sides(before, after)
        sets = [merged(each.found("S")) for each in rows.split(",|and|or") if each.marks("S")]
        if not sets and rows.find(_ANAPHOR):
            sets = (before.found("S") or self._rows)[-1:]
        if not sets and not rows.find(_SOME_ROWS):
            return []  # "The price excludes tax" explains a column, and leaves out no row.
        named = _targets(scope) or _targets(rows.part(" ".join(rows.marks("M"))))
        recent = tuple(each for each in self._figures if not any(each.term in term.terms for term in sets))
        targets = named or (recent if recent and not scope.find(_EVERYTHING) else (Target(),))
        vague = [each for each in scope.split(",|and|or") if each.unexplained(_HARMLESS)]
        if not sets or rows.unexplained(_HARMLESS) or rows.marks("X") or any(each.marks("S") for each in exceptions):
            # "The total excludes old orders" may only say what the column already holds.
            instructs = is_passive or not before.marks("M")
            blocks = instructs and named and not vague and all(each.field or each.term for each in named)
            return [Rule("unparsed" if blocks else "uncertain", targets, ())]
        spared = tuple(target for each in exceptions for target in _targets(each))
        rules = [Rule("exclusion", targets, each.sources, (Not(each.where),), spared, about=each.name) for each in sets]
        others = [term for term in scope.found("SK") if not term.terms and term not in sets]
        unclear = others or (exceptions and not spared) or (scope.marks("X") and not named)
        if unclear or (vague and not (is_passive and _is_a_list(scope, vague))):
            return [replace(rule, kind="uncertain") for rule in rules]
        uncertain = [replace(rule, kind="uncertain", targets=(Target(),)) for rule in rules if vague]
        return [*(replace(rule, kind="uncertain") if _is_implausible(rule) else rule for rule in rules), *uncertain]

    def _restriction(self, phrase: LinkedPhrase) -> list[Rule]:
        """Read "only paid orders count towards revenue" and "revenue covers all orders except tests"."""
        sets, targets = phrase.found("S"), _targets(phrase)
        limits = phrase.find("only") or any(isinstance(each, Not) for term in sets for each in term.where)
        if not (limits and phrase.find(f"{_COUNTS}|{_FIGURES}") and (sets or phrase.marks("R"))):
            return []
        targets = tuple(each for each in targets if each.field or each.term) or self._figures or (Target(),)
        if not sets or phrase.unexplained(_HARMLESS) or phrase.marks("X"):
            return [Rule("uncertain", targets, ())]
        rows = merged(sets)
        return [Rule("exclusion", targets, rows.sources, rows.where, about=rows.name)]

    def _amend(self, phrase: LinkedPhrase, source: Provenance) -> None:
        """Read "the same holds for billings" and "they still count in signups" into the paragraph's rules."""
        targets = tuple(each for each in _targets(phrase) if each.field or each.term)
        extends = phrase.find(r"same (?:\S+ )?(?:holds|applies|goes) (?:for|to)")
        keeps = phrase.find(_KEEPS)
        for at in range(max(self._first, len(self.rules) - 8), len(self.rules)) if targets else ():
            rule = self.rules[at]
            if rule.kind == "exclusion" and extends:
                self.rules[at] = replace(rule, targets=(*rule.targets, *targets), sources=(*rule.sources, source))
            elif rule.kind == "exclusion" and keeps:
                hows = ("sum",) if phrase.find(TOTAL) else ()
                self.rules[at] = replace(rule, spared=(*rule.spared, *(replace(each, hows=hows) for each in targets)))


def _sides(before: LinkedPhrase, after: LinkedPhrase) -> tuple[LinkedPhrase, LinkedPhrase, bool]:
    """Return the words for the rows, those for the figures, and whether the rows stand before the verb."""
    if listed := after.take(r": (.*S\d.*)"):
        return after.part(listed[1]), after.part(f"{before.text} {after.text}"), False
    if not after.text or after.find(f"^(?:{_SCOPE})") or (before.marks("S") and after.find(r"^M\d+")):
        fronted = before.take(rf"^(?:{_SCOPE}) [^,]* ,")
        return before, after.part(f"{fronted[0] if fronted else ''} {after.text}"), True
    rows, *rest = after.split(rf"(?:{_SCOPE})(?! (?:the )?S\d)", 1)
    return rows, after.part(" , ".join(each.text for each in (before, *rest))), False


def _possible_rules(phrase: LinkedPhrase) -> Iterator[Rule]:
    """Yield what a sentence may mean that has none of the known words for leaving rows out."""
    named = tuple(dict.fromkeys(_target(term) for term in phrase.found("M") if not term.loose))
    if named and phrase.find("(?:^|(?<=so )|(?<=, ))(?:subtract|deduct|divide|multiply)"):
        yield Rule("unparsed", named, ())
    for rows in [term for term in phrase.found("S") if not term.loose][:2]:
        negated = len(rows.where) == 1 and isinstance(rows.where[0], Not)
        denies = negated or phrase.find(_DENIALS)
        keep, about = rows.where if negated else (Not(rows.where),), rows.name.removeprefix("not ")
        targets = tuple(each for each in named if each.field not in tested(rows.where))
        is_irregular = _IRREGULAR.intersection(map(stem, about.split()))
        reports = phrase.find(f"{_FIGURES}|calculated")
        if targets and (negated or (denies and not is_irregular and not phrase.find(_COUNTS))):
            yield Rule("exclusion", targets, rows.sources, keep, about=about, sure=False)
        elif targets and (denies or is_irregular or reports or phrase.find("only")):
            yield Rule("uncertain", targets, rows.sources, keep, about=about)
        elif (denies and reports) or (is_irregular and (denies or reports or phrase.find("must|should"))):
            yield Rule("uncertain", (Target(),), rows.sources, keep, about=about)


def _targets(scope: LinkedPhrase) -> tuple[Target, ...]:
    """Return the figures that the words of a rule name."""
    targets: list[Target] = []
    for part in scope.split("and|or|,"):
        hows = ("avg", "median") if part.find(AVERAGE) and not scope.find(TOTAL) else ()
        terms = [term for term in part.found("MX") if not term.options] or [t for t in part.found("S") if t.terms]
        if part.find("money") and not terms:
            terms = [scope.lexicon.column(each) for each in filter(scope.lexicon.is_money, scope.lexicon.facts)]
        targets += [replace(_target(term), hows=hows) for term in terms]
        if not terms and hows:
            targets.append(Target(hows=hows))
        elif not terms and part.find(r"R\d+ counts?|(?:counts?|number) of R\d+"):
            targets.append(Target(hows=("count", "distinct")))
    return tuple(dict.fromkeys(targets))


def _target(term: Term) -> Target:
    if isinstance(term.value, Field) and not term.terms:
        return Target(term.value)
    return Target(term=term.canonical or term.name)


def _is_a_list(scope: LinkedPhrase, vague: Sequence[LinkedPhrase]) -> bool:
    """Whether the words that were not understood are only further figures in a list, as in "from sales and bonuses"."""
    return bool(scope.find(r"^(?:from|of|in|towards?) (?:\S+ )?M\d+")) and all(
        len(each.text.split()) < 4 and not each.marks() for each in vague
    )


def _is_implausible(rule: Rule) -> bool:
    """Whether it would leave most of the table out of every figure, which says that its sentence was misread."""
    match rule.keep:
        case (Not((Check(field, "in", values),)),) if Target() in rule.targets:
            held, counts = values_of(field), dict(field.column.common)
            return 2 * sum(counts[text] for text, value in held.items() if value in values) > sum(counts.values())
    return False
