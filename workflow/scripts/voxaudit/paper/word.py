"""The paper as a Word document."""

import io
import zipfile
from collections.abc import Mapping

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from voxaudit.paper import checklist
from voxaudit.paper.manuscript import Manuscript
from voxaudit.paper.references import REFERENCES
from voxaudit.paper.sizes import GUTTER, POINTS, column_widths
from voxaudit.paper.text import CITE, OPEN, SEE, printable
from voxaudit.report.output import Display
from voxaudit.report.style import PAGE_WIDTH

FONT, SMALL = "Times New Roman", "Table text"
A4 = Mm(210), Mm(297)
SIZES = {"Normal": 11, "Title": 18, "Heading 1": 14, "Heading 2": 11, "Caption": 9, SMALL: POINTS}

# python-docx has no call for a table's rules, so the style is given as Word stores it.
RULED, RULE = "Ruled", 'w:val="single" w:sz="6" w:space="0" w:color="000000"'
MARGIN = f'w:w="{Inches(GUTTER / 2).twips}" w:type="dxa"'
RULED_STYLE = f"""<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="{RULED}">
<w:name w:val="{RULED}"/><w:tblPr><w:tblBorders><w:top {RULE}/><w:bottom {RULE}/></w:tblBorders>
<w:tblCellMar><w:left {MARGIN}/><w:right {MARGIN}/></w:tblCellMar></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom {RULE}/></w:tcBorders></w:tcPr>
</w:tblStylePr></w:style>"""


def word_file(paper: Manuscript, images: Mapping[str, bytes]) -> bytes:
    """`images` has each figure as a PNG that knows its size."""
    document = _blank(title := printable(paper.title))
    document.add_heading(title, 0)
    for text in paper.front:
        _paragraph(document, paper, text)
    for part, sections in paper.parts.items():
        document.add_heading(part, 1)
        for section in sections:
            if section.title:
                document.add_heading(section.title, 2)
            for text in section.paragraphs:
                _paragraph(document, paper, text)
    document.add_heading("References", 1)
    for n, key in enumerate(paper.references, 1):
        document.add_paragraph(f"{n}. {REFERENCES[key].full()}")

    _on_a_new_page(document, "Tables")
    for key, display in paper.tables.items():
        _caption(
            document, paper.number(key), display.caption
        ).paragraph_format.keep_with_next = True
        _table(document, display, together=True)
        document.add_paragraph(printable(display.note), SMALL).paragraph_format.space_after = Pt(14)
    _on_a_new_page(document, "Figures")
    for key, drawing in paper.figures.items():
        document.add_picture(io.BytesIO(images[key]))
        holder = document.paragraphs[-1].paragraph_format
        holder.alignment, holder.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
        _caption(document, paper.number(key), drawing.caption)
    _on_a_new_page(document, "TRIPOD+AI checklist")
    _paragraph(document, paper, checklist.NOTE)
    for display in paper.checklists:
        if display.caption:
            document.add_heading(display.caption, 2)
        _table(document, display, together=False)
    return _without_dates(document)


def _blank(title: str) -> Document:
    document = docx.Document()
    facts, page = document.core_properties, document.sections[0]
    facts.title, facts.author, facts.comments = title[:255], "", ""
    page.page_width, page.page_height = A4
    page.left_margin = page.right_margin = Inches((A4[0].inches - PAGE_WIDTH) / 2)
    small = document.styles.add_style(SMALL, document.styles["Normal"].type).paragraph_format
    small.space_before, small.space_after, small.line_spacing = Pt(1), Pt(1), 1
    for name, points in SIZES.items():
        font = document.styles[name].font
        font.name, font.size, font.color.rgb = FONT, Pt(points), RGBColor(0, 0, 0)
    document.styles["Caption"].font.bold = False
    document.styles.element.append(parse_xml(RULED_STYLE))
    return document


def _on_a_new_page(document: Document, heading: str) -> None:
    document.add_heading(heading, 1).paragraph_format.page_break_before = True


def _paragraph(document: Document, paper: Manuscript, text: str) -> None:
    paragraph = document.add_paragraph()
    for kind, content in paper.resolved(text):
        if kind == CITE:
            numbers = sorted(paper.references.index(key) + 1 for key in content)
            paragraph.add_run(f"\xa0[{', '.join(map(str, numbers))}]")
        elif kind == SEE:
            paragraph.add_run(", ".join(content))
        elif kind == OPEN:
            note = paragraph.add_run(f"[For the authors: {content}]")
            note.font.highlight_color = WD_COLOR_INDEX.YELLOW
        elif content:
            paragraph.add_run(content)


def _caption(document: Document, number: str, text: str) -> Paragraph:
    paragraph = document.add_paragraph(style="Caption")
    paragraph.add_run(f"{number}. ").bold = True
    paragraph.add_run(printable(text))
    return paragraph


def _table(document: Document, display: Display, together: bool) -> None:
    """`together` keeps it on one page."""
    lines, widths = [display.cells.columns, *display.cells.to_numpy()], column_widths(display.cells)
    table = document.add_table(len(lines), len(widths), RULED)
    table.autofit, small = False, document.styles[SMALL]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Inches(width)
    for n, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
        for cell, value, width in zip(row.cells, line, widths, strict=True):
            cell.width, paragraph = Inches(width), cell.paragraphs[0]
            paragraph.style, paragraph.paragraph_format.keep_with_next = small, together
            paragraph.add_run(printable(value)).bold = n == 0


def _without_dates(document: Document) -> bytes:
    """So that the same results give the same bytes."""
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(plain := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return plain.getvalue()
