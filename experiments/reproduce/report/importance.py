"""The DEATS paper's Fig. 3, and two checks that the secondary encoder is at work."""

from functools import partial
from typing import Any

import matplotlib.figure
import numpy as np

from experiments.reproduce.report.exhibits import (
    Cell,
    Exhibit,
    Row,
    Section,
    Table,
    Values,
    canvas,
    measured,
    plotted,
)
from experiments.reproduce.report.results import Missing, Results

_MARGIN = 0.05  # α is saturated within this of 0 or 1
_ARTICLES, _WORDS, _LONGEST_WORD = 3, 50, 16  # in the figures


def section(results: Results) -> Section:
    opening = (
        "α is the weight that the secondary encoder gives each word of the article, anew every K "
        f"words of the summary. It is measured on {len(results.study.probed.rows):,} test "
        "articles, as DEATS follows their references."
    )
    words = plotted(
        "figure-3",
        "Fig. 3. Importance weights, stage by stage",
        partial(_draw_words, results),
        "The opening words of the first article below.",
        shows_text=True,
    )
    positions = plotted(
        "figure-3-positions",
        "Fig. 3. Importance weights over whole articles",
        partial(_draw_positions, results),
        "A panel for each of the first articles whose reference spans three stages, as in the "
        "paper's figure, or else the most stages.",
    )
    exhibits: list[Exhibit] = [words, positions, _saturation(results), _without_state(results)]
    return Section("DEATS: the secondary encoder", [opening], exhibits)


def movement(results: Results) -> Values:
    """`[D]`, the mean percentage that moves, for the articles that have two stages or more."""
    moved = _moved(results.probe()["importance"])
    moved = moved[np.isfinite(moved).any(axis=1)]
    if not moved.size:
        raise Missing("not run", "no reference is longer than one stage")
    return np.nanmean(moved, axis=1)


def checks(results: Results) -> str:
    """Both fault checks in a sentence."""
    try:
        probe = results.probe()
    except Missing:
        return "The checks of the secondary encoder were not run."
    alpha = probe["importance"][np.isfinite(probe["importance"])]
    saturated = np.mean((alpha < _MARGIN) | (alpha > 1 - _MARGIN))
    return (
        f"In DEATS {saturated:.0%} of α is within {_MARGIN} of 0 or 1. Zeroing h^s_m changes "
        f"{probe['changed'].mean():.0%} of its summaries, and its loss by "
        f"{np.mean(probe['loss_without'] - probe['loss']):+.3f} a token."
    )


def _moved(importance: Values) -> Values:
    """`[D, stages - 1]`: the total variation distance between successive stages' α, in percent.

    Each stage's α is first scaled to sum to 1, so that turning all words up or down moves nothing.
    """
    weights = importance.astype(float) + 1e-12
    shares = weights / np.nansum(weights, axis=2, keepdims=True)
    distance = 50 * np.nansum(np.abs(np.diff(shares, axis=1)), axis=2)
    return np.where(np.isfinite(importance[:, 1:, 0]), distance, np.nan)


def _saturation(results: Results) -> Table:
    rows: list[Row] = []
    note = (
        "Means over the articles that reach each stage. The weight that moves is half the summed "
        "change in α from the stage before, once each stage's α is scaled to sum to 100. "
        "C^d is zero in the first stage."
    )
    try:
        importance = results.probe()["importance"]
    except Missing as missing:
        note = missing.sentence
    else:
        moved = _moved(importance)
        for stage in np.flatnonzero(np.isfinite(importance[:, :, 0]).any(axis=0)):
            reached = np.isfinite(importance[:, stage, 0])
            alpha = importance[reached, stage]
            words = np.isfinite(alpha).sum(axis=1)
            low, high = (
                100 * np.mean(x.sum(1) / words) for x in (alpha < _MARGIN, alpha > 1 - _MARGIN)
            )
            figures = [np.nanmean(alpha, axis=1).mean(), np.nanstd(alpha, axis=1).mean(), low, high]
            moves = Cell(moved[reached, stage - 1].mean()) if stage else Cell()
            rows.append([str(stage + 1), Cell(len(alpha), style="d"), *map(Cell, figures), moves])
    header = ["Stage", "Articles", "Mean α", "Standard deviation over words"]
    header += [f"Under {_MARGIN}, %", f"Over {1 - _MARGIN}, %", "Weight that moves, %"]
    return Table("saturation", "Is α saturated?", header, rows, [note])


def _without_state(results: Results) -> Table:
    def loss() -> Values:
        return results.probe()["loss"]

    def added() -> Values:
        return results.probe()["loss_without"] - loss()

    def changed() -> Values:
        return 100.0 * results.probe()["changed"]

    rows: list[Row] = [
        ["Loss per token of the references (Eq. 13)", *measured(loss, [None], ".3f")],
        ["What zeroing h^s_m adds to it", *measured(added, [None], "+.3f")],
        ["Summaries that zeroing h^s_m changes, %", *measured(changed, [None], ".1f")],
    ]
    notes = [
        "h^s_m is all that the secondary encoder hands to the decoder. If zeroing it changes "
        "nothing, the model ignores that encoder. A change shows that the decoder depends on "
        "h^s_m, but not that a model trained without it would do worse: Table V tests that."
    ]
    return Table("without-state", "Does h^s_m change the output?", ["", "DEATS"], rows, notes)


def _shown(results: Results) -> dict[int, Values]:
    """The α `[stages, S]` of the articles to draw, by their index among those probed."""
    importance = results.probe()["importance"]
    stages, words = np.isfinite(importance[:, :, 0]).sum(1), np.isfinite(importance[:, 0]).sum(1)
    chosen = np.flatnonzero(stages >= min(3, stages.max()))[:_ARTICLES]
    return {index: importance[index, : stages[index], : words[index]] for index in chosen}


def _shade(axes: Any, alpha: Values, darkest: float) -> Any:
    stages = range(len(alpha))
    axes.set(ylabel="stage", yticks=stages, yticklabels=[str(stage + 1) for stage in stages])
    return axes.imshow(alpha, "Blues", vmin=0, vmax=darkest, aspect="auto", interpolation="none")


def _draw_words(results: Results) -> matplotlib.figure.Figure:
    (index, alpha), *_ = _shown(results).items()
    tokens = results.study.probed.rows[index].article.tokens[: min(_WORDS, alpha.shape[1])]
    figure = canvas(2.8)
    axes = figure.subplots()
    figure.colorbar(_shade(axes, alpha[:, : len(tokens)], alpha.max()), label="α", pad=0.01)
    labels = [token[:_LONGEST_WORD] for token in tokens]
    axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=9, parse_math=False)
    return figure


def _draw_positions(results: Results) -> matplotlib.figure.Figure:
    shown = _shown(results)
    figure = canvas(0.6 + 1.3 * len(shown))
    panels = figure.subplots(len(shown), squeeze=False)[:, 0]
    darkest = max(alpha.max() for alpha in shown.values())
    images = [_shade(*each, darkest) for each in zip(panels, shown.values(), strict=True)]
    panels[-1].set_xlabel("position in the article")
    figure.colorbar(images[0], ax=panels, label="α", pad=0.01)
    return figure
