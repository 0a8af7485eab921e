"""What a request costs must not grow with the library. Work is counted, in SQLite's steps, and never timed."""

import json

import pytest
from hashed_library import HashingEncoder, InProcess, found
from internals import view_of

from citewell import Caller
from citewell.store.embedded import paths
from citewell.store.embedded.database import Database
from citewell.sync import run

TEAMS = 10
RULES = "\n".join(["[access]", *(f'"team-{team}/**" = ["team-{team}"]' for team in range(TEAMS))])
CONFIG = f'{RULES}\n[collections.first]\npaths = ["team-0/**"]'
MEMBER = Caller("member", ["team-0"])


def files(count):
    records = [{"id": 1, "title": "Notes", "text": "open note"}, {"id": 2, "text": "closed note", "access": ["x"]}]
    lines = [[json.dumps(record | {"text": f"{record['text']} {n}"}) for record in records] for n in range(count)]
    return {f"team-{n % TEAMS}/{n}.jsonl": "\n".join(lines[n]) for n in range(count)} | {"citewell.toml": CONFIG}


@pytest.fixture
def steps(monkeypatch):
    """Return a function that says how many steps SQLite took for some work."""
    taken, connect = [], Database._connect

    def counting(self, mode):
        connection = connect(self, mode)
        connection.set_progress_handler(lambda: taken.append(1), 1)
        return connection

    def count(work):
        taken.clear()
        work()
        return len(taken)

    monkeypatch.setattr(Database, "_connect", counting)
    return count


def describe(library):
    view = view_of(library, MEMBER)
    return view.collections(), view.titles(limit=9), view.tables(), view.stale(), view.sources(limit=3)


def test_ten_times_the_files_take_no_more_work_to_open_or_to_narrow_after_an_edit(opened, folder, steps):
    costs = []
    for count in (30, 300):
        library = opened(files(count))
        folder({"team-0/0.jsonl": json.dumps({"id": 1, "text": "a first edit"})})
        library.sync()
        describe(library)
        opening = steps(lambda: view_of(opened(sync=False)))
        describing_again = steps(lambda library=library: describe(library))
        folder({"team-0/0.jsonl": json.dumps({"id": 1, "text": f"edited {count}"})})
        library.sync()
        narrowing = steps(lambda library=library: view_of(library, MEMBER).narrowed(collection="first"))
        assert found(library, "edited", caller=MEMBER, collection="first") == ["team-0/0.jsonl"]
        assert found(library, "closed", caller=MEMBER) == []
        costs.append((opening, describing_again, narrowing))
    assert all(0 < large <= small * 1.2 for small, large in zip(*costs, strict=True)), costs


def test_rules_are_matched_against_folders_and_not_against_each_file(opened, monkeypatch):
    library, tried, matches = opened(files(300)), [], paths.matches
    monkeypatch.setattr(paths, "matches", lambda pattern, path: tried.append(path) or matches(pattern, path))
    assert view_of(library, MEMBER).count() == 30
    assert set(tried) == {f"team-{team}" for team in range(TEAMS)}


def test_a_common_name_is_found_without_reading_all_its_hidden_bearers(opened, steps):
    hidden = "\n".join(json.dumps({"id": n, "title": "Notes", "text": f"note {n}"}) for n in range(2000))
    library = opened({"team-0/a.md": "# Notes\nOne.", "team-1/all.jsonl": hidden, "z.md": "# Notes\nTwo."} | files(0))
    view = view_of(library, MEMBER)
    assert [one.source for one in view.passages(view.by_names(["notes"], k=9)["notes"])] == ["team-0/a.md", "z.md"]
    assert steps(lambda: view.by_names(["notes"], k=9)) < 2 * 2000


def test_a_sync_finds_that_each_pattern_matches_without_trying_every_file(opened, monkeypatch):
    library, tried, matches = opened(files(300)), [], run.matches
    monkeypatch.setattr(run, "matches", lambda pattern, path: tried.append(path) or matches(pattern, path))
    assert library.sync().warnings == []
    assert len(set(tried)) == TEAMS


def test_the_encoder_is_loaded_while_the_first_file_is_read_and_only_if_there_is_one(opened, folder):
    class Loading(HashingEncoder):
        def load(self):
            events.append("load")

    class Ahead(InProcess):
        def run(self, queue):
            for job, outcome in super().run([job for job in queue if not events.append("start")]):
                events.append("outcome")
                yield job, outcome

    events = []
    library = opened({"a.md": "One.", "b.md": "Two."}, encoder=Loading(), executor=Ahead())
    assert events == ["start", "load", "start", "outcome", "outcome"]
    library.sync()
    assert events.count("load") == 1
