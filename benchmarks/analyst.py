"""Time table questions in a warm process: on the example, and with a hundred other small tables beside it."""

import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from citewell import Library

EXAMPLE = Path(__file__).parents[1] / "examples" / "analyst"
QUESTIONS = [
    "What is our total revenue?",
    "What is the average rating?",
    "How many long rides were there in 2024?",
    "Which dock brings in the most revenue?",
    "What share of revenue comes from electric bikes?",
    "What was revenue growth last quarter, and what does revenue mean?",
    "List the docks with more than 20 stands.",
    "How many hires were there in each district?",
    "Which bike has the worst fault rate?",
    "What is the average rating among tourists?",
]
WORDS = ["crate", "pallet", "invoice", "parcel", "ticket", "meter", "locker", "permit", "sample", "lesson"]


def add_tables(folder: Path, count: int) -> None:
    chance = random.Random(0)
    for number in range(count):
        thing, kind, size = chance.sample(WORDS, 3)
        rows = (f"T{number}-{row},{chance.choice(WORDS)} {number},{chance.randrange(900)}\n" for row in range(20))
        (folder / f"{thing}_{number}.csv").write_text(f"{thing}_ref,{kind}_type,{size}_count\n{''.join(rows)}")


def timed(library: Library, question: str) -> tuple[float, bool]:
    start = time.perf_counter()
    answer = library.ask(question)
    return time.perf_counter() - start, not answer.abstained


def main() -> None:
    for others in (0, 100):
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(EXAMPLE, Path(scratch) / "folder")
            add_tables(folder, others)
            with Library.open(folder, index=Path(scratch) / "index") as library:
                first, _ = timed(library, "Which district has the best fault rate?")
                seconds, answered = zip(*(timed(library, question) for question in QUESTIONS), strict=True)
        print(
            f"{others} other tables: first question {first:.2f} s, then median {statistics.median(seconds):.2f} s and",
            f"slowest {max(seconds):.2f} s; {sum(answered)} of {len(QUESTIONS)} answered",
        )


if __name__ == "__main__":
    main()
