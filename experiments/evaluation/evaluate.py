"""Scores a model, or the summaries that one wrote, on a corpus."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import rich.console
import rich.progress

from data_pipeline.corpus import Corpus, Row, Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import settings_of
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.rouge.measures import MULTI_REFERENCE
from data_pipeline.sampling import check_publishers, of_publishers
from experiments import models
from experiments.evaluation import copying, shards, summary_output
from experiments.evaluation.result import Evaluation
from experiments.evaluation.summaries import (
    Tokenized,
    as_lines,
    joined,
    references_of,
    tokenized,
    tokenized_text,
)
from experiments.scoring import Scores, score_all
from experiments.scoring.scores import SCORERS

Model = models.Summarizer | str | Path
Summaries = Sequence[str | Sequence[str]]

_OPTIONS = {field.name for record in models.OPTIONS for field in settings_of(record)}
_OPTIONS |= {"select", "selector"}


def evaluate(
    system: Model | Summaries,
    corpus: Corpus | Split,
    *,
    split: str = "test",
    publishers: str | Sequence[str] = (),
    limit: int | None = None,
    byte_limit: int | None = None,
    against: Summaries | None = None,
    scorer: str = "builtin",
    out: str | Path | None = None,
    multi_reference: str = "pooled",
    **options: Any,
) -> Evaluation:
    """Scores a system with ROUGE, as `deats evaluate` does.

        corpus = open_corpus("demo")
        lead = evaluate("lead", corpus, limit=100)
        print(evaluate(deats.load(), corpus, limit=100, against=lead.summaries))

    Summaries and references are tokenized first, as in the papers. DUC 2004 is decoded and scored
    by the paper's protocol, unless `decoding` or `byte_limit` says otherwise.

    Args:
        system: A model with a `summarize` method; or a name that `--model` takes, such as `lead`
            or a run folder; or a summary for each scored row, in the rows' order. A summary is
            the list of its sentences, or a string with a sentence a line. A string of only one
            line is split into sentences.
        corpus: A prepared corpus, or some rows of one, such as `corpus.split("validation")`.
        split: Which part of a corpus to score. All rows are scored if it has no splits.
        publishers: Score only these publishers' rows.
        limit: Score a seeded sample of this many rows.
        byte_limit: Cut summaries and references to this many bytes; 0 for no limit.
        against: Another system's summaries of the same rows, for a paired test.
        scorer: `builtin`, or `pyrouge` for the Perl script ROUGE-1.5.5.
        multi_reference: How several references are scored: `pooled`, `best` or `mean`.
        out: A JSON Lines file to keep the summaries in.
        options: Those of the model's `summarize`, such as `decoding="paper"`. The signature
            records them. With summaries, they only say how those were decoded.

    Returns:
        The scores with their intervals, the summaries, and figures for each article.
    """
    choices = [("scorer", scorer, SCORERS), ("multi_reference", multi_reference, MULTI_REFERENCE)]
    for name, choice, known in choices:
        if choice not in known:
            raise UserError(f"`{name}` is {choice!r}: expected one of {', '.join(known)}")
    for name, value, minimum in [("limit", limit, 1), ("byte_limit", byte_limit, 0)]:
        if value is not None and value < minimum:
            raise UserError(f"`{name}` is {value}: expected {minimum} or more")
    publishers = publishers.replace(",", " ").split() if isinstance(publishers, str) else publishers
    *_, rows = select_rows(corpus, split, publishers, limit)
    notes = _describe(corpus, split, publishers, rows)
    if byte_limit is None and duc_inputs(rows):
        byte_limit = duc_protocol.BYTE_LIMIT
    if against is not None:
        _check_summaries(against, rows, "against")

    pairs: Iterable[tuple[Row, str | Sequence[str]]]
    if isinstance(system, str | Path) or hasattr(system, "summarize"):
        options = with_default_decoding(options, rows)
        pairs = summarize(system, rows, options)
    else:
        if unknown := options.keys() - _OPTIONS:
            raise UserError(
                f"`{min(unknown)}` is no argument of evaluate, nor an option of a model"
            )
        _check_summaries(system, rows, "system")
        pairs, options = zip(rows, system, strict=True), {"decoding": "given"} | options

    texts, summaries, references, copied = [], [], [], []
    for row, summary in pairs:  # a row is read once, and its article is not kept
        texts.append(summary if isinstance(summary, str) else as_lines(summary))
        summaries.append(_tokenized(summary))
        references.append(references_of(row))
        copied.append(copying.copied(summaries[-1], row))
    if out:
        with summary_output.opened(str(out)) as file:
            for name, text in zip(rows.ids(), texts, strict=True):
                print(summary_output.json_line(name, text.split("\n"), file), file=file)

    def scored(summaries: Sequence[Tokenized], options: dict[str, Any]) -> Scores:
        if selector := options.get("selector"):
            options = options | {"selector": type(selector).__name__}
        return score_all(
            list(map(joined, summaries)),
            references,
            byte_limit=byte_limit or None,
            scorer=scorer,
            multi_reference=multi_reference,
            notes={"words": "tokenized"} | notes | options,
        )

    scores = scored(summaries, options)
    other = scored(list(map(_tokenized, against)), {"decoding": "given"}) if against else None
    return Evaluation(rows, texts, scores, other, copying.shares(copied), summaries)


def select_rows(
    corpus: Corpus | Split, split: str, publishers: Sequence[str], limit: int | None
) -> tuple[Split, Split, Split]:
    """The whole split, its rows of `publishers`, and the sample of those that is scored."""
    if isinstance(corpus, Corpus):
        corpus.check_split(split, "name another `split`")
        corpus = corpus.split(split if corpus.has_splits else None)
    if not isinstance(corpus, Split):
        raise UserError(f"`corpus` is {corpus!r:.40}: expected what `open_corpus(source)` gives")
    if not corpus:
        raise UserError("found no rows to score: expected at least one")
    check_publishers(corpus, publishers)
    chosen = of_publishers(corpus, dict.fromkeys(publishers, 1))
    return corpus, chosen, chosen.sample(limit)


def duc_inputs(rows: Split) -> str | None:
    """What a model is given of DUC 2004, or None if the rows are not from it."""
    return duc_protocol.DUC_INPUTS.get(rows.publishers[0])


def with_default_decoding(options: dict[str, Any], rows: Split) -> dict[str, Any]:
    return {"decoding": "duc" if duc_inputs(rows) else "reader"} | options


def summarize(
    system: Any, rows: Split, options: dict[str, Any]
) -> Iterator[tuple[Row, Sequence[str]]]:
    """Each row with the sentences of its summary by a `Model`."""
    model = models.load(str(system), rows) if isinstance(system, str | Path) else system
    options, unread, console = dict(options), iter(rows), rich.console.Console(file=sys.stderr)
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


def _describe(
    corpus: Corpus | Split, split: str, publishers: Sequence[str], rows: Split
) -> dict[str, str]:
    """What the signature says of the rows."""
    notes = {"data": "synthetic"} if rows.corpus.is_synthetic else {}
    if isinstance(corpus, Corpus):
        notes["split"] = "+".join([split if corpus.has_splits else "all", *publishers])
    if inputs := duc_inputs(rows):
        notes["inputs"] = inputs.replace(" ", "-")
    return notes


def _check_summaries(summaries: Summaries, rows: Split, name: str) -> None:
    if len(summaries) != len(rows):
        raise UserError(
            f"`{name}` has {len(summaries):,} summaries: expected {len(rows):,}, one a row"
        )
    for position, summary in enumerate(summaries):
        if not isinstance(summary, Sequence):
            found = type(summary).__name__
            raise UserError(f"`{name}` has a {found} at position {position}: expected a string")


def _tokenized(summary: str | Sequence[str]) -> Tokenized:
    return tokenized_text(summary) if isinstance(summary, str) else tokenized(summary)
