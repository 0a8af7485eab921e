"""citewell's search as a LangChain retriever, and as a tool for LangChain's and LangGraph's agents."""

import asyncio
from typing import Annotated, Any, Unpack

from citewell.errors import UsageError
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
from citewell.types import Hit

with requires_extra("langchain", module="langchain_core", package="langchain"):
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.tools import BaseTool, StructuredTool, ToolException

__all__ = ["retriever", "retriever_tool"]


def retriever(library: LibraryOrFolder = None, **options: Unpack[RetrieverOptions]) -> BaseRetriever:
    """Return a retriever that searches a Library, a folder or an `index` as `caller`.

    Each `Document` has its source, place and score as metadata. The options are as in `Retrieval`.
    """
    return CitewellRetriever(retrieval=Retrieval(library, **options))


def retriever_tool(
    library: LibraryOrFolder = None,
    *,
    name: str = NAME,
    description: str = DESCRIPTION,
    **options: Unpack[RetrieverOptions],
) -> BaseTool:
    """Return a tool that searches a Library, a folder or an `index` as `caller`. Its artifact is the documents.

    A model sees it under `name` and `description`, and gives it only a query. The options are as in `Retrieval`.
    """
    retrieval = Retrieval(library, **options)

    def search(query: Annotated[str, QUERY]) -> tuple[str, list[Document]]:
        try:
            text, hits = retrieval.for_model(query)
        except UsageError as error:  # The model may be able to mend it. Any other error ends the run.
            raise ToolException(str(error)) from error
        return text, list(map(_document, hits))

    return StructuredTool.from_function(
        search, name=name, description=description, response_format="content_and_artifact", handle_tool_error=True
    )


class CitewellRetriever(BaseRetriever):
    retrieval: Retrieval

    def _get_relevant_documents(self, query: str, *, run_manager: Any, k: int | None = None) -> list[Document]:
        return list(map(_document, self.retrieval.hits(query, k)))

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, k: int | None = None) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, run_manager=run_manager, k=k)


def _document(hit: Hit) -> Document:
    return Document(hit.text, id=hit.id, metadata=metadata(hit) | {"score": hit.score})
