import sys

import numpy as np
import pytest

import aes
import deats
from benchmarks import __main__ as command
from benchmarks import flops, processes
from benchmarks.bench import Bench
from benchmarks.table import Figure, Measurement, versus
from benchmarks.training import drift_of
from data_pipeline import UserError, Vocabulary, open_corpus


@pytest.fixture
def bench(tmp_path):
    return Bench(open_corpus("demo"), tmp_path / "peers", tmp_path, repeats=3, scale=1)


def test_a_paper_step_of_deats_is_mostly_its_output_layer():
    paper = deats.PRESETS["paper"]
    step = 32 * flops.of_deats(paper, source=400, target=55)
    assert 6 * 32 * 55 * 768 * 50_000 / step == pytest.approx(0.76, abs=0.01)
    word = flops.of_deats(paper, 400, 20) - flops.of_deats(paper, 400, 19)
    stage = flops.of_deats(paper, 400, 21) - flops.of_deats(paper, 400, 20) - word
    assert stage == 6 * 400 * 256 * 768


def test_one_word_meets_each_matrix_of_bi_aes_once():
    settings = aes.Settings(embedding_size=3, hidden_size=5, filters="2,1,4", document_length=1)
    weights = aes.BiAES(settings, Vocabulary("ab")).trainable_variables
    products = [w for w in weights if w.ndim == 2 and w.name not in ("embeddings", "bridge")]
    attended = 2 * 5  # Eq. 4 has no weights
    assert flops.of_bi_aes(settings, [1]) == 6 * (
        sum(np.prod(w.shape) for w in products) + attended
    )
    assert flops.of_bi_aes(settings, [8]) - flops.of_bi_aes(settings, [1]) == 6 * 7 * 3 * 16


def test_a_row_gives_medians_ranges_the_paired_ratio_and_the_verdict():
    ours, theirs = Figure([2, 1200, 9], "a/s", 3.456), Figure([1, 100, 6], "a/s")
    assert str(versus("work", ours, "peer", theirs, minimum=2.2)) == (
        "| work | 9.00 a/s (2.00 to 1,200), 3.46 GB | peer: 6.00 a/s (1.00 to 100) | 2.00× "
        "| at least 2.20×: **missed** |"
    )
    assert str(Measurement("wait", "", "", 0.015, "{:.1%}", maximum=0.02)).endswith(
        "at most 2.0%: met |"
    )
    assert str(Measurement("alone", Figure([0.5], "s"))) == "| alone | 0.500 s |  |  |  |"


def test_drift_sees_a_slowing_but_neither_compiling_nor_larger_batches():
    shapes = ["small"] * 50 + ["large"] * 50
    seconds = np.array([9] + [0.1] * 49 + [9] + [0.3] * 49)
    assert drift_of(seconds, shapes) == pytest.approx((100, 300, 1))
    seconds[-20:] *= 2
    assert drift_of(seconds, shapes)[2] == pytest.approx(2)


def test_batches_are_sorted_and_span_the_lengths(bench):
    def length(row):
        return len(row.article.tokens)

    batches = [[length(bench.corpus.row(n)) for n in batch] for batch in bench.batches(4, length)]
    pool = sorted(map(length, bench.sample("train", 200)))
    assert batches == [pool[start : start + 4] for start in (33, 98, 163, 196)]


def test_a_small_corpus_still_gets_the_papers_vocabulary(bench):
    assert len(set(Vocabulary(bench.words(50_000)).words)) == 50_000


def test_peak_memory_is_the_commands_own():
    small = processes.run(sys.executable, "-c", "pass").peak
    large = processes.run(sys.executable, "-c", "b'x' * 200_000_000").peak
    assert small < 0.05 and 0.2 < large < 0.25


def test_peers_are_not_installed_into_a_folder_in_use(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(UserError, match="expected a venv"):
        processes.peers_python(tmp_path)


def test_the_command_prints_rows_and_goes_on_after_a_failure(capsys, monkeypatch):
    def failing(bench):
        yield processes.run(sys.executable, "-c", "raise SystemExit('no peer')")

    monkeypatch.setitem(command.COMPARISONS, "search", failing)
    monkeypatch.setattr(Bench, "matrix_rate", lambda self: Figure([1], "GFLOP/s"))
    status = command.main(["--data=demo", "--only=search,prepare", "--repeats=1", "--scale=0.001"])
    output, error = capsys.readouterr()
    assert status == 1 and "search failed: no peer" in error
    assert "| `deats prepare`, 8 articles, start-up included | " in output


@pytest.mark.slow
def test_settings_that_take_turns_are_each_timed_on_every_batch(bench):
    *timed, longest = bench.batches(2, lambda row: len(row.article.tokens))
    seconds = bench.ours(
        "training.in_turn",
        variants=[{"precision": "mixed_bfloat16"}, {"shortlist": 20}],
        corpus=str(bench.corpus.folder),
        kind="deats",
        preset="tiny",
        words=bench.words(50),
        phase="main",
        warm_up=[longest],
        timed=timed,
    )
    assert [len(each) for each in seconds["seconds"]] == [len(timed)] * 2


def test_an_unknown_comparison_gets_one_line(capsys):
    assert command.main(["--data=demo", "--only=speed"]) == 1
    assert capsys.readouterr().err.count("\n") == 1
