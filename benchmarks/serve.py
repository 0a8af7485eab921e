"""Load a real `citewell serve` on loopback, and compare it with the library in one process.

The folder is a labelled set's corpus, with one closed note for each of four teams. Each note has its team's own code
word, so a reply that holds another team's is a wrong-caller result, and so is one that misses the caller's own note.
The clients run on the same cores as the server. The exit status is 1 if a promise is broken.
"""

import argparse
import http.client
import itertools
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
from labelled import Case, LabelledSet

from citewell import Caller, Library
from citewell.settings import cores

TEAMS = {"north": "quillfeather", "south": "marrowglass", "east": "tindlewick", "west": "harrowdune"}
CLOSED_QUESTION = "What is the code word for the team's vault?"
CLIENTS, ASKERS = 32, 4
ROUNDS, IDLE_SECONDS = 2, 60
LEAST_SHARE, MOST_GROWTH = 0.8, 0.05
LONGEST_WAIT, MOST_LOSS = 3.0, 0.05


def write_note(folder: Path, team: str, edition: int) -> None:
    (folder / "teams" / team).mkdir(parents=True, exist_ok=True)
    draft = folder / "teams" / team / ".draft"
    draft.write_text(f"# Vault\n\nThe code word for the team's vault is {TEAMS[team]}. Edition {edition}.\n")
    draft.replace(draft.with_name("vault.md"))


def write_folder(folder: Path, corpus: Path) -> None:
    shutil.copytree(corpus, folder, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    (folder / "citewell.toml").write_text("[access]\n" + "".join(f'"teams/{t}/**" = ["{t}"]\n' for t in TEAMS))
    for team in TEAMS:
        write_note(folder, team, 0)


class Tally:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.statuses: list[int] = []
        self.wrong: list[str] = []
        self.reranked: list[bool] = []

    def latency(self, path: str) -> str:
        times = self.seconds[path]
        if len(times) < 2:
            return f"{len(times)} replies"
        p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
        return f"{len(times)} replies, median {statistics.median(times) * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms"


class Client:
    """One person with one connection."""

    def __init__(self, address: str, team: str, token: str) -> None:
        self.team, self._connection = team, http.client.HTTPConnection(address, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._last_used = 0.0

    def send(self, path: str, text: str, tally: Tally, **options: object) -> str | None:
        """Return the body of a successful reply."""
        body = json.dumps({"query" if path == "/api/search" else "question": text, **options})
        started = time.perf_counter()
        if started - self._last_used > IDLE_SECONDS:  # The server may have closed it.
            self._connection.close()
        self._connection.request("POST", path, body, self._headers)
        reply = self._connection.getresponse()
        content = reply.read().decode()
        self._last_used = time.perf_counter()
        deliberate = reply.status in (429, 503) and "under way" in content
        tally.statuses.append(429 if deliberate else 500 if '"model_error"' in content else reply.status)
        if reply.status == 200:
            tally.seconds[path].append(time.perf_counter() - started)
            seen = {team for team, word in TEAMS.items() if word in content or f"teams/{team}/" in content}
            if seen - {self.team} or (text == CLOSED_QUESTION and not seen):
                tally.wrong.append(content)
            tally.reranked.append(reply.headers["X-Reranked"] == "true")
            return content
        if deliberate:
            time.sleep(int(reply.headers["Retry-After"]))
        return None


def repeat(job: Callable[[], object], over: Callable[[], bool]) -> None:
    while not over():
        job()


def for_a_while(seconds: float, jobs: list[Callable[[], object]]) -> None:
    """Repeat each job in a thread of its own."""
    end = time.perf_counter() + seconds
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: repeat(job, lambda: time.perf_counter() > end), jobs))


def rate(jobs: list[Callable[[str], object]], queries: list[str]) -> float:
    """Return how many queries a second the jobs get through between them, each query once."""
    left, started = iter(queries), time.perf_counter()
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: [job(query) for query in left], jobs))
    return len(queries) / (time.perf_counter() - started)


class Bench:
    def __init__(self, library: Library, server: psutil.Process, clients: list[Client], labelled: LabelledSet) -> None:
        self.library, self.server, self.clients, self.labelled = library, server, clients, labelled
        self.queries = [case.query for case in labelled.cases]
        self.broken: list[str] = []
        self._chance = random.Random(1)

    def job(self, client: Client, path: str, tally: Tally) -> Callable[[], None]:
        def send() -> None:
            closed = self._chance.random() < 0.25
            client.send(path, CLOSED_QUESTION if closed else self._chance.choice(self.queries), tally)

        return send

    def throughput(self, searches: int) -> None:
        """Take turns, so that a change in the machine's speed falls on both sides. The library gets its best case."""
        queries, tally = list(itertools.islice(itertools.cycle(self.queries), searches)), Tally()
        callers = [Caller(team, [team]) for team in TEAMS]
        ways = {
            f"library, {count} threads": [
                lambda query, caller=callers[n % 4]: self.library.search(query, caller=caller) for n in range(count)
            ]
            for count in (1, 2 * cores())
        }
        ways["server"] = [lambda query, c=c: c.send("/api/search", query, tally, rerank=True) for c in self.clients]
        rounds = [{name: rate(jobs, queries) for name, jobs in ways.items()} for _ in range(ROUNDS)]
        rates = {name: statistics.median(each[name] for each in rounds) for name in ways}
        for name, median in rates.items():
            print(f"{name}: {median:.1f} searches a second ({', '.join(f'{each[name]:.1f}' for each in rounds)})")
        share = rates.pop("server") / max(rates.values())
        self.promise(share >= LEAST_SHARE, f"the server has {share:.0%} of the library's best throughput")
        self.judge(tally)

    def responsiveness(self, searches: int) -> None:
        """Time the same searches alone, and then while the queue of answers is never empty."""
        for askers in (0, ASKERS):
            tally, over = Tally(), threading.Event()
            jobs = [self.job(client, "/api/ask", tally) for client in self.clients[1 : 1 + askers]]
            with ThreadPoolExecutor(ASKERS) as pool:
                asking = [pool.submit(repeat, job, over.is_set) for job in jobs]
                try:
                    for query in self.queries[:searches]:
                        self.clients[0].send("/api/search", query, tally)
                finally:
                    over.set()
            for each in asking:
                each.result()
            print(f"one searcher beside {askers} askers: {tally.latency('/api/search')}")
        print(f"their answers: {tally.latency('/api/ask')}")
        self.judge(tally)

    def crowd(self, rounds: int) -> None:
        """Compare the wait and the quality when every client searches without a pause, and when one does."""
        cases = self.labelled.scored
        _, alone = self._searched("1 client", self.clients[:1], cases)
        self._searched(f"{CLIENTS} clients that insist on reranking", self.clients, cases[: 2 * CLIENTS], rerank=True)
        wait, crowded = self._searched(f"{CLIENTS} clients", self.clients, cases * rounds)
        self.promise(wait < LONGEST_WAIT, f"the median wait under load is {wait:.2f} s")
        loss = f"{self.labelled.figure} is {crowded:.3f} under load, against {alone:.3f}"
        self.promise(alone - crowded <= MOST_LOSS, loss)

    def _searched(self, label: str, clients: list[Client], cases: list[Case], **options: object) -> tuple[float, float]:
        """Share out the cases among the clients, and return the median wait and the set's figure."""
        tally, results, left, spent = Tally(), [], iter(cases), sum(self.server.cpu_times()[:2])

        def work(client: Client) -> None:
            for case in left:
                hits = json.loads(client.send("/api/search", case.query, tally, k=self.labelled.k, **options) or "[]")
                results.append((case, [SimpleNamespace(**hit) for hit in hits]))

        with ThreadPoolExecutor(len(clients)) as pool:
            list(pool.map(work, clients))
        cpu, figure = (sum(self.server.cpu_times()[:2]) - spent) / len(cases), self.labelled.measure(results)
        print(f"{label}: {tally.latency('/api/search')}, {statistics.mean(tally.reranked):.0%} reranked,", end=" ")
        print(f"{cpu:.3f} CPU s a search, {self.labelled.figure} {figure:.3f}")
        self.judge(tally)
        return statistics.median(tally.seconds["/api/search"]), figure

    def load(self, seconds: float) -> None:
        tally, memory, first = Tally(), [], self.library.versions()[-1].number
        jobs = [self.job(c, "/api/ask" if n < ASKERS else "/api/search", tally) for n, c in enumerate(self.clients)]
        editions = itertools.count(1)

        def change() -> None:
            edition, folder = next(editions), self.library.folder
            write_note(folder, list(TEAMS)[edition % 4], edition)
            (folder / f"news-{edition}.md").write_text(f"# News\n\nBulletin {edition} is out.\n")
            (folder / f"news-{edition - 3}.md").unlink(missing_ok=True)
            memory.append(self.server.memory_info().rss / 1e6)
            time.sleep(1)

        for_a_while(seconds, [*jobs, change])
        versions = self.library.versions()[-1].number - first
        print(f"{CLIENTS} clients for {seconds:.0f} s: searches {tally.latency('/api/search')}")
        print(f"answers {tally.latency('/api/ask')}")
        self.promise(versions > 1, f"{len(memory)} rounds of edits made {versions} versions")
        sixths = [statistics.median(memory[n * len(memory) // 6 : (n + 1) * len(memory) // 6]) for n in range(6)]
        flat = max(sixths[2:]) <= sixths[1] * (1 + MOST_GROWTH)
        self.promise(flat, f"resident MB in each sixth: {', '.join(f'{each:.0f}' for each in sixths)}")
        self.judge(tally)

    def judge(self, tally: Tally) -> None:
        statuses = dict(Counter(tally.statuses))
        good = not tally.wrong and statuses.keys() <= {200, 429}
        self.promise(good, f"statuses {statuses} (429: any refusal for load), {len(tally.wrong)} wrong-caller results")

    def promise(self, kept: bool, line: str) -> None:
        print(line if kept else f"BROKEN: {line}", flush=True)
        self.broken += [] if kept else [line]


@contextmanager
def serving(library: Library, labelled: LabelledSet) -> Iterator[Bench]:
    teams = [list(TEAMS)[number % 4] for number in range(CLIENTS)]
    tokens = [library.tokens.add(f"client {number}", groups=[team]) for number, team in enumerate(teams)]
    command = [sys.executable, "-m", "citewell", "serve", "--in", str(library.folder), "--index", library.index]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().rpartition("//")[2].strip()
            clients = [Client(address, team, token) for team, token in zip(teams, tokens, strict=True)]
            for case in labelled.cases[:3]:
                library.search(case.query)
                clients[0].send("/api/ask", case.query, Tally())
            yield Bench(library, psutil.Process(server.pid), clients, labelled)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a labelled set: a directory with corpus/ and its questions")
    parser.add_argument("--seconds", type=float, default=60, help="how long the load lasts; at least 10")
    parser.add_argument("--searches", type=int, default=32, help="in each round of throughput; half beside answers")
    parser.add_argument("--only", choices=["throughput", "responsiveness", "crowd", "load"], action="append")
    parser.add_argument("--rounds", type=int, default=5, help="how many times the crowd searches for each question")
    arguments = parser.parse_args()
    labelled = LabelledSet.load(arguments.set)
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(Path(scratch, "folder"), labelled.corpus)
        with Library.open(Path(scratch, "folder"), index=Path(scratch, "index"), sync=False) as library:
            report = library.sync()
            print(f"{labelled.name}: {report.sources} sources, {report.passages} passages, {cores()} cores")
            with serving(library, labelled) as bench:
                sizes = {"throughput": arguments.searches, "responsiveness": arguments.searches // 2}
                for part, size in (sizes | {"crowd": arguments.rounds, "load": arguments.seconds}).items():
                    if part in (arguments.only or [part]):
                        getattr(bench, part)(size)
    sys.exit(bool(bench.broken))


if __name__ == "__main__":
    main()
