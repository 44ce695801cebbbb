"""Decodes DEATS a word at a time. Each hypothesis has its own C^d, h^s_m and coverage."""

import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.compiling import compiled
from data_pipeline.vocabulary import PAD, START, STOP, UNK, Vocabulary
from deats.beam import Hypothesis, NextToken, beam_search, forbid_repeated_trigrams, offers
from deats.decoding import Decoding
from deats.layers import Prediction
from deats.prose import ENDINGS

if TYPE_CHECKING:
    from deats.model import Article, Deats

_NUMBERS = frozenset(
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred "
    "hundreds thousand thousands million millions billion billions trillion dozen dozens".split()
)

_SIGNATURE = [tf.TensorSpec([None] * rank, tf.int32) for rank in (2, 1, 1, 0)]
# Articles times weights. A smaller batch is searched sooner than XLA could compile the search.
_WORTH_COMPILING = 8_000_000


class State(NamedTuple):
    """What each hypothesis carries from one step to the next."""

    hidden: tf.Tensor  # [B, N, H], h^d
    total: tf.Tensor  # [B, N, H], the sum of h^d so far
    decoded: tf.Tensor  # [B, N, H], C^d
    secondary: tf.Tensor  # [B, N, H], h^s_m at the start of a stage, else zero
    coverage: tf.Tensor  # [B, N, S]


class Word(NamedTuple):
    """What Eq. 12 needs to give the next word's distribution."""

    prediction: Prediction
    attention: tf.Tensor  # [B, N, S]


class Search:
    """The compiled beam search of one model."""

    def __init__(self, model: "Deats") -> None:
        self.model = model
        self._traced: dict[tuple[int, bool, bool, bool], Any] = {}
        self._tracing = threading.Lock()

    def __call__(self, source: NDArray[np.int32], decoding: Decoding) -> Hypothesis:
        """The best summary of each row of extended ids in `source` `[B, S]`."""
        large = len(source) * self.model.count_params() > _WORTH_COMPILING
        key = decoding.beam_size, decoding.for_reader, self.model.covered, large
        with self._tracing:
            if key not in self._traced:
                search = functools.partial(self.graph, *key[:2], large=large)
                self._traced[key] = tf.function(
                    lambda *given: search(*given), autograph=False
                ).get_concrete_function(*_SIGNATURE)
        lengths = [decoding.lengths(length) for length in np.count_nonzero(source, axis=1)]
        least, most = np.array(lengths, np.int32).T
        return self._traced[key](*map(tf.constant, (source, least, most, decoding.stage_length)))

    def start(self, article: "Article", hypotheses: int) -> State:
        """The state before the first word. All hypotheses share the first stage's rereading."""
        hidden = article.encoding.final[:, None]
        zero = tf.zeros_like(hidden)
        coverage = tf.zeros_like(article.source, hidden.dtype)[:, None]
        state = self.open_stage(article, State(hidden, zero, zero, zero, coverage), tf.constant(0))
        return State(*(tf.tile(part, [1, hypotheses, 1]) for part in state))

    def open_stage(self, article: "Article", state: State, index: tf.Tensor) -> State:
        """`state` with the C^d and h^s_m of a stage that opens at word `index`."""
        stage = self.model.reread(article, state.total, index)
        return state._replace(decoded=stage.decoded, secondary=stage.secondary)

    def step(self, article: "Article", state: State, last: tf.Tensor) -> tuple[Word, State]:
        """What the model makes of the word after the ids `last` `[B, N]`."""
        model = self.model
        words = model.embed(last)
        flat = [tf.reshape(x, [-1, x.shape[-1]]) for x in (words, state.hidden, state.secondary)]
        hidden = model.advance(flat[0][:, None], *flat[1:])
        hidden = tf.reshape(hidden, [-1, last.shape[1], state.hidden.shape[-1]])
        query = hidden if model.settings.attention_query == "current" else state.hidden
        attention = model.attention(article.memory, query, state.coverage)
        prediction = model.predict_word(article, hidden, attention, words, state.decoded)
        return Word(prediction, attention), State(
            hidden,
            state.total + hidden,
            state.decoded,
            tf.zeros_like(state.secondary),
            state.coverage + attention if model.covered else state.coverage,
        )

    def graph(
        self,
        size: int,
        for_reader: bool,
        source: tf.Tensor,
        least: tf.Tensor,
        most: tf.Tensor,
        stage_length: tf.Tensor,
        large: bool = True,
    ) -> Hypothesis:
        """The search as TensorFlow operations. XLA compiles its steps for a `large` batch."""
        batch, vocabulary = self.model.read(source), self.model.vocabulary
        endings = [i for i in vocabulary.encode(sorted(ENDINGS)) if i != UNK]

        def offered(
            word: Word, source: tf.Tensor, allowed: tf.Tensor, index: tf.Tensor, tokens: tf.Tensor
        ) -> tuple[tf.Tensor, tf.Tensor]:
            probabilities = word.prediction.distribution(word.attention, source) * allowed
            if for_reader:
                last = tf.gather(tokens, [index], axis=2)
                may_end = tf.reduce_any(last == tf.constant(endings, tf.int32), 2, keepdims=True)
                other_words = tf.range(tf.shape(allowed)[2]) != STOP
                probabilities = tf.where(may_end | other_words, probabilities, 0)
                probabilities = forbid_repeated_trigrams(probabilities, index, tokens)
            return offers(probabilities, size)

        # Compiling the beam's bookkeeping too would take longer than it saves.
        parts: list[Callable] = [self.start, self.open_stage, self.step, offered]
        start, open_stage, step, choose = map(compiled, parts) if large else parts

        def decoder_for(rows: tf.Tensor) -> NextToken:
            article = self.model.some_of(batch, rows)
            allowed = _allowed(article.source, vocabulary, for_reader)[:, None]

            def next_token(index: tf.Tensor, tokens: tf.Tensor, state: State) -> tuple:
                opens = (index > 0) & (index % stage_length == 0)
                now = tf.cond(opens, lambda: open_stage(article, state, index), lambda: state)
                word, following = step(article, now, tf.gather(tokens, index, axis=2))
                return choose(word, article.source, allowed, index, tokens), following

            return next_token

        return beam_search(decoder_for, start(batch, size), size, least, most)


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
