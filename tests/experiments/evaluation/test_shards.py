import json

import pytest

from data_pipeline.corpus import Corpus
from experiments.evaluation import shards

DATA = ["--data=demo", "--limit=50"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(shards, "BLOCK", 8)


@pytest.fixture
def decode(cli, tmp_path):
    def call(shard, *flags):
        out = tmp_path / f"shard-{shard.replace('/', '-of-')}.jsonl"
        status, output, error = cli(
            "evaluate", "--model=lead", *DATA, *flags, f"--shard={shard}", f"--out={out}"
        )
        assert (status, output) == (0, ""), error
        return out

    return call


@pytest.fixture
def refusal(cli, tmp_path):
    def call(*flags):
        status, _, error = cli("evaluate", *DATA, f"--merge={tmp_path}/shard-*", *flags)
        assert status == 1 and error.count("\n") == 1
        return error

    return call


@pytest.mark.parametrize("total", [1, 3, 9])  # 50 rows are 7 blocks, so two of 9 shards are empty
def test_merged_shards_give_the_unsharded_report_and_file(cli, decode, tmp_path, total):
    whole, merged, flags = tmp_path / "whole", tmp_path / "merged", ["--max_words=25"]
    expected = cli("evaluate", "--model=lead", *DATA, *flags, f"--out={whole}")
    files = [decode(f"{number}/{total}", *flags) for number in range(total, 0, -1)]
    found = cli("evaluate", f"--merge={','.join(map(str, files))}", *DATA, f"--out={merged}")
    assert found == expected and "max_words:25" in found[1]
    assert merged.read_bytes() == whole.read_bytes()


def test_a_model_meets_the_same_blocks_with_shards_as_without(cli, decode, monkeypatch):
    from aes import Lead

    blocks, summarize = [], Lead.summarize

    def watched(self, texts, **options):
        blocks.append([text.source for text in texts])
        return summarize(self, texts, **options)

    monkeypatch.setattr(Lead, "summarize", watched)
    cli("evaluate", "--model=lead", *DATA)
    decode("1/2"), decode("2/2")
    assert len(blocks) == 14 and sorted(blocks[:7]) == sorted(blocks[7:])


def test_rows_that_share_an_id_merge(cli, decode, tmp_path):
    rows = [{"id": "a", "article": f"Bus {n} left.", "highlights": f"Bus {n}"} for n in range(20)]
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    data = f"--data={tmp_path / 'corpus.jsonl'}"
    decode("1/2", data), decode("2/2", data)
    _, output, _ = cli("evaluate", f"--merge={tmp_path}/shard-*", data, "--format=json")
    assert json.loads(output)["rouge-2"]["recall"] == 100


def test_a_missing_shard_is_named(decode, refusal):
    decode("1/4"), decode("3/4")
    assert "2/4, 4/4" in refusal()


def test_shards_of_other_decodings_are_refused(decode, refusal):
    decode("1/2"), decode("2/2", "--sentences=1")
    assert "'sentences': 1" in refusal()


def test_shards_of_other_rows_are_refused(decode, refusal):
    decode("1/2"), decode("2/2", "--split=validation")
    assert "2/2" in (error := refusal()) and " 24 " in error


def test_a_shard_cut_short_is_refused(decode, refusal):
    file = decode("1/1")
    file.write_bytes(file.read_bytes()[:-20])
    assert "shard-1-of-1.jsonl line 50" in refusal()


def test_a_file_of_summaries_is_refused_as_a_shard(decode, refusal):
    decode("1/1").write_text('{"id": "a", "summary": "Rain fell."}\n')
    assert "shard-1-of-1.jsonl line 1" in refusal()


def test_merging_never_overwrites_a_shard(decode, refusal):
    assert "--out" in refusal(f"--out={decode('1/1')}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model=lead", "--shard=0/2", "--out=x"], "'0/2'"),
        (["--model=lead", "--shard=3/2", "--out=x"], "'3/2'"),
        (["--model=lead", "--shard=1/2"], "--out"),
        (["--summaries=x", "--shard=1/2"], "--shard"),
        (["--merge=x", "--sentences=2"], "--sentences"),
        (["--merge=nowhere-*"], "nowhere-*"),
    ],
)
def test_a_mistake_gets_one_line(cli, flags, message):
    status, _, error = cli("evaluate", *DATA, *flags)
    assert status == 1 and message in error and error.count("\n") == 1


def test_each_row_is_read_once(cli, monkeypatch):
    numbers, row = [], Corpus.row
    monkeypatch.setattr(Corpus, "row", lambda self, n: numbers.append(n) or row(self, n))
    assert cli("evaluate", "--model=lead", *DATA)[0] == 0
    assert len(numbers) == len(set(numbers)) == 50
