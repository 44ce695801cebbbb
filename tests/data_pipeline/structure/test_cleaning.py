"""Cleaning never alters what a sentence says."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline.structure import find_prose

# Each looks like something that cleaning removes.
FACTS = [
    *["2 g", "5 mm", "5 um", "3 m", "4 h", "vitamin d", "plan B", "type I I", "a a 1", "Er"],
    *["four four two one", "4 4 2", "no no", "not not", "had had", "very very", "uh-uh", "mm-mm"],
    *["Ksh.200", "Nov.12 Monday", "Sept.30 Friday", "approx.200 Danes", "no.7 East", "Rs. 90"],
    *["argv[1]", "f(x)[2]", "the range [1, 5]", "(x+1)²", "10⁶", "40 m²", "9 metres²", "5 ft.²"],
    *["(20) days", "(not) here", "c. 1900", "- 3 degrees", "> 5 kg", "10:30 sharp", "10 - 20"],
    *["if you know, go", "I mean it", "like, 9", "Um Qasr", "the ER", "(music)", "[inaudible]"],
    *["snake_case", "Ann.Lee@Example.Org", "x < 3", "3 : 1", "never", "1931", "cats,12 dogs"],
]
facts = st.lists(st.sampled_from(FACTS), min_size=1, max_size=4).map(" with ".join)
claims = st.lists(facts.map("The note says {} again.".format), min_size=6, max_size=8)
quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def words(prose):
    return " ".join(prose.written(*bounds) for bounds in prose.bounds).split()


def assert_cites_the_source(prose, source):
    for index in range(len(prose.places)):
        assert prose.cited(index).text in " ".join(source.split())


@quick
@given(claims, st.sampled_from(["", "[3]", "²"]), st.integers(45, 400), st.sampled_from("\n\r"))
def test_written_sentences_lose_only_their_footnote_marks(said, mark, width, line_break):
    marked = " ".join(each + mark for each in said)
    source = line_break.join(textwrap.wrap(marked, width, break_on_hyphens=False))
    prose = find_prose(source)
    assert words(prose) == " ".join(said).split()
    assert_cites_the_source(prose, source)


@quick
@given(claims, st.sampled_from(["", "um ", "uh, ", "{vocalsound} "]))
def test_spoken_sentences_lose_only_their_fillers(said, filler):
    turns = [f"{'Ann' if i % 2 else 'Bo'}: {each}" for i, each in enumerate(said)]
    source = re.sub("(?=says)", filler, "\n".join(turns))
    prose = find_prose(source)
    assert words(prose) == " ".join(said).split()
    assert_cites_the_source(prose, source)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Um , the {vocalsound} the bridge is closed .", "The bridge is closed."),
        ("I I think it 's it 's safe, um.", "I think it's safe."),
        ("We need a , you know , ferry\nby May .", "We need a ferry by May."),
        ("{disfmarker} , We need we need it .", "We need it."),
        ("No, uh, children may cross.", "No, children may cross."),
        ("It has an L_C_D_ sign.", "It has an LCD sign."),
    ],
)
@pytest.mark.parametrize("label", ["{}: ", "[00:01] {}: ", "{} (1:02:03): ", "{}  0:03\n"])
def test_a_transcript_keeps_its_speakers_and_loses_its_noise(label, said, kept):
    prose = find_prose("\n".join(label.format(name) + said for name in ["Ann Lee", "Bo"] * 3))
    found = [" ".join(prose.quoted(i).split()) for i in range(len(prose.places))]
    assert found == [f"Ann Lee: {kept}", f"Bo: {kept}"] * 3


def test_a_citation_has_what_cleaning_took_out():
    prose = find_prose("Salt,[1] frost and heavy lor-\nries crack piers.")
    assert prose.quoted(0) == "Salt, frost and heavy lorries crack piers."
    assert prose.cited(0).text == "Salt,[1] frost and heavy lor- ries crack piers."


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("See section.4 For more see chapter.5 Then stop.", ["section.4", "chapter.5"]),
        ("It has cracks.1 It is closed.2 So walk.", ["cracks.", "closed."]),
    ],
)
def test_a_number_after_a_stop_is_a_footnote_mark_only_in_a_series(text, kept):
    assert set(kept) <= set(words(find_prose(text)))


def test_a_range_that_is_broken_over_lines_keeps_its_dash():
    prose = find_prose("Room 1020 holds some 10-\n20 people.")
    assert prose.quoted(0) == "Room 1020 holds some 10-20 people."


def test_two_turns_are_enough_for_each_sentence_to_keep_its_speaker():
    prose = find_prose("Ann: It is shut.\nBo: It is not. I saw it.")
    assert [place.speaker for place in prose.places] == ["Ann", "Bo", "Bo"]
