"""A web page saved as one file: MHTML, which wikis also export under the name .doc, or Safari's web archive."""

from dataclasses import replace

from citewell.ingest import formats
from citewell.ingest.blocks import File, ParsedDocument
from citewell.ingest.text.mime import pages_in


def read(file: File) -> list[ParsedDocument]:
    return formats.read_as("html", replace(file, data=pages_in(file.data)[0].encode("utf-8-sig")))
