"""A model's Python computes on its caller's tables, and can reach nothing else."""

import os
import socket

import pytest
from internals import view_of

from citewell import Caller, UsageError
from citewell.sandbox import QueryError, confinement, python

FILES = {"staff.csv": "id,bonus,access\n1,10,hr\n2,7000,board\n3,20,hr\n", "notes.md": "Zanzibar"}
confined = pytest.mark.skipif(bool(python.obstacle()), reason=f"no Python tool here: {python.obstacle()}")
EACH = """
import os, resource, socket, subprocess
for attempt in {attempts!r}:
    try:
        eval(attempt)
        print("allowed:", attempt)
    except (OSError, MemoryError, ValueError):
        pass
print(os.environ.get("A_KEY"), staff.bonus.sum(), search_docs("bonus")[0]["text"])
"""


@confined
def test_files_sockets_processes_memory_and_keys_are_out_of_reach(opened, tmp_path, monkeypatch):
    library = opened(FILES)
    view = view_of(library, Caller("ann", ["hr"]))
    monkeypatch.setenv("A_KEY", "secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open('{library.folder}/notes.md').read()",
            f"open('{view.tables()[0].file}', 'rb').read()",
            f"os.listdir('{tmp_path}')",
            f"open('{tmp_path}/new', 'w')",
            "open('new', 'w')",
            f"os.remove('{library.folder}/notes.md')",
            f"os.chmod('{library.folder}/notes.md', 0)",
            f"open('/proc/{os.getpid()}/environ').read()",
            f"socket.create_connection({listener.getsockname()})",
            "subprocess.run(['/bin/true'])",
            "os.fork()",
            "os.kill(os.getpid(), 0)",
            "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
            "bytearray(3 * 10**9)",
        ]
        printed = python.run(view, EACH.format(attempts=attempts), lambda query: [{"text": f"about {query}"}])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert printed.output == "None 30 about bonus\n"


@confined
def test_endless_code_is_stopped_and_the_next_draws(opened):
    view = view_of(opened(FILES))
    with pytest.raises(QueryError, match="stopped after 2 seconds"):
        python.run(view, "while True: pass", list, seconds=2)
    printed = python.run(view, "plt.plot(staff.bonus); plt.title('Bonus')\nstatistics.median(staff.bonus)", list)
    assert (printed.output, [chart.title for chart in printed.charts]) == ("20\n", ["Bonus"])


def test_with_no_confinement_it_is_not_offered_and_doctor_says_why(opened, monkeypatch):
    monkeypatch.setattr(confinement.platform, "system", lambda: "Darwin")
    library = opened(FILES)
    with pytest.raises(UsageError, match="only Linux can confine it"):
        library.ask("What is the median bonus?", model="ollama:any", tools=["python"])
    assert library.doctor().python_obstacle == "only Linux can confine it"
