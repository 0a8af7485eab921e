"""Send one prompt to a chat model, for the judge and for drafting."""

import re
from importlib.resources import files

from citewell.errors import UsageError
from citewell.models.chat import ChatModel, Message, connect

_SECONDS = 180
_TAG = re.compile(r"<(?=\s*+/?\s*+(?:evidence|question|sentence|expected|answer|passage)\s*>)", re.I)


def chat_model(model: str | ChatModel, base_url: str | None) -> ChatModel:
    if not isinstance(model, str) and not hasattr(model, "complete"):
        raise UsageError(f"a chat model is a name such as 'ollama:NAME', not {model!r}.")
    return connect(model, base_url=base_url) if isinstance(model, str) else model


def complete_prompt(model: ChatModel, prompt: str, **data: str) -> str:
    """Return the reply to the prompt of that name. No piece of `data` can close the tags that it stands in."""
    template = (files("citewell.evaluate") / "prompts" / f"{prompt}.txt").read_text(encoding="utf-8")
    text = template.format(**{name: _TAG.sub("&lt;", value) for name, value in data.items()})
    return model.complete([Message("user", text.strip())], seconds=_SECONDS).message.text
