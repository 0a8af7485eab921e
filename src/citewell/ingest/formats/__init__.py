"""The file formats, and the reader of each.

To add one, write a module here with `read(file: File) -> Iterable[ParsedDocument]`, and list it in `FORMATS`. A reader
is imported when it is first used.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import PurePosixPath

from citewell.ingest import limits
from citewell.ingest.blocks import ACCESS_UNKNOWN, File, ParsedDocument, Unreadable, too_deep
from citewell.ingest.text.metadata import mentions_access


@dataclass(frozen=True, slots=True)
class Format:
    module: str
    """Its reader, in this package."""
    suffixes: str
    names: str = ""
    """Whole file names that have no suffix."""
    max_bytes: int = limits.FILE_BYTES
    may_declare_access: bool = False
    """Whether it can hold `access` as plain text. A file that does, and cannot be read, is closed to every caller."""
    check_front_matter: bool = False
    """Whether to apply the `access` of any front matter on behalf of a reader that does not look for it."""
    is_container: bool = False
    """Whether it holds more than is read: hidden files, secrets, deleted mail."""


_text_format = partial(Format, max_bytes=limits.TEXT_BYTES, may_declare_access=True)

FORMATS = (
    _text_format("markdown", "md markdown mdx mdown mkd qmd rmd"),
    _text_format(
        "plain",
        "txt text adoc asciidoc org",
        names="readme license licence copying notice changelog changes authors contributing install todo",
    ),
    _text_format("rst", "rst rest"),
    _text_format("html", "html htm xhtml"),
    _text_format("yaml_records", "yaml yml"),
    _text_format(
        "source",
        """log py pyi js mjs cjs jsx ts tsx vue svelte java kt kts scala groovy gradle c h cc cpp cxx hpp cs fs vb
        go rs rb php swift m mm dart lua pl pm r jl ex exs erl hs ml clj zig sh bash zsh fish ps1 bat cmd sql graphql
        proto css scss less xml toml ini cfg conf properties tf hcl cmake mk tex bib diff patch ics vcf""",
        names="makefile dockerfile jenkinsfile gemfile",
        check_front_matter=True,
    ),
    _text_format("subtitles", "srt vtt", check_front_matter=True),
    _text_format("json_records", "json jsonl ndjson jsonc", max_bytes=limits.JSON_BYTES, check_front_matter=True),
    _text_format("notebook", "ipynb", max_bytes=limits.FILE_BYTES),
    Format("pdf", "pdf"),
    Format("word", "docx docm dotx doc odt rtf odp ppt"),
    Format("slides", "pptx pptm ppsx"),
    Format("epub", "epub"),
    Format("mail", "eml"),
    Format("mailbox", "mbox mbx", names="mbox", is_container=True),
    Format("outlook", "msg"),
    Format("web_archive", "mht mhtml webarchive"),
    Format("archive", "zip", is_container=True),
    Format("sheets", "csv tsv tab psv xlsx xlsm xlsb xls ods", check_front_matter=True),
    Format("parquet", "parquet"),
    Format("database", "sqlite sqlite3 db duckdb ddb"),
    Format("image", "png jpg jpeg tif tiff bmp gif webp"),
)
_BY_SUFFIX = {f".{suffix}": each for each in FORMATS for suffix in each.suffixes.split()}
_BY_NAME = {name: each for each in FORMATS for name in each.names.split()}
_DATABASES = tuple(suffix for suffix, each in _BY_SUFFIX.items() if each.module == "database")
# In code and data, a rule of dashes is front matter only if a field follows it.
_FRONT_MATTER = re.compile(
    rb"[\s\xef\xbb\xbf\xff\xfe]*+(?:---|\+\+\+)(?:yaml|toml)?[ \t]*[\r\n]"
    rb"(?:\s|#[^\r\n]*+)*+[\"']?\w[\w -]*[\"']? ?[:=\[]"
)


def refusal(source: str, size: int) -> str | None:
    """Return the reason to skip a file without opening it, or None."""
    format = _format(source)
    if format is None:
        suffix = PurePosixPath(source).suffix.lower()
        cause = f"{suffix} files are not read" if suffix else "its name has no extension to tell its format by"
        return f"{cause}; save it in a format that is, such as PDF, DOCX or text"
    if size > format.max_bytes:
        return f"it is larger than the limit of {format.max_bytes // limits.MEGABYTE} MB for its format; split it"
    return None


def is_database(name: str) -> bool:
    return name.lower().endswith(_DATABASES)


def is_archive(name: str) -> bool:
    return _module(name) == "archive"


def is_container(name: str) -> bool:
    """Whether it holds more than is read, as an archive or a mailbox does."""
    return bool((format := _format(name)) and format.is_container)


def is_picture(name: str) -> bool:
    return _module(name) == "image"


def read(file: File) -> list[ParsedDocument]:
    """Read a file as its name says. Raises nothing but `Unreadable`."""
    if reason := refusal(file.name, len(file.data)):
        raise Unreadable(reason)
    if not file.data:
        raise Unreadable("it is empty", empty=True)
    format = _format(file.name)
    assert format, "a file of no format is refused"
    try:
        if format.check_front_matter and _FRONT_MATTER.match(file.data[:4096].replace(b"\0", b"")):
            return _under_front_matter(format.module, file)
        return read_as(format.module, file)
    except Unreadable as error:
        in_doubt = format.may_declare_access and not error.empty and ACCESS_UNKNOWN not in error.reason
        if in_doubt and mentions_access(file.data.replace(b"\0", b"").decode("latin-1")):
            raise Unreadable(f"{error.reason}. Until then {ACCESS_UNKNOWN}") from error
        raise


def read_as(module: str, file: File) -> list[ParsedDocument]:
    """Read a file with the reader `module`, whatever its name."""
    reader = import_module(f"{__name__}.{module}")
    with _as_unreadable():
        return list(reader.read(file))


def _under_front_matter(module: str, file: File) -> list[ParsedDocument]:
    from citewell.ingest.text.encoding import decode
    from citewell.ingest.text.front_matter import split_front_matter
    from citewell.ingest.text.records import intersect_access

    with _as_unreadable():
        head, body = split_front_matter(decode(file.data), file)
    # Code is kept line for line.
    documents = (
        read_as(module, file) if module == "source" else [head, *read_as(module, replace(file, data=body.encode()))]
    )
    for document in documents:
        document.access = intersect_access(head.access, document.access)
    return documents


def is_code(source: str) -> bool:
    """Whether the whole file is source code, settings or a log, and so is read line for line."""
    return _module(source) == "source"


def _module(source: str) -> str | None:
    format = _format(source)
    return format.module if format else None


def _format(source: str) -> Format | None:
    path = PurePosixPath(source.lower())
    if path.suffix[1:].isdecimal() and path.stem.endswith(".log"):  # A rotated log, such as app.log.1.
        return _BY_SUFFIX[".log"]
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
