"""Outlook's .msg files ([MS-OXMSG]), each turned into the Internet message that it stands for."""

import datetime
import struct
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime, formataddr
from io import BytesIO

import olefile

from citewell.ingest import formats, limits
from citewell.ingest.blocks import File, ParsedDocument, Unreadable, needs_password, one_line, too_deep
from citewell.ingest.office.package import OLE
from citewell.ingest.text.encoding import decode, decode_page
from citewell.ingest.text.mime import is_mime

_CLASS, _SUBJECT, _SENDER, _TO, _CC = "001A", "0037", "0C1A", "0E04", "0E03"
_SENDER_ADDRESSES, _ATTACHMENT_NAMES = ("5D01", "0C1F"), ("3707", "3704", "3001")
_PLAIN, _RTF, _HTML, _ATTACHED, _CONTENT_ID = "1000", "1009", "1013", "3701", "3712"
_SENT, _RECEIVED, _CODE_PAGE, _INTERNET_CODE_PAGE = 0x0039, 0x0E06, 0x3FFD, 0x3FDE
_EPOCH = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)


def read(file: File) -> list[ParsedDocument]:
    if not file.data.startswith(OLE):  # Other mail programs save an Internet message under this name.
        if not is_mime(file.data):
            raise Unreadable("it is not an Outlook message, though its name says so")
        return formats.read_as("mail", file)
    with olefile.OleFileIO(BytesIO(file.data)) as store:
        # Streams that share their sectors could each be as large as the file.
        if sum(map(store.get_size, store.listdir())) > 2 * len(file.data):
            raise Unreadable("it is damaged; save it again")
        message = _message(_Storage(store, []))
    return formats.read_as("mail", replace(file, data=message.as_bytes()))


class _Storage:
    """The properties of a message or of an attachment."""

    def __init__(self, store: olefile.OleFileIO, path: list[str], page: str | None = None) -> None:
        self._store, self.path = store, path
        # The header before the values has another length at the top.
        table = self._stream("__properties_version1.0")[24 if path else 32 :]
        entries = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self.numbers = {name: value for _, name, _, value in entries}
        stated = self.numbers.get(_CODE_PAGE) or self.numbers.get(_INTERNET_CODE_PAGE)
        self._page = page or (f"cp{stated & 0xFFFF}" if stated else None)

    def _stream(self, name: str) -> bytes:
        path = [*self.path, name]
        is_there = self._store.get_type(path) == olefile.STGTY_STREAM
        return bytes(self._store.openstream(path).read()) if is_there else b""

    def binary(self, name: str) -> bytes:
        return self._stream(f"__substg1.0_{name}0102")

    def text(self, name: str) -> str:
        wide = self._stream(f"__substg1.0_{name}001F").decode("utf-16-le", "replace")
        return (wide or decode(self._stream(f"__substg1.0_{name}001E"), self._page)).rstrip("\0")

    def attachments(self) -> list["_Storage"]:
        paths = (path for path in self._store.listdir(streams=False, storages=True) if path[:-1] == self.path)
        return [_Storage(self._store, path, self._page) for path in paths if path[-1].startswith("__attach_")]

    def embedded(self) -> "_Storage | None":
        path = [*self.path, f"__substg1.0_{_ATTACHED}000D"]
        return _Storage(self._store, path) if self._store.exists([*path, "__properties_version1.0"]) else None


def _message(item: _Storage) -> EmailMessage:
    if len(item.path) > 2 * limits.CONTAINERS:
        raise too_deep()
    if item.text(_CLASS).lower() == "ipm.note.smime":
        raise needs_password()
    message = EmailMessage()
    address = next((one_line(text) for name in _SENDER_ADDRESSES if "@" in (text := item.text(name))), "")
    names = {"From": [item.text(_SENDER) or address], "To": item.text(_TO).split(";"), "Cc": item.text(_CC).split(";")}
    for header, people in names.items():
        own = address if header == "From" and address.isascii() else ""
        if written := [_person(one_line(name), own) for name in people if name.strip()]:
            message[header] = ", ".join(written)
    message["Subject"] = one_line(item.text(_SUBJECT))
    if 0 < (ticks := item.numbers.get(_SENT) or item.numbers.get(_RECEIVED) or 0) < 2**61:
        message["Date"] = format_datetime(_EPOCH + datetime.timedelta(microseconds=ticks // 10))
    html = item.text(_HTML) or decode_page(item.binary(_HTML))
    message.set_content(html or item.text(_PLAIN), "html" if html else "plain", cte="base64")
    if not (html or item.text(_PLAIN)) and (packed := item.binary(_RTF)):
        from compressed_rtf import decompress

        message.add_attachment(decompress(packed), "application", "rtf", filename="message.rtf")
    for part in item.attachments():
        name = one_line(next(filter(None, map(part.text, _ATTACHMENT_NAMES)), "attachment"))
        if inner := part.embedded():
            message.add_attachment(_message(inner), filename=name)
        elif not (part.text(_CONTENT_ID) and formats.is_picture(name)):  # That is a logo in the body.
            message.add_attachment(part.binary(_ATTACHED), "application", "octet-stream", filename=name)
    return message


def _person(name: str, address: str) -> str:
    if address and address != name:
        return formataddr((name, address))
    return name.strip("'") if "@" in name else '"{}"'.format(name.replace('"', ""))
