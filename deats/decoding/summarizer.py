"""From texts to their abstracts: batching, the search, and prose."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, pad
from data_pipeline.documents import Summary
from data_pipeline.modeling.inputs import Texts, is_unknown
from data_pipeline.modeling.options import within
from data_pipeline.modeling.sections import summaries
from data_pipeline.salience import document_share, salience
from data_pipeline.sampling import batches_in_turn
from data_pipeline.structure import Prose
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP, Vocabulary
from deats import prose
from deats.decoding.excerpts import Excerpt, excerpts
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search

_BATCH = 32
_THREADS = 2  # batches, since the operations of one are too small to keep two cores busy
_OWN_SUMMARY = 30  # a reader is given a single sentence of at most this many tokens as it stands
_FOREIGN_SENTENCES = 3
_FEWEST_WORDS = 4  # of a sentence, if a summary has any that long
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
    enough = max(_LEAST_SOURCE, round(_SOURCE_PER_SUMMARY * decoding.min_length))
    chosen = excerpts(texts, passes * window, decoding.selector, passes * enough)
    extracts = [_extract(text, vocabulary, decoding) for text in texts]
    sources = [
        [part.text for part in excerpt.divided(passes, window)] if extract is None else []
        for excerpt, extract in zip(chosen, extracts, strict=True)
    ]
    found = _best_hypotheses(search, list(itertools.chain.from_iterable(sources)), decoding)
    for excerpt, extract, parts in zip(chosen, extracts, sources, strict=True):
        sentences = extract or [
            sentence
            for part in parts
            for sentence in prose.write(found[part], part, vocabulary, decoding.for_reader)
        ]
        if decoding.finds_prose and not extract:
            whole = [each for each in sentences if len(each.split()) >= _FEWEST_WORDS]
            sentences = list(dict.fromkeys(whole or sentences))
        kept = within(sentences[: decoding.sentences or None], decoding.word_limit)
        summary = Summary(kept, *_tokens_read(excerpt, decoding))
        yield Decoded(summary, excerpt, [token for part in parts for token in found[part]])


def _tokens_read(excerpt: Excerpt, decoding: DecodingOptions) -> tuple[int, int]:
    """How many were read, and how many there are. What is rated or is not prose counts as read."""
    text = excerpt.whole
    size = len(Prose.as_given(text).whole.tokens)
    if isinstance(text, Prose) and decoding.selector is None and document_share(text):
        return size, size
    return size - len(text.tokens) + len(excerpt.positions), size


def _extract(text: Text, vocabulary: Vocabulary, decoding: DecodingOptions) -> list[str] | None:
    """The text's own sentences, if it is too short to rewrite or in a script that is unknown."""
    bounds = text.bounds
    if isinstance(text, Prose) and is_unknown(text, vocabulary) and not _is_latin(text):
        best = np.argsort(-salience(text), kind="stable")
        bounds = [bounds[i] for i in sorted(best[: decoding.sentences or _FOREIGN_SENTENCES])]
    elif bounds and not (decoding.for_reader and bounds[1:] == [] and bounds[0][1] <= _OWN_SUMMARY):
        return None
    return [" ".join(text.written(*each).split()) for each in bounds]


def _is_latin(text: Text) -> bool:
    letters = list(filter(str.isalpha, "".join(text.tokens[:200])))
    return 2 * sum(letter < "\N{LATIN SMALL LETTER TURNED A}" for letter in letters) > len(letters)


def _best_hypotheses(
    search: Search, texts: Sequence[Text], decoding: DecodingOptions
) -> dict[Text, list[str]]:
    """The tokens of each text's best summary."""
    vocabulary = search.model.vocabulary

    def search_batch(indexes: NDArray[np.int64]) -> list[tuple[Text, list[str]]]:
        batch = [texts[index] for index in indexes]
        extras = [vocabulary.extend(text.tokens) for text in batch]
        rows = list(map(vocabulary.encode, (text.tokens for text in batch), extras))
        best = search(_padded_to_bucket(rows), decoding).tokens.numpy().tolist()
        tables = (vocabulary.words + list(extra) for extra in extras)
        return [
            (text, [words[i] for i in ids if i not in (PAD, STOP)])
            for text, words, ids in zip(batch, tables, best, strict=False)
        ]

    batches = batches_in_turn(np.array([len(text.tokens) for text in texts]), _BATCH)
    with ThreadPoolExecutor(_THREADS) as pool:
        return dict(itertools.chain.from_iterable(pool.map(search_batch, batches)))


def _padded_to_bucket(rows: list[list[int]]) -> NDArray[np.int32]:
    """Doubles the height and the width until the rows fit, since each shape is compiled anew."""

    def doubled(count: int) -> int:
        return 2 ** (count - 1).bit_length()

    steps = -(-max(map(len, rows)) // SOURCE_STEP)
    spare = rows[-1:] * (doubled(len(rows)) - len(rows))
    return pad(rows + spare, SOURCE_STEP * doubled(steps))
