import pytest

from data_pipeline.corpus import Corpus

TABLE = """\
id,split,text,gist
a,train,The ferry sank today.,Ferry sinks
b,train,,Nothing
c,train,It rained.,
d,val,The bus came.,Bus comes
e,test,THE FERRY SANK TODAY .,Sunk
e,test,The tram left.,Tram leaves
"""


@pytest.fixture
def data(tmp_path):
    (tmp_path / "rows.csv").write_text(TABLE)
    return f"--data={tmp_path}", "--highlights_column=gist"


def test_the_report_has_counts_lengths_and_doubtful_rows(cli, data, tmp_path):
    status, output, messages = cli("prepare", *data, f"--out={tmp_path / 'out'}")
    assert (status, messages) == (0, "")
    assert [" ".join(line.split()) for line in output.splitlines()[4:]] == [
        "train 3 3 / 5 2 / 3",
        "validation 1 4 / 4 3 / 3",
        "test 2 4 / 5 2 / 3",
        "",
        "Training has 13 tokens of 9 different words.",
        "Empty articles, which training skips: 1 (b)",
        "Empty summaries, which training skips: 1 (c)",
        "Test articles that are also in training: 1 (e)",
        "Rows that repeat an id within their split: 1 (e)",
    ]
    assert len(Corpus(tmp_path / "out").split(None)) == 6


def test_a_corpus_prepared_inside_its_source_is_not_read_as_part_of_it(cli, data, tmp_path):
    cli("prepare", *data, f"--out={tmp_path / 'out'}")
    status, output, messages = cli("prepare", *data)
    assert (status, output[:10], messages) == (0, "6 articles", "")


def test_the_demo_is_called_synthetic_and_has_rare_words(cli):
    output = cli("prepare", "--data=demo")[1]
    assert output.startswith("2,200 synthetic articles")
    assert "The commonest 1,000 words cover 94.9%." in output


@pytest.mark.parametrize("out", ["", "rows.csv"])
def test_the_input_is_never_overwritten(cli, data, tmp_path, out):
    status, _, messages = cli("prepare", *data, f"--out={tmp_path / out}")
    assert (status, str(tmp_path / out) in messages) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [TABLE]


def test_a_missing_source_is_one_line_and_leaves_nothing(cli, tmp_path):
    assert "--data" in cli("prepare")[2]
    error = cli("prepare", f"--data={tmp_path / 'gone'}", f"--out={tmp_path / 'out'}")[2]
    assert str(tmp_path / "gone") in error and error.count("\n") == 1
    assert not list(tmp_path.iterdir())
