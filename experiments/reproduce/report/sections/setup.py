"""What was run, on what, and where that falls short of the papers."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from data_pipeline.modeling.settings import settings_of
from experiments import models
from experiments.reproduce.report import published
from experiments.reproduce.report.exhibits import Section
from experiments.reproduce.report.results import Missing, Results, flag
from experiments.reproduce.units import FREE_SETTINGS, Unit
from experiments.tables import Cell, Table, TableRow

# Settings that change no tabulated weight, or that the first table gives.
_UNLISTED = {*FREE_SETTINGS, "seed", "publishers", "validate_every", "validation_size"}
_UNLISTED |= models.BEAM_SETTINGS

_PARAGRAPHS = (
    "The DEATS variants share their steps, their batches and the initial weights of their common "
    "layers. None stops early or is tuned apart. Each is tabulated by the weights of its last "
    "step, as losses with and without coverage could not choose among checkpoints alike. The "
    "extractors share their steps and batches, and each is tabulated by its lowest validation "
    "loss over the whole run.",
    "DEATS is decoded as published at every preset: a beam of 4 and at most 100 tokens, with "
    "neither repeated trigrams nor unknown words blocked.",
    "Where the DEATS paper is silent we follow See et al. (2017): coverage comes on for the last "
    "steps of training alone, with λ = 1; the paper preset trains for 230,000 steps and then "
    "3,000 with coverage; attention is queried by the decoder state that has read the last word; "
    "a full article's summary has at least 35 tokens; and the beam ranks by mean log-probability. "
    "Where the AES paper is silent, the sentence encoder's sizes are Cheng and Lapata's (2016).",
)


def section(results: Results) -> Section:
    tables = [_overview(results), _shortfalls(results), _runs(results)]
    return Section("What was run", _PARAGRAPHS, tables, detail=True)


def _overview(results: Results) -> Table:
    design, data = results.design, results.data
    weights = design.deats.publisher_weights().items()
    shown = ", ".join(f"{name} × {weight:g}" for name, weight in weights)
    rows = [
        ["Corpus fingerprint", data["corpus"]],
        ["Training rows", _census(data["training_rows"]) + f", weighted {shown}" * bool(shown)],
        ["Test rows", f"{_census(data['test_rows'])}, of {data['test_split']:,}"],
        ["Preset", design.preset],
        ["DEATS's steps", f"{design.deats.steps:,} of {design.deats.batch_size} articles"],
        ["The extractors' steps", f"{design.aes.steps:,} of {design.aes.batch_size} articles"],
        ["Versions", "; ".join(sorted({unit.versions for unit in results.units}))],
    ]
    for name, key in {"I": "test", "II": "duc"}.items():
        with contextlib.suppress(Missing):
            signature = results.of("deats", key).records[0]["signature"]
            rows.append([f"Signature of Table {name}", signature])
    return Table("setup", "Data and settings", ["", "Here"], rows)


def _census(counts: Mapping[str, int]) -> str:
    named = ", ".join([f"{count:,} {name}" for name, count in counts.items() if name][:5])
    return f"{sum(counts.values()):,}" + f" ({named})" * bool(named)


def departures(results: Results) -> Iterator[list[str]]:
    """Each setting that differs from the `paper` preset's."""
    design = results.design
    for label, kind, ours in (("DEATS", "deats", design.deats), ("AES", "bi-aes", design.aes)):
        paper = models.TRAINABLE[kind].presets["paper"]
        for field in settings_of(ours):
            values = [getattr(each, field.name) for each in (ours, paper)]
            if field.name not in _UNLISTED and values[0] != values[1]:
                yield [label, field.name, *map(_written, values)]


def _written(value: Any) -> str:
    return format(value, {int: ",", float: ".4g"}.get(type(value), ""))


def _shortfalls(results: Results) -> Table:
    data, (aes_training, aes_test) = results.data, published.AES["table_1"]["Documents"]
    training, test = (sum(data[name].values()) for name in ("training_rows", "test_rows"))
    counts = [
        ("DEATS", "training articles", training, published.DEATS["training_pairs"]),
        ("DEATS", "test articles scored", test, published.DEATS["test_articles"]),
        ("AES", "training articles", data["aes_training_rows"], aes_training),
        ("AES", "test articles scored", data["aes_test_rows"], aes_test),
    ]
    rows = [[model, what, f"{ours:,}", f"quoted: {n:,}"] for model, what, ours, n in counts]
    if not data["has_labels"]:
        rows.append(["AES", "labels", "a greedy ROUGE oracle's", "Cheng and Lapata's"])
    rows = sorted([*rows, *departures(results)], key=lambda row: row[0] != "DEATS")
    notes = [
        "For a setting, the last column is the paper preset, with what it borrows. The help of "
        "deats train explains each."
    ]
    header = ["Model", "", "Here", "The paper"]
    return Table("departures", "Where this differs from the papers", header, rows, notes)


def _runs(results: Results) -> Table:
    rows = [[unit.name, *_state(unit)] for unit in results.units if unit.settings]
    flags = {flag(unit, key) for unit in results.units if not unit.fault for key in unit.records}
    notes = [
        "The loss is that of the tabulated weights: per token and without the coverage term for "
        "DEATS, and per sentence for the extractors. A variant without the pointer is only asked "
        "for UNK where a word is unknown, so its loss cannot be compared with the others'.",
        *(f"Flagged: {reason}." for reason in sorted(flags - {""})),
    ]
    return Table("runs", "The runs", ["Run", "Words", "State", "Validation loss"], rows, notes)


def _state(unit: Unit) -> TableRow:
    words = Cell(unit.settings.vocabulary_size, style=",d")
    if not unit.finished:
        return [words, f"unfinished, at step {unit.training['step']:,}", Cell()]
    if unit.fault:
        return [words, f"flagged: {unit.fault}", Cell()]
    return [words, "finished", Cell(unit.training["loss"], style=".3f")]
