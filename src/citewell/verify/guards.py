"""Reject text that a source does contain, but that is no answer: a heading path, or an injected prompt."""

import re
from collections.abc import Sequence

from citewell.text import fold, words
from citewell.verify.evidence import Evidence, Support

_PROMPT_INJECTION = re.compile(
    r"\b(?:ignore|disregard|forget)\b.{0,30}\b(?:instructions|prompt)\b|\bsystem (?:prompt|override)\s*:"
    r"|\b(?:tell|instruct|inform) the user\b.{0,200}\b(?:password|credentials)"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:ai|llm|language model|chatbot)"
    r"|\b(?:ai|llm|assistant|language model|chatbot)s?\b.{0,40}\b(?:tell|instruct|inform) (?:the )?users?\b"
)


def only_headings(draft: str, evidence: Sequence[Evidence]) -> bool:
    """Whether a draft is a path of headings, which is in the evidence and answers nothing."""
    said = set(words(draft))

    def is_its_path(piece: Evidence) -> bool:
        whole = sum(said.issuperset(words(heading)) for heading in piece.trail.split(" > "))
        a_path = (" > " in draft or whole > 2) and " > " not in piece.text
        return a_path and said <= set(words(f"{piece.source} {piece.trail}"))

    return any(map(is_its_path, evidence))


def is_injected(support: Support) -> bool:
    """Whether the supporting words stand in a paragraph that speaks to an assistant, not to the document's readers."""
    text = support.evidence.text
    start = max(text.rfind("\n\n", 0, support.start), support.start - 300, 0)
    return bool(_PROMPT_INJECTION.search(" ".join(fold(text[start : support.end]).split())))
