"""E-mail. The message is one document, and each attachment is read as the file that it is."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import cast

from citewell.ingest.blocks import Block, File, ParsedDocument, needs_password, one_line, paragraph
from citewell.ingest.formats.members import charge, member_of, read_member, under_heading, with_budget
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.html_blocks import html_blocks
from citewell.ingest.text.prose import prose_blocks

_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.MULTILINE)


def read(file: File) -> list[ParsedDocument]:
    file = with_budget(file)
    message = message_from_bytes(file.data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if message.get_content_type() == "multipart/encrypted" or message.get_param("smime-type") == "enveloped-data":
        raise needs_password()
    headers = [f"{name}: {value}" for name in _SHOWN_HEADERS if (value := _header(message, name))]
    document = ParsedDocument([paragraph("\n".join(headers))], _header(message, "Subject"), date=_date(message))
    attached: list[ParsedDocument] = []
    for part in _parts(message):
        if name := _attachment_name(part):
            document.blocks.append(paragraph(f"Attachment: {name}"))
            attached += _attachment(member_of(file, name, _bytes(part)), document, file)
        elif part.get_content_maintype() == "text":
            document.blocks += _body(part)
    return [document, *attached]


def _header(message: EmailMessage, name: str) -> str:
    try:
        return one_line(str(message.get(name, "")))
    except (ValueError, IndexError, AttributeError):  # The standard parser fails on some malformed addresses.
        return one_line(next(value for key, value in message.raw_items() if key.lower() == name.lower()))


def _date(message: EmailMessage) -> str | None:
    try:
        return parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    except ValueError:
        return None


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts to read: of alternatives the last, which is the fullest, and no logos or signatures."""
    if part.get_content_maintype() == "multipart":
        members = [list(_parts(cast(EmailMessage, member))) for member in part.iter_parts()]
        if part.get_content_subtype() == "alternative":
            members = [member for member in members if member and _has_words(member[0])][-1:] or members
        for member in members:
            yield from member
    elif part.get_content_type() not in _SIGNATURES and not _is_decoration(part):
        yield part


def _has_words(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and any(block.text for block in _body(part))


def _is_decoration(part: EmailMessage) -> bool:
    return part.get_content_maintype() == "image" and "Content-ID" in part and not part.is_attachment()


def _attachment_name(part: EmailMessage) -> str:
    name = one_line(part.get_filename() or "")
    if part.get_content_type() == "message/rfc822" and not name.lower().endswith(".eml"):
        return f"{name or 'message'}.eml"
    return name


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return cast(EmailMessage, part.get_payload(0)).as_bytes()
    return cast(bytes, part.get_payload(decode=True) or b"")


def _body(part: EmailMessage) -> list[Block]:
    text = decode(_bytes(part), part.get_content_charset())
    return html_blocks(text) if part.get_content_subtype() == "html" else prose_blocks(_QUOTE_MARKS.sub("", text))


def _attachment(attachment: File, message: ParsedDocument, file: File) -> list[ParsedDocument]:
    charge(file, members=1)
    documents = under_heading(read_member(file, attachment, f"attachment {attachment.name}"), attachment.name)
    for document in documents:
        document.title, document.date = document.title or message.title, document.date or message.date
    return documents
