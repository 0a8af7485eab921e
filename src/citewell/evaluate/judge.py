"""LLM-as-a-judge. Its verdicts are reported beside the checks in code, and decide no case."""

import re
from dataclasses import replace

from citewell.agent import Run
from citewell.errors import ModelError
from citewell.evaluate.prompting import complete_prompt
from citewell.evaluate.scoring import Result, sentences_by_stage
from citewell.models.chat import ChatModel

_EVIDENCE_CHARACTERS = 12_000
_VERDICT = re.compile(r"\W*(?i:(yes|no))\b|.*\b(YES|NO)\W*$", re.S)
_FAILURES = 3


class Judge:
    """A chat model as judge. It counts the verdicts that it could not get, so that a report can say so."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self._verdicts: dict[tuple[str, ...], bool | None] = {}
        self._failures: list[ModelError] = []

    @property
    def note(self) -> str:
        missing = sum(verdict is None for verdict in self._verdicts.values())
        cause = f" ({self._failures[-1]})" if self._failures else ""
        lack = f" It gave no yes or no for {missing} of {len(self._verdicts)} prompts{cause}." if missing else ""
        return f"The judge is {self._model.name}.{lack}"

    def review(self, result: Result, run: Run | None) -> Result:
        """Return `result` with the judge's scores added."""
        if run is None:
            return result
        case, answer, evidence = result.case, result.answer, self._evidence(run)
        verdicts = {
            f"judged_{name}": [
                self._agrees("faithful", evidence=evidence, question=case.question, sentence=text) for text, _ in said
            ]
            for name, said in sentences_by_stage(answer, run).items()
        }
        if case.facts:
            facts = "\n".join(f"- {' or '.join(ways)}" for ways in case.wordings)
            verdicts["judged_correct"] = [
                not answer.abstained
                and self._agrees("correct", question=case.question, facts=facts, answer=answer.text)
            ]
        given = {name: [each for each in listed if each is not None] for name, listed in verdicts.items()}
        scores = {name: sum(listed) / len(listed) for name, listed in given.items() if listed}
        return replace(result, scores={**result.scores, **scores})

    def _evidence(self, run: Run) -> str:
        """Return what the run was shown, with what it cited first in case not all of it fits."""
        found = {id for step in run.answer.steps for id in step.found}
        cited = {id for step in run.answer.steps if step.kind == "draft" for id in step.found}
        pieces = sorted((piece for piece in run.evidence if piece.id in found), key=lambda piece: piece.id not in cited)
        text = "\n\n".join(f"{piece.section or piece.title}\n{piece.text}" for piece in pieces)
        return text[: min(_EVIDENCE_CHARACTERS, 2 * self._model.window)]

    def _agrees(self, prompt: str, **data: str) -> bool | None:
        key = (prompt, *data.values())
        if key not in self._verdicts:
            verdict = _VERDICT.match(self._reply(prompt, data))
            self._verdicts[key] = (verdict[1] or verdict[2]).lower() == "yes" if verdict else None
        return self._verdicts[key]

    def _reply(self, prompt: str, data: dict[str, str]) -> str:
        """A judge that never worked stops the evaluation at once. One that fails later does not lose it."""
        try:
            return "" if len(self._failures) >= _FAILURES else complete_prompt(self._model, prompt, **data)
        except ModelError as error:
            if not self._verdicts:
                raise ModelError(f"the judge failed: {error}") from error
            self._failures.append(error)
            return ""
