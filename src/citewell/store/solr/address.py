"""A `solr://` address. It may hold a password, so no message repeats what was typed."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote

from citewell.errors import UsageError
from citewell.settings import setting

_FORM = "solr://HOST:8983/NAME, or solr+https://... for TLS"
_ADDRESS = re.compile(
    r"(?i:solr(?P<tls>\+https)?)://(?:(?P<login>.*)@)?(?P<hosts>[^/@]+)/(?P<name>[^/?@]*)/?(?:\?(.*))?"
)
_HOST = re.compile(r"([A-Za-z0-9_][A-Za-z0-9_.-]{0,252}|\[[0-9A-Fa-f:.]+\])(?::([0-9]{1,5}))?")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_PORT = 8983
_MOST = 1024


@dataclass(frozen=True, slots=True)
class SolrAddress:
    hosts: tuple[str, ...]
    name: str
    tls: bool = False
    login: tuple[str, str] | None = field(default=None, repr=False)
    shards: int | None = None
    replicas: int | None = None

    def __str__(self) -> str:
        return f"solr{'+https' * self.tls}://{','.join(self.hosts)}/{self.name}"

    @property
    def blobs(self) -> str:
        """The collection of all that is not searched. No library can have this name."""
        return f"{self.name}.shelf"


def parse(text: str) -> SolrAddress:
    found = _ADDRESS.fullmatch(text)
    if not found:
        raise UsageError(f"an index is a directory, or an address such as {_FORM}.")
    if not _NAME.fullmatch(found["name"]) or found["name"] == "admin":
        raise UsageError(f"a Solr address ends in a name of up to 100 letters, digits, - and _, as in {_FORM}.")
    hosts = tuple(dict.fromkeys(map(_host, found["hosts"].split(","))))
    return SolrAddress(hosts, found["name"], bool(found["tls"]), _login(found["login"]), **_layout(found[5] or ""))


def _host(text: str) -> str:
    found = _HOST.fullmatch(text)
    if not found or not 0 < (port := int(found[2] or _PORT)) < 65536:
        raise UsageError("a Solr address lists its nodes as HOST:PORT, with commas between them.")
    return f"{found[1]}:{port}"


def _login(text: str | None) -> tuple[str, str] | None:
    user, _, password = map(unquote, (text or "").partition(":"))
    user, password = user or setting("solr_user") or "", password or setting("solr_password") or ""
    if bool(user) != bool(password):
        raise UsageError("Solr needs both a user and a password. Set CITEWELL_SOLR_USER and CITEWELL_SOLR_PASSWORD.")
    return (user, password) if user else None


def _layout(query: str) -> dict[str, int]:
    layout = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        if name not in ("shards", "replicas") or not re.fullmatch("[0-9]{1,4}", value) or not 0 < int(value) <= _MOST:
            raise UsageError(f"a Solr address can end in ?shards=N&replicas=N, each from 1 to {_MOST}, and no more.")
        layout[name] = int(value)
    return layout
