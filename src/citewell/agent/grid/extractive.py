"""The built-in models as the reader of cells."""

from collections.abc import Sequence

from citewell.agent.builtin.findings import finding_of
from citewell.agent.builtin.headlines import locate
from citewell.agent.builtin.reading import Reader
from citewell.agent.grid.cells import Cell
from citewell.agent.grid.documents import Document, hashed
from citewell.agent.tools.base import Evidence
from citewell.agent.trace import Trace
from citewell.models import Models
from citewell.store.view import View


class ExtractiveReader:
    passages = 2
    min_confidence = 0.1

    def __init__(self, models: Models, view: View) -> None:
        self.name = hashed([name for _, name, _ in models.status()])
        self._models, self._view = models, view

    def query(self, question: str) -> str:
        return question

    def read(
        self, question: str, found: Sequence[Evidence], document: Document, trace: Trace, seconds: float
    ) -> Cell | None:
        reader = Reader(question, document.alone_in(self._view), self._models)
        if not (candidates := reader.each(found)):
            return None
        finding = finding_of(candidates, reader, self._models, brief=True)
        excerpt, short = finding.excerpts[0], finding.short
        place = short and locate(short, excerpt.evidence.text[excerpt.start : excerpt.end])
        span = (excerpt.start + place[0], excerpt.start + place[1]) if place else None
        said = short if short in ("yes", "no") else span
        return Cell.at(excerpt.evidence, document, (excerpt.start, excerpt.end), said, finding.confidence)
