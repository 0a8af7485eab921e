"""An answer as Markdown, in which no document's text can become a link, an image or HTML."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from urllib.parse import quote

from citewell.agent.answer import Answer
from citewell.agent.wording import CODE_BLOCK, without_marks

_ACTIVE = re.compile(r"[\\<`]|(?<=\])[(:]|~(?=~~)")


def to_markdown(answer: Answer, *, question: str = "", images: Sequence[str] = ()) -> str:
    """With a `question` it is a report. `images` names the file of each chart."""

    def heading(text: str) -> str:
        return f"## {text}" if question else f"**{text}**"

    blocks = [f"# {_line(question)}", heading("Findings")] if question else []
    blocks.append(_with_code(answer.text))
    for chart, image in zip_longest(answer.charts, images):
        title = re.sub(r"[\[\]]", r"\\\g<0>", _line(chart.title))
        blocks += [f"![{title}]({quote(image)})" if image else f"Chart: {title}", _line(chart.description)]
    if answer.citations:
        blocks.append(heading("Sources"))
    for citation in answer.citations:
        quoted = _code(citation.quote) if citation.query else f"> {_line(citation.quote)}"
        blocks.append(f"[{citation.number}] {_line(citation.place)}\n{quoted}")
    if queries := [f"[{each.number}]\n{_code(each.query)}" for each in answer.citations if each.query]:
        blocks += [heading("Queries"), *queries]
    if answer.caveats:
        blocks += [heading("Caveats"), "\n".join(f"- {_inert(caveat)}" for caveat in answer.caveats)]
    return "\n\n".join(blocks) + "\n"


def _with_code(text: str) -> str:
    """Nothing between fences is active, so code is left as it can be pasted."""
    pieces = zip_longest(CODE_BLOCK.split(text), CODE_BLOCK.findall(text), fillvalue="")
    return "".join(_inert(prose) + code for prose, code in pieces)


def _line(text: str) -> str:
    return _inert(without_marks(" ".join(text.split())))


def _inert(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
