"""Transcripts: who speaks, and the sounds that are not words."""

import re

from data_pipeline.structure.cleaning import Cleaned
from data_pipeline.structure.mail import HEADER
from data_pipeline.structure.words import LINKING_WORDS, VERBS

LINK_LABEL = r"(?:READ(?: MORE)?|Read(?: [Mm]ore)?|WATCH|RELATED|Related|MORE): "  # not a speaker
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?[\])]?"
_NAME = r"[A-Z][\w.'’-]{0,30}(?: [\w.'’,()&-]{1,30}){0,14}?"
TURN = re.compile(
    rf"^(?!{LINK_LABEL}|{HEADER.pattern})(?:{_TIME} )?({_NAME})"
    rf"(?:(?: {_TIME})? ?:(?: ++|$)|  ++{_TIME} *+$)",
    re.MULTILINE,
)
NOISE = re.compile(
    r"\{(?:\w{0,8}sound|disfmarker|gap|pause|comment)\} ?|♪ ?"
    r"|(?i:\[(?:music|cross-?talk)\]|[\[(](?:laughter|laughs|applause)[\])]) ?"
)

_LEAST_TURNS = 3
_STAMP = rf"(?m)^(?:{_TIME}$|(?=[\[(]){_TIME} )"
_SPACED_MARK = r"(?<![ :]) ++(?=[,.?!](?:\s|$)|'(?:s|re|ve|ll|d|m)\b|n't\b)"
# Not "5 um", which is a length, "uh-uh", which is a denial, or "Um Qasr", which is a name.
_SOUND = (
    r"(?<![\w'-])(?<![\d-] )(?:(?i:mm-hmm|uh-huh)|u[hm]m*+|erm|hmm++|Mmm++"
    r"|(?:Uh|Erm|Hmm|Um(?! [A-Z]\w)))(?![\w']| ?-)"
)
_FILLER = rf"(?:{_SOUND},?|(?:(?<=, )|(?<=[.?!:] ))(?:[Yy]ou know|I mean),) ?"
_OPENING_FILLER = re.compile(
    rf"(?:^|(?<=[.?!:] ))((?:{_FILLER}){{1,9}}+)([a-z])(?=[a-z']++\b)", re.M
)
# Any other comma before a filler may matter: "No, uh, children may come."
_LINKS = "|".join(rf"(?<=\b{word},)" for word in LINKING_WORDS | VERBS - {"not"})
_PAUSE = f",(?:{_LINKS})(?= {_FILLER})"
_STUTTER = re.compile(
    r"(?im)\b((?:I|we|you|it|they)(?: [a-z']++){1,2}|the|and|but|or|of|if|we|they"
    r"|\w++'(?:s|re|ll|m)|(?:^|(?<=[.?!:,] ))(?:I|it|so|you|this))((?:,? \1(?![\w']))++)"
)
_STRAY_MARK = r"(?m)(?:^|(?<=[.?!:] ))(?:[,.?](?: |$))++|(?:,|(?<=[\w,])) ?(?=[,.?!](?:\s|$))"
_SPELLED = r"(?:(?<=\b[A-Z])|(?<=_[A-Z]))_(?=(?:[A-Z]_){0,9}+s?\b)"  # T_V_


def is_dialogue(text: str) -> bool:
    """Whether much of the text is in turns of a few speakers, each opening with a name."""
    names = TURN.findall(text)
    lines, speakers = len(re.findall(".+", text)), len(set(names))
    often = len(names) >= max(_LEAST_TURNS, lines / 5) and speakers <= (len(names) + 1) / 2
    always = len(names) == lines and all(name.count(" ") < 3 for name in names)
    return speakers > 1 and (often or always)


def fluent(speech: Cleaned) -> Cleaned:
    """Less time stamps and fillers, and the repeats of words that nobody says twice on purpose."""
    if speech.text.count(" , ") > speech.text.count(",") / 2:  # someone tokenized it
        speech = speech.cut(r"(?<=[A-Za-z]) (?=- [a-z])|(?<=[A-Za-z] -) (?=[a-z])")
    speech = speech.cut(_STAMP).cut(_SPACED_MARK)
    text = _OPENING_FILLER.sub(lambda opening: opening[1] + opening[2].upper(), speech.text)
    speech = speech._replace(text=text).cut(f"{_PAUSE}|{_FILLER}")
    speech = speech.without(again.span(2) for again in _STUTTER.finditer(speech.text))
    return speech.cut(_STRAY_MARK).cut(_SPELLED)
