"""Score one run against its case."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from citewell.agent import Answer, Run, Step
from citewell.agent.tools.documents import READ_ALL, SEARCH
from citewell.agent.tools.registry import RESEARCH, SEARCHES
from citewell.agent.tools.tables import SQL
from citewell.evaluate.facts import leads_with_another, states
from citewell.evaluate.retrieval import ExpectedSource
from citewell.evaluate.suite import Case

Outcome = Literal["right", "wrong", "refused", "error"]
Sentences = Sequence[tuple[str, bool]]
"""Sentences, each with whether the gate found evidence for it."""

_TOOL_ALIASES = {RESEARCH: "web", "hub_stats": "hub"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """One case's answer, outcome and scores."""

    case: Case
    type: str
    outcome: Outcome
    passed: bool
    faults: tuple[str, ...]
    """Why it did not pass."""
    scores: Mapping[str, float]
    """What it adds to each metric that applies to it."""
    answer: Answer


def score_run(case: Case, expected: Sequence[ExpectedSource], answer: Answer, run: Run | None) -> Result:
    """Return the result. A run that failed leaves only its `answer`."""
    cites = any(place.holds(cited.source, cited.id) for place in expected for cited in answer.citations)
    miscited = ["it cites none of the expected sources"] if expected and not cites and not answer.abstained else []
    outcome, faults = _outcome(case, answer)
    if miscited and not case.facts:
        outcome = "wrong"
    misused = _misused_tools(case, answer.steps)
    faults += miscited + misused
    scores = {"passed": not faults, "wrong": outcome == "wrong", **_costs(answer), **_faithfulness(answer, run)}
    if case.refuse:
        scores["refused_unanswerable"] = outcome == "refused" and _searched(answer.steps)
    else:
        scores["refused_answerable"] = outcome == "refused"
    if case.facts or case.sources:
        scores["correct"] = outcome == "right"
    if expected:
        found = {id for step in answer.steps for id in step.found}
        seen = [piece for piece in run.evidence if piece.id in found] if run else []
        scores["sources_seen"] = sum(any(p.holds(e.source, e.id) for e in seen) for p in expected) / len(expected)
    if case.tools or case.not_tools:
        scores["tools"] = not misused
    if not case.refuse and len(searches := _searches(answer.steps)) > 1:
        later = {id for step in searches[1:] for id in step.found} - set(searches[0].found)
        scores["rewording_helped"] = outcome == "right" and any(cited.id in later for cited in answer.citations)
    return Result(
        case=case,
        type=case.shown_type,
        outcome=outcome,
        passed=not faults,
        faults=tuple(faults),
        scores={name: float(value) for name, value in scores.items()},
        answer=answer,
    )


def sentences_by_stage(answer: Answer, run: Run | None) -> dict[str, Sentences]:
    """Return the sentences of the first draft and of the answer as shown, under the names of their metrics."""
    drafts = [step for step in answer.steps if step.agent is None and (step.passed or step.rejected)]
    if not any(step.found or step.rejected for step in drafts):  # A greeting, or no draft at all.
        return {}
    first = [(text, bool(ids)) for text, ids in drafts[0].passed] + [(text, False) for text, _ in drafts[0].rejected]
    shown = [(claim.text, bool(claim.supports)) for claim in run.claims] if run and not answer.abstained else []
    return {name: said for name, said in (("faithful_draft", first), ("faithful", shown)) if said}


def _outcome(case: Case, answer: Answer) -> tuple[Outcome, list[str]]:
    if answer.stop == "model_error":
        return "error", [f"the run failed: {answer.steps[-1].reason}"]
    if answer.abstained and case.refuse:
        return "refused", [] if _searched(answer.steps) else ["it refused without searching"]
    if answer.abstained:
        return "refused", [f"it refused ({answer.stop})"]
    if case.refuse:
        return "wrong", ["it answered, and should have refused"]
    faults = [f'it lacks "{ways[0]}"' for ways in case.wordings if not any(states(answer.text, way) for way in ways)]
    if not faults and len(case.facts) == 1 and leads_with_another(answer.short, case.wordings[0]):
        faults.append(f'it leads with "{answer.short}"')
    faults += [f'it says "{fact}"' for fact in case.not_facts if states(answer.text, fact)]
    return "wrong" if faults else "right", faults


def _misused_tools(case: Case, steps: Sequence[Step]) -> list[str]:
    """A required tool must have worked. A forbidden one counts even if the call was refused."""
    tried = _tool_names(steps)
    used = _tool_names([step for step in steps if not step.failed])
    unused = [f"it did not use {tool}" for tool in case.tools if tool not in used]
    return unused + [f"it used {tool}" for tool in case.not_tools if tool in tried]


def _tool_names(steps: Sequence[Step]) -> Collection[str | None]:
    names = {step.tool for step in steps}
    return names | {_TOOL_ALIASES[name] for name in names if name in _TOOL_ALIASES}


def _searched(steps: Sequence[Step]) -> bool:
    return any(step.tool in (SEARCH, READ_ALL, SQL) and not step.failed for step in steps)


def _searches(steps: Sequence[Step]) -> list[Step]:
    """Return the searches that were run, without repeats."""
    made = [step for step in steps if step.tool in SEARCHES and not step.failed and step.agent is None]
    return list({repr(step.arguments): step for step in made}.values())


def _costs(answer: Answer) -> dict[str, float]:
    usage = answer.usage
    return {
        "searches": usage.searches,
        "seconds": usage.seconds,
        "slow_seconds": usage.seconds,
        "tokens": usage.input_tokens + usage.output_tokens,
    }


def _faithfulness(answer: Answer, run: Run | None) -> dict[str, float]:
    return {name: sum(ok for _, ok in said) / len(said) for name, said in sentences_by_stage(answer, run).items()}
