import json
import math
import time

from data_pipeline import UserError
from experiments.reproduce import decodings, plan, variants, workers


def units(study, *tables):
    return [job.system.name for job in plan.left_to_do(plan.jobs(study, tables))]


def test_tables_train_only_what_they_need_and_further_seeds_come_last(made_up):
    assert units(made_up.study, "IV", "II") == ["deats-seed0", "deats-seed1"]
    assert units(made_up.study, "I", "vi") == [
        *("deats-seed0", "no-dem-seed0", "no-dem-ram-seed0", "no-all-seed0", "lead"),
        *("no-coverage-seed0", "deats-seed1", "no-dem-seed1", "no-dem-ram-seed1"),
        "no-coverage-seed1",
    ]


def test_by_default_the_five_tables_come_before_the_controls_and_the_second_seed(made_up):
    tables = [name for name in units(made_up.study, "I", "V") if "seed1" not in name]
    assert units(made_up.study, *variants.DEFAULT_TABLES) == [
        *tables,
        *("oracle-alpha-seed0", "lookup-deats-seed0", "lookup-no-dem-seed0"),
        *("deats-seed1", "no-dem-seed1", "no-dem-ram-seed1"),
        *("lookup-deats-seed1", "lookup-no-dem-seed1"),
    ]


def test_tables_share_their_decodings_and_a_held_length_is_exact(made_up):
    job, *_ = plan.jobs(made_up.study, ["I", "IV", "V"])
    options = {each.key: each.options for each in job.measurements if each.options}
    assert len(options) == len({each.path for each in job.measurements}) - 1 == 16
    held = {"decoding": "paper", "stage_length": 10, "min_length": 55, "max_length": 55}
    assert options["held-k10"] == held


def test_retraining_gives_each_other_k_its_own_run(making_up, tmp_path):
    jobs = plan.jobs(making_up(tmp_path, retrain=True).study, ["IV"])
    assert [job.run.settings.stage_length for job in jobs] == list(variants.TABLE_IV)
    assert [job.run.name for job in jobs[1:3]] == ["deats-k15-seed0", "deats-seed0"]
    options = [each.options or {} for job in jobs for each in job.measurements]
    assert not any("stage_length" in each for each in options)


def test_variants_differ_in_their_switches_alone(making_up, tmp_path):
    changes = {"steps": 7, "hidden_size": 5, "publishers": "cnn:1,dm:5"}
    study = making_up(tmp_path, changes=changes, aes_steps=3).study
    no_ram, aes = study.run("no-ram").settings, study.run("nn-se").settings
    assert no_ram == study.settings.replace(decoded_content=False, coverage=False) != study.settings
    assert (no_ram.steps, no_ram.hidden_size, no_ram.patience) == (7, 5, 0)
    assert (aes.steps, aes.hidden_size, aes.publishers) == (3, 24, "cnn")


def test_nothing_is_decoded_with_a_diverged_run(making_up, tmp_path):
    made_up = making_up(tmp_path)
    made_up.trained(made_up.study.run("deats"), loss=math.nan)
    assert not units(made_up.study, "IV", "fig3")


def test_a_decoding_resumes_from_its_last_whole_chunk(made_up, monkeypatch, tmp_path):
    monkeypatch.setattr(decodings, "CHUNK", 32)
    path = tmp_path / "summaries.jsonl"

    def decode(deadline):
        return decodings.decode(
            lambda rows: [[f"Story {row.id}."] for row in rows], made_up.study.test, path, deadline
        )

    decode(math.inf)
    whole = path.read_bytes().splitlines(keepends=True)
    kept = json.dumps({"id": "10", "summary": "Kept.\nKept."}).encode() + b"\n"
    path.write_bytes(b"".join([kept, *whole[1:40], whole[40][:20]]))
    assert decode(deadline=0) is None and len(path.read_bytes().splitlines()) == 32
    assert decode(math.inf)["repeated_sentence"].nonzero()[0].tolist() == [0]
    assert path.read_bytes() == b"".join([kept, *whole[1:]])


def test_a_fork_waits_for_its_parent_and_a_refusal_holds_nothing_back(made_up, monkeypatch):
    def make_unit(study, job, deadline):
        started.append(job.system.name)
        if job.system.name == "deats-seed0":
            raise UserError("another process is training")

    monkeypatch.setattr(workers, "make_unit", make_unit)
    started, names = [], ["no-coverage-seed0", "deats-seed0", "lead"]
    planned = plan.left_to_do(plan.jobs(made_up.study), names)
    assert not list(workers.work(made_up.study, planned, 1, time.time()))
    refusal, *others = workers.work(made_up.study, planned, 1, math.inf)
    assert "another process" in str(refusal) and others == [None, None]
    assert started == ["deats-seed0", "no-coverage-seed0", "lead"]
