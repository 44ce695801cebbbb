"""Units: all that was measured of one variant and seed, in a small file with no article's text.

Units of one design merge into a report, wherever each was made.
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
# Settings that change no tabulated weight.
FREE_SETTINGS = {"patience", "rouge_size", "xla"}

Record = dict[str, Any]  # arrays, numbers and strings


@dataclasses.dataclass(frozen=True, kw_only=True)
class Design:
    """What all the units of a study must share.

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

    def terms(self) -> dict[str, Any]:
        """Everything in it that a result depends on, by name."""
        deats, aes = (_binding(each, "seed") for each in (self.deats, self.aes))
        del deats["validate_every"]  # which only watches an abstractive model
        aes = {f"the extractors' {name}": value for name, value in aes.items()}
        return {**self.data, "retrain": self.retrain, **deats, **aes}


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
    """The unit in a file, those in a folder, or those in every `units` folder below it."""
    paths = [source]
    if source.is_dir():
        paths = sorted(source.glob(f"**/{FOLDER}/[!.]*.npz")) or sorted(source.glob("[!.]*.npz"))
    if not paths or not source.exists():
        raise UserError(f"--merge names {source}, which holds no unit of `deats reproduce`")
    return map(Unit.load, paths)


def merge(units: Iterable[Unit], design: Design | None = None) -> dict[str, Unit]:
    """`units` by name, unless they are unlike each other or `design`.

    Of two with one name, the one with more measurements is kept.
    """
    merged: dict[str, Unit] = {}
    reference = ("this command", design.terms()) if design else None
    first_seeds: dict[str, tuple[str, Mapping[str, Any]]] = {}
    for unit in sorted(units, key=lambda each: (each.name, each.finished, len(each.records))):
        reference = reference or (unit.name, unit.design.terms())
        _require_alike(unit.name, unit.design.terms(), *reference)
        if unit.settings:
            own = _binding(unit.settings, "seed", "validate_every")
            _require_alike(unit.name, own, *first_seeds.setdefault(unit.variant, (unit.name, own)))
        merged[unit.name] = unit
    return merged


def _binding(settings: Any, *also_free: str) -> dict[str, Any]:
    values = dataclasses.asdict(settings)
    return {name: values[name] for name in values if name not in {*FREE_SETTINGS, *also_free}}


def _require_alike(
    name: str, terms: Mapping[str, Any], other: str, expected: Mapping[str, Any]
) -> None:
    for term, value in expected.items():
        if terms.get(term) != value:
            raise UserError(
                f"the unit {name} has {term}={terms.get(term)!r}, but {other} has {value!r}: "
                "only units of the same settings and data merge"
            )
