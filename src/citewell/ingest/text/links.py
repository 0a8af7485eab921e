"""Resolve a link to the source that it points to."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from citewell.ingest.blocks import Block

_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_PUBLISHED = re.compile(
    r"https?://[^/?#]+(/[^?#]+\.(?:mdx?|rst|txt|pdf|docx|pptx|html?))(?:\?[^#]*)?(#.*)?", re.IGNORECASE
)


def resolve(target: str, source: str) -> str | None:
    """Return `target` relative to the folder, with its `#anchor`, or None if it leaves the folder.

    Pages often link to each other by the address at which the folder is published. Of such a link to a document, the
    whole path is kept, after a slash: only its ending can be a source.
    """
    target = target.strip()
    if published := _PUBLISHED.fullmatch(target):
        linked = unquote(published[1] + (published[2] or ""))
        return linked if linked.isprintable() else None
    if not target or _EXTERNAL.match(target):
        return None
    address, _, anchor = target.partition("#")
    path = unquote(address.partition("?")[0]).replace("\\", "/")
    if not path and not anchor:
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), path)).lstrip("/") if path else source
    if path in ("", ".", "..") or path.startswith("../"):
        return None
    linked = f"{path}#{unquote(anchor)}" if anchor else path
    return linked if linked.isprintable() else None


def located(block: Block) -> Iterator[tuple[int, str]]:
    """Yield where each link's label is in the block's text, with its target, in order."""
    at = 0
    for label, target in block.links:
        at = max(at, block.text.find(label, at))
        yield at, target
