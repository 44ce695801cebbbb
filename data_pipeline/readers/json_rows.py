"""JSON Lines, and JSON that holds a list of rows."""

import json
from collections.abc import Iterator
from typing import Any

from data_pipeline.errors import UserError
from data_pipeline.readers.columns import Record
from data_pipeline.readers.inputs import File, ReadOptions


def read_lines(file: File, options: ReadOptions) -> Iterator[Record]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            yield _record(f"{file} line {number}", _parse(line.rstrip(), file, number))


def _parse(text: str, file: File, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{file} line {first_line + error.lineno - 1} is cut short or is not JSON "
            f"({error.msg}: column {error.colno})"
        ) from None
    except (RecursionError, ValueError):
        raise UserError(
            f"{file} line {first_line} is nested too deeply or holds an endless number: "
            "expected rows of text"
        ) from None


def _record(place: str, row: object) -> Record:
    if not isinstance(row, dict):
        raise UserError(f'{place} holds {row!r:.40}: expected an object like {{"article": ...}}')
    return place, row
