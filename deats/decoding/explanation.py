"""What DEATS attended to, copied and reread while it wrote a summary."""

import dataclasses
from collections.abc import Callable

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.batches import SOURCE_STEP, TARGET_STEP, pad
from data_pipeline.documents import Summary
from data_pipeline.errors import UserError
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.excerpts import Excerpt
from data_pipeline.summarizing.reading import Texts
from data_pipeline.text import Text
from data_pipeline.vocabulary import STOP
from deats.decoding.options import DecodingOptions
from deats.decoding.search import Search
from deats.decoding.writer import DraftWriter
from deats.protocol import Decodable
from deats.settings import MAX_LENGTH


@dataclasses.dataclass(frozen=True, eq=False)
class Explanation:
    """How the model came to write T tokens about the S that it read.

    Attributes:
        summary: As `summarize` gives it.
        text: The whole text.
        positions: `[S]`, the places in `text.tokens` of the tokens that were read.
        tokens: `[T]`, the search's winner before it was made prose. T is 0 for a text that is
            empty or its own summary.
        attention: `[T, S]`, Eq. 7.
        generation: `[T]`, P_p of Eq. 11.
        copied: `[T]`, the share of each token's probability (Eq. 12) that came from pointing.
        importance: `[stages, S]`, α of Eq. 4. It has no rows without a secondary encoder.
        stage_length: K. Token t was written in stage `t // K`.
    """

    summary: Summary
    text: Text
    positions: list[int]
    tokens: list[str]
    attention: NDArray[np.float32]
    generation: NDArray[np.float32]
    copied: NDArray[np.float32]
    importance: NDArray[np.float32]
    stage_length: int

    @property
    def source_tokens(self) -> list[str]:
        """`[S]`, the tokens that were read."""
        return [self.text.tokens[position] for position in self.positions]


def explain(search: Search, texts: Texts, decoding: DecodingOptions) -> list[Explanation]:
    """Summarizes each text, and replays the winner of the search by teacher forcing."""
    if decoding.by_section:
        raise UserError("`by_section` cannot be explained: give the text of one section")
    if decoding.n_best:
        raise UserError("only the best summary is explained, so `n_best` is for `summarize` alone")
    model, ids = search.model, tf.TensorSpec([1, None], tf.int32)
    replay = tf.function(
        lambda source, target: model((source, target), stage_length=decoding.stage_length),
        [ids, ids],
        autograph=False,
    )
    writer = DraftWriter(search, decoding)
    results = pipeline.summarize(texts, decoding, model.vocabulary, writer=writer)
    return [_explained(each, model, replay, decoding.stage_length) for each in results]


def _explained(
    result: pipeline.Result, model: Decodable, replay: Callable, stage_length: int
) -> Explanation:
    excerpt = result.parts[0] if result.parts else Excerpt.opening(result.text, MAX_LENGTH)
    tokens = result.drafts[0].tokens if result.drafts else []
    read, vocabulary = excerpt.text.tokens, model.vocabulary
    extra = vocabulary.extend(read)
    source, target = vocabulary.encode(read, extra), vocabulary.encode(tokens, extra)
    # STOP keeps an empty source or summary from being all padding.
    output = replay(pad([source or [STOP]], SOURCE_STEP), pad([[*target, STOP]], TARGET_STEP))

    steps, length = len(target), len(source)
    stages = -(-steps // stage_length) if model.settings.secondary_encoder else 0
    attention = output.attention.numpy()[0, :steps, :length]
    generation = output.generation.numpy()[0, :steps]
    pointed = (1 - generation) * np.sum(attention, axis=1, where=np.equal.outer(target, source))
    probability = np.exp(output.log_probability.numpy()[0, :steps])
    return Explanation(
        result.summary,
        result.text,
        excerpt.positions,
        tokens,
        attention,
        generation,
        np.minimum(pointed / probability, 1),
        output.importance.numpy()[0, :stages, :length],
        stage_length,
    )
