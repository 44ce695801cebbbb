"""Beam search over many articles at once, for any next-token function."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from data_pipeline.vocabulary import PAD, START, STOP

# From the step, the tokens so far `[B, N, L]` and a state whose tensors are `[B, N, ...]`, to the
# `top_candidates` of each hypothesis and the new state. The tokens begin with `START`.
NextToken = Callable[[tf.Tensor, tf.Tensor, Any], tuple[tuple[tf.Tensor, tf.Tensor], Any]]

IMPOSSIBLE = -1e9
_WIDTH_STEP = 128  # so that a compiled search sees few lengths of summary
_FEWEST_ROWS = 8  # a smaller batch saves less than its compiling costs
_BLOCK = 50


class Hypotheses(NamedTuple):
    """The M best summaries of each article, best first. They end with `STOP` unless none did."""

    tokens: tf.Tensor  # [B, M, L], padded with PAD
    scores: tf.Tensor  # [B, M]; `IMPOSSIBLE` or less where the search found fewer than M


class _Beam(NamedTuple):
    tokens: tf.Tensor  # [B, N, 1 + L], the live hypotheses, best first
    scores: tf.Tensor  # [B, N], their log-probabilities
    state: Any
    best: Hypotheses
    endings: tf.Tensor  # [B], how many hypotheses have ended
    searching: tf.Tensor  # [B]
    minimum: tf.Tensor  # [B]
    maximum: tf.Tensor  # [B]


def beam_search(
    decoder_for: Callable[[tf.Tensor], NextToken],
    state: Any,
    size: int,
    minimum: tf.Tensor,
    maximum: tf.Tensor,
    n_best: int = 1,
    length_penalty: float = 1.0,
) -> Hypotheses:
    """Searches as See et al. do, who rank the finished hypotheses by mean log-probability.

    An article's search ends when `size` hypotheses have, whatever its batch mates do. Once three
    quarters of a large batch have ended, the rest go on without them.

    Args:
        decoder_for: Gives the next-token function of the articles at some rows of the batch.
        minimum, maximum: `[B]`, bounds on each summary's tokens, not counting `STOP`.
        n_best: M, at most `size`.
        length_penalty: A score is a log-probability divided by this power of the length.
    """

    def go_on(count: tf.Tensor, step: tf.Tensor, whole: _Beam) -> tuple:
        rows = tf.math.top_k(tf.cast(whole.searching, tf.int32), count).indices
        advance = functools.partial(_advance, decoder_for(rows), length_penalty)
        left = tf.where(count // 4 < _FEWEST_ROWS, 0, count // 4)
        step, part = tf.while_loop(
            lambda _, beam: tf.reduce_sum(tf.cast(beam.searching, tf.int32)) > left,
            lambda step, beam: (step + 1, _shaped_like(advance(step, beam), beam)),
            (step, tf.nest.map_structure(lambda x: tf.gather(x, rows), whole)),
        )
        merged = tf.nest.map_structure(
            lambda old, new: tf.tensor_scatter_nd_update(old, rows[:, None], new), whole, part
        )
        return left, step, _shaped_like(merged, whole)

    batch, width = tf.shape(maximum)[0], (tf.reduce_max(maximum) // _WIDTH_STEP + 1) * _WIDTH_STEP
    start = _Beam(
        tokens=_append(tf.fill([batch, size, 1 + width], PAD), -1, START),
        scores=tf.one_hot(tf.zeros_like(maximum), size, 0.0, IMPOSSIBLE),  # one live, not N copies
        state=state,
        best=Hypotheses(tf.fill([batch, n_best, width], PAD), tf.fill([batch, n_best], IMPOSSIBLE)),
        endings=tf.zeros_like(maximum),
        searching=maximum >= 0,
        minimum=minimum,
        maximum=maximum,
    )
    *_, end = tf.while_loop(lambda *now: tf.reduce_any(now[2].searching), go_on, (batch, 0, start))
    return end.best


def _advance(next_token: NextToken, length_penalty: float, step: tf.Tensor, beam: _Beam) -> _Beam:
    def penalized(scores: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return scores / tf.cast(tf.maximum(length, 1), scores.dtype) ** length_penalty

    batch, size = tf.shape(beam.scores)[0], beam.scores.shape[1]
    (probabilities, words), state = next_token(step, beam.tokens, beam.state)
    scores = beam.scores[..., None] + tf.maximum(tf.math.log(probabilities), IMPOSSIBLE)
    scores, words = tf.reshape(scores, [batch, -1]), tf.reshape(words, [batch, -1])
    live_scores, live = tf.math.top_k(tf.where(words == STOP, 3 * IMPOSSIBLE, scores), size)

    # A STOP counts if it ranks above the last hypothesis that goes on.
    ends = (words == STOP) & (scores > tf.maximum(live_scores[:, -1:], IMPOSSIBLE / 2))
    ends &= (beam.searching & (step >= beam.minimum))[:, None]
    ended = tf.reshape(
        tf.where(ends, penalized(scores, step + 1), IMPOSSIBLE), [batch, size, size + 1]
    )
    stopped = _append(beam.tokens, step, STOP)[..., 1:]
    best = _best_of(beam.best, Hypotheses(stopped, tf.reduce_max(ended, axis=2)))
    endings = beam.endings + tf.reduce_sum(tf.cast(ends, tf.int32), axis=1)

    out_of_room = (step >= beam.maximum) | (live_scores[:, 0] < IMPOSSIBLE / 2)
    needed = (beam.searching & out_of_room & (endings == 0))[:, None] & (
        beam.scores > IMPOSSIBLE / 2
    )
    unfinished = tf.where(needed, penalized(beam.scores, step), IMPOSSIBLE)

    def of_parents(tensor: tf.Tensor) -> tf.Tensor:
        return tf.gather(tensor, live // (size + 1), batch_dims=1)

    chosen = tf.gather(words, live, batch_dims=1)[..., None]
    return beam._replace(
        tokens=_append(of_parents(beam.tokens), step, chosen),
        scores=live_scores,
        state=tf.nest.map_structure(of_parents, state),
        best=_best_of(best, Hypotheses(beam.tokens[..., 1:], unfinished)),
        endings=endings,
        searching=beam.searching & ~out_of_room & (endings < size),
    )


def top_candidates(probabilities: tf.Tensor, size: int) -> tuple[tf.Tensor, tf.Tensor]:
    """The N + 1 largest of `probabilities` `[B, N, W]`, and their words. One of them may be STOP.

    They lie in the N + 1 blocks with the largest maxima, so only those are sorted, which on a CPU
    is several times faster than `top_k` of all.
    """
    batch, width, count = tf.shape(probabilities)[0], tf.shape(probabilities)[2], size + 1
    blocks = tf.maximum(-(-width // _BLOCK), count)
    padded = tf.pad(probabilities, [[0, 0], [0, 0], [0, blocks * _BLOCK - width]])
    by_block = tf.reshape(padded, [batch, size, blocks, _BLOCK])
    best = tf.math.top_k(tf.reduce_max(by_block, axis=3), count).indices
    shortlist = tf.reshape(tf.gather(by_block, best, batch_dims=2), [batch, size, count * _BLOCK])
    values, places = tf.math.top_k(shortlist, count)
    words = tf.gather(best, places // _BLOCK, batch_dims=2) * _BLOCK + places % _BLOCK
    return values, tf.minimum(words, width - 1)


def _append(tokens: tf.Tensor, step: tf.Tensor, word: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.range(tf.shape(tokens)[-1]) == step + 1, word, tokens)


def _best_of(kept: Hypotheses, new: Hypotheses) -> Hypotheses:
    """As many as were `kept`, which win a tie."""
    tokens, scores = (tf.concat(both, axis=1) for both in zip(kept, new, strict=True))
    scores, places = tf.math.top_k(scores, kept.scores.shape[1])
    return Hypotheses(tf.gather(tokens, places, batch_dims=1), scores)


def _shaped_like(new: _Beam, old: _Beam) -> _Beam:
    return tf.nest.map_structure(lambda x, was: tf.ensure_shape(x, was.shape), new, old)
