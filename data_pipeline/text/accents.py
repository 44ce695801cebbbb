"""Composes letters with their accents, in linear time."""

import itertools
import re
import unicodedata

_PILE = re.compile(r"[^\w\x00-\x7f]{32,}+")  # every long run of combining marks is within one


def composed(text: str) -> str:
    """Unicode's NFC of `text`."""
    return unicodedata.normalize("NFC", text if text.isascii() else _PILE.sub(_ordered, text))


def _ordered(pile: re.Match[str]) -> str:
    """The marks in their canonical order, which `normalize` would find by insertion sort."""
    apart = "".join(unicodedata.normalize("NFD", character) for character in pile[0])
    runs = itertools.groupby(apart, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
