"""The words that ROUGE counts: runs of ASCII letters and digits, lower-cased and stemmed."""

import functools
from importlib import resources

from data_pipeline.rouge.porter import porter_stem

# Lower-cases ASCII's letters, keeps its digits, and makes any other byte a space.
_WORDS_ONLY = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()
_MOST_REMEMBERED = 2**18


def stemmed_words(text: str) -> list[str]:
    """The stems of the words in `text`, stop words included."""
    return list(map(_STEMS.__getitem__, _spaced(text).split()))


def has_words(text: str) -> bool:
    return bool(_spaced(text).strip())


def loses_most_letters(text: str) -> bool:
    """Whether most of the letters in `text` are outside a-z, and so are not scored."""
    letters = "" if text.isascii() else "".join(filter(str.isalpha, text))
    return 2 * len(letters.encode("ascii", "ignore")) < len(letters)


def _spaced(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(_WORDS_ONLY)


@functools.cache
def irregular_forms() -> dict[str, str]:
    """WordNet's lemma for each form that no suffix rule explains, such as `geese`."""
    table = resources.files(__package__).joinpath("wordnet_exceptions.tsv").read_text("utf-8")
    return dict(line.split("\t") for line in table.splitlines() if not line.startswith("#"))


class _Stems(dict[bytes, str]):
    """Each word's stem, found when first asked for. A look-up is cheaper than `lru_cache`'s."""

    def __missing__(self, letters: bytes) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        stem = word = letters.decode()
        if len(word) > 3:
            stem = irregular_forms().get(word) or porter_stem(word)
        self[letters] = stem
        return stem


_STEMS = _Stems()
