"""Prometheus metrics. No label holds a name, a query or a path that a client chose."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from citewell.server.queues import WorkQueues

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)


class Metrics:
    def __init__(self, queues: WorkQueues) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Histogram(
            "citewell_request_seconds",
            "The time from a request to the end of its reply.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._answers = Counter("citewell_answers", "Runs, by how they stopped.", ["stop"], registry=registry)
        self._refusals = Counter("citewell_refusals", "Questions that were refused.", registry=registry)
        self._searches = Counter("citewell_searches", "Searches that clients asked for.", registry=registry)
        self._empty = Counter("citewell_empty_searches", "Those that found nothing.", registry=registry)
        queued = Gauge("citewell_queued", "Work that is waiting or running.", ["lane"], registry=registry)
        for queue in queues:
            queued.labels(queue.name).set_function(lambda queue=queue: queue.depth)  # type: ignore[misc]

    def request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, str(status)).observe(seconds)

    def search(self, hits: int) -> None:
        self._searches.inc()
        self._empty.inc(not hits)

    def answer(self, stop: str, abstained: bool) -> None:
        self._answers.labels(stop).inc()
        self._refusals.inc(abstained and stop not in ("model_error", "cancelled"))
