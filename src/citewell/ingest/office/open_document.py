"""OpenDocument text and slides, and the styles that they share with spreadsheets."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from citewell.ingest.blocks import listed, tick
from citewell.ingest.office.marks import Rewritten, attribute, commented, local, named, parsed, written
from citewell.ingest.office.package import Package
from citewell.ingest.text.superscripts import raised


class Style(NamedTuple):
    hidden: bool = False
    raised: bool = False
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
                own["raised"] = not place.startswith(("sub", "-", "0"))
            if line := attribute(settings, "text-line-through-style") or attribute(settings, "text-line-through-type"):
                own["struck"] = line != "none"
        self._own[attribute(style, "name")] = (attribute(style, "parent-style-name"), own)

    def __getitem__(self, name: str) -> Style:
        return self.over(Style(), name)

    def over(self, outer: Style, name: str) -> Style:
        """Return the style of text that has the style `name` and lies within `outer`."""
        settings: dict[str, bool] = {}
        for _ in range(20):  # Its parents may form a ring.
            if name not in self._own:
                break
            name, own = self._own[name]
            settings = own | settings
        return outer._replace(**settings) if settings else outer


def annotation(note: Element) -> tuple[str, str]:
    """Return a comment's text and its author."""
    lines = ("".join(line.itertext()) for line in named(note, "p"))
    return " ".join(lines), "".join(author.text or "" for author in named(note, "creator"))


def rewritten(package: Package) -> Rewritten:
    content = parsed(package.read("content.xml"))
    styles = Styles([*package.xml("styles.xml").iter("style"), *named(content, "style")])
    slides = [at for at, page in enumerate(named(content, "page"), 1) if styles[attribute(page, "style-name")].hidden]
    fields = {attribute(each, "id"): _value(each) for form in named(content, "form") for each in form}
    gone = _rewrite(content, Style(), styles, fields)
    hidden = (f"slide {listed(slides)}",) * bool(slides) + ("some text",) * gone
    return Rewritten(package.with_parts({"content.xml": written(content)}), hidden)


def _value(field: Element) -> str:
    if local(field.tag) in ("checkbox", "radio"):
        is_ticked = attribute(field, "current-state") == "checked" or attribute(field, "current-selected") == "true"
        return f"{tick(is_ticked)} {attribute(field, 'label')} "
    return attribute(field, "current-value") if local(field.tag) != "password" else ""


def _rewrite(parent: Element, style: Style, styles: Styles, fields: dict[str, str]) -> bool:
    """Return whether any text was hidden."""
    gone = False

    def shown(text: str | None) -> str | None:
        nonlocal gone
        gone = gone or (style.hidden and bool(text and text.strip()))
        return None if style.hidden else raised(text) if style.raised and text else text

    parent.text = shown(parent.text)
    for child in parent:
        tag, tail = local(child.tag), shown(child.tail)
        inner = styles.over(style, attribute(child, "style-name"))
        is_off = attribute(child, "display") == "none" or attribute(child, "is-hidden") == "true"
        if tag == "page" and inner.hidden:
            child.clear()
        elif tag == "annotation" and not style.hidden:
            _replace(child, commented(*annotation(child)), on_slide=local(parent.tag) == "page")
        elif tag == "control":
            _replace(child, fields.get(attribute(child, "control"), ""), on_slide=False)
        elif not tag.endswith("styles"):
            gone = _rewrite(child, inner._replace(hidden=True) if is_off else inner, styles, fields) or gone
        child.tail = tail
    return gone


def _replace(element: Element, text: str, *, on_slide: bool) -> None:
    element.clear()
    element.tag, element.text = ("draw:frame", None) if on_slide else ("text:span", text)
    if on_slide:
        SubElement(SubElement(element, "draw:text-box"), "text:p").text = text
