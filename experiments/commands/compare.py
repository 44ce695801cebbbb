"""usage: deats compare --data=SOURCE --system=NAME=MODEL|FILE ... [--flag=value ...]

Scores several systems on the same rows of a corpus, and prints one table. A name that is given
several times is one system with several seeds. Each system is tested against the baseline. A
decoding option applies to the models that have it, and --sweep gives them a row for each value.
"""

import collections
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from absl import flags

from data_pipeline.errors import UserError, printable
from data_pipeline.rouge import STATISTICS
from experiments import models
from experiments.commands.flags import data_flags, model_flags, scoring_flags
from experiments.evaluation.comparison import FORMATS, Comparison
from experiments.evaluation.evaluate import evaluate, with_defaults
from experiments.evaluation.summary_files import SummaryFile, read_summaries


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_multi_string("system", [], "NAME=MODEL, or NAME=FILE of summaries.", **own)
    flags.DEFINE_multi_string("sweep", [], "OPTION=A,B,C: try each. Several make a grid.", **own)
    flags.DEFINE_string("baseline", None, "The name to test against; else the first.", **own)
    flags.DEFINE_enum("statistic", None, STATISTICS, "F1 if unset, or recall on DUC 2004.", **own)
    flags.DEFINE_enum("format", "text", FORMATS, "How to print the table.", **own)
    data_flags.define(values)
    model_flags.define_decoding(values)
    scoring_flags.define_rows(values)
    scoring_flags.define(values)


def run(values: flags.FlagValues) -> None:
    named = model_flags.pairs(values.system, "--system", "NAME=MODEL or NAME=FILE")
    if not named:
        raise UserError("--system is missing: expected NAME=MODEL or NAME=FILE for each system")
    files = {source for _, source in named if _has_summaries(Path(source))}
    corpus = data_flags.corpus(values, *files)
    systems = [
        read_summaries(source, values.encoding) if source in files else models.opened(source)
        for _, source in named
    ]
    sample = scoring_flags.sample(values, corpus, systems)
    groups, options = sample.groups(values.by), model_flags.decoding(values)
    known = [set() if isinstance(x, SummaryFile) else models.option_names(x) for x in systems]
    if unused := options.keys() - set().union(*known):
        raise UserError(f"--{min(unused)} applies to none of these systems")
    sweeps = dict(_sweeps(values, set().union(*known)))

    jobs = []  # all are checked first, so that a mistake in the last is found before any decoding
    for (name, _), system, names in zip(named, systems, known, strict=True):
        system = sample.summaries_in(system) if isinstance(system, SummaryFile) else system
        for swept in itertools.product(*(sweeps[each] for each in sweeps if each in names)):
            own = {each: options[each] for each in options if each in names} | dict(swept)
            if hasattr(system, "summarize"):
                system.summarize([], **models.keywords(system, with_defaults(own, system, sample)))
            label = " ".join([name, *(f"{option}={value}" for option, value in swept)])
            jobs.append((label, name, system, own))
    baselines = [label for label, name, *_ in jobs if values.baseline in (None, label, name)]
    if not baselines:
        labels = ", ".join(dict.fromkeys(label for label, *_ in jobs))
        raise UserError(f"--baseline is {values.baseline!r}: expected one of {labels}")

    scores = collections.defaultdict(list)
    for label, _, system, own in jobs:
        scores[label].append(evaluate(system, sample, **scoring_flags.given(values), **own).scores)
    comparison = Comparison(scores, baselines[0], values.statistic or sample.statistic, groups)
    print(printable(comparison.written(values.format)))


def _has_summaries(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("*.txt")) and not any(path.glob("*.keras"))
    return path.exists() and path.suffix != ".keras"


def _sweeps(values: flags.FlagValues, known: set[str]) -> Iterator[tuple[str, list[Any]]]:
    """Each swept option, with a pair of its name and each of its values."""
    pairs = model_flags.pairs(values.sweep, "--sweep", "OPTION=A,B,C")
    for option, texts in pairs:
        if option not in known:
            choices = ", ".join(sorted(known)) or "a model among the systems"
            raise UserError(f"--sweep has {option!r}, which no system takes: expected {choices}")
        if values[option].present or sum(name == option for name, _ in pairs) > 1:
            raise UserError(f"--sweep has {option}, which is also given elsewhere: keep one")
        try:
            parsed = [values[option].parser.parse(text) for text in scoring_flags.listed([texts])]
        except ValueError:
            kind = values[option].flag_type()
            raise UserError(f"--sweep has {option}={texts}: expected each to be {kind}") from None
        yield option, [(option, value) for value in dict.fromkeys(parsed)]
