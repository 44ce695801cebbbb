import math
import re

import numpy as np
import pytest

from experiments.reproduce.report import claims, pages
from experiments.reproduce.report.verdicts import (
    CONTRADICTED,
    NO_EFFECT,
    NOT_TESTABLE,
    SMALLER,
    SUPPORTED,
    UNRESOLVED,
)
from experiments.reproduce.variants import TABLE_IV, TABLE_VI
from experiments.scoring.estimates import intervals, levels


def verdict(made_up, words):
    (claim,) = (each for each in claims.CLAIMS if words in each.text)
    return claims.findings(claim, made_up.recipes())[0].verdict


def says(made_up, words, page="findings.md"):
    return words in pages.Report(made_up.recipes()).render(page)


def controls(made_up, oracle=2.8, lookup=0.9):
    for seed in (0, 1):
        made_up.likelihood("no-dem", 3 + seed / 1000, seed=seed)
        made_up.looked_up("lookup-deats", lookup + seed / 1000, seed)
        made_up.looked_up("lookup-no-dem", 0.2, seed)
    made_up.likelihood("oracle-alpha", oracle)


def with_and_without(made_up, *seeds):
    for seed, pair in enumerate(seeds):
        for variant, level in zip(("deats", "no-dem"), pair, strict=True):
            made_up.scored(variant, level, seed=seed)
    return verdict(made_up, "Dual encoding")


def test_a_claim_without_its_runs_has_no_verdict(made_up):
    assert {verdict(made_up, claim.text).word for claim in claims.CLAIMS} == {"not run"}
    made_up.scored("deats", 40)
    assert verdict(made_up, "Dual encoding") == ("not run", "no-dem is not trained yet")


@pytest.mark.parametrize(
    ("seeds", "word"),
    [  # the paper claims +0.96, and articles differ by ±10, which pairing removes
        ([(31, 30), (31.1, 30.1)], SUPPORTED),
        ([(30.5, 30), (30.51, 30.01)], SMALLER),
        ([(30, 30), (30.1, 30.1)], NO_EFFECT),
        ([(30, 31), (30.1, 31.1)], CONTRADICTED),
        ([(31, 30), (34, 33)], UNRESOLVED),  # seeds differ by more than the variants do
        ([(35, 30)], UNRESOLVED),  # one seed
    ],
)
def test_each_verdict_follows_from_the_interval_and_the_claimed_size(made_up, seeds, word):
    controls(made_up)
    assert with_and_without(made_up, *seeds).word == word


def test_a_negative_result_counts_only_if_the_controls_succeed(made_up):
    assert with_and_without(made_up, (30, 30), (30.1, 30.1)).word == UNRESOLVED
    controls(made_up, oracle=3)
    assert verdict(made_up, "Dual") == (NOT_TESTABLE, "even oracle α does not lower the loss")
    controls(made_up, lookup=0.2)
    assert "needs rereading" in verdict(made_up, "Dual").reason


def test_a_variant_with_one_seed_borrows_the_spread_and_none_may_write_much_unk(made_up):
    with_and_without(made_up, (35, 34), (35.1, 34.1))
    made_up.scored("no-ram", 31)
    made_up.scored("no-pm", 33, unknown=4)
    assert verdict(made_up, "RAM").word == SUPPORTED
    made_up.scored("no-pm", 20)
    assert verdict(made_up, "RAM").word == CONTRADICTED
    made_up.scored("no-pm", 20, unknown=6)
    assert verdict(made_up, "RAM") == (NOT_TESTABLE, "15% of what DEATS w/o PM writes is UNK")
    assert says(made_up, NOT_TESTABLE, "results.md")


def test_the_pointer_is_judged_against_deats_with_the_same_vocabulary(making_up, tmp_path):
    made_up = making_up(tmp_path, seeds=2, no_pointer_vocabulary_size=900)
    with_and_without(made_up, (35, 34), (35.1, 34.1))
    made_up.scored("no-ram", 31)
    made_up.scored("no-pm", 33)
    word, reason = verdict(made_up, "RAM")
    assert word == UNRESOLVED and "another vocabulary" in reason
    assert says(made_up, "another vocabulary", "results.md")
    assert not says(made_up, "ROUGE-2 alone", "results.md")
    made_up.scored("large-vocabulary", 39)
    assert verdict(made_up, "RAM").word == CONTRADICTED
    assert says(made_up, "alone by -4.05, and removing the pointer by -6.00", "results.md")


def test_each_recipe_has_its_own_verdict_and_only_the_controls_are_shared(making_up, tmp_path):
    paper = making_up(tmp_path / "paper", seeds=2, preset="paper", changes={"hidden_size": 9})
    tuned = making_up(tmp_path / "tuned", seeds=2)
    paper.scored("deats", 30)
    with_and_without(tuned, (41, 40), (41.1, 40.1))

    def found():
        findings = claims.findings(claims.CLAIMS[0], paper.recipes(tuned))
        return {each.recipe: each.verdict.word for each in findings}

    assert found() == {"tuned": SUPPORTED}
    with_and_without(paper, (30, 30), (30.1, 30.1))
    assert found() == {"paper": UNRESOLVED, "tuned": SUPPORTED}
    controls(tuned)
    assert found() == {"paper": NO_EFFECT, "tuned": SUPPORTED}


@pytest.mark.parametrize(("lead", "words"), [(40, "and every variant"), (33, "not every variant")])
def test_the_findings_say_whether_lead_is_ahead(made_up, lead, words):
    for variant, level in {"deats": 30, "no-dem": 35, "lead": lead}.items():
        made_up.scored(variant, level)
    assert says(made_up, words)


@pytest.mark.parametrize(
    ("level", "words"), [(36, "raises"), (35, "does not measurably change"), (34, "lowers")]
)
def test_the_findings_say_what_dual_encoding_does(made_up, level, words):
    word, _ = with_and_without(made_up, (level, 35), (level + 0.1, 35.1))
    assert says(made_up, f"Dual encoding {words} mean ROUGE") and says(made_up, f"“{word}”")


def test_the_findings_say_when_an_interval_leaves_out_the_seeds(made_up):
    with_and_without(made_up, (35, 34))
    assert says(made_up, "covers only the choice of articles")
    with_and_without(made_up, (35, 34), (35.1, 34.1))
    assert not says(made_up, "covers only the choice of articles")


def test_the_finding_on_aes_is_that_of_the_leading_recipe(making_up, tmp_path):
    paper, tuned = making_up(tmp_path / "paper", preset="paper"), making_up(tmp_path / "tuned")

    def effects():
        text = pages.Report(paper.recipes(tuned)).render("findings.md")
        found = re.findall(r"(\S+) \[\S+ \S+ against \S+ \((\S+) in F1", text)
        return np.array(found, float).round().tolist()

    for variant, level in {"lead": 30, "uni-aes": 31, "nn-se": 32, "bi-aes": 34}.items():
        tuned.scored(variant, level, "aes")
    assert effects() == [[4, 4], [3, 3], [2, 2]]
    for variant, level in {"lead": 30, "uni-aes": 33, "nn-se": 32, "bi-aes": 38}.items():
        paper.scored(variant, level, "aes", recall=2 * level)
    assert effects() == [[16, 8], [10, 5], [12, 6]]


def test_a_diverged_run_gives_no_verdict(made_up):
    made_up.scored("deats", 40)
    made_up.trained(made_up.study.run("no-dem"), loss=math.nan)
    assert verdict(made_up, "Dual encoding").word == "flagged"


def test_few_articles_decide_nothing(making_up, tmp_path):
    made_up = making_up(tmp_path, seeds=2, limit=20)
    assert "20 articles" in with_and_without(made_up, (40, 30), (40, 30)).reason


@pytest.mark.parametrize(("reliance", "word"), [(0.05, SUPPORTED), (0.001, NOT_TESTABLE)])
def test_claims_about_k_and_alpha_need_a_live_encoder(made_up, reliance, word):
    for seed in (0, 1):
        for k in TABLE_IV:
            level = 35 if 20 <= k <= 40 else 32
            made_up.scored("deats", level, f"k{k}", seed, precision=40 - k / 10)
        for k in TABLE_VI:
            made_up.scored("no-coverage", 30, f"k{k}", seed, repeated=k)
        for variant in ("deats", "no-coverage"):
            made_up.likelihood(variant, 3, reliance, seed)
        made_up.probed([[0.9, 0.1], [0.1, 0.9]], seed)
    assert [verdict(made_up, claim.text).word for claim in claims.CLAIMS[2:6]] == [word] * 4
    made_up.scored("no-dem", 35)
    assert says(made_up, "does not learn to use") == (word == NOT_TESTABLE)


def test_turning_every_word_down_moves_no_weight(made_up):
    for seed in (0, 1):
        made_up.likelihood("deats", 3, 0.05, seed)
        made_up.probed([[0.8, 0.4], [0.2, 0.1]], seed)
    assert verdict(made_up, "α moves").word == CONTRADICTED


@pytest.mark.parametrize("rival", ["lead", "nn-se"])
@pytest.mark.parametrize(("f1", "word"), [(32, SUPPORTED), (28, UNRESOLVED)])
def test_recall_bought_with_f1_is_no_win(made_up, rival, f1, word):
    for seed in (0, 1):
        made_up.scored(rival, 30, "aes", seed, recall=40)
        made_up.scored("bi-aes", f1, "aes", seed, recall=44)
    assert verdict(made_up, f"beats {rival.upper()}").word == word


@pytest.mark.parametrize(("f1", "word"), [(29.9, CONTRADICTED), (30.1, UNRESOLVED)])
def test_a_loss_in_recall_is_withheld_by_any_gain_in_f1(made_up, f1, word):
    for seed in (0, 1):  # whose F1 differs by far more than the models' does
        made_up.scored("nn-se", 30 + seed, "aes", seed, recall=44)
        made_up.scored("bi-aes", f1 + seed, "aes", seed, recall=40)
    assert verdict(made_up, "beats NN-SE").word == word


def test_a_gain_over_lead_borrows_the_spread_and_is_judged_by_its_sign(made_up):
    made_up.scored("lead", 30, "aes")
    made_up.scored("bi-aes", 31, "aes")
    assert verdict(made_up, "beats LEAD").word == UNRESOLVED
    for seed in (0, 1):
        made_up.scored("nn-se", 31 + seed / 100, "aes", seed)
    assert verdict(made_up, "beats LEAD").word == SUPPORTED


def test_intervals_cover_the_truth_when_seeds_and_articles_both_vary():
    random, trials = np.random.default_rng(0), 400

    def scores():
        return random.normal(0, 0.3, (3, 1, trials)) + random.normal(0, 3, (1, 100, trials))

    found = intervals(scores(), scores())
    assert 0.92 < np.mean([each.low < 0 < each.high for each in found]) < 0.98
    alone = intervals(scores()[:1], scores()[:1])
    assert not alone[0].covers_seeds and np.mean([x.low < 0 < x.high for x in alone]) < 0.9


def test_the_interval_of_a_score_stays_among_the_values_that_it_can_take():
    two_seeds = np.array([[1, 50, 97], [3, 51, 99]])[:, None] * np.ones((1, 40, 1))
    small, middle, large = intervals(two_seeds)
    assert small.low < 0 and large.high > 100
    assert levels(two_seeds) == [small._replace(low=0), middle, large._replace(high=100)]
