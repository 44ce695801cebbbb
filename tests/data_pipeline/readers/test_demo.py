import collections
import itertools

from data_pipeline.readers.datasets import demo
from data_pipeline.text import tokenize, tokenize_summary


def stories(count=200, seed=0):
    return list(itertools.islice(demo.documents(seed), count))


def test_the_seed_fixes_the_stories():
    assert stories() == stories() != stories(seed=1)


def test_there_are_three_splits_and_no_story_twice():
    everything = list(demo.documents())
    splits = collections.Counter(story.split for story in everything)
    assert splits == {"train": 2000, "validation": 100, "test": 100}
    assert len({story.article for story in everything}) == 2200


def test_highlights_copy_rare_names_from_anywhere_in_a_story():
    counts = collections.Counter(w for s in stories() for w in set(tokenize(s.article).tokens))
    places = set()
    for story in stories():
        article, summary = tokenize(story.article), tokenize_summary(story.references[0])
        assert 75 <= len(article.tokens) <= 140
        assert len(summary.sentences) in (2, 3)
        rare = {word for word in summary.tokens if word in article.tokens and counts[word] < 4}
        assert rare
        places |= {i for i, sentence in enumerate(article.sentences) if rare & set(sentence)}
    assert places == set(range(9))
