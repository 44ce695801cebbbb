"""Writes scores out from 0 to 100, as a table or as JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from data_pipeline.rouge import MEASURES, STATISTICS
from experiments import terminal
from experiments.scoring.bootstrap import RESAMPLES, Estimate
from experiments.scoring.scores import Scores, paired_test

_TEST = f"two-sided paired bootstrap, {RESAMPLES:,} resamples"


def report(
    scores: Scores, against: Scores | None, format: str, extra: Mapping[str, float] = {}
) -> str:
    """The report, with no final line break.

    Args:
        scores: The system's scores.
        against: Another system's on the same documents, for a paired test.
        format: `text` or `json`.
        extra: Further figures by name, which are shown unscaled.
    """
    result = {**_described(scores), **{name: float(value) for name, value in extra.items()}}
    if against is not None:
        difference, p_values = paired_test(scores, against)
        result["against"] = _described(against)
        result["difference"] = {"test": _TEST, **_figures(difference)}
        for measure, row in zip(MEASURES, p_values.round(3).tolist(), strict=True):
            result["difference"][measure]["p"] = dict(zip(STATISTICS, row, strict=True))
    if format == "json":
        return json.dumps(result, indent=2)

    lines = [f"documents: {len(scores):,}", f"signature: {scores.signature}"]
    lines += [f"{name}: {value:.2f}" for name, value in extra.items()]
    lines += ["", "Averages, with 95% intervals", _table(result, _score_cell)]
    if against is not None:
        lines += ["", f"This system less the other ({_TEST})"]
        lines.append(_table(result["difference"], _difference_cell))
    return "\n".join(lines)


def _described(scores: Scores) -> dict[str, Any]:
    return {"count": len(scores), "signature": scores.signature, **_figures(scores.estimate)}


def _figures(estimate: Estimate) -> dict[str, Any]:
    means, lows, highs = ((100 * part).round(3).tolist() for part in estimate)
    return {
        measure: {
            **dict(zip(STATISTICS, mean, strict=True)),
            "interval": dict(zip(STATISTICS, zip(low, high, strict=True), strict=True)),
        }
        for measure, mean, low, high in zip(MEASURES, means, lows, highs, strict=True)
    }


def _score_cell(row: Mapping[str, Any], statistic: str) -> str:
    low, high = row["interval"][statistic]
    return f"{row[statistic]:5.2f} [{low:5.2f}, {high:5.2f}]"


def _difference_cell(row: Mapping[str, Any], statistic: str) -> str:
    low, high = row["interval"][statistic]
    return f"{row[statistic]:+.2f} [{low:+.2f}, {high:+.2f}] p={row['p'][statistic]:.3f}"


def _table(figures: Mapping[str, Any], cell: Callable[[Mapping[str, Any], str], str]) -> str:
    rows = (
        [name.upper(), *(cell(figures[name], each) for each in STATISTICS)] for name in MEASURES
    )
    return terminal.table(["", *STATISTICS], rows)
