"""Opens whatever `--data` names as a prepared corpus, preparing it once into a cache."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path

import filelock
import platformdirs

from data_pipeline.corpus import FORMAT_VERSION, Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import read_record, replacing
from data_pipeline.prepare import prepare
from data_pipeline.readers import ReadOptions, read_corpus
from data_pipeline.readers.corpora import refuse_options
from data_pipeline.readers.datasets import demo, tfds
from data_pipeline.readers.folders import is_prepared, walk
from data_pipeline.readers.inputs import DEFAULTS
from data_pipeline.text.tokenizer import TOKENIZER_VERSION

DEMO = "demo"
READERS_VERSION = 4  # raise it when a reader or the demo comes to give other documents
_WARNINGS = "warnings.json"
_PRIVATE = 0o700  # whoever may read the cache need not be allowed to read the source

Progress = Callable[[Iterable[Document]], Iterable[Document]]


def open_corpus(source: str, options: ReadOptions = DEFAULTS, progress: Progress = iter) -> Corpus:
    """Opens a prepared folder, `demo`, `tfds:NAME`, or a corpus file or folder.

    All but the first are prepared into the cache, and again only when they or `options` change.
    `progress` then wraps the stream of documents.
    """
    if source != DEMO and is_prepared(Path(source)):
        refuse_options(options, f"{source}, which is prepared already")
        return Corpus(source)
    place = source if _is_name(source) else str(Path(source).resolve())
    entry = cache_folder() / _key(source, place, options)
    if not _intact(entry):
        # Every entry of this source, whatever its files then held, has a mark of this name.
        mark = hashlib.sha256(repr((place, options)).encode()).hexdigest()[:16]
        entry.parent.mkdir(_PRIVATE, parents=True, exist_ok=True)
        with filelock.FileLock(entry.with_name(f"{mark}.lock")):
            if not _intact(entry):  # or another process held the lock, and made it
                _fill(entry, mark, source, options, progress)
    for message in read_record(entry / _WARNINGS)["warnings"]:  # they hold for every use
        warnings.warn(message, InputWarning, stacklevel=2)
    return Corpus(entry / "corpus")


def _fill(entry: Path, mark: str, source: str, options: ReadOptions, progress: Progress) -> None:
    shutil.rmtree(entry, ignore_errors=True)  # what a killed process left
    _remove_stale(mark)
    entry.mkdir(_PRIVATE, exist_ok=True)
    (entry / mark).touch()
    with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
        corpus = prepare_source(source, entry / "corpus", options, progress)
    for file in corpus.folder.iterdir():
        file.chmod(0o600)
    kept = [str(each.message) for each in caught if each.category is InputWarning]
    with replacing(entry / _WARNINGS) as partial:
        partial.write_text(json.dumps({"warnings": list(dict.fromkeys(kept))}))


def prepare_source(
    source: str, folder: Path, options: ReadOptions = DEFAULTS, progress: Progress = iter
) -> Corpus:
    """Prepares `source` into `folder`, which must be new or empty."""
    if source != DEMO and is_prepared(Path(source)):
        raise UserError(f"{source} is already prepared: use it as it is, or copy the folder")
    if source == DEMO:
        refuse_options(options, "the demo")
    documents = demo.documents() if source == DEMO else read_corpus(source, options)
    return prepare(progress(documents), folder, source)


def cache_folder() -> Path:
    return Path(os.environ.get("DEATS_CACHE") or platformdirs.user_cache_dir("deats"))


def _intact(entry: Path) -> bool:
    with contextlib.suppress(FileNotFoundError, UserError):
        return (entry / _WARNINGS).exists() and bool(Corpus(entry / "corpus"))
    return False


def _remove_stale(mark: str) -> None:
    """Removes a source's earlier entries but the last whole one, which a run may still need."""
    marks = sorted(cache_folder().glob(f"*/{mark}"), key=lambda path: path.stat().st_mtime_ns)
    entries = [path.parent for path in marks]
    whole = [entry for entry in entries if is_prepared(entry / "corpus")]
    for entry in set(entries) - set(whole[-1:]):
        shutil.rmtree(entry, ignore_errors=True)


def _is_name(source: str) -> bool:
    return source == DEMO or source.startswith(tfds.PREFIX)


def _key(source: str, place: str, options: ReadOptions) -> str:
    """A readable name, and a hash of everything that the prepared rows depend on."""
    versions = (FORMAT_VERSION, TOKENIZER_VERSION, READERS_VERSION)
    key = hashlib.sha256(repr((versions, place, options)).encode())
    for path in filter(None, [] if _is_name(source) else [source, options.url_lists]):
        for file in walk(Path(path)):
            state = file.path.stat()
            times = (state.st_mtime_ns, state.st_ctime_ns)  # a copy may keep the first
            key.update(repr((file.place, state.st_size, times)).encode())
    name = re.sub(r"\W+", "_", Path(place).name, flags=re.ASCII)[:40]
    return f"{name}-{key.hexdigest()[:16]}"
