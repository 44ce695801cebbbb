"""An option acts, or it is refused by name."""

import pytest

import aes
import deats
from data_pipeline import UserError
from deats.decoding.options import DecodingOptions

STORED = deats.PRESETS["tiny"].replace(faithful=True, content_selection=True)


class Selector:
    ngram_probabilities = opener_probabilities = print


@pytest.mark.parametrize("other", [{"raw": True}, {"decoding": "paper"}, {"decoding": "duc"}])
def test_a_step_for_a_reader_is_off_as_published_and_refused_if_it_is_asked_for(other):
    recipe = DecodingOptions.of(STORED, **other)
    assert not (recipe.faithful or recipe.content_selection)
    for step in ("faithful", "content_selection", "by_section"):
        with pytest.raises(UserError, match=f"`{step}`.*`{next(iter(other))}"):
            DecodingOptions.of(STORED, **other, **{step: True})
    with pytest.raises(UserError, match="`select`"):
        DecodingOptions.of(STORED, Selector(), **other)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"selector": Selector(), "content_selection": False}, "`select`.*`content_selection`"),
        ({"selector": "aes"}, r"str.*aes\.load"),
        ({"min_length": 100, "max_words": 40}, "`min_length=100`.*`max_words=40`"),
        ({"n_best": 5}, "`n_best=5`.*`beam_size=4`"),
        ({"n_best": 2, "by_section": True}, "`n_best`.*`by_section`"),
        ({"argmax": True}, "`argmax`"),
        ({"parts": 2}, "`parts`"),
    ],
)
def test_options_that_contradict_each_other_or_the_model_are_named(options, names):
    with pytest.raises(UserError, match=names):
        DecodingOptions.of(STORED, **options)


def test_eq_14_switches_a_stored_selector_off_and_refuses_one_that_is_asked_for():
    stored = aes.Settings(content_selection=True)
    assert not aes.Selection.of(stored, argmax=True).content_selection
    with pytest.raises(UserError, match=r"`argmax`.*`content_selection`"):
        aes.Selection.of(stored, argmax=True, content_selection=True)
    with pytest.raises(UserError, match="`faithful`"):
        aes.Selection.of(stored, faithful=True)
