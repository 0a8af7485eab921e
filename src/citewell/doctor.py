"""The health check of an index and its models."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from citewell.errors import StoreError, UsageError
from citewell.models import Models
from citewell.service import LibraryService
from citewell.store import Health
from citewell.store.location import is_elsewhere, require_folder
from citewell.sync import Report


@dataclass(frozen=True, slots=True)
class ModelStatus:
    """One of the models that a library uses, and whether it is on this machine."""

    role: str
    name: str
    path: Path | None
    """None if it has yet to be downloaded, or is damaged."""
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Checkup:
    """What `Library.doctor` found. `health.problems` is empty if all is well."""

    folder: Path
    index: Path | str
    """Its directory, or its address without credentials."""
    models: list[ModelStatus]
    health: Health
    report: Report | None
    """The state in which the last sync left the folder; None if the index cannot be read."""
    python_obstacle: str | None = None
    """Why the `python` tool is not offered on this machine; None if it is."""


def check_library(service: LibraryService) -> Checkup:
    from citewell.sandbox.python import obstacle

    service.require_open()
    store = service.store
    health, models, report = store.check(), service.index_models(), None
    status, damage = check_models(models)
    health.problems.extend(damage.values())
    with suppress(StoreError):  # The check has already said why.
        report = service.sync.status()
    try:
        if not is_elsewhere(store.folder):
            require_folder(store.folder)
        if report and any(model.role == "encoder" and model.path for model in status):
            service.require_encoder(models)
    except UsageError as error:
        health.problems.append(str(error))
    return Checkup(store.folder, store.location, status, health, report, obstacle())


def check_models(models: Models) -> tuple[list[ModelStatus], dict[str, str]]:
    """Return each model's status, and the damage by role, which may include that of the local chat model."""
    damage = models.damage()
    rows = ((role, name, None if role in damage else path, damage.get(role)) for role, name, path in models.status())
    return [ModelStatus(*row) for row in rows], damage
