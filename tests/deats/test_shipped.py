"""The shipped model, as a reader meets it."""

import concurrent.futures
import json
import re
import zipfile
from pathlib import Path

import pytest

import deats
from data_pipeline import InputWarning, UserError, open_corpus, tokenize

ARTICLE = (Path(__file__).parents[2] / "examples" / "article.txt").read_text()
FILE = Path(deats.__file__).with_name("shipped") / "model.keras"


@pytest.fixture(scope="module")
def model():
    return deats.load()


def test_it_is_small():
    assert FILE.stat().st_size <= 15_000_000


def test_an_article_gets_cased_whole_sentences_with_no_repeated_trigram(model):
    (summary,) = model.summarize(ARTICLE)
    words = re.findall("[A-Za-z]+", summary.text)
    copied = [word for word in words if word.lower() not in model.vocabulary]
    assert len(summary.sentences) > 1 and copied and all(word in ARTICLE for word in copied)
    assert all(each.lstrip('"')[0].isupper() and each[-1] in '."' for each in summary.sentences)
    assert "UNK" not in summary.text and " ." not in summary.text
    tokens = tokenize(summary.text).tokens
    trigrams = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
    assert len(set(trigrams)) == len(trigrams)
    assert summary.tokens_read == len(tokenize(ARTICLE).tokens)


def test_the_network_itself_tells_the_main_event_and_expects_a_fitting_summary(model):
    (summary,) = model.summarize(ARTICLE, decoding="paper")
    assert "ran aground" in summary.text and len(set(summary.sentences)) > 1
    words = "A ferry carrying 212 passengers ran aground .".split()
    fitting, jumbled = model.score([ARTICLE] * 2, [" ".join(words), " ".join(words[::-1])])
    assert 20 * fitting.perplexity < jumbled.perplexity


def test_the_best_alternative_is_the_summary_in_python_and_in_json_lines(model, cli, tmp_path):
    (path := tmp_path / "story.txt").write_text(ARTICLE)
    row = json.loads(cli("summarize", "--n_best=4", "--format=jsonl", path)[1])
    assert 1 < len(row["alternatives"]) <= 4 and row["alternatives"][0]["score"] < 0
    assert row["alternatives"][0]["text"] == model.summarize(ARTICLE)[0].text
    assert "--format" in cli("summarize", "--n_best=4", path)[2]


@pytest.mark.parametrize("faithful", [True, False])
def test_a_minimum_that_is_asked_for_is_met(model, faithful):
    for summary in model.summarize([ARTICLE, ARTICLE[700:]], min_length=100, faithful=faithful):
        assert 100 <= len(tokenize(summary.text).tokens) <= 150


def test_batch_mates_their_order_and_threads_change_nothing(model):
    texts = [ARTICLE, ARTICLE[700:], ARTICLE * 2]
    together = model.summarize(texts)
    assert model.summarize(texts[::-1]) == together[::-1]
    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        assert [alone for (alone,) in pool.map(model.summarize, texts)] == together
    assert together[2].tokens_read == together[2].tokens_in_source
    assert model.summarize(texts[2], content_selection=False)[0].tokens_read == 400


@pytest.mark.parametrize(
    "text", ["The shop closes at noon on Friday.", "The shop closes at noon. It opens at dawn."]
)
def test_a_short_text_grows_no_longer_and_gains_no_name_or_number(model, text):
    (summary,) = model.summarize(text)
    assert 0 < len(summary.text.split()) <= len(text.split())
    later = [word for sentence in summary.sentences for word in sentence.split()[1:]]
    assert all(word.islower() or word.strip(".,") in text for word in later)


@pytest.mark.parametrize("limit", [3, 12, 30])
def test_a_word_limit_ends_at_a_sentence_end_or_is_marked(model, limit):
    (summary,) = model.summarize(ARTICLE, max_words=limit)
    assert 0 < len(summary.text.split()) <= limit and summary.text[-1] in '."…'


def test_an_empty_text_keeps_its_place_and_none_is_named(model):
    with pytest.warns(InputWarning, match="position 1"):
        assert [bool(each.text) for each in model.summarize(["Hi.", " ", "Bye."])] == [1, 0, 1]
    with pytest.raises(UserError, match=r"position 1.*None"):
        model.summarize(["Hi.", None])


def test_summarize_evaluate_and_python_give_the_same_sentences(model, cli, tmp_path):
    corpus, out = tmp_path / "corpus.jsonl", tmp_path / "out.jsonl"
    corpus.write_text(json.dumps({"id": "a", "article": ARTICLE * 2, "highlights": "A ferry"}))
    flags = "--model=deats", f"--data={corpus}", f"--out={out}", "--format=json"
    (score,) = model.score(ARTICLE * 2, "A ferry")
    assert json.loads(cli("evaluate", *flags)[1])["perplexity"] == pytest.approx(score.perplexity)
    (summary,) = model.summarize(open_corpus(str(corpus)).split(None)[0].article.source)
    assert json.loads(out.read_text())["summary"].splitlines() == list(summary.sentences)
    assert cli("summarize", corpus) == (0, summary.text + "\n", "")
    error = cli("summarize", "--nocontent_selection", corpus)[2]
    assert "a: " in error and " 400 " in error and "--content_selection" in error


def test_a_model_cut_short_or_of_a_later_format_is_refused_by_name(tmp_path):
    path = tmp_path / "model.keras"
    path.write_bytes(FILE.read_bytes()[:-1000])
    with pytest.raises(UserError, match=r"model\.keras"):
        deats.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", json.dumps({"config": {"format": 2}}))
    with pytest.raises(UserError, match=r"model\.keras.* 2"):
        deats.load(path)
