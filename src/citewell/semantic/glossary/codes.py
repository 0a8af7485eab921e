"""What the codes in a column stand for. A code is a value that occurs, and its label is the words beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell.semantic.glossary.aliases import NOT_A_LABEL, spellings
from citewell.semantic.glossary.english import FUNCTION_WORDS
from citewell.semantic.glossary.lexicon import Kind, Lexicon, set_value, values_of
from citewell.semantic.glossary.phrase import Phrase
from citewell.semantic.glossary.statements import Statement
from citewell.semantic.plan import Field, Value

_MOST_NUMBERED = 20
_NO_NAMES = {"", "yes", "no", "not", "otherwise", "true", "false", "combined", "respectively", "inclusive"}
_IS = re.compile(
    r" ?(?:[=:→]|->) ?| [-–—|] |"
    r"(?: (?:in|under) (?:the |this )?\w+(?: column| field)?| here)?,? (?:(?:which|that) )?(?:is|are"
    r"|means?|meaning|stands for|for|if|when|where|marks?|indicates"
    r"|denotes|signifies|represents|covers|flags|shows|identifies|was)(?: used for"
    r"| for| that| our code for| short for)? "
)
_IS_CODED = re.compile(
    r"(?: ?[=:→] ?| [-–—] | (?:(?:is|are) )?(?:coded|recorded|shown|marked"
    r"|logged|stored|entered|tagged|flagged|appears?"
    r"|shows? up)(?: as| with)? | (?:is|are|as|gets?|uses?|has|have|carry"
    r"|carries) )(?:(?:the )?(?:code|status) |an? )?$"
)
_LABEL_ENDS = re.compile(
    r"[;:.|](?!\w)| [-–—] |, (?!or |also |but (?:\w+ed|not) |a\.?k\.?a)"
    r"| (?:which|where|because|and (?:is|are|must|should))\b"
)
_TELLS = re.compile(r" (?:\w+s (?:you|us|me)(?: that)?|(?:will|would) \w+(?: you)?|says|signals|implies|records) ")
_AND = re.compile(r",? (?:and|or|plus|\+|together with) |, $")
_A_LIMIT = re.compile(r"\d (?:to|-) $|(?:than|over|under|above|below) $")
_LEFT_ASIDE = re.compile(r"\b(?:except(?: for)?|other than|apart from|aside from|(?:thing|all) but|bar|not) $")
_LEADS_ON = re.compile(r"(?:,? (?:and|or|while|whereas|but)(?: an?)?|[,/)])\s*$")
_SUBJECT = re.compile(r"^(?:the|an?) \w+ (?:was|is|has been|were) (?!not )", re.I)
_OPENING = re.compile(
    r"^(?:(?:other than|leaving out|apart from|except|excluding|without"
    r"|and|or|while|by|through|via|on|in|at|from|for|as|the|an?|our|own|it|was|is|were|that|they|once|we \w+) )+",
    re.I,
)


class Code(NamedTuple):
    field: Field
    value: Value
    names: list[str]
    statement: Statement


def codes_in(statements: Sequence[Statement], lexicon: Lexicon) -> Iterator[Code]:
    values = {each: values_of(each) for each in lexicon.facts if each.column.type != "DOUBLE"}
    for each, held in values.items():
        if each.column.numeric and len(held) > _MOST_NUMBERED:
            values[each] = {code: value for code, value in held.items() if re.fullmatch(r"-\d|9{3,}", code)}
    last: Code | None = None
    labelled_already: set[tuple[Field, str]] = set()
    for statement in statements:
        labelled = statement.label and not statement.describes
        text = f"{statement.label} = {statement.text}" if labelled else statement.text
        about = tuple(each for each in statement.fields if each in values) or _column_meant(
            statement, statements, values, lexicon
        )
        about += tuple(each for each in values if re.search(rf"\b{re.escape(each.column.header)}\b", text))
        for each, held in values.items():
            # A bare 1 or A could be any column's, so it needs its column named nearby.
            sure = [code for code in held if each in about or (len(code) > 1 and not each.column.numeric)]
            found = list(_labels(text, [code for code in sure if code in text], listed=each in about))
            if (flag := set_value(each)) is not None and each in statement.fields:
                yield from _flag(each, flag, statement)
            for code, label in found:
                if (each, code) in labelled_already and any(not t.loose for t in Phrase(label, lexicon).found("M")):
                    continue  # "We book the fee on delivery (D)" is a rule about the fee.
                if (names := _names(label)) and not _is_a_plain_word(code, names, statement):
                    labelled_already.add((each, code))
                    last = Code(each, held[code], names, statement)
                    yield last
        if last and statement.source == last.statement.source and statement is not last.statement:
            yield from _attribute(last, statement)


def _attribute(code: Code, cell: Statement) -> Iterator[Code]:
    """A further cell in a code's row puts it in a group: "Region: North", or "Restricted?: Yes"."""
    if found := re.fullmatch(r"([\w -]+?)\??: ([A-Za-z][\w -]{0,24})", cell.text):
        name = found[1] if found[2].lower() in ("yes", "y") else found[2]
        if name.lower() not in ("no", "n") and " | " in cell.source.quote:
            yield code._replace(names=[name], statement=cell)


def _flag(each: Field, value: Value, statement: Statement) -> Iterator[Code]:
    opening = (
        r"(?:whether|(?:true|yes|y|1|set|ticked)(?: if| when| once| where| for| means| =)|flags?|marks?|indicates) (.*)"
    )
    if (said := re.match(opening, statement.text, re.I)) and (names := _names(said[1])):
        yield Code(each, value, names, statement)


def _column_meant(
    statement: Statement, statements: Sequence[Statement], values: dict[Field, dict[str, Value]], lexicon: Lexicon
) -> tuple[Field, ...]:
    """Return the column whose values the paragraph lists, or else the one that is named nearest."""
    paragraph = " ".join(f"{each.label} {each.text}" for each in statements if each.paragraph == statement.paragraph)
    written = set(re.findall(r"\w+", paragraph))
    context = statement.context.split("\n")
    for text in [*context, statement.text] if statement.label else [statement.text, *context]:
        named = [term.value for term in Phrase(text, lexicon).found() if term.kind == Kind.DIMENSION or not term.loose]
        if fields := [each for each in values if each in named and written.intersection(values[each])]:
            return (min(fields, key=named.index),)
    listed = [each for each, held in values.items() if len(held) > 1 + each.column.numeric and written >= set(held)]
    return (max(listed, key=lambda each: len(values[each])),) if listed else ()


def _labels(text: str, codes: Sequence[str], *, listed: bool) -> Iterator[tuple[str, str]]:
    """Yield the code and the label of "V1 = new", "V1 (new)", "new (V1)" and "new is coded V1".

    `listed` says that the sentence is about the codes' column, so that any words after a code may be its label.
    """
    spelled = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
    pattern = rf"(?<![\w.-])(?!^[AI] (?!is |for |means )\w)[\"“']?({spelled})[\"”']?(?![\w%-]|[.,]\d)"
    found = list(re.finditer(pattern, text)) if codes else []
    edges = [0, *(edge for each in found for edge in each.span()), len(text)]
    gaps = [text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True)]
    if len(before_each := [gap.lower().split()[-1:] for gap in gaps[:-1]]) > 1 and before_each[0] == before_each[-1]:
        # In "zone A is the town, zone B the coast", the word before each code belongs to no label.
        word = "".join(before_each[0])
        gaps = [re.sub(rf"\b{word} $", "", gap, flags=re.I) for gap in gaps] if _is_a_noun(word) else gaps
    ends_in_a_code = not re.match(r" \(| (?!in |under )[a-zA-Z]", gaps[-1]) and not _IS.match(gaps[-1])
    label_first = ends_in_a_code and not re.search(r"\b(?:when|if|where)\b", gaps[0])
    label_first = label_first and bool(_IS_CODED.search(gaps[0])) and not (gaps[1:] and _AND.fullmatch(gaps[1]))
    for each, before, after in zip(found, gaps, gaps[1:], strict=False):
        if _LEFT_ASIDE.search(before) and not after.startswith(" ("):
            return  # In "all but V1 are used", the words that follow are about the others.
        if _A_LIMIT.search(text[: each.start()]) or re.match(r" (?:to|-) \d", after):
            continue
        in_a_list = len(found) > 1 and re.search(r"(?:^|[,:;/(=] ?|and )$", before) and not _AND.match(after)
        opens_an_item = listed and not before and len(found) == 1
        verb = _IS.match(after) or (re.match(", (?=[a-z])", after) if opens_an_item else None)
        verb = verb or (_TELLS.match(after) if listed else None)
        if (bracket := re.search(r" \((?:\w+ (?:= )?)?$", before)) and after.startswith(")"):
            yield each[1], _last_phrase(before[: bracket.start()])
        elif after.startswith(" (") and ")" in after:
            yield each[1], after[2:].partition(")")[0]
        elif label_first and len(found) > 1 - listed:
            yield each[1], _last_phrase(_IS_CODED.sub("", before))
        elif verb and not (each is not found[0] and re.fullmatch(r",? (?:and|or) ", before)):
            yield each[1], _LEADS_ON.sub("", after[verb.end() :].strip())
        elif in_a_list and re.match(r" (?!to )[a-zA-Z]" if listed or len(found) > 2 else r" (?:an?|the) ", after):
            yield each[1], _LEADS_ON.sub("", after.strip())


def _is_a_noun(word: str) -> bool:
    return word.isalpha() and word not in FUNCTION_WORDS and not _IS_CODED.search(f" {word} ")


def _last_phrase(text: str) -> str:
    """Return the words at the end of `text` that name one thing."""
    text = re.sub(r" an? $|, [^,]+,$", "", text)
    *earlier, last = re.split(r"[,:;)=]|\b(?:the|an?|our|is|are|either|between|have|has|offer|sell|run)\b", text)
    words = last.split()
    cuts = [at for at, word in enumerate(words[:-1]) if word in FUNCTION_WORDS and at > 1]
    return " ".join(words[cuts[-1] :] if cuts and not earlier else words)


def _names(label: str) -> list[str]:
    label = _SUBJECT.sub("", label)
    masked = re.sub(r"\([^()]*\)", lambda found: "_" * len(found[0]), label)
    end = _LABEL_ENDS.search(masked)
    names = [
        _OPENING.sub("", name) if len(name.split()) > 2 or not re.match("on |in ", name, re.I) else name
        for name in spellings(label[: end.start() if end else None])
    ]
    empty = not names or names[0].lower() in FUNCTION_WORDS | _NO_NAMES
    if empty or NOT_A_LABEL.search(names[0]):
        return []
    names += re.findall(
        r", (?:known (?:\w+ ){0,3}as|which (?:\w+ ){1,3}calls?) (?:an? |the )?([\w -]{3,25})\.?$", label
    )
    names += re.findall(r"^([A-Z][a-z]+(?: [A-Z][a-z]+)+) [a-z]", names[0])
    # "Closed, bad weather" has to be told from "closed, no staff".
    return [*names, label.strip(". ")] if re.fullmatch(r"[\w ]+(?:,| [-–—]) (?:\w+ ?){1,3}\.?", label) else names


def _is_a_plain_word(code: str, names: Sequence[str], statement: Statement) -> bool:
    """A plain word needs no label, and "Leeds is our oldest shop" gives none."""
    plain = code.replace(" ", "").isalpha() and len(code) > (4 if code.islower() else 2) and not code.isupper()
    return plain and not (statement.label == code and len(names[0].split()) < 4)
