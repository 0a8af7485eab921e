"""The store in a directory: SQLite is the source of truth, from which a keyword index and a vector file derive."""

from citewell.store.embedded.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
