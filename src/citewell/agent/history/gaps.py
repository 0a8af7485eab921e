"""Knowledge gaps: the refused questions, grouped by subject."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from citewell.agent.chat import ChatSession
from citewell.agent.deps import AgentDeps
from citewell.agent.runs.record import Run
from citewell.agent.tools.documents import SEARCH
from citewell.errors import NotFoundError, StoreError
from citewell.search import Searcher
from citewell.store.uploads import is_upload
from citewell.store.view import View
from citewell.text import STOP_WORDS, terms_of, words
from citewell.types import Caller, Passage

DISMISSED, RECHECKED = "dismissed", "rechecked"
"""Blob stores, keyed by run id: the refusals that the owner has dismissed, and the result of asking one again."""

_QUESTION_WORDS = STOP_WORDS | {"many", "much", "get", "need", "there", "tell", "please"}
_HITS = 3


@dataclass(slots=True)
class Gap:
    """One subject that the documents lack."""

    topic: str
    """Its most recent wording."""
    runs: list[str] = field(default_factory=list)
    """Newest first. Any of them names the gap to `Runs.dismiss`."""
    questions: list[str] = field(default_factory=list)
    """Those that were refused."""
    searches: list[str] = field(default_factory=list)
    """Those of its runs that found nothing."""
    time: str = ""
    """When it was last asked, in ISO 8601 and UTC."""


def open_gaps(runs: Iterable[Run], deps: AgentDeps, caller: Caller | None) -> Iterator[Gap]:
    """Yield the subjects of `runs` that are neither dismissed nor answered by what `caller` may see today."""
    dismissed, today = deps.blobs(DISMISSED).listing(), deps.view(caller, None)
    for refused in by_subject(run for run in runs if run.id not in dismissed):
        if not _is_answered(refused[0], today, deps, caller):
            yield _gap(refused)


def by_subject(runs: Iterable[Run]) -> list[list[Run]]:
    """Group the refusals that have the same content words, commonest first. `runs` come newest first.

    One word can be the whole difference between two subjects. An answer from the folder ends the refusals before it.
    """
    groups: dict[frozenset[str], list[Run]] = {}
    answered = set()
    for run in runs:
        subject = _subject(run.standalone)
        if any(each.kind != "web" and not is_upload(each.source) for each in run.answer.citations):
            answered.add(subject)
        elif _is_refusal(run) and subject not in answered:
            groups.setdefault(subject, []).append(run)
    return sorted(groups.values(), key=len, reverse=True)


def _subject(question: str) -> frozenset[str]:
    content = (word for word in words(question.replace("'s ", " ")) if word not in _QUESTION_WORDS)
    return frozenset(term for word in content for term in terms_of(word)) or frozenset([question])


def _is_refusal(run: Run) -> bool:
    answer = run.answer
    return answer.abstained and answer.stop not in ("model_error", "cancelled") and not (answer.choices or run.job)


def _gap(refused: list[Run]) -> Gap:
    steps = (step for run in refused for step in run.answer.steps)
    empty = (step for step in steps if step.tool == SEARCH and not step.found and not step.failed)
    return Gap(
        topic=refused[0].standalone,
        runs=[run.id for run in refused],
        questions=list(dict.fromkeys(run.standalone for run in refused)),
        searches=list(dict.fromkeys(str(step.arguments.get("query", "")) for step in empty)),
        time=refused[0].time,
    )


def _is_answered(run: Run, today: View, deps: AgentDeps, caller: Caller | None) -> bool:
    """Ask the built-in planner again, if a search now brings passages that the run could not read."""
    if not (new := _unseen(run, today, deps, caller)):
        return False
    blobs, basis = deps.blobs(RECHECKED), hashlib.sha256(ascii([each.text for each in new]).encode()).digest()
    if (kept := blobs.get(run.id)) and kept[1:] == basis:
        return bool(kept[0])
    answer = ChatSession(deps, {"caller": caller, "record": False}).turn(run.standalone).answer
    answered = not {each.source for each in answer.citations}.isdisjoint(each.source for each in new)
    with suppress(StoreError):  # An index that cannot be written can still be read.
        blobs.put(run.id, bytes([answered]) + basis)
    return answered


def _unseen(run: Run, today: View, deps: AgentDeps, caller: Caller | None) -> list[Passage]:
    if (run.answer.version, run.caller) == (today.version, caller) and not run.filters:
        return []
    found = Searcher(today, deps.models).find(run.standalone, k=_HITS, rerank=False, follow=False)
    passages = [each.passage for each in found if not is_upload(each.passage.source)]
    try:
        then = run.filters.applied(deps.view(caller or run.caller, run.answer.version))
    except NotFoundError:  # Its version, or its collection, has gone.
        return passages
    return [each for each in passages if all(each.text != old.text for old in then.by_id(each.id))]
