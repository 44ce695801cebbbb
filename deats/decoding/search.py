"""Decodes DEATS a word at a time. Each hypothesis has its own C^d, h^s_m and coverage."""

import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.modeling.compiling import compiled
from data_pipeline.modeling.precision import at_precision, warn_without_unit
from data_pipeline.vocabulary import RESERVED, START, Vocabulary
from deats.decoding.beam import Hypotheses, NextToken, beam_search, top_candidates
from deats.decoding.constraints import Constraints, allowed_words
from deats.decoding.options import DecodingOptions
from deats.layers import Prediction, Shortlist
from deats.layers.attention import next_coverage
from deats.protocol import Decodable
from deats.tensors import Article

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
    before: tf.Tensor  # [B, N, 1], the id that was fed at the last step


class Word(NamedTuple):
    """What Eq. 12 needs to give the next word's distribution."""

    prediction: Prediction
    attention: tf.Tensor  # [B, N, S]


class Search:
    """The compiled beam search of one model."""

    def __init__(self, model: Decodable) -> None:
        self.model = model
        self._traced: dict[tuple, Any] = {}
        self._tracing = threading.Lock()

    def __call__(self, source: NDArray[np.int32], decoding: DecodingOptions) -> Hypotheses:
        """The best summaries of each row of extended ids in `source` `[B, S]`."""
        large = len(source) * self.model.count_params() > _WORTH_COMPILING
        key = decoding.graph_key, self.model.covered, large
        with self._tracing:
            if key not in self._traced:
                warn_without_unit(decoding.precision)
                search = functools.partial(self.graph, decoding, large=large)
                with at_precision(decoding.precision):
                    self._traced[key] = tf.function(
                        lambda *given: search(*given), autograph=False
                    ).get_concrete_function(*_SIGNATURE)
        lengths = [decoding.lengths(length) for length in np.count_nonzero(source, axis=1)]
        minimum, maximum = np.array(lengths, np.int32).T
        return self._traced[key](
            *map(tf.constant, (source, minimum, maximum, decoding.stage_length))
        )

    def start(self, article: Article, hypotheses: int) -> State:
        """The state before the first word. All hypotheses share the first stage's rereading."""
        hidden = article.encoding.final[:, None]
        zero = tf.zeros_like(hidden)
        coverage = tf.zeros_like(article.source, hidden.dtype)[:, None]
        state = State(hidden, zero, zero, zero, coverage, tf.fill([tf.shape(zero)[0], 1, 1], START))
        state = self.open_stage(article, state, tf.constant(0))
        return State(*(tf.tile(part, [1, hypotheses, 1]) for part in state))

    def open_stage(self, article: Article, state: State, index: tf.Tensor) -> State:
        """`state` with the C^d and h^s_m of a stage that opens at word `index`."""
        stage = self.model.reread(article, state.total, index)
        return state._replace(decoded=stage.decoded, secondary=stage.secondary)

    def step(
        self, article: Article, state: State, last: tf.Tensor, shortlist: Shortlist | None = None
    ) -> tuple[Word, State]:
        """What the model makes of the word after the ids `last` `[B, N]`."""
        model = self.model
        words = model.feed(article, last, state.before[..., 0])
        flat = [tf.reshape(x, [-1, x.shape[-1]]) for x in (words, state.hidden, state.secondary)]
        hidden = model.advance(flat[0][:, None], *flat[1:])
        hidden = tf.reshape(hidden, [-1, last.shape[1], state.hidden.shape[-1]])
        query = hidden if model.settings.attention_query == "current" else state.hidden
        attention = model.attention(article.memory, query, state.coverage)
        part = {"shortlist": shortlist} if shortlist else {}
        prediction = model.predict_word(article, hidden, attention, words, state.decoded, **part)
        return Word(prediction, attention), State(
            hidden,
            state.total + hidden,
            state.decoded,
            tf.zeros_like(state.secondary),
            next_coverage(state.coverage, attention) if model.covered else state.coverage,
            last[..., None],
        )

    def graph(
        self,
        decoding: DecodingOptions,
        source: tf.Tensor,
        minimum: tf.Tensor,
        maximum: tf.Tensor,
        stage_length: tf.Tensor,
        large: bool = True,
    ) -> Hypotheses:
        """The search as TensorFlow operations. XLA compiles its steps for a `large` batch."""
        batch, vocabulary = self.model.read(source), self.model.vocabulary
        size = decoding.beam_size
        # The rules name words by their ids, which only the commonest keep in a shortlist.
        listed = Vocabulary(vocabulary.spellings[len(RESERVED) : decoding.shortlist or None])

        def candidates(
            word: Word, source: tf.Tensor, allowed: tf.Tensor, index: tf.Tensor, tokens: tf.Tensor
        ) -> tuple[tf.Tensor, tf.Tensor]:
            probabilities = word.prediction.distribution(word.attention, source, allowed)
            constraints = Constraints(listed, index, tokens)
            return top_candidates(constraints.apply(probabilities, source, decoding), size)

        # Compiling the beam's bookkeeping too would take longer than it saves.
        parts: list[Callable] = [self.start, self.open_stage, self.step, candidates]
        start, open_stage, step, choose = map(compiled, parts) if large else parts

        def decoder_for(rows: tf.Tensor) -> NextToken:
            article = self.model.gather(batch, rows)
            source = article.source
            allowed = allowed_words(source, vocabulary, decoding.for_reader)
            if shortlist := self.model.shortlist(decoding.shortlist, source):
                words = shortlist.words(tf.shape(source)[1])
                source, allowed = shortlist.places(source), tf.gather(allowed, words, batch_dims=1)

            def next_token(index: tf.Tensor, tokens: tf.Tensor, state: State) -> tuple:
                opens = (index > 0) & (index % stage_length == 0)
                now = tf.cond(opens, lambda: open_stage(article, state, index), lambda: state)
                word, following = step(article, now, tf.gather(tokens, index, axis=2), shortlist)
                if not shortlist:
                    return choose(word, source, allowed[:, None], index, tokens), following
                best, at = choose(word, source, allowed[:, None], index, shortlist.places(tokens))
                return (best, tf.gather(words, at, batch_dims=1)), following

            return next_token

        ranking = max(1, decoding.n_best), decoding.length_penalty
        return beam_search(decoder_for, start(batch, size), size, minimum, maximum, *ranking)
