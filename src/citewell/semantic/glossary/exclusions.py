"""Read a sentence that leaves rows out, or counts only some. Its sets are the rows, and its measures the figures."""

import re
from collections.abc import Sequence
from dataclasses import replace

from citewell.semantic.glossary.english import BE, NUMBER
from citewell.semantic.glossary.lexicon import Term
from citewell.semantic.glossary.phrase import Phrase, merged
from citewell.semantic.glossary.polarity import EXCEPT, ONLY, OUT, leaves_out, plainly
from citewell.semantic.glossary.scopes import EVERYTHING, FIGURES, doubted_in, target_of, targets_in
from citewell.semantic.glossary.slots import narrowing
from citewell.semantic.glossary.surroundings import POINTS_BACK, Surroundings
from citewell.semantic.plan import Not, UnclearError, checks, require_possible, tested
from citewell.semantic.rules import UNCLEAR, Rule, Target

_SCOPE = r"from|of|in|into|towards?|when|whenever|before|for|as|to|if|unless"
_BARE_SUBJECT = re.compile(
    r"(?:the |all )?(S\d+)(?: R\d+)? "
    r"(?!(?:that|which|with|without|where|from|in|at|on|for|over|under|and|or|\w+ed) )[a-z]"
)
_VERBS = rf"{BE}|must|should|can|will|may|do|does|carry|stay|remain|gets?|go|goes|looks?|appears?|shows?|comes?|sits?"
_ASIDES = "must should always will shall = or please never not first too also months days following below"
_MODALS = tuple(_ASIDES.split())
_COUNTING = (
    r"counts?|counted|includ\w+|uses?|used|covers?|calculated|computed|recogni[sz]ed|worked out"
    r"|comes? from|taken from|based|contributes?|earns?|earned|over"
)


def rules_in(here: Surroundings) -> list[Rule] | None:
    """Return None if the statement is no rule about rows. Raises UnclearError for one that cannot be read."""
    text, opener = here.statement.text, here.statement.opener
    if leaves_out(text):
        said = here.phrase(text)
        describes = here.statement.describes or (here.own_measures() and said.find(r"^M\d+ has"))
        if describes:
            said.rewrite(r"S\d+", lambda m: "" if _is_a_range(said[m[0]]) else None)
        if describes and not said.marks("SRP") and not said.find(NUMBER):
            return None  # "Set aside for repairs" says what a column holds.
        return [] if text.endswith(":") else _exclusion(here.phrase(plainly(text)), here)
    if re.search(r"\b(?:can|may) (?:only )?be \w+ (?:only )?(?:by|with the)\b", text):
        return []  # It says who may do something.
    if re.search(rf"\b(?:{ONLY})\b", text, re.I):
        return _only(here.phrase(re.split(r", (?:because|since) (?!.*\bonly\b)", text)[0]), here)
    heading = opener if opener.endswith(":") else here.statement.heading
    if leaves_out(heading) or re.search(r"\bexclusions?\b", heading, re.I):
        item = here.phrase(here.statement.entry if here.statement.entry not in ("", heading) else text)
        if item.marks("S") and not item.marks("M") and not item.find(BE):
            return excluding(rows_in(item, here), targets_in(here.phrase(heading)) or (Target(),))
    return None


def _is_a_range(rows: Term) -> bool:
    return [check.test for check in checks(rows.where)] == [">=", "<="]


def excluding(sets: Sequence[Term], targets: tuple[Target, ...], spared: tuple[Target, ...] = ()) -> list[Rule]:
    return [Rule("exclusion", targets, rows.sources, (Not(rows.where),), spared, about=rows.name) for rows in sets]


def _with_doubts(rules: Sequence[Rule], scope: Phrase) -> list[Rule]:
    """Add to each rule a refusal of the other figures that `scope` may name."""
    doubted = doubted_in(scope, _MODALS)
    open_ended = [rule for rule in rules if Target() not in rule.targets]
    return [*rules, *(replace(rule, kind="unread", targets=doubted) for rule in open_ended)]


def rows_in(subject: Phrase, here: Surroundings) -> list[Term]:
    """Return each set of rows that the subject of a rule names, or points back to."""
    verb = rf"(?<!that)(?<!which)(?<!who) (?:{_VERBS}) (?![SP]\d)"
    head = subject.part(re.split(verb, subject.text + " ")[0])
    subject = head if head.marks("SP") else subject
    if not subject.marks("SP"):
        known = subject.find(POINTS_BACK) or here.statement.label or not subject.unexplained(_MODALS)
        if not known or len(found := here.rows()) != 1:
            raise UnclearError("")
        return found
    subject.rewrite(r"\( [^()SP]* \)|, (?:which|who|such as|for example|meaning) [^,]*,?", "")
    subject.take(r"^[^SP]* (?:that|sure|so|:)(?= (?:the |all |any )?[SP]\d)")
    subject.take(r"^((?:\S+ ){0,3}S\d+(?: R\d+)?)(?: \))? [a-z]+ (?:nothing|no \S+) and(?: are| is)?$", r"\1")
    sets = []
    for segment in map(subject.part, re.split(r" (?:, and|, or|and|or|nor|,) ", subject.text)):
        doubtful = narrowing(segment.text.split(), segment.unexplained(_MODALS), segment.proper)
        if not (terms := segment.found("SP")):
            if segment.marks("RX") and doubtful:
                raise UnclearError("")
        elif segment.marks("X") or (doubtful and not segment.find(r"\( (?:\S+ ){0,2}S\d+ \)")):
            raise UnclearError("")
        else:
            sets.append(merged(terms, segment.where()))
    return sets


def _exclusion(phrase: Phrase, here: Surroundings) -> list[Rule] | None:
    before, _, after = (part.strip() for part in phrase.text.partition(OUT))
    listed = re.search(r" ?: (.*[SP]\d.*)", after) if not phrase.part(before).marks("SP") else None
    after = re.split(r"(?:^| )(?:because|since|so|as they|as it|otherwise|or you|[;:-]) ", after)[0]
    after, *exception = re.split(rf"(?:^| )(?:{EXCEPT}) ", after, maxsplit=1)
    if (exception and exception[0].startswith(("when", "if", "where"))) or phrase.find("unless"):
        return _only(phrase, here)
    named = re.match(rf"(?!(?:{_SCOPE})\b).*?(?= (?:{_SCOPE}) (?!(?:\S+ ){{0,2}}[SP]\d)|$)", after)
    direct = phrase.part(named[0] if named else "")
    if listed and not direct.marks("SP"):
        rows, scope = listed[1], after
    elif direct.marks("SP") or (direct.marks("R") and not direct.find(POINTS_BACK)):
        rows, scope = direct.text, f"{before} , {after[len(direct.text) :]}"
    elif direct.find("^(?:them|those|these)$") and (subject := _BARE_SUBJECT.match(before)):
        rows, scope = subject[1], after
    elif direct.unexplained(_MODALS) and not direct.find(rf"{POINTS_BACK}|{FIGURES}|{EVERYTHING}"):
        return None  # "The price excludes tax" describes a column, and leaves out no row.
    else:
        fronted = re.match(r"(?:(?:for|when|in|before|to) [^,]* , )?", before)
        rows, scope = before[len(fronted[0]) if fronted else 0 :], f"{fronted[0] if fronted else ''}{after}"
    if re.match(r"(?:the )?M\d+ (?:is|are) ", rows) and not phrase.marks("SP"):
        return []  # "Tax is not added to income" keeps two figures apart, and leaves out no row.
    targets = _targets(phrase.part(scope), phrase.part(rows), here)
    spared = targets_in(phrase.part(exception[0])) if exception else ()
    if targets and exception and not spared and phrase.part(exception[0]).marks("SP"):
        raise UnclearError("")
    a_thing = re.search(r"from the (?!top |bottom )[a-z]+ [a-z]*[a-rt-z](?: \.)?$", scope)
    if not targets and (a_thing or not any(term.sources for term in phrase.part(rows).found("S"))):
        return []
    return _with_doubts(excluding(rows_in(phrase.part(rows), here), targets, spared), phrase.part(scope))


def _targets(scope: Phrase, rows: Phrase, here: Surroundings) -> tuple[Target, ...]:
    """Return the figures that `scope` names. With none named, a rule is about what its paragraph is about."""
    targets = targets_in(scope)
    if targets and not (all(not each.field and not each.term for each in targets) and here.own_measures()):
        return targets
    points_back = here.earlier and scope.find(r"(?:in|from|of|to|towards?) (?:them|these|those|it|both)(?= \.|$)")
    if points_back and (just_named := here.phrase(here.earlier[-1].text).found("MX")):
        return tuple(map(target_of, just_named))
    scope.take(r"(?:before|when|whenever) (?:you|we) .*")
    if scope.unexplained(_MODALS) and not scope.find(
        rf"{FIGURES}|{EVERYTHING}|everything|denominator|numerator|both|rate"
    ):
        return ()  # "Excluded from the loyalty scheme" is no rule about figures.
    # In "revenue from staff is left out", the figure stands with the rows.
    return tuple(map(target_of, rows.found("M"))) or here.figures_or_all()


def _only(phrase: Phrase, here: Surroundings) -> list[Rule] | None:
    """Read "only paid orders count towards revenue"."""
    marks = [mark for mark in phrase.marks("SP") if not phrase.find(rf"(?:towards?|as) (?:an? )?{mark}")]
    scope, counting = phrase.part(phrase.text), phrase.find(_COUNTING)
    scope.rewrite("|".join(marks) or "$^", "")
    targets = targets_in(scope) or (here.figures() if counting or not here.statement.fields else ())
    if not targets and counting and marks and phrase.find(rf"counts?|counted|{FIGURES}"):
        targets = (Target(),)
    if phrase.marks("X") and phrase.marks("M") and not marks and here.statement not in here.defined:
        raise UnclearError("")
    if not targets or not (marks or (counting and phrase.find(r"(?<!are )(?<!is )only (?:[a-z]+ ){0,2}R\d+"))):
        return None
    if not marks or (phrase.find(OUT) and not phrase.find("unless")):
        raise UnclearError("")
    rows = merged([phrase[mark] for mark in marks])
    require_possible(rows.where)
    if set(tested(rows.where)) & {target.field for target in targets}:
        return None
    sure = bool(counting) or not scope.unexplained(("solely", "exclusively", "nothing", "else", *_MODALS))
    rule = Rule("exclusion", targets, rows.sources, rows.where, about=rows.name, sure=sure, least=UNCLEAR)
    return _with_doubts([rule], phrase.part(re.split(r"(?:^| )(?:because|since|so|[;:-]) ", phrase.text)[0]))
