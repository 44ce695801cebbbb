import keras
import numpy as np
import pytest

from data_pipeline import UserError, Vocabulary
from data_pipeline.modeling.initial_weights import set_word_vectors
from data_pipeline.readers.word_files import read_word_vectors

GLOVE = "the 1 0 2\nrare 9 9 9\n. . . 7 7 7\nParis 0 -1e-1 3\nparis 8 8 8\n. 4 4 4\n"


def written(tmp_path, text):
    (tmp_path / "vectors.txt").write_bytes(text.encode())
    return tmp_path / "vectors.txt"


@pytest.mark.parametrize(
    "text", [GLOVE, "6 3\n" + GLOVE.replace("\n", " \r\n"), "\ufeff" + GLOVE.replace(" ", "\t")]
)
def test_each_wanted_word_gets_its_first_vector(tmp_path, text):
    vectors = read_word_vectors(written(tmp_path, text), {"the", "paris", ".", "absent"})
    assert list(vectors) == ["the", "paris", "."]
    np.testing.assert_allclose(list(vectors.values()), [[1, 0, 2], [0, -0.1, 3], [4, 4, 4]])


def test_vectors_keep_their_geometry_and_other_words_their_start(tmp_path):
    table = keras.Variable(np.full((8, 2), 7, np.float32))
    file = written(tmp_path, "a 5 0 0\nb 5 3 0\nc 5 0 4\n")
    set_word_vectors(table, Vocabulary("abcd"), file)
    *_, a, b, c, d = table.numpy()
    sides = np.linalg.norm([a - b, a - c, b - c], axis=1)
    np.testing.assert_allclose(sides / sides[2], [0.6, 0.8, 1], rtol=1e-5)
    assert np.std([a, b, c]) == pytest.approx(0.25) and list(d) == [7, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1 2\nb 1\n", "line 2 .*'b 1'.* 2 "),
        ("a 1 2\nb 1 nan\n", "line 2"),
        ("a\nb\n", "line 1"),
        ("", " 0 "),
        ("a 1\nb 2\nc 3\n", r" 1\b"),
        ("a 1 1\nb 1 1\nc 1 1\n", "alike"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        set_word_vectors(np.zeros((8, 2)), Vocabulary("abcd"), written(tmp_path, text))
