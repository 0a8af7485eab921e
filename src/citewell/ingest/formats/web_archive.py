"""A web page saved as one file: MHTML, which wikis also export under the name .doc, or Safari's web archive."""

import plistlib
from dataclasses import replace
from email import message_from_bytes, policy
from typing import cast

from citewell.ingest import formats
from citewell.ingest.blocks import File, ParsedDocument, Unreadable
from citewell.ingest.formats.html import decode_page
from citewell.ingest.text.encoding import decode


def read(file: File) -> list[ParsedDocument]:
    return formats.read_as("html", replace(file, data=pages_in(file.data)[0].encode("utf-8-sig")))


def pages_in(data: bytes) -> list[str]:
    """Return the archive's pages. The first is the one that was saved, and the others are its frames."""
    if data.startswith(b"bplist"):
        main = plistlib.loads(data)["WebMainResource"]
        return [decode(main["WebResourceData"], main.get("WebResourceTextEncodingName"))]
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    parts = [part for part in message.walk() if part.get_content_type() == "text/html"]
    if not parts:
        raise Unreadable("it holds no web page, though its name says so; save it again")
    return [decode_page(cast(bytes, part.get_payload(decode=True)), part.get_content_charset()) for part in parts]
