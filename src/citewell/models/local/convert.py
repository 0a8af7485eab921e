"""Turn a Llama, Granite or SmolLM3 model's safetensors into one quantised GGUF file, a tensor at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from citewell.models.convert import Weights

_ARCHITECTURES = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "granite": gguf.MODEL_ARCH.GRANITE,
    "smollm3": gguf.MODEL_ARCH.SMOLLM3,
}
# llama.cpp does not read a tokenizer's rules for splitting text: it knows each set of them by a name.
_PRE_TOKENIZERS = {("ByteLevel",): "refact", ("Digits", "ByteLevel"): "smollm", ("Split", "ByteLevel"): "llama-bpe"}
_EIGHT_BITS_BELOW = 1e9
"""Parameters. A model so small loses too much at four bits, and saves little."""


@dataclass(frozen=True, slots=True)
class Description:
    """All of a model but its weights. Making one raises ValueError if the model cannot be converted."""

    config: dict[str, Any]
    tokenizer: dict[str, Any]
    template: str

    @staticmethod
    def check(config: dict[str, Any]) -> None:
        if config.get("model_type") not in _ARCHITECTURES or config.get("rope_scaling"):
            raise ValueError(f"only {', '.join(_ARCHITECTURES)} models without RoPE scaling can be")

    def __post_init__(self) -> None:
        if self.tokenizer["model"]["type"] != "BPE" or self.splitting not in _PRE_TOKENIZERS:
            raise ValueError("its tokenizer is not a byte-level BPE of a known kind")

    @property
    def splitting(self) -> tuple[str, ...]:
        whole = self.tokenizer.get("pre_tokenizer") or {}
        return tuple(part.get("type", "") for part in whole.get("pretokenizers", [whole]))


def convert(model: Description, shards: Sequence[Path], target: Path, on_progress: Callable[[int, int], None]) -> None:
    """Write `target`. `on_progress` is told how many of its bytes are done, and of how many."""
    config, architecture = model.config, _ARCHITECTURES[model.config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_sizes(writer, config)
    _add_vocabulary(writer, model)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [(name, shape, file) for file in map(Weights, shards) for name, shape in file.shapes().items()]
    small = sum(prod(shape) for _, shape, _ in tensors) < _EIGHT_BITS_BELOW
    kinds, total, done = {name: _kind(name, shape, small=small) for name, shape, _ in tensors}, 0, 0
    for name, shape, _ in tensors:
        if not (renamed := names.get_name(name, try_suffixes=(".weight",))):
            raise ValueError(f"its tensor {name} is not supported")
        in_bytes = gguf.quant_shape_to_byte_shape(shape, kinds[name])
        writer.add_tensor_info(renamed, in_bytes, np.dtype(np.uint8), prod(in_bytes), raw_dtype=kinds[name])
        total += prod(in_bytes)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, _, file in tensors:
            on_progress(done, total)
            data = gguf.quantize(_in_llama_cpps_order(name, file[name], config), kinds[name])
            writer.write_tensor_data(data)
            done += data.nbytes
    finally:
        writer.close()
    on_progress(total, total)


def _kind(name: str, shape: Sequence[int], *, small: bool) -> gguf.GGMLQuantizationType:
    kinds = gguf.GGMLQuantizationType
    if len(shape) == 1 or shape[-1] % gguf.GGML_QUANT_SIZES[kinds.Q8_0][0]:
        return kinds.F32
    return kinds.Q8_0 if small or ".layers." not in name else kinds.Q4_0


def _in_llama_cpps_order(name: str, tensor: NDArray[np.float32], config: dict[str, Any]) -> NDArray[np.float32]:
    """Rotary embeddings pair a head's two halves in the Hub's layout, and neighbouring rows in llama.cpp's."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return tensor
    return tensor.reshape(-1, 2, _head_size(config) // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _add_sizes(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    for add in (writer.add_key_length, writer.add_value_length, writer.add_rope_dimension_count):
        add(_head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_vocabulary(writer: gguf.GGUFWriter, model: Description) -> None:
    tokens, kinds = zip(*_tokens(model), strict=True)
    merges, end = model.tokenizer["model"]["merges"], model.config["eos_token_id"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_PRE_TOKENIZERS[model.splitting])
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(model.config["bos_token_id"])
    writer.add_eos_token_id(end[-1] if isinstance(end, list) else end)
    writer.add_add_bos_token(False)  # A chat template writes it, where the model wants one.
    writer.add_chat_template(model.template)


def _tokens(model: Description) -> Iterator[tuple[str, int]]:
    kinds = gguf.TokenType
    known = {number: (text, kinds.NORMAL) for text, number in model.tokenizer["model"]["vocab"].items()}
    for added in model.tokenizer["added_tokens"]:
        known[added["id"]] = added["content"], kinds.CONTROL if added["special"] else kinds.USER_DEFINED
    for number in range(model.config["vocab_size"]):
        yield known.get(number, (f"[PAD{number}]", kinds.UNUSED))
