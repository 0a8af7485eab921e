"""Keeps passages, vectors and versions, and returns candidates that are already filtered for the caller."""

from citewell.store.opening import open_store
from citewell.store.policy import Policy
from citewell.store.protocol import Health, Store, Version
from citewell.store.view import Collection, View

__all__ = ["Collection", "Health", "Policy", "Store", "Version", "View", "open_store"]
