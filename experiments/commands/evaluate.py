"""usage: deats evaluate --model=MODEL|--summaries=FILE --data=SOURCE [--flag=value ...]

Scores a model, or another system's summaries, on a corpus. Summaries and references are tokenized
first, as the papers did. DUC 2004 is decoded and scored by the paper's protocol.
To share out a large corpus, decode each --shard into a file, and then --merge the files.
"""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import rich.console
import rich.progress
from absl import flags

from data_pipeline.corpus import Row, Split
from data_pipeline.documents import SPLITS
from data_pipeline.errors import UserError
from data_pipeline.sampling import check_publishers, of_publishers
from data_pipeline.text import tokenize_summary
from experiments import cli, models
from experiments.commands.flags import data_flags, setting_flags
from experiments.commands.flags.scoring_flags import define_scoring_flags
from experiments.evaluation import copying, shards, summary_output
from experiments.evaluation import summaries as evaluation
from experiments.evaluation.summary_files import read_summaries
from experiments.scoring import Scores, pyrouge_bridge
from experiments.scoring.report import report

_DUC_BYTES = 75
_GIVEN = {"decoding": "given"}

Decoded = Iterable[tuple[Row, Sequence[str]]]  # each row with its summary's sentences


def define_flags(values: flags.FlagValues) -> None:
    own: dict[str, Any] = {"flag_values": values}
    flags.DEFINE_string("model", None, "deats, aes, lead, oracle, a run or a .keras file.", **own)
    flags.DEFINE_string(
        "summaries", None, "Another system's summaries, in place of --model.", **own
    )
    flags.DEFINE_string("select", None, models.SELECT_HELP, **own)
    flags.DEFINE_enum("split", "test", SPLITS, "Ignored if the corpus has no splits.", **own)
    flags.DEFINE_list("publishers", [], "Score only these publishers' rows.", **own)
    flags.DEFINE_integer("limit", None, "Score a seeded sample of this many.", lower_bound=1, **own)
    flags.DEFINE_string("out", None, "Keep the model's summaries in this JSON Lines file.", **own)
    flags.DEFINE_string("shard", None, "I/N: only decode part I of N, into --out.", **own)
    flags.DEFINE_list("merge", [], "The shards' files, or a pattern, in place of --model.", **own)
    data_flags.define(values)
    define_scoring_flags(values)
    setting_flags.define(values, models.OPTIONS)


def run(values: flags.FlagValues) -> None:
    options = setting_flags.given(values, models.OPTIONS)
    options |= {"select": values.select} if values.select else {}
    _check(values, options)
    whole, notes = _rows(values)
    chosen = of_publishers(whole, dict.fromkeys(values.publishers, 1))
    rows, byte_limit = chosen.sample(values.limit), values.bytes
    if duc_inputs := evaluation.DUC_INPUTS.get(rows.publishers[0]):
        options, byte_limit = {"decoding": "duc"} | options, byte_limit or _DUC_BYTES
        notes["inputs"] = duc_inputs.replace(" ", "-")
        cli.tell(
            f"DUC 2004, from {duc_inputs}: the paper's protocol is K = 10, at most 30 words, "
            f"and recall at {_DUC_BYTES} bytes"
        )
    how = {"decoding": "reader"} | options
    if values.shard:
        _decode_shard(values, rows, how)
        return

    other = _read(values.against, rows, chosen, whole) if values.against else None
    pairs: Iterable[tuple[Row, evaluation.Tokenized]]
    if values.summaries:
        pairs, how = zip(rows, _read(values.summaries, rows, chosen, whole), strict=True), _GIVEN
    elif values.merge:
        merged, how = shards.merge(shards.files(values.merge), rows)
        pairs = _kept(zip(rows, merged, strict=True), values.out)
    else:
        pairs = _kept(_decode(values.model, rows, how), values.out)
    summaries, references, copied = [], [], []
    for row, summary in pairs:  # a row is read once, and its article is not kept
        summaries.append(summary)
        references.append(evaluation.references_of(row))
        copied.append(copying.copied(summary, row))

    def scored(summaries: Sequence[evaluation.Tokenized], how: dict[str, Any]) -> Scores:
        return evaluation.score_against(
            summaries, references, byte_limit=byte_limit, scorer=values.scorer, notes=notes | how
        )

    against = scored(other, _GIVEN) if other else None
    print(report(scored(summaries, how), against, values.format, copying.shares(copied)))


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


def _rows(values: flags.FlagValues) -> tuple[Split, dict[str, str]]:
    """The split that the flags name, and its description."""
    corpus = data_flags.corpus(values)
    split = values.split if corpus.has_splits else None
    corpus.check_split(values.split, "name another --split")
    rows = corpus.split(split)
    check_publishers(rows, values.publishers)
    notes = {"data": "synthetic"} if corpus.is_synthetic else {}
    notes["split"] = "+".join([split or "all", *values.publishers])
    return rows, notes


def _read(name: str, rows: Split, *wider: Split) -> list[evaluation.Tokenized]:
    """A file's summaries of `rows`. It may hold those of a `wider` choice of rows instead."""
    by_number = read_summaries(Path(name)).by_row([rows, *wider], "the corpus's split")
    summaries = (tokenize_summary(by_number[number]) for number in rows.numbers)
    return [evaluation.with_whole_unknowns(summary.sentences) for summary in summaries]


def _decode(name: str, rows: Split, options: dict[str, Any]) -> Decoded:
    model, console = models.load(name, rows), rich.console.Console(file=sys.stderr)
    options, unread = dict(options), iter(rows)
    options |= models.selection(options.pop("select", None), model)
    for _ in rich.progress.track(
        range(0, len(rows), shards.BLOCK),
        "summarizing",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ):
        block = list(itertools.islice(unread, shards.BLOCK))
        summaries = model.summarize([row.article for row in block], **options)
        yield from zip(block, (summary.sentences for summary in summaries), strict=True)


def _decode_shard(values: flags.FlagValues, rows: Split, options: dict[str, Any]) -> None:
    shard = shards.Shard.parse(values.shard)
    own = shard.of(rows)
    summaries = ((row.id, sentences) for row, sentences in _decode(values.model, own, options))
    shards.write(values.out, shard, summaries, values.model, options)
    cli.tell(f"shard {shard} has {len(own):,} of {len(rows):,} rows: score them all with --merge")


def _kept(decoded: Decoded, out: str | None) -> Iterator[tuple[Row, evaluation.Tokenized]]:
    """Tokenizes each summary. After the last, it writes them all to `out`, if that is given."""
    kept = []
    for row, sentences in decoded:
        kept.append((row.id, sentences))
        yield row, evaluation.tokenized(sentences)
    if out:
        with summary_output.opened(out) as file:
            for name, sentences in kept:
                print(summary_output.json_line(name, sentences, file), file=file)
