"""What columns, values and rows are called: by the table itself, and by the documents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell.semantic.glossary.aliases import aliases_in, head_of
from citewell.semantic.glossary.codes import Code, codes_in
from citewell.semantic.glossary.english import DOINGS, KINDS, NUMBER, OUTCOMES, UNITS, WHOLES, key_of, stem, tokens
from citewell.semantic.glossary.lexicon import (
    Kind,
    Lexicon,
    Rank,
    Term,
    is_date,
    is_identifier,
    set_value,
    telling,
    values_of,
)
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Check, Field, Not

_AFFIXES = re.compile(
    r"^(?:is|has|was|num|n|no|total)_|_(?:id|no|ref|key|code|cd|flag|flg|ind|yn|name|amt|amount|count|cnt|pct)$"
)
_PLAIN_HEADS = re.compile(
    r"spend|spending|scores?|rating|costs?|fees?|charges?|content|\w+ed|sold|paid|time|rate|amount|value|total|count"
    r"|length|size|volume|usage|used?|made|taken|given|spaces|mark|percentage|level|quantity|bill"
)
_ROW = re.compile(
    r"(?:one|a) (?:row|line|record|entry) (?:for each|for every|per) ([\w -]+)"
    r"|(?:each|every|any|one|a) (?:row|line|record"
    r"|entry)(?: \w+ (?:the )?[\w.]+)? (?:is|=|represents|records|describes|covers) (?:one|an?) (?:single )?([\w -]+)"
    r"|(?:each|every) ([\w -]+?) (?:\w+ed .*?)?(?:gets|has|is|makes|adds) (?:an?|one|its own) (?:row|line|record)"
    r"|(?:each|every) (\w+) (?:\w+ ){1,6}(?:an?|one|its own) (?:row|line|record) (?:in|of)\b"
    r"|^(?:row|line|record) = (?:one|an?) ([\w -]+)",
    re.I,
)


def learn_names(lexicon: Lexicon, statements: Sequence[Statement]) -> set[Statement]:
    """Fill the lexicon, and return the statements that said what a code stands for."""
    _describe(lexicon, statements)
    _name_columns(lexicon, statements)
    codes = list(codes_in(statements, lexicon))
    for code in codes:
        lexicon.facts[code.field].labels.setdefault(code.value, (code.names[0], code.statement.source))
    # Only now is it known which columns of numbers hold codes.
    lexicon.clear()
    _name_rows(lexicon, statements)
    _name_columns(lexicon, statements)
    _name_code_lists(lexicon, codes)
    _name_values(lexicon, statements, codes)
    _name_the_accepted(lexicon, codes)
    return {code.statement for code in codes}


def speaks_of_the_table(statement: Statement, lexicon: Lexicon) -> bool:
    """Whether "each row" means a row of this table: it was the last to be named, or none was and it is the largest."""
    passage, tables = statement.source.passage, [lexicon.table, *lexicon.others]
    before = f"{passage.trail} {passage.text[: statement.source.end]}".lower() if passage else ""
    files = [table for table in tables if f"{table.name}." in before]
    return lexicon.table == max(tables, key=lambda t: (before.rfind(f"{t.name}." if files else t.name), t.rows))


def _handles_of(name: str, kind: str) -> list[str]:
    """Return the words that can stand for a column's name. "Marketing spend" is marketing; "seat price" is no seat."""
    words = [word.lower() for word in tokens(name.partition(" of ")[0]) if word.lower() not in UNITS]
    plain = bool(words) and bool(words[-1] in KINDS if kind == Kind.DIMENSION else _PLAIN_HEADS.fullmatch(words[-1]))
    return telling([*(words if plain or kind == Kind.SEGMENT else words[-1:]), *tokens(name.partition(" of ")[2])[-1:]])


def _describe(lexicon: Lexicon, statements: Sequence[Statement]) -> None:
    # An entry of its own says better what a column is than a passing remark does.
    for statement in sorted(statements, key=lambda each: (not each.describes, each.part)):
        for each in statement.fields if statement.text else ():
            facts = lexicon.facts[each]
            follows = any(source.passage == statement.source.passage for source in facts.sources)
            if statement.describes:
                facts.sources.append(statement.source)
            in_passing = not facts.description and each.column.header in statement.text
            if (
                statement.describes
                or in_passing
                or (follows and not statement.label and not statement.text.endswith(":"))
            ):
                facts.description = f"{facts.description} {statement.text.rstrip('.')}.".strip()


def _name_rows(lexicon: Lexicon, statements: Sequence[Statement]) -> None:
    table = lexicon.table
    names = [table.name, *telling(table.name.split("_"))[-1:]]
    for each in filter(lambda each: _names_a_row(lexicon, each), lexicon.facts):
        names.append(_AFFIXES.sub("", each.name))
        described = re.match(r"(.+) (?:number|reference|id|identifier)$", head_of(lexicon.facts[each].gist), re.I)
        names += [described[1], described[1].split()[-1]] if described and telling(described[1].split()[-1:]) else []
    for statement in statements:
        text = f"{statement.label} = {statement.text}" if statement.label.lower() == "row" else statement.text
        if (found := _ROW.search(text)) and speaks_of_the_table(statement, lexicon):
            noun = head_of(found[found.lastindex or 1]).partition(" and ")[0].partition(" of ")[0]
            noun = re.sub(r" \w+ed$", "", noun)
            if not re.match(
                r",? (?:and|per)\b|, \w+(?:,| and)|, (?:in|at|for) one\b",
                text[found.start(found.lastindex or 1) + len(noun) :],
            ):
                other = rf"{re.escape(noun)}(?:, or| \((?:an?|or)) [\"“]?(\w+)[\"”]?[.,)]"
                names += [noun, *noun.split()[-1:], *re.findall(other, text)]
            lexicon.background.update(key_of(re.split(r"[,;]| (?:whether|including|even)\b", text[found.start() :])[0]))
        if statement.source.passage and table.source.rpartition("/")[2] in statement.text:
            lexicon.background.update(key_of(statement.source.passage.title))
    names += list(_other_row_names(lexicon, statements, names))
    others = {key_of(other.name) for other in lexicon.others}
    for name in (name for name in names if key_of(name) not in others):
        lexicon.add(name, Term(Kind.ENTITY, name), Rank.ROW)


def _other_row_names(lexicon: Lexicon, statements: Sequence[Statement], names: Sequence[str]) -> Iterator[str]:
    """Yield what there is one row for, as in "a ticket is written for each load", and note the words said of all."""
    rows = "|".join(re.escape(name.removesuffix("s").removesuffix("e")) for name in (*names, "row", "line") if name)
    for statement in statements:
        text = statement.text
        if found := re.search(
            rf"\b(?:one|an?) (?:{rows})e? (?:\w+ ){{0,3}}(?:for (?:each|every)|per) (\w+)\b(?!,| and| of)", text, re.I
        ):
            yield from telling([found[1]]) if speaks_of_the_table(statement, lexicon) else ()
        if found := re.search(r"\bcounts? (?:of )?(\w+) or (\w+)\b.* (?:every|all the) (?:row|line|record)", text):
            yield from found.groups() if any(re.fullmatch(rf"(?:{rows})e?s?", name) for name in found.groups()) else ()
        if re.search(rf"[\"”] (?:for|to mean|both mean|refers? to) (?:any|every|all the) (?:{rows})", text):
            yield from re.findall(r"[\"“](\w+)[\"”]", text)
        if found := re.match(rf"(?:each|every) (\w+) gets (?:an?|one|its own) (?:{rows})e?\b", text, re.I):
            yield from telling([found[1]]) if lexicon.table.source.rpartition("/")[2] in text else ()
        if lexicon.table.source.rpartition("/")[2] in text:
            lexicon.background.update(map(stem, re.findall(rf"\b(?:each|every|all) (\w+) (?:{rows})", text, re.I)))


def _names_a_row(lexicon: Lexicon, each: Field) -> bool:
    own = each.table == lexicon.table.name and lexicon.is_key(each)
    return own and each.column.distinct >= lexicon.table.rows * 0.98


def _name_columns(lexicon: Lexicon, statements: Sequence[Statement]) -> None:
    heads: dict[Field, str] = {}
    for statement in sorted(statements, key=lambda each: each.part):
        if len(statement.fields) == 1:
            each, term = statement.fields[0], lexicon.column(statement.fields[0])
            if statement.describes and not heads.get(each):
                heads[each] = head_of(statement.text)
            for name in () if statement.label in values_of(each) else aliases_in(statement):
                named = replace(term, name=name, sources=(statement.source,))
                lexicon.add(name, named, Rank.NAME, _handles_of(name, term.kind))
    shared = Counter(word for head in set(heads.values()) for word in set(map(stem, telling(tokens(head)[:-1]))))
    lexicon.nouns.update(word for word, count in shared.items() if count > 1)
    written = Counter(word for statement in statements for word in tokens(statement.text) if word.islower())
    for each, facts in lexicon.facts.items():
        _name_column(lexicon, each, written)
        term = lexicon.column(each)
        lexicon.background.update(map(stem, re.findall(r"\b([a-z]+)'s\b", facts.gist)))
        for unit in (
            telling(re.findall(rf"\b(?:(?:to|of) {NUMBER}|in) ([a-z]+s)\b", facts.gist))
            if term.kind == Kind.MEASURE
            else ()
        ):
            lexicon.add(unit, replace(term, loose=True), Rank.GUESSED)
        if re.search(r"celsius|fahrenheit|°[CF]", facts.description, re.I):
            lexicon.add("degrees", replace(term, loose=True), Rank.DESCRIPTION)
        whose = (
            r"\b(?:the|each|this) ([a-z]+)" if term.kind != Kind.MEASURE else r"\b(?:of|for) (?:the|each|this) ([a-z]+)"
        )
        lexicon.background.update(map(stem, re.findall(whose, facts.gist)))
    for each, whole_head in heads.items():
        head = whole_head.partition(" of ")[0] if len(whole_head.split()) > 5 else whole_head
        term = replace(lexicon.column(each), name=head.lower())
        if term.kind == Kind.MEASURE and not telling(tokens(head)):
            # Of "minutes that the rider waited", it is the verb that names the column.
            said = telling(
                tokens(re.split(r" (?:between|from|before|after|until|since) ", lexicon.facts[each].gist)[0])
            )
            for word in [word for word in said if word.endswith(("ed", "ing", "spent", "paid"))][:1]:
                lexicon.add(word, replace(lexicon.column(each), loose=True), Rank.GUESSED, [word])
        counted = term.kind == Kind.MEASURE and head.lower() in ("items", "points", "lines", "readings")
        if (counted or telling(tokens(head))) and len(head.split()) <= 5 and not _names_a_row(lexicon, each):
            handles = [word for word in _handles_of(head, term.kind) if stem(word) not in lexicon.nouns]
            rank = Rank.DESCRIPTION if " " in head else Rank.GUESSED
            lexicon.add(head, term, rank, [] if is_date(each) else handles)
            if term.kind == Kind.MEASURE and (shorter := re.fullmatch(r"(\S+ .+) (?:\w+ed|sold|paid|spent)", head)):
                lexicon.add(shorter[1], term, Rank.GUESSED)
    for join in lexicon.joins:
        lexicon.add(
            join.table.name, replace(lexicon.column(join.to), kind=Kind.DIMENSION, name=join.table.name), Rank.ROW
        )


def _name_column(lexicon: Lexicon, each: Field, written: Counter[str]) -> None:
    term, own = lexicon.column(each), each.table == lexicon.table.name
    bare = " ".join(part for part in _AFFIXES.sub("", each.name).split("_") if part not in UNITS)
    twin = not own and any(other.name == each.name and other != each for other in lexicon.facts)
    if _names_a_row(lexicon, each) and not is_identifier(each):
        term = Term(Kind.ENTITY, each.name)
    for name in (each.name, each.column.header):
        lexicon.add(f"{each.table} {name}" if twin else name, term, Rank.NAME)
    if twin:
        return
    if is_identifier(each) or each.name.endswith("_name"):
        lexicon.nouns.update(key_of(bare))
    if not _names_a_row(lexicon, each):
        spelled = " ".join(_spelled_out(part, written) for part in bare.split())
        for name, rank in {spelled: Rank.GUESSED, bare: Rank.DESCRIPTION}.items():
            handles = (
                telling(name.split()) if term.kind == Kind.MEASURE and name == bare else _handles_of(name, term.kind)
            )
            lexicon.add(name, replace(term, name=name), rank, [] if is_date(each) else handles)


def _spelled_out(part: str, written: Counter[str]) -> str:
    """Return the documents' word that a part of a column's name is short for, as "rm" is for "room"."""
    if not part.isalpha() or not 1 < len(part) < 6 or (written[part] > 1 and re.search("[aeiou]", part)):
        return part
    consonants = re.compile("[aeiou]*".join(part) + "e?s?")
    longer = [
        word for word in telling(written) if consonants.fullmatch(word) or (len(part) > 2 and word.startswith(part))
    ]
    stems = {stem(word) for word in longer if word != part}
    return min((word for word in longer if word != part), key=len) if len(stems) == 1 else part


def _name_code_lists(lexicon: Lexicon, codes: Sequence[Code]) -> None:
    """What stands over a list of codes names their column: "Service levels", or "four kinds of room"."""
    for each, _, _, statement in codes:
        alone = all(other.field == each for other in codes if other.statement.context == statement.context)
        heading = re.sub(r"^[\d. ]+| ?\(.*|:", "", statement.heading)
        opener = re.fullmatch(rf"(.+) \({re.escape(each.column.header)}\):", statement.opener)
        leads = [opener[1]] if opener else [heading] if alone and " and " not in heading else []
        own_list = [other for other in codes if other.statement == statement]
        leads += [statement.entry] if len(own_list) > 1 and all(other.field == each for other in own_list) else []
        leads = [re.sub(r" (?:codes?|numbers)$", "", lead) for lead in leads]
        kinds = re.findall(r"\b(?:kind|type|sort|categorie|classe)s? of (\w+)", f"{statement.context} {statement.text}")
        titled = opener or statement.heading.endswith(f"({each.column.header})")
        for name in [*leads, *(f"{noun} type" for noun in kinds)]:
            if (
                (titled or telling(tokens(name)))
                and len(name.split()) < 4
                and lexicon.column(each).kind == Kind.DIMENSION
            ):
                lexicon.add(
                    name, replace(lexicon.column(each), name=name.lower()), Rank.GUESSED, _handles_of(name, "K")
                )


def _name_values(lexicon: Lexicon, statements: Sequence[Statement], codes: Sequence[Code]) -> None:
    taken = lexicon.described(lexicon.measures()) | lexicon.nouns
    plain = {word for statement in statements for word in tokens(statement.text) if word.islower()}

    def handles(name: str) -> list[str]:
        # In "cancelled by the shop" and "not paid", the later words alone would mean something else.
        head = re.split(
            r"\b(?:by|not|no|non|never|without|from|to|before|after|but|yet|while|when)\b", name, flags=re.I
        )[0]
        head = re.sub(r"(?<=ed) the \w+$", "", head)  # In "started the job", the job tells nothing.
        first, *rest = telling(tokens(head)) or [""]
        if rest and rest[0].endswith("ed") and (stem(rest[0]) in OUTCOMES or f"{rest[0]} off" in head):
            first, *rest = rest  # In "card declined", it is not the card that tells.
        if first.endswith("ed") and len(head.split()) == 2:
            rest = []  # Not every load is a "rejected load".
        rest = [word for word in rest if len(head.split()) < 4 or stem(word) not in DOINGS]
        words = [word for word in (first, *rest) if stem(word) not in taken or (word == first and word.endswith("ed"))]
        # A word of a proper name that the documents use as a plain word does not point to that name.
        named = " " in name and name.istitle()
        return [word for word in words if not (word in plain and (named or (word != first and word in WHOLES)))]

    for each, value, names, statement in codes:
        for name in names:
            term = Term(Kind.SEGMENT, name, where=(Check(each, "in", (value,)),), sources=(statement.source,))
            short = " ".join(handles(name)) if len(key_of(name)) > 5 else name
            lexicon.add(short, term, Rank.NAME, handles(name))
    for each, facts in lexicon.facts.items():
        for spelled, value in values_of(each).items():
            sources = (facts.labels[value][1],) if value in facts.labels else ()
            is_a_word = isinstance(value, str) and set_value(each) is None and not spelled.isdigit()
            if is_a_word or (sources and len(spelled) == 3 and lexicon.column(each).kind == Kind.DIMENSION):
                term = Term(Kind.SEGMENT, spelled, where=(Check(each, "in", (value,)),), sources=sources)
                lexicon.add(spelled, term, Rank.NAME, handles(spelled) if len(spelled) < 40 else None)


def _name_the_accepted(lexicon: Lexicon, codes: Sequence[Code]) -> None:
    """Where being rejected is the only thing that a column's labels say can befall a row, the others are accepted."""
    befallen = [code for code in codes if not OUTCOMES.isdisjoint(key_of(code.names[0]))]
    for each, value, names, statement in befallen:
        alone = all(other.value == value for other in befallen if other.field == each)
        waiting = any(re.search("pending|open|await|review", " ".join(c.names)) for c in codes if c.field == each)
        if alone and not waiting and names[0].lower().startswith("rejected"):
            rows = Term(
                Kind.SEGMENT, "accepted", where=(Not((Check(each, "in", (value,)),)),), sources=(statement.source,)
            )
            lexicon.add("accepted", rows, Rank.GUESSED)
