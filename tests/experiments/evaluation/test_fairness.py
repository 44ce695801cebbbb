"""A model is scored on rows that it has not seen, and decoded as its paper did."""

import json
import shutil
import zipfile

import pytest

import aes
import deats
from data_pipeline import Vocabulary, open_corpus
from experiments import evaluate, models, train
from experiments.training.fine_tuning import from_trained

pytestmark = pytest.mark.filterwarnings("ignore::data_pipeline.InputWarning")

SETTINGS = aes.PRESETS["tiny"].replace(steps=1, xla=False, rouge_size=1)


def table(path, numbers):
    rows = (f"{n},The bus {n} left the town at noon. It rained.,Bus {n} left" for n in numbers)
    path.write_text("\n".join(["id,text,summary", *rows]))
    return path


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Has `rows.csv`, of 30 rows and no splits, and `run`, which was trained on it."""
    home = tmp_path_factory.mktemp("home")
    corpus = open_corpus(str(table(home / "rows.csv", range(30))))
    model = aes.UniAES(SETTINGS, Vocabulary.from_corpus(corpus.split("train"), 50))
    train(model, corpus, home / "run")
    return home


@pytest.fixture(scope="module")
def model(home):
    return aes.load(shutil.copy(home / "run" / "model.keras", home / "copy.keras"))


@pytest.fixture
def corpus(home):
    return open_corpus(str(home / "rows.csv"))


@pytest.fixture
def scores(cli, home, monkeypatch):
    monkeypatch.chdir(home)

    def call(command, *flags):
        status, output, error = cli(command, "--data=rows.csv", "--format=json", *flags)
        assert status == 0, error
        return json.loads(output)

    return call


def test_a_model_gets_the_drawn_test_rows_unless_others_are_asked_for(model, corpus):
    result = evaluate(model, corpus, against=evaluate("lead", corpus).summaries)
    assert result.rows.ids() == corpus.split("test").ids()
    assert "split:test|decoding:paper" in result.scores.signature
    assert "decoded as published" in str(result)
    counts = [len(evaluate(model, corpus, split=name).rows) for name in ("train", "all")]
    assert counts == [24, 30]
    assert evaluate("lead", corpus, split="test").rows.ids() == result.rows.ids()


def test_articles_are_known_again_in_another_file(model, corpus, tmp_path):
    grown = open_corpus(str(table(tmp_path / "grown.csv", range(39, -1, -1))))
    unseen = {*corpus.split("test").ids(), *map(str, range(30, 40))}
    assert set(evaluate(model, grown).rows.ids()) == unseen
    new = open_corpus(str(table(tmp_path / "new.csv", range(50, 70))))
    assert len(evaluate(model, new).rows) == 20
    old = open_corpus(str(table(tmp_path / "old.csv", corpus.split("train").ids())))
    with pytest.raises(ValueError, match="`split`"):
        evaluate(model, old)


def test_a_tuned_and_resumed_model_remembers_what_its_start_saw(model, corpus, tmp_path):
    new = open_corpus(str(table(tmp_path / "new.csv", range(50, 70))))
    train(from_trained(model, {"rouge_size": 0}, new), new, tmp_path / "run")
    settings = aes.load(tmp_path / "run").settings.replace(steps=2)
    train(resumed := aes.UniAES(settings, model.vocabulary), new, tmp_path / "run")
    assert [len(evaluate(resumed, each).rows) for each in (corpus, new)] == [3, 2]


def test_a_model_with_no_record_of_its_articles_is_held_to_the_test_rows(home, corpus, tmp_path):
    run = shutil.copytree(home / "run", tmp_path / "run")
    with (
        zipfile.ZipFile(home / "run" / "model.keras") as whole,
        zipfile.ZipFile(run / "model.keras", "w") as released,
    ):
        for name in set(whole.namelist()) - {"seen.bin"}:
            released.writestr(name, whole.read(name))
    new = open_corpus(str(table(tmp_path / "new.csv", range(50, 70))))
    for path, counts in {run: [3, 20], shutil.copy(run / "model.keras", tmp_path): [3, 2]}.items():
        old = aes.load(path)
        assert [len(evaluate(old, each).rows) for each in (corpus, new)] == counts


def test_after_fit_a_model_is_held_to_the_test_rows(home, tmp_path):
    new, model = (
        open_corpus(str(table(tmp_path / "new.csv", range(50, 70)))),
        aes.load(home / "run"),
    )
    model.compile(run_eagerly=True)
    model.fit(model.batches(new.split("train"), [[0, 1]]), verbose=0)
    assert evaluate(model, new).rows.ids() == new.split("test").ids()


def test_a_table_gives_all_systems_the_same_rows_and_names_each_decoding(cli, scores):
    scores("evaluate", "--model=lead", "--out=lead.jsonl")
    systems = "--system=LEAD=lead", "--system=File=lead.jsonl", "--system=Mine=run"
    assert scores("compare", *systems[:2])["count"] == 30
    title = cli("compare", "--data=rows.csv", *systems)[1].splitlines()[0]
    assert "3 articles" in title and "reader (LEAD)" in title and "published (Mine)" in title


def test_kept_summaries_and_shards_are_scored_on_the_same_rows(cli, scores):
    expected = scores("evaluate", "--model=run", "--out=mine.jsonl")
    assert cli("evaluate", "--data=rows.csv", "--model=run", "--shard=1/1", "--out=part")[0] == 0
    assert scores("evaluate", "--merge=part") == expected and expected["count"] == 3
    assert scores("evaluate", "--summaries=mine.jsonl")["rouge-1"] == expected["rouge-1"]


def test_a_run_is_monitored_as_published(corpus, model, tmp_path):
    watched, asked = aes.UniAES(SETTINGS, model.vocabulary), []
    watched.summarize = lambda texts, **options: asked.append(options) or model.summarize(texts)
    train(watched, corpus, tmp_path)
    assert asked == [{"decoding": "paper"}]


def test_a_shipped_model_and_those_that_start_from_it_are_decoded_for_a_reader(corpus):
    shipped = aes.load()
    assert "split:all|decoding:reader" in evaluate(shipped, corpus).scores.signature
    tuned = from_trained(from_trained(shipped, {}, corpus), {}, corpus)
    assert models.scored_as(tuned) == {"decoding": "reader"}


@pytest.mark.parametrize(
    ("changes", "given", "expected"),
    [
        ({}, [], {"decoding": "paper"}),
        ({"max_length": 20}, [], {"decoding": "paper", "min_length": 10, "max_length": 20}),
        ({"max_length": 20, "beam_size": 2}, ["min_length"], {"decoding": "paper", "beam_size": 2}),
        ({"faithful": True}, [], {"decoding": "reader"}),
        ({}, ["faithful"], {"decoding": "reader"}),
        ({"max_length": 20}, ["decoding"], {}),
    ],
)
def test_what_a_user_chose_for_a_run_is_kept(changes, given, expected):
    model = type("Model", (), {"settings": deats.PRESETS["tiny"].replace(**changes)})
    assert models.scored_as(model, given) == expected
