"""An added source, as the settings record it."""

from pathlib import Path
from typing import NamedTuple

MIRRORS = "citewell-sources"
"""The directory in a store's `home` that has a copy of each remote source."""
NO_FOLDER = "citewell-library"
"""The empty directory in an index that stands for the folder of a library without one."""
LOCAL = "local"


class Mount(NamedTuple):
    """A source whose files appear as `name/...`. Its address holds no credentials."""

    name: str
    id: str
    """New each time that it is added, so that nothing of an earlier source of this name is taken for its own."""
    kind: str
    address: str
    every: int = 0
    """Seconds between refreshes."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    max_files: int = 0
    max_megabytes: int = 0
    private: bool = False
    """Whether the owner named a site that is not on the public internet."""
    removed: bool = False
    """Whether it only waits for a sync to take its files out."""

    def mirror(self, home: Path) -> Path:
        return home / MIRRORS / self.id

    def root(self, home: Path) -> Path:
        """Return the folder, or the one file, that a sync reads."""
        return Path(self.address) if self.kind == LOCAL else self.mirror(home) / "files"

    def whole_mark(self, home: Path) -> Path:
        """Return a file that exists once the mirror has been whole, so that what it lacks is known to be gone.

        It lists, as JSON, the paths of which that is not known.
        """
        return self.mirror(home) / "whole"
