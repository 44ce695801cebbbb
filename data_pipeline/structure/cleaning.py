"""Removes what typesetting put into sentences. What may be one of their words stays."""

import collections
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.structure.words import is_closed, reads_as_a_clause, reads_as_a_passage
from data_pipeline.text.tokenizer import scan

Span = tuple[int, int]

PAGE_NUMBER = re.compile(r"[-–\[ ]{0,3}(?:page )?\d{1,4}(?: (?:of|/) \d{1,4})?[-–\] ]{0,3}", re.I)
FRONT_MATTER = r"\A(---|\+\+\+)[ \t]*+\n(?:(?:[a-z_]++ ?[:=]|[ \t#]|- ).*+\n++)+?\1[ \t]*+(?=\n|$)"
_FENCED = r"(?m)^```[^`\n]*+\n(?:(?!```).*+\n)*+`"  # what is left of its end is a rule

_UNPRINTED = r"\r(?=\n)|\ufeff|\x1b\[[\d;]{0,20}m"  # the last sets a terminal's colour
_NOTE = r"\[(?:[1-9]\d{0,2}(?: ?[,–-] ?\d{1,3}){0,9}|[a-z]|(?:note|nb) \d{1,3})\]"
_FOOTNOTE_MARK = re.compile(
    r"(?= ?\[|[⁰¹²³⁴-⁹†‡])(?:"  # a quick first test
    r"\[(?:edit(?: source)?|citation needed|\^\d{1,3})\](?:: )?"
    rf"|(?:(?<=[.,;!?”])|(?<=[.,!?][\"'’)]))(?:{_NOTE}){{1,20}}+(?=\s|$)"
    rf"|(?<=[a-z]{{3}}[.!?])(?: {_NOTE}){{1,20}}+(?= [A-Z]| ?$)"
    r"|(?:(?<=\w{3}[.,;!?])|(?<=[.!?][”\")]))[⁰¹²³⁴-⁹†‡][⁰¹²³⁴-⁹,⁻–]{0,20}+(?=\s|$))",
    re.MULTILINE,
)
# A mark that was raised until the text was copied, if it is one of a series. Not "Nov.12".
_LEVEL_MARK = re.compile(
    r"(?<![\w./-])(?!approx)([a-z]{3,30}+|[A-Z][a-z]{4,30}+)[)”\"]?\.[”\"]?"
    r"((\d{1,3})(?:[,–-]\d{1,3}){0,9})(?=\s{1,3}[A-Z“\"]| ?$)",
    re.MULTILINE,
)
_BROKEN_WORD = re.compile(
    r"(?<![\w-])(\w[\w-]{0,60}?)(?<=\w)([-‐\u00ad])( ?\n\s{0,40}+)"
    r"(?!(?:and|or|to)\b|\w{1,3}[.)] )(?=(\w++))"
)
_OPENS_A_COMPOUND = frozenset("well self non half high low long short large small cross".split())
_SHORTEST_PAGE = 15  # lines


class Cleaned(NamedTuple):
    """A source with some of its characters taken out."""

    text: str
    origins: NDArray[np.int32]  # where each character stands in the source
    removed: int = 0  # tokens

    @classmethod
    def of(cls, source: str) -> "Cleaned":
        """All of `source`, with a line feed for each line break."""
        whole = cls(source, np.arange(len(source), dtype=np.int32)).cut(_UNPRINTED)
        return whole._replace(text=re.sub("[\r\v\f\x85\u2028\u2029]", "\n", whole.text))

    def without(self, spans: Iterable[Span]) -> "Cleaned":
        """Less `spans`, which are in order."""
        edges = [*itertools.accumulate([0, *itertools.chain(*spans)], max), len(self.text)]
        if len(edges) == 2:
            return self
        pieces = [self.text[start:end] for start, end in itertools.pairwise(edges)]
        kept = np.repeat(np.arange(len(pieces)) % 2 == 0, np.diff(edges))
        removed = self.removed + len(scan(" ".join(pieces[1::2]))[0])
        return Cleaned("".join(pieces[::2]), self.origins[kept], removed)

    def only(self, spans: Sequence[Span]) -> "Cleaned":
        """Just `spans`, with a blank line between them."""
        edges = [0, *(edge for span in spans for edge in span), len(self.text)]
        kept = self.without(zip(edges[::2], edges[1::2], strict=True))
        ends = np.cumsum([end - start for start, end in spans])
        text = "\n\n".join(self.text[start:end] for start, end in spans)
        return Cleaned(text, np.insert(kept.origins, ends.repeat(2), 0), kept.removed)

    def cut(self, pattern: str | re.Pattern[str]) -> "Cleaned":
        return self.without(match.span() for match in re.finditer(pattern, self.text))


def fenced_code(text: str) -> list[Span]:
    return [code.span() for code in re.finditer(_FENCED, text) if not reads_as_a_passage(code[0])]


def footnote_marks(text: str) -> list[Span]:
    """Those that follow punctuation. After a word, one may be `argv[1]` or a power."""
    marks = [mark.span() for mark in _FOOTNOTE_MARK.finditer(text)]
    level = list(_LEVEL_MARK.finditer(text)) if re.search(r"\.[”\"]?\d", text) else []
    for pair in itertools.pairwise(level):
        (word, _, number), (next_word, _, following) = (mark.groups() for mark in pair)
        series = len(level) > 2 or number == "1"
        if series and word != next_word and 0 <= int(following) - int(number) <= 3:
            marks += [mark.span(2) for mark in pair]
    return sorted(set(marks))


def running_heads(text: str) -> list[Span]:
    """Page numbers, and lines that come back page after page with only their numbers changed."""
    places = collections.defaultdict(list)
    for number, match in enumerate(re.finditer(r"\n?(\n*+(.++))(?=(\n*+))", text.rstrip())):
        line, span = match[2].strip(), (match.start(1), match.end(3))
        words = re.sub(r"\d+", "", line[:120]).split()
        head = len(words) > 1 and line[0].isalnum() and line[-1] not in ":,"
        if PAGE_NUMBER.fullmatch(line):
            places[""].append((number, span))
        elif head and not (is_closed(line) or line.islower() or reads_as_a_clause(line)):
            places[" ".join(words)].append((number, span))
    return sorted(
        span
        for same in places.values()
        if len(same) > 2 and same[-1][0] - same[0][0] >= _SHORTEST_PAGE * (len(same) - 1)
        for _, span in same
    )


def word_breaks(text: str) -> Iterator[Span]:
    """Each line break inside a word, with its hyphen unless the word is a compound."""
    if not re.search("[-‐\u00ad] ?\n", text):
        return
    lower = text.lower()
    counts = collections.Counter(re.findall(r"\w+", lower) + re.findall(r"\b\w++-\w+", lower))
    for word in _BROKEN_WORD.finditer(text):
        head, tail = word[1].lower(), word[4]
        letters = len(head) > 1 and head.isalpha() and tail.isalpha()
        compound = (
            not tail.islower()
            or head in _OPENS_A_COMPOUND
            or counts[f"{head}-{tail}"]
            or (min(counts[head], counts[tail]) > 1 and min(len(head), len(tail)) > 3)
        )
        if word[2] == "\u00ad" or (letters and (counts[head + tail.lower()] or not compound)):
            yield word.start(2), word.end(3)
        elif len(head) > 1 or not tail.istitle():  # "grade A-" may end its line
            yield word.span(3)
