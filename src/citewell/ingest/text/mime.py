"""Recognise MIME, and take the web pages out of an archive."""

import plistlib
import re
from email import message_from_bytes, policy
from typing import cast

from citewell.ingest.blocks import Unreadable
from citewell.ingest.text.encoding import decode, decode_page

_MIME = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?=[\w-]+:)(?:[^\r\n]++\r?\n)*?(?:MIME-Version|Content-Type|Subject):", re.IGNORECASE
)


def is_mime(data: bytes) -> bool:
    """Whether it opens with the headers of a message or of a web archive."""
    return _MIME.match(data[:16_384]) is not None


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
