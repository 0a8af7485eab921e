"""A long draft goes through the gate a section at a time, so that no call of a verifier outgrows its reply."""

import re
from collections.abc import Callable
from dataclasses import replace

from citewell.verify import Review

_HEADING = re.compile(r"^(?=## )", re.M)
_LONGEST_DRAFT = 40_000


def review_sections(text: str, gate: Callable[..., Review], on_progress: Callable[[Review], None]) -> Review:
    """`on_progress` is given the opening sentences each time that one more has passed, until one fails."""
    whole = Review(())

    def show(opening: Review) -> None:
        if not whole.failed:
            on_progress(joined(whole, _plain_headings(opening)))

    kept = text if len(text) <= _LONGEST_DRAFT else text[:_LONGEST_DRAFT].rpartition("\n")[0]
    for section in filter(str.strip, _HEADING.split(kept)):
        whole = joined(whole, _plain_headings(gate(section, on_progress=show)))
    return whole


def _plain_headings(section: Review) -> Review:
    """A heading that was checked against its section's sources needs no marks of its own."""
    below = {
        each.evidence.id for sentence in section.sentences if "#" not in sentence.before for each in sentence.supports
    }
    return Review(
        tuple(
            replace(sentence, shows_marks=False)
            if "#" in sentence.before and below.issuperset(each.evidence.id for each in sentence.supports)
            else sentence
            for sentence in section.sentences
        )
    )


def joined(first: Review, second: Review) -> Review:
    """Return the two as one, with the second in a paragraph of its own."""
    opening = (replace(each, before="\n\n" + each.before.lstrip("\n")) for each in second.sentences[:1])
    return Review((*first.sentences, *opening, *second.sentences[1:]))
