"""Parquet, as Hugging Face exports a data set."""

from collections.abc import Iterator

from data_pipeline import files
from data_pipeline.errors import UserError
from data_pipeline.readers.inputs import File, ReadOptions
from data_pipeline.readers.tables.columns import USUAL_NAMES, Record, candidates


def read(file: File, options: ReadOptions) -> Iterator[Record]:
    import pyarrow.parquet

    with files.opened(file.path, str(file)) as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            file.check_expansion(sum(group.total_byte_size for group in groups))
            # Other columns may hold what Python cannot, such as nanoseconds, and are left unread.
            names = table.schema_arrow.names
            wanted = {name for role in USUAL_NAMES for name in candidates(role, names, options)}
            schema = pyarrow.schema(
                (each.name, "string") if pyarrow.types.is_temporal(each.type) else each
                for each in table.schema_arrow
                if each.name in wanted or each.type in ("string", "large_string")
            )
            batches = table.iter_batches(batch_size=64, columns=schema.names, use_threads=False)
            rows = (row for batch in batches for row in batch.cast(schema).to_pylist())
            for number, row in enumerate(rows, 1):
                yield f"{file} row {number}", dict.fromkeys(names) | row
        except (pyarrow.ArrowException, UnicodeDecodeError) as error:
            raise UserError(f"{file} is cut short or is not Parquet ({error})") from None
