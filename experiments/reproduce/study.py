"""Every run and decoding of a reproduction, by name. Nothing here does any work."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from data_pipeline.corpus import Corpus, Split
from data_pipeline.errors import UserError
from data_pipeline.sampling import check_publishers, of_publishers
from experiments import models
from experiments.reproduce import systems
from experiments.reproduce.decodings import Decoding, Testbed
from experiments.reproduce.runs import Run
from experiments.reproduce.variants import ABSTRACTIVE, REPEATED, VARIANTS

_PROBED = 256  # articles
# No run stops early, so that all share their steps. None summarizes for TensorBoard unless asked.
_DEFAULTS = {"patience": 0, "rouge_size": 0}
_ALSO_FOR_AES = ("steps", "seed", "rouge_size", "xla")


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
    seeds: int = 1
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
        """Those of DEATS itself, with the first seed."""
        return (
            models.TRAINABLE["deats"].presets[self.preset].replace(**_DEFAULTS | {**self.changes})
        )

    @functools.cached_property
    def aes_settings(self) -> Any:
        changes = {name: self.changes[name] for name in _ALSO_FOR_AES if name in self.changes}
        changes["publishers"] = "cnn" if self.has_cnn else ""
        changes |= {"steps": self.aes_steps} if self.aes_steps else {}
        return models.TRAINABLE["bi-aes"].presets[self.preset].replace(**_DEFAULTS | changes)

    def seeds_of(self, variant: str) -> range:
        first = self.settings.seed
        return range(first, first + (self.seeds if variant in REPEATED else 1))

    def run(self, variant: str, *, seed: int | None = None, stage_length: int = 0) -> Run:
        """By default the one with the first seed, trained at the preset's K."""
        seed, (_, _, off, trunk) = self.settings.seed if seed is None else seed, VARIANTS[variant]
        settings = self.settings if variant in ABSTRACTIVE else self.aes_settings
        settings, name = settings.replace(seed=seed, **dict.fromkeys(off, False)), variant
        if stage_length:
            settings, name = settings.replace(stage_length=stage_length), f"{name}-k{stage_length}"
        parent = self.run(trunk, seed=seed, stage_length=stage_length) if trunk else None
        return Run(f"{name}-seed{seed}", variant, settings, self.corpus, self.out, parent)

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
        """The part of `test` that is decoded at each K."""
        rows = self.test.rows.sample(self.sweep_size)
        return self.test if rows is self.test.rows else Testbed("sweep", rows)

    @functools.cached_property
    def probed(self) -> Testbed:
        return Testbed("probe", self.test.rows.usable().sample(_PROBED))

    @functools.cached_property
    def aes_test(self) -> Testbed:
        return Testbed("aes", self.aes_rows("test").sample(self.limit), byte_limits=(0, 75, 275))

    @functools.cached_property
    def duc_test(self) -> Testbed | None:
        rows = self.duc.split(None).sample(self.limit) if self.duc else None
        return Testbed("duc", rows, "duc", byte_limits=(75,)) if rows else None

    # What is measured.

    def on_test(self, variant: str, seed: int | None = None) -> Decoding:
        return Decoding(self.run(variant, seed=seed), self.test)

    def at_length(self, stage_length: int, variant: str = "deats") -> Decoding:
        """A decoding at this K that has the sweep's rows. DEATS's own K has them among `test`."""
        if stage_length == self.settings.stage_length:
            return Decoding(self.run(variant), self.test if variant == "deats" else self.sweep)
        if self.retrain:
            return Decoding(self.run(variant, stage_length=stage_length), self.sweep)
        return Decoding(self.run(variant), self.sweep, stage_length)

    def on_aes_test(self, variant: str) -> Decoding:
        return Decoding(self.lead if variant == "lead" else self.run(variant), self.aes_test)

    @property
    def probe_file(self) -> Path:
        return self.run("deats").results / f"{self.probed.key}.npz"

    @property
    def counts_file(self) -> Path:
        return self.out / "systems" / f"counts-{self.corpus.fingerprint}.npz"
