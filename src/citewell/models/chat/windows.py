"""Find an OpenAI-compatible server's context window. The API has no field for it, so each server has its own."""

from typing import Any

from citewell.models.chat.api import ModelInfo, count, dig
from citewell.models.chat.ollama import configured_window, trained_window
from citewell.models.chat.server import Server

OLLAMA_SMALLEST_DEFAULT = 4096


def find_window(server: Server, deadline: float, *, loaded: bool) -> ModelInfo:
    """Return what the server tells. `loaded` says that it has replied, so the model is in memory as we asked for it."""
    listed = _entry(server.look_up(f"{server.base_url}/models", deadline), server.model)
    if window := listed_window(listed):
        return ModelInfo(window)
    if dig(listed, "owned_by") == "llamacpp":
        return ModelInfo(count(dig(server.look_up("/props", deadline), "default_generation_settings", "n_ctx")) or None)
    if shown := show_if_ollama(server, deadline):
        running = _entry(server.look_up("/api/ps", deadline), server.model) if loaded else None
        expected = configured_window(shown) or OLLAMA_SMALLEST_DEFAULT
        window = count(dig(running, "context_length")) or min(expected, trained_window(shown) or expected)
        return ModelInfo(window, provisional=not loaded)
    in_lm_studio = _entry(server.look_up("/api/v0/models", deadline), server.model)
    window = count(dig(in_lm_studio, "loaded_context_length"))
    return ModelInfo(window or None, provisional=bool(in_lm_studio) and not window and not loaded)


def listed_window(entry: Any) -> int:
    """Return the window in an entry of `/models`, or 0. A router may pick any of its providers, so the least counts."""
    providers = dig(entry, "providers")
    entries = [entry, *providers] if isinstance(providers, list) else [entry]
    fields = ("max_model_len", "context_length", "context_window", "max_context_length")
    return min((size for each in entries for field in fields if (size := count(dig(each, field)))), default=0)


def show_if_ollama(server: Server, deadline: float) -> Any:
    """Return Ollama's description of the model if that is what the server is, else None."""
    if not dig(server.look_up("/api/version", deadline), "version"):
        return None
    shown = server.look_up("/api/show", deadline, {"model": server.model})
    return shown if dig(shown, "model_info") else None


def _entry(listing: Any, model: str) -> Any:
    entries = listing if isinstance(listing, list) else dig(listing, "data") or dig(listing, "models")
    if not isinstance(entries, list):
        return None
    # Ollama adds a tag to a bare name, and the Hugging Face router takes a provider after one.
    for name in (model, f"{model}:latest", model.rpartition(":")[0]):
        for entry in entries:
            if name in (dig(entry, "id"), dig(entry, "name")):
                return entry
    # llama.cpp serves its one model under any name.
    return entries[0] if len(entries) == 1 and dig(entries[0], "owned_by") == "llamacpp" else None
