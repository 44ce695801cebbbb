"""The papers' claims, each with the rule that decides it. No rule depends on any result."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report import importance, published, unknown_words
from experiments.reproduce.report.aes_tables import SYSTEMS
from experiments.reproduce.report.exhibits import (
    Cell,
    Interval,
    Row,
    Section,
    Table,
    Values,
    intervals,
)
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.variants import VARIANTS

SUPPORTED, CONTRADICTED, UNRESOLVED = "supported", "contradicted", "not resolved at this scale"
FEWEST_ARTICLES = 30  # under which a bootstrap is overconfident

_SMALL, _MIDDLE, _LARGE = (10, 15), (20, 25, 30, 40), (50, 100)
_LEAST_MOVED = 10  # percent of α's weight


class Difference(NamedTuple):
    """Each article's paired difference, which the claim says is positive on average."""

    label: str
    values: Values
    quoted: float | None = None


class Evidence(NamedTuple):
    """`noise` is a size that the differences' mean must exceed, and `remarks` are to be noted."""

    differences: Sequence[Difference]
    basis: str
    remarks: Sequence[str] = ()
    noise: float = 0


@dataclasses.dataclass(frozen=True)
class Claim:
    """`against` is `any` if each difference is a part of the claim, `all` if each tests it anew."""

    text: str
    rule: str
    evidence: Callable[[Results], Evidence]
    against: Callable[[Iterable[bool]], bool] = any


class Verdict(NamedTuple):
    claim: Claim
    word: str
    basis: str
    rows: list[Row]
    remarks: Sequence[str]


def judge(claim: Claim, results: Results) -> Verdict:
    try:
        differences, basis, remarks, noise = claim.evidence(results)
    except Missing as missing:
        return Verdict(claim, missing.state, str(missing), [], [missing.sentence])
    found: list[Interval] = [intervals(each.values)[0] for each in differences]
    articles = len(differences[0].values)
    word = UNRESOLVED
    if articles < FEWEST_ARTICLES:
        remarks = [f"An interval from {articles} articles decides nothing.", *remarks]
    elif abs(np.mean([each.mean for each in found])) >= noise:
        if all(each.low > 0 for each in found):
            word = SUPPORTED
        elif claim.against(each.high < 0 for each in found):
            word = CONTRADICTED
    rows: list[Row] = [
        [each.label, Cell(interval, each.quoted, style="+.2f")]
        for each, interval in zip(differences, found, strict=True)
    ]
    return Verdict(claim, word, f"{articles:,} articles; {basis}", rows, remarks)


def sections(results: Results) -> tuple[Section, Section]:
    """The verdicts at a glance, and the evidence for each."""
    numbered = list(enumerate((judge(claim, results) for claim in CLAIMS), 1))
    rows = [[f"{n}. {each.claim.text}", each.word, each.basis] for n, each in numbered]
    overview = Table("verdicts", "The papers' claims", ["Claim", "Verdict", "Basis"], rows)
    tables = [
        Table(
            f"claim-{number}",
            f"{number}. {verdict.claim.text}: {verdict.word}",
            ["Comparison", "Difference"],
            verdict.rows,
            [f"Rule: {verdict.claim.rule}", *verdict.remarks],
        )
        for number, verdict in numbered
    ]
    rules = [
        "Each comparison is a mean of paired differences over test articles, with its 95% "
        "bootstrap interval, written so that the claim predicts a positive one. It is for the "
        "claim if the whole interval is above zero, and against if the whole is below. A claim "
        f"that meets neither half of its rule, or has under {FEWEST_ARTICLES} articles, is not "
        "resolved. Mean ROUGE is the mean of ROUGE-1, 2 and L.",
        "An interval covers the choice of test articles, and not the luck of a training run. "
        "With many articles it can exclude zero for a difference that another seed would reverse.",
    ]
    return Section("Verdicts", [], [overview]), Section("The evidence", rules, tables)


def _quoted(table: str, ahead: Iterable[object], behind: Iterable[object]) -> float:
    """The paper's own difference in mean ROUGE between two groups of a table's rows."""
    one, other = ([published.DEATS[table][str(row)] for row in rows] for rows in (ahead, behind))
    return float(np.mean(one) - np.mean(other))


def _between(results: Results, ahead: str, behind: str, seed: int | None = None) -> Difference:
    label = f"{VARIANTS[ahead].label} less {VARIANTS[behind].label}"
    values = results.on_test(ahead, seed).mean() - results.on_test(behind, seed).mean()
    label += "" if seed is None else f", seed {seed}"
    return Difference(label, values, _quoted("table_5", [ahead], [behind]))


def _seed_gap(results: Results) -> float:
    """The largest difference in mean ROUGE F1 between seeds of one variant; 0 with one seed."""
    gaps = [0.0]
    for variant in variants.REPEATED:
        means = []
        for seed in results.study.seeds_of(variant):
            with contextlib.suppress(Missing):
                means.append(results.on_test(variant, seed).mean().mean())
        gaps += [float(np.ptp(means))] if means else []
    return max(gaps)


def _of_seeds(gap: float) -> list[str]:
    return [f"Seeds of one variant differ by up to {gap:.2f} in mean ROUGE F1."] if gap else []


def _dual_encoding(results: Results) -> Evidence:
    first, *further = results.study.seeds_of("deats")
    differences, remarks = [_between(results, "deats", "no-dem", first)], []
    for seed in further:
        try:
            differences.append(_between(results, "deats", "no-dem", seed))
        except Missing as missing:
            remarks.append(f"Seed {seed} is left out. {missing.sentence}")
    gap = _seed_gap(results)
    basis = f"{len(differences)} seeds" if len(differences) > 1 else "one seed"
    return Evidence(
        differences, basis, [*remarks, *_of_seeds(gap), importance.checks(results)], gap
    )


def _repetition_avoidance(results: Results) -> Evidence:
    others = "deats", "no-dem", "no-pm"
    differences = [_between(results, other, "no-ram") for other in others]
    unlearned = unknown_words.remarks(results, [*others, "no-ram"])
    basis = "one seed" + ("; a variant writes mostly UNK" if unlearned else "")
    return Evidence(differences, basis, [*_of_seeds(_seed_gap(results)), *unlearned])


def _swept(results: Results, differences: Sequence[Difference]) -> Evidence:
    if results.study.retrain:
        return Evidence(differences, "one seed; retrained for each K")
    trained = results.study.settings.stage_length
    remark = (
        f"One model, trained at K = {trained}, is decoded at each K, which may favour a K near "
        f"{trained}. The paper does not say whether it retrained."
    )
    return Evidence(differences, f"one seed; trained at K = {trained}, not retrained", [remark])


def _by_length(
    results: Results, ahead: Sequence[int], behind: Sequence[int], statistic: str
) -> Difference:
    one, other = (
        np.mean([results.at_length(k).mean(statistic) for k in lengths], axis=0)
        for lengths in (ahead, behind)
    )
    label = " less ".join(f"K = {', '.join(map(str, lengths))}" for lengths in (ahead, behind))
    quoted = _quoted("table_4", ahead, behind) if statistic == "f1" else None
    return Difference(label, one - other, quoted)


def _best_length(results: Results) -> Evidence:
    return _swept(results, [_by_length(results, _MIDDLE, ks, "f1") for ks in (_SMALL, _LARGE)])


def _precision(results: Results) -> Evidence:
    return _swept(results, [_by_length(results, _SMALL, _LARGE, "precision")])


def _damping(results: Results) -> Evidence:
    large, small = (results.at_length(k, "no-coverage").repetition for k in variants.TABLE_VI)
    label = "K = {} less K = {}".format(*variants.TABLE_VI)
    return _swept(results, [Difference(label, (large - small)[:, 0])])


def _movement(results: Results) -> Evidence:
    label = f"Percent of the weight that moves, less {_LEAST_MOVED}"
    difference = Difference(label, importance.movement(results) - _LEAST_MOVED)
    return Evidence([difference], "one seed", [importance.checks(results)])


def _bi_aes(rival: str, results: Results) -> Evidence:
    ours, theirs = results.on_aes_test("bi-aes"), results.on_aes_test(rival)
    paper, label = published.AES["rouge"]["0"], f"Bi-AES less {SYSTEMS[rival]}"
    quoted = float(np.subtract(paper["bi-aes"], paper[rival])[[0, 1, -1]].mean())
    differences = [
        Difference(f"{label}, recall", ours.mean("recall") - theirs.mean("recall"), quoted),
        Difference(f"{label}, F1", ours.mean() - theirs.mean()),
    ]
    return Evidence(differences, "one seed")


CLAIMS = [
    Claim(
        "Dual encoding helps",
        "in mean ROUGE F1, supported if every seed is for it and contradicted if every seed is "
        "against. With several seeds, the mean difference must also be as large as the widest "
        "gap between two seeds of one variant.",
        _dual_encoding,
        against=all,
    ),
    Claim(
        "Repetition avoidance (RAM) matters most",
        "in mean ROUGE F1, removing RAM must cost something, and more than removing DEM or PM. "
        "Supported if all three comparisons are for it, and contradicted if any is against.",
        _repetition_avoidance,
    ),
    Claim(
        "A K of 20 to 40 is best",
        "mean ROUGE F1 is averaged over each group of K. Supported if both comparisons are for "
        "it, and contradicted if either is against.",
        _best_length,
    ),
    Claim(
        "A small K raises precision",
        "mean ROUGE precision is averaged over each group of K, and that comparison decides.",
        _precision,
    ),
    Claim(
        "A small K damps repetition",
        "the percentage of repeated trigrams, of the model without coverage, decides.",
        _damping,
    ),
    Claim(
        "α moves between stages",
        f"supported if over {_LEAST_MOVED}% of the weight goes to other words from one stage to "
        "the next, on average, and contradicted if less does. The paper gives no number, so that "
        "threshold is ours.",
        _movement,
    ),
    *(
        Claim(
            f"Bi-AES beats {SYSTEMS[rival]}",
            "in mean ROUGE at full length, supported if recall and F1 are both for it, and "
            "contradicted if both are against. Recall alone would reward longer sentences.",
            partial(_bi_aes, rival),
            against=all,
        )
        for rival in ("uni-aes", "nn-se", "lead")
    ),
]
