"""Time the first answer from a cold index, each beside its baseline.

`total` asks a generated CSV with a column of prose for a sum, against DuckDB loading the file. `documents FOLDER
QUESTION...` asks a folder, against indexing it fully. For `total`, each time is that of a whole command. For
`documents`, it is from the start of the command to its first answer: `ask` goes on indexing after that, and is
stopped here. Run `citewell ask` once before, to fetch the models.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import takewhile
from pathlib import Path

import httpx2

CITEWELL = [sys.executable, "-m", "citewell"]
WORDS = """the customer reported that delivery was late and box arrived damaged so we offered refund replacement after
checking invoice with warehouse team who confirmed missing item wrong size colour payment failed twice"""


@contextmanager
def timed(label: str, times: dict[str, float]) -> Iterator[None]:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, spent = time.monotonic(), cpu()
    yield
    times[label] = time.monotonic() - started
    print(f"{label:<10}{times[label]:8.1f} s{cpu() - spent:8.1f} CPU s", flush=True)


def output(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def write_tickets(path: Path, rows: int) -> Decimal:
    chance, words, total = random.Random(0), WORDS.split(), Decimal()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["ticket_id", "region", "opened", "amount", "comment"])
        for number in range(rows):
            amount, day = Decimal(chance.randint(100, 50_000)) / 100, f"2024-{number % 12 + 1:02}-{number % 28 + 1:02}"
            comment = " ".join(chance.choices(words, k=chance.randint(8, 24))).capitalize() + ", it seems."
            writer.writerow([f"T-{number:06}", chance.choice(["North", "South", "East", "West"]), day, amount, comment])
            total += amount
    return total


def total(scratch: Path, rows: int) -> None:
    (folder := scratch / "folder").mkdir()
    wanted, times = write_tickets(folder / "tickets.csv", rows), {}
    load = f"CREATE TABLE t AS FROM read_csv('{folder / 'tickets.csv'}'); SELECT sum(amount) FROM t"
    with timed("DuckDB", times):
        totals = [output(sys.executable, "-c", f"import duckdb; print(duckdb.execute({load!r}).fetchone()[0])")]
    where = ["--in", folder, "--json", "--index"]
    with timed("sql", times):
        reply = output(*CITEWELL, "sql", "SELECT sum(amount) FROM tickets", *where, scratch / "sql")
        totals.append(json.loads(reply)["rows"][0][0])
    with timed("ask", times):
        totals.append(
            json.loads(output(*CITEWELL, "ask", "What is the total amount?", *where, scratch / "ask"))["value"]
        )
    assert all(abs(float(each) - float(wanted)) < 0.01 for each in totals), (wanted, totals)
    print(f"ask took {times['ask'] - times['DuckDB']:.1f} s more than DuckDB, and all three totals are right")


def printed_answer(*command: object) -> dict:
    """Return the JSON that `ask` prints, as soon as it is whole."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            return json.loads("".join(takewhile(lambda line: line != "}\n", process.stdout)) + "}")
        finally:
            process.terminate()


def served_answer(folder: Path, index: Path, question: str) -> dict:
    """Ask until the server gives an answer that is no refusal, or has read every file."""
    command = [*CITEWELL, "serve", "--in", str(folder), "--index", str(index), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with httpx2.Client(base_url=server.stdout.readline().split()[-1], timeout=600, trust_env=False) as client:
                while True:
                    if (status := client.get("/api/status").json())["version"]:
                        answer = client.post("/api/ask", json={"question": question}).raise_for_status().json()
                        if not (answer["abstained"] and status["partial"]):
                            return answer
                    time.sleep(2 if status["version"] else 0.2)
        finally:
            server.terminate()


def documents(scratch: Path, folder: Path, questions: list[str], *, baseline: bool) -> None:
    def ask(question: str, index: str) -> dict:
        return printed_answer(*CITEWELL, "ask", question, "--in", folder, "--json", "--index", scratch / index)

    times, answers = {}, {}
    for number, question in enumerate(questions, 1):
        with timed(f"ask {number}", times):
            answers[f"ask {number}"] = ask(question, f"ask-{number}")
    with timed("serve 1", times):
        answers["serve 1"] = served_answer(folder, scratch / "serve", questions[0])
    if baseline:
        with timed("in full", times):
            output(*CITEWELL, "index", folder, "--index", scratch / "whole")
            answers["in full 1"] = ask(questions[0], "whole")
        answers |= {f"in full {number}": ask(each, "whole") for number, each in enumerate(questions[1:], 2)}
        in_full = times.pop("in full")
        print(", ".join(f"{way} took {seconds / in_full:.2f} of that" for way, seconds in times.items()))
    for way, answer in answers.items():
        cited = sorted({(each["source"], each["page"]) for each in answer["citations"]}, key=str)
        print(f"{way}: {answer['text'][:200]!r}, citing {cited}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    kinds.add_parser("total").add_argument("--rows", type=int, default=100_000)
    of_documents = kinds.add_parser("documents")
    of_documents.add_argument("folder", type=Path)
    of_documents.add_argument("questions", nargs="+", help="Each is asked of a cold index of its own.")
    of_documents.add_argument("--no-baseline", action="store_true", help="Leave out indexing the folder fully.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.kind == "total":
            total(Path(scratch), options.rows)
        else:
            documents(Path(scratch), options.folder, options.questions, baseline=not options.no_baseline)


if __name__ == "__main__":
    main()
