"""The limits at their true sizes, in a process that cannot have more than 2 GB.

Each timeout is many times what the work takes, and a small part of what quadratic work would.
"""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from data_pipeline.files import MAX_BYTES
from data_pipeline.readers.checks import MAX_CHARACTERS
from data_pipeline.readers.markup import MAX_MARKS

pytestmark = pytest.mark.slow

CAPPED = """
import resource
from experiments import cli

resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
cli.main()
"""


def capped(*arguments, timeout, given=None):
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, text=True, timeout=timeout)


def summarized(folder, files, timeout):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    done = capped("summarize", "--model=lead", "--format=jsonl", folder, timeout=timeout)
    return [json.loads(line)["id"] for line in done.stdout.splitlines()], done.stderr.splitlines()


def zipped(name, size, padding=0):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, b" " * size)
        archive.writestr("photo.png", bytes(padding), zipfile.ZIP_STORED)
    return data.getvalue()


def test_whatever_is_past_a_limit_is_refused_by_name(tmp_path):
    three_gigabytes = gzip.compress(b" " * 999_999 + b"\n") * 3000
    files = {
        "document.txt": "a!" * (MAX_CHARACTERS // 2 + 1),
        "file.txt": "a" * (MAX_BYTES + 1),
        "line.jsonl": "a" * (MAX_BYTES + 1),
        "lines.jsonl.gz": three_gigabytes,
        "list.md": "- a\n" * (MAX_MARKS + 1),
        "nesting.json": "[" * 10**6,
        "page.html": "<p>a" * (MAX_MARKS + 1),
        "swollen.docx": zipped("word/document.xml", MAX_BYTES + 1, padding=10**6),
        "swollen.zip": zipped("a.txt", 2 * 10**7),
        "whole.txt.gz": three_gigabytes,
    }
    ids, errors = summarized(tmp_path, files, timeout=120)
    assert not ids
    for name, error in zip(files, errors, strict=True):
        assert name in error and "the limit" in error


def test_standard_input_past_the_limit_is_refused():
    done = capped("summarize", "--model=lead", "-", given="a" * (MAX_BYTES + 1), timeout=60)
    assert done.returncode == 1 and "over the limit" in done.stderr


@pytest.mark.parametrize("model", ["deats", "aes"])
def test_the_trained_models_take_a_megabyte_of_one_character(cli, tmp_path, model):
    for number, character in enumerate('a." '):
        (tmp_path / f"{number}.txt").write_text(f"a{character * 10**6}a")
    status, output, _ = cli("summarize", f"--model={model}", "--format=jsonl", tmp_path)
    assert status == 0 and len(output.splitlines()) == 4


def test_a_megabyte_of_one_character_takes_no_more_than_linear_time(tmp_path):
    runs = [f"a{character * 10**6}a" for character in 'a." ']
    files = {f"{i}.{suffix}": run for i, run in enumerate(runs) for suffix in ("md", "txt")}
    files |= {f"{i}.html": f"<html><body><p>{run}" for i, run in enumerate(runs)}
    files["4.html"] = f"<html><body><p>a{'&nbsp;' * 200_000}a"
    ids, (warning,) = summarized(tmp_path, files, timeout=240)
    assert ids == sorted(files) and "lacks punctuation" in warning
    (file := tmp_path / "summaries.txt").write_text("\n".join(runs))
    done = capped("rouge", f"--summaries={file}", f"--references={file}", timeout=240)
    assert done.returncode == 0, done.stderr
