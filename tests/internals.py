"""What lies behind a `Library`, for tests of a part that no public call shows."""

from citewell.library import service_of


def view_of(library, caller=None, at=None):
    return service_of(library).view(caller, at)


def store_of(library):
    return service_of(library).store
