"""The rules that turn evidence into a verdict."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.scoring.estimates import Interval

SUPPORTED = "supported"
SMALLER = "real but smaller than claimed"
NO_EFFECT = "no effect"
CONTRADICTED = "contradicted"
UNRESOLVED = "unresolved"
NOT_TESTABLE = "not testable"

FEWEST_ARTICLES = 30  # under which a bootstrap is overconfident
_WEAKEST_FIRST = (CONTRADICTED, NO_EFFECT, UNRESOLVED, SMALLER, SUPPORTED)


class Comparison(NamedTuple):
    """A difference that the claim says is positive.

    Attributes:
        quoted: The paper's own difference, if it gives one.
        smallest: Else the least that we would call an effect, which stands in for it.
        decides: If not, it can only withhold a verdict, by pointing the other way.
    """

    label: str
    interval: Interval
    quoted: float | None = None
    smallest: float = 0
    decides: bool = True

    @property
    def word(self) -> str:
        _, low, high, _ = self.interval
        if low > 0:
            return SMALLER if self.quoted is not None and high < self.quoted else SUPPORTED
        if high < 0:
            return CONTRADICTED
        claimed = self.smallest if self.quoted is None else self.quoted
        return NO_EFFECT if high < claimed else UNRESOLVED


class Verdict(NamedTuple):
    word: str
    reason: str = ""  # why the claim is not decided


class Evidence(NamedTuple):
    """What was measured for a claim.

    Attributes:
        obstacle: The verdict, whatever the comparisons say.
        if_negative: The verdict in place of a negative one, which needs controls to mean anything.
    """

    comparisons: Sequence[Comparison]
    articles: int
    obstacle: Verdict | None = None
    if_negative: Verdict | None = None


def judge(evidence: Evidence) -> Verdict:
    """A claim of several parts is as strong as its weakest."""
    if evidence.obstacle:
        return evidence.obstacle
    if evidence.articles < FEWEST_ARTICLES:
        return Verdict(UNRESOLVED, f"an interval from {evidence.articles} articles decides nothing")
    if not all(each.interval.covers_seeds for each in evidence.comparisons):
        return Verdict(UNRESOLVED, "one seed cannot show how far another would move the result")
    word = min((x.word for x in evidence.comparisons if x.decides), key=_WEAKEST_FIRST.index)
    if word == UNRESOLVED:
        return Verdict(word, "the interval holds both zero and the claimed effect")
    direction = {SUPPORTED: 1, SMALLER: 1, CONTRADICTED: -1}.get(word, 0)
    if any(direction * x.interval.mean < 0 for x in evidence.comparisons if not x.decides):
        return Verdict(UNRESOLVED, "the two measures point in opposite directions")
    if word in (NO_EFFECT, CONTRADICTED) and evidence.if_negative:
        return evidence.if_negative
    return Verdict(word)
