"""Score a grid of five questions over model-written contracts, in Word and PDF. It needs the `dev` extra.

python benchmarks/grid.py                 both halves: cells right and wrong, and seconds a cell
python benchmarks/grid.py --half unseen --misses
python benchmarks/grid.py --scale         4 documents against 40, each read afresh
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import docx
import yaml
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from citewell import Answer, Library
from citewell.quantities.extract import find_quantities

TEXTS = Path(__file__).with_name("contracts")
HALVES = ("tuning", "unseen")
QUESTIONS = ["Notice period?", "Annual fee?", "Governing law?", "Start date?", "Liability cap?"]
IN_FULL = [
    "How much notice is needed to terminate the agreement?",
    "How much is the fee for each year?",
    "Which jurisdiction's law applies?",
    "When does the agreement start?",
    "What is the maximum liability?",
]
_ALSO = {"England": "English"}
_LONGEST_NAME = 14


def contracts(half: str) -> list[dict]:
    return yaml.safe_load((TEXTS / f"{half}.yaml").read_text(encoding="utf-8"))


def blocks(text: str) -> Iterator[tuple[str, str | list[list[str]]]]:
    stock, rows = yaml.safe_load((TEXTS / "boilerplate.yaml").read_text(encoding="utf-8")), []
    for line in [*text.splitlines(), ""]:
        if line.startswith("|"):
            rows.append([cell.strip() for cell in line[1:].split("|")])
            continue
        if rows:
            yield "table", rows
            rows = []
        if line.startswith("+"):
            for name in line.split():
                yield from zip(("Heading 2", "Normal"), stock[name[1:]].split("\n"), strict=True)
        elif line:
            yield {"#": "Title", "##": "Heading 2"}.get(line.split()[0], "Normal"), line.lstrip("# ")


def write(contract: dict, folder: Path) -> None:
    path, parts = folder / contract["file"], list(blocks(contract["text"]))
    if path.suffix == ".pdf":
        styles, lines = getSampleStyleSheet(), [("GRID", (0, 0), (-1, -1), 0.5, "black")]
        story = [
            Table(part, style=lines) if style == "table" else Paragraph(escape(part), styles[_PDF_STYLES[style]])
            for style, part in parts
        ]
        SimpleDocTemplate(str(path), invariant=True, title="").build(story)
        return
    document = docx.Document()
    for style, part in parts:
        if style == "table":
            table = document.add_table(len(part), len(part[0]))
            for row, texts in zip(table.rows, part, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        else:
            document.add_paragraph(part, style)
    document.save(path)


_PDF_STYLES = {"Title": "Title", "Heading 2": "Heading2", "Normal": "BodyText"}


def is_right(short: str, expected: object) -> bool:
    """An amount must be the only one in the short answer. A name must be in it, among few other words."""
    wanted = str(expected)
    if not (amounts := _amounts(wanted)):
        names = (wanted.lower(), _ALSO.get(wanted, wanted).lower())
        return any(name in short.lower() for name in names) and len(short.split()) <= _LONGEST_NAME + 2
    return _amounts(short) == amounts


def _amounts(text: str) -> set[tuple]:
    found = find_quantities(text.replace(" day of ", " of "))
    return {(q.kind, q.value, q.parts if q.kind == "date" else ()) for q in [q for q in found if not q.loose] or found}


def verdict(answer: Answer, expected: object) -> str:
    if answer.abstained:
        return "rightly empty" if expected is None else "missed"
    return "right" if expected is not None and answer.short and is_right(answer.short, expected) else "wrong"


def timed(chosen: list[dict], questions: list[str], model: str | None) -> tuple[list, float, float]:
    """Return the rows of a first grid over new files, and its seconds by the clock and by the CPU."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "contracts")).mkdir()
        for contract in chosen:
            write(contract, folder)
        with Library.open(folder, index=Path(scratch, "index")) as library:
            library.grid(["Who are the parties?"], path=chosen[0]["file"], model=model)  # Loads the models.
            clock, cpu = time.perf_counter(), time.process_time()
            rows = library.grid(questions, model=model)
            return rows, time.perf_counter() - clock, time.process_time() - cpu


def score(half: str, questions: list[str], model: str | None, *, misses: bool) -> None:
    labels = {contract["file"]: contract["answers"] for contract in contracts(half)}
    rows, clock, cpu = timed(contracts(half), questions, model)
    counts: Counter[str] = Counter()
    for row in rows:
        for question, answer, expected in zip(questions, row.answers, labels[row.source], strict=True):
            counts[found := verdict(answer, expected)] += 1
            if misses and found in ("wrong", "missed"):
                print(f"  {found}: {row.source} {question} {answer.short!r} ({answer.confidence}), not {expected}")
    cells = counts.total()
    print(
        f"{half}: {(counts['right'] + counts['rightly empty']) / cells:.0%} right, {counts['wrong'] / cells:.0%} wrong",
        f"of {cells} cells {dict(counts)}; a cell takes {clock / cells:.2f} s, {cpu / cells:.2f} s of CPU",
    )


def scale(model: str | None) -> None:
    """The small time is the mean over the ten sets of 4, so that both sizes read the same texts."""
    every = [contract for half in HALVES for contract in contracts(half)]
    small = [timed(every[start::10], QUESTIONS, model)[1:] for start in range(10)]
    large = timed(every, QUESTIONS, model)[1:]
    for name, few, many in zip(("clock", "CPU"), map(sum, zip(*small, strict=True)), large, strict=True):
        print(f"{name}: 4 documents {few / 10:.1f} s, 40 documents {many:.1f} s, {10 * many / few:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--in-full", action="store_true", help="ask whole questions in place of terse ones")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--scale", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only write the files there")
    flags = parser.parse_args()
    if flags.scale:
        return scale(flags.model)
    for half in [flags.half] if flags.half else HALVES:
        if flags.write:
            flags.write.mkdir(parents=True, exist_ok=True)
            for contract in contracts(half):
                write(contract, flags.write)
        else:
            score(half, IN_FULL if flags.in_full else QUESTIONS, flags.model, misses=flags.misses)
    return None


if __name__ == "__main__":
    main()
