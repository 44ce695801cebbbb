import numpy as np
import pytest

import aes
from data_pipeline import Document, UserError, open_corpus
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
    assert "This system less the other" in str(oracle)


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
        ({"system": ["One."]}, "`system` has 1 summaries: expected 2, one a row"),
        ({"against": ["One.", None]}, "`against` has a NoneType at position 1"),
        ({"system": ["One.", "Two."], "bytes": 75}, "`bytes` is no argument"),
        ({"corpus": "demo"}, "`corpus` is 'demo'"),
        ({"publishers": ["bbc"]}, "`publishers` names 'bbc'"),
        ({"publishers": "bbc"}, "`publishers` names 'bbc'"),
        ({"limit": 0}, "`limit` is 0"),
        ({"scorer": "perl"}, "`scorer` is 'perl'"),
        ({"beam_size": 2}, "`beam_size` does not apply"),
    ],
)
def test_a_mistake_names_its_argument(rows, arguments, message):
    with pytest.raises(UserError, match=message):
        evaluate(**{"system": "lead", "corpus": rows} | arguments)
