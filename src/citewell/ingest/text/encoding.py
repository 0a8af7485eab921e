"""Detect a text's encoding, and decode it."""

import codecs
import re

from citewell.ingest.blocks import Unreadable
from citewell.text import COLOURS

SAMPLE = 200_000
LEAST_CONFIDENCE = 0.04
"""Below this the detector has only a sign or two to go on, and takes £ for Ł. See benchmarks/encodings_saved.py."""

_ENCODINGS = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256
cp1257 cp874 koi8_r iso8859_2 mac_roman cp932 euc_jis_2004 iso2022_jp_2 gb18030 big5hkscs cp949"""
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])
_NON_ASCII = re.compile(rb"[\x80-\xff]|\x1b\$B")
_WORD = re.compile(rb"\x1b\$B[!-~]*+\x1b\([BJ]|[@-\xff]+")
_CHARSET = re.compile(rb"<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_FENCE = re.compile(r"\s*```\w*[ \t]*(?:\r\n?|\n)")


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the text of `data`. What the bytes themselves show counts for more than the `declared` encoding."""
    encoding = _encoding_of(data, declared)
    return COLOURS.sub("", data.decode(encoding, "cp1252" if encoding == "utf-8" else "replace").lstrip("\ufeff"))


def decode_data(data: bytes) -> str:
    """As `decode`, without the Markdown fence that data copied from a chat or a page comes in."""
    text = decode(data)
    opening = _FENCE.match(text)
    return text[opening.end() :].rstrip().removesuffix("```") if opening else text


def decode_page(data: bytes, label: str | None = None) -> str:
    """As `decode`, for HTML or XML, which may declare its own charset."""
    declared = _CHARSET.search(data[:4096])
    return decode(data, label or (declared[1].decode() if declared else None))


def _encoding_of(data: bytes, declared: str | None = None) -> str:
    import chardet

    found = chardet.detect(_sample(data), include_encodings=_ENCODINGS.split(), compat_names=False)
    if found["encoding"] is None:
        raise Unreadable("it holds binary data, not the text that its name suggests")
    if found["encoding"].startswith("utf"):
        return found["encoding"]
    return _named(declared) or (found["encoding"] if found["confidence"] >= LEAST_CONFIDENCE else "utf-8")


def _sample(data: bytes) -> bytes:
    """Return what tells encodings apart: the words outside ASCII, or the head of a file that is not in single bytes."""
    head = data[:SAMPLE].rstrip(b"\0")
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if controls > 2 + len(head) // 50 or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data[:SAMPLE]
    first = _NON_ASCII.search(data)
    start = max(first.start() - 20, 0) if first else len(data)
    words = _WORD.findall(data, start, start + SAMPLE)[: -1 if len(data) > start + SAMPLE else None]
    return b" ".join(word for word in words if _NON_ASCII.search(word))


def _named(declared: str | None) -> str | None:
    """Return the codec for a page's or a message's label. Those labelled Latin-1 are in its Windows superset."""
    try:
        name = codecs.lookup(declared or "").name
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return None if name.startswith(("ascii", "utf", "unicode", "raw")) else "cp1252" if name == "iso8859-1" else name


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("cp1252", _as_cp1252)
