"""Addresses, options, the command line, and a library with no folder."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell import Library, NotFoundError, UsageError
from citewell.sources.credentials import redacted
from citewell.sources.options import mount_of


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("https://example.org/docs?lang=en", "web"),
        ("https://example.org/@team/notes", "web"),
        ("http://[::1]:8000/", "web"),
        ("https://example.org/team/book.git#v2", "git"),
        ("git+https://example.org/team/book", "git"),
        ("git@example.org:team/book.git", "git"),
        ("ssh://git@example.org:2222/book", "git"),
        ("s3://bucket/a?profile=work&anon=true", "s3"),
        ("gs://bucket", "gcs"),
        ("abfss://container@account.dfs.core.windows.net/a", "azure"),
        ("sftp://ana@example.org/srv", "sftp"),
        ("webdavs://example.org/dav", "webdav"),
        ("postgres://reader@example.org/shop?sslmode=require&sslkey=/etc/reader.key", "postgresql"),
        ("postgresql:///shop", "postgresql"),
        ("drive:Team Policies", "rclone"),
        ("rclone:drive:", "rclone"),
        (".", "local"),
    ],
)
def test_an_address_says_what_kind_of_source_it_is(address, kind):
    assert mount_of("a", address, {}).kind == kind


@pytest.mark.parametrize(
    "address",
    [
        "https://ana:sesame@127.0.0.1:1/",
        "https://sesame@127.0.0.1:1/book.git",
        "https://127.0.0.1:1/a?access_token=sesame",
        "https://127.0.0.1:1/a?X-Amz-Signature=sesame",
        "postgresql://ana:sesame@127.0.0.1:1/shop",
        "postgresql://ana:sesame/x@127.0.0.1:1/shop",
        "postgresql://ana:12/sesame@127.0.0.1:1/shop",
        "postgresql://127.0.0.1:1/shop?password=sesame",
        "host=127.0.0.1 port=1 password=sesame",
        "s3://bucket?secret=sesame",
        "s3://bucket?endpoint_url=http://ana:sesame@127.0.0.1:1",
        "sftp://ana:sesame@127.0.0.1:1/",
        "mysql://ana:sesame@127.0.0.1:1/",
        "ana:sesame@127.0.0.1:book.git",
        ":sftp,pass=sesame:",
        "drive,token=sesame:a",
    ],
)
def test_an_address_with_credentials_is_refused_and_not_repeated(address):
    with pytest.raises(UsageError) as refusal:
        mount_of("a", address, {})
    assert "sesame" not in str(refusal.value)


@given(
    st.sampled_from(["", "https://", "s3://", "git+ssh://", "postgresql://"]), st.text("a1:/@?#[]=&-. \n", max_size=12)
)
def test_any_address_is_understood_or_refused_in_a_line(scheme, rest):
    try:
        assert not mount_of("a", scheme + rest, {}).address.startswith("-")
    except UsageError as error:
        assert "\n" not in str(error)


def test_another_programs_error_is_shown_without_secrets(monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", "opensesame")
    error = RuntimeError("GET https://ana:p@ss@example.org/a?sig=abc&se=1 failed\nwith the key opensesame.")
    assert redacted(error) == "GET https://example.org/a failed with the key ***"


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("../a", {}, "a source's name is"),
        (".uploads", {}, "a source's name is"),
        ("a", {"every": "often"}, "90s, 15m"),
        ("a", {"every": 0}, "90s, 15m"),
        ("a", {"max_files": 0}, "1 or more"),
        ("a", {"include": [3]}, "take patterns"),
        ("a", {"depth": 2}, "no option 'depth'"),
    ],
)
def test_a_slip_gets_one_line_and_adds_nothing(library, site, name, options, said):
    with pytest.raises(UsageError, match=said):
        library.add_source(name, site.url, **options)
    assert (library.added_sources(), site.requests()) == ([], [])
    with pytest.raises(NotFoundError, match="no source named"):
        library.remove_source(name)


def test_a_missing_extra_is_named(library, monkeypatch):
    monkeypatch.setitem(sys.modules, "adlfs", None)
    with pytest.raises(UsageError, match=r"pip install 'citewell\[azure\]'"):
        library.add_source("a", "az://container")


def test_opening_a_library_loads_no_sources_client():
    code = "import sys, citewell.library; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"fsspec", "httpx2", "protego", "psycopg", "selectolax"} & set(loaded)


def test_a_second_folder_is_refused_and_the_error_says_how_to_add_it(run, tmp_path, monkeypatch):
    for command in (["search", "x", "--in", "a"], ["token", "list", "--in", "a"], ["index", "a"]):
        status, _, error = run(*command, "--in", "b")
        assert (status, "`citewell source add NAME b --in a`" in error) == (2, True)
    (tmp_path / "my notes").mkdir()
    monkeypatch.setenv("CITEWELL_IN", str(tmp_path / "my notes"))
    assert run("source", "list", "--json")[:2] == (0, "[]\n")


def test_a_library_needs_no_folder(run, site, tmp_path):
    site.write({"index.html": "<title>Leave</title><p>Staff get 25 days of leave."})
    (tmp_path / "notes").mkdir()
    assert run("search", "leave")[0] == 2
    assert run("source", "list")[1].startswith("There are no added sources.")
    assert run("source", "add", "wiki", site.url, "--every", "15m")[1].startswith("Version 1: 1 added")
    assert run("source", "add", "notes", tmp_path / "notes")[0] == 0
    (tmp_path / "notes/a.md").write_text("More leave is planned.")
    site.requests()
    assert [each["source"] for each in json.loads(run("find", "leave", "--json")[1])] == [
        "notes/a.md",
        "wiki/index.html",
    ]
    assert (run("index")[0], site.requests()) == (0, [])
    assert f"wiki  web  {site.url}\n    ok, 1 file, refreshed 20" in run("source", "list")[1]

    site.kill()
    status, output, _ = run("source", "refresh")
    assert (status, "warning: wiki: it cannot be refreshed" in output) == (1, True)
    assert "1 removed" in run("source", "remove", "wiki")[1]
    assert run("source", "refresh", "wiki")[0] == 2


def test_a_library_with_no_folder_moves_with_its_index(folder, tmp_path):
    notes = folder({"a.md": "The office opens at nine."})
    with Library.open(index=tmp_path / "first", create=True) as library:
        library.add_source("notes", notes)
    (notes / "b.md").write_text("It shuts at five.")
    with Library.open(index=(tmp_path / "first").rename(tmp_path / "second")) as library:
        assert (library.has_folder, library.sources()) == (False, ["notes/a.md", "notes/b.md"])
