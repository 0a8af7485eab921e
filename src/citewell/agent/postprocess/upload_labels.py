"""Name uploads as such in an answer, with whose they are. An upload can have the name of one of the folder's files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from citewell.agent.answer import Answer
from citewell.agent.messages import one_line, without_marks
from citewell.store.uploads import UPLOADS, directory_of, is_upload, prefix_of
from citewell.store.view import View
from citewell.text import CODE_BLOCK
from citewell.types import Caller

_NOT_THE_FOLDERS = "{} is not one of the folder's files."


def with_uploads_named(
    answer: Answer, view: View, caller: Caller | None, uploaders: Callable[[], Mapping[str, str]]
) -> Answer:
    """Replace uploads' directories and the table names made from them, and add a caveat for someone else's upload."""
    cited = list(dict.fromkeys(each.source for each in answer.citations if is_upload(each.source)))
    if not cited and UPLOADS.strip("./") not in " ".join([answer.text, *answer.caveats]):
        return answer
    own, names = prefix_of(caller), uploaders() if caller is None else {}

    def label(source: str, sheet: str = "") -> str:
        who = "you" if source.startswith(own) else one_line(names.get(directory_of(source), "a colleague"), 60)
        return without_marks(f"{' > '.join(filter(None, [source.rpartition('/')[2], sheet]))} (uploaded by {who})")

    uploads = view.narrowed(path=UPLOADS)
    labels = {source: label(source) for source in (*uploads.sources(), *cited)}
    for table in view.tables():
        if is_upload(table.source) and directory_of(table.source).split("/")[1] in table.name:
            labels[table.name] = label(table.source, table.sheet)
    if not labels:
        return answer
    # Code is left as it can be run.
    pattern = re.compile("|".join([CODE_BLOCK.pattern, *map(re.escape, sorted(labels, key=len, reverse=True))]), re.M)

    def named(text: str) -> str:
        return pattern.sub(lambda found: labels.get(found[0], found[0]), text)

    caveats = list(map(named, answer.caveats))
    others = (labels[source] for source in cited if not source.startswith(own))
    return replace(
        answer,
        text=named(answer.text),
        caveats=caveats + [_NOT_THE_FOLDERS.format(each) for each in others if each not in " ".join(caveats)],
        choices=[replace(choice, label=named(choice.label)) for choice in answer.choices],
    )
