"""The body of a definition as a measure or a set of rows. Its names, numbers and signs carry the meaning."""

import re
from dataclasses import replace

from citewell.semantic.glossary.conditions import settle
from citewell.semantic.glossary.english import (
    CUES,
    DIMENSIONS,
    NUMBER,
    QUANTITIES,
    UNIT,
    UNITS,
    Unit,
    number,
)
from citewell.semantic.glossary.lexicon import Kind, Lexicon, Term, is_date
from citewell.semantic.glossary.measures import figure_of, operand, share
from citewell.semantic.glossary.phrase import Phrase, merged
from citewell.semantic.glossary.polarity import leaves_out
from citewell.semantic.glossary.rates import mark_the_measured
from citewell.semantic.glossary.signs import ASIDE, PART_OF, measured_in, write_signs
from citewell.semantic.glossary.slots import narrowing
from citewell.semantic.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Either,
    Field,
    Not,
    UnclearError,
    Where,
    aggregates,
    measured,
    narrowed,
    require_possible,
    tested,
)

FORMULA = "(a formula)"
"""Among the terms of everything that a document defines by arithmetic."""
_SIGNS = (
    {"*": "times_all"},
    {"/": rf"divided by|{PART_OF}|per|over|relative to|against"},
    {"+": r"plus|\+", "-": "minus|less|net of|-"},
    {"*": r"times|multiplied by|\*|x", "/": "/"},
)
_OPERATOR = "|".join(words for level in _SIGNS for words in level.values())
_PER_UNIT = re.compile(r"\b(?:per|unit|each|one|rate)\b|^$", re.I)
_IDLE = "= or same whole combined intended meant rate month months monthly weekly daily long old worth"
_HARMLESS = frozenset((*_IDLE.split(), *UNITS, *QUANTITIES, *DIMENSIONS["mass"]))


def read_formula(text: str, lexicon: Lexicon, subject: Field | None = None) -> Term:
    text = ASIDE.sub("", text)
    phrase = Phrase(text, lexicon)
    if not phrase.marks() and not lexicon.dates:
        raise UnclearError("It names no column and no rows.")
    phrase.take(r"^we (?:express|report|calculate|compute|measure|show|quote|state)")
    unit = phrase.find(rf"in ({UNIT})(?! per| /| of)")
    write_signs(phrase)
    phrase.rewrite(r"(?:same (?:\S+ ){0,2}?as|as for) (?:for |in )?([MS]\d+)", lambda m: _rows_of(phrase, phrase[m[1]]))
    phrase.rewrite(
        r"(M\d+) (?:part|portion|component|element|side) of (?:the |our )?(M\d+)", lambda m: _part(phrase, m)
    )
    # In "but not the samples (trial = Y)", the brackets say what the words before them mean.
    unknown = "|".join(word for word in phrase.unexplained(CUES) if word.isalpha()) or "$^"
    phrase.rewrite(rf"(?:(?:{unknown}) )+(?:R\d+ )?\( ([KS]\d+ [^()]*) \)", r"\1")
    phrase.rewrite(
        r"(?:that|which) (?:counts?|go(?:es)?) (?:towards?|into|in) (M\d+)", lambda m: _rows_of(phrase, phrase[m[1]])
    )
    phrase.rewrite(r"(R\d+) that (?:(?:[a-z]+|K\d+) ){1,4}(\( S\d+ (?:plus|and|or|\+) S\d+ \))", r"\1 \2")
    mark_the_measured(phrase)
    phrase.rewrite(r"(?:closed|ended|finished|resolved)(?= (?:as|with) (?:\S+ )?S\d)", "")
    phrase.rewrite(
        r"(S\d+) , (?:[a-z]+ ){1,6}or (?:an? |the )?(S\d+)",
        lambda m: m[1] if _takes_in(phrase[m[1]], phrase[m[2]]) else None,
    )
    settle(phrase, subject, seasons=True)
    phrase.rewrite(
        r"^(?:out )?of ([^,]+) , (?:the )?(?:share|proportion|percentage|fraction|how many) (.+)", r"\2 out of \1"
    )
    _drop_the_included(phrase)
    _drop_remarks(phrase)
    if phrase.find(r"either (?:[a-z]+ ){1,4}or (?:[a-z]+ )?S\d+"):
        raise UnclearError("Only one of its two alternatives is known.")
    if phrase.find(r", (?:(?![MSP]\d)\S+ )*only(?: (?![MSP]\d)\S+)*$"):
        raise UnclearError("It counts only some rows, and they are not known.")
    phrase.rewrite(r"(M\d+ (?:\S+ )?|, )over(?= (?:all |every |the )?[SR]\d)", r"\1for")
    everywhere = phrase.take(
        rf"[,;(] ((?:(?![M,(]|(?<!\S)(?:{_OPERATOR})(?!\S)).)*S\d+(?:(?![M(]|{PART_OF}|divided).)*)$"
    )
    term = _expression(phrase)
    if everywhere:
        tail = phrase.part(everywhere[1])
        _require_read(tail)
        both = merged([term, *tail.found()], ())
        term = replace(term, where=(*term.where, *tail.where()), sources=both.sources, terms=both.terms)
    require_possible(term.where)
    if leaves_out(text) and not _takes_away(term):
        raise UnclearError("It leaves something out, and that was not understood.")
    whole = narrowed(term.value, term.where) if term.value else None
    if isinstance(whole, Arithmetic) and whole.sign in "/-" and _alike(whole.left, whole.right):
        raise UnclearError("Its two sides were read as the same thing.")
    return _in_unit(term, UNITS[unit[1]], lexicon) if unit else term


def _in_unit(term: Term, unit: Unit, lexicon: Lexicon) -> Term:
    """Convert a sum of columns that is defined in another unit than theirs, unless the formula has done so."""

    def is_a_sum(amount: Amount | None) -> bool:
        if isinstance(amount, Arithmetic):
            return amount.sign in "+-" and is_a_sum(amount.left) and is_a_sum(amount.right)
        return is_a_sum(amount.of) if isinstance(amount, Aggregate) else isinstance(amount, Field)

    held = {lexicon.facts[each].unit for each in measured(term.value)}
    stored = held.pop() if len(held) == 1 and term.kind == Kind.MEASURE and is_a_sum(term.value) else None
    if term.value is None or not stored or stored.dimension != unit.dimension or stored == unit:
        return term
    return replace(term, value=Arithmetic("/", term.value, round(unit.size / stored.size, 9)))


def _rows_of(phrase: Phrase, term: Term) -> str | None:
    return None if aggregates(term.value) else phrase.mark(merged([term]))


def _drop_the_included(phrase: Phrase) -> None:
    """Rows that are said to be included are no filter. Beside others of their column, they would widen those."""
    rows = r"(S\d+)(?: ones| R\d+)?"
    found = phrase.take(rf", (?:{rows} included|including (?:the )?{rows})(?= \.|$)")
    if found and set(tested(phrase[found[1] or found[2]].where)) & set(tested(phrase.where())):
        raise UnclearError("It is not clear which rows are included.")


def _takes_away(term: Term) -> bool:
    """Whether it has a condition that leaves rows out, or a subtraction."""

    def subtracts(amount: Amount | None) -> bool:
        if isinstance(amount, Aggregate):
            return any(isinstance(each, Not) for each in amount.where) or subtracts(amount.of)
        return isinstance(amount, Arithmetic) and (
            amount.sign == "-" or any(map(subtracts, (amount.left, amount.right)))
        )

    return subtracts(Aggregate("", term.value, term.where))


def _takes_in(wider: Term, other: Term) -> bool:
    """Whether `other` is one of the values that `wider` picks, as in "all returns, on time or late"."""
    one, part = wider.choice, other.choice
    return bool(one and part and one.field == part.field and set(part.values) < set(one.values))


def _alike(left: Amount, right: Amount) -> bool:
    if isinstance(left, Aggregate) and isinstance(right, Aggregate):
        return (left.how, left.of, set(left.where)) == (right.how, right.of, set(right.where))
    return left == right


def _part(phrase: Phrase, found: re.Match[str]) -> str | None:
    """Read "the fees part of income" as that column, over the rows that the whole is taken over."""
    part, whole = phrase[found[1]], phrase[found[2]]
    if part.value not in measured(whole.value) or aggregates(whole.value):
        return None
    return phrase.mark(replace(merged([part, whole]), kind=Kind.MEASURE, value=part.value, how=whole.how))


def _drop_remarks(phrase: Phrase) -> None:
    """Leave out what stands between commas or brackets and names nothing, and what only says a name again."""

    def remark(found: re.Match[str]) -> str | None:
        said = phrase.part(found[0])
        earlier = [*phrase.part(found.string[: found.start()]).found()]
        new = [
            term for term in said.found("MSX") if term not in earlier and not (term.loose and said.find("which|i e"))
        ]
        limits = said.find(
            rf"\d\S*|{_OPERATOR}|only|excluding|except|without|unless|provided|(?:other|more|less) than|leaving|both"
        )
        return None if new or (limits and not said.find("^, which")) or said.find(r"^, (?:and|or) [a-z]+ ?\.?$") else ""

    phrase.rewrite(r"\( [^()]* \)", remark)
    phrase.rewrite(r"[,:;] [^,:;]*[^,:; ]", remark)


def _require_read(phrase: Phrase) -> None:
    harmless = _HARMLESS - {word for word in phrase.proper if word not in UNITS}
    doubtful = narrowing(phrase.text.split(), phrase.unexplained(harmless), phrase.proper)
    phrase.require_understood(set(phrase.text.split()) - set(doubtful))


def _expression(phrase: Phrase) -> Term:
    phrase.rewrite(
        r"\( ([^()]* (?:[-+*/x]|plus|minus|less|times) [^()]*) \)",
        lambda m: phrase.mark(_expression(phrase.part(m[1]))),
    )
    for signs in _SIGNS:
        if found := re.fullmatch(rf"(.+) ({'|'.join(signs.values())}) (.+)", phrase.text):
            sign = next(sign for sign, words in signs.items() if re.fullmatch(words, found[2]))
            left, right = phrase.part(found[1]), phrase.part(found[3])
            if sign == "/":
                left.rewrite("(?:share|proportion|percentage|fraction) of", "")
            the_same_rows = right.find(r"(?:the|those) same (?:[a-z]+ )?[SR]\d+")
            one, other = _expression(left), _expression(right)
            if the_same_rows:
                other = replace(other, where=(*one.where, *other.where), terms=one.terms | other.terms)
            return _combined(sign, one, other, phrase.lexicon, of=bool(re.match(PART_OF, found[2])))
    if constant := re.fullmatch(rf"(?:[$£€] )?({NUMBER})( %)?(?: {UNIT})?(?: \.)?", phrase.text):
        return Term(Kind.MEASURE, constant[1], number(constant[1]) / (100 if constant[2] else 1))
    if phrase.find(r"^(?:the |all )?R\d+ with an? (?:[a-z]+ )?M\d+"):
        raise UnclearError("It counts the rows that have a value, and which those are is not clear.")
    days = [term for term in phrase.found() if isinstance(term.value, Field) and term.value.column.type == "DATE"]
    phrase.rewrite(
        rf"^((?:the |total |number of )*)({UNIT})(?: [a-z]+ed)?(?= \.|$)",
        lambda m: f"{m[1]}{measured_in(phrase, m[2])}",
    )
    phrase.rewrite(r"(?<=came )back|(?<=come )back", "")
    term = (
        replace(days[0], kind=Kind.MEASURE) if days and len(phrase.marks()) == 1 else share(phrase) or operand(phrase)
    )
    _require_read(phrase)
    return term


def _combined(sign: str, left: Term, right: Term, lexicon: Lexicon, *, of: bool) -> Term:
    """`of` says that the left side is a part of the right."""
    both = replace(merged([left, right], ()), kind=Kind.MEASURE)
    if sign == "+" and left.kind == right.kind == Kind.SEGMENT:
        return merged([left, right], _union(left, right))
    if of and left.kind == right.kind:
        left = replace(left, where=tuple(dict.fromkeys((*left.where, *right.where))))
    # In "revenue less cost", a bare column is taken over the rows of the term beside it.
    if sign in "+-" and left.kind == right.kind == Kind.MEASURE and isinstance(right.value, Field) and not right.terms:
        right = replace(
            right, where=(*left.where, *(each for each in right.where if each not in left.where)), terms=left.terms
        )
    constant = isinstance(left.value, float) or isinstance(right.value, float)
    if not _within_a_row(sign, left, right, constant):
        sides: list[Amount] = [t.value if isinstance(t.value, float) else figure_of(t, lexicon) for t in (left, right)]
        if of and len({each.how for side in sides for each in aggregates(side)} & {"sum", "avg"}) > 1:
            raise UnclearError("It takes a total as a share of an average.")
        is_share = sign == "/" and (of or left.kind == right.kind == Kind.SEGMENT)
        return replace(both, value=Arithmetic(sign, *sides), how="share" if is_share else "")
    assert left.value is not None and right.value is not None
    fields = [*measured(left.value), *measured(right.value)]
    sums = all(lexicon.is_money(each) and not _PER_UNIT.search(lexicon.facts[each].gist) for each in fields)
    if sign in "+-" and not (constant or sums) and len({lexicon.adds_up(each) for each in fields}) > 1:
        raise UnclearError("It adds a rate to an amount.")
    value = Arithmetic(sign, left.value, right.value)
    return replace(both, value=value, where=left.where or right.where, how=left.how or right.how)


def _union(left: Term, right: Term) -> Where:
    one, other = left.choice, right.choice
    if one and other and one.field == other.field:
        return (one.widened(other),)
    if len(left.where) != 1 or len(right.where) != 1:
        raise UnclearError("It is not clear whether the two sets of rows overlap.")
    return (Either(left.where + right.where),)


def _within_a_row(sign: str, left: Term, right: Term, constant: bool) -> bool:
    """Whether the arithmetic is done on each row, as for "price times quantity", rather than on totals."""
    if any(term.kind != Kind.MEASURE or aggregates(term.value) for term in (left, right)):
        return False
    if constant or sign == "*":
        return True
    # An empty cell would take its whole row out of a sum of differences.
    gaps = any(each.column.missing and not is_date(each) for term in (left, right) for each in measured(term.value))
    return sign != "/" and not gaps and not (left.where and left.where != right.where)
