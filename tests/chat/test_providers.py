"""What single providers need, against stand-ins that refuse what their documentation says they refuse."""

import json
import socketserver
import threading

import pytest
from chat_server import ChatServer, Loopback, Response, error
from openai.types.responses import FunctionTool

from citewell.errors import ModelError
from citewell.models.chat import ContextOverflowError, Message, ToolCall, ToolSpec, address, connect
from citewell.testing import answer

SEARCH = ToolSpec("search_docs", "Search.", {"type": "object", "properties": {"query": {"type": "string"}}})
QUESTION = [Message("system", "Be brief."), Message("user", "How much leave?")]
FUNCTION = {"name": "search_docs", "arguments": '{"query": "leave"}'}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VhbGVk"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", **FUNCTION}


def said(text, **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content, **more}


def response(*output, **more):
    return {"status": "completed", "output": list(output), "usage": {"input_tokens": 30, "output_tokens": 9}, **more}


def completion(**message):
    return Response({"choices": [{"message": {"role": "assistant", "content": None, **message}}]})


def two_turns(model, history=QUESTION, **result):
    turn = model.complete(history, [SEARCH], seconds=60).message
    results = [Message("tool", "20 days", call_id=call.id, **result) for call in turn.calls]
    return model.complete([*history, turn, *results], [SEARCH], seconds=60)


@pytest.fixture
def openai_itself(monkeypatch):
    """Makes a loopback server OpenAI's own address."""

    def serve(*replies):
        turns = iter(replies)
        server = Loopback(lambda got: next(turns) if got.path == "/v1/responses" else error(400, "No tools here."))
        monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
        monkeypatch.setitem(address.PROVIDERS, "openai", address.Provider(f"{server.url}/v1", None, "OPENAI_API_KEY"))
        return server

    return serve


def test_openai_is_asked_through_responses_and_gets_its_reasoning_back(openai_itself):
    first = response(REASONING, said("I will look.", phase="commentary"), CALL)
    with openai_itself(first, response(said("Nearly.", phase="commentary"), said("20 days."))) as server:
        reply = two_turns(connect("openai:m"), images=(b"png",))
    body = server.received[1].body
    assert (reply.message.text, reply.input_tokens, reply.output_tokens) == ("20 days.", 30, 9)
    assert body["input"][2:5] == first["output"]
    assert body["input"][5]["call_id"] == "call_1"
    assert body["input"][5]["output"][1]["image_url"] == "data:image/png;base64,cG5n"
    assert set(body) == {"model", "input", "tools", "max_output_tokens", "store"}
    assert (body["store"], body["tools"][0]["name"], body["tools"][0]["strict"]) == (False, "search_docs", False)
    assert FunctionTool.model_validate(body["tools"][0]).parameters == SEARCH.parameters


def test_reasoning_that_came_without_its_content_is_not_named_again(openai_itself):
    with openai_itself(response(REASONING | {"encrypted_content": None}, CALL), response(said("ok"))) as server:
        two_turns(connect("openai:m"))
    assert server.received[1].body["input"][2] == {"type": "function_call", "call_id": "call_1", **FUNCTION}


def test_an_unfinished_response_is_cut_short_and_a_refusal_is_no_answer(openai_itself):
    unfinished = response(said("Half"), status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    refusal = response(said("") | {"content": [{"type": "refusal", "refusal": "No."}]})
    with openai_itself(unfinished, refusal):
        model = connect("openai:m")
        assert model.complete(QUESTION, seconds=60).cut_short
        with pytest.raises(ModelError, match="declined"):
            model.complete(QUESTION, seconds=60)


def test_a_gateway_that_points_to_responses_is_asked_there_from_then_on():
    refusal = error(400, "Function tools are not supported for m in /v1/chat/completions. Use /v1/responses instead.")
    with ChatServer(refusal, pages={"/v1/responses": response(CALL)}) as server:
        assert two_turns(connect(**server.options())).message.calls[0].arguments == {"query": "leave"}
    assert [each.path for each in server.received[-3:]] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]


def test_gemini_gets_each_thought_signature_back_on_its_own_call():
    signature = {"google": {"thought_signature": "c2ln"}}
    calls = [{"id": "same", "function": FUNCTION, "extra_content": signature}, {"id": "same", "function": FUNCTION}]
    with ChatServer(completion(tool_calls=calls, reasoning="Not to be sent back."), answer("ok")) as server:
        two_turns(connect(**server.options()))
    turn = server.requests[1].body["messages"][2]
    assert [call.get("extra_content") for call in turn["tool_calls"]] == [signature, None]
    assert (len({call["id"] for call in turn["tool_calls"]}), "reasoning" in turn) == (2, False)


@pytest.mark.parametrize("thought", ["I should search.", ""])
def test_deepseek_gets_reasoning_content_on_every_turn_of_its_own(thought):
    def deepseek(got):
        turns = [each for each in got.body["messages"] if each["role"] == "assistant"]
        if not all("reasoning_content" in turn for turn in turns):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        first = got.body["messages"][-1]["role"] == "user"
        return completion(reasoning_content=thought, tool_calls=[{"function": FUNCTION}]) if first else answer("ok")

    with ChatServer(deepseek, repeat=True) as server:
        earlier = [*QUESTION, Message("assistant", "25 days."), Message("user", "And in Spain?")]
        assert two_turns(connect(**server.options()), earlier).message.text == "ok"
    assert server.requests[-1].body["messages"][4]["reasoning_content"] == thought


def test_geminis_errors_are_read_out_of_their_lists():
    def listed(message):
        return Response([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}], 400)

    too_long = listed("The input token count (34000) exceeds the maximum number of tokens allowed (3000).")
    with ChatServer(listed("Please pass a valid API key"), too_long) as server:
        model = connect(**server.options())
        with pytest.raises(ModelError, match=r"\(400: Please pass a valid API key\)"):
            model.complete(QUESTION, seconds=60)
        with pytest.raises(ContextOverflowError):
            model.complete(QUESTION, seconds=60)
    assert model.window == 3000


def test_anthropic_is_asked_to_cache_the_instructions_and_the_conversation_so_far():
    history = [*QUESTION, Message("assistant", "", (ToolCall("a", "search_docs"),)), Message("tool", "20", call_id="a")]
    usage = {"input_tokens": 5, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 40}
    with ChatServer(Response({"content": [{"type": "text", "text": "ok"}], "usage": usage})) as server:
        reply = connect(**server.options("anthropic")).complete(history, [SEARCH], seconds=60)
    body, mark = server.requests[0].body, {"type": "ephemeral"}
    assert body["system"] == [{"type": "text", "text": "Be brief.", "cache_control": mark}]
    assert body["messages"][-1]["content"][-1]["cache_control"] == mark
    assert (json.dumps(body).count("cache_control"), reply.input_tokens) == (2, 245)


def test_a_prompt_of_a_power_of_two_tokens_is_whole_where_the_server_stated_a_larger_window():
    with ChatServer(answer("ok"), window=32768, keeps=4096) as server:
        model = connect(**server.options())
        assert model.complete([Message("user", "leave " * 3500)], seconds=60).message.text == "ok"
    assert model.window == 32768


def test_an_input_too_large_for_llama_cpp_is_an_overflow_and_is_not_sent_again():
    reply = error(500, "input (596 tokens) is too large to process. increase the physical batch size")
    with ChatServer(reply, repeat=True) as server, pytest.raises(ContextOverflowError):
        connect(**server.options()).complete(QUESTION, seconds=60)
    assert len(server.requests) == 1


class Socks(socketserver.StreamRequestHandler):
    """A SOCKS 5 proxy that connects to nothing, and itself answers as the model."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        host = self.rfile.read(self.rfile.read(5)[4] + 2)[:-2].decode()
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        head = b"".join(iter(self.rfile.readline, b"\r\n")).lower()
        self.rfile.read(int(head.partition(b"content-length:")[2].split()[0]))
        body = json.dumps(completion(content=f"Through to {host}").body).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_is_used(monkeypatch, scheme):
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"{scheme}://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setenv("CITEWELL_WINDOW", "4096")
        model = connect("openai:m", base_url="http://model.test/v1")
        assert model.complete(QUESTION, seconds=30).message.text == "Through to model.test"


def test_a_proxy_of_another_kind_is_one_line_without_its_password(monkeypatch):
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", f"socks4://me:hunter2@127.0.0.1:{proxy.port}")
        with pytest.raises(ModelError, match="neither HTTP nor SOCKS 5") as raised:
            connect("openai:m", base_url="http://model.test/v1").complete(QUESTION, seconds=30)
    assert "hunter2" not in str(raised.value)
