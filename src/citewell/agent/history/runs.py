"""Stored runs: list them, rate them, find what the documents lack, run one again, erase them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Unpack

from citewell.agent.answer import Answer
from citewell.agent.chat import ChatSession
from citewell.agent.deps import AgentDeps
from citewell.agent.history.feedback import FEEDBACK, Feedback, Rating, load_rating, save_rating
from citewell.agent.history.gaps import DISMISSED, RECHECKED, Gap, by_subject, open_gaps
from citewell.agent.history.reports import entries_of
from citewell.agent.options import AskOptions, takes_ask_options
from citewell.agent.planners.job_registry import stored_job
from citewell.agent.render import export
from citewell.agent.render.entries import ReportEntry
from citewell.agent.runs import memory
from citewell.agent.runs.record import Run
from citewell.agent.runs.stored_format import from_json
from citewell.errors import NotFoundError, UsageError
from citewell.settings import expanded
from citewell.store.view import View
from citewell.types import Caller

_RUNS_LISTED = 1000


@dataclass(frozen=True, slots=True)
class Conversation:
    """A conversation, by its first question and the time of its last."""

    id: str
    title: str
    time: str
    turns: int


@dataclass(frozen=True, slots=True)
class Rerun:
    """A stored answer beside today's."""

    before: Answer
    after: Answer
    changed: bool


class Runs:
    """The owner sees every run. A caller sees their own, for as long as they may see all that a run was shown."""

    def __init__(self, deps: AgentDeps) -> None:
        self._deps = deps
        self._store = deps.runs
        self._history = RunHistory(deps)

    def get(self, id: str, *, caller: Caller | None = None) -> Run:
        """Return a run, by its id or as "last"."""
        return self._history.get(id, caller=caller)

    def conversations(self, *, caller: Caller | None = None, limit: int = 20) -> list[Conversation]:
        """Return the conversations among the caller's own latest runs, newest first. The owner too gets only theirs."""
        own = (run for run in map(from_json, self._store.newest(caller)) if (run.caller is None) == (caller is None))
        turns: dict[str, list[Run]] = {}
        for run in islice(own, _RUNS_LISTED):
            if len(turns) < limit or run.conversation in turns:
                turns.setdefault(run.conversation, []).append(run)
        views: dict[int, View] = {}
        return [
            Conversation(id, first.question, runs[0].time, len(runs))
            for id, runs in turns.items()
            for first in islice(self._history.shown(reversed(runs), caller, views), 1)
        ]

    def conversation(self, id: str, *, caller: Caller | None = None) -> list[Run]:
        """Return the latest turns of one of the caller's own conversations, oldest first."""
        if runs := list(self._history.shown(map(from_json, self._store.conversation(id, caller)), caller, {})):
            return runs
        raise NotFoundError(f"you have no stored conversation {id!r}.")

    def gaps(self, *, caller: Caller | None = None, limit: int | None = None) -> list[Gap]:
        """Return the refused questions that the documents still do not answer, by subject, commonest first."""
        return list(islice(open_gaps(self._history.visible(caller), self._deps, caller), limit))

    def dismiss(self, id: str) -> None:
        """Put aside the gap that has the run `id`, until its subject is asked about again."""
        wanted, blobs = self.get(id).id, self._deps.blobs(DISMISSED)
        for refused in by_subject(self._history.visible(None)):
            if wanted in (ids := {run.id for run in refused}):
                for each in ids - blobs.listing().keys():
                    blobs.put(each, b"1")
                return
        raise NotFoundError(f"the run {id!r} is in no gap. `citewell runs --gaps` lists those that there are.")

    def rate(self, id: str, *, right: bool, note: str = "", expected: str = "", caller: Caller | None = None) -> Rating:
        """Mark one of your own answers right or wrong, in place of any earlier verdict."""
        return save_rating(self._deps.blobs(FEEDBACK), self._own(id, caller), right=right, note=note, expected=expected)

    def unrate(self, id: str, *, caller: Caller | None = None) -> None:
        """Take back a verdict. The owner can remove anyone's."""
        self._deps.blobs(FEEDBACK).delete(self.get(id, caller=caller).id)

    def feedback(self, *, caller: Caller | None = None) -> list[Feedback]:
        """Return the runs that have been rated, the latest verdict first."""
        views: dict[int, View] = {}
        stored = (body for id in self._deps.blobs(FEEDBACK).listing() for body in self._store.newest(caller, id=id))
        rated = ((run, self._history.rating(run)) for run in self._history.shown(map(from_json, stored), caller, views))
        found = (Feedback(run, rating) for run, rating in rated if rating)
        return sorted(found, key=lambda each: (each.rating.time, each.run.time), reverse=True)

    @takes_ask_options
    def rerun(self, id: str, **options: Unpack[AskOptions]) -> Rerun:
        """Ask a run's question again of today's version, with its caller, filters and model. That run is not stored."""
        caller = options.get("caller")
        run = self.get(id, caller=caller)
        like: AskOptions = {"strategy": run.strategy, "path": run.path, "since": run.since, "until": run.until}
        like["collection"] = run.collection
        if not options.get("model"):
            like |= {"model": run.model, "base_url": options.get("base_url") or run.base_url}
        given = {name: value for name, value in options.items() if value is not None}
        chat = ChatSession(self._deps, {**like, **given, "caller": caller or run.caller, "record": False})  # type: ignore[typeddict-item]
        chat.remember(from_json(body) for body in self._store.conversation(run.id, run.caller, before=True))
        after = chat.turn(stored_job(run.job) or run.question).answer
        return Rerun(run.answer, after, _substance(run.answer) != _substance(after))

    def report(self, id: str, path: str | Path, *, conversation: bool = False, caller: Caller | None = None) -> None:
        """Write a run to a .md, .html or .docx file. With `conversation`, write the whole of its conversation."""
        if not isinstance(path, str | Path):
            raise UsageError(f"a report goes to the path of a file, not {path!r}.")
        export.check_path(expanded(path), self._deps.folder)
        export.save(expanded(path), self._history.entries(id, conversation=conversation, caller=caller))

    def erase(self, id: str | None = None, *, caller: Caller | None = None) -> int:
        """Erase one run or conversation, or with no `id` all that are the caller's to erase. Return how many runs."""
        erased = self._store.erase(id, caller)
        if id is not None and not erased:
            raise NotFoundError(f"there is no run {id!r}. `citewell runs` lists those that there are.")
        self._history.sweep()
        return erased

    def list(self, *, caller: Caller | None = None, limit: int = 20) -> list[Run]:
        """Return the latest runs, newest first."""
        if limit < 1:
            raise UsageError(f"limit must be at least 1, not {limit}.")
        return list(islice(self._history.visible(caller), limit))

    def _own(self, id: str, caller: Caller | None) -> Run:
        run = self.get(id, caller=caller)
        if caller is None and run.caller:
            raise UsageError(f"the run {run.id} is {run.caller.name}'s, and only whoever asked can rate an answer.")
        return run


class RunHistory:
    """The access checks and upkeep behind `Runs`, which the server uses too."""

    def __init__(self, deps: AgentDeps) -> None:
        self._deps = deps
        self._store = deps.runs

    def get(self, id: str, *, caller: Caller | None) -> Run:
        for run in self.visible(caller, id=None if id == "last" else id):
            return run
        raise NotFoundError(f"there is no run {id!r}. `citewell runs` lists those that there are.")

    def rating(self, run: Run) -> Rating | None:
        return load_rating(self._deps.blobs(FEEDBACK), run.id)

    def sweep(self) -> None:
        """Erase what is kept about runs that have gone."""
        for blobs in map(self._deps.blobs, (FEEDBACK, DISMISSED, RECHECKED)):
            for id in blobs.listing():
                if not any(self._store.newest(None, id=id)):
                    blobs.delete(id)

    def entries(
        self, id: str, *, conversation: bool, caller: Caller | None, redact: Callable[[Answer], Answer] | None = None
    ) -> Sequence[ReportEntry]:
        if not conversation:
            run = self.get(id, caller=caller)
            earlier = map(from_json, self._store.conversation(run.id, run.caller, before=True)[-memory.TURNS :])
            return [*entries_of([*self.shown(earlier, caller, {}), run], redact)][-1:]
        named = next(self.visible(caller, None if id == "last" else id), None)
        id, whose = (named.conversation, named.caller) if named else (id, caller)
        runs = [from_json(body) for body in self._store.conversation(id, whose)]
        while runs and (page := self._store.conversation(runs[0].id, whose, before=True)):
            runs[:0] = map(from_json, page)
        if not (shown := [*self.shown(runs, caller, {})]):
            raise NotFoundError(f"you have no stored conversation {id!r}.")
        finished = [run for run in shown if run.answer.stop not in ("model_error", "cancelled")]
        return [*entries_of(finished or shown, redact)]

    def visible(self, caller: Caller | None, id: str | None = None) -> Iterator[Run]:
        return self.shown(map(from_json, self._store.newest(caller, id=id)), caller, {})

    def shown(self, runs: Iterable[Run], caller: Caller | None, views: dict[int, View]) -> Iterator[Run]:
        for run in runs:
            versions = run.answer.version, run.oldest_version
            if caller is not None:
                views |= {version: self._view_then(caller, version) for version in {*versions} - views.keys()}
            if caller is None or run.is_visible_in(*(views[version] for version in versions)):
                yield run

    def _view_then(self, caller: Caller, version: int) -> View:
        try:
            return self._deps.view(caller, version or None)
        except NotFoundError:  # A rebuild drops old versions, and keeps their runs.
            return self._deps.view(caller, None)


def _substance(answer: Answer) -> object:
    """Return what must differ for an answer to have changed. A refusal's nearest pages are no part of it."""
    return None if answer.abstained else (answer.text, [citation.source for citation in answer.citations])
