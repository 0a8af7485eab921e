"""Sources: their names, text, pages and original files, the tables among them, and uploads."""

import asyncio
import threading
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated

import anyio
from fastapi import APIRouter, Query, Request
from starlette.datastructures import UploadFile
from starlette.responses import Response

from citewell.described_tables import DescribedTable
from citewell.errors import NotFoundError, UsageError
from citewell.sandbox import pdf_page
from citewell.server.context import CurrentRequest, RequestContext
from citewell.server.errors import Problem, retry_later
from citewell.server.replies import DOWNLOAD, attachment, json_response
from citewell.server.routes.parameters import (
    LARGEST_NUMBER,
    Offset,
)
from citewell.store.uploads import is_upload, prefix_of
from citewell.store.view import View
from citewell.sync.embedder import FOREGROUND_SECONDS
from citewell.sync.uploads import LARGEST_UPLOAD, source_for

LONGEST_EXCERPT = 200_000

router = APIRouter(prefix="/api")
Source = Annotated[str, Query(max_length=4096, description="As a hit or a citation gives it.")]
At = Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER, description="The version, such as an answer's.")]

_FILE = {"type": "string", "format": "binary"}
_FORM = {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}}


@dataclass(frozen=True, slots=True)
class Document:
    source: str
    name: str
    upload: bool
    own: bool
    """Whether it is an upload of yours. Only the owner sees anyone else's."""
    pending: bool = False
    """Whether it is still being read, or is found only by keywords until it is embedded."""


@dataclass(frozen=True, slots=True)
class Documents:
    total: int
    documents: list[Document]
    folders: list[str]
    """The first of those that match and hold something."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Excerpt:
    """A span of a source's text, with the text around it. Offsets count code points."""

    source: str
    version: int
    length: int
    start: int
    end: int
    before: str
    marked: str
    after: str
    page: int | None
    original: bool


@router.get("/documents", response_model=Documents)
async def documents(
    context: CurrentRequest,
    q: Annotated[str, Query(max_length=1000, description="A part of the path.")] = "",
    uploads: Annotated[bool, Query(description="List only uploads.")] = False,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> Response:
    """List the sources that you may see."""

    def work() -> Documents:
        pending, part = set(context.library.pending(caller=context.caller)), q.casefold()
        sources = sorted(pending.union(context.library.sources(caller=context.caller)))
        chosen = [each for each in sources if part in _path(each).casefold() and (is_upload(each) or not uploads)]
        folders = {parent.as_posix() for each in chosen for parent in PurePosixPath(_path(each)).parents[:-1]}
        return Documents(
            len(chosen),
            [_document(source, context, source in pending) for source in chosen[offset : offset + limit]],
            sorted(folder for folder in folders if part in folder.casefold())[:limit],
        )

    return await context.json(work)


@router.get("/documents/text", response_model=Excerpt)
async def text(
    context: CurrentRequest,
    source: Source,
    at: At = None,
    start: Offset = 0,
    end: Offset = 0,
    passage: Annotated[str | None, Query(max_length=500, description="A hit's id, in place of a span.")] = None,
    margin: Annotated[
        int, Query(alias="context", ge=0, le=LONGEST_EXCERPT, description="Characters on each side.")
    ] = 20_000,
) -> Response:
    """Return a source's text around a citation's span or a hit, or else its beginning."""

    def work() -> Excerpt:
        view = context.view(at)
        whole = view.read(source)
        first, last, page = (start, end, None) if passage is None else _span_of(view, source, passage)
        first = min(first, len(whole))
        last = min(max(first, last), len(whole), first + LONGEST_EXCERPT)
        return Excerpt(
            source=source,
            version=view.version,
            length=len(whole),
            start=first,
            end=last,
            before=whole[max(first - margin, 0) : first],
            marked=whole[first:last],
            after=whole[last : last + margin],
            page=page,
            original=view.original(source) is not None,
        )

    return await context.json(work)


@router.get("/documents/page", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def page(
    context: CurrentRequest,
    source: Source,
    page: Annotated[int, Query(ge=1, le=LARGEST_NUMBER)] = 1,
    at: At = None,
    start: Offset = 0,
    end: Offset = 0,
) -> Response:
    """Draw a PDF's page, with a span's words highlighted. The header X-Pages has the number of pages."""

    def work() -> Response:
        content, view = context.library.original(source, caller=context.caller), context.view(at)
        if not source.lower().endswith(".pdf"):
            raise UsageError("only a PDF has pages to draw. Ask for this source's text.")
        if at and view.original(source) is None:
            raise UsageError("the file has changed since that version. Ask for its text, or leave out `at`.")
        png, pages = pdf_page.draw(content, page, view.read(source)[start:end] if start < end else "")
        return Response(png, headers={"X-Pages": str(pages)}, media_type="image/png")

    return await context.queue(work, context.queues.downloads)


@router.get("/documents/original", response_class=Response, responses=DOWNLOAD)
async def original(context: CurrentRequest, source: Source) -> Response:
    """Download a source's file as it was indexed, if you may see all of it."""
    content = await context.queue(
        lambda: context.library.original(source, caller=context.caller), context.queues.downloads
    )
    return attachment(_document(source, context).name, content)


@router.get("/tables", response_model=list[DescribedTable])
async def tables(context: CurrentRequest, at: At = None) -> Response:
    """Describe each table, over the rows that you may read."""
    return await context.json(lambda: context.library.tables(caller=context.caller, at=at))


@router.post(
    "/uploads",
    status_code=201,
    response_model=Document,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
async def upload(
    context: CurrentRequest,
    request: Request,
    replace: Annotated[bool, Query(description="If false, a name that you have used already is a 409.")] = True,
) -> Response:
    """Add a file that only you and the library's owner can see. One of the same name is replaced.

    A large one is embedded after the reply, and is `pending` until then. Hanging up before the reply takes it back.
    """
    background_sync = context.server.background_sync
    if background_sync.in_first_sync and background_sync.reading:
        raise retry_later(503, "the folder is being indexed. Upload the file when that has finished.", 30)
    # The body is read in its turn, so that few are in memory at once.
    async with context.queues.uploads.turn(context.identity.name):
        name, content = await _file_in(request)
        if not replace:
            await context.queue(lambda: _require_new(context, name, len(content)))
        cancel = threading.Event()
        hung_up = asyncio.create_task(_set_on_disconnect(request, cancel))
        try:
            document = await anyio.to_thread.run_sync(_add, context, name, content, cancel)
        finally:
            cancel.set()
            hung_up.cancel()
    return json_response(document, 201)


@router.delete("/uploads", status_code=204)
async def remove_upload(context: CurrentRequest, source: Source) -> None:
    """Take out one of your uploads."""
    await context.queue(lambda: context.library.remove_upload(source, caller=context.caller), context.queues.removals)


def _require_new(context: RequestContext, name: str, size: int) -> None:
    source = source_for(name, size, context.caller, {})
    if source in context.service.store.blobs("uploads").listing():
        raise Problem(409, f"you have added a file named {_path(source)} already. Rename this one, or replace that.")


async def _file_in(request: Request) -> tuple[str, bytes]:
    async with request.form(max_files=1, max_fields=4) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise UsageError("send the file as multipart/form-data, in a field named file.")
        if (file.size or 0) > LARGEST_UPLOAD:
            raise Problem(413, f"an upload can have {LARGEST_UPLOAD:,} bytes, and this has more.")
        return file.filename or "", await file.read()


def _path(source: str) -> str:
    """Return the path that a client is shown. An upload's directory is internal."""
    return source.rpartition("/")[2] if is_upload(source) else source


async def _set_on_disconnect(request: Request, event: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    event.set()


def _add(context: RequestContext, name: str, content: bytes, cancel: threading.Event) -> Document:
    try:
        source = context.library.upload(
            name, content, caller=context.caller, embed_seconds=FOREGROUND_SECONDS, cancel=cancel
        )
    finally:
        context.server.background_sync.embedder.wake()
    return _document(source, context, source in context.library.pending(caller=context.caller))


def _document(source: str, context: RequestContext, pending: bool = False) -> Document:
    own = source.startswith(prefix_of(context.caller))
    return Document(source, source.rpartition("/")[2], is_upload(source), own, pending)


def _span_of(view: View, source: str, id: str) -> tuple[int, int, int | None]:
    for passage in view.by_id(id):
        if passage.source == source:
            start = view.offset(passage) + passage.start
            return start, start + len(passage.text) - passage.lead, passage.page
    raise NotFoundError(f"{source} has no passage {id!r}. Search again: the file may have changed.")
