"""The ways of saying that rows are left out of a figure, kept in it, or the only ones in it."""

import re

OUT = "leftout"
"""The one word that `plainly` writes for all the ways of leaving rows out."""
ONLY = (
    r"only|solely|exclusively|alone|nothing (?:but|else)|(?:restricted|limited|confined) to|unless"
    r"|(?:must|has to|have to|needs? to) be(?= .* to (?:count|be counted|be included))"
)
EXCEPT = r"except|but|apart from|other than|save for|although|though"
DENIALS = (
    r"no|not|never|hardly|nothing|nobody|none|neither|nor|without|except|apart|separately|inflates?|distorts?|skews?"
    r"|rid|net of|out|off|less|minus|delete|deleted"
)

_NEGATION = r"(?:not|never|n't|cannot|no longer)"
_REMOVES = (
    r"exclud\w+|ignor\w+|omit\w*|(?<!per )(?<!each )(?<!a )drop(?:s|ped)?(?![ -](?:off|out|in)\b)|disregard\w*"
    r"|discard\w*|remov(?:e|es|ed|ing)|skip(?:s|ped)?"
    r"|(?:left|leav(?:e|es|ing)|stays?|kept|keeps?|filter(?:s|ed)?|taken?|takes|strip(?:s|ped)?|thrown?|weed(?:ed)?"
    r"|cut|screen(?:ed)?|knock(?:ed)?|net(?:ted)?) out|(?:set|put) aside|thrown? away|(?:left|kept) off"
    r"|struck (?:off|out)|out of scope|(?:is|are|falls?|sits?|stays?) outside(?= (?:all|any|every|the) )"
    r"|(?:stripped|purged|deleted|barred|withheld)(?= from)|get rid of|(?:is|are) net of|come out(?= of)"
)
_COUNTS = (
    r"count\w*|includ\w+|contribut\w+|part of|go(?:es)? (?:into|in|towards?)|feeds?|belongs? in|enters?"
    r"|added (?:in|to)|(?:treated|regarded|booked|reported|classed) as|recogni[sz]ed"
)
_LEAVES_OUT = re.compile(
    rf"\b(?:{_REMOVES})\b|(?:\b(?:do|does|must|should|shall|is|are|will|ca|wo) ?)?(?:\b|(?=n't)){_NEGATION}"
    rf" (?:ever |be |to be |get |form |a )*(?:{_COUNTS})\b|\b(?:ha(?:s|ve)|plays?|takes?|forms?) no (?:place|part)\b",
    re.I,
)
_NEITHER = re.compile(rf"\bneither (.+?) nor (.+?) (?:is |are )?(?:{_COUNTS})\b", re.I)
_AROUND_ITS_OBJECT = re.compile(
    r"\b(?:leav(?:e|es|ing)|keeps?|filters?|takes?|strips?|throw|weed|cut|sets?|put) ((?:[^\s,;]+ ){1,8}?)"
    r"(?:out|aside|away(?! from))\b",
    re.I,
)
_KEEPS = re.compile(
    rf"(?:{_NEGATION}|no need to) (?:be |to be )?{OUT}|\b(?:do|does|still|also|always) (?:{_COUNTS})\b"
    r"|\b(?:stays?|remains?|kept|left|included|counted|keep \w+|leave \w+) in\b|\bincludes?\b|\b(?:is|are) still\b"
    r"|^keep (?:them|these|those)\b|\bbelongs? in\b|\btakes? in (?:every|all)"
    r"|\bcounts? (?:in|for|towards?|everywhere|as(?! 0| zero| nothing| half| two))\b"
    r"|\b(?:is|are) (?:still |also )?(?:included|counted|unaffected)",
    re.I,
)


def plainly(text: str) -> str:
    """Return `text` with `OUT` in place of each way of leaving rows out."""
    text = _NEITHER.sub(rf"\1 and \2 {OUT}", text.replace("’", "'"))
    return _AROUND_ITS_OBJECT.sub(rf"{OUT} \1", _LEAVES_OUT.sub(f" {OUT}", text))


def leaves_out(text: str) -> bool:
    denied = rf"(?:{_NEGATION}|no need to) +(?:be +|to be +)?{OUT}|^(?:No other \w+|Nothing else) +{OUT}"
    return OUT in re.sub(denied, "", plainly(text))


def forbids_leaving_out(text: str) -> bool:
    """Whether it says "do not exclude", which denies nothing."""
    return OUT in plainly(text) and not leaves_out(text)


def keeps_in(text: str) -> bool:
    return not leaves_out(text) and bool(_KEEPS.search(" ".join(plainly(text).split())))


def states_a_rule(text: str) -> bool:
    """Whether leaving rows out is the point of the sentence, and not a tail such as ", excluding tests"."""
    tail = r",|\b(?:excluding|ignoring|omitting|leaving|not counting|not including|with)\b"
    return leaves_out(re.split(tail, re.sub(r"\([^()]*\)", "", text))[0])
