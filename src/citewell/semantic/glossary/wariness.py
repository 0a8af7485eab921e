"""The last net under the rules: a sentence that names coded rows and speaks of figures, and that became no rule.

It goes by what the sentence names, not by how it is put. The figures that it could bear on are not given as if it
had never been written.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import groupby

from citewell.semantic.glossary.english import BE, IRREGULARITIES, NUMBER, UNIT, key_of
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Source, Term, values_of
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.polarity import DENIALS, OUT, forbids_leaving_out, keeps_in, leaves_out, plainly
from citewell.semantic.glossary.scopes import FIGURES, OF_A_COLUMN, money_in, target_of, targets_in
from citewell.semantic.glossary.surroundings import Surroundings
from citewell.semantic.plan import Check, Not, checks
from citewell.semantic.rules import A_RULE, UNCLEAR, Rule, Target

_AMOUNTS = r"values?|amounts?|worth|pounds|dollars|euros|money|prices?"
_WORKING_OUT = rf"(?!number |measure |result )(?:{FIGURES})|reported|summed|totalled|add|adding|added|counted|averaged"
_AS_A_VERB = rf"(?!(?:{BE}|gets?|once|when|if|as|only|the|of|on) )\S+ S\d+ (?:on|with|for) (?:these|those|this|an?)"
_AGAINST = rf"{DENIALS}|{OUT}|zero|non|other than|meaningless|strip|remove"


def wary_rules(said: Sequence[Surroundings], rules: Sequence[Rule], labelling: Set[Source]) -> Iterator[Rule]:
    """`rules` are those that were read from `said`, and `labelling` the sentences that gave a code its label."""
    sentences = [list(clauses) for _, clauses in groupby(said, key=lambda each: each.statement.source)]
    ruling = {rule.sources[0] for rule in rules if rule.sure}
    amending = {source for rule in rules if rule.sure for source in rule.sources} - ruling - labelling
    for sentence, after in zip(sentences, [*sentences[1:], []], strict=False):
        source = sentence[0].statement.source
        terms = [term for each in sentence if (term := each.defined.get(each.statement))]
        if source in amending or any(term.kind != Kind.UNUSABLE for term in terms):
            continue
        text = source.quote
        if after and after[0].statement.source not in ruling and _carries_on(sentence[0], after[0]):
            text += f" {after[0].statement.text}"
        found = list(_wary_of(text, sentence[0], labels=source in labelling))
        if source in ruling:
            # Only the rows that its rule took no notice of are left to doubt.
            kept = any(keeps_in(part) for part in re.split("[,;]", text))
            found = [rule for rule in found if len(found) > 1 and not kept and isinstance(rule.keep[0], Not)]
        yield from (replace(rule, sources=(source, *rule.sources)) for rule in found if rule.targets)


def _carries_on(here: Surroundings, after: Surroundings) -> bool:
    one, other = here.statement, after.statement
    points_back = re.search(r"\b(?:they|them|their|these|those)\b", other.text, re.I) or leaves_out(other.text)
    adjoins = (one.paragraph, one.entry) == (other.paragraph, other.entry)
    return adjoins and bool(points_back) and not Phrase(other.text, here.lexicon).marks("S")


def _wary_of(text: str, here: Surroundings, *, labels: bool) -> Iterator[Rule]:
    lexicon = here.lexicon
    phrase = Phrase(plainly(text), lexicon)
    # Of the label "complimentary meal", a passing "meal" says nothing.
    marks = [m for m in phrase.marks("S") if not phrase[m].loose or _is_its_telling_word(phrase.spelled[m], phrase[m])]
    sets = {phrase[mark].where: phrase[mark] for mark in marks if _is_coded(phrase[mark], lexicon)}
    against = phrase.find(_AGAINST)
    is_a_tariff = phrase.find(rf"[$£€] {NUMBER}|{NUMBER} (?:%|{UNIT}|months)")
    stays_in = (keeps_in(text) and not against) or forbids_leaving_out(text)
    if not sets or is_a_tariff or stays_in or (labels and (len(sets) > 1 or not against)):
        return
    both_ways = against and re.search(r"\b(?:still|counts?|counted|include[ds]?)\b.*\b(?:but|though)\b", text)
    targets = _figures(phrase.part(phrase.text[against.start() :]) if against and both_ways else phrase)
    if not targets and " | " in text and not labels:
        targets = _figures(Phrase(here.statement.opener, lexicon))
    nearby = [term for each in here.earlier if (term := here.defined.get(each))]
    if nearby and nearby[-1].kind == Kind.MEASURE and not phrase.marks("M"):
        targets = (target_of(nearby[-1]),)  # Right after a figure's definition, rows are named for its sake.
    elif targets and not against and not any(each.field or each.term for each in targets):
        targets = money_in(lexicon)
    # Beside a definition that deals with the same rows, the sentence only gives the reason for it.
    dealt_with = {check for term in nearby for check in checks(term.where)}
    for rows in (each for each in sets.values() if each.choice not in dealt_with):
        irregular, norm = is_irregular(_label(rows, lexicon)), _is_the_norm(rows, lexicon)
        rule = Rule("exclusion", targets, rows.sources, (Not(rows.where),), about=rows.name, sure=False, least=UNCLEAR)
        if irregular and against and len(sets) == 1 and not keeps_in(text):
            yield replace(rule, least=A_RULE)
        elif irregular or (against and not norm and not phrase.find("can not|may not")):
            yield rule
        elif norm and len(sets) == 1 and not phrase.find(_AS_A_VERB):
            yield replace(rule, keep=rows.where)


def _figures(phrase: Phrase) -> tuple[Target, ...]:
    money = {each.field for each in money_in(phrase.lexicon)}
    named = [
        each
        for mark in phrase.marks("MX")
        for each in targets_in(phrase.part(mark))
        if not phrase[mark].loose or each.field in money
    ]
    if named:
        return tuple(replace(each, hows=OF_A_COLUMN) if each.field else each for each in named)
    if phrase.find(_AMOUNTS):
        return money_in(phrase.lexicon)
    return (Target(hows=OF_A_COLUMN),) if phrase.find(_WORKING_OUT) else ()


def _is_its_telling_word(word: str, rows: Term) -> bool:
    return is_irregular(word) or key_of(word)[:1] == key_of(rows.name)[:1]


def _is_coded(rows: Term, lexicon: Lexicon) -> bool:
    """Whether it is one value of a column of codes or states, and not a place or a person."""
    choice = rows.choice
    if not choice or rows.terms or choice.field.table != lexicon.table.name:
        return False
    return is_irregular(_label(rows, lexicon)) or _is_the_norm(rows, lexicon) or (bool(rows.sources) and not rows.loose)


def _label(rows: Term, lexicon: Lexicon) -> str:
    labelled = lexicon.facts[rows.choice.field].labels.get(rows.choice.values[0]) if rows.choice else None
    return labelled[0] if labelled else rows.name


def is_irregular(label: str) -> bool:
    # "House use" is the business's own, but a House is only a house.
    return not IRREGULARITIES.isdisjoint(key_of(label)) and key_of(label) != key_of("house")


def _is_the_norm(rows: Term, lexicon: Lexicon) -> bool:
    """Whether it is the commonest value of a column that also marks rows as void, tests or the like."""
    match rows.where:
        case (Check(field, "in", (value,)),) if held := values_of(field):
            labels = lexicon.facts[field].labels
            names = [labels[each][0] if each in labels else text for text, each in held.items()]
            return value == next(iter(held.values())) and any(map(is_irregular, names[1:]))
    return False
