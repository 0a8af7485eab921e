"""A real server on loopback, in a thread of the test's process."""

import json
import threading
import time
from contextlib import contextmanager

from citewell.server import create_app
from citewell.server import listener as listening


@contextmanager
def running(app):
    """Yield the address at which `app` is served."""
    server = listening.server_for(app)
    with listening.bind("127.0.0.1", 0) as listener:
        address = listening.address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            until(lambda: server.started or not thread.is_alive())
            assert server.started
            yield address
        finally:
            server.should_exit = True
            thread.join(60)


def served(library, *, watch=False, **options):
    return running(create_app(library, watch=watch, **options))


def until(condition, seconds=60):
    """Return the first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return value


def events(text):
    """Return the names and data of server-sent events."""
    blocks = (block.split("\n") for block in text.split("\n\n") if block.startswith("event: "))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]
