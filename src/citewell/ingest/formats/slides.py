"""PowerPoint. It is read from its XML because citations need slide numbers, which converters leave out."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citewell.ingest.blocks import (
    Block,
    File,
    ParsedDocument,
    Unreadable,
    check_pages,
    comment,
    heading,
    hidden_warning,
    item,
    listed,
    on_page,
    paragraph,
    table,
)
from citewell.ingest.office.package import Package
from citewell.ingest.text.metadata import title_if_confirmed
from citewell.ingest.text.superscripts import mark_superscript, render_superscripts
from citewell.ingest.text.table_headers import Row, table_blocks
from citewell.strikethrough import with_struck

_TITLES = ("title", "ctrTitle")
_IGNORED_PLACEHOLDERS = ("sldNum", "sldImg")
_BULLETED = ("body", "obj")
_TRUE = ("1", "true")


def read(file: File) -> list[ParsedDocument]:
    package = Package(file.data)
    main = next((name for kind, name in package.related("").values() if kind == "officeDocument"), "")
    presentation, parts = package.xml(main), package.related(main)
    if presentation.tag != "presentation":
        raise Unreadable("it is not a PowerPoint file, though its name says so")
    slides = [parts[_reference(slide)][1] for slide in presentation.findall("sldIdLst/sldId")]
    check_pages(len(slides))
    authors = {
        author.get("id"): author.get("name", "")
        for kind, part in parts.values()
        for author in (package.xml(part) if kind in ("commentAuthors", "authors") else ())
    }
    blocks: list[Block] = []
    hidden: list[int] = []
    with_hidden_shapes: list[int] = []
    for number, name in enumerate(slides, 1):
        slide = package.xml(name)
        if slide.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        hidden_ids = _remove_hidden(slide)
        with_hidden_shapes += [number] * bool(hidden_ids)
        parts = {key: part for key, part in package.related(name).items() if key not in hidden_ids}
        blocks += on_page(_slide(package, slide, list(parts.values()), authors), number)
    for what, numbers in (("slide", hidden), ("shapes on slide", with_hidden_shapes)):
        file.warnings.extend([hidden_warning(f"{what} {listed(numbers)}")] * bool(numbers))
    return [ParsedDocument(blocks, title_if_confirmed(package.title(), blocks))]


def _reference(element: Element) -> str:
    return next(value for name, value in element.attrib.items() if name.endswith("}id"))


def _remove_hidden(slide: Element) -> set[str]:
    """Empty the shapes that are hidden. Return the ids of the parts that they refer to, and "" if they had text."""
    hidden_ids: set[str] = set()
    for shape in [
        shape for shape in slide.iter() if any(own.get("hidden") in _TRUE for own in shape.findall("*/cNvPr"))
    ]:
        hidden_ids |= {value for part in shape.iter() for key, value in part.attrib.items() if "relationships}" in key}
        hidden_ids |= {""} if _text(shape).strip() else set()
        shape.clear()
    return hidden_ids


def _slide(
    package: Package, slide: Element, parts: list[tuple[str, str]], authors: dict[str | None, str]
) -> list[Block]:
    blocks = [block for block in _shapes(slide) if block.text]
    blocks.sort(key=lambda block: block.kind != "heading")
    if not blocks or blocks[0].kind != "heading":
        blocks.insert(0, heading("", 1))  # Or the slide would fall under the title of the one before.
    for kind, part in sorted(parts, key=lambda related: related[0] == "notesSlide"):
        if kind == "diagramData":
            blocks += [item(_text(line)) for line in package.xml(part).iter("p")]
        elif kind == "chart":
            blocks += _chart(package.xml(part))
        elif kind == "comments":
            for each in (each for each in package.xml(part).iter() if each.tag in ("cm", "reply")):
                text = each.findtext("text") or " ".join(map(_text, each.findall("txBody")))
                blocks.append(comment(text, authors.get(each.get("authorId"), "")))
        elif kind == "notesSlide" and (notes := _notes(package.xml(part))):
            blocks.append(paragraph(f"Notes: {notes}"))
    return blocks


def _shapes(parent: Element) -> Iterator[Block]:
    for child in parent:
        if child.tag == "sp":
            yield from _shape(child)
        elif child.tag == "tbl":
            yield from _table(child)
        elif child.tag == "AlternateContent":  # Its children are one shape, drawn in several ways.
            yield from _shapes(child[0]) if len(child) else ()
        else:
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type", "obj")


def _shape(shape: Element) -> Iterator[Block]:
    role, lines = _role(shape), [line for line in shape.findall("txBody/p") if _text(line).strip()]
    if role in _TITLES:
        yield heading(" ".join(map(_text, lines)), 1)
        return
    numbers: Counter[int] = Counter()
    for line in lines if role not in _IGNORED_PLACEHOLDERS else ():
        style = line.find("pPr")
        depth = 0 if style is None else int(style.get("lvl", "0"))
        if (numbering := line.find("pPr/buAutoNum")) is not None:
            yield item(_text(line), f"{int(numbering.get('startAt', '1')) + numbers[depth]}.", depth)
            numbers[depth] += 1
        elif line.find("pPr/buChar") is not None or (role in _BULLETED and line.find("pPr/buNone") is None):
            yield item(_text(line), "-", depth)
        else:
            yield paragraph(_text(line))


def _text(element: Element) -> str:
    runs = (run for run in element.iter() if run.tag in ("r", "fld", "br", "p"))
    return render_superscripts(with_struck((_run_text(run), _is_struck(run)) for run in runs))


def _run_text(run: Element) -> str:
    text = run.findtext("t", "") if run.tag in ("r", "fld") else "\n"
    is_superscript = any(not style.get("baseline", "0").startswith(("0", "-")) for style in run.findall("rPr"))
    return mark_superscript(text) if is_superscript and run.tag != "br" else text


def _is_struck(run: Element) -> bool:
    return any(style.get("strike", "noStrike") != "noStrike" for style in run.findall("rPr"))


def _table(grid: Element) -> list[Block]:
    rows: list[Row] = []
    for row in grid.findall("tr"):
        above = {at: text and text[:200] for at, text in enumerate(rows[-1])} if rows else {}
        rows.append(
            [
                None if cell.get("hMerge") in _TRUE else above.get(at) if cell.get("vMerge") in _TRUE else _text(cell)
                for at, cell in enumerate(row.findall("tc"))
            ]
        )
    return table_blocks(rows)


def _chart(chart: Element) -> list[Block]:
    """A chart's title, and the figures that it was drawn from."""
    titles = [paragraph(_text(title)) for title in chart.findall("chart/title")]
    series = list(chart.iter("ser"))
    if not series:
        return titles
    values = [_points(one, "val") for one in series]
    rows = [[label, *(one.get(at, "") for one in values)] for at, label in _points(series[0], "cat").items()]
    return [*titles, table([["", *(one.findtext("tx//v", "") for one in series)], *rows])]


def _points(series: Element, axis: str) -> dict[str | None, str]:
    return {point.get("idx"): point.findtext("v", "") for point in series.findall(f"{axis}//pt")}


def _notes(page: Element) -> str:
    return "\n".join(_text(shape) for shape in page.iter("sp") if _role(shape) in ("body", None)).strip()
