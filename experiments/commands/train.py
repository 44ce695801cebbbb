"""usage: deats train --model=NAME --data=SOURCE --run=DIR [--preset=NAME] [--flag=value ...]

Trains a model into a run folder. The same command again resumes it. A preset gives every setting
a value, and a flag of the setting's name changes it. Watch with `tensorboard --logdir=DIR`.
"""

import dataclasses
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.corpus import Corpus
from data_pipeline.errors import UserError
from data_pipeline.modeling.initial_weights import set_word_vectors
from data_pipeline.readers import read_word_list
from data_pipeline.vocabulary import MIN_ARTICLES
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags, setting_flags
from experiments.training.run_folder import RunFolder

_SETTINGS = [kind.presets["paper"] for kind in models.TRAINABLE.values()]
_AT_THE_START = ("init_from", "new_words", "vocabulary", "min_articles", "embeddings")
_IDLE_UNDER = {  # a setting's value, and the settings that then do nothing
    ("optimizer", "adam"): ["initial_accumulator"],
    ("decay", "none"): ["decay_from"],
    ("model", "nn-se"): ["uniform_attention"],
    ("importance", "constant"): ["bilinear_rate"],
    ("secondary_encoder", False): [
        "importance",
        "initial_importance",
        "bilinear_rate",
        "secondary_into",
    ],
}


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
    purpose = "Leave out of the vocabulary a word that fewer articles have."
    flags.DEFINE_integer("min_articles", MIN_ARTICLES, purpose, lower_bound=1, **own)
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
    if (
        values["min_articles"].present
        and (values.vocabulary or values.init_from)
        and not values.new_words
    ):
        raise UserError("--min_articles does not apply, as no words are taken from the corpus")
    corpus = data_flags.corpus(values, values.vocabulary, values.embeddings)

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
        for name in _AT_THE_START:
            if values[name].present:
                cli.tell(f"--{name} acts only at the start, and {values.run} has started")
        kind = models.kind_of(architecture)
        settings = kind.presets[values.preset or "paper"]
        stored = architecture["config"]["settings"]
        # A setting that is newer than the run keeps its old behaviour, whatever the preset now has.
        newer: Any = {
            x.name: x.default for x in dataclasses.fields(settings) if x.name not in stored
        }
        settings = dataclasses.replace(settings, **newer | ({} if values.preset else stored))
        return start.rebuilt(architecture, settings.replace(**changes))
    if values.init_from:
        trained = models.load(values.init_from)
        model = fine_tuning.from_trained(
            trained, changes, corpus, values.new_words, values.min_articles
        )
        _refuse_idle(changes, trained.settings, model.settings, values.model)
        return model
    kind = models.TRAINABLE[values.model or "deats"]
    preset = kind.presets[values.preset or "paper"]
    _refuse_idle(changes, preset, settings := preset.replace(**changes), values.model)
    words = read_word_list(values.vocabulary, values.encoding) if values.vocabulary else None
    model = start.new(kind, settings, corpus, words, values.min_articles)
    if values.embeddings:
        set_word_vectors(
            model.word_table, model.vocabulary, Path(values.embeddings), values.encoding
        )
    return model


def _refuse_idle(changes: dict[str, Any], before: Any, after: Any, model: str | None) -> None:
    now = dataclasses.asdict(after) | {"model": model}
    for (cause, value), names in _IDLE_UNDER.items():
        for name in changes.keys() & names:
            if now.get(cause) == value and now[name] != getattr(before, name):
                raise UserError(f"--{name} does nothing with --{cause}={str(value).lower()}")
