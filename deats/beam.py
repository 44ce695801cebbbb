"""Beam search over many articles at once, for any next-token function."""

from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from data_pipeline.vocabulary import PAD, START, STOP

# From the step, the tokens so far `[B, N, L]` and a state whose tensors are `[B, N, ...]`, to the
# next token's probabilities `[B, N, W]` and the new state. The tokens begin with `START`.
NextToken = Callable[[tf.Tensor, tf.Tensor, Any], tuple[tf.Tensor, Any]]

_IMPOSSIBLE = -1e9
_WIDTH_STEP = 128


class Hypothesis(NamedTuple):
    """The best summary of each article. It ends with `STOP` unless no hypothesis ever did."""

    tokens: tf.Tensor  # [B, L], padded with PAD
    score: tf.Tensor  # [B], its mean log-probability


class _Beam(NamedTuple):
    step: tf.Tensor
    tokens: tf.Tensor  # [B, N, 1 + L], the live hypotheses, best first
    scores: tf.Tensor  # [B, N], their log-probabilities
    state: Any
    best: Hypothesis
    endings: tf.Tensor  # [B], how many hypotheses have ended
    searching: tf.Tensor  # [B]


def beam_search(
    next_token: NextToken, state: Any, size: int, least: tf.Tensor, most: tf.Tensor
) -> Hypothesis:
    """Searches as See et al. do, and ranks the finished hypotheses by mean log-probability.

    An article's search ends when `size` hypotheses have, whatever its batch mates do.

    Args:
        least, most: `[B]`, bounds on each summary's tokens, not counting `STOP`.
    """
    # A compiled `next_token` should see few widths.
    batch, width = tf.shape(most)[0], (tf.reduce_max(most) // _WIDTH_STEP + 1) * _WIDTH_STEP

    def advance(beam: _Beam) -> tuple[_Beam]:
        step = beam.step
        probabilities, state = next_token(step, beam.tokens, beam.state)
        # Each parent offers one more than the beam holds, since one of them may be STOP.
        offered, words = tf.math.top_k(probabilities, size + 1)
        scores = beam.scores[..., None] + tf.maximum(tf.math.log(offered), _IMPOSSIBLE)
        scores, words = tf.reshape(scores, [batch, -1]), tf.reshape(words, [batch, -1])
        live_scores, live = tf.math.top_k(tf.where(words == STOP, 3 * _IMPOSSIBLE, scores), size)

        # A STOP counts if it ranks above the last hypothesis that goes on.
        ends = (words == STOP) & (scores > tf.maximum(live_scores[:, -1:], _IMPOSSIBLE / 2))
        ends &= (beam.searching & (step >= least))[:, None]
        means = tf.where(ends, scores / tf.cast(step + 1, scores.dtype), _IMPOSSIBLE)
        parent = tf.argmax(means, axis=1, output_type=tf.int32) // (size + 1)
        ended = _append(tf.gather(beam.tokens, parent, batch_dims=1), step, STOP)
        best = _better(beam.best, Hypothesis(ended[:, 1:], tf.reduce_max(means, axis=1)))
        endings = beam.endings + tf.reduce_sum(tf.cast(ends, tf.int32), axis=1)

        out_of_room = (step >= most) | (live_scores[:, 0] < _IMPOSSIBLE / 2)
        unfinished = beam.scores[:, 0] / tf.cast(tf.maximum(step, 1), scores.dtype)
        needed = beam.searching & out_of_room & (endings == 0)
        fallback = Hypothesis(beam.tokens[:, 0, 1:], tf.where(needed, unfinished, _IMPOSSIBLE))

        def of_parents(tensor: tf.Tensor) -> tf.Tensor:
            return tf.gather(tensor, live // (size + 1), batch_dims=1)

        chosen = tf.gather(words, live, batch_dims=1)[..., None]
        advanced = _Beam(
            step + 1,
            _append(of_parents(beam.tokens), step, chosen),
            live_scores,
            tf.nest.map_structure(of_parents, state),
            _better(best, fallback),
            endings,
            beam.searching & ~out_of_room & (endings < size),
        )
        return (
            tf.nest.map_structure(lambda x, was: tf.ensure_shape(x, was.shape), advanced, beam),
        )

    start = _Beam(
        step=tf.constant(0),
        tokens=_append(tf.fill([batch, size, 1 + width], PAD), -1, START),
        scores=tf.one_hot(tf.zeros_like(most), size, 0.0, _IMPOSSIBLE),  # one live, not N copies
        state=state,
        best=Hypothesis(tf.fill([batch, width], PAD), tf.fill([batch], _IMPOSSIBLE)),
        endings=tf.zeros_like(most),
        searching=most >= 0,
    )
    (end,) = tf.while_loop(lambda beam: tf.reduce_any(beam.searching), advance, (start,))
    return end.best


def forbid_repeated_trigrams(
    probabilities: tf.Tensor, step: tf.Tensor, tokens: tf.Tensor
) -> tf.Tensor:
    """Zeroes each word that has already followed a hypothesis's last two."""
    before, last = (tf.gather(tokens, [tf.maximum(i, 0)], axis=2) for i in (step - 1, step))
    repeats = (tokens[..., :-2] == before) & (tokens[..., 1:-1] == last)  # [B, N, L - 2]
    ceilings = 1 - tf.cast(repeats, probabilities.dtype)
    batch, size, width = tf.unstack(tf.shape(probabilities))
    places = tf.reshape(tf.range(batch * size) * width, [batch, size, 1]) + tokens[..., 2:]
    flat = tf.tensor_scatter_nd_min(tf.reshape(probabilities, [-1]), places[..., None], ceilings)
    return tf.reshape(flat, tf.shape(probabilities))


def _append(tokens: tf.Tensor, step: tf.Tensor, word: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.range(tf.shape(tokens)[-1]) == step + 1, word, tokens)


def _better(one: Hypothesis, other: Hypothesis) -> Hypothesis:
    wins = other.score > one.score
    return Hypothesis(
        tf.where(wins[:, None], other.tokens, one.tokens), tf.maximum(one.score, other.score)
    )
