"""Models so small that their updates can be worked out by hand, and trace in no time."""

import keras
import tensorflow as tf

from data_pipeline import Summary, Vocabulary
from data_pipeline.modeling.settings import TrainingSettings


@keras.saving.register_keras_serializable("test")
class Toy(keras.Model):
    """Pulls an embedding, which every row looks up four times, towards the row's length."""

    def __init__(self, phase="first", **changes):
        super().__init__()
        usual = {"steps": 12, "batch_size": 4, "validate_every": 3, "validation_size": 5}
        self.settings = TrainingSettings(**usual | {"rouge_size": 2} | changes)
        self.vocabulary, self.phase = Vocabulary([]), phase
        self.table = self.add_weight(shape=(2, 3), initializer="zeros")
        self.dropout = keras.layers.Dropout(self.settings.dropout, seed=1)
        self.built = True

    def phases(self):
        return {"first": 0, "second": 0.75}

    def lengths(self, rows):
        return rows.article_lengths

    def batches(self, rows, order):
        return tf.data.Dataset.from_generator(
            lambda: (rows.article_lengths[indexes] for indexes in order),
            output_signature=tf.TensorSpec([None], tf.float32),
        )

    def losses_of(self, batch, progress, training):
        guess = tf.reduce_sum(self.dropout(tf.gather(self.table, [0] * 4), training=training))
        return {"loss": self.loss_of(guess, batch, progress, training)}

    def loss_of(self, guess, batch, progress, training):
        return (guess - batch / 100) ** 2

    def summarize(self, texts):
        return [Summary(("<b>Thieves</b> took it.",), 1, 1) for _ in texts]

    def get_config(self):
        return {"phase": self.phase}


@keras.saving.register_keras_serializable("test")
class Worsening(Toy):
    def loss_of(self, guess, batch, progress, training):
        return (-guess if training else guess) + 0 * batch
