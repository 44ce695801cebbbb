"""Units: all that was measured of one variant and seed, in a small file with no article's text.

Units of the same data merge into a report, wherever each was made: those of the paper's recipe,
and those of one tuned recipe.
"""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from data_pipeline.errors import UserError
from experiments import models
from experiments.reproduce import store

FOLDER = "units"
SATURATED = 0.05  # α counts as saturated within this of 0 or 1
SCORE_SCALE = 10_000  # ROUGE is stored in whole hundredths of a point
# What a study may change of the `paper` preset, and still follow the paper's recipe.
SCALE = {"embedding_size", "hidden_size", "attention_size", "vocabulary_size", "batch_size"}
SCALE |= {"steps", "coverage_from", "publishers"}

Record = dict[str, Any]  # arrays, numbers and strings


def free_settings(settings: Any) -> set[str]:
    """Those that change no tabulated weight of a run with these `settings`."""
    free = {"patience", "rouge_size", "xla"}
    if hasattr(settings, "secondary_encoder"):  # validations choose only an extractor's weights
        free |= {"validate_every", "validation_size"}
        free |= set() if settings.secondary_encoder else {"decoded_content"}
    return free


def departures(settings: Any, kind: str) -> dict[str, Any]:
    """The `paper` preset's value of each setting that matters and that `settings` change."""
    ours, paper = _binding(settings), models.TRAINABLE[kind].presets["paper"]
    return {name: getattr(paper, name) for name in ours if ours[name] != getattr(paper, name)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Design:
    """What all the units of one recipe must share.

    Attributes:
        deats, aes: The settings that the variants change.
        retrain: Whether a model is trained for each K.
        data: The corpora's fingerprints, and how many rows serve each purpose.
    """

    preset: str
    deats: Any
    aes: Any
    retrain: bool
    data: Mapping[str, Any]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Design":
        kinds = {"deats": "deats", "aes": "bi-aes"}
        settings = {name: models.settings_from(kind, stored[name]) for name, kind in kinds.items()}
        return cls(**{**stored, **settings})

    @property
    def recipe(self) -> str:
        """`paper` if it changes only the scale of the `paper` preset, and otherwise `tuned`."""
        return "paper" if departures(self.deats, "deats").keys() <= SCALE else "tuned"

    def terms(self) -> dict[str, Any]:
        """Everything in it that a result depends on, by name."""
        aes = {f"the extractors' {name}": value for name, value in _binding(self.aes).items()}
        return {**self.data, "retrain": self.retrain, **_binding(self.deats), **aes}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Unit:
    """One trained run, or a system that needs no training.

    Attributes:
        variant: A key of `VARIANTS`, with `-k10` or the like if it was trained at another K;
            `lead`; or `system` for a user's, whose name is then its `label`.
        settings: Those that it was trained with, or None.
        training: Its `step`, its validation `curve`, and once it has ended its `loss` and `fault`.
        versions: Of the software that made it.
        records: Each measurement, by its name.
    """

    name: str
    variant: str
    design: Design
    label: str = ""
    kind: str = ""
    settings: Any = None
    training: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    versions: str = ""
    records: Mapping[str, Record] = dataclasses.field(default_factory=dict)

    @property
    def seed(self) -> int:
        return self.settings.seed if self.settings else 0

    @property
    def recipe(self) -> str:
        """That of its study, but the `paper` preset's own run follows the paper in any study."""
        return "paper" if self.variant == "paper-preset" else self.design.recipe

    @property
    def finished(self) -> bool:
        return self.settings is None or "loss" in self.training

    @property
    def fault(self) -> str:
        """Why its run is no result; empty if it is one."""
        return self.training.get("fault", "")

    def save(self, folder: Path) -> None:
        header = dataclasses.asdict(dataclasses.replace(self, records={}))
        arrays = {
            f"{key}.{name}": value
            for key, record in sorted(self.records.items())
            for name, value in record.items()
        }
        store.save(folder / f"{self.name}.npz", header=json.dumps(header), **arrays)

    @classmethod
    def load(cls, path: Path) -> "Unit":
        arrays = store.load(path)
        try:
            header = json.loads(arrays.pop("header"))
            header["design"] = Design.from_json(header["design"])
            if header["settings"] is not None:
                header["settings"] = models.settings_from(header["kind"], header["settings"])
            for name, value in arrays.items():
                key, field = name.split(".")
                header["records"].setdefault(key, {})[field] = value
            return cls(**header)
        except (KeyError, TypeError, ValueError):
            raise UserError(f"{path} is not a unit of `deats reproduce`") from None


def find(source: Path) -> Iterator[Unit]:
    """The unit in a file, those in every `units` folder below a folder, or else all below it."""
    paths = [source]
    if source.is_dir():
        paths = sorted(source.glob(f"**/{FOLDER}/**/[!.]*.npz"))
        paths = paths or sorted(source.glob("**/[!.]*.npz"))
    if not paths or not source.exists():
        raise UserError(f"--merge names {source}, which holds no unit of `deats reproduce`")
    return map(Unit.load, paths)


def merge(units: Iterable[Unit], design: Design | None = None) -> dict[str, dict[str, Unit]]:
    """`units` by recipe and name, unless those of a recipe are unlike each other or `design`.

    Of two with one name, the one with more measurements is kept.
    """
    merged: dict[str, dict[str, Unit]] = {}
    first: dict[object, tuple[str, Mapping[str, Any]]] = {}
    if design:
        first["data"] = "this command", design.data
        first[design.recipe] = "this command", design.terms()
    for unit in sorted(units, key=lambda each: (each.name, each.finished, len(each.records))):
        recipe = unit.design.recipe
        shared: dict[object, Mapping[str, Any]] = {"data": unit.design.data}
        shared[recipe] = unit.design.terms()
        if unit.settings:
            shared[recipe, unit.variant] = _binding(unit.settings)
        for scope, terms in shared.items():
            _require_alike(unit.name, terms, *first.setdefault(scope, (unit.name, terms)))
        merged.setdefault(recipe, {})[unit.name] = unit
    return merged


def _binding(settings: Any) -> dict[str, Any]:
    free = {*free_settings(settings), "seed"}
    return {name: x for name, x in dataclasses.asdict(settings).items() if name not in free}


def _require_alike(
    name: str, terms: Mapping[str, Any], other: str, expected: Mapping[str, Any]
) -> None:
    for term, value in expected.items():
        if terms.get(term) != value:
            raise UserError(
                f"the unit {name} has {term}={terms.get(term)!r}, but {other} has {value!r}: "
                "only units of the same settings and data merge"
            )
