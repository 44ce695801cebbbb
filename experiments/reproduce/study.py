"""What the flags of `deats reproduce` ask for: each run's settings, and the rows to score."""

import collections
import dataclasses
import functools
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.sampling import check_publishers, of_publishers
from experiments import models
from experiments.reproduce import lookup, store
from experiments.reproduce.runs import Run, System, users_system
from experiments.reproduce.units import Design
from experiments.reproduce.variants import AES_BYTE_LIMITS, EXTRACTIVE, REPEATED, VARIANTS

_PROBED = 256  # articles
_CONSTANT_IMPORTANCE = 0.01  # for a preset that draws its first α at random
_PAPER_STEPS = 5000
_ALSO_FOR_AES = ("steps", "seed", "rouge_size", "xla", "precision")


class Sample(NamedTuple):
    """Rows to be measured, and the protocol for them.

    Attributes:
        decoding: The `--decoding` of the papers' tables.
        byte_limits: Those at which ROUGE is scored; 0 for the full length.
    """

    name: str
    rows: Split
    decoding: str = "paper"
    byte_limits: tuple[int, ...] = (0,)

    @property
    def key(self) -> str:
        """A file name that differs whenever the rows do."""
        content = self.rows.corpus.fingerprint.encode() + self.rows.numbers.astype("<i8").tobytes()
        return f"{self.name}{len(self.rows)}-{hashlib.sha256(content).hexdigest()[:8]}"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    """The fields have the names of the flags.

    Attributes:
        changes: DEATS's settings that differ from the preset's.
        sources: The file or model of each `--system`, by its name.
    """

    out: Path
    corpus: Corpus
    duc: Corpus | None = None
    preset: str = "paper"
    changes: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    aes_steps: int | None = None
    paper_steps: int | None = None
    no_pointer_vocabulary_size: int | None = None
    seeds: int = 2
    aes_seeds: int = 2
    limit: int | None = None
    sweep_size: int = 3000
    retrain: bool = False
    sources: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.test.rows:
            raise UserError("--data has no test rows: expected a corpus with a test split")
        check_publishers(self.corpus.split("train"), self.settings.publisher_weights())

    # The runs. None stops early, so that all share their steps.

    @functools.cached_property
    def settings(self) -> Any:
        """Those of DEATS itself, with the first seed."""
        changes = {**store.preset_changes(self.out), **self.changes, "patience": 0}
        return models.TRAINABLE["deats"].presets[self.preset].replace(**changes)

    @functools.cached_property
    def bases(self) -> dict[str, Any]:
        """The settings that each group of variants starts from."""
        own, presets = self.settings, models.TRAINABLE["deats"].presets
        aes = {name: self.changes[name] for name in _ALSO_FOR_AES if name in self.changes}
        aes |= {"publishers": "cnn" if self.has_cnn else "", "patience": 0}
        aes |= {"steps": self.aes_steps} if self.aes_steps else {}
        synthetic = presets["tiny"].replace(
            **lookup.SETTINGS, secondary_into=own.secondary_into, xla=own.xla
        )
        steps = self.paper_steps or store.steps_of(self.out, f"paper-preset-seed{own.seed}")
        steps = steps or _PAPER_STEPS
        return {
            "deats": own,
            "aes": models.TRAINABLE["bi-aes"].presets[self.preset].replace(**aes),
            "no-pointer": own.replace(
                vocabulary_size=self.no_pointer_vocabulary_size or own.vocabulary_size
            ),
            "constant": own.replace(
                initial_importance=own.initial_importance or _CONSTANT_IMPORTANCE
            ),
            "lookup": synthetic.replace(steps=min(synthetic.steps, 10 * own.steps)),
            # Its rate is constant and its coverage comes last, so these are its own first steps.
            "paper": presets["paper"].replace(
                steps=steps,
                coverage_from=1.0,
                patience=0,
                validate_every=-(-steps // 10),
                rouge_size=500,
                xla=own.xla,
            ),
        }

    def run(self, variant: str, seed: int | None = None, stage_length: int = 0) -> Run:
        """By default the one with the first seed, trained at the preset's K."""
        seed, spec = self.settings.seed if seed is None else seed, VARIANTS[variant]
        settings, name = self.bases[spec.base].replace(seed=seed, **spec.changes), variant
        if stage_length and stage_length != settings.stage_length:
            settings, name = settings.replace(stage_length=stage_length), f"{name}-k{stage_length}"
        parent = self.run(spec.forks_from, seed, stage_length) if spec.forks_from else None
        return Run(f"{name}-seed{seed}", variant, settings, self.corpus, self.out, parent)

    def seeds_of(self, variant: str) -> range:
        counts = dict.fromkeys(EXTRACTIVE, self.aes_seeds) | dict.fromkeys(REPEATED, self.seeds)
        if variant == "large-vocabulary" and self.bases["no-pointer"] == self.settings:
            return range(0)  # it would be DEATS itself
        return range(self.settings.seed, self.settings.seed + counts.get(variant, 1))

    @property
    def lead(self) -> System:
        return System("LEAD", "lead", self.out / "systems" / "lead")

    @functools.cached_property
    def systems(self) -> Sequence[System]:
        choices = self.test.rows, self.corpus.split("test")
        return [users_system(*each, self.out, *choices) for each in self.sources.items()]

    # The rows.

    @functools.cached_property
    def has_cnn(self) -> bool:
        return all("cnn" in self.corpus.split(name).publishers for name in ("train", "test"))

    def aes_rows(self, split: str) -> Split:
        return of_publishers(self.corpus.split(split), self.bases["aes"].publisher_weights())

    @functools.cached_property
    def test(self) -> Sample:
        return Sample("test", self.corpus.split("test").sample(self.limit))

    @functools.cached_property
    def sweep(self) -> Sample:
        """The part of `test` that is decoded at each K, and on which losses are compared."""
        rows = self.test.rows.sample(self.sweep_size)
        return self.test if rows is self.test.rows else Sample("sweep", rows)

    @functools.cached_property
    def probed(self) -> Sample:
        return Sample("probe", self.test.rows.usable().sample(_PROBED))

    @functools.cached_property
    def aes_test(self) -> Sample:
        return Sample("aes", self.aes_rows("test").sample(self.limit), byte_limits=AES_BYTE_LIMITS)

    @functools.cached_property
    def duc_test(self) -> Sample | None:
        rows = self.duc.split(None).sample(self.limit) if self.duc else None
        return Sample("duc", rows, "duc", (duc_protocol.BYTE_LIMIT,)) if rows else None

    @functools.cached_property
    def design(self) -> Design:
        """All that a report needs to know of the study, since it has no corpus."""
        training = of_publishers(self.corpus.split("train"), self.settings.publisher_weights())
        aes_training, duc = self.aes_rows("train"), self.duc_test
        data = {
            "corpus": self.corpus.fingerprint,
            "synthetic": self.corpus.is_synthetic,
            "has_cnn": self.has_cnn,
            "training_rows": _by_publisher(training.usable()),
            "test_rows": _by_publisher(self.test.rows),
            "test_split": len(self.corpus.split("test")),
            "test_sample": self.test.key,
            "sweep_rows": len(self.sweep.rows),
            "aes_training_rows": len(aes_training.usable()),
            "aes_test_rows": len(self.aes_test.rows),
            "has_labels": bool(aes_training) and aes_training[0].labels is not None,
            "duc": duc.key if duc else "",
            "duc_rows": len(duc.rows) if duc else 0,
            "duc_inputs": duc_protocol.DUC_INPUTS.get(duc.rows.publishers[0], "") if duc else "",
        }
        settings = {"deats": self.settings, "aes": self.bases["aes"]}
        return Design(preset=self.preset, retrain=self.retrain, data=data, **settings)


def _by_publisher(rows: Split) -> dict[str, int]:
    return dict(collections.Counter(rows.publishers.tolist()).most_common())
