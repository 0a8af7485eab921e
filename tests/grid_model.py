"""Contracts whose terms stand on lines such as `Fee: $5`, and a chat model that reads those lines."""

import re

from citewell.testing import ScriptedModel, answer

QUESTIONS = ["Notice?", "Fee?"]
CONTRACTS = {
    "acme.md": "# Acme\n\nNotice: ninety (90) days\n\nFee: $1,200\n",
    "birch.md": "# Birch\n\nNotice: 2 weeks\n\nFee: $300.50\n",
    "cedar.md": "# Cedar\n\nFee: $4,000\n",
}


def read_the_line(request):
    label = request.text.rpartition("Question: ")[2].rstrip("?")
    line = re.search(rf"^{label}: (.*)", request.text, re.M)
    return answer(f"QUOTE: [1] {line[0]}\nSHORT: {line[1]}" if line else "NOT FOUND")


def line_reader():
    return ScriptedModel(read_the_line, repeat=True)


def shorts(rows):
    return {row.source: [each.short for each in row.answers] for row in rows}
