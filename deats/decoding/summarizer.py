"""From texts to their abstracts: batching, the search, and prose."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, pad
from data_pipeline.coherence import Context
from data_pipeline.content.extracts import shortlist
from data_pipeline.content.news import news_chances
from data_pipeline.documents import Summary
from data_pipeline.modeling.inputs import Texts, is_unknown
from data_pipeline.modeling.sections import summaries
from data_pipeline.salience import document_share, salience
from data_pipeline.sampling import batches_in_turn
from data_pipeline.structure import Prose
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP, Vocabulary
from deats.decoding.composing import Plan, Sentence, composed, drafted, fitting, lengthened
from deats.decoding.excerpts import Excerpt, excerpts
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search

_BATCH = 32
_THREADS = 2  # batches, since the operations of one are too small to keep two cores busy
_OWN_SUMMARY = 30  # a reader is given a single sentence of at most this many tokens as it stands
_FOREIGN_SENTENCES = 3
_SHORTLIST = 7  # sentences of a story that DEATS drafts from
_SOURCE_PER_SUMMARY = 2.5  # tokens of a document that are rewritten, for each that is asked for
_LEAST_SOURCE = 100


class Decoded(NamedTuple):
    """A summary, with what the search was given and what it found."""

    summary: Summary
    excerpt: Excerpt
    tokens: list[str]  # none if the text was not searched


def summarize(search: Search, texts: Texts, decoding: DecodingOptions) -> list[Summary]:
    settings = search.model.settings
    count, each = decoding.passes(max(settings.target_length, settings.max_length))

    def abstracts(group: list[Text]) -> Iterator[Summary]:
        return (decoded.summary for decoded in decode(search, group, each, count))

    return list(summaries(abstracts, texts, decoding, search.model.vocabulary))


def decode(
    search: Search, texts: Sequence[Text], decoding: DecodingOptions, passes: int = 1
) -> Iterator[Decoded]:
    """Rewrites an excerpt of each text, with a search for each of `passes` parts of it."""
    vocabulary, window = search.model.vocabulary, search.model.settings.source_length
    plans, chosen = _planned(texts, decoding, window, passes)
    extracts = {text: _extract(text, vocabulary, decoding) for text in texts}
    parts = {x: chosen[x].divided(passes, window) if extracts[x] is None else [] for x in texts}
    found: dict[Text, list[list[str]]] = {text: [] for text in texts}
    for options, planned in ((decoding, False), (decoding.for_a_draft(), True)):
        wanted = [part for text in parts if (text in plans) == planned for part in parts[text]]
        hypotheses = _best_hypotheses(search, [part.text for part in wanted], options)
        for part, tokens in zip(wanted, hypotheses, strict=True):
            found[part.whole].append(tokens)
    for text in texts:
        sentences = extracts[text] or [
            sentence
            for part, tokens in zip(parts[text], found[text], strict=True)
            for sentence in drafted(tokens, part, vocabulary, decoding.for_reader)
        ]
        if decoding.finds_prose and parts[text]:
            sentences = composed(sentences, text, plans.get(text), vocabulary, decoding)
            if decoding.faithful and text not in plans:
                sentences = lengthened(sentences, chosen[text], vocabulary, decoding, passes)
        summary = _summary(sentences, chosen[text], plans.get(text), decoding)
        yield Decoded(summary, chosen[text], list(itertools.chain.from_iterable(found[text])))


def _planned(
    texts: Sequence[Text], decoding: DecodingOptions, window: int, passes: int
) -> tuple[dict[Text, Plan], dict[Text, Excerpt]]:
    """The plan of each text that has its content selected, and what DEATS reads of every text."""
    selects = decoding.content_selection and passes == 1
    plans, chosen = {}, {}
    for text, chances in news_chances(texts if selects else [], decoding.content, decoding).items():
        indexes, lead = shortlist(Context(text), chances, chances.ratings(text), _SHORTLIST)
        plans[text] = Plan(chances, lead)
        if decoding.selector is None:
            chosen[text] = Excerpt.of(text, indexes, window)
    enough = max(_LEAST_SOURCE, round(_SOURCE_PER_SUMMARY * decoding.min_length))
    rest = [text for text in texts if text not in chosen]
    others = excerpts(rest, passes * window, decoding.selector, passes * enough)
    return plans, chosen | dict(zip(rest, others, strict=True))


def _summary(
    sentences: list[Sentence], excerpt: Excerpt, plan: Plan | None, decoding: DecodingOptions
) -> Summary:
    """What is rated, or is not prose, counts as read."""
    text, prose = excerpt.whole, Prose.as_given(excerpt.whole)
    kept = fitting(sentences, decoding)
    read, size = len(excerpt.positions), len(prose.whole.tokens)
    if decoding.selector is None and plan:
        read = len(plan.chances.ngrams.tokens)
    elif decoding.selector is None and isinstance(text, Prose) and document_share(text):
        read = len(text.tokens)
    sources = tuple(tuple(map(prose.cited, sorted(x.sources))) for x in sentences[: len(kept)])
    return Summary(kept, size - len(text.tokens) + read, size, sources=sources)


def _extract(
    text: Text, vocabulary: Vocabulary, decoding: DecodingOptions
) -> list[Sentence] | None:
    """The text's own sentences, if it is too short to rewrite or in a script that is unknown."""
    bounds = text.bounds
    indexes = list(range(len(bounds)))
    if isinstance(text, Prose) and is_unknown(text, vocabulary) and not _is_latin(text):
        best = np.argsort(-salience(text), kind="stable").tolist()
        indexes = sorted(best[: decoding.sentences or _FOREIGN_SENTENCES])
    elif bounds and not (decoding.for_reader and bounds[1:] == [] and bounds[0][1] <= _OWN_SUMMARY):
        return None
    return [Sentence(" ".join(text.written(*bounds[i]).split()), (), [i]) for i in indexes]


def _is_latin(text: Text) -> bool:
    letters = list(filter(str.isalpha, "".join(text.tokens[:200])))
    return 2 * sum(letter < "\N{LATIN SMALL LETTER TURNED A}" for letter in letters) > len(letters)


def _best_hypotheses(
    search: Search, texts: Sequence[Text], decoding: DecodingOptions
) -> list[list[str]]:
    """The tokens of each text's best summary."""
    vocabulary = search.model.vocabulary

    def search_batch(indexes: NDArray[np.int64]) -> list[tuple[int, list[str]]]:
        batch = [texts[index] for index in indexes]
        extras = [vocabulary.extend(text.tokens) for text in batch]
        rows = list(map(vocabulary.encode, (text.tokens for text in batch), extras))
        best = search(_padded_to_bucket(rows), decoding).tokens.numpy().tolist()
        tables = (vocabulary.words + list(extra) for extra in extras)
        return [
            (index, [words[i] for i in ids if i not in (PAD, STOP)])
            for index, words, ids in zip(indexes, tables, best, strict=False)
        ]

    batches = batches_in_turn(np.array([len(text.tokens) for text in texts]), _BATCH)
    with ThreadPoolExecutor(_THREADS) as pool:
        found = dict(itertools.chain.from_iterable(pool.map(search_batch, batches)))
    return [found[index] for index in range(len(texts))]


def _padded_to_bucket(rows: list[list[int]]) -> NDArray[np.int32]:
    """Doubles the height and the width until the rows fit, since each shape is compiled anew."""

    def doubled(count: int) -> int:
        return 2 ** (count - 1).bit_length()

    steps = -(-max(map(len, rows)) // SOURCE_STEP)
    spare = rows[-1:] * (doubled(len(rows)) - len(rows))
    return pad(rows + spare, SOURCE_STEP * doubled(steps))
