"""The papers' claims, and what is compared to test each."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report import published
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.report.verdicts import (
    NOT_TESTABLE,
    UNRESOLVED,
    Comparison,
    Evidence,
    Verdict,
    judge,
)
from experiments.reproduce.variants import EXTRACTIVE, VARIANTS
from experiments.scoring.estimates import Interval, Values, intervals

MOST_UNKNOWN = 10  # percent of a variant's tokens
LEAST_LIVE = 0.01  # nats a token that another article's h^s_m must cost
_LEAST_MOVED = 10  # percent of α's weight
_SMALL, _MIDDLE, _LARGE = (10, 15), (20, 25, 30, 40), (50, 100)


class Claim(NamedTuple):
    text: str
    method: str
    evidence: Callable[[Results], Evidence]


class Finding(NamedTuple):
    claim: Claim
    verdict: Verdict
    comparisons: Sequence[Comparison] = ()


def finding(claim: Claim, results: Results) -> Finding:
    try:
        evidence = claim.evidence(results)
    except Missing as missing:
        return Finding(claim, Verdict(missing.state, str(missing)))
    return Finding(claim, judge(evidence), evidence.comparisons)


def findings(results: Results) -> list[Finding]:
    return [finding(claim, results) for claim in CLAIMS]


def between(
    values_of: Callable[[str], Values],
    ahead: str,
    behind: str,
    repeated: Iterable[str] = variants.REPEATED[:2],
) -> Interval:
    """One variant less another, with the variance between seeds of the `repeated` ones."""
    peers = []
    for variant in repeated:
        with contextlib.suppress(Missing):
            peers.append(values_of(variant))
    return intervals(values_of(ahead), values_of(behind), peers)[0]


def rouge_gain(results: Results, ahead: str, behind: str) -> Interval:
    """One variant less another, in mean ROUGE F1 on the test set."""
    return between(lambda variant: results.on_test(variant).mean(), ahead, behind)


def lookup_answers(results: Results, variant: str) -> Values:
    return 100 * results.of(variant, "lookup")["answer"]


def reliance(results: Results, variant: str = "deats") -> Interval:
    """What another article's h^s_m adds to the loss."""
    likelihood = results.of(variant, "likelihood")
    return intervals(likelihood["loss_swapped"] - likelihood["loss"])[0]


def is_live(results: Results, variant: str = "deats") -> bool:
    cost = reliance(results, variant)
    return cost.low > 0 and cost.mean >= LEAST_LIVE


def _quoted(table: str, ahead: Iterable[object], behind: Iterable[object]) -> float:
    """The paper's own difference in mean ROUGE between two groups of a table's rows."""
    one, other = ([published.DEATS[table][str(row)] for row in rows] for rows in (ahead, behind))
    return float(np.mean(one) - np.mean(other))


def _ablations(results: Results, *pairs: tuple[str, str]) -> Evidence:
    comparisons = [
        Comparison(
            f"{VARIANTS[ahead].label} less {VARIANTS[behind].label}",
            rouge_gain(results, ahead, behind),
            _quoted("table_5", [ahead], [behind]),
        )
        for ahead, behind in pairs
    ]
    evidence = Evidence(comparisons, sum(results.data["test_rows"].values()))
    for variant in sum(pairs, ()):
        if (unknown := results.on_test(variant).unknown) > MOST_UNKNOWN:
            reason = f"{unknown:.0f}% of what {VARIANTS[variant].label} writes is UNK"
            return evidence._replace(obstacle=Verdict(NOT_TESTABLE, reason))
    return evidence


def _failed_control(results: Results) -> Verdict | None:
    """Why a failure of dual encoding would say nothing about the idea, if it would not."""
    try:
        oracle = between(results.loss, "no-dem", "oracle-alpha")
        lookup = between(
            partial(lookup_answers, results), "lookup-deats", "lookup-no-dem", variants.LOOKUP
        )
    except Missing as missing:
        return Verdict(UNRESOLVED, f"a negative result needs its controls, and {missing}")
    if oracle.low <= 0:
        return Verdict(NOT_TESTABLE, "even oracle α does not lower the loss")
    if lookup.low <= 0:
        return Verdict(NOT_TESTABLE, "DEATS does not win on the task that needs rereading")
    return None


def _dual_encoding(results: Results) -> Evidence:
    return _ablations(results, ("deats", "no-dem"))._replace(if_negative=_failed_control(results))


def _repetition_avoidance(results: Results) -> Evidence:
    return _ablations(results, *((other, "no-ram") for other in ("deats", "no-dem", "no-pm")))


def _if_live(
    compare: Callable[[Results], Evidence], results: Results, variant: str = "deats"
) -> Evidence:
    """A claim about the secondary encoder cannot be tested on a model that ignores it."""
    if is_live(results, variant):
        return compare(results)
    cost = reliance(results, variant).mean
    reason = f"the secondary encoder is inert: another article's h^s_m costs {cost:.3f} a token"
    evidence = Evidence([], 0)
    with contextlib.suppress(Missing):
        evidence = compare(results)
    return evidence._replace(obstacle=Verdict(NOT_TESTABLE, reason))


def _by_length(
    values_at: Callable[[int], Values],
    ahead: Sequence[int],
    behind: Sequence[int],
    quoted: float | None = None,
) -> Comparison:
    """The mean over some K less that over others. It is taken within each seed."""
    values = {k: values_at(k) for k in (*ahead, *behind)}
    if len({len(each) for each in values.values()}) > 1:
        raise Missing("not run", "a seed has not been decoded at every K")
    one, other = (np.mean([values[k] for k in lengths], axis=0) for lengths in (ahead, behind))
    label = " less ".join(f"K = {', '.join(map(str, lengths))}" for lengths in (ahead, behind))
    return Comparison(label, intervals(one - other)[0], quoted, smallest=1)


def _best_length(results: Results) -> Evidence:
    comparisons = [
        _by_length(
            lambda k: results.at_length(k).mean(),
            _MIDDLE,
            ks,
            quoted=_quoted("table_4", _MIDDLE, ks),
        )
        for ks in (_SMALL, _LARGE)
    ]
    return Evidence(comparisons, results.data["sweep_rows"])


def _precision(results: Results) -> Evidence:
    found = _by_length(lambda k: results.at_length(k).mean("precision"), _SMALL, _LARGE)
    return Evidence([found], results.data["sweep_rows"])


def _damping(results: Results) -> Evidence:
    def repeated(stage_length: int) -> Values:
        return results.at_length(stage_length, "no-coverage").repetition[..., 0]

    large, small = variants.TABLE_VI
    return Evidence([_by_length(repeated, [large], [small])], results.data["sweep_rows"])


def _movement(results: Results) -> Evidence:
    moved = results.of("deats", "probe")["moved"]
    moved = moved[:, np.isfinite(moved[0]).any(axis=1)]
    if not moved.size:
        raise Missing("not run", "no reference is longer than one stage")
    label = f"Percent of the weight that moves, less {_LEAST_MOVED}"
    interval = intervals(np.nanmean(moved, axis=2) - _LEAST_MOVED)[0]
    return Evidence([Comparison(label, interval)], moved.shape[1])


def _bi_aes(rival: str, results: Results) -> Evidence:
    def difference(statistic: str) -> Interval:
        def values_of(variant: str) -> Values:
            scores = results.of(variant, "aes").mean(statistic)
            return scores - results.of("lead", "aes").mean(statistic) if rival == "lead" else scores

        if rival == "lead":  # which no seed moves
            return intervals(values_of("bi-aes"))[0]
        return between(values_of, "bi-aes", rival, EXTRACTIVE)

    paper = published.AES["rouge"]["0"]
    label = f"Bi-AES less {'LEAD' if rival == 'lead' else VARIANTS[rival].label}"
    quoted = None
    if rival in paper:
        quoted = float(np.subtract(paper["bi-aes"], paper[rival])[[0, 1, -1]].mean())
    comparisons = [
        Comparison(f"{label}, recall", difference("recall"), quoted, smallest=0.5),
        Comparison(f"{label}, F1", difference("f1"), decides=False),
    ]
    return Evidence(comparisons, results.data["aes_test_rows"])


_LIVE = (
    f"It is tested only if the encoder is live: another article's h^s_m must add {LEAST_LIVE} or "
    "more to the loss per token, with an interval above zero."
)
_RECALL = (
    "Mean ROUGE recall at full length, which is the paper's measure. Recall rewards long "
    "sentences, so the verdict is withheld if F1 points the other way."
)
CLAIMS = [
    Claim(
        "Dual encoding helps",
        "Mean ROUGE F1. A negative verdict also needs two controls to succeed: oracle α must lower "
        "the loss, and DEATS must beat the model without DEM on the lookup task.",
        _dual_encoding,
    ),
    Claim(
        "Repetition avoidance (RAM) matters most",
        "Mean ROUGE F1. Removing RAM must cost something, and more than removing DEM or PM. No "
        f"variant may write over {MOST_UNKNOWN}% UNK.",
        _repetition_avoidance,
    ),
    Claim(
        "A K of 20 to 40 is best",
        f"Mean ROUGE F1, averaged over each group of K. {_LIVE}",
        partial(_if_live, _best_length),
    ),
    Claim(
        "A small K raises precision",
        "Mean ROUGE precision, averaged over each group of K. The paper gives no number, so we "
        f"count one point as an effect. {_LIVE}",
        partial(_if_live, _precision),
    ),
    Claim(
        "A small K damps repetition",
        "The percentage of repeated trigrams, without coverage. The paper gives no number, so we "
        f"count one point as an effect. {_LIVE}",
        partial(_if_live, _damping, variant="no-coverage"),
    ),
    Claim(
        "α moves between stages",
        f"Over {_LEAST_MOVED}% of α's weight must go to other words from one stage to the next. "
        f"The paper gives no number, so that threshold is ours. {_LIVE}",
        partial(_if_live, _movement),
    ),
    Claim("Bi-AES beats Uni-AES", _RECALL, partial(_bi_aes, "uni-aes")),
    Claim("Bi-AES beats NN-SE", _RECALL, partial(_bi_aes, "nn-se")),
    Claim("Bi-AES beats LEAD", _RECALL, partial(_bi_aes, "lead")),
    Claim(
        "AES's attention beats uniform attention",
        f"{_RECALL} The paper has no such ablation, so we count half a point as an effect.",
        partial(_bi_aes, "uniform-aes"),
    ),
]
