"""Fit the linear heads that tell a summary's key sentences and headings from detail and from boilerplate.

    python benchmarks/summary_roles.py --data DIR            # hold out a quarter of the examples, and score them
    python benchmarks/summary_roles.py --data DIR --write    # fit on everything, and write the weights into the package

The examples in summary_roles.yaml are model-written. More come from the sets in DIR, labelled by where they stand: the
first sentence of a page and the last of an abstract are key, and those in the middle, and all headings, are detail.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import numpy as np
import yaml
from heads import Fitted, chance, fit, rows

from citewell.models import Models
from citewell.text import sentences

WRITTEN = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
WEIGHT_OF_WRITTEN = 4


def prose(text: str) -> list[str]:
    text = re.sub(r"\]\([^()]*\)|[\\*\[`]", "", text)
    said = (text[start:end] for start, end in sentences(text))
    return [each for each in said if each[0].isupper() and each.endswith(".") and len(each.split()) > 5]


def by_position(data: Path) -> dict[str, dict[str, list[str]]]:
    def sample(texts: list[str], size: int) -> list[str]:
        return chance.sample(texts, min(size, len(texts)))

    found: dict[str, list[str]] = {"key": [], "detail": []}
    headings = []
    for name, size in (("clef", 400), ("aws-docs", 200)):
        pages = [path.read_text(encoding="utf-8") for path in sorted((data / name / "corpus").rglob("*.md"))]
        found["key"] += sample([said[0] for said in map(prose, pages) if said], 80)
        found["detail"] += sample([each for page in pages for each in prose(page)[2:]], size)
        headings += sample(
            sorted({h.strip() for page in pages for h in re.findall(r"^#+ ([\w ,'-]+)", page, re.M)}), 200
        )
    for name, key in (("scifact", -1), ("hotpotqa", 0)):
        records = chance.sample(rows(data / name / "corpus/corpus.jsonl"), 200)
        texts = [said for record in records if len(said := prose(record["text"])) > 2]
        found["key"] += [said[key] for said in texts[:80]]
        found["detail"] += [chance.choice(said[1:-1]) for said in texts]
        headings += [record["title"] for record in records[:60]]
    written = {heading.lower() for listed in WRITTEN["headings"].values() for heading in listed}
    return {"sentences": found, "headings": {"detail": [each for each in headings if each.lower() not in written]}}


def fit_roles(written: dict[str, list[str]], found: dict[str, list[str]], file: str, *, write: bool) -> None:
    labelled = [
        (text, label, at % 4 == 3, weight)
        for classes, weight in ((written, WEIGHT_OF_WRITTEN), (found, 1))
        for label, texts in classes.items()
        for at, text in enumerate(texts)
    ]
    texts, labels, held, weights = map(np.array, zip(*labelled, strict=True))
    vectors = Models().default_encoder.embed_phrases(texts.tolist())
    train = np.repeat(np.arange(len(texts)), weights * (~held | write))
    head = Fitted(fit(vectors[train], labels[train].tolist(), 4e-3))
    if write:
        head.write(f"agent/planners/summary/{file}")
    taken = head.chances(vectors[held])["boilerplate"] >= 0.5
    tally = Counter(zip(labels[held].tolist(), taken.tolist(), strict=True))
    print(file, "(label, taken for boilerplate):", dict(sorted(tally.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--write", action="store_true", help="the figures are then those of examples that were fitted")
    args = parser.parse_args()
    found = by_position(args.data)
    fit_roles(WRITTEN["sentences"], found["sentences"], "sentence_roles.npz", write=args.write)
    fit_roles(WRITTEN["headings"], found["headings"], "heading_roles.npz", write=args.write)


if __name__ == "__main__":
    main()
