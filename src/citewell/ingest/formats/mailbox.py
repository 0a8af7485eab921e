"""Mailboxes in the mbox format. Each message is a document of its own."""

import re

from citewell.ingest.blocks import File, ParsedDocument, Unreadable
from citewell.ingest.formats.members import charge, member_of, read_member, with_budget

# Not every program escapes a "From " that opens a line of the body, so a header must follow.
_ENVELOPE = re.compile(rb"^From [^\n]*+\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_HEAD_END = re.compile(rb"\n\r?\n|\Z")
# Thunderbird keeps a deleted message until the folder is compacted, and Google's export includes the bin.
_DISCARDED = re.compile(
    rb"^X-Mozilla-Status: ...[89a-f]|^X-Gmail-Labels: (?:[^\n]*,)?(?:Spam|Trash)(?:,|\r?$)",
    re.MULTILINE | re.IGNORECASE,
)


def read(file: File) -> list[ParsedDocument]:
    file = with_budget(file)
    before, *messages = _ENVELOPE.split(file.data.removeprefix(b"\xef\xbb\xbf"))
    if before.strip() or not messages:
        raise Unreadable("it is not an mbox mailbox, though its name says so; export it again")
    charge(file, members=len(messages))
    documents: list[ParsedDocument] = []
    discarded = 0
    for number, data in enumerate(messages, 1):
        if _DISCARDED.search(_HEAD_END.split(data, 1)[0]):
            discarded += 1
            continue
        message = member_of(file, "message.eml", _ESCAPED.sub(b"", data))
        documents += read_member(file, message, f"message {number}")
    if discarded:
        file.warnings.append(f"left out messages that are marked as deleted or as spam ({discarded:,})")
    return documents
