"""CSV and TSV, as programs and spreadsheets write them."""

import ast
import collections
import contextlib
import csv
import itertools
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import MAX_BYTES
from data_pipeline.readers.inputs import File, ReadOptions
from data_pipeline.readers.tables.columns import Record, candidates

_LINES_ABOVE_HEADER = 30
_LONGEST_HEADER = 10_000
_STRING = re.compile(r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\"""")
_LIST = re.compile(rf"\[(?:\s*+(?:{_STRING.pattern}),?)*+\s*\]")  # NumPy writes no commas


def read(file: File, options: ReadOptions) -> Iterator[Record]:
    csv.field_size_limit(max(MAX_BYTES, csv.field_size_limit()))
    above, delimiter = _find_header(file, options)

    def parse(**dialect: Any) -> Any:
        lines = itertools.islice(file.lines(), above, None)
        return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True, **dialect)

    rows = parse()
    if delimiter == "\t" and _has_bare_quotes(parse()):
        rows = parse(quoting=csv.QUOTE_NONE)
    elif line := _quoted_rows(parse(), delimiter):
        # Either reading may be right. Only CSV has a standard that settles it.
        unquoted = delimiter == "\t" and file.is_named(r".*\.tsv")
        reading = (
            "read them as rows (name the file .csv if they are one cell)"
            if unquoted
            else "read them as one cell (if they are rows, double the quotes and enclose each cell)"
        )
        message = f"a quote in {file} line {above + line} encloses lines that look like rows"
        warnings.warn(f"{message}: {reading}", InputWarning, stacklevel=2)
        rows = parse(quoting=csv.QUOTE_NONE) if unquoted else rows
    header: list[str] = []
    place = f"{file} line {above + 1}"
    try:
        for cells in rows:
            if "".join(cells).strip() and cells != header:  # joined files repeat their header
                if header:
                    yield place, _named(cells, header, place)
                else:
                    header = _distinct(cells, place)
            place = f"{file} line {above + rows.line_num + 1}"
    except csv.Error as error:
        raise UserError(
            f"{place} is cut short or wrongly quoted ({error}): "
            'expected "quotes" around a whole cell, and ""doubled"" ones inside it'
        ) from None


def _find_header(file: File, options: ReadOptions) -> tuple[int, str]:
    """How many lines stand above the one that names the columns, and its delimiter."""
    delimiters = "\t,;|" if file.is_named(r".*\.tsv") else ",;\t|"
    choices = {}
    for number, line in enumerate(itertools.islice(file.lines(), _LINES_ABOVE_HEADER + 1)):
        for delimiter in delimiters:
            cells = next(
                csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True), []
            )
            known = sum(
                bool(candidates(role, cells, options)) for role in ("article", "highlights")
            )
            choices[number, delimiter] = known, min(2, sum(bool(cell.strip()) for cell in cells))
    return max(choices, key=choices.__getitem__, default=(0, ","))


def _has_bare_quotes(rows: Iterator[list[str]]) -> bool:
    """Whether a cell goes on after a closing quote, so that its writer cannot have been quoting."""
    try:
        collections.deque(rows, maxlen=0)
    except csv.Error as error:
        return "expected after" in str(error)
    return False


def _quoted_rows(rows: Any, delimiter: str) -> int | None:
    """The first line of a row of several, if each line of every such row could be a row itself.

    That is what a quotation mark and a later inch sign make of a table that nobody quoted.
    """
    first, start, gaps = None, 1, 0
    with contextlib.suppress(csv.Error):  # the reading itself reports it
        for cells in rows:
            gaps = gaps or max(0, len(cells) - 1)  # the header's
            if rows.line_num > start:
                lines = re.findall(r"[^\r\n]+", delimiter.join(cells))
                if not gaps or any(line.count(delimiter) != gaps for line in lines):
                    return None
                first = first or start
            start = rows.line_num + 1
    return first


def _distinct(header: list[str], place: str) -> list[str]:
    for name, count in collections.Counter(name.strip().casefold() for name in header).items():
        if name and count > 1:
            raise UserError(f"{place} has {count} columns named {name!r:.40}: expected one")
    return header


def _named(cells: list[str], header: list[str], place: str) -> dict[str, Any]:
    if "".join(cells[len(header) :] + header[len(cells) :]).strip():
        raise UserError(
            f"{place} has {len(cells)} cells under a header of {len(header)}: expected as many, "
            "with quotes around a text that holds the delimiter or a line break"
        )
    return dict(zip(header, map(_value, cells), strict=False))


def _value(cell: str) -> str | list[str]:
    """A cell's text, or the list of texts that pandas or JSON wrote into it."""
    if _LIST.fullmatch(cell):
        with contextlib.suppress(ValueError):
            return json.loads(cell)
        with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(each) for each in _STRING.findall(cell)]
    return cell
