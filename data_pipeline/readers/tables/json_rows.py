"""JSON Lines, and JSON that holds a table."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from data_pipeline.errors import UserError
from data_pipeline.files import as_rows
from data_pipeline.readers.inputs import SPLIT_NAMES, File, ReadOptions
from data_pipeline.readers.tables.columns import Record, candidates

LINES = r".*\.(jsonl|ndjson)"
EXPECTED = 'expected an object like {"article": ...}'


def read(file: File, options: ReadOptions) -> Iterator[Record]:
    """The content decides which it is: Hugging Face gives JSON Lines the suffix `.json`."""
    start = list(itertools.islice(filter(None, map(str.strip, as_rows(file.lines()))), 2))
    if not start:
        return
    row_a_line = len(start) == 2 and start[0].endswith("}")
    if not start[0].startswith("[") and (row_a_line or file.is_named(LINES)):
        yield from parse_lines(as_rows(file.lines()), str(file), EXPECTED)
    else:
        value = _parse(file.text(), str(file), EXPECTED)
        for number, row in enumerate(_rows(value, file, options), 1):
            yield _record(f"{file} row {number}", row, EXPECTED)


def parse_lines(
    lines: Iterable[Any], name: str, expected: str, decode: Callable[..., str] | None = None
) -> Iterator[Record]:
    """The place and the object of each line that is not blank. `expected` ends an error."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = f"{name} line {number}"
            try:
                text = decode(line, first_line=number) if decode else line
                yield _record(place, _parse(text.rstrip(), name, expected, number), expected)
            except UserError as error:
                yield place, error


def parse_all(
    lines: Iterable[str], name: str, expected: str
) -> list[tuple[str, Mapping[str, Any]]]:
    """As `parse_lines`, but the first bad line is refused."""
    records = []
    for place, row in parse_lines(lines, name, expected):
        if isinstance(row, UserError):
            raise row
        records.append((place, row))
    return records


def _rows(value: Any, file: File, options: ReadOptions) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if columns := candidates("article", value, options):
        articles = value[columns[0]]
        if isinstance(articles, str):
            return [value]
        if all(isinstance(column, dict) for column in value.values()):  # as pandas writes it
            return [{name: cells.get(key) for name, cells in value.items()} for key in articles]
    tables = {
        name: rows
        for name, rows in value.items()
        if isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)
    }
    if tables and all(name.lower() in SPLIT_NAMES for name in tables):
        return [{**row, "split": name} for name, rows in tables.items() for row in rows]
    if len(tables) == 1:
        return tables.popitem()[1]
    raise UserError(
        f"{file} holds an object with the keys {list(value)!r:.80}: "
        'expected a list of rows like {"article": ...}'
    )


def _parse(text: str, name: str, expected: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)  # a tab typed inside a text is harmless
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        fault = f"is cut short or is not JSON ({error.msg}: column {error.colno})"
    except (RecursionError, ValueError):
        line, fault = first_line, "is past the limit on nesting or on a number's digits"
    raise UserError(f"{name} line {line} {fault}: {expected}")


def _record(place: str, row: object, expected: str) -> Record:
    if not isinstance(row, dict):
        return place, UserError(f"{place} holds {row!r:.40}: {expected}")
    return place, row
