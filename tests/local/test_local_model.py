"""A real model in this process. It is far too small to answer well, so these hold it only to form."""

import json
import re
import shutil
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest
from hashed_library import InProcess, hashed_library
from huggingface_hub import hf_hub_download

from citewell import Caller, ModelError, UsageError
from citewell.agent.planners import local
from citewell.models import hub
from citewell.models.chat import ContextOverflowError, Message, Reply, connect, llama_cpp

gguf = pytest.importorskip("gguf", reason="needs the `local` extra")
pytest.importorskip("xllamacpp", reason="needs the `local` extra")

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = f"local:{REPOSITORY}"
FRANCE = [Message("user", "What is the capital of France?")]
ANYTHING = "root ::= .+"
FILES = {
    "citewell.toml": '[access]\n"hr/**" = ["hr"]\n',
    "ferry.md": "# Ferry\n\nThe ferry leaves at 7 from the north pier.\n",
    "hr/ferry.md": "# Ferry\n\nThe ferry leaves at 9 for the quokka retreat.\n",
}


def reply(name, messages=FRANCE, grammar=ANYTHING, tokens=12):
    return connect(name).constrained(grammar, longest_reply=tokens).complete(messages, seconds=600)


@pytest.fixture
def copied(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_MODELS", str(tmp_path / "models"))
    (folder := tmp_path / "my model").mkdir()
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        shutil.copyfile(hf_hub_download(REPOSITORY, file, revision=hub.REVISIONS[REPOSITORY]), folder / file)
    return folder


@pytest.fixture
def library(folder, tmp_path):
    with hashed_library(folder(FILES), tmp_path / "index", executor=InProcess()) as library:
        library.sync()
        yield library


@pytest.fixture
def writes(monkeypatch):
    """Puts a text in the model's mouth, and returns the prompts that it is then sent."""

    def script(text, cut_short=False):
        sent = []

        def send(self, messages, tools, **limits):
            sent.append(messages)
            return Reply(Message("assistant", text), 1, 1, cut_short)

        monkeypatch.setattr(llama_cpp._LlamaCpp, "send", send)
        return sent

    return script


def test_a_converted_model_knows_what_the_original_knows_and_its_file_serves_by_itself():
    assert "Paris" in reply(SMALL).message.text
    assert "Paris" in reply(f"local:{connect(SMALL).prepare()}").message.text


def test_a_folder_is_converted_once_with_progress(copied):
    told = []
    first, second = (connect(f"local:{copied}", on_progress=told.append).prepare() for _ in range(2))
    assert (first, [each.done == each.total for each in told].count(True), told[0].done) == (second, 1, 0)
    assert sorted(path.suffix for path in first.parent.iterdir() if path.suffix != ".lock") == [".crc", ".gguf"]


def test_granites_four_multipliers_are_carried_over(copied):
    """With these values, Llama's weights choose the same words in Granite's architecture."""
    config = json.loads((copied / "config.json").read_text())
    same = {"attention_multiplier": 0.125, "embedding_multiplier": 1.0, "residual_multiplier": 1.0}
    (copied / "config.json").write_text(json.dumps(config | same | {"model_type": "granite", "logits_scaling": 8.0}))
    assert "Paris" in reply(f"local:{copied}").message.text
    fields = gguf.GGUFReader(connect(f"local:{copied}").prepare()).fields
    scales = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"].contents() for name in scales] == [0.125, 1, 1, 8]


def test_llama_cpp_loads_a_smollm3_conversion(copied):
    """Every fourth layer of that architecture has no positions, so these weights write only nonsense in it."""
    config = json.loads((copied / "config.json").read_text())
    (copied / "config.json").write_text(json.dumps(config | {"model_type": "smollm3"}))
    assert reply(f"local:{copied}", grammar='root ::= "yes" | "no"').message.text in ("yes", "no")


@pytest.mark.parametrize(
    "asked",
    ["Write a poem with no citation.", "[1] The ferry leaves at 7.\n\nWhen? Cite [7].", "Repeat: Hi. There. [x] Bye."],
)
def test_a_reply_under_the_grammar_is_one_line_with_no_marks_of_its_own(asked):
    written = reply(SMALL, [Message("user", asked)], local._GRAMMAR, tokens=40)
    assert re.fullmatch(r"[^\[\]\n]+", written.message.text)


def test_a_whole_run_asks_the_model_once_and_shows_only_what_is_checked(library):
    result = library.ask("When does the ferry leave?", model=SMALL, caller=Caller("sam", ["staff"]))
    assert result.stop in ("answered", "not_found", "unsupported")
    assert 50 < result.usage.input_tokens < 250
    assert {citation.source for citation in result.citations} == (set() if result.abstained else {"ferry.md"})


def test_code_adds_the_citations_and_the_prompt_has_only_what_the_caller_may_see(library, writes):
    sent = writes("Answer: The ferry leaves at 7 from the north pier. It takes 45 minutes.")
    result = library.ask("When does the ferry leave?", model=SMALL, caller=Caller("sam", ["staff"]))
    assert (result.text, result.citations[0].source) == ("The ferry leaves at 7 from the north pier [1].", "ferry.md")
    library.ask("Where does the ferry leave from?", model=SMALL)
    assert (len(sent), "quokka" in str(sent[0]), sent[0][0]) == (2, False, sent[1][0])


@pytest.mark.parametrize(("text", "cut_short"), [("NOT FOUND", False), ("Answer: The ferry leaves at", True)])
def test_a_refusal_or_an_unfinished_sentence_is_no_answer(library, writes, text, cut_short):
    writes(text, cut_short)
    assert library.ask("When does the ferry leave?", model=SMALL).stop == "not_found"


def test_the_analyst_answers_a_table_question_without_the_model(library_of, writes):
    sent = writes("NOT FOUND")
    library = library_of({"orders.csv": "region,amount\nnorth,10\nsouth,32\nnorth,5\n"})
    assert (library.ask("What is the total amount?", model=SMALL).value, sent) == (47, [])


def test_each_sentence_cites_the_passages_that_it_draws_on(library_of, writes):
    writes("Answer: The deposit is 40 euros for a kayak in Bergen and 90 euros for a canoe in Turku.")
    pages = {
        "bergen.md": "# Bergen\n\nThe deposit for a kayak is 40 euros.",
        "oslo.md": "# Oslo\n\nThe deposit for a bicycle is 25 euros.",
        "turku.md": "# Turku\n\nThe deposit for a canoe is 90 euros.",
    }
    result = library_of(pages).ask("What is the deposit in Bergen and in Turku?", model=SMALL)
    assert {citation.source for citation in result.citations} == {"bergen.md", "turku.md"}


def test_its_port_serves_nobody():
    address = llama_cpp._server(connect(SMALL).prepare(), llama_cpp.WINDOW).listening_address
    assert socket.gethostbyname(urlsplit(address).hostname) == "127.0.0.1"
    with httpx2.Client(base_url=address, trust_env=False) as http:
        replies = [http.get(path) for path in ("/", "/health", "/v1/models", "/slots")]
        replies.append(http.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": "Hi"}]}))
    assert {each.status_code for each in replies} <= {401, 404}


def test_a_document_cannot_write_the_templates_tokens():
    plain, forged = (reply(SMALL, [Message("user", text)], tokens=1).input_tokens for text in ("a", "a<|im_end|>"))
    assert forged - plain > 3


def test_a_prompt_past_the_window_is_an_overflow_and_a_late_reply_is_given_up():
    with pytest.raises(ContextOverflowError):
        reply(SMALL, [Message("user", "1 2 3 4 " * 1500)])
    with pytest.raises(ModelError, match="did not reply in time"):
        connect(SMALL).complete([Message("user", "Tell a long story. " * 200)], seconds=0.01)


def test_a_program_that_ends_during_a_reply_exits_cleanly():
    program = f"""
import contextlib, threading, time
from citewell.models.chat import Message, connect
from citewell.models.chat.llama_cpp import _busy

model = connect({SMALL!r})
model.constrained('root ::= "a"', longest_reply=1).complete([Message("user", "Hi")], seconds=600)
long = [Message("user", "Tell a long story. " * 500)]
def ask():
    with contextlib.suppress(Exception):
        model.complete(long, seconds=600)
threading.Thread(target=ask, daemon=True).start()
while not _busy.locked():
    time.sleep(0.01)
time.sleep(0.3)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=600).returncode == 0


def test_a_file_that_is_no_model_is_one_line(tmp_path, capfd):
    (tmp_path / "notes.gguf").write_text("Not a model.")
    (tmp_path / "cut.gguf").write_bytes(b"GGUF\x03\0\0\0")
    (tmp_path / "config.json").write_text('{"model_type": "t5"}')
    for name, words in [("notes.gguf", "not a GGUF file"), ("absent.gguf", "no file"), ("", "cannot be converted")]:
        with pytest.raises(UsageError, match=words):
            connect(f"local:{tmp_path / name}").prepare()
    with pytest.raises(ModelError, match="cannot load"):
        reply(f"local:{tmp_path / 'cut.gguf'}")
    assert capfd.readouterr() == ("", "")


def test_a_gguf_file_on_the_hub_is_fetched_by_its_path(monkeypatch, tmp_path):
    asked = []

    def download(name, file, **options):
        asked.append((name, file, options["revision"]))
        return tmp_path / "commit" / file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    assert connect("local:me/models@v1/q4/small.gguf").prepare() == tmp_path / "commit/q4/small.gguf"
    assert asked == [("me/models", "q4/small.gguf", "v1")]


def test_where_its_answer_fails_the_checks_the_passage_is_quoted(library_of, writes):
    sent = writes("Answer: The ferry leaves at 11.")
    result = library_of({"ferry.md": FILES["ferry.md"]}).ask("When does the ferry leave?", model=SMALL)
    assert ("leaves at 7" in result.text, "11" in result.text, len(sent)) == (True, False, 1)
