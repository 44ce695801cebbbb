"""Which rows make up each training batch: a function of the seed and the step alone."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from data_pipeline.corpus import Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import TrainingSettings

# Rows are sorted by length within pools of this many batches, so that a batch has little padding.
_POOL = 50


def check_publishers(rows: Split, names: Iterable[str]) -> None:
    if unknown := set(names) - set(rows.publishers):
        found = ", ".join(np.unique(rows.publishers)[:10]) or "none"
        raise UserError(f"`publishers` names {min(unknown)!r}, but the rows have: {found}")


def of_publishers(rows: Split, weights: Mapping[str, float]) -> Split:
    """The rows whose publisher has a weight; all of them if no weights are given."""
    if not weights:
        return rows
    return rows.select(np.isin(rows.publishers, [name for name in weights if weights[name]]))


class BatchOrder:
    """An endless seeded order of batches, as indexes into `rows`.

    Args:
        lengths: A number for each row. A batch holds rows of about the same.
        settings: Gives the batch size, the seed and the publishers' weights.
    """

    def __init__(self, rows: Split, lengths: NDArray[np.int64], settings: TrainingSettings) -> None:
        self._lengths, self._batch_size, self._seed = lengths, settings.batch_size, settings.seed
        weights = settings.publisher_weights()
        groups = [(np.flatnonzero(rows.publishers == name), w) for name, w in weights.items()]
        self._shares = [
            (members, int(np.ceil(weight * len(members))))
            for members, weight in groups or [(np.arange(len(rows)), 1)]
        ]
        self.steps_per_epoch = -(-sum(count for _, count in self._shares) // self._batch_size)

    def starting_at(self, step: int) -> Iterator[NDArray[np.int64]]:
        epoch, skip = divmod(step, self.steps_per_epoch)
        while True:
            yield from self._epoch(epoch)[skip:]
            epoch, skip = epoch + 1, 0

    def _epoch(self, epoch: int) -> NDArray[np.int64]:
        random = np.random.default_rng([self._seed, epoch])
        drawn = [np.resize(random.permutation(members), count) for members, count in self._shares]
        # Resizing fills the last batch with rows from the start of the epoch.
        order = np.resize(
            random.permutation(np.concatenate(drawn)), self.steps_per_epoch * self._batch_size
        )
        pools = np.arange(len(order)) // (_POOL * self._batch_size)
        order = order[np.lexsort((self._lengths[order], pools))]
        return random.permutation(order.reshape(-1, self._batch_size))


def batches_in_turn(lengths: NDArray[np.int64], batch_size: int) -> list[NDArray[np.int64]]:
    """Every index once, in batches of similar length. The last may be short."""
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + batch_size] for start in range(0, len(order), batch_size)]
