import numpy as np
import pytest

from data_pipeline.salience import document_share, salience
from data_pipeline.salience.centrality import Bags
from data_pipeline.structure import find_prose


def test_centrality_is_the_sum_of_cosines_with_the_other_sentences():
    sentences = ["ab", "bc", "abd", "e", ""]
    present = np.array([[term in each for term in "abcde"] for each in sentences])
    vectors = present * np.log(6 / present.sum(0))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    cosines = vectors @ vectors.T * (1 - np.eye(5))
    among = np.array([True, False, True, False, False])
    np.testing.assert_allclose(Bags(sentences).centrality(), cosines.sum(1), atol=1e-9)
    np.testing.assert_allclose(Bags(sentences).centrality(among), cosines @ among, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("It is wet. " * 300, 0),
        ("It is wet. " * 450, 0.5),
        ("It is wet. " * 600, 1),
        ("# Rain\nIt is wet.\n# Sun\nIt is dry.", 1),
        ("Ann: It is wet.\nBo: It is dry.\n" * 3, 1),
    ],
    ids=["short", "middling", "long", "outlined", "spoken"],
)
def test_length_headings_or_speakers_show_that_a_text_is_not_news(text, share):
    assert document_share(find_prose(text)) == share


def test_a_news_models_probabilities_stand_for_news():
    prose = find_prose("It rained all day. The river rose.")
    np.testing.assert_allclose(salience(prose, as_news=np.array([0.2, 0.7])), [0.2, 0.7])


def test_a_meeting_is_about_its_topic_and_not_its_chatter():
    chatter = "Ann: Yeah, I think that is really just what it is.\nBo: Do you know what I mean?\n"
    topic = "Bo: The remote control needs a cheaper battery and larger buttons."
    prose = find_prose(f"{chatter * 5}{topic}\n{chatter * 5}Ann: A battery?")
    assert prose.quoted(int(salience(prose).argmax())) == topic
