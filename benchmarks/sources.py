"""Sync a site and a bucket, again with nothing changed, and then with their server killed midway.

Run it as `.ci/sources python benchmarks/sources.py`. Both servers are real, on loopback, and count the downloads
themselves. The encoder is the tests' hashing stand-in, so that the time is that of the sync's own work.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from hashed_library import InProcess, hashed_library
from source_servers import Seaweed, Server, Site, sealed

Write = Callable[[dict[str, str]], object]


def measure(
    label: str, server: Server, address: str, files: dict[str, str], write: Write, downloads: Callable[[], int]
) -> bool:
    """Print a row for each step, and return whether nothing was lost and nothing was downloaded twice."""
    kill_at: list[int] = []

    def on_progress(progress) -> None:
        counts_downloads = progress.task == ("Fetching s" if isinstance(server, Site) else "Downloading s")
        if kill_at and counts_downloads and progress.done >= kill_at[0]:
            kill_at.clear()
            server.kill()

    def step(name: str, work: Callable[[], object], *, counted: bool = True):
        before, cpu, clock = downloads(), time.process_time(), time.monotonic()
        report = work()
        cpu, clock = time.process_time() - cpu, time.monotonic() - clock
        count = downloads() - before if counted else None
        row = [label, name, "-" if count is None else count, report.sources, len(report.changed), len(report.removed)]
        print("|", " | ".join(map(str, [*row, library.added_sources()[0].state, f"{cpu:.1f}", f"{clock:.1f}"])), "|")
        return report, count

    def editions() -> list[str]:
        return [library.read(source).split()[0] for source in library.sources()]

    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "folder").mkdir()
        where = Path(scratch, "folder"), Path(scratch, "index")
        with hashed_library(*where, executor=InProcess(), on_progress=on_progress) as library:
            write(files)
            first, _ = step("first sync", lambda: library.add_source("s", address))
            again, idle = step("nothing changed", library.refresh)
            write({path: text.replace("First", "Second") for path, text in files.items()})
            kill_at.append(len(files) // 2)
            killed, _ = step("all edited, server killed midway", library.refresh, counted=False)
            survived = editions()
            server.start()
            _, rest = step("server back", library.refresh)
            return (
                (first.sources, idle, again.version) == (len(files), 0, first.version)
                and 0 < len(killed.changed) < len(files)
                and (survived.count("First") + survived.count("Second"), killed.removed) == (len(files), [])
                and rest == len(files) - len(killed.changed)
                and editions() == ["Second"] * len(files)
            )


def site(directory: Path, pages: int) -> bool:
    """Each page links to four others, so that the crawl is several levels deep."""
    names = ["index.html", *(f"page-{number}.html" for number in range(1, pages))]
    files = {
        name: f"<p>First edition of page {at}.</p><nav>"
        + "".join(f'<a href="{child}">next</a>' for child in names[4 * at + 1 : 4 * at + 5])
        for at, name in enumerate(names)
    }
    seen: list[str] = []
    with Site(directory) as server:
        return measure(
            "site", server, server.url, files, server.write, lambda: seen.extend(server.downloads()) or len(seen)
        )


def bucket(directory: Path, objects: int) -> bool:
    files = {f"part-{at % 10}/note-{at}.md": f"First edition of note {at}." for at in range(objects)}
    with Seaweed(directory) as server:
        write, downloads = (lambda files: server.write("notes", files)), (lambda: server.downloads("notes"))
        return measure("bucket", server, server.address("notes"), files, write, downloads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200)
    parser.add_argument("--objects", type=int, default=1000)
    arguments = parser.parse_args()
    print("| Source | Step | Downloads | Files held | Changed | Removed | State | CPU seconds | Seconds |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(sealed(Path(scratch)))
        passed = [site(Path(scratch, "site"), arguments.pages), bucket(Path(scratch, "bucket"), arguments.objects)]
    sys.exit(None if all(passed) else "Something was lost, or was downloaded twice.")


if __name__ == "__main__":
    main()
