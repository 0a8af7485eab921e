"""What an answer says of added sources: the address of each cited web page, and which could not be refreshed."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial

from citewell.agent.answer import Answer
from citewell.agent.types import Citation
from citewell.store import Store
from citewell.store.mounts import LOCAL
from citewell.store.sources import fetched, links, mounts

_BEHIND = "{} could not be refreshed{}, so this may be out of date."


def with_origins(store: Store, answer: Answer) -> Answer:
    """It speaks only of what the answer cites, which the caller may see."""
    added = {name: mount for name, mount in mounts(store).items() if mount.kind != LOCAL} if answer.citations else {}
    pages, refreshes = cache(partial(links, store)), cache(partial(fetched, store))
    caveats = []

    def traced(citation: Citation) -> Citation:
        name, _, path = citation.source.partition("/")
        if citation.kind not in ("passage", "query") or name not in added:
            return citation
        last = refreshes(added[name])
        if last.failed:
            since = f" since {datetime.fromtimestamp(last.refreshed, UTC):%Y-%m-%d}" if last.refreshed else ""
            caveats.append(_BEHIND.format(name, since))
        elif any(f"{path}/".startswith(f"{each}/") for each in last.behind):
            caveats.append(_BEHIND.format(citation.source, ""))
        return replace(citation, url=citation.url or pages(added[name]).get(path))

    citations = list(map(traced, answer.citations))
    return replace(answer, citations=citations, caveats=list(dict.fromkeys([*answer.caveats, *caveats])))
