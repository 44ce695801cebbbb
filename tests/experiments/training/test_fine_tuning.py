import subprocess
import sys

import numpy as np
import pytest

import aes
import deats
from data_pipeline import UserError, Vocabulary, open_corpus
from experiments.training.fine_tuning import from_trained

SMALL = deats.Settings(
    embedding_size=3, hidden_size=5, attention_size=7, min_length=55, publishers="cnn:1,dm:4"
)
IDS = np.array([[4, 5, 4]]), np.array([[5, 4]])
LAYER = """
import keras
from deats import layers

@keras.saving.register_keras_serializable("mine")
class Mine(layers.Attention):
    pass
"""


@pytest.fixture(scope="module")
def trained():
    return deats.Deats(SMALL, Vocabulary(["the", "zebra"]))


def test_lengths_come_from_the_new_corpus_and_publishers_are_not_inherited(trained):
    corpus = open_corpus("demo")
    settings, lengths = (
        from_trained(trained, {}, corpus).settings,
        corpus.split("train").summary_lengths,
    )
    assert lengths.min() <= settings.min_length < np.median(lengths) < settings.max_length < 55
    assert settings.publishers == ""
    assert from_trained(trained, {"min_length": 80}, corpus).settings.max_length == 80


def test_new_words_start_as_unknown_ones_and_a_mechanism_can_go(trained):
    tuned = from_trained(trained, {"secondary_encoder": False}, open_corpus("demo"), new_words=3)
    assert tuned.vocabulary.words[:7] == [*trained.vocabulary.words, "."]
    assert len(tuned.vocabulary) == tuned.settings.vocabulary_size == 9
    np.testing.assert_array_equal(
        tuned.word_table, trained.word_table.numpy()[[*range(6), 1, 1, 1]]
    )
    np.testing.assert_array_equal(tuned.decoder.cell.kernel, trained.decoder.cell.kernel[:3])
    np.testing.assert_array_equal(tuned.attention.u_a, trained.attention.u_a)
    assert tuned.secondary_encoder is None and np.isfinite(tuned(IDS).log_probability).all()


def test_an_extractor_takes_new_words_too():
    model = aes.BiAES(aes.PRESETS["tiny"], Vocabulary(["the"]))
    assert from_trained(model, {}, open_corpus("demo"), 2).word_table.shape == (7, 16)


@pytest.mark.parametrize("change", [{"attention_size": 2}, {"vocabulary_size": 9}])
def test_a_refusal_names_the_one_setting_at_fault(trained, change):
    with pytest.raises(UserError, match=f"`{min(change)}=") as refusal:
        from_trained(trained, {"learning_rate": 0.5, **change}, open_corpus("demo"))
    assert "learning_rate" not in str(refusal.value)


def test_loading_the_other_packages_shipped_model_points_to_it():
    with pytest.raises(UserError, match=r"aes\.load\(\)"):
        deats.load("aes")


@pytest.mark.slow
def test_a_model_with_ones_own_layer_needs_import_and_says_so(tmp_path):
    own = {}
    exec(LAYER, own)
    model = deats.Deats(SMALL, Vocabulary(["the"]), attention=own["Mine"](7, 5))
    model.save(tmp_path / "mine.keras")
    (tmp_path / "my_layers.py").write_text(LAYER)
    command = [sys.executable, "-m", "experiments", "summarize", f"--model={tmp_path}/mine.keras"]

    def summarize(*flags):
        return subprocess.run(
            [*command, *flags, "-"], input="It rained.", capture_output=True, text=True
        )

    assert "'mine>Mine'" in (error := summarize().stderr)
    assert "--import=my_layers.py" in error
    assert summarize(f"--import={tmp_path}/my_layers.py").stdout == "It rained.\n"
