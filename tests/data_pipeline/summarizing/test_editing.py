"""Drafts that would mislead, and drafts that shorten well, each with what a reader is given."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline import InputWarning, Vocabulary, tokenize
from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.protocols import Draft
from data_pipeline.summarizing.recipe import Recipe
from deats import prose

VOCABULARY = Vocabulary("the a of mill owner drivers turn valve in on all children".split())


class Fixed:
    """A writer that has one thing to say."""

    window, vocabulary = 400, VOCABULARY

    def __init__(self, draft):
        self.tokens = tokenize(draft).tokens

    def write(self, excerpts):
        found = (prose.sentences(self.tokens, each, VOCABULARY, True) for each in excerpts)
        return [[Draft(self.tokens, 0, list(each))] for each in found]

    def copier(self, text):
        return prose.Copier(text, VOCABULARY)


def summary(article, draft, faithful=True, **steps):
    longer = f"{article} Rain fell all day long."  # one short sentence would be its own summary
    (result,) = pipeline.summarize(longer, Recipe(faithful=faithful, **steps), writer=Fixed(draft))
    return result.summary


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Ann Lee, 34, was arrested at the mill.", "Ann Lee was arrested at the mill."),
        ("Lee, 34, of Austin, Texas, has been charged today.", "Lee has been charged today."),
        ("Ann Lee, 34, climbed the hill in May.", "Ann Lee climbed the hill in May."),
        ("Ann Lee (pictured left) won the race in May.", "Ann Lee won the race in May."),
        ("Ann Lee (left) won the race in May.", "Ann Lee won the race in May."),
        ("But the council will close the bridge.", "The council will close the bridge."),
        ("However, workers closed the old bridge.", "Workers closed the old bridge."),
    ],
)
def test_a_cut_that_is_sure_to_be_safe_is_kept(source, draft):
    assert summary(source, draft).text == draft


@pytest.mark.parametrize(
    "marked",
    [
        "Ann Lee, 34, was arrested at the mill.",
        "The costs will be split 60/20[/20 by the three towns].",
        "The council did [not ]close the bridge.",
        "The mayor stole the money[, a rival claimed].",
        "[According to a rival, ]the mayor stole the money.",
        "[In theory, ]the pump can lift nine tonnes.",
        "The berries are safe to eat[ after they have been cooked].",
        "Guests get their money back[, provided that they cancel by noon].",
        "All staff[ (on night shifts)] will get a rise in May.",
        "Turn the valve[ (left)] to shut off the gas.",
        "Drivers[, 70,] will have to take the test again.",
        "Lee[, 34,] arrested in May, has died in prison.",
        "Lee[, 34, and Roy, 40,] were arrested at home.",
        "Dr. Lee[, a fraud,] says that the pills are safe.",
        "[But ]for the rain, the match would have been played.",
        "[However ]hard he ran, he could not win.",
        "The mill[ -- if the bank agrees --] will open in May.",
        'Lee said: "[But ]Roy[, 40,] has lost the game."',
    ],
)
def test_any_other_is_undone(marked):
    source = marked.replace("[", "").replace("]", "")
    draft = "".join(marked.replace("]", "[").split("[")[::2])
    assert summary(source, draft).text == source


WORDS = "Ann Lee but the not never 12 2.5 mg , , ( ) was said if only left after of".split()


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(st.sampled_from(WORDS), st.booleans()), min_size=6, max_size=16))
def test_no_draft_takes_a_negation_a_dose_or_a_condition_from_a_sentence(marked):
    words, kept = zip(*marked, strict=True)
    source = f"Roy {' '.join(words)} today."
    found = summary(source, f"Roy {' '.join(itertools.compress(words, kept))} today.")
    for sentence, (cited,) in zip(found.sentences, found.sources, strict=True):
        ours, theirs = tokenize(sentence).tokens, tokenize(cited.text).tokens
        for word in ("not", "never", "2.5", "mg", "if", "only", "after"):
            assert ours.count(word) == theirs.count(word)


def test_a_splice_becomes_its_two_sentences_and_each_names_its_source():
    article = ("No one was injured in the fire.", "Lee thought of leaving, but decided against it.")
    draft = "No one was injured in the fire, but decided against it."
    found = summary(" ".join(article), draft)
    assert found.sentences == article and [x.position for (x,) in found.sources] == [0, 1]
    own = summary(" ".join(article), draft, faithful=False)
    assert own.text == draft and [x.position for x in own.sources[0]] == [0, 1]


def test_a_sentence_from_a_quotation_is_dropped_and_a_pronoun_brings_its_antecedent():
    article = (
        'The mill burned down on Friday. "I saw it. The council stole the fund. I am sure," '
        "said Lee. Dana Okafor spoke on Monday. She promised a full review."
    )
    draft = "The council stole the fund. She promised a full review."
    assert (
        summary(article, draft).text == "Dana Okafor spoke on Monday. She promised a full review."
    )


@pytest.mark.parametrize("faithful", [True, False])
def test_a_minimum_is_made_up_from_the_source_or_the_user_is_told(faithful):
    article = "The mill burned down on Friday. Ten crews fought the fire. Trains ran late all week."
    asked = {"draft": "Ten crews fought the fire.", "faithful": faithful, "explicit_minimum": True}
    assert len(summary(article, **asked, min_length=15).sentences) == 3
    with pytest.warns(InputWarning, match="`min_length=99`"):
        assert len(summary(article, **asked, min_length=99).sentences) == 4
