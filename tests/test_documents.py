"""Both shipped models, on texts that are not clean news."""

import itertools
import json
import re

import pytest

import aes
import deats
from data_pipeline import InputWarning, UserError, tokenize

FACTS = [
    f"{who} {did} the {what} {when}."
    for when, what, (who, did) in itertools.product(
        ["in the spring", "during the autumn", "after the storm", "before dawn", "at low tide"],
        ["north tower", "steel deck", "stone arch", "toll gate", "lamp posts", "iron rails"],
        [("Workers", "painted"), ("Divers", "photographed"), ("Students", "measured")],
    )
]
ADVICE = "We recommend that the council close the bridge and replace both of its cracked piers."
REPORT = "\n\n".join(
    [
        "# Site visits",
        " ".join(FACTS[:45]),
        "| Pier | State of the stone |\n| North | It is cracked from top to foot. |",
        "# Further visits",
        " ".join(FACTS[45:]),
        "# Recommendations",
        f"{ADVICE} A ferry should carry people across the river while the bridge is closed.",
        "# References",
        "Ann Lee. 2018. Why the council should replace the bridge. Roads, 4, 1-9.",
    ]
)
STORY = [
    "Marsh et al. (2018) found deep cracks in two of its piers after a survey of the bridge.",
    "Okafor et al. (2020) said that the repairs will take at least nine months.",
    "Lind et al. (2021) showed that shop owners could lose half of their trade.",
    "The bridge was built in 1931 and was last repaired thirty years ago.",
]


@pytest.fixture(scope="module")
def extractor():
    return aes.load()


@pytest.fixture(scope="module")
def writer():
    return deats.load()


@pytest.fixture(params=["extractor", "writer"])
def model(request):
    return request.getfixturevalue(request.param)


def test_a_report_is_read_whole_and_gives_its_recommendation(model):
    (summary,) = model.summarize(REPORT)
    assert "close the bridge" in summary.text
    assert not re.search(r"[#|]|top to foot|Ann Lee", summary.text)
    assert summary.tokens_read == summary.tokens_in_source > 800


@pytest.mark.parametrize("repeats", [1, 3])
def test_a_text_needs_no_headings_for_that(extractor, repeats):
    text = " ".join([*FACTS * repeats, ADVICE, *FACTS[:20]])
    assert ADVICE in extractor.summarize(text)[0].sentences


def test_an_extracts_positions_count_headings_and_rows(extractor):
    (extract,), (reading,) = extractor.summarize(REPORT), extractor.read(REPORT)
    assert tuple(reading.sentences[i] for i in extract.positions) == extract.sentences


@pytest.mark.parametrize("options", [{"raw": True}, {"decoding": "paper"}])
def test_the_papers_way_reads_every_line(options):
    (extract,) = aes.Lead().summarize(REPORT, **options)
    assert extract.sentences == ("# Site visits", *FACTS[:2])
    with pytest.raises(UserError, match="`by_section`"):
        aes.Lead().summarize(REPORT, by_section=True, **options)


def test_sentences_that_were_given_are_kept():
    given = tokenize("A heading\nOne. Two.", sentence_per_line=True)
    assert aes.Lead().summarize(given)[0].sentences == ("A heading", "One. Two.")
    assert aes.Lead().summarize(tokenize(given.source))[0].sentences == ("One.", "Two.")


def test_each_section_gets_a_summary(model):
    with pytest.warns(InputWarning, match="position 1"):
        summary, empty = model.summarize([REPORT, ""], by_section=True, sentences=1)
    headings, sentences = zip(*summary.sections, strict=True)
    assert headings == ("Site visits", "Further visits", "Recommendations")
    assert sentences == tuple((each,) for each in summary.sentences)
    assert "bridge" in summary.sentences[2] and empty.sections == ()


def test_the_command_writes_sections_under_their_headings(cli, tmp_path):
    (path := tmp_path / "report.txt").write_text("It rained.\n\n# Next\n\nIt cleared. We left.")
    flags = "summarize", "--model=lead", "--by_section", path
    assert cli(*flags) == (0, "It rained.\n\n# Next\nIt cleared. We left.\n", "")
    assert json.loads(cli(*flags, "--format=jsonl")[1])["sections"] == [
        {"heading": "", "summary": "It rained."},
        {"heading": "Next", "summary": "It cleared.\nWe left."},
    ]


@pytest.mark.slow
def test_a_long_abstract_is_of_whole_sentences_to_its_end(writer):
    (summary,) = writer.summarize(REPORT, min_length=250)
    assert len(tokenize(summary.text).tokens) >= 250
    assert min(len(each.split()) for each in summary.sentences) > 3


def test_a_summary_has_no_footnote_mark_and_no_break_after_et_al(model):
    (summary,) = model.summarize(" ".join(f"{each}[{n}]" for n, each in enumerate(STORY, 1)))
    assert 0 < len(summary.sentences) < len(STORY) and "[" not in summary.text
    assert not any(each.endswith("et al.") or each.startswith("(") for each in summary.sentences)


def test_text_without_punctuation_gets_a_short_summary_and_a_warning(model):
    with pytest.warns(InputWarning, match="workers painted"):
        (summary,) = model.summarize(" ".join(FACTS).lower().replace(".", ""))
    assert 10 < len(summary.text.split()) < 110


@pytest.mark.parametrize(
    "sentences",
    [
        [f"नगर परिषद ने {each} को पुराना पुल बंद किया।" for each in "सोमवार रात सुबह शाम".split()],
        [f"市議会は{each}曜日に古い橋の閉鎖を決めた。" for each in "月火水木"],
    ],
    ids=["Hindi", "Japanese"],
)
def test_another_script_gets_whole_sentences_and_a_warning(model, sentences):
    with pytest.warns(InputWarning, match=sentences[0][:8]):
        (summary,) = model.summarize(" ".join(sentences))
    assert summary.sentences and set(summary.sentences) < set(sentences)


def test_common_words_of_a_lower_cased_text_stay_in_lower_case(writer):
    source = tokenize("on monday piers morgan left the ward for its piers some thirty years ago.")
    ((text, *_),) = deats.prose.sentences(source.tokens, source, writer.vocabulary, tidy=True)
    assert text == "On Monday Piers Morgan left the ward for its piers some thirty years ago."
