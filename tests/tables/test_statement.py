import pytest

from citewell.sandbox.statement import parse, table_names


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("WITH a AS (SELECT 1), b AS (SELECT * FROM a) SELECT * FROM b, pay", ["pay"]),
        ("WITH pay AS (SELECT * FROM pay) SELECT * FROM pay", ["pay"]),
        ("SELECT * FROM pay, (WITH pay AS (SELECT 1) SELECT * FROM pay)", ["pay"]),
        ("WITH pay AS (SELECT 1) SELECT * FROM main.pay", ["pay"]),
        ("WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r", []),
    ],
)
def test_a_with_clause_hides_a_table_only_where_it_is_in_scope(sql, tables):
    assert table_names(parse(sql)) == tables
