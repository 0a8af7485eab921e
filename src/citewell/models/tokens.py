"""Text to token ids and back, with either generation of the tokenizers package."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


class Tokenizer:
    """A tokenizer that never pads or truncates, and reads `[SEP]` or `</s>` in a text as plain characters."""

    def __init__(self, file: Path) -> None:
        import tokenizers

        self._options: dict[str, Any]
        loaded: Any = tokenizers.Tokenizer.from_str(file.read_text(encoding="utf-8"))
        if hasattr(loaded, "compile"):
            self._inner = loaded.compile()
            self._options = {"padding": None, "truncation": None, "encode_special_tokens": True}
        else:  # Version 0.x, which transformers needs.
            loaded.no_padding()
            loaded.no_truncation()
            loaded.encode_special_tokens = True
            self._inner, self._options = loaded, {}
        special = list(self._inner.encode("", **self._options).ids)
        self.opening: list[int] = special[:-1]
        self.closing: list[int] = special[-1:]

    def encode(self, text: str) -> list[int]:
        """Return the ids of `text`, without special tokens."""
        whole = text.encode(errors="replace").decode()  # A lone surrogate cannot cross into Rust.
        return list(self._inner.encode(whole, add_special_tokens=False, **self._options).ids)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._inner.decode(list(ids)))


def token_counter(tokenizer_file: Path | None) -> Callable[[str], int]:
    """Return a function that counts a text's tokens, or that overestimates them when there is no tokenizer."""
    if tokenizer_file is None:
        return lambda text: len(text.encode(errors="replace")) // 3 + 1
    tokenizer = Tokenizer(tokenizer_file)
    return lambda text: len(tokenizer.encode(text))
