"""The `.bin` chunks of See et al.'s pointer-generator."""

import itertools
from collections.abc import Iterator

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from data_pipeline import files
from data_pipeline.documents import Document
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import File, Source, warn_of

_EXPECTED = "expected an 8-byte length, then a tf.Example with 'article' and 'abstract'"


def read(source: Source) -> Iterator[Document]:
    # `finished_files` holds each split twice: as train.bin, and as chunked/train_000.bin and on.
    stems = {file.stem for file in source.files}
    doubles = [file for file in source.files if f"{file.stem}_000" in stems]
    warn_of("skipped files whose chunks are read instead", doubles)
    for file in source.files:
        if file not in doubles:
            yield from _read_chunk(file)


def _read_chunk(file: File) -> Iterator[Document]:
    with files.opened(file.path, str(file)) as stream:
        for number in itertools.count(1):
            if not (prefix := stream.read(8)):
                return
            place = f"{file} record {number}"
            size = int.from_bytes(prefix, "little")
            if size > files.MAX_BYTES or len(record := stream.read(size)) < size:
                raise UserError(f"{place} is cut short or of another format: {_EXPECTED}")
            article, abstract = (
                files.decode(text, place, file.encoding) for text in _texts(record, place)
            )
            yield Document(f"{file.place}:{number}", article, (abstract.strip(),), split=file.split)


def _texts(example: bytes, place: str) -> tuple[bytes, bytes]:
    """Reads a `tf.Example` by its field numbers, which spares the import of TensorFlow."""

    def fields(messages: list[bytes], number: int) -> list[bytes]:
        found = (UnknownFieldSet(Empty.FromString(message)) for message in messages)
        return [field.data for each in found for field in each if field.field_number == number]

    try:
        features = {
            b"".join(fields([entry], 1)): fields(fields(fields([entry], 2), 1), 1)
            for entry in fields(fields([example], 1), 1)  # Example.features.feature
        }
        return b" ".join(features[b"article"]), b" ".join(features[b"abstract"])
    except (DecodeError, KeyError, TypeError):
        raise UserError(f"{place} is damaged or of another format: {_EXPECTED}") from None
