"""The flags of every command that prints ROUGE scores."""

from typing import Any

from absl import flags

from data_pipeline.documents import SPLITS
from data_pipeline.rouge.measures import MULTI_REFERENCE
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
    """Defines the flags that choose the rows of a corpus."""
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_enum("split", "test", SPLITS, "Ignored if the corpus has no splits.", **own)
    flags.DEFINE_list("publishers", [], "Score only these publishers' rows.", **own)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of this many.", lower_bound=1, **own)


def rows(values: flags.FlagValues) -> dict[str, Any]:
    return {name: values[name].value for name in ("split", "publishers", "limit")}
