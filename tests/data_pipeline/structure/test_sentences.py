"""Sentences as people write and typeset them."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline import tokenize
from data_pipeline.structure import find_prose

STORY = [
    "The town council voted on Monday to close the old river bridge after engineers found cracks.",
    "The closure will inconvenience about 12,000 drivers a day, according to Mayor Alice Brandt.",
    "A free ferry will carry patients across the river from the East Harwick Medical Centre.",
    "The bridge was built in 1931 and was last repaired thirty years ago.",
]


def sentences(text):
    prose = find_prose(text)
    return [" ".join(prose.quoted(i).split()) for i in range(len(prose.places))]


@pytest.mark.parametrize(
    "mark", ["[1]", "[12][13]", "[3, 4]", " [7]", "[a]", "[citation needed]", "¹", "²³", "1", "4,5"]
)
def test_a_footnote_mark_neither_joins_sentences_nor_stays_in_them(mark):
    assert sentences(" ".join(each + mark for each in STORY)) == STORY


def test_marks_inside_a_sentence_go_too():
    found = sentences("Salt,[1] frost[^2] and lorries crack piers. It shut in 2019.[4] Few came.")
    assert found == ["Salt, frost and lorries crack piers.", "It shut in 2019.", "Few came."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Marsh et al. (2018) found that salt cracks piers.",
        "Okafor et al. [2019] agree (see Fig. 3, Eq. 2 and pp. 4-6).",
        "It costs approx. $2 million, incl. VAT, under Art. 12 of the treaty.",
        "The est. 12,000 drivers must use Hwy. 9 or Rte. 44, Asst. Supt. Maria Cole said.",
        "The program reads argv[1] and covers 40 m² of the floor.",
        "The method is the one that is described in [3].",
        "Version 2.1 Beta beat the world No.1 Ann Lee by 3.5 Elo points.",
        "It needs pythonX.Y, Node.js v3.02 and os.path.join.",
        "Cllr. Lee and Fr. Brown cite Art. XII at tessel.Example today.",
        "It stops while x != 0.",
        "They sold modern art.",
        "Write to Hanna.Brook@Tessel.Example.Org or ann.Lee@example.org by Friday.",
        "It is at https://example.org/Forms.Open?Id=3 and runs on ASP.Net.",
        "The fee is Ksh. 200 a bag, or Rs. 90.",
        "The prize went to Al.",
    ],
)
def test_abbreviations_and_what_only_looks_like_a_mark_stay_whole(sentence):
    assert sentences(f"{sentence} Nobody was surprised.") == [sentence, "Nobody was surprised."]


def test_sentences_without_a_space_between_them_are_parted():
    found = sentences("It shut on Monday.The piers cracked.We left.")
    assert found == ["It shut on Monday.", "The piers cracked.", "We left."]


def test_a_name_with_stops_is_one_token():
    assert find_prose("Use os.path.join.").tokens == ["use", "os.path.join", "."]


def test_one_long_line_does_not_make_its_neighbours_look_short():
    lines = [
        "The engineers asked the council to close the old",
        "Harwick bridge to all of the traffic on the coast road, and to do so next week or as",
        "soon as the ferry can be made ready for all those",
        "who cross it on foot.",
    ]
    assert sentences("\n".join(lines)) == [" ".join(lines)]


def test_an_abbreviation_may_end_a_sentence_and_is_one_token():
    assert sentences("We follow Marsh et al. They agree.") == [
        "We follow Marsh et al.",
        "They agree.",
    ]
    assert find_prose("Marsh et al. (2018) agree.").tokens[2:4] == ["al.", "("]
    assert tokenize("Marsh et al. (2018) agree.").tokens[2:4] == ["al", "."]  # as corpora have it


@pytest.mark.parametrize("width", range(40, 90, 7))
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n\n", " \n    "])
def test_wrapped_and_double_spaced_lines_are_joined(width, line_break):
    assert sentences(line_break.join(textwrap.wrap(" ".join(STORY), width))) == STORY


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("pa-", "tients", "patients"),
        ("well-", "known", "well-known"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("32-", "seat", "32-seat"),
        ("state-of-", "the-art", "state-of-the-art"),
    ],
)
def test_a_broken_word_is_mended_and_a_compound_keeps_its_hyphen(line_break, head, tail, word):
    text = f"The free ferry will be there for the {head}{line_break}{tail} from Monday."
    assert sentences(text) == [f"The free ferry will be there for the {word} from Monday."]


@pytest.mark.parametrize(
    ("written", "gap"),
    [
        (["पुल बंद रहेगा।", "दुकानदारों को डर है।", "नाव चलेगी।"], " "),
        (["橋は閉鎖された。", "市長は「残念だ。」", "渡し船が出る。"], ""),
        (["پل بند ہے۔", "کشتی کب چلے گی؟"], " "),
    ],
)
def test_other_scripts_end_sentences_with_their_own_marks(written, gap):
    assert sentences(gap.join(written)) == written


def test_text_without_punctuation_is_cut_into_passages():
    said = "so the bridge has cracks in both piers and needs repairs which will take all summer "
    prose = find_prose(said * 30)
    assert prose.unpunctuated
    assert set(sentences(said * 30)[:-1]) <= {said.strip(), (2 * said).strip()}
    assert not find_prose("It had cracks, " * 60 + "and more").unpunctuated


PIECES = ["a", "The", " ", ".", "\n", "\n\n", "# ", "[1]", "-", "1. ", "|", "A: ", "> ", "```", "।"]
PIECES += ["From: ", "Subject: ", "References", "{gap}", "et al.", "\u200b", "===", "\f", "\t"]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=40))
def test_any_text_gives_sentences_that_stand_in_the_whole(text):
    prose = find_prose(text)
    assert bool(prose.tokens) == bool(tokenize(text).tokens)
    assert prose.sentences == [prose.whole.sentences[place.position] for place in prose.places]
