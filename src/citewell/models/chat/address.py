"""Where a provider's server is, which key may be sent there, and what must never be shown."""

import base64
import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from citewell.errors import UsageError


@dataclass(frozen=True, slots=True)
class Provider:
    url: str
    url_variable: str | None
    key_variable: str


PROVIDERS = {
    "ollama": Provider("http://127.0.0.1:11434", "OLLAMA_HOST", "OLLAMA_API_KEY"),
    "openai": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "anthropic": Provider("https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "hf": Provider("https://router.huggingface.co/v1", None, "HF_TOKEN"),
}

_OLLAMA_CLOUD = "https://ollama.com"
_OLLAMA_PORT = 11434
# Servers also echo keys with the middle starred out, and other people's keys from further upstream.
_KEY_LIKE = re.compile(r"\b(?:sk-|hf_|gsk_|Bearer )[\w*.-]{8,}")
_SHORTEST_SECRET = 4
_SHORTEST_KEY_IN_A_PATH = 16


@dataclass(frozen=True, slots=True)
class ProviderAddress:
    """A server's address in parts. Keys can be anywhere but in `origin`, so only that is ever shown."""

    provider: str
    origin: str
    key_variable: str
    """Where the user should put this server's key."""
    trusted: bool
    """Whether the provider's own variables may be sent here."""
    path: str = field(repr=False)
    query: str = field(repr=False)
    authorization: str | None = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def official(self) -> bool:
        return self.origin == _origin(PROVIDERS[self.provider].url)

    @property
    def local(self) -> bool:
        return _is_local(self.origin)

    def redact(self, text: str) -> str:
        """Return `text` with API keys and passwords starred out."""
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return _KEY_LIKE.sub("***", text)


def locate(provider: str, base_url: str | None, *, key_variable: str = "CITEWELL_API_KEY") -> ProviderAddress:
    """Return the provider's address, or `base_url` with the key in `key_variable`.

    A provider's own key goes only to its own server, to the one named in its own variable, or to this machine.
    """
    known = PROVIDERS[provider]
    usual = _with_scheme(provider, os.environ.get(known.url_variable or "") or known.url)
    url = _with_scheme(provider, base_url) if base_url else usual
    origin = _origin(url)
    own = {_origin(known.url), _origin(usual), _OLLAMA_CLOUD if provider == "ollama" else ""}
    trusted = origin in own or _is_local(origin)
    if origin in own and not (base_url and os.environ.get(key_variable)):
        key_variable = known.key_variable
    key = _key(key_variable) or (_key(known.key_variable) if trusted else None)
    if not key and provider == "hf" and origin in own:
        from huggingface_hub import get_token

        key = get_token()

    parts = urlsplit(url)
    login = [unquote(parts.username or ""), unquote(parts.password or "")]
    basic = base64.b64encode(":".join(login).encode()).decode() if any(login) else ""
    authorization = f"Basic {basic}" if basic else f"Bearer {key}" if key else None
    secrets = _encodings([key or "", basic, *login, *_keys_in(parts.path, parts.query)])
    path = quote(parts.path.rstrip("/"), safe="/%:@=+,")
    return ProviderAddress(
        provider, origin, key_variable, trusted, path, quote(parts.query, "%&=+/:,"), authorization, secrets
    )


def _with_scheme(provider: str, url: str) -> str:
    """Return `url` with the scheme that people leave out, and for Ollama the port."""
    url = url.strip()
    if "://" in url:
        return url
    host = re.split("[/?]", url)[0]
    rest = url.removeprefix(host)
    if provider == "ollama":
        host = "127.0.0.1" + host if host.startswith(":") else host
        port = "" if re.search(r":\d+$", host) else f":{_OLLAMA_PORT}"
        return f"http://{host}{port}{rest}"
    return f"{'http' if _is_local(_origin(f'http://{host}')) else 'https'}://{url}"


def _origin(url: str) -> str:
    mistake = UsageError("the model server's address cannot be read. Give one like http://localhost:8000/v1.")
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise mistake from None
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"[\w.:-]+", host):
        raise mistake
    # People reuse the address that a server listens on, which Windows cannot connect to.
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    usual_port = port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}{'' if usual_port else f':{port}'}"


def _is_local(origin: str) -> bool:
    host = urlsplit(origin).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise UsageError(f"{variable} has a space or an odd character in it. Copy the key again.")
    return key or None


def _keys_in(path: str, query: str) -> list[str]:
    values = [unquote_plus(pair.partition("=")[2] or pair) for pair in query.split("&")]
    return values + [unquote(part) for part in path.split("/") if len(part) >= _SHORTEST_KEY_IN_A_PATH]


def _encodings(secrets: list[str]) -> tuple[str, ...]:
    long_enough = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
    forms = {form for each in long_enough for form in (each, quote(each, safe=""), each.replace(" ", "+"))}
    return tuple(sorted(forms, key=len, reverse=True))
