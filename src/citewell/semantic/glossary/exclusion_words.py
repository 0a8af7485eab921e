"""Normalise the ways of saying that rows are left out of a figure."""

import re

OUT = "leftout"
"""The one token for all the ways of leaving rows out."""
KEPT = "keptin"
"""And the one for "do not exclude"."""
_NEGATION = r"(?:\bnot|\bnever|n't|\bcannot)"
_LEAVES_OUT = re.compile(
    r"\b(?:exclud\w+|ignor\w+|omit\w*|drop(?:ped)?(?!-| off| out)|disregard\w*|discard\w*|remov(?:e|ed)|skip(?:ped)?"
    r"|(?:left|leav(?:e|es|ing)|stays?|kept|keep|filter(?:ed)?|taken?|strip(?:ped)?) out|thrown? (?:away|out))\b"
    rf"|(?:\b(?:do|does|must|should|is|are) ?)?{_NEGATION} (?:be )?(?:count\w*|includ\w+|part of|go into)\b",
    re.I,
)
_AROUND_ITS_OBJECT = re.compile(r"\b(?:leave|keep|filter|take) ((?:[^\s,;]+ ){1,6}?)out\b", re.I)
_DENIED = re.compile(rf"(?:{_NEGATION}|no longer) +(?:be +)?{OUT}", re.I)
_TAIL = re.compile(r",|\(|\b(?:excluding|ignoring|omitting|leaving|not counting|not including|with)\b")


def normalize_exclusions(text: str) -> str:
    """Return `text` with `OUT` in place of each way of leaving rows out, and `KEPT` where that is denied."""
    said = _AROUND_ITS_OBJECT.sub(rf"{OUT} \1", _LEAVES_OUT.sub(f" {OUT}", text.replace("’", "'")))
    return _DENIED.sub(f" {KEPT}", said)


def leaves_out(text: str) -> bool:
    return OUT in normalize_exclusions(text)


def states_a_rule(text: str) -> bool:
    """Whether leaving rows out is the point of the sentence, and not a tail such as ", excluding tests"."""
    return leaves_out(_TAIL.split(text)[0])
