"""SQLite and DuckDB files as tables."""

import datetime
import sqlite3
from contextlib import closing

import duckdb
import pytest
from hashed_fixtures import on_both_stores
from internals import set_mtime_resolution, view_of

from citewell import Caller, NotFoundError, UsageError
from citewell.ingest import formats, limits

__all__ = ["on_both_stores"]

SHOP = """
CREATE TABLE "Customer" ("CustomerID" INTEGER PRIMARY KEY, name TEXT, joined DATE);
CREATE TABLE "Order" (id INTEGER PRIMARY KEY, "Placed By" INTEGER REFERENCES customer, amount DOUBLE);
CREATE TABLE refunds (order_id INTEGER REFERENCES "Order" (ID), amount DOUBLE);
INSERT INTO "Customer" VALUES (1, 'Ada Quill', '2024-03-05'), (2, 'Total', NULL);
INSERT INTO "Order" VALUES (1, 1, 10.5), (2, 1, 20), (3, 2, 30.5);
"""
engines = pytest.mark.parametrize("name", ["shop.sqlite", "shop.duckdb"])


@pytest.fixture
def write(folder):
    """Run a script in a database of the folder, and return its path."""

    def run(name, script=SHOP):
        path = folder({}) / name
        if name.endswith(("duckdb", "ddb")):
            with duckdb.connect(path) as connection:
                connection.execute(script)
        else:
            with closing(sqlite3.connect(path)) as connection:
                connection.executescript(script)
        return path

    return run


def keys(library, caller=None):
    return {table.sheet: table.foreign_keys for table in view_of(library, caller).tables()}


def reasons(report):
    return {each.source: each.reason for each in report.skipped}


@engines
def test_each_table_is_typed_searched_and_joined_by_its_declared_keys(opened, write, name):
    path = write(name)
    before = path.read_bytes()
    library = opened()
    tables = [(t.name, t.sheet, t.rows, [column.type for column in t.columns]) for t in library.tables()]
    assert tables == [
        ("shop_customer", "Customer", 2, ["BIGINT", "VARCHAR", "DATE"]),
        ("shop_order", "Order", 3, ["BIGINT", "BIGINT", "DOUBLE"]),
        ("shop_refunds", "refunds", 0, ["BIGINT", "DOUBLE"]),
    ]
    assert keys(opened.without_folder()) == {
        "Customer": (),
        "Order": (("placed_by", "Customer", "customer_id"),),
        "refunds": (("order_id", "Order", "id"),),
    }
    spent = "SELECT name, joined, sum(amount) FROM shop_order JOIN shop_customer ON placed_by = customer_id"
    assert library.sql(f"{spent} GROUP BY ALL ORDER BY 1").rows == [
        ("Ada Quill", datetime.date(2024, 3, 5), 30.5),
        ("Total", None, 30.5),
    ]
    assert library.search("Quill", mode="keyword", rerank=False)[0].section == "Customer"
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_the_engine_is_known_by_the_content_and_a_change_is_a_version(opened, write):
    path = write("a.ddb", "CREATE TABLE t AS SELECT 1 AS n")
    path.rename(path.with_name("one.db"))
    write("two.SQLITE3", "CREATE TABLE t (n); INSERT INTO t VALUES (2)")
    library = opened()
    write("two.SQLITE3", "INSERT INTO t VALUES (4)")
    assert library.sync().changed == ["two.SQLITE3"]
    total = "SELECT sum(n) FROM (FROM one UNION ALL FROM two)"
    assert (library.sql(total).rows, library.sql(total, at=1).rows) == ([(7,)], [(3,)])


def test_stored_values_are_kept_and_text_is_typed_unless_it_is_a_key(opened, write):
    script = """
    CREATE TABLE t (code TEXT PRIMARY KEY, big INTEGER, day INTEGER, region TEXT, price TEXT, mixed, id BLOB);
    INSERT INTO t VALUES ('1.0', 9007199254740993, 45000, 'North', '$1,200.50', 1, x'00ff'),
        ('2', NULL, 45001, 'north', '$3', 2.5, zeroblob(99)), (NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    """
    write("t.db", script)
    assert opened().sql("FROM t").rows == [
        ("1.0", 9007199254740993, 45000, "North", 1200.5, 1.0, "00ff"),
        ("2", None, 45001, "north", 3.0, 2.5, "(99 bytes)"),
        (None,) * 7,
    ]


def test_duckdbs_own_types_and_schemas_are_read(opened, write):
    script = """
    CREATE SCHEMA raw;
    CREATE TABLE raw.t AS SELECT 1.25::DECIMAL(9, 2) a, 0.1::FLOAT b, true c, 7::UTINYINT d, [1, 2] e,
        TIMESTAMPTZ '2025-01-02 03:04:05+01' f, INTERVAL 2 DAY g, TIMESTAMP '2025-01-02' h, 'nan'::DOUBLE i,
        TIMESTAMP 'infinity' j;
    """
    write("t.duckdb", script)
    library = opened()
    moment = datetime.datetime(2025, 1, 2, 2, 4, 5)
    assert library.sql("FROM t").rows == [(1.25, 0.1, True, 7, "[1, 2]", moment, 2, moment.date(), None, None)]
    assert (library.tables()[0].sheet, library.tables()[0].columns[6].unit) == ("raw.t", "days")


@engines
def test_a_large_table_is_whole_and_a_key_of_two_columns_is_not_kept_in_part(opened, write, name):
    script = """
    CREATE TABLE a (x INT, y INT, PRIMARY KEY (x, y));
    CREATE TABLE b (x INT, y INT, n INT, FOREIGN KEY (x, y) REFERENCES a (x, y));
    INSERT INTO b (n) WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 500) SELECT n FROM s;
    """
    write(name, script)
    library = opened()
    assert library.sql("SELECT count(*), sum(n) FROM shop_b", caller=Caller("sam")).rows == [(500, 125250)]
    assert keys(library) == {"a": (), "b": ()}


@engines
def test_rows_follow_their_access_and_a_key_tells_of_no_closed_table(opened, write, name):
    script = """
    CREATE TABLE bands (id INT PRIMARY KEY, access TEXT);
    CREATE TABLE staff (band INT REFERENCES bands, pay INT, access TEXT);
    INSERT INTO bands VALUES (1, 'hr');
    INSERT INTO staff VALUES (1, 10, 'staff'), (1, 200, 'hr'), (1, 3000, NULL);
    """
    write(name, script)
    library, sam = opened(), Caller("sam", ["staff"])
    assert library.sql("SELECT * FROM shop", caller=sam).rows == [(1, 10)]
    assert keys(library, sam) == {"staff": ()}
    assert library.sql("SELECT sum(pay) FROM shop_staff").rows == [(3210,)]
    with pytest.raises(NotFoundError):
        library.original(name, caller=sam)


@engines
def test_nothing_that_the_file_defines_is_run(opened, write, name):
    script = """
    CREATE TABLE t (n INT, twice INT GENERATED ALWAYS AS (abs(n) * 2) VIRTUAL, access TEXT GENERATED ALWAYS AS ('all'));
    INSERT INTO t (n) VALUES (1), (2);
    CREATE VIEW endless AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n FROM s) SELECT n FROM s;
    """
    macros = (
        "CREATE MACRO pragma_storage_info(t) AS TABLE SELECT error('ran'); CREATE MACRO isfinite(x) AS error('ran')"
    )
    write(name, script + (macros if "duck" in name else "CREATE VIRTUAL TABLE notes USING fts5(body)"))
    library = opened(sync=False)
    (warning,) = library.sync().warnings
    assert "the view endless" in warning.message
    assert "the computed column t.twice" in warning.message
    assert library.sql("FROM shop").rows == [(1,), (2,)]
    assert library.tables(caller=Caller("sam", ["all"])) == []


def test_changes_in_a_write_ahead_log_are_never_passed_over_in_silence(opened, write):
    path = write("shop.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
    library = opened()
    with closing(sqlite3.connect(path, isolation_level=None)) as program:
        program.execute("INSERT INTO t VALUES (2)")
        report = library.sync()
        assert list(reasons(report)) == ["shop.db"]
        assert "still in the -wal file" in reasons(report)["shop.db"]
        assert view_of(library).stale() == ["shop.db"]
        assert "-wal" in opened(root=path, index="alone", sync=False).sync().skipped[0].reason
        program.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert library.sync().skipped == []
        assert library.sql("SELECT sum(n) FROM shop").rows == [(3,)]


def test_other_logs_hold_a_database_back_only_while_they_have_changes(opened, write):
    write("idle.db", "PRAGMA journal_mode = PERSIST; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
    write("busy.db")
    write("busy.duckdb")
    report = opened({"busy.db-journal": b"\xd9\xd5\x05\xf9", "busy.duckdb.wal": b"d"}, sync=False).sync()
    assert (report.added, list(reasons(report))) == (["idle.db"], ["busy.db", "busy.duckdb"])


@engines
def test_a_file_that_cannot_be_read_gets_one_clear_line(opened, write, name):
    path = write(
        name, "CREATE TABLE t (n TEXT); INSERT INTO t VALUES " + ", ".join(f"('row {n}')" for n in range(3000))
    )
    whole = path.read_bytes()
    path.unlink()
    files = {"cut.db": whole[: len(whole) // 2], "wiped.db": whole[:8192].ljust(len(whole), b"\1"), "text.db": "hello"}
    assert reasons(opened(files, sync=False).sync()) == {
        "cut.db": "it is a damaged database; restore it from a backup, or export it again",
        "wiped.db": "it is a damaged database; restore it from a backup, or export it again",
        "text.db": "it is not a SQLite or DuckDB database, or it is encrypted; export its tables to CSV",
    }


def test_an_encrypted_duckdb_file_says_that_it_needs_a_password(opened, folder):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        try:
            connection.execute("SET force_mbedtls_unsafe = true")
            connection.execute(f"ATTACH '{folder({})}/x.duckdb' (ENCRYPTION_KEY 'k'); CREATE TABLE x.t AS SELECT 1")
        except duckdb.Error:
            pytest.skip("this DuckDB cannot write an encrypted file without an extension")
    assert "needs a password" in reasons(opened(sync=False).sync())["x.duckdb"]


@engines
@pytest.mark.parametrize("limit", ["CELLS", "UNPACKED_BYTES"])
def test_a_database_past_a_limit_has_no_tables_at_all(opened, write, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 10)
    write(name)
    library = opened(sync=False)
    assert "more than the limit" in reasons(library.sync())[name]
    with pytest.raises(UsageError, match="no table shop_customer"):
        library.sql("FROM shop_customer")


def test_a_database_that_an_earlier_release_skipped_is_read(opened, write, monkeypatch):
    write("shop.db")
    set_mtime_resolution(monkeypatch, 0)
    with monkeypatch.context() as earlier:
        earlier.delitem(formats._BY_SUFFIX, ".db")
        library = opened()
    assert library.sync().added == ["shop.db"]


def test_another_librarys_index_in_the_folder_is_left_out(opened, write, folder):
    (folder({}) / "other" / f"citewell-data-{'0' * 16}").mkdir(parents=True)
    for name in ("other/citewell.db", "other/cells.db", f"other/citewell-data-{'0' * 16}/passages.db", "runs.db"):
        write(name)
    assert opened().sources() == ["runs.db"]
