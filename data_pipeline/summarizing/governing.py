"""Finds what governs a sentence: its lead-in, heading or question, or a denial or exception.

Without those it would say what its source does not. A false alarm costs only a longer summary or a
sentence passed over, so the patterns, which are for English, are wide.
"""

import bisect
import collections
import functools
import itertools
import re
from collections.abc import Set as AbstractSet

from data_pipeline.structure import Prose
from data_pipeline.text.sentences import QUOTES

_HEARSAY = frozenset("myth myths hoax rumour rumor rumours rumors misconception".split())
_REFUTING = _HEARSAY | frozenset(
    """false untrue debunked disproved disproven refuted retracted baseless unfounded groundless
    fabricated bogus inaccurate incorrect erroneous misquoted misprint misreported typo
    misread misspoke parody spoof satirical forged forgery fabrication falsehood doctored
    faked""".split()
)
_DENYING = _REFUTING | frozenset(
    """deny denies denied denial dispute disputes disputed wrong mistake mistaken error misleading
    nonsense lie fake joke prank satire corrected withdrew withdrawn overturned invented
    otherwise contrary contradict contradicts contradicted clarified clarifies rejected defeated
    reversed quashed excluded excludes exempt void""".split()
)
_NEGATIONS = frozenset("not n't no never none nothing neither".split())
_YES_NO = ("yes", "no")
_NOT = f"(?:{'|'.join(sorted(_NEGATIONS))})"
# Each pattern is sought in a sentence's tokens, with a space before and after each.
_NEGATED = re.compile(
    rf" {_NOT} (?:\S+ ){{0,3}}(?:true|truth|the case|correct|accurate|real|happen\w*|evidence|proof"
    "|basis|such|apply|extend|cover|include|exists?) "
    f"|^ (?:but|yet) .{{0,120}} {_NOT} "
)
_TAKING_BACK = re.compile(
    " (?:in (?:fact|reality|truth)|actually|however|or so|at least ,|except|unless|only (?:if|when)"
    "|if only|skip|ignore|sorry|(?:fact|reality|truth|verdict|rating) :"
    r"|so (?:said|claimed|ran|went|\w+s) "
    r"|the (?:truth|reality|real|true|actual|correct) "
    r"|.{0,40}turn\w+ out|(?:that|this|those|these|such|note :) )"
)
_SWEEPING = frozenset("none neither both all each these those".split())  # open a denial of several
_DISMISSING = re.compile(r" no such | no(?:ne|thing) of (?:it|them|this|that|these|the kind) ")
_VERDICTS = frozenset(["verdict", "rating", "ruling"])
_CORRECTIONS = _VERDICTS | frozenset(
    """correction corrections clarification clarifications erratum errata retraction update updates
    amendment addendum sorry""".split()
)
_LIST = r"(?:the following|as follows|these things|below) (?:\w+ )?\. $"
_ANNOUNCING = re.compile(rf" (?:: (?:\. )?$|{_LIST})")
_FORBIDDING = re.compile(
    rf" (?:{_NOT}|avoid|banned|forbidden|prohibited) [^\":]*(?:: (?![\"'])|{_LIST})"
)
# What follows such a sentence is only supposed, or is what somebody else says.
_FRAMING = re.compile(r"^ (?:imagine|suppose) | an? (?:\w+ )?(?:claim|script|scenario) \. $")
_REVERSING = re.compile(
    r"\b(?:myth|misconception|rumou?r|hoax|claim|allegation|mistake|don['’]?t|exclusion)s?\b|n['’]t\b"
    r"|\b(?:false|fiction|wrong|never|(?:can)?not|no|avoid|prohibited|forbidden|banned|if|unless)\b",
    re.IGNORECASE,
)
_ANSWERING = re.compile(r"(?:the )?(?:fact|truth|reality|verdict|correction)s?", re.IGNORECASE)
_BRIEF = 12  # tokens, within which any negation is taken for a denial of the sentence before
_NEAR = 3  # sentences, within which a refutation needs no words in common with its claim
_FAR = 20  # refutations that are tried for words in common


def spills_over(label: str, following: str) -> bool:
    """Whether a `label` such as "Never:" would seem to hold for a next sentence that has none."""
    return bool(label and not following and _REVERSING.search(label))


class Governing:
    """What governs each sentence of `prose`."""

    def __init__(self, prose: Prose) -> None:
        self.prose, self._edges = prose, [0, *prose.sentence_ends]
        self._vocabulary = set(prose.tokens)

    def __len__(self) -> int:
        return len(self._edges) - 1

    def places(self, index: int) -> range:
        """Where a sentence's tokens are in the text's."""
        return range(self._edges[index], self._edges[index + 1])

    def tokens(self, index: int) -> list[str]:
        return self.prose.tokens[self._edges[index] : self._edges[index + 1]]

    def label(self, index: int) -> str:
        """What must be said before it: the lead-in of its list, or a heading such as "Myth".

        A heading such as "Rating: False" is whole, and says nothing of what is under it.
        """
        place = self.prose.places[index]
        heading = place.heading.rstrip(":.")
        if ": " in heading or place.section in self._headed_lists:
            heading = ""
        governs = _ANSWERING.fullmatch(heading) or _REVERSING.search(heading)
        shown = bool(heading and (governs or place.section in self._cases))
        lead_in = place.lead_in + ":" * place.lead_in[-1:].isalnum()
        return f"{heading}: " * shown + f"{lead_in} " * bool(lead_in)

    @functools.cached_property
    def _headed_lists(self) -> set[int]:
        """The sections whose heading is a list's lead-in, and so says nothing of the rest."""
        places = self.prose.places
        return {x.section for x in places if x.lead_in.startswith(x.heading.rstrip(":.") + ":")}

    @functools.cached_property
    def _cases(self) -> set[int]:
        """Short sections side by side, such as "Adults" and "Children". A title heads none."""
        places = self.prose.places
        sizes = collections.Counter(place.section for place in places)
        short = {section for section, size in sizes.items() if size <= _NEAR} - {0}
        titled = len(sizes) > 2 and places[0].section == 1
        return {each for each in short if {each - 1, each + 1} & short and each > titled}

    def introduces(self, index: int) -> bool:
        """Whether it announces a list, and so would seem to govern whatever came next."""
        return bool(_ANNOUNCING.search(f" {' '.join(self.tokens(index)[-4:])} "))

    def is_marked_false(self, index: int) -> bool:
        """Whether a verdict follows that is not prose, and so cannot come with it."""
        whole, after = self.prose.whole, self.prose.places[index].position + 1
        following = self.prose.places[index + 1].position if index + 1 < len(self) else None
        if following == after:
            return False
        ends = whole.sentence_ends[after - 1 : following][: _NEAR + 1]
        return not {"false", "untrue", "wrong"}.isdisjoint(whole.tokens[ends[0] : ends[-1]][:20])

    def governors(self, index: int) -> list[int]:
        """The sentences that a summary must have if it has this one. A verdict is always near."""
        start = bisect.bisect(self._corrections, index)
        frame = index - 1 if self._answers(index) else self._frame(index)
        corrections = [
            each
            for each in self._corrections[start : start + 2]
            if each - index <= 2 * _NEAR or self.tokens(each)[0] not in _VERDICTS
        ]
        later = self._denial(index), self._refutation(index), *corrections
        found = [each for each in later if each is not None and not self.introduces(each)]
        return found if frame is None else [frame, *found]

    def _answers(self, index: int) -> bool:
        """Whether it follows a question, or a bare "Yes" to one. In speech, only as yes or no."""
        bare = (
            index > 1 and self.tokens(index - 1)[0] in _YES_NO and len(self.places(index - 1)) < 3
        )
        first = index - bare
        if not first or self.tokens(first - 1)[-1] != "?":
            return False
        return not self.prose.places[first].speaker or self.tokens(first)[0] in _YES_NO

    def _frame(self, index: int) -> int | None:
        """The sentence before, if it announces a myth or goes on from a prohibition or a claim.

        What is not marked as a list has no sure end, so its lines come only as an unbroken run.
        """
        earlier, places = range(max(0, index - 2 * _NEAR), index), self.prose.places
        if not earlier or places[index].lead_in:
            return None
        if self.tokens(index)[0] in _VERDICTS and index in self._corrections:
            return next((i for i in earlier[::-1] if self.tokens(i)[0] == "claim"), index - 1)
        if places[index].section > places[index - 1].section:
            return None
        if self.introduces(index - 1) or not _HEARSAY.isdisjoint(self.tokens(index - 1)[-4:]):
            return index - 1
        listed = sum(bool(places[i].lead_in) for i in earlier) > 1
        forbidden = not (listed or self._forbidding.isdisjoint(earlier))
        return index - 1 if forbidden or not self._framing.isdisjoint(earlier[-_NEAR:]) else None

    def _denial(self, index: int) -> int | None:
        """The next sentence, if it denies or comments on this; or "None of that is true"."""
        for later in range(index + 1, min(index + 1 + _NEAR, len(self))):
            tokens = self.tokens(later)
            if later > index + 1 and _SWEEPING.isdisjoint(tokens[: 1 + (tokens[0] == "but")]):
                continue
            spaced = self._spaced(later)
            brief = len(tokens) <= _BRIEF and QUOTES.isdisjoint(tokens)
            negated = not _NEGATIONS.isdisjoint(tokens) and (brief or _NEGATED.search(spaced))
            comments = later == index + 1 and _TAKING_BACK.match(spaced)
            if negated or comments or not _DENYING.isdisjoint(tokens):
                return later
        return None

    def _refutation(self, index: int) -> int | None:
        """The first sentence that calls something false, and is near or has words in common."""
        start = bisect.bisect_left(self._refuting, index)
        for later in self._refuting[start : start + _FAR]:
            shared = {each for each in self.tokens(index) if len(each) > 4 or each[0].isdigit()}
            if later - index <= _NEAR or len(shared.intersection(self.tokens(later))) > 2:
                return later
        return None

    @functools.cached_property
    def _forbidding(self) -> set[int]:
        return self._matching(_FORBIDDING, {":", "following", "follows", "things", "below"})

    @functools.cached_property
    def _framing(self) -> set[int]:
        return self._matching(_FRAMING, {"imagine", "suppose", "claim", "script", "scenario"})

    @functools.cached_property
    def _refuting(self) -> list[int]:
        """Not "Myth: ...", which is about itself."""
        found = {each for each in self._having(_REFUTING) if self.tokens(each)[0] != "myth"}
        return sorted(found | self._matching(_DISMISSING, {"such", "none", "nothing"}))

    @functools.cached_property
    def _corrections(self) -> list[int]:
        """Those that are labelled as one. Any earlier sentence may be what they correct."""
        places, found = self.prose.places, []
        for index in sorted(self._having(_CORRECTIONS) - {0}):
            first, *rest = self.tokens(index)
            marks = [each for each in rest[:2] if not each.isdigit()][:1]
            apology = first == "sorry" and places[index].speaker  # which speech is full of
            if first in _CORRECTIONS and {*marks} & {":", "--", ",", "("} and not apology:
                found.append(index)
        for index, (before, place) in enumerate(itertools.pairwise(places), 1):
            if before.section != place.section and place.heading.lower() in _CORRECTIONS:
                found.append(index)
        return sorted(found)

    def _having(self, words: AbstractSet[str]) -> set[int]:
        """The sentences that have any of `words`."""
        if self._vocabulary.isdisjoint(words):
            return set()
        found = (place for place, token in enumerate(self.prose.tokens) if token in words)
        return {bisect.bisect(self._edges, place) - 1 for place in found}

    def _matching(self, pattern: re.Pattern[str], words: AbstractSet[str]) -> set[int]:
        """The sentences that match `pattern`, which needs one of `words`."""
        return {each for each in self._having(words) if pattern.search(self._spaced(each))}

    def _spaced(self, index: int) -> str:
        return f" {' '.join(self.tokens(index)[:100])} "
