"""Makes paragraphs of a page's lines: drops running heads, and joins what was only wrapped."""

import collections
import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.structure.sentences import ends_in_abbreviation
from data_pipeline.structure.words import BULLET, FUNCTION_WORDS, is_closed, reads_as_a_clause

MARKED_HEADING = re.compile(r"#{1,6} ++(.{1,300}?)[ #]{0,8}|={2,6} ?([^=]{1,300}?) ?={2,6}")
ROW = re.compile(
    r"^\||\|.{0,400}\||\S(?:\t| {3,}+)[^\t]{1,200}?\S(?:\t| {3})|(?:\. ?){5} ?\w{1,4}$"
)
PAGE_NUMBER = re.compile(r"[-–\[ ]{0,3}(?:page )?\d{1,4}(?: (?:of|/) \d{1,4})?[-–\] ]{0,3}", re.I)

_RULE = re.compile(r"([-=~^*_#+])\1{2,}+")
_HYPHENS = "-‐\u00ad"
_WRAP_WIDTHS = range(30, 201)
_NEIGHBOURS = 4  # lines on each side that show how wide the page is
_SHORTEST_PAGE = 15  # lines


def paragraphs(lines: Sequence[str], cased: bool) -> Iterator[str]:
    """Each paragraph, heading, list item or row. Single line breaks inside one stay."""
    kept = list(_written(lines, _running_heads(lines)))
    breaks = [_Break(line, *following, cased) for (line, _), following in itertools.pairwise(kept)]
    wraps = collections.Counter(each.spaced for each in breaks if each.wraps)
    paragraph = [kept[0][0]] if kept else []
    for i, here in enumerate(breaks):
        near = breaks[max(0, i - _NEIGHBOURS) : i + _NEIGHBOURS + 1]
        lengths = [len(line) for each in near for line in (each.line, each.following)]
        usual = statistics.median_high([n for n in lengths if n in _WRAP_WIDTHS] or [0])
        width = max(len(here.line), usual)
        wrapped = 5 * wraps[here.spaced] > len(breaks) or any(
            each.wraps and each.spaced == here.spaced for each in near
        )
        if here.joins(width, wrapped):
            paragraph.append(" " if here.spaced and here.line[-1] not in _HYPHENS else "\n")
        else:
            yield "".join(paragraph)
            paragraph = []
        paragraph.append(here.following)
    if paragraph:
        yield "".join(paragraph)


class _Break(NamedTuple):
    """The break between two lines of text, which are `spaced` if a blank one parts them."""

    line: str
    following: str
    spaced: bool
    cased: bool

    @property
    def runs_on(self) -> bool:
        item = BULLET.match(self.following) or self.following.startswith(("http", "ftp:"))
        return self.cased and self.following[0].islower() and not item

    @property
    def wraps(self) -> bool:
        """Whether a sentence surely goes on across it."""
        return self.runs_on and len(self.line) > 25 and not is_closed(self.line)

    def joins(self, width: int, wrapped: bool) -> bool:
        """Whether it only wraps the text, on a page of that `width` that is `wrapped` nearby."""
        line, following = self.line, self.following
        if _stands_alone(line) or _stands_alone(following) or BULLET.match(following):
            return False
        if is_closed(line):
            return (self.runs_on or ends_in_abbreviation(line)) and (wrapped or not self.spaced)
        if re.search(f"\\w[{_HYPHENS}]", line[-2:]) and len(line) > 25:
            return True
        next_word = following.split(maxsplit=1)[0]
        full = width in _WRAP_WIDTHS and len(line) + 1 + len(next_word) > 0.75 * width
        dangles = line[-1] in f",{_HYPHENS}" or line.rsplit(maxsplit=1)[-1] in FUNCTION_WORDS
        if self.spaced:
            return (full or dangles) and (wrapped or (not self.cased and reads_as_a_clause(line)))
        likely = wrapped or not self.cased or (reads_as_a_clause(line) and is_closed(following))
        return self.runs_on or dangles or (full and likely)


def _written(lines: Sequence[str], dropped: set[int]) -> Iterator[tuple[str, bool]]:
    """Each line of text, and whether a blank one precedes it. Underlining becomes a `#`."""
    spaced = fenced = page_break = False
    for i, line in enumerate(lines):
        below = lines[i + 1] if i + 1 < len(lines) else ""
        if line.startswith("```"):
            fenced, spaced = not fenced and line.count("```") == 1, True
        elif i in dropped:
            page_break = True
        elif not line or fenced or _RULE.fullmatch(line):
            spaced = True
        else:
            underlined = _RULE.fullmatch(below) and abs(len(below) - len(line)) < 4
            yield "# " * bool(underlined) + line, spaced and not page_break
            spaced = page_break = False


def _running_heads(lines: Sequence[str]) -> set[int]:
    """Page numbers, and lines that come back page after page with only their numbers changed."""
    places = collections.defaultdict(list)
    for i, line in enumerate(lines):
        if PAGE_NUMBER.fullmatch(line):
            places[""].append(i)
        elif 0 < len(line) < 120 and not (is_closed(line) or line.islower() or line[0] in "#`"):
            words = re.sub(r"\d+", "", line).split()
            if len(words) > 1 and line[-1] not in ":,":
                places[" ".join(words)].append(i)
    return {
        i
        for same in places.values()
        if len(same) > 2 and same[-1] - same[0] >= _SHORTEST_PAGE * (len(same) - 1)
        for i in same
    }


def _stands_alone(line: str) -> bool:
    return bool(MARKED_HEADING.fullmatch(line) or (ROW.search(line[:400]) and not is_closed(line)))
