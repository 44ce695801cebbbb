"""usage: deats evaluate --model=MODEL|--summaries=FILE --data=SOURCE [--flag=value ...]

Scores a model, or another system's summaries, on a corpus. Summaries and references are tokenized
first, as the papers did. DUC 2004 is decoded and scored by the paper's protocol.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import rich.console
import rich.progress
from absl import flags

from data_pipeline.corpus import Split
from data_pipeline.documents import SPLITS
from data_pipeline.errors import UserError
from data_pipeline.sampling import of_publishers
from data_pipeline.text import tokenize_summary
from experiments import (
    cli,
    data_flags,
    evaluation,
    models,
    pyrouge_bridge,
    setting_flags,
    summary_output,
)
from experiments.score_report import report
from experiments.scoring_flags import define_scoring_flags
from experiments.summary_files import read_summaries

_DUC_INPUTS = {"duc2004": "whole articles", "duc2004-first-sentences": "first sentences"}
_DUC_BYTES = 75


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", None, "deats, aes, lead, oracle, a run or a .keras file.", **own)
    flags.DEFINE_string(
        "summaries", None, "Another system's summaries, in place of --model.", **own
    )
    flags.DEFINE_enum("split", "test", SPLITS, "Ignored if the corpus has no splits.", **own)
    flags.DEFINE_list("publishers", [], "Score only these publishers' rows.", **own)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of this many.", lower_bound=1, **own)
    flags.DEFINE_string("out", None, "Keep the model's summaries in this JSON Lines file.", **own)
    data_flags.define(values)
    define_scoring_flags(values)
    setting_flags.define(values, models.OPTIONS)


def run(values: flags.FlagValues) -> None:
    options = setting_flags.given(values, models.OPTIONS)
    if bool(values.model) == bool(values.summaries):
        raise UserError("expected either --model or --summaries")
    if values.summaries and (options or values.out):
        raise UserError(f"--{min(options, default='out')} needs --model, and not --summaries")
    summary_output.check_destination(values.out, values.model, [values.data, values.against])
    if values.scorer == "pyrouge":
        pyrouge_bridge.find_script()  # or its absence would be found after the decoding
    whole, notes = _rows(values)
    chosen = of_publishers(whole, dict.fromkeys(values.publishers, 1))
    rows, byte_limit = chosen.sample(values.limit), values.bytes
    if duc_inputs := _DUC_INPUTS.get(rows.publishers[0]):
        options, byte_limit = {"decoding": "duc"} | options, byte_limit or _DUC_BYTES
        notes["inputs"] = duc_inputs.replace(" ", "-")
        cli.tell(
            f"DUC 2004, from {duc_inputs}: the paper's protocol is K = 10, at most 30 words, "
            f"and recall at {_DUC_BYTES} bytes"
        )

    def scored(summaries: Sequence[evaluation.Tokenized], how: dict[str, Any]) -> Any:
        return evaluation.score(
            summaries, rows, byte_limit=byte_limit, scorer=values.scorer, notes=notes | how
        )

    given = {"decoding": "given"}
    other = scored(_read(values.against, rows, chosen, whole), given) if values.against else None
    if values.summaries:
        summaries, how = _read(values.summaries, rows, chosen, whole), given
    else:
        summaries, how = _decode(values, rows, options), {"decoding": "reader"} | options
    print(report(scored(summaries, how), other, values.format, evaluation.copying(summaries, rows)))


def _rows(values: flags.FlagValues) -> tuple[Split, dict[str, str]]:
    """The split that the flags name, and its description."""
    corpus = data_flags.corpus(values)
    split = values.split if corpus.has_splits else None
    rows = corpus.split(split)
    if not rows:
        raise UserError(f"{values.data} has no {split} rows: name another --split")
    if unknown := set(values.publishers) - set(rows.publishers):
        found = ", ".join(sorted(set(rows.publishers))[:10]) or "none"
        raise UserError(f"--publishers names {min(unknown)!r}, but the rows have: {found}")
    notes = {"data": "synthetic"} if values.data == "demo" else {}
    notes["split"] = "+".join([split or "all", *values.publishers])
    return rows, notes


def _read(name: str, rows: Split, *wider: Split) -> list[evaluation.Tokenized]:
    """A file's summaries of `rows`. It may hold those of a `wider` choice of rows instead."""
    file = read_summaries(Path(name))
    paired = next((each for each in (rows, *wider) if len(each) >= len(file)), wider[-1])
    texts = file.paired_with(paired.ids(), "the corpus's split").texts
    by_number = dict(zip(paired.numbers, texts, strict=True))
    return [tokenize_summary(by_number[number]).sentences for number in rows.numbers]


def _decode(
    values: flags.FlagValues, rows: Split, options: dict[str, Any]
) -> list[evaluation.Tokenized]:
    model, console = models.load(values.model, rows), rich.console.Console(file=sys.stderr)
    articles = rich.progress.track(
        (row.article for row in rows),
        "summarizing",
        len(rows),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    summaries = [summary.sentences for summary in model.summarize(articles, **options)]
    if values.out:
        with summary_output.opened(values.out) as file:
            for name, sentences in zip(rows.ids(), summaries, strict=True):
                print(summary_output.json_line(name, sentences, file), file=file)
    return [evaluation.tokenized(sentences) for sentences in summaries]
