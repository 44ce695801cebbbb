"""A synthetic task that needs rereading, as a control that the secondary encoder can learn.

An article gives each letter a digit: `c2 x0 h3 ...`. Its summary picks a letter and a day at
random, and then names the town that a fixed timetable has for that letter's digit on that day:
`c c c c monday | cork .` Attention can find the digit, but its context vector only reaches a linear
output layer, which cannot combine the digit with the day. The decoder's first state is too small
for all 26 digits. DEATS can reread for the one that it needs, and hand it to the decoder's GRU.
"""

import random
import string
from collections.abc import Iterator
from pathlib import Path

import filelock

from data_pipeline.corpus import MANIFEST, Corpus
from data_pipeline.documents import Document
from data_pipeline.prepare import prepare

ANSWER = 5  # the town's position in a summary, where the second stage opens
SETTINGS = {  # changes to the `tiny` preset
    "steps": 1600,
    "batch_size": 64,
    "hidden_size": 24,
    "stage_length": ANSWER,
    "vocabulary_size": 150,
    "learning_rate": 0.007,
    "decay_from": 0.7,
    "init_range": 0.3,
    "initial_importance": 0.1,
    "bilinear_rate": 0.05,
    "source_length": 26,
    "coverage": False,
    "rouge_size": 0,
}
_SIZES = {"train": 20_000, "validation": 200, "test": 1000}
_LETTERS, _DIGITS = string.ascii_lowercase, "0123"
_DAYS = "monday tuesday wednesday thursday".split()
_TOWNS = "avon bath cork derby ely fife goole hull".split()


def corpus(folder: Path) -> Corpus:
    """The task's corpus, which is prepared into `folder` on first use."""
    with filelock.FileLock(folder.with_suffix(".lock")):
        if (folder / MANIFEST).exists():
            return Corpus(folder)
        return prepare(documents(), folder, "lookup")


def documents() -> Iterator[Document]:
    """Training has shorter articles too, and the letter is repeated so that C^d holds it."""
    generator = random.Random(0)
    timetable = {(digit, day): generator.choice(_TOWNS) for digit in _DIGITS for day in _DAYS}
    for split, size in _SIZES.items():
        for number in range(size):
            count = generator.randint(1, len(_LETTERS)) if split == "train" else len(_LETTERS)
            letters = generator.sample(_LETTERS, count)
            digits = {letter: generator.choice(_DIGITS) for letter in letters}
            article = " ".join(letter + digits[letter] for letter in letters)
            letter, day = generator.choice(letters), generator.choice(_DAYS)
            summary = f"{(letter + ' ') * (ANSWER - 1)}{day} {timetable[digits[letter], day]} ."
            yield Document(f"{split}-{number}", article, (summary,), "lookup", split)
