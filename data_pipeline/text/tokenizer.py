"""Cuts text into lower-case tokens, the same for raw text and for text others have tokenized."""

import functools
import re

import numpy as np
from numpy.typing import NDArray

from data_pipeline.text.accents import composed

# Models and prepared corpora record this. Raise it with any change to the tokens or sentences.
TOKENIZER_VERSION = 1

# These stand before a name or a number, so they never end a sentence.
TITLES = frozenset(
    "adm. brig. capt. cmdr. col. cpl. det. dr. e.g. fig. ft. gen. gov. hon. i.e. insp. lt. maj. "
    "messrs. mr. mrs. ms. mt. no. pfc. prof. pvt. rep. reps. rev. sen. sens. sgt. spc. supt. v. "
    "vol. vs.".split()
)
_ABBREVIATIONS = (TITLES - {"e.g.", "fig.", "i.e.", "no.", "v.", "vol."}) | frozenset(
    "approx. apr. ariz. assn. aug. ave. blvd. bros. calif. co. colo. conn. corp. dec. dept. esq. "
    "etc. feb. fla. inc. jan. jr. ltd. mich. minn. nov. oct. okla. ph.d. rd. sep. sept. sr. st. "
    "tenn. univ.".split()
)

_MARKS = "\u0300-\u036f\u00ad"  # accents stored apart from their letter, and the soft hyphen
_INVISIBLE = "\x00-\x1f\x7f-\x9f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff"
_LETTER = r"[^\W_]"
_END = rf"(?!{_LETTER}|[{_MARKS}])"
_RUN = rf"{_LETTER}++(?:[{_MARKS}]++{_LETTER}*+)*+"
_CLITIC = rf"['’](?:s|re|ve|ll|d|m){_END}"
_NOT = rf"n['’]t{_END}"
_HALVES = {"can": "not", "gon": "na", "wan": "na", "got": "ta"}

_TOKEN = re.compile(
    r"(?!\s)({})".format(
        "|".join(
            [
                # Most tokens are plain words and marks, and need none of the rules below.
                r"(?!cannot|gonna|wanna|gotta)[a-z]++(?=[ ,\n])",
                r",|\.(?= )",
                r"-[lr][rsc]b-",
                rf"(?:[a-z]\.){{2,8}}+{_END}",  # u.s.
                rf"(?:[a-z]\.){{1,8}}[a-z]{_END}",  # u.s
                rf"(?:{'|'.join(map(re.escape, sorted(_ABBREVIATIONS)))})(?!\.|com{_END})",
                rf"[a-hj-z]\.(?!\.|com{_END})",  # an initial
                r"(?:no|fig|vol)\.(?=\s*+\d)",
                r"\d++(?:[.,:]\d++)++",  # 1,000.5 and 9:30
                *(f"{first}(?={second}{_END})" for first, second in _HALVES.items()),
                rf"[a-z]{{1,6}}?(?={_NOT})",
                _NOT,
                _CLITIC,
                rf"{_RUN}(?:(?!{_CLITIC})['’](?=[^\W\d_]){_RUN})*+"  # o'neill
                rf"(?:\.(?:com|org|net|gov|edu|co\.uk){_END})?",
                r"``|''|\.{2,}+|-{2,}+",
                rf"[^\s{_INVISIBLE}][\u0300-\u036f]*+",
            ]
        )
    ),
    re.IGNORECASE,
)

_ALIKE = {
    **dict(zip("-lrb- -rrb- -lsb- -rsb- -lcb- -rcb-".split(), "()[]{}", strict=True)),
    **dict.fromkeys(["``", "''", *"“”„‟«»"], '"'),
    **dict.fromkeys("`‘‚‛‹›´", "'"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒–—―", "--"),
    "…": "...",
}
_LETTERS = str.maketrans(
    {"’": "'", "\u00ad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)


@functools.lru_cache(maxsize=1 << 16)
def _normalize(piece: str) -> str:
    token = composed(piece.lower().translate(_LETTERS))
    if token.startswith(".."):
        return "..."
    if token.startswith("--"):
        return "--"
    return _ALIKE.get(token, token)


def scan(text: str) -> tuple[list[str], NDArray[np.int32]]:
    """The tokens written in `text`, and the `[start, end)` characters of each, as `[S, 2]`."""
    pieces = _TOKEN.split(text)  # gap, token, gap, ..., token, gap
    edges = np.cumsum(np.fromiter(map(len, pieces), np.int32, len(pieces)), dtype=np.int32)
    return list(map(_normalize, pieces[1::2])), edges[:-1].reshape(-1, 2)
