import json
import random

import numpy as np
import pytest

from data_pipeline import InputWarning, UserError, rouge
from data_pipeline.readers import ReadOptions, read_corpus
from experiments.scoring import pyrouge_bridge, score_all

ROW = {"source": "The old mill burned.", "target": ["The mill burned.", "A fire was reported."]}


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("pooled", [0.625, 0.5, 0.55556]),
        ("best", [0.5, 1, 0.66667]),
        ("mean", [0.625, 0.6875, 0.58333]),
    ],
)
def test_each_way_of_scoring_several_references(way, expected):
    found = rouge.score(["a b c d"], [["a b c w x y z q"], ["c d"]], multi_reference=way)[0]
    assert found == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("way", ["best", "mean"])
def test_the_script_agrees(way):
    try:
        pyrouge_bridge.find_script()
    except UserError as error:
        pytest.skip(str(error))
    generator = random.Random(0)

    def text():
        return [" ".join(generator.choices("abcd", k=generator.randint(1, 7))) for _ in range(2)]

    texts = [text() for _ in range(30)], [[text() for _ in range(1 + n % 4)] for n in range(30)]
    ours, theirs = (
        score_all(*texts, scorer=scorer, multi_reference=way, notes={})
        for scorer in ("builtin", "pyrouge")
    )
    np.testing.assert_allclose(ours.per_document, theirs.per_document, atol=1e-9)
    assert f"|multi_reference:{way}|" in ours.signature


def test_a_list_is_read_as_asked_and_a_guess_is_told_every_time(cli, tmp_path):
    (file := tmp_path / "papers.jsonl").write_text(json.dumps(ROW))
    command = ["evaluate", "--model=lead", f"--data={file}", "--format=json"]
    for _ in ("prepared", "cached"):
        _, output, error = cli(*command)
        assert "--highlights_list=references" in error and "references:1|" in output
    _, output, error = cli(*command, "--highlights_list=references", "--multi_reference=best")
    assert not error and json.loads(output)["rouge-1"]["recall"] == 100


def test_several_columns_are_several_references(tmp_path):
    (file := tmp_path / "talks.csv").write_text(
        'text,one,two,"a,b"\nIt rained.,Rain.,,Wet.\nx,y,z,w\n'
    )

    def references(columns):
        options = ReadOptions(highlights_column=columns)
        return [document.references for document in read_corpus(str(file), options)]

    assert references("one, Two") == [("Rain.",), ("y", "z")]
    assert references("a,b") == [("Wet.",), ("w",)]
    with pytest.raises(UserError, match="no column 'three'"):
        references("one,three")


def test_a_score_of_the_few_letters_that_rouge_keeps_comes_with_a_warning():
    with pytest.warns(InputWarning, match="a-z") as told:
        score_all(
            [["2024年旧桥关闭"], ["Zoë's café"]], [[["2024年医院开业"]], [["café"]]], notes={}
        )
    assert all("in 1 of 2 documents" in str(each.message) for each in told)
