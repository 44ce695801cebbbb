"""The prose of one document: plain text, Markdown, a web page, PDF or Word.

A heading that its format marks as one comes out after a `#`.
"""

import collections
import contextlib
import importlib
import io
import itertools
import logging
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markdown_it.token import Token

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.files import check_size
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import File, Source, warn_of
from data_pipeline.structure.blocks import FRONT_MATTER
from data_pipeline.structure.lines import PAGE_NUMBER
from data_pipeline.structure.marks import hyphen_mender
from data_pipeline.structure.words import is_closed
from data_pipeline.text.accents import composed

MAX_MARKS = 400_000  # a parser of Markdown or HTML spends two kilobytes on each

_LONG_GAP = re.compile(r"(?:\s|&nbsp;){100,}+")  # trafilatura takes quadratic time over one
_PAGE_EDGE = 2  # lines at the top and at the foot of a page that may be running heads


def single(read_text: Callable[[File], str]) -> Callable[[Source], Iterator[Document]]:
    """A reader of documents, made of a reader of one file's text."""

    def read(source: Source) -> Iterator[Document]:
        for file in source.files:
            if not (text := read_text(file)).strip():
                raise UserError(f"{file} is empty or has no prose: expected text")
            yield Document(file.place, text)

    return read


def plain(file: File) -> str:
    text = file.text()
    if text.startswith("{\\rtf"):
        raise UserError(f"{file} is Rich Text: save it as .docx or plain text")
    return text


def markdown(file: File) -> str:
    """Headings, paragraphs and list items, without code blocks, tables and images."""
    text = check_markup(file.text(), "\r\n<*_~[`|\\&", file).replace("\N{NO-BREAK SPACE}", " ")
    source = FRONT_MATTER.sub("", "\n".join(text.splitlines()))
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    return _paragraphs(
        _html_block(block.content)
        if block.type == "html_block"
        else _marked("".join(map(_written, block.children or [])), before.type == "heading_open")
        for before, block in itertools.pairwise([Token("start", "", 0), *blocks])
        if before.tag not in ("th", "td")
    )


def web_page(file: File) -> str:
    """The article, without menus, advertisements, comments, code blocks and tables."""
    page = check_markup(file.text(), "<", file)
    page = composed(_LONG_GAP.sub(" ", page))  # as trafilatura would, but slowly
    with _library("trafilatura", file, "HTML") as trafilatura:
        article = trafilatura.bare_extraction(page, include_comments=False)
    if article is None:
        return ""
    # An old page may be laid out as one table.
    return _paragraphs(_passages(article.body)) or _paragraphs(article.body.itertext())


def pdf(file: File) -> str:
    with _library("pypdf", file, "PDF") as pypdf:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file.data())).pages]
    blank = [number for number, page in enumerate(pages, 1) if not page.strip()]
    if len(blank) == len(pages):
        raise UserError(f"{file} has no text, only images perhaps: run it through OCR first")
    warn_of(f"pages of {file} that have no text", blank)
    text = "\n".join(_without_running_heads([page.strip().splitlines() for page in pages]))
    return hyphen_mender(text)(text)


def word(file: File) -> str:
    """The body, with tracked changes accepted, and without tables of several columns."""
    with _library("docx", file, "a Word document") as docx:
        data = io.BytesIO(file.data())
        parts = zipfile.ZipFile(data).infolist()
        file.check_expansion(sum(part.file_size for part in parts))
        markup = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
        check_size(markup, f"{file}, unpacked and without its images,")
        document = docx.Document(data)
        headings = {s.style_id for s in document.styles if re.match("Heading|Title", s.name or "")}
        kept = "[not(ancestor::w:txbxContent or ancestor::w:del or ancestor::w:moveFrom)]"
        body = document.element.body
        paragraphs = body.xpath(f".//w:p{kept}[not(ancestor::w:tr[w:tc[2]])]")
        return _paragraphs(
            _marked("".join(run.text for run in p.xpath(f".//w:r{kept}")), p.style in headings)
            for p in paragraphs or body.xpath(f".//w:p{kept}")
        )


@contextlib.contextmanager
def _library(name: str, file: File, kind: str) -> Iterator[ModuleType]:
    """An optional library, whose many kinds of complaint about `file` become the user's error."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about extras of theirs that go unused
            library = importlib.import_module(name)
    except ImportError:
        raise UserError(
            f'{file} is {kind}, which needs an extra: run pip install ".[documents]" in the '
            "project's folder"
        ) from None
    logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        yield library
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{file} cannot be read as {kind}: {error!s:.200}") from None


def check_markup(text: str, marks: str, file: File) -> str:
    """The `text` of `file`, if a parser can afford its tree, which grows with each of `marks`."""
    check_length(len(text), str(file))
    if (count := sum(map(text.replace("\r\n", "\n").count, marks))) > MAX_MARKS:
        raise UserError(
            f"{file} has {count:,} pieces of markup, over the limit of {MAX_MARKS:,}: "
            "split it, or save it as plain text"
        )
    return text


def _written(piece: Token) -> str:
    if piece.type in ("text", "code_inline"):
        return piece.content
    return " " if piece.tag == "br" or piece.content.startswith("<br") else ""


def _paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, (" ".join(part.split()) for part in parts)))


def _marked(text: str, heading: bool) -> str:
    return f"# {text.rstrip('¶')}" if heading and text.strip() else text


def _html_block(markup: str) -> str:
    soup = BeautifulSoup(markup, "html.parser")
    for part in soup.select("table, pre"):
        part.extract()
    return soup.get_text()


def _passages(parent: Any) -> Iterator[str]:
    """The headings, paragraphs and list items in an element of trafilatura's tree."""
    for element in parent:
        if element.tag in ("list", "div") or (element.tag == "quote" and len(element)):
            yield from _passages(element)
        elif element.tag not in ("table", "code"):
            for part in element.iter("lb", "p", "item"):
                part.text = f" {part.text or ''}"
            text = _marked("".join(element.itertext()), element.tag == "head")
            yield f"- {text}" if element.tag == "item" else text
        yield element.tail or ""


def _without_running_heads(pages: list[list[str]]) -> Iterator[str]:
    """The lines, less page numbers and what the edges of several pages have in common."""

    def edges(page: list[str]) -> dict[int, str]:
        places = {*range(len(page))[:_PAGE_EDGE], *range(len(page))[-_PAGE_EDGE:]}
        return {i: re.sub(r"[\d\s]+", "", page[i]) for i in places if not is_closed(page[i])}

    counts = collections.Counter(line for page in pages for line in set(edges(page).values()))
    for page in pages:
        heads = {i for i, line in edges(page).items() if counts[line] > 1}
        for i, line in enumerate(page):
            number = i in (0, len(page) - 1) and PAGE_NUMBER.fullmatch(line.strip())
            if not (number or i in heads):
                yield line
