"""A question that only names a clause gets that clause."""

TERMS = "# {} lease\n\n1.1 Rent is monthly.\n\n1.2 {}\n\n1.2.1 Interest is simple.\n\n2.1 See clause 1.2."
FILES = {
    "alder.txt": TERMS.format("Alder", "Late rent costs 4%."),
    "birch.txt": TERMS.format("Birch", "Late rent costs 9%."),
}


def test_the_clause_of_the_named_document_is_quoted_with_its_subclauses(library_of):
    [citation] = library_of(FILES).ask("What does clause 1.2 of the Birch lease say?").citations
    assert (citation.source, citation.quote.split()) == (
        "birch.txt",
        ["1.2", "Late", "rent", "costs", "9%.", "1.2.1", "Interest", "is", "simple."],
    )


def test_a_clause_that_two_documents_have_is_doubted(library_of):
    said = library_of(FILES).ask("What does clause 1.2 say?")
    assert said.confidence <= 0.5
    assert any("birch.txt" in caveat for caveat in said.caveats)
