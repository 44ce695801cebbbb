"""All that the training loop knows of a model."""

from typing import Any, Protocol

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from data_pipeline.batches import Order
from data_pipeline.corpus import Split
from data_pipeline.documents import Summary
from data_pipeline.modeling.settings import TrainingSettings
from data_pipeline.seen import Hashes
from data_pipeline.summarizing.reading import Texts
from data_pipeline.vocabulary import Vocabulary


class Trainable(Protocol):
    """A built `keras.Model` with these members. Its settings name its optimizer.

    It may also have `slow_weights()`: variables, each with its share of the learning rate;
    and `histograms(batch)`: values by name, for TensorBoard.
    """

    settings: TrainingSettings
    vocabulary: Vocabulary
    phase: str  # set by the loop, which then asks for new batches and traces `losses_of` again
    seen_articles: Hashes  # set by the loop too
    variables: list[keras.Variable]
    trainable_variables: list[keras.Variable]

    def phases(self) -> dict[str, float]:
        """The share of the steps at which each phase starts, in order. The first starts at 0."""

    def lengths(self, rows: Split) -> NDArray[np.int64]:
        """A number for each row, such that rows of about the same make a cheap batch."""

    def batches(self, rows: Split, order: Order) -> tf.data.Dataset:
        """A batch for each entry of `order`: a nest of tensors whose first axis is the rows."""

    def losses_of(self, batch: Any, progress: tf.Tensor, training: bool) -> dict[str, tf.Tensor]:
        """Each row's `loss` `[B]`, and any other figures to plot. `progress` runs from 0 to 1."""

    def summarize(self, texts: Texts, **options: Any) -> list[Summary]: ...

    def save(self, filepath: Any) -> None: ...
