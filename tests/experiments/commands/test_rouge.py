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
        (FILES[:1], "--references"),
        (FILES[1:], "--summaries"),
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
        ("a " * 10_001, "a " * 10_000, "100,010,000"),
        ("a\n" * 1001, "a\n" * 1000, "1,001,000"),
        ("a", "a " * 100_001, "100,001"),
    ],
    ids=["words", "sentences", "reference"],
)
def test_a_pair_past_a_limit_is_refused_by_its_number(cli, summary, reference, cause):
    write_rows("ours.jsonl", mill=MILL, long=summary)
    write_rows("gold.jsonl", mill=MILL, long=reference)
    status, _, error = cli("rouge", *FILES)
    assert status == 1 and "document 2" in error and cause in error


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


@pytest.mark.parametrize(
    ("text", "marker"),
    [
        ("The mi@@ ll burned.", "@@"),
        ("the mill burn ##ed .", "##"),
        ("▁The ▁mill", "▁"),
        ("<pad> The mill burned.</s>", "<pad>"),
        ("It burned. [X_SEP] It fell.", "[X_SEP]"),
        ("H-12\t-0.4\tThe mill burned.", "H-12"),
    ],
)
def test_a_toolkits_markers_are_named_and_not_scored(cli, text, marker):
    Path("plain.txt").write_text(f"{RAIN}\n{text}\n")
    status, output, error = cli("rouge", "--summaries=plain.txt", "--references=gold.jsonl")
    assert (status, output) == (1, "") and "plain.txt" in error and f"{marker!r} in row 2" in error


def test_what_only_resembles_a_marker_is_scored(cli):
    Path("plain.txt").write_text("## hurt on the ##th floor\nH-1B visas @ home\n" * 5)
    assert cli("rouge", "--summaries=plain.txt", "--references=plain.txt")[::2] == (0, "")


def test_folders_with_a_file_for_each_summary_are_scored(cli, scores):
    for role, texts in {"decoded": [MILL, "Rain."], "reference": [MILL, RAIN]}.items():
        Path(role).mkdir()
        for number, text in enumerate(texts):
            Path(role, f"{number:06}_{role}.txt").write_text(text)
    flags = "--summaries=decoded", "--references=reference"
    assert scores(*flags)["rouge-l"]["interval"]["recall"] == [16.667, 100]
    assert scores(flags[0], FILES[1])["rouge-l"] == scores(*flags)["rouge-l"]
    Path("decoded/000000_decoded.txt").unlink()
    status, _, error = cli("rouge", *flags)
    assert status == 1 and "decoded has 1" in error
