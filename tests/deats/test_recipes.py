"""The starting values that let coverage and the secondary encoder learn."""

import numpy as np
import pytest

import deats
from data_pipeline import Vocabulary
from experiments.training.schedule import learning_rate

CPU = deats.PRESETS["cpu"]


@pytest.mark.parametrize(("first", "remembers"), [(CPU.initial_importance, True), (0.0, False)])
def test_a_small_first_alpha_remembers_the_opening_of_an_article(first, remembers):
    model = deats.Deats(CPU.replace(initial_importance=first), Vocabulary(map(str, range(50))))
    source = np.repeat(np.random.default_rng(0).integers(4, 54, (1, 400), np.int32), 3, axis=0)
    source[1, :100], source[2, -100:] = 4, 4
    secondary = model.reread(model.read(source), np.zeros((3, 1, 128), "f"), 0).secondary[:, 0]
    by_opening, by_end = np.linalg.norm(secondary[1:] - secondary[0], axis=1)
    assert (by_opening > by_end / 10) == remembers


def test_coverage_from_zero_weights_comes_on_without_changing_the_attention(small_model, batch):
    off, on = (small_model(coverage=x, coverage_starts_at_zero=True) for x in (False, True))
    np.testing.assert_allclose(on(batch).attention, off(batch).attention, atol=1e-6)


def test_the_mean_alpha_is_reported_over_real_words(small_model, batch):
    model = small_model(importance="constant", initial_importance=0.25)
    np.testing.assert_allclose(model.losses_of(batch, 0.0)["importance"], 0.25, atol=1e-6)


def test_coverage_starts_at_the_peak_learning_rate():
    start = round(CPU.coverage_from * CPU.steps)
    rates = [learning_rate(CPU, step) for step in (start, (start + CPU.steps) / 2, CPU.steps)]
    assert rates == pytest.approx([CPU.learning_rate, CPU.learning_rate / 2, 0])


def test_the_paper_preset_takes_up_only_the_reading_of_eq_9():
    paper = deats.PRESETS["paper"]
    assert paper.secondary_into == "state" and paper.plateau > CPU.plateau == 0
    assert not (paper.initial_importance or paper.coverage_starts_at_zero or paper.decay_from)
