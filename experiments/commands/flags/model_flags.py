"""The flags that every command which loads a model shares."""

from collections.abc import Sequence
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from experiments import models
from experiments.commands.flags import setting_flags


def define(values: flags.FlagValues) -> None:
    """Defines --import, whose files `cli` runs before the command."""
    purpose = "A Python file that registers your own layers. It is run before a model is loaded."
    flags.DEFINE_multi_string("import", [], purpose, flag_values=values)


def define_xla(values: flags.FlagValues) -> None:
    """For a command that does not train, where --xla is not a setting. `cli` acts on it."""
    flags.DEFINE_boolean("xla", True, "Let XLA compile the model.", flag_values=values)


def define_decoding(values: flags.FlagValues) -> None:
    """Defines all those of a command that summarizes."""
    purpose = "aes or an extractor's run, to pick what DEATS reads; or a content selector's run."
    flags.DEFINE_string("select", None, purpose, flag_values=values)
    define(values)
    define_xla(values)
    setting_flags.define(values, models.OPTIONS)


def decoding(values: flags.FlagValues) -> dict[str, Any]:
    """The options that the user set."""
    select = {"select": values.select} if values.select else {}
    return setting_flags.given(values, models.OPTIONS) | select


def pairs(texts: Sequence[str], flag: str, expected: str) -> list[tuple[str, str]]:
    """The two halves of each `NAME=VALUE` that a repeated flag was given."""
    for text in texts:
        if not all(text.partition("=")):
            raise UserError(f"{flag} is {text!r}: expected {expected}")
    return [text.partition("=")[::2] for text in texts]
