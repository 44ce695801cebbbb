"""Word and PDF files for the tests."""

import io

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def word_file(*paragraphs):
    """Each paragraph is given as the XML inside it."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "It is a draft."
    document.styles.add_style("Secret", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.styles.add_style("Heir", 2).base_style = document.styles["Secret"]
    for inner in paragraphs:
        document.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w', 'm')}>{inner}</w:p>"))
    return saved(document)


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def drawn(*pages):
    """A PDF, each page of which is drawn by a function of the canvas."""
    canvas = Canvas(data := io.BytesIO(), (600, 800), invariant=True)
    for draw in pages:
        canvas.setFont("Helvetica", 11)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def write_lines(canvas, lines, left=60, top=750, pitch=14):
    for i, line in enumerate(lines):
        canvas.drawString(left, top - i * pitch, line)


def pdf_file(*pages):
    return drawn(*(lambda canvas, lines=lines: write_lines(canvas, lines) for lines in pages))
