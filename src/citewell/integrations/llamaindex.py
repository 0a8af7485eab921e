"""citewell's search as a LlamaIndex retriever, and as a tool for its agents."""

import asyncio
from typing import Annotated, Unpack

from citewell.integrations.extras import requires_extra
from citewell.integrations.retrieval import (
    DESCRIPTION,
    NAME,
    QUERY,
    LibraryOrFolder,
    Retrieval,
    RetrieverOptions,
    metadata,
)

with requires_extra("llamaindex", module="llama_index", package="llama-index-core"):
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
    from llama_index.core.tools import FunctionTool

__all__ = ["retriever", "retriever_tool"]


def retriever(library: LibraryOrFolder = None, **options: Unpack[RetrieverOptions]) -> BaseRetriever:
    """Return a retriever that searches a Library, a folder or an `index` as `caller`.

    Each node has its source and place as metadata. The options are as in `Retrieval`.
    """
    return CitewellRetriever(Retrieval(library, **options))


def retriever_tool(
    library: LibraryOrFolder = None,
    *,
    name: str = NAME,
    description: str = DESCRIPTION,
    **options: Unpack[RetrieverOptions],
) -> FunctionTool:
    """Return a tool that searches a Library, a folder or an `index` as `caller`.

    A model sees it under `name` and `description`, and gives it only a query. The options are as in `Retrieval`.
    """
    retrieval = Retrieval(library, **options)

    # LlamaIndex's own RetrieverTool would search for "input is ...", and say nothing when nothing matches.
    def search(query: Annotated[str, QUERY]) -> str:
        return retrieval.for_model(query)[0]

    return FunctionTool.from_defaults(search, name=name, description=description)


class CitewellRetriever(BaseRetriever):
    def __init__(self, retrieval: Retrieval) -> None:
        super().__init__()
        self._retrieval = retrieval

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [
            NodeWithScore(node=TextNode(id_=hit.id, text=hit.text, metadata=metadata(hit)), score=hit.score)
            for hit in self._retrieval.hits(query_bundle.query_str)
        ]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)
