"""What every command does with many warnings, a full disk, or an end that comes early."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import aes
import deats
from tests.disks import disk_full_at

STORED_CORPUS = Path(__file__).parents[1] / "stored" / "1" / "corpus"


@pytest.fixture
def corpus(tmp_path):
    def write(articles):
        path = tmp_path / "corpus.jsonl"
        path.write_text("".join(json.dumps({"article": text}) + "\n" for text in articles))
        return path

    return write


def test_warnings_of_one_kind_are_counted_past_the_fifth(cli, corpus):
    status, _, error = cli("summarize", "--model=lead", corpus([""] * 1000))
    *first, last = error.splitlines()
    assert status == 0 and len(first) == 5
    assert " 995 " in last and "corpus.jsonl:1000" in last


def test_a_full_disk_names_the_output(cli, corpus, tmp_path):
    path, out = corpus(["The ferry left."] * 9), tmp_path / "out.txt"
    with disk_full_at(50):
        result = cli("summarize", "--model=lead", f"--out={out}", path)
    assert result == (1, "", f"deats: error: {out}: File too large\n")


@pytest.mark.parametrize("line", [["summarize"], ["evaluate", "--data"]], ids=lambda line: line[0])
def test_a_full_disk_leaves_the_earlier_output(cli, tmp_path, line):
    (out := tmp_path / "out.txt").write_text("Earlier work.")
    with disk_full_at(20):
        status, _, error = cli(*line, STORED_CORPUS, "--model=lead", f"--out={out}")
    assert (status, error) == (1, f"deats: error: {out}: File too large\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Earlier work."]


def test_an_interrupted_summarize_leaves_its_work_beside_the_earlier_output(
    cli, corpus, tmp_path, monkeypatch
):
    def summarize(self, texts, real=aes.Lead.summarize):
        texts = list(texts)
        if any(text.source == "Stop." for text in texts):
            raise KeyboardInterrupt
        return real(self, texts)

    monkeypatch.setattr(aes.Lead, "summarize", summarize)
    (out := tmp_path / "out.jsonl").write_text("Earlier work.")
    path = corpus(["Hi."] * 300 + ["Stop."])
    assert cli("summarize", "--model=lead", "--format=jsonl", f"--out={out}", path)[0] == 130
    assert out.read_text() == "Earlier work."
    assert (tmp_path / ".partial-out.jsonl").read_text().count("\n") == 256


def test_a_replaced_output_keeps_its_link_and_its_permissions(cli, corpus, tmp_path):
    (out := tmp_path / "out.txt").touch(0o600)
    (link := tmp_path / "link.txt").symlink_to(out)
    assert cli("summarize", "--model=lead", f"--out={link}", corpus(["Hi."]))[0] == 0
    assert link.is_symlink() and (out.read_text(), out.stat().st_mode & 0o777) == ("Hi.\n", 0o600)


def test_a_pipe_is_written_and_not_replaced(cli, corpus, tmp_path):
    os.mkfifo(out := tmp_path / "pipe")
    with os.fdopen(os.open(out, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        cli("summarize", "--model=lead", f"--out={out}", corpus(["Hi."]))
        assert pipe.read() == "Hi.\n"


def test_an_open_descriptor_is_written_and_not_replaced(cli, corpus, tmp_path):
    with (tmp_path / "log.txt").open("w+") as log:
        cli("summarize", "--model=lead", f"--out=/dev/fd/{log.fileno()}", corpus(["Hi."]))
        assert log.read() == "Hi.\n"


@pytest.mark.parametrize("name", ["summarize", "explain"])
def test_the_file_behind_standard_input_is_not_overwritten(tmp_path, name):
    (path := tmp_path / "b.txt").write_text("The ferry left.")
    with path.open() as given:
        command = [sys.executable, "-m", "experiments", name, f"--out={path}", "-"]
        done = subprocess.run(command, stdin=given, capture_output=True, text=True)
    assert done.returncode == 1 and f"--out is {path}" in done.stderr
    assert path.read_text() == "The ferry left."


def test_summaries_reach_the_disk_as_they_are_made(cli, corpus, tmp_path, monkeypatch):
    out, asked, behind, real = tmp_path / "out.jsonl", [], [], aes.Lead.summarize

    def summarize(self, texts):
        behind.append(len(asked) - (out.read_text().count("\n") if out.exists() else 0))
        asked.extend(texts := list(texts))
        return real(self, texts)

    monkeypatch.setattr(aes.Lead, "summarize", summarize)
    cli("summarize", "--model=lead", "--format=jsonl", f"--out={out}", corpus(["Hi."] * 2000))
    assert len(asked) == 2000 and len(behind) > 4 and not any(behind)


def test_sigterm_leaves_no_temporary_file(tmp_path):
    command = [sys.executable, "-m", "experiments", "summarize", "--model=lead", "-"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(bytes(10**6))  # more than a pipe holds, so it is being read
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130 and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("covid-test-news.csv", "train --run=run", "train.*test"),
        ("spring-training.csv", "evaluate --model=lead", "test.*train"),
    ],
)
def test_a_split_that_a_files_name_chose_is_explained(
    cli, tmp_path, monkeypatch, name, line, cause
):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("text,summary\nThe ferry sank.,Sunk\n")
    status, _, error = cli(*line.split(), f"--data={name}")
    assert status == 1 and re.search(f"{name}.*{cause}", error)


def test_a_mistake_names_the_argument_in_python_and_the_flag_in_a_command(cli):
    with pytest.raises(ValueError, match=r"^`max_words` is -1: "):
        aes.Lead().summarize("Rain fell.", max_words=-1)
    _, _, error = cli("evaluate", "--model=lead", f"--data={STORED_CORPUS}", "--max_words=-1")
    assert error.startswith("deats: error: --max_words is -1: ")


def test_backquotes_in_a_users_own_words_are_printed_as_they_are(cli):
    assert "'`x`'" in cli("export", "--model=`x`", "--out=nowhere")[2]


def test_the_command_and_the_packages_give_one_version(cli):
    assert cli("--version") == (0, f"deats {deats.__version__}\n", "")
    assert re.fullmatch(r"\d+\.\d+\.\d+", deats.__version__)
    assert aes.__version__ == deats.__version__


@pytest.mark.parametrize("earlier", [True, False])
def test_a_second_job_on_one_output_is_refused(cli, corpus, tmp_path, monkeypatch, earlier):
    out, second, real = tmp_path / "out.txt", [], aes.Lead.summarize
    command = ["summarize", "--model=lead", f"--out={out}", corpus(["Hi."])]
    if earlier:
        out.write_text("Earlier work.")

    def summarize(self, texts):
        if texts := list(texts):
            monkeypatch.undo()
            second.extend(cli(*command))
        return real(self, texts)

    monkeypatch.setattr(aes.Lead, "summarize", summarize)
    assert cli(*command)[0] == 0 and out.read_text() == "Hi.\n"
    assert second[0] == 1 and str(out) in second[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.jsonl", "out.txt"]


@pytest.mark.parametrize("flag", ["--import=mine.py", "--flagfile=mine.py", "--flagfile=outer"])
def test_out_never_overwrites_a_file_of_code_or_flags(cli, corpus, tmp_path, monkeypatch, flag):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("# Mine.")
    Path("outer").write_text("--flagfile=mine.py")
    status, _, error = cli("summarize", "--model=lead", flag, "--out=mine.py", corpus(["Hi."]))
    assert status == 1 and "--out" in error and Path("mine.py").read_text() == "# Mine."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_flag_file_is_read_like_any_text(cli, corpus, tmp_path, encoding):
    (path := tmp_path / "flags").write_text("--model=lead\r\n\r\n# é\r\n--sentences=1 ", encoding)
    assert cli("summarize", "--flagfile", path, corpus(["Hi. Bye."])) == (0, "Hi.\n", "")


def test_a_flag_file_that_includes_itself_is_named(cli, tmp_path):
    (path := tmp_path / "flags").write_text(f"--flagfile={path}")
    status, _, error = cli("summarize", f"--flagfile={path}")
    assert status == 1 and str(path) in error


@pytest.mark.parametrize(
    "line",
    [
        "summarize --model=lead .",
        "summarize --model=lead --format=jsonl .",
        "prepare --data=.",
        "evaluate --model=lead --data=. --publishers=none",
    ],
)
def test_no_control_code_reaches_the_terminal(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    codes = "\x1b[2J\x9b\x07\x08\x7f\u202e"
    row = dict.fromkeys(["id", "publisher", "article", "summary"], f"It{codes}rained.")
    Path("a.jsonl").write_text(f"{json.dumps(row)}\n{json.dumps(row | {'article': ''})}")
    Path(f"b{codes}.txt").write_bytes(b"\0")
    shown = "".join(cli(*line.split())[1:])
    assert "\\u001b[2J" in shown and shown.replace("\n", "").isprintable()
