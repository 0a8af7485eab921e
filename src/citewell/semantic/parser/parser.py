"""From a linked question to ranked plans, each with a calibrated confidence."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

import numpy as np

from citewell.semantic.parser import beam
from citewell.semantic.parser.canonical import canonical, is_senseless
from citewell.semantic.parser.confidence import content, coverage, features, sigmoid
from citewell.semantic.parser.grammar import Parse, parse
from citewell.semantic.parser.linking import Graph
from citewell.semantic.parser.network import Backend, Network
from citewell.semantic.parser.vectors import Floats

DECLINES = ("search", "unknown", "unsupported")
_MOST_CANDIDATES = 5
_MOST_SENSELESS = 0.7
"""The probability of plans that mean nothing, up to this much, is shared among the others."""


@dataclass(frozen=True, slots=True)
class PlanCandidate:
    parse: Parse
    confidence: float
    unused: str
    """The word that most needs a part in the plan and has none, if there is one."""
    features: Floats


@dataclass(frozen=True, slots=True)
class Parses:
    candidates: tuple[PlanCandidate, ...]
    """Best first."""
    declined: Mapping[str, float]
    """The probability of each of `DECLINES`."""
    unknown: str
    """The word that the tables likeliest have nothing for."""


class Parser:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        """A network's weights are named `<number>/<name>`. benchmarks/parser fits them, and the two linear models."""
        self._weights = weights
        members: dict[str, dict[str, Floats]] = {}
        for name in (name for name in weights if "/" in name):
            member, _, own = name.partition("/")
            members.setdefault(member, {})[own] = weights[name].astype(np.float32)
        self._networks = [Network(each, Backend()) for each in members.values()]

    def parse(self, graph: Graph) -> Parses:
        return self.rank(graph, self.search(graph))

    def search(self, graph: Graph) -> list[tuple[float, Parse]]:
        return [(probability, parse(tokens)) for probability, tokens in beam.search(self._networks, graph)]

    def rank(self, graph: Graph, found: Sequence[tuple[float, Parse]]) -> Parses:
        sensible = 1 - min(sum(probability for probability, each in found if is_senseless(each)), _MOST_SENSELESS)
        found = [(probability / sensible, each) for probability, each in found if not is_senseless(each)]
        declined = {mode: sum(probability for probability, each in found if each.mode == mode) for mode in DECLINES}
        merged: dict[Hashable, tuple[float, Parse]] = {}
        for probability, each in found:
            if each.mode not in DECLINES:
                so_far, first = merged.get(key := canonical(each, graph), (0.0, each))
                merged[key] = so_far + probability, first
        needed, candidates = content(graph, self._weights), []
        plans = sorted(merged.values(), key=lambda each: -each[0])[:_MOST_CANDIDATES]
        for probability, each in plans:
            rival = max((other for other, plan in plans if plan is not each), default=0.0)
            candidates.append(self._candidate(each, graph, probability, declined | {"plan": rival}, needed))
        unknown = next((each.word.word.text for _, each in found if each.word and each.word.word), "")
        return Parses(tuple(sorted(candidates, key=lambda each: -each.confidence)), declined, unknown)

    def _candidate(
        self, plan: Parse, graph: Graph, probability: float, rivals: dict[str, float], needed: Floats
    ) -> PlanCandidate:
        cover = coverage(plan, graph)
        inputs, lost = features(plan, graph, probability, rivals, needed, cover), needed * (1 - cover.used)
        word = graph.words[int(lost.argmax())].text if lost.max() > 0.35 else ""
        found = PlanCandidate(plan, float(sigmoid(inputs @ self._weights["confidence"])), word, inputs)
        for literal in (item.literal for item in cover.unused if item.literal):
            said = graph.question[graph.words[literal.first].start : graph.words[literal.stop - 1].end]
            if any(map(str.isdigit, said)) and literal.number != 1:
                return replace(found, confidence=0.0, unused=said)
        return found


@cache
def shipped() -> Parser:
    """Return the parser with the weights in the package."""
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as weights:
        return Parser(dict(weights))
