"""How many good answers come through the gate whole, and how many bad ones are stopped.

    python benchmarks/gate.py [--claims FILE] [--sentences FILE] [--quality high] [--misses]

The answers in gate_answers.yaml are model-written and model-labelled, and are about examples/handbook.
Each FILE is JSON Lines with `supported`. Claims have `claim` and `evidence`, whose first line is a heading. Sentences
have `question`, `sentence`, `cites` and `evidence`, each piece with `id`, `heading`, `text` and perhaps `query`.
"""

import argparse
import json
import re
from pathlib import Path

import yaml

from citewell.models import Models
from citewell.verify import Evidence, review

HERE = Path(__file__).parent
HANDBOOK = HERE.parent / "examples" / "handbook"


def handbook():
    """Return a piece of evidence for each section and record, with an id such as `carry-over` or `E-101`."""
    evidence = []
    for page in sorted(HANDBOOK.glob("*.md")):
        for level, heading, text in re.findall(r"^(#+) (.+)\n([^#]*)", page.read_text(encoding="utf-8"), re.M):
            if level == "#":
                title = trail = heading
            else:
                trail = f"{title} > {heading}"
            evidence.append(Evidence(heading.lower().replace(" ", "-"), text.strip(), trail, page.name))
    for record in map(json.loads, (HANDBOOK / "staff.jsonl").read_text(encoding="utf-8").splitlines()):
        fields = "\n".join(f"{name}: {value}" for name, value in record.items())
        evidence.append(Evidence(record["id"], fields, record["name"], "staff.jsonl"))
    return evidence


def written(kind):
    cases = yaml.safe_load((HERE / "gate_answers.yaml").read_text(encoding="utf-8"))
    evidence = handbook() + [Evidence(**result) for result in cases["tools"]]
    return [(question, draft, evidence) for question, draft in cases[kind]]


def claims(path, supported):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    parts = [(row["claim"], *row["evidence"].split("\n", 1)) for row in rows if row["supported"] == supported]
    return [("", f"{claim} [1]", [Evidence("passage#1", text, trail)]) for claim, trail, text in parts]


def sentences(path, supported):
    """Return each sentence as a draft of its own, with the marks that it had."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        (
            row["question"],
            f"{row['sentence']} {''.join(f'[{id}]' for id in row['cites'])}",
            [Evidence(each["id"], each["text"], each["heading"], query=each.get("query")) for each in row["evidence"]],
        )
        for row in rows
        if row["supported"] == supported
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=Path, metavar="FILE")
    parser.add_argument("--sentences", type=Path, metavar="FILE")
    parser.add_argument("--quality", default="standard")
    parser.add_argument("--limit", type=int, help="take only the first N of each set")
    parser.add_argument("--misses", action="store_true", help="print each answer that was judged wrongly")
    args = parser.parse_args()
    models = Models(quality=args.quality)
    sets = [("good answers", True, written("good")), ("bad answers", False, written("bad"))]
    if args.claims:
        sets += [("supported claims", True, claims(args.claims, True))]
        sets += [("unsupported claims", False, claims(args.claims, False))]
    if args.sentences:
        sets += [("supported sentences", True, sentences(args.sentences, True))]
        sets += [("unsupported sentences", False, sentences(args.sentences, False))]
    for name, good, cases in sets:
        whole = []
        for question, draft, evidence in cases[: args.limit]:
            failed = review(draft, evidence, question=question, models=models).failed
            whole.append(not failed)
            if args.misses and whole[-1] != good:
                print(f"  {draft!r}", *(f"{sentence.text} -> {sentence.reason}" for sentence in failed), sep="\n    ")
        print(f"{name}: {sum(whole)} of {len(whole)} came through whole ({sum(whole) / len(whole):.0%})")


if __name__ == "__main__":
    main()
