"""What was run, on what, and where that falls short of the papers."""

import collections
import contextlib
import platform
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from data_pipeline.corpus import Split
from data_pipeline.modeling.settings import settings_of
from data_pipeline.sampling import of_publishers
from experiments import models
from experiments.reproduce import plan, store
from experiments.reproduce.decodings import Decoding
from experiments.reproduce.report import published
from experiments.reproduce.report.exhibits import Cell, Row, Section, Table
from experiments.reproduce.report.results import Missing, Results
from experiments.reproduce.runs import Run
from experiments.reproduce.study import Study

# Settings that change no tabulated weight, or that the first table gives.
_UNLISTED = {"seed", "publishers", "patience", "rouge_size", "xla", "validate_every"}
_UNLISTED |= {"validation_size", "beam_size", "min_length", "max_length", "splice_penalty"}

_FAIRNESS = (
    "The DEATS variants share their steps, their batches and the initial weights of their common "
    "layers. None stops early or is tuned apart. Each is tabulated by the weights of its last "
    "step, as losses with and without coverage could not choose among checkpoints alike. The "
    "extractors share their steps and batches, and each is tabulated by its lowest validation "
    "loss over the whole run."
)
_DECODING = (
    "DEATS is decoded as published at every preset: a beam of 4 and at most 100 tokens, with "
    "neither repeated trigrams nor unknown words blocked."
)
_BORROWED = (
    "Where the DEATS paper is silent we follow See et al. (2017): coverage comes on for the last "
    "steps of training alone, with λ = 1; the paper preset trains for 230,000 steps and then "
    "3,000 with coverage; attention is queried by the decoder state that has read the last word; "
    "a full article's summary has at least 35 tokens; and the beam ranks by mean log-probability. "
    "Where the AES paper is silent, the sentence encoder's sizes are Cheng and Lapata's (2016)."
)


def scope(results: Results) -> Section:
    """The few sentences without which the verdicts would be misread."""
    study, settings = results.study, results.study.settings
    paragraphs = [
        "This tests two papers: Dual Encoding for Abstractive Text Summarization (DEATS; Yao et "
        "al.) and Attentive Encoder-based Extractive Text Summarization (AES; Feng et al.). A "
        "figure of ours has its 95% bootstrap interval in brackets. One marked as quoted is a "
        "paper's, or a difference between a paper's, and was not measured here."
    ]
    if study.corpus.is_synthetic:
        paragraphs.append(
            "The corpus is synthetic. Its scores and verdicts show that the code runs, and say "
            "nothing about the papers."
        )
    elif not study.has_cnn:
        paragraphs.append(
            "The corpus has no rows marked as CNN's. Unless it is CNN/Daily Mail, our scores "
            "cannot be compared with the quoted ones."
        )
    if any(_departures(study)):
        paragraphs.append(
            f"Not every setting is the papers'. DEATS has states of "
            f"{settings.hidden_size} and trains for {settings.steps:,} steps of "
            f"{settings.batch_size} articles, where the paper's has 256 and trained for two weeks "
            "on a GPU. A verdict holds for these models, and may not for larger or longer runs."
        )
    return Section("Scope", paragraphs)


def setup(results: Results) -> Section:
    tables = [_overview(results), _shortfalls(results.study), _runs(results)]
    return Section("What was run", [_FAIRNESS, _DECODING, _BORROWED], tables)


def _overview(results: Results) -> Table:
    study, settings, aes = results.study, results.study.settings, results.study.aes_settings
    versions = [f"{name} {metadata.version(name)}" for name in ("deats", "tensorflow", "keras")]
    weights = settings.publisher_weights().items()
    shown = ", ".join(f"{name} × {weight:g}" for name, weight in weights)
    rows = [
        ["Corpus fingerprint", study.corpus.fingerprint],
        ["Training rows", _census(_training_rows(study)) + f", weighted {shown}" * bool(shown)],
        ["Test rows", f"{_census(study.test.rows)}, of {len(study.corpus.split('test')):,}"],
        ["Preset", study.preset],
        ["DEATS's steps", f"{settings.steps:,} of {settings.batch_size} articles"],
        ["The extractors' steps", f"{aes.steps:,} of {aes.batch_size} articles"],
        ["Seeds", ", ".join(map(str, study.seeds_of("deats")))],
        ["Versions", ", ".join([*versions, f"Python {platform.python_version()}"])],
    ]
    for name, testbed in {"I": study.test, "II": study.duc_test}.items():
        with contextlib.suppress(Missing):
            if testbed:
                record = results.of(Decoding(study.run("deats"), testbed)).record
                rows.append([f"Signature of Table {name}", record["signature"]])
    return Table("setup", "Data and settings", ["", "Here"], rows)


def _training_rows(study: Study) -> Split:
    return of_publishers(study.corpus.split("train"), study.settings.publisher_weights()).usable()


def _census(rows: Split) -> str:
    counts = collections.Counter(rows.publishers.tolist()).most_common(5)
    named = ", ".join(f"{count:,} {name}" for name, count in counts if name)
    return f"{len(rows):,} ({named})" if named else f"{len(rows):,}"


def _departures(study: Study) -> Iterator[list[str]]:
    """Each setting that differs from the `paper` preset's."""
    for label, kind, ours in (
        ("DEATS", "deats", study.settings),
        ("AES", "bi-aes", study.aes_settings),
    ):
        paper = models.TRAINABLE[kind].presets["paper"]
        for field in settings_of(ours):
            values = [getattr(each, field.name) for each in (ours, paper)]
            if field.name not in _UNLISTED and values[0] != values[1]:
                yield [label, f"{field.name}: {field.metadata['help']}", *map(_written, values)]


def _written(value: Any) -> str:
    return format(value, {int: ",", float: ".4g"}.get(type(value), ""))


def _shortfalls(study: Study) -> Table:
    aes_training, aes_test = published.AES["table_1"]["Documents"]
    counts = [
        ("DEATS", "training articles", _training_rows(study), published.DEATS["training_pairs"]),
        ("DEATS", "test articles scored", study.test.rows, published.DEATS["test_articles"]),
        ("AES", "training articles", study.aes_rows("train").usable(), aes_training),
        ("AES", "test articles scored", study.aes_test.rows, aes_test),
    ]
    rows = [[model, what, f"{len(ours):,}", f"quoted: {n:,}"] for model, what, ours, n in counts]
    if (first := study.aes_rows("train")) and first[0].labels is None:
        rows.append(["AES", "labels", "a greedy ROUGE oracle's", "Cheng and Lapata's"])
    rows = sorted([*rows, *_departures(study)], key=lambda row: row[0] != "DEATS")
    notes = ["For a setting, the last column is the paper preset, with what it borrows."]
    header = ["Model", "", "Here", "The paper"]
    return Table("departures", "Where this differs from the papers", header, rows, notes)


def _runs(results: Results) -> Table:
    rows = [[run.name, *_state(run)] for run in plan.runs(results.study)]
    notes = [
        "The loss is that of the tabulated weights: per token and without the coverage term for "
        "DEATS, and per sentence for the extractors. A variant without the pointer is only asked "
        "for UNK where a word is unknown, so its loss cannot be compared with the others'.",
        *(f"Flagged: {reason}." for reason in sorted(results.flags.values())),
    ]
    return Table("runs", "The runs", ["Run", "State", "Validation loss"], rows, notes)


def _state(run: Run) -> Row:
    if not run.outcome.exists():
        step = run.step
        return [f"unfinished, at step {step:,}" if step else "not run", Cell()]
    if fault := run.fault():
        return [f"flagged: {fault}", Cell()]
    return ["finished", Cell(store.load(run.outcome)["loss"], style=".3f")]
