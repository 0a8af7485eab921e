"""YAML and TOML front matter, in any format that is text."""

import re
import tomllib
from typing import Any

import yaml

from citewell.ingest.blocks import File, ParsedDocument
from citewell.ingest.editions import RETIRED
from citewell.ingest.text.metadata import access_of, date_of, key_of
from citewell.ingest.text.records import intersect_access, labelled
from citewell.ingest.text.yaml_values import load_yaml
from citewell.text import clean, words

_OPENING = re.compile(r"\s*+(?:<!--(?:(?!-->)[\s\S])*+-->\s*+)*+(-{3,}|\+{3})(?:yaml|toml)?[ \t]*\n")
_CLOSING = re.compile(r"^ {0,3}(?:-{3,}|\+{3}|\.{3})[ \t]*$", re.MULTILINE)
_ACCESS = re.compile(r"(?:^|[{,])[ \t\"'-]{0,40}access[\"' \t]{0,40}(?:[:=：\[]|$)", re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(r"\s*[\"']?[\w-]+[\"']? ?[:=]")
# As reStructuredText and AsciiDoc write a field, and as Org does.
_ACCESS_LINE = re.compile(r"^[ \t]*(?::|#\+)access:(?!`)(.*)\n?", re.MULTILINE | re.IGNORECASE)
_APPLIED = re.compile(r"^[\"']?(?:title|access)[\"']? *[:=].*(?:\n[ \t-].*)*", re.MULTILINE | re.IGNORECASE)
_NO_GROUP = "its `access` names no usable group, so only the owner sees it; write `access: [hr]`"
# What site generators are told about a page, as against what the page says.
_SETTING = re.compile(
    r"""access|title|(?:link|short|page|nav|menu)title|layout|template|theme|type|kind|status|draft|publish(?:ed)?
    |date|(?:last)?(?:updated?|modified|mod|reviewed|edited)(?:at|on|date)?|(?:created?|creation|publish|pub|expiry)(?:at|on|date)?
    |version|u?u?id|slug|url|permalink|path|alias(?:es)?|redirect.*|canonical.*|lang(?:uage)?|locale|translationkey
    |weight|order|position|parent|grandparent|haschildren|nav.*|menus?|sidebar.*|toc.*|hide.*|hidden|show.*|pagination.*|next|prev
    |tags?|categor(?:y|ies)|keywords|series|collection|search|sitemap|robots|seo|meta|og.*|twitter.*|(?:custom)?edit.*url
    |.*(?:image|img|icon|thumbnail)|images|cover|banner|hero|header|logo|colou?r|css.*|class(?:es)?|styles?|scripts?
    |output|outputs|format|execute|jupyter|jupytext|kernelspec|bibliography|params|cascade|build|resources|comments|ms\..*""",
    re.VERBOSE,
)


def split_front_matter(text: str, file: File) -> tuple[ParsedDocument, str]:
    """Return a document with no blocks yet, set up as the front matter says, and the text that follows it."""
    text = clean(text)
    opening = _OPENING.match(text)
    if not opening:
        return ParsedDocument([]), text
    closing = _CLOSING.search(text, opening.end())
    written = text[opening.end() : closing.start() if closing else len(text)]
    fields = _fields(written, toml=opening[1] == "+++" or "toml" in opening[0]) if closing else None
    document = ParsedDocument([]) if fields is None else _from_fields(fields)
    if fields and file.name.lower().endswith((".txt", ".text")):
        document.fields = _APPLIED.sub("", written)  # No generator reads these, so it was written for people.
    mentioned = _ACCESS.search(written) or (fields is None and _FIELD.match(written) and _mentions_access(written))
    if mentioned and document.access is None:
        document.access = ()
    if document.access == ():
        file.warnings.append(_NO_GROUP)
    elif fields is None and closing and _FIELD.match(written):
        file.warnings.append("its front matter cannot be parsed, and was read as text")
    return document, text[closing.end() :] if closing and fields is not None else text[opening.end() :]


def without_access_lines(text: str, document: ParsedDocument, file: File) -> str:
    """Narrow `document` by each line such as `:access: hr`, and return the rest of the text."""
    for value in _ACCESS_LINE.findall(text):
        groups = re.sub("[\"']", "", value.strip().removeprefix("[").removesuffix("]"))
        document.access = intersect_access(document.access, access_of({"access": groups}))
        if not document.access:
            file.warnings.append(_NO_GROUP)
    return _ACCESS_LINE.sub("", text)


def _mentions_access(written: str) -> bool:
    return re.search(r"\baccess\b", written.partition("\n\n")[0], re.IGNORECASE) is not None


def _fields(written: str, *, toml: bool) -> dict[str, Any] | None:
    try:
        values = [tomllib.loads(written)] if toml else load_yaml(written)
    except (yaml.YAMLError, ValueError):
        return None
    if not values:
        return None if written.strip() else {}
    return values[0] if isinstance(values[0], dict) else None


def _from_fields(fields: dict[str, Any]) -> ParsedDocument:
    title = next((value for name, value in fields.items() if key_of(name) == "title"), "")
    content = labelled({name: value for name, value in fields.items() if not _is_setting(name, value)})
    named = title if isinstance(title, str) else ""
    return ParsedDocument([], named, access=access_of(fields), date=date_of(fields), fields=content)


def _is_setting(name: str, value: object) -> bool:
    if not RETIRED.isdisjoint(words(value if key_of(name) == "status" and isinstance(value, str) else "")):
        return False
    if key_of(name) in RETIRED and value in (True, "true"):
        return False
    is_switch = isinstance(value, bool) or value in ("true", "false")
    return is_switch or _SETTING.fullmatch(re.sub("[-_ ]", "", key_of(name))) is not None
