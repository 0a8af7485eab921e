from pathlib import Path

import pytest
from internals import view_of

from citewell import Caller, Library
from citewell.semantic.glossary import glossary_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "analyst"


@pytest.fixture(scope="session")
def example(tmp_path_factory, _no_user_settings):
    with Library.open(EXAMPLE, index=tmp_path_factory.mktemp("example") / "index") as library:
        yield library


@pytest.fixture(scope="module")
def glossaries(tmp_path_factory, _no_user_settings):
    """Index some files once, and return the glossary of a table as it is with any one of several further pages."""
    opened = []

    def index(files, pages):
        folder, groups = tmp_path_factory.mktemp("pages"), {page: f"page{at}" for at, page in enumerate(pages)}
        access = "[access]\n" + "".join(f'"{group}.md" = ["{group}"]\n' for group in groups.values())
        written = files | {f"{group}.md": page for page, group in groups.items()} | {"citewell.toml": access}
        for name, text in written.items():
            (folder / name).write_text(text)
        opened.append(library := Library.open(folder, index=tmp_path_factory.mktemp("index") / "index"))

        def glossary(page, table="orders"):
            view = view_of(library, Caller("ann", [groups[page]] if page else []))
            return glossary_of(view, next(each for each in view.tables() if each.name == table))

        return glossary

    yield index
    for library in opened:
        library.close()
