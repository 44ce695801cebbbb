"""The two promises: public names and flags stay, and what was stored still opens.

Lists here only grow, and nothing under `stored/` is ever regenerated.
"""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import shutil
from pathlib import Path

import pytest
from absl import flags

import aes
import deats
from data_pipeline import Corpus, content, tokenize

STORED = Path(__file__).with_name("stored")

NAMES = {
    "deats": "PRESETS Deats Settings load",
    "deats.layers": "Attention Encoding GRUCell ImportanceWeights Memory PointerGenerator "
    "Prediction PrimaryEncoder SecondaryEncoder SelectiveRead SkipConnectionCell StagedDecoder",
    "aes": "NNSE PRESETS BiAES Extract Lead Oracle Reading Selection Settings UniAES load",
    "aes.layers": "DocumentEncoder Encoding FeedbackExtractor LSTMCell PlainEncoder "
    "SelfAttention SentenceEncoder SentenceExtractor",
    "data_pipeline.content": "PRESETS Settings load",
    "data_pipeline.readers": "ReadOptions read_corpus read_documents read_word_list",
    "data_pipeline.rouge": "MEASURES STATISTICS score stemmed_words",
    "data_pipeline": "Corpus Document InputWarning Summary Text UserError Vocabulary open_corpus "
    "tokenize",
    "experiments": "Evaluation evaluate train",
}
ARGUMENTS = {
    "deats.load": "path",
    "aes.load": "path",
    "deats.Deats": "settings vocabulary phase primary_encoder importance_weights "
    "secondary_encoder decoder attention pointer_generator",
    "aes.BiAES": "settings vocabulary sentence_encoder document_encoder extractor",
    "data_pipeline.open_corpus": "source options",
    "data_pipeline.tokenize": "source sentence_per_line",
    "aes.Oracle": "rows",
    "aes.Reading": "text probabilities tokens_read",
    "aes.Extract": "sentences tokens_read tokens_in_source positions probabilities",
    "data_pipeline.Document": "id article references publisher split labels",
    "data_pipeline.Text": "source tokens spans sentence_ends",
    "data_pipeline.batches.pointer_batches": "rows order vocabulary source_length target_length",
    "data_pipeline.prepare.prepare": "documents folder source",
    "data_pipeline.sources.open_corpus": "source options progress",
    "data_pipeline.text.tokenize": "source sentence_per_line",
    "data_pipeline.readers.ReadOptions": "article_column highlights_column url_lists tfds_dir",
    "data_pipeline.readers.read_corpus": "source options",
    "data_pipeline.readers.read_documents": "paths options on_error",
    "data_pipeline.rouge.score": "summary references byte_limit",
    "experiments.scoring.score_all": "summaries references byte_limit scorer notes multi_reference",
    "experiments.scoring.paired_test": "scores against",
    "experiments.evaluate": "system corpus split publishers limit byte_limit against scorer out "
    "multi_reference",
    "experiments.train": "model corpus run minutes until strategy validate_first profile",
}
# What the layers are made with, what their methods take, and the fields of what they give.
LAYERS = {
    "deats.layers.Attention": "units hidden_size",
    "deats.layers.Attention.prepare": "self states real",
    "deats.layers.Attention.call": "self memory query coverage",
    "deats.layers.Attention.unroll": "self memory queries covered",
    "deats.layers.Encoding": "states content final",
    "deats.layers.GRUCell": "units",
    "deats.layers.GRUCell.call": "self inputs states",
    "deats.layers.ImportanceWeights": "units hidden_size",
    "deats.layers.ImportanceWeights.prepare": "self encoding",
    "deats.layers.ImportanceWeights.call": "self words decoded",
    "deats.layers.Memory": "keys real",
    "deats.layers.PointerGenerator": "vocabulary_size bottleneck_size pointer dropout seed",
    "deats.layers.PointerGenerator.call": "self state context word decoded embeddings training",
    "deats.layers.Prediction": "logits switch",
    "deats.layers.Prediction.distribution": "self attention source",
    "deats.layers.Prediction.log_probability": "self attention source target",
    "deats.layers.PrimaryEncoder": "units forward backward",
    "deats.layers.PrimaryEncoder.call": "self words real",
    "deats.layers.SecondaryEncoder": "units cell",
    "deats.layers.SecondaryEncoder.prepare": "self words",
    "deats.layers.SecondaryEncoder.call": "self words importance",
    "deats.layers.SkipConnectionCell": "gru",
    "deats.layers.SkipConnectionCell.call": "self word importance state",
    "deats.layers.StagedDecoder": "units cell secondary_into",
    "deats.layers.StagedDecoder.call": "self words state secondary",
    "deats.layers.StagedDecoder.content": "self total count",
    "aes.layers.DocumentEncoder": "units positions bidirectional rate seed uniform_attention",
    "aes.layers.DocumentEncoder.call": "self sentences real training",
    "aes.layers.Encoding": "states final attention",
    "aes.layers.FeedbackExtractor.call": "self sentences states initial training labels gold_share",
    "aes.layers.LSTMCell": "units",
    "aes.layers.LSTMCell.call": "self inputs states",
    "aes.layers.LSTMCell.unroll": "self inputs initial",
    "aes.layers.PlainEncoder": "units rate seed",
    "aes.layers.PlainEncoder.call": "self sentences real training",
    "aes.layers.SelfAttention": "units positions uniform",
    "aes.layers.SelfAttention.call": "self states real",
    "aes.layers.SentenceEncoder": "vocabulary_size embedding_size filters",
    "aes.layers.SentenceExtractor": "units rate seed",
    "aes.layers.SentenceExtractor.call": "self sentences states initial training",
}
DATA = "data article_column highlights_column url_lists tfds_dir encoding highlights_list"
SCORING = "bytes against format scorer multi_reference"
OPTIONS = "decoding max_words sentences beam_size min_length max_length stage_length argmax"
OPTIONS += " splice_penalty by_section raw skip_bylines faithful content_selection precision xla"
OPTIONS += " n_best length_penalty no_repeat_ngram_size"
SETTINGS = """attention_query attention_size batch_size beam_size bilinear_rate bottleneck_size
clip_norm coverage coverage_from coverage_weight decay decoded_content document_length dropout
embedding_size filters hidden_size init_range initial_accumulator learning_rate max_length
min_length optimizer patience pointer publishers rouge_size secondary_encoder seed sentence_length
short_sources_until source_length stage_length steps target_length tied_embeddings validate_every
validation_size vocabulary_size warmup_steps xla coverage_starts_at_zero decay_from importance
initial_importance secondary_into selective_read uniform_attention faithful content_selection
precision"""
FLAGS = {
    "summarize": f"model select format out article_column encoding sources import {OPTIONS}",
    "compare": f"system format multi_reference import {DATA}",
    "prepare": f"out {DATA}",
    "train": f"model preset run minutes init_from vocabulary embeddings profile new_words import "
    f"{SETTINGS} {DATA}",
    "evaluate": f"model summaries select split publishers limit out shard merge {DATA} {SCORING} "
    + OPTIONS,
    "rouge": f"summaries references encoding {SCORING}",
    "reproduce": "out duc preset tables seeds aes_steps limit sweep_size retrain adopt system jobs "
    f"minutes report_only steps seed unit list_units merge pages {DATA}",
    "explain": "model select out encoding xla",
    "export": "model out xla",
    "doctor": "preset batch_size precision xla",
}


@pytest.mark.parametrize("module", NAMES)
def test_public_names_stay(module):
    package = importlib.import_module(module)
    assert set(NAMES[module].split()) <= set(package.__all__)
    assert all(hasattr(package, name) for name in package.__all__)


@pytest.mark.parametrize("name", ARGUMENTS | LAYERS)
def test_arguments_keep_their_names_and_order(name):
    found = list(inspect.signature(pkgutil.resolve_name(name)).parameters)
    promised = (ARGUMENTS | LAYERS)[name].split()
    assert found[: len(promised)] == promised


@pytest.mark.parametrize("command", FLAGS)
def test_flags_stay(command):
    values = flags.FlagValues()
    importlib.import_module(f"experiments.commands.{command}").define_flags(values)
    assert set(FLAGS[command].split()) <= set(values)


def test_a_corpus_of_version_1_opens_whole():
    corpus = Corpus(STORED / "1" / "corpus")
    assert [len(corpus.split(name)) for name in ("train", "validation", "test")] == [4, 1, 1]
    row = corpus.split("test")[0]
    assert (row.id, row.publisher, row.references) == (
        "6",
        "gazette",
        ["Zoë wins\nRain stops play"],
    )
    assert row.article.sentences[1] == ["zoë", "won", "the", "cup", "."]
    assert row.article.written(*row.article.bounds[1]) == "Zoë won the cup."


@pytest.mark.parametrize(("name", "package"), [("deats", deats), ("bi-aes", aes)])
def test_a_run_of_version_1_loads_and_resumes_in_another_place(cli, tmp_path, name, package):
    stored = shutil.copytree(STORED / "1", tmp_path / "moved")
    run, corpus = stored / name, Corpus(stored / "corpus")

    def loss():
        model = package.load(run)
        (batch,) = model.batches(corpus.split("train"), [[0, 1]])
        return float(model.losses_of(batch, 1.0)["loss"].numpy().sum())

    settings = json.loads((run / "config.json").read_text())["settings"]
    assert dataclasses.asdict(package.load(run).settings).items() >= settings.items()
    before, after = json.loads((stored / "losses.json").read_text())[name]
    assert loss() == pytest.approx(before, abs=1e-4)
    status, _, error = cli("train", f"--data={corpus.folder}", f"--run={run}")
    assert status == 0 and "resuming at step 1" in error
    assert loss() == pytest.approx(after, abs=1e-3)


def test_an_old_run_keeps_its_reading_of_eq_9_under_a_preset_that_has_another(cli, tmp_path):
    stored = shutil.copytree(STORED / "1", tmp_path / "moved")
    settings = json.loads((stored / "deats" / "config.json").read_text())["settings"]
    command = ["train", f"--data={stored / 'corpus'}", f"--run={stored / 'deats'}", "--preset=cpu"]
    command += [f"--{name}={value}" for name, value in settings.items()]
    assert "was started with 'input'" in cli(*command, "--secondary_into=state")[2]
    assert "resuming at step 1" in cli(*command)[2]
    assert deats.load(stored / "deats").settings.secondary_into == "input"


def test_a_content_selector_of_version_1_gives_the_probabilities_that_it_gave():
    (found,) = content.load(STORED / "1" / "content").ngram_probabilities(
        [tokenize("Rain fell. Rain stopped.")]
    )
    assert found.words.sum() == pytest.approx(0.29736, abs=1e-4)
    (extract,) = aes.Lead().summarize(
        "Rain fell on the town all day. Rain stopped at last by night."
    )
    assert content.load(STORED / "1" / "content").summarize(extract.text)[0].text == extract.text
