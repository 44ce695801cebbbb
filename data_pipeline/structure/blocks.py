"""Tells prose from headings, and both from tables, code, references and front matter."""

import enum
import itertools
import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from data_pipeline.structure import lines, mail, marks, speech
from data_pipeline.structure.words import BULLET, is_closed, reads_as_a_clause, word_share
from data_pipeline.text.sentences import is_cased

FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*+\r?\n\w+ ?[:=].*?\n\1[ \t]*+\r?\n", re.DOTALL)

_NUMBER = r"(?:(?:\d{1,2}|[A-Z]|[IVX]{1,4})(?:\.\d{1,2}){1,4}\.?|\d{1,2}\.?|[IVX]{1,4}\.)\s++"
_BACK_MATTER = (
    "references?|bibliography|works cited|literature cited|citations|footnotes|external links|"
    "see also|further reading|acknowledge?ments?|(?:table of )?contents|index"
)
_PARTS = (
    "abstract|(?:executive )?summary|introduction|background|overview|methods?|results|findings|"
    "discussion|conclusions?|recommendations?"
)
_NUMBERED = re.compile(rf"{_NUMBER}[A-Z]|(?:Chapter|Appendix|Part|Section|Article) [\dA-Z]")
_SUBSECTION = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,4}\.? ++[A-Z][^.\n]{2,70}[^.\d,;:]")
_UNREAD = re.compile(rf"(?:{_NUMBER})?(?:{_BACK_MATTER})[.:]?", re.IGNORECASE)
_NAMED = re.compile(rf"(?:{_NUMBER})?(?:{_BACK_MATTER}|{_PARTS})[.:]?", re.IGNORECASE)
_RUN_IN = re.compile(r"(Abstract|ABSTRACT|Summary|Conclusions?|Recommendations?) ?[.:—–]\s*+(?=\w)")
_APPARATUS = re.compile(
    r"(?:Figure|Fig\.|Table|Listing) \d[\d.-]{0,6}(?:[:|—–]|(?<=\.)\s[A-Z])"  # a caption
    r"|(?:\[\w{1,12}\]\s[A-Z]|[\^↑] )"  # an entry in a list of references
    r"|[A-Z][\w'-]{1,30}, (?:[A-Z]\.[ -]?){1,3}(?:,|and|&|\(?\d{4}|et al).{0,200}?\d{4}"
    r"|(?:Copyright (?:©|\([cC]\)|\d)|©|Key ?words?\s?[:—]|Index Terms|doi:|arXiv:|ISBN )"
    r"|(?:Main articles?|See also|Further information): "
    rf"|{speech.LINK_LABEL}"
    r"|.{0,300}?(?:All [Rr]ights [Rr]eserved|doi\.org/)"
    r"|This (?:\w+ )?is (?:free software[;:]|distributed in the hope)|Licensed under the "
    r"|Permission (?:is (?:hereby )?granted|to (?:use|make))"
    r"|(?:>>>|\$|#include|#define|//|/\*|\.\. \S{1,30}::?)\s",
    re.DOTALL,
)
# In reStructuredText, two dots and no directive open a comment, which runs on while it is indented.
_COMMENT = re.compile(r"^\.\. (?!\S*::|[.|])[^\n]*+\n(?:[ \t][^\n]*+\n|\r?\n)*+", re.MULTILINE)
_CODE = re.compile(r"[;{}]$|\w\(\)?[\w\"'].{0,80}\)[:;]?$|^[\w.\[\]]{1,40} [-+*:]?= \S", re.M)
_STATES = re.compile(r"\b(?:is|are|was|were|has|have|had|will|can|must|should|[a-z]{3,20}ed)\b")
_LONGEST_HEADING = 14  # words
_TITLE_PAGE = 200  # words
_TABLE_ROWS = 4  # so many short lines in a row, with no end marks, are a table or an infobox


class Kind(enum.Enum):
    PROSE = enum.auto()
    HEADING = enum.auto()  # marked, numbered or named as one
    CROSSHEAD = enum.auto()  # a short line above prose, which even a news story may have
    FRAGMENT = enum.auto()  # words, but not surely a sentence
    OTHER = enum.auto()


class Block(NamedTuple):
    """A paragraph, heading, list item, row or turn."""

    text: str
    kind: Kind
    speaker: str = ""


def blocks(source: str) -> list[Block]:
    """The blocks of a document, without their footnote marks, list numbers and noise."""
    text = _COMMENT.sub("\n", FRONT_MATTER.sub("", source.lstrip("\ufeff")))
    if mail.is_mail(text):
        text = mail.own_words(text)
    text = speech.without_noise(marks.without_footnote_marks(marks.without_dateline(text)))
    written = [re.sub(r"^(?:> ?){1,2}+(?!>)", "", line.strip()) for line in text.splitlines()]
    if speech.is_dialogue(written):
        return [Block(said, Kind.PROSE, name) for name, said in speech.turns(written) if said]
    mended = map(marks.hyphen_mender(text), lines.paragraphs(written, is_cased(text)))
    alone = [block for paragraph in mended for block in _by_itself(paragraph)]
    marked = sum(line.startswith("# ") for line in written) > 1
    found = list(_in_context(list(_with_whole_tables(alone)), marked))
    return list(_without_back_matter(_without_title_page(found)))


def _by_itself(text: str) -> Iterator[Block]:
    """What a paragraph is by its own look."""
    if marked := lines.MARKED_HEADING.fullmatch(text):
        yield Block(marked[1] or marked[2], Kind.HEADING)
    elif _NAMED.fullmatch(text) or _SUBSECTION.fullmatch(text):
        yield Block(text, Kind.HEADING)
    elif _is_apparatus(text):
        yield Block(text, Kind.OTHER)
    elif run_in := _RUN_IN.match(text):
        yield from (Block(run_in[1], Kind.HEADING), Block(text[run_in.end() :], Kind.PROSE))
    else:
        whole = is_closed(text) or len(text.split()) > 2 * _LONGEST_HEADING
        yield Block(_unlisted(text), Kind.PROSE) if whole else Block(text, Kind.FRAGMENT)


def _is_apparatus(text: str) -> bool:
    if _APPARATUS.match(text):
        return True
    if is_closed(text):
        return word_share(text) < 0.4 and not reads_as_a_clause(text)
    start = text[:600]
    code = _CODE.search(start) and not (reads_as_a_clause(text) and word_share(text) > 0.8)
    return bool(code or lines.ROW.search(start) or word_share(re.sub(_NUMBER, "", start)) < 0.6)


def _with_whole_tables(found: list[Block]) -> Iterator[Block]:
    """A short line in the midst of rows is a row, though it ends with a full stop."""
    for i, block in enumerate(found):
        around = [*found[max(0, i - 2) : i], *found[i + 1 : i + 2]]
        rows = sum(each.kind is Kind.FRAGMENT for each in around)
        rows += sum(each.kind is Kind.OTHER for each in around) if rows else 0
        short = len(block.text.split()) <= _LONGEST_HEADING and not _STATES.search(block.text)
        row = block.kind is Kind.PROSE and rows == 3 and short
        yield block._replace(kind=Kind.FRAGMENT) if row else block


def _in_context(found: list[Block], marked: bool) -> Iterator[Block]:
    """Decides what each fragment is. None is a heading where headings are `marked`."""
    end = 0
    for sure, group in itertools.groupby(found, lambda b: b.kind in (Kind.PROSE, Kind.HEADING)):
        run = list(group)
        end += len(run)
        if sure:
            yield from run
            continue
        lengths = [len(block.text.split()) for block in run]
        table = len(run) >= _TABLE_ROWS and statistics.median(lengths) < 7
        above_prose = not marked and end < len(found) and found[end].kind is Kind.PROSE
        for i, block in enumerate(run, 1 - len(run)):
            heads = above_prose and (i == 0 or (len(run) < _TABLE_ROWS and i == -1))
            yield _fragment(block, table, heads) if block.kind is Kind.FRAGMENT else block


def _fragment(block: Block, in_table: bool, above_prose: bool) -> Block:
    text, length = block.text, len(block.text.split())
    listed = bool(BULLET.match(text))
    if above_prose and length <= _LONGEST_HEADING and text[-1] not in ",;:":
        if _NUMBERED.match(text) and not (listed and (in_table or _is_a_clause(text))):
            return Block(text, Kind.HEADING)
        if not listed and not text[0].islower():
            return Block(text, Kind.CROSSHEAD)
    if _is_a_clause(text) and (listed or not in_table):
        return Block(_unlisted(text), Kind.PROSE)
    return block


def _is_a_clause(text: str) -> bool:
    return len(text.split()) > 5 and reads_as_a_clause(text)


def _without_title_page(found: list[Block]) -> list[Block]:
    """A paper's authors and their addresses, above its abstract, are not prose."""
    words = 0
    for i, block in enumerate(found):
        if block.kind is Kind.HEADING and block.text.lower() == "abstract":
            return [above._replace(kind=Kind.OTHER) for above in found[:i]] + found[i:]
        if (words := words + len(block.text.split())) > _TITLE_PAGE:
            break
    return found


def _without_back_matter(found: list[Block]) -> Iterator[Block]:
    """What stands under a heading such as "References" is not prose, up to the next heading."""
    unread = early = False
    before, total = 0, sum(len(block.text) for block in found)
    for block in found:
        if block.kind is Kind.HEADING:
            unread, early = bool(_UNREAD.fullmatch(block.text)), 5 * before < total
        elif early and block.kind is Kind.PROSE and reads_as_a_clause(block.text):
            unread = False  # that was a table of contents, which may run straight into the text
        before += len(block.text)
        yield block._replace(kind=Kind.OTHER) if unread else block


def _unlisted(text: str) -> str:
    return text[bullet.end() :] if (bullet := BULLET.match(text)) else text
