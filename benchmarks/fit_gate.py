"""Fit the gate's scorer, and show what each feature is worth.

    python benchmarks/fit_gate.py --data DIR [--index DIR] [--ablate] [--write]

DIR holds wice/, handbook-claims/ and mtrag-drafts/. The weights are fitted on WiCE's training rows, on every other
row of the other two, and on gate_answers.yaml. Only the rest is reported on. A draft has one label for all of its
sentences, so it counts as supported when each of them is (multiple-instance learning).
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import gate
import numpy as np

from citewell import Caller, Library, check_claim
from citewell.models import Models
from citewell.text import sentences
from citewell.verify import Evidence, claims, review, scoring

PENALTY = 1.0
WEIGHT = {"wice": (0.5, 1.5), "handbook-claims": (2, 1), "mtrag-drafts": (1, 1), "written": (1, 1)}
"""What an unsupported and a supported case of each set count for."""
DRAFTS_WHOLE, CLAIMS_PASSED = 0.78, 0.06
"""The two intercepts are set where these shares of the fitted faithful drafts, and false handbook claims, pass."""


@dataclass
class Case:
    set: str
    fitted: bool
    supported: bool
    stopped: bool
    """Whether it failed without the scorer."""
    rows: list


def observed(judge):
    """Run `judge` with a scorer that passes everything. Return whether it failed even so, and what was scored."""
    with mock.patch.object(claims, "score", return_value=(1.0, "")) as score:
        stopped = judge()
    return bool(stopped), [{name: f.value for name, f in call.args[0].items()} for call in score.call_args_list]


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def cited_drafts(drafts, index):
    """Yield each draft with its evidence. They cite nothing, so each sentence is given its three best keyword hits."""
    with tempfile.TemporaryDirectory() as scratch:
        (folder := index or Path(scratch)).joinpath("pages").mkdir(parents=True, exist_ok=True)
        pages = [(n, i, text) for n, draft in enumerate(drafts) for i, text in enumerate(draft["passages"])]
        lines = (json.dumps({"id": f"{n}-{i}", "text": text, "access": [f"g{n}"]}) for n, i, text in pages)
        (folder / "pages" / "pages.jsonl").write_text("\n".join(lines), encoding="utf-8")
        with Library.open(folder / "pages", index=folder / "index") as library:
            for n, draft in enumerate(drafts):
                text, evidence = draft["draft"], {}
                only = {"caller": Caller("reader", [f"g{n}"]), "mode": "keyword", "rerank": False, "follow": False}
                for start, end in reversed(sentences(text)):
                    if text[end - 1] != ":" and end - start > 15:
                        hits = library.search(text[start:end], k=3, **only)
                        evidence |= {hit.id: Evidence(hit.id, hit.text, hit.title) for hit in hits}
                        text = f"{text[:end]} {''.join(f'[{hit.id}]' for hit in hits)}{text[end:]}"
                yield draft["question"], text, list(evidence.values())


def cases(data, index):
    def gated(question, draft, evidence):
        return observed(lambda: review(draft, evidence, question=question, models=Models()).failed)

    for name in ("wice", "handbook-claims"):
        for n, row in enumerate(read(data / name / "claims.jsonl")):
            fitted = row["split"] == "train" if "split" in row else n % 2 == 0
            found = observed(lambda row=row: not check_claim(row["claim"], row["evidence"]).supported)
            yield Case(name, fitted, row["supported"], *found)
    drafts = read(data / "mtrag-drafts" / "drafts.jsonl")
    for n, cited in enumerate(cited_drafts(drafts, index)):
        yield Case("mtrag-drafts", n % 2 == 0, drafts[n]["faithful"], *gated(*cited))
    for kind in ("good", "bad"):
        yield from (Case("written", True, kind == "good", *gated(*each)) for each in gate.written(kind))


def fit(found, names):
    """Penalised logistic regression by expectation-maximisation. An unsupported draft has some unsupported sentence."""
    used = [case for case in found if case.fitted and case.rows and (case.supported or not case.stopped)]
    rows = np.array([[1, *(row[name] for name in names)] for case in used for row in case.rows], float)
    group = np.array([n for n, case in enumerate(used) for _ in case.rows])
    supported = np.array([case.supported for case in used])[group]
    counts = np.array([WEIGHT[case.set][case.supported] for case in used])[group]
    weights, penalty = np.zeros(len(names) + 1), np.diag([0, *[PENALTY] * len(names)])
    for _ in range(100):
        chance = 1 / (1 + np.exp(-rows @ weights))
        whole = np.exp(np.bincount(group, np.log(chance)))[group]
        wanted = np.where(supported, 1, (chance - whole) / (1 - whole))
        curvature = (rows.T * counts * chance * (1 - chance)) @ rows + penalty
        weights += np.linalg.solve(curvature, rows.T @ (counts * (wanted - chance)) - penalty @ weights)
    fitted = dict(zip(names, weights[1:].tolist(), strict=True))

    def intercept(name, label, share):
        alike = [case for case in found if (case.set, case.supported, case.fitted) == (name, label, True)]
        return -float(np.quantile([least_odds(case, fitted) for case in alike], 1 - share))

    drafted, alone = intercept("mtrag-drafts", True, DRAFTS_WHOLE), intercept("handbook-claims", False, CLAIMS_PASSED)
    return {"drafted": drafted, "alone": alone, **fitted}


def least_odds(case, weights):
    odds = (sum(weights.get(name, 0) * value for name, value in row.items()) for row in case.rows)
    return -99 if case.stopped else min(odds, default=99)


def report(title, found, weights):
    """Print the shares of supported and of unsupported cases that pass, of those that were not fitted on."""
    cells = []
    for name, start in (("wice", "alone"), ("handbook-claims", "alone"), ("mtrag-drafts", "drafted")):
        left_out = [case for case in found if case.set == name and not case.fitted]
        passed = [
            np.mean([least_odds(case, weights) + weights[start] >= 0 for case in left_out if case.supported == label])
            for label in (True, False)
        ]
        cells.append(f"{name} {passed[0]:.2f} / {passed[1]:.2f}")
    print(f"{title:28}", *cells, sep="   ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--index", type=Path, help="keep the drafts' index here")
    parser.add_argument("--ablate", action="store_true", help="fit again without each feature")
    parser.add_argument("--write", action="store_true", help="put the weights in the package")
    args = parser.parse_args()
    found = list(cases(args.data, args.index))
    names = [name for name in next(case.rows[0] for case in found if case.rows) if name != scoring.VETO]
    weights = {name: round(weight, 3) for name, weight in fit(found, names).items()}
    print(weights)
    report("all features", found, weights)
    for name in names if args.ablate else ():
        report(f"without {name}", found, fit(found, [other for other in names if other != name]))
    if args.write:
        Path(scoring.__file__).with_suffix(".json").write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
