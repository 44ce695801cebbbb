"""Units made of made-up scores. `test_whole.py` merges trained ones."""

import dataclasses
import shutil
import subprocess
from pathlib import Path

import pytest

import aes
import deats
from data_pipeline import UserError
from experiments.reproduce import packing, plan, units

ROOT = Path(__file__).parents[3]


def packed(made_up, variant, level=30):
    made_up.scored(variant, level)
    made_up.likelihood(variant, 3)
    return packing.pack(made_up.study)


def test_units_merge_without_the_corpus_into_the_report_of_one_folder(cli, making_up, tmp_path):
    together = making_up(tmp_path / "together")
    for variant in ("deats", "no-dem"):
        packed(apart := making_up(tmp_path / "jobs" / variant), variant)
        shutil.copytree(apart.study.out / "runs", together.study.out / "runs", dirs_exist_ok=True)
    data = f"--data={together.study.corpus.folder}"
    cli("reproduce", data, "--preset=tiny", "--report_only", f"--out={together.study.out}")
    assert cli("reproduce", f"--merge={tmp_path / 'jobs'}", f"--out={tmp_path / 'merged'}")[0] == 0
    for name in ("report.html", "results.md", "results/details.md", "results/variants.csv"):
        assert (tmp_path / "merged" / name).read_bytes() == (together.study.out / name).read_bytes()
    assert len((tmp_path / "merged/results/variants.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"changes": {"steps": 9}}, "no-dem-seed0 has steps=9, but deats-seed0 has 500"),
        ({"changes": {"secondary_into": "input"}}, "secondary_into='input'"),
        ({"aes_steps": 9}, "the extractors' steps=9"),
        ({"limit": 50}, "test_rows="),
    ],
)
def test_unlike_units_are_refused(making_up, tmp_path, flags, message):
    ours = packed(making_up(tmp_path / "ours"), "deats")
    theirs = packed(making_up(tmp_path / "theirs", **flags), "no-dem")
    with pytest.raises(UserError, match=message):
        units.merge([*ours, *theirs])


def test_seeds_of_one_variant_must_share_their_own_settings(making_up, tmp_path):
    ours = packed(making_up(tmp_path / "ours"), "no-pm")
    other = making_up(tmp_path / "theirs", changes={"seed": 1}, no_pointer_vocabulary_size=900)
    with pytest.raises(UserError, match="vocabulary_size=900"):
        units.merge([*ours, *packed(other, "no-pm")])


def test_a_unit_from_elsewhere_is_not_made_again_unless_it_lacks_something(making_up, tmp_path):
    finished = units.merge(packed(making_up(tmp_path / "there"), "deats"))["tuned"]
    study = making_up(tmp_path / "here").study
    assert not plan.left_to_do(plan.jobs(study, ["V"]), ["deats-seed0"], finished)
    assert plan.left_to_do(plan.jobs(study, ["V", "fig3"]), ["deats-seed0"], finished)


def test_a_job_array_can_list_its_units_and_work_on_one(cli, made_up):
    study = made_up.study
    flags = [f"--data={study.corpus.folder}", f"--out={study.out}", "--preset=tiny", "--tables=I"]
    flags += ["--seeds=1"]
    names = cli("reproduce", *flags, "--list_units")[1].split()
    assert names == ["deats-seed0", "no-dem-seed0", "no-dem-ram-seed0", "no-all-seed0", "lead"]
    assert not study.out.exists()
    assert cli("reproduce", *flags, "--unit=lead")[0] == 0
    assert [path.name for path in (study.out / "units").iterdir()] == ["lead.npz"]


def test_another_record_is_not_taken_for_a_unit(made_up):
    made_up.trained(run := made_up.study.run("deats"))
    with pytest.raises(UserError, match="is not a unit"):
        list(units.find(run.outcome))


def test_the_published_units_are_small():
    assert 0 < sum(x.stat().st_size for x in (ROOT / "docs/results/units").rglob("*")) < 25e6


def test_the_main_study_changes_only_the_scale_of_the_paper_presets(cli, corpus, tmp_path):
    flags = [f"--flagfile={ROOT / 'docs/results/study.flags'}", f"--data={corpus.folder}"]
    assert cli("reproduce", *flags, f"--out={tmp_path}", "--unit=lead")[0] == 0
    (lead,) = units.find(tmp_path)
    sizes = {"embedding_size", "hidden_size", "attention_size", "vocabulary_size", "batch_size"}
    shared = {"steps", "publishers", "patience"}  # no run stops early, so that all share the steps
    for package, own in {deats: sizes | {"coverage_from", "validate_every"}, aes: set()}.items():
        ours = dataclasses.asdict(getattr(lead.design, package.__name__))
        paper = dataclasses.asdict(package.PRESETS["paper"])
        assert {name for name in ours if ours[name] != paper[name]} == shared | own
    assert lead.recipe == "paper"


def test_units_of_other_data_are_refused_whatever_their_recipe(making_up, tmp_path):
    paper = packed(making_up(tmp_path / "paper", preset="paper"), "deats")
    with pytest.raises(UserError, match="test_rows="):
        units.merge([*paper, *packed(making_up(tmp_path / "tuned", limit=50), "deats")])


@pytest.mark.slow
def test_the_published_pages_are_those_of_the_published_units(cli, tmp_path):
    pages = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    flags = [f"--merge={pages / 'results/units'}", f"--out={tmp_path / 'out'}", f"--pages={pages}"]
    assert cli("reproduce", *flags)[0] == 0
    assert subprocess.run(["diff", "-rq", ROOT / "docs", pages]).returncode == 0
