"""Parses and validates a source's name, address and options into a `Mount`."""

import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict
from urllib.parse import parse_qsl, urlsplit

from citewell.errors import UsageError
from citewell.settings import expanded
from citewell.sources import credentials
from citewell.store.mounts import LOCAL, Mount

MAX_FILES, MAX_PAGES, MAX_MEGABYTES = 100_000, 1_000, 10_000

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_SCHEMES = {
    "web": "http https",
    "git": "git ssh git+http git+https git+ssh git+file",
    "s3": "s3",
    "gcs": "gs gcs",
    "azure": "az abfs abfss",
    "sftp": "sftp",
    "webdav": "webdav webdavs",
    "postgresql": "postgres postgresql",
}
_KINDS = {scheme: kind for kind, schemes in _SCHEMES.items() for scheme in schemes.split()}
_SETTINGS = {
    "s3": ("endpoint_url", "profile", "region", "anon"),
    "gcs": ("project", "endpoint_url", "anon"),
    "azure": ("account_name", "anon"),
    "sftp": (),
    "webdav": (),
}
_FORMS = "a path, https://, a git address, s3://, gs://, az://, sftp://, webdavs://, postgresql:// or rclone's REMOTE:"


class SourceOptions(TypedDict, total=False):
    """The options of `Library.add_source`."""

    every: str | int | None
    """The time between refreshes, as seconds or as in "15m". By default an hour, and a day for a site."""
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    max_files: int | None
    max_megabytes: int | None


def mount_of(name: str, address: str | Path, options: SourceOptions) -> Mount:
    if not isinstance(name, str) or not re.fullmatch(r"[^\W_][\w-]{0,63}", name):
        raise UsageError("a source's name is up to 64 letters, digits, hyphens and underscores, such as `wiki`.")
    for unknown in options.keys() - SourceOptions.__annotations__.keys():
        raise UsageError(f"a source has no option {unknown!r}. It has {', '.join(SourceOptions.__annotations__)}.")
    kind, address = _parsed(address)
    if kind == LOCAL and any(options.get(each) is not None for each in ("every", "max_files", "max_megabytes")):
        raise UsageError("a local source is read in place by every sync, so it takes no schedule and no limits.")
    every = options.get("every")
    return Mount(
        name,
        secrets.token_hex(8),
        kind,
        address,
        0 if kind == LOCAL else _seconds(("1d" if kind == "web" else "1h") if every is None else every),
        _patterns(options.get("include", ())),
        _patterns(options.get("exclude", ())),
        _limit(options.get("max_files"), MAX_PAGES if kind == "web" else MAX_FILES),
        _limit(options.get("max_megabytes"), MAX_MEGABYTES),
    )


def spelled(seconds: int) -> str:
    return next(f"{seconds // size}{unit}" for unit, size in reversed(_UNITS.items()) if seconds % size == 0)


def _parsed(address: str | Path) -> tuple[str, str]:
    """Return the kind of source, and the address to keep. No error repeats one that may hold a password."""
    if not isinstance(address, str | Path) or not str(address).strip() or not str(address).isprintable():
        raise UsageError(f"a source's address is {_FORMS}.")
    if isinstance(address, str) and re.match(r"[A-Za-z][\w+.-]+://", address := address.strip()):
        try:
            return _kind_of_url(address), address
        except ValueError:
            raise UsageError("that is not a valid address. Check its host and its port.") from None
    if os.path.exists(expanded(address)):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return LOCAL, os.path.realpath(expanded(address))
    if re.match(r"\w[\w.-]*@\w[\w.-]*:", str(address)):
        return "git", str(address)
    # Without `rclone:` before it, `ana:word@host` is more likely a login than a remote's folder.
    if remote := re.fullmatch(r"rclone:(\w[\w .+@-]*:.*)|(\w[\w .+-]+:(?![^/]*@).*)", str(address)):
        return "rclone", remote[1] or remote[2]
    if re.search(r"[=@]", str(address)):  # Such as a connection string.
        raise UsageError(f"there is no such folder or file. An address is {_FORMS}, with no credentials in it.")
    raise UsageError(f"there is no folder or file {address}. An address is {_FORMS}.")


def _kind_of_url(address: str) -> str:
    parts = urlsplit(address)
    kind = _KINDS.get(parts.scheme)
    if kind is None:
        raise UsageError(f"{parts.scheme}:// is not read. An address is {_FORMS}.")
    if kind == "web" and parts.path.rstrip("/").endswith(".git"):
        kind = "git"
    credentials.require_none_in(address, kind)
    settings = dict(parse_qsl(parts.query, keep_blank_values=True))
    credentials.require_none_in(settings.get("endpoint_url", ""), kind)
    if kind != "postgresql" and parts.scheme != "git+file" and (not parts.hostname or parts.port == 0):
        raise ValueError
    if kind in _SETTINGS and settings.keys() - {*_SETTINGS[kind]}:
        raise UsageError(f"after `?`, this kind of address takes {', '.join(_SETTINGS[kind]) or 'nothing'}.")
    return kind


def _seconds(every: str | int) -> int:
    written = re.fullmatch(r"([0-9]{1,8}) ?([smhd]?)", str(every).strip().lower())
    if not written or not int(written[1]):
        raise UsageError(f"the time between refreshes is written as 90s, 15m, 6h or 1d, not {every!r}.")
    return int(written[1]) * _UNITS[written[2] or "s"]


def _patterns(given: str | Sequence[str]) -> tuple[str, ...]:
    patterns = tuple(given) if isinstance(given, list | tuple) else (given,)
    if not all(isinstance(pattern, str) and pattern.strip() for pattern in patterns):
        raise UsageError(f"include and exclude take patterns, such as 'docs/**/*.md', not {given!r}.")
    return patterns


def _limit(given: int | None, default: int) -> int:
    if given is not None and (isinstance(given, bool) or not isinstance(given, int) or given < 1):
        raise UsageError(f"a source's limit is a whole number, 1 or more, not {given!r}.")
    return given or default
