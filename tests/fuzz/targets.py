"""What is fuzzed: for each reader, sound folders from the tests, and how to read one."""

import bz2
import contextlib
import functools
import gzip
import io
import json
import lzma
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet

from data_pipeline import Corpus, UserError, rouge, tokenize
from data_pipeline.modeling import model_files
from data_pipeline.prepare import prepare
from data_pipeline.readers import ReadOptions, read_corpus, read_documents, read_word_list
from data_pipeline.readers.word_files import read_word_vectors
from experiments.evaluation.summary_files import read_summaries
from tests.data_pipeline.readers import test_articles as articles
from tests.data_pipeline.readers import test_published as published
from tests.data_pipeline.readers import test_tables as tables

Folder = dict[str, str | bytes]  # the content of each file
STORED = Path(__file__).parents[1] / "stored" / "1"


class Target(NamedTuple):
    read: Callable[[Path], object]
    folders: list[Folder]

    def seeds(self) -> list[bytes]:
        return [
            bytes([i]) + _encoded(folder[name]) for i, (folder, name) in enumerate(self._slots())
        ]

    def read_as(self, data: bytes) -> UserError | None:
        """Reads a folder in which the file that the first byte picks holds the other bytes."""
        slots = self._slots()
        folder, changed = slots[sum(data[:1]) % len(slots)]
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in (folder | {changed: data[1:]}).items():
                Path(scratch, name).parent.mkdir(exist_ok=True)
                Path(scratch, name).write_bytes(_encoded(content))
            try:
                self.read(Path(scratch))
            except UserError as error:
                return error
        return None

    def _slots(self) -> list[tuple[Folder, str]]:
        return [(folder, name) for folder in self.folders for name in folder]


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def as_documents(path: Path) -> None:
    errors: list[UserError] = []
    for document in read_documents([str(path)], ReadOptions(), errors.append):
        tokenize(document.article)
        (document.id + document.article).encode()
    if errors:
        raise errors[0]


def as_word(folder: Path) -> None:
    if not (file := folder / "a.docx").exists():  # its parts, which no checksum protects yet
        file.write_bytes(published.zipped({n: (folder / n).read_bytes() for n in _word_parts()}))
    as_documents(file)


def as_corpus(folder: Path) -> None:
    with contextlib.suppress(UserError):
        as_documents(folder)
    prepared = prepare(read_corpus(str(folder)), folder / ".prepared")
    for row in prepared.split(None):
        assert row.labels is None or len(row.labels) == len(row.article.sentence_ends)


def as_chunks(folder: Path) -> None:
    with contextlib.suppress(UserError):
        read_word_list(folder / "vocab")
    as_corpus(folder)


def as_vectors(folder: Path) -> None:
    (path,) = folder.iterdir()
    vectors = read_word_vectors(path, {"the", "of", "1"})
    assert len({each.shape for each in vectors.values()}) <= 1


def as_summaries(folder: Path) -> None:
    (path,) = folder.iterdir()
    file = read_summaries(path)
    summaries = file.paired_with(file.ids[::-1], "itself").sentences()
    for summary in summaries:
        rouge.score(summary, [summary], byte_limit=75)


def as_stored(folder: Path) -> None:
    if (folder / "config.json").exists():  # the inside of a model, past the archive's checksums
        with zipfile.ZipFile(folder / "model.keras", "w") as archive:
            archive.write(folder / "config.json", "config.json")
    if (folder / "model.keras").exists():
        model_files.locate(folder)
        return
    corpus = Corpus(folder)
    for rows in map(corpus.split, [None, "train"]):
        list(rows), rows.ids(), rows.publishers


def _each(forms: Folder, *suffixes: str) -> list[Folder]:
    return [{name: form} for name, form in forms.items() if name.lower().endswith(suffixes)]


def _parquet(compression: str) -> Folder:
    table, data = pyarrow.Table.from_pylist(tables.ROWS), io.BytesIO()
    pyarrow.parquet.write_table(table, data, compression=compression, store_schema=False)
    return {"rows.parquet": data.getvalue()}


@functools.cache
def _word_parts() -> Folder:
    """The three parts that a Word file cannot do without."""
    whole = zipfile.ZipFile(io.BytesIO(articles.FORMS["report.docx"]))
    head, *relations = whole.read("_rels/.rels").decode().split("<Relationship ")
    (main,) = (each.partition("/>")[0] for each in relations if "word/document.xml" in each)
    parts: Folder = {
        name: whole.read(name) for name in ("[Content_Types].xml", "word/document.xml")
    }
    return parts | {"_rels/.rels": f"{head}<Relationship {main}/></Relationships>"}


_ROWS, _STORIES = tables.json_lines().encode(), {"cnn/a.story": published.STORY}
_CONFIG = json.dumps({"config": {"format": 1, "tokenizer": 1, "family": "aes"}})
_DUC = "APW19981001.0001"
_HEADLINES = {f"D30001.P.10.T.{writer}.{_DUC}": "Ferry sold" for writer in "ABCD"}
TARGETS = {
    "text": Target(as_documents, _each(articles.FORMS, ".txt", "suffix", ".gz")),
    "markdown": Target(as_documents, _each(articles.FORMS, ".md")),
    "html": Target(as_documents, _each(articles.FORMS, ".html")),
    "pdf": Target(as_documents, _each(articles.FORMS, ".pdf")),
    "word": Target(as_word, [_word_parts(), {"a.docx": published.zipped(_word_parts())}]),
    "json": Target(as_corpus, _each(tables.FORMS, ".json", ".jsonl")),
    "csv": Target(as_corpus, _each(tables.FORMS, ".csv", ".tsv")),
    "parquet": Target(as_corpus, [_parquet("none"), _parquet("snappy")]),
    "parallel": Target(as_corpus, [{"a.source": published.LOWERED, "a.target": published.TAGGED}]),
    "story": Target(
        as_corpus,
        [{published.story_name("http://a"): published.STORY, "all_val.txt": "http://a\n"}],
    ),
    "bin": Target(
        as_chunks,
        [
            {
                "a.bin": published.chunk(article=published.LOWERED, abstract=published.TAGGED),
                "vocab": "the 500\n2 1/2 124\n",
            }
        ],
    ),
    "vectors": Target(as_vectors, [{"a.txt": "3 2\nthe 0.1 -2e-1\nof 3 4\nof a 5 6\n"}]),
    "neuralsum": Target(as_corpus, [{"a.summary": published.LABELLED}]),
    "duc": Target(
        as_corpus,
        [
            {f"d30001t/{_DUC}": published.NYT, **_HEADLINES},
            {"input.txt": published.LOWERED, "task1_ref0.txt": "Ferry on time\n"},
        ],
    ),
    "archives": Target(
        as_corpus,
        [
            {"a.zip": published.zipped(_STORIES)},
            {"a.tgz": published.tar(_STORIES)},
            {"a.tar": gzip.decompress(published.tar(_STORIES))[:2048]},
            {"a.jsonl.gz": gzip.compress(_ROWS)},
            {"a.jsonl.bz2": bz2.compress(_ROWS)},
            {"a.jsonl.xz": lzma.compress(_ROWS)},
        ],
    ),
    "summaries": Target(
        as_summaries,
        [
            {"a.txt": articles.PROSE},
            {"a.jsonl": tables.json_lines().replace("highlights", "summary")},
        ],
    ),
    "stored": Target(
        as_stored,
        [
            {
                name: (STORED / "corpus" / name).read_bytes()
                for name in ("corpus.json", "rows.sqlite")
            },
            {"model.keras": published.zipped({"config.json": _CONFIG})},
            {"config.json": _CONFIG},
        ],
    ),
}
