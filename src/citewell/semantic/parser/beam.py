"""Beam search for the likeliest plans, under the grammar, with the networks' log-probabilities averaged."""

from collections.abc import Sequence

import numpy as np

from citewell.semantic.parser.grammar import END, KEYWORDS, Token, allowed_after, symbol
from citewell.semantic.parser.linking import Graph
from citewell.semantic.parser.network import LONGEST_PLAN, MASKED, Network, batched

_WIDTH, _LEAST_LOG_PROBABILITY = 8, -8.0


def search(networks: Sequence[Network], graph: Graph) -> list[tuple[float, tuple[Token, ...]]]:
    """Return whole plans with their probabilities, likeliest first."""
    batch = batched([graph])
    states = [network.encode(batch) for network in networks]
    tokens: list[Token] = [*KEYWORDS, *graph.nodes]
    symbols, one_hot = list(map(symbol, tokens)), np.eye(len(tokens), dtype=np.float32)
    beam: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    finished = []
    while beam and len(beam[0][1]) < LONGEST_PLAN:
        before = one_hot[[[0, *chosen] for _, chosen in beam]]
        allowed = [allowed_after([tokens[at] for at in chosen]) for _, chosen in beam]
        mask = np.array([[0 if each in own else MASKED for each in symbols] for own in allowed], np.float32)
        pairs = zip(networks, states, strict=True)
        logits = np.mean([network.decode(state, before)[:, -1] for network, state in pairs], axis=0) + mask
        scores = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True) + mask + [[score] for score, _ in beam]
        best = (divmod(int(at), len(tokens)) for at in np.argsort(-scores, axis=None)[:_WIDTH])
        grown = [
            (float(scores[row, at]), (*beam[row][1], at))
            for row, at in best
            if scores[row, at] > _LEAST_LOG_PROBABILITY
        ]
        finished += [(score, chosen) for score, chosen in grown if tokens[chosen[-1]] == END]
        beam = [(score, chosen) for score, chosen in grown if tokens[chosen[-1]] != END]
    return [
        (float(np.exp(score)), tuple(tokens[at] for at in chosen)) for score, chosen in sorted(finished, reverse=True)
    ]
