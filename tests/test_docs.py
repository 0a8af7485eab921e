"""The manual's examples run and print what it shows, its links lead somewhere, and its reference is up to date."""

import re
import runpy
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
GENERATED = [ROOT / "docs" / "reference" / name for name in ("python.md", "commands.md")]
BLOCK = re.compile(r"^( *)```(?P<kind>\w*)\n(?P<code>.*?)\n\1```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?:scripts/)?citewell (.*)\n?((?:(?!\$ ).*\n?)*)", re.MULTILINE)


def name(page):
    return page.relative_to(ROOT).as_posix()


def text(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    blocks = [] if page in GENERATED else BLOCK.finditer(text(page))
    return [(each["kind"], textwrap.dedent(each["code"])) for each in blocks if each["kind"] in ("python", "console")]


def shows(output, line):
    pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in line.split("..."))
    return re.search(pattern, " ".join(output.split()))


def links(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text(page)))
    found = re.findall(r"""(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)""", prose)
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text(page)), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=name)
def test_the_examples_do_what_the_page_says(page, run, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for kind, code in examples(page):
        if kind == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for arguments, shown in COMMAND.findall(code):
            status, output, errors = run(*shlex.split(arguments))
            assert status == 0, errors
            for line in shown.splitlines():
                assert shows(output + errors, line), f"citewell {arguments}\n{output}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "examples" / "README.md"], ids=name)
def test_every_link_leads_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {target for target, _ in links(README)}


def test_every_page_that_another_file_names_exists():
    files = [*ROOT.glob("*.toml"), *ROOT.glob("*.yaml"), ROOT / "Dockerfile"]
    for folder in ("src", "benchmarks", "examples"):
        files += [file for suffix in ("py", "yaml", "txt") for file in (ROOT / folder).rglob(f"*.{suffix}")]
    named = {path for file in files for path in re.findall(r"(?<![\w/])docs/[\w/-]+\.md", text(file))}
    assert named and named <= set(map(name, PAGES))


def test_the_messages_that_troubleshooting_quotes_are_in_the_source():
    source = " ".join(map(text, (ROOT / "src").rglob("*.py")))
    tables = re.findall(r"^\| Message .*?\n\n", text(ROOT / "docs" / "troubleshooting.md"), re.MULTILINE | re.DOTALL)
    quoted = re.findall(r"^\| `+(.*?)`+ \|", "".join(tables), re.MULTILINE)
    pieces = [piece.strip() for message in quoted for piece in message.split("...")]
    assert pieces and [piece for piece in pieces if piece not in source] == []


def test_the_generated_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))["pages"]()
    stale = [name(page) for page in GENERATED if text(page) != written[page]]
    assert not stale, "Run `python scripts/write_reference.py`."
