"""Chooses the rows of a corpus that are scored, and the groups that a table shows of them."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_pipeline import seen
from data_pipeline.corpus import Corpus, Split
from data_pipeline.documents import SPLITS
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers.datasets import duc_protocol
from data_pipeline.sampling import check_publishers, of_publishers
from experiments.evaluation.summary_files import SummaryFile

SPLIT_CHOICES = (*SPLITS, "all")
GROUPINGS = ("publisher", "length")
UNSEEN = "unseen"  # the name of rows that are no whole split

Groups = dict[str, NDArray[np.bool_]]


class Sample(NamedTuple):
    """The rows to score.

    Attributes:
        wider: The choices that they were narrowed from, for which a file may have summaries.
        split: One of `SPLIT_CHOICES` or `UNSEEN`; empty if the rows were given.
    """

    rows: Split
    wider: list[Split]
    split: str
    publishers: Sequence[str]

    @property
    def duc_inputs(self) -> str | None:
        """What a model is given of DUC 2004, or None if the rows are not from it."""
        return duc_protocol.DUC_INPUTS.get(self.rows.publishers[0])

    @property
    def statistic(self) -> str:
        """The one that the papers give for these rows."""
        return "recall" if self.duc_inputs else "f1"

    def notes(self) -> dict[str, str]:
        """What a signature says of the rows."""
        notes = {"data": "synthetic"} if self.rows.corpus.is_synthetic else {}
        if self.split:
            notes["split"] = "+".join([self.split, *self.publishers])
        if self.duc_inputs:
            notes["inputs"] = self.duc_inputs.replace(" ", "-")
        return notes

    def summaries_in(self, file: SummaryFile) -> list[str]:
        by_number = file.by_row([self.rows, *self.wider], "the corpus's split")
        return [by_number[number] for number in self.rows.numbers]

    def listed(self, summaries: Sequence[Any], name: str) -> list[Any]:
        """The summaries of `rows` in the argument `name`, which has them in order."""
        for position, summary in enumerate(summaries):
            if not isinstance(summary, Sequence):
                found = type(summary).__name__
                raise UserError(f"`{name}` has a {found} at position {position}: expected a string")
        for rows in (self.rows, *self.wider):
            if len(rows) == len(summaries):
                by_number = dict(zip(rows.numbers, summaries, strict=True))
                return [by_number[number] for number in self.rows.numbers]
        expected = f"expected {len(self.rows):,}, one a row"
        raise UserError(f"`{name}` has {len(summaries):,} summaries: {expected}")

    def groups(self, by: str | None) -> Groups:
        """Which rows are of each publisher, or in each quartile of the articles' lengths."""
        if by not in (None, *GROUPINGS):
            raise UserError(f"`by` is {by!r}: expected {' or '.join(GROUPINGS)}")
        if by == "publisher":
            if not any(names := self.rows.publishers):
                raise UserError("`by=publisher` found none: expected a publisher column")
            return {str(name) or "none": names == name for name in np.unique(names)}
        if by == "length":
            lengths = self.rows.article_lengths
            quartiles = np.searchsorted(np.percentile(lengths, [25, 50, 75]), lengths)
            masks = (quartiles == each for each in np.unique(quartiles))
            return {f"{lengths[x].min():,} to {lengths[x].max():,} tokens": x for x in masks}
        return {}


def choose(
    corpus: Corpus | Split,
    systems: Iterable[Any] = (),
    split: str | None = None,
    publishers: Sequence[str] = (),
    limit: int | None = None,
) -> Sample:
    """The rows of `split`, or else those on which all the `systems` can be fairly scored."""
    if split not in (None, *SPLIT_CHOICES):
        raise UserError(f"`split` is {split!r}: expected one of {', '.join(SPLIT_CHOICES)}")
    if limit is not None and limit < 1:
        raise UserError(f"`limit` is {limit}: expected 1 or more")
    if isinstance(corpus, Corpus):
        name = split or ("test" if corpus.has_splits else "all")
        if name != "all":
            corpus.check_split(name, "name another `split`")
        whole = corpus.split(None if name == "all" else name)
        wider = [whole, *([] if corpus.has_splits else [corpus.split(None)])]
        if not split:
            whole = _unseen(whole, list(systems))
            if len(whole) < len(wider[0]):
                is_test = np.array_equal(whole.numbers, corpus.split("test").numbers)
                name = "test" if is_test else UNSEEN
    elif not isinstance(corpus, Split):
        raise UserError(f"`corpus` is {corpus!r:.40}: expected what `open_corpus(source)` gives")
    elif split:
        raise UserError("`split` does not apply to rows that were chosen already")
    else:
        name, whole, wider = "", corpus, []
    if not whole:
        held_out = " that is held out from training: name a `split`" * bool(wider and wider[0])
        raise UserError(f"found no row to score{held_out}")
    check_publishers(whole, publishers)
    chosen = of_publishers(whole, dict.fromkeys(publishers, 1))
    return Sample(chosen.sample(limit), [chosen, whole, *wider], name, publishers)


def _unseen(rows: Split, systems: list[Any]) -> Split:
    """Those of `rows` that no system was, or may have been, trained or validated on."""
    corpus = rows.corpus
    drawn = np.isin(rows.numbers, corpus.split("test").numbers)
    fair = np.ones(len(rows), bool)
    for system in systems:
        if (hashes := getattr(system, "seen_articles", None)) is not None:
            fair &= ~seen.among(corpus, hashes)[rows.numbers - 1]
        # A model that kept no record may have seen any, and a file may be such a model's.
        elif hasattr(system, "settings") or _has_length(system, drawn.sum()):
            fair &= drawn
    if fair.any() and not fair.all():
        warnings.warn(
            f"scoring the {fair.sum():,} of {len(rows):,} rows that are held out from every "
            "system's training and validation (`split` chooses others)",
            InputWarning,
            stacklevel=4,
        )
    return rows.select(fair)


def _has_length(system: Any, length: int) -> bool:
    return isinstance(system, SummaryFile | list | tuple) and len(system) == length
