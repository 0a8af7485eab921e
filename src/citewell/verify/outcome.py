"""The gate's result for a draft, and the rendering of the sentences that passed."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from citewell.verify.evidence import Support
from citewell.verify.non_claims import Kind

_TABLE_RULE = re.compile(r"(?<![-|: ])([-: ]*+)\|[-|: ]++\n")


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a draft, without its citation marks, and the gate's result for it."""

    text: str
    status: Literal["supported", "own", "failed"]
    """`own` is advice, a courtesy, a stated gap or a heading: it adds no fact, and no source vouches for it."""
    reason: str = ""
    """Why it failed. It may repeat the rejected words, so it is for the model and the trace."""
    caveat: str = ""
    """What the user should know of it. For one that failed, why, in none of the rejected words."""
    supports: tuple[Support, ...] = ()
    """One for each piece of evidence that supports it."""
    score: float = 0.0
    before: str = ""
    """The space, line ends and list marker in front of it."""
    shows_marks: bool = True
    """False when the mark of the quotation after it stands for it too."""
    kind: Kind = "claim"


@dataclass(frozen=True, slots=True)
class Review:
    """The gate's result for a whole draft."""

    sentences: tuple[Sentence, ...]

    @property
    def caveats(self) -> tuple[str, ...]:
        """For the user: what was left out, what is the model's own, what could not be checked. No rejected wording."""
        faults = Counter(sentence.caveat for sentence in self.failed if sentence.caveat)
        left_out = [f"{_how_many(count)} left out: {fault}." for fault, count in faults.items()]
        return (*left_out, *dict.fromkeys(sentence.caveat for sentence in self.kept if sentence.caveat))

    @property
    def failed(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.status == "failed"]

    @property
    def kept(self) -> list[Sentence]:
        """What may be shown. If every fact failed, the advice drawn from them goes too."""
        if self.failed and not self.supports:
            return []
        return [sentence for sentence in self.sentences if sentence.status != "failed"]

    @property
    def supports(self) -> list[Support]:
        """The quotations behind the supported sentences, in order. Empty for a greeting."""
        return list(dict.fromkeys(support for sentence in self.sentences for support in sentence.supports))

    def render(self, number: Callable[[Support], int]) -> str:
        """Return the kept sentences, laid out as they were, with `[n]` marks as `number` gives them."""
        text, vacant = "", ""
        for sentence in self.sentences if self.kept else ():
            # A sentence takes the place of a failed one that opened its paragraph, item or table.
            inherits = sentence.before == " " or (_TABLE_RULE.search(vacant) and sentence.text.startswith("|"))
            before = vacant if vacant and inherits else sentence.before
            vacant = before if sentence.status == "failed" else ""
            if sentence.status != "failed":
                numbers = dict.fromkeys(map(number, sentence.supports)) if sentence.shows_marks else {}
                before = before if text.endswith(("|", "]")) else _TABLE_RULE.sub(r"\1", before)
                text += before + _marked(sentence.text, "".join(f"[{n}]" for n in numbers))
        return text.strip()


def _how_many(count: int) -> str:
    return "A sentence was" if count == 1 else f"{count} sentences were"


def _marked(text: str, marks: str) -> str:
    if not marks:
        return text
    if text.endswith("```"):
        return f"{text}\n{marks}"
    return f"{text[:-1]} {marks}{text[-1]}" if text[-1] in ".:" else f"{text} {marks}"
