"""`summarize` as one stage of a batch job."""

import io
import json
import subprocess
import sys

import pytest

ROWS = [
    '{"id": "a", "article": "The old mill burned on Friday."}',
    '{"id": "b", "article": "The dam',
    '{"id": "c", "article": 7}',
    '{"id": "d", "title": "No article"}',
    '{"id": "e", "article": "The new bridge opened on Monday."}',
]
COMMAND = ["summarize", "--model=lead", "--format=jsonl"]


@pytest.mark.parametrize("piped", [False, True])
def test_a_bad_row_gets_a_row_with_its_error_and_the_rest_go_on(cli, tmp_path, monkeypatch, piped):
    (file := tmp_path / "in.jsonl").write_text("\n".join(ROWS))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    status, output, error = cli(*COMMAND, "-" if piped else file)
    rows = list(map(json.loads, output.splitlines()))
    assert status == 1 and error.count("error:") == 3
    assert [row["id"] for row in rows] == ["a", "-:2" if piped else "in.jsonl:2", "c", "d", "e"]
    assert "line 2" in rows[1]["error"] and "--article_column" in rows[3]["error"]
    assert rows[4] == {
        "id": "e",
        "summary": "The new bridge opened on Monday.",
        "tokens_read": 7,
        "tokens_in_source": 7,
    }


def test_a_table_without_the_column_is_one_error(cli, tmp_path):
    (file := tmp_path / "in.csv").write_text("name,year\nMill,1900\nDam,1950\n")
    status, output, error = cli(*COMMAND, file)
    assert (status, output, error.count("\n")) == (1, "", 1)


def test_a_wrong_model_ends_a_stream_with_one_error(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{ROWS[0]}\n".encode() * 3)))
    status, output, error = cli("summarize", "--model=nowhere", "-", "-")
    assert (status, output, error.count("\n")) == (1, "", 1)


def test_a_mistyped_flag_exits_with_2(cli):
    assert cli(*COMMAND, "--sentence=2", "-")[0] == cli(*COMMAND, "--sentences=two", "-")[0] == 2


@pytest.mark.slow
def test_rows_are_answered_as_they_arrive():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-m", "experiments", *COMMAND, "-"], **pipes) as process:
        for row, key in [(ROWS[0], "tokens_read"), (ROWS[1], "error"), (ROWS[4], "tokens_read")]:
            print(row, file=process.stdin)
            assert key in json.loads(process.stdout.readline())
    assert process.returncode == 1
