"""Checksums that detect damage to a converted model's files."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from citewell.errors import ModelError

_CHUNK = 1 << 20


def write_checksums(files: Iterable[Path], model: Path) -> None:
    """Record the checksums of a model's files, beside its directory or its one file."""
    _checksums_file(model).write_text(json.dumps({file.name: _checksum(file) for file in files}), encoding="utf-8")


def verify(model: Path, *, thorough: bool) -> None:
    """Raise if a file is damaged. Files no newer than their checksums are read only if `thorough`."""
    try:
        sealed, since = json.loads(_checksums_file(model).read_bytes()), _checksums_file(model).stat().st_mtime_ns
    except (OSError, ValueError):
        sealed, since = None, model.stat().st_mtime_ns
    try:
        if sealed is None and model.is_dir():
            _require_readable(file for file in model.iterdir() if thorough or file.stat().st_mtime_ns > since)
        for name, checksum in (sealed or {}).items():
            file = model / name if model.is_dir() else model
            if (thorough or file.stat().st_mtime_ns > since) and _checksum(file) != checksum:
                raise ValueError(f"{file.name} has changed")
    except (OSError, ValueError) as error:
        raise ModelError(
            f"the model at {model} is damaged ({getattr(error, 'strerror', error)}). "
            "Delete it, and the next use makes it again."
        ) from error


def _require_readable(files: Iterable[Path]) -> None:
    """The first release kept no checksums, so all that can be known is whether each file has its format."""
    import zipfile

    for file in files:
        try:
            if file.suffix == ".json":
                json.loads(file.read_bytes())
            elif file.suffix == ".npz":
                with zipfile.ZipFile(file) as archive:
                    list(map(archive.read, archive.namelist()))
            elif file.suffix == ".bin":
                with file.open("rb") as stream:
                    stream.read(64).index(b"Spec")  # CTranslate2 begins with the name of the architecture.
        except (ValueError, zipfile.BadZipFile):
            raise ValueError(f"{file.name} cannot be read") from None


def _checksums_file(model: Path) -> Path:
    return Path(f"{model}.crc")


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while chunk := stream.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
