"""Comments carried through the converter as text, and XML that can be written back as it was."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

# As in `superscripts`, no document has these characters.
OPEN, BY, CLOSE = "\ufdd2", "\ufdd3", "\ufdd4"
COMMENT = re.compile(f"{OPEN}([^{OPEN}{BY}]*){BY}([^{OPEN}{CLOSE}]*){CLOSE}")


class Rewritten(NamedTuple):
    data: bytes
    hidden: tuple[str, ...] = ()
    """What was left out, for the warning."""
    stand_ins: Mapping[int, str] = {}
    """For `str.translate`: what some characters of the converted text stand for."""
    comments: tuple[str, ...] = ()
    """Those that could not be written in at their places."""


def mark_comment(text: str, author: str) -> str:
    return f"{OPEN}{' '.join(author.split())}{BY}{' '.join(text.split())}{CLOSE}"


def parse_xml(part: bytes) -> Element:
    """Parse with the prefixes left in the names: Office refers to them in attributes too."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(part, True)
    return builder.close()


def serialize_xml(root: Element) -> bytes:
    return bytes(tostring(root, "utf-8"))


def local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element | None, name: str) -> str:
    """Return an attribute's value, whatever its namespace."""
    pairs = () if element is None else element.attrib.items()
    return next((value for key, value in pairs if key.endswith(name) and local_name(key) == name), "")


def descendants(parent: Element, name: str) -> Iterator[Element]:
    return (element for element in parent.iter() if local_name(element.tag) == name)
