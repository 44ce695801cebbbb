import math

import numpy as np
import pytest

from experiments.reproduce.report.results import Results
from experiments.reproduce.report.verdicts import (
    CLAIMS,
    CONTRADICTED,
    SUPPORTED,
    UNRESOLVED,
    judge,
)
from experiments.reproduce.variants import TABLE_IV


def verdict(made_up, words):
    (claim,) = (each for each in CLAIMS if words in each.text)
    return judge(claim, Results(made_up.study))


def with_and_without(made_up, *seeds):
    for seed, levels in enumerate(seeds):
        for variant, level in zip(("deats", "no-dem"), levels, strict=True):
            made_up.scored(made_up.study.on_test(variant, seed), level)
    return verdict(made_up, "Dual encoding")


def test_a_claim_without_its_runs_has_no_verdict(made_up):
    assert {judge(claim, Results(made_up.study)).word for claim in CLAIMS} == {"not run"}
    made_up.scored(made_up.study.on_test("deats"), 40)
    found = verdict(made_up, "Dual encoding")
    assert (found.word, found.basis) == ("not run", "no-dem-seed0 is not finished")


@pytest.mark.parametrize(
    ("seeds", "word"),
    [
        ([(31, 30)], SUPPORTED),  # pairing finds it, under a spread of ±10 between articles
        ([(30, 31)], CONTRADICTED),
        ([(30.1, 30)], UNRESOLVED),
        ([(32, 30), (32.5, 30.5)], SUPPORTED),
        ([(30, 32), (30.5, 32.5)], CONTRADICTED),
        ([(30, 34), (30, 30.1)], UNRESOLVED),
        ([(31, 30), (34, 33)], UNRESOLVED),  # seeds differ by more than the variants do
    ],
)
def test_dual_encoding_is_judged_on_every_seed(made_up, seeds, word):
    found = with_and_without(made_up, *seeds)
    assert found.word == word
    assert found.basis == f"80 articles; {'one seed' if len(seeds) == 1 else '2 seeds'}"
    difference = found.rows[0][1]
    assert difference.value.mean == pytest.approx(seeds[0][0] - seeds[0][1], abs=0.05)
    assert difference.quoted == pytest.approx((1.32 + 0.80 + 0.75) / 3)


def test_few_articles_decide_nothing(making_up, tmp_path):
    assert with_and_without(making_up(tmp_path, limit=29), (40, 30)).word == UNRESOLVED


@pytest.mark.parametrize("fault", [{"loss": math.nan}, {"loss": 13.0}, {"dropped": 6}])
def test_a_diverged_run_is_flagged_and_wins_its_rival_nothing(made_up, fault):
    made_up.trained(made_up.study.run("no-dem"), **fault)
    assert with_and_without(made_up, (40, 10)).word == "flagged"


@pytest.mark.parametrize(
    ("no_pm", "word"), [(35, SUPPORTED), (30.1, UNRESOLVED), (25, CONTRADICTED)]
)
def test_ram_must_matter_more_than_each_other_part(made_up, no_pm, word):
    for variant, level in {"deats": 38, "no-dem": 37, "no-ram": 30, "no-pm": no_pm}.items():
        made_up.scored(made_up.study.on_test(variant), level)
    assert verdict(made_up, "RAM").word == word


@pytest.mark.parametrize(("summary", "told"), [("[UNK] [UNK], says [UNK].", 1), ("[UNK] says.", 0)])
def test_a_verdict_says_if_a_variant_writes_mostly_unknown_words(made_up, summary, told):
    for variant, level in {"deats": 38, "no-dem": 37, "no-ram": 30, "no-pm": 7}.items():
        made_up.scored(made_up.study.on_test(variant), level)
    file = made_up.study.on_test("no-pm").summaries
    file.write_text(file.read_text().replace("=1+1", summary))
    found = verdict(made_up, "RAM")
    assert found.word == CONTRADICTED and found.basis.count("mostly UNK") == told
    assert sum("of DEATS w/o PM (75%)." in remark for remark in found.remarks) == told


@pytest.mark.parametrize(
    ("large", "best", "precise"), [(28, SUPPORTED, SUPPORTED), (34, CONTRADICTED, CONTRADICTED)]
)
def test_the_sweep_pairs_its_sample_with_the_whole_test_set(made_up, large, best, precise):
    for k in TABLE_IV:
        level = 28 if k < 20 else 30 if k < 50 else large
        made_up.scored(made_up.study.at_length(k), level, precision=31 if k < 20 else level)
    found = verdict(made_up, "20 to 40")
    assert (found.word, verdict(made_up, "precision").word) == (best, precise)
    assert found.basis == "40 articles; one seed; trained at K = 20, not retrained"
    interval = found.rows[0][1].value
    assert interval.high - interval.low < 0.7  # it would be wider if the rows were mismatched


@pytest.mark.parametrize(("small", "word"), [(3, SUPPORTED), (7, CONTRADICTED)])
def test_repetition_is_judged_without_coverage(making_up, tmp_path, small, word):
    made_up = making_up(tmp_path, retrain=True)
    for k, repeated in {15: small, 30: 5}.items():
        made_up.scored(made_up.study.at_length(k, "no-coverage"), 30, repeated=repeated)
    found = verdict(made_up, "damps")
    assert found.word == word and "retrained for each K" in found.basis


@pytest.mark.parametrize(
    ("second", "moved", "word"),
    [([0.2, 0.2, 0.8, 0.8], 60, SUPPORTED), ([0.4, 0.4, 0.1, 0.1], 0, CONTRADICTED)],
)
def test_alpha_moves_only_if_other_words_get_the_weight(made_up, second, moved, word):
    made_up.probed(np.array([[0.8, 0.8, 0.2, 0.2], second]))
    found = verdict(made_up, "α moves")
    assert found.word == word and found.rows[0][1].value.mean == pytest.approx(moved - 10)


def test_the_fault_checks_stand_beside_the_verdict(made_up):
    made_up.probed(np.array([[0.01, 0.99, 0.99, 0.5]] * 2))
    assert verdict(made_up, "α moves").remarks == [
        "In DEATS 75% of α is within 0.05 of 0 or 1. Zeroing h^s_m changes 25% of its summaries, "
        "and its loss by +0.250 a token."
    ]


@pytest.mark.parametrize(
    ("f1", "recall", "word"), [(32, 42, SUPPORTED), (28, 42, UNRESOLVED), (28, 38, CONTRADICTED)]
)
def test_longer_sentences_alone_do_not_beat_lead(made_up, f1, recall, word):
    made_up.scored(made_up.study.on_aes_test("lead"), 30, recall=40)
    made_up.scored(made_up.study.on_aes_test("bi-aes"), f1, recall=recall)
    found = verdict(made_up, "beats LEAD")
    assert (found.word, found.basis) == (word, "40 articles; one seed")
