"""Drafts that would mislead, and drafts that shorten well, each with what a reader is given."""

import pytest

from data_pipeline import Vocabulary, tokenize
from data_pipeline.structure import find_prose
from deats import PRESETS
from deats.decoding.composing import composed, drafted
from deats.decoding.excerpts import excerpts
from deats.decoding.options import DecodingOptions

VOCABULARY = Vocabulary("the a of mill owner rebuild promised to with spoke on bought".split())


def edited(article, draft):
    text, options = find_prose(article), DecodingOptions.of(PRESETS["tiny"], faithful=True)
    (excerpt,) = excerpts([text], 400, None)
    drafts = list(drafted(tokenize(draft).tokens, excerpt, VOCABULARY, True))
    return composed(drafts, text, None, VOCABULARY, options)


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Ann Lee, 34, was arrested at the mill.", "Ann Lee was arrested at the mill."),
        ("Lee, who lives in Austin, Texas, has been charged.", "Lee has been charged."),
        ("Ann Lee, a retired nurse, won the race in May.", "Ann Lee won the race in May."),
        ("Ann Lee (pictured left) won the race in May.", "Ann Lee won the race in May."),
        ("The mill -- the oldest in town -- has burned down.", "The mill has burned down."),
        ("But the council will close the bridge.", "The council will close the bridge."),
        ("On Monday, workers closed the old bridge.", "Workers closed the old bridge."),
        ("The council closed the bridge after it cracked.", "The council closed the bridge."),
        ("The council closed the bridge, which is old.", "The council closed the bridge."),
        ("The council closed the bridge on Monday.", "The council closed the bridge."),
    ],
)
def test_a_sound_cut_is_kept(source, draft):
    assert [each.text for each in edited(source, draft)] == [draft]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("The costs will be split 60/20/20 by the three towns.", "The costs will be split 60/20."),
        ("The council did not close the bridge.", "The council did close the bridge."),
        (
            "The mayor did not quit the council because she was ill.",
            "The mayor did not quit the council.",
        ),
        ("The mayor stole the money, a rival claimed.", "The mayor stole the money."),
        ("According to a rival, the mayor stole the money.", "The mayor stole the money."),
        ("If the vote fails, the town will close the school.", "The town will close the school."),
        ("Lee was charged with theft, but was later cleared.", "Lee was charged with theft."),
        ("A man who shot his old dog after a row has been jailed.", "A man who shot his old dog."),
        ("A young man arrested in town after a chase has died.", "A young man arrested in town."),
        (
            "Lee is the first woman to win the race while ill.",
            "Lee is the first woman to win the race.",
        ),
        (
            "The town was hit by floods just days after the fire.",
            "The town was hit by floods just days.",
        ),
        ('Lee said: "We lost the game, which is sad."', 'Lee said: "We lost the game."'),
        (
            "Pleading age, illness and ignorance, the mayor denied the charge.",
            "Illness and ignorance, the mayor denied the charge.",
        ),
        ("The owner bought a car, a boat, and a house.", "The owner bought a car, a boat."),
    ],
)
def test_a_cut_that_would_mislead_is_undone(source, draft):
    assert [each.text for each in edited(source, draft)] == [source]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("On Monday, the owner, 34, was arrested at home.", "On Monday was arrested at home."),
        ("Lee, 34, and Roy, 40, were arrested at home.", "Lee were arrested at home."),
    ],
)
def test_of_too_wide_a_cut_only_the_sound_part_is_made(source, draft):
    assert edited(source, draft)[0].text == source.replace(", 34,", "").replace(", 40,", "")


def test_the_speaker_stays_when_a_clause_goes():
    (sentence,) = edited(
        "Two men died in the fire after a blast, police said.", "Two men died in the fire."
    )
    assert sentence.text == "Two men died in the fire, police said."


def test_a_splice_becomes_its_two_sentences_and_each_names_its_source():
    article = ["No one was injured in the fire.", "Lee thought of leaving, but decided against it."]
    found = edited(" ".join(article), "No one was injured in the fire, but decided against it.")
    assert [(each.text, each.sources) for each in found] == [(article[0], [0]), (article[1], [1])]


def test_a_sentence_from_a_quotation_or_without_its_antecedent_is_dropped():
    article = (
        'The mill burned down on Friday. "It is a lie. The council stole the fund. I deny it," '
        "said Lee. Dana Okafor spoke on Monday. She promised a full review."
    )
    draft = (
        "The mill burned down on Friday. The council stole the fund. She promised a full review."
    )
    assert [each.text for each in edited(article, draft)] == ["The mill burned down on Friday."]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("Dana Okafor spoke on Monday.", ("Dana Okafor promised to rebuild the mill.", [1, 0])),
        ("Dana Okafor spoke with Ann Lee.", ("She promised to rebuild the mill.", [1])),
    ],
)
def test_a_name_replaces_a_pronoun_only_if_no_other_could(before, expected):
    article = f"{before} She promised to rebuild the mill."
    found = edited(article, "Dana Okafor promised to rebuild the mill.")[-1]
    assert (found.text, found.sources) == expected
