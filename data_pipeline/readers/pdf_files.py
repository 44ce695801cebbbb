"""Puts the words of a PDF's pages in reading order."""

import collections
import itertools
import re
import statistics
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from data_pipeline.readers.markup import PRIVATE_SYMBOLS, SYMBOLS, scripted
from data_pipeline.structure.cleaning import PAGE_NUMBER
from data_pipeline.structure.lines import BULLET, ROW
from data_pipeline.structure.words import is_closed, reads_as_a_clause

_FOOTNOTE = re.compile(r"(?:[⁰¹²³⁴-⁹*†‡]++ ?|\d{1,3}\.? ?)(?=[A-Z](?:[a-z]| [a-z])|http)")
_NUMBER = re.compile(r"\[?\d{1,2}[\])]? ")
_SYMBOL_FONT = re.compile(r"(?:^|\+)(?:(?:Open)?Symbol|StandardSym)")
# A browser prints the time above a page, and its address below.
_STAMP = re.compile(r"\d++/\d++/\d++, \d++:\d\d\b.*|(?:https?|file)://\S++\s\d++/\d++")
_WHITE = (1, (1,), (1, 1, 1), (0, 0, 0, 0))
_PAGE_EDGE = 2  # rows at the top and at the foot of a page that may be running heads
_GUTTER, _NARROWEST_COLUMN = 0.9, 8  # in font sizes


class Word(NamedTuple):
    """A word, or a line of them, and its box."""

    text: str
    left: float
    right: float
    top: float
    size: float


Row = list[Word]


def page_words(page: Any) -> list[Word]:
    """Those that a person sees on a pdfplumber page."""
    for char in page.chars:
        if char["text"].startswith("(cid:"):  # the file does not say which character it draws
            char["text"] = "•" if char["text"] == "(cid:127)" else "\ufffd"  # as ReportLab's
        elif char["text"].isascii() and _SYMBOL_FONT.search(str(char["fontname"])):
            char["text"] = char["text"].translate(SYMBOLS)
            char["x1"] = char["x0"] + (char["width"] or char["size"] / 2)  # pdfminer may lack it
    seen = set(map(id, _visible(page)))
    kept = page.filter(lambda drawn: id(drawn) in seen)
    found = kept.extract_words(x_tolerance_ratio=0.12, extra_attrs=["size"])
    words = [Word(w["text"], w["x0"], w["x1"], w["top"], w["size"]) for w in found]
    dots = [c for c in page.curves if 2 < c["width"] < 7 and abs(c["width"] - c["height"]) < 1]
    page.close()
    return (
        words
        + [  # a browser draws its bullets
            word._replace(text="•", left=dot["x0"], right=dot["x1"])
            for dot, word in itertools.product(dots[:99], words)
            if 2 < word.left - dot["x1"] < 12 and 0 < dot["top"] - word.top < word.size
        ]
    )


def _visible(page: Any) -> Iterator[dict[str, Any]]:
    """The level characters, but for those that are white, struck through or drawn twice."""
    rules: dict[int, list[Any]] = collections.defaultdict(list)
    for rule in page.lines + page.rects:
        rules[round(rule["top"])] += [rule] * (rule["height"] < 2)
    fills = [shape["non_stroking_color"] for shape in page.rects + page.curves if shape["fill"]]
    on_white = not page.images and all(colour in _WHITE for colour in fills)
    places: set[tuple[str, int, int]] = set()
    for char in page.chars:
        size, middle = min(char["size"], 99), (char["x0"] + char["x1"]) / 2
        base, x = char["top"] + char["y1"] - char["matrix"][5], round(2 * char["x0"])
        heights = range(round(base - 0.45 * size), round(base - 0.2 * size) + 1)
        struck = any(rule["x0"] < middle < rule["x1"] for y in heights for rule in rules[y][:99])
        white = on_white and char["non_stroking_color"] in _WHITE
        level = abs(char["matrix"][1]) <= abs(char["matrix"][0]) / 9
        again = any((char["text"], round(base), x + step) in places for step in (-1, 0, 1))
        on_page = size > 1 and page.bbox[1] < char["bottom"] < page.bbox[3] + size
        if level and on_page and not (struck or white or again):
            places.add((char["text"], round(base), x))
            yield char


def running_text(pages: list[list[Word]]) -> str:
    """The paragraphs, and then the footnotes. A caption follows a paragraph that it interrupts."""
    body = statistics.mode(round(word.size) for page in pages for word in page)
    done, notes, marks = list[str](), list[str](), collections.Counter[str]()
    unfinished = None  # a paragraph's index in `done`
    for page in _without_running_heads(list(map(_rows, _without_line_numbers(pages)))):
        for column in _columns(page):
            at_top = True
            for text, size, full in _paragraphs(column):
                mark = _FOOTNOTE.match(text)
                interrupts = unfinished is not None and not at_top and (mark or _NUMBER.match(text))
                if mark and size < body - 0.7:
                    notes.append(text[mark.end() :])
                    label = mark[0].strip(". ")
                    marks[scripted(label, "^") if label.isdecimal() else label] += 1
                elif interrupts or abs(size - body) > 0.7 or not _runs(text, full):
                    done.append(text)
                else:
                    if unfinished is None or not (at_top or text[0].islower()):
                        unfinished = len(done)
                        done.append("")
                    done[unfinished] += _gap(done[unfinished][-200:], text, True) + text
                    goes_on = full and not is_closed(text) and reads_as_a_clause(text[-300:])
                    unfinished, at_top = unfinished if goes_on else None, False
    text = _without_marks("\n\n".join(done), marks)
    return "\n\n".join([text, *notes]).translate(PRIVATE_SYMBOLS)


def _without_marks(text: str, marks: collections.Counter[str]) -> str:
    """A raised number is a power, unless each of its like has a footnote."""
    raised = re.compile("(?<![⁻⁺])[⁰¹²³⁴-⁹]++")
    counts = collections.Counter(raised.findall(text))
    return raised.sub(lambda found: found[0] * (counts[found[0]] > marks[found[0]]), text)


def _runs(text: str, full: bool) -> bool:
    """Whether it may be running text, as a heading or a page's label is not."""
    return full or is_closed(text) or text[0].islower() or reads_as_a_clause(text)


def _rows(words: Iterable[Word]) -> list[Row]:
    """The words whose middles are level with each other, from left to right."""
    rows: list[Row] = []
    reach, largest = float("-inf"), 0.0
    for word in sorted(words, key=lambda word: word.top + 0.1 * word.size):
        if word.top + 0.1 * word.size > reach:
            rows.append([])
            largest = 0
        rows[-1].append(word)
        if word.size >= largest:  # a dropped capital reaches no further than its first line
            reach, largest = word.top + 0.85 * min(word.size, 16), word.size
    return [sorted(row, key=lambda word: word.left) for row in rows]


def _without_running_heads(pages: list[list[Row]]) -> Iterator[list[Row]]:
    """Less page numbers, and what several pages have in one place at their edges."""

    def edges(page: list[Row]) -> dict[int, tuple[str, int]]:
        places = {*range(len(page))[:_PAGE_EDGE], *range(len(page))[-_PAGE_EDGE:]}
        return {i: (_unnumbered(_line(page[i]).text), round(page[i][0].top)) for i in places}

    counts = collections.Counter(key for page in pages for key in edges(page).values())
    for page in filter(None, pages):
        heads = {i for i, key in edges(page).items() if counts[key] > 1 and len(page) > 1}
        heads |= {i for i in (0, len(page) - 1) if _is_a_label(_line(page[i]).text)}
        yield [row for i, row in enumerate(page) if i not in heads]


def _is_a_label(line: str) -> bool:
    return bool(PAGE_NUMBER.fullmatch(line) or _STAMP.fullmatch(line))


def _unnumbered(line: str) -> str:
    return line if reads_as_a_clause(line) else re.sub(r"[\d\s]", "", line)


def _without_line_numbers(pages: list[list[Word]]) -> list[list[Word]]:
    """Less the numbers that count up in a strip of the pages that has little else."""
    strips: dict[int, list[Word]] = collections.defaultdict(list)
    for words in pages:
        numbers = sorted((word for word in words if word.text.isdecimal()), key=lambda w: w.top)
        for x in {round(edge) for word in numbers for edge in (word.left + 2, word.right - 2)}:
            strip = [word for word in numbers if word.left < x < word.right]
            if sum(word.left < x < word.right for word in words) < 1.4 * len(strip):
                strips[x] += strip
    found: set[Word] = set()
    for strip in strips.values():
        steps = [float(b.text) - float(a.text) for a, b in itertools.pairwise(strip)]
        if any(2 * steps.count(step) > len(steps) for step in (1, 2, 5, 10)):
            found.update(strip)
    return [[word for word in words if word not in found] for words in pages]


def _columns(rows: list[Row]) -> Iterator[list[Row]]:
    """The rows of each column, which is known by the lines that start at its left edge."""
    left = min((row[0].left for row in rows), default=0)
    starts = collections.Counter(
        round(word.left)
        for row in rows
        for before, word in itertools.pairwise([row[0], *row])
        if (before is word or word.left - before.right > _GUTTER * word.size)
        and word.left - left > _NARROWEST_COLUMN * word.size
    )
    edge = max(starts, key=starts.__getitem__, default=0)

    def crosses(row: Row) -> bool:
        return any(w.left < edge - 1 and w.right > edge - _GUTTER * min(w.size, 10) for w in row)

    across: list[Row] = []
    for crossing, group in itertools.groupby(rows, crosses):
        run = list(group)
        words = list(itertools.chain.from_iterable(run))
        own = [row for row in run if starts and any(abs(word.left - edge) < 1 for word in row)]
        beside = len(run) > 4 and any(row[0].left < edge - 1 for row in own)
        if crossing or not (beside or sum(abs(w.left - edge) < 1 for row in own for w in row) > 1):
            across += run
            continue
        yield across
        across = []
        yield from _columns(_rows(word for word in words if word.left < edge - 1))
        yield from _columns(_rows(word for word in words if word.left >= edge - 1))
    yield across


def _paragraphs(column: list[Row]) -> Iterator[tuple[str, float, bool]]:
    """Each paragraph's text and font size, and whether its last line is full."""
    lines = list(map(_line, column))
    pitches = [below.top - line.top for line, below in itertools.pairwise(lines)]
    usual = statistics.median_low(pitches or [0])
    left, right = min((x.left for x in lines), default=0), max((x.right for x in lines), default=0)
    text = ""
    for line, below, row in itertools.zip_longest(lines, lines[1:], column[1:]):
        next_word = row[0].right - row[0].left if row else line.size
        full = line.right + next_word > left + 0.78 * (right - left)
        text += line.text
        near = below and below.top - line.top < min(1.3 * usual, 3 * line.size)
        note = below and is_closed(line.text) and _FOOTNOTE.match(below.text)
        if near and not note and abs(below.size - line.size) < 0.7:
            text += _gap(line.text, below.text, full)
        else:
            yield text, line.size, full
            text = ""


def _gap(line: str, below: str, full: bool) -> str:
    """A line break stays where it may end a heading or an item, or fall inside a word."""
    wraps = full and not line.endswith(("-", "‐", "\u00ad")) and not BULLET.match(below)
    wraps = wraps and not (ROW.search(line) or ROW.search(below[:200]))
    return "" if not line else " " if wraps else "\n"


def _line(row: Row) -> Word:
    """The words of a row as one, with those that are small and raised or lowered marked so."""
    main = sorted(row, key=lambda word: word.size)[len(row) // 2]
    text = ""
    for before, word in itertools.pairwise([row[0], *row]):
        rise = main.top + main.size - word.top - word.size
        shifted = word.size < 0.9 * main.size and abs(rise - 0.05 * main.size) > 0.1 * main.size
        gap = (word.left - before.right) / main.size
        text += "." * (text.isdecimal() and gap > 0.8 and word.text.istitle())  # a list's number
        text += "\t" if gap > 3 else " " if gap > 0.12 else ""
        text += scripted(word.text, "^" if rise > 0 else "_") if shifted else word.text
    return Word(text, row[0].left, row[-1].right, main.top, main.size)
