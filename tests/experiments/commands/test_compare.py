import csv
import json

import numpy as np
import pytest

from data_pipeline import open_corpus
from experiments.scoring.estimates import holm, p_values


@pytest.fixture
def compare(cli, tmp_path):
    """Compares LEAD with two seeds: one writes the references, and one their first sentences."""
    flags = ["--data=demo", "--limit=40", "--system=LEAD=lead"]
    for seed, count in enumerate([9, 1]):
        rows = (
            {"id": row.id, "summary": "\n".join(row.references[0].splitlines()[:count])}
            for row in open_corpus("demo").split("test")
        )
        (tmp_path / f"{seed}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        flags.append(f"--system=@my_model={tmp_path / f'{seed}.jsonl'}")
    return lambda *more: cli("compare", *flags, *more)


def test_seeds_share_a_row_whose_mean_is_that_of_evaluate(cli, compare, tmp_path):
    systems = json.loads(compare("--format=json")[1])["systems"]
    flags = ["evaluate", "--data=demo", "--limit=40", "--format=json"]
    lead, second = (
        json.loads(cli(*flags, system)[1])["rouge-1"]["f1"]
        for system in ("--model=lead", f"--summaries={tmp_path / '1.jsonl'}")
    )
    assert systems["LEAD"]["rouge-1"]["mean"] == lead and systems["LEAD"]["rouge-1"]["p"] is None
    mine = systems["@my_model"]
    assert mine["seeds"] == 2
    assert mine["rouge-1"]["mean"] == pytest.approx((100 + second) / 2, abs=0.01)
    assert mine["rouge-1"]["deviation"] == pytest.approx((100 - second) / 2**0.5, abs=0.1)


def test_a_gain_is_marked_unless_the_seeds_differ_as_much(compare):
    lines = compare("--system=Oracle=oracle")[1].splitlines()
    assert [line.count("▲") for line in lines[2:5]] == [0, 0, 3] and "±" in lines[3]
    assert "Holm's correction for 6 tests" in "".join(lines)
    assert compare("--system=Oracle=oracle", "--baseline=Oracle")[1].splitlines()[2].count("▼") == 3


def test_a_name_stays_text_in_every_format(compare):
    assert r"| @my\_model | 2 |" in compare("--format=markdown")[1]
    latex = compare("--format=latex")[1]
    assert r"@my\_model &" in latex and r"$\pm$" in latex and latex.isascii()
    _, mine = csv.DictReader(compare("--format=csv")[1].splitlines())
    assert mine["System"] == "'@my_model" and float(mine["ROUGE-L deviation"]) > 0


def test_an_option_reaches_the_models_that_have_it(compare):
    systems = json.loads(compare("--sentences=1", "--format=json")[1])["systems"]
    assert ["sentences:1" in x["signatures"][0] for x in systems.values()] == [True, False]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--system=lead", "--system is 'lead'"),
        ("--system=x=nowhere", "'nowhere'"),
        ("--baseline=best", "LEAD, @my_model"),
        ("--beam_size=2", "--beam_size"),
        ("--sweep=colour=1,2", "'colour'"),
        ("--sweep=beam_size=1,2", "'beam_size'"),
        ("--sweep=sentences=1,many", "sentences=1,many"),
        ("--sweep=sentences=1,-1", "--sentences is -1"),
        ("--sweep=sentences", "--sweep"),
        ("--import=nowhere.py", "nowhere.py"),
    ],
)
def test_a_mistake_is_one_line(compare, flag, message):
    status, output, error = compare(flag)
    assert (status, output, error.count("\n")) == (1, "", 1) and message in error


def test_sweeps_give_their_grid_to_the_models_that_have_the_options(compare):
    flags = "--sweep=sentences=1,2", "--sweep=raw=false,true", "--format=json"
    result = json.loads(compare(*flags)[1])
    grid = [f"LEAD sentences={count} raw={raw}" for count in (1, 2) for raw in (False, True)]
    assert list(result["systems"]) == [*grid, "@my_model"] and result["baseline"] == grid[0]
    alone = json.loads(compare("--sentences=2", "--format=json")[1])["systems"]["LEAD"]
    means = [result["systems"][name]["rouge-1"]["mean"] for name in grid]
    assert means[0] != means[2] == alone["rouge-1"]["mean"]
    assert compare("--sweep=sentences=1,2", "--sentences=3")[0] == 1


def test_a_table_by_length_has_each_groups_scores_and_intervals(cli, compare):
    rows = list(csv.DictReader(compare("--by=length", "--format=csv")[1].splitlines()))
    flags = "--model=lead", "--data=demo", "--limit=40", "--by=length", "--format=json"
    by = json.loads(cli("evaluate", *flags)[1])["by"]
    assert [row["Group"] for row in rows[::2]] == ["all articles", *by] and len(by) == 4
    for row in rows[2::2]:
        own = by[row["Group"]]["rouge-1"]
        found = [float(row[f"ROUGE-1{part}"]) for part in ("", " low", " high")]
        assert found == pytest.approx([own["f1"], *own["interval"]["f1"]], abs=1e-3)
        assert "reader" in row["Decoding"]


def test_holms_correction():
    assert holm(np.array([[0.04, 0.01], [0.03, 0.5]])).tolist() == [[0.09, 0.04], [0.09, 0.5]]


def test_one_seed_gets_the_paired_t_test():
    from scipy import stats

    ahead, behind = np.random.default_rng(0).normal([[[0.2]], [[0]]], size=(2, 1, 300))
    expected = stats.ttest_rel(ahead[0], behind[0]).pvalue
    assert p_values(ahead, behind) == pytest.approx([expected], rel=0.5)
    assert p_values(ahead, ahead) == [1]
