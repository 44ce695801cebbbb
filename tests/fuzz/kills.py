"""usage: python -m tests.fuzz.kills FOLDER [--runs=10] [--seed=0] [--models=...] [train's flags]

Kills 200-step `cpu` runs at random moments, resumes each, and compares its weights, best model and
curves with an unbroken run's. It keeps in FOLDER the runs that differ.
"""

import argparse
import contextlib
import itertools
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.experiments.runs import outcome

TRAIN = [sys.executable, "-m", "experiments", "train", "--preset=cpu", "--data=demo", "--steps=200"]
TRAIN += ["--dropout=0.2", "--validate_every=50", "--validation_size=32", "--rouge_size=0"]

Moment = tuple[str, float]  # a checkpoint, or `start`, and the seconds after it


def saves(run: Path) -> set[str]:
    return {path.name for path in run.glob("checkpoints/step-*")}


def watch(command: list[str], run: Path, kill_after: Moment | None = None) -> list[Moment]:
    """Runs `command`, and gives each save that it made with the seconds until the next."""
    times = {"start": time.monotonic()}
    with subprocess.Popen([*command, f"--run={run}"]) as process:
        while process.poll() is None and not (kill_after and kill_after[0] in times):
            time.sleep(0.02)
            times |= dict.fromkeys(saves(run) - times.keys(), time.monotonic())
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(kill_after[1] if kill_after else None)
        process.kill()
    return list(zip(times, np.diff(list(times.values())).tolist(), strict=False))


def differences(run: Path, expected: dict) -> list[str]:
    found = []
    for part, value in outcome(run).items():
        try:
            np.testing.assert_equal(value, expected[part])
        except AssertionError:
            found.append(part)
    return found


def trial(command: list[str], run: Path, moments: Iterator[Moment], expected: dict) -> bool:
    for moment in moments:
        watch(command, run, moment)
        if (left := max(saves(run), default="no checkpoint")) != max(saves(run.with_suffix(""))):
            break
        shutil.rmtree(run)  # it finished before the kill, which tests nothing
    resumed = subprocess.run([*command, f"--run={run}"], capture_output=True, text=True)
    wrong = [resumed.stderr] if resumed.returncode else differences(run, expected)
    print(f"{run.name}: killed {moment[1]:.2f} s after {moment[0]}, leaving {left}:", end=" ")
    print(wrong or "exact", flush=True)
    if not wrong:
        shutil.rmtree(run)
    return not wrong


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--models", default="deats,bi-aes")
    options, flags = parser.parse_known_args()
    options.folder.mkdir(parents=True)
    chance, exact = random.Random(options.seed), []
    for model in options.models.split(","):
        command, whole = [*TRAIN, f"--model={model}", *flags], options.folder / model
        # A moment is counted from a save, so that it stays inside the run when the load changes.
        stretches, expected = watch(command, whole), outcome(whole)
        drawn = map(chance.choice, itertools.repeat(stretches))
        moments = ((save, chance.uniform(0, seconds)) for save, seconds in drawn)
        for number in range(options.runs):
            exact.append(trial(command, whole.with_suffix(f".{number}"), moments, expected))
    print(f"{sum(exact)} of {len(exact)} resumed exactly")
    sys.exit(not all(exact))


if __name__ == "__main__":
    main()
