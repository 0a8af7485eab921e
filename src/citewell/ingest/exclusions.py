"""Well-known files of secrets, and programs' caches. Both are known by their names alone."""

import fnmatch
import re

SECRET = "it is a well-known file of secrets; to read it, name it after a `!` in .citewellignore"

_DATA = "{json,yaml,yml,toml,ini,xml,properties,txt,csv}"
_SECRETS = f"""
    credentials credentials.{_DATA} *[-_]credentials.json *_credentials.csv *_accesskeys.csv rootkey.csv
    secret.{{json,yaml,yml}} secrets.{_DATA} client_secret*.json service[-_]account*.json serviceaccount*.json
    *-firebase-adminsdk-*.json token.{{json,txt}} auth.json local.settings.json wp-config.php
    id_{{rsa,dsa,ecdsa,ed25519}} *.{{pem,p12,pfx,ppk,jks,keystore,kdbx,ovpn,env,tfvars,tfvars.json,tfstate}}
    kubeconfig kubeconfig.{{yaml,yml}} rclone.conf pgpass.conf _netrc
    passwords.{{csv,txt,json}} {{chrome,edge,brave,safari}}?passwords.csv microsoft?edge?passwords.csv
    {{bitwarden,lastpass}}_export*.{{csv,json}} logins.json key[34].db cookies.{{sqlite,txt}}
    *recovery[-_]codes.txt *backup[-_]codes*.txt
"""
# As their programs spell them: a manual may well have a chapter library/containers.
_CACHES = (
    *(f"Library/{name}" for name in ("Caches", "Application Support", "Containers", "Group Containers", "Keychains")),
    *(f"AppData/{name}" for name in ("Local", "LocalLow", "Roaming")),
    *("go/pkg/mod", "GPUCache", "Code Cache", "cache2", "CachedData", "__pypackages__"),
)
_CACHE_ENDINGS = tuple(f"/{path}" for path in _CACHES)


def _expand_braces(pattern: str) -> list[str]:
    before, _, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split(",")]


_SECRET = re.compile("|".join(fnmatch.translate(name) for each in _SECRETS.split() for name in _expand_braces(each)))
_ENDINGS = frozenset(name.rpartition(".")[2] for each in _SECRETS.split() for name in _expand_braces(each))


def is_secret(name: str) -> bool:
    name = name.lower()
    return name.rpartition(".")[2] in _ENDINGS and bool(_SECRET.match(name))


def is_cache(folder: str) -> bool:
    return f"/{folder}".endswith(_CACHE_ENDINGS)
