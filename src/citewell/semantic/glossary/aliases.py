"""The names that a sentence gives a thing: at the head of its description, in brackets, or after "also called"."""

import re
from collections.abc import Iterator

from citewell.semantic.glossary.english import NUMBER, tokens
from citewell.semantic.glossary.lexicon import telling
from citewell.semantic.glossary.polarity import leaves_out
from citewell.semantic.glossary.statements import Statement

ALSO = r"(?:also |often |usually )?(?:called|known as|termed|referred to as|a\.?k\.?a\.?|shown as|reported as|labelled)"
ALSO += r"(?! (?:off|back|in|out|away)\b)"
NOT_A_LABEL = re.compile(
    r"\b(?:exclu|left out|leave (?:out|th|it)|ignor|omit|must|should|not count|never count|see )", re.I
)
_OPENING = re.compile(
    r"(?:despite [^,]*, )?(?:(?:this|it|that)(?: column)?(?:'s| is| holds| gives| shows) )?"
    r"(?:which (?=\w+(?:[.,;]|$| the | it )))?"
    r"(?:(?:the|a|an|their|its|our|total|average|just|simply) )*(?:(?:number|count"
    r"|amount|sum) of |how (?:many|much) )?(?:the )?"
    r"(?:[\w-]+'s )?",
    re.I,
)
_HEAD_ENDS = re.compile(
    r"[,;:.(]| [-–—] | (?:on|in|at|from|for|to|by|with|during|between|before|after|per|that|which|who|when|where|as|if"
    r"|is|was|were|are|or|minus|plus|less|times|excluding|including|without|not|over|under|since|until|the|a|an|we|they"
    r"|it|out|of(?= (?:the|an?|this|that|each) ))\b",
    re.I,
)
_NAMING = re.compile(
    r"\b(?:(?:calls?|refers? to|knows?|terms?) (?:this|it|these|them|that)(?: column| one| figure)?(?: as)?"
    r"|(?:known|referred to|shown|reported|described|appears?)(?: (?:in|to|by"
    r"|on|around|at|among)(?: \S+){1,3}?| \w+ly)? as"
    r"|(?:shorten|abbreviate)\w*(?: it| this)? (?:to|as)|called|termed|labelled|nicknamed|a\.?k\.?a\.?"
    r"|i\.e\.|that is,|in other words,?|what (?:\S+ ){1,3}(?:calls?|means? by)"
    r"|but (?:it )?is(?: really| actually| in fact)?(?= the | our )"
    r"|(?:figure|number|amount|column|one) (?:that )?\w+ calls?"
    r"|(?:figure|number|amount|column|one) (?:that is )?(?:meant by|behind|used for|quoted as|\w+ (?:mean by|use for))"
    r"|which (?:we|they) call|(?:often|also|usually) written"
    r"|this gives|(?:this|it|that) is (?=our|the \")|(?:says?|talks? about|asks? (?:for"
    r"|about))(?= .{2,40} means? (?:this|it|that)))"
    r" ?((?:(?!\b(?:in|on|by|at|and|but|because|which|when|we|they|it|you|he|she)\b)[^.,;:()])+(?:, or [^.,;:()]+)?)",
    re.I,
)
_MEANS_THIS = re.compile(
    r"^[\"“']?([\w -]{3,30}?(?:, or [\w -]{3,30})?)[\"”']?(?:, (?:in|on|as|when) [^,]+)?,? (?:always )?"
    r"(?:means?|refers? to) this\b",
    re.I,
)
_COMES_FROM = "comes from|lives in|is found in|is taken from"
_POINTS_TO = re.compile(rf"\b(?:use|look at|{_COMES_FROM}|you (?:want|need))\b", re.I)
_WANTED = re.compile(r"\b(?:[Ff]or|as|want|need) (?:the |our )?([a-z][\w -]*?)(?=,|\.|$| is| use| look)")
_APPOSED = re.compile(r"^[^,;:.(]+(?: \((?:or |the )?([^\W\d][^()\d,;=:]+)\)|, or ([\w \"-]+)(?:[.,;]|$))")
_OPENS_AN_ASIDE = ("see", "in", "not", "per", "from", "before", "after", "excluding", "including", "if")
_TYPES = ("text", "string", "int", "integer", "decimal", "float", "numeric", "boolean", "optional", "required")


def spellings(name: str) -> list[str]:
    """Return the names in "void, also called VD (voided)". A list in brackets names parts, not the whole."""
    asides = [each for each in re.findall(r"\(([^()]*)\)", name) if not re.search(r",| and ", each)]
    parts = [re.sub(r"\([^()]*\)?", "", name), *(each for each in asides if not NOT_A_LABEL.search(each))]
    names = (each for part in parts for each in re.split(rf",? ?\b{ALSO} |,? or |^or | / ", part))
    cleaned = (re.sub(r"^(?:the|an?|our) | for short$", "", each.strip(" \"“”'.,"), flags=re.I) for each in names)
    return [each.strip("\"“”'") for each in cleaned if each]


def head_of(description: str) -> str:
    """Return the name that a description opens with: "order value", of "the order value before tax"."""
    opening = _OPENING.match(description)
    text = description[opening.end() if opening else 0 :]
    end = _HEAD_ENDS.search(text)
    # "Gross minus refunds" is how the column is made, not what it is called.
    made = re.search(r"^\S+(?: \S+)? (?:minus|plus|less|times|divided|multiplied|[×*/x-]) ", text)
    asks = re.match(
        r"(?:(?:line|row) for|what|who|when|where|which|how|whether|not|never|only|always|in|[-\d]+)\b", text, re.I
    )
    return "" if made or asks else text[: end.start() if end else None].strip()


def aliases_in(statement: Statement) -> Iterator[str]:
    """Yield the other names that a statement gives the one column that it is about."""
    for name in (name for said in _naming_words(statement) for name in spellings(said)):
        words = name.lower().split()
        named = telling(tokens(name)) or len(words) > 1 or "&" in name
        if named and len(words) <= 4 and words[0] not in _OPENS_AN_ASIDE and name.lower() not in _TYPES:
            yield name


def _naming_words(statement: Statement) -> Iterator[str]:
    text, column = statement.text, re.escape(statement.fields[0].name)
    picks_rows = "which we call" not in text and re.search(
        rf"\b{NUMBER}\b|\b(?:where|only|excluding)\b|^[\w ,-]+ and [\w -]+ are ", text
    )
    makes_a_figure = re.search(rf"\b(?:total|sum|average) of {column} (?:on|over|for|across)\b", text)
    if statement.describes or not (picks_rows or makes_a_figure):
        yield from _NAMING.findall(text)
    yield from _MEANS_THIS.findall(text)
    if statement.describes:
        yield from [statement.label] if "(" in statement.label else []
        yield from map("".join, _APPOSED.findall(text))
        yield from re.findall(r"[\"“]([a-z][a-z -]+)[\"”]", text)
    elif _POINTS_TO.search(text) and not leaves_out(text) and len(text.split()) < 16:
        led = re.match(rf"(?:the |our )?([\w -]+?) (?:{_COMES_FROM})\b", text, re.I)
        yield from [led[1]] if led else _WANTED.findall(text)[-1:]
    if text.endswith(":"):
        yield from re.findall(
            rf"^([\w -]{{3,30}}?)(?: codes?)?(?:,| in| \()(?: ?the)? ?(?:column |field )?{column}\b", text
        )
