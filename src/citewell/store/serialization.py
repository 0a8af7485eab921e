"""The JSON in which every store keeps settings and table profiles."""

import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from citewell.config import AccessRule, Config
from citewell.store.mounts import Mount
from citewell.store.protocol import InheritedAccess, Settings
from citewell.tables import Column, Place, Table


def encoded_settings(settings: Settings) -> str:
    path = settings.path and str(settings.path)
    parent_rules = [[rule.pattern, rule.groups] for rule in settings.parent_rules]
    more = {"path": path, "holds": sorted(settings.inherited_access), "above": parent_rules, "mounts": settings.mounts}
    return json.dumps(settings.config.as_table() | more)


@lru_cache(maxsize=16)
def decoded_settings(settings: str) -> Settings:
    table = json.loads(settings)
    inherited = frozenset(
        InheritedAccess(source, tuple(groups), moved) for source, groups, moved in table.get("holds", ())
    )
    parent_rules = tuple(AccessRule(pattern, tuple(groups)) for pattern, groups in table.get("above", ()))
    mounts = (Mount(*mount) for mount in table.get("mounts", ()))
    mounts = (mount._replace(include=tuple(mount.include), exclude=tuple(mount.exclude)) for mount in mounts)
    return Settings(
        Config.from_table(table), table["path"] and Path(table["path"]), inherited, parent_rules, tuple(mounts)
    )


def encoded_table(table: Table) -> str:
    fields = asdict(table) | {"file": None}
    for newer in ("foreign_keys", "place"):  # Servers that share an index are upgraded one by one.
        if not fields[newer]:
            del fields[newer]
    return json.dumps(fields)


def decoded_table(profile: str, file: Path) -> Table:
    fields = json.loads(profile)
    columns = (
        Column(**column | {"common": tuple(map(tuple, column["common"])), "notes": tuple(column["notes"])})
        for column in fields["columns"]
    )
    keys = tuple(map(tuple, fields.get("foreign_keys", ())))
    tuples = {"columns": tuple(columns), "notes": tuple(fields["notes"]), "foreign_keys": keys}
    return Table(**fields | tuples | {"file": file, "place": Place(*fields["place"]) if "place" in fields else None})
