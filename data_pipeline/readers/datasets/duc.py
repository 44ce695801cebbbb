"""DUC 2004 task 1, in NIST's layout and in that of Rush et al."""

import collections
import html
import re
from collections.abc import Iterator

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.datasets.duc_protocol import FIRST_SENTENCES, WHOLE_ARTICLES
from data_pipeline.readers.inputs import File, Source, warn_of
from data_pipeline.readers.tables.parallel_files import aligned

ARTICLES = r"(?:APW|NYT)\d{8}\.\d{4}"
HEADLINES = rf"(D\d{{5}})\.P\.10\.T\.([A-Z])\.({ARTICLES})"  # a letter is a person, not a system
RUSH_INPUT = r"input\.txt"
RUSH_HEADLINES = r"task1_ref\d\.txt"

_WRITERS = 4


def read_nist(source: Source) -> Iterator[Document]:
    # Eleven articles are in two sets, with other headlines in each, so an id names both.
    headlines: dict[str, dict[str, File]] = collections.defaultdict(dict)
    for file in source.companions:
        if name := file.is_named(HEADLINES):
            headlines[f"{name[1]}.{name[3]}".upper()].setdefault(name[2].upper(), file)
    short = []
    for file in source.files:
        row_id = f"{file.path.absolute().parent.name[:6]}.{file.name}".upper()
        writers = headlines.pop(row_id, {})
        if source.paired and not writers:
            raise UserError(
                f"{file} has no headlines: expected one folder with each article once, as "
                f"d30001t/{file.name}, and its headlines, as D30001.P.10.T.A.{file.name}"
            )
        if source.paired and len(writers) < _WRITERS:
            short.append(row_id)
        references = tuple(" ".join(writers[name].text().split()) for name in sorted(writers))
        yield Document(
            row_id if source.paired else file.place, _text(file), references, WHOLE_ARTICLES, "test"
        )
    warn_of("articles with fewer than four headlines", short)
    warn_of("skipped headlines whose article is missing", list(headlines))


def read_rush(source: Source) -> Iterator[Document]:
    inputs, *others = source.files
    if others:
        raise UserError(f"{inputs} and {others[0]} are two test sets: name the folder of one")
    # Rush et al. give DUC 2003 and Gigaword, which has one reference, in the same layout.
    is_2004 = len(source.companions) == _WRITERS and "2003" not in inputs.path.resolve().parent.name
    publisher = FIRST_SENTENCES if is_2004 else ""
    for row_id, sentence, headlines in aligned(inputs, source.companions):
        yield Document(row_id, sentence, tuple(headlines), publisher, "test")


def _text(file: File) -> str:
    """The text of an SGML article, a paragraph for each `<P>`, indent or blank line."""
    body, closed, _ = file.text().partition("<TEXT>")[2].partition("</TEXT>")
    if not closed:
        raise UserError(f"{file} has no <TEXT> and </TEXT>: expected an article in NIST's SGML")
    body = "\n".join(body.splitlines())
    body = re.sub(r"<ANNOTATION>[^<]*+</ANNOTATION>|&(?:LR|UR|QL|QR|QC|HT);", " ", body)
    parts = re.split(r"</?P>|\n(?= ?\n|\t|   )", body.replace("&MD;", "--"))
    words = (html.unescape(re.sub(r"</?[A-Za-z_]++>", "", part)).split() for part in parts)
    return "\n\n".join(" ".join(paragraph) for paragraph in words if paragraph)
