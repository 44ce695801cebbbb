import collections
import itertools

from data_pipeline.text import tokenize
from experiments.reproduce import lookup


def test_the_town_needs_both_the_letters_digit_and_the_day():
    towns = collections.defaultdict(set)
    for document in itertools.islice(lookup.documents(), 1000):
        article, summary = (tokenize(x).tokens for x in (document.article, *document.references))
        assert len(article) == lookup.SETTINGS["source_length"]
        (letter, day), town = summary[: lookup.ANSWER], summary[lookup.ANSWER]
        digit = dict(article[:-1])[letter]
        for known in (digit, day), digit, (letter, day):
            towns[known].add(town)
    assert len(towns["0", "monday"]) == 1 and len(towns["0"]) == 4
    assert len(towns["a", "monday"]) == 4
    # No sum of a score for the digit and one for the day can rank these as they are.
    assert towns["0", "monday"] == towns["1", "tuesday"] != towns["0", "tuesday"]
    assert towns["0", "tuesday"] == towns["1", "monday"]
