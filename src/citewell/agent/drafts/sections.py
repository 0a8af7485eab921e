"""A long draft goes through the gate a section at a time, so that no call of a verifier outgrows its reply."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from citewell.verify import Review, Sentence

_HEADING = re.compile(r"^(?=## )", re.M)
_LONGEST_DRAFT = 40_000


def review_sections(text: str, gate: Callable[..., Review], on_progress: Callable[[Review], None]) -> Review:
    """`on_progress` is given the opening sentences each time that one more has passed, until one fails."""
    whole = Review(())

    def show(opening: Review) -> None:
        if not whole.failed:
            on_progress(_joined(whole, _with_plain_headings(opening)))

    kept = text if len(text) <= _LONGEST_DRAFT else text[:_LONGEST_DRAFT].rpartition("\n")[0]
    for section in filter(str.strip, _HEADING.split(kept)):
        whole = _joined(whole, _with_plain_headings(gate(section, on_progress=show)))
    return whole


def with_closing(review: Review, lines: Sequence[str], gate: Callable[..., Review]) -> Review:
    """Add a heading and the lines under it. If the draft ends under that very heading, they go on from there."""
    headings = [f"{each.before.strip()} {each.text}" for each in review.kept if _is_heading(each)]
    new = lines[1:] if headings[-1:] == [lines[0]] else lines
    closing = gate("", rendered=[(line, "") for line in new]).sentences
    close_up = len(new) - len(lines) + 2  # From the second item on.
    return _joined(review, [*closing[:close_up], *(replace(each, before="\n") for each in closing[close_up:])])


def _with_plain_headings(section: Review) -> Sequence[Sentence]:
    """The gate reads some headings as claims. One that has passed needs no citation marks or quotation of its own."""
    has_body = any(each.supports and not _is_heading(each) for each in section.sentences)
    return [
        replace(each, status="own", kind="topic", supports=())
        if has_body and each.supports and _is_heading(each)
        else each
        for each in section.sentences
    ]


def _is_heading(sentence: Sentence) -> bool:
    return "#" in sentence.before


def _joined(first: Review, more: Sequence[Sentence]) -> Review:
    opening = (replace(each, before="\n\n" + each.before.lstrip("\n")) for each in more[:1])
    return Review((*first.sentences, *opening, *more[1:]))
