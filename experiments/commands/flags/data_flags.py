"""The flags that name a corpus and say how to read it, shared by the commands."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from absl import flags
from rich.console import Console

from data_pipeline.corpus import Corpus
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers import ReadOptions
from data_pipeline.readers.folders import is_prepared
from data_pipeline.readers.formats import FORMATS
from data_pipeline.sources import DEMO, open_corpus

_SOURCES = "a corpus file or folder, a prepared folder, tfds:cnn_dailymail, or demo"
_PROSE = "|".join([r".*\.(txt|story)", *(kind.files for kind in FORMATS if not kind.corpus)])
_HELP = {
    "article_column": "The column of articles, if it has none of the usual names.",
    "highlights_column": "The column of summaries if it has no usual name, or several: a,b,c.",
    "highlights_list": "Whether a list of summaries holds `sentences` or several `references`.",
    "url_lists": "The folder with all_train.txt, all_val.txt and all_test.txt, for .story files.",
    "tfds_dir": "The data folder of TensorFlow Datasets, if it is not the usual one.",
    "encoding": "That of the text files to read, if not UTF-8 or Windows-1252: cp1251, say.",
}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("data", None, f"The corpus: {_SOURCES}.", flag_values=values)
    define_options(values, *_HELP)


def define_options(values: flags.FlagValues, *names: str) -> None:
    """Defines the flags of these `ReadOptions`."""
    for name in names:
        flags.DEFINE_string(name, None, _HELP[name], flag_values=values)


def source(values: flags.FlagValues) -> str:
    if not values.data:
        raise UserError(f"--data is missing: expected {_SOURCES}")
    return values.data


def options(values: flags.FlagValues) -> ReadOptions:
    return ReadOptions(**{name: values[name].value for name in _HELP if name in values})


def options_for(values: flags.FlagValues, paths: Iterable[str]) -> ReadOptions:
    """The options with which to read the documents at `paths`."""
    if values.article_column and not any(map(_may_have_columns, paths)):
        raise UserError("--article_column does not apply: expected a CSV, JSON or Parquet file")
    return options(values)


def _may_have_columns(name: str) -> bool:
    if (path := Path(name)).is_dir():
        return not is_prepared(path)
    return not path.is_file() or not re.fullmatch(_PROSE, path.name, re.IGNORECASE)


def corpus(values: flags.FlagValues, *other_files: object) -> Corpus:
    """The corpus that `--data` names, prepared first if need be.

    `other_files` are those that the command also reads in `--encoding`, or None for each.
    """
    name = source(values)
    no_text = name == DEMO or is_prepared(Path(name)) or name.endswith(".parquet")
    if values.encoding and no_text and not any(other_files):
        raise UserError(f"--encoding does not apply to {name}, nor to any other file here")
    return open_corpus(name, options(values), progress)


def progress(documents: Iterable[Document]) -> Iterator[Document]:
    """Counts the documents on a terminal as they are prepared."""
    with Console(file=sys.stderr).status("preparing the corpus") as status:
        for count, document in enumerate(documents, 1):
            if count % 200 == 0:
                status.update(f"preparing the corpus: {count:,} articles")
            yield document
