"""YAML. A list of records is read as records; anything else as it is written, since its comments say much."""

import yaml

from citewell.ingest.blocks import ACCESS_UNKNOWN, File, ParsedDocument, Unreadable
from citewell.ingest.formats.source import source_blocks
from citewell.ingest.text.encoding import decode
from citewell.ingest.text.metadata import date_of, mentions_access
from citewell.ingest.text.records import access_within, documents_of
from citewell.ingest.text.yaml_values import load_yaml
from citewell.text import clean


def read(file: File) -> list[ParsedDocument]:
    text = clean(decode(file.data))
    try:
        values = load_yaml(text)
    except yaml.YAMLError:
        if mentions_access(text):
            raise Unreadable(f"it is not valid YAML, so {ACCESS_UNKNOWN}; mend it") from None
        return [ParsedDocument(source_blocks(text))]
    only = values[0] if len(values) == 1 else None
    if isinstance(only, list) and len(documents := documents_of(only)) > 1:
        return documents
    date = date_of(only) if isinstance(only, dict) else None
    return [ParsedDocument(source_blocks(text), access=access_within(values), date=date)]
