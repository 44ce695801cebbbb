import json

import pytest

from experiments.evaluation import summaries as evaluation

ROWS = [
    {
        "id": "a",
        "article": "We don't mind. Cats sleep. Dogs bark. Birds sing.",
        "highlights": "we do n't mind\ncats sleep\ndogs bark",
    },
    {
        "id": "b",
        "article": "Rain fell. Wind blew. Snow came. Ice formed.",
        "highlights": "Rain fell\nIce formed",
    },
]


def write(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def data(tmp_path):
    return f"--data={write(tmp_path / 'corpus.jsonl', ROWS)}"


@pytest.fixture
def evaluate(cli):
    def call(*flags):
        status, output, error = cli("evaluate", "--format=json", *flags)
        assert status == 0, error
        return json.loads(output)

    return call


def test_every_row_of_a_corpus_without_splits_is_scored_after_tokenizing(evaluate, data):
    result = evaluate("--model=lead", data)
    assert result["count"] == 2 and "words:tokenized|split:all" in result["signature"]
    assert result["rouge-1"]["interval"]["recall"] == [50, 100]  # the two rows' own scores
    assert (result["trigrams_in_lead"], result["novel_2grams"]) == (100, 0)


def test_another_systems_summaries_pair_by_id(evaluate, data, tmp_path):
    theirs = [
        {"id": "b", "summary": "Rain fell. Ice formed."},
        {"id": "a", "summary": "Fish swim."},
    ]
    result = evaluate(f"--summaries={write(tmp_path / 'theirs.jsonl', theirs)}", data)
    assert result["rouge-l"]["interval"]["f1"] == [0, 100]
    assert result["trigrams_in_lead"] == pytest.approx(100 / 3)
    assert result["novel_1grams"] == pytest.approx(100 * 2 / 9)


def test_an_encoding_reaches_the_files_of_summaries(evaluate, tmp_path):
    (theirs := tmp_path / "theirs.txt").write_text("Дом burned.\n" * 40, "cp1251")
    flags = f"--summaries={theirs}", f"--against={theirs}", f"--out={tmp_path / 'out'}"
    evaluate(*flags, "--data=demo", "--limit=40", "--encoding=cp1251")
    assert (tmp_path / "out").read_text("utf-8").count("Дом") == 40


def test_an_unknown_word_counts_as_one_token(evaluate, data, tmp_path):
    theirs = write(tmp_path / "theirs.jsonl", [{"summary": "[UNK] met [UNK]."}] * 2)
    assert evaluate(f"--summaries={theirs}", data)["tokens"] == 4
    assert evaluation.tokenized(["[UNK] met [UNK]."]) == [["[unk]", "met", "[unk]", "."]]


def test_the_demo_is_called_synthetic_wherever_it_was_prepared(cli, evaluate, tmp_path):
    assert cli("prepare", "--data=demo", f"--out={tmp_path}")[0] == 0
    result = evaluate("--model=lead", f"--data={tmp_path}", "--limit=2")
    assert "data:synthetic" in result["signature"]


def test_a_selector_is_named_in_the_signature(evaluate, data):
    assert "select:aes" in evaluate("--model=deats", "--select=aes", data)["signature"]


def test_out_never_overwrites_the_corpus(cli, data, tmp_path):
    before = (corpus := tmp_path / "corpus.jsonl").read_text()
    assert cli("evaluate", "--model=lead", data, f"--out={corpus}")[0] == 1
    assert corpus.read_text() == before


def test_kept_summaries_score_the_same_and_serve_a_sample(evaluate, tmp_path):
    out = tmp_path / "lead.jsonl"
    scored = evaluate("--model=lead", "--data=demo", f"--out={out}")
    assert "data:synthetic" in scored["signature"]
    assert evaluate(f"--summaries={out}", "--data=demo")["rouge-l"] == scored["rouge-l"]
    sample = evaluate("--model=oracle", "--data=demo", "--limit=40", f"--against={out}")
    assert sample["count"] == 40 and sample["difference"]["rouge-1"]["p"]["f1"] < 0.01
    assert (
        sample["against"]["rouge-1"]
        == evaluate("--model=lead", "--data=demo", "--limit=40")["rouge-1"]
    )


def test_a_whole_splits_summaries_serve_one_publisher(evaluate, tmp_path):
    rows = [row | {"publisher": row["id"]} for row in ROWS]
    data, out = f"--data={write(tmp_path / 'corpus.jsonl', rows)}", tmp_path / "lead.jsonl"
    evaluate("--model=lead", data, f"--out={out}")
    result = evaluate(f"--summaries={out}", data, "--publishers=b")
    assert (result["count"], result["rouge-1"]["recall"]) == (1, 50)


def test_duc_is_scored_by_the_papers_protocol_and_says_so(cli, tmp_path):
    (tmp_path / "input.txt").write_text("the mill burned " + "and burned " * 20 + "down .\n")
    for i in range(4):
        (tmp_path / f"task1_ref{i}.txt").write_text("Mill down\n")
    status, output, error = cli("evaluate", "--model=lead", f"--data={tmp_path}", "--format=json")
    assert status == 0 and all(each in error for each in ("first sentences", "10", "30", "75"))
    result = json.loads(output)
    assert "bytes:75|references:4" in result["signature"] and "decoding:duc" in result["signature"]
    assert result["rouge-1"]["recall"] == 50


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--summaries"),
        (["--summaries=x", "--max_words=3"], "--max_words"),
        (["--summaries=x", "--noxla"], "--xla"),
        (["--model=lead", "--shard=1/2", "--out=x", "--bytes=75"], "--bytes"),
        (["--model=lead", "--publishers=bbc"], "'bbc'"),
        (["--model=lead", "--split=dev"], "--split=dev"),
    ],
)
def test_a_mistake_gets_one_line(cli, data, flags, message):
    status, _, error = cli("evaluate", data, *flags)
    assert status == (2 if "--split=dev" in flags else 1)
    assert message in error and error.count("\n") == 1


def test_lead_on_duc_2004_scores_as_the_first_75_bytes_do(evaluate, real_data):
    result = evaluate("--model=lead", f"--data={real_data / 'duc2004'}")
    recall = [result[measure]["recall"] for measure in ("rouge-1", "rouge-2", "rouge-l")]
    assert recall == pytest.approx([22.52, 6.50, 19.74], abs=0.4)
