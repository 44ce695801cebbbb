"""The shipped Bi-AES on texts written for these tests."""

import itertools
from pathlib import Path

import pytest

import aes

FOLDER = Path(aes.__file__).with_name("shipped")
NEWS = (
    "A fire destroyed the historic Marlow paper mill on Friday, killing two workers and forcing "
    "400 residents to leave their homes, police said."
)
STORY = [
    NEWS,
    "The blaze began in a storeroom shortly after midnight and spread to four other buildings.",
    "“I have never seen anything like it,” said one neighbour.",
    "“It was just so very loud, you know.”",
    "Investigators believe that faulty wiring was to blame, and have questioned the owner.",
    "Click here to follow us for more on this story.",
]


@pytest.fixture(scope="module")
def model():
    return aes.load()


def test_it_is_a_small_bi_aes_made_by_its_recipe(model):
    lines = (FOLDER / "recipe.flags").read_text().splitlines()
    flags = dict(line[2:].split("=") for line in lines if line.startswith("--"))
    assert (flags.pop("model"), type(model)) == ("bi-aes", aes.BiAES)
    preset = aes.PRESETS[flags.pop("preset")]
    changes = {name: type(getattr(preset, name))(value) for name, value in flags.items()}
    assert model.settings == preset.replace(**changes)
    assert (FOLDER / "model.keras").stat().st_size <= 15_000_000


def test_it_takes_the_facts_and_leaves_the_chatter(model):
    assert model.summarize(" ".join(STORY))[0].sentences == (STORY[0], STORY[1], STORY[4])


@pytest.mark.parametrize("options", [{"decoding": "paper"}, {"content_selection": False}])
def test_the_network_itself_finds_the_facts_wherever_they_stand(model, options):
    text = " ".join([STORY[5], STORY[3], STORY[2], NEWS, STORY[4]])
    (extract,) = model.summarize(text, sentences=1, **options)
    assert (
        extract.text == NEWS and extract.probabilities[0] > 3 * model.read(text)[0].probabilities[1]
    )


def test_capitals_change_nothing(model):
    plain, shouted = model.summarize([" ".join(STORY), " ".join(STORY).upper()])
    assert shouted.text == plain.text.upper()


def test_one_sentence_is_its_own_summary(model):
    assert model.summarize("The shop closes at noon.")[0].text == "The shop closes at noon."


def test_a_sentence_of_1400_words_is_passed_over(model):
    endless = "Then " + "more rain and wind " * 350 + "came."
    (extract,) = model.summarize(" ".join([endless, *STORY]))
    assert {STORY[0], STORY[1]} <= set(extract.sentences) <= {STORY[0], STORY[1], STORY[4]}


def test_sentence_150_of_200_can_be_chosen(model):
    parts = itertools.product(
        ["I", "We", "You", "They", "She"],
        ["thought", "felt", "knew", "guessed", "hoped"],
        ["it", "that"],
        ["was fine", "seemed nice", "looked good", "sounded right"],
    )
    sentences = [" ".join(words) + "." for words in parts]
    sentences[149] = NEWS
    (extract,) = model.summarize(" ".join(sentences))
    assert 149 in extract.positions
    assert extract.tokens_read == extract.tokens_in_source
