"""A chat model in this process, run by llama.cpp. It needs the `local` extra, and no server, key or torch."""

import atexit
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from citewell.errors import ModelError, UsageError
from citewell.models.chat.api import ModelInfo, count, dig
from citewell.models.chat.arguments import encodable
from citewell.models.chat.failures import TooLongError
from citewell.models.chat.model import ServedModel
from citewell.models.chat.protocol import ChatModel, Message, Reply, ToolSpec
from citewell.models.local import files
from citewell.progress import OnProgress, silent
from citewell.settings import cores

WINDOW = 4096

_BATCH = 64
"""The prefill batch, in tokens. The deadline is checked between batches."""
_TIMED_OUT = "the local model did not reply in time. Allow more seconds, or use a smaller model."
_busy, _exiting = threading.Lock(), threading.Event()


class LocalModel(ServedModel):
    """A local chat model. Its weights are loaded when it first replies, and once for the whole process."""

    def __init__(self, name: str, on_progress: OnProgress = silent) -> None:
        if not files.is_installed():
            raise UsageError("a local model needs citewell's `local` extra. Run `pip install xllamacpp gguf`.")
        source = files.source_of(name)
        self.prepare = cache(lambda: files.prepare(source, on_progress))
        """Returns its file, which the first call may download and convert."""
        self._llama = _LlamaCpp(self.prepare)
        super().__init__(f"local:{source}", self._llama)

    def constrained(self, grammar: str, *, longest_reply: int) -> ChatModel:
        """Return the same model, able to write only what a GBNF `grammar` allows."""
        return ServedModel(self.name, replace(self._llama, grammar=grammar, longest_reply=longest_reply))


@dataclass(slots=True)
class _LlamaCpp:
    file: Callable[[], Path]
    grammar: str = ""
    longest_reply: int = 1024
    window: int = WINDOW
    append_only: bool = False

    def describe(self, deadline: float, *, window: int | None) -> ModelInfo:
        self.window = window or WINDOW
        return ModelInfo(self.window, tools=False, longest_reply=self.longest_reply, images=False)

    def send(self, messages: Sequence[Message], tools: Sequence[ToolSpec], *, limit: int, deadline: float) -> Reply:
        # Chat templates mark turns with tokens such as <|im_start|>, which a document must not be able to write.
        turns = [{"role": each.role, "content": encodable(each.text).replace("<|", "< |")} for each in messages]
        request = {
            "messages": turns,
            "max_tokens": limit,
            "temperature": 0,
            "cache_prompt": True,
            "chat_template_kwargs": {"enable_thinking": False},
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,
            **({"grammar": self.grammar} if self.grammar else {}),
        }
        chunks: list[Any] = []

        def is_late() -> bool:
            return _exiting.is_set() or time.monotonic() >= deadline

        def take(chunk: Any) -> bool:
            chunks.extend(chunk if isinstance(chunk, list) else [chunk])
            return is_late()

        file = self.file()
        with _busy:
            if not is_late():
                _server(file, self.window).handle_chat_completions(request, take)
        return _parse_reply(chunks)


@atexit.register
def _stop_replying() -> None:
    """A process that exits while llama.cpp is at work crashes, so a reply that nobody waits for is ended first."""
    _exiting.set()
    with _busy:
        _server.cache_clear()  # Freeing a server waits for the batch that it is still reading.


@cache
def _server(file: Path, window: int) -> Any:
    import xllamacpp

    options = xllamacpp.CommonParams()
    options.model.path = str(file)
    options.n_ctx, options.n_parallel, options.n_batch, options.n_ubatch = window, 1, _BATCH, _BATCH
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = cores()
    options.warmup, options.verbosity, options.cache_ram_mib = False, -1, 0
    # It always opens a loopback port. Requests go past it, so nobody is given the key or the path of any route.
    options.api_keys, options.api_prefix, options.ui = [secrets.token_hex(32)], f"/{secrets.token_hex(32)}", False
    try:
        return xllamacpp.Server(options)
    except RuntimeError:
        raise ModelError(f"llama.cpp cannot load {file}. It may be cut short, or too large for the memory.") from None


def _parse_reply(chunks: Sequence[Any]) -> Reply:
    for chunk in chunks:
        if "choices" not in chunk:
            error = chunk.get("error", chunk)
            if error.get("type") == "exceed_context_size_error":
                raise TooLongError(
                    "the prompt is too long for the local model. Raise CITEWELL_WINDOW.", count(error.get("n_ctx"))
                )
            raise ModelError(f"the local model failed: {' '.join(str(error.get('message')).split())[:240]}")
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    if not (end := next((choice["finish_reason"] for choice in choices if choice.get("finish_reason")), None)):
        raise ModelError(_TIMED_OUT)
    text, usage = "".join(dig(choice, "delta", "content") or "" for choice in choices), chunks[-1].get("usage")
    used = count(dig(usage, "prompt_tokens")), count(dig(usage, "completion_tokens"))
    return Reply(Message("assistant", text), *used, cut_short=end == "length")
