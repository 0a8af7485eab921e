"""Rewrite Word's XML (DOCX)."""

import re
from xml.etree.ElementTree import Element

from citewell.ingest.blocks import checkbox
from citewell.ingest.office.marks import (
    Rewritten,
    attribute,
    descendants,
    local_name,
    mark_comment,
    parse_xml,
    serialize_xml,
)
from citewell.ingest.office.package import Package
from citewell.ingest.text.superscripts import mark_superscript

_PART = re.compile(r"word/(?:document|footnotes|endnotes|header|footer)\d*\.xml")
_NEEDS_REWRITING = re.compile(rb"vanish|superscript|commentReference|checkBox|ddList|:sym ")
_OFF = ("0", "false", "off")
_WINGDINGS = {"F0FE": True, "F0FD": True, "F078": True, "F0FC": True, "F0A8": False, "F06F": False, "F071": False}

Settings = dict[str, bool]


def rewritten(package: Package, data: bytes) -> Rewritten:
    styles = _styles(package.xml("word/styles.xml"))
    comments = {
        attribute(each, "id"): mark_comment(" ".join(map(_words, each.iter("p"))), attribute(each, "author"))
        for each in package.xml("word/comments.xml")
    }
    special_styles = [f'"{name}"'.encode() for name, settings in styles.items() if any(settings.values())]
    parts, had_hidden = {}, False
    for name in filter(_PART.fullmatch, package.names):
        part = package.read(name)
        if _NEEDS_REWRITING.search(part) or any(style in part for style in special_styles):
            root = parse_xml(part)
            had_hidden = _rewrite(root, {}, styles, comments) or had_hidden
            parts[name] = serialize_xml(root)
    return Rewritten(package.with_parts(parts) if parts else data, ("some text",) * had_hidden)


def _words(line: Element) -> str:
    return "".join(text.text or "" for text in descendants(line, "t"))


def _child(parent: Element | None, name: str) -> Element | None:
    return next((child for child in (() if parent is None else parent) if local_name(child.tag) == name), None)


def _own(properties: Element | None) -> Settings:
    settings = {}
    if (vanish := _child(properties, "vanish")) is not None:
        settings["hidden"] = attribute(vanish, "val") not in _OFF
    if (place := _child(properties, "vertAlign")) is not None:
        settings["superscript"] = attribute(place, "val") == "superscript"
    return settings


def _styles(root: Element) -> dict[str, Settings]:
    elements = {attribute(style, "styleId"): style for style in root.iter("style")}
    styles: dict[str, Settings] = {name: {} for name in elements}
    for name, settings in styles.items():
        for _ in range(20):  # What they are based on may form a cycle.
            if (style := elements.get(name)) is not None:
                settings.update(_own(style.find("rPr")) | settings)
                name = attribute(style.find("basedOn"), "val")
    return styles


def _rewrite(parent: Element, outer: Settings, styles: dict[str, Settings], comments: dict[str, str]) -> bool:
    """Return whether any text was hidden."""
    had_hidden = False
    for child in parent:
        tag, settings = local_name(child.tag), outer
        if tag == "p":
            settings = styles.get(attribute(_child(_child(child, "pPr"), "pStyle"), "val"), {})
        elif tag == "r":
            own = _child(child, "rPr")
            settings = outer | styles.get(attribute(_child(own, "rStyle"), "val"), {}) | _own(own)
            if settings.get("hidden"):
                had_hidden = had_hidden or bool(_words(child).strip())
                child[:] = [each for each in child if local_name(each.tag) == "fldChar"]
            child[:] = [each for part in child for each in _as_text(part, settings, comments)]
        had_hidden = _rewrite(child, settings, styles, comments) or had_hidden
    return had_hidden


def _as_text(part: Element, settings: Settings, comments: dict[str, str]) -> list[Element]:
    """Return a part of a run, after the text that says what it shows."""
    tag, text = local_name(part.tag), ""
    if tag == "t" and settings.get("superscript"):
        part.text = mark_superscript(part.text or "")
    elif tag == "commentReference":
        text = comments.get(attribute(part, "id"), "")
    elif tag == "sym" and attribute(part, "font") == "Wingdings" and attribute(part, "char").upper() in _WINGDINGS:
        text = checkbox(_WINGDINGS[attribute(part, "char").upper()]) + " "
    elif (box := _child(_child(part, "ffData"), "checkBox")) is not None:
        states = [each for name in ("checked", "default") if (each := _child(box, name)) is not None]
        text = checkbox(states and attribute(states[0], "val") not in _OFF) + " "
    elif (menu := _child(_child(part, "ffData"), "ddList")) is not None:
        entries = {str(at): attribute(each, "val") for at, each in enumerate(descendants(menu, "listEntry"))}
        text = entries.get(attribute(_child(menu, "result"), "val") or "0", "")
    if not text:
        return [part]
    said = Element(part.tag.removesuffix(tag) + "t", {"xml:space": "preserve"})
    said.text = text
    del part[:]
    return [said, part] if tag == "fldChar" else [said]
