"""The units that columns are kept in, and the calendar that figures are reported by."""

import re
from collections.abc import Sequence

from citewell.semantic.glossary.english import (
    DOINGS,
    FUNCTION_WORDS,
    MONTH,
    MONTHS,
    SMALL_CHANGE,
    UNIT,
    UNITS,
    Unit,
    currencies_in,
    number,
    stem,
    tokens,
)
from citewell.semantic.glossary.fiscal import Fiscal
from citewell.semantic.glossary.lexicon import Lexicon
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.readings import readings_of
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Field

_FRACTIONS = {
    r"\btenths": 0.1,
    r"\bhundredths": 0.01,
    r"\bthousandths": 0.001,
    r"(?:^|\bin |\bas |\(|, )hundreds": 100.0,
}
_BY = re.compile(
    r"\b(divid|multipl)\w+ (?:\w+ ){0,3}?by (\d[\d,]*(?:\.\d+)?)(?: (?:to get|to give|for|to report in"
    r"|to convert to) (\w+))?",
    re.I,
)
_IS_TO_BE = re.compile(r"\b(?:be|is|are|gets?|when|once|shown|reported|quoted)(?: \w+ly| always| then)? $", re.I)
_BETWEEN_UNITS = re.compile(r"10+|0\.0*1|60|3600")
_NOT_THE_UNIT = r"(?<!\d )(?<!pounds and )(?<!dollars and )(?<!euros and )(?<!not )(?<!not in )(?<!than )"
_REPORTED = re.compile(r"\b(?:report|quot|show|present|convert|express|giv)\w* (?:\w+ ){0,4}?(?:in|to|as) (\w+)", re.I)
_DATED = re.compile(
    rf"\b(?:(\d\d?)(?:st|nd|rd|th)? (?:of )?)?({'|'.join(map(str.title, MONTHS))})\b(?: (\d\d?)(?:st|th)?\b)?"
)
_EDGE = re.compile(
    r"\b(?:(start|beg[ia]n|commenc|open|kicks? off|runs? from|turns? over|rolls? over)|end|clos|finish)", re.I
)
_NAMED = re.compile(
    r"\b(?:named?|labell?ed|numbered|called|known|takes (?:its|the))\b[^.]*?\b(?:(end"
    r"|clos|finish)|start|beg[ia]n|open|commenc)",
    re.I,
)
_BY_DEFAULT = re.compile(
    r"\b(?:quarters?|years?)\b[^.]*\b(?:are|is|means?|refers? to)(?: always| the| a| our)* (?:fiscal|financial)\b", re.I
)


def learn_units(lexicon: Lexicon, statements: Sequence[Statement]) -> set[Statement]:
    """Note each column's unit and scale, and return the statements that gave them."""
    for each, facts in lexicon.facts.items():
        said = [word for word in (each.column.unit.lower(), *each.name.split("_")[::-1]) if word in UNITS]
        if each.column.numeric and said:
            facts.unit, facts.currencies = UNITS[said[0]], currencies_in(said[0])
    for statement in statements:
        if statement.describes and re.search(r"\n(?:money|amounts|financials?)\b[^\n]*$", statement.context, re.I):
            for each in statement.fields:
                lexicon.facts[each].unit = lexicon.facts[each].unit or (UNITS["$"] if each.column.numeric else None)
    understood = {statement for statement in statements if _learn_unit(lexicon, statement)}
    for facts in lexicon.facts.values():
        if facts.unit and facts.unit.dimension == "money" and facts.scale_source:
            facts.scale = facts.unit.size
    return understood


def _learn_unit(lexicon: Lexicon, statement: Statement) -> bool:
    phrase, text = Phrase(statement.text, lexicon), statement.text
    named = [term.value for term in phrase.found("M") if isinstance(term.value, Field) and not term.loose]
    fields = [each for each in statement.fields if each.column.numeric]
    in_parts = text.lower().count("how many") > 1 or any(f"; {each.column.header} " in text for each in lexicon.facts)
    if in_parts and not statement.part:
        return False  # Each of its parts is read for its own column.
    if (
        not fields
        and not phrase.find(rf"(?<!\d )(?:{SMALL_CHANGE})")
        and not phrase.find(r"(?:is|are)(?: all)?(?: \S+){0,2} (?:in|as)|divide|multiply")
    ):
        return False
    if not (fields or named) and phrase.find("money|monetary|amounts?|sums|prices|everything|figures|values"):
        named = lexicon.of_dimension("money")
    fields = [*fields, *named] if fields and phrase.find("are") and (not statement.describes or "(" in text) else fields
    stored = _stored_unit(statement)
    by = next((found for found in _BY.finditer(text) if _is_a_scale(found, statement, stored)), None)
    if not by and _BY.search(text) and not statement.describes:
        return False
    reported = _REPORTED.search(text)
    fraction = next((size for word, size in _FRACTIONS.items() if re.search(rf"{word}\b", text, re.I)), None)
    sets = [phrase[mark] for mark in phrase.marks("S") if stem(phrase.spelled[mark]) not in DOINGS]
    some_rows = any(term.choice and not (term.loose or term.choice.field.column.numeric) for term in sets)
    if (some_rows or phrase.find(r"(?:before|until|since|after|from) (?:\S+ ){0,2}20\d\d")) and not statement.describes:
        return False
    for each in fields or named:
        facts = lexicon.facts[each]
        facts.currencies |= currencies_in(f"{statement.label} {text}")
        first = (
            facts.unit is None or statement.describes or (stored and stored.dimension == "money" and stored.size != 1)
        )
        facts.unit = stored if stored and first else facts.unit
        wanted = UNITS.get(reported[1].lower()) if reported else None
        if by or fraction:
            size = number(by[2]) if by else 1
            facts.scale = fraction or (1 / size if by and by[1].lower() == "divid" and size else size)
            target = stored if fraction else UNITS.get((by[3] or "").lower()) if by else None
            if target or (facts.unit and facts.unit.dimension == "money"):
                facts.unit = Unit(target.dimension, target.size * facts.scale) if target else Unit("money", facts.scale)
        elif wanted and facts.unit and wanted.dimension == facts.unit.dimension and wanted != facts.unit:
            facts.scale = facts.unit.size / wanted.size
        elif not (stored and stored.dimension == "money" and stored.size != 1):
            continue
        facts.scale_source = facts.scale_source or statement.source
    return bool((fields or named) and (by or fraction or stored))


def _is_a_scale(by: re.Match[str], statement: Statement, stored: Unit | None) -> bool:
    """Whether it says how to report a column. "The instalment is the fee divided by 12" makes another figure of it."""
    usual = bool(_BETWEEN_UNITS.fullmatch(by[2].replace(",", "")))
    if (by[3] or "").lower() in UNITS or (usual and stored and not statement.describes):
        return True
    if by[0].split()[0].endswith("ed"):
        return bool(_IS_TO_BE.search(by.string[: by.start()]))
    return usual or statement.describes or not any(readings_of(statement))


def _stored_unit(statement: Statement) -> Unit | None:
    words = " ".join(tokens(f"{statement.label} , {statement.text}")).lower()
    words = re.sub(r"[$£€] (?:' )?(?:000s?|k)\b", "in thousands", words)
    if (minor := re.search(rf"{_NOT_THE_UNIT}\b(?:{SMALL_CHANGE})\b", words)) and not re.search("report|quot", words):
        return UNITS[minor[0]]
    lead = r"(?:\bin|\bas|\(|,|^|\bnumber of|\bhow many|ths of an?) ?(?:(?:whole|us|euro|integer|working|calendar) )?"
    words = re.sub(rf"[,:] (?:the )?(?={UNIT} (?:until|from|between|before|that|[a-z]+(?:ed|en|nt)) )", ", ", words)
    for found in re.finditer(rf"{lead}(?<!\S)({UNIT})(?!\S)(?! \d| , \w+ (?:and|,) )", words):
        if not re.search(r"(?:report|quot|convert|present)\w* (?:\w+ ){0,3}$", words[: found.start()]):
            return UNITS["lb" if found[1].startswith("pound") and "weigh" in words else found[1]]
    return None


def fiscal_year(statements: Sequence[Statement]) -> Fiscal | None:
    said = [(statement, *found) for statement in statements if (found := _first_month(statement))]
    said = [each for each in said if each[1] not in ("calendar", "leave", "holiday", "tax")]
    said = [each for each in said if each[1] in ("fiscal", "financial")] or said
    if len({month for _, _, month in said}) != 1:
        return None
    statement, word, month = said[0]
    near = [f"{each.label} {each.text}" for each in statements if each.source.passage == statement.source.passage]
    text, short = " ".join(near), re.search(r"\b([A-Z]Y)(?![A-Za-z])", " ".join(near))
    named = _NAMED.search(text) or re.search(r"\b(end)s?\b.*name from", statement.text)
    by_example = (_named_for_end(each, word, month) for each in near)
    named_for_end = next((each for each in by_example if each is not None), bool(named[1]) if named else None)
    by_default = bool(_BY_DEFAULT.search(text)) and not re.search(
        r"\b(?:is|are|means?|follows?) (?:an? |the )?calendar", text
    )
    return Fiscal(month, named_for_end, (statement.source,), word, short[1] if short else "FY", by_default)


def _first_month(statement: Statement) -> tuple[str, int] | None:
    """Return what a statement calls a year, and the month in which it says that it starts."""
    text = f"{statement.label} {statement.text}"
    year = re.search(r"\b(\w+)[ -]years?\b(?! (?:in which|that))|\b(season|FY)s?(?![A-Za-z])", text, re.I)
    months = list(_DATED.finditer(text))
    if not year or not months or int(months[0][1] or months[0][3] or 1) not in (1, 28, 29, 30, 31):
        return None
    first, word = MONTHS[months[0][2].lower()], (year[1] or year[2]).lower()
    word = "fiscal" if word in FUNCTION_WORDS | {"fy", "each", "company"} else word
    if len(months) > 1 and MONTHS[months[1][2].lower()] % 12 + 1 == first:
        return word, first
    edge = _EDGE.search(text, year.end(), months[0].start())
    return (word, first if edge[1] else first % 12 + 1) if edge and word != "season" else None


def _named_for_end(text: str, word: str, month: int) -> bool | None:
    """Go by an example, such as "FY24 ended in June 2024"."""
    name = re.search(rf"\b(?:[A-Z]Y|fiscal|year|{re.escape(word)}) ?(?:20)?(\d\d)\b(?![/-]\d)", text, re.I)
    day = re.search(rf"\b({MONTH})(?: \d\d?,)? 20(\d\d)", text, re.I)
    return int(name[1]) != int(day[2]) - (MONTHS[day[1].lower()] < month) if name and day else None


def main_date(lexicon: Lexicon, statements: Sequence[Statement]) -> Field | None:
    """Return the date that a document says periods go by, or else the table's first."""
    for statement in statements if len(lexicon.dates) > 1 else ():
        phrase = Phrase(statement.text, lexicon)
        if phrase.find("(?:period|month|quarter|year)s?|dated|reporting") and phrase.find(
            "by|uses?|based|belongs?|counts?"
        ):
            phrase.take("(?:not|never|rather than) .*")
            named = [term.value for term in phrase.found("K")] or list(statement.fields)
            if dates := [each for each in lexicon.dates if each in named]:
                return dates[0]
    return next(iter(sorted(lexicon.dates, key=lambda each: each.column.numeric)), None)
