from citewell import Caller

ORDERS = """order_id,state,shop,qty,unit_price,amt,is_demo,lag
A1,OK,Hull,2,5,1000,0,3
A2,OK,O'Neill,1,20,2000,0,-1
A3,RF,Hull,4,10,4000,0,9
A4,OK,Hull,8,10,8000,1,6
"""
TOTAL = "What is the total amt?"


def test_a_rule_that_plainly_bears_on_a_figure_and_cannot_be_read_blocks_that_figure_alone(library_of):
    rule = "Orders placed by wholesalers are excluded from amt."
    library = library_of({"orders.csv": ORDERS, "notes.md": f"# orders.csv\n\n{rule}"})
    answer = library.ask(TOTAL)
    assert answer.abstained
    assert rule in answer.caveats[0]
    assert library.ask("What is the total qty?").value == 15


def test_a_sentence_that_explains_a_column_blocks_nothing(library_of):
    said = "- amt: income in USD after refunds. This is NOT gross income; the refunds are already taken off."
    answer = library_of({"orders.csv": ORDERS, "notes.md": f"# orders.csv\n\n{said}"}).ask(TOTAL)
    assert (answer.value, answer.short, answer.caveats) == (15_000, "$15,000", [])


def test_with_no_dictionary_the_whole_table_is_added_up_with_a_caveat(library_of):
    rows = "".join(f"n{number},{number}\n" for number in range(1, 201))
    answer = library_of({"ledger.csv": f"entry,amount\n{rows}"}).ask("What is the total amount?")
    assert answer.value == 20_100
    assert "assumed" in answer.caveats[0]


def test_a_rule_in_a_page_that_the_caller_may_not_see_takes_no_part(library_of):
    secret = "Orders at Hull are excluded from amt."
    library = library_of(
        {"orders.csv": ORDERS, "board.md": secret, "citewell.toml": '[access]\n"board.md" = ["board"]'}
    )
    assert library.ask(TOTAL, caller=Caller("ann", ["board"])).value == 2000
    outside = library.ask(TOTAL, caller=Caller("bo"))
    assert outside.value == 15_000
    assert "board.md" not in outside.to_markdown()


def test_a_defined_term_finds_its_table_among_many(library_of):
    others = {f"bin{letter}.csv": f"code,weight\n{letter}1,2\n{letter}2,5\n" for letter in "abcdefghijklmn"}
    notes = "# orders.csv\n\nTakings are the sum of amt."
    assert library_of({**others, "orders.csv": ORDERS, "notes.md": notes}).ask("What are our takings?").value == 15_000


def test_citewell_toml_states_and_corrects_definitions_as_data(library_of):
    stated = """
        [definitions.takings]
        column = "amt"
        aggregate = "sum"
        where = { state = "OK" }
        exclude = { is_demo = 1 }
        [definitions.lag]
        missing = [-1]
        [definitions.haul]
        column = "amt); DROP TABLE orders; --"
    """
    library = library_of({"orders.csv": ORDERS, "notes.md": "Takings are the sum of qty.", "citewell.toml": stated})
    assert library.ask("What are our takings?").value == 3000
    assert library.ask("What is the average lag?").value == 6
    refusal = library.ask("What is our total haul?")
    assert refusal.abstained
    assert "orders has no column" in refusal.caveats[0]
