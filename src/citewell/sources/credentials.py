"""Credentials stay where their own tools keep them: no address may hold one, and no message shows one."""

import netrc
import os
import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from citewell.errors import UsageError

_NAMES_A_SECRET = re.compile(r"passw|pwd|^pass$|secret|token|signature|^sig$|credential|key$|^auth$|^jwt$", re.I)
_SECRET_VARIABLE = re.compile(r"PASS|SECRET|TOKEN|KEY|CONNECTION_STRING")
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"\?[\w-]+=[^\s'\"]*")
_SHORTEST_SECRET, _LONGEST_MESSAGE = 6, 300
_PLACES = {
    "postgresql": "~/.pgpass or PGPASSWORD",
    "git": "git's credential helper or an SSH key",
    "s3": "~/.aws/credentials or the AWS_ variables",
    "gcs": "GOOGLE_APPLICATION_CREDENTIALS",
    "azure": "the AZURE_STORAGE_ variables",
    "sftp": "an SSH key or ~/.netrc",
    "rclone": "`rclone config`",
}


def require_none_in(address: str, kind: str) -> None:
    """Refuse an address that holds a password or a token, without repeating it."""
    parts = urlsplit(address)
    # Over HTTP, a user's name alone is often a token.
    over_http = "http" in parts.scheme and "@" in parts.netloc
    # A password with a slash in it ends the host early, and so seems to be a port.
    has_password = parts.password is not None or re.match(r"[^:/]+://[^:/@\[]*:(?!\d*(?:[/?#]|$))[^@]*@", address)
    spills_over = kind == "postgresql" and "@" in parts.path
    named = (name for name, _ in parse_qsl(parts.query, keep_blank_values=True) if name != "sslkey")
    if over_http or has_password or spills_over or any(map(_NAMES_A_SECRET.search, named)):
        raise refusal(kind)


def refusal(kind: str) -> UsageError:
    place = _PLACES.get(kind, "~/.netrc")
    return UsageError(f"the address is kept with the index, so it may hold no credentials. Use {place}.")


def login(host: str) -> tuple[str, str] | None:
    """Return the user and password for `host` in the file that NETRC names, or ~/.netrc. `default` is not used."""
    try:
        with suppress(FileNotFoundError):
            if entry := netrc.netrc(os.environ.get("NETRC") or None).hosts.get(host):
                return entry[0], entry[2] or ""
    except netrc.NetrcParseError:  # Its message quotes the file.
        raise UsageError("your .netrc cannot be parsed, or others may read it. Mend it.") from None
    return None


def redacted(error: BaseException | str) -> str:
    """Return another program's error as one line, with no login, query string or secret variable's value in it."""
    text = str(error)[:10_000] or type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        text = str(error.strerror)
    secrets = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name.upper()))
    for secret in sorted((each for each in secrets if len(each) >= _SHORTEST_SECRET), key=len, reverse=True):
        text = text.replace(secret, "***")
    text = " ".join(_QUERY.sub("", _LOGIN.sub("", text)).split())
    return "".join(filter(str.isprintable, text))[:_LONGEST_MESSAGE].rstrip(".? ")
