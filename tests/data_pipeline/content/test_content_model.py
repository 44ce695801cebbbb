import json

import numpy as np

import aes
from data_pipeline import content, open_corpus, tokenize

SHORT, LONG = tokenize("Rain fell."), tokenize("The mill burned on Friday. The mill was old. " * 9)


def test_padding_changes_no_probability_and_only_what_the_article_has_gets_one():
    (alone,), (together, _) = map(content.shipped().chances, ([SHORT], [SHORT, LONG]))
    np.testing.assert_allclose(together.words[:3], alone.words, atol=1e-5)
    np.testing.assert_allclose(together.bigrams[:2], alone.bigrams, atol=1e-5)
    assert np.argwhere(together.words).tolist() == [[1, 0], [2, 0]]


def test_one_that_is_trained_on_a_corpus_beats_lead_there_and_serves_an_extractor(cli, tmp_path):
    flags = "--model=content", "--preset=tiny", "--data=demo", f"--run={tmp_path}"
    assert cli("train", *flags)[0] == 0

    def f1(*flags):
        output = cli("evaluate", "--data=demo", "--format=json", *flags)[1]
        return json.loads(output)["rouge-1"]["f1"]

    assert f1(f"--model={tmp_path}") > f1("--model=lead") + 5
    assert f1("--model=aes", f"--select={tmp_path}") > f1("--model=aes")
    article = open_corpus("demo").split("test")[0].article
    assert aes.load().summarize(article, selector=content.load(tmp_path))[0].sentences
