"""The forward pass of training (Algorithm 1), in which the decoder reads the reference summary."""

import functools
from collections.abc import Callable, Sequence

import keras
import tensorflow as tf

from data_pipeline.modeling.compiling import under_xla
from data_pipeline.vocabulary import PAD, START, UNK
from deats import layers
from deats.protocol import Decodable
from deats.tensors import Article, Output


def teacher_force(
    model: Decodable, source: tf.Tensor, target: tf.Tensor, stage_length: int, training: bool
) -> Output:
    """Scores each word of `target` `[B, T]`, given `source` `[B, S]` and the words before it."""
    if not model.settings.pointer:
        target = tf.where(target < len(model.vocabulary), target, UNK)
    article = model.read(source, training)
    written = tf.pad(target, [[0, 0], [2, 0]], constant_values=START)
    words = model.feed(article, written[:, 1:-1], written[:, :-2], training=training)
    # No context is fed back, so every state can be found before any attention.
    states, decoded, importance = _decode_by_stages(model, article, words, target, stage_length)
    queries = states
    if model.settings.attention_query == "previous":
        queries = tf.concat([article.encoding.final[:, None], states[:, :-1]], axis=1)
    attention = model.attention.unroll(article.memory, queries, model.covered)
    predict = functools.partial(
        model.predict_word, article, states, attention, words, decoded, training=training
    )
    size = model.settings.shortlist if training else 0
    if shortlist := model.shortlist(size, tf.concat([source, target], axis=1)):
        prediction = predict(shortlist=shortlist)
        listed = map(shortlist.places, (source, target))
        log_probability, switch = prediction.log_probability(attention, *listed), prediction.switch
    else:
        log_probability, switch = _score(model, predict, attention, source, target)
    return Output(log_probability, attention, tf.sigmoid(switch), importance)


def _score(
    model: Decodable, predict: Callable, attention: tf.Tensor, source: tf.Tensor, target: tf.Tensor
) -> Sequence[tf.Tensor]:
    """log P_w and the switch, both `[B, T]`. Eq. 10, most of the work, skips padding."""
    if under_xla() or type(model.pointer_generator).call is not layers.PointerGenerator.call:
        prediction = predict()
        return prediction.log_probability(attention, source, target), prediction.switch
    places = tf.cast(tf.where(target != PAD), tf.int32)  # [n, 2]
    prediction = predict(only=places)
    log_probability = prediction.log_probability(
        tf.gather_nd(attention, places[:, None]),
        tf.gather(source, places[:, 0]),
        tf.gather_nd(target, places[:, None]),
    )
    results = log_probability, prediction.switch
    return [tf.scatter_nd(places[:, None], each, tf.shape(target)) for each in results]


def _decode_by_stages(
    model: Decodable, article: Article, words: tf.Tensor, target: tf.Tensor, stage_length: int
) -> tuple[tf.Tensor, ...]:
    """Each step's state and C^d, both `[B, T, H]`, and each stage's α `[B, stages, S]`."""
    batch, steps, _ = keras.ops.shape(words)  # numbers where they are known, as under XLA
    length = min(stage_length, steps) if under_xla() else tf.minimum(stage_length, steps)
    stages = -(-steps // length)
    words = tf.pad(words, [[0, 0], [0, stages * length - steps], [0, 0]])
    by_stage = tf.reshape(words, [batch, stages, length, model.settings.embedding_size])
    target = tf.pad(target, [[0, 0], [0, stages * length - steps]], constant_values=PAD)
    targets, first = tf.reshape(target, [batch, stages, length]), article.encoding.final

    def decode(index: tf.Tensor, state: tf.Tensor, total: tf.Tensor, arrays: list) -> tuple:
        reference = tf.gather(targets, index, axis=1)
        stage = model.reread(article, total[:, None], index * length, reference)
        states = model.advance(tf.gather(by_stage, index, axis=1), state, stage.secondary[:, 0])
        values = states, stage.decoded[:, 0], stage.importance[:, 0]
        return (
            index + 1,
            tf.ensure_shape(states[:, -1], first.shape),
            tf.ensure_shape(total + tf.reduce_sum(states, axis=1), first.shape),
            [array.write(index, x) for array, x in zip(arrays, values, strict=True)],
        )

    start = (
        0,
        first,
        tf.zeros_like(first),
        [tf.TensorArray(words.dtype, stages) for _ in range(3)],
    )
    if under_xla():  # which cannot differentiate a loop that holds others
        *_, arrays = functools.reduce(lambda now, _: decode(*now), range(stages), start)
    else:
        *_, arrays = tf.while_loop(lambda i, *_: i < stages, decode, start)
    states, decoded, importance = (keras.ops.swapaxes(array.stack(), 0, 1) for array in arrays)
    states = tf.reshape(states, [batch, stages * length, first.shape[-1]])
    return states[:, :steps], tf.gather(decoded, tf.range(steps) // length, axis=1), importance
