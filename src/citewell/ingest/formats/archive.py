"""Zip archives. Each member is read as the file that it is, and nothing is unpacked to disk."""

import posixpath
import zipfile
import zlib
from dataclasses import replace
from functools import cache, partial
from io import BytesIO

from citewell.ingest import formats
from citewell.ingest.blocks import (
    ACCESS_UNKNOWN,
    File,
    ParsedDocument,
    ParsedTable,
    Unreadable,
    needs_password,
    one_line,
)
from citewell.ingest.exclusions import is_secret
from citewell.ingest.formats.members import charge, member_of, read_member, under_heading, with_budget
from citewell.ingest.text.encoding import decode

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read(file: File) -> list[ParsedDocument]:
    file = with_budget(file)
    archive = zipfile.ZipFile(BytesIO(file.data))
    charge(file, members=len(archive.infolist()))
    parts = {name: part for part in archive.infolist() if not _is_clutter(name := _name(part))}
    refused = {name: reason for name, part in parts.items() if (reason := _refusal(name, part))}
    parts = {name: part for name, part in parts.items() if name not in refused}
    if parts and all(part.flag_bits & _ENCRYPTED for part in parts.values()):
        raise needs_password()
    charge(file, size=sum(part.file_size for part in parts.values()))
    file.warnings.extend(_refusals(refused))
    shared = cache(lambda name: _unpacked(archive, parts[name]) if name in parts else b"")

    def neighbour(folder: str, other: str) -> bytes:
        return shared(posixpath.normpath(posixpath.join(folder, other)))

    drafts: list[ParsedDocument] = []
    for name, part in sorted(parts.items()):
        try:
            member = member_of(file, name, _unpacked(archive, part))
        except Unreadable as error:
            file.warnings.append(f"{name}: skipped, as {error.reason}")
            continue
        member = replace(member, tables_in=file.tables_in, neighbour=partial(neighbour, posixpath.dirname(name)))
        drafts += under_heading(read_member(file, member, name), name)
        for table, owners in member.tables:
            sheet = f"{posixpath.splitext(posixpath.basename(name))[0]} {table.sheet}".strip()
            file.tables.append(ParsedTable(replace(table, source=file.name, sheet=sheet), owners))
    if not drafts and file.warnings:
        reason = next((warning for warning in file.warnings if ACCESS_UNKNOWN in warning), file.warnings[0])
        raise Unreadable(f"nothing in it can be read ({reason})")
    return drafts


def _name(part: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and Windows in its own code page."""
    name = part.filename if part.flag_bits & _UTF8_NAME else decode(part.filename.encode("cp437", "replace"))
    return one_line(name.replace("\\", "/")).removeprefix("./")


def _is_clutter(name: str) -> bool:
    return name.endswith("/") or any(
        step.startswith((".", "__MACOSX", "~$")) for step in name.split("/") if step != ".."
    )


def _refusal(name: str, part: zipfile.ZipInfo) -> str | None:
    if is_secret(posixpath.basename(name)):
        return "it is a well-known file of secrets"
    return formats.refusal(name, part.file_size)


def _refusals(refused: dict[str, str]) -> list[str]:
    names: dict[str, list[str]] = {}
    for name, reason in refused.items():
        names.setdefault(reason, []).append(name)
    return [
        f"{first}{f' and {len(more):,} more' if more else ''}: skipped, as {reason}"
        for reason, (first, *more) in names.items()
    ]


def _unpacked(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    if part.flag_bits & _ENCRYPTED:
        raise needs_password()
    # Only these are unpacked no further than the size that they declare.
    if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is packed by a method other than Deflate; unpack it")
    try:
        with archive.open(part) as stream:
            return stream.read(part.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise Unreadable("it is damaged; pack it again") from None
