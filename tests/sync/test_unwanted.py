"""Secrets and caches in a home-like folder are left out, and reported."""

from hashed_library import found

SECRETS = [
    "Downloads/Chrome Passwords.csv",
    "Downloads/client_secret_4711.apps.json",
    "Downloads/deploy_accessKeys.csv",
    "app/Credentials.json",
    "app/secrets.yaml",
    "infra/prod.tfvars",
    "keys/id_ed25519",
]
CACHES = ["AppData/Local/Mail/inbox.txt", "Library/Caches/app/page.html", "build/out/CACHEDIR.TAG", "build/out/log.txt"]
DOCUMENTS = [
    "Library/reading-list.md",
    "docs/cache/overview.md",
    "docs/credentials.md",
    "docs/secrets.md",
    "library/containers/list.md",
    "tokens.json",
]


def test_secrets_are_named_and_caches_are_counted_and_documents_about_them_are_read(opened):
    library = opened(dict.fromkeys(SECRETS + CACHES, '{"key": "hunter"}') | dict.fromkeys(DOCUMENTS, '{"a": "b c"}'))
    report = library.sync()
    assert library.sources() == DOCUMENTS
    assert [each.source for each in report.skipped if "file of secrets" in each.reason] == SECRETS
    assert (report.left_out, found(library, "hunter")) == ({"caches": 3}, [])


def test_only_its_own_name_in_a_citewellignore_brings_a_secret_file_back(opened):
    files = dict.fromkeys(["a/credentials.csv", "b/credentials.csv", "c/credentials.csv"], "name,degree\nAna,MSc\n")
    ignores = {
        "a/.citewellignore": "!credentials.csv",
        "b/.citewellignore": "!*.csv",
        "c/.gitignore": "!credentials.csv",
    }
    assert opened(files | ignores).sources() == ["a/credentials.csv"]


def test_an_index_that_held_them_lets_them_go_with_no_alarm(opened, monkeypatch):
    files = {f"Library/Caches/{number}.txt": f"Entry {number}." for number in range(30)}
    with monkeypatch.context() as earlier:
        earlier.setattr("citewell.sync.walk.is_cache", lambda path: False)
        earlier.setattr("citewell.sync.walk.is_secret", lambda name: False)
        library = opened(files | {"credentials.json": '{"key": "hunter"}', "notes.md": "Notes."})
    assert len(library.sources()) == 32
    assert len(library.sync().removed) == 31
    assert library.sources() == ["notes.md"]
