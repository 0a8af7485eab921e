"""The built-in reader: a small instruction-tuned T5."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from citewell.models.prepare import Card
from citewell.models.protocols import ReaderOutput
from citewell.models.runtime import ctranslate2
from citewell.models.tokens import Tokenizer
from citewell.settings import cores

LONGEST_PROMPT = 1024
_BATCH_TOKENS = 768


class Reader:
    """Greedy decoding, with the log-probabilities of chosen first words."""

    def __init__(self, name: str, directory: Path, card: Card) -> None:
        self.name = name
        self._tokenizer = Tokenizer(directory / "tokenizer.json")
        self._network = ctranslate2().Translator(str(directory), compute_type="int8", intra_threads=cores())

    def count(self, text: str) -> int:
        """Return the number of tokens in `text`."""
        return len(self._tokenizer.encode(text))

    def read(
        self, prompts: Sequence[str], *, max_tokens: int = 32, forbid: Sequence[str] = (), watch: Sequence[str] = ()
    ) -> list[ReaderOutput]:
        """Reply to each prompt, never beginning with a word in `forbid`.

        Words are told apart by their first token. A prompt past LONGEST_PROMPT tokens loses its middle. A reply that
        would have begun with a forbidden word costs a second pass, since the runtime hides suppressed logits.
        """
        first_ids = {word: self._first_id(word) for word in (*forbid, *watch)}
        suppressed = {str(self._first_id(form)) for word in forbid for form in (word, word.capitalize())}
        inputs = [self._tokens(prompt) for prompt in prompts]
        results = self._decode(inputs, max_tokens, return_logits_vocab=bool(first_ids))
        log_probs = [_first_log_probs(result, first_ids) for result in results]
        if again := [at for at, result in enumerate(results) if suppressed.intersection(result.hypotheses[0][:1])]:
            redone = self._decode(
                [inputs[at] for at in again], max_tokens, suppress_sequences=[[id] for id in suppressed]
            )
            for at, result in zip(again, redone, strict=True):
                results[at] = result
        return [
            ReaderOutput(self._tokenizer.decode(list(map(int, result.hypotheses[0]))).strip(), result.scores[0], first)
            for result, first in zip(results, log_probs, strict=True)
        ]

    def likelihood(self, prompt: str, reply: str) -> float:
        """Return the log-probability that `reply` would be the reply to `prompt`."""
        (scored,) = self._network.score_batch([self._tokens(prompt)], [self._tokens(reply)[:-1]], max_input_length=0)
        return float(sum(scored.log_probs))

    def _decode(self, inputs: list[list[str]], max_tokens: int, **options: Any) -> list[Any]:
        results = self._network.translate_batch(
            inputs,
            beam_size=1,
            batch_type="tokens",
            max_batch_size=_BATCH_TOKENS,
            max_input_length=0,
            max_decoding_length=max_tokens,
            return_scores=True,
            **options,
        )
        return list(results)

    def _tokens(self, prompt: str) -> list[str]:
        ids = self._tokenizer.encode(prompt) + self._tokenizer.closing
        if len(ids) > LONGEST_PROMPT:
            ids = ids[: LONGEST_PROMPT * 3 // 4] + ids[-LONGEST_PROMPT // 4 :]
        return list(map(str, ids))

    def _first_id(self, word: str) -> int:
        ids = self._tokenizer.encode(word)
        return next((id for id in ids if self._tokenizer.decode([id]).strip()), ids[0])


def _first_log_probs(result: Any, first_ids: dict[str, int]) -> dict[str, float]:
    if not first_ids:
        return {}
    logits = np.array(result.logits[0][0], dtype=np.float64)
    total = logits.max() + np.log(np.exp(logits - logits.max()).sum())
    return {word: float(logits[id] - total) for word, id in first_ids.items()}
