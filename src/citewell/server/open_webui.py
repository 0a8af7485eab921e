"""Replies to Open WebUI's task prompts (a title, tags, follow-ups), which it sends as if they were questions."""

import json
import re
from textwrap import shorten

_TITLE_CHARACTERS = 50
_WANTED = re.compile(r'\{\s{0,9}"(title|tags|follow_ups|queries|prompt|text)"\s?:')
_ASKED = re.compile(r"^USER: (.{1,500})", re.M)


def reply_to_task(prompt: str) -> str | None:
    """Return the JSON that one of its default task prompts asks for, or None if this is not one."""
    task, found, history = prompt.partition("<chat_history>")
    if not (found and task.lstrip().startswith("### Task:")):
        return None
    key = wanted[1] if (wanted := _WANTED.search(task)) else "text"
    if key == "title" and (asked := _ASKED.search(history)):
        return json.dumps({key: shorten(asked[1], _TITLE_CHARACTERS, placeholder="…")}, ensure_ascii=False)
    return json.dumps({key: [] if key in ("tags", "follow_ups", "queries") else ""})
