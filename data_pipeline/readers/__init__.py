"""A reader for each format, behind one table."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path

from data_pipeline.documents import Document


def read_corpus(source: str) -> Iterator[Document]:
    for path in sorted(Path(source).glob("*.jsonl.xz")):
        with lzma.open(path) as lines:
            for row in map(json.loads, lines):
                split = path.name.split("-")[0]
                yield Document(
                    row["id"], row["article"], (row["highlights"],), row["publisher"], split
                )
