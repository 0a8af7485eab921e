"""The parsers that we wrote either read a text or refuse it with their own error, whatever it holds.

CITEWELL_TEST_EXAMPLES=2000 makes this a longer search. Keep what it finds as an example.
"""

import os
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ingest_files import read

from citewell import UsageError, config, text
from citewell.agent.tools.calculate import calculate
from citewell.ingest import Unreadable
from citewell.models.chat import output_parsing, text_protocol
from citewell.models.chat.protocol import ToolSpec
from citewell.quantities import dates, extract
from citewell.quantities.cell_dates import parse_date
from citewell.quantities.cell_numbers import parse_number
from citewell.search import query
from citewell.search.phrase import Phrase
from citewell.store.filters import Filters
from citewell.store.solr import address
from citewell.verify import draft

TOOLS = [ToolSpec("search", "", {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]})]
NUMBERS = [
    *"0 1 00 12 31 99 2024 0000 9999 1,000 1.5 .5 1e999 1/0 ½ ² ٣ ① - – + * ** / % $ € ( ) , . : '".split(),  # noqa: SIM905
    *("9" * 30, "9" * 5000, "2024-02-30", "0001-01-01", "9999-12-31", "12:30", "25:61", "Q1", "FY", "Feb", "May", "am"),
    *(
        "one",
        "twenty",
        "hundred",
        "half",
        "days",
        "years",
        "last",
        "to",
        "of",
        "before",
        "today",
        "round(",
        " ",
        " ",
        " ",
    ),
]
MARKUP = [
    *"[ ] [1] { } < > \" ' ` ``` | |---| # * _ \\ = , ; : :: - --- ! !!! ? & ( ) @ / .. a A search query".split(),  # noqa: SIM905
    *(
        "\n",
        "\n",
        "\n\n",
        "\r",
        "\t",
        " ",
        "    ",
        "\0",
        "\u2028",
        "\ufeff",
        "İ",
        "ß",
        "ﬁ",
        "\u0301",
        "中",
        "1",
        "null",
    ),
    *("[" * 1200, '{"a":' * 1200, "> " * 600, "<div>" * 1200, "9" * 5000, "<table>", "<tr>", '<td colspan="', "</a>"),
    *('{"name": "search", "arguments": ', "<tool_call>", "<think>", "Action: ", "search(", "{{", "{%", "](", "&#x"),
    "null",
    *("[access]\n", "[collections.a]\n", "paths = ", "access: ", "date: ", "---\n", "solr://", "Subject: ", "=?utf-8?"),
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=12).map("".join)


def file_reader(name):
    return lambda said: read(name, said.encode(errors="surrogatepass"))


PARSERS = {
    "words": (lambda said: (text.terms(said), text.sentences(said), text.clean(said)), ()),
    "dates": (lambda said: (dates.iso_days(said), dates.split_periods(said)), ()),
    "quantities": (extract.find_quantities, ()),
    "cells": (lambda said: (parse_date(said), parse_number(said)), ()),
    "calculator": (calculate, ValueError),
    "query": (lambda said: (query.parts_of(said), query.phrases_in(said), query.codes_in(said)), ()),
    "phrase": (lambda said: text.fold(said).strip() and list(Phrase(said[:200]).spans(said)), ()),
    "draft": (lambda said: draft.parse(said, ["1"]), ()),
    "reply": (
        lambda said: (
            text_protocol.read(said, TOOLS),
            output_parsing.calls_in(output_parsing.without_thinking(said), TOOLS),
        ),
        (),
    ),
    "rules": (lambda said: config.parse(said.encode()), UsageError),
    "pattern": (lambda said: (Filters.of(said), config.matches(said, "a/b.md")), UsageError),
    "day": (lambda said: Filters.of(None, said, said), UsageError),
    "address": (lambda said: address.parse(f"solr://{said}"), UsageError),
}
FILES = {kind: (file_reader(f"a.{kind}"), Unreadable) for kind in ("md", "txt", "html", "csv", "json", "yaml", "eml")}


@pytest.mark.parametrize("parsers", [PARSERS, FILES], ids=["texts", "files"])
@settings(max_examples=int(os.environ.get("CITEWELL_TEST_EXAMPLES", "40")))
@given(said=texts(NUMBERS) | texts(MARKUP) | texts(NUMBERS + MARKUP))
@example(said="order 41 " + "-" * 200)
@example(said="See [" + "." * 80 + "!].")
@example(said="`" * 70 + '! {"name": "search", "arguments": {"query": "a"}}')
def test_a_parser_raises_only_its_own_error(parsers, said):
    for parse, refusal in parsers.values():
        with suppress(refusal):
            parse(said)
