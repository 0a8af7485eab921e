"""Run a model: the built-in encoder, reranker, reader and selector, and the chat clients."""

from citewell.models.registry import Models
from citewell.models.tokens import token_counter

__all__ = ["Models", "token_counter"]
