"""Tells prose from headings, tables and code. Each block is judged by its own look."""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from data_pipeline.structure import lines, speech
from data_pipeline.structure.mail import HEADER
from data_pipeline.structure.words import VERBS, is_closed, reads_as_a_clause, word_share

_NUMBER = r"(?:(?:\d{1,2}|[A-Z]|[IVX]{1,4})(?:\.\d{1,2}){1,4}\.?|\d{1,2}\.?|[IVX]{1,4}\.)\s++"
_REFERENCES = "references|bibliography|works cited|literature cited"
_NAMED = re.compile(
    rf"(?i:(?:{_NUMBER})?(?:{_REFERENCES}|acknowledge?ments?|abstract|(?:executive )?summary|"
    r"introduction|background|methods?|results|discussion|conclusions?|recommendations?)[.:]?)"
    r"|\d{1,2}(?:\.\d{1,2}){1,4}\.? ++[A-Z][^.\n]{2,70}[^.\d,;:]"
)
_NUMBERED = re.compile(rf"{_NUMBER}[A-Z]|(?:Chapter|Appendix|Part|Section|Article) [\dA-Z]")
_WARNING = re.compile(r"(?i)(?:what|when|things)\b.*(?: not|n['’]t| never)\b.*|do not|never")
_RUN_IN = re.compile(r"(Abstract|ABSTRACT|Summary|Conclusions?|Recommendations?) ?[.:—–]\s*+(?=\w)")
_UNDERLINE = re.compile(r" *+\n *+([-=~^])\1{2,}+ *+(?:\n|$)")
# "LONDON (Reuters) - ", or with no dash a bare "(CNN)"
_AGENCY = r"\( ?(?:CNN\w{0,10}|AP|AFP|UPI|Reuters|Bloomberg|[A-Z]\w{1,15}\.com) ?\)"
_DATELINE = re.compile(
    rf"(?:[\w ,.'’-]{{0,60}}{_AGENCY} {{0,3}}(?:--?|[–—]) *+(?![a-z])"
    rf"|(?:[\w ,]{{0,40}}{_AGENCY}|\([A-Z][\w .]{{1,30}}\))(?=[A-Z\"])|{_AGENCY} *+)(?=\S)"
)
_NOT_PROSE = re.compile(
    r"(?:Figure|Fig\.|Table|Listing) \d[\d.-]{0,6}(?:[:|—–]|(?<=\.)\s[A-Z])"  # a caption
    r"|[A-Z][\w'-]{1,30}, (?:[A-Z]\.[ -]?){1,3}.{0,200}?\(\d{4}\)\."  # a reference
    r"|Copyright (?:©|\([cC]\)|\d)|©|All rights reserved"
    r"|(?:Key ?words?\s?[:—]|(?:Main articles?|See also): |We use cookies)(?!.*[a-z]\. [A-Z])"
    r"|This (?:e-?mail|message)(?: and any [\w ]{5,40}?)? (?:is|are|may \w++) (?:\w++ ){0,2}"
    r"(?:confidential|intended (?:for|only|solely)|privileged)"
    r"|On .{0,200}?(?:\d:\d\d|@).{0,200}wrote:$|Begin forwarded message:$|Subject: .{0,120}$"
    r"|(?:Hi|Hello|Dear)\b[^.?!\n]{0,30},$"
    rf"|{speech.LINK_LABEL}|(?:>>>|#include|#define|//|/\*|\.\.)\s",
    re.DOTALL,
)
# Under a heading for references: a name, and later a year before a stop or bracket.
_REFERENCE = re.compile(
    r"(?s)(?:\W?\d++\W? )?[A-Z][\w.'’-]*+,? (?:and |& )?[A-Z](?!.{0,99} (?:was|were|will|has) )"
    r".{0,600}?(?<! in )\b(?:19|20)\d\d[a-z]?[.,;)]"
)
# What opens an item, and stays in it because it may mean something: "✗", "4.2", "B.".
_ITEM_MARK = re.compile(r"[^\w\s\"'“‘«(\[$£€¿¡]|\d++(?:\.\d++)++\.?\s|[A-Z][.)]\s|[a-z]")
_CODE = re.compile(r"[{}]$|\w\(\)?[\w\"'].{0,80}\)[:;]?$|^\s*+[\w.\[\]]{1,40} [-+*:]?= \S", re.M)
_DATELINE_REACH = 1000  # characters
_LONGEST_HEADING = 14  # words
_LONGEST_NOTICE = 120  # words


class Kind(enum.Enum):
    PROSE = enum.auto()
    HEADING = enum.auto()  # marked, numbered or named as one
    CROSSHEAD = enum.auto()  # a short line above prose, which even a news story may have
    FRAGMENT = enum.auto()  # words, but hardly a sentence
    OTHER = enum.auto()


class Block(NamedTuple):
    """A paragraph, heading, list item, row or turn, without its label."""

    start: int
    text: str
    kind: Kind
    speaker: str = ""
    level: str = ""  # the indent and kind of bullet, which the items of one list share


def blocks(text: str, dialogue: bool) -> Iterator[Block]:
    found = list(lines.paragraphs(text, dialogue))
    kinds = [_kind(text[each.start + len(each.label) : each.end]) for each in found]
    # Where headings are marked, no other line is one.
    marked = sum(text.startswith("# ", each.start) for each in found) > 1
    last, references = Block(0, "", Kind.OTHER), False
    for i, (paragraph, kind) in enumerate(zip(found, kinds, strict=True)):
        start, end = paragraph.start + len(paragraph.label), paragraph.end
        own = text[paragraph.start : end]
        turn = dialogue and speech.TURN.match(own)
        speaker = turn[1] if turn else "" if last.text else last.speaker
        level = "" if speaker else _level(paragraph, own, last)
        short = len(own.split()) <= _LONGEST_HEADING and not is_closed(own) and own[-1] not in ",;:"
        below = found[i + 1] if i + 1 < len(found) and short and not marked else None
        above_prose = below and (kinds[i + 1] is Kind.PROSE or below.label)
        heads = above_prose and VERBS.isdisjoint(own.split())
        warns = above_prose and _WARNING.fullmatch(own)
        slight = kind is Kind.FRAGMENT or (kind is Kind.PROSE and i == 0)
        numbered = below and heads and _is_numbered(own, paragraph, last, below)

        if heading := lines.MARKED_HEADING.fullmatch(text, paragraph.start, end):
            (start, end), kind = heading.span(heading.lastindex or 0), Kind.HEADING
        elif numbered or _NAMED.fullmatch(own) or (short and _UNDERLINE.match(text, end)):
            start, kind = paragraph.start, Kind.HEADING
        elif references and _REFERENCE.match(own):
            kind = Kind.OTHER
        elif speaker or (level and kind is Kind.FRAGMENT):
            kind = Kind.PROSE
        elif not level and (warns or (heads and slight)):
            kind = Kind.CROSSHEAD
        elif run_in := _RUN_IN.match(text, start, end):
            yield Block(start, run_in[1], Kind.HEADING)
            start, level = run_in.end(), ""
        elif dateline := start < _DATELINE_REACH and _DATELINE.match(text, start, end):
            start = dateline.end()

        if kind is Kind.HEADING:
            level, references = "", bool(re.search(_REFERENCES, own, re.IGNORECASE))
        if lines.RULE.fullmatch(own):
            last = last._replace(kind=Kind.OTHER)  # a colon above it introduced nothing below
        else:
            yield (last := Block(start, text[start:end], kind, speaker, level))


def _kind(text: str) -> Kind:
    """Prose, unless it surely is not."""
    words, opening = text.split(maxsplit=_LONGEST_NOTICE), text[:600]
    if not words or (len(words) <= _LONGEST_NOTICE and _NOT_PROSE.match(text)):
        return Kind.OTHER
    if is_closed(text):
        names = len(words) > 3 and "," in text and text.istitle()
        symbols = not reads_as_a_clause(text) and word_share(text) < 0.3
        return Kind.FRAGMENT if names or symbols else Kind.PROSE
    if len(words) > _LONGEST_NOTICE and word_share(text) > 0.6:
        return Kind.PROSE
    code = _CODE.search(opening) and word_share(text) < 0.8
    if code or lines.ROW.search(opening) or HEADER.match(text):
        return Kind.OTHER
    whole = text[-1] == ":" or reads_as_a_clause(text) or len(words) > 2 * _LONGEST_HEADING
    return Kind.PROSE if whole else Kind.FRAGMENT


def _level(paragraph: lines.Paragraph, text: str, last: Block) -> str:
    """A list without bullets runs from a colon to the next sentence that stands apart."""
    indent = " " * (paragraph.indent // 2)
    if paragraph.label:
        return indent + re.sub("[a-z]+", "a", re.sub(r"\d+", "1", paragraph.label.strip()))
    introduced = last.kind is Kind.PROSE and last.text.endswith((":", "—")) and not last.speaker
    if introduced or last.level == ":":
        apart = paragraph.spaced and is_closed(text) and not _ITEM_MARK.match(text)
        ended = text[-1] == ":" or (apart and not introduced)
        return "" if ended else ":"
    within = last.level == indent or (last.level and not last.level.startswith(indent))
    return indent if within else ""


def _is_numbered(
    text: str, paragraph: lines.Paragraph, last: Block, below: lines.Paragraph
) -> bool:
    """Whether a short line above prose has a section's number, and not a list item's."""
    in_list = last.text[-1:] == ":" or last.level[-2:-1] == "1" or below.label[:1].isdigit()
    listed = paragraph.label and (in_list or (last.level and not paragraph.spaced))
    return bool(_NUMBERED.match(text)) and not listed
