"""What a document offers about each of its sentences."""

import itertools
import re

import numpy as np
from numpy.typing import NDArray

from data_pipeline.salience.centrality import Bags, terms
from data_pipeline.structure import Prose
from data_pipeline.structure.words import is_closed, word_share
from data_pipeline.text.sentences import is_cased

_DOCUMENT = "paper|article|report|study|work|document|review|proposal|memo|specification|manual"
# Each is sought in a sentence's tokens, with a space before and after each.
_CUES = {
    "purpose": rf" (?:this|the present) (?:{_DOCUMENT}|guide|talk|meeting) "
    r"| (?:purpose|aim|goal|objective)s? (?:of|is|was) ",
    "claim": r" (?:we|i|(?:the|this) \w+) (?:\w+ )?(?:(?:propose|present|introduce|describe|"
    r"recommend|conclude|decide|agree|develop)(?:s|d|ed)?) | (?:is|was) (?:recommended|decided) "
    r"| our (?:\w+ )?(?:recommendation|conclusion|decision)s? | in (?:conclusion|summary) ",
    "verdict": r"^ (?:\w+ , )?(?:(?:we|i|this \w+) (?:\w+ )?(?:recommend|conclude)s?|"
    r"it is recommended|our (?:\w+ )?recommendation|in conclusion|in summary) ",
    "finding": r" (?:we|results|experiments|findings|evaluation|analysis) (?:\w+ )?"
    r"(?:show|find|found|demonstrate|suggest|indicate)| (?:outperform|achiev|improve)",
    "agenda": r" (?:agenda|meeting|session|today|inquiry|topic|discuss\w*|talk about) ",
    "authors": " (?:we|our) ",
    "signpost": r" (?:section|chapter|table|figure|fig\.|appendix|equation|below|above|follows"
    r"|following|see) ",
    "citation": r" al\. | (?:19|20)\d\d[a-z]? [);] ",
    "example": r" for (?:example|instance) | e\.g\. ",
    "future": " future | plan to | would | could | might ",
    "anaphor": rf"^ (?:it|they|he|she|these|those|that|such|this(?! (?:{_DOCUMENT}) ))\b",
    "connective": "^ (?:but|however|thus|therefore|so|and|also|then|hence|finally|second|moreover"
    "|furthermore|instead|otherwise|similarly|note|if|in addition) ",
    "question": r" \? ",
    "quotation": ' " ',
    "formula": " [=<>{}|_∈] ",
}
_SECTIONS = {
    "in_summary": r"abstract|summary|conclu|recommend|key (?:findings|points)|decision|tl;dr",
    "in_introduction": "introduction|overview|motivation|purpose",
    "in_background": "related|previous|prior|background|appendix|history|licen[cs]e",
}
_CHATTER = frozenset(
    "i you it that this they so well yeah okay just like really think know mean 's n't do what "
    "there thing something sort kind maybe oh but me my your".split()
)
_OPENING = 20  # sentences


def features(prose: Prose) -> dict[str, NDArray[np.float64]]:
    """Each feature's value `[n]` for the n sentences."""
    sentences, count = prose.sentences, len(prose.places)
    index, lengths = np.arange(count), np.diff([0, *prose.sentence_ends])
    sections = np.array([place.section for place in prose.places])
    in_section = index - np.searchsorted(sections, sections)
    found: dict[str, NDArray] = {
        "opening": 1 / (1 + index / 5),
        "earliness": 1 - index / count,
        "ending": 1 / (1 + index[::-1] / 5),
        "opens_section": 1 / (1 + in_section),
    }
    for name, pattern in _SECTIONS.items():
        headings = {place.heading for place in prose.places}
        named = {heading for heading in headings if re.search(pattern, heading, re.IGNORECASE)}
        found[name] = np.array([place.heading in named for place in prose.places])
    found["opens_summary"] = found["in_summary"] / (1 + in_section / 2)

    spaced = [f" {' '.join(sentence)} " for sentence in sentences]
    for name, pattern in _CUES.items():
        found[name] = np.fromiter(map(bool, map(re.compile(pattern).search, spaced)), bool, count)

    stems = list(map(terms, sentences))
    words, pairs = Bags(stems), Bags([list(itertools.pairwise(each)) for each in stems])
    framing = (index < _OPENING) | (found["in_summary"] + found["purpose"] + found["claim"] > 0)
    titles = terms(re.findall(r"\w+", " ".join({p.heading.lower() for p in prose.places})))
    padded = lengths + 10  # a density should not favour a sentence of two words
    written = [prose.written(*bounds) for bounds in prose.bounds]
    found |= {
        "centrality": _standardized(words.centrality()),
        "centrality_in_frame": _standardized(words.centrality(framing)),
        "recurring_words": _standardized(words.recurrence() / padded),
        "recurring_pairs": _standardized(pairs.recurrence() / padded),
        "heading_words": _standardized(words.shared(titles) / padded),
        "terms": np.log1p(words.sizes),
        "length": np.log(lengths),
        "over_long": np.maximum(0, np.log(lengths / 40)),
        "chatter": np.array([sum(map(_CHATTER.__contains__, each)) for each in sentences])
        / lengths,
        "symbols": np.array([max(0, 0.8 - word_share(each)) for each in written]),
        "unfinished": np.array([not is_closed(each) for each in written]),
        "headless": np.array([each[0].islower() for each in written]) & is_cased(prose.source),
        "size": np.full(count, np.log(count)),
        "bias": np.ones(count),
    }
    return {name: values.astype(np.float64) for name, values in found.items()}


def _standardized(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.clip((values - values.mean()) / (values.std() + 1e-9), -3, 3)
