"""What a pasted message asks, without its greeting, its thanks and its signature."""

import re
from functools import cache
from typing import TYPE_CHECKING

from citewell.text import sentences

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from citewell.models import Models
    from citewell.models.bert import BertEncoder

# The examples of a nearest-neighbour classifier on embeddings, which generalises to other wordings.
_GREETINGS = """Hi|Hi all|Hello team|Hey Sam|Hi Maria|Dear Sir or Madam|Dear Ms Smith|Dear support team|Good morning
To whom it may concern|Dear HR|Dear all"""
_PLEASANTRIES = """How are you?|How is it going?|I hope you are well|Hope you had a good weekend|Sorry to bother you
Did you have a nice weekend?|Hope this email finds you well|Quick question|I have a question for you|Can you help?
Any ideas?|Could you please let me know?|Please advise|Any help would be appreciated|Could you check for me?"""
_SIGN_OFFS = """Thanks|Thank you very much|Thanks in advance|Many thanks for your help|Cheers|Best|Best regards
Kind regards|All the best|Yours sincerely|Talk soon|Have a nice day|Looking forward to hearing from you
Sent from my phone"""
_EXAMPLES = [re.split(r"[|\n]", kind) for kind in (_GREETINGS, _PLEASANTRIES, _SIGN_OFFS)]
_SIGN_OFF = 2
_ALIKE = 0.6
_LONGEST, _LONGEST_SALUTATION, _MOST_JUDGED = 12, 4, 40
"""Words of a courtesy, words before the comma of "Hi Sam, ...", and sentences of a message."""
_HEADER = re.compile(r"^(?:(?:From|To|Cc|Bcc|Date|Sent|Reply-To):[^\n]*|Subject:)", re.M)


def without_courtesies(message: str, models: "Models") -> str:
    """Return the message's other sentences, on their own lines. A message that has no others is returned whole."""
    text = _HEADER.sub("", message) if len(_HEADER.findall(message)) > 1 else message
    spans = sentences(text)
    comma = text.find(", ", *spans[0]) if spans else -1
    if comma > 0 and len(text[:comma].split()) <= _LONGEST_SALUTATION:
        spans[:1] = [(spans[0][0], comma + 1), (comma + 2, spans[0][1])]
    if not 1 < len(spans) <= _MOST_JUDGED:
        return message
    kinds = _kinds([text[start:end] for start, end in spans], models.default_encoder)
    kept = [place for place, kind in enumerate(kinds) if kind is None]
    asked = max((place for place in kept if text[slice(*spans[place])].endswith("?")), default=min(kept, default=0))
    # What follows a sign-off is a signature.
    end = next((place for place, kind in enumerate(kinds) if kind == _SIGN_OFF and place > asked), len(spans))
    kept = [place for place in kept if place < end]
    if not kept or (len(kept) == len(spans) and text is message):
        return message
    gaps = [text[end:start] for (_, end), (start, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=True)]
    return "".join(text[slice(*spans[place])] + gaps[place] for place in kept).strip()


def _kinds(texts: list[str], encoder: "BertEncoder") -> list[int | None]:
    """Return which kind of courtesy each text is, if it is one. "Thanks, Sam" is judged by its first clause too."""
    import numpy as np

    labels = [kind for kind, examples in enumerate(_EXAMPLES) for _ in examples]
    kinds: list[int | None] = []
    for text in texts:
        words = text.split()
        opening = (
            words[:1] if len(words) <= _LONGEST_SALUTATION and all(word[0].isupper() for word in words[1:]) else []
        )
        forms = [" ".join(each).strip(",.!") for each in (words, opening) if 0 < len(each) <= _LONGEST]
        cosines = np.einsum("ij,kj->ik", encoder.embed_phrases(forms), _examples(encoder)).max(axis=0, initial=0)
        kinds.append(labels[int(cosines.argmax())] if cosines.max() >= _ALIKE else None)
    return kinds


@cache
def _examples(encoder: "BertEncoder") -> "NDArray[np.float32]":
    return encoder.embed_phrases([example for examples in _EXAMPLES for example in examples])
