"""Read the rules out of statements, going by the rows and the figures that each one names.

A statement that names both is not passed over: it becomes a rule, a question for the reader, or a refusal.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from citewell.semantic.glossary.english import NUMBER, SMALL_CHANGE, TOTAL, UNIT
from citewell.semantic.glossary.exclusions import excluding, rows_in, rules_in
from citewell.semantic.glossary.fiscal import Calendar
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term, values_of
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.polarity import (
    DENIALS,
    EXCEPT,
    ONLY,
    forbids_leaving_out,
    keeps_in,
    leaves_out,
    states_a_rule,
)
from citewell.semantic.glossary.readings import readings_of
from citewell.semantic.glossary.scopes import EVERYTHING, FIGURES, target_of, targets_in
from citewell.semantic.glossary.sentinels import sentinels
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.glossary.surroundings import POINTS_BACK, Surroundings
from citewell.semantic.glossary.wariness import is_irregular, wary_rules
from citewell.semantic.plan import Check, Not, UnclearError, checks, tested
from citewell.semantic.rules import Rule, Target

_SNAPSHOT = re.compile(
    r"\bsnapshot|point[- ]in[- ]time|running total|cumulative|(?:\bnot|never|n't)\b.{0,12}\b(?:add|added|sum|summed)\b"
    r"(?: \w+){0,2} (?:across|over)"
    r"|\b(?:sum|summing|adding)\b.{0,20} (?:across|over) .{0,25}(?:means nothing|meaningless|makes no sense)",
    re.I,
)
_CHANGES_A_FIGURE = re.compile(
    r"\b(?:multipl(?:y|ied)|divided?|subtract\w*|deduct|conver(?:ts?|ted|ting|sion)|double[- ]count\w*"
    r"|(?<!not )weighted"
    r"|count(?:ed|s)? .{0,30}(?:once|twice|half|double)|capped|adjust(?:ed)? (?:for|by)|overstate\w*|understate\w*"
    r"|local currenc\w+|different (?:units|currencies)|before (?:summing|adding|averaging)|unreliable|(?:not"
    rf"|never) (?:be )?used?|in (?:{SMALL_CHANGE}|thousands))\b",
    re.I,
)
_RATIO_OF_TOTALS = re.compile(r"\b(?:add|sum|total)\w* (?:\w+ ){0,3}(?:first|before)\b.{0,20}\bdivid", re.I)
_IN_STEPS = re.compile(r"\bin (?:(?:quarter|half)[- ]\w+|(?:units|blocks|lots|multiples) of \d)", re.I)
_FAULTY_BEYOND = re.compile(
    r"\b(?:over|above|below|under|than) -?\d.* (?:is|are) .*\b(?:fault|error|glitch|mistake)", re.I
)
_EXTENDS = (
    r"(?:same|this|that|also|likewise) (?:\S+ ){0,2}(?:holds|applies|apply|goes|true) (?:for|to|of)"
    r"|^(?:likewise|ditto|nor|neither do|so are)"
)
_REPORTING = rf"(?!number |measure |result |report )(?:{FIGURES})"
_UNREAL = (
    r"hardly (?:an? |real |really |proper |true |actual |genuine )*R\d+|hardly (?:real|genuine)|not exist"
    r"|never (?:happened|existed)|report|reported|publish|published|filter"
)


def read_rules(
    lexicon: Lexicon,
    calendar: Calendar | None,
    statements: Sequence[Statement],
    defined: Mapping[Statement, Term],
    understood: set[Statement],
) -> list[Rule]:
    """`understood` are the statements that have given a unit or a code's label already."""
    rules: list[Rule] = []
    sources, earlier = {each.source for each in understood}, list[Statement]()
    said: list[Surroundings] = []
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        earlier = [each for each in earlier[-8:] if each.paragraph == statement.paragraph]
        here = Surroundings(statement, earlier, lexicon, calendar, defined)
        said.append(here)
        goes_on = following and (following.paragraph, following.entry) == (statement.paragraph, statement.entry)
        try:
            found = _read(here, rules, following.text if following and goes_on else "", statement.source in sources)
        except UnclearError:
            found = [Rule("unread", _suspects(here), ())]
        found = [replace(rule, kind="unread", keep=()) if _is_implausible(rule) else rule for rule in found]
        rules += [replace(rule, sources=(statement.source, *rule.sources)) for rule in found if rule.targets]
        earlier = [*earlier, statement]
    rules += list(wary_rules(said, rules, sources))
    return list(dict.fromkeys(rules))


def _is_implausible(rule: Rule) -> bool:
    """Whether it would leave most of the table out of every figure, which says that its sentence was misread."""
    match rule.keep:
        case (Not((Check(field, "in", values),)),) if rule.kind == "exclusion" and Target() in rule.targets:
            held, counts = values_of(field), dict(field.column.common)
            return 2 * sum(counts[text] for text, value in held.items() if value in values) > sum(counts.values())
    return False


def _read(here: Surroundings, rules: list[Rule], following: str, understood: bool) -> list[Rule]:
    statement = here.statement
    defines = statement in here.defined
    numbers = [rule for rule in _sentinels(here, following) if rule.sure or not defines]
    if here.own_measures() and (_IN_STEPS.search(statement.text) or _FAULTY_BEYOND.search(statement.text)):
        return [Rule("unread", tuple(map(Target, here.own_measures())), ())]
    if any(rule.sure for rule in numbers) or (defines and here.defined[statement].kind != Kind.UNUSABLE):
        return numbers
    if _SNAPSHOT.search(statement.text) and (columns := here.measures()):
        return [Rule("snapshot", tuple(Target(each, hows=("sum",)) for each in columns), ())]
    if understood and _is_only_a_label(here):
        return numbers
    found = _amendment(here, rules)
    found = rules_in(here) if found is None else found
    if found is None and not (understood or statement.describes) and _changes_a_figure(here):
        raise UnclearError("")
    if found and defines and not states_a_rule(statement.text):
        # "..., with tests left out of both" is about the figure that is defined, not about its parts.
        found = [replace(rule, targets=(target_of(here.defined[statement]),)) for rule in found]
    return [*numbers, *(found if found is not None else () if defines else _suspicions(here, labels=understood))]


def _is_only_a_label(here: Surroundings) -> bool:
    """Whether the one word that could make it a rule is in a code's label, as in "U = dropped by the driver"."""
    text = here.statement.text
    labels = [name for facts in here.lexicon.facts.values() for name, _ in facts.labels.values() if name in text]
    return any(leaves_out(name) and not leaves_out(text.replace(name, "")) for name in labels)


def _changes_a_figure(here: Surroundings) -> bool:
    text = here.statement.text
    # Duplicates that a code marks are rows like any others, and the rules about rows deal with them.
    unmarked = "duplicat" in text.lower() and Phrase(text, here.lexicon).find(r"duplicat\w+") and not keeps_in(text)
    if _RATIO_OF_TOTALS.search(text) or not (unmarked or _CHANGES_A_FIGURE.search(text)):
        return False
    # "Yield is income divided by ..." makes a new figure, and leaves income as it is.
    parts = (
        (Phrase(each.names[0], here.lexicon), Phrase(each.body, here.lexicon)) for each in readings_of(here.statement)
    )
    return not any(not name.marks() and body.find(r"^(?:the |total )*[MS]\d+") for name, body in parts)


def _sentinels(here: Surroundings, following: str) -> list[Rule]:
    statement = here.statement
    if not re.search(r"\d|zero|nought|minus one", statement.label + statement.text, re.I):
        return []
    columns = here.measures()
    about_another = statement.fields and not columns
    return [] if about_another else list(sentinels(statement, columns, here.lexicon, following=following))


def _amendment(here: Surroundings, rules: list[Rule]) -> list[Rule] | None:
    """Read "the same holds for billings", "they still count in signups" and "ignore them" into the rule before."""
    last, statement = (
        next((rule for rule in reversed(rules) if rule.sure and not rule.is_a_doubt), None),
        here.statement,
    )
    if not last or last.sources[0].passage != statement.source.passage or last.kind in ("snapshot", "unread"):
        return None
    phrase = here.phrase(statement.text)
    if last.kind == "sentinel":
        just_said = any(each.source == last.sources[0] for each in here.earlier[-2:])
        return [] if just_said and not phrase.marks("S") else None
    if found := phrase.find(rf"(?:{_EXTENDS}) (.*)"):
        named = phrase.part(found[1])
        if named.marks("S") and not named.marks("M"):
            return excluding(rows_in(named, here), last.targets, last.spared)
        targets = (*last.targets, *targets_in(named))
        rules[rules.index(last)] = replace(last, targets=targets, sources=(*last.sources, statement.source))
        return []
    others = [
        term for term in phrase.found("S") if not term.terms and not {*tested(term.where)} <= {*tested(last.keep)}
    ]
    if not keeps_in(statement.text) or phrase.find(ONLY) or others:
        return None
    totals = ("sum",) if phrase.find(f"{TOTAL}|adding up|totalling|summing") else ()
    spared = [replace(each, hows=each.hows or totals) for each in targets_in(phrase) if each != Target()]
    for at, rule in enumerate(rules):
        if rule.sources[0] == last.sources[0]:
            rules[at] = replace(rule, spared=(*rule.spared, *spared))
    return []


def _suspicions(here: Surroundings, *, labels: bool) -> Iterator[Rule]:
    """Yield what a statement that names rows and a figure may mean, whatever its wording, for the reader to judge."""
    statement, phrase = here.statement, here.phrase(here.statement.text)
    marks = [m for m in phrase.marks("S") if not phrase[m].loose or (phrase.marks("M") and phrase.find(rf"{m} R\d+"))]
    sets = [phrase[mark] for mark in marks if _is_plainly_named(phrase, mark)]
    sets = [term for term in sets if not any(check.field.part for check in checks(term.where))]
    denies = phrase.find(DENIALS) or any(isinstance(each, Not) for term in sets for each in term.where)
    denies = denies and not forbids_leaving_out(statement.text)
    if not denies and phrase.find(rf"{NUMBER} {UNIT}"):
        return  # "You have 28 days to claim for a lost one" is a term of business.
    if (labels and not denies) or (keeps_in(statement.text) and not denies and not phrase.find(EXCEPT)):
        return
    if not sets and (here.earlier or statement.entry) and phrase.find(rf"^(?:{POINTS_BACK})|they|them|these|those"):
        sets = here.rows()[:1]
    scope = phrase.part(re.sub(r"S\d+", "", phrase.text, count=1))
    firm = {target_of(term) for term in scope.found("M") if not term.loose}
    named = targets_in(scope)
    for rows in sets[:2]:
        # What is said of a place or a person is seldom a rule, unless it names the figure.
        is_a_name = rows.name[0].isupper() and not rows.sources and not rows.name.isupper()
        targets = tuple(each for each in named if (denies and not is_a_name) or replace(each, hows=()) in firm)
        if denies and not targets and not is_a_name and (phrase.find(_UNREAL) or scope.find(FIGURES)):
            targets = here.figures_or_all()
        if not (phrase.find(_UNREAL) or scope.find(_REPORTING) or is_irregular(rows.name)):
            # "Do not discuss amounts" and "we take nothing over 30 kg" are about the work, and not its figures.
            targets = tuple(each for each in targets if each.field or each.term)
        own = {*tested(rows.where), *(statement.fields if labels else ())}
        targets = tuple(each for each in targets if each.field not in own and each.term != rows.name)
        negated = len(rows.where) == 1 and isinstance(rows.where[0], Not)
        keep, about = rows.where if negated else (Not(rows.where),), rows.name.removeprefix("not ")
        said_outright = negated and bool(phrase.find("filter|always|use"))
        yield Rule("exclusion", targets, rows.sources, keep, about=about, sure=said_outright)


def _is_plainly_named(phrase: Phrase, mark: str) -> bool:
    """A price limit in a leaflet picks out no rows, and a "housing association" is not the value House."""
    rows = phrase[mark]
    if not rows.terms and all(check.is_a_limit for check in checks(rows.where)):
        return bool(phrase.find(_REPORTING) or phrase.find(_UNREAL))
    return bool(rows.sources) or not phrase.spelled[mark].endswith("ing") or rows.name.lower().endswith("ing")


def _suspects(here: Surroundings) -> tuple[Target, ...]:
    """Return what a rule that could not be read may be about."""
    statement, own = here.statement, here.own_measures()
    phrase = Phrase(statement.text, here.lexicon)
    sounds_like_one = leaves_out(statement.text) or _changes_a_figure(here)
    defines = statement in here.defined and not (
        here.defined[statement].kind == Kind.UNUSABLE and leaves_out(statement.text)
    )
    if defines or not (sounds_like_one or phrase.find(rf"{ONLY}|{FIGURES}")):
        return ()
    if not phrase.marks("MS") and not states_a_rule(statement.text) and any(readings_of(statement)):
        return ()  # It defines a figure of another table.
    if phrase.find(r"^if we") and not phrase.marks("SR"):
        return ()  # It says what the business does in some event.
    points_back = phrase.find("(?:it|them) out")
    # A word that is only part of a measure's name may be there by chance, unless rows are named too.
    named = [term for term in phrase.found("M") if not term.loose or ((phrase.marks("SR") or points_back) and not own)]
    named += [
        option for term in phrase.found("X") for option in term.options if option.kind == Kind.MEASURE and not own
    ]
    targets = (*map(target_of, named), *(here.figures() if phrase.marks() or phrase.find(POINTS_BACK) else ()))
    if phrase.find(EVERYTHING) and phrase.marks() and not own:
        return (Target(),)
    if not targets and (phrase.marks("SRK") or statement.fields) and phrase.find(rf"{FIGURES}|duplicate[sd]?|twice"):
        return here.figures_or_all()
    return tuple(dict.fromkeys(targets or map(Target, statement.fields)))
