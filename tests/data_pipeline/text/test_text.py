import re
import textwrap
import tracemalloc
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline.text import tokenize, tokenize_summary
from data_pipeline.text.tokenizer import scan

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
PIECES = [*"aIn'’`\".,-!?()1 \n\u00a0\u0301\u00adéİ$_…—“”", "n't", "'s", "Dr.", "u.s.", "-LRB-"]
PIECES += ["can", "not", "No.", "com", "The", "\r\n", "\n\n", "ﬁ"]
UNSTABLE = re.compile(r"[\u00adﬀ-ﬄİ]|(?i:no|fig|vol)\.\s*[\r\n]")
UNSEEN = ("Cc", "Cf")  # control and format characters
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=40)


def words(text):
    return " ".join(tokenize(text).tokens)


def sentences(text):
    found = tokenize(text)
    return [found.written(*bounds) for bounds in found.bounds]


@pytest.mark.parametrize(
    "written",
    [
        "Dr. O'Neill (32-year-old) said: \"We won't pay $1,000 in the U.S., and cannot.\"",
        "Dr. O’Neill (32‑year‑old) said: “We won’t pay $1,000 in the U.S., and cannot.”",
        "Dr. O'Neill -LRB- 32-year-old -RRB- said : `` We wo n't pay $ 1,000 in the U.S. , and "
        "can not . ''",
        "dr.\u00a0o'neill ( 32 - year - old ) said : \" we wo n't pay $ 1,000 in the u.s. , and "
        'can not . "',
    ],
)
def test_raw_and_tokenized_text_give_the_same_tokens(written):
    assert words(written) == (
        "dr. o'neill ( 32 - year - old ) said : \" we wo n't pay $ 1,000 in the u.s. , and "
        'can not . "'
    )


def test_accents_ligatures_and_invisible_characters_change_no_token():
    odd = "\ufeff" + unicodedata.normalize("NFD", "José's ﬁne caf\u00adé\u200b.")
    assert words(odd) == words("José's fine café.") == "josé 's fine café ."


def test_a_paragraph_or_highlight_without_an_end_mark_gets_a_full_stop():
    assert words("Storm hits\n\nRoads shut!") == "storm hits . roads shut !"
    assert tokenize_summary("Storm hits. Hard\nroads shut").sentences == [
        ["storm", "hits", ".", "hard", "."],
        ["roads", "shut", "."],
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["STORM HITS COAST.", "THREE DIE.", "ROADS SHUT."],
        ["Mr. Ash met John F. Oak at 9 a.m. on Jan. 3.", "It rained."],
        ["She lives in the U.S.", "He does not."],
        ["The U.S. Senate voted."],
        ['"Why?" she asked.', '"Because."', "They left."],
        ["Open notes.txt now.", "It holds approx. five lines."],
        ["he left .", "`` why ? '' she asked .", "' no idea . '", "the players ' bus came ."],
        ["1. Boil the water.", "Add salt."],
    ],
)
def test_sentences_are_found(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [40, 60, 79])
def test_hard_wrapped_lines_are_not_sentence_ends(newline, width):
    text = (
        "The harbour at Port Ellen was closed on Monday after Storm Brendan tore the Old Quay "
        "from its footings. Captain Ada Marsh of the Islay Ferry Company said repairs would last."
    )
    assert tokenize(newline.join(textwrap.wrap(text, width))).sentences == tokenize(text).sentences


def test_a_heading_and_list_items_are_sentences_of_their_own():
    text = "Harbour closed\nThe quay was torn from its footings on Monday.\n- no ferries\n- no fish"
    assert len(sentences(text)) == 4


@seeded
@given(texts.filter(lambda text: not UNSTABLE.search(text)))
def test_tokenizing_its_own_output_changes_nothing(text):
    assert words(words(text)) == words(text)


@pytest.mark.xfail(strict=True, reason="other tokens would keep stored runs from resuming")
@pytest.mark.parametrize("text", ["can\u00adnot", "ﬁn't", "a.İ", "No.\n1"])
def test_tokenizing_twice_changes_nothing_in_the_documented_exceptions(text):
    assert words(words(text)) == words(text)


@seeded
@given(texts)
def test_spans_lie_in_order_and_lose_no_letter(text):
    found = tokenize(text)
    edges = found.spans.ravel().tolist()
    assert len(found.spans) == len(found.tokens) and edges == sorted(edges)
    assert list(filter(str.isalnum, "".join(sentences(text)))) == list(filter(str.isalnum, text))


@seeded
@given(texts)
def test_each_token_is_what_its_offsets_point_at(text):
    found = tokenize(text)
    for token, (start, end) in zip(found.tokens, found.spans, strict=True):
        assert "".join(scan(text[start:end])[0]) == token if start < end else token == "."


@seeded
@given(texts, st.booleans())
def test_sentences_lose_no_character_that_can_be_seen(text, sentence_per_line):
    def visible(characters):
        return [c for c in characters if not c.isspace() and unicodedata.category(c) not in UNSEEN]

    found = tokenize(text, sentence_per_line=sentence_per_line)
    assert all(start < end for start, end in found.bounds)
    assert visible("".join(found.written(*each) for each in found.bounds)) == visible(text)


@pytest.mark.parametrize("unit", ["a", ".", '"', " ", "a.", "a'", "1,", "\n"])
def test_a_long_run_of_one_thing_is_covered_whole(unit):
    text = unit * 50_000 + "b"
    assert tokenize(text).spans[-1, 1] == len(text)


def test_a_token_costs_little_memory_however_short():
    """At this rate the longest document allowed takes a gigabyte."""
    text = "a!" * 10_000
    tracemalloc.start()
    tokenize(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * len(text)
