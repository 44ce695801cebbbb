import json

import numpy as np
import pytest

import aes
from data_pipeline import Document, InputWarning, UserError, open_corpus
from data_pipeline.prepare import prepare
from experiments import evaluate


@pytest.fixture
def rows(tmp_path):
    documents = [
        Document("a", "Cats sleep. Dogs bark.", ("Dogs bark\nCats sleep",)),
        Document("b", "Rain fell. Wind blew.", ("Rain fell hard today",)),
    ]
    return prepare(documents, tmp_path / "corpus").split(None)


def test_a_model_its_name_and_the_command_give_the_same_table(cli):
    _, printed, _ = cli("evaluate", "--model=lead", "--data=demo", "--limit=20", "--sentences=2")
    for system in (aes.Lead(), "lead"):
        assert f"{evaluate(system, open_corpus('demo'), limit=20, sentences=2)}\n" == printed


def test_a_results_summaries_score_the_same_and_serve_a_paired_test():
    corpus = open_corpus("demo")
    lead = evaluate("lead", corpus, limit=30)
    oracle = evaluate("oracle", lead.rows, against=lead.summaries)
    np.testing.assert_array_equal(oracle.against.per_document, lead.scores.per_document)
    assert "p=0.002" in str(oracle)


def test_each_article_has_its_own_figures(rows):
    result = evaluate(["Dogs bark.\nDogs bark.", "[UNK] fell [UNK]."], rows, decoding="paper")
    assert result.scores.per_document[:, 0, 1].tolist() == [0.5, 0.25]
    assert result.token_counts.tolist() == [6, 4]
    assert result.unknown_counts.tolist() == [0, 2]
    assert result.repeated_trigrams.tolist() == [0.25, 0]
    assert result.repeated_sentence.tolist() == [True, False]
    assert "bytes:all|references:1|words:tokenized|decoding:paper" in result.scores.signature


def test_one_line_is_split_and_a_list_of_sentences_is_not(rows):
    line = "Cats sleep. Dogs bark."
    assert [len(each) for each in evaluate([line, [line]], rows).tokenized] == [2, 1]


def test_a_byte_limit_cuts_both_sides(rows):
    result = evaluate(["Dogs growl.", "Rain stopped."], rows, byte_limit=4)
    assert result.scores.per_document[:, 0, 1].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"system": ["One."]}, "`system`.* 1 .* 2"),
        ({"against": ["One.", None]}, "`against`.*NoneType.* 1"),
        ({"system": ["One.", "Two."], "bytes": 75}, "`bytes`"),
        ({"corpus": "demo"}, "`corpus` is 'demo'"),
        ({"publishers": ["bbc"]}, "`publishers`.*'bbc'"),
        ({"publishers": "bbc"}, "`publishers`.*'bbc'"),
        ({"split": "test"}, "`split`"),
        ({"by": "month"}, "`by` is 'month'"),
        ({"by": "publisher"}, "`by=publisher`"),
        ({"metrics": [len]}, "`metrics`"),
        ({"limit": 0}, "`limit` is 0"),
        ({"scorer": "perl"}, "`scorer` is 'perl'"),
        ({"beam_size": 2}, "`beam_size`"),
    ],
)
def test_a_mistake_names_its_argument(rows, arguments, message):
    with pytest.raises(UserError, match=message):
        evaluate(**{"system": "lead", "corpus": rows} | arguments)


def words(articles, summaries, references):
    assert articles[0] == "Cats sleep. Dogs bark." and references[1] == ["Rain fell hard today"]
    return (len(summary.split()) for summary in summaries)


def test_a_users_metric_gets_intervals_a_paired_test_and_a_place_in_each_row(rows, tmp_path):
    ours, theirs, out = ["Cats sleep.", "Rain fell all day."], ["Cats.", "Rain."], tmp_path / "out"
    with pytest.warns(InputWarning, match="fewer than 30"):
        result = evaluate(ours, rows, against=theirs, metrics={"words": words}, out=out)
        figures, text = json.loads(result.report("json")), str(result)
    assert result.scores.metrics["words"].tolist() == [2, 4]
    assert figures["metrics"] == {"words": {"mean": 3, "interval": [2, 4]}}
    assert figures["difference"]["metrics"]["words"] == {"mean": 2, "interval": [1, 3], "p": 0.002}
    assert "words: 3 [2, 4]" in text and "words: +2 [+1, +3] p=0.002" in text
    row = json.loads(out.read_text().splitlines()[1])
    assert (row["rouge-1"]["recall"], row["metrics"]) == (50, {"words": 4})
    assert [row[f"{each}_tokens"] for each in ("article", "summary", "reference")] == [6, 5, 5]


@pytest.mark.parametrize("given", [[1], 0.5, None, [1, np.nan], [1, "many"], [[1, 2], [3, 4]]])
def test_a_metric_that_fails_is_named_and_the_summaries_are_kept(rows, tmp_path, given):
    with pytest.raises(UserError, match=r"^the metric 'mine' .* 2 articles$"):
        evaluate("lead", rows, metrics={"mine": lambda *_: given}, out=tmp_path / "out")
    assert (tmp_path / "out").read_text().count('"summary"') == 2


def test_scores_break_down_by_publisher_and_by_length(tmp_path):
    documents = [
        Document(str(n), "Rain " * n + "fell.", ("Rain fell",), "ab"[n % 2]) for n in range(1, 9)
    ]
    rows, summaries = prepare(documents, tmp_path / "c").split(None), ["Rain fell.", "Rain."] * 4
    result = evaluate(summaries, rows, by="publisher")
    by = json.loads(result.report("json"))["by"]
    assert {name: (x["count"], x["rouge-1"]["recall"]) for name, x in by.items()} == {
        "a": (4, 50),
        "b": (4, 100),
    }
    assert str(result).splitlines()[-2].split()[:5] == ["a", "4", "66.67", "[66.67,", "66.67]"]
    by = json.loads(evaluate(summaries, rows, by="length").report("json"))["by"]
    assert list(by) == [f"{n} to {n + 1} tokens" for n in (3, 5, 7, 9)]
    assert all(each["rouge-1"]["interval"]["recall"] == [50, 100] for each in by.values())
