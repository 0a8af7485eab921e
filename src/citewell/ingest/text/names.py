"""The names under which other passages, and queries, refer to a passage."""

import re
from collections.abc import Iterator

from citewell.text import STOP_WORDS, name_key

LONGEST_NAME = 12

_QUALIFIER = re.compile(r"\s\([^()]*\)$")
_NUMBERING = re.compile(r"^\d+(?:\.\d+)*[.)]?\s+")
_IN_BRACKETS = re.compile(r"\(([^()\n]{2,80})\)")
_SHORT_FORM = re.compile(r"[\"“]?(?=\w*[A-Z]\w*[A-Z])([A-Za-z0-9&]{2,8}?)s?[\"”]?")
_DEFINED = re.compile(r"[\"“]([^\"“”\n]{2,60})[\"”],? (?:means|refers to|is defined as|shall mean)\b")
_GLOSSARY_LINE = re.compile(r"^(?:[-*] |\| )?([A-Z][\w&/ -]{1,40}?)(?::| [-–—|]) +(\w[^\n|]{2,})", re.MULTILINE)


def names_of(title: str, section: str, text: str, *, opens_document: bool, opens_section: bool) -> tuple[str, ...]:
    """Return the keys of the title and heading that a passage opens, and of the terms that it defines."""
    names = [found[1] for found in _DEFINED.finditer(text)]
    for short, long in abbreviations(f"{section}\n{text}"):
        names += [short, long]
    if opens_document:
        names += [title, _QUALIFIER.sub("", title)]
    if opens_section:
        names.append(_NUMBERING.sub("", section.rpartition(" > ")[2]))
    keys = dict.fromkeys(map(name_key, names))
    return tuple(key for key in keys if key and key not in STOP_WORDS and key.count(" ") < LONGEST_NAME)


def abbreviations(text: str) -> Iterator[tuple[str, str]]:
    """Yield the short and the long form of each acronym that the text defines, in the manner of Schwartz and Hearst.

    It finds "paid time off (PTO)", "PTO (paid time off)" and "PTO: paid time off".
    """
    for found in _IN_BRACKETS.finditer(text):
        before = text[max(0, found.start() - 120) : found.start()].rpartition("\n")[2].split()
        if short := _SHORT_FORM.fullmatch(found[1]):
            endings = (" ".join(before[-count:]) for count in range(1, min(len(before), len(short[1]) + 3) + 1))
            if long := next((ending for ending in endings if _spells(short[1], ending)), None):
                yield short[1], long
        elif before and (short := _SHORT_FORM.fullmatch(before[-1])) and _spells(short[1], found[1]):
            yield short[1], found[1]
    for found in _GLOSSARY_LINE.finditer(text):
        long = re.split(r"[.,;:(]| [-–—] ", found[2])[0].strip()
        if (short := _SHORT_FORM.fullmatch(found[1])) and _spells(short[1], long):
            yield short[1], long


def _spells(short: str, long: str) -> bool:
    """Whether the letters of `short` run through `long`, taking in the first letter of each word that matters."""
    letters, parts = re.sub(r"\W", "", short.lower()), name_key(long).split()
    initials = "".join(part[0] for part in parts if part not in STOP_WORDS)
    if not parts or letters in parts or not 2 <= len(initials) <= len(letters) + 1 or parts[0][0] != letters[0]:
        return False
    if any(character.isdigit() for character in letters):  # 2FA, K8s: a digit stands for anything.
        return False
    shared = _in_order(initials, letters) or _in_order(letters, initials)
    return shared and _in_order(letters, "".join(parts))


def _in_order(few: str, many: str) -> bool:
    rest = iter(many)
    return all(character in rest for character in few)
