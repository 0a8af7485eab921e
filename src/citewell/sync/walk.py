"""Walks a folder, applies ignore files, and accounts for everything that it leaves out."""

import os
import re
import stat
import time
from collections import Counter
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from citewell.config import CONFIG_NAME, decode
from citewell.errors import UsageError
from citewell.ingest.exclusions import SECRET, is_cache, is_secret
from citewell.store.grids import TABLE_FILES
from citewell.store.mounts import MIRRORS
from citewell.store.uploads import INCOMING
from citewell.sync.journals import is_companion, pending_changes
from citewell.sync.report import Skipped

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_IGNORE_FILES = (".gitignore", ".citewellignore")
_FOLDERS = {
    **dict.fromkeys((".git", ".hg", ".svn", ".bzr", "_darcs"), "version control"),
    **dict.fromkeys(("node_modules", "bower_components", "site-packages", "__pycache__"), "dependencies"),
    **dict.fromkeys(("$recycle.bin", "#recycle", "@eadir", "__macosx", "system volume information"), "system files"),
    **dict.fromkeys((MIRRORS, TABLE_FILES, INCOMING), "citewell's own"),
}
_CACHES = "caches"
# What a folder is, by something that is in it.
_MARKER_FILES = {"pyvenv.cfg": "dependencies", "conda-meta": _CACHES, "CACHEDIR.TAG": _CACHES}
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_INDEX_FILE = re.compile(r"[a-z]+\.db(?:-\w+)?|citewell-data-[0-9a-f]{16}")
# A Slack export's JSON files are parsed together with these, of which the first says which channels are public.
_EXPORT_LISTS, _EXPORT_FILES = ("channels.json", "users.json"), (".json", ".jsonl", ".ndjson")
_DEPENDS_ON = " depends on "
_JUNCTION = 0xA0000003
# File systems keep times as coarsely as this, so a write within it may leave a file's times as they were.
_MTIME_RESOLUTION_NS = 2_000_000_000


class FileEntry(NamedTuple):
    """A file to be read."""

    size: int
    signature: str
    """Its size, inode and times, and those of any files that it is parsed together with."""
    settled: bool
    """Whether it is old enough for any further write to change `signature` (git's "racily clean" problem)."""
    target: str | None = None
    """The source that it is a link to."""
    obstacle: str | None = None
    """Why it must not be read as it is now."""


@dataclass
class Listing:
    """What is in a folder."""

    base: Path
    """What sources are relative to."""
    files: dict[str, FileEntry] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    unknown: set[str] = field(default_factory=set)
    """Files and folders that are there, but could not be looked at."""
    left_out: Counter[str] = field(default_factory=Counter)
    withheld: set[str] = field(default_factory=set)
    """Files of secrets and folders of caches. They are there, so an index that loses them has not lost its drive."""

    def path(self, source: str) -> Path:
        return self.base / source

    def fetch(self, source: str) -> tuple[Path, bool]:
        """Return where to read a file, and whether it is by now old enough for a write to change its signature."""
        path = self.path(self.files[source].target or source)
        return path, entry_of(path.stat()).settled

    def still_has(self, path: Path, signature: str) -> bool:
        with suppress(OSError):
            return signature.startswith(entry_of(path.lstat()).signature)
        return False

    def is_diverted(self, path: Path) -> bool:
        """Whether a path from `fetch`, which the walk found to have no link in it, has one now."""
        return Path(os.path.realpath(path)) != Path(os.path.realpath(self.base), path.relative_to(self.base))

    def may_hold(self, source: str) -> bool:
        """Whether `source` is in the folder, for all that the walk could tell."""
        return source in self.files or is_within(source, self.unknown)

    def withholds(self, source: str) -> bool:
        return bool(self.withheld) and is_within(source, self.withheld)


class _Ignores(NamedTuple):
    """The patterns of one ignore file, which apply below `prefix`."""

    prefix: str
    name: str
    patterns: "GitIgnoreSpec"


def walk(root: Path, *, besides: tuple[Path, ...] = (), taken: Container[str] = ()) -> Listing:
    """List `root`, which may be one file, but not citewell's own files in `besides`, or the top names in `taken`."""
    try:
        status = root.stat()
        if stat.S_ISREG(status.st_mode):
            return Listing(root.parent, {_printable(root.name): _entry_at(str(root), status)})
        return _Walk(root, besides, taken).run()
    except OSError as error:
        raise UsageError(
            f"cannot read {root}: {error.strerror}. Check the path, and that its drive is mounted."
        ) from None


def leaves_out(root: Path, directory: Path) -> bool:
    """Whether a walk of `root` leaves out `directory`, which is inside it and need not exist yet."""
    ignores: tuple[_Ignores, ...] = ()
    prefix = ""
    for name in directory.relative_to(root).parts:
        with suppress(OSError):
            ignores += _ignores_in(root / prefix, prefix, os.listdir(root / prefix))  # noqa: PTH208
        if _reason_to_leave_out(prefix, name, ignores, is_folder=True):
            return True
        prefix += f"{name}/"
    return False


def reason_to_leave_out(path: str, *, is_folder: bool = False) -> str | None:
    """Return why a walk would leave out `path`, or a folder above it, as far as the names tell."""
    prefix, names = "", path.split("/")
    for depth, name in enumerate(names, 1):
        if reason := _reason_to_leave_out(prefix, name, (), is_folder=is_folder or depth < len(names)):
            return reason
        prefix += f"{name}/"
    return None


def is_within(source: str, places: Container[str]) -> bool:
    names = source.split("/")
    return any("/".join(names[:depth]) in places for depth in range(1, len(names) + 1))


def entry_of(status: os.stat_result) -> FileEntry:
    # No program can set a POSIX ctime back, as `cp -p` and `rsync -t` do with an mtime.
    times = (status.st_mtime_ns, status.st_ctime_ns)
    now = time.time_ns()
    settled = abs(now - times[0]) > _MTIME_RESOLUTION_NS and abs(now - times[1]) > _MTIME_RESOLUTION_NS
    inode = status.st_ino if os.name != "nt" else 0  # There, a folder's listing does not give it.
    return FileEntry(status.st_size, f"{status.st_size} {inode} {times[0]} {times[1]}", settled)


def dependencies_in(signature: str) -> str:
    """Return the part of a signature that is about other files. When it changes, the same bytes parse differently."""
    return signature.partition(_DEPENDS_ON)[2]


def _export_signature(items: Mapping[str, os.DirEntry[str]]) -> str:
    entries = [entry_of(items[name].stat(follow_symlinks=False)) for name in _EXPORT_LISTS if name in items]
    # With `settled` in it, a write that the times do not show is still picked up once the file is old enough.
    return _DEPENDS_ON + " ".join(f"{entry.signature} {entry.settled}" for entry in entries)


def _entry_at(path: str, status: os.stat_result) -> FileEntry:
    entry = entry_of(status)
    if obstacle := pending_changes(path):  # A write to a database's log leaves its own file's times as they were.
        return entry._replace(signature=f"{entry.signature} pending", obstacle=obstacle)
    return entry


class _Walk:
    def __init__(self, root: Path, besides: tuple[Path, ...], taken: Container[str]) -> None:
        self._root = root
        self._taken = taken
        self._besides = {str(path) for path in besides}
        self._listing = Listing(root)
        self._links: list[str] = []
        self._exports: dict[str, str] = {}
        self._waiting: list[tuple[str, tuple[_Ignores, ...]]] = []

    def run(self) -> Listing:
        self._scan("", ())
        while self._waiting:
            prefix, ignores = self._waiting.pop()
            try:
                self._scan(prefix, ignores)
            except OSError as error:
                self._unreadable(prefix.rstrip("/"), error)
        for source in self._links:
            self._follow(source)
        return self._listing

    def _scan(self, prefix: str, ignores: tuple[_Ignores, ...]) -> None:
        folder = self._root / prefix
        with os.scandir(folder) as found:
            items = {item.name: item for item in found}
        for mark, what in _MARKER_FILES.items() if prefix else ():
            if mark in items:
                self._leave_out(prefix.rstrip("/"), what)
                return
        ignores += _ignores_in(folder, prefix, list(items))
        if _EXPORT_LISTS[0] in items:
            with suppress(FileNotFoundError):
                self._exports[prefix] = _export_signature(items)
        for name, item in items.items():
            try:
                if reason := _reason_from_siblings(name, items):
                    self._listing.left_out[reason] += 1
                else:
                    self._consider(prefix, item, ignores)
            except OSError as error:
                self._unreadable(prefix + name, error)

    def _consider(self, prefix: str, item: os.DirEntry[str], ignores: tuple[_Ignores, ...]) -> None:
        source = prefix + item.name
        status = item.stat(follow_symlinks=False)
        is_folder = stat.S_ISDIR(status.st_mode)
        if item.path in self._besides:
            self._listing.left_out["citewell's own"] += 1
        elif reason := _reason_to_leave_out(prefix, item.name, ignores, is_folder=is_folder):
            self._leave_out(source, reason)
        elif not prefix and source.casefold() in self._taken:
            self._skip(source, "an added source has this name; rename one of the two")
        elif getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            self._listing.left_out["hidden"] += 1
        elif item.name.lower() == CONFIG_NAME:
            self._skip(source, f"its rules are not in force: only one {CONFIG_NAME} is read, so move them there")
        elif _printable(source) != source:
            self._skip(_printable(source), "its name is not valid Unicode; rename it")
        elif stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
            self._links.append(source)
        elif is_folder:
            self._waiting.append((f"{source}/", ignores))
        elif stat.S_ISREG(status.st_mode):
            self._listing.files[source] = self._with_dependencies(source, _entry_at(item.path, status))
        else:
            self._skip(source, "it is a device, a pipe or a socket")

    def _with_dependencies(self, source: str, entry: FileEntry) -> FileEntry:
        if not (self._exports and source.lower().endswith(_EXPORT_FILES)):
            return entry
        folders = [source[: at + 1] for at in (-1, *(slash.start() for slash in re.finditer("/", source)))]
        return entry._replace(signature=entry.signature + "".join(self._exports.get(each, "") for each in folders[-2:]))

    def _follow(self, source: str) -> None:
        """Take a link only if its target is itself taken, so that it can bring in nothing from outside or left out."""
        path = Path(os.path.realpath(self._root / source))
        if not path.is_relative_to(self._root):
            self._skip(source, "it is a link that leaves the folder")
            return
        target = path.relative_to(self._root).as_posix()
        entry = self._listing.files.get(target)
        if entry and entry.target is None:
            self._listing.files[source] = entry._replace(signature=f"{entry.signature} {target}", target=target)
        elif os.path.isdir(path):  # noqa: PTH112
            self._skip(source, "it is a link to a folder, whose files go by their own paths")
        else:
            self._skip(source, "it is a link to a file that is missing or left out")

    def _unreadable(self, source: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            self._skip(_printable(source), f"it cannot be opened: {error.strerror}")
            self._listing.unknown.add(source)

    def _leave_out(self, source: str, reason: str) -> None:
        if reason == SECRET:
            self._skip(_printable(source), reason)
        else:
            self._listing.left_out[reason] += 1
        if reason in (SECRET, _CACHES):
            self._listing.withheld.add(source)

    def _skip(self, source: str, reason: str) -> None:
        self._listing.skipped.append(Skipped(source, reason))


def _reason_from_siblings(name: str, siblings: Container[str]) -> str | None:
    """Return the reason to leave out what is known by the files beside it."""
    # Another library's index holds its closed documents and its callers' uploads, in databases that could be read.
    if "citewell.db" in siblings and _INDEX_FILE.fullmatch(name):
        return "citewell's own"
    return "database logs" if is_companion(name, siblings) else None


def _reason_to_leave_out(prefix: str, name: str, ignores: tuple[_Ignores, ...], *, is_folder: bool) -> str | None:
    if is_folder and name.lower() in _FOLDERS:
        return _FOLDERS[name.lower()]
    if name.startswith(("~$", ".~lock.")):
        return "Office lock files"
    if name.startswith("."):
        return "hidden"
    if name.lower() in _SYSTEM_FILES:
        return "system files"
    path = f"{prefix}{name}/" if is_folder else prefix + name
    unwanted = _CACHES if is_folder and is_cache(prefix + name) else None
    unwanted = SECRET if not is_folder and is_secret(name) else unwanted
    for ignore in reversed(ignores):  # As in git, the nearest file that matches a path decides.
        checked = ignore.patterns.check_file(path[len(ignore.prefix) :])
        if checked.include:
            return ignore.name
        if checked.include is not None:  # A broad line, such as `!*.json`, brings back no secrets.
            return None if unwanted and _names_explicitly(ignore, checked.index, name) else unwanted
    return unwanted


def _names_explicitly(ignore: _Ignores, line: int | None, name: str) -> bool:
    """Whether this line is of a .citewellignore, and spells out `name`."""
    written = str(getattr(ignore.patterns.patterns[line or 0], "pattern", ""))
    return ignore.name == _IGNORE_FILES[-1] and written.strip().rstrip("/").endswith(name)


def _ignores_in(folder: Path, prefix: str, names: list[str]) -> tuple[_Ignores, ...]:
    paths = [folder / name for name in _IGNORE_FILES if name in names]
    return tuple(_Ignores(prefix, path.name, _patterns(path.read_bytes())) for path in paths if path.is_file())


def _patterns(content: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        text = decode(content)
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    lines = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # git passes over a line that is no pattern, too.
            GitIgnoreSpec.from_lines([line])
            lines.append(line)
    return GitIgnoreSpec.from_lines(lines)


def _printable(source: str) -> str:
    return source if source.isascii() else source.encode(errors="backslashreplace").decode()
