"""Build the `Answer` from a loop's outcome, with its caveats or the text of its refusal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from citewell.agent import messages
from citewell.agent.answer import Answer
from citewell.agent.loop import Outcome
from citewell.agent.protocol import State
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.documents import SEARCH
from citewell.agent.types import Citation, Step, Usage
from citewell.sandbox import Chart
from citewell.store.filters import Filters
from citewell.tables import unfinished_note

if TYPE_CHECKING:
    from citewell.models import Models

_NOT_INDEXED = "There is nothing to answer from: the folder is not indexed yet. Run `citewell index` on it."
_NONE_PASS = "There is nothing to answer from: no document passes the filters."
_NO_FILTERS = Filters()
_STALE = "{} cannot be read now, so this rests on its last good content, which may be out of date."


def to_answer(
    outcome: Outcome, state: State, *, steps: Sequence[Step], usage: Usage, run_id: str, filters: Filters = _NO_FILTERS
) -> Answer:
    checked = outcome.checked if outcome.answered else None
    caveats = [*(outcome.checked.caveats if outcome.checked else ()), *outcome.caveats]
    if state.view.partial:
        caveats += filter(None, [messages.PARTIAL, unfinished_note(state.view.unfinished_tables())])
    elif state.view.pending():
        caveats.append(messages.PENDING)
    if checked and checked.citations:
        caveats += [_STALE.format(source) for source in _stale_sources(checked.citations, state)]
    # Dates can leave out some of a table's rows, so they bear on an answer too. A path bears only on a refusal.
    if filters.dated or (filters and not checked):
        caveats.append(
            f"This covers only documents {filters}." + " One that gives no date is left out." * filters.dated
        )
    return Answer(
        text=checked.text if checked else _refusal(outcome, state, filters),
        short=checked.short if checked else None,
        value=checked.value if checked else None,
        abstained=checked is None,
        confidence=round(float(checked.confidence), 3) if checked else 0.0,
        citations=list(checked.citations) if checked else [],
        caveats=list(dict.fromkeys(map(messages.without_marks, caveats))),
        charts=_charts(state) if checked else [],
        stop=outcome.stop,
        steps=list(steps),
        usage=usage,
        version=state.view.version,
        run_id=run_id,
        choices=list(outcome.choices),
    )


def with_superseded_sources(outcome: Outcome, state: State, models: "Models") -> Outcome:
    """Add a caveat for each cited document that is deprecated, or has been replaced by one that the run may read."""
    from citewell.search import superseded

    citations = outcome.checked.citations if outcome.checked else ()
    cited = (state.evidence[citation.id].passage for citation in citations if not citation.version)
    outdated = superseded(state.view, filter(None, cited), models).values()
    return replace(outcome, caveats=(*outcome.caveats, *(messages.one_line(str(each), 700) for each in outdated)))


def nearest(state: State) -> list[ToolEvidence]:
    """Return the hits and near misses of the run's searches, best first."""
    results = (seen.result for seen in state.observations if seen.call.tool == SEARCH)
    found = [piece for result in results for piece in (*result.evidence, *result.nearest)]
    return sorted(found, key=lambda piece: -(piece.score or 0))


def _stale_sources(citations: Sequence[Citation], state: State) -> list[str]:
    cited = {citation.source for citation in citations if citation.kind != "web"}
    # Only its title names all the files of a query that reads several.
    titles = "".join(f"{citation.title}, " for citation in citations if citation.kind == "query")
    return [source for source in state.view.stale() if source in cited or f" {source}, " in titles]


def _charts(state: State) -> list[Chart]:
    return list({chart.title: chart for seen in state.observations for chart in seen.result.charts}.values())


def _refusal(outcome: Outcome, state: State, filters: Filters) -> str:
    if outcome.stop == "model_error":
        return messages.FAILED
    if outcome.stop == "cancelled":
        return messages.CANCELLED
    if outcome.refusal:
        return messages.without_marks(outcome.refusal)
    if not state.evidence and not state.view.count():
        return (_NONE_PASS if filters else messages.EMPTY) if state.view.version else _NOT_INDEXED
    refusal = {"not_found": messages.NOT_FOUND, "unsupported": messages.UNSUPPORTED}.get(
        outcome.stop, messages.CUT_SHORT
    )
    return messages.with_nearest(refusal, (piece.source for piece in nearest(state)))
