"""What every command does with many warnings, a full disk, or an end that comes early."""

import json
import os
import signal
import subprocess
import sys

import pytest

import aes
from tests.disks import disk_full_at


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
    assert "995 more like those above" in last and "corpus.jsonl:1000 is empty" in last


def test_a_full_disk_names_the_output(cli, corpus, tmp_path):
    path, out = corpus(["The ferry left."] * 9), tmp_path / "out.txt"
    with disk_full_at(50):
        result = cli("summarize", "--model=lead", f"--out={out}", path)
    assert result == (1, "", f"deats: error: {out}: File too large\n")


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
