"""From what the search wrote to the sentences of a summary, each with its sources."""

import bisect
import collections
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_pipeline.coherence import Context
from data_pipeline.content.chances import Chances
from data_pipeline.content.choice import Candidate, best_set
from data_pipeline.content.extracts import most_sentences
from data_pipeline.modeling.options import within
from data_pipeline.text import Text
from data_pipeline.vocabulary import Vocabulary
from deats import prose
from deats.decoding.excerpts import Excerpt
from deats.decoding.options import DecodingOptions
from deats.editing.mending import Edited, mended

_FEWEST_WORDS = 4  # of a sentence, if a summary has any that long
_FEWEST_COPIED = 4  # tokens that make a second sentence one of a draft's sources
_MOST_CANDIDATES = 10


class Sentence(NamedTuple):
    text: str
    tokens: Sequence[str]
    sources: Sequence[int]  # the text's sentences that it draws on, the chief one first


class Plan(NamedTuple):
    """What a content selector made of a story, before DEATS wrote."""

    chances: Chances
    main_event: int | None


def drafted(
    tokens: Sequence[str], part: Excerpt, vocabulary: Vocabulary, tidy: bool
) -> Iterator[Sentence]:
    """The sentences of the hypothesis `tokens`, which was written about `part`."""
    positions, ends = part.positions, part.whole.sentence_ends
    for text, own, copied in prose.aligned(tokens, part.text, vocabulary, tidy):
        counts = collections.Counter(bisect.bisect(ends, positions[place]) for place in copied)
        ranked = [index for index, _ in counts.most_common()]
        others = [index for index in ranked[1:] if counts[index] >= _FEWEST_COPIED]
        yield Sentence(text, own, ranked[:1] + others)


def composed(
    drafts: Sequence[Sentence],
    text: Text,
    plan: Plan | None,
    vocabulary: Vocabulary,
    decoding: DecodingOptions,
) -> list[Sentence]:
    """A reader's summary: `drafts` made `faithful`, and chosen as a set if there is a `plan`."""
    context, sentences = Context(text), list(drafts)
    if decoding.faithful:
        sentences = _faithful(drafts, context, plan, vocabulary) or sentences
    whole = [each for each in sentences if len(each.text.split()) >= _FEWEST_WORDS]
    sentences = list({each.text: each for each in whole or sentences}.values())
    if plan:
        return _best(sentences, context, plan, decoding)
    return _standing(sentences, context) if decoding.faithful else sentences


def fitting(sentences: list[Sentence], decoding: DecodingOptions) -> tuple[str, ...]:
    """The text of the leading sentences that the limits on sentences and words allow."""
    return within([x.text for x in sentences[: decoding.sentences or None]], decoding.word_limit)


def lengthened(
    sentences: list[Sentence],
    excerpt: Excerpt,
    vocabulary: Vocabulary,
    decoding: DecodingOptions,
    passes: int,
) -> list[Sentence]:
    """Makes up, with sentences of `excerpt`, what editing took from a minimum that was given."""
    text = excerpt.whole
    asked = passes * decoding.min_length if decoding.explicit_minimum or passes > 1 else 0
    fewest = min(asked, len(text.tokens) // 2)
    if sum(len(each.tokens) for each in sentences) >= fewest:
        return sentences
    context, used = Context(text), {index for each in sentences for index in each.sources}
    write, bounds = prose.Copier(text, vocabulary), text.bounds
    for index in (bisect.bisect(text.sentence_ends, piece.start) for piece in excerpt.pieces):
        if index in used:
            continue
        new = Sentence(write(list(range(*bounds[index]))), context.tokens(index), [index])
        if len(new.text.split()) < _FEWEST_WORDS or any(new.text == x.text for x in sentences):
            continue
        if _antecedent(new, context) is not None or context.is_part_of_a_quotation(index):
            continue
        longer = sorted([*sentences, new], key=lambda each: min(each.sources, default=0))
        length = sum(len(each.tokens) for each in longer)
        if len(fitting(longer, decoding)) == len(longer) and length <= passes * decoding.max_length:
            sentences = longer
            if length >= fewest:
                break
    return sentences


def _faithful(
    drafts: Sequence[Sentence], context: Context, plan: Plan | None, vocabulary: Vocabulary
) -> list[Sentence]:
    wanted = [(each.tokens, each.sources) for each in drafts]
    drawn_on = {index for each in drafts for index in each.sources}
    if plan and plan.main_event is not None and plan.main_event not in drawn_on:
        wanted.append((context.tokens(plan.main_event), [plan.main_event]))
    edited = mended(wanted, context, vocabulary)
    whole = [each for each in edited if not context.is_part_of_a_quotation(each.source)]
    write = prose.Copier(context.text, vocabulary)

    def written(each: Edited) -> Sentence:
        tokens = [context.text.tokens[place] for place in each.places]
        named = [] if each.named_from is None else [each.named_from]
        return Sentence(write(each.places), tokens, [each.source, *named])

    return list(map(written, whole or edited))


def _antecedent(sentence: Sentence, context: Context) -> int | None:
    return context.antecedent(sentence.sources[0], sentence.tokens) if sentence.sources else None


def _standing(sentences: list[Sentence], context: Context) -> list[Sentence]:
    """Without those that lean on a sentence which is not there."""
    kept: list[Sentence] = []
    for sentence in sentences:
        antecedent = _antecedent(sentence, context)
        if antecedent is None or (kept and max(kept[-1].sources, default=-1) >= antecedent):
            kept.append(sentence)
    return kept or sentences


def _best(
    sentences: list[Sentence], context: Context, plan: Plan, decoding: DecodingOptions
) -> list[Sentence]:
    sourced = sorted((each for each in sentences if each.sources), key=lambda each: each.sources[0])
    del sourced[_MOST_CANDIDATES:]
    candidates = [
        Candidate(
            each.tokens,
            each.sources[0],
            len(each.text.split()),
            _antecedent(each, context),
            each.sources[0] == plan.main_event or context.can_open(each.sources[0]),
        )
        for each in sourced
    ]
    fewest = decoding.min_length if decoding.explicit_minimum else 0
    largest = decoding.sentences or (len(sourced) if fewest else most_sentences(context.text))
    best = best_set(
        plan.chances,
        candidates,
        range(1, min(largest, len(sourced)) + 1),
        required=plan.main_event,
        word_limit=decoding.word_limit,
        tokens=range(fewest, decoding.max_length + 1),
    )
    return [sourced[place] for place in best] or sentences
