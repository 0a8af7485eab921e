"""Fit the linear heads that recognise questions about the sources themselves, and notices that retire a page.

    python benchmarks/heads.py --data DIR            # hold out a quarter of the templates and some sets, and score them
    python benchmarks/heads.py --data DIR --write    # fit on everything, and write the weights into the package

The templates in heads.yaml are model-written. Ordinary questions also come from the sets in DIR, and so do most of the
texts to look for: the titles of hotpotqa's records, and words from scifact's.
"""

import argparse
import json
import random
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

import citewell
from citewell.agent.planners.extractive import inventory_questions as reading
from citewell.ingest.editions import RETIRED
from citewell.models import Models
from citewell.search.supersession import SURE_NOTICE
from citewell.text import STOP_WORDS

EXAMPLES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
PACKAGE = Path(citewell.__file__).parent
FITTED_ON = ("civicactions/cases", "spider-train/questions", "hotpotqa/queries", "saas/cases", "musique/queries")
HELD_OUT = ("clef/cases", "aws-docs/cases", "mtrag-talks/cases", "spider/cases", "filings/cases", "open-data/cases")
A_TEMPLATE, A_SET = 24, 200
chance = random.Random(0)


class Example(NamedTuple):
    words: tuple[str, ...]
    roles: tuple[str, ...]
    label: str
    held_out: bool


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def texts_to_find(data: Path) -> list[str]:
    titles = [row["title"].partition(" (")[0] for row in rows(data / "hotpotqa/corpus/corpus.jsonl")]
    said = [re.findall(r"[a-z]{3,}", row["title"]) for row in rows(data / "scifact/corpus/corpus.jsonl")]
    runs = [words[: chance.choice([1, 1, 2])] for words in said if words and STOP_WORDS.isdisjoint(words[:2])]
    short = [title for title in titles if len(title.split()) <= 4]
    # Any word can be looked for, so a role must be learned from where the word stands.
    own = [*EXAMPLES["texts"] * 8, *EXAMPLES["places"] * 8, *EXAMPLES["kinds"] * 2]
    return [*chance.sample(short, 300), *map(" ".join, chance.sample(runs, 300)), *own]


def filled(template: str, slots: dict[str, list[str]], endings: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the words of one sentence that the template can make, and the slot that each came from."""
    chosen = re.sub(r"<([^<>]*)>", lambda found: chance.choice(found[1].split("|")), template)
    tagged = []
    for at, piece in enumerate(re.split(r"\{(\w+)\}", chosen)):
        said = chance.choice(slots[piece]) if at % 2 else piece
        if at % 2 and piece == "text" and chance.random() < 0.1 and not tagged[-1][0].startswith("the"):
            tagged.append(("the", "none"))
        tagged += [(word, piece if at % 2 else "none") for word in reading.words_of(said)]
    tagged += [(ending, "none") for ending in chance.choice(endings).strip()]
    return tuple(zip(*tagged, strict=True))


def templated(classes: dict[str, list[str]], slots: dict[str, list[str]], endings: str) -> list[Example]:
    return [
        Example(*filled(template, slots, endings), label, at % 4 == 3)
        for label, templates in classes.items()
        for at, template in enumerate(templates)
        for _ in range(A_TEMPLATE)
    ]


def ordinary_questions(data: Path) -> list[Example]:
    examples = []
    for name in (*FITTED_ON, *HELD_OUT):
        asked = [row.get("question") or row["text"] for row in rows(data / f"{name}.jsonl")]
        for words in map(reading.words_of, chance.sample(asked, min(len(asked), A_SET))):
            if len(words) <= reading.MOST_WORDS:
                examples.append(Example(tuple(words), (), "other", name in HELD_OUT))
    return examples


def fit(vectors: np.ndarray, labels: list[str], penalty: float) -> dict[str, np.ndarray]:
    """Fit a softmax regression by gradient descent with momentum, on standardised vectors."""
    classes = sorted(set(labels))
    wanted = np.eye(len(classes), dtype=np.float32)[[classes.index(label) for label in labels]]
    mean, spread = vectors.mean(axis=0), vectors.std() * vectors.shape[1] ** 0.5 / 4
    x = np.c_[(vectors - mean) / spread, np.ones(len(vectors), np.float32)]
    weights, speed = np.zeros((2, x.shape[1], len(classes)), np.float32)
    for _ in range(900):
        logits = x @ weights
        errors = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)) - wanted
        speed = 0.95 * speed - 0.5 * (x.T @ errors / len(x) + penalty * weights)
        weights += speed
    scaled = weights[:-1] / spread
    return {"classes": np.array(classes), "weights": scaled, "bias": weights[-1] - mean @ scaled}


class Fitted(reading.LinearHead):
    def __init__(self, stored: dict[str, np.ndarray]) -> None:
        self._stored = stored

    def write(self, path: str) -> None:
        np.savez_compressed(PACKAGE / path, **self._stored)


def fit_inventory(examples: list[Example], *, write: bool) -> None:
    embed = cache(Models().default_encoder.embed_in_context)
    train = [one for one in examples if write or not one.held_out]
    asking = [one for one in train if one.roles]
    said = [(word.lower(), role, one.label) for one in asking for word, role in zip(one.words, one.roles, strict=True)]
    # A word that only ordinary questions use, such as "bring", speaks against a question wherever it stands.
    framing = STOP_WORDS | {word for word, role, label in said if label != "other" and role in ("none", "kind")}
    roles = ["other" if role == "none" and word not in framing else role for word, role, _ in said]
    tagger = Fitted(fit(np.concatenate([embed(one.words) for one in asking]), roles, 1e-4))
    features = np.stack([reading.features(embed(one.words), tagger) for one in train])
    intents = Fitted(fit(features, [one.label for one in train], 1e-4))
    if write:
        tagger.write("agent/planners/extractive/inventory_roles.npz")
        intents.write("agent/planners/extractive/inventory_intents.npz")
    tally: Counter[tuple[str, str]] = Counter()
    for one in (one for one in examples if one.held_out):
        intent, roles = reading.classified(embed(one.words), tagger, intents)
        same_text = [role == "text" for role in roles] == [role == "text" for role in one.roles]
        right = intent == one.label and (intent == "other" or same_text)
        group = "real questions" if not one.roles else "other templates" if one.label == "other" else "inventory"
        tally[group, "right" if right else "not taken" if intent == "other" else "wrong"] += 1
        if not right and intent != "other" and chance.random() < 0.3:
            print(
                "  ",
                intent,
                "|",
                *(f"[{word}]" if role == "text" else word for word, role in zip(one.words, roles, strict=True)),
            )
    print(*sorted(tally.items()), sep="\n")


def fit_notices(examples: list[Example], *, write: bool) -> None:
    vectors = Models().default_encoder.embed_phrases([" ".join(one.words) for one in examples])
    held, labels = np.array([one.held_out for one in examples]), np.array([one.label for one in examples])
    head = Fitted(fit(vectors[~held | write], labels[~held | write].tolist(), 1e-3))
    if write:
        head.write("search/notices.npz")
    taken = head.chances(vectors[held])["notice"] >= SURE_NOTICE
    print(*sorted(Counter(zip(labels[held].tolist(), taken.tolist(), strict=True)).items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--write", action="store_true", help="the figures are then those of examples that were fitted")
    args = parser.parse_args()
    slots = {"kind": EXAMPLES["kinds"], "place": EXAMPLES["places"], "text": texts_to_find(args.data)}
    fit_inventory(templated(EXAMPLES["inventory"], slots, "??? .") + ordinary_questions(args.data), write=args.write)
    fit_notices(templated(EXAMPLES["notices"], slots | {"status": sorted(RETIRED)}, ".. "), write=args.write)


if __name__ == "__main__":
    main()
