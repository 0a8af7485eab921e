"""What every store says in the same words, so that a hidden thing and a missing one look alike."""

from citewell.errors import NotFoundError
from citewell.store.view import View

WAITING = "Waiting for another indexer (--no-sync does not wait)"


def no_such_collection(view: View, name: str) -> NotFoundError:
    known = ", ".join(collection.name for collection in view.collections())
    remedy = f"Choose from: {known}." if known else "Collections are named in citewell.toml."
    return NotFoundError(f"there is no collection {name!r} with documents in it. {remedy}")


def no_such_version(number: int, oldest: int, current: int) -> NotFoundError:
    kept = f"versions {oldest} to {current}" if oldest != current else f"only version {current}"
    return NotFoundError(f"there is no version {number}. The index has {kept if current else 'none yet'}.")


def no_such_source(source: str) -> NotFoundError:
    return NotFoundError(f"there is no source {source!r}. Give its path inside the folder, as a hit shows it.")


def no_such_passage(version: int) -> NotFoundError:
    return NotFoundError(f"there is no such passage in version {version}. Search again.")
