"""Which module reads which kind of file. Each has `read(file) -> Iterable[Draft]`, and is imported when first used."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath

from citewell.ingest import limits
from citewell.ingest.blocks import ACCESS_UNKNOWN, File, ParsedDocument, Unreadable, too_deep
from citewell.ingest.text.metadata import mentions_access

_EXTENSIONS = {
    "markdown": "md markdown mdx mdown mkd qmd rmd",
    "plain": "txt text adoc asciidoc org",
    "rst": "rst rest",
    "html": "html htm xhtml",
    "yaml_records": "yaml yml",
    "source": """log py pyi js mjs cjs jsx ts tsx vue svelte java kt kts scala groovy gradle c h cc cpp cxx hpp cs fs vb
        go rs rb php swift m mm dart lua pl pm r jl ex exs erl hs ml clj zig sh bash zsh fish ps1 bat cmd sql graphql
        proto css scss less xml toml ini cfg conf properties tf hcl cmake mk tex bib diff patch ics vcf""",
    "json_records": "json jsonl ndjson jsonc",
    "notebook": "ipynb",
    "pdf": "pdf",
    "word": "docx docm dotx doc odt rtf odp ppt",
    "slides": "pptx pptm ppsx",
    "epub": "epub",
    "mail": "eml",
    "mailbox": "mbox mbx",
    "outlook": "msg",
    "web_archive": "mht mhtml webarchive",
    "subtitles": "srt vtt",
    "archive": "zip",
    "sheets": "csv tsv tab psv xlsx xlsm xlsb xls ods",
    "parquet": "parquet",
    "database": "sqlite sqlite3 db duckdb ddb",
    "image": "png jpg jpeg tif tiff bmp gif webp",
}
_BARE_NAMES = {
    "plain": "readme license licence copying notice changelog changes authors contributing install todo",
    "source": "makefile dockerfile jenkinsfile gemfile",
    "mailbox": "mbox",
}
_BY_SUFFIX = {f".{suffix}": module for module, listed in _EXTENSIONS.items() for suffix in listed.split()}
_BY_NAME = {name: module for module, listed in _BARE_NAMES.items() for name in listed.split()}
_DATABASES = tuple(suffix for suffix, module in _BY_SUFFIX.items() if module == "database")
_ALL_TEXT = ("markdown", "plain", "rst", "html", "yaml_records", "source", "subtitles")
_MAY_NAME_READERS = (*_ALL_TEXT, "json_records", "notebook")
# Code and data have no front matter of their own, and a rule of dashes in them is no sign of one without a field.
_CODE_AND_DATA = ("source", "sheets", "json_records", "subtitles")
_FRONT_MATTER = re.compile(
    rb"[\s\xef\xbb\xbf\xff\xfe]*+(?:---|\+\+\+)(?:yaml|toml)?[ \t]*[\r\n]"
    rb"(?:\s|#[^\r\n]*+)*+[\"']?\w[\w -]*[\"']? ?[:=\[]"
)
_MIME = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?=[\w-]+:)(?:[^\r\n]++\r?\n)*?(?:MIME-Version|Content-Type|Subject):", re.IGNORECASE
)


def refusal(source: str, size: int) -> str | None:
    """Return the reason to skip a file without opening it, or None."""
    module = _module(source)
    if module is None:
        suffix = PurePosixPath(source).suffix.lower()
        cause = f"{suffix} files are not read" if suffix else "its name has no extension to tell its format by"
        return f"{cause}; save it in a format that is, such as PDF, DOCX or text"
    smaller = dict.fromkeys(_ALL_TEXT, limits.TEXT_BYTES) | {"json_records": limits.JSON_BYTES}
    limit = smaller.get(module, limits.FILE_BYTES)
    if size > limit:
        return f"it is larger than the limit of {limit // limits.MEGABYTE} MB for its format; split it"
    return None


def is_database(name: str) -> bool:
    return name.lower().endswith(_DATABASES)


def is_archive(name: str) -> bool:
    return _module(name) == "archive"


def is_container(name: str) -> bool:
    """Whether it is an archive or a mailbox, which holds more than is read: hidden files, secrets, deleted mail."""
    return _module(name) in ("archive", "mailbox")


def is_picture(name: str) -> bool:
    return _module(name) == "image"


def is_mime(data: bytes) -> bool:
    """Whether it opens with the headers of a message or of a web archive."""
    return _MIME.match(data[:16_384]) is not None


def read(file: File) -> list[ParsedDocument]:
    """Read a file as its name says. Raises nothing but `Unreadable`."""
    if reason := refusal(file.name, len(file.data)):
        raise Unreadable(reason)
    if not file.data:
        raise Unreadable("it is empty", empty=True)
    module = str(_module(file.name))
    try:
        if module in _CODE_AND_DATA and _FRONT_MATTER.match(file.data[:4096].replace(b"\0", b"")):
            return _under_front_matter(module, file)
        return read_as(module, file)
    except Unreadable as error:
        in_doubt = module in _MAY_NAME_READERS and not error.empty and ACCESS_UNKNOWN not in error.reason
        if in_doubt and mentions_access(file.data.replace(b"\0", b"").decode("latin-1")):
            raise Unreadable(f"{error.reason}. Until then {ACCESS_UNKNOWN}") from error
        raise


def read_as(module: str, file: File) -> list[ParsedDocument]:
    reader = import_module(f"{__name__}.{module}")
    with _as_unreadable():
        return list(reader.read(file))


def _under_front_matter(module: str, file: File) -> list[ParsedDocument]:
    from citewell.ingest.text.encoding import decode
    from citewell.ingest.text.front_matter import split_front_matter
    from citewell.ingest.text.records import both

    with _as_unreadable():
        head, body = split_front_matter(decode(file.data), file)
    # Code is kept line for line.
    drafts = (
        read_as(module, file) if module == "source" else [head, *read_as(module, replace(file, data=body.encode()))]
    )
    for draft in drafts:
        draft.access = both(head.access, draft.access)
    return drafts


def is_code(source: str) -> bool:
    """Whether the whole file is source code, settings or a log, and so is read line for line."""
    return _module(source) == "source"


def _module(source: str) -> str | None:
    path = PurePosixPath(source.lower())
    if path.suffix[1:].isdecimal() and path.stem.endswith(".log"):  # A rotated log, such as app.log.1.
        return "source"
    return _BY_SUFFIX.get(path.suffix) or _BY_NAME.get(path.name)


@contextmanager
def _as_unreadable() -> Iterator[None]:
    """Parsers raise all sorts of things on a damaged file."""
    try:
        yield
    except (Unreadable, KeyboardInterrupt, SystemExit):
        raise
    except RecursionError as error:
        raise too_deep() from error
    except MemoryError as error:
        raise Unreadable("there is not enough memory to read it; split it") from error
    except BaseException as error:  # A panic in a parser written in Rust is not an `Exception`.
        if "amplification" in str(error):
            raise Unreadable("its XML entities pass the parser's limit on amplification") from error
        raise Unreadable("it is damaged, or is not what its name says; save it again") from error
