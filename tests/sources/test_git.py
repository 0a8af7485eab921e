import shutil
import subprocess

import pytest
from source_servers import Server, free_ports, stored

from citewell import Caller, UsageError


class Repository:
    def __init__(self, root):
        self.root, self.address = root, f"git+{root.as_uri()}"
        root.mkdir()
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *settings, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self, files):
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).unlink() if text is None else (self.root / path).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--message", "Edit")


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "book")
    repository.commit({"docs/leave.md": "Ten days.", "docs/travel.md": "Go by train.", "README.md": "The book."})
    return repository


def test_a_branch_is_followed_and_only_changed_files_are_read(library, repository):
    repository.git("switch", "--create", "next")
    repository.commit({"docs/leave.md": "Twelve days."})
    library.add_source("book", f"{repository.address}#main", include="docs/")
    library.add_source("next", repository.address)
    assert [library.read(f"{name}/docs/leave.md") for name in ("book", "next")] == ["Ten days.", "Twelve days."]
    assert library.sources()[:3] == ["book/docs/leave.md", "book/docs/travel.md", "next/README.md"]

    repository.git("switch", "main")
    repository.commit({"docs/travel.md": None, "docs/pay.md": "Monthly."})
    report = library.refresh("book")
    assert (report.added, report.changed, report.removed) == (["book/docs/pay.md"], [], ["book/docs/travel.md"])
    assert library.added_sources()[0].downloaded == 1
    repository.git("reset", "--hard", "HEAD~")
    assert library.refresh("book").added == ["book/docs/travel.md"]


def test_a_repository_sets_no_rules_and_its_links_lead_nowhere(opened, repository, tmp_path):
    library = opened({"hr/pay.md": "Bands.", "citewell.toml": '[access]\n"hr/" = ["hr"]\n"book/docs" = ["hr"]\n'})
    (repository.root / "pay.md").symlink_to(library.folder / "hr/pay.md")
    (repository.root / "up").symlink_to("../..")
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    repository.commit({"citewell.toml": "[access]\n", "credentials.json": '{"key": "hunter"}', "big.csv": pointer})
    report = library.add_source("book", repository.address)
    skipped = ["big.csv", "citewell.toml", "credentials.json", "pay.md", "up"]
    assert [each.source for each in report.skipped] == [f"book/{name}" for name in skipped]
    assert library.sources(caller=Caller("sam")) == ["book/README.md"]
    assert not [path for path in (tmp_path / "index").rglob("*") if path.is_symlink()]
    assert b"hunter" not in stored(next((tmp_path / "index/citewell-sources").iterdir()) / "files")


def test_a_server_or_a_branch_that_has_gone_takes_nothing_with_it(library, repository, tmp_path):
    (port,) = free_ports(1)
    daemon = ["git", "daemon", "--export-all", "--reuseaddr", "--listen=127.0.0.1", f"--port={port}"]
    with Server([*daemon, f"--base-path={tmp_path}"], port, tmp_path / "log") as server:
        version = library.add_source("book", f"git://127.0.0.1:{port}/book#main").version
        repository.git("branch", "--move", "trunk")
        report = library.refresh()
        assert (report.version, "couldn't find remote ref main" in report.warnings[0].message) == (version, True)
        repository.git("branch", "--move", "main")
        server.kill()
        report = library.refresh()
        assert (report.version, "unable to connect" in report.warnings[0].message) == (version, True)
        server.start()
        assert (library.refresh().warnings, library.added_sources()[0].downloaded) == ([], 0)


def test_a_repository_that_is_not_there_is_not_added(library, repository, tmp_path):
    shutil.rmtree(repository.root)
    with pytest.raises(UsageError, match=r"book was not added.*does not appear to be a git repository"):
        library.add_source("book", repository.address)
    assert (library.added_sources(), list((tmp_path / "index/citewell-sources").iterdir())) == ([], [])
