"""A report as a Word document. It uses Word's own styles, so that a reader's template and outline apply."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it.tree import SyntaxTreeNode

from citewell.agent.render import markup
from citewell.agent.render.entries import ReportEntry
from citewell.sandbox.results import Chart
from citewell.text import clean

_MONOSPACE = "Consolas"
_CODE, _SOURCE, _QUOTE, _STEP = "Code", "Source", "Quotation", "Step"
_LONGEST_PROPERTY = 255


def report(entries: Sequence[ReportEntry]) -> bytes:
    writer = _Writer(entries[0].title)
    for place, entry in enumerate(entries):
        writer.add_entry(entry, new_page=place > 0)
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, title: str) -> None:
        self.document = document = docx.Document()
        properties = document.core_properties
        properties.title, properties.author, properties.comments = title[:_LONGEST_PROPERTY], "citewell", ""
        properties.created = properties.modified = datetime.now(UTC)
        [page], normal = document.sections, document.styles["Normal"]
        page.left_margin = page.right_margin = Inches(1)
        normal.font.name, normal.paragraph_format.space_after = "Calibri", Pt(6)
        document.styles["Heading 2"].paragraph_format.space_before = Pt(14)
        styles = {
            name: document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH) for name in (_CODE, _SOURCE, _QUOTE, _STEP)
        }
        for name, size in {_CODE: 9, _SOURCE: 10, _QUOTE: 10, _STEP: 11}.items():
            styles[name].base_style, styles[name].font.size = normal, Pt(size)
            styles[name].paragraph_format.left_indent = Inches(0 if name == _SOURCE else 0.25)
        styles[_CODE].font.name = _MONOSPACE
        caption = document.styles["Caption"].font
        caption.bold = False
        caption.color.rgb = styles[_QUOTE].font.color.rgb = RGBColor(0x44, 0x4C, 0x56)
        styles[_SOURCE].font.bold = styles[_SOURCE].paragraph_format.keep_with_next = True
        styles[_SOURCE].paragraph_format.space_after = Pt(2)
        styles[_STEP].paragraph_format.first_line_indent = Inches(-0.25)

    def add_entry(self, entry: ReportEntry, *, new_page: bool) -> None:
        document = self.document
        document.add_heading(entry.title, 1).paragraph_format.page_break_before = new_page
        if entry.warning:
            document.add_paragraph().add_run(entry.warning, "Strong")
        for section in entry.sections:
            self._add_markdown(section.markdown)
            for chart in section.charts:
                self._add_chart(chart, entry.caption(chart))
        if entry.caveats:
            document.add_heading("Caveats", 2)
        for caveat in entry.caveats:
            document.add_paragraph(caveat, "List Bullet")
        if sources := entry.sources:
            document.add_heading("Sources", 2)
        for source in sources:
            document.add_paragraph(f"[{source.number}] {source.place}", _SOURCE)
            self._add_markdown(source.markdown, _QUOTE)
            if source.query:
                document.add_paragraph(clean(source.query), _CODE)
        document.add_paragraph(entry.origin, "Caption")

    def _add_chart(self, chart: Chart, description: str) -> None:
        picture = self.document.add_picture(io.BytesIO(chart.png), width=Inches(5.2))
        picture._inline.docPr.set("descr", description)  # noqa: SLF001 (python-docx has no call for alt text)
        self.document.paragraphs[-1].paragraph_format.keep_with_next = True
        self.document.add_paragraph(description, "Caption")

    def _add_markdown(self, text: str, style: str = "Normal") -> None:
        for node in SyntaxTreeNode(markup.parser().parse(text)).children:
            self._add_block(node, style, depth=0)

    def _add_block(self, node: SyntaxTreeNode, style: str, depth: int) -> None:
        if node.type == "heading":
            _fill(self.document.add_heading(level=int(node.tag[1])), node)
        elif node.type == "paragraph":
            _fill(self.document.add_paragraph(style=style), node)
        elif node.type == "fence":
            self.document.add_paragraph(node.content.rstrip("\n"), _CODE)
        elif node.type == "table":
            self._add_table(node, style)
        elif node.type == "list_item" and node.children and node.children[0].type == "paragraph":
            self._add_item(node, style, depth)
        else:
            for child in node.children:
                self._add_block(child, style, depth)

    def _add_item(self, item: SyntaxTreeNode, style: str, depth: int) -> None:
        # A step keeps the number that its document gives it, which Word's own numbering would replace.
        paragraph = self.document.add_paragraph(*((f"{item.info}.\t", _STEP) if item.info else ("", "List Bullet")))
        paragraph.paragraph_format.left_indent = Inches(0.25 * (depth + 1 + (style == _QUOTE)))
        paragraph.paragraph_format.tab_stops.add_tab_stop(paragraph.paragraph_format.left_indent)
        _fill(paragraph, item.children[0])
        for run in paragraph.runs:
            run.font.size = self.document.styles[style].font.size
        for child in item.children[1:]:
            self._add_block(child, style, depth + 1)

    def _add_table(self, node: SyntaxTreeNode, style: str) -> None:
        rows = [row.children for part in node.children for row in part.children]
        table = self.document.add_table(0, len(rows[0]), "Table Grid")
        for row in rows if any(cell.children[0].content for cell in rows[0]) else rows[1:]:
            for cell, content in zip(table.add_row().cells, row, strict=True):
                [paragraph] = cell.paragraphs
                paragraph.style = style
                layout = paragraph.paragraph_format
                layout.left_indent, layout.space_after, layout.keep_with_next = Pt(0), Pt(1), content.type == "th"
                _fill(paragraph, content, frozenset([content.type]))
        self.document.add_paragraph().paragraph_format.space_after = Pt(0)


def _fill(paragraph: Paragraph, node: SyntaxTreeNode, within: frozenset[str] = frozenset()) -> None:
    for child in node.children:
        if child.type in ("text", "code_inline", "softbreak", "hardbreak"):
            run = paragraph.add_run("\n" if child.type.endswith("break") else child.content)
            run.bold = bool(within & {"strong", "th"}) or None
            run.italic, run.font.strike = "em" in within or None, "s" in within or None
            run.font.name = _MONOSPACE if child.type == "code_inline" else None
        else:
            _fill(paragraph, child, within | {child.type})
