"""A synthetic task that needs rereading, as a control that the secondary encoder can learn.

An article gives each of eight letters a digit: `c2 a0 h3 ...`. Its summary picks a letter and a
day at random, and then names a town: `c monday | cork .` The town's number is the exclusive or of
the letter's digit and the day's number, so neither of them alone says anything about it.
Attention can find the digit, but its context vector only reaches a linear output layer, which
cannot compute that. DEATS can reread for the digit, and hand it to the decoder's GRU. Without DEM,
the decoder's first state would have to hold all eight.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import filelock

from data_pipeline.corpus import MANIFEST, Corpus
from data_pipeline.documents import Document
from data_pipeline.prepare import prepare

ANSWER = 2  # the town's position in a summary, where the second stage opens
SETTINGS = {  # changes to the `tiny` preset
    "steps": 2400,
    "batch_size": 64,
    "hidden_size": 24,
    "stage_length": ANSWER,
    "vocabulary_size": 150,
    "learning_rate": 0.007,
    "decay_from": 0.7,
    "init_range": 0.8,  # from 0.3, α goes to 1 for every word and stays there
    "initial_importance": 0.1,
    "bilinear_rate": 0.05,
    "source_length": 9,
    "coverage": False,
    "rouge_size": 0,
}
_SIZES = {"train": 20_000, "validation": 200, "test": 1000}
_LETTERS, _TOWNS = "abcdefgh", ("avon", "bath", "cork", "derby")
_DAYS = "monday", "tuesday", "thursday", "friday"  # with two, the model without DEM can solve it


def corpus(folder: Path) -> Corpus:
    """The task's corpus, which is prepared into `folder` on first use."""
    with filelock.FileLock(folder.with_suffix(".lock")):
        if (folder / MANIFEST).exists():
            return Corpus(folder)
        return prepare(documents(), folder, "lookup")


def documents() -> Iterator[Document]:
    generator = random.Random(0)
    for split, size in _SIZES.items():
        for number in range(size):
            letters = generator.sample(_LETTERS, len(_LETTERS))
            digits = {letter: generator.randrange(len(_TOWNS)) for letter in letters}
            article = " ".join(f"{letter}{digit}" for letter, digit in digits.items())
            letter, day = generator.choice(letters), generator.randrange(len(_DAYS))
            summary = f"{letter} {_DAYS[day]} {_TOWNS[digits[letter] ^ day]} ."
            yield Document(f"{split}-{number}", article, (summary,), "lookup", split)
