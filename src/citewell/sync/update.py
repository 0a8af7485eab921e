"""Change detection: which files must be parsed again, and what is written for each."""

from collections.abc import Callable, Iterator, Set
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Literal

from citewell.ingest import READER_VERSION, ocr_available, refusal
from citewell.progress import OnProgress, Progress
from citewell.store.digests import digest_of
from citewell.store.protocol import EncoderRecord, FileState
from citewell.store.uploads import is_upload
from citewell.sync.batches import Batches
from citewell.sync.inherited_access import newly_unreadable_member
from citewell.sync.jobs import Failed, Outcome, ParsedFile, ParseJob
from citewell.sync.walk import FileEntry, Listing, dependencies_in
from citewell.sync.workers import Executor
from citewell.text import STOP_WORDS, name_key

if TYPE_CHECKING:
    from citewell.models.protocols import Encoder

UNSEEN = "the walk could not look at it"
"""The problem of a file in a place that the listing itself reports as skipped."""
OUTLINE = -READER_VERSION
"""In `FileState.reader`, for a file whose tables are stored but not yet the passages of their rows."""
Outlines = Literal["make", "keep", "replace"]
_LARGE_BYTES = 200_000
_MANY_PIECES = 8
"""Storing a file of this many pieces reports progress of its own."""


class Update:
    """Writes what is new or changed in a listing, and records each write in `files`."""

    def __init__(
        self,
        listing: Listing,
        files: dict[str, FileState],
        encoder: "Encoder",
        batches: Batches,
        on_progress: OnProgress,
        *,
        outlines: Outlines = "replace",
        question: str = "",
        postponed: Set[str] = frozenset(),
    ) -> None:
        self._outlines, self._question_words = outlines, set(name_key(question).split()) - STOP_WORDS
        self._listing, self._files, self._encoder = listing, files, encoder
        self._batches, self._on_progress = batches, on_progress
        self._ocr = ocr_available()
        self._reading: dict[str, FileState] = {}
        to_check = (source for source, entry in listing.files.items() if not self._is_unchanged(source, entry))
        self._postponed = postponed - files.keys()
        self._to_check = sorted(set(to_check) - self._postponed, key=self._priority)
        self._rereading = {source for source in self._to_check if self._has_changed(source)}
        self._done = 0

    def run(self, executor: Executor, stop: Callable[[], bool] = lambda: False) -> bool:
        """Return whether it got to the end. It stops only after a file, and not before each changed one is read."""
        with closing(executor.run(self._warming_up(executor, self._jobs()))) as outcomes:
            for ready in outcomes:
                if ready is None:
                    self._on_progress(Progress("Indexing", self._done, len(self._to_check), "files"))
                    self._batches.flush_while_waiting()
                    continue
                job, outcome = ready
                if isinstance(outcome, ParsedFile) and not is_upload(job.source):
                    with suppress(FileNotFoundError):  # Before it is confirmed, which then vouches for the copy too.
                        self._batches.keep_original(self._reading[job.source].digest, job.path)
                self._apply(*self._confirmed(job, outcome))
                if not self._rereading and stop():
                    break
        self._mark_unseen()
        self._batches.flush()
        if self._to_check:
            self._on_progress(Progress("Indexing", self._done, self._done, "files"))
        return self._done == len(self._to_check) and not self._postponed

    def _priority(self, source: str) -> tuple[bool, int, int, str]:
        """Changed files go first, since they may be closed now; then those that the question names; large ones last."""
        size = self._listing.files[source].size
        return not self._has_changed(source), -self._name_overlap(source), size if size > _LARGE_BYTES else 0, source

    def _name_overlap(self, source: str) -> int:
        """Return how much of a path is in the question. Names run words together, and a year alone names nothing."""
        path = name_key(source) if self._question_words else ""
        found = [word for word in self._question_words if len(word) > 2 and word in path]
        return sum(map(len, found)) if any(map(str.isalpha, found)) else 0

    def _has_changed(self, source: str) -> bool:
        known = self._files.get(source)
        return known is not None and not (known.reader == OUTLINE and self._outlines == "replace")

    def _warming_up(self, executor: Executor, jobs: Iterator[ParseJob]) -> Iterator[ParseJob]:
        """Yield the jobs, and load the encoder while the first file is parsed."""
        if first := next(jobs, None):
            yield first
            executor.prepare(self._encoder)
            yield from jobs

    def _mark_unseen(self) -> None:
        """Let readers know that such a file's content may be out of date, and have it read when it is back."""
        for source in self._files.keys() - self._listing.files.keys() if self._listing.unknown else ():
            if not self._files[source].problem and self._listing.may_hold(source):
                self._files[source] = self._files[source]._replace(problem=UNSEEN, digest="", settled=False)
                self._batches.add(None, self._files[source])

    def _is_unchanged(self, source: str, entry: FileEntry) -> bool:
        known = self._files.get(source)
        if known is None or not known.settled or known.signature != entry.signature or self._outdated(known):
            return False
        # An earlier release may have refused, unopened, a format that this one reads.
        return bool(known.digest or _refusal(source, entry))

    def _outdated(self, known: FileState) -> bool:
        """Whether reading the same bytes again could give more than it did."""
        current = known.reader == READER_VERSION or (known.reader == OUTLINE and self._outlines != "replace")
        return not current or (self._ocr > known.ocr and bool(known.problem or known.warnings))

    def _jobs(self) -> Iterator[ParseJob]:
        """Yield the files that must be parsed, and record the others on the way."""
        for source in self._to_check:
            entry, known = self._listing.files[source], self._files.get(source)
            content = known.content if known else None
            file = FileState(source, entry.signature, entry.settled, "", READER_VERSION, self._ocr, content, None, ())
            if reason := _refusal(source, entry):
                self._apply(file, Failed(reason))
                continue
            try:
                path, settled = self._listing.fetch(source)
                with path.open("rb") as opened:
                    file = file._replace(settled=settled, digest=digest_of(opened, entry.target))
            except OSError as error:
                self._apply(file._replace(settled=False), Failed(f"it cannot be opened: {error.strerror}"))
                continue
            if known and self._can_reuse(known, file):
                self._record(known._replace(signature=file.signature, settled=file.settled))
            else:
                self._reading[source] = file
                room = EncoderRecord.of(self._encoder), self._encoder.tokenizer_file, self._encoder.max_tokens
                yield ParseJob(
                    path,
                    source,
                    entry.target,
                    entry.size,
                    *room,
                    self._batches.table_directory,
                    self._outlines == "make",
                )

    def _can_reuse(self, known: FileState, file: FileState) -> bool:
        """Whether the last parse is still valid. Touching a file that failed asks for another try."""
        touched = known.signature != file.signature
        same = known.digest == file.digest and dependencies_in(known.signature) == dependencies_in(file.signature)
        return same and not self._outdated(known) and not (known.problem and touched)

    def _confirmed(self, job: ParseJob, outcome: Outcome) -> tuple[FileState, Outcome]:
        """Return what to record. A file that has changed since the walk is read again by the next sync."""
        file = self._reading.pop(job.source)
        if self._listing.still_has(job.path, file.signature):
            return file, outcome
        if self._listing.is_diverted(job.path):  # What was read may be a closed file, or one outside the folder.
            outcome = Failed("it became a link during the sync; index again")
        return file._replace(digest="", settled=False), outcome

    def _apply(self, file: FileState, outcome: Outcome) -> None:
        if isinstance(outcome, ParsedFile) and file.content and not is_upload(file.source):
            # Taken as deleted, such a member would stay open in old versions. So its archive fails, and is closed.
            before = self._files[file.source].warnings
            if reason := newly_unreadable_member(before, outcome.warnings):
                file, outcome = file._replace(warnings=before), Failed(reason)
        if isinstance(outcome, ParsedFile) and outcome.outline:
            file = file._replace(reader=OUTLINE)
        if isinstance(outcome, Failed):
            self._record(file._replace(problem=outcome.reason, content=None if outcome.final else file.content))
        elif outcome.content == file.content:
            self._record(file._replace(warnings=outcome.warnings))
        else:
            self._write(file._replace(content=outcome.content, warnings=outcome.warnings), outcome)

    def _write(self, file: FileState, read: ParsedFile) -> None:
        self._advance(file)
        task, slow = ("Embedding a large file", 2) if self._batches.embeds else ("Storing a large file", _MANY_PIECES)
        for piece in read.pieces():
            self._batches.add(piece, file if piece.last else None)
            if len(read.packed) >= slow:
                done = piece.position + len(piece.passages)
                self._on_progress(Progress(task, done, piece.revision.passages, "passages"))
        self._files[file.source] = file

    def _record(self, file: FileState) -> None:
        self._advance(file)
        if file != self._files.get(file.source):
            self._batches.add(None, file)
            self._files[file.source] = file

    def _advance(self, file: FileState) -> None:
        self._on_progress(Progress("Indexing", self._done, len(self._to_check), "files"))
        self._done += 1
        self._rereading.discard(file.source)


def large_files_not_named(listing: Listing, question: str) -> set[str]:
    """Return the other large files, if the path of one has a word that begins with a proper name in the question."""
    capitalised = name_key(" ".join(word for word in question.split() if word[0].isupper())).split()
    names = [f" {name}" for name in capitalised if len(name) > 2 and name.isalpha() and name not in STOP_WORDS]
    large = {source for source, entry in listing.files.items() if entry.size > _LARGE_BYTES}
    named = {source for source in large if any(map(f" {name_key(source.rpartition('.')[0])}".__contains__, names))}
    return large - named if named else set()


def _refusal(source: str, entry: FileEntry) -> str | None:
    return refusal(source, entry.size) or entry.obstacle
