"""The body of a definition as a measure or a set of rows. Its names, numbers and signs carry the meaning."""

import re
from dataclasses import replace

from citewell.agent.analyst.conditions import settle
from citewell.agent.analyst.english import (
    CUES,
    DIMENSIONS,
    NUMBER,
    OUTCOMES,
    QUANTITIES,
    SHARE,
    UNIT,
    UNITS,
    Unit,
    key_of,
    number,
    stem,
)
from citewell.agent.analyst.lexicon import Lexicon, Term, is_date, telling
from citewell.agent.analyst.measures import figure_of, operand, rate, share
from citewell.agent.analyst.phrase import Phrase, merged
from citewell.agent.analyst.plan import (
    Aggregate,
    Amount,
    Arithmetic,
    Check,
    Either,
    Field,
    UnclearError,
    Where,
    aggregates,
    checks,
    measured,
    narrowed,
    require_possible,
)
from citewell.agent.analyst.slots import narrowing

FORMULA = "(a formula)"
"""Among the terms of everything that a document defines by arithmetic."""
ASIDE = re.compile(
    r",? \(?(?:because|since|so that|so|as (?:these|those|they)|e\.g\.|for example|regardless"
    r"|(?<!less )(?<!minus )(?<!plus )whatever|no matter"
    r"|whether or not|even (?:if|when|though)|and no(?:thing else|thing more| others?)"
    r"|and (?:is|are) \w+ (?:separately|apart))\b.*"
    r"|, \w+ or not\b|(?<=[a-z]) \(1,?000 \w+\)"
    r"|\b(?:over|for|in|during) (?:the|a|that|any) (?:same |given |whole )?(?:period|month|year)(?: in question)?"
    r"|, (?:over|for) (?:whatever|whichever|any) period\b.*"
    r"|,? (?:expressed |shown |given |quoted |reported )?as an? (?:percentage|percent|fraction|rate|decimal)\b(?! of)"
    r"|,? (?:times|multiplied by|[x×*]) 100\b%?|, (?:not|never|rather than) (?:the |an? )?(?:average|mean|by|of) .*",
    re.I,
)
CALCULATES = re.compile(
    r"\b(?:sum of|total of|divided?|minus|plus|less|times|multipl(?:y|ied)|only|excluding|share of|out of|added up"
    r"|summed|subtract\w*|away from|percentage of|proportion of)\b|[×*÷+]| / ",
    re.I,
)
_AS_SIGNS = {
    r"(?:days|time) (?:between|from) (?:the )?(K\d+) (?:and|to) (?:the )?(K\d+)": r"\2 minus \1",
    r"(?:difference|gap) between (.+?) and": r"\1 minus",
    rf"(?:worth )?({NUMBER} %) of(?= (?:the |their |its )?M\d)": r"\1 times",
    r"half of(?= (?:the )?M\d)": "0.5 times",
    r"ratio of (.+?) to": r"\1 divided by",
    r"(?:, )?(?:and |then )+divid(?:e|ed|ing) (?:it |that |this |the result )?by": "divided by",
    r"(?:, )?(?:and |then )+multipl(?:y|ied|ying) (?:it |that |this )?by": "times",
    r"divid(?:e|ing) (.+?) by": r"\1 divided by",
    r"(?:multiply|multiplying|product of) (.+?) (?:by|and)": r"\1 times",
    r"(?:subtract|deduct|tak(?:e|ing))(?:ing)? ((?:the )?M\d+) (?:away from|from|off) (.+?M\d+|M\d+)": r"\2 minus \1",
    r"(?:, )?(?:after|once|with) (?:the |any )?(M\d+(?: and (?:the )?M\d+)?) (?:\S+ ){0,2}(?:taken (?:off"
    r"|out|away)|deducted"
    r"|subtracted|removed|paid|comes? off)": r"minus \1",
    r"(?:, )?(?:and |then |after )*(?:subtract(?:ing)?|deduct(?:ing)?"
    r"|(?:tak(?:e|ing)|knock) (?:off|away|out))": "minus",
    r"(?<=\d )after(?= (?:the |any )?M\d)": "minus",
    r"(?:, )?(?:with )(?:the )?(M\d+) added(?: on)?": r"plus \1",
    r"(total+ed|summed|added up|averaged|sum|average|counted) (?:over|across)": r"\1 for",
    rf"in (?:[a-z]+ ){{1,2}}of ({NUMBER}) {UNIT}": r"divided by \1",
    rf"per ({NUMBER}) (.+)": r"divided by \2 times_all \1",
    rf"(?:, )?(?:(?:given|shown|[a-z]+ed) )?in {UNIT}(?: of [a-z]+)?(?: (?:per|/) \S+)?": "",
}
_PART_OF = rf"as an? (?:{SHARE}) of|out of"
_SIGNS = (
    {"*": "times_all"},
    {"/": rf"divided by|{_PART_OF}|per|over|relative to|against"},
    {"+": r"plus|\+", "-": "minus|less|net of|-"},
    {"*": r"times|multiplied by|\*|x", "/": "/"},
)
_OPERATOR = "|".join(words for level in _SIGNS for words in level.values())
_PER_UNIT = re.compile(r"\b(?:per|unit|each|one|rate)\b|^$", re.I)
_IDLE = "= or same whole combined intended meant rate month months monthly weekly daily long old worth"
_HARMLESS = frozenset((*_IDLE.split(), *UNITS, *QUANTITIES, *DIMENSIONS["mass"]))


def read_formula(text: str, lexicon: Lexicon, subject: Field | None = None) -> Term:
    phrase = Phrase(ASIDE.sub("", text), lexicon)
    if not phrase.marks() and not lexicon.dates:
        raise UnclearError("It names no column and no rows.")
    phrase.take(r"^we (?:express|report|calculate|compute|measure|show|quote|state)")
    unit = phrase.find(rf"in ({UNIT})(?! per| /| of)")
    _write_signs(phrase)
    phrase.rewrite(r"(?:same (?:\S+ ){0,2}?as|as for) (?:for |in )?([MS]\d+)", lambda m: _rows_of(phrase, phrase[m[1]]))
    phrase.rewrite(
        r"(M\d+) (?:part|portion|component|element|side) of (?:the |our )?(M\d+)", lambda m: _part(phrase, m)
    )
    # In "but not the samples (trial = Y)", the brackets say what the words before them mean.
    unknown = "|".join(word for word in phrase.unexplained(CUES) if word.isalpha()) or "$^"
    phrase.rewrite(rf"(?:(?:{unknown}) )+(?:R\d+ )?\( ([KS]\d+ [^()]*) \)", r"\1")
    _mark_the_measured(phrase)
    phrase.rewrite(r"(?:closed|ended|finished|resolved)(?= (?:as|with) (?:\S+ )?S\d)", "")
    phrase.rewrite(
        r"(S\d+) , (?:\S+ ){1,3}or (S\d+)", lambda m: m[1] if _takes_in(phrase[m[1]], phrase[m[2]]) else None
    )
    settle(phrase, subject, seasons=True)
    phrase.rewrite(
        r"^(?:out )?of ([^,]+) , (?:the )?(?:share|proportion|percentage|fraction|how many) (.+)", r"\2 out of \1"
    )
    _drop_remarks(phrase)
    if phrase.find(r", (?:(?![MSP]\d)\S+ )*only(?: (?![MSP]\d)\S+)*$"):
        raise UnclearError("It counts only some rows, and they are not known.")
    phrase.rewrite(r"(M\d+ (?:\S+ )?|, )over(?= (?:all |every |the )?[SR]\d)", r"\1for")
    everywhere = phrase.take(
        rf"[,;(] ((?:(?![M,(]|(?<!\S)(?:{_OPERATOR})(?!\S)).)*S\d+(?:(?![M(]|{_PART_OF}|divided).)*)$"
    )
    term = _expression(phrase)
    if everywhere:
        tail = phrase.part(everywhere[1])
        _require_read(tail)
        both = merged([term, *tail.found()], ())
        term = replace(term, where=(*term.where, *tail.where()), sources=both.sources, terms=both.terms)
    require_possible(term.where)
    whole = narrowed(term.value, term.where) if term.value else None
    if isinstance(whole, Arithmetic) and whole.sign in "/-" and _alike(whole.left, whole.right):
        raise UnclearError("Its two sides were read as the same thing.")
    return _in_unit(term, UNITS[unit[1]], lexicon) if unit else term


def read_rate(text: str, lexicon: Lexicon) -> Term:
    """Read a rate that names just one set of rows, and all the rows, however it puts them together."""
    phrase = Phrase(ASIDE.sub("", text), lexicon)
    settle(phrase)
    if among_the_measured := _rate_among_the_measured(phrase):
        return among_the_measured
    whole = phrase.find(r"(?:all|every|total)(?: the)? R\d+|everything|every hundred|of (?:the |our )?R\d+")
    unknown = phrase.unexplained({*SHARE.split("|"), "total", "over", "per", "rate", "ratio"})
    doubtful = any(word in CUES or not word.isalpha() or stem(word) in OUTCOMES for word in unknown)
    if not whole or doubtful or len(unknown) > 2 or len(phrase.marks("SMKX")) != 1 or not phrase.marks("S"):
        raise UnclearError("It is no share of all the rows.")
    if unknown and phrase.find(rf"(?:{'|'.join(unknown)}) R\d+|R\d+ (?:\S+ ){{0,2}}(?:{'|'.join(unknown)})"):
        raise UnclearError("It is a share of only some of the rows.")
    return rate(phrase.found("S")[0], [])


def _rate_among_the_measured(phrase: Phrase) -> Term | None:
    """Read "passes divided by tests taken", where a pass is a score past a limit and those words describe the score."""
    found = phrase.find(rf"^(?:the )?(?:number of )?(S\d+) (?:divided by|{_PART_OF}|over|/) ([a-z ]+?)(?: \.)?$")
    limits = list(checks(phrase[found[1]].where)) if found else []
    if not found or len(limits) != 1 or limits[0].test[0] not in "<>":
        return None
    said = set(map(stem, telling(found[2].split())))
    described = key_of(phrase.lexicon.facts[limits[0].field.whole].description)
    return rate(phrase[found[1]], []) if said and said <= set(described) else None


def _in_unit(term: Term, unit: Unit, lexicon: Lexicon) -> Term:
    """Convert a sum of columns that is defined in another unit than theirs, unless the formula has done so."""

    def is_a_sum(amount: Amount | None) -> bool:
        if isinstance(amount, Arithmetic):
            return amount.sign in "+-" and is_a_sum(amount.left) and is_a_sum(amount.right)
        return is_a_sum(amount.of) if isinstance(amount, Aggregate) else isinstance(amount, Field)

    held = {lexicon.facts[each].unit for each in measured(term.value)}
    stored = held.pop() if len(held) == 1 and term.kind == "M" and is_a_sum(term.value) else None
    if term.value is None or not stored or stored.dimension != unit.dimension or stored == unit:
        return term
    return replace(term, value=Arithmetic("/", term.value, round(unit.size / stored.size, 9)))


def _write_signs(phrase: Phrase) -> None:
    phrase.rewrite(r"(?:together with|added to|and add)(?= (?:the )?M\d)", "plus")
    phrase.rewrite(r"(M\d+) \( (M\d+) \)", lambda m: m[2] if phrase[m[1]] == phrase[m[2]] else None)
    phrase.rewrite("aggregated?|^sums", "total")
    phrase.rewrite("^(add|divide|subtract|deduct)s", r"\1")
    phrase.rewrite("^multiplies", "multiply")
    phrase.rewrite(r"add ((?:the )?M\d+) to(?= (?:the )?M\d)", r"\1 plus")
    phrase.rewrite(r"for (?:every|each)(?= M\d)", "per")
    for said, sign in _AS_SIGNS.items():
        phrase.rewrite(said, sign)
    phrase.rewrite(rf"(?:per|for each|for every) ({UNIT})", lambda m: f"per {_measured_in(phrase, m[1])}")
    # In "sales less rent and wages", the list takes the sign that stands before it.
    listed = (
        r"(?:(plus|minus|less|net of) )?((?:the |any )?M\d+) (?:, and|,|and) (?=(?:the "
        r"|any )?M\d+(?! (?:[<>=]|is|of \d)))(\S+)"
    )
    while found := phrase.find(listed):
        sign = found[1] or "plus"
        phrase.take(re.escape(found[0]), f"{found[1] or ''} {found[2]} {sign} {found[3]}")


def _measured_in(phrase: Phrase, unit: str) -> str:
    columns = phrase.lexicon.measured_in(unit)
    return phrase.mark(phrase.lexicon.column(columns[0])) if len(columns) == 1 else unit


def _rows_of(phrase: Phrase, term: Term) -> str | None:
    return None if aggregates(term.value) else phrase.mark(merged([term]))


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
    return phrase.mark(replace(merged([part, whole]), kind="M", value=part.value, how=whole.how))


def _mark_the_measured(phrase: Phrase) -> None:
    """Read "with a known time", beside rows that pass a limit on that time, as the rows that have one."""
    limited = {check.field for check in checks(phrase.where("S")) if check.test[0] in "<>" and not check.field.part}

    def marked(found: re.Match[str]) -> str | None:
        said = key_of(" ".join(phrase.spelled.get(word, word) for word in found[1].split()))
        fields = [each for each in limited if set(said) <= set(key_of(phrase.lexicon.facts[each].description))]
        return f"with {phrase.mark_rows(None, Check(fields[0], 'present'))}" if len(fields) == 1 else None

    having = r"(?:with|(?:that|which) ha(?:ve|d)) an?(?: known| recorded| valid| measured|(?= [a-z]+ [a-z]))"
    phrase.rewrite(rf"{having} (\S+(?: \S+)?)(?= that| which| who| \.|$)", marked)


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
            the_same_rows = right.find(r"(?:the|those) same [SR]\d+")
            one, other = _expression(left), _expression(right)
            if the_same_rows:
                other = replace(other, where=(*one.where, *other.where), terms=one.terms | other.terms)
            return _combined(sign, one, other, phrase.lexicon, of=bool(re.match(_PART_OF, found[2])))
    if constant := re.fullmatch(rf"(?:[$£€] )?({NUMBER})( %)?(?: {UNIT})?(?: \.)?", phrase.text):
        return Term("M", constant[1], number(constant[1]) / (100 if constant[2] else 1))
    days = [term for term in phrase.found() if isinstance(term.value, Field) and term.value.column.type == "DATE"]
    phrase.rewrite(
        rf"^((?:the |total |number of )*)({UNIT})(?: [a-z]+ed)?(?= \.|$)",
        lambda m: f"{m[1]}{_measured_in(phrase, m[2])}",
    )
    phrase.rewrite(r"(?<=came )back|(?<=come )back", "")
    term = replace(days[0], kind="M") if days and len(phrase.marks()) == 1 else share(phrase) or operand(phrase)
    _require_read(phrase)
    return term


def _combined(sign: str, left: Term, right: Term, lexicon: Lexicon, *, of: bool) -> Term:
    """`of` says that the left side is a part of the right."""
    both = replace(merged([left, right], ()), kind="M")
    if sign == "+" and left.kind == right.kind == "S":
        return merged([left, right], _union(left, right))
    if of and left.kind == right.kind:
        left = replace(left, where=tuple(dict.fromkeys((*left.where, *right.where))))
    # In "revenue less cost", a bare column is taken over the rows of the term beside it.
    if sign in "+-" and left.kind == right.kind == "M" and isinstance(right.value, Field) and not right.terms:
        right = replace(
            right, where=(*left.where, *(each for each in right.where if each not in left.where)), terms=left.terms
        )
    constant = isinstance(left.value, float) or isinstance(right.value, float)
    if not _within_a_row(sign, left, right, constant):
        sides: list[Amount] = [t.value if isinstance(t.value, float) else figure_of(t, lexicon) for t in (left, right)]
        if of and len({each.how for side in sides for each in aggregates(side)} & {"sum", "avg"}) > 1:
            raise UnclearError("It takes a total as a share of an average.")
        is_share = sign == "/" and (of or left.kind == right.kind == "S")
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
    if any(term.kind != "M" or aggregates(term.value) for term in (left, right)):
        return False
    if constant or sign == "*":
        return True
    # An empty cell would take its whole row out of a sum of differences.
    gaps = any(each.column.missing and not is_date(each) for term in (left, right) for each in measured(term.value))
    return sign != "/" and not gaps and not (left.where and left.where != right.where)
