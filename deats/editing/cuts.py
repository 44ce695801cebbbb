"""The parts of a sentence that can be left out without changing what it claims."""

import itertools
from collections.abc import Collection, Iterator, Sequence

from data_pipeline.coherence import words
from data_pipeline.text.sentences import STOPS
from deats.editing import clauses

_CAPTIONS = frozenset(["pictured", "left", "right", "above", "below", "centre", "center"])
_OPENS_AN_ASIDE = words.RELATIVES | _CAPTIONS | {"from", "of", "aged", "now"}
_APPOSITIVE = frozenset(["a", "an", "the"])
_AFTER_A_COMMA = words.RELATIVES | frozenset(
    "with while after as when before including despite following and a an".split()
)
_OPENS_AN_ADVERBIAL = frozenset("after when while because following during amid despite".split())
# These may also complete what precedes them, so they open a tail only where the draft ended.
_MAY_OPEN_A_TAIL = frozenset("in at on near outside before as ahead who which where".split())
_CONTRAST = frozenset("but unless if until except though although".split())
# Whatever follows one of these may be what makes it true: "the first woman to win while...".
_NEEDS_ITS_END = words.QUALIFIERS | frozenset(
    "first most more less least best worst between both either so too such".split()
)
_LONGEST_ATTRIBUTION = 16  # tokens


class Cuts:
    """Shortens one sentence by the parts that a draft left out, where a rule allows that.

    Args:
        tokens: The sentence.
        quoted: Whether each token is inside a quotation, where nothing is cut.
        used: The places of the tokens that the draft has.
    """

    def __init__(
        self, tokens: Sequence[str], quoted: Sequence[bool], used: Collection[int]
    ) -> None:
        self._tokens, self._quoted, self._used = list(tokens), quoted, used

    def kept(self) -> list[int]:
        """The places of the tokens that stay. They may lack the sentence's full stop."""
        kept = list(range(self._start(), len(self._tokens)))
        for find in (self._brackets, self._asides, self._tail):
            dropped = {place for span in find(kept) for place in span}
            kept = [place for place in kept if place not in dropped]
        return kept

    def _start(self) -> int:
        """After a "But", or after an opening phrase such as "On Monday,"."""
        tokens = self._tokens
        if len(tokens) < 6:
            return 0
        start = 0
        if tokens[0] in words.CONNECTIVES and (
            tokens[1] == "," or tokens[0] in ("but", "and", "yet")
        ):
            start = 1 + (tokens[1] == ",")
        if tokens[start] == "now" and start not in self._used and tokens[start + 1] != ",":
            return start + (tokens[start + 1] not in words.PRONOUNS)
        comma = self._next(",", start)
        phrase, rest = tokens[start:comma], tokens[comma + 1 :]
        subject = itertools.takewhile(lambda token: not words.is_finite(token), rest)
        if (
            rest
            and "," not in subject  # or the phrase may be a list that goes on
            and clauses.introduces(tokens[start])
            and self._unused(range(start, comma))
            and (words.QUALIFIERS | words.SPEECH | {"under", "for", "to"}).isdisjoint(phrase)
            and rest[0] not in words.PRONOUNS | words.RELATIVES | words.CONNECTIVES
            and not (clauses.introduces(rest[0]) or words.is_finite(rest[0]) or "," in rest[:3])
            and clauses.is_whole(rest[:-1])
        ):
            return comma + 1
        return start

    def _brackets(self, kept: list[int]) -> Iterator[range]:
        for first in kept:
            closing = {"(": ")", "--": "--"}.get(self._tokens[first])
            if closing is None or self._quoted[first]:
                continue
            span = range(first, self._next(closing, first + 1) + 1)
            inside = self._tokens[first + 1 : span.stop - 1]
            paired = span.stop < len(self._tokens) and (
                closing == ")" or self._tokens.count("--") == 2
            )
            unwanted = self._unused(span) or (closing == ")" and _CAPTIONS.issuperset(inside[:1]))
            if paired and unwanted and (words.SPEECH | words.QUALIFIERS).isdisjoint(inside):
                yield span

    def _asides(self, kept: list[int]) -> Iterator[list[int]]:
        """What stands between commas after a name: an age, a home, a title or a relative clause."""
        tokens = [self._tokens[place] for place in kept]
        commas = [
            i for i, place in enumerate(kept[:-2]) if tokens[i] == "," and not self._quoted[place]
        ]
        done = 0
        for number, first in enumerate(commas):
            lasts = commas[number + 1 : number + 5] if first > done else []
            for last in reversed(lasts):
                span = kept[first : last + 1]
                if self._unused(span) and _is_aside(tokens, first, last):
                    yield span
                    done = last
                    break

    def _tail(self, kept: list[int]) -> Iterator[list[int]]:
        """A last clause or phrase. A closing ", police said" stays."""
        tokens = [self._tokens[place] for place in kept]
        if tokens[-1] == "?":
            return
        end = self._attribution(kept, tokens)
        for first in range(1, end - 1):
            if kept[first + 1] in self._used or not self._unused(kept[first:end]):
                continue
            head, tail = tokens[:first], tokens[first:end]
            if (
                not self._quoted[kept[first]]
                and _opens_a_tail(head, tail, exactly=kept[first - 1] in self._used)
                and _CONTRAST.isdisjoint(tail)
                and not _names_a_speaker(tail)
                and clauses.is_whole(head)
                and not clauses.finishes(head, tail)
            ):
                yield kept[first:end]
                return

    def _attribution(self, kept: list[int], tokens: list[str]) -> int:
        """Where the sentence's own claim ends: before its speaker, or else its full stop."""
        end = len(tokens) - (tokens[-1] in STOPS)
        for i in range(max(0, end - _LONGEST_ATTRIBUTION), end - 1):
            part = tokens[i + 1 : end]
            part = part[: part.index(",")] if "," in part else part
            speaks = not words.SPEECH.isdisjoint(part[:1] + part[-2:]) or "told" in part
            opens = tokens[i] == "," and not self._quoted[kept[i]]
            if opens and speaks and part[0] not in _AFTER_A_COMMA - _APPOSITIVE:
                return i
        return end

    def _next(self, token: str, start: int) -> int:
        places = range(start, len(self._tokens))
        found = (i for i in places if self._tokens[i] == token and not self._quoted[i])
        return next(found, len(self._tokens))

    def _unused(self, span: Sequence[int]) -> bool:
        """Whether the draft lacks most of it."""
        return 2 * sum(place in self._used for place in span) < len(span)


def _is_aside(tokens: list[str], first: int, last: int) -> bool:
    """Whether the sentence goes on after the comma at `last` from where it was at `first`."""
    before, inside, after = tokens[:first], tokens[first + 1 : last], tokens[last + 1 :]
    if not inside or not before[-1].isalpha() or before[-1] in words.MONTHS:
        return False
    age = inside[0].isdigit() and len(inside[0]) < 3 and inside[1:2] in ([], [","])
    if age and len(inside) == 1 and after[0] in {"and", "after", "in", "on", "at", "to", "for"}:
        return True
    introduced = clauses.introduces(before[0]) and "," not in before
    titled = inside[0] in _APPOSITIVE and len(before) > 1 and "," not in inside
    titled &= not any(map(words.is_finite, before)) and before[-1] not in ("later", "ago")
    pairs = itertools.pairwise(inside)
    # In "Lee, 34, named last week, has died", the verb is not "named".
    resumes = any(a == "," and words.is_finite(b) for a, b in itertools.pairwise(after))
    return (
        (age or titled or inside[0] in _OPENS_AN_ASIDE)
        and not introduced
        and (after[0] in words.AUXILIARIES or (words.is_finite(after[0]) and not resumes))
        and inside[-1] not in words.SPEECH
        and not any(a == "," and (b == "and" or words.is_finite(b)) for a, b in pairs)
    )


def _names_a_speaker(tail: list[str]) -> bool:
    """Whether a word of speech in `tail` may tell whose claim the rest of the sentence is."""
    own = tail[0] == "and" or tail[1] in words.RELATIVES  # "..., who said that..."
    return not words.SPEECH.isdisjoint(tail[-2:] if own else tail)


def _opens_a_tail(head: list[str], tail: list[str], exactly: bool) -> bool:
    """Whether `tail` only adds to `head`. `exactly` tells if the draft ended there."""
    first, second = tail[:2]
    if first in (";", "--"):
        return first not in head and first not in tail[1:]
    if first == ",":
        listed = second in ("and", "a", "an") and ("," in head[-7:] or "and" in tail[2:8])
        participle = second.endswith("ing") and len(second) > 5 and second not in words.SPEECH
        return not listed and (second in _AFTER_A_COMMA or participle)
    superlative = any(each.endswith("iest") for each in head)
    if superlative or not _NEEDS_ITS_END.isdisjoint(head) or head[-1].endswith("ing"):
        return False
    dated = len(tail) < 4 and (
        (first == "on" and second in words.DAYS)
        or (first == "in" and (second in words.MONTHS or second.isdigit()))
        or (first in ("last", "this") and len(tail) == 2)
    )
    clause = first == "as" and second in ("he", "she", "they")
    joined = first == "and" and (
        second in words.AUXILIARIES or (exactly and words.is_finite(second))
    )
    ended = exactly and first in _MAY_OPEN_A_TAIL and not words.is_finite(head[-1])
    return first in _OPENS_AN_ADVERBIAL or dated or clause or joined or ended
