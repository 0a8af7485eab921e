"""A Slack export: a folder of daily JSON files for each conversation, beside lists of people and channels."""

import datetime
import html
import json
import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from citewell.ingest.blocks import Block, File, ParsedDocument, item, paragraph
from citewell.ingest.text.encoding import decode_data
from citewell.ingest.text.metadata import key_of
from citewell.ingest.text.records import access_within
from citewell.strikethrough import struck

Message = dict[str, Any]

_PRIVATE_LISTS = ("groups.json", "dms.json", "mpims.json")
_MARK = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_STRUCK = re.compile(r"(?<!\S)~(?=\S)([^~\n]+)(?<=\S)~(?!\w)")
_TIME = re.compile(r"\d{9,10}\.\d+")
_ROUTINE = ("channel_join", "channel_leave", "group_join", "group_leave", "tombstone")
_CLOSED = "only the owner may read it, as the export's channels.json does not list it as a public Slack channel"


def is_day(members: list[Message]) -> bool:
    """One message is enough: a private conversation that passed for plain records would be open."""
    return any(key_of(each.get("type")) == "message" and _is_stamped(each) for each in members)


def _is_stamped(message: Message) -> bool:
    return isinstance(stamp := message.get("ts"), str) and bool(_TIME.fullmatch(stamp))


def is_private_list(file: File) -> bool:
    """Whether it names the export's private channels or direct messages, and who is in them."""
    return PurePosixPath(file.name).name in _PRIVATE_LISTS and bool(file.neighbour("channels.json"))


def read_day(messages: list[Message], file: File) -> list[ParsedDocument]:
    """Return one document, in which each reply stands under the message that it answers."""
    channel = PurePosixPath(file.name).parent.name
    names, public = _people(file.neighbour("../users.json")), _public(file.neighbour("../channels.json"))
    own = {str(each.get("user")): _name(each["user_profile"]) for each in messages if each.get("user_profile")}
    names = {**own, **public, **names}
    threads: dict[str, list[Message]] = {}
    stamped = list(filter(_is_stamped, messages))
    for message in sorted(stamped, key=lambda each: float(each["ts"])):
        if message.get("subtype") not in _ROUTINE:
            threads.setdefault(str(message.get("thread_ts") or message["ts"]), []).append(message)
    blocks: list[Block] = []
    for start, thread in threads.items():
        if str(thread[0]["ts"]) == start:
            blocks.append(paragraph(_line(thread.pop(0), names)))
        elif _TIME.fullmatch(start):
            blocks.append(paragraph(f"Replies to a message of {_moment(start):%Y-%m-%d %H:%M} UTC:"))
        blocks += [item(_line(reply, names)) for reply in thread]
    is_public = channel in public.values()
    if not is_public:
        file.warnings.append(_CLOSED)
    day = PurePosixPath(file.name).stem
    day = day if re.fullmatch(r"\d{4}-\d\d-\d\d", day) else f"{_moment(stamped[0]['ts']):%Y-%m-%d}"
    title = f"#{channel}, {day}" if channel else day
    return [
        ParsedDocument(blocks, title if blocks else "", access=access_within(messages) if is_public else (), date=day)
    ]


def _listed(data: bytes) -> list[Message]:
    try:
        return [each for each in json.loads(decode_data(data)) if isinstance(each, dict)]
    except (ValueError, TypeError):
        return []


@lru_cache(maxsize=1)
def _people(data: bytes) -> dict[str, str]:
    """A person's record that has an `access` field is not for every reader of a channel."""
    return {str(each.get("id")): _name(each) for each in _listed(data) if access_within(each) is None}


@lru_cache(maxsize=1)
def _public(data: bytes) -> dict[str, str]:
    return {str(each.get("id")): str(each.get("name")) for each in _listed(data) if not each.get("is_private")}


def _name(person: Message) -> str:
    fields = {**person, **{name: value for name, value in (person.get("profile") or {}).items() if value}}
    return str(fields.get("real_name") or fields.get("display_name") or fields.get("name") or "")


def _moment(stamp: object) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(float(str(stamp)), datetime.UTC)


def _line(message: Message, names: dict[str, str]) -> str:
    def spelled(mark: re.Match[str]) -> str:
        sign, target, label = mark.groups("")
        if sign == "@":
            return names.get(target) or label or target
        if sign:
            return f"#{label or names.get(target) or target}" if sign == "#" else label or f"@{target}"
        return label or target.removeprefix("mailto:")

    user = str(message.get("user", ""))
    author = names.get(user) or message.get("username") or _name(message.get("bot_profile") or {}) or user
    shared = [each.get("text") or each.get("fallback") or "" for each in message.get("attachments") or ()]
    files = [f"(file: {each['name']})" for each in message.get("files") or () if each.get("name")]
    text = _STRUCK.sub(lambda gone: struck(gone[1]), "\n".join(map(str, [message.get("text") or "", *shared, *files])))
    return f"{author} ({_moment(message['ts']):%H:%M} UTC): {html.unescape(_MARK.sub(spelled, text))}"
