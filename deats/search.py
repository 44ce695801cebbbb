"""Decodes DEATS a word at a time. Each hypothesis has its own C^d, h^s_m and coverage."""

import functools
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.vocabulary import PAD, START, STOP, UNK, Vocabulary
from deats.beam import Hypothesis, beam_search, forbid_repeated_trigrams
from deats.decoding import Decoding
from deats.prose import ENDINGS

if TYPE_CHECKING:
    from deats.model import Article, Deats

_NUMBERS = frozenset(
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred "
    "hundreds thousand thousands million millions billion billions trillion dozen dozens".split()
)

_compiled = tf.function(jit_compile=True, autograph=False)


class State(NamedTuple):
    """What each hypothesis carries from one step to the next."""

    hidden: tf.Tensor  # [B, N, H], h^d
    total: tf.Tensor  # [B, N, H], the sum of h^d so far
    decoded: tf.Tensor  # [B, N, H], C^d
    secondary: tf.Tensor  # [B, N, H], h^s_m at the start of a stage, else zero
    coverage: tf.Tensor  # [B, N, S]


class Search:
    """The compiled beam search of one model."""

    def __init__(self, model: "Deats") -> None:
        self.model = model
        self._traced: dict[tuple[int, bool, bool], Any] = {}

    def __call__(self, source: NDArray[np.int32], decoding: Decoding) -> Hypothesis:
        """The best summary of each row of extended ids in `source` `[B, S]`."""
        key = decoding.beam_size, decoding.for_reader, self.model.covered
        if key not in self._traced:
            signature = [tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 1, 1, 0)]
            search = functools.partial(self._search, decoding.beam_size, decoding.for_reader)
            self._traced[key] = tf.function(
                lambda *given: search(*given), signature, autograph=False
            )
        lengths = [decoding.lengths(length) for length in np.count_nonzero(source, axis=1)]
        least, most = np.array(lengths, np.int32).T
        return self._traced[key](source, least, most, decoding.stage_length)

    def start(self, article: "Article", hypotheses: int) -> State:
        """The state before the first word. All hypotheses share the first stage's rereading."""
        hidden = article.encoding.final[:, None]
        zero = tf.zeros_like(hidden)
        coverage = tf.zeros_like(article.source, hidden.dtype)[:, None]
        decoded, secondary = self._reread(article, zero, tf.constant(0))
        state = State(hidden, zero, decoded, secondary, coverage)
        return State(*(tf.tile(part, [1, hypotheses, 1]) for part in state))

    def step(
        self, article: "Article", state: State, index: tf.Tensor, last: tf.Tensor, length: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        """P_w `[B, N, V + S]` of word `index` after the ids `last` `[B, N]`, with K = `length`."""
        model = self.model
        decoded, secondary = tf.cond(
            (index > 0) & (index % length == 0),
            lambda: self._reread(article, state.total, index),
            lambda: (state.decoded, state.secondary),
        )
        words = model.embed(last)
        flat = [tf.reshape(x, [-1, x.shape[-1]]) for x in (words, state.hidden, secondary)]
        hidden = model.advance(flat[0][:, None], *flat[1:])
        hidden = tf.reshape(hidden, [-1, last.shape[1], state.hidden.shape[-1]])
        query = hidden if model.settings.attention_query == "current" else state.hidden
        attention = model.attention(article.memory, query, state.coverage)
        prediction = model.predict_word(article, hidden, attention, words, decoded)
        coverage = state.coverage + attention if model.covered else state.coverage
        following = State(hidden, state.total + hidden, decoded, tf.zeros_like(secondary), coverage)
        return prediction.distribution(attention, article.source), following

    def _reread(self, article: "Article", total: tf.Tensor, count: tf.Tensor) -> tuple:
        stage = self.model.reread(article, total, count)
        return stage.decoded, stage.secondary

    def _search(
        self,
        size: int,
        for_reader: bool,
        source: tf.Tensor,
        least: tf.Tensor,
        most: tf.Tensor,
        stage_length: tf.Tensor,
    ) -> Hypothesis:
        article, vocabulary = self.model.read(source), self.model.vocabulary
        allowed = _allowed(source, vocabulary, for_reader)[:, None]
        endings = [i for i in vocabulary.encode(sorted(ENDINGS)) if i != UNK]

        @_compiled
        def next_token(
            index: tf.Tensor, tokens: tf.Tensor, state: State
        ) -> tuple[tf.Tensor, State]:
            last = tf.gather(tokens, index, axis=2)
            probabilities, state = self.step(article, state, index, last, stage_length)
            probabilities *= allowed
            if for_reader:
                may_end = tf.reduce_any(last[..., None] == tf.constant(endings, tf.int32), axis=2)
                other_words = tf.range(tf.shape(allowed)[2]) != STOP
                probabilities = tf.where(may_end[..., None] | other_words, probabilities, 0)
                probabilities = forbid_repeated_trigrams(probabilities, index, tokens)
            return probabilities, state

        state = _compiled(lambda: self.start(article, size))()
        return beam_search(next_token, state, size, least, most)


def _allowed(source: tf.Tensor, vocabulary: Vocabulary, for_reader: bool) -> tf.Tensor:
    """`[B, V + S]`, 1 for each word that may be written.

    A reader is never shown UNK, nor a name or a number that the article does not have.
    """
    free = np.ones(len(vocabulary), np.float32)
    if for_reader:
        free[:] = [not _is_specific(spelling) for spelling in vocabulary.spellings]
    free[[PAD, UNK, START, STOP]] = 0, not for_reader, 0, 1
    width = len(vocabulary) + tf.shape(source)[1]
    rows = tf.broadcast_to(tf.range(tf.shape(source)[0])[:, None], tf.shape(source))
    present = tf.scatter_nd(
        tf.stack([rows, source], 2),
        tf.cast(source != PAD, tf.float32),
        [tf.shape(source)[0], width],
    )
    return tf.maximum(tf.sign(present), tf.pad(free, [[0, tf.shape(source)[1]]]))


def _is_specific(spelling: str) -> bool:
    return spelling in _NUMBERS or any(each.isupper() or each.isdigit() for each in spelling)
