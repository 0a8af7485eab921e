from collections import Counter
from importlib import import_module

import pytest
from ingest_files import document

from citewell.ingest.formats import FORMATS


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.module)
def test_every_listed_format_has_a_reader(format):
    assert callable(import_module(f"citewell.ingest.formats.{format.module}").read)


def test_no_suffix_or_name_belongs_to_two_formats():
    suffixes = Counter(suffix for format in FORMATS for suffix in format.suffixes.split())
    names = Counter(name for format in FORMATS for name in format.names.split())
    assert [key for counts in (suffixes, names) for key, count in counts.items() if count > 1] == []


def test_a_rotated_log_is_read_line_for_line():
    assert document("app.log.2", "started\n  port 80\n").text == "started\n  port 80"
