"""Listings that real servers do not give on demand: ones that break off, and names that try to leave the mirror."""

import json

import pytest
from fsspec.implementations.memory import MemoryFileSystem
from hypothesis import given
from hypothesis import strategies as st

from citewell.sources import filesystems, programs
from citewell.sources.mirror import is_safe

ADDRESS = "webdav://127.0.0.1/top"


class Scripted(MemoryFileSystem):
    cachable = False

    def __init__(self):
        super().__init__()
        self.store, self.pseudo_dirs, self.failing, self.more, self.opened = {}, [""], set(), [], []

    def ls(self, path, detail=True, **options):
        if path in self.failing:
            raise OSError("the listing broke off")
        return [entry | {"mtime": entry.get("created")} for entry in super().ls(path)] + self.more * (path == "/top")

    def _open(self, path, mode="rb", **options):
        if mode == "rb":
            self.opened.append(path)
            if path in self.failing:
                raise PermissionError("it is locked")
        return super()._open(path, mode, **options)


@pytest.fixture
def remote(monkeypatch):
    remote = Scripted()
    remote.pipe({f"/top/{path}": path.encode() for path in ("a.md", "b.md", "hr/pay.md", "hr/leave.md")})
    monkeypatch.setitem(filesystems._OPENERS, "webdav", lambda *arguments: (remote, "/top"))
    return remote


def test_what_cannot_be_listed_or_fetched_is_kept_while_the_rest_is_followed(library, remote):
    library.add_source("d", ADDRESS)
    remote.rm(["/top/b.md", "/top/hr/pay.md"])
    remote.pipe("/top/a.md", b"Edited.")
    remote.failing = {"/top/hr", "/top/a.md"}
    report = library.refresh()
    assert (report.changed, report.removed) == ([], ["d/b.md"])
    assert [each.source for each in report.skipped] == ["d/a.md", "d/hr"]
    assert library.added_sources()[0].state == "partial"
    remote.failing = set()
    report = library.refresh()
    assert (report.changed, report.removed, report.warnings) == (["d/a.md"], ["d/hr/pay.md"], [])


def test_a_download_of_the_wrong_length_is_not_taken(library, remote, monkeypatch):
    library.add_source("d", ADDRESS)
    remote.more = [{"name": "/top/a.md", "type": "file", "size": 900, "mtime": 1}]
    monkeypatch.setattr(MemoryFileSystem, "ls", lambda self, path: [])
    report = library.refresh()
    assert (library.read("d/a.md"), "cut short" in report.warnings[0].message) == ("a.md", True)


def test_a_damaged_copy_is_fetched_again(library, remote, tmp_path):
    library.add_source("d", ADDRESS)
    next((tmp_path / "index").rglob("a.md")).write_text("Tampered with.")
    remote.opened.clear()
    assert (library.refresh().changed, remote.opened) == ([], ["/top/a.md"])


def test_the_limit_on_size_keeps_new_files_out_and_says_so(library, remote):
    remote.pipe("/top/large.txt", b"word " * 300_000)
    report = library.add_source("d", ADDRESS, max_megabytes=1)
    assert (len(report.added), "/top/large.txt" in remote.opened) == (4, False)
    assert "limit of 1 MB" in report.warnings[0].message


def test_an_interrupted_refresh_keeps_what_it_fetched_and_deletes_nothing(opened, remote):
    def interrupt(progress):
        if progress.task == "Downloading d" and progress.done == 2 and armed:
            raise armed.pop()

    armed = [KeyboardInterrupt]
    library = opened(on_progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        library.add_source("d", ADDRESS)
    assert len(library.refresh().added) == 4
    assert len(remote.opened) == len(set(remote.opened))


def test_no_name_leaves_the_mirror(library, monkeypatch, tmp_path):
    names = [
        "../up.md",
        "a/../../../up.md",
        "/rooted.md",
        "a//b.md",
        "./c.md",
        "..\\up.md",
        "a\n.md",
        "x" * 300 + ".md",
    ]
    listing = "\n".join(
        f'{{"Path": {json_name}, "Size": 1, "ModTime": "1", "IsDir": false}},'
        for json_name in map(json.dumps, [*names, "fine.md", "fine.md/below.md"])
    )
    asked = []

    def rclone(command, tick):
        if command[1] == "copy":
            copies = tmp_path.joinpath(command[-1])
            asked.extend((copies.parent / "names").read_text().splitlines())
            copies.mkdir()
            (copies / "fine.md").write_text(".")
        return listing.encode(), None

    monkeypatch.setattr(programs, "run", rclone)
    report = library.add_source("d", "office:")
    assert (report.added, asked) == (["d/fine.md"], ["fine.md", "fine.md/below.md"])
    assert sum("its name cannot be" in each.reason for each in report.skipped) == len(names)


def test_a_listing_from_rclone_that_broke_off_deletes_nothing(library, monkeypatch, tmp_path):
    def rclone(command, tick):
        if command[1] == "copy":
            tmp_path.joinpath(command[-1]).mkdir()
            for name in "abc":
                tmp_path.joinpath(command[-1], f"{name}.md").write_text(name)
            return b"", None
        return replies.pop(0)

    whole = "".join(f'{{"Path":"{name}.md","Size":-1,"ModTime":"1","IsDir":false}},\n' for name in "abc").encode()
    replies = [(whole, None), (whole[:80], "connection reset")]
    monkeypatch.setattr(programs, "run", rclone)
    assert len(library.add_source("d", "office:").added) == 3
    report = library.refresh()
    assert (report.removed, "connection reset" in report.warnings[0].message) == ([], True)


@given(st.text("a./\\ \x00é", max_size=12))
def test_a_safe_name_is_a_path_below_the_mirror(tmp_path_factory, name):
    root = tmp_path_factory.getbasetemp().resolve() / "mirror"
    assert not is_safe(name) or (root / name).resolve().relative_to(root).as_posix() == name
