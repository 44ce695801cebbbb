"""Files of a word a line: See et al.'s `vocab`, and GloVe's, word2vec's or fastText's vectors."""

import re
from collections.abc import Container
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data_pipeline import files
from data_pipeline.errors import UserError


def read_word_list(path: str | Path, encoding: str | None = None) -> list[str]:
    """The words of a vocabulary file in its order: one a line, all or none followed by a count."""
    lines = [
        line.strip() for line in files.split_lines(files.read_text(Path(path), None, encoding))
    ]
    if not any(lines):
        raise UserError(f"{path} is empty: expected a word a line")
    counted = [re.fullmatch(r"(.*\S)\s+\d+", line) for line in lines]
    if 2 * sum(map(bool, counted)) <= sum(map(bool, lines)):
        return [line for line in lines if line]
    for number, (line, match) in enumerate(zip(lines, counted, strict=True), 1):
        if line and not match:
            raise UserError(f"{path} line {number} is {line!r:.40}: expected a word and its count")
    return [match[1] for match in counted if match]


def read_word_vectors(
    path: Path, wanted: Container[str], encoding: str | None = None
) -> dict[str, NDArray[np.float64]]:
    """The first vector of each `wanted` word, in any case. A line is a word and its numbers."""
    vectors: dict[str, NDArray[np.float64]] = {}
    size = 0
    for number, line in enumerate(files.read_lines(path, encoding=encoding), 1):
        fields = line.split(maxsplit=1 if size else -1)
        if not fields or (not size and len(fields) == 2 and "".join(fields).isdecimal()):
            continue  # word2vec and fastText begin with the table's height and width
        size = size or max(1, len(fields) - 1)
        if fields[0].lower() not in wanted or fields[0].lower() in vectors:
            continue
        word, *numbers = line.strip().lower().rsplit(maxsplit=size)  # a word may hold spaces
        try:
            vector = np.array(numbers, np.float32).astype(np.float64).reshape(size)
            vectors[word] = np.asarray_chkfinite(vector)
        except ValueError:
            raise UserError(
                f"{path} line {number} is {line.strip()!r:.40}: expected a word and {size} numbers"
            ) from None
    return {word: vector for word, vector in vectors.items() if word in wanted}
