"""How close each sentence is to the rest of its document, in time linear in the words."""

import functools
import itertools
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from data_pipeline.rouge import stemmed_words

_STOP_WORDS = frozenset(
    """about above actually after again against all already also although always among and another
    any anything anyway are around back basically because been before being below between bit both
    but can come could course did does doing done down during each either else even ever every few
    for from further get getting give going gon good got guess had has have having her here hers him
    his how however into its itself just kind know least less let like little look lot made make
    many may maybe mean might more most much must need never nor not now off okay once one only
    other our out over own per perhaps pretty probably put quite rather really right said same say
    saying says see seem seems shall she should since some something sort still stuff such sure take
    than thank that the their them then there therefore these they thing things think this those
    though thought three through thus too two under until upon very wan want was way well were what
    when where whether which while who whom whose why will with within without would yeah yep yes
    yet you your""".split()
)


def terms(tokens: Sequence[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return list(filter(None, map(_term, tokens)))


class Bags:
    """The set of terms in each of n sentences, as a sparse matrix."""

    def __init__(self, sentences: Sequence[Sequence[Hashable]]) -> None:
        sets = [dict.fromkeys(sentence) for sentence in sentences]
        held = list(itertools.chain.from_iterable(sets))
        self._column_of = dict(zip(dict.fromkeys(held), itertools.count()))
        self._columns = np.fromiter(map(self._column_of.__getitem__, held), np.int64, len(held))
        self.sizes = np.array([len(each) for each in sets], np.int64)
        self._rows = np.repeat(np.arange(len(sets)), self.sizes)
        self._frequencies = np.bincount(self._columns)[self._columns]  # sentences with the term

    def centrality(self, among: NDArray[np.bool_] | bool = True) -> NDArray[np.float64]:
        """`[n]`, the sum of TF-IDF cosines with the other sentences, or those `among` them.

        This is LexRank's degree centrality (Erkan and Radev 2004), found through the centroid.
        """
        weights = np.log((1 + len(self.sizes)) / self._frequencies)
        weights /= np.sqrt(self._sums(weights**2))[self._rows]
        counted = weights * np.broadcast_to(among, self.sizes.shape)[self._rows]
        return self._sums(weights * (np.bincount(self._columns, counted)[self._columns] - counted))

    def recurrence(self) -> NDArray[np.float64]:
        """`[n]`, the sum over a sentence's terms of the log of how many sentences have each."""
        return self._sums(np.log(self._frequencies))

    def shared(self, others: Sequence[Hashable]) -> NDArray[np.float64]:
        """`[n]`, how many of `others` each sentence has."""
        return self._sums(np.isin(self._columns, [self._column_of.get(o, -1) for o in others]))

    def _sums(self, values: NDArray) -> NDArray[np.float64]:
        return np.bincount(self._rows, values, len(self.sizes)).astype(np.float64)


@functools.lru_cache(maxsize=1 << 16)
def _term(token: str) -> str:
    if len(token) < 3 or not token.isalpha() or token in _STOP_WORDS:
        return ""
    return "".join(stemmed_words(token)) if token.isascii() and len(token) < 40 else token
