"""Searchable first, embedded after."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from hashed_library import HashingEncoder, InProcess, everything, found, ranking
from internals import sqlite_of, store_of, sync_within, vector_columns, view_of
from served import until

from citewell import Caller, UsageError
from citewell.store.embedded import bitslices, columns
from citewell.sync import ReadLimits, jobs, watch

ANA, BEN, HR = Caller("ana", ["staff"]), Caller("ben", ["staff"]), Caller("hana", ["hr"])
RULES = {"citewell.toml": '[access]\n"hr/**" = ["hr"]'}


def records(count, word="jammed"):
    return "\n".join(json.dumps({"id": f"r{at}", "text": f"printer {at} is {word}"}) for at in range(count))


def tickets(count):
    return "ticket,hours,note\n" + "".join(f"T-{at},2,the printer on floor {at} is jammed\n" for at in range(count))


def searched(library, query, **options):
    return [hit.text for hit in library.search(query, rerank=False, **options)]


@contextmanager
def stuck_on(word):
    """Yield an encoder that waits at texts with `word`, an event that it sets then, and one that lets it go on."""
    reached, go = threading.Event(), threading.Event()
    try:
        yield (
            HashingEncoder(before_batch=lambda texts: word in "".join(texts) and (reached.set() or go.wait(60))),
            reached,
            go,
        )
    finally:
        go.set()


@pytest.mark.parametrize("mode", ["hybrid", "semantic"])
def test_before_any_embedding_a_search_embeds_only_its_candidates_and_only_once(opened, mode):
    encoder = HashingEncoder()
    library = opened({"a.md": "Zebras cross here.", "r.jsonl": records(300)}, sync=False, encoder=encoder)
    report = library.sync(embed_seconds=0)
    assert (report.version, report.partial, report.pending, encoder.embedded) == (1, False, 301, [])
    assert library.pending() == ["a.md", "r.jsonl"]
    assert searched(library, "zebras cross", mode=mode) == searched(library, "zebras cross", mode=mode) != []
    assert (encoder.embedded.count("Zebras cross here."), "printer" in "".join(encoder.embedded)) == (1, False)


@pytest.mark.parametrize("seed", range(3))
def test_edits_amid_embedding_end_in_what_a_clean_build_gives(opened, folder, monkeypatch, seed):
    monkeypatch.setattr(columns, "BLOCK", 64)
    chance, stop = random.Random(seed), threading.Event()
    encoder = HashingEncoder(before_batch=lambda texts: stop.set())
    library = opened(sync=False, encoder=encoder)
    for _ in range(6):
        root = folder({f"{chance.randrange(4)}.jsonl": records(chance.randrange(1, 60), chance.choice("abc"))})
        if chance.random() < 0.3:
            (root / f"{chance.randrange(4)}.jsonl").unlink(missing_ok=True)
        library.sync(embed_seconds=0)
        stop.clear()
        library.embed(stop=stop)
    assert library.sync().pending == 0
    assert len(encoder.embedded) == len(set(encoder.embedded))
    view, clean = view_of(library), view_of(opened(index="clean"))
    assert everything(view, ["printer 7 is a", "b"]) == everything(clean, ["printer 7 is a", "b"])
    mapped = vector_columns(library)
    for dimension, values in enumerate(mapped.rows.T):
        positive = bitslices.rows_in(mapped.with_sign(dimension, positive=True))
        assert positive.tolist() == (values > 0).nonzero()[0].tolist()
    health = store_of(library).check()
    assert (health.problems, health.repaired) == ([], [])


def test_a_small_file_is_embedded_before_a_large_one_that_came_first(opened, folder):
    stop = threading.Event()
    library = opened({"a.jsonl": records(300)}, sync=False, encoder=HashingEncoder(before_batch=lambda _: stop.set()))
    library.sync(embed_seconds=0)
    folder({"z.md": "Zebras cross here."})
    library.sync(embed_seconds=0)
    assert 0 < library.embed(stop=stop) < 300
    assert library.pending() == ["a.jsonl"]
    assert ranking(view_of(library), "Zebras cross here.")[1][0][1] == "Zebras cross here."


def test_small_files_are_shown_while_a_large_one_is_read(opened):
    class Slow(InProcess):
        def run(self, queue):
            for job in queue:
                if job.source == "a-large.md":
                    yield None
                    shown.extend(library.sources())
                yield job, jobs.run(job)

    shown = []
    library = opened({"a-large.md": "Long.  " + " " * 300_000, "b.md": "Short."}, sync=False, executor=Slow())
    library.sync()
    assert shown == ["b.md"]


def test_vectors_written_just_before_a_kill_are_neither_lost_nor_made_again(opened, monkeypatch):
    def killed(*arguments):
        fill(*arguments)
        raise KeyboardInterrupt

    encoder, fill = HashingEncoder(), columns.fill
    library = opened({"r.jsonl": records(40)}, sync=False, encoder=encoder)
    library.sync(embed_seconds=0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(columns, "fill", killed)
        library.embed()
    assert (library.sync().pending, len(encoder.embedded)) == (0, 40)
    assert ranking(view_of(library), "printer 7") == ranking(view_of(opened(index="clean")), "printer 7")


def test_rows_of_names_and_codes_are_found_by_keywords_and_never_embedded(opened):
    rows = [f"C-{at},Ada Quill{'abcdefghij'[at % 10]}{'klmnopqrst'[at // 10 % 10]},Oslo,active," for at in range(250)]
    rows[7] += "box arrived damaged"
    rows[8] += "箱子在运输途中被压坏了"
    encoder = HashingEncoder()
    library = opened({"people.csv": "\n".join(["code,customer,city,state,remark", *rows])}, encoder=encoder)
    assert [text.splitlines()[0] for text in encoder.embedded] == ["code: C-7", "code: C-8"]
    assert (library.pending(), len(ranking(view_of(library), "Oslo")[1])) == ([], 2)
    assert searched(library, "C-123")[0].startswith("code: C-123\n")
    assert library.sync(rebuild=True).embedded == 2
    exported = list(store_of(library).export(encoder.embed_passages))
    assert sum(entry.digest in rows for piece, rows in exported for entry in piece.passages) == 250


def test_what_is_pending_tells_a_caller_nothing_of_what_is_hidden(opened, folder):
    library = opened({"a.md": "Apples are free.", "hr/old.md": "The bonus is 4%.", **RULES})
    folder({"hr/pay.md": "Pay rises in May."})
    library.sync(embed_seconds=0)
    guess = library.upload("guess.md", b"The bonus is 4%.", caller=BEN, embed_seconds=0)
    assert [library.pending(caller=who) for who in (ANA, BEN, HR)] == [[], [guess], ["hr/pay.md"]]
    assert [view_of(library, who).pending() for who in (ANA, BEN, HR, None)] == [0, 1, 1, 2]


def test_a_deleted_file_is_not_embedded_and_a_prune_leaves_no_hash_of_it(opened, folder):
    encoder = HashingEncoder()
    library = opened({"a.md": "Apples.", "r.jsonl": records(30)}, sync=False, encoder=encoder)
    library.sync(embed_seconds=0)
    (folder({}) / "r.jsonl").unlink()
    assert (library.sync().pending, encoder.embedded) == (0, ["Apples."])
    assert searched(library, "printer 7", at=1)[0] == "printer 7 is jammed"
    library.prune()
    assert sqlite_of(library).value("SELECT count(*) FROM pending") == 0


def test_deletions_stricter_access_and_other_uploads_do_not_wait_for_an_upload(opened, folder):
    with ThreadPoolExecutor(1) as pool, stuck_on("jammed") as (encoder, reached, go):
        library = opened({"gone.md": "A zebra.", "shut.md": "Another zebra."}, encoder=encoder)
        uploading = pool.submit(library.upload, "big.jsonl", records(100).encode(), caller=ANA)
        assert reached.wait(60)
        (folder({"shut.md": "---\naccess: [hr]\n---\nAnother zebra, closed."}) / "gone.md").unlink()
        library.sync()
        own = library.upload("note.md", b"My zebra.", caller=BEN)
        assert found(library, "zebra", caller=BEN) == [own]
        (source,) = library.pending(caller=ANA)
        library.remove_upload(source, caller=ANA)
        go.set()
        with pytest.raises(UsageError, match="cancelled"):
            uploading.result()
    assert (library.sources(caller=ANA), library.pending()) == ([], [])
    assert sum("jammed" in text for text in encoder.embedded) < 100


def test_a_cancelled_upload_gives_back_the_one_that_it_replaced(opened):
    cancel = threading.Event()
    encoder = HashingEncoder(before_batch=lambda texts: "jammed" in texts[0] and cancel.set())
    library = opened({"a.md": "Apples."}, encoder=encoder)
    source = library.upload("r.jsonl", records(2, "fine").encode(), caller=ANA)
    with pytest.raises(UsageError, match="cancelled"):
        library.upload("r.jsonl", records(100).encode(), caller=ANA, cancel=cancel)
    assert (found(library, "fine"), found(library, "jammed"), library.pending()) == ([source], [], [])


def test_an_upload_that_is_still_being_read_can_be_seen_and_removed(opened):
    class Endless(InProcess):
        def run(self, queue):
            for _ in queue:
                for _ in range(6000):
                    yield time.sleep(0.01)

    opened({"a.md": "Apples."})
    library = opened(sync=False, executor=Endless())
    with ThreadPoolExecutor(1) as pool:
        uploading = pool.submit(library.upload, "slow.md", b"Slow.", caller=ANA)
        (source,) = until(lambda: library.pending(caller=ANA))
        assert library.pending(caller=BEN) == []
        library.remove_upload(source, caller=ANA)
        with pytest.raises(UsageError, match="cancelled"):
            uploading.result()
    assert (library.sources(), library.pending()) == (["a.md"], [])


def test_watching_applies_a_deletion_amid_embedding_and_still_reports_only_when_finished(opened, folder, monkeypatch):
    def slowly(texts):
        (folder({}) / "gone.md").unlink(missing_ok=True)
        seen.append("gone.md" in library.sources())
        time.sleep(0.3 * seen[-1])

    monkeypatch.setattr(watch, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(watch, "_POLLING_SHARE", 1)
    seen = []
    files = {"gone.md": "A zebra.", "r.jsonl": records(300)}
    library = opened(files, sync=False, encoder=HashingEncoder(before_batch=slowly))
    reports = library.watch(poll=True)
    assert (next(reports).added, library.pending(), seen[-1]) == (["gone.md", "r.jsonl"], [], False)
    assert next(reports).removed == ["gone.md"]
    reports.close()


def test_a_large_table_is_summed_before_its_rows_are_read_and_they_follow(opened, monkeypatch):
    monkeypatch.setattr("citewell.ingest.limits.LARGE_TABLE_BYTES", 1000)
    executor, total = InProcess(), "SELECT count(*), sum(hours) FROM tickets"
    library = opened({"tickets.csv": tickets(1100)}, sync=False, executor=executor)
    report = sync_within(library, ReadLimits(rows=False))
    assert (report.partial, report.passages, library.sql(total).rows) == (True, 1, [(1100, 2200)])
    report = library.sync(embed_seconds=0)
    assert (report.version, report.partial, report.passages, len(executor.read)) == (1, False, 1100, 2)
    assert library.sql(total).rows == [(1100, 2200)]
    assert [match.count for match in library.find("T-1099")] == [1]


def test_a_first_indexing_that_is_cut_short_reads_the_named_file_first_and_still_closes_files(opened, folder):
    def read_one(question=""):
        return sync_within(library, ReadLimits(deadline=0, question=question))

    files = {f"{name}.md": f"The {name} zebra." for name in ("a", "b", "c", "d", "e", "hr/pay", "oslo", "y")}
    library = opened(files | RULES, sync=False)
    assert (read_one("What of Oslo?").partial, library.sources()) == (True, ["oslo.md"])
    reports = [read_one("pay"), read_one()]
    assert [report.partial for report in reports] == [True, True]
    root = folder({"oslo.md": "---\naccess: [hr]\n---\nThe oslo zebra."})
    (root / "a.md").unlink()
    (root / "hr/pay.md").rename(root / "pay.md")
    read_one("pay"), read_one("pay")
    assert "pay.md" in library.sources()
    assert {"a.md", "oslo.md", "pay.md"}.isdisjoint(found(library, "zebra", caller=ANA))


def test_a_name_that_runs_words_together_is_named_and_a_year_alone_is_not(opened):
    executor, names = InProcess(), ["a.md", "b_2022.md", "NORTHWIND_2021.md", "NORTHWIND_2022.md"]
    library = opened(dict.fromkeys(names, "Text."), sync=False, executor=executor)
    sync_within(library, ReadLimits(question="What was North Wind's profit in 2022?"))
    assert executor.read == ["NORTHWIND_2022.md", "NORTHWIND_2021.md", "a.md", "b_2022.md"]


def test_small_files_and_changed_ones_are_read_even_if_the_question_names_another(opened, folder, monkeypatch):
    def read(question):
        sync_within(library, ReadLimits(True, None, question, True))
        return library.sources(caller=ANA)

    monkeypatch.setattr("citewell.sync.update._LARGE_BYTES", 10)
    large = dict.fromkeys(["acme_2022.md", "globex.md", "pacman.md"], "The annual report.")
    library = opened({"note.md": "A note.", **large}, sync=False)
    assert read("What was Acme's profit?") == ["acme_2022.md", "note.md"]
    folder({"acme_2022.md": "---\naccess: [hr]\n---\nThe annual report."})
    assert read("And that of Globex?") == ["globex.md", "note.md"]


@pytest.mark.parametrize("seconds", [-1, "3", True, float("nan")])
def test_a_time_that_is_no_time_is_a_mistake(opened, seconds):
    with pytest.raises(UsageError, match="number of seconds"):
        opened(sync=False).sync(embed_seconds=seconds)


def test_an_executor_that_works_ahead_embeds_each_text_once(opened):
    class Ahead(InProcess):
        batches_ahead = 2

    encoder = HashingEncoder()
    library = opened({"a.jsonl": records(700), "b.jsonl": records(500)}, sync=False, encoder=encoder, executor=Ahead())
    report = library.sync()
    assert (report.embedded, len(encoder.embedded), report.pending) == (700, 700, 0)
