"""usage: deats evaluate --model=MODEL|--summaries=FILE --data=SOURCE [--flag=value ...]

Scores a model, or another system's summaries, on a corpus. Summaries and references are tokenized
first, as the papers did. DUC 2004 is decoded and scored by the paper's protocol.
To share out a large corpus, decode each --shard into a file, and then --merge the files.
"""

from typing import Any

from absl import flags

from data_pipeline.errors import UserError
from data_pipeline.readers.datasets import duc_protocol
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags, scoring_flags
from experiments.evaluation import shards, summary_output
from experiments.evaluation.evaluate import evaluate, summarize, with_defaults
from experiments.evaluation.sample import UNSEEN, Sample
from experiments.evaluation.summary_files import read_summaries

_SCORING = ("against", "by", "bytes", "format", "multi_reference", "scorer")


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", None, "deats, aes, lead, oracle, a run or a .keras file.", **own)
    flags.DEFINE_string("summaries", None, "A system's summaries, in place of --model.", **own)
    flags.DEFINE_string("out", None, "Keep each summary and its scores, as JSON Lines.", **own)
    flags.DEFINE_string("shard", None, "I/N: only decode part I of N, into --out.", **own)
    flags.DEFINE_multi_string("merge", [], "The shards' files, in place of --model.", **own)
    data_flags.define(values)
    model_flags.define_decoding(values)
    scoring_flags.define_rows(values)
    scoring_flags.define(values)
    scoring_flags.define_report(values)


def run(values: flags.FlagValues) -> None:
    options, parts = model_flags.decoding(values), shards.files(scoring_flags.listed(values.merge))
    _check(values, options, parts)
    corpus = data_flags.corpus(values, values.summaries, values.against)
    file, other = (
        name and read_summaries(name, values.encoding)
        for name in (values.summaries, values.against)
    )
    if parts:
        lines = shards.read(parts)
        values["split"].value = values.split or lines[0].split
    system = models.opened(values.model)
    sample = scoring_flags.sample(values, corpus, [system, file, other])
    if inputs := sample.duc_inputs:
        cli.tell(f"DUC 2004, from {inputs}: the paper's protocol is {duc_protocol.DESCRIPTION}")
    if values.shard:
        _decode_shard(values, system, sample, with_defaults(options, system, sample))
        return
    if file:
        system = sample.summaries_in(file)
    elif parts:
        system, options = shards.merge(lines, sample.rows), lines[0].options
    against = sample.summaries_in(other) if other else None
    options |= scoring_flags.given(values)
    result = evaluate(system, sample, against=against, out=values.out, by=values.by, **options)
    print(result.report(values.format))


def _check(values: flags.FlagValues, options: dict[str, Any], parts: list[str]) -> None:
    """Refuses before the decoding all that can be refused then."""
    given = [name for name in ("model", "summaries", "merge") if values[name].value]
    if len(given) != 1:
        raise UserError("expected either --model or --summaries, or else --merge")
    decoding = [*options, *(name for name in ("shard", "xla") if values[name].present)]
    if decoding and not values.model:
        raise UserError(f"--{decoding[0]} needs --model, and not --{given[0]}")
    if values.shard and not values.out:
        raise UserError("--shard only decodes: expected --out")
    if values.shard and (scoring := [name for name in _SCORING if values[name].present]):
        raise UserError(f"--shard only decodes: give --{scoring[0]} with --merge")
    inputs = [values.data, values.url_lists, values.summaries, values.against, *parts]
    summary_output.check_destination(values.out, [values.model, values.select], inputs)


def _decode_shard(
    values: flags.FlagValues, model: Any, sample: Sample, options: dict[str, Any]
) -> None:
    if sample.split == UNSEEN:
        raise UserError("--shard needs --split here, as --merge could not find the same rows")
    shard = shards.Shard.parse(values.shard)
    own = shard.of(sample.rows)
    summaries = ((row.id, sentences) for row, sentences in summarize(model, own, options))
    shards.write(values.out, shard, summaries, values.model, sample.split, options)
    cli.tell(f"shard {shard} has {len(own):,} of {len(sample.rows):,} rows: score all with --merge")
