"""Plant edits in real Markdown pages, among moved and rewrapped paragraphs, and count what `diff` finds.

    python benchmarks/diff.py FOLDER [--edits 30] [--pages 6] [--seeds 1] [--format md|txt]

An edit is found if a listed change quotes its sentence. A listed change that quotes no edited sentence is false.
The encoder plays no part in a diff, so the pages are indexed with one that hashes words.
"""

import argparse
import random
import re
import sys
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from hashed_library import InProcess, hashed_library

from citewell.text import sentences

PLAIN = re.compile(r"[A-Z][\w ,;'%$/-]{30,300}\.")
KINDS = {
    "number": lambda said: re.sub(r"\b\d+\b", lambda found: str(int(found[0]) + 3), said, count=1),
    "modal": lambda said: re.sub(r"\b(?:should|may|can)\b(?!')", "must", said, count=1),
    "negation": lambda said: re.sub(r"\b(is|are|will|must)\b(?! not)", r"\1 not", said, count=1),
    "word": lambda said: re.sub(r"(?<= )[a-z]{6,}\b", "quarterly", said, count=1),
    "clause": lambda said: f"{said[:-1]}, unless a director objects in writing.",
    "removed": lambda said: "",
    "added": lambda said: f"{said} Form {len(said)} goes to the {said.split()[2].strip(',;')} desk by noon.",
}


class Planted(NamedTuple):
    kind: str
    source: str
    old: str
    new: str


def is_prose(block: str) -> bool:
    return block[:1].isalpha() and "\n" not in block and not block.endswith(":") and not re.search("[`<|]", block)


def plant(pages: dict[str, list[str]], count: int, chance: random.Random) -> list[Planted]:
    """Edit sentences of paragraphs and list items in place, each kind in turn."""
    places = [
        (source, at, said)
        for source, blocks in pages.items()
        for at, block in enumerate(blocks)
        for start, end in sentences(block)
        if PLAIN.fullmatch(said := block[start:end].lstrip(" -*")) and "\n\n".join(blocks).count(said) == 1
    ]
    chance.shuffle(places)
    planted: list[Planted] = []
    kinds = list(KINDS)
    while len(planted) < count and kinds:
        kind = kinds[len(planted) % len(kinds)]
        if place := next((each for each in places if KINDS[kind](each[2]) != each[2]), None):
            places.remove(place)
            source, at, old = place
            new = KINDS[kind](old)
            pages[source][at] = pages[source][at].replace(old, new).strip()
            planted.append(Planted(kind, source, *(("", new[len(old) :]) if kind == "added" else (old, new))))
        else:
            kinds.remove(kind)
    return planted


def disturb(blocks: list[str], chance: random.Random) -> tuple[int, int]:
    """Move a quarter of the paragraphs to other places, and wrap half at a new width. Return how many of each."""
    moving = [block for block in blocks[1:] if is_prose(block) and chance.random() < 0.25]
    for block in moving:
        blocks.remove(block)
        blocks.insert(chance.choice([at + 1 for at, other in enumerate(blocks) if is_prose(other)] or [1]), block)
    wrapping = [at for at, block in enumerate(blocks) if is_prose(block) and chance.random() < 0.5]
    for at in wrapping:
        lines = textwrap.wrap(blocks[at], chance.randint(50, 100), break_long_words=False, break_on_hyphens=False)
        blocks[at] = "\n".join(lines)
    return len(moving), len(wrapping)


def letters(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def trial(paths: list[Path], args: argparse.Namespace, seed: int) -> Counter[str]:
    chance = random.Random(seed)
    chosen = chance.sample(paths, min(args.pages, len(paths)))
    pages = {f"{n}-{path.stem}.{args.format}": path.read_text("utf-8").split("\n\n") for n, path in enumerate(chosen)}
    with tempfile.TemporaryDirectory() as root:
        (folder := Path(root, "pages")).mkdir()
        with hashed_library(folder, Path(root, "index"), executor=InProcess()) as library:

            def save() -> None:
                for source, blocks in pages.items():
                    (folder / source).write_text("\n\n".join(blocks), "utf-8")
                library.sync()

            save()
            planted = plant(pages, args.edits, chance)
            moved, wrapped = map(sum, zip(*(disturb(blocks, chance) for blocks in pages.values()), strict=True))
            save()
            started = time.process_time()
            answer = library.diff(".", since_version=1, record=False)
            spent = time.process_time() - started
    changes = [letters(each) for each in re.split(r"\n\n(?=- |#)", answer.text) if each.startswith("- ")]

    def shows(change: str, edit: Planted) -> bool:
        return all(letters(part) in change for part in (edit.source, edit.old, edit.new))

    missed = [edit for edit in planted if not any(shows(change, edit) for change in changes)]
    false = [change for change in changes if not any(shows(change, edit) for edit in planted)]
    for line in (*(f"missed: {edit}" for edit in missed), *(f"false: {change[:400]}" for change in false)):
        print(f"  seed {seed}, {line}")
    counts = {"planted": len(planted), "found": len(planted) - len(missed), "false": len(false)}
    return Counter(counts | {"moved": moved, "rewrapped": wrapped, "CPU ms": round(1000 * spent)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder of Markdown pages")
    parser.add_argument("--edits", type=int, default=30)
    parser.add_argument("--pages", type=int, default=6, help="how many of the pages over 2,000 characters to edit")
    parser.add_argument("--seeds", type=int, default=1, help="how many trials to add up")
    parser.add_argument("--format", choices=["md", "txt"], default="md", help="what the pages are saved as")
    args = parser.parse_args()
    paths = [path for path in sorted(args.folder.rglob("*.md")) if path.stat().st_size > 2000]
    trials = [trial(paths, args, seed) for seed in range(args.seeds)]
    print({name: sum(each[name] for each in trials) for name in trials[0]})
    print("the most false changes in one trial:", max(each["false"] for each in trials))


if __name__ == "__main__":
    main()
