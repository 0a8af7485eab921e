"""The user's own query: `library.sql`, `citewell sql` and POST /api/sql."""

import datetime
import json
import subprocess
import sys

import pytest
from starlette.testclient import TestClient

from citewell import Caller, UsageError
from citewell.server import create_app

FILES = {
    "sales.csv": "day,region,amount\n2025-01-02,north,10\n2025-01-03,東京,1200\nTotal,,1210\n",
    "hr/pay.csv": "name,pay\nana,5\nbo,7\n",
    "citewell.toml": '[access]\n"hr/**" = ["hr"]\n',
}


def test_a_query_gives_columns_rows_and_notes(opened):
    result = opened(FILES).sql("SELECT day, amount FROM sales ORDER BY amount LIMIT 1;")
    assert (result.columns, result.rows, result.cut) == (["day", "amount"], [(datetime.date(2025, 1, 2), 10)], False)
    assert "totals" in result.notes[0]


def test_a_long_result_says_that_it_was_cut(opened):
    result = opened(FILES).sql("FROM range(1001)")
    assert (len(result.rows), result.cut) == (1000, True)


def test_a_closed_table_looks_like_none(opened):
    library = opened(FILES)
    assert library.sql("SELECT sum(pay) FROM pay", caller=Caller("hana", ["hr"])).rows == [(12,)]
    with pytest.raises(UsageError, match=r"^There is no table pay\. The tables are: sales\.$"):
        library.sql("SELECT sum(pay) FROM pay", caller=Caller("sam"))


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELEC 1", "syntax error"),
        ("SELECT 'a\nb", "(?i)unterminated|syntax"),
        ("SELECT amont FROM sales", "amont"),
        ("DELETE FROM sales", "Only one SELECT"),
        ("", "Only one SELECT"),
        ("FROM read_csv('hr/pay.csv')", "not available"),
        ("FROM 'hr/pay.csv'", "no table"),
        ("SELECT " + "1," * 1001, "1,000 columns"),
        (None, "is a string"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_sql_gives_one_line(opened, query, said):
    with pytest.raises(UsageError, match=said) as raised:
        opened(FILES).sql(query)
    assert "\n" not in str(raised.value)


def test_the_route_gives_json_or_a_400(opened):
    with TestClient(create_app(opened(FILES), watch=False), "http://localhost", client=("127.0.0.1", 1)) as client:
        reply = client.post("/api/sql", json={"query": "SELECT min(day) AS first FROM sales"}).json()
        assert (reply["columns"], reply["rows"], reply["cut"]) == (["first"], [["2025-01-02"]], False)
        assert client.post("/api/sql", json={"query": "DROP TABLE sales"}).status_code == 400
        assert client.post("/api/sql", json={"query": "FROM sales", "at": 9}).status_code == 404


def test_the_command_aligns_its_rows_and_no_cell_controls_the_terminal(opened):
    index = opened(FILES).index

    def run(*arguments):
        command = [sys.executable, "-X", "utf8", "-m", "citewell", "sql", *arguments, "--index", index]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    assert run("SELECT region, amount FROM sales").stdout.splitlines() == [
        "region  amount",
        "------  ------",
        "north       10",
        "東京      1200",
    ]
    hostile = run("SELECT chr(27) || '[2J' || chr(10) || chr(13) || chr(155) || chr(8238) AS \"a\x1bb\"")
    assert hostile.stdout.splitlines() == ["a\ufffdb", "-------", "\ufffd[2J \ufffd\ufffd"]
    assert json.loads(run("SELECT sum(pay) FROM pay", "--json", "--group", "hr").stdout)["rows"] == [[12]]
    refused = run("FROM pay", "--group", "staff")
    assert (refused.returncode, refused.stderr) == (2, "error: There is no table pay. The tables are: sales.\n")
