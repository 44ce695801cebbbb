"""The flags of every command that prints ROUGE scores."""

import csv
from collections.abc import Iterable
from typing import Any

from absl import flags

from data_pipeline.corpus import Corpus
from data_pipeline.rouge.measures import MULTI_REFERENCE
from experiments.evaluation.sample import GROUPINGS, SPLIT_CHOICES, Sample, choose
from experiments.scoring.scores import SCORERS


def define(values: flags.FlagValues) -> None:
    """Defines the flags that a score depends on."""
    own: dict[str, Any] = {"flag_values": values}
    purpose = "Cut summaries and references to this many bytes, such as DUC's 75."
    flags.DEFINE_integer("bytes", None, purpose, lower_bound=1, **own)
    purpose = "pyrouge runs the Perl script ROUGE-1.5.5, which gives the same digits more slowly."
    flags.DEFINE_enum("scorer", "builtin", list(SCORERS), purpose, **own)
    purpose = "Sum the counts of several references, take the best, or average their scores."
    flags.DEFINE_enum("multi_reference", "pooled", MULTI_REFERENCE, purpose, **own)


def given(values: flags.FlagValues) -> dict[str, Any]:
    """Those flags, as arguments of `score_all` or `evaluate`."""
    names = {"byte_limit": "bytes", "scorer": "scorer", "multi_reference": "multi_reference"}
    return {argument: values[flag].value for argument, flag in names.items()}


def define_report(values: flags.FlagValues) -> None:
    """Defines the flags of the report on one system."""
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("against", None, "Another system's summaries, for a paired test.", **own)
    flags.DEFINE_enum("format", "text", ["text", "json"], "How to print the scores.", **own)


def define_rows(values: flags.FlagValues) -> None:
    """Defines the flags that choose and group the rows of a corpus."""
    own: dict[str, Any] = {"flag_values": values}
    purpose = "If unset, test, or all of a corpus without splits, less what a model has seen."
    flags.DEFINE_enum("split", None, SPLIT_CHOICES, purpose, **own)
    flags.DEFINE_multi_string("publishers", [], "Score only these publishers' rows.", **own)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of this many.", lower_bound=1, **own)
    flags.DEFINE_enum("by", None, GROUPINGS, "Break the scores down, with intervals.", **own)


def sample(values: flags.FlagValues, corpus: Corpus, systems: Iterable[Any]) -> Sample:
    return choose(corpus, systems, values.split, listed(values.publishers), values.limit)


def listed(given: Iterable[str]) -> list[str]:
    """The items of a flag that takes several, parted by commas or by repeating it."""
    return [item.strip() for row in csv.reader(given) for item in row]
