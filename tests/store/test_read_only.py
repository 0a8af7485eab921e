"""An index that can be read but not written. Permissions do not bind root, so a child process gives that up."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hashed_library import InProcess, hashed_library

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")

# Python itself may be in root's home, so the child first does the same with a copy, to import all that it needs.
CHILD = """
import json, os, sys
from hashed_library import HashingEncoder
from citewell import Caller, CitewellError, Library
from citewell.models import Models

Models.encoder = HashingEncoder()
Models.damage = lambda self: {}

def tried(use):
    try:
        return use()
    except CitewellError as error:
        return str(error)

def look(library):
    def search(**options):
        return sorted(hit.source for hit in library.search("sleeps", rerank=False, follow=False, **options))
    uses = {
        "hybrid": search,
        "caller": lambda: search(caller=Caller("sam")),
        "find": lambda: [match.source for match in library.find("zebra")],
        "tables": lambda: [table.rows for table in library.tables()],
        "tokens": lambda: [token.name for token in library.tokens.list()],
        "doctor": lambda: library.doctor().health.problems,
        "sync": lambda: library.sync().version,
    }
    return {name: tried(use) for name, use in uses.items()}

folder, index, copy = sys.argv[1:]
with Library.open(folder, index=copy) as library:
    look(library)
if os.geteuid() == 0:
    try:
        os.setgroups([]), os.setgid(65534), os.setuid(65534)
    except OSError:
        sys.exit(77)
with Library.open(folder, index=index) as library:
    for _ in sys.stdin:
        print(json.dumps(look(library)), flush=True)
"""
FILES = {"ant.md": "The ant sleeps.", "zebra.md": "The zebra sleeps.", "beds.csv": "name,count\na,1\nb,2\n"}


def set_modes(root, files):
    for path in (root, *root.rglob("*")):
        path.chmod(files | 0o111 if path.is_dir() else files)


@pytest.fixture
def place():
    """pytest's own directory is closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        root.chmod(0o755)
        (root / "folder").mkdir()
        for source, text in FILES.items():
            (root / "folder" / source).write_text(text)
        with hashed_library(root / "folder", root / "index", executor=InProcess()) as library:
            library.sync()
            library.tokens.add("sam")
        shutil.copytree(root / "index", root / "copy")
        yield root


@pytest.mark.parametrize("logs", ["kept", "left out"])
def test_a_read_only_index_is_searched_and_still_follows_what_its_owner_closes(place, logs):
    for path in [*place.rglob("*-wal"), *place.rglob("*-shm")] if logs == "left out" else ():
        path.unlink()
    set_modes(place / "folder", 0o644)
    set_modes(place / "index", 0o444)
    command = [sys.executable, "-c", CHILD, *(place / name for name in ("folder", "index", "copy"))]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], text=True, **pipes) as child:

        def seen():
            print(file=child.stdin, flush=True)
            line = child.stdout.readline()
            if not line and child.wait() == 77:
                pytest.skip("this process cannot become another user")
            assert line, child.stderr.read()
            return json.loads(line)

        first = seen()
        assert "read-only" in first.pop("sync")
        assert {"ant.md", "zebra.md"} <= set(first.pop("hybrid")) & set(first.pop("caller"))
        assert first == {"find": ["zebra.md"], "tables": [2], "tokens": ["sam"], "doctor": []}

        set_modes(place / "index", 0o644)
        (place / "folder" / "zebra.md").write_text("---\naccess: [hr]\n---\nThe zebra sleeps.")
        with hashed_library(place / "folder", place / "index", executor=InProcess()) as library:
            library.sync()
        set_modes(place / "index", 0o444)
        later = seen()
        assert ("zebra.md" in later["hybrid"], "zebra.md" in later["caller"]) == (True, False)
        assert child.communicate()[1].count("warning: the index is read-only") == 1
