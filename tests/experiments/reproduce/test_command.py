"""The command, where it has no model to train."""

import dataclasses
import json

import pytest

from experiments.reproduce import store


@pytest.fixture
def reproduce(cli, corpus, made_up):
    flags = [f"--data={corpus.folder}", f"--out={made_up.study.out}", "--preset=tiny"]
    return lambda *more: cli("reproduce", *flags, *more)


def refusal(outcome):
    status, output, error = outcome
    assert (status, output, error.count("\n")) == (1, "", 1)
    return error


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--tables=I,VII"], "--tables names 'VII'"),
        (["--nopointer"], "--pointer is fixed"),
        (["--patience=3"], "--patience is fixed"),
        (["--publishers=bbc"], "but the rows have: cnn, dm"),
        (["--adopt=deats"], "expected VARIANT=DIR"),
        (["--adopt=best=runs"], "--adopt names 'best'"),
        (["--adopt=deats=nowhere"], "expected a run folder"),
        (["--system=mine=nowhere"], "there is no model 'nowhere'"),
        (["--system=a=lead", "--system=a=lead"], "the same name twice"),
        (["--unit=deats-seed7"], "--unit names 'deats-seed7'"),
        (["--merge=nowhere"], "holds no unit"),
        (["--out="], "--out is missing"),
    ],
)
def test_a_mistake_is_one_line(reproduce, flags, message):
    assert message in refusal(reproduce(*flags))


def test_a_folder_of_other_things_is_left_alone(reproduce, made_up):
    out = made_up.study.out
    out.mkdir()
    (out / "report.html").write_text("mine")
    assert "holds other things" in refusal(reproduce())
    assert [each.name for each in out.iterdir()] == ["report.html"]


@pytest.mark.parametrize("name", ["results.md", "results/variants.csv", "results/curves.png"])
def test_pages_never_replace_a_users_own_file(reproduce, tmp_path, name):
    mine = tmp_path / "docs" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    flags = ["--report_only", f"--pages={tmp_path / 'docs'}"]
    assert str(mine) in refusal(reproduce(*flags)) and mine.read_text() == "mine"
    mine.unlink()
    assert reproduce(*flags)[0] == reproduce(*flags)[0] == 0


@pytest.mark.parametrize(
    ("flags", "decided"),
    [
        ([], [1, 2, 3, 4]),
        (["--seeds=1"], []),
        (["--tables=IV"], [3, 4]),
        (["--tables=aes,VI"], [5, 7, 8, 9, 10]),
    ],
)
def test_it_says_beforehand_which_claims_it_can_decide(reproduce, flags, decided):
    lines = [x for x in reproduce("--minutes=0", *flags)[2].splitlines() if x.startswith("claim")]
    assert [n for n, line in enumerate(lines, 1) if "needs --" not in line] == decided


def test_a_flag_that_merging_would_ignore_is_refused(cli, reproduce, made_up, tmp_path):
    made_up.scored("deats", 30)
    reproduce("--report_only", "--sweep_size=40")
    flags = [f"--merge={made_up.study.out}", f"--out={tmp_path / 'merged'}"]
    assert "--dry_run" in refusal(cli("reproduce", *flags, "--dry_run"))


def test_a_second_command_and_a_later_format_are_refused(reproduce, made_up):
    with store.holding(made_up.study.out):
        assert "another `deats reproduce`" in refusal(reproduce())
    (made_up.study.out / "reproduction.json").write_text('{"format": 3}')
    assert "upgrade deats" in refusal(reproduce())


def test_runs_that_were_started_by_hand_are_taken_up_if_they_match(reproduce, made_up):
    made_up.checkpoint(made_up.study.run("deats"), step=100)
    assert "steps=500, but deats-seed0 needs 600" in refusal(reproduce("--steps=600"))
    status, output, error = reproduce("--tables=IV", "--validate_every=7", "--minutes=0")
    assert (status, output.strip()) == (0, str(made_up.study.out / "report.html"))
    assert "deats-seed0, deats-seed1" in error and "2 of 2 units" in error
    assert "unfinished, at step 100" in (made_up.study.out / "results/details.md").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    ("variant", "progress", "message"),
    [
        ("no-dem", {}, "secondary_encoder=False, but deats-seed0 needs True"),
        ("deats", {"step": 499}, "expected a finished run"),
        ("deats", {"step": 400, "skipped": 100}, "stopped early"),
    ],
)
def test_only_a_finished_like_run_is_adopted(
    reproduce, made_up, tmp_path, variant, progress, message
):
    made_up.checkpoint(made_up.study.run(variant), tmp_path / "mine", **progress)
    assert message in refusal(reproduce(f"--adopt=deats={tmp_path / 'mine'}"))


def test_decoded_content_does_not_matter_without_the_secondary_encoder(made_up, tmp_path):
    run = made_up.study.run("no-dem")
    mine = dataclasses.replace(run, settings=run.settings.replace(decoded_content=True))
    made_up.checkpoint(mine, tmp_path / "mine")
    assert run.check(tmp_path / "mine") is None


def test_a_users_summaries_are_a_row_and_are_scored_again_when_they_change(
    reproduce, made_up, corpus, tmp_path
):
    for variant in ("deats", "no-dem", "no-dem-ram", "no-all"):
        made_up.trained(made_up.study.run(variant), loss=99)
    file = tmp_path / "mine.jsonl"

    def row_for(summary_of):
        rows = [{"id": row.id, "summary": summary_of(row)} for row in corpus.split("test")]
        file.write_text("\n".join(map(json.dumps, reversed(rows))))
        status, _, error = reproduce(
            "--tables=I", "--seeds=1", "--limit=30", f"--system=my_own={file}"
        )
        assert status == 0
        table = (made_up.study.out / "tables" / "table-I.md").read_text("utf-8")
        return error, table.partition(r"| my\_own |  |  | ")[2]

    assert row_for(lambda row: row.references[0])[1].startswith("100.00 [100.00, 100.00] |")
    error, row = row_for(lambda row: "")
    assert row.startswith("flagged |") and "of lead" not in error


@pytest.mark.slow
def test_jobs_finish_their_tasks_and_a_users_model_is_a_row(reproduce, made_up):
    for variant in ("deats", "no-dem", "no-dem-ram", "no-all"):
        made_up.trained(made_up.study.run(variant), loss=99)
    status, _, error = reproduce("--tables=I", "--seeds=1", "--jobs=2", "--system=mine=lead")
    assert status == 0 and "paused" not in error
    lines = (made_up.study.out / "tables" / "table-I.csv").read_text("utf-8").splitlines()
    scores = {name: rouge_1 for name, _, _, rouge_1, *_ in (line.split(",") for line in lines)}
    assert float(scores["mine"]) == float(scores["LEAD-3"]) > 0
