"""Transcripts: who says what, without the noises and false starts of speech."""

import re
from collections.abc import Iterator, Sequence

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?[\])]?"
_NAME = r"[A-Z][\w.'’-]{0,30}(?: [\w.'’,()&-]{1,30}){0,14}?"
LINK_LABEL = r"(?:READ(?: MORE)?|Read(?: [Mm]ore)?|WATCH|RELATED|Related|MORE): "  # not a speaker
_TURN = re.compile(rf"(?!{LINK_LABEL})(?:{_TIME} )?({_NAME})(?: {_TIME})? ?: ")
_STAMP = re.compile(rf"^{_TIME}(?:\s|$)")
_LEAST_TURNS = 6
_NOISE = re.compile(
    r"[{\[(<](?:\w{0,6}sound|disfmarker|gap|pause|comment|inaudible|unintelligible|cross-?talk|"
    r"laughter|laughs|laughing|applause|music|silence|noise|coughs?|sighs?)"
    r"[ \d:.]{0,10}[}\])>] ?|♪",
    re.IGNORECASE,
)
_FILLER = re.compile(r"(?:, )?\b(?:[Mm]+ ?- ?hmm|[Uu]h ?- ?huh|[Uu]+[hm]+|[Ee]rm?|[HhMm]m+)\b,?")
_HEDGE = re.compile(r"(?:, |^|(?<=[.?!] ))like,|(?:, )?\b(?:you know|I mean),", re.IGNORECASE)
_STUTTER = re.compile(r"\b((?:[\w']++ ){0,2}[\w']++)(?:,? \1(?![\w'])){1,9}+", re.IGNORECASE)
_FALSE_START = re.compile(r"(?<= )(?:[b-hj-z]|[tsw]h) (?=\w)")
_SPACED_MARK = re.compile(r" (?=[,.?!;:](?: |$)|'(?:s|re|ve|ll|d|m)\b|n't\b)")
_STRAY_MARK = re.compile(r"(?:^|(?<=[.?!] ))(?:[,.?!] ?)++|,(?=[,.?!])|(?<=\w\.)\.(?!\.)")


def without_noise(text: str) -> str:
    """Less the transcriber's notes, such as `{vocalsound}` and `[Music]`."""
    return _NOISE.sub("", text)


def is_dialogue(lines: Sequence[str]) -> bool:
    """Whether much of the text is in turns of a few speakers, each opening with `Name:`."""
    names = [turn[1] for line in lines if (turn := _TURN.match(line))]
    often = len(names) >= max(_LEAST_TURNS, sum(map(bool, lines)) / 5)
    return often and 1 < len(set(names)) <= len(names) / 2


def turns(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each turn's speaker and words."""
    speaker, said = "", list[str]()
    for line in lines:
        if turn := _TURN.match(line):
            yield speaker, _fluent(" ".join(said))
            speaker, said = turn[1], []
        said += _STAMP.sub("", line[turn.end() if turn else 0 :]).split()
    yield speaker, _fluent(" ".join(said))


def _fluent(said: str) -> str:
    said = " ".join(_FILLER.sub("", _SPACED_MARK.sub("", said)).split())
    said = _FALSE_START.sub("", _HEDGE.sub("", _SPACED_MARK.sub("", said)))
    said = _STUTTER.sub(lambda again: again[0] if again[1].isdigit() else again[1], said)
    said = _STRAY_MARK.sub("", " ".join(said.replace(" - ", "-").split())).strip(" ,")
    said = re.sub(r"(?<=\b[A-Z])_", "", said)  # a spelled-out T_V_
    return re.sub(r"(?:^|(?<=[a-z]{2}[.?!] ))[a-z]", lambda first: first[0].upper(), said)
