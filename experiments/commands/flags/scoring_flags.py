"""The flags of every command that prints ROUGE scores."""

from absl import flags

from experiments.scoring.scores import SCORERS


def define_scoring_flags(values: flags.FlagValues) -> None:
    """Defines --bytes, --against, --format and --scorer."""
    flags.DEFINE_integer(
        "bytes",
        None,
        "Cut summaries and references to this many bytes, such as DUC's 75.",
        lower_bound=1,
        flag_values=values,
    )
    flags.DEFINE_string(
        "against", None, "Another system's summaries, for a paired test.", flag_values=values
    )
    flags.DEFINE_enum(
        "format", "text", ["text", "json"], "How to print the scores.", flag_values=values
    )
    flags.DEFINE_enum(
        "scorer",
        "builtin",
        list(SCORERS),
        "pyrouge runs the Perl script ROUGE-1.5.5, which gives the same digits more slowly.",
        flag_values=values,
    )
