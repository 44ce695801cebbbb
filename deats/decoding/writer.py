"""DEATS as the pipeline's writer: batching, the search, and prose."""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, pad
from data_pipeline.sampling import batches_in_turn
from data_pipeline.summarizing.protocols import Draft
from data_pipeline.text import Text
from data_pipeline.vocabulary import PAD, STOP
from deats import prose
from deats.decoding.beam import IMPOSSIBLE
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search

_BATCH = 32
_THREADS = 2  # batches, since the operations of one are too small to keep two cores busy


class DraftWriter:
    """Writes drafts with a model's `search`, under one set of options."""

    def __init__(self, search: Search, decoding: DecodingOptions) -> None:
        self._search, self._decoding = search, decoding.for_each_search()
        self.vocabulary, self.window = search.model.vocabulary, search.model.settings.source_length

    def write(self, excerpts: Sequence[Text]) -> list[list[Draft]]:
        batches = batches_in_turn(np.array([len(text.tokens) for text in excerpts]), _BATCH)
        with ThreadPoolExecutor(_THREADS) as pool:
            written = pool.map(self._write_batch, ([excerpts[i] for i in x] for x in batches))
            found = dict(zip(itertools.chain(*batches), itertools.chain(*written), strict=True))
        return [found[index] for index in range(len(excerpts))]

    def _write_batch(self, excerpts: Sequence[Text]) -> list[list[Draft]]:
        vocabulary, tidy = self.vocabulary, self._decoding.for_reader
        extras = [vocabulary.extend(text.tokens) for text in excerpts]
        rows = list(map(vocabulary.encode, (text.tokens for text in excerpts), extras))
        best = self._search(_padded_to_bucket(rows), self._decoding)
        all_ids, all_scores = best.tokens.numpy().tolist(), best.scores.numpy().tolist()
        found = []
        for text, extra, own_ids, scores in zip(
            excerpts, extras, all_ids, all_scores, strict=False
        ):
            words, drafts = vocabulary.words + list(extra), list[Draft]()
            for ids, score in zip(own_ids, scores, strict=True):
                if score > IMPOSSIBLE or not drafts:
                    tokens = [words[each] for each in ids if each not in (PAD, STOP)]
                    sentences = list(prose.sentences(tokens, text, vocabulary, tidy))
                    drafts.append(Draft(tokens, score, sentences))
            found.append(drafts)
        return found

    def copier(self, text: Text) -> prose.Copier:
        return prose.Copier(text, self.vocabulary)


def _padded_to_bucket(rows: list[list[int]]) -> NDArray[np.int32]:
    """Doubles the height and the width until the rows fit, since each shape is compiled anew."""

    def doubled(count: int) -> int:
        return 2 ** (count - 1).bit_length()

    steps = -(-max(map(len, rows)) // SOURCE_STEP)
    spare = rows[-1:] * (doubled(len(rows)) - len(rows))
    return pad(rows + spare, SOURCE_STEP * doubled(steps))
