"""Run citewell beside its peers, on the same passages and models, one after another on an otherwise idle machine.

    python benchmarks/peers.py --data DIR --peers PYTHON [--races embedding search keywords] [--chart FILE]

PYTHON is the interpreter of an environment that has benchmarks/peer-requirements.txt.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from labelled import LabelledSet

from citewell import Library
from citewell.library import service_of

HERE = Path(__file__).parent
SAME_WORK = "citewell, no following"


def run(contender: str, python: str, job: dict, scratch: Path) -> dict:
    """Return a contender's result, with the most memory that its processes held at once."""
    (scratch / "job.json").write_text(json.dumps(job | {"scratch": str(scratch)}))
    command = [python, HERE / "contenders.py", contender, scratch / "job.json", scratch / "result.json"]
    peak = 0
    with (scratch / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(one.memory_info().rss for one in (top, *top.children(recursive=True))))
            time.sleep(0.25)
    if process.returncode:
        sys.exit(f"{contender} failed:\n{(scratch / 'log').read_text()[-3000:]}")
    return json.loads((scratch / "result.json").read_text()) | {"megabytes": peak / 1e6}


def passages_of(index: Path) -> dict:
    with Library.open(index=index) as library:
        view = service_of(library).view(None)
        return {one.id: one for source in view.sources() for one in view.in_source(source, limit=10**9)}


def race_embedding(args, scratch: Path) -> None:
    Library.open(args.data / args.sets[0] / "corpus", index=scratch / "embedded").close()
    texts = [one.embedded_text for one in passages_of(scratch / "embedded").values()]
    print(f"\nEmbedding {len(texts):,} passages of {args.sets[0]}, best of {args.repeats}")
    ours = None
    for name in ("citewell", "sentence_transformers", "fastembed"):
        python = sys.executable if ours is None else args.peers
        seconds = run(f"embed_{name}", python, {"texts": texts, "repeats": args.repeats}, scratch)["seconds"]
        ours = ours or seconds
        print(
            f"  {name:24}{len(texts) / seconds:7.0f} passages a second {seconds / ours:6.2f} times the time", flush=True
        )


def race_search(args, scratch: Path) -> None:
    results = {}
    for name in args.sets:
        labelled, index = LabelledSet.load(args.data / name), scratch / f"index-{name}"
        cases = labelled.scored[: args.queries]
        job = {
            "corpus": str(labelled.corpus),
            "index": str(index),
            "queries": [c.query for c in cases],
            "k": labelled.k,
        }
        rows = results[name] = {"citewell": run("search_citewell", sys.executable, job | {"options": {}}, scratch)}
        rows[SAME_WORK] = run("search_citewell", sys.executable, job | {"options": {"follow": False}}, scratch)
        rows[SAME_WORK] |= {figure: rows["citewell"][figure] for figure in ("index_seconds", "megabytes")}
        passages = passages_of(index)
        job |= {"ids": list(passages), "texts": [one.embedded_text for one in passages.values()]}
        rows["LlamaIndex"] = run("search_llamaindex", args.peers, job, scratch)
        rows["LanceDB"] = run("search_lancedb", args.peers, job, scratch)
        print(f"\n{name}: {len(passages):,} passages, {len(cases)} queries")
        print(f"  {'':24}{labelled.figure:>9}{'index s':>9}{'query ms':>10}{'peak MB':>9}")
        for tool, row in rows.items():
            hits = [[passages[id] for id in ids] for ids in row["hits"]]
            row["quality"] = labelled.measure(list(zip(cases, hits, strict=True)))
            row["milliseconds"] = 1000 * statistics.median(row["seconds"])
            figures = (
                f"{row['quality']:9.3f}{row['index_seconds']:9.1f}{row['milliseconds']:10.0f}{row['megabytes']:9.0f}"
            )
            print(f"  {tool:24}{figures}", flush=True)
    if args.chart:
        draw(results, args.chart)


def race_keywords(args, scratch: Path) -> None:
    """Make passages of five real sentences each, drawn from the sets' records, and ask the sets' own questions."""
    sets = [LabelledSet.load(path.parent) for path in sorted(args.data.glob("*/queries.jsonl"))]
    lines = (line for one in sets for file in one.corpus.glob("*.jsonl") for line in file.read_bytes().splitlines())
    sentences = [one for line in lines for one in re.findall(r"[A-Z][^.]{30,160}\.", json.loads(line)["text"])]
    chance, corpus = random.Random(0), scratch / "many"
    texts = [" ".join(chance.choices(sentences, k=5)) for _ in range(args.passages)]
    corpus.mkdir()
    for start in range(0, len(texts), 10_000):
        rows = (json.dumps({"id": at, "text": text}) for at, text in enumerate(texts[start : start + 10_000], start))
        (corpus / f"{start}.jsonl").write_text("\n".join(rows))
    queries = [case.query for case in chance.sample([case for one in sets for case in one.cases], 40)]
    job = {"corpus": str(corpus), "index": str(scratch / "many-index"), "queries": queries}
    ours = statistics.median(run("keywords_citewell", sys.executable, job, scratch)["seconds"])
    theirs = statistics.median(run("keywords_rank_bm25", args.peers, job | {"texts": texts}, scratch)["seconds"])
    print(f"\nKeyword search in {len(texts):,} passages, median of {len(queries)} queries")
    print(f"  citewell {ours * 1000:.2f} ms, rank_bm25 {theirs * 1000:.0f} ms: {theirs / ours:.0f} times as fast")


def draw(results: dict, file: Path) -> None:
    from matplotlib.figure import Figure

    panels = {
        "quality": ("Quality (higher is better)", "%.2f"),
        "index_seconds": ("Seconds to index", "%.0f"),
        "milliseconds": ("Milliseconds a query", "%.0f"),
        "megabytes": ("Peak memory, MB", "%.0f"),
    }
    tools = {"citewell": "#1b6ca8", "LlamaIndex": "#8a8f98", "LanceDB": "#c3c7cd"}
    figure = Figure(figsize=(11, 1.1 + 1.1 * len(results)), layout="constrained")
    for row, (name, axes) in enumerate(
        zip(results, figure.subplots(len(results), 4, sharey=True, squeeze=False), strict=True)
    ):
        for plot, (key, (title, form)) in zip(axes, panels.items(), strict=True):
            bars = plot.barh(
                list(tools)[::-1], [results[name][tool][key] for tool in tools][::-1], color=list(tools.values())[::-1]
            )
            plot.bar_label(bars, fmt=form, padding=3)
            plot.set_title(title if row == 0 else "", loc="left", fontsize=11)
            plot.set_xticks([])
            plot.margins(x=0.2)
            plot.tick_params(length=0)
            plot.spines[:].set_visible(False)
        axes[0].set_ylabel(name, fontweight="bold")
    figure.savefig(file, dpi=110)


def main() -> None:
    races = {"embedding": race_embedding, "search": race_search, "keywords": race_keywords}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the directory that holds the sets")
    parser.add_argument("--peers", required=True, metavar="PYTHON")
    parser.add_argument("--races", nargs="+", choices=races, default=list(races))
    parser.add_argument("--sets", nargs="+", default=["civicactions"], help="the first is also embedded")
    parser.add_argument("--queries", type=int, default=30, help="how many of each set to ask")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--passages", type=int, default=200_000, help="for the keyword race")
    parser.add_argument("--chart", type=Path, help="a PNG file to draw the search race in")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for race in args.races:
            races[race](args, Path(scratch))


if __name__ == "__main__":
    main()
