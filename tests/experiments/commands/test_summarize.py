import json
import os
import subprocess
import sys

import pytest

from data_pipeline import Summary
from experiments.commands import summarize

STORY = "José paid €5. It was\nraining. The bus left. Nobody ran."
LEAD = "José paid €5. It was raining. The bus left."


@pytest.fixture
def story(tmp_path):
    path = tmp_path / "a story.txt"
    path.write_text(STORY, encoding="utf-8")
    return path


def test_one_file_gives_its_summary_alone(cli, story):
    assert cli("summarize", "--model=lead", story) == (0, LEAD + "\n", "")


def test_a_folder_gives_each_summary_under_its_name_and_names_a_bad_file(cli, story):
    story.with_name("b.txt").write_bytes(b"\x89PNG\0\0\0")
    story.with_name("c.txt").write_text("Last one.")
    status, output, error = cli("summarize", "--model=lead", story.parent)
    assert output == f"==> a story.txt <==\n{LEAD}\n\n==> c.txt <==\nLast one.\n\n"
    assert status == 1 and "b.txt" in error and error.count("\n") == 1


def test_a_corpus_gives_a_row_for_each_row_and_an_empty_one_a_warning(cli, tmp_path):
    rows = [
        {"id": f"n{i}", "article": f"Story {i}. Its end." if i != 7 else ""} for i in range(300)
    ]
    corpus, out = tmp_path / "corpus.jsonl", tmp_path / "out.jsonl"
    corpus.write_text("\n".join(map(json.dumps, rows)))
    status, _, error = cli("summarize", "--model=lead", "--format=jsonl", f"--out={out}", corpus)
    assert status == 0 and error.startswith("deats: warning: n7 ") and error.count("\n") == 1
    assert list(map(json.loads, out.read_text().splitlines())) == [
        {"id": row["id"], "summary": row["article"].replace(". ", ".\n")}
        | dict.fromkeys(["tokens_read", "tokens_in_source"], 6 if row["article"] else 0)
        for row in rows
    ]


def test_a_model_that_writes_no_words_gets_a_warning(cli, story, monkeypatch):
    monkeypatch.setattr(summarize, "_summaries", lambda *_: [Summary((), 16, 16)])
    status, output, error = cli("summarize", "--model=lead", story)
    assert (status, output) == (0, "\n")
    assert error.startswith("deats: warning: a story.txt")


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "exist"), (b"", "empty"), (b"\0\1\2\3", "binary")]
)
def test_a_missing_empty_or_binary_file_gets_one_line(cli, tmp_path, content, cause):
    path = tmp_path / "file.txt"
    if content is not None:
        path.write_bytes(content)
    status, output, error = cli("summarize", path)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert str(path) in error and cause in error.replace(str(path), "")


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--model=gpt", "'gpt'"),
        ("--model={story}", "a story.txt"),
        ("--model=oracle", "--model=oracle"),
        ("--format=xml", "--format=xml"),
        ("--max_words=-1", "--max_words is -1"),
        ("--beam_size=2", "--beam_size"),
        ("--article_column=text", "--article_column"),
        ("--out={story}", "--out"),
        ("--out={story.parent}", "--out"),
    ],
)
def test_a_wrong_flag_gets_one_line_and_overwrites_nothing(cli, story, flag, message):
    kept = story.with_name("kept.txt")
    kept.write_text("Earlier work.")
    status, _, error = cli(
        "summarize", "--model=lead", f"--out={kept}", flag.format(story=story), story
    )
    assert status == (2 if flag == "--format=xml" else 1)
    assert message in error and error.count("\n") == 1
    assert (story.read_text("utf-8"), kept.read_text()) == (STORY, "Earlier work.")


def test_a_pipe_gets_every_letter_whatever_the_locale(story):
    def output(*flags):
        command = [sys.executable, "-m", "experiments", "summarize", "--model=lead", *flags, "-"]
        console = os.environ | {"PYTHONIOENCODING": "ascii"}
        return subprocess.check_output(command, input=STORY.encode(), env=console)

    assert output().decode() == LEAD + "\n"
    assert json.loads(output("--format=jsonl"))["summary"].startswith("José paid €5.")
    output(f"--out={story}")
    assert story.read_text("utf-8") == LEAD + "\n"


def test_a_closed_pipe_is_a_quiet_exit(story):
    command = [sys.executable, "-m", "experiments", "summarize", "--model=lead", story]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
