"""Reads files of summaries, and pairs their rows with those of another file or a corpus."""

import itertools
import json
import re
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from data_pipeline.corpus import Split
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.files import as_rows, read_text, split_lines
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.folders import walk
from data_pipeline.readers.tables.columns import matching
from data_pipeline.readers.tables.json_rows import parse_all
from data_pipeline.readers.tags import untag
from data_pipeline.text import tokenize
from data_pipeline.text.accents import composed

_JSON_START = re.compile(r"""\s*(\[\s*)?\{\s*["']""")
_LIKE_AN_ID = re.compile(r"[\s_-](?i:id)$|[a-z]I[dD]$")  # doc_id, articleId
# What a toolkit leaves in text that was not turned back into words: the joins of subwords,
# special tokens, and the prefixes of fairseq's log. Gigaword writes "10th" as "##th".
_MARKER = re.compile(
    r"@@(?= |$)| ##(?!(?:th|st|nd|rd)\b)(?=[a-z])|[▁Ġ]|<(?:pad|eos|bos|sos)>|<\|\w{1,20}\|>"
    r"|\[(?:X_SEP|SEP|CLS|PAD|START|STOP|unused\d+)\]|^[HDSTP]-\d+(?=\t| -?\d+\.\d)"
)
_MARKED_SHARE = 0.2  # of the rows; in fewer, it may be the text's own
_ROLE = re.compile(r"[_.](decoded|reference)$")
_EXPECTED = 'expected JSON Lines of {"id": ..., "summary": "..."}, or text with a summary a line'


@dataclass(frozen=True)
class SummaryFile:
    """The rows of a file.

    Attributes:
        path: Where they were read.
        ids: Each row's id, or None for each if the file has none.
        texts: Each row's summary.
        plain: Whether the file is plain text, which marks sentences only if it has tags.
        blank_tail: The blank lines after a plain file's rows, which may stand for empty summaries.
    """

    path: Path
    ids: Sequence[str | None]
    texts: Sequence[str]
    plain: bool
    blank_tail: int = 0

    def __len__(self) -> int:
        return len(self.texts)

    def paired_with(self, ids: Sequence[str | None], source: str) -> "SummaryFile":
        """This file with a row for each of `ids`: by id if both sides have them, else by position.

        Args:
            ids: The other side's ids, or None for each of its rows.
            source: The other side's name, for messages.
        """
        wanted = [name and composed(name) for name in ids]
        if None not in self.ids and None not in wanted and wanted != list(self.ids):
            return replace(self, ids=ids, texts=self._by_id(wanted, source))
        if not len(self) <= len(ids) <= len(self) + self.blank_tail:
            raise UserError(
                f"{self.path} has {len(self):,} rows and {source} has {len(ids):,}: expected "
                "equal counts" + (", with a summary on each line" if self.plain else "")
            )
        texts = [*self.texts, *[""] * (len(ids) - len(self))]
        return replace(self, ids=ids, texts=texts, blank_tail=0)

    def by_row(self, choices: Sequence[Split], source: str) -> dict[int, str]:
        """Each summary by its row's number, in the first of `choices` that has rows enough."""
        rows = next((each for each in choices if len(each) >= len(self)), choices[-1])
        texts = self.paired_with(rows.ids(), source).texts
        return dict(zip(rows.numbers.tolist(), texts, strict=True))

    def sentences(self) -> list[list[str]]:
        """Each summary's sentences, in its own characters. Only untagged plain text is split."""
        if self.plain:
            return [text.split("\n") if "\n" in text else _split(text) for text in self.texts]
        sample = self.texts[:100]
        unbroken = not any("\n" in text.strip() for text in self.texts)
        if unbroken and sum(len(_split(text)) > 1 for text in sample) > len(sample) / 2:
            warnings.warn(
                f"{self.path} has several sentences on a line, which lowers ROUGE-L: "
                'expected \\n between the sentences of a "summary"',
                InputWarning,
                stacklevel=2,
            )
        return [re.findall(r"[^\r\n]+", text) for text in self.texts]

    def _by_id(self, ids: Sequence[str | None], source: str) -> list[str]:
        sides = [(self.path, self.ids), (source, ids)]
        for (name, own), (other_name, others) in itertools.permutations(sides):
            [(commonest, times)] = Counter(own).most_common(1)
            if times > 1:
                raise UserError(f"{name} has the id {commonest!r} {times} times: expected it once")
            known = set(others)
            if strays := [each for each in own if each not in known]:
                raise UserError(
                    f"{other_name} lacks {len(strays):,} of the {len(own):,} ids in {name}, "
                    f"first {strays[0]!r}: expected the same ids in both"
                )
        texts = dict(zip(self.ids, self.texts, strict=True))
        return [texts[each] for each in ids]


def read_summaries(path: str | Path, encoding: str | None = None) -> SummaryFile:
    """Reads JSON Lines of `{"id", "summary"}`, text with a summary a line, or a file for each.

    Accents are composed, or ROUGE would read `café` as `caf` or `cafe` by how it was saved.
    """
    path = Path(path)
    file = _read_folder(path, encoding) if path.is_dir() else _read_file(path, encoding)
    found = enumerate(map(_MARKER.search, file.texts), 1)
    if marked := [(number, match[0].strip()) for number, match in found if match]:
        message = (
            f"{path} has a toolkit's markers in {len(marked):,} of {len(file):,} rows, first "
            f"{marked[0][1]!r} in row {marked[0][0]}: expected text that is decoded into words"
        )
        if len(marked) >= _MARKED_SHARE * len(file):
            raise UserError(message)
        warnings.warn(message, InputWarning, stacklevel=2)
    return file


def _read_folder(path: Path, encoding: str | None) -> SummaryFile:
    """A file for each summary, with a sentence a line, as See et al.'s `decoded/` has."""
    files = list(walk(path))
    if not files or any("/" in file.place for file in files):
        raise UserError(f"{path} has folders in it: expected a text file for each summary")
    names = [composed(_ROLE.sub("", file.stem)) for file in files]
    texts = [untag(composed(read_text(file.path, encoding=encoding))) for file in files]
    for file, text in zip(files, texts, strict=True):
        check_length(len(text), str(file))
    places = [int(name) if name.isdecimal() else -1 for name in names]
    if places == list(range(len(files))) and _ROLE.search(files[0].stem):  # a row's position
        return SummaryFile(path, [None] * len(files), texts, plain=False)
    return SummaryFile(path, names, texts, plain=False)


def _read_file(path: Path, encoding: str | None) -> SummaryFile:
    if path.suffix.lower() in (".csv", ".tsv"):
        raise UserError(f"{path} is a table: {_EXPECTED}")
    text = read_text(path, encoding=encoding)
    if not text.strip():
        raise UserError(f"{path} is empty: {_EXPECTED}")
    lines = [line.strip().replace("\r", " ") for line in as_rows(split_lines(text))]
    for number, line in enumerate(lines, start=1):
        check_length(len(line), f"{path} line {number}")
    if path.suffix.lower() not in (".json", ".jsonl") and not _JSON_START.match(text):
        count = max(number for number, line in enumerate(lines, start=1) if line)
        texts = [untag(composed(line)) for line in lines[:count]]
        return SummaryFile(path, [None] * count, texts, plain=True, blank_tail=len(lines) - count)

    records = parse_all(lines, str(path), _EXPECTED)
    rows = [_id_and_summary(*record) for record in records]
    ids = [name for name, _ in rows]
    if None in ids and set(ids) != {None}:
        place, _ = records[ids.index(None)]
        raise UserError(f'{place} has no "id": expected one in every row, or in none')
    if None in ids and (others := list(filter(_LIKE_AN_ID.search, records[0][1]))):
        message = f'{path} has {others[0]!r:.40} and no "id", so its rows pair by position'
        warnings.warn(message, InputWarning, stacklevel=2)
    return SummaryFile(path, ids, [summary for _, summary in rows], plain=False)


def _id_and_summary(place: str, row: Mapping[str, object]) -> tuple[str | None, str]:
    names, summaries = ([row[key] for key in matching([each], row)] for each in ("id", "summary"))
    if not summaries:
        raise UserError(f'{place} has the keys {list(row)} and no "summary": {_EXPECTED}')
    if not isinstance(summaries[0], str):
        found = json.dumps(summaries[0])
        raise UserError(f'{place} has {found:.40} for its "summary": expected a string')
    name = composed(str(names[0]).strip()) if names and names[0] is not None else None
    return name, untag(composed(summaries[0]))


def _split(line: str) -> list[str]:
    text = tokenize(line)
    starts = [int(text.spans[start, 0]) for start, _ in text.bounds[1:]]
    return [line[start:end].strip() for start, end in itertools.pairwise([0, *starts, len(line)])]
