import numpy as np
import pytest
from scipy import stats

from experiments.scoring.bootstrap import Estimate, p_value, resampled_means


def drand48(seed):
    state = seed * 2**16 + 0x330E
    while True:
        state = (state * 0x5DEECE66D + 0xB) % 2**48
        yield state / 2**48


def test_resamples_are_drawn_by_drand48_from_documents_sorted_as_strings():
    assert next(drand48(0)) == pytest.approx(0.170828036)
    order = [1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9]
    expected = [
        np.mean([order[int(11 * next(draws))] for _ in order])
        for draws in map(drand48, range(1000))
    ]
    np.testing.assert_allclose(resampled_means(np.arange(1.0, 12)), expected)


def test_the_interval_leaves_out_25_resamples_at_each_end():
    assert Estimate.of(np.arange(1000.0)[::-1]) == (499.5, 25, 974)


@pytest.mark.parametrize("shift", [-0.1, 0.03, 0.06, 0.1])
def test_the_p_value_is_near_the_t_tests_on_normal_differences(shift):
    differences = stats.zscore(np.random.default_rng(0).normal(size=400)) + shift
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert p_value(resampled_means(differences)) == pytest.approx(expected, rel=0.3)


def test_the_p_value_is_one_without_a_difference_and_never_zero():
    assert p_value(np.zeros(1000)) == 1
    assert p_value(np.ones(1000)) == 2 / 1001
