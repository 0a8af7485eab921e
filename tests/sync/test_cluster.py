"""Indexing on a real Dask scheduler and its workers, on loopback."""

import gc
import json
import os
import socket
import subprocess
import sys
import time
import tracemalloc
from contextlib import ExitStack, closing, contextmanager

import pytest
from internals import view_of

from citewell import CitewellError, Library, UsageError
from citewell.models import Models
from citewell.store.protocol import EncoderRecord
from citewell.sync import cluster
from citewell.sync.jobs import ParseJob

distributed = pytest.importorskip("distributed", reason="it needs the cluster extra")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def started(directory, part, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{part}", *LOOPBACK, *arguments]
    environment = os.environ | {"CITEWELL_THREADS": "1", "TMPDIR": str(directory)}
    with subprocess.Popen(command, cwd=directory, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scheduler")
    file = directory / "scheduler.json"
    with started(directory, "scheduler", "--port", "0", "--scheduler-file", str(file)) as process:
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert process.poll() is None
            time.sleep(0.1)
        yield json.loads(file.read_text())["address"]


def contents(library):
    view = view_of(library)
    passages = [passage for source in view.sources() for passage in view.in_source(source)]
    rows = [each.tobytes() for each in view.vectors([passage.key for passage in passages])]
    return passages, rows, [(table.name, table.file.read_bytes()) for table in view.tables()]


def test_a_scheduler_with_no_worker_is_named(scheduler, folder, monkeypatch):
    monkeypatch.setattr(cluster, "WORKERLESS_SECONDS", 0)
    with pytest.raises(CitewellError, match="has no worker"):
        Library.open(folder({"a.md": "Apples."}), scheduler=scheduler)


def test_killing_a_worker_gives_the_index_that_one_machine_makes(scheduler, folder, tmp_path):
    files = {f"{n:03}.md": f"# Room {n}\n\nIt has {n} chairs.\n\n# Rule\n\nNo food." for n in range(400)}
    root = folder(files | {"sales.csv": "city,amount\nOslo,1\nRiga,2\n", "bad.pdf": b"%PDF-1.4 broken"})
    with ExitStack() as stack:
        flags = [scheduler, "--no-nanny", "--nthreads", "1"]
        workers = [stack.enter_context(started(tmp_path, "worker", *flags)) for _ in range(2)]
        watcher = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        watcher.wait_for_workers(2, timeout=120)
        pids, killed = watcher.run(os.getpid), []

        def kill_a_busy_one(progress):
            if (
                progress.done > 20
                and not killed
                and (busy := [at for at, keys in watcher.processing().items() if keys])
            ):
                killed.append(next(worker for worker in workers if worker.pid == pids[busy[0]]))
                killed[0].kill()

        options = {"scheduler": scheduler, "sync": False, "on_progress": kill_a_busy_one}
        spread = stack.enter_context(Library.open(root, index=tmp_path / "spread", **options))
        local = stack.enter_context(Library.open(root, index=tmp_path / "local", sync=False))
        assert spread.sync() == local.sync()
        assert killed
        assert contents(spread) == contents(local)

        folder({"000.md": "# Room 0\n\nIt has a piano.\n\n# Rule\n\nNo food."})
        assert spread.sync().embedded == local.sync().embedded == 1


def test_the_indexer_does_not_keep_the_files_that_it_has_sent(scheduler, folder, tmp_path):
    root, size = folder({"a.pdf": b"%PDF-1.4 broken"}), 500_000
    worker = started(tmp_path, "worker", scheduler, "--no-nanny", "--nthreads", "1")
    with worker, closing(cluster.Cluster(scheduler)) as executor:
        job = ParseJob(root / "a.pdf", "a.pdf", None, size, EncoderRecord.of(Models().encoder), None, 100, tmp_path)
        list(executor.run([job]))
        job.path.write_bytes(bytes(size))
        tracemalloc.start()
        try:
            for _ in range(20):
                list(executor.run([job]))
            gc.collect()
            assert tracemalloc.get_traced_memory()[0] < 10 * size
        finally:
            tracemalloc.stop()


def test_a_scheduler_that_is_down_or_misspelt_gets_one_line(folder, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    root = folder({"a.md": "Apples."})
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(CitewellError, match="no Dask scheduler answers"):
            Library.open(root, scheduler=f"tcp://127.0.0.1:{held.getsockname()[1]}")
    with pytest.raises(UsageError, match="tcp://HOST:PORT"):
        Library.open(root, scheduler="nonsense://127.0.0.1")
