"""The ways of putting arithmetic into words, and the plain signs that they come to."""

import re

from citewell.semantic.glossary.english import (
    NUMBER,
    SHARE,
    UNIT,
)
from citewell.semantic.glossary.phrase import Phrase

ASIDE = re.compile(
    r",? \(?(?:because|since|so that|so|as (?:these|those|they)|e\.g\.|for example|regardless"
    r"|(?<!less )(?<!minus )(?<!plus )whatever|no matter"
    r"|as (?:distinct from|opposed to)|whether or not|(?<=, )whether(?= .* or )"
    r"|even (?:if|when|though)|and no(?:thing else|thing more| others?)"
    r"|and (?:is|are) \w+ (?:separately|apart))\b.*"
    r"|, zero(?:e?s)? included| by either (?:side|party)|, \w+ or not\b|(?<=[a-z]) \(1,?000 \w+\)"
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
PART_OF = rf"as an? (?:{SHARE}) of|out of"


def write_signs(phrase: Phrase) -> None:
    phrase.rewrite(r"(?:together with|added to|and add)(?= (?:the )?M\d)", "plus")
    phrase.rewrite(r"(M\d+) \( (M\d+) \)", lambda m: m[2] if phrase[m[1]] == phrase[m[2]] else None)
    phrase.rewrite("aggregated?|^sums", "total")
    phrase.rewrite("^(add|divide|subtract|deduct)s", r"\1")
    phrase.rewrite("^multiplies", "multiply")
    phrase.rewrite(r"add ((?:the )?M\d+) to(?= (?:the )?M\d)", r"\1 plus")
    phrase.rewrite(r"for (?:every|each)(?= M\d)", "per")
    for said, sign in _AS_SIGNS.items():
        phrase.rewrite(said, sign)
    phrase.rewrite(rf"(?:per|for each|for every) ({UNIT})", lambda m: f"per {measured_in(phrase, m[1])}")
    # In "sales less rent and wages", the list takes the sign that stands before it.
    listed = (
        r"(?:(plus|minus|less|net of) )?((?:the |any )?M\d+) (?:, and|,|and) (?=(?:the "
        r"|any )?M\d+(?! (?:[<>=]|is|of \d)))(\S+)"
    )
    while found := phrase.find(listed):
        sign = found[1] or "plus"
        phrase.take(re.escape(found[0]), f"{found[1] or ''} {found[2]} {sign} {found[3]}")


def measured_in(phrase: Phrase, unit: str) -> str:
    columns = phrase.lexicon.measured_in(unit)
    return phrase.mark(phrase.lexicon.column(columns[0])) if len(columns) == 1 else unit
