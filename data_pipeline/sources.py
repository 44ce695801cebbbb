"""Opens whatever `--data` names as a prepared corpus, preparing it once into a cache."""

import contextlib
import dataclasses
import hashlib
import json
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import filelock
import platformdirs

from data_pipeline.corpus import FORMAT_VERSION, Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import read_record, replacing
from data_pipeline.prepare import prepare
from data_pipeline.readers import ReadOptions, read_corpus
from data_pipeline.readers.datasets import demo, tfds
from data_pipeline.readers.folders import is_prepared, walk
from data_pipeline.readers.inputs import DEFAULTS
from data_pipeline.text.tokenizer import TOKENIZER_VERSION

DEMO = "demo"
READERS_VERSION = 3  # raise it when a reader or the demo comes to give other documents
_WARNINGS = "warnings.json"

Progress = Callable[[Iterable[Document]], Iterable[Document]]


def open_corpus(source: str, options: ReadOptions = DEFAULTS, progress: Progress = iter) -> Corpus:
    """Opens a prepared folder, `demo`, `tfds:NAME`, or a corpus file or folder.

    All but the first are prepared into the cache, and again only when they or `options` change.
    `progress` then wraps the stream of documents.
    """
    if source != DEMO and is_prepared(Path(source)):
        return Corpus(source)
    place = source if _is_name(source) else str(Path(source).resolve())
    entry = cache_folder() / _key(source, place, options)
    folder = entry / "corpus"
    if corpus := _intact(folder):
        _warn_again(entry / _WARNINGS)
        return corpus
    # Every entry of this source, whatever its files then held, has a mark of this name.
    mark = hashlib.sha256(repr((place, _given(options))).encode()).hexdigest()[:16]
    entry.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(entry.with_name(f"{mark}.lock")):
        if corpus := _intact(folder):  # another process held the lock, and made it
            _warn_again(entry / _WARNINGS)
            return corpus
        shutil.rmtree(entry, ignore_errors=True)  # what a killed one left
        _remove_stale(mark)
        entry.mkdir(exist_ok=True)
        (entry / mark).touch()
        with _keeping_warnings(entry / _WARNINGS):
            return prepare_source(source, folder, options, progress)


@contextlib.contextmanager
def _keeping_warnings(path: Path) -> Iterator[None]:
    """Stores the warnings of a reading, since they hold for every later use of what was read."""
    try:
        with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
            yield
        kept = [str(each.message) for each in caught if each.category is InputWarning]
        with replacing(path) as partial:
            partial.write_text(json.dumps({"warnings": list(dict.fromkeys(kept))}))
    finally:
        for each in caught:
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _warn_again(path: Path) -> None:
    for message in read_record(path)["warnings"] if path.exists() else []:
        warnings.warn(message, InputWarning, stacklevel=3)


def prepare_source(
    source: str, folder: Path, options: ReadOptions = DEFAULTS, progress: Progress = iter
) -> Corpus:
    """Prepares `source` into `folder`, which must be new or empty."""
    if source != DEMO and is_prepared(Path(source)):
        raise UserError(f"{source} is already prepared: use it as it is, or copy the folder")
    documents = demo.documents() if source == DEMO else read_corpus(source, options)
    return prepare(progress(documents), folder, source)


def cache_folder() -> Path:
    return Path(os.environ.get("DEATS_CACHE") or platformdirs.user_cache_dir("deats"))


def _intact(folder: Path) -> Corpus | None:
    try:
        return Corpus(folder)
    except (FileNotFoundError, UserError):
        return None


def _remove_stale(mark: str) -> None:
    """Removes a source's earlier entries but the last whole one, which a run may still need."""
    marks = sorted(cache_folder().glob(f"*/{mark}"), key=lambda path: path.stat().st_mtime_ns)
    entries = [path.parent for path in marks]
    whole = [entry for entry in entries if is_prepared(entry / "corpus")]
    for entry in set(entries) - set(whole[-1:]):
        shutil.rmtree(entry, ignore_errors=True)


def _is_name(source: str) -> bool:
    return source == DEMO or source.startswith(tfds.PREFIX)


def _given(options: ReadOptions) -> tuple[str | None, ...]:
    """The options that tell entries apart. One that is new counts only where it is set."""
    values = dataclasses.astuple(options)
    return values if any(values[4:]) else values[:4]


def _key(source: str, place: str, options: ReadOptions) -> str:
    """A readable name, and a hash of everything that the prepared rows depend on."""
    versions = (FORMAT_VERSION, TOKENIZER_VERSION, READERS_VERSION)
    key = hashlib.sha256(repr((versions, place, _given(options))).encode())
    for path in filter(None, [] if _is_name(source) else [source, options.url_lists]):
        for file in walk(Path(path)):
            state = file.path.stat()
            times = (state.st_mtime_ns, state.st_ctime_ns)  # a copy may keep the first
            key.update(repr((file.place, state.st_size, times)).encode())
    name = re.sub(r"\W+", "_", Path(place).name, flags=re.ASCII)[:40]
    return f"{name}-{key.hexdigest()[:16]}"
