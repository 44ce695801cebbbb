"""Splits the decoding of a corpus among processes, and puts their summaries together again.

A batch's other members can change the last digit of a probability, and so a summary. So rows are
always decoded in the same blocks, and a shard is made of whole blocks.
"""

import collections
import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from data_pipeline.corpus import Split
from data_pipeline.errors import UserError
from data_pipeline.files import read_lines
from data_pipeline.readers.tables.json_rows import parse_all
from experiments.evaluation import summary_output

BLOCK = 256


class Shard(NamedTuple):
    """Block `number` of every `total`, counted from 1."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"([1-9]\d{0,5})/([1-9]\d{0,5})", text)
        if not found or int(found[1]) > int(found[2]):
            raise UserError(f"--shard is {text!r}: expected I/N with I from 1 to N, as in 2/8")
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def of(self, rows: Split) -> Split:
        return rows.select(np.arange(len(rows)) // BLOCK % self.total == self.number - 1)


class Line(NamedTuple):
    id: str
    summary: str
    shard: Shard
    model: str
    split: str | None
    options: dict[str, Any]


def write(
    out: str,
    shard: Shard,
    summaries: Iterable[tuple[str, Sequence[str]]],
    model: str,
    split: str,
    options: dict[str, Any],
) -> None:
    """Keeps each id's sentences, marked with how they were made."""
    marks = {"shard": str(shard), "model": Path(model).name, "split": split, "options": options}
    lines = [summary_output.json_line(name, sentences, **marks) for name, sentences in summaries]
    with summary_output.opened(out) as file:
        file.writelines(f"{line}\n" for line in lines)


def files(patterns: Iterable[str]) -> list[str]:
    """The files that each name or pattern matches. One that matches none stands for itself."""
    return [name for each in patterns for name in sorted(glob.glob(each)) or [each]]  # noqa: PTH207


def read(names: Iterable[str]) -> list[Line]:
    """The rows of the shards' files, which must all have been made alike."""
    lines = [line for name in names for line in _read(Path(name))]
    if not lines:
        raise UserError("--merge found only empty files: expected those of all the shards")
    ways = {f"{each.model} in {each.shard.total} shards with {each.options}" for each in lines}
    if len(ways) > 1:
        raise UserError(f"--merge found {' and '.join(sorted(ways)[:2])}: expected one decoding")
    return lines


def merge(lines: list[Line], rows: Split) -> list[list[str]]:
    """The sentences of each row's summary."""
    by_shard = collections.defaultdict(list)
    for line in lines:
        by_shard[line.shard].append(line)

    total, blocks = lines[0].shard.total, -(-len(rows) // BLOCK)
    wanted = [Shard(index + 1, total) for index in range(min(total, blocks))]
    if missing := [str(shard) for shard in wanted if shard not in by_shard]:
        raise UserError(f"--merge lacks shard {', '.join(missing)}: decode it with --shard")
    ids = dict(zip(rows.numbers, rows.ids(), strict=True))
    summaries: dict[int, str] = {}
    for shard, own in by_shard.items():
        numbers = shard.of(rows).numbers
        if [line.id for line in own] != [ids[number] for number in numbers]:
            raise UserError(
                f"the {len(own):,} rows of shard {shard} are not the {len(numbers):,} expected: "
                "give it once and whole, with its own --data, --split, --publishers and --limit"
            )
        summaries.update(zip(numbers, (line.summary for line in own), strict=True))
    return [summaries[number].split("\n") for number in rows.numbers]


def _read(path: Path) -> Iterator[Line]:
    expected = "expected a whole --out of --shard"
    for place, row in parse_all(read_lines(path), str(path), expected):
        try:
            summary, shard = row["summary"].strip(), Shard.parse(row["shard"])
            options = dict(row["options"])
            yield Line(row["id"], summary, shard, row["model"], row.get("split"), options)
        except (AttributeError, KeyError, TypeError, ValueError):
            raise UserError(f"{place} is not a shard's row: {expected}") from None
