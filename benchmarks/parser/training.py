"""Train one network. This is the only file that needs torch."""

import math
import random
import time
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from citewell.semantic.parser import network
from citewell.semantic.parser.grammar import KEYWORDS, SYMBOLS
from citewell.semantic.parser.linking import NODE_FEATURES, RELATIONS, SchemaLink
from citewell.semantic.parser.network import HEADS, MASKED, WIDTH, Backend, Network, batched
from examples import Linked

_BATCH, _RATE, _MUON_RATE, _DECAY = 64, 2.5e-3, 0.013, 0.08


class Torch(Backend):
    training = True
    join, relu, exp, log = map(staticmethod, (torch.cat, torch.relu, torch.exp, torch.log))
    constant = staticmethod(torch.from_numpy)
    _noise = torch.rand(1 << 22)

    def rows(self, table, ids):
        return functional.one_hot(ids, len(table)).float() @ table  # Its gradient is far quicker than an embedding's.

    def softmax(self, x):
        return x.softmax(-1)

    def norm(self, x):
        return functional.layer_norm(x, x.shape[-1:])

    def dropout(self, x, rate):
        if not self.training:
            return x
        start = random.randrange(len(self._noise) - x.numel())  # Drawing new numbers would take a fifth of the time.
        return x * ((self._noise[start : start + x.numel()].view(x.shape) > rate) / (1 - rate))


def train(examples: Sequence[Linked], checked: Sequence[Linked], *, epochs: int, seed: int) -> dict[str, np.ndarray]:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("medium")  # bfloat16, where the processor has it.
    random.seed(seed)
    weights, backend, started = _initial(examples[0].graph.meanings.shape[1]), Torch(), time.monotonic()
    model = Network(weights, backend)
    inner = [w for name, w in weights.items() if name.startswith(("encoder", "decoder")) and w.ndim == 2]
    momenta = [torch.zeros_like(each) for each in inner]
    adam = torch.optim.AdamW(
        [w for w in weights.values() if all(w is not each for each in inner)], weight_decay=_DECAY, fused=True
    )
    step, steps = 0, epochs * math.ceil(len(examples) / _BATCH)
    for epoch in range(epochs):
        backend.training, losses = True, []
        for batch in _batches(examples):
            step += 1
            pace = min(step / 150, 1, (1 - step / steps) / 0.7 + 0.01)
            adam.param_groups[0]["lr"] = _RATE * pace
            loss, _ = _loss(model, batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
            adam.step()
            _muon(inner, momenta, _MUON_RATE * pace)
            losses.append(loss.item())
            for each in weights.values():
                each.grad = None
        backend.training = False
        with torch.no_grad():
            results = [_loss(model, batch) for batch in _batches(checked)]
        right, loss = sum(r for _, r in results) / max(len(checked), 1), np.mean([float(x) for x, _ in results] or [0])
        seconds = time.monotonic() - started
        print(
            f"{seed}/{epoch + 1}: loss {np.mean(losses):.2f}, held out {loss:.2f}, exact {right:.3f}, {seconds:.0f} s",
            flush=True,
        )
    return {name: each.detach().numpy().astype(np.float16) for name, each in weights.items()}


def _initial(dimensions: int) -> dict[str, torch.Tensor]:
    shapes = {"word": (2 * dimensions, WIDTH), "item": (dimensions, WIDTH), "traits": (NODE_FEATURES, WIDTH)}
    shapes |= {"link_in": (len(SchemaLink), 24), "link_out": (24, 1 + 2 * HEADS), "keyword": (WIDTH, len(KEYWORDS))}
    shapes |= dict.fromkeys(("asked", "keys", "pointed", "look", "point"), (WIDTH, WIDTH))
    shapes |= {"encoder.beside": (4 * WIDTH, WIDTH), "encoder.spelled": (WIDTH, WIDTH), "places": (5, 1 + HEADS)}
    layers = [f"encoder{n}" for n in range(network.ENCODER_LAYERS)]
    layers += [f"decoder{n}{part}" for n in range(network.DECODER_LAYERS) for part in ("", ".cross")]
    for name in layers:
        shapes |= {f"{name}.query": (WIDTH, WIDTH), f"{name}.memory": (WIDTH, 2 * WIDTH), f"{name}.out": (WIDTH, WIDTH)}
        shapes |= {} if "cross" in name else {f"{name}.up": (WIDTH, 2 * WIDTH), f"{name}.down": (2 * WIDTH, WIDTH)}
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {f"{name}.bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    for name in (name for name in shapes if name.endswith((".out", ".down", "point", "item", "beside", "spelled"))):
        weights[name] *= 0.3
    # Links start out as attention: half the heads follow them, and the others look near or by relation.
    weights["places"] *= 2
    weights["link_in"] = weights["link_in"] * 0.7 + 0.25
    weights["link_out"][:, [0, *range(1, 1 + HEADS // 2), *range(1 + HEADS, 1 + HEADS + HEADS // 2)]] += 0.15
    weights |= {"symbols": torch.randn(len(SYMBOLS), WIDTH) * 0.5, "relations": torch.randn(RELATIONS, HEADS) * 1.2}
    weights |= {"steps": torch.randn(network.LONGEST_PLAN + 1, WIDTH) * 0.2, "distances": torch.randn(8, HEADS)}
    return {name: each.requires_grad_() for name, each in weights.items()}


def _batches(examples: Sequence[Linked]) -> list[list[Linked]]:
    """Shuffle, with examples of like size together so that little is padding."""

    def size(each: Linked) -> tuple[int, float]:
        return int(len(each.graph.words) / 4 + random.random()), len(each.graph.items) + len(
            each.tokens
        ) + 14 * random.random()

    ordered = sorted(examples, key=size)
    batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
    return random.sample(batches, len(batches))


def _loss(model: Network, examples: Sequence[Linked]) -> tuple[torch.Tensor, int]:
    """Return the mean negative log-likelihood of the plans, and how many are the greedy choice."""
    batch = batched([each.graph for each in examples])
    words, steps = batch["in_context"].shape[1], max(len(each.targets) for each in examples)
    targets, allowed = np.zeros((len(examples), steps), np.int64), np.ones((len(examples), steps, len(SYMBOLS)), bool)
    counted = np.zeros(targets.shape, np.float32)
    for row, each in enumerate(examples):
        own, count = np.array(each.targets), len(each.targets)
        targets[row, :count] = own + (own >= len(KEYWORDS) + len(each.graph.words)) * (words - len(each.graph.words))
        allowed[row, :count], counted[row, :count] = each.allowed, 1
    symbols = np.hstack([np.tile(np.arange(len(KEYWORDS)), (len(examples), 1)), batch["symbols"]])
    barred = np.where(np.take_along_axis(allowed, symbols[:, None], 2), 0, MASKED).astype(np.float32)
    wanted, counted = torch.from_numpy(targets), torch.from_numpy(counted)
    before = functional.one_hot(functional.pad(wanted[:, :-1], (1, 0)), symbols.shape[1]).float()
    state = model.encode({name: torch.from_numpy(array) for name, array in batch.items()})
    logits = model.decode(state, before) + torch.from_numpy(barred)
    losses = functional.cross_entropy(logits.transpose(1, 2), wanted, reduction="none")
    return (losses * counted).sum() / len(examples), int((((logits.argmax(-1) != wanted) * counted).sum(1) == 0).sum())


@torch.no_grad()
def _muon(weights: Sequence[torch.Tensor], momenta: Sequence[torch.Tensor], rate: float) -> None:
    """Step along the momentum, orthogonalised by Newton-Schulz iteration (Muon)."""
    for weight, momentum in zip(weights, momenta, strict=True):
        update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
        tall = update.shape[0] > update.shape[1]
        x = (update.T if tall else update) / (update.norm() + 1e-7)
        for _ in range(4):
            gram = x @ x.T
            x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
        weight.mul_(1 - rate * _DECAY).sub_(x.T if tall else x, alpha=rate)
