import json
import subprocess
import sys
from pathlib import Path

import pytest

import deats
from data_pipeline import tokenize

ARTICLE = (Path(__file__).parents[3] / "examples" / "article.txt").read_text()
SERVER = """
import json, sys
sys.modules.update(dict.fromkeys(["deats", "aes", "data_pipeline", "experiments"]))
import tensorflow as tf

served = tf.saved_model.load(sys.argv[1])
assert (served.format.numpy(), served.tokenizer.numpy()) == (1, 1)
tokens = tf.ragged.constant(json.load(sys.stdin)).to_tensor()
rows = served.signatures["serving_default"](tokens=tokens)["summary"].numpy()
print(json.dumps([[token.decode() for token in row if token] for row in rows]))
"""


@pytest.mark.slow
def test_a_process_without_our_packages_gives_the_same_summaries(cli, tmp_path):
    from tensorflow.core.protobuf import saved_model_pb2

    out = tmp_path / "served" / "1"
    assert cli("export", f"--out={out}", "--stage_length=7", "--max_length=50")[0] == 0
    assert list(out.parent.iterdir()) == [out]
    saved = saved_model_pb2.SavedModel.FromString((out / "saved_model.pb").read_bytes())
    functions = saved.meta_graphs[0].graph_def.library.function
    marked = (each.attr for function in functions for each in (function, *function.node_def))
    # TensorFlow Serving has no XLA on a CPU.
    assert functions and not any("_XlaMustCompile" in x and x["_XlaMustCompile"].b for x in marked)

    short = "Zoë Ångström won the race. She beat Ångström's record."
    texts = list(map(tokenize, [ARTICLE, ARTICLE[700:] + ARTICLE, "", short, ARTICLE[:600]]))
    served = subprocess.check_output(
        [sys.executable, "-I", "-c", SERVER, out],
        input=json.dumps([text.tokens for text in texts]),
        text=True,
    )
    model = deats.load()
    expected = [x.tokens for x in model.explain(texts, stage_length=7, max_length=50, raw=True)]
    assert json.loads(served) == expected
    assert [bool(tokens) for tokens in expected] == [True, True, False, True, True]
    assert any(token not in model.vocabulary for token in expected[0])


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--out=", "--out"),
        ("--out={folder}", "--out"),
        ("--out={folder}/notes.txt", "--out"),
        ("--model=lead", "--model"),
        ("--sentences=2", "'sentences'"),
    ],
)
def test_a_wrong_flag_gets_one_line_and_writes_nothing(cli, tmp_path, flag, message):
    notes = tmp_path / "notes.txt"
    notes.write_text("Earlier work.")
    status, _, error = cli("export", f"--out={tmp_path}/new", flag.format(folder=tmp_path))
    assert (
        status == (2 if "sentences" in flag else 1) and message in error and error.count("\n") == 1
    )
    assert list(tmp_path.iterdir()) == [notes] and notes.read_text() == "Earlier work."
