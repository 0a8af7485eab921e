"""ReAct-style tool calling for models without native tools: they write `SEARCH:`, `CALL:` or `ANSWER:`."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice

from citewell.models.chat import output_parsing
from citewell.models.chat.arguments import bracketed, make_call
from citewell.models.chat.protocol import Message, ToolCall, ToolSpec

SEARCH_TOOLS = ("search_docs", "web_search")

# Any case or emphasis at the start of a line; capitals alone further along it.
_LABEL = re.compile(
    r"(?:^[ \t>#*_`-]{0,9}(?:\d[.)] [*_]{0,2})?(?P<opening>(?:(?i:final) )?[A-Za-z][\w.-]{0,63}?)"
    r"|(?P<inner>(?<=[.!?] )(?:SEARCH|CALL)|(?<= )ANSWER))(?:[*_]{1,2}[ ]?[:：]|[ ]?[:：](?:[*_]{2}(?=\s))?)",
    re.MULTILINE,
)
_ID = re.compile(r"^\[([^\s\[\]]{1,100}#\d{1,6})\]", re.MULTILINE)
_REASONS = ("thought", "reason", "reasoning")
_HALLUCINATED_LABELS = ("RESULT", "OBSERVATION", "QUESTION")
_LEFT_BEFORE_A_CALL = re.compile(r"""(?:```\w++|[\[{,`\s]|"\w++": ?+(?:"function")?){1,80}+$""")


def write(messages: Sequence[Message], tools: Sequence[ToolSpec]) -> list[Message]:
    """Return the conversation as alternating text turns: tools in the system prompt, results as the user's."""
    search = _search_tool(tools)
    system = [message.text for message in messages if message.role == "system"]
    if tools:
        system.append(_instructions(tools, search))
    turns = [Message("system", "\n\n".join(system))] if system else []
    names = {call.id: call.name for message in messages for call in message.calls}
    for message in messages:
        if message.role == "assistant":
            label = "ANSWER: " if tools and not message.calls else ""
            lines = [label + message.text, *(_line(call, search) for call in message.calls)]
            _add(turns, Message("assistant", "\n".join(lines).strip()))
        elif message.role == "tool":
            _add(turns, Message("user", f"RESULT of {names.get(message.call_id or '', 'the call')}:\n{message.text}"))
        elif message.role == "user":
            _add(turns, Message("user", message.text))
    if tools and messages:
        # A small model follows whatever it read last.
        has_results = any(each.role == "tool" or (each.role == "user" and _cites(each.text)) for each in messages)
        reminder = _prompt("after_results" if has_results else "after_question")
        ids = (found[1] for each in reversed(messages) if each.role != "assistant" for found in _ID.finditer(each.text))
        _add(turns, Message("user", reminder.format(act="SEARCH:" if search else "CALL:", id=next(ids, "id"))))
    return turns


def read(text: str, tools: Sequence[ToolSpec], made: Sequence[ToolCall] = ()) -> tuple[str, tuple[ToolCall, ...]]:
    """Return a reply's answer, or else its reason and its calls. Whichever comes first is what the model meant."""
    labels = list(islice(_labels(text, tools), output_parsing.MAX_CANDIDATES))
    first = labels[0] if labels else None
    written = output_parsing.calls_in(text[: first[1]] if first else text, tools)
    if written:
        return _reason(text[: written[0][0]]), tuple(call for _, call in written)
    if first is None:
        return output_parsing.without_markers(text), ()
    ends = [start for _, start, _ in labels[1:]] + [len(text)]
    parts = [(kind, text[body:end].strip()) for (kind, _, body), end in zip(labels, ends, strict=True)]
    if first[0] == "ANSWER":
        return output_parsing.without_markers(_answer(text, labels)), ()
    calls: list[ToolCall] = []
    for kind, body in parts:
        if kind in ("ANSWER", "RESULT"):
            break  # What follows is a hallucinated result.
        calls += _calls(kind, body, tools)
    answers = [body for kind, body in parts if kind == "ANSWER" and body]
    # A small model often copies the call that it has already `made`, and only then answers.
    earlier = [(call.name, call.arguments) for call in made]
    if calls and not (answers and all((call.name, call.arguments) in earlier for call in calls)):
        return _reason(text[: first[1]]), tuple(calls)
    return output_parsing.without_markers(answers[0] if answers else text), ()


def _labels(text: str, tools: Sequence[ToolSpec]) -> Iterator[tuple[str, int, int]]:
    """Yield each label that means something, as a keyword or a tool's name, with its start and end."""
    for label in _LABEL.finditer(text):
        word = label["opening"] or label["inner"]
        keyword = word.upper().removeprefix("FINAL ").removeprefix("FINAL_")
        # Further into a reply, "Call: 555 0100" or "Weather: mild" is part of an answer.
        deliberate = word.isupper() or not output_parsing.without_markers(text[: label.start()][:200])
        if word in _HALLUCINATED_LABELS and label.start():
            yield "RESULT", *label.span()
        elif keyword == "ANSWER":
            yield keyword, *label.span()
        elif keyword == "SEARCH" and _search_tool(tools):
            if deliberate or not _cites(text):
                yield keyword, *label.span()
        elif keyword == "CALL" and tools:
            if word.isupper() or _names_a_tool(text[label.end() : label.end() + 99], tools):
                yield keyword, *label.span()
        elif (name := output_parsing.known_name(word, tools)) and deliberate and not _cites(text):
            yield name, *label.span()


def _cites(text: str) -> bool:
    return bool(re.search(r"#\d{1,6}\]", text[:8000]))


def _names_a_tool(text: str, tools: Sequence[ToolSpec]) -> bool:
    word = re.search(r"[\w.-]+", text)
    return bool(word and output_parsing.known_name(word[0], tools))


def _answer(text: str, labels: list[tuple[str, int, int]]) -> str:
    """Return what follows `ANSWER:`, up to a label that is in capitals."""
    end = next((start for _, start, body in labels[1:] if text[start:body].isupper()), len(text))
    before, after = text[: labels[0][1]].strip(), text[labels[0][2] : end].strip()
    # Some models cite in their working and end with a bare answer, which alone would have no source.
    return before if not after or (_cites(before) and not _cites(after)) else after


def _calls(kind: str, body: str, tools: Sequence[ToolSpec]) -> list[ToolCall]:
    if inner := output_parsing.calls_in(body, tools):
        return [call for _, call in inner]
    name = _search_tool(tools) if kind == "SEARCH" else kind
    if kind == "CALL":
        named = re.match(r"[`*\s]*([A-Za-z][\w.-]*)[`*:\s]*", body)
        if named is None:
            return []
        name, body = output_parsing.known_name(named[1], tools) or named[1], body[named.end() :]
        if body.startswith("(") and (source := bracketed(body, 0)[0]):
            return [output_parsing.python_call(name, source, tools)]
    body = re.sub(r"^(?:```)?(?:json)?\s*(?=\{)", "", body)
    if body.startswith("{"):
        return [make_call(name, body)]
    value = output_parsing.without_markers(body.partition("\n")[0]).strip("`* ")
    if value[:1] + value[-1:] in ('""', "''", "“”", "<>") and value[0] not in value[1:-1]:
        value = value[1:-1]
    return [output_parsing.with_bare_value(name or "", value, tools) if value else make_call(name, {})]


def _reason(text: str) -> str:
    text = output_parsing.without_markers(text)[:2000]
    text = text[:-80] + _LEFT_BEFORE_A_CALL.sub("", text[-80:])
    return re.sub(rf"^(?:{'|'.join(_REASONS)}):\s*", "", text, flags=re.IGNORECASE)


def _add(turns: list[Message], turn: Message) -> None:
    """Many chat templates refuse two turns in a row from one side."""
    if turns and turns[-1].role == turn.role:
        turn = Message(turn.role, f"{turns.pop().text}\n\n{turn.text}")
    turns.append(turn)


def _line(call: ToolCall, search: str | None) -> str:
    if call.name == search and list(call.arguments) == ["query"]:
        return f"SEARCH: {call.arguments['query']}"
    return f"CALL: {call.name} {json.dumps(dict(call.arguments), ensure_ascii=False)}"


def _search_tool(tools: Sequence[ToolSpec]) -> str | None:
    return next((tool.name for tool in tools if tool.name in SEARCH_TOOLS), None)


def _instructions(tools: Sequence[ToolSpec], search: str | None) -> str:
    listed = "\n".join(f"- {tool.name}: {tool.description}{_parameters(tool)}" for tool in tools)
    searching = _prompt("search") + "\n\n" if search else ""
    return _prompt("protocol").format(searching=searching, tools=listed)


def _parameters(tool: ToolSpec) -> str:
    lines = []
    for name, schema in tool.parameters.get("properties", {}).items():
        kind = " or ".join(json.dumps(choice) for choice in schema.get("enum", ())) or schema.get("type", "any")
        optional = "" if name in tool.parameters.get("required", ()) else ", optional"
        lines.append(f"\n    {name} ({kind}{optional}) {schema.get('description', '')}".rstrip())
    return "".join(lines)


@cache
def _prompt(name: str) -> str:
    return (files("citewell.models.chat") / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()
