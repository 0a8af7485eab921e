"""Fit the linear heads that tell which job a question calls for, and count the ordinary questions that they divert.

    python benchmarks/handover.py --data DIR            # hold out a quarter of the templates, and score them
    python benchmarks/handover.py --data DIR --write    # fit on all the templates, and write the weights

The templates in handover.yaml are model-written. Ordinary questions also come from the sets in DIR that are FITTED_ON.
Those that are CHECKED are never fitted on. The counts are the classifier's alone: code then refuses most hand-overs
whose documents it cannot find.
"""

import argparse
import re
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from heads import Example, Fitted, chance, fit, rows

from citewell.agent.planners.handover import requests
from citewell.models import Models

WRITTEN = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
FITTED_ON = {"spider-train/questions": 500, "hotpotqa/queries": 250, "musique/queries": 100, "saas/cases": 100}
FITTED_ON |= {"clinic/cases": 100, "scifact/queries": 60}
CHECKED = ("civicactions", "clef", "aws-docs", "filings", "mtrag-talks", "spider")
PHRASES = {"doc": WRITTEN["docs"], "this": WRITTEN["pointers"], "whole": WRITTEN["wholes"]}
ROLES = {
    "path": "name",
    "owner": "name",
    "place": "all",
    "every": "all",
    "these": "all",
    "plural": "kind",
    "thing": "name",
}
ROLES |= {"topic": "focus", "ask": "focus", "field": "focus"}
A_TEMPLATE = 22


def filled(template: str, slots: dict[str, list[str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the words of one question that the template can make, and the role of each."""
    text = re.sub(r"\{(doc|this|whole)\}", lambda found: chance.choice(PHRASES[found[1]]), template)
    while "<" in text:
        text = re.sub(r"<([^<>]*)>", lambda found: chance.choice(found[1].split("|")), text)
    tagged = []
    for at, piece in enumerate(re.split(r"\{(\w+)\}s?", text + chance.choice(["?", "?", ".", ""]))):
        said, role = (str(chance.choice(slots[piece])), ROLES.get(piece, piece)) if at % 2 else (piece, "none")
        tagged += [(word, role) for word in requests.words_of(said)]
    return tuple(zip(*tagged, strict=True))


def questions(path: Path) -> list[str]:
    return [text for row in rows(path) if (text := row.get("question") or row.get("text"))]


def examples(data: Path) -> list[Example]:
    titles = [row["title"].partition(" (")[0] for row in rows(data / "hotpotqa/corpus/corpus.jsonl")]
    # Anything can be a name or a focus, so a role must be learned from where the word stands.
    names = chance.sample([title for title in titles if len(title.split()) <= 3], 60)
    slots = WRITTEN["slots"] | {"name": WRITTEN["slots"]["name"] * 4 + names + WRITTEN["slots"]["focus"]}
    slots["focus"] = slots["focus"] * 2 + WRITTEN["slots"]["name"][:20]
    made = [
        Example(*filled(template, slots), intent, at % 4 == 3)
        for intent, templates in WRITTEN["intents"].items()
        for at, template in enumerate(templates)
        for _ in range(A_TEMPLATE)
    ]
    for name, size in FITTED_ON.items():
        asked = questions(data / f"{name}.jsonl")
        said = map(requests.words_of, chance.sample(asked, min(size, len(asked))))
        made += [Example(tuple(words), (), "other", False) for words in said if len(words) <= requests.MOST_WORDS]
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--write", action="store_true", help="the templates' figures are then of what was fitted")
    args = parser.parse_args()
    models, made = Models(), examples(args.data)
    embed = cache(lambda words: models.default_encoder.embed_in_context(requests.as_read(list(words))))
    train = [one for one in made if args.write or not one.held_out]
    asking = [one for one in train if one.label != "other"]
    roles = [role for one in asking for role in one.roles]
    tagger = Fitted(fit(np.concatenate([embed(one.words) for one in asking]), roles, 1e-4))
    features = np.stack([requests.features(embed(one.words), tagger) for one in train])
    intents = Fitted(fit(features, [one.label for one in train], 1e-4))
    if args.write:
        tagger.write("agent/planners/handover/roles.npz")
        intents.write("agent/planners/handover/intents.npz")
    tally: Counter[tuple[str, str]] = Counter()
    for one in (one for one in made if one.held_out):
        intent = requests.request_in(" ".join(one.words), models, tagger, intents).intent
        tally[one.label, "right" if intent == one.label else "not taken" if intent == "other" else "wrong"] += 1
    print(*sorted(tally.items()), sep="\n")
    for name in CHECKED:
        asked = questions(args.data / name / "cases.jsonl")
        taken = {text: requests.request_in(text, models, tagger, intents).intent for text in asked}
        diverted = [f"  {intent}: {text}" for text, intent in taken.items() if intent != "other"]
        print(f"{name}: {len(diverted)} of {len(taken)} taken for a job", *diverted, sep="\n")


if __name__ == "__main__":
    main()
