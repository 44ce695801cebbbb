"""Makes paragraphs of a text's lines, by joining those that were only wrapped."""

import collections
import itertools
import re
import statistics
import string
from collections.abc import Iterator
from typing import NamedTuple

from data_pipeline.structure.mail import HEADER
from data_pipeline.structure.speech import TURN
from data_pipeline.structure.words import LINKING_WORDS, VERBS, is_closed, reads_as_a_clause
from data_pipeline.text.sentences import STARTERS

BULLET = re.compile(r"([-*+•‣◦▪·●■➢➤►❖–]|o(?=\t| {3})|[(\[]?(\d{1,3}|[a-z]|[ivx]{2,4})[.)\]])\s++")
MARKED_HEADING = re.compile(r"#{1,6} ++(.{1,300}?)[ #]{0,8}|={2,6} ?([^=]{1,300}?) ?={2,6}")
ROW = re.compile(
    r"^\||\|.{0,400}\||\S(?:\t| {3,}+)[^\t]{1,200}?\S(?:\t| {3})|(?:\. ?){5} ?\w{1,4}$"
)
RULE = re.compile(r"([-=~^*_#+`])(?: ?\1)++(?: ?\w++ [Mm]essage ?-++)?")

_LINE = re.compile(r"([^\S\n]*+)((?:(?<=[:.;]) (?=•)|\S(?:.*?[:.;](?= •)|.*+)))")
_SERIES = (map(str, range(1000)), string.ascii_lowercase, "i ii iii iv v vi vii viii ix x".split())
_NEXT = [dict(itertools.pairwise(series)) for series in _SERIES]
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{0,3}|al|[a-z]\.[a-z])\.$")  # perhaps
_SIGNED = re.compile(r"[-+–] \d")
_WRAP_WIDTHS = range(26, 201)


class Paragraph(NamedTuple):
    """A line, or several that wrap."""

    start: int
    end: int
    indent: int
    spaced: bool  # whether a blank line precedes it
    label: str = ""  # its bullet, number or speaker, as written


def paragraphs(text: str, dialogue: bool) -> Iterator[Paragraph]:
    """Each paragraph, heading, list item, row or turn."""
    lines = list(_lines(text, dialogue))
    written = [text[line.start : line.end] for line in lines]
    widths = {spaced: _width(lines, written, spaced) for spaced in (False, True)}
    first = 0
    for i, line in enumerate(lines[1:], 1):
        in_turn = dialogue and lines[first].label and not line.spaced
        folded = line.indent > lines[first].indent and HEADER.match(written[first])
        wraps = _wraps(written[i - 1], written[i], line.spaced, widths[line.spaced])
        if line.label or not (in_turn or wraps or (folded and not line.spaced)):
            yield lines[first]._replace(end=lines[i - 1].end)
            first = i
    if lines:
        yield lines[first]._replace(end=lines[-1].end)


def _lines(text: str, dialogue: bool) -> Iterator[Paragraph]:
    found = [(line, BULLET.match(line[2])) for line in _LINE.finditer(text)]
    in_lists = _in_series([mark for _, mark in found if mark])
    end = 0
    for line, mark in found:
        spaced = text.count("\n", end, line.start()) > 1
        opens = spaced or not end or is_closed(text[max(0, end - 8) : end]) or text[end - 1] == ":"
        opens = opens and not _SIGNED.match(line[2])
        listed = mark and (
            mark[1] in in_lists or (not mark[2] and (opens or mark[1] not in "-*+–·"))
        )
        listed = listed and not RULE.fullmatch(line[2])
        label = mark if listed else dialogue and TURN.match(line[2])
        end = line.start(2) + len(line[2].rstrip())
        indent = len(line[1].expandtabs(4))
        yield Paragraph(line.start(2), end, indent, spaced, label[0] if label else "")


def _in_series(marks: list[re.Match[str]]) -> set[str]:
    """The bullets and numbers that have a fellow. A wrapped line may open with "(20) days"."""
    counts = collections.Counter(mark[1] for mark in marks)
    found = {mark[1] for mark in marks if counts[mark[1]] > 1 and mark[2] in (None, "1")}
    for mark, series in itertools.product(marks, _NEXT):
        if mark[2] in series and (following := mark[1].replace(mark[2], series[mark[2]])) in counts:
            found |= {mark[1], following}
    return found


def _width(lines: list[Paragraph], written: list[str], spaced: bool) -> float:
    """The usual length of a line that wraps at such a break, or 0 if few do."""
    breaks = [i for i, line in enumerate(lines) if i and line.spaced == spaced and not line.label]
    open_lines = (written[i - 1] for i in breaks if written[i][0].islower())
    lengths = [len(x) for x in open_lines if len(x) in _WRAP_WIDTHS and not is_closed(x)]
    return statistics.median(lengths) if 5 * len(lengths) > len(breaks) else 0


def _wraps(line: str, following: str, spaced: bool, width: float) -> bool:
    """Whether the break after `line` only wraps the text."""
    next_word = following.split(maxsplit=1)[0]
    runs_on = next_word[0].islower() and "://" not in next_word
    header = HEADER.match(following) or (HEADER.match(line) and (spaced or not runs_on))
    if header or _stands_alone(line) or _stands_alone(following):
        return False
    full = 0 < 0.75 * width < len(line) + len(next_word)
    if is_closed(line) or line[-1] == ":":
        goes_on = full and line[-1] != ":" and (is_closed(following) or len(following) > width / 2)
        return goes_on or (not spaced and (runs_on or bool(_ABBREVIATION.search(line[-8:]))))
    last_word = line.rsplit(maxsplit=1)[-1]
    dangles = last_word in LINKING_WORDS | VERBS or (line[-1] == "," and len(line) in _WRAP_WIDTHS)
    if spaced:
        return full or (runs_on and len(line) >= _WRAP_WIDTHS.start) or (dangles and width > 0)
    finishes = reads_as_a_clause(line) and is_closed(following) and next_word not in STARTERS
    return full or runs_on or dangles or (finishes and len(line) > len(following) * 0.75)


def _stands_alone(line: str) -> bool:
    tabular = not is_closed(line) and ROW.search(line[:400])
    return bool(tabular or MARKED_HEADING.fullmatch(line) or RULE.fullmatch(line))
