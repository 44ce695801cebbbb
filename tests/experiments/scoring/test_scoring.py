import gzip
import json

import numpy as np
import pytest

from data_pipeline import rouge
from data_pipeline.errors import InputWarning, UserError
from experiments.scoring import Scores, paired_test, score_all
from experiments.scoring.report import report


def random_scores(count):
    return Scores(np.random.default_rng(0).uniform(0, 0.9, (count, 5, 3)), "random")


def test_each_document_is_scored_and_the_signature_names_the_settings():
    summaries = [["the mill burned down"], ["rain fell"]]
    references = [[["the mill burned"]], [["rain"], ["snow fell"]]]
    scores = score_all(summaries, references, byte_limit=9, notes={"decoding": "paper"})
    expected = [rouge.score(*pair, 9) for pair in zip(summaries, references, strict=True)]
    np.testing.assert_array_equal(scores.per_document, expected)
    assert {"scorer:builtin", "bytes:9", "references:1-2", "decoding:paper"} < set(
        scores.signature.split("|")
    )


def test_chinese_text_scores_zero_with_a_warning():
    with pytest.warns(InputWarning, match=r"a-z.* 1 of 2 .* 2") as caught:
        scores = score_all([["rain"], ["下雨了"]], [[["rain"]], [["下雨了"]]], notes={})
    assert len(caught) == 2
    assert not scores.per_document[1].any()


def test_an_empty_summary_counts_as_zero_with_a_warning():
    with pytest.warns(InputWarning, match="summary .* 1 of 2"):
        scores = score_all([[], ["rain"]], [[["rain"]], [["rain"]]], notes={})
    assert scores.per_document[:, 0, 2].tolist() == [0, 1]


def test_nothing_to_score_or_to_score_against_is_refused():
    with pytest.raises(UserError, match="no summaries"):
        score_all([], [], notes={})
    with pytest.raises(UserError, match="document 2"):
        score_all([["rain"], ["snow"]], [[["rain"]], []], notes={})


def test_pairing_finds_a_steady_gain_far_inside_the_intervals():
    worse = random_scores(50)
    better = Scores(worse.per_document + 0.01, "better")
    assert (better.estimate.low < worse.estimate.mean).all()
    difference, p_values = paired_test(better, worse)
    np.testing.assert_allclose(difference, 0.01)
    assert p_values.max() < 0.01


def test_a_paired_test_of_few_documents_warns_and_one_of_unequal_sets_fails():
    with pytest.warns(InputWarning, match="overconfident"):
        paired_test(random_scores(3), random_scores(3))
    with pytest.raises(ValueError, match="3 documents with 1"):
        paired_test(random_scores(3), random_scores(1))


def test_reports_run_from_0_to_100_and_hold_the_test_and_further_figures():
    scores = Scores(np.tile([0.5, 0.25, 0.125], (40, 5, 1)), "ours")
    against = Scores(np.full((40, 5, 3), 0.25), "theirs")
    result = json.loads(report(scores, against, "json", {"length": np.float32(7.5)}))
    assert (result["count"], result["signature"], result["length"]) == (40, "ours", 7.5)
    assert result["rouge-l"] == {
        "precision": 50,
        "recall": 25,
        "f1": 12.5,
        "interval": {"precision": [50, 50], "recall": [25, 25], "f1": [12.5, 12.5]},
    }
    assert result["against"]["rouge-2"]["f1"] == 25
    assert result["difference"]["rouge-2"]["f1"] == -12.5
    assert result["difference"]["rouge-2"]["p"] == {"precision": 0.002, "recall": 1, "f1": 0.002}

    text = report(scores, against, "text", {"length": 7.5})
    for part in ("length: 7.50", "12.50 [12.50, 12.50]", "-12.50 [-12.50, -12.50] p=0.002"):
        assert part in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("system", "byte_limit", "statistic", "expected"),
    [
        ("baseline", None, "f1", [31.332, 11.810, 6.263, 3.903, 28.832]),
        ("pointer-gen", None, "f1", [36.436, 15.661, 9.116, 6.160, 33.420]),
        ("pointer-gen-cov", None, "f1", [39.530, 17.281, 10.050, 6.749, 36.383]),
        ("pointer-gen-cov", 75, "recall", [30.737, 16.390, 9.825, 6.871, 19.284]),
        ("pointer-gen-cov", 275, "recall", [40.769, 17.974, 10.451, 6.991, 32.913]),
    ],
)
def test_the_whole_test_set_has_the_scripts_averages(
    real_data, system, byte_limit, statistic, expected
):
    with gzip.open(real_data / "rouge" / "see2017_outputs.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    summaries = [row[system].split("\n") for row in rows]
    references = [[row["reference"].split("\n")] for row in rows]
    scores = score_all(summaries, references, byte_limit=byte_limit, notes={})
    result = json.loads(report(scores, None, "json"))
    assert [result[measure][statistic] for measure in rouge.MEASURES] == expected
