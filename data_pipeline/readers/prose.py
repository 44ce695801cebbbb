"""The text of one document: plain text, Markdown, a web page, PDF or Word."""

import contextlib
import io
import logging
import re
from collections.abc import Callable, Iterator

from bs4.dammit import EncodingDetector
from markdown_it import MarkdownIt

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers import pdf_files
from data_pipeline.readers.docx_files import word_html
from data_pipeline.readers.inputs import File, Source, warn_of
from data_pipeline.readers.markup import check_markup, decoded, visible_text
from data_pipeline.structure.cleaning import FRONT_MATTER, Cleaned, word_breaks

_OTHER_FORMATS = {
    "Rich Text": rb"\{\\rtf",
    "an Outlook message, or an old or encrypted Office file": rb"\xd0\xcf\x11\xe0",
    "an EPUB e-book": rb"PK\x03.*(?:epub\+zip|META-INF/container\.xml)",
    "an OpenDocument file": rb"PK\x03.*(?:vnd\.oasis\.opendocument|META-INF/manifest\.xml)",
    "a PowerPoint presentation": rb"PK\x03.*ppt/(?:presentation|slides)",
    "an Excel workbook": rb"PK\x03.*xl/workbook",
    "a Pages, Keynote or Numbers file": rb"PK\x03.*Index/Document\.iwa",
}


def single(read_text: Callable[[File], str]) -> Callable[[Source], Iterator[Document]]:
    """A reader of documents, made of a reader of one file's text."""

    def read(source: Source) -> Iterator[Document]:
        for file in source.files:
            try:
                text = read_text(file)
            except RecursionError:
                raise UserError(f"{file} is nested too deeply: save it as plain text") from None
            if not re.search(r"[^\s-]", text):
                raise UserError(f"{file} is empty or has no prose: expected text")
            yield Document(file.place, text)

    return read


def plain(file: File) -> str:
    _refuse_other_formats(file)
    return file.text()


def markdown(file: File) -> str:
    text = check_markup(file.text(), "\r\n<*_~[`|\\&", str(file)).replace("\N{NO-BREAK SPACE}", " ")
    source = re.sub(FRONT_MATTER, "", "\n".join(text.splitlines()))
    # What is merely indented may be prose, and a footnote is not a link's address.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    html = parser.render(source.replace("[^", "\\[^"))
    html = re.sub(r"(?<=\w)</?em>(?=\w)", "*", html)  # 2*x*y
    return visible_text(re.sub(r"<(?=[A-Z][a-z]++>|\w++ \w++ \w++>)", "&lt;", html))  # List<Set>


def web_page(file: File) -> str:
    data = file.data()
    text = decoded(data, EncodingDetector.find_declared_encoding(data, is_html=True), file)
    return visible_text(check_markup(text, "<", str(file)), web_page=True)


def word(file: File) -> str:
    _refuse_other_formats(file)
    with _reading(file, "a Word document"):
        html = word_html(file)
    return visible_text(check_markup(html, "<", str(file)))


def pdf(file: File) -> str:
    try:
        import pdfplumber
    except ImportError:
        raise UserError(
            f'{file} is PDF, which needs an extra: run pip install ".[documents]" in the '
            "project's folder"
        ) from None
    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    with _reading(file, "PDF"), pdfplumber.open(io.BytesIO(file.data())) as document:
        pages = list(map(pdf_files.page_words, document.pages))
    if not any(pages):
        raise UserError(f"{file} has no text, only images perhaps: run it through OCR first")
    warn_of(
        f"pages of {file} that have no text", [n for n, page in enumerate(pages, 1) if not page]
    )
    text = Cleaned.of(pdf_files.running_text(pages))
    return text.without(word_breaks(text.text)).text


def _refuse_other_formats(file: File) -> None:
    data = file.data()
    for name, signature in _OTHER_FORMATS.items():
        if re.match(signature, data, re.DOTALL) and b"word/document" not in data:
            raise UserError(f"{file} is {name}, which is not supported: save it as .docx or text")


@contextlib.contextmanager
def _reading(file: File, kind: str) -> Iterator[None]:
    """A library's many kinds of complaint about `file` become the user's error."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause = "it needs a password" if "Password" in repr(error) else f"{error!s:.200}"
        raise UserError(f"{file} cannot be read as {kind}: {cause}") from None
