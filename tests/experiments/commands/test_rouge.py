import json
import subprocess
import sys
from pathlib import Path

import pytest

MILL, RAIN = "The old mill burned.\nNobody was hurt.", "Heavy rain shut the coast road."
FILES = ("--summaries=ours.jsonl", "--references=gold.jsonl")


def write_rows(name, **summaries):
    rows = [json.dumps({"id": key, "summary": text}) for key, text in summaries.items()]
    Path(name).write_text("\n".join(rows))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("gold.jsonl", mill=MILL, rain=RAIN)
    write_rows("ours.jsonl", rain=RAIN, mill=MILL)
    Path("plain.txt").write_text(f"Nobody was hurt. The old mill burned.\n{RAIN}\n")


@pytest.fixture
def scores(cli):
    def run(*flags):
        status, output, messages = cli("rouge", "--format=json", *flags)
        assert status == 0, messages
        return json.loads(output)

    return run


def test_the_table_has_the_count_the_signature_and_each_measure(cli):
    status, output, messages = cli("rouge", *FILES)
    assert (status, messages) == (0, "")
    assert "documents: 2\nsignature: scorer:builtin|" in output
    assert output.count("100.00 [100.00, 100.00]") == 15


def test_plain_lines_are_split_for_rouge_l_and_the_signature_says_so(scores):
    result = scores("--summaries=plain.txt", "--references=gold.jsonl")
    assert result["rouge-l"]["f1"] == 100
    assert "sentences:as-given+split" in result["signature"]


def test_several_references_pool_and_a_byte_limit_applies(scores):
    Path("other.txt").write_text("fire at last\nflood at sea\n")
    result = scores(FILES[0], "--references=gold.jsonl,other.txt", "--bytes=12")
    assert result["rouge-1"]["precision"] == 50
    assert "bytes:12|references:2" in result["signature"]


def test_two_systems_pair_by_id_though_the_references_have_none(scores):
    result = scores("--summaries=gold.jsonl", "--references=plain.txt", "--against=ours.jsonl")
    assert result["difference"]["rouge-1"]["f1"] == 0
    assert result["difference"]["rouge-1"]["p"]["f1"] == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (FILES[:1], "--references is missing"),
        (FILES[1:], "--summaries is missing"),
        ((*FILES, "--against=absent.txt"), "absent.txt"),
        ((*FILES, "--bytes=0"), "--bytes=0"),
        ((*FILES, "--scorer=perl"), "builtin|pyrouge"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_cause(cli, flags, cause):
    status, output, messages = cli("rouge", *flags)
    mistyped = flags[-1] in ("--bytes=0", "--scorer=perl")
    assert (status, output, messages.count("\n")) == (2 if mistyped else 1, "", 1)
    assert cause in messages


@pytest.mark.parametrize(
    ("summary", "reference", "cause"),
    [
        ("a " * 10_001, "a " * 10_000, "100,010,000 pairs of words"),
        ("a\n" * 1001, "a\n" * 1000, "1,001,000 pairs of sentences"),
        ("a", "a " * 100_001, "100,001 words in a reference"),
    ],
    ids=["words", "sentences", "reference"],
)
def test_a_pair_past_a_limit_is_refused_by_its_number(cli, summary, reference, cause):
    write_rows("ours.jsonl", mill=MILL, long=summary)
    write_rows("gold.jsonl", mill=MILL, long=reference)
    status, _, error = cli("rouge", *FILES)
    assert status == 1 and f"document 2 takes {cause}, over the limit" in error


def test_a_long_summary_is_scored_against_a_short_reference(scores):
    write_rows("ours.jsonl", mill=f"{MILL}\n" * 15_000, rain=RAIN)
    assert scores(*FILES)["rouge-l"]["recall"] == 100


def test_tensorflow_is_not_imported():
    program = (
        f"import sys; from experiments.cli import run; assert run({['rouge', *FILES]}) == 0; "
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)


def test_the_first_75_bytes_of_duc_score_as_under_the_script(scores, real_data):
    folder = real_data / "duc2004"
    references = ",".join(map(str, sorted(folder.glob("task1_ref*.txt"))))
    result = scores(f"--summaries={folder}/input.txt", f"--references={references}", "--bytes=75")
    recalls = [result[measure]["recall"] for measure in ("rouge-1", "rouge-2", "rouge-l")]
    assert recalls == pytest.approx([22.52, 6.50, 19.74], abs=0.1)
