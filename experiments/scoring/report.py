"""Writes scores out from 0 to 100, as a table or as JSON."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from data_pipeline.errors import printable
from data_pipeline.rouge import MEASURES, STATISTICS
from experiments import terminal
from experiments.scoring.bootstrap import RESAMPLES, Estimate, p_value, resampled_means
from experiments.scoring.scores import SHOWN, Scores, paired_test

Figures = dict[str, Any]

_TEST = f"two-sided paired bootstrap, {RESAMPLES:,} resamples"


def report(
    scores: Scores,
    against: Scores | None,
    format: str,
    extra: Mapping[str, float] = {},
    groups: Mapping[str, NDArray[np.bool_]] = {},
    statistic: str = "f1",
) -> str:
    """The report, with no final line break.

    Args:
        scores: The system's scores.
        against: Another system's on the same documents, for a paired test.
        format: `text` or `json`.
        extra: Further figures by name, which are shown unscaled.
        groups: Which documents are in each group, for a table of `statistic` by group.
    """
    result = _compared(scores, against)
    result |= {name: float(value) for name, value in extra.items()}
    by = {
        name: _compared(scores.select(which), against and against.select(which))
        for name, which in groups.items()
    }
    if format == "json":
        return json.dumps(result | ({"by": by} if by else {}), indent=2)

    lines = [f"documents: {len(scores):,}", f"signature: {scores.signature}"]
    lines += [f"{name}: {value:.2f}" for name, value in extra.items()]
    titles = {"": ", ".join(filter(None, ["Averages, with 95% intervals", scores.decoded]))}
    titles |= {"difference": f"This system less the other ({_TEST})"} if against else {}
    for part, title in titles.items():
        lines += ["", title, *_tables(result.get(part, result))]
        if by:
            header = [statistic, "documents", *map(str.upper, SHOWN), *scores.metrics]
            rows = (
                [name, f"{own['count']:,}", *_brief(own.get(part, own), statistic)]
                for name, own in by.items()
            )
            lines += ["", terminal.table(header, rows, right=[1])]
    return printable("\n".join(lines))


def _compared(scores: Scores, against: Scores | None) -> Figures:
    result = {"count": len(scores), "signature": scores.signature, **_figures(scores.estimate)}
    if scores.metrics:
        result["metrics"] = {name: _mean(values) for name, values in scores.metrics.items()}
    if against is None:
        return result
    estimate, p_values = paired_test(scores, against)
    difference = {"test": _TEST, **_figures(estimate)}
    for measure, row in zip(MEASURES, p_values.round(3).tolist(), strict=True):
        difference[measure]["p"] = dict(zip(STATISTICS, row, strict=True))
    for name, values in scores.metrics.items():
        gains = values - against.metrics[name]
        p = round(float(p_value(resampled_means(gains))), 3)
        difference.setdefault("metrics", {})[name] = _mean(gains) | {"p": p}
    return result | {"against": _compared(against, None), "difference": difference}


def _figures(estimate: Estimate) -> Figures:
    means, lows, highs = ((100 * part).round(3).tolist() for part in estimate)
    return {
        measure: {
            **dict(zip(STATISTICS, mean, strict=True)),
            "interval": dict(zip(STATISTICS, zip(low, high, strict=True), strict=True)),
        }
        for measure, mean, low, high in zip(MEASURES, means, lows, highs, strict=True)
    }


def _mean(values: NDArray[np.float64]) -> Figures:
    _, low, high = Estimate.of(resampled_means(values))
    return {"mean": float(values.mean()), "interval": [float(low), float(high)]}


def _tables(figures: Figures) -> Iterator[str]:
    rows = ([name.upper(), *(_rouge(figures[name], x) for x in STATISTICS)] for name in MEASURES)
    yield terminal.table(["", *STATISTICS], rows)
    for name, own in figures.get("metrics", {}).items():
        yield f"{name}: {_metric(own)}"


def _brief(figures: Figures, statistic: str) -> list[str]:
    rouge = [_rouge(figures[name], statistic) for name in SHOWN]
    return [*rouge, *map(_metric, figures.get("metrics", {}).values())]


def _rouge(row: Figures, statistic: str) -> str:
    p = row.get("p", {}).get(statistic)
    return _cell(row[statistic], row["interval"][statistic], p, "5.2f")


def _metric(row: Figures) -> str:
    return _cell(row["mean"], row["interval"], row.get("p"), ".4g")


def _cell(mean: float, interval: list[float], p: float | None, style: str) -> str:
    """A figure and its interval. A difference has signs, and its p-value."""
    style, test = (style, "") if p is None else (f"+{style}", f" p={p:.3f}")
    low, high = interval
    return f"{mean:{style}} [{low:{style}}, {high:{style}}]{test}"
