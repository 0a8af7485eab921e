"""Which documents no longer hold: those that say so, and those of which the view has a later edition."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from citewell.ingest.editions import RETIRED, Edition
from citewell.ingest.facets import MAY_BE_RETIRED, OPENING, editions_of, families_of, successor_facet
from citewell.ingest.text.links import resolve
from citewell.models import Models
from citewell.models.heads import LinearHead
from citewell.quantities.dates import Period
from citewell.search.query import name_runs
from citewell.store.uploads import is_upload
from citewell.store.view import View
from citewell.text import name_key, sentences, terms, words
from citewell.types import Passage

_MOST_EDITIONS, _LONGEST_SERIES = 50, 6
_NOTICE = LinearHead("citewell.search", "notices.npz")
SURE_NOTICE = 0.8
_STATUS = "|".join(sorted(RETIRED))
_FIELD = re.compile(
    rf"\W*(?:(?:status\W+)?(?:{_STATUS})(?:\W+(?:true|yes))?\W*|(?:{_STATUS})[ _-]by\W{{0,2}}:.*)", re.IGNORECASE
)
_TAGGED = re.compile(rf"[(\[](?:{_STATUS})[)\]]|^(?:{_STATUS}) ?[:–—]|[-–—:] (?:{_STATUS})$", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.\w{2,4}\b")


class Superseded(NamedTuple):
    """Why a document may no longer hold."""

    source: str
    marked: bool
    """Whether it says so itself."""
    successor: str | None
    """The source that takes its place, if the view has one."""
    only_by_date: bool = False
    """Whether the successor only has a later date, as the next in a series of reports has too."""

    def __str__(self) -> str:
        if self.only_by_date and not self.marked:
            return f"{self.source} has a later edition, {self.successor}, which may replace it."
        if not self.marked:
            return f"{self.source} has been replaced by {self.successor}, so it may be out of date."
        instead = f" See {self.successor}." if self.successor else ""
        return f"{self.source} is marked as deprecated, so it may be out of date.{instead}"


def superseded(view: View, passages: Iterable[Passage], models: Models) -> dict[str, Superseded]:
    """Return, by source, those of the passages' documents that are superseded as far as `view` shows."""
    own = {passage.source: passage for passage in passages if passage.record is None and not passage.document}
    facets = [facet for passage in own.values() for facet in (*families_of(passage), *_successor_facets(passage))]
    counts = view.frequencies([MAY_BE_RETIRED, *facets]) if own else {}
    found = {}
    for source, passage in own.items():
        opening = view.in_source(source, limit=1) if counts[MAY_BE_RETIRED] else []
        notice = _notice(opening[0], models) if opening else None
        successor = (_named_in(notice, opening[0], view) if notice else None) or _declared_successor(
            passage, view, counts
        )
        later = None if successor else _latest_edition(passage, view, counts)
        if notice is not None or successor or later:
            found[source] = Superseded(source, notice is not None, *(later or (successor,)))
    return found


def _notice(opening: Passage, models: Models) -> str | None:
    """Return the lines in which a document retires itself: none if only its title or folder does, or else None."""
    text = opening.text[:OPENING]
    if fields := [line for line in text.splitlines() if _FIELD.fullmatch(line)]:
        return "\n".join(fields)
    opening_sentences = [text[start:end] for start, end in sentences(text)]
    for at, sentence in enumerate(opening_sentences):
        if not RETIRED.isdisjoint(words(sentence)):
            vector = models.default_encoder.embed_phrases([sentence])
            if _NOTICE.chances(vector)["notice"][0] >= SURE_NOTICE:
                return " ".join(opening_sentences[at : at + 2])
    in_folder = not (RETIRED - {"archived"}).isdisjoint(map(name_key, opening.folders))
    return "" if in_folder or _TAGGED.search(opening.title) else None


def _named_in(notice: str, opening: Passage, view: View) -> str | None:
    """Return the source that a notice points to by its path or its title, or else the opening's only link."""
    source = opening.source
    written = [*_FILE_NAME.findall(notice), *(line.partition(":")[2].strip() for line in notice.splitlines())]
    paths = [path for name in written if name for path in (resolve(name, source), name)]
    keys = view.by_names(name_runs(name_key(notice)), k=1)
    named = view.passages([keys[name][0] for name in sorted(keys, key=len, reverse=True)])
    titled = [one.source for one in named if one.number == 1 and name_key(one.title) in keys]
    linked = [link.partition("#")[0] for link in opening.links] if len(opening.links) == 1 else []
    others = (path for path in (*paths, *linked, *titled) if path and path != source)
    return next((path for path in others if view.in_source(path, limit=1)), None)


def _successor_facets(passage: Passage) -> list[str]:
    path = PurePosixPath(passage.source)
    return [successor_facet(name) for name in (path.name, path.stem, passage.title) if name]


def _declared_successor(passage: Passage, view: View, counts: dict[str, int]) -> str | None:
    """Return a source that says that it replaces this one. A bare name means a file in the same folder."""
    folders = editions_of(passage)[0].family[:-1]
    for other in _first_passages(view, passage, [facet for facet in _successor_facets(passage) if counts[facet]]):
        by_path = passage.folders and passage.source in other.text
        if (by_path or editions_of(other)[0].family[:-1] == folders) and other.source != passage.source:
            return other.source
    return None


def _latest_edition(passage: Passage, view: View, counts: dict[str, int]) -> tuple[str, bool] | None:
    """Return the source of the latest edition if it is later than this one, and whether only its date says so."""
    for facet in (facet for facet in families_of(passage) if counts[facet] > 1):
        latest, only_by_date = passage, False
        for other in (other for other in _first_passages(view, passage, [facet]) if _named_alike(other, passage)):
            by_label = _compare(label_of(other), label_of(latest))
            by_date = 0 if by_label or counts[facet] > _LONGEST_SERIES else _by_date(other, latest, view)
            if by_label > 0 or by_date > 0:
                latest = other
                only_by_date = _compare(label_of(other), label_of(passage)) <= 0
        if latest is not passage:
            return latest.source, only_by_date
    return None


def _first_passages(view: View, passage: Passage, facets: list[str]) -> Iterator[Passage]:
    """Yield the first passages with any of `facets`. Nothing that a caller uploads replaces a file of the folder."""
    found = view.by_keywords(dict.fromkeys(facets, 1.0), k=_MOST_EDITIONS) if facets else []
    for other in sorted(view.passages([key for key, _ in found]), key=lambda other: other.source):
        if is_upload(other.source) == is_upload(passage.source):
            yield other


def _named_alike(one: Passage, other: Passage) -> bool:
    """Whether a file name only adds to the other. Two clients' contracts may share a folder and a title."""
    ours, theirs = (
        set(terms(path.family[-1])) - set(terms(title.family[-1])) for path, title in map(editions_of, (one, other))
    )
    return ours <= theirs or theirs <= ours


def label_of(passage: Passage) -> Edition:
    """Return what its document's path says of its edition, with its title for what the path leaves out."""
    by_path, by_title = editions_of(passage)
    periods, version = by_path.periods or by_title.periods, by_path.version or by_title.version
    return Edition(by_path.family, periods, version, by_path.stage or by_title.stage)


def _compare(one: Edition, other: Edition) -> int:
    """Return which is later by stage and version, as a sign. An edition with no version is the first."""
    if one.periods != other.periods and one.periods and other.periods:
        return 0  # The second version of one year's report replaces no other year's.
    ours, theirs = ((each.stage >= 0, each.version or (1,), each.stage) for each in (one, other))
    return (ours > theirs) - (ours < theirs)


def _by_date(one: Passage, other: Passage, view: View) -> int:
    """Return which is later, as a sign. Only a date in a name sets apart two files that merely share a title."""
    labels = label_of(one), label_of(other)
    if not all(label.family[-1] for label in labels) or labels[0].stage < labels[1].stage:
        return 0  # A file that is named by its date alone is an entry in a log.
    ours, theirs = (_in_order(label.periods) for label in labels)
    if not (ours or theirs) and one.source.endswith(PurePosixPath(other.source).suffix):
        ours, theirs = (tuple(map(int, (view.date(each) or "0").split("-"))) for each in (one, other))
    return (ours > theirs) - (ours < theirs) if any(ours) and any(theirs) else 0


def _in_order(periods: Iterable[Period]) -> tuple[int, ...]:
    latest = dict(sorted(periods))
    return tuple(latest.get(unit, 0) for unit in ("year", "quarter", "month", "day")) if "year" in latest else ()
