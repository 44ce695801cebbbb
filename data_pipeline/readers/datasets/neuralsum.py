"""Cheng and Lapata's `.summary` files: a URL, labelled sentences, highlights and entity names."""

import itertools
import re
from collections.abc import Iterator

from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import File, Source, publisher_of, warn_of
from data_pipeline.text.tokenizer import scan

_LABEL = re.compile(r"(?:^|\t|\s\s)[012]$")
_ENTITY = re.compile(r"@entity\d+")
_NAMED_ENTITY = re.compile(r"(@entity\d+):(.*)")
_STARRED = re.compile(r"(?<!\S)\*++([^\s*]++)\*++")  # a highlight's word that the article lacks


def read(source: Source) -> Iterator[Document]:
    unnamed = []
    for file in source.files:
        document = _read(file, file.stem if source.paired else file.place)
        if _ENTITY.search(document.article + document.references[0]):
            unnamed.append(file)
        yield document
    warn_of("files that keep an @entity, because they give no name for it", unnamed)


def _read(file: File, row_id: str) -> Document:
    lines = (" ".join(line.splitlines()).strip() for line in file.lines())
    parts = [list(part) for written, part in itertools.groupby(lines, bool) if written]
    names = {}
    if parts and all(matches := [_NAMED_ENTITY.fullmatch(line) for line in parts[-1]]):
        names = {match[1]: match[2] for match in matches if match}
        parts.pop()
    if len(parts) != 3 or len(parts[0]) != 1:
        raise UserError(
            f"{file} is not in Cheng and Lapata's form: expected a URL, labelled sentences, "
            "highlights and entity names, with a blank line after each"
        )

    def restore(text: str) -> str:
        return _ENTITY.sub(lambda entity: names.get(entity[0], entity[0]), text)

    (url,), labelled, highlights = parts
    sentences, labels = [], []
    for number, line in enumerate(labelled, 1):
        if not _LABEL.search(line[-3:]):
            raise UserError(
                f"{file} sentence {number} ends in {line[-12:]!r}: expected tabs, then 0, 1 or 2"
            )
        if scan(sentence := restore(line[:-1].strip()))[0]:  # a line without tokens is no sentence
            sentences.append(sentence)
            labels.append(int(line[-1] == "1"))  # 2 is "unsure"
    return Document(
        row_id,
        "\n".join(sentences),
        (restore(_STARRED.sub(r"\1", "\n".join(highlights))),),
        publisher_of(" ".join(re.findall(r"(cnn|dailymail)\.co", url))),
        file.folder_split,
        tuple(labels),
    )
