"""The papers' claims, and what is compared to test each. `details.md` words each method."""

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from experiments.reproduce import variants
from experiments.reproduce.report.results import QUOTED, Missing, Recipes, Results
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
LEAST_MOVED = 10  # percent of α's weight
UNUSED = "the secondary encoder goes unused"
_SMALL, _MIDDLE, _LARGE = (10, 15), (20, 25, 30, 40), (50, 100)


class Claim(NamedTuple):
    text: str
    tables: Sequence[str]  # the `--tables` that give its evidence
    evidence: Callable[[Results], Evidence]


class Finding(NamedTuple):
    recipe: str
    verdict: Verdict
    comparisons: Sequence[Comparison] = ()


def findings(claim: Claim, recipes: Recipes) -> list[Finding]:
    """One for each recipe that has the claim's runs, or else why the main study has not."""
    found = []
    for results in recipes:
        try:
            evidence = claim.evidence(results)
        except Missing as missing:
            found.append(Finding(results.recipe, Verdict(missing.state, str(missing))))
            continue
        if claim is CLAIMS[0]:
            evidence = evidence._replace(if_negative=failed_control(recipes))
        found.append(Finding(results.recipe, judge(evidence), evidence.comparisons))
    return [each for each in found if each.verdict.word != "not run"] or found[:1]


def between(
    values_of: Callable[[str], Values],
    ahead: str,
    behind: str,
    repeated: Iterable[str] = variants.REPEATED[:2],
) -> Interval:
    """One variant less another, with the variance between seeds of the `repeated` ones."""
    return intervals(values_of(ahead), values_of(behind), _peers(values_of, repeated))[0]


def _peers(values_of: Callable[[str], Values], repeated: Iterable[str]) -> list[Values]:
    peers = []
    for variant in repeated:
        with contextlib.suppress(Missing):
            peers.append(values_of(variant))
    return peers


def gain(results: Results, ahead: str, behind: str, key: str = "test") -> Interval:
    """One variant less another, in mean ROUGE F1."""
    return between(lambda variant: results.of(variant, key).mean(), ahead, behind)


def lookup_answers(results: Results, variant: str) -> Values:
    return 100 * results.of(variant, "lookup")["answer"]


def reliance(results: Results, variant: str = "deats") -> Interval:
    """What another article's h^s_m adds to the loss."""
    likelihood = results.of(variant, "likelihood")
    return intervals(likelihood["loss_swapped"] - likelihood["loss"])[0]


def is_live(results: Results, variant: str = "deats") -> bool:
    cost = reliance(results, variant)
    return cost.low > 0 and cost.mean >= LEAST_LIVE


def other_vocabulary(results: Results) -> int | None:
    """How many words the variant without the pointer knows, if that is not as many as DEATS."""
    sizes = (unit.settings.vocabulary_size for unit in results.named("no-pm"))
    return next((size for size in sizes if size != results.design.deats.vocabulary_size), None)


def quoted_gain(table: str, ahead: Iterable[object], behind: Iterable[object]) -> float:
    """The paper's own difference in mean ROUGE between two groups of a table's rows."""
    one, other = ([QUOTED["deats"][table][str(row)] for row in rows] for rows in (ahead, behind))
    return float(np.mean(one) - np.mean(other))


def failed_control(recipes: Recipes) -> Verdict | None:
    """Why a failure of dual encoding would say nothing about the idea, if it would not."""
    answers = partial(lookup_answers, recipes.first("lookup-deats", "lookup"))
    try:
        oracle = between(recipes.first("oracle-alpha", "likelihood").loss, "no-dem", "oracle-alpha")
        lookup = between(answers, "lookup-deats", "lookup-no-dem", variants.LOOKUP)
    except Missing as missing:
        return Verdict(UNRESOLVED, f"a negative result needs its controls, and {missing}")
    if oracle.low <= 0:
        return Verdict(NOT_TESTABLE, "even oracle α does not lower the loss")
    if lookup.low <= 0:
        return Verdict(NOT_TESTABLE, "DEATS does not win on the task that needs rereading")
    return None


def _ablations(results: Results, *pairs: tuple[str, str]) -> Evidence:
    comparisons = [
        Comparison(
            f"{VARIANTS[ahead].label} less {VARIANTS[behind].label}",
            gain(results, ahead, behind),
            quoted_gain("table_5", [ahead], [behind]),
        )
        for ahead, behind in pairs
    ]
    evidence = Evidence(comparisons, sum(results.data["test_rows"].values()))
    for variant in sum(pairs, ()):
        if (unknown := results.of(variant).unknown) > MOST_UNKNOWN:
            reason = f"{unknown:.0f}% of what {VARIANTS[variant].label} writes is UNK"
            return evidence._replace(obstacle=Verdict(NOT_TESTABLE, reason))
    return evidence


def _repetition_avoidance(results: Results) -> Evidence:
    evidence = _ablations(results, *((other, "no-ram") for other in ("deats", "no-dem", "no-pm")))
    if not results.seeds("large-vocabulary"):
        if evidence.obstacle or not other_vocabulary(results):
            return evidence
        unlike = Verdict(UNRESOLVED, "the variant without the pointer has another vocabulary")
        return evidence._replace(obstacle=unlike)

    def scores(variant: str) -> Values:
        return results.of(variant).mean()

    # Each loss is taken against DEATS of its own vocabulary and seed, so it varies as two runs.
    pairs = ("deats", "no-ram"), ("large-vocabulary", "no-pm")
    ram, pointer = (scores(whole)[:1] - scores(part)[:1] for whole, part in pairs)
    peers = [math.sqrt(2) * each for each in _peers(scores, variants.REPEATED[:2])]
    *others, last = evidence.comparisons
    label = "What removing RAM costs, less what removing PM costs at its own vocabulary"
    last = last._replace(label=label, interval=intervals(ram, pointer, peers)[0])
    return evidence._replace(comparisons=[*others, last])


def _if_live(compare: Callable[[Results], Evidence], variant: str, results: Results) -> Evidence:
    """A claim about the secondary encoder cannot be tested on a model that ignores it."""
    if is_live(results, variant):
        return compare(results)
    evidence = Evidence([], 0)
    with contextlib.suppress(Missing):
        evidence = compare(results)
    return evidence._replace(obstacle=Verdict(NOT_TESTABLE, UNUSED))


def by_length(
    values_at: Callable[[int], Values], ahead: Sequence[int], behind: Sequence[int]
) -> Comparison:
    """The mean over some K less that over others. It is taken within each seed."""
    values = {k: values_at(k) for k in (*ahead, *behind)}
    if len({len(each) for each in values.values()}) > 1:
        raise Missing("not run", "a seed has not been decoded at every K")
    one, other = (np.mean([values[k] for k in lengths], axis=0) for lengths in (ahead, behind))
    label = " less ".join(f"K = {', '.join(map(str, lengths))}" for lengths in (ahead, behind))
    return Comparison(label, intervals(one - other)[0], smallest=1)


def _best_length(results: Results) -> Evidence:
    comparisons = [
        by_length(lambda k: results.of("deats", f"k{k}").mean(), _MIDDLE, others)._replace(
            quoted=quoted_gain("table_4", _MIDDLE, others)
        )
        for others in (_SMALL, _LARGE)
    ]
    return Evidence(comparisons, results.data["sweep_rows"])


def _precision(results: Results) -> Evidence:
    found = by_length(lambda k: results.of("deats", f"k{k}").mean("precision"), _SMALL, _LARGE)
    return Evidence([found], results.data["sweep_rows"])


def _damping(results: Results) -> Evidence:
    large, small = variants.TABLE_VI
    found = by_length(lambda k: results.of("no-coverage", f"k{k}").repeated, [large], [small])
    return Evidence([found], results.data["sweep_rows"])


def _movement(results: Results) -> Evidence:
    moved = results.of("deats", "probe")["moved"]
    moved = moved[:, np.isfinite(moved[0]).any(axis=1)]
    if not moved.size:
        raise Missing("not run", "no reference is longer than one stage")
    label = f"Percent of the weight that moves, less {LEAST_MOVED}"
    interval = intervals(np.nanmean(moved, axis=2) - LEAST_MOVED)[0]
    return Evidence([Comparison(label, interval)], moved.shape[1])


def extractive_gain(results: Results, ahead: str, behind: str, statistic: str) -> Interval:
    """One extractor less another, or less LEAD, in mean ROUGE."""

    def values_of(variant: str) -> Values:
        return results.of(variant, "aes").mean(statistic)

    if behind == "lead":  # which no seed moves
        gains = values_of(ahead) - values_of(behind)
        return intervals(gains, peers=_peers(values_of, EXTRACTIVE))[0]
    return between(values_of, ahead, behind, EXTRACTIVE)


def quoted_extractive_gain(ahead: str, behind: str) -> float:
    paper = QUOTED["aes"]["rouge"]["0"]
    return float(np.subtract(paper[ahead], paper[behind])[[0, 1, -1]].mean())


def _bi_aes(rival: str, results: Results) -> Evidence:
    label = f"Bi-AES less {'LEAD' if rival == 'lead' else VARIANTS[rival].label}"
    gain_in = partial(extractive_gain, results, "bi-aes", rival)
    # Our LEAD does not score what the paper's does, so the sizes of gains over it do not compare.
    quoted = quoted_extractive_gain("bi-aes", rival) if rival in ("uni-aes", "nn-se") else None
    comparisons = [
        Comparison(f"{label}, recall", gain_in("recall"), quoted, smallest=0.5),
        Comparison(f"{label}, F1", gain_in("f1"), decides=False),
    ]
    return Evidence(comparisons, results.data["aes_test_rows"])


CLAIMS = [
    Claim("Dual encoding helps", ["dem"], lambda results: _ablations(results, ("deats", "no-dem"))),
    Claim("Repetition avoidance (RAM) matters most", ["V"], _repetition_avoidance),
    Claim("A K of 20 to 40 is best", ["IV"], partial(_if_live, _best_length, "deats")),
    Claim("A small K raises precision", ["IV"], partial(_if_live, _precision, "deats")),
    Claim("A small K damps repetition", ["VI"], partial(_if_live, _damping, "no-coverage")),
    Claim("α moves between stages", ["fig3"], partial(_if_live, _movement, "deats")),
    Claim("Bi-AES beats Uni-AES", ["aes"], partial(_bi_aes, "uni-aes")),
    Claim("Bi-AES beats NN-SE", ["aes"], partial(_bi_aes, "nn-se")),
    Claim("Bi-AES beats LEAD", ["aes"], partial(_bi_aes, "lead")),
    Claim("AES's attention beats uniform attention", ["aes"], partial(_bi_aes, "uniform-aes")),
]
