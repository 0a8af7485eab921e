"""Write a comparison out, with the passages of both sides as its evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from citewell.agent.messages import as_quotation, one_line
from citewell.agent.planners.diff.alignment import Change
from citewell.agent.planners.diff.comparison import DiffResult, Side, SourceDiff
from citewell.agent.planners.diff.edits import Edit, Importance, text_of
from citewell.agent.planners.diff.segments import Segment
from citewell.agent.protocol import Quote
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.basis import of_passage, of_source
from citewell.agent.tools.documents import evidence_of
from citewell.text import counted

_MOST_LISTED = 300
_TALLY = "diff#1"
_HEADINGS = {
    Importance.FIGURE: "Numbers and dates",
    Importance.OBLIGATION: "Obligations",
    Importance.WORDING: "Other changes",
}
_MOST_EDITS, _LONGEST_EDIT, _LONGEST_QUOTE, _MOST_MOVES = 4, 80, 2000, 5


class DiffListing:
    """The paragraphs of the answer, each with the id that it cites."""

    def __init__(self, comparison: DiffResult, old: Side, new: Side, subject: str) -> None:
        """`subject` says what was compared, as in `leave.md since version 2`."""
        self._old, self._new = old, new
        self._earlier = old.view.version if old.view.version != new.view.version else None
        self._names_sources = len({*old.sources, *new.sources}) > (1 if self._earlier else 2)
        self.count = len(comparison.differences) + len(comparison.documents)
        self.listed = comparison.differences[:_MOST_LISTED]
        self.evidence: dict[str, ToolEvidence] = {}
        self.quotes: list[Quote] = []
        self.paragraphs = [(self._headline(comparison, subject), _TALLY)]
        for importance, differences in groupby(self.listed, lambda each: each.importance):
            self.paragraphs.append((f"### {_HEADINGS[importance]}", ""))
            for difference in differences:
                self._add_difference(difference)
        self._add_whole("Documents", comparison.documents[:_MOST_LISTED], quoted=False)
        self._add_whole("Moved to another document, unchanged", comparison.transfers[:_MOST_LISTED], quoted=True)
        self.caveats = [*_moves(comparison.moves)]
        if unlisted := sum(len(each[_MOST_LISTED:]) for each in (comparison.differences, comparison.documents)):
            self.caveats.append(f"The last {counted(unlisted, 'change')} are not listed. Compare less at a time.")
        self._add_tallies(comparison)

    def describe(self, difference: SourceDiff) -> str:
        """Return all that is known of one change, in sentences."""
        old, new = (as_quotation(one_line(text_of(side), _LONGEST_QUOTE)) for side in difference.change)
        if not difference.change.old or not difference.change.new:
            return f"This text was removed: {old}" if difference.change.old else f"This text was added: {new}"
        return f"{_in_words(difference.edits)}.\nBefore, it said: {old}\nNow it says: {new}"

    def place(self, segment: Segment) -> str:
        passage = segment.passage
        heading = passage.section.rpartition(" > ")[2] or passage.record or (passage.page and f"Page {passage.page}")
        source = passage.source if self._names_sources or not heading else ""
        return one_line(" > ".join(filter(None, [source, heading or ""])), 200)

    def _headline(self, comparison: DiffResult, subject: str) -> str:
        kinds = Counter(_kind(each.change) for each in comparison.differences)
        tally = [f"{kinds[kind]:,} {kind}" for kind in ("edited", "added", "removed") if kinds[kind]]
        whole = Counter(_kind(change).replace("edited", "renamed") for change in comparison.documents)
        tally += [f"{counted(count, 'document')} {kind}" for kind, count in sorted(whole.items())]
        if not self.count:
            return f"There is no change {subject}."
        return (
            f"There {'is' if self.count == 1 else 'are'} {counted(self.count, 'change')} {subject}: {', '.join(tally)}."
        )

    def _add_difference(self, difference: SourceDiff) -> None:
        old, new = difference.change
        place = self.place((new or old)[0])
        if old and new:
            self._add(f"- {place}: {_in_words(difference.edits)}.\n  - Before: ", old, self._old)
            self._add("  - After: ", new, self._new)
        else:
            self._add(f"- {place}: {'removed' if old else 'added'} ", old or new, self._old if old else self._new)

    def _add_whole(self, heading: str, changes: Sequence[Change], *, quoted: bool) -> None:
        self.paragraphs += [(f"### {heading}", "")] * bool(changes)
        for old, new in changes:
            was, now = (side and one_line(side[0].passage.source, 200) for side in (old, new))
            if quoted:
                self._add(f"- From {was}: ", old, self._old)
                self.paragraphs.append((f"  - To {now}", self._cite(new, self._new)))
            elif old and new:
                self.paragraphs.append((f"- Renamed: {was}", self._cite(old, self._old)))
                self.paragraphs.append((f"  - To {now}", self._cite(new, self._new)))
            else:
                said = f"- Removed: {was}" if old else f"- Added: {now}"
                self.paragraphs.append((said, self._cite(old or new, self._old if old else self._new)))

    def _add(self, lead: str, segments: Sequence[Segment], side: Side) -> None:
        quotation = as_quotation(one_line(text_of(segments), _LONGEST_QUOTE))
        self.paragraphs.append((lead + quotation, self._cite(segments, side)))

    def _cite(self, segments: Sequence[Segment], side: Side) -> str:
        passage = segments[0].passage
        piece = evidence_of(side.view, passage)
        if side is self._old and self._earlier:
            placed = replace(passage, start=side.view.offset(passage) + passage.start)
            piece = replace(piece, id=f"{piece.id}@{self._earlier}", version=self._earlier, passage=placed)
        while self.evidence.setdefault(piece.id, piece).source != piece.source:
            piece = replace(piece, id=f"{piece.id}'")
        last = [each for each in segments if each.passage is passage][-1]
        start, end = max(segments[0].start, 0), last.start + len(last.text)
        # A heading is in no passage, so the line under it is quoted.
        self.quotes.append(Quote(piece.id, start, end if end > start else len(passage.text.partition("\n")[0])))
        return piece.id

    def _add_tallies(self, comparison: DiffResult) -> None:
        """The counts rest on all that was compared, and the caveats on the passages that they name."""
        for at, side in enumerate((self._old, self._new)):
            named = (of_passage(move[at].passage) for move in comparison.moves)
            id, version = (_TALLY, None) if side is self._new else ("diff#2", self._earlier)
            self.evidence[id] = ToolEvidence(
                kind="tool",
                id=id,
                title="The comparison",
                text=self.paragraphs[0][0],
                basis=tuple(dict.fromkeys([*map(of_source, side.sources), *named])),
                version=version,
            )


def _kind(change: Change) -> str:
    return "edited" if change.old and change.new else "removed" if change.old else "added"


def _in_words(edits: Sequence[Edit]) -> str:
    """Return the edits, or only those of figures if there are too many to read."""
    short = [edit for edit in edits if max(len(edit.old), len(edit.new)) <= _LONGEST_EDIT]
    shown = short if len(edits) <= _MOST_EDITS else [edit for edit in short if edit.is_figure]
    said = []
    for edit in shown:
        old, new = as_quotation(edit.old), as_quotation(edit.new)
        said.append(
            f"{old} became {new}" if edit.old and edit.new else f"{old} was cut" if edit.old else f"{new} is new"
        )
    return "; ".join([*said, *["reworded"] * (len(shown) < len(edits))])


def _moves(moves: Sequence[tuple[Segment, Segment]]) -> list[str]:
    """Moved text is no change, but an item that goes from "Allowed" to "Forbidden" is worth a look."""
    routes = dict.fromkeys(tuple(each.passage.section.rpartition(" > ")[2] for each in move) for move in moves)
    said = [" to ".join(as_quotation(one_line(h, 80)) for h in route) for route in routes if len({*route} - {""}) == 2]
    more = f", and in {counted(len(said) - _MOST_MOVES, 'more place')}" if said[_MOST_MOVES:] else ""
    listed = ", from ".join(said[:_MOST_MOVES])
    return [f"Unchanged text is now under another heading, which is not counted: from {listed}{more}."] * bool(said)
