"""From texts to their abstracts: batching, the search, and prose."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, pad
from data_pipeline.documents import Summary
from data_pipeline.modeling.inputs import Texts, tokenized_groups
from data_pipeline.modeling.options import within
from data_pipeline.sampling import batches_in_turn
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP
from deats import prose
from deats.decoding.excerpts import Excerpt, excerpts
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search

_BATCH = 32
_THREADS = 2  # batches, since the operations of one are too small to keep two cores busy
_SORT_BUFFER = 8 * _BATCH
_OWN_SUMMARY = 30  # a reader is given a single sentence of at most this many tokens as it stands


class Decoded(NamedTuple):
    """A summary, with what the search was given and what it found."""

    summary: Summary
    excerpt: Excerpt
    tokens: list[str]  # none if the text was too short to be searched


def summarize(search: Search, texts: Texts, decoding: DecodingOptions) -> list[Summary]:
    return [decoded.summary for decoded in decode(search, texts, decoding)]


def decode(search: Search, texts: Texts, decoding: DecodingOptions) -> Iterator[Decoded]:
    vocabulary, window = search.model.vocabulary, search.model.settings.source_length
    for group in tokenized_groups(texts, _SORT_BUFFER, vocabulary):
        parts = excerpts(group, window, decoding.selector)
        sources = [part.text for part in parts]
        pending = [
            source
            for source, text in zip(sources, group, strict=True)
            if not _is_its_own_summary(text, decoding)
        ]
        hypotheses = _best_hypotheses(search, pending, decoding)
        for part, source in zip(parts, sources, strict=True):
            if source in hypotheses:
                sentences = prose.write(hypotheses[source], source, vocabulary, decoding.for_reader)
            else:
                sentences = [" ".join(part.whole.written(*b).split()) for b in part.whole.bounds]
            kept = within(sentences[: decoding.sentences or None], decoding.word_limit)
            summary = Summary(kept, len(source.tokens), len(part.whole.tokens))
            yield Decoded(summary, part, hypotheses.get(source, []))


def _is_its_own_summary(text: Text, decoding: DecodingOptions) -> bool:
    short = len(text.sentence_ends) == 1 and len(text.tokens) <= _OWN_SUMMARY
    return not text.tokens or (short and decoding.for_reader)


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
