import math
import time

from data_pipeline import UserError
from experiments.reproduce import store
from experiments.reproduce.work import decodings, plan, workers
from experiments.reproduce.work.decodings import DecodingJob
from experiments.reproduce.work.tasks import Task


def trainings(study, *tables):
    names = (task.name for task in plan.plan(study, tables))
    return [name.removeprefix("train ") for name in names if name.startswith("train ")]


def test_tables_train_only_what_they_need_and_further_seeds_come_last(made_up):
    assert trainings(made_up.study, "IV", "II") == ["deats-seed0", "deats-seed1"]
    assert trainings(made_up.study, "I", "vi") == [
        "deats-seed0",
        "no-dem-seed0",
        "no-dem-ram-seed0 from step 425",
        "no-all-seed0",
        "no-coverage-seed0 from step 425",
        "deats-seed1",
        "no-dem-seed1",
        "no-dem-ram-seed1 from step 425",
        "no-coverage-seed1 from step 425",
    ]


def test_tables_share_their_decodings(made_up):
    tasks = plan.plan(made_up.study, ["I", "III", "IV", "V"])
    own = [
        task.name for task in tasks if task.name.startswith("sum") and "deats-seed0" in task.name
    ]
    assert len(own) == 8 and own[0] == "summarize 80 test rows with deats-seed0"


def test_a_trunk_that_kept_no_fork_leaves_its_variant_to_train_from_the_start(making_up, tmp_path):
    made_up = making_up(tmp_path)
    trunk = made_up.study.run("deats")
    made_up.trained(trunk)
    assert trainings(made_up.study, "IV", "VI") == ["no-coverage-seed0"]
    store.copy(made_up.checkpoint(trunk, step=425), trunk.fork)
    assert trainings(made_up.study, "VI") == ["no-coverage-seed0 from step 425"]


def test_retraining_gives_each_other_k_its_own_run(making_up, tmp_path):
    study = making_up(tmp_path, retrain=True).study
    assert trainings(study, "III") == ["deats-k10-seed0", "deats-seed0", "deats-k30-seed0"]
    assert study.at_length(10).system.settings.stage_length == 10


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
    assert not plan.plan(made_up.study, ["IV", "fig3"])


def test_a_decoding_resumes_from_its_last_whole_chunk(made_up, monkeypatch):
    monkeypatch.setattr(decodings, "CHUNK", 32)
    decoding = DecodingJob(made_up.study.lead, made_up.study.test)
    decodings.decode(decoding, math.inf)
    whole = decoding.summaries.read_bytes().splitlines(keepends=True)
    decoding.scores.unlink()
    kept = b'{"id": "10", "summary": "Kept.\\nKept."}\n'
    decoding.summaries.write_bytes(b"".join([kept, *whole[1:40], whole[40][:20]]))
    decodings.decode(decoding, deadline=0)
    assert len(decoding.lines()) == 32 and not decoding.scores.exists()
    decodings.decode(decoding, math.inf)
    assert decoding.summaries.read_bytes() == b"".join([kept, *whole[1:]])
    assert store.load(decoding.scores)["repeated_sentence"].nonzero()[0].tolist() == [0]


def test_a_refused_task_holds_back_only_those_that_need_it(made_up, tmp_path):
    def refuse(deadline):
        raise UserError("another process is training")

    def task(name, system=made_up.study.lead, **needs):
        return Task(
            name, tmp_path / name, lambda _: (tmp_path / name).touch(), 0, system, "test", **needs
        )

    trunk = made_up.study.run("deats")
    tasks = [Task("train", trunk.outcome, refuse, 0, trunk), task("fork", follows=trunk)]
    tasks += [task("decode", trunk), task("other")]
    assert not list(workers.work(tasks, 1, time.time(), tmp_path / "costs"))
    refusal, _ = workers.work(tasks, 1, math.inf, tmp_path / "costs")
    assert "another process" in str(refusal)
    assert [each.name for each in tasks if each.done] == ["other"]
