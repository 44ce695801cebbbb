"""Scores a model, or the summaries that one wrote, on a corpus."""

import dataclasses
import itertools
import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import rich.console
import rich.progress
from numpy.typing import NDArray

from data_pipeline.corpus import Corpus, Row, Split
from data_pipeline.errors import UserError
from data_pipeline.modeling.settings import settings_of
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.rouge.measures import MULTI_REFERENCE
from experiments import models
from experiments.evaluation import shards, summary_output
from experiments.evaluation.result import Evaluation, copied, copying
from experiments.evaluation.sample import Sample, choose
from experiments.evaluation.summaries import (
    Tokenized,
    as_lines,
    joined,
    references_of,
    tokenized,
)
from experiments.scoring import Scores, pyrouge_bridge, score_all
from experiments.scoring.scores import SCORERS

Model = models.Summarizer | str | Path
Summaries = Sequence[str | Sequence[str]]
Metric = Callable[[list[str], list[str], list[list[str]]], Iterable[float]]

_OPTIONS = {field.name for record in models.OPTIONS for field in settings_of(record)}
_OPTIONS |= {"select", "selector"}


def evaluate(
    system: Model | Summaries,
    corpus: Corpus | Split | Sample,
    *,
    split: str | None = None,
    publishers: str | Sequence[str] = (),
    limit: int | None = None,
    byte_limit: int | None = None,
    against: Summaries | None = None,
    scorer: str = "builtin",
    out: str | Path | None = None,
    multi_reference: str = "pooled",
    by: str | None = None,
    metrics: Mapping[str, Metric] = {},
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
        split: `train`, `validation`, `test` or `all`. By default it is the test split, or all of
            a corpus that names no splits, less any rows that the model trained or validated on.
        publishers: Score only these publishers' rows.
        limit: Score a seeded sample of this many rows.
        byte_limit: Cut summaries and references to this many bytes; 0 for no limit.
        against: Another system's summaries of the same rows, for a paired test.
        scorer: `builtin`, or `pyrouge` for the Perl script ROUGE-1.5.5.
        out: A JSON Lines file to keep the summaries in, with their scores and lengths.
        multi_reference: How several references are scored: `pooled`, `best` or `mean`.
        by: `publisher` or `length`, to break the scores down.
        metrics: Further measures by name. Each is given the articles, their summaries and a list
            of references for each, and returns a number for each article.
        options: Those of the model's `summarize`, such as `decoding="paper"`. The signature
            records them. With summaries, they only say how those were decoded.

    Returns:
        The scores with their intervals, the summaries, and figures for each article.
    """
    _check(scorer, multi_reference, byte_limit, metrics)
    system = models.opened(system)
    publishers = publishers.replace(",", " ").split() if isinstance(publishers, str) else publishers
    if not isinstance(sample := corpus, Sample):
        sample = choose(sample, [system, against], split, publishers, limit)
    rows, groups = sample.rows, sample.groups(by)
    if byte_limit is None and sample.duc_inputs:
        byte_limit = duc_protocol.BYTE_LIMIT
    if against is not None:
        against = sample.listed(against, "against")

    pairs: Iterable[tuple[Row, str | Sequence[str]]]
    if isinstance(system, str) or hasattr(system, "summarize"):
        options = with_defaults(options, system, sample)
        pairs = summarize(system, rows, options)
    else:
        if unknown := options.keys() - _OPTIONS:
            raise UserError(f"`{min(unknown)}` is no argument of evaluate, nor a model's option")
        pairs = zip(rows, sample.listed(system, "system"), strict=True)
        options = {"decoding": "given"} | options

    texts, summaries, references, counts = [], [], [], []
    for row, summary in pairs:  # a row is read once, and its article is not kept
        texts.append(_text(summary))
        summaries.append(tokenized(summary))
        references.append(references_of(row))
        counts.append(copied(summaries[-1], row))

    def scored(texts: list[str], summaries: list[Tokenized], options: dict[str, Any]) -> Scores:
        if selector := options.get("selector"):
            options = options | {"selector": type(selector).__name__}
        scores = score_all(
            list(map(joined, summaries)),
            references,
            byte_limit=byte_limit or None,
            scorer=scorer,
            multi_reference=multi_reference,
            notes={"words": "tokenized"} | sample.notes() | options,
        )
        measured = {name: _measure(name, metric, rows, texts) for name, metric in metrics.items()}
        return dataclasses.replace(scores, metrics=measured)

    figures: Iterable[dict[str, Any]] = itertools.repeat({})
    try:
        scores, other = scored(texts, summaries, options), None
        if against is not None:
            given = list(map(_text, against)), list(map(tokenized, against))
            other = scored(*given, {"decoding": "given"})
        shares = copying(counts)
        result = Evaluation(
            rows, texts, scores, other, shares, summaries, groups, sample.statistic, system
        )
        figures = result.by_row()
    finally:  # hours of decoding are kept even if the scoring fails
        if out:
            with summary_output.opened(str(out)) as file:
                for name, text, own in zip(rows.ids(), texts, figures, strict=False):
                    print(summary_output.json_line(name, text.split("\n"), **own), file=file)
    return result


def with_defaults(options: dict[str, Any], model: Any, sample: Sample) -> dict[str, Any]:
    if sample.duc_inputs:
        return {"decoding": "duc"} | options
    return {"decoding": "reader"} | models.scored_as(model, options) | options


def summarize(
    system: Any, rows: Split, options: dict[str, Any]
) -> Iterator[tuple[Row, Sequence[str]]]:
    """Each row with the sentences of its summary by a `Model`."""
    model = models.load(str(system), rows) if isinstance(system, str | Path) else system
    if options.get("n_best"):
        raise UserError("only the best summary is scored, so `n_best` is for `summarize` alone")
    options = models.keywords(model, options)
    unread, console = iter(rows), rich.console.Console(file=sys.stderr)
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


def _check(scorer: str, multi_reference: str, byte_limit: int | None, metrics: object) -> None:
    choices = [("scorer", scorer, SCORERS), ("multi_reference", multi_reference, MULTI_REFERENCE)]
    for name, choice, known in choices:
        if choice not in known:
            raise UserError(f"`{name}` is {choice!r}: expected one of {', '.join(known)}")
    if byte_limit is not None and byte_limit < 0:
        raise UserError(f"`byte_limit` is {byte_limit}: expected 0 or more")
    if not (isinstance(metrics, Mapping) and all(map(callable, metrics.values()))):
        raise UserError(f'`metrics` is {metrics!r:.60}: expected {{"name": function}}')
    if scorer == "pyrouge":
        pyrouge_bridge.find_script()


def _measure(name: str, metric: Metric, rows: Split, summaries: list[str]) -> NDArray[np.float64]:
    articles, references = zip(*((row.article.source, row.references) for row in rows), strict=True)
    given = metric(list(articles), list(summaries), list(references))
    expected = f"expected a finite number for each of the {len(rows):,} articles"
    given = list(given) if isinstance(given, Iterator) else given  # its own errors stay its own
    try:
        values = np.array([float(each) for each in given])
    except (TypeError, ValueError):
        raise UserError(f"the metric {name!r} gave {reprlib.repr(given)}: {expected}") from None
    if len(values) != len(rows) or not np.isfinite(values).all():
        count = np.isfinite(values).sum()
        raise UserError(f"the metric {name!r} gave {count:,} finite numbers: {expected}")
    return values


def _text(summary: str | Sequence[str]) -> str:
    return summary if isinstance(summary, str) else as_lines(summary)
