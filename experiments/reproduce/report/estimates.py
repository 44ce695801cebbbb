"""Means and differences, with 95% intervals that cover both the articles and the training seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from experiments.reproduce.report.results import Values
from experiments.scoring.bootstrap import Estimate, resampled_means


class Interval(NamedTuple):
    """A mean and its 95% interval. With a single seed, that covers the articles alone."""

    mean: float
    low: float
    high: float
    covers_seeds: bool = False


def intervals(
    ahead: Values, behind: Values | None = None, peers: Sequence[Values] = ()
) -> list[Interval]:
    """For each column of `[seeds, D, N]`, or the one of `[seeds, D]`: `ahead` less `behind`.

    The variance from the choice of articles is that of a paired bootstrap. The variance between
    seeds is pooled over `peers`, which are by default the two sides, so that variants with several
    seeds can stand in for one that has a single seed. The two are added, and the interval is
    Student's, with Satterthwaite's degrees of freedom.
    """
    sides = [_with_columns(each) for each in (ahead, behind) if each is not None]
    by_article = sides[0].mean(axis=0) - (sides[1].mean(axis=0) if sides[1:] else 0)
    resampled = resampled_means(by_article)
    mean, low, high = Estimate.of(resampled)

    by_seed = [_with_columns(each).mean(axis=1) for each in peers or sides]
    if freedom := sum(len(means) - 1 for means in by_seed):
        pooled = sum(len(means) * means.var(axis=0) for means in by_seed) / freedom
        of_seeds = pooled * sum(1 / len(side) for side in sides)
        variance = of_seeds + resampled.var(axis=0)
        share = of_seeds / np.maximum(variance, 1e-30)
        margin = stats.t.ppf(0.975, freedom / np.maximum(share**2, 1e-9)) * np.sqrt(variance)
        low, high = mean - margin, mean + margin
    columns = zip(mean.tolist(), low.tolist(), high.tolist(), strict=True)
    return [Interval(*each, covers_seeds=bool(freedom)) for each in columns]


def _with_columns(values: Values) -> Values:
    return values.reshape(*values.shape[:2], -1)
