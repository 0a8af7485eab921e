import pytest
from hashed_fixtures import on_both_stores
from internals import store_of

from citewell import Caller, NotFoundError, UsageError

__all__ = ["on_both_stores"]


def test_a_token_names_its_caller_after_a_rebuild_and_is_not_stored(opened):
    library = opened({"a.md": "Apples."})
    secret, owners = library.tokens.add("ana", groups=["hr"]), library.tokens.add("boss", owner=True)
    library.sync(rebuild=True)
    assert library.tokens.identify(secret).caller == Caller("ana", ["hr"])
    assert library.tokens.identify(owners).caller is None
    assert [library.tokens.identify(wrong) for wrong in (secret[:-1], "", "made", "\ud800")] == [None] * 4
    blobs = store_of(library).blobs("tokens")
    assert not any(secret in f"{key} {blobs.get(key)}" for key in blobs.listing())


def test_revoking_the_last_token_does_not_undo_that_one_was_made(opened):
    tokens = opened({"a.md": "Apples."}).tokens
    assert not tokens.ever_made()
    secret = tokens.add("ana")
    tokens.revoke("ana")
    assert (tokens.identify(secret), tokens.list(), tokens.ever_made()) == (None, [], True)
    with pytest.raises(NotFoundError):
        tokens.revoke("ana")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ana", {}),
        ("", {}),
        ("a\nb", {}),
        ("local:hr", {}),
        ("b", {"groups": [" "]}),
        ("b", {"groups": "x", "owner": 1}),
    ],
)
def test_a_doubled_or_unfit_token_is_refused(opened, name, options):
    tokens = opened({"a.md": "Apples."}).tokens
    tokens.add("ana")
    with pytest.raises(UsageError):
        tokens.add(name, **options)
