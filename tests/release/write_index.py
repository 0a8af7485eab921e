"""Write index.zip: a small index as a release leaves it, which every later release must open.

    mkdir /tmp/release && git archive 4611857 | tar -x -C /tmp/release
    python -m venv /tmp/release/.venv && /tmp/release/.venv/bin/pip install /tmp/release
    /tmp/release/.venv/bin/python tests/release/write_index.py tests/release/index.zip

Never write it again with newer code. For a later release, add another file beside it.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from citewell import Caller, Library
from citewell.testing import ScriptedModel, answer, call, search

FOLDER = "/srv/citewell-release/handbook"
"""What the index says that its folder is."""
SAM = Caller("sam", ["staff"])
SETTINGS = """\
[access]
"hr/**" = ["hr"]

[collections.policies]
paths = ["leave.md"]
about = "Time off"

[definitions.takings]
table = "sales"
column = "amount"
aggregate = "sum"
"""
VERSIONS = [
    {
        "citewell.toml": SETTINGS,
        "leave.md": "# Leave\n\nYou can carry over 5 days of vacation.\n",
        "parking.md": "# Parking\n\nThe garage closes at midnight.\n",
        "hr/pay.md": "# Pay\n\nThe bonus pool is 40,000 euros.\n",
        "sales.csv": "region,amount,access\nnorth,10,staff\nsouth,32,hr\n",
    },
    {"leave.md": "# Leave\n\nYou can carry over 8 days of vacation.\n", "parking.md": None},
    {"sales.csv": "region,amount,access\nnorth,10,staff\nsouth,32,hr\nwest,7,staff\n"},
]


def write(folder, home):
    """Index each version in turn, and return what a user would have kept."""
    (folder / "hr").mkdir(parents=True)
    with Library.open(folder, index=home, sync=False) as library:
        for files in VERSIONS:
            for source, text in files.items():
                (folder / source).unlink() if text is None else (folder / source).write_text(text)
            library.sync()
        upload = library.upload("notes.md", b"# Notes\n\nMy locker is number 114.\n", caller=SAM)
        model = ScriptedModel(
            search("carry over vacation"),
            answer("You can carry over 8 days of vacation [1]."),
            call("sql", query="SELECT sum(amount) AS amount FROM sales"),
            answer("The total amount is 17 [sql#1]."),
        )
        chat = library.chat(model=model, strategy="agent", caller=SAM)
        answers = [chat.ask("How much vacation can I carry over?"), chat.ask("What is the total amount of sales?")]
        assert not any(each.abstained for each in answers), answers
        library.tokens.add("gone")
        library.tokens.revoke("gone")
        token = library.tokens.add("sam", groups=["staff"])
        return {"token": token, "upload": upload, "conversation": chat.id, "runs": [each.run_id for each in answers]}


def point_at(home, folder):
    """Change the one path that an index holds."""
    with closing(sqlite3.connect(home / "citewell.db", isolation_level=None)) as catalog:
        catalog.execute("UPDATE catalog SET folder = ?", [json.dumps(str(folder))])
        catalog.execute("VACUUM")


def main(target):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        kept = write(scratch / "handbook", scratch / "index")
        (scratch / "kept.json").write_text(json.dumps(kept))
        point_at(scratch / "index", FOLDER)
        files = sorted(path for path in scratch.rglob("*") if path.is_file())
        for private in (scratch, Path.home(), Path(sys.prefix), Path.cwd()):
            assert not any(f"{private}/".encode() in path.read_bytes() for path in files), private
        with zipfile.ZipFile(scratch / "index.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            for path in files:
                archive.write(path, path.relative_to(scratch))
        shutil.copyfile(scratch / "index.zip", target)


if __name__ == "__main__":
    main(sys.argv[1])
