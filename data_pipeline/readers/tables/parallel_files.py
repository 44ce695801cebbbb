"""Articles a line in one file, and their summaries on the same lines of others."""

import itertools
import re
from collections.abc import Iterator, Sequence

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.files import as_rows
from data_pipeline.readers.inputs import File, Source, warn_of

_ARTICLE = r"(?<![a-z])(?:source|src|article|document)s?(?![a-z])"
_SUMMARY = r"(?<![a-z])(?:targets?|tgt|titles?|summary|summaries|highlights)(?![a-z])"
BY_SUFFIX = r".*\.(source|src)"
BY_WORD = rf"(.*{_ARTICLE}.*\.txt|.*\.document)"
TARGETS = rf".*{_SUMMARY}.*"


def read(source: Source) -> Iterator[Document]:
    targets = {_pair_name(file, _SUMMARY): file for file in source.companions}
    for file in source.files:
        target = targets.pop(_pair_name(file, _ARTICLE), None)
        if source.paired and target is None:
            raise UserError(
                f"{file} has no file of summaries with it: expected a folder with pairs "
                "such as train.source and train.target"
            )
        for row_id, article, summaries in aligned(file, [target] if target else []):
            yield Document(row_id, article, tuple(summaries), split=file.split)
    warn_of("skipped files of summaries that have no file of articles", list(targets.values()))


def aligned(articles: File, summaries: Sequence[File]) -> Iterator[tuple[str, str, list[str]]]:
    """Each line's id, article and summaries. A line that is blank in every file is no row."""
    sides = [articles, *summaries]
    rows = itertools.zip_longest(*(as_rows(file.lines()) for file in sides))
    for number, lines in enumerate(rows, 1):
        texts = [" ".join((line or "").strip().splitlines()) for line in lines]
        if any(texts) and None in lines:
            longer = next(file for file, text in zip(sides, texts, strict=True) if text)
            raise UserError(
                f"{sides[lines.index(None)]} ends before line {number} of {longer}: "
                "expected as many lines in each"
            )
        if any(texts):
            yield f"{articles.place}:{number}", texts[0], texts[1:]


def _pair_name(file: File, side: str) -> tuple[str, str]:
    """What is left of a file's path without the last word that names its side."""
    name = file.name.lower().removesuffix(".tagged")
    return file.place.rpartition("/")[0], re.sub(f"(.*){side}", r"\1", name)
