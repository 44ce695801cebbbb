"""Writes a prepared corpus from a stream of documents."""

import collections
import contextlib
import hashlib
import itertools
import json
import sqlite3
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from data_pipeline.corpus import DATABASE, FORMAT_VERSION, MANIFEST, SCHEMA, Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import new_folder, replacing
from data_pipeline.parallel import map_chunks
from data_pipeline.text import tokenize, tokenize_summary
from data_pipeline.text.tokenizer import TOKENIZER_VERSION

_HELD_OUT_SHARE = 0.1  # for each split that is drawn
_MANY_REPEATS = 0.05  # of the rows
_MOST_HELD_OUT = 10_000

WordCounts = dict[str, collections.Counter[str]]  # by publisher


class _Chunk(NamedTuple):
    rows: list[tuple[Any, ...]]
    texts: list[tuple[Any, ...]]
    words: WordCounts


def prepare(documents: Iterable[Document], folder: Path, source: str = "") -> Corpus:
    """Tokenizes `documents` into `folder`, which appears whole or not at all.

    Documents that name no split are dealt into all three. Where there are training documents and
    none for validation, those are drawn from them. `source` is recorded as their origin.
    """
    try:
        with new_folder(folder, last=MANIFEST) as partial:
            with contextlib.closing(sqlite3.connect(partial / DATABASE)) as database:
                manifest = _write(documents, database)
            manifest |= {"source": source, "bytes": (partial / DATABASE).stat().st_size}
            with replacing(partial / MANIFEST) as path:
                path.write_text(json.dumps(manifest, indent=2) + "\n")
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"cannot write the corpus to {folder}: {cause}") from None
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
    _warn_of_repeats(database)
    named = {split for (split,) in database.execute("SELECT DISTINCT split FROM rows")} - {None}
    database.execute("UPDATE rows SET split = 'train' WHERE split IS NULL")
    missing = ["validation"] if named else ["validation", "test"]
    drawn = _hold_out([split for split in missing if split not in named], database, words)
    database.executemany(
        "INSERT INTO words VALUES (?, ?, ?)",
        ((name, word, n) for name, counts in words.items() for word, n in counts.items() if n),
    )
    database.commit()
    return {
        "format": FORMAT_VERSION,
        "tokenizer": TOKENIZER_VERSION,
        "fingerprint": fingerprint.hexdigest()[:16],
        "has_splits": bool(named),
        "drawn_splits": drawn,
    }


def _warn_of_repeats(database: sqlite3.Connection) -> None:
    ((rows,),) = database.execute("SELECT COUNT(*) FROM rows")
    ((repeats,),) = database.execute(
        "SELECT COUNT(*) - COUNT(DISTINCT hex(digest) || summary_tokens) "
        "FROM rows JOIN texts USING (number) WHERE article_length > 0 "
        "AND digest IN (SELECT digest FROM rows GROUP BY digest HAVING COUNT(*) > 1)"
    )
    if repeats > _MANY_REPEATS * rows:
        warnings.warn(
            f"{repeats:,} of the {rows:,} rows repeat an earlier row's article and summary: the "
            "source may hold the same corpus more than once",
            InputWarning,
            stacklevel=2,
        )


def _hold_out(splits: list[str], database: sqlite3.Connection, words: WordCounts) -> list[str]:
    """Moves training rows to each of `splits`, and their words out of `words`.

    Rows go in the order of their articles' hashes, which is random, the same on every machine,
    and keeps the copies of an article together. Gives the splits that there were rows for.
    """
    articles = (
        "SELECT DISTINCT digest FROM rows "
        "WHERE split = 'train' AND article_length > 0 AND summary_length > 0"
    )
    (count,) = database.execute(f"SELECT COUNT(*) FROM ({articles})").fetchone()
    size = min(max(1, int(count * _HELD_OUT_SHARE)), _MOST_HELD_OUT)
    splits = splits[: max(0, count - 1)]
    for split in splits:
        database.execute(
            "UPDATE rows SET split = ? "
            f"WHERE split = 'train' AND digest IN ({articles} ORDER BY digest LIMIT ?)",
            (split, size),
        )
        for publisher, tokens, summaries in database.execute(
            "SELECT publisher, tokens, summary_tokens FROM rows JOIN texts USING (number) "
            "WHERE split = ?",
            (split,),
        ):
            for sentence in itertools.chain([tokens.split(" ")], *json.loads(summaries)[:1]):
                words[publisher].subtract(sentence)
    return splits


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
        if document.split in ("train", None):
            chunk.words[document.publisher].update(article.tokens + target)
    return chunk
