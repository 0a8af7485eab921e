"""OpenDocument text and slides, and the styles that they share with spreadsheets."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from citewell.ingest.blocks import checkbox, listed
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


class Style(NamedTuple):
    hidden: bool = False
    superscript: bool = False
    struck: bool = False


class Styles:
    def __init__(self, elements: Iterable[Element]) -> None:
        self._own: dict[str, tuple[str, dict[str, bool]]] = {}
        for element in elements:
            self.add(element)

    def add(self, style: Element) -> None:
        own = {}
        for settings in style:
            if shown := attribute(settings, "display") or attribute(settings, "visibility"):
                own["hidden"] = shown in ("none", "hidden")
            if place := attribute(settings, "text-position"):
                own["superscript"] = not place.startswith(("sub", "-", "0"))
            if line := attribute(settings, "text-line-through-style") or attribute(settings, "text-line-through-type"):
                own["struck"] = line != "none"
        self._own[attribute(style, "name")] = (attribute(style, "parent-style-name"), own)

    def __getitem__(self, name: str) -> Style:
        return self.over(Style(), name)

    def over(self, outer: Style, name: str) -> Style:
        """Return the style of text that has the style `name` and lies within `outer`."""
        settings: dict[str, bool] = {}
        for _ in range(20):  # Its parents may form a cycle.
            if name not in self._own:
                break
            name, own = self._own[name]
            settings = own | settings
        return outer._replace(**settings) if settings else outer


def annotation(note: Element) -> tuple[str, str]:
    """Return a comment's text and its author."""
    lines = ("".join(line.itertext()) for line in descendants(note, "p"))
    return " ".join(lines), "".join(author.text or "" for author in descendants(note, "creator"))


def rewritten(package: Package) -> Rewritten:
    content = parse_xml(package.read("content.xml"))
    styles = Styles([*package.xml("styles.xml").iter("style"), *descendants(content, "style")])
    slides = [
        at for at, page in enumerate(descendants(content, "page"), 1) if styles[attribute(page, "style-name")].hidden
    ]
    fields = {attribute(each, "id"): _value(each) for form in descendants(content, "form") for each in form}
    had_hidden = _rewrite(content, Style(), styles, fields)
    hidden = (f"slide {listed(slides)}",) * bool(slides) + ("some text",) * had_hidden
    return Rewritten(package.with_parts({"content.xml": serialize_xml(content)}), hidden)


def _value(field: Element) -> str:
    if local_name(field.tag) in ("checkbox", "radio"):
        is_ticked = attribute(field, "current-state") == "checked" or attribute(field, "current-selected") == "true"
        return f"{checkbox(is_ticked)} {attribute(field, 'label')} "
    return attribute(field, "current-value") if local_name(field.tag) != "password" else ""


def _rewrite(parent: Element, style: Style, styles: Styles, fields: dict[str, str]) -> bool:
    """Return whether any text was hidden."""
    had_hidden = False

    def shown(text: str | None) -> str | None:
        nonlocal had_hidden
        had_hidden = had_hidden or (style.hidden and bool(text and text.strip()))
        return None if style.hidden else mark_superscript(text) if style.superscript and text else text

    parent.text = shown(parent.text)
    for child in parent:
        tag, tail = local_name(child.tag), shown(child.tail)
        inner = styles.over(style, attribute(child, "style-name"))
        is_off = attribute(child, "display") == "none" or attribute(child, "is-hidden") == "true"
        if tag == "page" and inner.hidden:
            child.clear()
        elif tag == "annotation" and not style.hidden:
            _replace(child, mark_comment(*annotation(child)), on_slide=local_name(parent.tag) == "page")
        elif tag == "control":
            _replace(child, fields.get(attribute(child, "control"), ""), on_slide=False)
        elif not tag.endswith("styles"):
            had_hidden = _rewrite(child, inner._replace(hidden=True) if is_off else inner, styles, fields) or had_hidden
        child.tail = tail
    return had_hidden


def _replace(element: Element, text: str, *, on_slide: bool) -> None:
    element.clear()
    element.tag, element.text = ("draw:frame", None) if on_slide else ("text:span", text)
    if on_slide:
        SubElement(SubElement(element, "draw:text-box"), "text:p").text = text
