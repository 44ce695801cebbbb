"""usage: deats train --model=NAME --data=SOURCE --run=DIR [--preset=NAME] [--flag=value ...]

Trains a model into a run folder. The same command again resumes it. A preset gives every setting
a value, and a flag of the setting's name changes it. Watch with `tensorboard --logdir=DIR`.
"""

import dataclasses
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline import readers
from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError
from data_pipeline.modeling.initial_weights import set_word_vectors
from experiments import models
from experiments.commands.flags import data_flags, model_flags, setting_flags
from experiments.training.run_folder import RunFolder

_SETTINGS = [kind.presets["paper"] for kind in models.TRAINABLE.values()]


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum(
        "model", None, list(models.TRAINABLE), "What to train; deats if unset.", **own
    )
    flags.DEFINE_enum("preset", None, ["paper", "cpu", "tiny"], "`paper` if unset.", **own)
    flags.DEFINE_string("run", None, "The folder for checkpoints, logs and the model.", **own)
    flags.DEFINE_float("minutes", None, "Pause after this long.", lower_bound=0, **own)
    flags.DEFINE_string("init_from", None, "Start from this trained model.", **own)
    flags.DEFINE_integer("new_words", 0, "With --init_from: words to add.", lower_bound=0, **own)
    flags.DEFINE_string("vocabulary", None, "A file of words to know, commonest first.", **own)
    flags.DEFINE_string("embeddings", None, "A text file of word vectors to start from.", **own)
    flags.DEFINE_boolean("profile", False, "Trace a few steps for TensorBoard.", **own)
    data_flags.define(values)
    model_flags.define(values)
    setting_flags.define(values, _SETTINGS)


def run(values: flags.FlagValues) -> None:
    if not values.run:
        raise UserError("--run is missing: expected a folder to train in")
    for name in ("preset", "vocabulary", "embeddings"):
        if values.init_from and values[name].value:
            raise UserError(f"--{name} cannot go with --init_from, which keeps the model's own")
    if values.new_words and not values.init_from:
        raise UserError("--new_words needs --init_from: a new model takes --vocabulary_size")
    corpus = data_flags.corpus(values)

    from experiments.training import devices, loop  # TensorFlow, which --help does not need

    strategy = devices.default_strategy()
    with devices.minding_workers(strategy), strategy.scope():
        model = _model(values, corpus)
    if values.model and not isinstance(model, models.TRAINABLE[values.model].model_class()):
        source = values.init_from or values.run
        raise UserError(f"--model is {values.model}, but {source} holds a {type(model).__name__}")
    loop.train(
        model,
        corpus,
        values.run,
        minutes=values.minutes,
        strategy=strategy,
        validate_first=bool(values.init_from),
        profile=values.profile,
    )


def _model(values: flags.FlagValues, corpus: Corpus) -> Any:
    from experiments.training import fine_tuning, start

    changes = setting_flags.given(values, _SETTINGS)
    if architecture := RunFolder(values.run).architecture():
        kind = models.kind_of(architecture)
        settings = kind.presets[values.preset or "paper"]
        stored = architecture["config"]["settings"]
        # A setting that is newer than the run keeps its old behaviour, whatever the preset now has.
        newer = {x.name: x.default for x in dataclasses.fields(settings) if x.name not in stored}
        settings = settings.replace(**newer, **{} if values.preset else stored)
        return start.rebuilt(architecture, settings.replace(**changes))
    if values.init_from:
        return fine_tuning.from_trained(
            models.load(values.init_from), changes, corpus, values.new_words
        )
    kind = models.TRAINABLE[values.model or "deats"]
    settings = kind.presets[values.preset or "paper"].replace(**changes)
    words = readers.read_word_list(Path(values.vocabulary)) if values.vocabulary else None
    model = start.new(kind, settings, corpus, words)
    if values.embeddings:
        set_word_vectors(model.word_table, model.vocabulary, Path(values.embeddings))
    return model
