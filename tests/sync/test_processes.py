import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hashed_library import everything, found, ranking
from internals import view_of

from citewell import StoreError, UsageError
from citewell.sync import Workers, watch

TESTS = Path(__file__).parent.parent
SYNC = "import sys; from hashed_library import hashed_library; hashed_library(*sys.argv[1:]).sync()"


@pytest.fixture(autouse=True)
def _helpers_on_the_path(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TESTS))


def notes(count, word="draft"):
    return {f"{number}.md": f"Note {number} is a {word}." for number in range(count)}


def test_a_parser_that_hangs_or_crashes_costs_one_file(opened):
    files = dict.fromkeys(["a.md", "crashes.md", "hangs.md", "unlucky.md", "z.md"], "Text.")
    report = opened(files, sync=False, executor=Workers(task="faulty_parser:run", seconds=3)).sync()
    assert report.added == ["a.md", "unlucky.md", "z.md"]
    crashed, hung = report.skipped
    assert (crashed.source, "crashed" in crashed.reason) == ("crashes.md", True)
    assert (hung.source, "3 seconds" in hung.reason) == ("hangs.md", True)


def test_four_workers_read_every_file_once(opened, monkeypatch):
    monkeypatch.setenv("CITEWELL_THREADS", "4")
    library = opened(notes(40), executor=Workers())
    assert [library.read(source) for source in notes(40)] == list(notes(40).values())


def test_nothing_new_starts_no_worker(opened, monkeypatch):
    library = opened(notes(3), executor=Workers())
    monkeypatch.delattr(subprocess, "Popen")
    assert library.sync().sources == 3


def test_workers_import_neither_the_users_script_nor_the_current_directory(folder, tmp_path):
    root = folder({"a.md": "Text.", **dict.fromkeys(["pickle.py", "citewell.py", "numpy.py"], "raise SystemExit(3)")})
    script = tmp_path / "script.py"
    script.write_text(f"print('ran')\n{SYNC}\nprint(hashed_library(*sys.argv[1:]).read('a.md'))")
    done = subprocess.run([sys.executable, script, ".", tmp_path / "index"], cwd=root, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["ran", "Text."], "")


def test_two_indexers_and_readers_on_one_new_index_neither_fail_nor_duplicate(opened, folder, tmp_path):
    root = folder(notes(500))
    indexers = [subprocess.Popen([sys.executable, "-c", SYNC, root, tmp_path / "index"]) for _ in range(2)]

    def read(_):
        with opened(sync=False) as library:
            while any(indexer.poll() is None for indexer in indexers):
                view = view_of(library)
                assert view.frequencies(["draft"]) == {"draft": view.count()}
                assert len({id for id, _, _ in ranking(view, "draft")[1]}) == min(10, view.count() - view.pending())
                threading.Event().wait(0.02)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(read, range(3)))
    assert [indexer.wait() for indexer in indexers] == [0, 0]
    assert [(version.number, version.passages) for version in opened(sync=False).versions()] == [(1, 500)]


def test_threads_that_share_a_library_always_see_one_whole_version(opened, folder):
    library, stop = opened(notes(20, "v0")), threading.Event()

    def read():
        seen = set()
        while not stop.wait(0.005):
            view = view_of(library)
            hits = ranking(view, "note", k=30)
            words = {text.split()[-1] for each in hits for _, text, _ in each}
            assert (len(words), [len(each) for each in hits]) == (1, [20, 20 - view.pending()])
            seen |= words
        return seen

    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(read) for _ in range(4)]
        try:
            for number in range(1, 12):
                folder(notes(20, f"v{number}"))
                for sync in [pool.submit(library.sync) for _ in range(2)]:
                    sync.result()
        finally:
            stop.set()
        assert all(len(reader.result()) > 1 for reader in readers)
    assert len(library.versions()) == 12


def test_a_killed_indexer_leaves_a_whole_version():
    command = [sys.executable, TESTS.parent / "benchmarks" / "kills.py", "--kills", "3", "--files", "80"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1:] and done.stdout.splitlines()[-1][:7]) == (0, "3 kills"), done


@pytest.mark.parametrize("room", [40_000, 500_000])
def test_a_disk_that_fills_up_leaves_the_last_version_whole(opened, folder, tmp_path, room):
    pytest.importorskip("resource")
    with opened(notes(5)) as library:
        before = everything(view_of(library), ["note draft"])
    root = folder(notes(1500, "final"))
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); {SYNC}"
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited, root, tmp_path / "index"], capture_output=True, text=True
    )
    assert StoreError.__name__ in done.stderr.splitlines()[-1]
    assert "room" in done.stderr.splitlines()[-1]
    library = opened(sync=False)
    assert everything(view_of(library), ["note draft"]) == before
    assert library.sync().passages == 1500


@pytest.mark.parametrize("poll", [False, True])
def test_watching_follows_the_folder_and_outlasts_its_absence(opened, folder, tmp_path, monkeypatch, poll):
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.1)
    library, stop, outcomes = opened({"a.md": "20 days"}, sync=False), threading.Event(), queue.Queue()

    def until(wanted):
        while not wanted(outcomes.get(timeout=30)):
            pass

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(lambda: [outcomes.put(outcome) for outcome in library.watch(stop=stop, poll=poll)])
        try:
            until(lambda report: report.added == ["a.md"])
            root = folder({"a.md": "25 days"})
            until(lambda report: report.changed == ["a.md"])
            if poll or os.name != "nt":
                root.rename(tmp_path / "away")
                until(lambda outcome: isinstance(outcome, UsageError))
                (tmp_path / "away" / "b.md").write_text("25 more")
                (tmp_path / "away").rename(root)
                until(lambda outcome: getattr(outcome, "added", None) == ["b.md"])
        finally:
            stop.set()
        watching.result(timeout=30)
    assert "a.md" in found(library, "25")


def test_a_worker_and_an_indexer_import_only_what_they_use():
    script = (
        "import sys, citewell.sync.workers, citewell.ingest.formats.markdown\n"
        "print([name for name in ('numpy', 'tantivy') if name in sys.modules])\n"
        "import citewell.cli.index, citewell.library\n"
        "print([name for name in ('citewell.search', 'citewell.agent.types', 'duckdb') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["[]", "[]"]
