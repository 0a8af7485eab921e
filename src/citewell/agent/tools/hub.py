"""An author's most downloaded models on the Hugging Face Hub."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from citewell.agent.tools.base import ToolEvidence, ToolResult
from citewell.models.chat.deadline import within
from citewell.models.chat.protocol import ToolSpec

if TYPE_CHECKING:
    from huggingface_hub import ModelInfo

MODELS = 5
MOST_SECONDS = 15.0


class Hub:
    outside = True
    spec = ToolSpec(
        "hub_stats",
        "Get the most downloaded models of a user or organisation on the Hugging Face Hub.",
        {
            "type": "object",
            "properties": {"author": {"type": "string", "description": "Their name on the Hub, such as google"}},
            "required": ["author"],
        },
    )

    def __init__(self, endpoint: str | None = None) -> None:
        self._endpoint = endpoint

    def run(self, arguments: Mapping[str, Any], *, seconds: float) -> ToolResult:
        from huggingface_hub import HfApi
        from huggingface_hub.errors import HfHubHTTPError

        author = arguments["author"].strip().removeprefix("@")
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,95}", author):
            return ToolResult(note="An author is one word of letters, digits and hyphens.", is_error=True)
        # With the owner's token, any caller could list the owner's private models.
        api = HfApi(endpoint=self._endpoint, token=False)
        try:
            listing = api.list_models(author=author, sort="downloads", limit=MODELS)
            models = within(min(seconds, MOST_SECONDS), lambda: list(listing))
        except HfHubHTTPError as error:
            return ToolResult(note=f"The Hub replied with status {error.response.status_code}.", is_error=True)
        if not models:
            return ToolResult(note=f"{author} has no public models. The name must be exact, capitals included.")
        models.sort(key=lambda model: -(model.downloads or 0))
        lines = [f"The most downloaded model by {author} is {models[0].id}.", *map(_line, models)]
        evidence = ToolEvidence(
            kind="tool",
            text="\n".join(lines),
            source="Hugging Face Hub",
            title=f"Most downloaded models by {author}",
            url=f"{api.endpoint}/{author}",
        )
        return ToolResult(evidence=(evidence,))


def _line(model: "ModelInfo") -> str:
    task = f" ({model.pipeline_tag})" if model.pipeline_tag else ""
    return (
        f"{model.id}{task} has {model.downloads or 0:,} downloads in the last 30 days and {model.likes or 0:,} likes."
    )
