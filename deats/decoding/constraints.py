"""What the search forbids or discourages, beyond the paper, so that a summary reads well."""

import numpy as np
import tensorflow as tf

from data_pipeline.text.sentences import STOPS
from data_pipeline.vocabulary import PAD, START, STOP, UNK, Vocabulary
from deats.decoding.options import DecodingOptions
from deats.prose import ENDINGS

_BREAKS = STOPS | {*",:;)'\"", "--"}  # what a clause may follow
_NUMBERS = frozenset(
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred "
    "hundreds thousand thousands million millions billion billions trillion dozen dozens".split()
)


def allowed_words(source: tf.Tensor, vocabulary: Vocabulary, for_reader: bool) -> tf.Tensor:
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


class Constraints:
    """Rules on the next word's `probabilities` `[B, N, W]`, after `tokens` `[B, N, L]` so far."""

    def __init__(self, vocabulary: Vocabulary, step: tf.Tensor, tokens: tf.Tensor) -> None:
        self.vocabulary, self.step, self.tokens = vocabulary, step, tokens
        self.before, self.last = (
            tf.gather(tokens, [tf.maximum(i, 0)], axis=2) for i in (step - 1, step)
        )

    def apply(
        self, probabilities: tf.Tensor, source: tf.Tensor, decoding: DecodingOptions
    ) -> tf.Tensor:
        """Applies the rules that `decoding` asks for. A new one is a setting and a line here."""
        if decoding.for_reader:
            probabilities = self.forbid_stopping_midway(probabilities)
        if decoding.no_repeat_ngram_size:
            probabilities = self.forbid_repeats(probabilities, decoding.no_repeat_ngram_size)
        if decoding.splice_penalty:
            probabilities = self.discourage_splices(probabilities, source, decoding.splice_penalty)
        return probabilities

    def forbid_stopping_midway(self, probabilities: tf.Tensor) -> tf.Tensor:
        """Zeroes `STOP` unless a sentence may have ended."""
        ended = tf.cast(_among(self.last, self._ids(ENDINGS)), probabilities.dtype)
        return _at_most(probabilities, tf.fill(tf.shape(ended), STOP), ended)

    def forbid_repeats(self, probabilities: tf.Tensor, size: int) -> tf.Tensor:
        """Zeroes each word that has already followed a hypothesis's last `size - 1`."""
        words = self.tokens[..., size - 1 :]
        repeats = words != PAD
        for offset in range(size - 1):
            latest = tf.gather(self.tokens, [tf.maximum(self.step - size + 2 + offset, 0)], axis=2)
            repeats &= self.tokens[..., offset : offset - size + 1] == latest
        return _at_most(probabilities, words, 1 - tf.cast(repeats, probabilities.dtype))

    def discourage_splices(
        self, probabilities: tf.Tensor, source: tf.Tensor, penalty: float
    ) -> tf.Tensor:
        """Takes up to `penalty` from the log-probability of a word that leaves `source` `[B, S]`.

        A sentence's first word is free. So is one that follows the last two somewhere in the
        source, or follows the first where that opens a clause. One that follows only the last
        word costs half, and so does ending the sentence.
        """
        stops, source = self._ids(STOPS), source[:, None]
        after_last = (source[..., :-1] == self.last) & (source[..., 1:] != PAD)  # [B, N, S - 1]
        earlier = tf.pad(source, [[0, 0], [0, 0], [1, 0]], constant_values=START)[..., :-2]
        opens_clause = _among(earlier[..., None], [START, *self._ids(_BREAKS)])[..., 0]
        in_step = (earlier == self.before) | _among(self.before, [START, *stops]) & opens_clause
        words = tf.range(tf.shape(probabilities)[2])[:, None]
        elsewhere = tf.where(_among(words, [STOP, *stops])[:, 0], 0.5, 1.0)
        costs = _at_most(
            tf.where(_among(self.last, [START, *stops]), 0.0, elsewhere),
            source[..., 1:],
            tf.where(after_last, tf.where(in_step, 0.0, 0.5), 1.0),
        )
        return probabilities * tf.exp(-penalty * costs)

    def _ids(self, words: frozenset[str]) -> list[int]:
        return [i for i in self.vocabulary.encode(sorted(words)) if i != UNK]


def _among(words: tf.Tensor, ids: list[int]) -> tf.Tensor:
    """Whether each of `words` `[..., 1]` is one of `ids`."""
    return tf.reduce_any(words == tf.constant(ids, tf.int32), -1, keepdims=True)


def _at_most(values: tf.Tensor, words: tf.Tensor, ceilings: tf.Tensor) -> tf.Tensor:
    """`values` `[B, N, W]`, with those of `words` held to `ceilings` `[B, N, M]`."""
    batch, size, width = tf.unstack(tf.shape(values))
    places = tf.reshape(tf.range(batch * size) * width, [batch, size, 1]) + words
    flat = tf.tensor_scatter_nd_min(tf.reshape(values, [-1]), places[..., None], ceilings)
    return tf.reshape(flat, tf.shape(values))


def _is_specific(spelling: str) -> bool:
    return spelling in _NUMBERS or any(each.isupper() or each.isdigit() for each in spelling)
