"""Removes what typesetting put into sentences: footnote marks, datelines and broken words."""

import collections
import re
from collections.abc import Callable

_NOTE = r"\[(?:\^?[1-9]\d{0,2}(?: ?[,–-] ?\d{1,3}){0,9}|[a-z]|(?:note|nb) \d{1,3})\]"
_REMARK = r"\[(?:edit(?: source)?|update|[a-z ]{4,20} needed|(?:when|who|which|by whom)\?)\]"
_RAISED = r"[⁰¹²³⁴-⁹†‡]{1,3}+(?:[,˒–][⁰¹²³⁴-⁹]{1,3}){0,9}"
_LEVEL = r"\d{1,3}(?:[,–-]\d{1,3}){0,9}"  # once raised, and flattened by copying
_AFTER_A_MARK = re.compile(
    rf"(?<=[.,;:!?”\")])(?:(?:{_NOTE}|{_RAISED}){{1,20}}+(?::\d{{1,4}})?(?!\w)"
    rf"|(?<=[a-z]{{3}}[.!?])(?: {_NOTE}){{1,20}}+(?= [A-Z]|\s?$))",
    re.MULTILINE,
)
_FLATTENED = re.compile(
    rf"(?<![\w./-])(?!(?:figs?|eqs?|vol|art|sec|pp)\.)([\w-]{{0,30}}[a-z]{{3}}[)”\"]?\.[”\"]?|"
    rf"(?:19|20)\d\d\)?\.(?=\d\s)){_LEVEL}(?=\s{{1,3}}[A-Z“\"]|[ \r]?$)",
    re.MULTILINE | re.IGNORECASE,
)
_AFTER_A_WORD = re.compile(
    rf"(?<=\w)(?:{_NOTE}){{1,20}}+(?![\w(])|(?<=[a-z]{{4}}){_RAISED}|(?<=[a-z]{{3}},){_LEVEL}(?= )"
)
_CITATION = re.compile(  # but not "as shown in [3]."
    rf"(?<!\bin)(?<!\bof)(?<!\bby)(?<!\bto)(?<!\bsee)(?<!\band)(?<!\bfrom)(?<=[\w)])"
    rf"(?:,? (?=\[\d){_NOTE}){{1,20}}+(?=[.,;])"
)

# "LONDON (Reuters) - ", or with no dash a bare "(CNN)"
_AGENCY = r"\( ?(?:CNN\w{0,10}|AP|AFP|UPI|Reuters|Bloomberg|[A-Z]\w{1,15}\.com) ?\)"
_DATELINE = re.compile(
    rf"^(?:[\w ,.'’-]{{0,60}}{_AGENCY} {{0,3}}(?:--?|[–—])|[\w ,]{{0,40}}{_AGENCY}(?=[A-Z\"])|"
    rf" ?{_AGENCY}|\([A-Z][\w .]{{1,30}}\)(?=[A-Z])) *+",
    re.MULTILINE,
)
_DATELINE_REACH = 1000  # characters

_BROKEN_WORD = re.compile(r"(?<![\w-])(\w[\w-]{0,60}?)([-‐\u00ad])[ \t]?\r?[\n\f]\s{0,40}+(\w++)")
_OPENS_A_COMPOUND = frozenset("well self non half high low long short large small cross".split())


def without_footnote_marks(text: str) -> str:
    """Marks after a word, which may be `argv[1]`, go only where others follow punctuation."""
    text, marks = _AFTER_A_MARK.subn("", re.sub(_REMARK, "", text))
    if re.search(r"\.[”\"]?\d{1,3}(?:\s[A-Z\s]|\s?$|[,–-]\d)", text):
        text, flattened = _FLATTENED.subn(r"\1", text)
        marks += flattened
    if marks:
        text = _AFTER_A_WORD.sub("", text)
    return _CITATION.sub("", text) if " [" in text else text


def without_dateline(text: str) -> str:
    return _DATELINE.sub("", text[:_DATELINE_REACH], count=1) + text[_DATELINE_REACH:]


def hyphen_mender(document: str) -> Callable[[str], str]:
    """A function that joins the words broken at line ends, in any part of `document`."""
    if not re.search(r"[-‐\u00ad][ \t]?[\r\n\f]", document):
        return lambda text: text
    lower = document.lower()
    counts = collections.Counter(re.findall(r"\w+", lower) + re.findall(r"\b\w++-\w+", lower))

    def mend(word: re.Match[str]) -> str:
        head, tail = word[1].lower(), word[3].lower()
        if counts[head + tail] or word[2] == "\u00ad":
            return word[1] + word[3]
        if tail in ("and", "or", "to"):  # first- and second-hand
            return word[0]
        compound = (
            not (head.isalpha() and word[3].isalpha() and word[3].islower())
            or head in _OPENS_A_COMPOUND
            or counts[f"{head}-{tail}"]
            or (min(counts[head], counts[tail]) > 1 and min(len(head), len(tail)) > 3)
        )
        return word[1] + "-" * bool(compound) + word[3]

    return lambda text: _BROKEN_WORD.sub(mend, text)
