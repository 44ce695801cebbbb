"""The prose of one document: plain text, Markdown, a web page, PDF or Word."""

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

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from markdown_it.token import Token

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.files import check_size
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import File, Source, warn_of
from data_pipeline.text.accents import composed

MAX_MARKS = 400_000  # a parser of Markdown or HTML spends two kilobytes on each

_FRONT_MATTER = re.compile(r"\A---[ \t]*+\n\w+:.*?\n---[ \t]*+\n", re.DOTALL)
_LONG_GAP = re.compile(r"(?:\s|&nbsp;){100,}+")  # trafilatura takes quadratic time over one
_BROKEN_WORD = re.compile(r"\b([^\W\d_]++)-[ ]*+\n([a-z]++)")
_PAGE_NUMBER = re.compile(r"(?:page )?\d{1,4}(?: (?:of|/) \d{1,4})?", re.IGNORECASE)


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
    lines = _markup(file, "\r\n<*_~[`|\\&").replace("\N{NO-BREAK SPACE}", " ").splitlines()
    source = _FRONT_MATTER.sub("", "\n".join(lines))
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)
    return _paragraphs(
        BeautifulSoup(block.content, "html.parser").get_text()
        if block.type == "html_block"
        else "".join(_written(piece) for piece in block.children or [])
        for before, block in itertools.pairwise([Token("start", "", 0), *blocks])
        if before.tag not in ("th", "td")
    )


def web_page(file: File) -> str:
    """The article, without menus, advertisements and comments."""
    page = composed(_LONG_GAP.sub(" ", _markup(file, "<")))  # as trafilatura would, but slowly
    with _library("trafilatura", file, "HTML") as trafilatura:
        text = trafilatura.extract(page, include_comments=False)
    return _paragraphs((text or "").splitlines())


def pdf(file: File) -> str:
    with _library("pypdf", file, "PDF") as pypdf:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(file.data())).pages]
    blank = [number for number, page in enumerate(pages, 1) if not page.strip()]
    if len(blank) == len(pages):
        raise UserError(f"{file} has no text, only images perhaps: run it through OCR first")
    warn_of(f"pages of {file} that have no text", blank)
    text = "\n".join(itertools.chain.from_iterable(map(_without_page_number, pages)))
    counts = collections.Counter(re.findall(r"\w+", text.lower()))

    def mend(word: re.Match[str]) -> str:
        """Keeps the hyphen of "well-known", whose halves are words elsewhere in the text."""
        halves = [half.lower() for half in word.groups()]
        compound = min(counts[half] for half in halves) > 1 and not counts["".join(halves)]
        return ("-" if compound else "").join(word.groups())

    return _BROKEN_WORD.sub(mend, text)


def word(file: File) -> str:
    """The body's paragraphs and tables, with tracked changes accepted."""
    with _library("docx", file, "a Word document") as docx:
        data = io.BytesIO(file.data())
        parts = zipfile.ZipFile(data).infolist()
        file.check_expansion(sum(part.file_size for part in parts))
        markup = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
        check_size(markup, f"{file}, unpacked and without its images,")
        kept = "[not(ancestor::w:txbxContent or ancestor::w:del or ancestor::w:moveFrom)]"
        return _paragraphs(
            "".join(run.text for run in paragraph.xpath(f".//w:r{kept}"))
            for paragraph in docx.Document(data).element.body.xpath(f".//w:p{kept}")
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


def _markup(file: File, marks: str) -> str:
    """The text of `file`, if a parser can afford its tree, which grows with each of `marks`."""
    text = file.text()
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


def _without_page_number(page: str) -> list[str]:
    lines = page.strip().splitlines()
    ends = (0, len(lines) - 1)
    return [
        line
        for i, line in enumerate(lines)
        if not (i in ends and _PAGE_NUMBER.fullmatch(line.strip()))
    ]
