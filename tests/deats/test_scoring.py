import numpy as np
import pytest

from data_pipeline import UserError
from data_pipeline.vocabulary import STOP

TEXT = "A zed b . C a d zed e ."


@pytest.fixture(scope="module")
def model(small_model):
    return small_model()


def test_each_token_gets_the_probability_of_teacher_forcing_and_an_unknown_one_is_marked(model):
    found, short = model.score([TEXT, "A b."], ["Zed f yak.", ""])
    source, target = [[4, 11, 5, 10, 6, 4, 7, 11, 8, 10]], [[11, 9, 1, 10, STOP]]
    expected = model((np.int32(source), np.int32(target))).log_probability.numpy()[0]
    assert found.tokens == ["zed", "f", "yak", ".", "[STOP]"] and short.tokens == ["[STOP]"]
    assert found.unknown.tolist() == [False, False, True, False, False]
    np.testing.assert_allclose(found.log_probabilities, expected, atol=1e-5)
    assert found.perplexity == pytest.approx(np.exp(-expected.mean()), rel=1e-4)


@pytest.mark.parametrize("penalty", [1.0, 0.4])
def test_the_best_alternative_is_the_summary_and_each_has_the_score_of_its_tokens(model, penalty):
    model.pointer_generator.b_v.assign(np.where(np.arange(11) == STOP, 2, 0))
    model.pointer_generator.b_g.assign(1)
    options = {"decoding": "paper", "min_length": 3, "length_penalty": penalty}
    (summary,), (plain,) = (
        model.summarize(TEXT, n_best=4, **options),
        model.summarize(TEXT, **options),
    )
    texts, scores, tokens = zip(*summary.alternatives, strict=True)
    assert texts[0] == summary.text == plain.text and not plain.alternatives
    assert len(set(tokens)) == 4 and list(scores) == sorted(scores, reverse=True)
    forced = [each.log_probabilities for each in model.score([TEXT] * 4, tokens)]
    np.testing.assert_allclose(scores, [x.sum() / len(x) ** penalty for x in forced], atol=1e-5)


@pytest.mark.parametrize(
    ("summaries", "named"),
    [
        (["A.", "B."], "`articles` has 1.*`summaries` has 2"),
        ([None], "position 0"),
        ("a " * 2000, "1,000"),
    ],
    ids=["unequal", "none", "long"],
)
def test_wrong_use_is_named(model, summaries, named):
    with pytest.raises(UserError, match=named):
        model.score([TEXT], summaries)
