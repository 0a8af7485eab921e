import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from chat_server import Loopback, Response
from click.testing import CliRunner
from huggingface_hub import hf_hub_download

from citewell import ModelError, UsageError
from citewell.cli import citewell
from citewell.models import Models, hub
from citewell.models.prepare import prepare
from citewell.progress import silent
from citewell.settings import DEFAULT_ENCODER, DEFAULT_RERANKER

EMBED = "from citewell.models import Models; print(Models().encoder.embed_queries(['leave'])[0].tolist())"


@pytest.fixture
def local_model(tmp_path, monkeypatch):
    monkeypatch.setenv("CITEWELL_MODELS", str(tmp_path / "models"))
    folder = tmp_path / "my model"
    folder.mkdir()
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        shutil.copyfile(hf_hub_download(DEFAULT_ENCODER, file), folder / file)
    return folder


@pytest.fixture
def no_network(tmp_path):
    """Variables under which the Hub is a loopback port that refuses connections, and nothing has been downloaded."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}


def python(*arguments, env=None):
    return subprocess.Popen(
        [sys.executable, *arguments], env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def test_a_local_folder_serves_as_a_model_and_other_weights_in_it_are_noticed(local_model):
    before = Models(encoder=local_model).encoder
    assert before.embed_queries(["leave"]).shape == (1, 384)
    with (local_model / "model.safetensors").open("r+b") as weights:
        weights.seek(5_000_000)
        weights.write(b"\0" * 8)
    assert Models(encoder=local_model).encoder.fingerprint != before.fingerprint


def test_two_processes_that_convert_at_once_both_get_a_whole_model(local_model, tmp_path):
    env = os.environ | {"CITEWELL_ENCODER": str(local_model)}
    first, second = (process.communicate() for process in [python("-c", EMBED, env=env) for _ in range(2)])
    assert first == second
    assert len(json.loads(first[0])) == 384
    assert sum(path.is_dir() for path in (tmp_path / "models").iterdir()) == 1


def test_a_damaged_conversion_is_made_again(local_model, tmp_path):
    env = os.environ | {"CITEWELL_ENCODER": str(local_model)}
    whole = python("-c", EMBED, env=env).communicate()
    next((tmp_path / "models").glob("*/model.bin")).write_bytes(b"cut")
    assert python("-c", EMBED, env=env).communicate() == whole
    assert whole[0].startswith("[")


def test_a_converted_model_loads_with_no_network(no_network):
    expected = Models().encoder.embed_queries(["leave"])[0].tolist()
    assert json.loads(python("-c", EMBED, env=no_network).communicate()[0]) == expected


def test_no_network_and_no_model_is_one_line_that_names_the_way_out(no_network, tmp_path, folder):
    env = no_network | {"CITEWELL_MODELS": str(tmp_path / "models")}
    process = python("-m", "citewell", "index", str(folder({"a.md": "Some text."})), env=env)
    [line] = process.communicate(timeout=60)[1].splitlines()
    assert process.returncode == 1
    assert "cannot be reached" in line
    assert "--encoder" in line


def test_a_download_reports_its_size(tmp_path):
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "CITEWELL_MODELS": str(tmp_path / "models")}
    out, _ = python(
        "-c", "from citewell.models import Models; Models(on_progress=print).reranker", env=env
    ).communicate()
    size = next((tmp_path / "hub").rglob("model.safetensors")).stat().st_size
    assert f"task='Downloading {DEFAULT_RERANKER}', done={size}, total={size}" in out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "mpnet"}'), "BERT model, and .* is mpnet"),
        (lambda folder: (folder / "model.safetensors").write_text("version 1\noid"), "not a safetensors file"),
    ],
)
def test_a_folder_that_is_no_usable_model_says_why(local_model, damage, message):
    damage(local_model)
    with pytest.raises(UsageError, match=message):
        Models(encoder=local_model).encoder  # noqa: B018


def test_an_encoder_is_refused_as_a_reranker():
    with pytest.raises(UsageError, match="must be a cross-encoder"):
        Models(reranker=DEFAULT_ENCODER).reranker  # noqa: B018


def first_use(tmp_path, reply, **variables):
    """Return the last line of a first use of the encoder, and the files that it asked a stand-in Hub for."""
    with Loopback(lambda got: reply) as server:
        places = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path), "CITEWELL_MODELS": str(tmp_path)}
        error = python("-c", EMBED, env=os.environ | places | variables).communicate(timeout=60)[1]
    return error.splitlines()[-1], [each.path for each in server.received if "/resolve/" in each.path]


def test_a_default_model_is_asked_for_at_its_pinned_commit_and_a_gated_one_names_the_token(tmp_path):
    line, paths = first_use(tmp_path, Response("", 401, {"X-Error-Code": "GatedRepo"}))
    assert paths == [f"/{DEFAULT_ENCODER}/resolve/{hub.REVISIONS[DEFAULT_ENCODER]}/config.json"]
    assert ("is gated" in line, "HF_TOKEN" in line) == (True, True)


def test_any_model_can_be_named_with_a_revision(tmp_path):
    line, paths = first_use(
        tmp_path, Response("", 404, {"X-Error-Code": "RevisionNotFound"}), CITEWELL_ENCODER="a/b@v2"
    )
    assert (paths, "a/b has no revision v2" in line) == (["/a/b/resolve/v2/config.json"], True)


def test_a_copy_of_another_commit_in_the_hubs_cache_serves_when_there_is_no_network(no_network, local_model, tmp_path):
    cached = tmp_path / f"models--{DEFAULT_ENCODER.replace('/', '--')}"
    shutil.copytree(local_model, cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("a" * 40)
    env = no_network | {"CITEWELL_MODELS": str(tmp_path / "models")}
    assert len(json.loads(python("-c", EMBED, env=env).communicate()[0])) == 384


def test_a_damaged_model_is_named_by_doctor_and_by_its_use(local_model):
    models = Models(encoder=local_model)
    directory = models.encoder.tokenizer_file.parent
    assert models.damage() == {}

    def doctor():
        return CliRunner().invoke(citewell, ["doctor", "--encoder", str(local_model)])

    weights = directory / "model.bin"
    whole, status = weights.read_bytes(), weights.stat()
    weights.write_bytes(whole[:9_000_000] + bytes(100) + whole[9_000_100:])
    with pytest.raises(ModelError, match=r"damaged \(model\.bin has changed\)\. Delete it"):
        prepare(str(local_model), role="encoder", on_progress=silent)
    os.utime(weights, ns=(status.st_atime_ns, status.st_mtime_ns))
    result = doctor()
    assert (result.exit_code, "my model (damaged)" in result.output) == (1, True)
    assert f"problem: the model at {directory} is damaged" in result.output
    shutil.rmtree(directory)
    prepare(str(local_model), role="encoder", on_progress=silent)
    assert doctor().exit_code == 0

    directory.with_name(f"{directory.name}.crc").unlink()  # As the first release left it
    assert models.damage() == {}
    for name in ("tokenizer.json", "vocabulary.json", "model.bin"):
        whole = (directory / name).read_bytes()
        (directory / name).write_bytes(bytes(len(whole)) if name == "model.bin" else whole[:-50])
        assert f"{name} cannot be read" in models.damage()["encoder"]
        with pytest.raises(ModelError, match="Delete it"):
            prepare(str(local_model), role="encoder", on_progress=silent)
        (directory / name).write_bytes(whole)
