"""A study whose runs and scores are made up, so that none of it needs TensorFlow."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

from data_pipeline import Document
from data_pipeline.prepare import prepare
from data_pipeline.readers.datasets import demo
from experiments.reproduce import packing, plan, store, units
from experiments.reproduce.report.results import Recipes
from experiments.reproduce.study import Study
from experiments.training.schedule import Progress

HOSTILE = "<script>alert(1)</script> costs $5 or 100% of a_b | c."


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """80 test stories, every other one CNN's. All open with words that mean something in markup."""
    splits = ["train"] * 8 + ["validation"] * 2 + ["test"] * 80
    documents = (
        Document(str(n), f"{HOSTILE} {story.article}", story.references, publisher, split)
        for n, (split, publisher, story) in enumerate(
            zip(splits, itertools.cycle(["cnn", "dm"]), demo.documents(), strict=False)
        )
    )
    return prepare(documents, tmp_path_factory.mktemp("corpus") / "news", "news")


class MadeUp:
    """Leaves in a study's folder what its work would have."""

    def __init__(self, study):
        self.study, self.random = study, np.random.default_rng(0)

    def checkpoint(self, run, folder=None, **progress):
        folder = folder or run.folder
        history = [{"step": run.settings.steps, "likelihood_loss": 3.0, "importance": 0.1}]
        progress = Progress("main", **{"step": run.settings.steps, "history": history} | progress)
        (folder / "checkpoints").mkdir(parents=True, exist_ok=True)
        path = folder / "checkpoints" / f"step-{progress.step:09}.npz"
        np.savez(path, progress=json.dumps(dataclasses.asdict(progress)))
        config = {
            "corpus": run.study_corpus.fingerprint,
            "settings": dataclasses.asdict(run.settings),
        }
        (folder / "config.json").write_text(json.dumps(config))
        return path

    def trained(self, run, loss=1.0, dropped=0):
        self.checkpoint(run)
        store.save(run.outcome, loss=loss, dropped=dropped)

    def recipes(self, *others):
        packed = [unit for each in (self, *others) for unit in packing.pack(each.study)]
        return Recipes(units.merge(packed), self.study.design)

    def path(self, system, key):
        return plan.measurement(self.study, system, key).path

    def noisy(self, level, count, spread):
        noise = self.random.normal(scale=spread, size=count)
        return level + noise - noise.mean()

    def likelihood(self, variant, loss, reliance=0.0, seed=None):
        self.trained(run := self.study.run(variant, seed=seed))
        losses = self.noisy(loss, count := len(self.study.sweep.rows), 0.01)
        store.save(
            self.path(run, "likelihood"),
            loss=losses,
            loss_swapped=losses + self.noisy(reliance, count, 0.01),
            importance=np.full(count, 0.02),
        )

    def looked_up(self, variant, level, seed=None):
        store.save((run := self.study.run(variant, seed=seed)).outcome, loss=1.0, dropped=0)
        store.save(self.path(run, "lookup"), answer=self.noisy(level, 50, 0.01))

    def scored(
        self,
        variant,
        level,
        key="test",
        seed=None,
        *,
        precision=None,
        recall=None,
        repeated=5,
        empty=0.0,
        unknown=0,
        tokens=40,
    ):
        """Scores that average `level`, over each article's difficulty, which systems share."""
        system = self.study.lead if variant == "lead" else self.study.run(variant, seed)
        if variant != "lead" and not system.outcome.exists():
            self.trained(system)
        key = "test" if (variant, key) == ("deats", "k20") else key
        decoding = plan.measurement(self.study, system, key)
        rows = decoding.sample.rows
        noise = self.random.normal(size=len(rows))
        spread = noise - noise.mean() + rows.numbers % 20 - 9.5
        levels = np.array([precision or level, recall or level, level])
        shape = len(decoding.sample.byte_limits), len(rows), 5, 3
        store.save(
            decoding.path,
            rouge=np.broadcast_to((levels + spread[:, None, None]) / 100, shape),
            signature="scorer:made-up",
            tokens=np.full(len(rows), tokens),
            unknown=np.full(len(rows), unknown),
            empty=np.arange(len(rows)) < empty * len(rows),
            repeated_trigrams=(repeated + noise - noise.mean()) / 100,
            repeated_sentence=noise > 0,
        )
        lines = (json.dumps({"id": name, "summary": "=1+1"}) + "\n" for name in rows.ids())
        decoding.path.with_suffix(".jsonl").write_text("".join(lines))

    def told(self, variant):
        self.trained(run := self.study.run(variant))
        store.save(
            self.path(run, "stories"),
            article=["A mill burned. <b>Nobody</b> was hurt."] * 3,
            highlights=["A mill burned."] * 3,
            words=["a", "$mill$"],
            importance=[[0.1, 0.9], [0.8, 0.2]],
            **{f"k{k}": ["A mill burned.", "A mill.", ""] for k in (10, 15, 20, 30)},
        )

    def probed(self, stages, seed=None):
        """`stages` `[N, S]` is the α of every article."""
        self.trained(run := self.study.run("deats", seed=seed))
        shape = len(self.study.probed.rows), len(stages) + 1, len(stages[0]) + 2
        importance = np.full(shape, np.nan)
        importance[:, :-1, :-2] = stages
        store.save(self.path(run, "probe"), importance=importance)


@pytest.fixture(scope="session")
def making_up(corpus):
    return lambda out, **flags: MadeUp(
        Study(out=out, corpus=corpus, **{"preset": "tiny", "seeds": 1, "aes_seeds": 1} | flags)
    )


@pytest.fixture
def made_up(making_up, tmp_path):
    return making_up(tmp_path / "out", seeds=2, aes_seeds=2, sweep_size=40)
