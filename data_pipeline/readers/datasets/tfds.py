"""A data set of TensorFlow Datasets that has a text and a summary."""

import contextlib
import dataclasses
import sys
from collections.abc import Iterator
from typing import Any

from data_pipeline import files
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import SPLIT_NAMES, ReadOptions, Source, warn_of
from data_pipeline.readers.tables import columns

PREFIX = "tfds:"


def read(source: str, options: ReadOptions) -> Iterator[Document]:
    builder = _builder(source, options)
    options = _with_columns(builder.info, source, options)
    _download(builder, source)
    splits = sorted(builder.info.splits)
    for split in filter(SPLIT_NAMES.__contains__, splits):
        records = _records(builder.as_dataset(split=split), f"{source} {split}", options.encoding)
        paired = Source([], [], options, paired=True)
        yield from columns.documents(records, split, SPLIT_NAMES[split], paired)
    warn_of(f"skipped splits of {source}", [name for name in splits if name not in SPLIT_NAMES])


def _builder(source: str, options: ReadOptions) -> Any:
    import tensorflow_datasets

    try:
        return tensorflow_datasets.builder(source.removeprefix(PREFIX), data_dir=options.tfds_dir)
    except (ValueError, TypeError, AssertionError) as error:
        raise UserError(
            f"TensorFlow Datasets cannot open {source} ({_cause(error)}): "
            "expected a name such as tfds:cnn_dailymail"
        ) from None


def _with_columns(info: Any, source: str, options: ReadOptions) -> ReadOptions:
    """`options` with both columns named, so that a mistake shows before a long download."""
    from tensorflow_datasets.core.features import FeaturesDict

    features = info.features.items() if isinstance(info.features, FeaturesDict) else []
    texts = [name for name, feature in features if feature.np_dtype in (str, object, "U")]
    keys = list(info.supervised_keys or ())
    if len(keys) == 2 and all(key in texts for key in keys):
        options = dataclasses.replace(
            options,
            article_column=options.article_column or keys[0],
            highlights_column=options.highlights_column or keys[1],
        )
    found = columns.find(tuple(texts), source, options, paired=True)
    return dataclasses.replace(
        options, article_column=found["article"][0], highlights_column=",".join(found["highlights"])
    )


def _download(builder: Any, source: str) -> None:
    from tensorflow_datasets.core.download import DownloadConfig

    try:
        with contextlib.redirect_stdout(sys.stderr):
            builder.download_and_prepare(download_config=DownloadConfig(try_download_gcs=False))
    except Exception as error:  # of the network, Google Drive, a checksum or an archive
        names = sorted({info.filename for info in (builder.url_infos or {}).values()} - {None})
        raise UserError(
            f"TensorFlow Datasets could not fetch {source} ({_cause(error)}): download "
            f"{', '.join(names[:8]) or 'its files'} yourself into "
            f"{builder.data_dir_root / 'downloads' / 'manual'} (docs/data.md says from where)"
        ) from None


def _records(dataset: Any, name: str, encoding: str | None) -> Iterator[columns.Record]:
    for number, example in enumerate(dataset.as_numpy_iterator(), 1):
        place = f"{name} row {number}"
        yield place, {key: _plain(value, place, encoding) for key, value in example.items()}


def _plain(value: Any, place: str, encoding: str | None) -> Any:
    if getattr(value, "ndim", 0):
        return [_plain(part, place, encoding) for part in value]
    return files.decode(value, place, encoding) if isinstance(value, bytes) else value


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".:")[:300] or type(error).__name__
