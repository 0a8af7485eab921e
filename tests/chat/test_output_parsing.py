"""Reading what small models really write."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell.models.chat import Message, ToolCall, ToolSpec, text_protocol
from citewell.models.chat.arguments import make_call
from citewell.models.chat.output_parsing import without_thinking


def tool(name, *arguments):
    properties = {argument: {"type": "string"} for argument in arguments}
    return ToolSpec(name, f"About {name}.", {"type": "object", "properties": properties, "required": arguments[:1]})


TOOLS = [tool("search_docs", "query", "collection"), tool("calculate", "expression"), tool("read", "id"), tool("now")]
CALL = '{"name": "search_docs", "arguments": {"query": "annual leave"}}'
ARGUMENTS = '{"query": "annual leave"}'
LEAVE = ("search_docs", {"query": "annual leave"})
SUM = ("calculate", {"expression": "2 * (3 + 4)"})


def read(text):
    reason, calls = text_protocol.read(without_thinking(text), TOOLS)
    return reason, [(each.name, each.arguments) if not each.error else (each.name, "error") for each in calls]


@pytest.mark.parametrize(
    "text",
    [
        "SEARCH: annual leave",
        "**Search:** annual leave",
        '**SEARCH**: "annual leave"',
        "```\nSEARCH: annual leave\n```",
        "1. search : `annual leave`",
        "SEARCH:\nannual leave",
        f"SEARCH: {ARGUMENTS}",
        "SEARCH: annual leave\nRESULT: 99 days\nSEARCH: more\nANSWER: 99 days [a#1]",
        "SEARCH: annual leave\n\nANSWER: 99 days",
        "SEARCH: annual leave ANSWER: 99 days",
        "search_docs: annual leave",
        f"CALL: search_docs {ARGUMENTS}",
        f"CALL: search_docs\n```json\n{ARGUMENTS}\n```",
        f"CALL: {CALL}",
        'CALL: search_docs(query="annual leave")',
        "Call: search_docs annual leave",
        CALL,
        f"```json\n{CALL.replace('arguments', 'parameters')}\n```",
        f"[{CALL}]",
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL[:-1]}</tool_call>",
        CALL + "}",
        CALL.replace('"', "'"),
        '{name: "search_docs", arguments: {query: "annual leave",},}',
        json.dumps({"name": "functions.Search_Docs", "arguments": ARGUMENTS}),
        json.dumps({"tool_calls": [{"type": "function", "function": json.loads(CALL)}]}),
        '{"tool": "search_docs", "query": "annual leave"}',
        '{"action": "search_docs", "action_input": "annual leave"}',
        f'{{"search_docs": {ARGUMENTS}}}',
        CALL.replace("leave", "leave</arg_value>"),
        "<tool_call>\n<function=search_docs>\n<parameter=query>\nannual leave\n</parameter>\n</function>\n</tool_call>",
        f"<function=search_docs>{ARGUMENTS}</function>",
        "<tool_call>search_docs\n<arg_key>query</arg_key>\n<arg_value>annual leave</arg_value>\n</tool_call>",
        f"[TOOL_CALLS]search_docs[ARGS]{ARGUMENTS}",
        f"[TOOL_CALLS] [{CALL}]",
        '<|tool_call_start|>[search_docs(query="annual leave")]<|tool_call_end|>',
        '<|tool_call>call:search_docs{query:<|"|>annual leave<|"|>}<tool_call|>',
        "<|channel|>analysis<|message|>Look it up.<|end|><|start|>assistant<|channel|>commentary "
        f"to=functions.search_docs <|constrain|>json<|message|>{ARGUMENTS}<|call|>",
        f"Action: search_docs\nAction Input: {ARGUMENTS}",
        "Action: search_docs\nAction Input: annual leave",
        "search_docs('annual leave')",
        "search_docs(annual leave)",
        "<think>ANSWER: 5. No, SEARCH: pay</think>SEARCH: annual leave",
        "Maybe SEARCH: pay\n</think>\nSEARCH: annual leave",
        "[THINK]Hmm[/THINK]SEARCH: annual leave",
    ],
)
def test_every_spelling_of_a_search_is_that_search(text):
    assert read(text) == ("", [LEAVE])


@pytest.mark.parametrize(
    "text",
    [
        "SEARCH: annual leave\nCALCULATE: 2 * (3 + 4)",
        'SEARCH: annual leave\nCALL: calculate {"expression": "2 * (3 + 4)"}',
        CALL + '{"name": "calculate", "arguments": {"expression": "2 * (3 + 4)"}}',
        '[search_docs("annual leave"), calculate(expression="2 * (3 + 4)")]',
        "search_docs('annual leave')\ncalculate(2 * (3 + 4))",
    ],
)
def test_several_calls_come_out_in_order(text):
    assert read(text) == ("", [LEAVE, SUM])


@pytest.mark.parametrize(
    "text", ["I need it. SEARCH: annual leave", "Thought: I need it.\nSEARCH: annual leave", f"I need it. {CALL}"]
)
def test_words_before_a_call_are_its_reason(text):
    assert read(text) == ("I need it.", [LEAVE])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("ANSWER: 20 days [a#1].", "20 days [a#1]."),
        ("**Final answer:** 20 days [a#1].\nSHORT: 20 days", "20 days [a#1].\nSHORT: 20 days"),
        ("I have it.\nANSWER:\n- **20** days [a#1]\n- 5 more [a#2]", "- **20** days [a#1]\n- 5 more [a#2]"),
        ("ANSWER: 20 days [a#1].\nSEARCH: more", "20 days [a#1]."),
        (f"ANSWER: Send {CALL} [a#1].", f"Send {CALL} [a#1]."),
        ("<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>20 days.<|return|>", "20 days."),
        ("<think>It never ends. ANSWER: 5", ""),
        ("Staff get 20 days [a#1].\nAnswer: 20", "Staff get 20 days [a#1]."),
        ("ANSWER:", ""),
    ],
)
def test_an_answer_loses_its_label_and_its_thinking(text, meant):
    assert read(text) == (meant, [])


@pytest.mark.parametrize(
    "text",
    [
        "[leave-7k#2] You get 20 days.",
        '{"name": "delete_all", "arguments": {}}',
        'The scope is {"name": "read", "level": 3} [a#1].',
        "Use read(path) to open a file [a#1].",
        "To report a loss:\n- Call: 555 0100 [a#1]\n- Read: the policy [a#1]\n- Search: your desk [a#2]",
        "CALL: 555 0100 in an emergency [a#1].",
        "The short answer: 20 days [a#1].",
        "Wrap each thought in <think> tags [a#1].",
        "Set `reply_to=read` in the file [a#1].",
    ],
)
def test_an_answer_that_only_looks_like_a_call_is_left_alone(text):
    assert read(text) == (text, [])


def test_an_answer_after_a_copy_of_the_last_search_is_an_answer():
    made = [ToolCall("a", *LEAVE)]
    assert text_protocol.read("SEARCH: annual leave\nANSWER: 20 days [a#1].", TOOLS, made) == ("20 days [a#1].", ())
    assert len(text_protocol.read("SEARCH: annual leave", TOOLS, made)[1]) == 1


def test_a_call_that_was_cut_off_is_an_error_and_never_a_guess():
    assert read(CALL[:-8])[1] == [("search_docs", "error")]
    assert read('CALL: read {"id": 12')[1] == [("read", "error")]


@pytest.mark.parametrize("quote", "\"'")
def test_no_start_of_a_call_gives_part_of_a_value(quote):
    whole = {"query": "annual leave", "k": 125, "exact": True}
    written = json.dumps(whole).replace('"', quote)
    for end in range(1, len(written)):
        assert make_call("search_docs", written[:end]).arguments.items() <= whole.items(), written[:end]
    cut = "<function=read><parameter=id>['a#1', 'b"
    assert read(cut)[1] == [("read", {"id": "['a#1', 'b"})]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('{"query": "leave" "k": 3}', {"query": "leave", "k": 3}),
        ("{query: annual leave}", {"query": "annual leave"}),
        ("{price: 1.50}", {"price": 1.5}),
        ("{'query': 'caf\\u00e9\\nx', 'path': None, 'exact': True}", {"query": "café\nx", "path": None, "exact": True}),
        ('{"expression": 2 + 3}', "error"),
        ('{"days": 2 weeks}', "error"),
        ('{"query": "leave", "k":}', "error"),
    ],
)
def test_a_repair_mends_punctuation_and_never_drops_or_invents_a_value(written, meant):
    assert read(f"CALL: calculate {written}")[1] == [("calculate", meant)]


def test_an_invented_tool_in_the_protocols_own_form_reaches_the_loop_which_lists_the_real_ones():
    assert read('CALL: browse {"url": "x"}') == ("", [("browse", {"url": "x"})])


@pytest.mark.parametrize("empty", ["", " ", None, "{}", "null"])
def test_empty_arguments_are_no_arguments(empty):
    assert make_call("now", empty, "a") == ToolCall("a", "now")


plain = st.text(st.characters(categories=["L", "N", "P", "Zs"], exclude_characters="`*"), min_size=1).map(str.strip)


@given(st.dictionaries(st.sampled_from(["query", "collection"]), plain.filter(bool) | st.integers()))
def test_a_call_shown_to_the_model_reads_back_as_itself(arguments):
    turn = Message("assistant", "", (ToolCall("a", "read", arguments),))
    assert read(text_protocol.write([Message("user", "?"), turn], TOOLS)[2].text) == ("", [("read", arguments)])


PIECES = [
    "SEARCH:",
    "CALL:",
    "ANSWER:",
    "read",
    "<tool_call>",
    "<function=read>",
    "<parameter=id>",
    "<think>",
    "</think>",
]
PIECES += ['"name"', '"read"', '"arguments"', "1if", "\ud83d", "\x00", "NaN", "1e999", *"{}[]():,\"'\\\n ="]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_reply_gives_calls_that_can_be_sent_back(text):
    reason, calls = read(text)
    assert json.loads(json.dumps([reason, calls], allow_nan=False, ensure_ascii=False).encode())[0] == reason


@pytest.mark.parametrize("piece", [*PIECES[:-14], "{", '{"a":', '"', "[read(", "\n", " ", "a:\n", "read:\n", '\\"'])
def test_a_runaway_reply_is_read_quickly(piece):
    started = time.process_time()
    read(piece * (200_000 // len(piece)))
    assert time.process_time() - started < 5
