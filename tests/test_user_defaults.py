"""`citewell config`, and what the command line says of a local model."""

import json

import pytest
from chat_server import ChatServer
from click.testing import CliRunner

from citewell import UsageError
from citewell.cli import citewell
from citewell.models.chat import connect
from citewell.settings import config_file
from citewell.testing import answer


def run(*arguments):
    return CliRunner().invoke(citewell, arguments, catch_exceptions=False)


def saved():
    return json.loads(run("config", "list", "--json").stdout)


@pytest.fixture
def index(library_of):
    return library_of({"leave.md": "# Leave\n\nStaff get 25 days of leave a year.\n"}).index


def test_the_saved_model_answers_unless_another_is_named(index, monkeypatch):
    with ChatServer(answer("NOT FOUND"), repeat=True) as server, ChatServer(answer("NOT FOUND")) as other:
        run("config", "set", "model", "openai:m")
        run("config", "set", "base-url", f"{server.url}/v1")
        run("ask", "How much leave?", "--index", index)
        run("ask", "Hello", "--index", index, "--model", "built-in")
        monkeypatch.setenv("OLLAMA_HOST", other.url)
        run("ask", "How much leave?", "--index", index, "--model", "ollama:m")
    assert (len(server.requests), len(other.requests)) == (1, 1)


def test_an_address_is_shown_without_its_key_and_does_not_outlive_its_provider():
    run("config", "set", "model", "openai:m")
    run("config", "set", "base-url", "https://me:hunter2@models.test/v1")
    assert (saved()["base-url"], config_file().stat().st_mode & 0o077) == ("https://models.test/v1", 0)
    run("config", "set", "model", 'ollama:"größe"\\8b')
    assert saved() == {"model": 'ollama:"größe"\\8b'}
    run("config", "unset", "model")
    assert saved() == {}


def test_a_local_file_is_saved_by_its_whole_path(tmp_path, monkeypatch):
    pytest.importorskip("xllamacpp", reason="needs the `local` extra")
    (tmp_path / "mine.gguf").write_bytes(b"GGUF")
    monkeypatch.chdir(tmp_path)
    run("config", "set", "model", "local:mine.gguf")
    assert saved() == {"model": f"local:{tmp_path / 'mine.gguf'}"}
    run("config", "set", "model", "local")
    assert saved() == {"model": "local"}


def test_a_bad_name_is_not_saved_and_a_broken_file_is_named():
    with pytest.raises(UsageError, match="name the model as"):
        run("config", "set", "model", "gpt")
    assert saved() == {}
    config_file().write_text("model = local")
    with pytest.raises(UsageError, match=r"config\.toml cannot be read"):
        saved()


def test_without_its_extra_a_local_model_says_what_to_install(monkeypatch):
    monkeypatch.setattr("citewell.models.local.files.find_spec", lambda name: None)
    with pytest.raises(UsageError, match="`local` extra"):
        connect("local")
    [line] = (line for line in run("doctor").stdout.splitlines() if "--model local" in line)
    assert "citewell[local]" in line


def test_a_built_in_refusal_mentions_the_local_model_once(index):
    refused = run("ask", "How many days of leave do I get for a wedding?", "--index", index, "--min-confidence", "1")
    assert ("not in these documents" in refused.stdout, refused.stderr.count("--model local")) == (True, 1)
    assert "--model local" not in run("ask", "How many days of leave do staff get?", "--index", index).output
