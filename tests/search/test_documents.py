"""Search knows which document a passage is in, in both stores."""

import datetime

import pytest
from hashed_fixtures import on_both_stores  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st

from citewell import Caller
from citewell.ingest.editions import edition_of
from citewell.quantities.dates import Period, iso_days, split_periods

STAFF = Caller("sam", ["staff"])
SPELLINGS = ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y", "%d %b %Y", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d")
DAYS = st.dates(datetime.date(1990, 1, 1), datetime.date(2035, 12, 31))


def sources(library, query, **options):
    hits = library.search(query, **{"mode": "keyword", "rerank": False, **options})
    return list(dict.fromkeys(hit.source for hit in hits))


def lease(rent):
    return f"# Lease\n\nThe monthly rent is {rent} euros."


@given(DAYS, st.sampled_from(SPELLINGS))
def test_a_date_is_read_in_any_spelling(day, spelling):
    assert day.isoformat() in iso_days(f"It was signed on {day:{spelling}}, in Oslo.")


@given(DAYS, st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%Y_%m_%d", "%d-%m-%Y", "%d %B %Y", "%d_%b_%Y"]))
def test_a_date_in_a_file_name_is_no_part_of_its_name(day, spelling):
    edition = edition_of("board", f"minutes_{day:{spelling}}")
    assert edition.family == ("board", "minutes")
    assert {Period("year", day.year), Period("day", 100 * day.month + day.day)} <= set(edition.periods)


@given(st.text("0123456789 -_./vqQfyFY marchMay\0é", max_size=40))
def test_any_name_can_be_read(name):
    assert edition_of(name).family
    assert all(1 <= period.number <= 12 for period in split_periods(name)[0] if period.unit == "month")


@pytest.mark.parametrize("text", ["form HR-2041", "it costs $2020", "a ratio of 1.2019", "you may ask", "port 20231"])
def test_other_numbers_are_no_periods(text):
    assert split_periods(text)[0] == []


def test_a_named_folder_file_or_title_chooses_the_document(opened):
    files = {"tenants/Alder/lease.md": lease(1), "tenants/Birch/lease.md": lease(2), "NORTHSTAR_lease.md": lease(3)}
    library = opened({**files, "x.md": "# Rowan lease\n\nThe monthly rent is 4 euros."})
    for name, source in [("birch", "tenants/Birch/lease.md"), ("North Star", "NORTHSTAR_lease.md"), ("Rowan", "x.md")]:
        assert sources(library, f"What monthly rent does {name} pay?")[0] == source
    assert set(sources(library, "the rent of Alder and of Birch")[:2]) == set(list(files)[:2])


def test_a_named_document_is_searched_however_many_others_match_better(opened):
    others = {f"memos/{number}.md": f"Deposit {number}: the deposit is a deposit." for number in range(80)}
    filler = "\n\n".join(f"## Part {number}\n\nThe boiler is serviced on day {number}." for number in range(40))
    library = opened({**others, "Alder.md": f"{filler}\n\n## Money\n\nA month of rent is held back as a deposit."})
    best = library.search("What deposit does Alder hold?", mode="keyword", rerank=False)[0]
    assert (best.source, best.section) == ("Alder.md", "Money")


def test_a_period_chooses_the_document_and_yields_to_a_name(opened):
    names = ["ALDER_2021Q4", "ALDER_2023Q1", "ALDER_2023Q3", "BIRCH_2022Q4"]
    library = opened({f"{name}.md": f"Sales were {number} million." for number, name in enumerate(names, 5)})
    assert sources(library, "What were Alder's sales in FY21?")[0] == "ALDER_2021Q4.md"
    assert sources(library, "sales of Alder in the first quarter of 2023")[0] == "ALDER_2023Q1.md"
    assert sources(library, "What were Birch's sales in 2023?")[0] == "BIRCH_2022Q4.md"


@pytest.mark.parametrize("day", ["14 May 2024", "May 14th, 2024", "2024-05-14", "14/05/2024"])
def test_a_day_is_found_in_a_name_in_front_matter_and_in_text(opened, day):
    files = {}
    for number in (13, 14, 15):
        files[f"named/call_202405{number}.md"] = f"The call had {number * 7} guests."
        files[f"front/{number * 7}.md"] = f"---\ndate: 2024-05-{number}\n---\nThe call had {number * 7} guests."
        files[f"text/{number * 7}.md"] = f"The call of {number}.05.2024 had {number * 7} guests."
    library = opened(files)
    for part in ("named", "front", "text"):
        best = library.search(f"How many guests had the call on {day}?", path=part, mode="keyword", rerank=False)[0]
        assert "98 guests" in best.text


def test_a_clause_comes_before_what_refers_to_it(opened):
    text = """# Terms\n\n## Notices\n\nUnder clause 7.3, and as clause 7.3 says, write to us. See section 9.\n
## Pets\n\n7.3 No dogs are kept.\n\n## Noise\n\n7.31 No drums.\n\n## 9. Keys\n\nTwo are given."""
    library = opened({"terms.md": text})
    for query, section in [("What does clause 7.3 say?", "Pets"), ("§7.3", "Pets"), ("section 9", "9. Keys")]:
        assert library.search(query, mode="keyword", rerank=False)[0].section == f"Terms > {section}"


def test_a_pasted_stack_trace_finds_the_page_with_its_message(opened):
    pages = {
        "trouble.md": "# Trouble\n\nIf you see `spool directory is held by another process`, stop the other one.",
        "options.md": "# Options\n\nPass retry_limit and queue_name to start_worker, in main.py or worker.py.",
        **{f"{name}.md": f"The {name} has a process, and a directory of its own." for name in ("cache", "log", "db")},
    }
    trace = """Traceback (most recent call last):
      File "/srv/app/main.py", line 31, in <module>
        start_worker(queue_name=name, retry_limit=3)
      File "/srv/app/worker.py", line 88, in start_worker
    OSError: [pid 4410] spool directory is held by another process: '/var/spool/app'"""
    assert sources(opened(pages), trace)[0] == "trouble.md"


OLD, NEW = "The mileage rate is 20 pence. The mileage rate is paid monthly.", "Drivers get a mileage rate of 45 pence."
REPLACED = {
    "front matter": {"a.md": f"---\nstatus: Deprecated\n---\n{OLD}", "b.md": NEW},
    "its field": {"a.md": f"---\nsuperseded_by: b.md\n---\n{OLD}", "b.md": NEW},
    "the successor's field": {"a.md": OLD, "b.md": f"---\nsupersedes: a.md\n---\n{NEW}"},
    "a notice": {"a.md": f"> This policy has been superseded by [the new one](b.md).\n\n{OLD}", "b.md": NEW},
    "a version": {"cars_v9.md": OLD, "cars_v10.md": NEW},
    "a folder": {"archive/cars.md": OLD, "cars.md": NEW},
    "a year": {"cars-2021.md": OLD, "cars-2024.md": OLD.replace("20", "45")},
}


@pytest.mark.parametrize("sign", REPLACED)
def test_a_superseded_page_ranks_below_its_successor(opened, sign):
    old, new = REPLACED[sign]
    library = opened({**REPLACED[sign], **{f"other/{name}.md": f"The {name} is blue." for name in ("van", "bus")}})
    assert sources(library, "mileage rate") == [new, old]


def test_the_same_words_in_two_editions_come_from_the_later(opened):
    assert sources(opened({"cars v1.md": OLD, "cars v2.md": OLD}), "mileage rate") == ["cars v2.md"]


@pytest.mark.parametrize(("sign", "query"), [("a version", "mileage rate in v9"), ("a year", "the 2021 mileage rate")])
def test_an_old_edition_comes_first_when_it_is_asked_for(opened, sign, query):
    assert sources(opened(REPLACED[sign]), query)[0] == next(iter(REPLACED[sign]))


@pytest.mark.parametrize(
    "files",
    [
        {"pay.md": OLD, "final-pay.md": NEW},
        {"log/2024-01-01.md": f"# Log\n\n{OLD}", "log/2024-01-08.md": f"# Log\n\n{NEW}"},
        {"alder.md": f"# Lease\n\n{OLD}", "birch-v2.md": f"# Lease\n\n{NEW}"},
        {"alder/a.md": OLD, "birch/b.md": f"---\nsupersedes: a.md\n---\n{NEW}"},
        {"a.md": f"Tyres are replaced when they are worn.\n\n{OLD}", "b.md": NEW},
    ],
)
def test_pages_that_only_look_like_editions_are_left_alone(opened, files):
    hits = opened(files).search("mileage rate", mode="keyword", rerank=False, explain=True)
    assert [sorted({"superseded", "replaces a match"} & set(hit.explanation)) for hit in hits] == [[], []]


def test_hidden_documents_are_neither_chosen_nor_successors(opened, tmp_path):
    shown = {"cars_v1.md": OLD, "Alder.md": "Alder has a mileage rate of 30 pence.", "van.md": "The van is blue."}
    closed = "---\naccess: [hr]\n{}---\n" + NEW
    hidden = {"cars_v2.md": closed.format(""), "Birch_2024.md": closed.format("supersedes: Alder.md\n")}
    library = opened(shown)
    queries = ["mileage rate", "the mileage rate of Birch in 2024"]

    def seen():
        return [library.search(q, caller=STAFF, mode="keyword", rerank=False, explain=True) for q in queries]

    before = [[(hit.id, hit.score, hit.explanation) for hit in hits] for hits in seen()]
    for source, text in hidden.items():
        (tmp_path / "folder" / source).write_text(text)
    library.sync()
    assert [[(hit.id, hit.score, hit.explanation) for hit in hits] for hits in seen()] == before
    assert sources(library, queries[1])[0] == "Birch_2024.md"
