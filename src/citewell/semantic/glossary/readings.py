"""The forms in which a sentence defines a term: "a visit is ...", "margin = ...", "... is a heavy load"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from citewell.semantic.glossary.aliases import spellings
from citewell.semantic.glossary.english import BAD, GOOD, HIGH, LOW, key_of, tokens
from citewell.semantic.glossary.lexicon import telling
from citewell.semantic.glossary.polarity import plainly, states_a_rule
from citewell.semantic.glossary.signs import ASIDE, CALCULATES
from citewell.semantic.glossary.statements import Statement

_TERM = r"(?P<name>(?:[^\s,;:]*[^\s,;:.] ){0,7}?[^\s,;:]+(?:, or (?:[^\s,;:]+ ?){1,3},)?)"
_WORKED_OUT = (
    "defined|calculated|computed|worked out|measured|reported|derived|found|obtained|taken|counted|given|understood"
)
_MEANS = (
    r"(?:(?:always|both|all|simply|just|here|then|therefore|shall|should|will|must) )*"
    rf"(?:(?:is|are|be)(?: always| simply| to be)? (?:(?:{_WORKED_OUT}) (?:as|by|to mean|to be)|made up of|short for"
    r"|shorthand for|(?:our|the) (?:name|word|term|label|shorthand) for|equal to)"
    r"|is (?:raised|triggered|flagged) (?:for|by|on)|means?|refers? to|equals?|is|are|be|="
    r"|covers?|comprises?|consists? of|groups?|stands? for|denotes|combines"
    r"|(?<=rate )(?:measures|shows|gives|compares|tracks|tells (?:you|us))|represents|expresses"
    r"|(?:shows|measures|gives)(?= .* (?:as an? \w+ of|divided by|per) )"
    r"|takes in|spans|runs|lumps together|includes(?= (?:the |both )?[A-Z]))(?! (?:is|are|means) )"
)
_NAMES = (
    r"calls?|counts?|treats?|lumps?|class(?:es)?|regards?|labels?|considers?|refers? to|groups?|flags?|describes?"
    r"|terms?"
)
_FORMS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"(?:when|if|where)\w* .{1,30}? (?:says?|talks? (?:about|of)|asks? (?:for|about)|quotes?|mentions?|speaks? of"
        r"|refers? to)(?: only| just)? (?P<name>[^,]{1,40}?),? (?:(?:[^\s,]+ ){1,2}(?:means?|wants?) |(?<=, ))"
        r"(?P<body>.+)",
        r"(?:.*, )?by (?P<name>[^,]{1,40}?),? (?:we|i|they) mean (?P<body>.+)",
        r"(?:to (?:get|find|work out|calculate|compute|arrive at)|for) (?P<name>[^,]{1,40}?)(?:,|:| you| we)"
        r" (?P<body>(?:\w+ )?(?:take|add|sum|divide|multiply|subtract|count|total|use)\b.+)",
        r"(?:an? |the |any )?(?P<noun>[\w -]{1,30}?) (?:is|are|counts? as|becomes|qualifies as)(?: only)?"
        rf" (?:considered |called |deemed |classed as |said to be |treated as )?(?:an? )?{_TERM} (?:only )?"
        r"(?:if|when|once|where|whenever|provided|as long as) (?P<body>.+)",
        rf"we (?:{_NAMES}) an? (?P<noun>\w+) (?:as )?(?:an? )?{_TERM} (?:if|when|once|where|whenever) (?P<body>.+)",
        rf"we (?:only )?call (?:it|one) an? {_TERM} (?:only )?(?:if|when|once) (?P<body>.+)",
        rf"{_TERM} {_MEANS}:? (?P<body>.+)",
        r"(?:.* (?:is|called) )?(?P<name>[\w -]{3,30}?), (?:which (?:is|means)|being|meaning|that is,?|i\.e\.) "
        r"(?P<body>.+?)(?:, (?:was|is|were|are) .*)?$",
        r"(?P<name>[\w -]{3,30}?) \((?P<body>[^()]* [^()]* [^()]*)\) (?:is|are|was|were|must|should|get|need)\b.*",
        rf"{_TERM} (?P<body>(?:adds|divides|subtracts|deducts|multiplies|sums|totals|averages) .+)",
        r"an? (?P<name>[\w-]+ [\w-]+) (?:took|takes|has|had|needs|lasts|runs|weighs) (?P<body>.*\d.*)",
        rf"[^,:]{{1,60}}[,:] (?:and )?{_TERM} {_MEANS}:? (?P<body>.+)",
        rf"(?:.{{1,50}} )?(?:define|calculate|compute|measure|report|work out"
        rf"|take)s? {_TERM} (?:as|by|to be) (?P<body>.+)",
        r"(?P<rows>(?P<body>.+)),? (?:(?:together|collectively|all|both) )?(?:is|are|counts? as|makes? up|forms?"
        r"|constitutes?|gives(?: you| us)?|leaves|to get|and you (?:have|get)|go(?:es)? by|qualif(?:y"
        r"|ies) as|gets?)(?: together| [a-z]+ly)?"
        r"(?: called| termed| deemed| considered| (?:known|referred to|run|[a-z]+ed)"
        r"(?: together| [a-z]+ly)? as| what (?:\S+ ){1,3}calls?)? (?P<name>(?:[^\s,;:]+ ?){1,7}"
        r"(?:, or [^,;:]+)?)$",
        rf"(?:\S+ ){{1,3}}(?:{_NAMES}) (?P<rows>(?P<body>.+)) (?:as |(?<=together )under |(?<!as )(?=an? "
        rf"|the |our |[\"“]))(?P<name>[^,;]{{1,40}})$",
    )
]
_NICKNAME = re.compile(
    r", (?:(?:\S+ ){0,4}?(?:calls?|called|known as)|or|a\.?k\.?a\.?) ([^,]{2,40}), (?=is|are|means)", re.I
)
_CARRIES_ON = re.compile(
    rf"(?:(?:it|this|that)(?: is|'s| means| equals)(?: (?:{_WORKED_OUT}) (?:as"
    rf"|by))?|(?:{_WORKED_OUT}) (?:as|by)|formula:) ",
    re.I,
)
_NOT_A_BODY = re.compile(
    r"(?:(?:always|never|not|also|still|only) )?(?:exclu|left|ignor|omit|drop|remov|counted|includ|in |for |to |on |at "
    r"|stored|recorded in|reported|shown|held|kept|quoted)",
    re.I,
)
_POINTING = re.compile(
    r"\b(?:this|that|these|those|its?|they|there|each|any|all|every|and|which"
    r"|but|everything|anything|except|nothing|none|who|whose|where|when|if|we|you|i|what|is|are|never|shall|should|must|will|do|does"
    rf"|of -?\d+|{HIGH.replace('|peak', '')}|{LOW}|{GOOD}|{BAD})\b(?!-)",
    re.I,
)
_A_SENTENCE = re.compile(
    r"(?:(?!\b(?:that|which|who|whose|where|when|if)\b)[^:(])+ (?:is|are|were|counts?(?= (?:as|in|to))|should|must"
    r"|comes? from|includes?|uses?|appl(?:y|ies)|has|have|gets?|do|does|will|can)\b"
    r"(?! (?:summed|added|totalled|divided|multiplied))"
)
_ARITHMETIC = re.compile(
    r"\b(?:sum|total|add|divide|minus|plus|less|times|multipl|share|subtract|percent)|[×*÷+/]", re.I
)
_QUOTED = re.compile(r"[\"“]([A-Za-z][\w -]{1,30}?)[,.]?[\"”]")


class Reading(NamedTuple):
    """One way to take a statement as a definition."""

    names: list[str]
    body: str
    backwards: bool = False
    """Whether the name comes last, as in "an order above 500 is a large order"."""


def readings_of(statement: Statement) -> Iterator[Reading]:
    """Yield each name and body that the statement could be cut into, the likeliest first."""
    text = re.sub(r", so (?=(?:\w+ )?[A-Z\d]{1,4}(?: or | and |, |\.))", ", that is, ", statement.text)
    text = ASIDE.sub("", _NICKNAME.sub(r" (\1) ", text)).strip(", .")
    text = re.sub(r"^(?:(?:so|and|also|finally|note that|remember that|btw|oh|ok),? )+", "", text, flags=re.I)
    text = re.sub(r"^((?:for|on) [^,]{3,40}), (.+? (?:is|means|equals|=) .+)", r"\2, \1", text, flags=re.I)
    text = re.sub(r"^([^,]{3,30}), ((?:in|for|as|on|when) [^,]{3,50}), ((?:is|are|means?) .+)", r"\1 \3, \2", text)
    text = re.sub(r"^([^,]{2,30}), (?:the|our|short for) ([\w -]{3,40}), (?=is|are|means)", r"\1 (\2) ", text)
    text = re.sub(r"(?<=counts as )one ", "a ", text)
    text = re.sub(r"^(?:the |our )?(?:figures|totals|numbers|results) for (?=[A-Z])", "", text, flags=re.I)
    labels = list(filter(_can_be_a_term, spellings(statement.label)))
    for form in _FORMS:
        if not (found := form.match(text)) or _NOT_A_BODY.match(plainly(found["body"]).strip()):
            continue
        said = found.groupdict()
        spelled = [name for part in re.split(r"[\"”] and [\"“]", said["name"]) for name in spellings(part)]
        spelled += [re.sub(r" (?:figure|number|line|metric)$", "", name) for name in spelled]
        spelled += [f"{name} {said['noun']}" for name in spelled if "noun" in said]
        names, backwards = list(filter(_can_be_a_term, dict.fromkeys(spelled))), "rows" in said
        names = names or re.findall(r"^[\"“]?(\w+ and \w+)[\"”]? (?:covers|means|refers to|comprises) ", text)
        if names and not (backwards and (len(names[0].split()) > 4 or states_a_rule(text))):
            name, label = set(key_of(names[0])), {word for each in labels for word in key_of(each)}
            same = labels and (name <= label or (len(label) > 1 and label < name))
            yield Reading(
                [*names, *labels] if same else names, f"{said.get('noun', '')} {said['body']}".strip(), backwards
            )
    # Whatever the sentence's form, a quoted name stands for what the rest of it names.
    if len(quoted := list(_QUOTED.finditer(text))) == 1 and _can_be_a_term(quoted[0][1]) and not states_a_rule(text):
        rest = re.sub(rf"\b(?:we |i )?(?:{_NAMES}|says?|means?)\b", "", _QUOTED.sub("", text), flags=re.I)
        yield Reading([quoted[0][1]], rest, backwards=True)
    carries_on = _CARRIES_ON.match(text)
    if not labels and (carries_on or CALCULATES.search(text)):
        labels = list(filter(_can_be_a_term, spellings(statement.entry)))
    # A sentence with a subject of its own does not define the heading that it happens to stand under.
    is_a_heading = statement.entry == statement.heading
    labels = [] if is_a_heading and not carries_on and _A_SENTENCE.match(text) else labels
    labels = [] if is_a_heading and not statement.label and not _ARITHMETIC.search(text) else labels
    if labels and text and not states_a_rule(text) and (not statement.describes or CALCULATES.search(text)):
        yield Reading(labels, text[carries_on.end() if carries_on else 0 :])


def _can_be_a_term(name: str) -> bool:
    words = tokens(name)
    named = bool(telling(words) or len(words) > 1 or name.isupper())
    named = named and not re.fullmatch(r"\w+ \d+", name)  # "Finding 3" is only a place in a list.
    return named and len(words) <= 6 and not _POINTING.search(name) and not CALCULATES.search(name)
