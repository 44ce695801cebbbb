"""Every run and decoding of a reproduction, by name. Nothing here does any work."""

import collections
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.sampling import check_publishers, of_publishers
from experiments import models
from experiments.reproduce import lookup, store, systems
from experiments.reproduce.runs import Run
from experiments.reproduce.units import Design
from experiments.reproduce.variants import AES_BYTE_LIMITS, EXTRACTIVE, REPEATED, VARIANTS
from experiments.reproduce.work.decodings import DecodingJob, Testbed

_PROBED = 256  # articles
_SAMPLED = 1000  # articles that score a pilot, or the slow `paper` preset
_CONSTANT_IMPORTANCE = 0.01  # for a preset that draws its first α at random
# No run stops early, so that all share their steps. None summarizes for TensorBoard unless asked.
_DEFAULTS = {"patience": 0, "rouge_size": 0}
_ALSO_FOR_AES = ("steps", "seed", "rouge_size", "xla", "precision")
_ADAM = ("optimizer", "learning_rate", "warmup_steps", "decay")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    """What the flags of `deats reproduce` ask for, under their names.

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
    paper_steps: int = 500
    no_pointer_vocabulary_size: int | None = None
    seeds: int = 1
    aes_seeds: int = 1
    limit: int | None = None
    sweep_size: int = 3000
    retrain: bool = False
    sources: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.test.rows:
            raise UserError("--data has no test rows: expected a corpus with a test split")
        check_publishers(self.corpus.split("train"), self.settings.publisher_weights())

    # The runs.

    @functools.cached_property
    def settings(self) -> Any:
        """Those of DEATS itself, with the first seed. An old folder keeps its presets."""
        preset: Any = models.TRAINABLE["deats"].presets[self.preset]
        if store.version(self.out) == 1:
            preset = preset.as_first_released()
        return preset.replace(**_DEFAULTS | {**self.changes})

    @functools.cached_property
    def aes_settings(self) -> Any:
        changes = {name: self.changes[name] for name in _ALSO_FOR_AES if name in self.changes}
        changes["publishers"] = "cnn" if self.has_cnn else ""
        changes |= {"steps": self.aes_steps} if self.aes_steps else {}
        return models.TRAINABLE["bi-aes"].presets[self.preset].replace(**_DEFAULTS | changes)

    @functools.cached_property
    def bases(self) -> dict[str, Any]:
        """The settings that each group of variants starts from."""
        own, presets = self.settings, models.TRAINABLE["deats"].presets
        whole_sources = own.replace(short_sources_until=0.0)
        with_adam = own if own.optimizer == "adam" else presets["cpu"]
        synthetic = presets["tiny"].replace(**lookup.SETTINGS, secondary_into=own.secondary_into)
        return {
            "deats": own,
            "aes": self.aes_settings,
            "no-pointer": own.replace(
                vocabulary_size=self.no_pointer_vocabulary_size or own.vocabulary_size
            ),
            "constant": own.replace(
                initial_importance=own.initial_importance or _CONSTANT_IMPORTANCE
            ),
            "lookup": synthetic.replace(steps=min(synthetic.steps, 10 * own.steps)),
            "recipe": whole_sources.replace(
                steps=-(-own.steps // 3), **{name: getattr(with_adam, name) for name in _ADAM}
            ),
            "pilot": whole_sources.replace(
                steps=-(-own.steps // 8),
                source_length=-(-own.source_length // 2),
                secondary_into="input",
            ),
            # Its rate is constant and its coverage comes last, so these are its own first steps.
            "paper": presets["paper"].replace(
                **_DEFAULTS,
                steps=self.paper_steps,
                coverage_from=1.0,
                validate_every=-(-self.paper_steps // 10),
                validation_size=128,
            ),
        }

    def seeds_of(self, variant: str) -> range:
        count = (
            self.aes_seeds if variant in EXTRACTIVE else self.seeds if variant in REPEATED else 1
        )
        return range(self.settings.seed, self.settings.seed + count)

    def run(self, variant: str, *, seed: int | None = None, stage_length: int = 0) -> Run:
        """By default the one with the first seed, trained at the preset's K."""
        seed, spec = self.settings.seed if seed is None else seed, VARIANTS[variant]
        settings, name = self.bases[spec.base].replace(seed=seed, **spec.changes), variant
        if stage_length:
            settings, name = settings.replace(stage_length=stage_length), f"{name}-k{stage_length}"
        trunk = self.run(spec.trunk, seed=seed, stage_length=stage_length) if spec.trunk else None
        return Run(f"{name}-seed{seed}", variant, settings, self.corpus, self.out, trunk)

    @property
    def lead(self) -> systems.System:
        return systems.lead(self.out)

    @functools.cached_property
    def systems(self) -> Sequence[systems.System]:
        choices = self.test.rows, self.corpus.split("test")
        return [systems.of_user(*each, self.out, *choices) for each in self.sources.items()]

    # The rows.

    @functools.cached_property
    def has_cnn(self) -> bool:
        return all("cnn" in self.corpus.split(name).publishers for name in ("train", "test"))

    def aes_rows(self, split: str) -> Split:
        return of_publishers(self.corpus.split(split), self.aes_settings.publisher_weights())

    @functools.cached_property
    def test(self) -> Testbed:
        return Testbed("test", self.corpus.split("test").sample(self.limit))

    @functools.cached_property
    def sweep(self) -> Testbed:
        """The part of `test` that is decoded at each K, and on which losses are compared."""
        rows = self.test.rows.sample(self.sweep_size)
        return self.test if rows is self.test.rows else Testbed("sweep", rows)

    @functools.cached_property
    def sample(self) -> Testbed:
        return Testbed("sample", self.test.rows.sample(_SAMPLED))

    @functools.cached_property
    def validation(self) -> Testbed:
        rows = self.corpus.split("validation").usable().sample(self.limit)
        return Testbed("validation", rows.sample(_SAMPLED))

    @functools.cached_property
    def probed(self) -> Testbed:
        return Testbed("probe", self.test.rows.usable().sample(_PROBED))

    @functools.cached_property
    def aes_test(self) -> Testbed:
        return Testbed("aes", self.aes_rows("test").sample(self.limit), byte_limits=AES_BYTE_LIMITS)

    @functools.cached_property
    def duc_test(self) -> Testbed | None:
        rows = self.duc.split(None).sample(self.limit) if self.duc else None
        return Testbed("duc", rows, "duc", byte_limits=(duc_protocol.BYTE_LIMIT,)) if rows else None

    # What is measured.

    def on_test(self, variant: str, seed: int | None = None) -> DecodingJob:
        return DecodingJob(self.run(variant, seed=seed), self.test)

    def at_length(
        self, length: int, variant: str = "deats", seed: int | None = None
    ) -> DecodingJob:
        """A decoding at this K that has the sweep's rows. DEATS's own K has them among `test`."""
        run = self.run(variant, seed=seed)
        if length == self.settings.stage_length:
            return DecodingJob(run, self.test if variant == "deats" else self.sweep)
        if self.retrain:
            return DecodingJob(self.run(variant, seed=seed, stage_length=length), self.sweep)
        return DecodingJob(run, self.sweep, length)

    def on_aes_test(self, variant: str, seed: int | None = None) -> DecodingJob:
        system = self.lead if variant == "lead" else self.run(variant, seed=seed)
        return DecodingJob(system, self.aes_test)

    @property
    def counts_file(self) -> Path:
        return self.out / "systems" / f"counts-{self.corpus.fingerprint}.npz"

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
        return Design(
            preset=self.preset,
            deats=self.settings,
            aes=self.aes_settings,
            retrain=self.retrain,
            data=data,
        )


def _by_publisher(rows: Split) -> dict[str, int]:
    return dict(collections.Counter(rows.publishers.tolist()).most_common())
