"""The wire format of server-sent events."""

from citewell.server.replies import to_json

HEARTBEAT, HEARTBEAT_SECONDS = ": working\n\n", 10


def event(name: str, data: object) -> str:
    return f"event: {name}\ndata: {to_json(data)}\n\n"
