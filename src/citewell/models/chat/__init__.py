"""Chat models. `connect` returns one; `protocol.py` says what it can do."""

from citewell.errors import UsageError
from citewell.models.chat.protocol import ChatModel, ContextOverflowError, Message, Reply, ToolCall, ToolSpec
from citewell.progress import OnProgress, silent

__all__ = ["ChatModel", "ContextOverflowError", "Message", "Reply", "ToolCall", "ToolSpec", "connect"]


def connect(model: str, *, base_url: str | None = None, on_progress: OnProgress = silent) -> ChatModel:
    """Return the chat model named `local`, `ollama:NAME`, `openai:NAME`, `anthropic:NAME` or `hf:NAME`.

    `base_url` replaces the provider's own address. Nothing is sent until the model is used.
    """
    from citewell.models.chat.address import PROVIDERS, locate
    from citewell.models.chat.anthropic import AnthropicApi
    from citewell.models.chat.llama_cpp import LocalModel
    from citewell.models.chat.model import ServedModel
    from citewell.models.chat.ollama import OllamaApi
    from citewell.models.chat.openai import OpenAiApi
    from citewell.models.chat.server import Server
    from citewell.models.local import is_local

    if is_local(model):
        return LocalModel(model, on_progress)
    provider, _, name = (part.strip() for part in model.partition(":"))
    provider = provider.lower()
    if provider not in PROVIDERS or not name or name.startswith("//"):
        # The value is not repeated: it may be an address with a key in it.
        raise UsageError(
            "name the model as local, ollama:NAME, openai:NAME, anthropic:NAME or hf:NAME. "
            "For any other compatible server, use openai:NAME with --base-url."
        )
    server = Server(locate(provider, base_url), name)
    if provider == "ollama":
        return ServedModel(f"{provider}:{name}", OllamaApi(server))
    return ServedModel(f"{provider}:{name}", AnthropicApi(server) if provider == "anthropic" else OpenAiApi(server))
