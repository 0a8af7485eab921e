"""The zip containers of Office, OpenDocument and EPUB files."""

import posixpath
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import cast
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from citewell.ingest import limits
from citewell.ingest.blocks import Unreadable, needs_password

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def refuse_encrypted_office(data: bytes) -> None:
    """Office saves an encrypted file as an OLE container with the zip inside."""
    if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise needs_password()


class Package:
    """A zip that is within the limits and is not encrypted."""

    def __init__(self, data: bytes) -> None:
        refuse_encrypted_office(data)
        self._zip = zipfile.ZipFile(BytesIO(data))
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._left = 2 * limits.TEXT_BYTES
        if sum(part.file_size for part in self._zip.infolist()) > limits.UNPACKED_BYTES:
            raise Unreadable(f"it unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MEGABYTE:,} MB")
        locked = any(part.flag_bits & 1 for part in self._parts.values())
        if locked or b"encryption-data" in self.read("META-INF/manifest.xml"):
            raise needs_password()

    @property
    def names(self) -> list[str]:
        return list(self._parts)

    def read(self, name: str) -> bytes:
        """Return a part, or nothing if there is none of that name."""
        part = self._parts.get(name.lower())
        self._left -= part.file_size if part else 0
        if self._left < 0:
            raise Unreadable(f"its markup is larger than the limit of {2 * limits.TEXT_BYTES // limits.MEGABYTE} MB")
        return b"".join(self.pieces(name)) if part else b""

    def pieces(self, name: str) -> Iterator[bytes]:
        """Yield a part a little at a time, which fails early on one that is larger than it claims."""
        with self._zip.open(self._parts[name.lower()]) as stream:
            while piece := stream.read(limits.MEGABYTE):
                yield piece

    def xml(self, name: str) -> Element:
        """Return a part's root with no namespaces in its tags: they differ among dialects of one format."""
        root = ElementTree.fromstring(self.read(name) or b"<missing/>")
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def elements(self, name: str, *tags: str, around: tuple[str, ...] = ()) -> Iterator[Element]:
        """Yield each of a large part's elements with one of `tags`, and forget it.

        One with a tag in `around` comes when it opens, with no content, and again as "/tag" when it closes.
        """
        parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(["start", "end"] if around else ["end"])
        for piece in self.pieces(name):
            parser.feed(piece)
            for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                element.tag = tag = element.tag.rpartition("}")[2]
                if tag in around:
                    yield element if event == "start" else Element(f"/{tag}")
                elif tag in tags and event == "end":
                    yield element
                    element.clear()

    def with_parts(self, parts: dict[str, bytes]) -> bytes:
        """Return the zip with these parts replaced, and its pictures emptied."""
        copy = BytesIO()
        with zipfile.ZipFile(copy, "w") as written:
            for name, part in self._parts.items():
                is_picture = name.startswith(("word/media/", "pictures/"))
                written.writestr(part.filename, parts.get(name) or (b"" if is_picture else b"".join(self.pieces(name))))
        return copy.getvalue()

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """Return the kind and the name of each part that an Office part refers to, by the reference's id."""
        folder, base = posixpath.split(name)
        return {
            link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], resolve_part(name, link.get("Target", "")))
            for link in self.xml(posixpath.join(folder, "_rels", f"{base}.rels"))
        }

    def title(self) -> str:
        return self.xml("docProps/core.xml").findtext("title") or self.xml("meta.xml").findtext("meta/title") or ""


def resolve_part(part: str, target: str) -> str:
    """Return the name of the part that `target` means when `part` refers to it."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")
