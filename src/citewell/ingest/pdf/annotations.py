"""A page's form field values and comment annotations."""

from collections.abc import Iterator, Sequence

from liteparse.types import AnnotationRect, ParsedPage

from citewell.ingest.blocks import Block, checkbox, comment, one_line
from citewell.ingest.pdf.tables import Box, Word

_LINE, _LETTER = 12.0, 5.0
"""In points, the usual height of a field's text and width of its letters."""
_PASSWORD = 1 << 13
_NOT_COMMENTS = ("widget", "link", "popup", "watermark")


def form_values_on(page: ParsedPage) -> Iterator[Word]:
    """Yield each tick box and filled field as a word at its place, which is beside its printed label."""
    for field in page.form_fields or ():
        if field.type.startswith(("check", "radio")):
            text = checkbox(field.checked)
        elif field.type.startswith(("text", "combo", "list")) and not field.field_flags & _PASSWORD:
            text = one_line(", ".join(field.selected_options) or field.value or "")
        else:
            continue
        if text and field.rect and (box := _box(field.rect)).width and box.height:
            middle = box.y if box.height < 2.5 * _LINE else box.top + _LINE / 2
            right = min(box.right, box.left + _LETTER * len(text))
            yield Word(text, Box(box.left, middle - _LINE / 2, right, middle + _LINE / 2), amended=True)


def without_form_values(words: list[Word], page: ParsedPage) -> list[Word]:
    """Layout analysis has the text that some fields draw, which may be cut short, and a tick as a stray letter."""
    fields = [(_box(field.rect), field) for field in page.form_fields or () if field.rect]
    return [
        word
        for word in words
        if not any(box.holds(word.box) and (word.text in (field.value or "") or field.checked) for box, field in fields)
    ]


def comments_on(page: ParsedPage, words: Sequence[Word]) -> Iterator[Block]:
    for note in page.annotations or ():
        if note.contents and note.subtype.lower() not in _NOT_COMMENTS:
            marked = list(map(_box, note.quadpoint_rects))
            about = " ".join(word.text for word in words if any(box.holds(word.box) for box in marked))
            yield comment(note.contents, note.title or "", about)


def _box(rect: AnnotationRect) -> Box:
    return Box(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
