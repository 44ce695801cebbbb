"""Means and differences, with 95% intervals that cover both the articles and the training seeds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from experiments.scoring.bootstrap import Estimate, resampled_means

Values = NDArray[np.float64]  # `[seeds, documents, ...]`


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
    estimate, error, freedom = _contrast(ahead, behind, peers)
    mean, low, high = estimate
    if freedom is not None:
        margin = stats.t.ppf(0.975, freedom) * error
        low, high = mean - margin, mean + margin
    columns = zip(mean.tolist(), low.tolist(), high.tolist(), strict=True)
    return [Interval(*each, covers_seeds=freedom is not None) for each in columns]


def levels(values: Values, most: float = 100) -> list[Interval]:
    """`intervals` of a quantity from 0 to `most`, which those of a few seeds could overstep."""
    return [x._replace(low=max(x.low, 0.0), high=min(x.high, most)) for x in intervals(values)]


def p_values(ahead: Values, behind: Values) -> NDArray[np.float64]:
    """For each column, the two-sided t-test of no difference, with the variance of `intervals`."""
    # A side with one seed may be a baseline that has none, so it borrows no variance.
    one, other = (ahead, behind) if min(len(ahead), len(behind)) > 1 else (ahead - behind, None)
    estimate, error, freedom = _contrast(one, other, ())
    articles = max(1, ahead.shape[1] - 1)
    freedom = articles if freedom is None else np.minimum(freedom, articles)
    p = 2 * stats.t.sf(abs(estimate.mean) / np.maximum(error, 1e-9), freedom)
    return p if ahead.shape[1] > 1 else np.ones_like(p)


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """p-values of any shape, corrected for their number by Holm's (1979) method."""
    order = np.argsort(p, axis=None)
    corrected = np.maximum.accumulate(p.ravel()[order] * np.arange(p.size, 0, -1))
    return np.minimum(corrected[np.argsort(order)], 1).reshape(p.shape)


def _contrast(
    ahead: Values, behind: Values | None, peers: Sequence[Values]
) -> tuple[Estimate, Any, Any]:
    """The bootstrap's estimate, the standard error, and its degrees of freedom if seeds vary."""
    sides = [_with_columns(each) for each in (ahead, behind) if each is not None]
    by_article = sides[0].mean(axis=0) - (sides[1].mean(axis=0) if sides[1:] else 0)
    resampled = resampled_means(by_article)
    by_seed = [_with_columns(each).mean(axis=1) for each in peers or sides]
    if not (freedom := sum(len(means) - 1 for means in by_seed)):
        return Estimate.of(resampled), resampled.std(axis=0), None
    pooled = sum(len(means) * means.var(axis=0) for means in by_seed) / freedom
    of_seeds = pooled * sum(1 / len(side) for side in sides)
    variance = of_seeds + resampled.var(axis=0)
    share = of_seeds / np.maximum(variance, 1e-30)
    return Estimate.of(resampled), np.sqrt(variance), freedom / np.maximum(share**2, 1e-9)


def _with_columns(values: Values) -> Values:
    return values.reshape(*values.shape[:2], -1)
