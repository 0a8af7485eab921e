"""Dataclasses as the JSON of a response."""

import base64
import datetime
import json
from dataclasses import fields, is_dataclass


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    return float(value)  # type: ignore[arg-type]  # A score from numpy.
