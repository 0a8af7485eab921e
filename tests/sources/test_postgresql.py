import datetime
import itertools

import pytest
from source_servers import SECRET, needs, postgres, stored

from citewell import Caller, UsageError

pytestmark = needs("postgres")

SHOP = """
CREATE TABLE customers (id int PRIMARY KEY, name text, zip text, password_hash text);
CREATE TABLE orders (id int, customer_id int REFERENCES customers, amt numeric(9, 2), st text, placed timestamptz);
CREATE VIEW large_orders AS SELECT id, amt FROM orders WHERE amt > 15;
CREATE SCHEMA hr;
CREATE TABLE hr.pay (person text, salary int);
CREATE TABLE ungranted (a int);
COMMENT ON TABLE orders IS 'One row for each order.';
COMMENT ON COLUMN orders.amt IS 'Revenue, in euros.';
COMMENT ON COLUMN orders.st IS 'Status: S = shipped, C = cancelled';
COMMENT ON COLUMN hr.pay.salary IS 'Yearly pay.';
INSERT INTO customers VALUES (1, E'Ana "A",\nLtd', '01234', 'x'), (2, NULL, '00501', 'y');
INSERT INTO orders VALUES (1, 1, 10.5, 'S', '2024-03-01 23:30-02'), (2, 2, 20, 'C', NULL), (3, 1, 30, 'S', NULL);
INSERT INTO hr.pay VALUES ('Ana', 50000), ('Bo', 40000);
GRANT SELECT ON orders, large_orders, hr.pay TO reader;
GRANT SELECT (id, name, zip) ON customers TO reader;
GRANT USAGE ON SCHEMA hr TO reader;
"""
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(home):
    with postgres() as server:
        server.run(f"CREATE ROLE reader LOGIN PASSWORD '{SECRET}'")
        server.run("ALTER ROLE reader SET log_statement = 'all'")
        yield server


@pytest.fixture
def shop(server, monkeypatch):
    """A function that runs statements as the administrator, with the `address` that a reader is given."""
    name = f"shop{next(NUMBERS)}"
    server.run(f"CREATE DATABASE {name}")
    monkeypatch.setenv("PGPASSWORD", SECRET)

    def run(statements):
        return server.run(statements, name)

    run(SHOP)
    run.address = f"postgresql://reader@127.0.0.1:{server.port}/{name}"
    return run


def test_what_the_role_may_read_becomes_tables_with_their_comments_as_definitions(opened, shop):
    library = opened({"citewell.toml": '[access]\n"db/hr.*" = ["hr"]\n'})
    report = library.add_source("db", shop.address)
    assert (report.skipped, report.warnings) == ([], [])
    tables = {table.name: table for table in library.tables()}
    assert sorted(tables) == ["customers", "hr_pay", "large_orders", "orders"]
    assert library.sql("SELECT * FROM customers ORDER BY id").rows[1] == (2, None, "00501")
    assert [column.name for column in tables["customers"].columns] == ["id", "name", "zip"]
    assert library.sql("SELECT sum(amt), max(placed) FROM orders").rows == [
        (60.5, datetime.datetime(2024, 3, 2, 1, 30))
    ]
    assert "Revenue, in euros." in " ".join(each.quote for each in tables["orders"].definitions)
    assert not [source for source in library.sources(caller=Caller("sam")) if "pay" in source]


def test_only_tables_that_changed_are_sent(library, shop, server):
    def copies():
        return server.log.read_text().count("COPY (")

    version = library.add_source("db", shop.address, exclude="hr.*").version
    before = copies()
    shop("UPDATE orders SET amt = amt")
    assert (library.refresh().version, copies()) == (version, before)
    shop("UPDATE orders SET amt = 11 WHERE id = 1; DROP VIEW large_orders; COMMENT ON TABLE customers IS 'Buyers.'")
    report = library.refresh()
    assert (report.added, report.changed) == (["db/customers/dictionary.md"], ["db/orders/orders.duckdb"])
    assert (report.removed, copies()) == (["db/large_orders/large_orders.duckdb"], before + 1)


def test_a_view_that_writes_or_fails_changes_nothing_and_keeps_its_last_rows(library, shop):
    library.add_source("db", shop.address)
    shop(
        """
        CREATE FUNCTION wipe() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
        CREATE OR REPLACE VIEW large_orders AS SELECT wipe() AS id, 1::numeric(9, 2) AS amt;
        INSERT INTO orders VALUES (4, 1, 5, 'S', NULL);
        """
    )
    report = library.refresh()
    assert "read-only transaction" in report.warnings[0].message
    assert (report.removed, report.changed) == ([], ["db/orders/orders.duckdb"])
    assert (shop("SELECT count(*) FROM orders"), library.sql("SELECT count(*) FROM large_orders").rows) == (
        [(4,)],
        [(2,)],
    )


def test_an_access_column_closes_rows_and_one_that_cannot_be_read_closes_the_table(library, shop):
    shop(
        """
        CREATE TABLE deals (client text, fee int, access text);
        INSERT INTO deals VALUES ('Ash', 1, 'staff'), ('Birch', 20, 'board'), ('Cedar', 300, NULL);
        CREATE TABLE plans AS SELECT * FROM deals;
        GRANT SELECT ON deals TO reader; GRANT SELECT (client, fee) ON plans TO reader;
        """
    )
    report = library.add_source("db", shop.address, include=["deals", "plans"])
    assert (report.added, report.skipped[0].source) == (["db/deals/deals.duckdb"], "db/plans/plans.duckdb")
    assert library.sql("SELECT sum(fee) FROM deals", caller=Caller("sam", ["staff"])).rows == [(1,)]


def test_awkward_names_types_and_values_arrive_as_they_are(library, shop):
    shop(
        r"""
        CREATE TABLE "It's/odd %s" ("a b" int, "A'B" text, t int[], j jsonb, m money, y boolean, d date, raw bytea);
        INSERT INTO "It's/odd %s" VALUES (1, '\N', '{1,2}', '{"k": 1}', 1234.5, true, '2024-02-29', 'x'),
            (2, 'b', NULL, NULL, NULL, false, 'infinity', NULL),
            (3, 'Total', NULL, NULL, NULL, NULL, '0044-03-15 BC', NULL);
        CREATE TABLE empty (a int); CREATE TABLE single (a int); INSERT INTO single VALUES (1), (NULL), (2);
        GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
        """
    )
    report = library.add_source("db", shop.address, include=["It*", "single", "empty"])
    assert report.warnings == []
    name = next(table.name for table in library.tables() if "odd" in table.name)
    rows = library.sql(f'SELECT * FROM "{name}" ORDER BY 1').rows
    assert (len(rows), rows[0][:6]) == (3, (1, "\\N", "{1,2}", '{"k": 1}', 1234.5, True))
    assert library.sql("SELECT sum(a) FROM single").rows == [(3,)]


def test_a_password_is_neither_kept_nor_shown(library, shop, tmp_path, monkeypatch):
    library.add_source("db", shop.address)
    monkeypatch.setenv("PGPASSWORD", "not-the-one")
    with pytest.raises(UsageError, match="password authentication failed") as refusal:
        library.add_source("again", shop.address)
    seen = f"{refusal.value} {library.refresh()} {library.added_sources()}".encode() + stored(tmp_path / "index")
    assert SECRET.encode() not in seen and b"not-the-one" not in seen


def test_a_server_that_is_killed_midway_takes_no_table_with_it(opened, shop, server):
    def kill_midway(progress):
        if progress.task == "Fetching db" and progress.done > 1 and armed:
            armed.clear()
            server.kill()

    armed = []
    library = opened(on_progress=kill_midway)
    version = library.add_source("db", shop.address).version
    armed.append(True)
    assert (library.refresh().version, library.added_sources()[0].state) == (version, "down")
    server.start()
    assert (library.refresh().version, library.added_sources()[0].state) == (version, "ok")
