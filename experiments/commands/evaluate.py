"""usage: deats evaluate --model=MODEL|--summaries=FILE --data=SOURCE [--flag=value ...]

Scores a model, or another system's summaries, on a corpus. Summaries and references are tokenized
first, as the papers did. DUC 2004 is decoded and scored by the paper's protocol.
To share out a large corpus, decode each --shard into a file, and then --merge the files.
"""

from typing import Any

from absl import flags

from data_pipeline.corpus import Split
from data_pipeline.errors import UserError
from data_pipeline.readers.datasets import duc_protocol
from experiments import cli, models
from experiments.commands.flags import data_flags, model_flags, scoring_flags, setting_flags
from experiments.evaluation import shards, summary_output
from experiments.evaluation.evaluate import (
    duc_inputs,
    evaluate,
    select_rows,
    summarize,
    with_default_decoding,
)
from experiments.evaluation.summary_files import summaries_of
from experiments.scoring import pyrouge_bridge


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", None, "deats, aes, lead, oracle, a run or a .keras file.", **own)
    flags.DEFINE_string(
        "summaries", None, "Another system's summaries, in place of --model.", **own
    )
    flags.DEFINE_string("select", None, models.SELECT_HELP, **own)
    flags.DEFINE_string("out", None, "Keep the model's summaries in this JSON Lines file.", **own)
    flags.DEFINE_string("shard", None, "I/N: only decode part I of N, into --out.", **own)
    flags.DEFINE_list("merge", [], "The shards' files, or a pattern, in place of --model.", **own)
    data_flags.define(values)
    model_flags.define(values)
    model_flags.define_xla(values)
    scoring_flags.define_rows(values)
    scoring_flags.define(values)
    scoring_flags.define_report(values)
    setting_flags.define(values, models.OPTIONS)


def run(values: flags.FlagValues) -> None:
    options = setting_flags.given(values, models.OPTIONS)
    options |= {"select": values.select} if values.select else {}
    _check(values, options)
    corpus = data_flags.corpus(values)
    whole, chosen, rows = select_rows(corpus, **scoring_flags.rows(values))
    if inputs := duc_inputs(rows):
        cli.tell(f"DUC 2004, from {inputs}: the paper's protocol is {duc_protocol.DESCRIPTION}")
    if values.shard:
        _decode_shard(values, rows, with_default_decoding(options, rows))
        return

    against = summaries_of(values.against, rows, chosen, whole) if values.against else None
    system = values.model
    if values.summaries:
        system = summaries_of(values.summaries, rows, chosen, whole)
    elif values.merge:
        system, options = shards.merge(shards.files(values.merge), rows)
    options |= scoring_flags.rows(values) | scoring_flags.given(values)
    result = evaluate(system, corpus, against=against, out=values.out, **options)
    print(result.report(values.format))


def _check(values: flags.FlagValues, options: dict[str, Any]) -> None:
    """Refuses before the decoding all that can be refused then."""
    given = [name for name in ("model", "summaries", "merge") if values[name].value]
    if len(given) != 1:
        raise UserError("expected either --model or --summaries, or else --merge")
    if not values.model and (options or values.shard):
        raise UserError(f"--{min(options, default='shard')} needs --model, and not --{given[0]}")
    if values.summaries and values.out:
        raise UserError("--out needs --model, and not --summaries")
    if values.shard and (values.against or not values.out):
        raise UserError("--shard only decodes: expected --out, and --against only with --merge")
    inputs = [values.data, values.against, *shards.files(values.merge)]
    summary_output.check_destination(values.out, values.model, inputs)
    summary_output.check_destination(values.out, values.select, [])
    if values.scorer == "pyrouge":
        pyrouge_bridge.find_script()


def _decode_shard(values: flags.FlagValues, rows: Split, options: dict[str, Any]) -> None:
    shard = shards.Shard.parse(values.shard)
    own = shard.of(rows)
    summaries = ((row.id, sentences) for row, sentences in summarize(values.model, own, options))
    shards.write(values.out, shard, summaries, values.model, options)
    cli.tell(f"shard {shard} has {len(own):,} of {len(rows):,} rows: score them all with --merge")
