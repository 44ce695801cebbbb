"""Lists the common words that the news often spells as names, such as "piers" and "river".

    python examples/common_words.py NEWS > deats/prose/common_words.txt

NEWS is a cased corpus with a training split, as `--data` takes it.
"""

import calendar
import collections
import re
import sys

from data_pipeline import open_corpus
from data_pipeline.text.sentences import is_cased

ROWS = 30_000
INSIDE_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]++(?![.-]\w)")

counts = collections.Counter()
for row in open_corpus(sys.argv[1]).split("train").sample(ROWS):
    if is_cased(row.article.source):
        counts.update(INSIDE_A_SENTENCE.findall(row.article.source))
for word, lower in sorted(counts.items()):
    uses = lower + counts[word.title()]
    both_ways = word.islower() and uses >= 50 and 0.06 <= lower / uses <= 0.75
    if both_ways and word.title() not in calendar.month_name:
        print(word)
