"""The words that ROUGE counts: runs of ASCII letters and digits, lower-cased and stemmed."""

import functools
import re
from importlib import resources

from data_pipeline.rouge.porter import porter_stem

_WORD = re.compile(r"[A-Za-z0-9]+")


def stemmed_words(text: str) -> list[str]:
    """The stems of the words in `text`, stop words included."""
    return list(map(_stem, _WORD.findall(text)))


@functools.cache
def irregular_forms() -> dict[str, str]:
    """WordNet's lemma for each form that no suffix rule explains, such as `geese`."""
    table = resources.files(__package__).joinpath("wordnet_exceptions.tsv").read_text("utf-8")
    return dict(line.split("\t") for line in table.splitlines() if not line.startswith("#"))


@functools.lru_cache(maxsize=2**18)
def _stem(word: str) -> str:
    word = word.lower()
    if len(word) <= 3:
        return word
    return irregular_forms().get(word) or porter_stem(word)
