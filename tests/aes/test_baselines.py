import subprocess
import sys

import pytest

import aes
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.prepare import prepare
from experiments import models

TEXT = "By Ann. “It’s  a fire,” José said of the old mill. Birds sang. Nobody was hurt"


@pytest.fixture
def rows(tmp_path):
    references = ["Nobody was hurt\nBirds sang", "Old mill on fire"]
    documents = [Document(each, TEXT, (each,), split="test") for each in references]
    return prepare(documents, tmp_path / "corpus").split("test")


def test_lead_is_the_first_three_sentences_as_written():
    (extract,) = aes.Lead().summarize(TEXT)
    assert extract.sentences == (
        "By Ann.",
        "“It’s  a fire,” José said of the old mill.",
        "Birds sang.",
    )
    assert extract.positions == (0, 1, 2)


@pytest.mark.parametrize(
    ("options", "text"),
    [({"sentences": 1}, "By Ann."), ({"sentences": 99}, TEXT), ({"max_words": 10}, "By Ann.")],
)
def test_lead_obeys_a_length(options, text):
    assert aes.Lead().summarize(TEXT, **options)[0].text == text


def test_an_empty_text_keeps_its_place():
    with pytest.warns(InputWarning, match="position 0"):
        assert [each.text for each in aes.Lead().summarize(["", "Hi."])] == ["", "Hi."]


def test_the_oracle_gives_each_copy_of_an_article_its_own_extract(rows):
    oracle = models.load("oracle", rows)
    assert [each.positions for each in oracle.summarize([TEXT, TEXT])] == [(2, 3), (1,)]
    assert oracle.summarize(rows[0].article, sentences=1)[0].text == "Nobody was hurt"


def test_the_oracle_refuses_to_work_without_a_reference(rows):
    with pytest.raises(UserError, match="deats evaluate"):
        models.load("oracle")
    with pytest.raises(UserError, match="position 1"):
        aes.Oracle(rows).summarize([TEXT, "Another text."])


def test_the_oracle_refuses_a_row_past_its_limit_by_its_id(tmp_path):
    corpus = prepare([Document("tome", "Rain fell. " * 2000, ("rain " * 5000,))], tmp_path / "c")
    rows = corpus.split(None)
    with pytest.raises(UserError, match=r"'tome'.*2,000.*5,001"):
        aes.Oracle(rows).summarize(rows[0].article)


def test_lead_and_the_presets_load_no_tensorflow():
    code = "import aes, sys; aes.Lead().summarize('Hi.'); sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_lead_can_skip_the_bylines_that_aes_does():
    text = "By Ann Lee. Updated today. The old mill burned down. Nobody was hurt in it."
    first = [aes.Lead().summarize(text, sentences=1, skip_bylines=x)[0].text for x in (False, True)]
    assert first == ["By Ann Lee.", "The old mill burned down."]
