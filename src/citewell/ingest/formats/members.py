"""The files inside an archive, a mailbox or a message. They belong to its source, and so are under its access rule."""

import zipfile
from dataclasses import replace
from io import BytesIO

from citewell.ingest import formats, limits
from citewell.ingest.blocks import File, ParsedDocument, UnpackBudget, Unreadable, heading
from citewell.ingest.office.package import ZIP


class UnpackLimitError(Unreadable):
    """The members together pass a limit, so the whole container is skipped."""


def with_budget(container: File) -> File:
    """Return the container with a budget against zip bombs, if it does not share one already."""
    if container.depth > limits.CONTAINERS:
        raise Unreadable(f"archives and messages lie more than the limit of {limits.CONTAINERS} deep in each other")
    size = min(max(len(container.data) * limits.GROWTH, limits.SMALL_UNPACKED_BYTES), limits.UNPACKED_BYTES)
    return container if container.budget else replace(container, budget=UnpackBudget(size))


def charge(container: File, *, members: int = 0, size: int = 0) -> None:
    """Take from the container's budget, and raise if that uses it up."""
    assert container.budget
    container.budget.members -= members
    container.budget.size -= size
    if container.budget.members < 0:
        raise UnpackLimitError(f"it holds more than the limit of {limits.MEMBERS:,} files or messages; split it")
    if container.budget.size < 0:
        most = f"{limits.GROWTH} times its size or {limits.UNPACKED_BYTES // limits.MEGABYTE:,} MB"
        raise UnpackLimitError(f"it unpacks to more than the limit of {most}; unpack what you need")


def member_of(container: File, name: str, data: bytes) -> File:
    return File(name, data, depth=container.depth + 1, budget=container.budget)


def read_member(container: File, member: File, label: str) -> list[ParsedDocument]:
    """Return a member's documents. One that cannot be read costs only itself, with a warning under `label`."""
    try:
        if member.data.startswith(ZIP) and not formats.is_archive(member.name):
            charge(container, size=_unpacked_size(member.data))
        documents = formats.read(member)
    except UnpackLimitError:
        raise
    except Unreadable as error:
        member.warnings.append(f"skipped, as {error.reason}")
        member.tables.clear()
        documents = []
    container.warnings.extend(f"{label}: {warning}" for warning in member.warnings)
    return documents


def under_heading(documents: list[ParsedDocument], name: str) -> list[ParsedDocument]:
    """Put a member's name above its documents, where it is searched and cited as their section."""
    for document in documents:
        lowered = (each._replace(level=each.level + 1) if each.kind == "heading" else each for each in document.blocks)
        document.blocks = [heading(name, 1), *lowered]
    return documents


def _unpacked_size(data: bytes) -> int:
    try:
        return sum(part.file_size for part in zipfile.ZipFile(BytesIO(data)).infolist())
    except zipfile.BadZipFile:  # Its own reader says that it is damaged.
        return 0
