"""The extract of a news story that has the highest expected ROUGE."""

import itertools

import numpy as np
from numpy.typing import NDArray

from data_pipeline.coherence import Context
from data_pipeline.coherence.readable import quotable
from data_pipeline.content.chances import Chances
from data_pipeline.content.choice import Candidate, best_set, main_event
from data_pipeline.modeling.options import Options
from data_pipeline.structure import Prose
from data_pipeline.text import Text

_MOST_SENTENCES = 4  # every set is tried, and there are too many larger ones
_CANDIDATES = 10
_FEWEST_SENTENCES = 2
_OPENING = 5  # sentences
_STANDING_OUT = 2.5  # a sentence that is rated this many times the next is the main event


def most_sentences(text: Text) -> int:
    """How many a summary may have: about a third of a short text's."""
    return min(_MOST_SENTENCES, max(_FEWEST_SENTENCES, len(text.sentence_ends) // 3 + 1))


def shortlist(
    context: Context, chances: Chances, ratings: NDArray[np.floating], count: int
) -> tuple[list[int], int | None]:
    """The `count` best sentences with those they lean on, and the one with the main event."""
    usable = list(quotable(context, np.argsort(-ratings, kind="stable").tolist()))
    if len(usable) > 1 and ratings[usable[0]] > _STANDING_OUT * ratings[usable[1]]:
        lead: int | None = usable[0]
    else:
        near = {*usable[:count], *sorted(usable)[:_OPENING]}
        lead = main_event(chances.ratings(context.text), filter(context.stands_alone, near))
    found = dict.fromkeys([] if lead is None else [lead])
    for index in usable:
        chain = [index]
        while (earlier := context.antecedent(chain[-1])) is not None and len(chain) < 3:
            chain.append(earlier)
        if earlier is None and set(chain) <= set(usable):
            found |= dict.fromkeys(chain)
        if len(found) >= count:
            break
    return sorted(found or itertools.islice(usable, count)), lead


def best_extract(
    prose: Prose, chances: Chances, ratings: NDArray[np.floating], options: Options
) -> list[int]:
    """The best set among the sentences with the highest `ratings`."""
    if not prose.tokens:
        return []
    context = Context(prose)
    indexes, lead = shortlist(context, chances, ratings, max(_CANDIDATES, options.sentences))
    if options.sentences > _MOST_SENTENCES:
        return sorted(indexes, key=lambda index: (index != lead, -ratings[index]))[
            : options.sentences
        ]
    candidates = [
        Candidate(
            context.tokens(index),
            index,
            len(prose.quoted(index).split()),
            context.antecedent(index),
            index == lead or context.can_open(index),
        )
        for index in indexes
    ]
    most = options.sentences or most_sentences(prose)
    sizes = range(1 if options.word_limit else options.sentences or _FEWEST_SENTENCES, most + 1)
    best = best_set(chances, candidates, sizes, required=lead, word_limit=options.word_limit)
    return [indexes[place] for place in best]
