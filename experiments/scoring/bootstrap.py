"""Means, 95% intervals and a paired test, all on the resamples that ROUGE-1.5.5 draws."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000


class Estimate(NamedTuple):
    """The mean of the resampled means, and the ends of their central 95%."""

    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]

    @classmethod
    def of(cls, resampled: NDArray[np.float64]) -> "Estimate":
        ranked, tail = np.sort(resampled, axis=0), RESAMPLES // 40
        return cls(resampled.mean(axis=0), ranked[tail], ranked[-1 - tail])


def resampled_means(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """`[D, ...]` to `[RESAMPLES, ...]`. The draws depend on D alone, so two calls are paired."""
    count = len(values)
    values = values[sorted(range(count), key=lambda index: f"{index + 1}.1")]  # the script's order
    totals = np.zeros((RESAMPLES, *values.shape[1:]))
    # Resample i draws from POSIX's drand48, seeded with i. All the generators step together.
    states = np.arange(RESAMPLES, dtype=np.uint64) << 16 | 0x330E
    for _ in range(count):
        states = (states * 0x5DEECE66D + 0xB) & (2**48 - 1)
        totals += values.take((states / 2**48 * count).astype(np.intp), axis=0)
    return totals / count


def p_value(differences: NDArray[np.float64]) -> NDArray[np.float64]:
    """Twice the share of resampled `differences` on the rarer side of zero, and never 0."""
    rarer = np.minimum((differences <= 0).sum(axis=0), (differences >= 0).sum(axis=0))
    return np.minimum(2 * (rarer + 1) / (RESAMPLES + 1), 1.0)
