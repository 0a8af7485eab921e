"""Turn safetensors weights into an int8 CTranslate2 model, with numpy alone."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEAD = "head.npz"
_ACTIVATIONS = {"gelu": "GELU", "gelu_new": "GELUTanh", "gelu_pytorch_tanh": "GELUTanh", "relu": "RELU"}
_HEADS = {"bert": ("pooler.dense", "classifier"), "electra": ("classifier.dense", "classifier.out_proj")}
"""The two layers of a classifier. Below them, ELECTRA is BERT."""
_FLOATS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Weights:
    """A safetensors file, read a tensor at a time: mapping it would count the whole file as memory in use."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with file.open("rb") as stream:
            size = int.from_bytes(stream.read(8), "little")
            if size > file.stat().st_size:
                raise ValueError(f"{file.name} is not a safetensors file")
            header = json.loads(stream.read(size))
        self._start = 8 + size
        self._entries = {name.removeprefix("bert.").removeprefix("electra."): entry for name, entry in header.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def shapes(self) -> dict[str, list[int]]:
        return {name: entry["shape"] for name, entry in self._entries.items() if name != "__metadata__"}

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        entry = self._entries[name]
        kind, (first, last) = np.dtype(_FLOATS[entry["dtype"]]), entry["data_offsets"]
        values = np.fromfile(self._file, kind, (last - first) // kind.itemsize, offset=self._start + first)
        if entry["dtype"] == "BF16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(entry["shape"])


def convert(config: dict[str, Any], weights: Weights, target: Path) -> None:
    """Write the model into the directory `target`. Its vocabulary is the token ids, spelled as numbers."""
    vocabulary = [str(number) for number in range(config["vocab_size"])]
    if config["model_type"] in _HEADS:
        spec = _bert(config, weights)
        spec.register_vocabulary(vocabulary)
        parts = [f"{layer}.{part}" for layer in _HEADS[config["model_type"]] for part in ("weight", "bias")]
        if parts[-1] in weights:
            np.savez(target / HEAD, *(weights[part] for part in parts))
    else:
        spec = _t5(config, weights)
        spec.register_source_vocabulary(vocabulary)
        spec.register_target_vocabulary(vocabulary)
    spec.config.unk_token = str(config.get("pad_token_id") or 0)
    spec.validate()
    spec.optimize()
    spec.save(str(target))


def _bert(config: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2 import specs
    from ctranslate2.specs.common_spec import EmbeddingsMerge

    def norm(spec: Any, name: str) -> None:
        scale, shift = ("gamma", "beta") if f"{name}.gamma" in weights else ("weight", "bias")
        spec.gamma, spec.beta = weights[f"{name}.{scale}"], weights[f"{name}.{shift}"]

    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("only absolute position embeddings are supported")
    if config.get("embedding_size", config["hidden_size"]) != config["hidden_size"]:
        raise ValueError("its embeddings are not of its hidden size")
    if config["hidden_size"] % 8:
        raise ValueError("its hidden size is not a multiple of 8")
    stack = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation[_ACTIVATIONS[config["hidden_act"]]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    stack.scale_embeddings = False
    _fill(stack.embeddings[0], weights, "embeddings.word_embeddings")
    _fill(stack.embeddings[1], weights, "embeddings.token_type_embeddings")
    stack.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    norm(stack.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(stack.layer):
        at = f"encoder.layer.{number}"
        projections = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        _fill(layer.self_attention.linear[0], weights, *projections)
        _fill(layer.self_attention.linear[1], weights, f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        _fill(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        _fill(layer.ffn.linear_1, weights, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(stack)
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    return spec


def _t5(config: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2 import specs

    feed_forward = config.get("feed_forward_proj", "relu")
    activation = "gelu_new" if feed_forward == "gated-gelu" else feed_forward.removeprefix("gated-")
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=specs.Activation[_ACTIVATIONS[activation]],
        ffn_glu=feed_forward.startswith("gated-"),
        pre_norm=True,
        rms_norm=True,
        relative_attention_bias=True,
    )
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        _fill(stack.embeddings[0] if side == "encoder" else stack.embeddings, weights, "shared")
        stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
        distances = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            _t5_layer(layer, weights, f"{side}.block.{number}.layer")
            layer.self_attention.relative_attention_bias = distances
            reach = config.get("relative_attention_max_distance", 128)
            layer.self_attention.relative_attention_max_distance = np.int32(reach)
    _fill(spec.decoder.projection, weights, "lm_head" if "lm_head.weight" in weights else "shared")
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    spec.config.bos_token = spec.config.decoder_start_token = str(config.get("decoder_start_token_id", 0))
    spec.config.eos_token = str(config.get("eos_token_id", 1))
    spec.config.layer_norm_epsilon = config.get("layer_norm_epsilon", 1e-6)
    return spec


def _t5_layer(layer: Any, weights: Weights, at: str) -> None:
    blocks = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
    if f"{at}.1.EncDecAttention.q.weight" in weights:
        blocks.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
    for number, (attention, kind, groups) in enumerate(blocks):
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = weights[f"{at}.{number}.layer_norm.weight"]
        for linear, group in zip(attention.linear, groups, strict=True):
            _fill(linear, weights, *(f"{at}.{number}.{kind}.{part}" for part in group))
    at = f"{at}.{len(blocks)}"
    layer.ffn.layer_norm.gamma = weights[f"{at}.layer_norm.weight"]
    gated = {"linear_0": "wi_0", "linear_0_noact": "wi_1"}
    parts = (gated if hasattr(layer.ffn, "linear_0_noact") else {"linear_0": "wi"}) | {"linear_1": "wo"}
    for ours, theirs in parts.items():
        _fill(getattr(layer.ffn, ours), weights, f"{at}.DenseReluDense.{theirs}")


def _fill(spec: Any, weights: Weights, *names: str) -> None:
    """Give a layer the named matrices, stacked. They become int8 here, so that no float copy of the model is held."""
    matrix = np.concatenate([weights[f"{name}.weight"] for name in names])
    largest = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    spec.weight_scale = (127 / np.where(largest > 1e-20, largest, 127)).astype(np.float32)
    matrix *= spec.weight_scale[:, None]
    spec.weight = np.rint(matrix, out=matrix).astype(np.int8)
    if f"{names[0]}.bias" in weights:
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])
