"""SQL reads what its caller may read, and can do nothing else."""

import subprocess
import sys

import pytest
from internals import view_of

from citewell import Caller
from citewell.sandbox import QueryError, query

GUEST, HR = Caller("guest"), Caller("ann", ["hr"])
FILES = {
    "sales.csv": "item,amount\n" + "".join(f"A{n},{n}\n" for n in range(1, 201)),
    "hr/pay.csv": "name,wage\nZanzibar,900\nBo,100\n",
    "staff.csv": "id,team,bonus,access\n1,Ops,10,hr\n2,Secret,7000,board\n3,Ops,20,hr\n4,Ops,hidden,board\n",
    "citewell.toml": '[access]\n"hr/**" = ["hr"]\n[definitions.payroll]\ntable = "pay"\ncolumn = "wage"\n',
}


def total(library, sql="SELECT sum(amount) FROM sales", caller=None, at=None):
    return query(view_of(library, caller, at), sql, trusted=True).value


def test_a_sum_covers_every_row(opened):
    result = query(view_of(opened(FILES), GUEST), "SELECT sum(amount) FROM Sales;")
    assert (result.value, result.used, [table.source for table in result.tables]) == (20100, {"amount"}, ["sales.csv"])


def test_statements_that_write_or_reach_outside_are_refused_and_the_next_works(opened, tmp_path):
    library = opened(FILES)
    hidden, out = view_of(library).tables()[0].file, tmp_path / "out"
    for sql in (
        "DELETE FROM sales",
        "SELECT 1; SELECT 2",
        f"ATTACH '{out}'",
        f"COPY sales TO '{out}'",
        "SET enable_external_access = true",
        "LOAD httpfs",
        f"SELECT * FROM read_csv('{library.folder}/hr/pay.csv')",
        f"SELECT * FROM '{hidden}'",
        f"SELECT * FROM (WITH \"{hidden}\" AS (SELECT 1) SELECT 1), '{hidden}'",
        f"SELECT * FROM glob('{hidden.parent}/*')",
        "SELECT * FROM duckdb_views",
        "SELECT nothing FROM sales",
    ):
        with pytest.raises(QueryError):
            total(library, sql, GUEST)
    assert not out.exists()
    assert total(library, caller=GUEST) == 20100


def test_the_engine_itself_refuses_what_the_parser_would(opened, tmp_path):
    from citewell.sandbox.engine import execute

    pay, sales, staff = view_of(opened(FILES), HR).tables()
    for sql in (f"FROM '{pay.file}'", f"FROM '{staff.file}'", "DROP VIEW sales", f"COPY sales TO '{tmp_path}/x'"):
        with pytest.raises(QueryError):
            execute(sql, [sales, staff], 5, 5)


@pytest.mark.parametrize(
    ("sql", "seconds", "reason"),
    [
        ("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r", 0.3, "stopped"),
        ("SELECT len(repeat(item, 2000000000)) FROM sales", 30, "memory"),
    ],
)
def test_time_and_memory_are_limited(opened, sql, seconds, reason):
    with pytest.raises(QueryError, match=reason):
        query(view_of(opened(FILES)), sql, seconds=seconds)


def test_a_long_result_is_cut_and_says_so(opened):
    result = query(view_of(opened(FILES)), "SELECT amount FROM sales ORDER BY 1 DESC", rows=2, trusted=True)
    assert (result.rows, result.cut) == (((200,), (199,)), True)


def test_a_forbidden_table_looks_like_one_that_is_not_there(opened):
    library = opened(FILES)
    for name in ("pay", "wages"):
        with pytest.raises(QueryError, match=f"^There is no table {name}.$"):
            total(library, f"SELECT count(*) FROM {name}", GUEST)
    assert [table.name for table in view_of(library, GUEST).tables()] == ["sales"]
    assert (view_of(library, GUEST).definitions(), list(view_of(library, HR).definitions())) == ({}, ["payroll"])


def test_a_name_does_not_give_away_a_hidden_namesake(opened):
    library = opened(FILES | {"hr/sales.csv": "a,b\n1,2\n"})
    assert [table.name for table in view_of(library, GUEST).tables()] == ["sales"]
    assert total(library, "SELECT sum(b) FROM hr_sales") == 2


def test_rows_that_a_caller_may_not_read_are_in_no_sum_and_no_profile(opened):
    library = opened(FILES)
    assert total(library, "SELECT sum(bonus) FROM staff", HR) == 30
    assert total(library, "SELECT sum(bonus) FROM staff") == 7030
    staff = view_of(library, HR).tables()[-1]
    assert (staff.rows, staff.columns[2].high) == (2, "20")
    assert not any(word in repr(staff) for word in ("Secret", "7000", "hidden", "board"))


def test_a_row_that_is_closed_later_is_closed_in_old_versions_too(opened):
    lines = ['{"id": "a", "n": 1}', '{"id": "b", "n": 10}', '{"id": "c", "n": 100}']
    library = opened({"t.jsonl": "\n".join(lines)})
    (library.folder / "t.jsonl").write_text("\n".join([lines[0], '{"id": "b", "n": 10, "access": "hr"}', lines[2]]))
    library.sync()
    assert [total(library, "SELECT sum(n) FROM t", GUEST, at) for at in (1, 2)] == [101, 101]


def test_versions_keep_their_tables_until_they_are_pruned(opened, tmp_path):
    library = opened({"sales.csv": FILES["sales.csv"] + "A0,0\n"})
    (library.folder / "sales.csv").write_text(FILES["sales.csv"].replace("A7,7", "A7,8") + "A0,0\n")
    assert library.sync().changed == ["sales.csv"]
    assert (total(library, at=1), total(library)) == (20100, 20101)
    left = view_of(library).tables()[0].file.with_name("left-by-a-crash")
    left.mkdir()
    library.prune()
    assert len(list(left.parent.iterdir())) == 1
    assert total(library) == 20101


def test_doctor_finds_a_damaged_table_and_a_rebuild_mends_it(opened):
    library = opened({"sales.csv": FILES["sales.csv"]})
    view_of(library).tables()[0].file.write_bytes(b"rubbish")
    with pytest.raises(QueryError, match="citewell doctor"):
        total(library)
    assert "--rebuild" in library.doctor().health.problems[0]
    library.sync(rebuild=True)
    assert total(library) == 20100


def test_a_folder_without_tables_imports_neither_duckdb_nor_matplotlib():
    code = "import sys, citewell.library, citewell.agent.tools.registry, citewell.ingest.formats.json_records as r;"
    code += 'r.read(r.File(\'a.jsonl\', b\'{"text": "a"}\\n{"text": "b"}\', tables_in=\'.\'));'
    code += "print({'duckdb', 'matplotlib', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
