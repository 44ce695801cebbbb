"""A synthetic corpus of short news stories, which needs no download and is learnt in a minute.

Each story has two or three key sentences among filler, and a highlight that rewords each. Its
people and towns are invented, so a model can only get them right by copying.
"""

import random
from collections.abc import Iterator

from data_pipeline.documents import Document

SIZES = {"train": 2000, "validation": 100, "test": 100}

# For each kind of story, its key sentences and their highlights.
_EVENTS = [
    [
        (
            "A {storm} struck the town of {town} on {day} and damaged {number} homes.",
            "{storm} damages {number} homes in {town}",
        ),
        (
            "The mayor, {person}, promised that the {building} would reopen by {month}.",
            "{person} promises to reopen the {building} by {month}",
        ),
        (
            "Rescue teams from nearby {other} carried {few} people to safety overnight.",
            "Teams from {other} rescue {few} people",
        ),
    ],
    [
        (
            "The council of {town} voted on {day} to build a new {building} for {number} million.",
            "{town} votes to build a new {building}",
        ),
        (
            "The architect {person} expects the first stone to be laid in {month}.",
            "Work starts in {month}, says architect {person}",
        ),
        (
            "A group of {few} shopkeepers from {other} plans to fight the decision in court.",
            "Shopkeepers from {other} will go to court",
        ),
    ],
    [
        (
            "{town} won the regional {sport} final on {day}, beating {other} by {few} points.",
            "{town} beat {other} in the {sport} final",
        ),
        (
            "Their captain, {person}, scored {number} points in spite of an injured {limb}.",
            "Captain {person} scores {number} points",
        ),
        (
            "The winners will travel to the national championship in {month}.",
            "The national championship follows in {month}",
        ),
    ],
    [
        (
            "Thieves took a rare {treasure} from the {building} in {town} on {day} night.",
            "Rare {treasure} stolen from the {building} in {town}",
        ),
        (
            "Detective {person} said that {few} suspects had been arrested near {other}.",
            "{few} suspects arrested near {other}",
        ),
        (
            "The owners have offered a reward of {number} thousand for its safe return.",
            "Owners offer a reward of {number} thousand",
        ),
    ],
    [
        (
            "Scientists announced on {day} that they had found a new kind of {animal} near {town}.",
            "New kind of {animal} found near {town}",
        ),
        (
            "The team's leader, {person}, believes that only {number} of them remain in the wild.",
            "{person} believes only {number} remain",
        ),
        (
            "A reserve will open at {other} in {month} to protect the animals.",
            "Reserve opens at {other} in {month}",
        ),
    ],
    [
        (
            "A factory that makes {goods} in {town} will hire {number} workers, it said on {day}.",
            "Factory in {town} to hire {number} workers",
        ),
        (
            "Its founder, {person}, said that orders for {goods} had doubled since {month}.",
            "Orders for {goods} have doubled, says {person}",
        ),
        (
            "The company is also closing an older plant in {other} after {few} years.",
            "Older plant in {other} will close",
        ),
    ],
]
_FILLER = [
    "It had been a {mood} week in the region until then.",
    '"Nobody here expected anything like this," said {witness}, a local {job}.',
    "The area is best known for its {sight} and its weekly market.",
    "Many residents first heard the news on the radio over breakfast.",
    "A spokesman for the regional government did not return calls.",
    "{witness}, who has worked as a {job} for decades, was not surprised.",
    "Traffic on the main road was {mood} for most of the morning.",
    "Visitors usually come in the summer to see the {sight}.",
    "A small crowd gathered outside the station, in spite of the cold.",
    "Older people remember a similar story from many years ago.",
    "More details are likely to be made public in the coming days.",
    '"We will have to wait and see," a retired {job} told reporters.',
    "The local newspaper gave the matter its whole front page.",
    "Schools and shops kept to their usual hours throughout.",
]
_WORDS = {
    "animal": "frog beetle bat lizard owl moth newt crab",
    "building": "library museum school hospital theater chapel stadium gallery",
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "few": "three four five six seven eight nine ten",
    "goods": "bicycles boots pianos lamps kettles tents clocks sails",
    "job": "baker teacher farmer nurse plumber driver",
    "limb": "knee ankle wrist shoulder",
    "month": "January February March April June July August September October November",
    "mood": "quiet busy slow calm",
    "sight": "orchards castle lakes windmills caves",
    "sport": "rugby basketball netball handball",
    "storm": "flood tornado blizzard hailstorm gale",
    "treasure": "painting violin map necklace manuscript statue",
}
_SYLLABLES = (
    "bal bren cor dav del fen gal hal jor kel kir lom mar nev nor os pel quin ras ril sor tam "
    "tor ul van ver wen yar zan zel"
)
_ENDINGS = "a an ek el ia ik in o on us"


def documents(seed: int = 0) -> Iterator[Document]:
    """The stories of all three splits."""
    generator = random.Random(seed)
    for split, size in SIZES.items():
        for number in range(1, size + 1):
            article, highlights = _story(generator)
            yield Document(f"{split}-{number}", article, (highlights,), "demo", split)


def _story(generator: random.Random) -> tuple[str, str]:
    def name() -> str:
        parts = [*generator.sample(_SYLLABLES.split(), 2), generator.choice(_ENDINGS.split())]
        return "".join(parts).title()

    def fill(template: str) -> str:
        sentence = template.format_map(facts)
        return sentence[0].upper() + sentence[1:]

    facts = {slot: generator.choice(words.split()) for slot, words in _WORDS.items()}
    facts |= {slot: name() for slot in ("town", "other")}
    facts |= {slot: f"{name()} {name()}" for slot in ("person", "witness")}
    facts["number"] = str(generator.randrange(12, 60))

    keys = generator.choice(_EVENTS)[: generator.choice([2, 3])]
    length = generator.choice([7, 8, 9])
    sentences = generator.sample(_FILLER, length - len(keys))
    places = sorted(generator.sample(range(length), len(keys)))
    for place, (sentence, _) in zip(places, keys, strict=True):
        sentences.insert(place, sentence)
    return " ".join(map(fill, sentences)), "\n".join(fill(highlight) for _, highlight in keys)
