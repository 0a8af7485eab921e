"""The tokens that a server accepts. Only their hashes are kept."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from citewell.errors import NotFoundError, UsageError
from citewell.store.blobs import BlobStore
from citewell.store.versioning import timestamp
from citewell.types import Caller

_PREFIX = "cw_"
# It stays when the last token is revoked, so that revoking never opens a server.
_MADE = "made"
_NAME = re.compile(r"\w[\w.@+' -]{0,99}")


@dataclass(frozen=True, slots=True)
class Token:
    """Who a token stands for."""

    name: str
    groups: tuple[str, ...]
    owner: bool
    created: str
    """In UTC, as ISO 8601."""

    @property
    def caller(self) -> Caller | None:
        return None if self.owner else Caller(self.name, self.groups)


class Tokens:
    """A library's tokens. Each call reads the store, so a change applies to a running server's next request."""

    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs

    def add(self, name: str, *, groups: Iterable[str] = (), owner: bool = False) -> str:
        """Make a token and return it. It cannot be shown again."""
        listed = tuple(sorted({group.strip() for group in Caller(name, groups).groups}))
        if not isinstance(name, str) or not _NAME.fullmatch(name) or name != name.strip():
            raise UsageError(f"{name!r} cannot name a token. Use up to 100 letters, digits, spaces and .@+'-_")
        if not all(listed):
            raise UsageError("a group's name is empty.")
        if owner and listed:
            raise UsageError("an owner's token sees everything, so it takes no groups.")
        if any(token.name == name for token in self.list()):
            raise UsageError(f"{name} already has a token. Revoke it first; their runs and uploads stay theirs.")
        secret = _PREFIX + secrets.token_urlsafe(32)
        token = Token(name, listed, owner, timestamp())
        self._blobs.put(_MADE, b"1")
        self._blobs.put(_hashed(secret), json.dumps(asdict(token)).encode())
        return secret

    def revoke(self, name: str) -> None:
        keys = [key for key, token in self._stored() if token.name == name]
        if not keys:
            raise NotFoundError(f"there is no token named {name!r}. `citewell token list` shows those that there are.")
        for key in keys:
            self._blobs.delete(key)

    def identify(self, secret: str) -> Token | None:
        """Return who `secret` stands for, or None if it is no token or has been revoked."""
        return self._get(_hashed(secret))

    def ever_made(self) -> bool:
        return self._blobs.get(_MADE) is not None

    def list(self) -> list[Token]:
        return sorted((token for _, token in self._stored()), key=lambda token: token.name)

    def _stored(self) -> Iterator[tuple[str, Token]]:
        return ((key, token) for key in self._blobs.listing() if key != _MADE and (token := self._get(key)))

    def _get(self, key: str) -> Token | None:
        if (stored := self._blobs.get(key)) is None:
            return None
        fields = json.loads(stored)
        return Token(fields["name"], tuple(fields["groups"]), fields["owner"], fields["created"])


def _hashed(secret: str) -> str:
    """A token has 256 random bits, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
