import pytest

from data_pipeline.errors import UserError
from data_pipeline.text import tokenize
from data_pipeline.vocabulary import Vocabulary
from deats import PRESETS, prose
from deats.decoding.options import DecodingOptions

VOCABULARY = Vocabulary(["the", "police", "says", "Monday", "U.S.", "I", "it", "storm"])
SOURCE = (
    "Police said McAllister's 32-year-old iPhone cost $1,000 (about €900) in the U.S. "
    "The storm hit AT&T hard. \"We can't say,\" the players' coach José said."
)


def write(tokens, source=SOURCE, tidy=True):
    return [x for x, *_ in prose.sentences(tokens.split(), tokenize(source), VOCABULARY, tidy)]


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("mcallister 's 32 - year - old iphone .", ["McAllister's 32-year-old iPhone."]),
        ("iphone cost $ 1,000 ( about € 900 ) .", ["iPhone cost $1,000 (about €900)."]),
        ("josé says the police hit at & t monday .", ["José says the police hit AT&T Monday."]),
        ("it hit the u.s. . the storm hit .", ["It hit the U.S.", "The storm hit."]),
        ('josé says " we ca n\'t say . " it hit .', ['José says "we can\'t say."', "It hit."]),
        ("the players ' coach said .", ["The players' coach said."]),
        ("we ca n't say , \" the coach said .", ["We can't say, the coach said."]),
        ("it cost $ 1,000 ( about .", ["It cost $1,000 about."]),
        ("the storm hit . police said the", ["The storm hit."]),
        ("police said the", ["Police said the…"]),
        ("new : the storm hit .", ["The storm hit."]),
        ('it hit . josé says " the storm "', ["It hit.", 'José says "the storm".']),
        ('it hit " josé " police said .', ['It hit "José".', "Police said."]),
        ("", []),
    ],
)
def test_tokens_become_prose(tokens, expected):
    assert write(tokens, SOURCE.replace('"We', '"we')) == expected


@pytest.mark.parametrize(
    ("source", "tokens", "expected"),
    [
        ('He told us: "We will win."', None, None),
        ('"Who did it?" she asked.', None, None),
        ("Yahoo! said a 6'2\" man - a baker - fell.", None, None),
        ("New York is big.", "police said new york is big .", "Police said New York is big."),
        ("The Senate met.", "police said the senate met .", "Police said the Senate met."),
        ("MONDAY (AP) -- It hit.", "it hit monday .", "It hit Monday."),
        ("It hit. Police came.", "it hit , police say .", "It hit."),
        ("It hit, police said.", "it hit , police say .", "It hit, police say."),
        ("The mayor, who left, won.", "the mayor ,", "The mayor…"),
    ],
)
def test_copied_words_keep_the_capitals_and_marks_that_are_their_own(source, tokens, expected):
    assert write(tokens or " ".join(tokenize(source).tokens), source) == [expected or source]


def test_a_tokenized_lower_case_source_still_gives_prose():
    source = "on monday , i did n't see the u.s. team -lrb- 5 % -rrb- ."
    assert write("i did n't see the u.s. team ( 5 % ) monday .", source) == [
        "I didn't see the U.S. team (5%) Monday."
    ]


def test_nothing_is_dropped_from_what_a_table_scores():
    assert write("new : it hit . ( police said", tidy=False) == ["New: it hit.", "(Police said"]


def decoding(**options):
    return DecodingOptions.of(PRESETS["paper"].replace(min_length=50, beam_size=2), **options)


def test_a_reader_gets_the_stored_options_and_a_table_the_papers():
    assert (decoding().beam_size, decoding().lengths(400)) == (2, (50, 100))
    published = decoding(decoding="paper")
    assert (published.beam_size, published.stage_length, published.lengths(400)) == (
        4,
        20,
        (35, 100),
    )
    duc = decoding(decoding="duc")
    assert (duc.stage_length, duc.lengths(400)) == (10, (0, 30))


def test_a_word_budget_or_a_short_source_lowers_the_minimum():
    assert decoding(max_words=16).lengths(400) == (10, 20)
    assert decoding().lengths(24) == (12, 24)
    assert decoding(min_length=80).lengths(100) == (80, 100)


def test_a_maximum_under_the_minimum_is_refused_naming_both():
    with pytest.raises(UserError, match=r"`max_length=20`.*`min_length=50`"):
        decoding(max_length=20, min_length=50)
    for kind in ("reader", "paper"):
        assert decoding(max_length=20, decoding=kind).lengths(400) == (20, 20)
