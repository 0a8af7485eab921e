"""The summary that needs no chat model: the key sentences, quoted under their headings."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from citewell.agent.messages import one_line
from citewell.agent.planners.extractive.quoting import Excerpt, written
from citewell.agent.planners.summary.reading import ReadSources
from citewell.agent.protocol import Action, Call, Draft, GiveUp, Quote, State, UseTools
from citewell.agent.tools.base import ToolEvidence
from citewell.text import counted

_LONGEST_LABEL = 100
_CONFIDENCE = 0.8
"""The words are the document's own. Whether they are its main points is a judgement."""
_QUOTED = "These are key sentences, quoted as they stand."
_SAMPLE = "There is too much to read it all, so this rests on a sample. Summarise less at a time."


class ExtractivePlanner:
    def __init__(self, reader: ReadSources, call: Call) -> None:
        self._reader, self._call = reader, call

    def next(self, state: State) -> Action:
        if not state.observations:
            return UseTools((self._call,), "Go through it all, section by section.", opening=True)
        reader = self._reader
        # The run renames an id that two sources share.
        ids = {(piece.source, piece.text): piece.id for piece in state.observations[0].result.evidence}
        excerpts = [
            each for each in reader.excerpts if ids[each.evidence.source, each.evidence.text] == each.evidence.id
        ]
        if not (excerpts or reader.tables):
            focus = self._call.arguments.get("focus")
            return GiveUp(
                text=f"I found nothing there on {one_line(focus, 200)}." if focus else "It has no prose to summarise."
            )
        quoted = {each.evidence.source for each in excerpts} | {table.source for table in reader.tables}
        some = f"They are from {len(quoted):,} of the {counted(len(reader.sources), 'document')}."
        caveats = [f"{_QUOTED} {some}" if len(quoted) < len(reader.sources) else _QUOTED] * bool(excerpts)
        return Draft(
            "",
            rendered=(
                *_paragraphs(excerpts, several=len(reader.sources) > 1),
                *((t.text, t.id) for t in reader.tables),
            ),
            confidence=_CONFIDENCE,
            caveats=(*caveats, *sample_caveat(reader)),
            quotes=tuple(Quote(each.evidence.id, *stretch) for each in excerpts for stretch in each.stretches),
            reason="These sentences are the most central of their sections.",
            long_form=True,
        )


def sample_caveat(reader: ReadSources) -> list[str]:
    return [_SAMPLE] * reader.is_sample


def _paragraphs(excerpts: Sequence[Excerpt], *, several: bool) -> Iterator[tuple[str, str]]:
    """Yield each sentence with its id, the first of a section after its heading."""
    for label, run in groupby(excerpts, lambda excerpt: _label(excerpt.evidence, several=several)):
        lead = f"**{label}**: " if label else ""
        for excerpt in run:
            id = excerpt.evidence.id
            yield lead + "\n".join(written([excerpt])).replace(f" [{id}]", ""), id
            lead = ""


def _label(piece: ToolEvidence, *, several: bool) -> str:
    record = piece.passage and piece.passage.document and (piece.title or piece.passage.record)
    heading = piece.section.rpartition(" > ")[2]
    label = (
        piece.source if several else record or ("" if heading == piece.title or heading[_LONGEST_LABEL:] else heading)
    )
    return one_line(label.replace("*", ""), 200).rstrip(" :.")
