"""citewell's search as a smolagents tool."""

import inspect
from typing import Any, Unpack

from citewell.integrations.extras import requires_extra
from citewell.integrations.retrieval import DESCRIPTION, NAME, QUERY, LibraryOrFolder, Retrieval, RetrieverOptions

with requires_extra("smolagents", module="smolagents", package="smolagents"):
    from smolagents import Tool

__all__ = ["retriever_tool"]


def retriever_tool(
    library: LibraryOrFolder = None,
    *,
    name: str = NAME,
    description: str = DESCRIPTION,
    **options: Unpack[RetrieverOptions],
) -> Tool:
    """Return a tool that searches a Library, a folder or an `index` as `caller`.

    A model sees it under `name` and `description`, and gives it only a query. The options are as in `Retrieval`.
    A saved tool keeps its index and its caller.
    """
    retrieval = Retrieval(library, **options)
    # smolagents saves a class and forgets its instance, so the caller must be in a class of this tool's own.
    members = {
        "__module__": __name__,
        "__source__": inspect.getsource(CitewellRetriever),
        "name": name,
        "description": " ".join(description.split()),
        "inputs": {"query": {"type": "string", "description": QUERY}},
        "output_type": "string",
        "scope": retrieval.saved(),
        "setup": CitewellRetriever.setup,
        "forward": CitewellRetriever.forward,
    }
    tool = type(CitewellRetriever.__name__, (_IndexedWhenSaved,), members)()
    tool.retrieval = retrieval
    return tool


class CitewellRetriever:
    """The code that is saved. smolagents requires each method to stand alone."""

    scope: dict[str, Any]
    retrieval: Retrieval

    def setup(self) -> None:
        from citewell.integrations.retrieval import Retrieval

        if not hasattr(self, "retrieval"):
            self.retrieval = Retrieval.restored(self.scope)
        self.retrieval.open()
        self.is_initialized = True

    def forward(self, query: str) -> str:
        if not hasattr(self, "retrieval"):  # A remote executor calls no setup.
            self.setup()
        return self.retrieval.for_model(query)[0]


class _IndexedWhenSaved(Tool):  # type: ignore[misc]
    def to_dict(self) -> dict[str, Any]:
        self.setup()  # What is saved never makes an index.
        return dict(super().to_dict())
