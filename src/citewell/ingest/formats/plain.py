"""Plain text."""

from citewell.ingest.blocks import File, ParsedDocument
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.front_matter import split_front_matter, without_access_lines
from citewell.ingest.text.prose import prose_blocks


def read(file: File) -> list[ParsedDocument]:
    document, body = split_front_matter(decode(file.data), file)
    document.blocks = prose_blocks(without_access_lines(body, document, file))
    return [document]
