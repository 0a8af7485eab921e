"""What lies behind a `Library`, for the tests of what no public call shows."""

from types import SimpleNamespace

from citewell.library import service_of


def view_of(library, caller=None, at=None):
    return service_of(library).view(caller, at)


def store_of(library):
    return service_of(library).store


def models_of(library):
    return service_of(library).models


def sync_within(library, limits):
    """Read as much as `limits` allow and embed nothing, as a command does before its own work."""
    service = service_of(library)
    return service.sync.run(service.encoder_for_sync(), embed_seconds=0, limits=limits)


def set_mtime_resolution(monkeypatch, nanoseconds):
    """A file that was changed less than this long ago is hashed, even if its size and times are the same."""
    monkeypatch.setattr("citewell.sync.walk._MTIME_RESOLUTION_NS", nanoseconds)


def vector_columns(library):
    """Return the embedded store's memory-mapped vectors."""
    return view_of(library)._indexes.columns


def sqlite_of(library):
    return store_of(library)._current().database


def solr_of(library):
    """Return a Solr library's client and its two collections."""
    store = store_of(library)
    return SimpleNamespace(client=store._client, docs=store._docs, blobs=store._blobs)


def solr_scope(view):
    return view._scope
