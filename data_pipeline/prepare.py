"""Writes a prepared corpus from a stream of documents."""

import collections
import contextlib
import hashlib
import json
import sqlite3
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.corpus import DATABASE, FORMAT_VERSION, MANIFEST, SCHEMA, Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.parallel import map_chunks
from data_pipeline.text import tokenize, tokenize_summary
from data_pipeline.tokenizer import TOKENIZER_VERSION

WordCounts = dict[str, collections.Counter[str]]  # by publisher


class _Chunk(NamedTuple):
    rows: list[tuple[Any, ...]]
    texts: list[tuple[Any, ...]]
    words: WordCounts


def prepare(documents: Iterable[Document], folder: Path) -> Corpus:
    """Tokenizes `documents` into `folder`, which appears whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is already in use: expected a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
        partial = Path(scratch) / "corpus"
        partial.mkdir()
        with contextlib.closing(sqlite3.connect(partial / DATABASE)) as database:
            manifest = _write(documents, database)
        manifest["bytes"] = (partial / DATABASE).stat().st_size
        (partial / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        partial.replace(folder)
    return Corpus(folder)


def _write(documents: Iterable[Document], database: sqlite3.Connection) -> dict[str, Any]:
    database.executescript("PRAGMA journal_mode = OFF;" + SCHEMA)
    fingerprint = hashlib.sha256()
    words: WordCounts = collections.defaultdict(collections.Counter)
    for chunk in map_chunks(_tokenize, documents):
        database.executemany("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?, ?, ?)", chunk.rows)
        database.executemany("INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", chunk.texts)
        for row, text in zip(chunk.rows, chunk.texts, strict=True):
            fingerprint.update(repr((row, text[3], text[5:])).encode())
        for publisher, counts in chunk.words.items():
            words[publisher].update(counts)
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)",
        ((name, word, count) for name, counts in words.items() for word, count in counts.items()),
    )
    database.commit()
    return {
        "format": FORMAT_VERSION,
        "tokenizer": TOKENIZER_VERSION,
        "fingerprint": fingerprint.hexdigest()[:16],
        "has_splits": True,
    }


def _tokenize(documents: list[Document]) -> _Chunk:
    chunk = _Chunk([], [], collections.defaultdict(collections.Counter))
    for document in documents:
        article = tokenize(document.article, sentence_per_line=document.labels is not None)
        summaries = [tokenize_summary(reference) for reference in document.references]
        target = summaries[0].tokens if summaries else []
        tokens = " ".join(article.tokens)
        digest = hashlib.sha256(tokens.encode()).digest()[:12]
        chunk.rows.append(
            (
                document.split,
                document.id,
                document.publisher,
                len(article.tokens),
                len(target),
                digest,
            )
        )
        chunk.texts.append(
            (
                document.article,
                tokens,
                article.spans.astype("<i4").tobytes(),
                np.array(article.sentence_ends, "<i4").tobytes(),
                json.dumps(document.references),
                json.dumps([summary.sentences for summary in summaries]),
                json.dumps(document.labels),
            )
        )
        if document.split == "train":
            chunk.words[document.publisher].update(article.tokens + target)
    return chunk
