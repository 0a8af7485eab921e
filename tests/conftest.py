import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

HANDBOOK = Path(__file__).parent.parent / "examples" / "handbook"
# These say where models and servers for the tests are, and how hard to work; they do not change a result.
KEPT = ("CITEWELL_MODELS", "CITEWELL_THREADS", "CITEWELL_TEST_")


@pytest.fixture(autouse=True, scope="session")
def _no_user_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("CITEWELL_", "OPENAI_", "ANTHROPIC_", "OLLAMA_", "OTEL_")) and not name.startswith(
                KEPT
            ):
                patch.delenv(name)
        patch.setenv("CITEWELL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CITEWELL_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def folder(tmp_path):
    """Write {source: text or bytes} into one folder, and return its path."""
    root = tmp_path / "folder"
    root.mkdir()

    def write(files):
        for source, content in files.items():
            path = root / source
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return write


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a command in this process, and return its status, output and errors."""
    from citewell.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["citewell", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return exit.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def library_of(folder):
    """Write the files and open a library on them."""
    from citewell import Library

    opened = []

    def open_library(files, **options):
        opened.append(Library.open(folder(files), **options))
        return opened[-1]

    yield open_library
    for library in opened:
        library.close()


@pytest.fixture(scope="session")
def handbook(tmp_path_factory, _no_user_settings):
    from citewell import Library

    with Library.open(HANDBOOK, index=tmp_path_factory.mktemp("handbook") / "index") as library:
        yield library
