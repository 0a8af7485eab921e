"""A relation-aware transformer (as in RAT-SQL) over the linked graph, and a decoder that writes keywords and pointers.

It is written once, over `Backend`: numpy runs it here, and benchmarks/parser trains the same code with torch.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from citewell.semantic.parser.grammar import KEYWORDS, SYMBOLS
from citewell.semantic.parser.linking import Graph, SchemaLink

WIDTH, HEADS, ENCODER_LAYERS, DECODER_LAYERS, LONGEST_PLAN = 128, 8, 3, 2, 32
MASKED = -1e4
_SPELLS = [int(SchemaLink.WHOLE), int(SchemaLink.COVERED), int(SchemaLink.RARE)]
Array = Any
Batch = dict[str, Array]


class Backend:
    """What numpy and torch spell differently."""

    def join(self, parts: Sequence[Array], axis: int) -> Array:
        return np.concatenate(parts, axis)

    def rows(self, table: Array, ids: Array) -> Array:
        return table[ids]

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def exp(self, x: Array) -> Array:
        return np.exp(x)

    def log(self, x: Array) -> Array:
        return np.log(x)

    def softmax(self, x: Array) -> Array:
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def norm(self, x: Array) -> Array:
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    def dropout(self, x: Array, rate: float) -> Array:
        return x

    def constant(self, x: Array) -> Array:
        return x


def batched(graphs: Sequence[Graph]) -> Batch:
    """Return the graphs as arrays. In each row the words come first, padded to one length, and then the items."""
    count, words = len(graphs), max(len(graph.words) for graph in graphs)
    nodes, size = words + max(len(graph.items) for graph in graphs), graphs[0].meanings.shape[1]
    shapes: dict[str, tuple[int, ...]] = {"meanings": (nodes, size), "in_context": (words, size)}
    shapes |= {"traits": (nodes, graphs[0].traits.shape[1]), "links": (words, nodes - words, len(SchemaLink))}
    batch: Batch = {name: np.zeros((count, *shape), np.float32) for name, shape in shapes.items()}
    batch |= {"relations": np.zeros((count, nodes, nodes), np.int64), "symbols": np.zeros((count, nodes), np.int64)}
    batch["absent"] = np.full((count, nodes), MASKED, np.float32)
    for row, graph in enumerate(graphs):
        at = np.r_[: len(graph.words), words : words + len(graph.items)]
        batch["meanings"][row, at], batch["traits"][row, at], batch["absent"][row, at] = graph.meanings, graph.traits, 0
        batch["symbols"][row, at] = [SYMBOLS.index(node.kind) for node in graph.nodes]
        batch["in_context"][row, : len(graph.words)] = graph.in_context
        batch["links"][row, : len(graph.words), : len(graph.items)] = graph.links
        batch["relations"][row][np.ix_(at, at)] = graph.relations
    return batch


class Network:
    def __init__(self, weights: Mapping[str, Array], backend: Backend) -> None:
        self._weights, self._ops = weights, backend

    def encode(self, batch: Batch) -> Batch:
        """Return what the decoder needs, at every step, of each node."""
        ops, words = self._ops, batch["in_context"].shape[1]
        meanings, absent = batch["meanings"] * 8, batch["absent"][:, None, None]
        said = ops.dropout(ops.join([meanings[:, :words], batch["in_context"] * 8], 2), 0.15)
        x = ops.join([self._dense(said, "word"), self._dense(ops.dropout(meanings[:, words:], 0.3), "item")], 1)
        x = x * ops.dropout(batch["absent"][..., None].clip(-1, 0) + 1, 0.07)
        x = x + self._dense(batch["traits"], "traits") + ops.rows(self._weights["symbols"], batch["symbols"])
        # Each word takes in its neighbours, and then each item the words that spell it.
        spans = batch["links"][..., _SPELLS].sum(-1).clip(0, 1).swapaxes(1, 2)
        own = x[:, :words] * (batch["absent"][:, :words, None].clip(-1, 0) + 1)
        beside = [ops.constant(np.eye(words, k=offset, dtype=np.float32)) @ own for offset in (-2, -1, 1, 2)]
        own = own + ops.dropout(ops.relu(self._dense(ops.join(beside, 2), "encoder.beside")), 0.1)
        spelled = self._dense(spans @ ops.norm(own) / spans.sum(-1)[..., None].clip(1, None), "encoder.spelled")
        x = ops.join([own, x[:, words:] + spelled], 1)
        edges = self._dense(ops.relu(self._dense(batch["links"], "link_in")), "link_out")
        biases = ops.rows(self._weights["relations"], batch["relations"])
        towards, back = edges[..., 1 : 1 + HEADS], edges[..., 1 + HEADS :].swapaxes(1, 2)
        upper = ops.join([biases[:, :words, :words], biases[:, :words, words:] + towards], 2)
        lower = ops.join([biases[:, words:, :words] + back, biases[:, words:, words:]], 2)
        bias = ops.join([upper, lower], 1).swapaxes(1, 3).swapaxes(2, 3) + absent
        for layer in range(ENCODER_LAYERS):
            normal = ops.norm(x)
            x = x + self._attend(normal, self._dense(normal, f"encoder{layer}.memory"), bias, f"encoder{layer}")
            x = x + self._feed_forward(x, f"encoder{layer}")
        x = ops.norm(x)
        asked, keys = self._dense(x[:, :words], "asked"), self._dense(x, "keys")
        linked = edges[..., 0] + asked @ keys[:, words:].swapaxes(1, 2) / WIDTH
        state = {f"memory{layer}": self._dense(x, f"decoder{layer}.cross.memory") for layer in range(DECODER_LAYERS)}
        state |= {"inputs": self._dense(x, "pointed"), "keys": keys, "asked": asked, "absent": batch["absent"]}
        return state | {"spans": spans, "linked": ops.exp(linked.clip(-12, 12))}

    def decode(self, state: Batch, chosen: Array) -> Array:
        """Return the logits that follow each step. `chosen` is one-hot, over the keywords and then the nodes."""
        ops, steps, words = self._ops, chosen.shape[1], state["asked"].shape[1]
        x = chosen[..., : len(KEYWORDS)] @ self._weights["symbols"][: len(KEYWORDS)] + self._weights["steps"][:steps]
        x = x + chosen[..., len(KEYWORDS) :] @ state["inputs"]
        back = np.arange(steps)[:, None] - np.arange(steps)
        ahead = ops.constant(np.where(back < 0, MASKED, 0).astype(np.float32))
        earlier = (
            ops.rows(self._weights["distances"], ops.constant(back.clip(0, 7))).swapaxes(0, 2).swapaxes(1, 2) + ahead
        )
        absent, places = state["absent"][:, None], self._places(state, chosen)
        unplaced = (chosen[..., len(KEYWORDS) + words :, None] * 0) + places[:, :, :1] * 0
        near = ops.join([places, unplaced], 2)[..., 1:].swapaxes(1, 3).swapaxes(2, 3) + absent[:, None]
        for layer in range(DECODER_LAYERS):
            name, normal = f"decoder{layer}", ops.norm(x)
            x = x + self._attend(normal, self._dense(normal, f"{name}.memory"), earlier, name)
            x = x + self._attend(ops.norm(x), state[f"memory{layer}"], near, f"{name}.cross")
            x = x + self._feed_forward(x, name)
        x = ops.norm(x)
        # An item is likely if the step attends to a word that is linked to it.
        looks = self._dense(x, "look") @ state["asked"].swapaxes(1, 2) / WIDTH**0.5
        looks = ops.softmax(looks + places[..., 0] + absent[..., :words])
        through_words = ops.log(ops.join([looks, looks @ state["linked"]], 2) + 1e-8)
        direct = self._dense(x, "point") @ state["keys"].swapaxes(1, 2) / WIDTH**0.5
        return ops.join([self._dense(x, "keyword"), direct + through_words + absent], 2)

    def _places(self, state: Batch, chosen: Array) -> Array:
        """Return attention biases by where each word lies: among those used up, or beside those just used."""
        ops, steps, words = self._ops, chosen.shape[1], state["asked"].shape[1]
        used = chosen[..., len(KEYWORDS) + words :] @ state["spans"]
        back, right = (np.arange(size)[:, None] - np.arange(size) for size in (steps, words))
        so_far, lately = (ops.constant(np.tril(rate ** abs(back)).astype(np.float32)) @ used for rate in (1.0, 0.5))
        bands = [(right > 0) & (right < 4), (right < 0) & (right > -5), right < 0]
        parts = [so_far, lately, *(lately @ ops.constant(band.astype(np.float32)) for band in bands)]
        return self._dense(ops.join([part.clip(0, 1)[..., None] for part in parts], 3), "places")

    def _attend(self, x: Array, memory: Array, bias: Array, name: str) -> Array:
        def heads(each: Array) -> Array:
            return each.reshape(*each.shape[:2], HEADS, -1).swapaxes(1, 2)

        queries, keys, values = map(heads, (self._dense(x, f"{name}.query"), memory[..., :WIDTH], memory[..., WIDTH:]))
        mixed = self._ops.softmax((queries * (WIDTH / HEADS) ** -0.5) @ keys.swapaxes(2, 3) + bias) @ values
        return self._ops.dropout(self._dense(mixed.swapaxes(1, 2).reshape(x.shape), f"{name}.out"), 0.1)

    def _feed_forward(self, x: Array, name: str) -> Array:
        hidden = self._ops.relu(self._dense(self._ops.norm(x), f"{name}.up"))
        return self._ops.dropout(self._dense(hidden, f"{name}.down"), 0.1)

    def _dense(self, x: Array, name: str) -> Array:
        return x @ self._weights[name] + self._weights[f"{name}.bias"]
