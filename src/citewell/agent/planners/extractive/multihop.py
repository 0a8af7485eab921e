"""Find the first hop of a bridge question: "the author of Dune" in "Where was the author of Dune born?"."""

import re
from dataclasses import dataclass

from citewell.text import STOP_WORDS, words

_CAPITAL = r"[^\W_a-zß-ÿ]"
_WORD = rf"{_CAPITAL}(?:(?!['’]s(?: [a-z]|$))[^\s,?\"]){{0,60}}+"
_LINK = r"(?:of|the|de|la|von|van|da|del|di|du|&)"
NAME = rf'(?:"[^"]{{1,80}}"|(?<![\w(])(?!I\b){_WORD}(?:,? (?:{_LINK} ){{0,2}}(?:{_WORD}|\([^()]{{1,40}}\))){{0,15}}+)'
"""A run of capitalised words, with the little words and brackets inside it; or a title in quotation marks."""

_NOUN = rf"(?!(?:{'|'.join(sorted(STOP_WORDS))})\b)[a-z][a-z-]+"
_NOUNS = rf"{_NOUN}(?: {_NOUN})?"
_PLACE = r"(?:village|town|city|state|island|north|south|east|west)"
_LEFT_OVER = r"(?:of|from|(?:in|to|at|for|by)(?= *$|,))\b(?! [A-Z]| the)"
_VERB = rf"(?: (?:is|was|are|were)(?: (?:an? )?{_NOUN})?| took place| [a-z]+(?:ed|s))\b(?: {_LEFT_OVER})?"
_ROLE = re.compile(rf"(?:\b[Tt]he (?!{_PLACE} )({_NOUNS})|(?<=of )([a-z]+[eo]r)) of ((?:the )?(?:{_NOUNS} )?({NAME}))")
_OWNED = re.compile(rf"({NAME})['’]s ((?:place|city|country) of {_NOUN}|(?:main |first )?{_NOUN})")
_ACTS_ON = re.compile(
    rf"\b[Tt]he ({_NOUNS}) (?:(?:that|which|who) |(?=[a-z]+ing ))((?!the )(?:[a-z]+ ){{1,5}}?({NAME}))"
    r"(?! (?:is|was|are|were|in|for|with|and)\b)"
)
_HOLDS = re.compile(
    rf"\b[Tt]he ({_NOUNS}) (?:where |(?:\w+ )?which |that )?((?:the )?(?:{_PLACE} of )?({NAME}){_VERB})"
)
_DESCRIBED = re.compile(rf"((?:Who|What) (?:is|was) the {_NOUNS} of )the ({_NOUNS}) (who|that) ((?!the |[A-Z]).+)")
_GRANDPARENT = re.compile(r"\b(?:([pm])aternal )?grand(father|mother)\b")
_IN_LAW = re.compile(r"\b(father|mother)-in-law\b")
_LONGEST = 24
"""Words. A longer question gives so many clues that it is better searched for whole."""
_GOES_ON = re.compile(r" (?:and|or|the|an?|his|her|its|their|with) ")
"""What shows that a phrase was cut off before its end."""
_FRAME = STOP_WORDS | {"name", "called"}


@dataclass(frozen=True, slots=True)
class Bridge:
    """A phrase of a question that stands for something which has to be looked up first."""

    inner: str
    about: str
    """The name that `inner` asks about."""
    before: str
    after: str

    def outer(self, answer: str) -> str:
        return f"{self.before}{answer}{self.after}?"


def bridge_in(question: str) -> Bridge | None:
    """Return the innermost phrase that hides a name, provided that the question goes on to ask something of it."""
    text = _in_two_steps(question.rstrip("?. "))
    if len(text.split()) > _LONGEST:
        return None
    # In "Who is the wife of the actor who played X in Y?", all the rest of the question describes one person.
    if described := _DESCRIBED.fullmatch(text):
        lead, noun, joint, rest = described.groups()
        return Bridge(f"Who {rest}?" if joint == "who" else f"Which {noun} {rest}?", "", lead, "")
    skip = len(text.partition(" ")[0])  # The first word has a capital whatever it is.
    found = [
        *((m, f"{_asking(m[1] or m[2])} is the {m[1] or m[2]} of {m[3]}?", m[4]) for m in _ROLE.finditer(text)),
        *((m, f"{_asking(m[2])} is {m[0]}?", m[1]) for m in _OWNED.finditer(text, skip)),
        *((m, f"Which {m[1]} {m[2]}?", m[3]) for m in _ACTS_ON.finditer(text)),
        *((m, f"What is {m[0]}?", m[3]) for m in _HOLDS.finditer(text)),
    ]
    for match, inner, name in sorted(found, key=lambda each: -each[0].start()):
        before, after = text[: match.start()], text[match.end() :]
        if (
            set(words(f"{before} {after}")) - _FRAME
            and not _GOES_ON.match(after)
            and set(words(name)) - STOP_WORDS
            and not name.isdigit()
        ):
            return Bridge(inner, name.strip('"'), before, after)
    return None


def names_in(question: str) -> list[str]:
    return [name.strip('"') for name in re.findall(NAME, question.partition(" ")[2].rstrip("?. "))]


def _asking(role: str) -> str:
    return "Who" if re.search(r"(?:er|or|ist|ent|wife|husband|spouse|child|son|head|chair)s?$", role) else "What"


def _in_two_steps(text: str) -> str:
    """Spell out the relations that have a word of their own: a grandmother is a parent's mother."""
    if found := _GRANDPARENT.search(text):
        near, far = "mother" if found[1] == "m" else "father", found[2]
    elif found := _IN_LAW.search(text):
        near, far = "spouse", found[1]
    else:
        return text
    before, after = text[: found.start()], text[found.end() :]
    return f"{before}{far} of the {near}{after}" if after.startswith(" of ") else f"{before}{near}'s {far}{after}"
