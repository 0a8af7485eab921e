"""An append-only stream of an answer that may still be rewritten."""

CORRECTION = "Correction: disregard the text above. The final answer follows."
WITHDRAWN = "Disregard the text above: the answer was not finished."


class Stream:
    """Its deltas add up to the final text, or else ends with a correction and the final text."""

    def __init__(self) -> None:
        self.sent = ""

    def add(self, so_far: str) -> str:
        """Return what is new in `so_far`, or nothing if it does not go on from what was sent."""
        return self._send(so_far.removeprefix(self.sent) if so_far.startswith(self.sent) else "")

    def finish(self, final: str) -> str:
        return self.add(final) if final.startswith(self.sent) else self._send(f"\n\n{CORRECTION}\n\n{final}")

    def _send(self, more: str) -> str:
        self.sent += more
        return more


def is_final_text(final: str, received: str) -> bool:
    """Whether `received` is what a reader got for `final`, at once or in a stream."""
    return received.rpartition(CORRECTION)[2].strip() == final.strip()
