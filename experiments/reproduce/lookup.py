"""A synthetic task that needs rereading, as a control that the secondary encoder can learn.

An article says who rides which horse: `anna blaze . boris comet . ...`. Its summary picks a rider
and a day at random, and then gives the town where that horse always goes on that day:
`anna on monday | cork .` Attention can find the horse, but its context vector only reaches a linear
output layer, which cannot combine the horse with the day. DEATS can reread for the horse once it
has written the rider, and hand it to the decoder's GRU.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import filelock

from data_pipeline.corpus import MANIFEST, Corpus
from data_pipeline.documents import Document
from data_pipeline.prepare import prepare

ANSWER = 3  # the town's position in a summary, where the second stage opens
SETTINGS = {  # changes to the `tiny` preset
    "steps": 2000,
    "batch_size": 32,
    "stage_length": ANSWER,
    "vocabulary_size": 50,
    "learning_rate": 0.01,
    "decay_from": 0.7,
    "init_range": 0.3,
    "initial_importance": 0.1,
    "bilinear_rate": 0.1,
    "source_length": 18,
    "coverage": False,
    "rouge_size": 0,
}
_SIZES = {"train": 20_000, "validation": 200, "test": 1000}
_RIDERS = "anna boris clara david elena felix".split()
_HORSES = "amber blaze comet dusty".split()
_DAYS = "monday tuesday wednesday thursday".split()
_TOWNS = "avon bath cork derby ely fife goole hull".split()


def corpus(folder: Path) -> Corpus:
    """The task's corpus, which is prepared into `folder` on first use."""
    with filelock.FileLock(folder.with_suffix(".lock")):
        if (folder / MANIFEST).exists():
            return Corpus(folder)
        return prepare(documents(), folder, "lookup")


def documents() -> Iterator[Document]:
    generator = random.Random(0)
    timetable = {(horse, day): generator.choice(_TOWNS) for horse in _HORSES for day in _DAYS}
    for split, size in _SIZES.items():
        for number in range(size):
            riders = generator.sample(_RIDERS, len(_RIDERS))
            horses = {rider: generator.choice(_HORSES) for rider in riders}
            article = " ".join(f"{rider} {horse} ." for rider, horse in horses.items())
            rider, day = generator.choice(riders), generator.choice(_DAYS)
            summary = f"{rider} on {day} {timetable[horses[rider], day]} ."
            yield Document(f"{split}-{number}", article, (summary,), "lookup", split)
