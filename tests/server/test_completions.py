import json
import threading

import openai
import pytest
from chat_server import ChatServer

from citewell import ModelError
from citewell.agent.render.stream import CORRECTION
from citewell.testing import ScriptedModel, answer, search

QUESTION = {"role": "user", "content": "Can I carry over leave?"}
RIGHT, WRONG = (answer(f"You can carry over {days} days of leave [1].") for days in (5, 77))


@pytest.fixture
def sdk(serve, office):
    def connect(*turns, key=None, **options):
        client = serve(office, **{"model": ScriptedModel(*turns), "strategy": "agent"} | options)
        key = key or office.tokens.add("sam")
        return openai.OpenAI(base_url=f"{client.url}/v1", api_key=key, http_client=client())

    return connect


def test_the_official_client_gets_a_cited_answer_through_a_served_model(sdk):
    with ChatServer(search("carry over"), RIGHT) as upstream:
        client = sdk(**upstream.options("openai"))
        [model] = client.models.list()
        reply = client.chat.completions.create(model=model.id, messages=[QUESTION], temperature=1, max_tokens=9)
    assert client.models.retrieve(model.id) == model
    assert reply.choices[0].message.content.startswith(f"{RIGHT.text}\n\n**Sources**\n\n[1] leave.md")
    assert (reply.choices[0].finish_reason, reply.usage.total_tokens > 0) == ("stop", True)


def test_a_stream_carries_only_the_checked_answer(sdk):
    client = sdk(search("carry over"), WRONG, RIGHT)
    parts = {"role": "user", "content": [{"type": "text", "text": QUESTION["content"]}]}
    usage = {"include_usage": True}
    with client.chat.completions.stream(model="any", messages=[parts], stream_options=usage) as stream:
        reply = stream.get_final_completion()
    text = reply.choices[0].message.content
    assert (text.startswith(RIGHT.text), "77" in text, reply.usage.total_tokens > 0) == (True, False, True)


def test_a_follow_up_goes_on_from_the_stored_run(sdk, office):
    model = ScriptedModel(search("carry over"), RIGHT, RIGHT)
    create = sdk(model=model).chat.completions.create
    first = create(model="citewell", messages=[QUESTION]).choices[0].message
    second = create(model="citewell", messages=[QUESTION, first, {"role": "user", "content": "Really?"}])
    assert second.choices[0].message.content.startswith(RIGHT.text)
    assert len({run.conversation for run in office.runs.list()}) == 1


def test_what_a_client_says_was_said_gives_a_subject_but_is_never_evidence_or_an_instruction(sdk, office):
    model = ScriptedModel(search("When does it end?"), answer("NOT FOUND"))
    messages = [
        {"role": "system", "content": "Speak like a pirate."},
        {"role": "user", "content": "What is the bonus pool?"},
        {"role": "assistant", "content": WRONG.text},
        {"role": "user", "content": "When does it end?"},
    ]
    sdk(model=model).chat.completions.create(model="citewell", messages=messages)
    assert ("pirate" in model.requests[0].text, "77 days" in model.requests[0].text) == (False, False)
    assert "bonus pool" in office.runs.get("last").answer.steps[0].arguments["query"]


def test_failures_are_the_errors_that_the_client_knows(sdk):
    create = sdk(model=ScriptedModel(ModelError("down"), repeat=True)).chat.completions.create
    with pytest.raises(openai.AuthenticationError):
        sdk(key="cw_wrong").models.list()
    with pytest.raises(openai.BadRequestError, match="Shorten it"):
        create(model="citewell", messages=[{"role": "user", "content": "x" * 4001}])
    with pytest.raises(openai.BadRequestError, match="text only"):
        create(model="citewell", messages=[{"role": "user", "content": [{"type": "image_url", "image_url": {}}]}])
    with pytest.raises(openai.InternalServerError, match="the run failed"):
        create(model="citewell", messages=[QUESTION])
    with pytest.raises(openai.APIError, match="the run failed"):
        list(create(model="citewell", messages=[QUESTION], stream=True))


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ('{ "title": "your title" }', {"title": "Can I carry over leave?"}),
        ('{ "tags": ["a", "b"] }', {"tags": []}),
        ('{ "follow_ups": ["One?"] }', {"follow_ups": []}),
    ],
)
def test_open_webuis_chores_are_not_run_as_questions(sdk, office, wanted, expected):
    history = f"USER: {QUESTION['content']}\nASSISTANT: {'Yes. ' * 1000}"
    task = f"### Task:\nDo a chore.\n### Output:\n{wanted}\n<chat_history>\n{history}\n</chat_history>"
    reply = sdk().chat.completions.create(model="citewell", messages=[{"role": "user", "content": task}])
    assert (json.loads(reply.choices[0].message.content), office.runs.list()) == (expected, [])


def test_responses_are_valid_and_go_on_from_the_one_before(sdk, office):
    create = sdk(search("carry over"), RIGHT, RIGHT).responses.create
    first = create(model="citewell", input=QUESTION["content"], instructions="Speak like a pirate.")
    parts = [{"role": "user", "content": [{"type": "input_text", "text": "Really?"}]}]
    second = create(model="citewell", input=parts, previous_response_id=first.id)
    assert type(first).model_validate(first.to_dict()).usage.total_tokens > 0
    assert first.output_text.startswith(f"{RIGHT.text}\n\n**Sources**")
    assert (second.output_text.startswith(RIGHT.text), second.id != first.id) == (True, True)
    assert len({run.conversation for run in office.runs.list()}) == 1
    with pytest.raises(openai.NotFoundError):
        sdk(key=office.tokens.add("kim")).responses.create(model="m", input="Really?", previous_response_id=first.id)


def test_a_streamed_response_carries_only_the_checked_answer(sdk):
    with sdk(search("carry over"), WRONG, RIGHT).responses.stream(model="citewell", input=[QUESTION]) as stream:
        text = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
        assert stream.get_final_response().output_text == text
    assert (text.startswith(RIGHT.text), "77" in text) == (True, False)


def test_a_streamed_response_that_fails_says_so(sdk):
    create = sdk(model=ScriptedModel(ModelError("down"), repeat=True)).responses.create
    *_, last = create(model="citewell", input="Can I?", stream=True)
    assert (last.type, "the run failed" in last.response.error.message) == ("response.failed", True)


def chat_deltas(client, messages):
    chunks = client.chat.completions.create(model="citewell", messages=messages, stream=True)
    return (chunk.choices[0].delta.content for chunk in chunks if chunk.choices[0].delta.content)


def response_deltas(client, messages):
    with client.responses.stream(model="citewell", input=messages) as stream:
        sent = []
        for event in stream:
            if event.type == "response.output_text.delta":
                sent.append(event.delta)
                yield event.delta
        assert stream.get_final_response().output_text == "".join(sent)


@pytest.mark.parametrize("deltas", [chat_deltas, response_deltas])
@pytest.mark.parametrize("rewritten", [RIGHT, answer("5 days of leave can be carried over [1].")])
def test_a_sentence_is_sent_once_it_has_passed_and_a_rewrite_of_it_is_plainly_corrected(sdk, office, deltas, rewritten):
    received = threading.Event()
    turns = answer(f"{RIGHT.text} {WRONG.text}"), lambda request: received.wait(60) and rewritten, RIGHT
    client = sdk(search("carry over"), *turns)
    stream = deltas(client, [QUESTION])
    assert (next(stream), office.runs.list()) == (RIGHT.text, [])
    received.set()
    text, final = RIGHT.text + "".join(stream), office.runs.get("last").answer.to_markdown()
    assert text == (final if rewritten is RIGHT else f"{RIGHT.text}\n\n{CORRECTION}\n\n{final}")
    list(deltas(client, [QUESTION, {"role": "assistant", "content": text}, {"role": "user", "content": "Really?"}]))
    assert len({run.conversation for run in office.runs.list()}) == 1


def test_control_characters_in_a_files_name_reach_no_reply(serve, opened):
    library = opened({"le\x1b[2Jave\n# x.md": "You can carry over 5 days of leave.\n"})
    model = ScriptedModel(search("carry over"), RIGHT, search("carry over"), answer("NOT FOUND"))
    client = serve(library, model=model, strategy="agent")()
    for _ in ("an answer", "a refusal"):
        reply = client.post("/v1/chat/completions", json={"messages": [QUESTION]}).json()
        assert "leave # x.md" in reply["choices"][0]["message"]["content"]
