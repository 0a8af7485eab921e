"""Ask a suite's questions, with one model and strategy or with several."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from citewell.agent import AskOptions, Run
from citewell.agent.messages import one_line
from citewell.agent.options import takes_ask_options
from citewell.agent.tools.registry import TOOL_NAMES, added_tools
from citewell.errors import CitewellError, ModelError, UsageError
from citewell.evaluate.judge import Judge
from citewell.evaluate.prompting import chat_model
from citewell.evaluate.report import Report, summarise
from citewell.evaluate.retrieval import ExpectedSource, SourceResolver, score_search
from citewell.evaluate.scoring import Result, score_run
from citewell.evaluate.suite import Case, Suite, as_suite, did_you_mean
from citewell.library import Library, service_of
from citewell.models.chat import ChatModel
from citewell.progress import Progress
from citewell.text import counted

_FAILURES_AT_START = 3


@takes_ask_options
def run_suite(
    library: Library,
    suite: Suite | str | Path,
    *,
    k: int = 5,
    judge: str | ChatModel | None = None,
    judge_url: str | None = None,
    **options: Unpack[AskOptions],
) -> Report:
    """Ask each of a suite's questions with the options of `Library.ask`, and score the answers. No run is stored.

    Retrieval is scored on the first `k` hits. `judge` is a chat model, at `judge_url` if given, whose verdicts are
    reported as further metrics and decide no case.
    """
    return run_contenders(library, as_suite(suite), [options], k=k, judge=judge, judge_url=judge_url)[0]


def run_contenders(
    library: Library,
    suite: Suite,
    contenders: Sequence[AskOptions],
    *,
    k: int,
    judge: str | ChatModel | None,
    judge_url: str | None,
) -> list[Report]:
    """Interleave the contenders, so that a busy machine slows each alike and a cancelled run is still paired."""
    caller = contenders[0].get("caller")
    view = service_of(library).view(caller, contenders[0].get("at"))
    if not view.count():
        raise UsageError("there is nothing to evaluate: the folder is empty, or holds nothing that you can read.")
    # One version for all, even if the folder is synced meanwhile.
    runners = [_Runner(library, {**contender, "at": view.version, "record": False}) for contender in contenders]
    _require_not_indexed(suite, library, view.sources())
    expected = _expectations(suite, SourceResolver(view), {name for runner in runners for name in runner.tools})
    llm_judge = None if judge is None else Judge(chat_model(judge, judge_url))
    _ = service_of(library).index_models().reader  # Loading it is no part of the first question's latency.
    done = 0
    for case, places in zip(suite.cases, expected, strict=True):
        service_of(library).on_progress(Progress("Evaluating", done, len(suite.cases), "cases"))
        hits = library.search(case.question, k=k, caller=caller, at=view.version)
        retrieval = score_search(hits, places, k) if places else {}
        if not all(runner.ask(case, places, retrieval, llm_judge) for runner in runners):
            break
        done += 1
    service_of(library).on_progress(Progress("Evaluating", len(suite.cases), len(suite.cases), "cases"))
    if not done:
        raise CitewellError("cancelled before the first case was finished.")
    notes = [f"The cases were written by {suite.written_by.rstrip('.')}."] if suite.written_by else []
    notes += [f"Cancelled after {done} of {len(suite.cases)} cases."] if done < len(suite.cases) else []
    return [runner.report(done, k, [*notes, llm_judge.note] if llm_judge else notes) for runner in runners]


class _Runner:
    """One model and strategy."""

    def __init__(self, library: Library, options: AskOptions) -> None:
        if options.get("resume"):
            raise UsageError("each case is asked by itself, so a conversation cannot be resumed.")
        library.chat(**options)  # Validates the options before any question is asked.
        self._library, self._options = library, options
        self._model = getattr(options.get("model"), "name", options.get("model"))
        self._strategy = options.get("strategy", "auto")
        self._name = f"{self._model or 'built-in'} {self._strategy}"
        self._results: list[Result] = []
        self.tools = [tool.spec.name for tool in added_tools(options.get("tools", ()))]

    def ask(
        self, case: Case, places: Sequence[ExpectedSource], retrieval: dict[str, float], judge: Judge | None
    ) -> bool:
        """Score one case, and return False if it was cancelled."""
        chat = service_of(self._library).chat(**self._options)
        answer = chat.turn(case.question).answer
        if answer.stop == "cancelled":
            return False
        run: Run | None = next(iter(chat.runs), None)
        result = score_run(case, places, answer, run)
        result = replace(result, scores={**retrieval, **result.scores})
        self._results.append(judge.review(result, run) if judge else result)
        if len(self._results) == _FAILURES_AT_START:
            self._require_a_working_model()
        return True

    def report(self, cases: int, k: int, notes: Sequence[str]) -> Report:
        self._require_a_working_model()
        results = self._results[:cases]
        stops = [result.answer.stop for result in results]
        failures = {"failed": stops.count("model_error"), "ran out of budget": stops.count("out_of_budget")}
        own = [f"{self._name}: {counted(count, 'run')} {what}." for what, count in failures.items() if count]
        return Report(
            name=self._name,
            model=self._model if isinstance(self._model, str) else None,
            strategy=self._strategy,
            version=results[0].answer.version,
            k=k,
            metrics=summarise(results),
            notes=[*notes, *own],
            results=results,
        )

    def _require_a_working_model(self) -> None:
        if all(result.outcome == "error" for result in self._results):
            raise ModelError(f"every run of {self._name} failed: {self._results[-1].answer.steps[-1].reason}")


def _expectations(suite: Suite, places: SourceResolver, added: set[str]) -> list[list[ExpectedSource]]:
    """Return where each case's sources are, having checked every name before any question is asked."""
    tools = sorted({*TOOL_NAMES, *added})
    expected = []
    for case in suite.cases:
        try:
            for tool in (tool for tool in (*case.tools, *case.not_tools) if tool not in tools):
                advice = did_you_mean(tool, tools, f"The tools are: {', '.join(tools)}.")
                raise UsageError(f"there is no tool `{tool}`. {advice}")
            expected.append(list(dict.fromkeys(map(places.find, case.sources))))
        except UsageError as error:
            raise UsageError(f'{suite.path or "the suite"}, "{one_line(case.question, 60)}": {error}') from None
    return expected


def _require_not_indexed(suite: Suite, library: Library, sources: Sequence[str]) -> None:
    folder, path = library.folder, suite.path and suite.path.resolve()
    if path and path.is_relative_to(folder) and path.relative_to(folder).as_posix() in sources:
        raise UsageError(f"{suite.path} is in the folder, so it would answer its own questions. Move it out.")
