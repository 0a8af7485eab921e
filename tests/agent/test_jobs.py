"""A job brings its own planner, and shares the loop, the gate and the stored runs."""

from dataclasses import dataclass

from hashed_library import InProcess, hashed_library

from citewell.agent.planners.jobs import Job, Setup
from citewell.agent.protocol import Call, Draft, UseTools
from citewell.agent.tools.documents import READ, Read
from citewell.library import service_of


@dataclass(frozen=True)
class Recite(Job):
    name = "recite"
    source: str

    @property
    def question(self):
        return f"Recite {self.source}"

    def set_up(self, context):
        return Setup(self, [Read(context.views.searched)])

    def next(self, state):
        if not state.observations:
            return UseTools((Call(READ, {"id": self.source}),))
        (piece,) = state.evidence.values()
        return Draft(f'The fee is $99 [{piece.id}].\n\n"{piece.text}" [{piece.id}]', long_form=True)


def test_a_job_passes_the_gate_and_is_stored(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/fees.txt").write_text("The fee is $40 a month.")
    with hashed_library(tmp_path / "docs", tmp_path / "index", executor=InProcess()) as library:
        library.sync()
        run = service_of(library).chat(record=True).turn(Recite("fees.txt"))
        stored = library.runs.get(run.id)
    assert stored.answer.text == '"The fee is $40 a month." [1]'
    assert (stored.question, stored.job) == ("Recite fees.txt", {"name": "recite", "arguments": {"source": "fees.txt"}})
