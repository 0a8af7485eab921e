"""S3, Google Cloud Storage, Azure, SFTP and WebDAV, through fsspec."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from citewell.sources.credentials import login
from citewell.sources.mirror import Mirror, RemoteFile, SourceError

_TIMEOUT_SECONDS, _THREADS, _BLOCK = 30, 8, 1 << 22
_HASHES = ("ETag", "etag", "md5Hash")
_TIMES = ("LastModified", "last_modified", "updated", "modified", "mtime")

Opened = tuple[Any, str]
"""A file system, and the source's path in it."""


def fetch(mirror: Mirror) -> None:
    kind, url = mirror.mount.kind, urlsplit(mirror.mount.address)
    with ExitStack() as stack:
        system, root = _OPENERS[kind](url, dict(parse_qsl(url.query)), stack)
        names: dict[str, str] = {}
        try:
            files = mirror.wanted(_listed(system, root, mirror, names))
        except FileNotFoundError:
            raise SourceError("there is nothing at that address") from None
        mirror.download(files, partial(_copy, system, names), threads=1 if kind == "sftp" else _THREADS)


def _listed(system: Any, root: str, mirror: Mirror, names: dict[str, str]) -> Iterator[RemoteFile]:
    """Yield the files, and put each one's own name in `names`. fsspec's `find` passes over a folder that fails."""
    waiting = [("", root)]
    while waiting:
        prefix, folder = waiting.pop()
        mirror.tick()
        try:
            entries = system.ls(folder, detail=True)
        except Exception as error:
            if not prefix:
                raise
            if not isinstance(error, FileNotFoundError):  # That is how an object store says that it is empty.
                mirror.fail(prefix.rstrip("/"), error)
            continue
        mirror.succeed()
        for entry in sorted(entries, key=lambda entry: entry["name"]):
            name, is_file = entry["name"], entry["type"] == "file"
            # An object store may list a folder's own marker in it.
            if name.strip("/") == folder.strip("/") and (prefix or not is_file or name.endswith("/")):
                continue
            path = prefix + name.rstrip("/").rpartition("/")[2]
            if is_file:
                names[path] = name
                stamp = next((entry[key] for key in (*_HASHES, *_TIMES) if entry.get(key)), "")
                yield RemoteFile(path, f"{entry['size']} {stamp}", entry["size"])
            elif not mirror.enters(path):
                continue
            elif entry["type"] == "directory":
                waiting.append((f"{path}/", name))
            else:
                mirror.skipped[path] = "it is a link or a device, and no link of a remote source is followed"


def _copy(system: Any, names: dict[str, str], file: RemoteFile, into: Path) -> None:
    """Stop just past the listed size, whatever the server goes on to send."""
    with system.open(names[file.path], "rb") as remote, into.open("wb") as local:
        while local.tell() <= (file.size or 0) and (block := remote.read(_BLOCK)):
            local.write(block)


def _is_anonymous(settings: dict[str, str]) -> bool:
    return settings.get("anon", "").lower() in ("true", "1", "yes")


def _s3(url: SplitResult, settings: dict[str, str], stack: ExitStack) -> Opened:
    from s3fs import S3FileSystem

    given = {name: settings[name] for name in ("endpoint_url", "profile") if name in settings}
    system = S3FileSystem(
        anon=_is_anonymous(settings),
        client_kwargs={"region_name": settings["region"]} if "region" in settings else {},
        config_kwargs={"retries": {"max_attempts": 2}},
        skip_instance_cache=True,
        **given,
    )
    system.retries = 2
    return system, url.netloc + url.path.rstrip("/")


def _gcs(url: SplitResult, settings: dict[str, str], stack: ExitStack) -> Opened:
    from gcsfs.core import GCSFileSystem

    given = {name: settings[name] for name in ("endpoint_url", "project") if name in settings}
    token = "anon" if _is_anonymous(settings) else "google_default"
    system = GCSFileSystem(token=token, requests_timeout=4 * _TIMEOUT_SECONDS, skip_instance_cache=True, **given)
    return system, url.netloc + url.path.rstrip("/")


def _azure(url: SplitResult, settings: dict[str, str], stack: ExitStack) -> Opened:
    from adlfs import AzureBlobFileSystem

    container, _, host = url.netloc.partition("@")
    account = settings.get("account_name") or host.partition(".")[0] or None
    system = AzureBlobFileSystem(account_name=account, anon=_is_anonymous(settings), skip_instance_cache=True)
    return system, container + url.path.rstrip("/")


def _sftp(url: SplitResult, settings: dict[str, str], stack: ExitStack) -> Opened:
    import paramiko
    from fsspec.implementations.sftp import SFTPFileSystem

    host = url.hostname or ""
    user, password = login(host) or (None, None)
    client = stack.enter_context(paramiko.SSHClient())

    class KnownHostsOnly(SFTPFileSystem):  # type: ignore[misc]
        """fsspec's own accepts any server's key, and so would give the password to any server."""

        def _connect(self) -> None:
            client.load_system_host_keys()
            client.connect(
                host, url.port or 22, unquote(url.username or "") or user, password, timeout=_TIMEOUT_SECONDS
            )
            self.ftp = client.open_sftp()
            self.ftp.get_channel().settimeout(_TIMEOUT_SECONDS)

    return KnownHostsOnly(host, skip_instance_cache=True), unquote(url.path).rstrip("/") or "/"


def _webdav(url: SplitResult, settings: dict[str, str], stack: ExitStack) -> Opened:
    from webdav4.fsspec import WebdavFileSystem

    base = f"{'https' if url.scheme == 'webdavs' else 'http'}://{url.netloc.rpartition('@')[2]}"
    auth = login(url.hostname or "")
    system = WebdavFileSystem(base, auth=auth, timeout=_TIMEOUT_SECONDS, skip_instance_cache=True)
    stack.callback(system.client.http.close)
    own = system.client.base_url

    def stay(request: Any) -> None:
        if (request.url.scheme, request.url.netloc) != (own.scheme, own.netloc):
            raise SourceError("it redirects to another server, which is not followed")

    system.client.http.event_hooks["request"].append(stay)
    # Its client escapes no `#`, `?` or `%` in a name.
    join = system.client.join_url
    system.client.join_url = lambda path, add_trailing_slash=False: join(quote(path), add_trailing_slash)
    return system, unquote(url.path).strip("/")


_OPENERS: dict[str, Callable[[SplitResult, dict[str, str], ExitStack], Opened]] = {
    "s3": _s3,
    "gcs": _gcs,
    "azure": _azure,
    "sftp": _sftp,
    "webdav": _webdav,
}
