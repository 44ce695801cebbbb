"""usage: deats compare --data=SOURCE --system=NAME=MODEL|FILE ... [--flag=value ...]

Scores several systems on one corpus, and prints one table. A name that is given several times is
one system with several seeds. Each system is tested against the baseline. A decoding option applies
to the models that have it.
"""

import collections
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.rouge import STATISTICS
from experiments import models
from experiments.commands.flags import data_flags, model_flags, scoring_flags, setting_flags
from experiments.evaluation.comparison import FORMATS, Comparison
from experiments.evaluation.evaluate import duc_inputs, evaluate, select_rows
from experiments.evaluation.summary_files import summaries_of
from experiments.scoring import pyrouge_bridge


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_multi_string("system", [], "NAME=MODEL, or NAME=FILE of summaries.", **own)
    flags.DEFINE_string("baseline", None, "The name to test against; else the first.", **own)
    flags.DEFINE_enum("statistic", None, STATISTICS, "F1 if unset, or recall on DUC 2004.", **own)
    flags.DEFINE_enum("format", "text", FORMATS, "How to print the table.", **own)
    flags.DEFINE_string("select", None, models.SELECT_HELP, **own)
    data_flags.define(values)
    model_flags.define(values)
    model_flags.define_xla(values)
    scoring_flags.define_rows(values)
    scoring_flags.define(values)
    setting_flags.define(values, models.OPTIONS)


def run(values: flags.FlagValues) -> None:
    named = model_flags.pairs(values.system, "--system", "NAME=MODEL or NAME=FILE")
    if not named:
        raise UserError("--system is missing: expected NAME=MODEL or NAME=FILE for each system")
    baseline = values.baseline or named[0][0]
    if baseline not in dict(named):
        raise UserError(f"--baseline is {baseline!r}: expected one of {', '.join(dict(named))}")
    if values.scorer == "pyrouge":
        pyrouge_bridge.find_script()
    corpus = data_flags.corpus(values)
    whole, chosen, rows = select_rows(corpus, **scoring_flags.rows(values))

    # All are opened first, so that a mistake in the last is found before any decoding.
    systems = [
        summaries_of(source, rows, chosen, whole)
        if Path(source).is_file() and Path(source).suffix != ".keras"
        else models.load(source, rows)
        for _, source in named
    ]
    options = setting_flags.given(values, models.OPTIONS)
    options |= {"select": values.select} if values.select else {}
    known = [set() if isinstance(each, list) else models.option_names(each) for each in systems]
    if unused := options.keys() - set().union(*known):
        raise UserError(f"--{min(unused)} applies to none of these systems")

    shared = scoring_flags.rows(values) | scoring_flags.given(values)
    scores = collections.defaultdict(list)
    for (name, _), system, names in zip(named, systems, known, strict=True):
        own = {option: options[option] for option in options if option in names}
        scores[name].append(evaluate(system, corpus, **shared, **own).scores)
    statistic = values.statistic or ("recall" if duc_inputs(rows) else "f1")
    print(Comparison(scores, baseline, statistic).written(values.format))
