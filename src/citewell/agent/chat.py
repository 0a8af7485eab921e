"""A conversation. A lone question is a conversation of one turn."""

import logging
import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

from citewell.agent.answer import Answer
from citewell.agent.budgets import budget_for
from citewell.agent.deps import AgentDeps
from citewell.agent.loop import Loop, Outcome
from citewell.agent.options import QUESTION_CHARACTERS, AskOptions, Options, checked_question, resolve_options
from citewell.agent.planners import strategies
from citewell.agent.planners.chat_model import ModelPlanner
from citewell.agent.planners.extractive.planner import BuiltinPlanner
from citewell.agent.planners.handover import RESEARCH, job_for_question
from citewell.agent.planners.jobs import Job, JobContext
from citewell.agent.planners.local import local_planner
from citewell.agent.planners.research import research_loop
from citewell.agent.planners.web_researcher import WebResearcher
from citewell.agent.postprocess import build_answer
from citewell.agent.postprocess.grid_citations import with_grid_cells
from citewell.agent.postprocess.upload_labels import with_uploads_named
from citewell.agent.protocol import State
from citewell.agent.render.stream import is_final_text
from citewell.agent.runs import memory, telemetry
from citewell.agent.runs.record import Run, tables_named
from citewell.agent.runs.stored_format import from_json, to_json
from citewell.agent.runs.trace import OnStep, OnText, Trace
from citewell.agent.tools.base import ToolEvidence
from citewell.agent.tools.basis import of_source
from citewell.agent.tools.registry import ToolContext, added_tools, tools_of_run
from citewell.agent.tools.views import run_views
from citewell.agent.types import Usage
from citewell.errors import NotFoundError, StoreError
from citewell.models.chat.protocol import ChatModel
from citewell.progress import OnProgress
from citewell.text import clean

_LATEST_RUNS = 100
_log = logging.getLogger("citewell")


class Chat:
    """A conversation with one caller, from `Library.chat`. A question may refer to earlier turns.

    Each question sees the folder and its access rules as they are when it is asked.
    """

    def __init__(self, session: "ChatSession") -> None:
        self._session = session
        self.id = session.id
        """Pass this as `resume` to go on with the conversation later."""

    def ask(self, question: str, *, on_step: OnStep | None = None, cancel: threading.Event | None = None) -> Answer:
        """Return a checked answer or a refusal. Once the run has started it does not raise: see `Answer.stop`.

        `on_step` and `cancel` take the place of the conversation's own, for this question.
        """
        return self._session.turn(question, on_step, cancel).answer


class ChatSession:
    """The workings of a `Chat`: chooses each turn's planner and tools, runs the loop, and stores the run."""

    def __init__(self, deps: AgentDeps, options: AskOptions) -> None:
        self._deps = deps
        self.options = resolve_options(options)
        self.model = _connect(self.options["model"], self.options["base_url"], deps.models.on_progress)
        self.verifier = _verifier(self.options, self.model, deps.models.on_progress)
        self._added = added_tools(self.options["tools"])
        self._store = deps.runs
        self._lock = threading.Lock()
        earlier = [] if self.options["resume"] is None else self._load(self.options["resume"])
        self.runs: list[Run] = []
        self.remember(earlier)
        self.id = earlier[0].conversation if earlier else _new_id()

    def turn(
        self,
        asked: str | Job,
        on_step: OnStep | None = None,
        cancel: threading.Event | None = None,
        on_text: OnText | None = None,
    ) -> Run:
        """Answer a question or do a job. Turns run one at a time."""
        options = self.options
        job = asked if isinstance(asked, Job) else None
        question = checked_question(asked.question if isinstance(asked, Job) else asked)
        with self._lock:
            trace = Trace(
                on_step or options["on_step"], options["approve"], cancel or options["cancel"] or threading.Event()
            )
            trace.on_text = on_text or options["on_text"]
            run = self._run(question, job, trace)
            self.remember([run])
            if options["record"]:
                self._save(run)
        return run

    def restore(self, exchanges: Sequence[tuple[str, str]]) -> None:
        """Rebuild the history from a client's transcript. A reply is not trusted: it only identifies a stored run."""
        caller = self.options["caller"]
        latest = map(from_json, islice(self._store.newest(caller), _LATEST_RUNS)) if exchanges else ()
        own = [run for run in latest if (run.caller is None) == (caller is None)]
        for question, reply in exchanges[-memory.TURNS :]:
            asked = clean(question[-QUESTION_CHARACTERS:]).strip()
            same = (run for run in own if run.question == asked and is_final_text(run.answer.to_markdown(), reply))
            if stored := next(same, None):
                self.id = stored.conversation
            if asked:
                self.remember([stored or memory.unanswered(asked, self.runs)])

    def _run(self, question: str, job: Job | None, trace: Trace) -> Run:
        started = time.monotonic()
        context = self._context(trace)
        chosen = job or job_for_question(question, self.runs, context)
        job = chosen if isinstance(chosen, Job) else None
        if chosen == RESEARCH:
            context = self._context(trace, research=True)
        loop = self._job_loop(question, job, context) if job else self._loop(question, context)
        attributes = {"agent.name": "citewell", "conversation.id": self.id}
        attributes |= telemetry.model_attributes(self.model.name if self.model else "citewell:built-in")
        with telemetry.span("invoke_agent", "citewell", attributes) as span:
            outcome = build_answer.with_superseded_sources(loop.run(), loop.state, self._deps.models)
            outcome = with_grid_cells(outcome, loop.state)
            usage = Usage(
                steps=loop.turns + trace.delegated_steps,
                searches=loop.tools.searches + trace.delegated_searches,
                input_tokens=trace.input_tokens,
                output_tokens=trace.output_tokens,
                seconds=round(time.monotonic() - started, 3),
            )
            answer = build_answer.to_answer(
                outcome, loop.state, steps=trace.steps, usage=usage, run_id=_new_id(), filters=self.options["filters"]
            )
            answer = self._deps.with_origins(answer)
            answer = with_uploads_named(answer, loop.state.view, self.options["caller"], self._deps.uploaders)
            telemetry.add_answer(span, question, answer)
        return replace(self._record(loop, outcome, answer), job=job.stored() if job else None)

    def _loop(self, question: str, context: JobContext) -> Loop:
        options, model, models, trace = context.options, context.model, context.models, context.trace
        views = context.views
        if local := model and local_planner(model, options, models, trace):
            model = None  # It calls the built-in planner's tools.
        view = views.readable
        history, kept = memory.recall(self.runs, view)
        strategy = strategies.choose(options, question, views.searched, model, follow_up=bool(history))
        tools = partial(
            tools_of_run,
            ToolContext(
                views=views,
                models=models,
                model=model,
                requested=options["tools"],
                search_once=strategy.search_once,
                all_passages=strategy.passages,
                original=self._deps.original,
                researcher=WebResearcher(model, models, trace, view) if model else None,
            ),
            self._added,
        )
        state = State(
            question=question, view=view, tools=tools(), budget=options["budget"], history=history, evidence=kept
        )
        state.min_confidence = options["min_confidence"]
        if model and strategy.name == "research":
            return research_loop(state, context, tools, self.verifier)
        planner = ModelPlanner(model, trace, opening=strategy.opening) if model else local or BuiltinPlanner(models)
        return Loop(
            planner,
            state,
            trace,
            models,
            checks=options["checks"],
            verifier=self.verifier,
            search_once=strategy.search_once,
            reflect=strategy.reflect,
        )

    def _job_loop(self, question: str, job: Job, context: JobContext) -> Loop:
        from citewell.models.chat.llama_cpp import LocalModel

        options, setup = context.options, job.set_up(context)
        if isinstance(context.model, LocalModel) and setup.tools:
            context.model.prepare()
        tools = {tool.spec.name: tool for tool in setup.tools}
        budget = setup.budget or options["budget"]
        state = State(question=question, view=context.views.readable, tools=tools, budget=budget)
        state.min_confidence = options["min_confidence"]
        if setup.sources:
            basis = tuple(map(of_source, setup.sources))
            state.evidence["job#0"] = ToolEvidence(kind="tool", id="job#0", text="", basis=basis)
        return Loop(
            setup.planner, state, context.trace, context.models, checks=options["checks"], verifier=self.verifier
        )

    def check_job(self, job: Job) -> None:
        """Raise the error that would keep the job from starting, without running it."""
        job.set_up(self._context(Trace()))

    def _context(self, trace: Trace, *, research: bool = False) -> JobContext:
        options = self.options.copy()
        options["budget"] = budget_for(options["budget"], self.model)
        if research:
            options["strategy"], options["routing"] = RESEARCH, None
        view_at = partial(self._deps.view, options["caller"])
        return JobContext(
            options=options,
            views=run_views(view_at(options["at"]), options["filters"]),
            view_at=view_at,
            versions=self._deps.versions,
            models=self._deps.models,
            model=self.model,
            trace=trace,
        )

    def _record(self, loop: Loop, outcome: Outcome, answer: Answer) -> Run:
        state, options = loop.state, self.options
        shown = {piece.id: piece for piece in (*build_answer.nearest(state), *state.near_misses)} | state.evidence
        return Run(
            id=answer.run_id,
            conversation=self.id,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            caller=options["caller"],
            question=state.question,
            standalone=loop.standalone,
            model=self.model.name if self.model else None,
            base_url=_without_secrets(options["base_url"]) if options["base_url"] else None,
            strategy=options["strategy"],
            answer=answer,
            claims=outcome.checked.claims if outcome.checked else (),
            evidence=tuple(replace(piece, passage=None) for piece in shown.values()),
            tables=tables_named(answer, state.view) if options["caller"] else (),
            **asdict(options["filters"]),
        )

    def remember(self, runs: Iterable[Run]) -> None:
        """Add turns to the history that a follow-up is read with."""
        turns = (run for run in runs if run.answer.stop not in ("model_error", "cancelled"))
        self.runs = [*self.runs, *turns][-memory.TURNS :]

    def _save(self, run: Run) -> None:
        try:
            self._store.add(run.id, run.conversation, run.caller, run.oldest_version, to_json(run))
        except StoreError as error:
            _log.warning("warning: the run was not stored: %s", error)

    def _load(self, id: str) -> list[Run]:
        """Return the latest turns of the caller's own conversation. Not even the owner can resume another's."""
        runs = [from_json(body) for body in self._store.conversation(id, self.options["caller"])]
        if not runs:
            raise NotFoundError(f"you have no stored conversation {id!r}. `citewell runs` lists those that you have.")
        return runs


def _connect(model: str | ChatModel | None, base_url: str | None, on_progress: OnProgress) -> ChatModel | None:
    if not isinstance(model, str):
        return model
    from citewell.models.chat import connect

    return connect(model, base_url=base_url, on_progress=on_progress)


def _verifier(options: Options, model: ChatModel | None, on_progress: OnProgress) -> ChatModel | None:
    """By default only a named server verifies: a local model is too slow, and a script has no turn to spare."""
    chosen = options["verifier"]
    provider = _provider(options["model"]) if isinstance(options["model"], str) else None
    if chosen is None:
        chosen = provider not in (None, "local")
    if isinstance(chosen, bool) or chosen == "off":
        return model if chosen is True else None
    if not isinstance(chosen, str):
        return chosen
    # One provider's key must not be sent to the address of another.
    return _connect(chosen, options["base_url"] if provider == _provider(chosen) else None, on_progress)


def _provider(name: str) -> str:
    return name.partition(":")[0].strip().lower()


def _without_secrets(url: str) -> str:
    parts = urlsplit(url if "://" in url else f"//{url}")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl().removeprefix("//")


def _new_id() -> str:
    return secrets.token_hex(5)
